"""Infinite sums, as finite formulas: a closed form, or a proven enclosure where there is none."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from math import factorial as count_orders

from theorems.language import INTEGER, PI, REAL, If, Number, Sum, Term, Type, Variable, exp, oo
from theorems.language.binders import ALWAYS, Fold, Reduce
from theorems.language.operators import Op
from theorems.vocabulary.elementary import factorial
from theorems.vocabulary.norms import induced_sup_norm, sup_norm, table_sup_norm, vector_sup_norm
from verify.evaluation.geometric import Geometric, NotGeometric, line_of, summands, summed
from verify.evaluation.numbers import Untestable

__all__ = ["Enclosure", "Geometric", "as_geometric"]

_ZERO, _ONE = Number(0), Number(1)
# A name that no one can write keeps the index apart from any other. It counts from 0.
_COUNT = Variable("<k>", INTEGER)
_MOST_PEELED = 3
_TERMS_BEFORE_A_TAIL = 24
_TERMS_BEFORE_AN_INTEGRAL = 16
# A closed form ties exactly with itself, which an enclosure never does.
_KNOWN_SUMS: dict[Fraction | None, Term] = {Fraction(2): PI**2 / 6, Fraction(4): PI**4 / 90}
# B_2, B_4, ..., B_14.
_BERNOULLI = tuple(map(Fraction, ("1/6", "-1/30", "1/42", "-1/30", "5/66", "-691/2730", "7/6")))


class Enclosure(Term):
    """Some number within its second argument of its first. Floats give it only if that is negligible."""

    def _infer_type(self) -> Type:
        return replace(REAL, random=any(arg.type.random for arg in self.args))

    def __str__(self) -> str:
        return f"{self.args[0]} ± {self.args[1]}"


@lru_cache(maxsize=256)
def as_geometric(series: Reduce) -> Term:
    """The same series with no infinite range: written with `Geometric`, or else with an `Enclosure`."""
    if series.label is Fold.SUM and series.where == ALWAYS:
        try:
            return _total(series.bound[0], series.outside[0], series.body)
        except NotGeometric:
            pass
    kinds = "geometric and exponential series, sums of 1/k^p, and discounted sums of norms"
    raise Untestable(f"only {kinds} can be taken to infinity, and {series} is none of them")


def _total(k: Variable, start: Term, body: Term) -> Term:
    for method in (_geometric, _exponential, _of_inverse_powers, _of_norms):
        try:
            return method(k, start, body)
        except NotGeometric:
            continue
    if body.label in (Op.ADD, Op.SUBTRACT):
        return body.func(*(_total(k, start, part) for part in body.args))
    raise NotGeometric


def _from_zero(k: Variable, start: Term, body: Term) -> Term:
    return body.substitute({k: _COUNT if start == _ZERO else _COUNT + start})


def _geometric(k: Variable, start: Term, body: Term) -> Term:
    """The first few terms may be exceptions, as the first step of a trajectory is when it is given."""
    peeled: list[Term] = []
    for _ in range(_MOST_PEELED):
        try:
            return reduce(Term.__add__, [*peeled, summed(_from_zero(k, start, body), _COUNT)])
        except NotGeometric:
            peeled.append(body.substitute({k: start}))
            start = Number(start.label + 1) if isinstance(start, Number) else start + 1
    raise NotGeometric


def _factors(term: Term, power: int = 1) -> Iterator[tuple[Term, int]]:
    if term.label in (Op.MULTIPLY, Op.DIVIDE):
        yield from _factors(term.args[0], power)
        yield from _factors(term.args[1], -power if term.label is Op.DIVIDE else power)
    else:
        yield term, power


def _product(factors: list[tuple[Term, int]]) -> Term:
    result: Term = _ONE
    for factor, power in factors:
        result = result * factor if power > 0 else result / factor
    return result


def _exponential(k: Variable, start: Term, body: Term) -> Term:
    """Σ c x^k / k!"""
    factors = list(_factors(body))
    if (factorial(k), -1) not in factors or not isinstance(start, Number) or start.label < 0:
        raise NotGeometric
    factors.remove((factorial(k), -1))
    parts = summands(_product(factors), k)
    if any(part.degree or part.matrix is not None for part in parts):
        raise NotGeometric
    whole = reduce(Term.__add__, (part.around(exp(part.scalar)) for part in parts))
    return whole - Sum(k, body, over=(0, start - 1))


def _of_inverse_powers(k: Variable, start: Term, body: Term) -> Term:
    """Σ c / (k + a)^p, and Σ c / ((k + a)(k + a + 1))."""
    factors = list(_factors(body))
    constant = _product([each for each in factors if k not in each[0].variables])
    lines = []
    for factor, power in (each for each in factors if k in each[0].variables):
        base, exponent = factor.args if factor.label is Op.POWER else (factor, _ONE)
        if factor.label is Op.SQRT:
            base, exponent = factor.args[0], Number("1/2")
        slope, offset = line_of(base, k)
        if slope != _ONE or k in exponent.variables or base.type.axes:
            raise NotGeometric
        lines.append((offset, exponent if power < 0 else -exponent))
    if len({offset for offset, _ in lines}) == 1:
        p, offset = reduce(Term.__add__, (p for _, p in lines)), lines[0][0]
        known, lowest = _KNOWN_SUMS.get(_number(p)), start + offset
        if known is None or lowest.type != INTEGER:
            return constant * _zeta(p, lowest)
        return constant * If(lowest > 0, known - Sum(_COUNT, _COUNT**-p, over=(1, lowest - 1)), _ONE / 0)
    offsets = sorted(value for offset, p in lines if p == _ONE and (value := _number(offset)) is not None)
    if len(lines) != 2 or len(offsets) != 2 or offsets[1] - offsets[0] != 1:
        raise NotGeometric
    first = start + Number(offsets[0])
    return constant / If(first > 0, first, 0)


def _number(term: Term) -> Fraction | None:
    """The value of a sum of plain numbers."""
    if isinstance(term, Number):
        return term.label
    values = [value for arg in term.args if (value := _number(arg)) is not None]
    if term.label not in (Op.ADD, Op.SUBTRACT, Op.NEGATE) or len(values) < len(term.args):
        return None
    return sum(values[:-1], values[-1] if term.label is Op.ADD else -values[-1])


def _zeta(p: Term, first: Term) -> Term:
    """Σ_{j ≥ 0} (first + j)^-p by Euler and Maclaurin, whose error is less than the first term left out."""
    x = first + _TERMS_BEFORE_AN_INTEGRAL
    total = Sum(_COUNT, (first + _COUNT) ** -p, over=(0, _TERMS_BEFORE_AN_INTEGRAL - 1))
    terms, derivative = [total + x ** (1 - p) / (p - 1) + x**-p / 2], p * x ** (-p - 1)
    for order, bernoulli in enumerate(_BERNOULLI, 1):
        terms.append(bernoulli / count_orders(2 * order) * derivative)
        derivative = derivative * (p + (2 * order - 1)) * (p + 2 * order) / x**2
    value = If(p > 1, Enclosure.build(None, reduce(Term.__add__, terms[:-1]), abs(terms[-1])), oo)
    return If(first > 0, value, _ONE / 0)


def _of_norms(k: Variable, start: Term, body: Term) -> Term:
    """Σ c_k ‖M^k x‖. Its tail is at least ‖Σ c_k M^k x‖, and each norm at most ‖M‖ times the last."""
    factors = list(_factors(body))
    norms = (induced_sup_norm, vector_sup_norm, table_sup_norm, Op.ABS)
    norm = next((x for x, power in factors if x.label in norms and power > 0 and k in x.variables), None)
    if norm is None or body.type.axes:
        raise NotGeometric
    factors.remove((norm, 1))
    weight, (x,) = _product(factors), norm.args
    tail = start if x.type.is_square else start + _TERMS_BEFORE_A_TAIL
    size, most = _most(weight, k, tail), _most(x, k, tail)
    upper, lower = _geometric(k, tail, size * most), norm.func(_geometric(k, tail, size * x))
    # Weights below 0 count against both bounds.
    negative = abs(upper - _geometric(k, tail, weight * most))
    middle = Sum(k, body, over=(start, tail - 1)) + (upper + lower) / 2
    return Enclosure.build(None, middle, abs(upper - lower) / 2 + negative)


def _most(x: Term, k: Variable, first: Term) -> Term:
    """At least the sup norm of x, for every k from `first` on. For a product of numbers it is exact."""
    if k not in x.variables and x.type.rank <= 2:
        return sup_norm(x) if x.type.axes else abs(x)
    match x.label, x.args:
        case Op.MATRIX_POWER, (base, exponent) if k not in base.variables and exponent == k:
            return sup_norm(base**first) * sup_norm(base) ** (k - first)
        case Op.MATMUL, (left, right) if (
            left.label is Op.MATRIX_POWER and k not in right.variables and right.type.rank == 1
        ):
            base, exponent = left.args
            if k not in base.variables and exponent == k:
                return sup_norm(base**first @ right) * sup_norm(base) ** (k - first)
        case Op.MULTIPLY, (left, right):
            return _most(left, k, first) * _most(right, k, first)
        case Op.DIVIDE, (top, bottom) if k not in bottom.variables:
            return _most(top, k, first) / abs(bottom)
        case Op.POWER, (base, exponent) if k not in base.variables and not base.type.axes:
            return abs(base) ** exponent
        case ((Op.ENTRY | Op.NEGATE), (table, *at)) if (
            not any(k in each.variables for each in at) and table.type.rank < 2
        ):
            return _most(table, k, first)
    raise NotGeometric
