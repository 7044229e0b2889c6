"""The range of one bound name: from its limits, from the entries that it picks, or from its letter."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from theorems.language import (
    INTEGER,
    IndexSet,
    Kind,
    Number,
    Term,
    Variable,
    ceiling,
    floor,
    oo,
    size,
)
from theorems.language.binders import ALWAYS, Fold, Reduce, ends
from theorems.language.operators import Op
from theorems.vocabulary.elementary import ordinal, position
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning import algebra, sets
from verify.reading.formulas.meaning.binders import Binder
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import selected
from verify.reading.formulas.meaning.values import PAIRS
from verify.reading.formulas.syntax.nodes import Chain, Node, letter_of, plain_name, written

_COUNTS = ("i", "j", "k", "l", "m", "n", "h", r"\ell")


@dataclass(frozen=True)
class _Range:
    """What the scripts say. `axis` is a set that the name runs all through."""

    low: Term | None
    high: Term | None
    axis: IndexSet | None

    def covers(self, axis: IndexSet) -> bool:
        return (self.low, self.high) in ((None, None), (None, size(axis)), (Number(1), size(axis)))


def bound(ctx: Context, kind: Fold, binder: Binder, body_in: Callable[[Context], Term]) -> Term:
    """The fold over one name."""
    within = sets.domain(ctx, binder.within) if binder.within else None
    if within and within.type.kind is not Kind.INTEGER:
        raise _real_range(binder)
    given, conditions = _stated_range(ctx, binder, within)
    name, type = written(binder.name), sets.element_of(given.axis) if given.axis else INTEGER
    variable = ctx.variable(plain_name(binder.name), name, type)
    inner = replace(
        ctx.binding(name, variable),
        firsts={**ctx.firsts, name: given.low},
    )
    where = [
        *(within.conditions(variable) if within and not within.ends else ()),
        *map(inner.statement, conditions),
    ]
    parts = [algebra.conjunction(where) if where else ALWAYS, body_in(inner)]
    if given.axis and given.low == Number(0):
        parts = [part.substitute({ordinal(variable): variable}) for part in parts]
    used = axis_of(variable, *parts)
    axis, likely = given.axis, used or ctx.scope.lexicon.bound.get(letter_of(binder.name))
    if not axis and likely and given.covers(likely):
        axis = likely
        variable, parts = indexed(variable, axis, parts)
    if axis:
        return Reduce.build(kind, variable, *ends(axis), parts[0], _along(parts[1], variable))
    if (
        not within
        and not used
        and kind not in (Fold.SUM, Fold.PRODUCT)
        and not _is_a_count(binder, given.high)
    ):
        raise _real_range(binder)
    limiting = likely if likely and likely.first == 1 and (used or not ctx.scope.lexicon.policy) else None
    return Reduce.build(kind, variable, *_completed(ctx, kind, binder, given, limiting), *parts)


def _stated_range(ctx: Context, binder: Binder, within: sets.Domain | None) -> tuple[_Range, list[Node]]:
    """The range, and the conditions that are left."""
    lexicon, conditions = ctx.scope.lexicon, list(binder.conditions)
    low, high = within.ends if within and within.ends else (None, None)
    for sign, end in binder.limits:
        limit = ctx.term(end)
        if limit.type.within in PAIRS:
            conditions.append(Chain((binder.name, end), (sign,)))
        elif sign == "=":
            raise Unreadable("this range has no upper end", end, r"add ^{n} or ^{\infty}")
        elif sign[0] == ">":
            low = _rounded(limit, upwards=True, strict=sign == ">")
        else:
            high = _rounded(limit, upwards=False, strict=sign == "<")
    axis = within.type.within if within else None
    if axis and ((within and not within.ends) or axis in (*lexicon.sets, *PAIRS)):
        return _Range(None, None, axis), conditions
    stated, usual = _Range(low, high, None), lexicon.bound.get(letter_of(binder.name))
    if usual and lexicon.policy and (stated.covers(usual) or (low, high) == ends(usual)):
        return replace(stated, axis=usual), conditions
    return stated, conditions


def _completed(
    ctx: Context, kind: Fold, binder: Binder, given: _Range, axis: IndexSet | None
) -> tuple[Term, Term]:
    """Both ends, where the scripts leave one out. A sum over time runs from 0 for ever."""
    name, low, high = written(binder.name), given.low, given.high
    if axis:
        return Number(1) if low is None else low, size(axis) if high is None else high
    is_a_time = letter_of(binder.name) in ("t", "k")
    if low is None and high is None and not (kind is Fold.SUM and is_a_time):
        hint = f"give its range, as in {name} = 1 to n"
        raise Unreadable(f"this does not say what {name} runs over", binder.name, hint)
    if low is None:
        low = Number(0 if high is None or (is_a_time and not ctx.doubt(("from", name))) else 1)
    return low, oo if high is None else high


def _along(body: Term, variable: Variable) -> Term:
    """In max_a Q, the a is Q's own index."""
    places = [place for place, axis in enumerate(body.type.axes) if axis == variable.type.within]
    return (
        selected(body, {places[0]: variable}) if len(places) == 1 and variable not in body.variables else body
    )


def _is_a_count(binder: Binder, high: Term | None) -> bool:
    """Whether a maximum or a quantifier over this letter runs through integers, and not through reals."""
    is_a_time = letter_of(binder.name) in ("t", "s", r"\tau") and high is not None and bool(high.variables)
    return binder.is_counted or is_a_time or letter_of(binder.name) in _COUNTS


def _real_range(binder: Binder) -> Qualitative:
    cause = "a range of real numbers cannot be searched in full"
    return Qualitative(cause, binder.name, "state the step for one arbitrary value")


def _rounded(limit: Term, upwards: bool, strict: bool) -> Term:
    """The first or last integer that a limit allows."""
    if limit == oo:
        return limit
    if limit.type.axes or limit.type.kind is Kind.TRUTH:
        raise Unreadable(f"the end of a range is a number, and this is {limit.type}")
    if limit.type.kind is not Kind.INTEGER:
        limit = ceiling(limit) if upwards != strict else floor(limit)
    if not strict:
        return limit
    step = 1 if upwards else -1
    return Number(limit.label + step) if isinstance(limit, Number) else limit + 1 if upwards else limit - 1


def axis_of(variable: Variable, *terms: Term) -> IndexSet | None:
    """The set in which this integer picks entries, if it does."""
    for part in (part for term in terms for part in term.walk()):
        if part.label is Op.ENTRY and part.args[1] in (variable, position(variable)):
            return part.args[0].type.axes[0]
        if part.label is Op.EQ and variable in part.args:
            other = part.args[part.args[0] == variable]
            if within := (other.args[0] if other.label is ordinal else other).type.within:
                return within
    return None


def indexed(variable: Variable, axis: IndexSet, terms: list[Term]) -> tuple[Variable, list[Term]]:
    """The integer as an index of this set, and the terms in it."""
    element = Variable(variable.name, sets.element_of(axis), variable.label.latex)
    changes = (
        {variable: algebra.operand(element), position(variable): element}
        if axis.first == 0
        else {variable: element}
    )
    return element, [term.substitute(changes) for term in terms]
