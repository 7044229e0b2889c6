"""Exact scalars: rationals, balls that enclose a real number, two infinities and `UNDEFINED`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from verify.evaluation.numbers import OPEN

Scalar = Any
ZERO: Scalar = fmpq(0)
ONE: Scalar = fmpq(1)
_LARGEST_RATIONAL_BITS = 1_000_000
_LONGEST_WRITTEN_BITS = 700


@dataclass(frozen=True)
class Extended:
    """An infinity of this sign, or no value at all if the sign is 0. ∞ - ∞ and 0 · ∞ have none."""

    sign: int

    def __add__(self, other: Scalar) -> Extended:
        agrees = (
            other == self if isinstance(other, Extended) else not isinstance(other, arb) or other.is_finite()
        )
        return self if agrees else UNDEFINED

    def __mul__(self, other: Scalar) -> Extended:
        return Extended(self.sign * sign(other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Extended:
        return Extended(-self.sign)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __abs__(self) -> Extended:
        return Extended(abs(self.sign))

    def __float__(self) -> float:
        return self.sign * float("inf")


UNDEFINED, INFINITY = Extended(0), Extended(1)


def sign(x: Scalar) -> int:
    """1 or -1 where that is certain, and otherwise 0."""
    return x.sign if isinstance(x, Extended) else 1 if x > 0 else -1 if x < 0 else 0


def is_undefined(x: Scalar) -> bool:
    return isinstance(x, Extended) and not x.sign


def is_finite(x: Scalar) -> float:
    if isinstance(x, Extended):
        # An undefined series may still converge once it is multiplied out, so that stays open.
        return 0.0 if x.sign else OPEN
    return 1.0 if not isinstance(x, arb) or x.is_finite() else OPEN


def at_most(left: Scalar, right: Scalar) -> float:
    if isinstance(left, Extended) or isinstance(right, Extended):
        if OPEN in (is_finite(left), is_finite(right)):
            return OPEN
        low, high = (x.sign if isinstance(x, Extended) else 0 for x in (left, right))
        return float(low <= high)
    # Balls that overlap compare False both ways.
    return 1.0 if left <= right else 0.0 if left > right else OPEN


def larger(x: Scalar, y: Scalar) -> Scalar:
    order = at_most(x, y)
    if order != OPEN:
        return y if order else x
    return arb(x).max(arb(y)) if is_finite(x) == is_finite(y) == 1 else UNDEFINED


def smaller(x: Scalar, y: Scalar) -> Scalar:
    return -larger(-x, -y)


def divide(top: Scalar, bottom: Scalar) -> Scalar:
    if not sign(bottom):
        return UNDEFINED
    return top * ZERO if isinstance(bottom, Extended) else top * (ONE / bottom)


def _enclosed(function: Callable[[arb], arb], x: Scalar, at_infinity: Scalar = UNDEFINED) -> Scalar:
    if isinstance(x, Extended):
        return at_infinity if x.sign > 0 else UNDEFINED
    ball = function(arb(x))
    if not ball.is_finite():
        return UNDEFINED
    return ball.fmpq() if ball.is_exact() and (ball == 0 or abs(ball.abs_upper().log()) < 1000) else ball


def sqrt(x: Scalar) -> Scalar:
    if isinstance(x, fmpq) and x >= 0:
        root = fmpq(x.p.isqrt(), x.q.isqrt())
        if root * root == x:
            return root
    return _enclosed(arb.sqrt, x, INFINITY)


def log(x: Scalar) -> Scalar:
    return _enclosed(arb.log, x, INFINITY)


def exp(x: Scalar) -> Scalar:
    return _enclosed(arb.exp, x, INFINITY)


def floor(x: Scalar) -> Scalar:
    return fmpq(x.floor()) if isinstance(x, fmpq) else _enclosed(arb.floor, x)


def power(base: Scalar, exponent: Scalar) -> Scalar:
    if is_finite(base) != 1 or is_finite(exponent) != 1:
        return UNDEFINED
    if isinstance(exponent, fmpq) and exponent.q == 1:
        whole = int(exponent)
        if whole < 0:
            return divide(ONE, power(base, -exponent))
        if isinstance(base, fmpq) and whole * base.height_bits() < _LARGEST_RATIONAL_BITS:
            return base**whole
        if isinstance(base, arb) and not sign(base):
            return arb(0, (abs(base).upper() ** whole).upper()) if whole else ONE
    elif isinstance(exponent, fmpq) and exponent.q == 2:
        return power(sqrt(base), 2 * exponent)
    elif sign(base) <= 0:
        return ZERO if base == 0 and exponent > 0 else UNDEFINED
    return _enclosed(lambda ball: ball ** arb(exponent), base)


def rational(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def between(low: Scalar, high: Scalar) -> Scalar:
    """An enclosure of every number from `low` to `high`."""
    return low if low == high else arb(low).union(arb(high))


def within(middle: Scalar, radius: Scalar) -> Scalar:
    if is_finite(radius) != 1 or is_finite(middle) != 1:
        return UNDEFINED
    return between(middle - radius, middle + radius)


def written(x: Scalar) -> str:
    """A fraction in full unless it is very long, or the digits of a ball that are certain."""
    if isinstance(x, Extended):
        return {0: "undefined", 1: "inf", -1: "-inf"}[x.sign]
    if isinstance(x, fmpq):
        return str(x) if x.height_bits() < _LONGEST_WRITTEN_BITS else written(arb(x))
    if x.rad() < abs(x.mid()) * 1e-14:
        return f"~{x.mid().str(12, radius=False)}"
    return f"[{float(x.lower()):.9g}, {float(x.upper()):.9g}]"
