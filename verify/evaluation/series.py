"""Infinite sums. Each is taken apart into geometric series, which every kind of number can sum."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from math import comb

from theorems.language import Number, Table, Term, Variable, exp
from theorems.language.binders import ALWAYS, Fold, Reduce
from theorems.language.operators import Op
from theorems.language.symbols import Call
from theorems.language.types import Kind, Type
from verify.evaluation.numbers import Untestable

_ZERO, _ONE = Number(0), Number(1)
_HIGHEST_DEGREE = 4


class Geometric(Term):
    """1 + G + G² + ..., for a number or a square matrix G."""

    def _infer_type(self) -> Type:
        return Type(Kind.REAL, self.args[0].type.axes, self.args[0].type.random)


class _NotGeometric(Exception):
    pass


@dataclass(frozen=True)
class _Summand:
    """`around(k**degree * (scalar * matrix)**k)`, where `around` is linear."""

    around: Callable[[Term], Term]
    scalar: Term = _ONE
    matrix: Term | None = None
    degree: int = 0

    def inside(self, outer: Callable[[Term], Term]) -> "_Summand":
        return replace(self, around=lambda total: outer(self.around(total)))

    def total(self) -> Term:
        ratio = self.scalar if self.matrix is None else self.scalar * self.matrix
        times = Term.__mul__ if self.matrix is None else Term.__matmul__
        series: Term = Geometric.build(None, ratio)
        # Σ k^d G^k is Σ_j (the number of maps from d things onto j) G^j (Σ G^k)^(j+1).
        terms, power = [] if self.degree else [series], series
        for j in range(1, self.degree + 1):
            power = times(times(ratio, power), series)
            terms.append(sum((-1) ** i * comb(j, i) * (j - i) ** self.degree for i in range(j)) * power)
        return self.around(reduce(Term.__add__, terms))


@lru_cache(maxsize=256)
def as_geometric(series: Reduce) -> Term:
    """The same series, written with `Geometric`."""
    (k,), start, body = series.bound, series.outside[0], series.body
    try:
        if series.label is not Fold.SUM or series.where != ALWAYS:
            raise _NotGeometric
        # A name that no one can write keeps the index apart from any in `start`.
        count = Variable("<k>", replace(k.type, within=None))
        summands = _split(body.substitute({k: count if start == _ZERO else count + start}), count)
    except _NotGeometric:
        raise Untestable(
            f"only geometric series can be summed to infinity, and {series} is not one"
        ) from None
    return reduce(Term.__add__, (summand.total() for summand in summands))


def _split(body: Term, k: Variable) -> list[_Summand]:
    if k not in body.variables:
        return [_Summand(lambda total: total * body)]
    if body == k:
        return [_Summand(lambda total: total, degree=1)]
    if isinstance(body, Call) and body.domain is None:
        return _split(body.unfolded, k)
    varying = [position for position, arg in enumerate(body.args) if k in arg.variables]
    match body.label, body.args:
        case Op.ADD, (left, right):
            return _split(left, k) + _split(right, k)
        case Op.SUBTRACT, (left, right):
            return _split(left, k) + _split(-right, k)
        case Op.MULTIPLY, (left, right) if len(varying) == 2:
            return [_product(x, y) for x in _split(left, k) for y in _split(right, k)]
        case Op.DIVIDE, (top, bottom) if bottom.label is Op.POWER and 1 in varying:
            return _split(top * (1 / bottom.args[0]) ** bottom.args[1], k)
        case Op.EXP, (exponent,) if not exponent.type.axes:
            return _split(exp(1) ** exponent, k)
        case Op.POWER, (base, Number() as power) if power.label in range(1, _HIGHEST_DEGREE + 1):
            return (
                _split(reduce(Term.__mul__, [base] * int(power.label)), k)
                if not base.type.axes
                else _refuse()
            )
        case Op.POWER | Op.MATRIX_POWER, (base, exponent) if varying == [1]:
            return [_power(base, *_line(exponent, k))]
    if len(varying) == 1 and _is_linear_in(body, varying[0]):
        before, after = body.args[: varying[0]], body.args[varying[0] + 1 :]
        summands = _split(body.args[varying[0]], k)
        if isinstance(body, Reduce | Table) and not all(
            body.args[0] not in _ratio_variables(x) for x in summands
        ):
            _refuse()
        return [summand.inside(lambda x: body.func(*before, x, *after)) for summand in summands]
    return _refuse()


def _refuse() -> list[_Summand]:
    raise _NotGeometric


def _ratio_variables(summand: _Summand) -> tuple[Variable, ...]:
    return (*summand.scalar.variables, *(() if summand.matrix is None else summand.matrix.variables))


def _is_linear_in(term: Term, position: int) -> bool:
    if isinstance(term, Table) or (
        isinstance(term, Reduce) and term.label is Fold.SUM and not term.is_infinite
    ):
        return position == len(term.args) - 1
    only_the_first = (Op.NEGATE, Op.DIVIDE, Op.ENTRY, Op.TRANSPOSE)
    return term.label in (Op.MULTIPLY, Op.MATMUL) or (term.label in only_the_first and position == 0)


def _product(x: _Summand, y: _Summand) -> _Summand:
    plain, other = (x, y) if x.matrix is None else (y, x)
    if plain.matrix is not None or x.degree + y.degree > _HIGHEST_DEGREE:
        raise _NotGeometric
    coefficient = plain.around(_ONE)
    scalar = y.scalar if x.scalar == _ONE else x.scalar if y.scalar == _ONE else x.scalar * y.scalar
    return replace(other.inside(lambda total: coefficient * total), scalar=scalar, degree=x.degree + y.degree)


def _power(base: Term, slope: Term, offset: Term) -> _Summand:
    """`base ** (slope * k + offset)`."""
    ratio = base if slope == _ONE else base**slope
    if base.type.is_square:
        return _Summand(lambda total: total if offset == _ZERO else base**offset @ total, matrix=ratio)
    if base.type.axes:
        raise _NotGeometric
    return _Summand(lambda total: total if offset == _ZERO else base**offset * total, scalar=ratio)


def _line(exponent: Term, k: Variable) -> tuple[Term, Term]:
    """The slope and the offset of an exponent that is linear in k."""
    if k not in exponent.variables:
        return _ZERO, exponent
    match exponent.label, exponent.args:
        case _ if exponent == k:
            return _ONE, _ZERO
        case Op.ADD | Op.SUBTRACT | Op.NEGATE, args:
            slopes, offsets = zip(*(_line(arg, k) for arg in args), strict=True)
            return _folded(exponent.func(*slopes)), _folded(exponent.func(*offsets))
        case Op.MULTIPLY, (factor, rest) | (rest, factor) if k not in factor.variables:
            return _scaled(_line(rest, k), lambda x: factor * x)
        case Op.MULTIPLY | Op.DIVIDE, (rest, factor) if k not in factor.variables:
            return _scaled(_line(rest, k), lambda x: exponent.func(x, factor))
    raise _NotGeometric


def _scaled(line: tuple[Term, Term], scale: Callable[[Term], Term]) -> tuple[Term, Term]:
    return scale(line[0]), _ZERO if line[1] == _ZERO else scale(line[1])


def _folded(term: Term) -> Term:
    """Drops the zeros of a sum, and cancels t - t, which a series from k = t leaves in γ^(k - t)."""
    match term.label, term.args:
        case Op.ADD | Op.SUBTRACT, (x, y) if y == _ZERO:
            return x
        case Op.ADD, (x, y) if x == _ZERO:
            return y
        case Op.SUBTRACT, (x, y) if x == y and isinstance(x, Variable | Number):
            return _ZERO
    return term
