"""What a claim is about, read off its expression tree: what it bounds, and what in it is random."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from theorems.claim import Assumption, Claim
from theorems.language import Kind, Number, Term
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import AVERAGES, RELATIONS, Op
from theorems.language.symbols import Call
from theorems.trajectories.words import OverPaths
from theorems.vocabulary.learners import Simulated, tends_to_zero


class Error(StrEnum):
    REGRET = "regret"
    SUBOPTIMALITY = "policy suboptimality"
    BELLMAN = "Bellman error"
    VALUE = "value error"
    ESTIMATION = "estimation error"


@dataclass(frozen=True)
class Chance:
    """`event` has probability at most `level`, or with `at_least`, at least that."""

    event: Term
    level: Term
    at_least: bool


def written(term: Term) -> Iterator[Term]:
    """Every subterm that is printed. An average over trajectories also carries the model, unseen."""
    yield term
    for below in term.args[2:5] if isinstance(term, OverPaths) else term.args:
        yield from written(below)


def _average(term: Term) -> Op | None:
    if term.label in AVERAGES:
        return Op.PROBABILITY if term.label is Op.PROBABILITY else Op.EXPECTATION
    if isinstance(term, OverPaths) and term.type.kind is not Kind.TRUTH:
        return Op.PROBABILITY if _body(term).type.kind is Kind.TRUTH else Op.EXPECTATION
    return None


def _body(average: Term) -> Term:
    return average.args[3 if isinstance(average, OverPaths) else 0]


def relations(statement: Term) -> Iterator[Term]:
    """The comparisons that a statement asserts. A premise is not among them."""
    if statement.label in RELATIONS:
        yield statement
    elif isinstance(statement, OverPaths):
        yield from relations(_body(statement))
    elif isinstance(statement, Reduce):
        yield from relations(statement.body)
    elif statement.label is Op.IMPLIES:
        yield from relations(statement.args[1])
    elif statement.label in (Op.AND, Op.OR):
        for part in statement.args:
            yield from relations(part)


def is_bound(claim: Claim) -> bool:
    return any(each.label is not Op.EQ for each in relations(claim.conclusion))


def ordered(relation: Term) -> tuple[Term, Term]:
    """The side claimed smaller, and the other."""
    left, right = relation.args
    return (right, left) if relation.label in (Op.GE, Op.GT) else (left, right)


def chances(claim: Claim) -> Iterator[Chance]:
    for relation in relations(claim.conclusion):
        small, large = ordered(relation)
        if relation.label is not Op.EQ and _average(small) is Op.PROBABILITY:
            yield Chance(_body(small), large, at_least=False)
        elif relation.label is not Op.EQ and _average(large) is Op.PROBABILITY:
            yield Chance(_body(large), small, at_least=True)


def bounded(claim: Claim) -> list[Term]:
    """The quantities that it bounds. For a probability, those inside the event."""
    found = [each for each in [limit_of(claim)] if each is not None]
    for relation in relations(claim.conclusion):
        if relation.label is not Op.EQ:
            events = [_body(side) for side in relation.args if _average(side) is Op.PROBABILITY]
            inner = [each for event in events[:1] for each in relations(event)]
            found += map(_subject, inner or [relation])
    return list(dict.fromkeys(found))


def _subject(relation: Term) -> Term:
    """People write the quantity on the left, unless all that stands there is a number."""
    left, right = relation.args
    return right if isinstance(left, Number) else left


def random_quantities(claim: Claim) -> list[Term]:
    """The random terms that are made of no other: X, say, or R_{t+1}."""
    terms = (each for each in written(claim.conclusion) if each.type.random)
    return list(dict.fromkeys(x for x in terms if not any(arg.type.random for arg in x.args)))


def is_pathwise(claim: Claim) -> bool:
    """It is claimed of every outcome, and not of an average."""
    return claim.conclusion.type.random or isinstance(claim.conclusion, OverPaths)


def is_unnamed(assumption: Assumption) -> bool:
    """A hypothesis from a user's file goes by its formula."""
    return assumption.name in map(str, assumption.conditions)


