"""Which ways of attack suit a comparison that the direct search has not settled."""

from collections.abc import Callable

from verify.proof.context import Context, called, is_counter, is_scalar
from verify.proof.factoring import tidied
from verify.proof.facts import COMPARISONS, follows
from verify.proof.induction import at_the_worst_state, by_induction
from verify.proof.kernel.algebra import (
    ZERO,
    at_most,
    both,
    minus,
    nonnegative,
    polynomial,
    times,
)
from verify.proof.kernel.nodes import Node, below, is_integer
from verify.proof.kernel.rules import Theorem
from verify.proof.outcomes import by_markov, on_every_outcome
from verify.proof.scalars import outermost
from verify.proof.termwise import by_telescoping, term_by_term
from verify.proof.unfolding import by_equal_policies

_CURVED = ("abs", "sqrt", "exp", "log", "power", "reciprocal", "indicator", "floor")


def strategies_for(goal: Node) -> list[Callable[[Context, Node, int], Theorem | None]]:
    parts, top = list(below(goal)), list(outermost(goal))
    has_values = any(called(part) in ("value", "series") for part in top)
    has_points = any(is_counter(part) for part in goal.free)
    is_recursive = any(
        part.kind in ("iterate", "range") or (part.kind == "power" and is_integer(part.args[1]))
        for part in parts
    )
    summed = [atom for part in top if part.kind in ("sum", "range") for atom in below(part.args[-1])]
    is_curved = any(
        x.kind in _CURVED or (x.kind == "product" and len(set(x.args)) < len(x.args)) for x in summed
    )
    is_over_stages = any(
        part.kind == "sum" and any(j.label.sort.size == "H" for j in part.bound) for part in top
    )
    is_averaged = not has_values and any(called(part) == "value" for part in summed)
    is_equation = goal.kind == "zero"
    chosen = {
        by_equal_policies: is_equation and any(called(part) == "numbered_policy" for part in parts),
        by_squaring: len(goal.args[0].args) == 2 and any(x.kind == "sqrt" and not is_scalar(x) for x in top),
        by_telescoping: is_over_stages,
        by_induction: is_recursive and not is_over_stages,
        by_markov: not is_equation and any(part.kind == "mean" for part in top),
        on_every_outcome: any(part.kind == "mean" for part in parts),
        both_ways: is_equation and (has_values or any(part.kind in ("max", "entry") for part in top)),
        at_the_worst_state: not is_equation and has_points,
        term_by_term: is_curved
        or is_over_stages
        or is_averaged
        or (bool(summed) and all(map(is_scalar, summed))),
    }
    return [strategy for strategy, applies in chosen.items() if applies]


def both_ways(context: Context, goal: Node, effort: int) -> Theorem | None:
    found = context.show(both(nonnegative(goal.args[0]), at_most(goal.args[0], ZERO)), effort + 1)
    return found and follows(goal, found)


def by_squaring(context: Context, goal: Node, effort: int) -> Theorem | None:
    """Compare the squares of two nonnegative sides."""
    larger, smaller = (
        polynomial((m, sign * c) for m, c in goal.args[0].terms if sign * c > 0) for sign in (1, -1)
    )
    roots = [atom for product in goal.args[0].args for atom in product.args if atom.kind == "sqrt"]
    squares = COMPARISONS[goal.kind](tidied(minus(times(larger, larger), times(smaller, smaller))))
    signs = context.side(
        both(nonnegative(larger), nonnegative(smaller), *(nonnegative(x.args[0]) for x in roots))
    )
    if not signs or not (found := context.show(squares, effort)):
        return None
    return context.attempt.because("squaring both sides", follows(goal, found, signs, *context.about(goal)))
