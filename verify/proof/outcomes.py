"""Comparing expectations by what happens on each outcome."""

from verify.proof.context import Context, is_ground
from verify.proof.facts import COMPARISONS, follows
from verify.proof.induction import after
from verify.proof.kernel.algebra import (
    ONE,
    ZERO,
    at_most,
    both,
    indicator,
    minus,
    monomial,
    nonnegative,
    plus,
    polynomial,
    positive,
    product_of,
    reciprocal,
    scaled,
    times,
)
from verify.proof.kernel.binding import (
    opened,
    sum_between,
    sum_over,
)
from verify.proof.kernel.nodes import Node
from verify.proof.kernel.rules import Theorem
from verify.proof.scalars import by_arithmetic, outermost
from verify.proof.tails import counted, event_in


def on_every_outcome(context: Context, goal: Node, effort: int) -> Theorem | None:
    pointwise = _without_means(goal.args[0])
    if goal.is_random or not (pointwise.is_random or pointwise is ZERO):
        return None
    inner = Context(context.attempt, context)
    for part in outermost(pointwise):
        if part.kind == "all" and part.bound[0].label.sort:
            inner.learn(counted(context, part))
    statement = COMPARISONS[goal.kind](pointwise)
    if not (found := _by_events_alone(inner, statement) or inner.show(statement, effort)):
        return None
    averaged = context.attempt.because("it holds on every outcome", context.kernel.average(found))
    return averaged if averaged.statement is goal else after(context, goal, averaged, "")


def _by_events_alone(context: Context, statement: Node) -> Theorem | None:
    """Events are often included in each other by what has just been shown of their sides."""
    parts = {part for part in outermost(statement) if part.kind in ("max", "sum", "entry")}
    ground = [each for said, each in context.theorems.items() if is_ground(said) and said.kind != "and"]
    near = [each for each in ground if not parts.isdisjoint(outermost(each.statement))]
    return by_arithmetic(context, statement, [*near, *context.about(statement)]) if near else None


def _without_means(x: Node) -> Node:
    """A random quantity whose expectation is x."""
    parts = []
    for product, coefficient in x.terms:
        inside = next(
            (atom for atom in product.args if any(part.kind == "mean" for part in _spine(atom))), None
        )
        others = list(product.args)
        if inside:
            others.remove(inside)
            indices, (*last, body) = opened(inside, product.free)
            if inside.kind != "mean":
                body = _without_means(body)
                body = sum_between(indices[0], ZERO, last[0], body) if last else sum_over(indices, body)
        parts.append(scaled(coefficient, times(body if inside else ONE, monomial(*others))))
    return plus(*parts)


def _spine(atom: Node) -> list[Node]:
    if atom.kind not in ("sum", "range"):
        return [atom]
    body = atom.args[-1]
    return [
        part for each in (body.args if body.kind == "product" else body.args[0].args) for part in _spine(each)
    ]


def by_markov(context: Context, goal: Node, effort: int) -> Theorem | None:
    """On the event y ≥ t, both y/t and y²/t² are at least 1."""
    inner, kernel = Context(context.attempt, context), context.kernel
    for event in filter(
        None, map(event_in, (m for each in goal.args[0].args for m in map(_alone, each.args)))
    ):
        if event.kind not in ("nonnegative", "positive"):
            continue
        y = polynomial((m, c) for m, c in event.args[0].terms if m.is_random)
        level = minus(y, event.args[0])
        size = y.args[0].args[0] if len(y.args) == 1 and y.args[0].args[0].kind == "abs" else None
        square = times(*[_unbarred(y)] * 2) if size else times(y, y)
        for reason, weight, bound in (
            ("Markov's inequality", level, y),
            ("Chebyshev's inequality", times(level, level), square),
        ):
            statement = at_most(indicator(event), times(bound, reciprocal(weight)))
            if signs := context.side(both(positive(level), *([nonnegative(y)] if bound is y else []))):
                inner.learn(kernel.average(follows(statement, signs)), reason)
    return inner.show(goal) if len(inner.theorems) > len(context.theorems) else None


def _alone(atom: Node) -> Node:
    return product_of([atom])


def _unbarred(y: Node) -> Node:
    """A multiple of |x|, without the bars."""
    return scaled(y.label[0], times(*(a.args[0] if a.kind == "abs" else monomial(a) for a in y.args[0].args)))
