"""From a claim to a proof, if one can be found."""

from collections.abc import Sequence
from contextlib import suppress

from theorems.claim import By, Claim
from theorems.lemmas import LEMMAS
from verify.proof.context import Attempt, Context, OutOfWork, is_scalar
from verify.proof.facts import follows
from verify.proof.goals import DIRECT, FULL, show, side
from verify.proof.kernel.algebra import both, either, negation
from verify.proof.kernel.binding import substitute
from verify.proof.kernel.meaning import Meaning
from verify.proof.kernel.nodes import Refused
from verify.proof.kernel.rules import Kernel, Proof, Theorem
from verify.proof.kernel.sequent import reader_for
from verify.proof.library import Library, cite
from verify.proof.unfolding import unfolded

WORK = 4000
_PROVED: dict[int, tuple[Claim, Proof | None]] = {}
DEBUG = False


def proof_of(claim: Claim) -> Proof | None:
    """The proof of a claim that others cite. A lemma may use only the lemmas above it."""
    if claim not in _PROVED:
        _PROVED[claim] = None
        earlier = next((LEMMAS[:position] for position, each in enumerate(LEMMAS) if each is claim), LEMMAS)
        _PROVED[claim] = prove(claim, lemmas=earlier)
    return _PROVED[claim]


def prove(claim: Claim, lemmas: Sequence[Claim] = LEMMAS) -> Proof | None:
    def allowed(cited: Claim) -> Proof | None:
        is_later = any(cited is each for each in LEMMAS[len(lemmas) :])
        return None if is_later else proof_of(cited)

    try:
        kernel = Kernel(claim)
    except Refused as error:
        if DEBUG: print("  ", repr(error))
        return None
    try:
        attempt = Attempt(kernel, lemmas, allowed, side, WORK)
        context = Context(attempt)
        attempt.consult = Library(context).consult
        _take_givens(context)
        for step in claim.steps:
            attempt.work_left = WORK
            if isinstance(step, By):
                values = {name.name: _read(context, value).form for name, value in step.values}
                with suppress(Refused):
                    _learn(context, cite(context, step.source, values, insisting=False), step.source.words)
            elif found := _establish(context, _read(context, step)):
                _learn(context, found, "")
            else:
                if DEBUG: print("  step failed:", step)
                return None
        attempt.work_left = WORK
        found = _establish(context, kernel.sequent.conclusion)
        return found and kernel.conclude(found)
    except (Refused, OutOfWork) as error:
        if DEBUG: print("  ", repr(error))
        return None
    finally:
        kernel.solver.release()


def _read(context: Context, term) -> Meaning:
    sequent = context.kernel.sequent
    return Meaning(*(substitute(each, sequent.definitions) for each in reader_for(sequent.sizes).read(term)))


def _take_givens(context: Context) -> None:
    """An assumption counts once its terms are known to have values."""
    kernel = context.kernel
    givens = [kernel.given(position) for position in range(len(kernel.sequent.givens))]
    conditional = [each for each in givens if each.statement.kind == "or"]
    for each in givens:
        if each not in conditional or is_scalar(each.statement):
            context.learn(each, "assumption")
    for each in reversed(conditional):
        parts = each.statement.args
        tested = [part for part in parts if part.kind == "not" or (is_scalar(part) and part.kind != "and")]
        denied = [found for part in tested[: len(parts)] if (found := side(context, negation(part)))]
        left = either(*(part for part in parts if all(negation(part) is not x.statement for x in denied)))
        _learn(context, follows(left, each, *denied), "assumption")


def _establish(context: Context, meaning: Meaning) -> Theorem | None:
    needs = side(context, meaning.needs) or show(context, meaning.needs, DIRECT)
    if needs is None:
        if DEBUG: print("  needs failed:", [x for x in (meaning.needs.args if meaning.needs.kind=='and' else [meaning.needs]) if not side(context,x)])
        return None
    context.attempt.asides.add(needs)
    goal, equivalences = unfolded(context, meaning.form)
    found = show(context, goal, FULL)
    return found and context.kernel.arithmetic(both(*meaning), None, found, needs, *equivalences)


def _learn(context: Context, theorem: Theorem, reason: str) -> None:
    context.theorems.setdefault(theorem.statement, theorem)
    statement, equivalences = unfolded(context, theorem.statement)
    context.learn(follows(statement, theorem, *equivalences), reason)
