"""Infinite sums. Each is taken apart into geometric series, which every kind of number can sum."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from theorems.language import Number, Term, Variable
from theorems.language.binders import ALWAYS, Fold, Reduce
from theorems.language.operators import Op
from theorems.language.types import Kind, Type
from verify.evaluation.numbers import Untestable


class Geometric(Term):
    """1 + G + G² + ..., for a number or a square matrix G."""

    def _infer_type(self) -> Type:
        return Type(Kind.REAL, self.args[0].type.axes, self.args[0].type.random)


@dataclass(frozen=True)
class _Summand:
    """`around((scalar * matrix) ** k)`, where `around` is linear."""

    scalar: Term
    matrix: Term | None
    around: Callable[[Term], Term]


@lru_cache(maxsize=256)
def as_geometric(series: Reduce) -> Term:
    """The same series, written with `Geometric`."""
    if series.label is not Fold.SUM or series.where != ALWAYS:
        raise _unknown(series)
    return _summed(series.body, series)


def _unknown(series: Reduce) -> Untestable:
    return Untestable(f"only geometric series can be summed to infinity, and {series} is not one")


def _summed(body: Term, series: Reduce) -> Term:
    if body.label in (Op.ADD, Op.SUBTRACT):
        return body.func(*(_summed(arg, series) for arg in body.args))
    summand, start = _split(body, series.bound[0], series), series.outside[0]
    ratio = summand.scalar if summand.matrix is None else summand.scalar * summand.matrix
    total: Term = Geometric.build(None, ratio)
    if start != Number(0):
        total = ratio**start * total if summand.matrix is None else ratio**start @ total
    return summand.around(total)


def _split(body: Term, k: Variable, series: Reduce) -> _Summand:
    varying = [position for position, arg in enumerate(body.args) if k in arg.variables]
    if body.label in (Op.POWER, Op.MATRIX_POWER) and varying == [1] and body.args[1] == k:
        base = body.args[0]
        if body.label is Op.MATRIX_POWER:
            return _Summand(Number(1), base, lambda total: total)
        if not base.type.axes:
            return _Summand(base, None, lambda total: total)
    if body.label is Op.MULTIPLY and len(varying) == 2:
        plain, other = sorted(
            (_split(arg, k, series) for arg in body.args), key=lambda s: s.matrix is not None
        )
        if plain.matrix is None:
            coefficient = plain.around(Number(1))
            return _Summand(
                plain.scalar * other.scalar, other.matrix, lambda x: coefficient * other.around(x)
            )
    is_linear = body.label in (Op.MULTIPLY, Op.MATMUL) and len(varying) == 1
    if is_linear or (body.label in (Op.NEGATE, Op.DIVIDE, Op.ENTRY, Op.TRANSPOSE) and varying == [0]):
        (position,) = varying
        inner = _split(body.args[position], k, series)
        before, after = body.args[:position], body.args[position + 1 :]
        return _Summand(inner.scalar, inner.matrix, lambda x: body.func(*before, inner.around(x), *after))
    raise _unknown(series)
