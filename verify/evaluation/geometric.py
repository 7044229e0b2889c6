"""Taking a series apart into geometric ones, which every kind of number can sum."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from math import comb

from theorems.language import Number, Table, Term, Variable, exp
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import Op
from theorems.language.symbols import Call
from theorems.language.types import Kind, Type

_ZERO, _ONE = Number(0), Number(1)
_HIGHEST_DEGREE = 4


class Geometric(Term):
    """1 + G + G² + ..., for a number or a square matrix G."""

    def _infer_type(self) -> Type:
        return Type(Kind.REAL, self.args[0].type.axes, self.args[0].type.random)


class NotGeometric(Exception):
    pass


@dataclass(frozen=True)
class Summand:
    """`around(k**degree * (scalar * matrix)**k)`, where `around` is linear."""

    around: Callable[[Term], Term]
    scalar: Term = _ONE
    matrix: Term | None = None
    degree: int = 0

    def inside(self, outer: Callable[[Term], Term]) -> "Summand":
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


def summed(body: Term, k: Variable) -> Term:
    """The sum of `body` over k = 0, 1, 2, ..."""
    return reduce(Term.__add__, (summand.total() for summand in summands(body, k)))


def summands(body: Term, k: Variable) -> list[Summand]:
    if k not in body.variables:
        return [Summand(lambda total: total * body)]
    if body == k:
        return [Summand(lambda total: total, degree=1)]
    if isinstance(body, Call) and body.domain is None:
        return summands(body.unfolded, k)
    varying = [position for position, arg in enumerate(body.args) if k in arg.variables]
    match body.label, body.args:
        case Op.ADD, (left, right):
            return summands(left, k) + summands(right, k)
        case Op.SUBTRACT, (left, right):
            return summands(left, k) + summands(-right, k)
        case Op.MULTIPLY, (left, right) if len(varying) == 2:
            return [_product(x, y) for x in summands(left, k) for y in summands(right, k)]
        case Op.DIVIDE, (top, bottom) if bottom.label is Op.POWER and 1 in varying:
            return summands(top * (1 / bottom.args[0]) ** bottom.args[1], k)
        case Op.DIVIDE, (top, bottom) if bottom.label is Op.MULTIPLY and 1 in varying:
            return summands(top / bottom.args[0] / bottom.args[1], k)
        case Op.EXP, (exponent,) if not exponent.type.axes:
            return summands(exp(1) ** exponent, k)
        case Op.POWER, (base, Number() as power) if power.label in range(1, _HIGHEST_DEGREE + 1):
            return (
                summands(reduce(Term.__mul__, [base] * int(power.label)), k)
                if not base.type.axes
                else _refuse()
            )
        case Op.POWER | Op.MATRIX_POWER, (base, exponent) if varying == [1]:
            return [_power(base, *line_of(exponent, k))]
    if len(varying) == 1 and _is_linear_in(body, varying[0]):
        before, after = body.args[: varying[0]], body.args[varying[0] + 1 :]
        parts = summands(body.args[varying[0]], k)
        if isinstance(body, Reduce | Table) and not all(
            body.args[0] not in _ratio_variables(x) for x in parts
        ):
            _refuse()
        return [summand.inside(lambda x: body.func(*before, x, *after)) for summand in parts]
    return _refuse()


def _refuse() -> list[Summand]:
    raise NotGeometric


def _ratio_variables(summand: Summand) -> tuple[Variable, ...]:
    return (*summand.scalar.variables, *(() if summand.matrix is None else summand.matrix.variables))


def _is_linear_in(term: Term, position: int) -> bool:
    if isinstance(term, Table) or (
        isinstance(term, Reduce) and term.label is Fold.SUM and not term.is_infinite
    ):
        return position == len(term.args) - 1
    only_the_first = (Op.NEGATE, Op.DIVIDE, Op.ENTRY, Op.TRANSPOSE)
    return term.label in (Op.MULTIPLY, Op.MATMUL) or (term.label in only_the_first and position == 0)


def _product(x: Summand, y: Summand) -> Summand:
    plain, other = (x, y) if x.matrix is None else (y, x)
    if plain.matrix is not None or x.degree + y.degree > _HIGHEST_DEGREE:
        raise NotGeometric
    coefficient = plain.around(_ONE)
    scalar = y.scalar if x.scalar == _ONE else x.scalar if y.scalar == _ONE else x.scalar * y.scalar
    return replace(other.inside(lambda total: coefficient * total), scalar=scalar, degree=x.degree + y.degree)


def _power(base: Term, slope: Term, offset: Term) -> Summand:
    """`base ** (slope * k + offset)`."""
    ratio = base if slope == _ONE else base**slope
    if base.type.is_square:
        return Summand(lambda total: total if offset == _ZERO else base**offset @ total, matrix=ratio)
    if base.type.axes:
        raise NotGeometric
    return Summand(lambda total: total if offset == _ZERO else base**offset * total, scalar=ratio)


def line_of(exponent: Term, k: Variable) -> tuple[Term, Term]:
    """The slope and the offset of an exponent that is linear in k."""
    if k not in exponent.variables:
        return _ZERO, exponent
    match exponent.label, exponent.args:
        case _ if exponent == k:
            return _ONE, _ZERO
        case Op.ADD | Op.SUBTRACT | Op.NEGATE, args:
            slopes, offsets = zip(*(line_of(arg, k) for arg in args), strict=True)
            return _folded(exponent.func(*slopes)), _folded(exponent.func(*offsets))
        case Op.MULTIPLY, (factor, rest) | (rest, factor) if k not in factor.variables:
            return _scaled(line_of(rest, k), lambda x: factor * x)
        case Op.MULTIPLY | Op.DIVIDE, (rest, factor) if k not in factor.variables:
            return _scaled(line_of(rest, k), lambda x: exponent.func(x, factor))
    raise NotGeometric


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
