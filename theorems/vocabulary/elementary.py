"""Counting, entropy and the constant tables: what a derivation uses beside the catalogue's own words."""

from fractions import Fraction

from theorems.language import (
    INTEGER,
    Equal,
    If,
    Indicator,
    Max,
    Min,
    Product,
    Sum,
    Table,
    Term,
    Variable,
    floor,
    log,
    oo,
    symbol,
)
from theorems.language.operators import Binding
from theorems.vocabulary.common import indices_of

_j = Variable("j", INTEGER)


@symbol("@1!", domain=lambda m: m >= 0, binding=Binding.POWER)
def factorial(m: Term) -> Term:
    return Product(_j, _j, over=(1, m))


@symbol(r"\operatorname{binom}\left(#1, #2\right)")
def binomial(m: Term, chosen: Term) -> Term:
    return If(chosen < 0, 0, Product(_j, (m - chosen + _j) / _j, over=(1, chosen)))


@symbol(r"@1 \log\left(#2\right)", binding=Binding.PRODUCT)
def weighted_log(weight: Term, x: Term) -> Term:
    """0 log 0 is 0."""
    return If(Equal(weight, 0), 0, weight * log(x))


@symbol(r"\log_{#2}\left(#1\right)")
def log_to_base(x: Term, base: Term) -> Term:
    """At a power of the base it is an integer, which a quotient of two rounded logarithms cannot show."""
    quotient = log(x) / log(base)
    nearest = floor(quotient + Fraction(1, 2))
    return If(Equal(base**nearest, x) & (x > 0), nearest, quotient) if not x.type.axes else quotient


def _surprise(p: Term, q: Term) -> Term:
    return If((p > 0) & Equal(q, 0), oo, weighted_log(p, p / q))


@symbol(r"\mathrm{KL}\left(#1, #2\right)")
def divergence(p: Term, q: Term) -> Term:
    """Of two laws, or of two coins with these chances. It is infinite where q rules out what p allows."""
    at = indices_of(*(p - q).type.axes)
    return Sum(at, _surprise(p[at], q[at])) if at else _surprise(p, q) + _surprise(1 - p, 1 - q)


@symbol(r"\mathbf{1}")
def ones_like(x: Term) -> Term:
    return Table(indices_of(*x.type.axes), 1)


@symbol("I")
def identity_like(x: Term) -> Term:
    row, column = indices_of(*x.type.axes)
    return Table((row, column), Indicator(Equal(row, column)))


@symbol(r"\operatorname{argmax}\left(#1\right)")
def first_maximiser(x: Term) -> Term:
    i, j = indices_of(*x.type.axes, *x.type.axes)
    return Table(i, i)[Min(i, i, where=x[i] >= Max(j, x[j]))]


# The engine numbers states and actions from 0, and people number them from 1.
@symbol("@1")
def ordinal(element: Term) -> Term:
    return element + 1


@symbol("#1")
def position(number: Term) -> Term:
    return number - 1
