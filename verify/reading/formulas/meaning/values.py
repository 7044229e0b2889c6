"""What a part of a formula can stand for, beside a finished term."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from theorems.language import INTEGER, IndexSet, Iterate, Number, Table, Term, Variable
from theorems.vocabulary.common import Actions, States, indices_of
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.syntax.nodes import Bracket, Node

if TYPE_CHECKING:
    from verify.reading.formulas.meaning.context import Context

PAIRS = (States, Actions)


@dataclass(frozen=True)
class Operator:
    """Such as a Bellman operator. A bare T is also the horizon: `otherwise` is its value as a number."""

    apply: Callable[[Term], Term]
    latex: str
    otherwise: Term | None = None

    def power(self, count: Term) -> Operator:
        def repeated(x: Term) -> Term:
            state, k = Variable("<x>", self.apply(x).type), Variable("<k>", INTEGER)
            label = rf"\left(\left({self.latex}\right)^{{#4}} \left(#3\right)\right)"
            return Iterate.build(label, state, k, x, count, self.apply(state))

        return Operator(repeated, self.latex, None if self.otherwise is None else self.otherwise**count)


@dataclass(frozen=True)
class Awaiting:
    """A name whose meaning depends on the bracket after it. `call` gives None if that is no argument."""

    call: Callable[[Bracket], Value | None]
    bare: Callable[[], Value]


Value: TypeAlias = Term | Operator | Awaiting


@dataclass(frozen=True)
class Known:
    """A student's name for a value. A definition that is ambiguous has several readings."""

    readings: tuple[Value, ...]
    implied: tuple[Term, ...] = ()
    is_declared: bool = False


@dataclass(frozen=True)
class Family:
    """A student's name whose scripts are parameters, or which takes arguments."""

    member: Callable[[Context, tuple[Node, ...]], Value]
    # One member, which shows what kind of thing they are, and the variables in it that are parameters.
    example: Value | None = None
    parameters: tuple[Term, ...] = ()
    # The sequence that it is defined from, if that had no definition yet.
    waits_for: str = ""


def settled(value: Value) -> Term | Operator:
    return settled(value.bare()) if isinstance(value, Awaiting) else value


def as_term(value: Value) -> Term:
    value = settled(value)
    if isinstance(value, Term):
        return value
    if value.otherwise is None:
        raise Unreadable(
            "this is an operator, and a value is needed here", hint=f"apply it, as in {value.latex} V"
        )
    return value.otherwise


def is_literal(term: Term, value: int) -> bool:
    return isinstance(term, Number) and term.label == value


def fresh_indices(axes: tuple[IndexSet, ...], *around: Term) -> tuple[Variable, ...]:
    """One index for each axis, with a name that is free in none of the terms `around`."""
    taken = {variable.name for term in around for variable in term.variables}
    found = []
    for each in indices_of(*axes):
        while each.name in taken:
            each = each.primed()
        taken.add(each.name)
        found.append(each)
    return tuple(found)


def entry(table: Term, *at: Term) -> Term:
    """`table[at]`. A table that was defined entry by entry gives its formula."""
    for each in at:
        is_formula = isinstance(table, Table) and table.args[0].type.accepts(each.type)
        table = table.args[-1].substitute({table.args[0]: each}) if is_formula else table[each]
    return table
