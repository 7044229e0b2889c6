"""What a proof rests on, and whether it can do without an assumption."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from theorems.axioms import AXIOMS, BUILT_IN
from theorems.claim import Assumption, By, Claim, by
from verify.proof.account import Account, Line
from verify.proof.kernel.nodes import Refused
from verify.proof.kernel.rules import Kernel, Proof, Theorem
from verify.proof.kernel.sequent import MAY_BE_DROPPED
from verify.proof.proving import Found, prove

_MOST_EARLIER_STEPS = 6


def account_of(claim: Claim, earlier: Sequence[Claim] = ()) -> Account | None:
    """`earlier` are claims that may help, such as the steps before this one. Only proved ones are used."""
    found = prove(claim)
    if not found and earlier:
        found = prove(following(claim, earlier))
    if not found:
        return None
    cited: dict[Claim, Found] = {}
    axioms: set[str] = set()
    inferences = 0

    def visit(proof: Proof) -> None:
        nonlocal inferences
        for theorem in proof.theorem.history():
            inferences += 1
            source = theorem.arguments[0] if theorem.rule == "cite" else BUILT_IN.get(theorem.rule)
            if isinstance(source, Claim):
                axioms.add(source.name)
            elif source and source.claim not in cited and (lemma := prove(source.claim)):
                visit(source)
                cited[source.claim] = lemma

    visit(found.proof)
    return Account(
        _lines(found),
        tuple((lemma, _lines(each)) for lemma, each in cited.items()),
        tuple(axiom for name, axiom in AXIOMS.items() if name in axioms),
        tuple(dict.fromkeys(each.name for each in claim.in_force if _is_used(each, found.proof))),
        inferences,
    )


def _is_used(assumption: Assumption, proof: Proof) -> bool:
    """One that gives the symbols their meaning, such as `markov`, is used by every proof."""
    is_separable = assumption.conditions or assumption.name in MAY_BE_DROPPED
    return assumption.name in proof.assumptions or not is_separable


def following(claim: Claim, earlier: Sequence[Claim]) -> Claim:
    """The claim, with the latest earlier ones that have proofs as the first lines of its own."""
    steps: list[By] = []
    for each in earlier[-_MOST_EARLIER_STEPS:]:
        own = each if prove(each) else replace(each, steps=tuple(steps))
        steps += [by(own)] if prove(own) else []
    return replace(claim, steps=(*steps, *claim.steps))


def _lines(found: Found) -> tuple[Line, ...]:
    return tuple(
        Line(step.source.conclusion.substitute(dict(step.values)) if isinstance(step, By) else step, reason)
        for step, reason in found.lines
    )


def is_proved_without(claim: Claim, name: str) -> bool:
    """Whether the claim's proof goes through when every use of this assumption is struck out."""
    named = next(each for each in claim.in_force if each.name == name)
    if not (named.conditions or name in MAY_BE_DROPPED) or not (found := prove(claim)):
        return False
    if name not in found.proof.assumptions:
        return True
    kernel, again = Kernel(claim), dict[Theorem, Theorem]()
    try:
        for theorem in found.proof.theorem.history():
            if theorem.rule == "given" and name in kernel.sequent.givens[theorem.arguments[0]].names:
                continue
            arguments = [again.get(each) if isinstance(each, Theorem) else each for each in theorem.arguments]
            if theorem.rule == "arithmetic":
                arguments[2:] = filter(None, arguments[2:])
            elif None in arguments:
                continue
            with suppress(Refused):
                again[theorem] = getattr(kernel, theorem.rule)(*arguments)
        last = again.get(found.proof.theorem)
        return last is not None and name not in kernel.conclude(last).assumptions
    except Refused:
        return False
    finally:
        kernel.solver.release()
