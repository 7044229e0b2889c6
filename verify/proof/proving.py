"""From a claim to a proof, if one can be found."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from theorems.claim import By, Claim
from theorems.language import Term
from theorems.lemmas import LEMMAS
from verify.proof.context import Attempt, Context, Effort, OutOfWork, is_scalar
from verify.proof.facts import follows
from verify.proof.goals import show
from verify.proof.kernel.algebra import both, either, negation
from verify.proof.kernel.binding import substitute
from verify.proof.kernel.meaning import Meaning
from verify.proof.kernel.nodes import Refused
from verify.proof.kernel.rules import Kernel, Proof, Theorem
from verify.proof.kernel.sequent import Given, reader_for
from verify.proof.library import Library, cite
from verify.proof.reasons import reason_for
from verify.proof.squares import file_squares
from verify.proof.unfolding import unfolded

# For each line of a proof. It is about a thousand to the second.
WORK = 2400
# Past this many symbols a formula is a computation, and not a step of an argument.
_LARGEST_CLAIM = 2000


class Found(NamedTuple):
    """A proof, and each line that it uses with the reason for that line. The last is the conclusion."""

    proof: Proof
    lines: tuple[tuple[Term | By, str], ...]


@lru_cache(maxsize=512)
def prove(claim: Claim) -> Found | None:
    """The same claim always gets the same answer. A lemma may use only the lemmas above it."""
    if claim.conclusion.extent[0] > _LARGEST_CLAIM:
        return None
    try:
        kernel = Kernel(claim)
    except (Refused, RecursionError):
        return None
    try:
        return _proved(kernel, LEMMAS[: LEMMAS.index(claim)] if claim in _LEMMAS else LEMMAS)
    except (Refused, OutOfWork, RecursionError):
        return None
    finally:
        kernel.solver.release()


_LEMMAS = frozenset(LEMMAS)


def _proved(kernel: Kernel, lemmas: Sequence[Claim]) -> Found | None:
    def proof_of(cited: Claim) -> Proof | None:
        found = None if cited in LEMMAS[len(lemmas) :] else prove(cited)
        return found.proof if found else None

    attempt = Attempt(kernel, lemmas, proof_of, show, WORK)
    context = Context(attempt)
    attempt.consult = Library(context).consult
    _take_givens(context)
    lines: list[tuple[Term | By, Theorem]] = []
    for step in kernel.claim.steps:
        attempt.work_left = WORK
        if isinstance(step, By):
            values = {name.name: _read(context, value).form for name, value in step.values}
            with suppress(Refused):
                lines.append((step, cite(context, step.source, values, insisting=False)))
                _learn(context, lines[-1][1])
        elif theorem := _establish(context, step, _read(context, step)):
            lines.append((step, theorem))
            _learn(context, theorem)
        else:
            return None
    attempt.work_left = WORK
    if not (last := _establish(context, kernel.claim.conclusion, kernel.sequent.conclusion)):
        return None
    proof, used = kernel.conclude(last), set(last.history())
    lines = [
        *((step, theorem) for step, theorem in lines if theorem in used),
        (kernel.claim.conclusion, last),
    ]
    theorems = [theorem for _, theorem in lines]
    reasons = [reason_for(attempt, theorem, theorems[:position]) for position, theorem in enumerate(theorems)]
    return Found(proof, tuple(zip((step for step, _ in lines), reasons, strict=True)))


def _read(context: Context, term: Term) -> Meaning:
    sequent = context.kernel.sequent
    return Meaning(*(substitute(each, sequent.definitions) for each in reader_for(sequent.sizes).read(term)))


def _take_givens(context: Context) -> None:
    """An assumption counts once its terms are known to have values."""
    kernel = context.kernel
    givens = [
        (kernel.given(position), _words(kernel.claim, each))
        for position, each in enumerate(kernel.sequent.givens)
    ]
    conditional = [
        pair for pair in givens if pair[0].statement.kind == "or" and not is_scalar(pair[0].statement)
    ]
    for theorem, words in givens:
        if (theorem, words) not in conditional:
            context.learn(theorem, words)
    for theorem, words in reversed(conditional):
        parts = theorem.statement.args
        tested = [part for part in parts if part.kind == "not" or (is_scalar(part) and part.kind != "and")]
        denials = {part: found for part in tested if (found := context.side(negation(part)))}
        left = either(*(part for part in parts if part not in denials))
        _learn(context, follows(left, theorem, *denials.values()), words)


def _words(claim: Claim, given: Given) -> str:
    named = next((each for each in claim.in_force if each.name in given.names[:1]), None)
    if named is None or named.group == "stochastic":
        return "an average keeps order" if given.statement.kind == "all" else ""
    return "rewards are bounded" if named.name == "bounded" else "the assumptions"


def _establish(context: Context, term: Term, meaning: Meaning) -> Theorem | None:
    file_squares(context, term)
    if not (needs := context.side(meaning.needs) or show(context, meaning.needs, Effort.ONE_IDEA)):
        return None
    context.attempt.asides.add(needs)
    for part in meaning.needs.args if meaning.needs.kind == "and" else [meaning.needs]:
        if not is_scalar(part) and part.kind != "holds":
            context.theorems.setdefault(part, follows(part, needs))
    goal, equivalences = unfolded(context, meaning.form)
    found = show(context, goal, Effort.FULL)
    return found and context.kernel.arithmetic(both(*meaning), None, found, needs, *equivalences)


def _learn(context: Context, theorem: Theorem, reason: str = "") -> None:
    for part in theorem.statement.args if theorem.statement.kind == "and" else [theorem.statement]:
        context.theorems.setdefault(part, follows(part, theorem))
    statement, equivalences = unfolded(context, theorem.statement)
    context.learn(follows(statement, theorem, *equivalences), reason)
