"""What the form of a relation says about its role. The mathematics is a witness beside the words."""

from collections.abc import Iterable, Iterator

from theorems.language import IllTyped, Kind, Number, Term, Variable, size
from theorems.language.operators import AVERAGES, RELATIONS, Op
from theorems.language.symbols import Call
from theorems.vocabulary import norms
from theorems.vocabulary.probability import variance

_TUNED = ("eps", "delta", "zeta")
_COUNTS = ("n", "k", "T", "H", "K", "N", "m", "M", "t")
_DRAWS = ("X", "reward")
STRICT = (Op.LT, Op.GT)
_IRRATIONAL = (Op.SQRT, Op.LOG, Op.EXP)


def is_closed(term: Term) -> bool:
    """Plain arithmetic, with one value."""
    return not term.variables and not term.sets


def is_count(term: Term) -> bool:
    return isinstance(term, Variable) and term.name in _COUNTS and not term.type.axes


def is_parameter(term: Term) -> bool:
    """One free number."""
    return isinstance(term, Variable) and not (term.type.axes or term.type.random)


def is_tuned(term: Term) -> bool:
    """An accuracy, a confidence or a count: what an author chooses, or solves for."""
    return is_count(term) or (
        isinstance(term, Variable) and is_parameter(term) and term.name.startswith(_TUNED)
    )


def table_of(term: Term) -> Term:
    """`r` for `r(s, a)`."""
    while term.label is Op.ENTRY:
        term = term.args[0]
    return term


def is_particular(term: Term) -> bool:
    """Whether it speaks of state 0 or arm 2, and so of an example."""
    return any(
        part.label is Op.ENTRY
        and not part.args[1].variables
        and part.args[0].type.axes[0].name in ("states", "actions", "arms")
        for part in term.walk()
    )


def is_derived(term: Term) -> bool:
    """Whether it uses a value, an operator or an expectation, and not only what is given."""
    return any(
        part.label in AVERAGES or (isinstance(part, Call) and part.label.__module__ != norms.__name__)
        for part in term.walk()
    )


def is_event(term: Term) -> bool:
    """A random hypothesis picks outcomes, unless it bounds the draws themselves."""
    drawn = [v for v in term.variables if v.type.random]
    return term.type.random and not (all(v.name in _DRAWS for v in drawn) and _bounds_draws(term))


def _bounds_draws(term: Term) -> bool:
    return not any(
        isinstance(part, Call) and part.type.kind is not Kind.TRUTH for part in term.walk()
    ) and not any(str(getattr(part.label, "name", "")) == "SUM" for part in term.walk())


def is_about_chance(term: Term) -> bool:
    return not term.type.random and any(part.label in AVERAGES for part in term.walk())


def can_equal(name: Term, value: Term) -> bool:
    """Whether instances in fractions can meet `name = value`."""
    if name.type.kind is Kind.INTEGER:
        return value.type.kind is Kind.INTEGER
    return not any(part.label in _IRRATIONAL for part in value.walk())


def replaced(term: Term, old: Term, new: Term) -> Term:
    """The term as it was, if `new` cannot stand there. A count may take a value that is not whole."""
    if any(old == size(each) for each in term.sets) and not _is_only_a_number(term, old):
        return term
    try:
        return term._replaced({old: new})
    except IllTyped:
        return term


def _is_only_a_number(term: Term, name: Term) -> bool:
    return not any(name == size(each) for part in term.walk() for each in part.type.axes) and is_particular(
        term
    )


def relations_in(statement: Term) -> Iterator[Term]:
    if statement.label in RELATIONS:
        yield statement
    elif statement.type.kind is Kind.TRUTH:
        for part in statement.args:
            yield from relations_in(part)


def uses(term: Term) -> set[Variable]:
    return {*term.variables, *map(size, term.sets)}


def loose_parameters(statement: Term, premises: Iterable[Term]) -> list[Variable]:
    """Chosen parameters that stand on one side alone, and that no hypothesis ties down.

    Such a relation is true for some of their values and false for others, so it reads as a condition on them.
    """
    if statement.label not in RELATIONS:
        return []
    tied = {v for term in premises if _ties(term) for v in term.variables}
    left, right = map(uses, statement.args)
    loose = [v for v in (left ^ right) - tied if is_parameter(v) and not v.type.within]
    if any(map(is_figure, statement.args)):
        return sorted((v for v in loose if v.name not in ("S", "A", "mu")), key=str)
    is_shared = any(is_tuned(v) and v in statement.args[1].variables for v in left)
    if is_shared or (statement.label is Op.EQ and is_derived(statement.args[0])):
        return []
    return sorted((v for v in loose if is_tuned(v) and v in statement.variables), key=str)


def is_figure(side: Term) -> bool:
    """A number such as 0.05 or 1060, which belongs to one example and to no general law."""
    numbers = (part.label for part in side.walk() if isinstance(part, Number))
    return is_closed(side) and any(each > 6 or each.denominator > 4 for each in numbers)


def _ties(premise: Term) -> bool:
    """A range such as ε > 0 or n ≥ 1 leaves a parameter as free as it was."""
    numbers = [part.label for part in premise.walk() if isinstance(part, Number)]
    return len(premise.variables) > 1 or any(number not in (0, 1) for number in numbers)


def constrains_inputs(statement: Term) -> bool:
    """Whether it has the look of a hypothesis: a given quantity, or a distance, against something simple."""

    def is_plain(side: Term) -> bool:
        return (
            not is_derived(side)
            and sum(1 for part in side.walk() if part.args and part.label is not Op.ENTRY) <= 7
        )

    found = list(relations_in(statement))
    return (
        statement.label not in (Op.IFF, Op.IMPLIES)
        and bool(found)
        and all(
            (all(map(is_plain, each.args)) and _is_lopsided(each))
            or any(isinstance(table_of(side), Variable) and _is_lopsided(each) for side in each.args[:1])
            for each in found
        )
    )


def _is_lopsided(relation: Term) -> bool:
    left, right = ({v for v in side.variables if not v.type.within} for side in relation.args)
    return bool(left | right) and not (left & right)


def is_an_identity(statement: Term) -> bool:
    """An equation between two formulas in the same parameters, which no hypothesis on a model could save."""
    if statement.label is not Op.EQ or is_derived(statement):
        return False
    left, right = (set(side.variables) for side in statement.args)
    is_standard = all(is_tuned(v) or v.name in ("gamma", "S", "A") for v in left | right)
    return bool(left & right) and (is_standard or (left == right and all(map(is_parameter, left))))


def averages_nothing(statement: Term) -> bool:
    """E[w] of a table w that is not random."""
    averages = (part for part in statement.walk() if part.label in AVERAGES or part.label is variance)
    return any(not part.args[0].type.random for part in averages)


def is_on_a_trajectory(statement: Term) -> bool:
    return any(
        isinstance(part, Call) and "trajectories" in part.label.__module__ for part in statement.walk()
    )