def has_learner(claim: Claim) -> bool:
    return any(isinstance(each.label, Simulated) for each in claim.conclusion.walk())


def is_adaptive(claim: Claim) -> bool:
    """A learner chooses the actions, and no table of a policy does."""
    return any(each.name == "nonanticipation" for each in replace(claim, without=()).in_force)


def limit_of(claim: Claim) -> Term | None:
    """What it says tends to 0."""
    return claim.conclusion.args[0] if claim.conclusion.label is tends_to_zero else None


def means(claim: Claim) -> Iterator[tuple[Term, Term]]:
    """Each random quantity whose mean it gives, with that mean."""
    for relation in relations(claim.conclusion):
        left, right = relation.args
        is_mean = left.label is Op.EXPECTATION or word(left) == "path_expectation"
        if relation.label is Op.EQ and is_mean and not any(each.type.random for each in written(right)):
            yield _body(whole(left)), right


def averages(claim: Claim) -> set[Op]:
    """Which of E and Pr it uses, in the definitions of its symbols too."""

    def within(term: Term) -> Iterator[Op]:
        if average := _average(term):
            yield average
        elif isinstance(term, Call) and any(each.type.random for each in term.variables):
            yield from within(term.unfolded)
        else:
            for below in term.args:
                yield from within(below)

    return set(within(claim.conclusion))


def whole(term: Term) -> Term:
    """The table that `term` is an entry of, or else `term`."""
    return whole(term.args[0]) if term.label is Op.ENTRY else term


def word(term: Term) -> str:
    """The vocabulary's name for the symbol that `term` is, or is an entry of."""
    table = whole(term)
    return table.label.name if isinstance(table, Call) else ""


def is_value(term: Term) -> bool:
    return not {"value", "q", "return"}.isdisjoint(word(term).split("_")) and not _is_update(term)


def _is_update(term: Term) -> bool:
    return word(term).startswith("bellman")


def is_estimate(term: Term) -> bool:
    """It is random, or it is worked out from a model that wears a hat."""
    if is_value(term):
        return term.type.random or any(map(is_estimate, whole(term).args[:2]))
    return term.type.random or any(each.name.endswith("_hat") for each in term.variables)


def differences(term: Term) -> Iterator[tuple[Term, Term]]:
    """The outermost differences of two quantities. 1 - γ is not one."""
    if term.label is Op.SUBTRACT and not any(isinstance(side, Number) for side in term.args):
        yield term.args[0], term.args[1]
    else:
        for below in term.args:
            yield from differences(below)


def error_in(quantity: Term) -> Error | None:
    if any(map(_is_regret, written(quantity))):
        return Error.REGRET
    for first, second in differences(quantity):
        for one, other in ((first, second), (second, first)):
            if _is_update(one) and whole(one).args[-1] == whole(other):
                return Error.BELLMAN
            if _is_loss(one, other):
                return Error.SUBOPTIMALITY
        if is_value(first) or is_value(second):
            return Error.VALUE
        if is_estimate(first) != is_estimate(second):
            return Error.ESTIMATION
    return None


def _is_regret(term: Term) -> bool:
    """It is called that, or it sums how far each round falls short of a fixed benchmark."""
    if isinstance(term, Reduce) and term.label is Fold.SUM and term.body.label is Op.SUBTRACT:
        best, own = term.body.args
        return _is_loss(best, own) or (own.type.random and not best.type.random)
    return isinstance(term, Call) and str(term).startswith("Regret")


def _is_loss(best: Term, own: Term) -> bool:
    """An optimal value, and a policy's value in the same model or its expected reward."""
    if is_value(best) and _average(own) is Op.EXPECTATION:
        return _is_optimal(best)
    if not (is_value(best) and is_value(own)) or whole(best).args[:2] != whole(own).args[:2]:
        return False
    return _is_optimal(best) and not _is_optimal(own)


def _is_optimal(value: Term) -> bool:
    model, rest = whole(value).args[:2], whole(value).args[2:]
    return any(word(each).startswith("optimal") and whole(each).args[:2] == model for each in (value, *rest))
