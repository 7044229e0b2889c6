"""Norms, and the little linear algebra that is not a primitive."""

from functools import partial

import numerics
from theorems.language import Equal, ForAll, Indicator, Max, Sum, Table, Term, rank, size, sqrt, symbol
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
