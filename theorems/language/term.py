"""The expression tree: sympy nodes that never rewrite themselves.

Ordinary sympy turns `Eq(x/x, 1)` into `True` as it is built, and with it goes the condition x ≠ 0.
A `Term` stays as it was written through substitution, copying and pickling.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeAlias
from weakref import WeakValueDictionary

import sympy

from theorems.language.operators import Op
from theorems.language.types import INTEGER, REAL, IllTyped, IndexSet, Type

Operand: TypeAlias = "Term | int | Fraction | float"

# A float with more digits than this is the rounded result of a computation, such as 1/3.
_DIGITS_OF_A_TYPED_DECIMAL = 12


if TYPE_CHECKING:
    # sympy is untyped, and a checker would let its subclass pass for an int in `2 * term`.
    _Node = object
else:
    _Node = sympy.Basic


# Building a term again gives the same object, which compares at once and has its properties worked out.
_BUILT: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


@dataclass(frozen=True)
class Place:
    """Where a term was written. Lines and columns count from 1."""

    line: int
    column: int
    path: str = ""


class Term(_Node):
    """A typed node: a label that says what it is, and the terms below it.

    Equality is structural and ignores `place`. Use `Equal(a, b)` to state an equation.
    """

    label: Any
    args: tuple[Term, ...]
    type: Type
    place: Place | None

    # Without these, sympy and numpy would take a term for a sequence, since it can be indexed.
    __iter__ = None
    __array_ufunc__ = None
    _iterable = False

    @classmethod
    def build(cls, label: Hashable, *args: Term, place: Place | None = None) -> Self:
        key: Any = (cls, label if isinstance(label, Fraction) else id(label), place, *map(id, args))
        node: Self | None = _BUILT.get(key)
        if node is None:
            node = sympy.Basic.__new__(cls, *args)
            node.label, node.place = label, place
            node.type = node._infer_type()
            _BUILT[key] = node
        return node

    def _infer_type(self) -> Type:
        raise NotImplementedError

    @property
    def func(self) -> Callable[..., Self]:
        return partial(self.build, self.label, place=self.place)

    def at(self, place: Place) -> Self:
        return self.build(self.label, *self.args, place=place)

    def _hashable_content(self) -> tuple[Hashable, ...]:
        return (self.label, *self.args)

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        return self.func, self.args

    def walk(self) -> Iterator[Term]:
        """This term and every term below it, in reading order."""
        yield self
        for arg in self.args:
            yield from arg.walk()

    @cached_property
    def extent(self) -> tuple[int, int]:
        """How many nodes it has when written out, and how deep they go."""
        below = [arg.extent for arg in self.args]
        return 1 + sum(count for count, _ in below), 1 + max((depth for _, depth in below), default=0)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The free variables, in reading order."""
        return tuple(dict.fromkeys(variable for arg in self.args for variable in arg.variables))

    @cached_property
    def sets(self) -> tuple[IndexSet, ...]:
        """The index sets that it ranges over anywhere. Their sizes are part of its meaning."""
        own = (*self.type.axes, *filter(None, [self.type.within]))
        return tuple(dict.fromkeys([*own, *(each for arg in self.args for each in arg.sets)]))

    @property
    def free_symbols(self) -> set[Variable]:
        return set(self.variables)

    def substitute(self, replacements: Mapping[Any, Operand]) -> Term:
        """Replace variables or whole subterms, all at once. No bound index is ever captured."""
        checked = {old: as_term(new) for old, new in replacements.items()}
        for old, new in checked.items():
            if not old.type.accepts(new.type):
                raise IllTyped(f"{old} is {old.type}, and cannot be replaced by {new.type}")
            if old != new:
                self._refuse_size(old, "replaced")
        return self._replaced(checked)

    def _refuse_size(self, name: Term, use: str) -> None:
        for each in self.sets:
            if name == size(each):
                raise IllTyped(f"{name} is the number of {each.name} here, so it cannot be {use}")

    def _replaced(self, replacements: Mapping[Term, Term]) -> Term:
        if self in replacements:
            return replacements[self]
        return self._replaced_below(replacements)

    def _replaced_below(self, replacements: Mapping[Term, Term]) -> Term:
        return self.func(*(arg._replaced(replacements) for arg in self.args)) if self.args else self

    def subs(self, *args: Any, **_: object) -> Term:
        return self.substitute(dict([args] if len(args) == 2 else args[0]))

    def xreplace(self, rule: Mapping[Any, Operand]) -> Term:
        return self.substitute(rule)

    def __bool__(self) -> NoReturn:
        raise TypeError(f"'{self}' has no truth value in Python: write a <= x <= b as (a <= x) & (x <= b)")

    def __str__(self) -> str:
        from theorems.language.printing import text

        return text(self)

    __repr__ = __str__

    def _sympystr(self, printer: object) -> str:
        return str(self)

    def _latex(self, printer: object) -> str:
        from theorems.language.printing import latex

        return latex(self)

    def _repr_latex_(self) -> str:
        return f"${self._latex(None)}$"

    def __add__(self, other: Operand) -> Term:
        return Apply(Op.ADD, self, other)

    def __radd__(self, other: Operand) -> Term:
        return Apply(Op.ADD, other, self)

    def __sub__(self, other: Operand) -> Term:
        return Apply(Op.SUBTRACT, self, other)

    def __rsub__(self, other: Operand) -> Term:
        return Apply(Op.SUBTRACT, other, self)

    def __mul__(self, other: Operand) -> Term:
        return Apply(Op.MULTIPLY, self, other)

    def __rmul__(self, other: Operand) -> Term:
        return Apply(Op.MULTIPLY, other, self)

    def __truediv__(self, other: Operand) -> Term:
        return Apply(Op.DIVIDE, self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return Apply(Op.DIVIDE, other, self)

    def __pow__(self, other: Operand) -> Term:
        return Apply(Op.MATRIX_POWER if self.type.is_square else Op.POWER, self, other)

    def __rpow__(self, other: Operand) -> Term:
        return Apply(Op.POWER, other, self)

    def __matmul__(self, other: Term) -> Term:
        return Apply(Op.MATMUL, self, other)

    def __neg__(self) -> Term:
        return Apply(Op.NEGATE, self)

    def __abs__(self) -> Term:
        return Apply(Op.ABS, self)

    def __le__(self, other: Operand) -> Term:
        return Apply(Op.LE, self, other)

    def __lt__(self, other: Operand) -> Term:
        return Apply(Op.LT, self, other)

    def __ge__(self, other: Operand) -> Term:
        return Apply(Op.GE, self, other)

    def __gt__(self, other: Operand) -> Term:
        return Apply(Op.GT, self, other)

    def __and__(self, other: Term) -> Term:
        return Apply(Op.AND, self, other)

    def __or__(self, other: Term) -> Term:
        return Apply(Op.OR, self, other)

    def __invert__(self) -> Term:
        return Apply(Op.NOT, self)

    def __getitem__(self, indices: Term | int | tuple[Term | int, ...]) -> Term:
        """`P[s, a, t]` is an entry, and `P[s, a]` a row."""
        entry: Term = self
        listed: Any = indices if isinstance(indices, tuple) else (indices,)
        for index in listed:
            entry = Apply(Op.ENTRY, entry, index)
        return entry


class Number(Term):
    """An exact rational."""

    label: Fraction

    def __new__(cls, value: int | Fraction | str) -> Self:
        return cls.build(Fraction(value))

    def _infer_type(self) -> Type:
        return INTEGER if self.label.denominator == 1 else REAL


class Constant(Term):
    """`pi`, or `infinity` as the end of a range."""

    label: str

    def _infer_type(self) -> Type:
        return REAL


PI = Constant.build("pi")
oo = Constant.build("infinity")


@dataclass(frozen=True)
class Name:
    name: str
    type: Type
    latex: str


class Variable(Term):
    """A name with a type. It carries no assumption, so that an audit can drop any of them."""

    label: Name

    def __new__(cls, name: str, type: Type = REAL, latex: str = "") -> Self:
        return cls.build(Name(name, type, latex or name))

    def _infer_type(self) -> Type:
        return self.label.type

    @property
    def name(self) -> str:
        return self.label.name

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return (self,)

    def primed(self) -> Variable:
        return self.build(Name(self.name + "'", self.type, self.label.latex + "'"), place=self.place)


class Apply(Term):
    """A primitive operator and its arguments."""

    label: Op

    def __new__(cls, op: Op, *args: Operand) -> Self:
        return cls.build(op, *map(as_term, args))

    def _infer_type(self) -> Type:
        return self.label.result(*(arg.type for arg in self.args))


def as_term(value: Operand) -> Term:
    """Read a Python or sympy number as the exact rational that was typed: 0.9 is 9/10."""
    if isinstance(value, Term):
        return value
    if isinstance(value, float):
        typed = Decimal(str(value))
        if not typed.is_finite() or len(typed.as_tuple().digits) > _DIGITS_OF_A_TYPED_DECIMAL:
            raise IllTyped(f"{value} is not an exact decimal: write it as a Fraction")
        return Number(Fraction(typed))
    if isinstance(value, bool) or not isinstance(value, int | Fraction | sympy.Rational):
        raise IllTyped(f"{value!r} is not a term or a number (for an equation, write Equal(a, b))")
    return Number(Fraction(int(value.numerator), int(value.denominator)))


def index(name: str, within: IndexSet, latex: str = "") -> Variable:
    """A variable that stands for one element of a set."""
    return Variable(name, replace(INTEGER, within=within), latex)


def size(of: IndexSet) -> Variable:
    return Variable(of.size, INTEGER)
