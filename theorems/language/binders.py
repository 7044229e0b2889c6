"""Terms that bind a name: sums and quantifiers, tables, recursions and functions."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import ClassVar, Self

from theorems.language.operators import Op
from theorems.language.term import Apply, Name, Number, Operand, Place, Term, Variable, as_term, oo, size
from theorems.language.types import INTEGER, REAL, TRUTH, IllTyped, IndexSet, Kind, Type

ALWAYS = Apply(Op.EQ, 0, 0)


def as_indices(given: Variable | tuple[Variable, ...]) -> tuple[Variable, ...]:
    return (given,) if isinstance(given, Variable) else given


class Binder(Term):
    """Its arguments are the bound variables, then terms outside their scope, then terms inside it."""

    outside_count: ClassVar[int] = 0
    inside_count: ClassVar[int] = 1

    @classmethod
    def build(cls, label: Hashable, *args: Term, place: Place | None = None) -> Self:
        node = super().build(label, *args, place=place)
        for name in args[: -cls.outside_count - cls.inside_count]:
            if not isinstance(name, Variable):
                raise IllTyped(f"only a variable can be bound, not {name}")
            for term in node.inside:
                term._refuse_size(name, "bound")
        return node

    @property
    def bound(self) -> tuple[Variable, ...]:
        names = self.args[: -self.outside_count - self.inside_count]
        return tuple(name for name in names if isinstance(name, Variable))

    @property
    def outside(self) -> tuple[Term, ...]:
        return self.args[-self.outside_count - self.inside_count : -self.inside_count]

    @property
    def inside(self) -> tuple[Term, ...]:
        return self.args[-self.inside_count :]

    @property
    def body(self) -> Term:
        return self.args[-1]

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        inner = [v for term in self.inside for v in term.variables if v not in self.bound]
        return tuple(dict.fromkeys([*inner, *(v for term in self.outside for v in term.variables)]))

    def _replaced_below(self, replacements: Mapping[Term, Term]) -> Term:
        free_inside = {v for term in self.inside for v in term.variables} - set(self.bound)
        inner = {old: new for old, new in replacements.items() if free_inside.issuperset(old.variables)}
        arriving = {v.name for new in inner.values() for v in new.variables}
        taken = arriving | {v.name for v in (*free_inside, *self.bound)}
        for variable in self.bound:
            fresh = variable
            while variable.name in arriving and fresh.name in taken:
                fresh = fresh.primed()
            taken.add(fresh.name)
            inner[variable] = fresh
        return self.func(
            *(inner[variable] for variable in self.bound),
            *(term._replaced(replacements) for term in self.outside),
            *(term._replaced(inner) for term in self.inside),
        )


class Fold(Enum):
    SUM = r"\sum", "Σ"
    PRODUCT = r"\prod", "Π"
    MAX = r"\max", "max"
    MIN = r"\min", "min"
    ALL = r"\forall", "for all"
    ANY = r"\exists", "for some"

    @property
    def is_quantifier(self) -> bool:
        return self in (Fold.ALL, Fold.ANY)


def ends(of: IndexSet) -> tuple[Term, Term]:
    """The first and last element of a set."""
    return Number(of.first), size(of) if of.first == 1 else size(of) - (1 - of.first)


class Reduce(Binder):
    """A fold of `body` over the integers from `low` to `high` that meet `where`. It may be empty."""

    label: Fold
    outside_count = 2
    inside_count = 2

    @property
    def where(self) -> Term:
        return self.inside[0]

    @property
    def is_infinite(self) -> bool:
        return bool(self.outside[1] == oo)

    @cached_property
    def whole_set(self) -> IndexSet | None:
        """The set that the index runs through, if it runs through all of one."""
        within = self.bound[0].type.within
        return within if within and self.outside == ends(within) else None

    def _infer_type(self) -> Type:
        for end in (self.args[0], *self.outside[: 1 if self.is_infinite else 2]):
            if not INTEGER.accepts(end.type):
                raise IllTyped(f"an index and the ends of its range are integers, but {end} is {end.type}")
        if self.where.type.kind is not Kind.TRUTH:
            raise IllTyped(f"the condition on {self.args[0]} is {self.where.type}, not a statement")
        if self.label.is_quantifier != (self.body.type.kind is Kind.TRUTH):
            raise IllTyped(f"'{self.label.value[1]}' does not apply to {self.body.type}")
        result = TRUTH if self.label.is_quantifier else self.body.type
        return replace(result, within=None, random=any(arg.type.random for arg in self.args))


class Table(Binder):
    """`Table(s, body)` is the vector whose entry s is `body`; `Table((s, a), body)` has two axes."""

    def __new__(cls, indices: Variable | tuple[Variable, ...], body: Operand) -> Self:
        first, *rest = as_indices(indices)
        return cls.build(None, first, Table(tuple(rest), body) if rest else as_term(body))

    def _infer_type(self) -> Type:
        within = self.args[0].type.within
        if within is None or self.body.type.kind is Kind.TRUTH:
            raise IllTyped("a table holds a number for each element of a set")
        return self.body.type.over(within, *self.body.type.axes)


class Iterate(Binder):
    """x_count, where x_0 = `start` and x_{k+1} = `step`, a term in `state` (for x_k) and `k`.

    With a `count` of `oo`, it is the value at which the recursion comes to rest, if it does.
    Its label, if it has one, is a LaTeX template to print in its place, such as `V_{#4}`.
    """

    outside_count = 2

    def __new__(cls, state: Variable, k: Variable, start: Operand, count: Operand, step: Term) -> Self:
        return cls.build(None, state, k, as_term(start), as_term(count), step)

    @property
    def is_infinite(self) -> bool:
        return bool(self.outside[1] == oo)

    def _infer_type(self) -> Type:
        state, k, start, count, step = (arg.type for arg in self.args)
        for given in (start, step):
            if not state.accepts(given):
                raise IllTyped(f"the recursion's state is {state}, but it is given {given}")
        if not ((self.is_infinite or INTEGER.accepts(count)) and INTEGER.accepts(k)):
            raise IllTyped("a recursion counts its steps in integers")
        return replace(state, random=start.random or count.random or step.random)


class Derivative(Binder):
    """The derivative of `body` with respect to the number `x`, at `x = at`."""

    outside_count = 1

    def __new__(cls, x: Variable, body: Operand, at: Operand | None = None) -> Self:
        return cls.build(None, x, as_term(x if at is None else at), as_term(body))

    def _infer_type(self) -> Type:
        x, at, body = (arg.type for arg in self.args)
        if x != REAL or not x.accepts(at) or body.kind is Kind.TRUTH:
            raise IllTyped(f"{body} has no derivative with respect to {x}")
        return Type(Kind.REAL, body.axes, body.random or at.random)


@dataclass(frozen=True)
class FunctionType(Type):
    parameters: tuple[Type, ...] = ()
    result: Type = Type()  # noqa: RUF009 (frozen)

    def accepts(self, other: Type) -> bool:
        return (
            isinstance(other, FunctionType)
            and [(p.kind, p.axes) for p in self.parameters] == [(p.kind, p.axes) for p in other.parameters]
            and self.result.accepts(other.result)
        )

    def __str__(self) -> str:
        return f"a function that gives {self.result}"


class Lambda(Binder):
    """A function, to substitute for a `Function` variable."""

    def __new__(cls, parameters: Variable | tuple[Variable, ...], body: Operand) -> Self:
        return cls.build(None, *as_indices(parameters), as_term(body))

    def _infer_type(self) -> Type:
        return FunctionType(parameters=tuple(name.type for name in self.bound), result=self.body.type)


class Function(Variable):
    """A name for any function, with which one statement is a schema for many."""

    def __new__(cls, name: str, parameters: tuple[Type, ...], result: Type) -> Self:
        return cls.build(Name(name, FunctionType(parameters=parameters, result=result), name))

    def __call__(self, *args: Operand) -> Term:
        return Applied.build(None, self, *map(as_term, args))


class Applied(Term):
    """A function variable at its arguments. Substituting a `Lambda` for it gives the Lambda's body."""

    def _infer_type(self) -> Type:
        function, *given = (arg.type for arg in self.args)
        assert isinstance(function, FunctionType)
        expected = function.parameters
        if len(given) != len(expected) or not all(map(Type.accepts, expected, given)):
            raise IllTyped(f"{self.args[0]} takes {', '.join(map(str, expected))}")
        return replace(function.result, random=function.result.random or any(g.random for g in given))

    def _replaced_below(self, replacements: Mapping[Term, Term]) -> Term:
        function, *args = (arg._replaced(replacements) for arg in self.args)
        if isinstance(function, Lambda):
            return function.body.substitute(dict(zip(function.bound, args, strict=True)))
        return self.func(function, *args)
