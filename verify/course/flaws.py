"""Ways to spoil a theorem in one place. A change is only a candidate: the search must still refute it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

from theorems.claim import Assumption, Claim
from theorems.language import INTEGER, Exists, ForAll, IllTyped, Number, Pr, Term
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import Op
from theorems.vocabulary import norms
from theorems.vocabulary.common import gamma
from verify.course.statements import own_conditions, unquantified

# A negative probability, or a discount past 1, would make a counterexample and teach nothing.
DROPPABLE = ("independence", "fixed-n", "nonanticipation", "unit-range")
_OTHER_NORMS = {
    norms.vector_sup_norm: (norms.l1_norm, norms.l2_norm),
    norms.l1_norm: (norms.vector_sup_norm, norms.l2_norm),
    norms.l2_norm: (norms.vector_sup_norm, norms.l1_norm),
}
_Change = Callable[[Term], Iterator[Term]]


class Flaw(StrEnum):
    ASSUMPTION = "an assumption is missing"
    FACTOR = "a factor or a constant is wrong"
    NORM = "the norm is wrong"
    QUANTIFIER = "a quantifier is wrong"
    CHOICE = "one choice in it is wrong"


@dataclass(frozen=True)
class Spoiled:
    flaw: Flaw
    claim: Claim


def spoiled(claim: Claim) -> Iterator[Spoiled]:
    for each in claim.assumptions:
        if each.conditions and not _would_be_missed(each, claim):
            yield Spoiled(Flaw.ASSUMPTION, claim.dropping(each.name))
    for each in claim.in_force[len(claim.assumptions) :]:
        if each.name in DROPPABLE:
            yield Spoiled(Flaw.ASSUMPTION, claim.dropping(each.name))
    for flaw, change in ((Flaw.QUANTIFIER, _quantifiers), (Flaw.NORM, _norms), (Flaw.FACTOR, _factors)):
        yield from (Spoiled(flaw, each) for each in _changed(claim, change))


def _would_be_missed(assumption: Assumption, claim: Claim) -> bool:
    """An ε, or a whole side, of which nothing at all is assumed would give the flaw away."""
    others = {v for term in own_conditions(claim.dropping(assumption.name)) for v in term.variables}
    own = (v for term in assumption.conditions for v in term.variables if v not in others)
    return any(v.name.startswith("eps") or v in claim.conclusion.args for v in own)


def _changed(claim: Claim, change: _Change) -> Iterator[Claim]:
    for conclusion in _anywhere(claim.conclusion, change):
        yield replace(claim, conclusion=conclusion)
    for position, old in enumerate(claim.assumptions):
        for condition in _anywhere(old.conditions[0], change) if len(old.conditions) == 1 else ():
            changed = list(claim.assumptions)
            changed[position] = Assumption(old.name, condition)
            yield replace(claim, assumptions=tuple(changed))


def _anywhere(term: Term, change: _Change) -> Iterator[Term]:
    """The term with one part changed. The ends of a sum, and the model that a symbol hides, stay."""
    with suppress(IllTyped):
        yield from change(term)
    is_open = isinstance(term.label, Op) or term.label in _OTHER_NORMS
    places = [len(term.args) - 1] if isinstance(term, Reduce) else range(len(term.args) * is_open)
    for place in places:
        for new in _anywhere(term.args[place], change):
            with suppress(IllTyped):
                yield term.func(*term.args[:place], new, *term.args[place + 1 :])


def _factors(term: Term) -> Iterator[Term]:
    """What is left is as plain as what was there, so that the look of a formula tells nothing."""
    if term.label not in (Op.MULTIPLY, Op.DIVIDE, Op.POWER):
        return
    left, right = term.args
    if term.label is Op.MULTIPLY:
        yield from (kept for kept, lost in ((left, right), (right, left)) if _is_a_factor(lost, kept))
        if isinstance(left, Number) and abs(left.label) > 1:
            yield Number(left.label * 2) * right
    elif term.label is Op.DIVIDE and left.variables and _is_a_factor(right, left):
        yield left
    elif term.label is Op.POWER and isinstance(right, Number) and right.label > 1:
        yield left if right.label == 2 else left ** Number(right.label - 1)


def _is_a_factor(lost: Term, kept: Term) -> bool:
    """Such as 2, S or 1 - γ: what people do lose."""
    is_small = lost.extent[0] <= 3 and all(v == gamma or v.type == INTEGER for v in lost.variables)
    is_plain = not isinstance(kept, Number) and (kept.type.axes or kept.label not in (Op.ADD, Op.SUBTRACT))
    return bool(is_small and is_plain) and not (isinstance(lost, Number) and lost.label < 0)


def _norms(term: Term) -> Iterator[Term]:
    yield from (other(*term.args) for other in _OTHER_NORMS.get(term.label, ()))
    if term.label is Op.LE and all(side.label in _OTHER_NORMS for side in _normed(term)):
        for other in _OTHER_NORMS[term.args[0].label] if len(_normed(term)) > 1 else ():
            yield term.substitute({each: other(*each.args) for each in _normed(term)})


def _normed(relation: Term) -> list[Term]:
    return [relation.args[0], *(each for each in relation.args[1].walk() if each.label in _OTHER_NORMS)]


def _quantifiers(term: Term) -> Iterator[Term]:
    """Some for all, and a chance for each index taken for a chance for all at once."""
    if not (isinstance(term, Reduce) and term.label is Fold.ALL):
        return
    indices, inner = unquantified(term)
    if inner.label is not Op.LE or inner.args[0].label is not Op.PROBABILITY:
        yield Exists(indices, inner)
    elif moved := tuple(each for each in indices if each not in inner.args[1].variables):
        at_once = Pr(Exists(moved, inner.args[0].args[0])) <= inner.args[1]
        kept = tuple(each for each in indices if each not in moved)
        yield ForAll(kept, at_once) if kept else at_once
