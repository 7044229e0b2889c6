"""From a term to ordinary sympy, to `subs`, `diff` and `solve`, with the side conditions kept."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sympy

from theorems.language.binders import ALWAYS, Binder, Derivative, Fold, Reduce, Table
from theorems.language.functions import Equal, Finite, ForAll, Implies, rank
from theorems.language.operators import Op
from theorems.language.symbols import Call
from theorems.language.term import PI, Apply, Constant, Number, Term, Variable, size
from theorems.language.types import IllTyped, Kind

_SYMPY: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.NEGATE: operator.neg,
    Op.MULTIPLY: operator.mul,
    Op.DIVIDE: operator.truediv,
    Op.POWER: operator.pow,
    Op.ABS: sympy.Abs,
    Op.SQRT: sympy.sqrt,
    Op.LOG: sympy.log,
    Op.EXP: sympy.exp,
    Op.FLOOR: sympy.floor,
    Op.CEILING: sympy.ceiling,
    Op.LARGER: sympy.Max,
    Op.SMALLER: sympy.Min,
    Op.LE: sympy.Le,
    Op.LT: sympy.Lt,
    Op.GE: sympy.Ge,
    Op.GT: sympy.Gt,
    Op.EQ: sympy.Eq,
    Op.NOT: sympy.Not,
    Op.AND: sympy.And,
    Op.OR: sympy.Or,
    Op.IMPLIES: sympy.Implies,
    Op.IFF: sympy.Equivalent,
    Op.IF: lambda condition, then, otherwise: sympy.Piecewise((then, condition), (otherwise, True)),
    Op.INDICATOR: lambda condition: sympy.Piecewise((1, condition), (0, True)),
}


@dataclass(frozen=True)
class Lowered:
    """`expr` equals the term wherever `conditions` hold. `symbols` has its scalars by name."""

    expr: Any
    conditions: tuple[Term, ...]
    symbols: dict[str, Any] = field(default_factory=dict)


def lower(term: Term) -> Lowered:
    """Give a number or a statement to sympy, which may now simplify it.

    Whatever sympy has no scalar form for (a norm, a probability) becomes an unknown function of the
    scalars that it depends on.
    """
    if term.type.axes:
        raise IllTyped(f"only a number or a statement can be lowered, but {term} is {term.type}")
    scalars = {variable.name: _lowered(variable) for variable in _scalars(term)}
    return Lowered(_lowered(term), side_conditions(term), scalars)


def side_conditions(term: Term) -> tuple[Term, ...]:
    """Conditions that together make every operation in `term` defined."""
    if isinstance(term, Call):
        domain = () if term.domain is None else (term.domain,)
        return tuple(dict.fromkeys((*domain, *side_conditions(term.unfolded))))
    below = [condition for arg in term.args for condition in side_conditions(arg)]
    if isinstance(term, Binder):
        below = [_closed(each, term) if set(term.bound) & set(each.variables) else each for each in below]
    return tuple(dict.fromkeys([*below, *_own_conditions(term)]))


def _closed(condition: Term, binder: Binder) -> Term:
    """A condition from inside a binder, as it reads outside."""
    match binder:
        case Reduce():
            low, high = binder.outside
            return ForAll(binder.bound, condition, (low, high), binder.where)
        case Table():
            return ForAll(binder.bound, condition)
        case Derivative():
            return condition.substitute({binder.bound[0]: binder.outside[0]})
    return Finite(binder)


def _own_conditions(term: Term) -> list[Term]:
    match term.label, term.args:
        case Op.DIVIDE, (_, divisor) if not isinstance(divisor, Number) or divisor.label == 0:
            return [~Equal(divisor, 0)]
        case Op.LOG, (x,):
            return [x > 0]
        case Op.SQRT, (x,):
            return [x >= 0]
        case Op.POWER, (base, exponent) if _may_be_negative(exponent):
            sign = [] if exponent.type.kind is Kind.INTEGER else [base >= 0]
            return [*sign, Implies(exponent < 0, abs(base) > 0)]
        case Op.POWER, (base, exponent) if exponent.type.kind is not Kind.INTEGER:
            return [base >= 0]
        case Op.MATRIX_POWER, (matrix, exponent) if _may_be_negative(exponent):
            return [Implies(exponent < 0, Equal(rank(matrix), size(matrix.type.axes[0])))]
        case Op.INVERSE, (matrix,):
            return [Equal(rank(matrix), size(matrix.type.axes[0]))]
    return [Finite(term)] if isinstance(term, Reduce) and term.is_infinite else []


def _may_be_negative(exponent: Term) -> bool:
    return not (isinstance(exponent, Number) and exponent.label >= 0)


def _scalars(term: Term) -> list[Variable]:
    scalars = [variable for variable in term.variables if not variable.type.axes]
    return list(dict.fromkeys([*scalars, *map(size, term.sets)]))


def _lowered(term: Term) -> Any:
    scalar_args = not any(arg.type.axes for arg in term.args)
    match term:
        case Number():
            return sympy.Rational(term.label)
        case Constant():
            return sympy.pi if term == PI else sympy.oo
        case Variable():
            whole = term.type.kind is Kind.INTEGER
            return sympy.Symbol(term.name, **{"integer" if whole else "real": True})
        case Apply() if term.label in _SYMPY and scalar_args:
            return _SYMPY[term.label](*map(_lowered, term.args))
        case Call() if scalar_args:
            return _lowered(term.unfolded)
        case Reduce() if term.label in (Fold.SUM, Fold.PRODUCT) and term.where == ALWAYS:
            name, low, high, _, body = map(_lowered, term.args)
            # Over a reversed range sympy negates the sum, where ours is empty.
            last = high if term.whole_set else sympy.Max(high, low - 1)
            return (sympy.Sum if term.label is Fold.SUM else sympy.Product)(body, (name, low, last))
    if term.type.kind is Kind.TRUTH:
        return sympy.Eq(sympy.Function(f"1{{{term}}}", real=True)(*map(_lowered, _scalars(term))), 1)
    return sympy.Function(str(term), real=True)(*map(_lowered, _scalars(term)))
