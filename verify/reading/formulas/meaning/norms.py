"""Bars: absolute values, sizes of sets, and norms."""

from theorems.language import Max, Number, Sum, Term, size, sqrt
from theorems.vocabulary import norms
from theorems.vocabulary.mdp import KERNEL
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning import sets
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.values import fresh_indices
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Bracket, Node

_NAMED = {
    r"\infty": "inf",
    r"\inf": "inf",
    r"\max": "inf",
    r"\sup": "inf",
    "o o": "inf",
    "1": "1",
    "2": "2",
    r"\mathrm{TV}": "TV",
    "T V": "TV",
    r"\mathrm{sp}": "span",
    r"\mathrm{span}": "span",
}


def norm_named(below: Node) -> str:
    return _NAMED.get(nodes.written(below), "")


def vector(x: Term, what: str) -> Term:
    if x.type.rank != 1:
        raise Unreadable(f"only a vector has {what}, and this is {x.type}")
    return x


def absolute(ctx: Context, bars: Bracket) -> Term:
    if axes := sets.axes_named(ctx, bars.body, sizes=False):
        total: Term = size(axes[0])
        for axis in axes[1:]:
            total = total * size(axis)
        return total
    return abs(ctx.quantity(bars.body))


def barred(ctx: Context, bars: Bracket, below: Node | None) -> Term:
    """A norm. Its subscript is a name such as ∞, a number p, a law of weights, or `p, weights`."""
    x = ctx.quantity(bars.body)
    if below is None:
        if not x.type.axes:
            return abs(x)
        if not ctx.scope.norm:
            raise Unreadable(
                "this norm has no subscript, and the text names none", bars, r"add _\infty, _1 or _2"
            )
        return norm(ctx, x, ctx.scope.norm)
    if name := norm_named(below):
        return norm(ctx, x, name)
    given = [ctx.quantity(part) for part in nodes.items(below)]
    powers, weights = ([part for part in given if bool(part.type.axes) == side] for side in (False, True))
    if (
        len(powers) > 1
        or len(weights) > 1
        or x.type.is_square
        or any(w.type.axes != x.type.axes for w in weights)
    ):
        raise Unreadable(
            f"this is not a norm of {x.type}", below, r"write _\infty, _1, _2, or a law of weights"
        )
    if not x.type.axes:
        return abs(x)
    p, at = powers[0] if powers else Number(2), fresh_indices(x.type.axes, x, *given)
    if weights and p == Number(2) and x.type.rank == 1:
        return sqrt(norms.weighted_square(x, weights[0]))
    return Sum(at, weights[0][at] * abs(x[at]) ** p if weights else abs(x[at]) ** p) ** (1 / p)


def norm(ctx: Context, x: Term, name: str) -> Term:
    if name == "span":
        return norms.span(vector(x, "a span"))
    if name == "TV":
        return norm(ctx, x, "1") / 2
    if not x.type.axes:
        return abs(x)
    at = fresh_indices(x.type.axes, x)
    if x.type.axes[-3:] == KERNEL.axes:
        # A kernel is a matrix from states to pairs, or else one long vector.
        if name != "2" and not ctx.doubt("norm of a kernel"):
            return Max(at[:-1], norms.l1_norm(x[at[:-1]]))
        if name == "2":
            raise Unreadable(
                "a kernel's 2-norm is not read", hint=r"take a row, as in \|P(\cdot \mid s, a)\|_2"
            )
    if name == "inf":
        return norms.sup_norm(x) if x.type.rank <= 2 else Max(at, abs(x[at]))
    if x.type.is_square:
        if name == "2":
            raise Unreadable(
                "a matrix's 2-norm is not read", hint=r"apply the matrix to a vector, or use \|M\|_\infty"
            )
        return norms.induced_l1_norm(x)
    if x.type.rank == 1:
        return norms.l1_norm(x) if name == "1" else norms.l2_norm(x)
    return Sum(at, abs(x[at])) if name == "1" else sqrt(Sum(at, x[at] ** 2))
