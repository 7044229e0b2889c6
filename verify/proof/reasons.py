"""Why a line of a proof is true, in a student's words."""

from collections.abc import Sequence

from verify.proof.context import Attempt
from verify.proof.kernel.nodes import below
from verify.proof.kernel.rules import Proof, Theorem

_MOST_REASONS = 3
# Worth saying only where there is little else to say, and the first of them sooner than the last.
_PLAIN = (
    "the assumptions",
    "triangle inequality",
    "an average keeps order",
    "a maximum is at least each term",
    "term by term",
    "it holds on every outcome",
    "log is increasing",
    "exp is increasing",
    "computation",
    "a maximum is attained",
)


def reason_for(attempt: Attempt, line: Theorem, earlier: Sequence[Theorem]) -> str:
    found: list[str] = []
    seen: set[Theorem] = set()

    def visit(theorem: Theorem) -> None:
        seen.add(theorem)
        if theorem in earlier:
            found.append(f"line {earlier.index(theorem) + 1}")
            return
        if theorem.rule == "cite" and theorem is line:
            source = theorem.arguments[0]
            found.append((source.claim if isinstance(source, Proof) else source).words or "an earlier step")
            return
        for each in theorem.arguments if theorem.rule != "cite" else ():
            if isinstance(each, Theorem) and each not in seen and each not in attempt.asides:
                visit(each)
        if theorem in attempt.reasons:
            found.append(attempt.reasons[theorem])

    visit(line)
    sizes = {
        part
        for part in below(line.arguments[2].statement if line.rule == "arithmetic" else line.statement)
        if part.kind == "abs"
    }
    if len(sizes) > 2:
        found.append("triangle inequality")
    found = list(dict.fromkeys(found))
    telling = [each for each in found if each not in _PLAIN and each != "the induction hypothesis"]
    telling = sorted(
        telling[-_MOST_REASONS:],
        key=lambda each: (not each.startswith("line "), each.startswith("line ") and each),
    )
    plain = [each for each in _PLAIN if each in found][: 1 if telling else 2]
    return "; ".join([*telling, *plain][:_MOST_REASONS]) or "definitions and algebra"
