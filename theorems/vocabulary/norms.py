"""Norms, and the little linear algebra that is not a primitive."""

from functools import partial

import numerics
from theorems.language import (
    Equal,
    ForAll,
    Indicator,
    Max,
    Min,
    Sum,
    Table,
    Term,
    rank,
    size,
    sqrt,
    symbol,
    transpose,
)
from theorems.language.operators import Binding
from theorems.vocabulary.common import indices_of, s, s_next

_SUP = r"\lVert #1 \rVert_\infty"


@symbol(_SUP, twin=numerics.sup_norm)
def vector_sup_norm(x: Term) -> Term:
    (i,) = indices_of(*x.type.axes)
    return Max(i, abs(x[i]))


@symbol(_SUP, twin=partial(numerics.sup_norm, axis=(-2, -1)))
def table_sup_norm(x: Term) -> Term:
    pair = indices_of(*x.type.axes)
    return Max(pair, abs(x[pair]))


@symbol(_SUP, twin=numerics.induced_sup_norm)
def induced_sup_norm(M: Term) -> Term:
    row, column = indices_of(*M.type.axes)
    return Max(row, Sum(column, abs(M[row, column])))


def sup_norm(x: Term) -> Term:
    """The largest absolute entry. Only a state-to-state matrix has the induced norm instead."""
    if x.type.is_square:
        return induced_sup_norm(x)
    return table_sup_norm(x) if x.type.rank == 2 else vector_sup_norm(x)


@symbol(r"\lVert #1 \rVert_1", twin=numerics.l1_norm)
def l1_norm(x: Term) -> Term:
    (i,) = indices_of(*x.type.axes)
    return Sum(i, abs(x[i]))


@symbol(r"\lVert #1 \rVert_2", twin=numerics.l2_norm)
def l2_norm(x: Term) -> Term:
    (i,) = indices_of(*x.type.axes)
    return sqrt(Sum(i, x[i] ** 2))


@symbol(r"\lVert #1 \rVert_1")
def induced_l1_norm(M: Term) -> Term:
    return induced_sup_norm(transpose(M))


@symbol(r"\lVert #1 \rVert_{#2}^2", binding=Binding.POWER)
def weighted_square(x: Term, weights: Term) -> Term:
    (i,) = indices_of(*x.type.axes)
    return Sum(i, weights[i] * x[i] ** 2)


@symbol(r"\operatorname{span}\left(#1\right)", twin=numerics.span)
def span(x: Term) -> Term:
    (i,) = indices_of(*x.type.axes)
    return Max(i, x[i]) - Min(i, x[i])


@symbol(r"\mathbb{E}_{#1}\left[#2\right]")
def mean_under(law: Term, f: Term) -> Term:
    at = indices_of(*law.type.axes)
    return Sum(at, law[at] * f[at])


@symbol("I")
def identity() -> Term:
    return Table((s, s_next), Indicator(Equal(s, s_next)))


@symbol(r"#1 \text{ is invertible}", binding=Binding.RELATION)
def invertible(M: Term) -> Term:
    return Equal(rank(M), size(M.type.axes[0]))


def rows_sum_to_one(x: Term) -> Term:
    """The entries along the last axis of `x` add up to 1."""
    *row, last = indices_of(*x.type.axes)
    equation = Equal(Sum(last, x[(*row, last)]), 1)
    return ForAll(tuple(row), equation) if row else equation
