"""Arguments that go round: by induction, or at the state where the goal fails most."""

from functools import reduce

from verify.proof.context import Context, Effort, is_counter
from verify.proof.facts import follows
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    UNIT,
    ZERO,
    at_most,
    both,
    implies,
    minus,
    monomial,
    nonnegative,
    plus,
    scaled,
)
from verify.proof.kernel.binding import (
    ends,
    for_all,
    maximum,
    substitute,
)
from verify.proof.kernel.nodes import Node, below, fresh, is_integer
from verify.proof.kernel.rules import Theorem


def after(context: Context, goal: Node, lemma: Theorem | None, reason: str) -> Theorem | None:
    """The goal, from a lemma that all but says it."""
    if lemma is None:
        return None
    inner = Context(context.attempt, context)
    inner.learn(context.attempt.because(reason, lemma))
    return inner.show(goal, Effort.SIDE) or inner.show(goal)


def _points(context: Context, goal: Node, *, besides: Node | None = None) -> tuple[list[Node], Node]:
    """Fresh indices, and the goal with them in the place of the states and actions that it names."""
    named = [
        x
        for x in goal.free
        if is_counter(x) and x.label.sort and x.label.sort.first == 0 and x is not besides
    ]
    indices: list[Node] = []
    for each in sorted(named, key=lambda x: (x.label.sort.size, x.order)):
        indices.append(fresh({*context.indices, *goal.free, *indices}, each.label.sort))
    named.sort(key=lambda x: (x.label.sort.size, x.order))
    return indices, substitute(goal, dict(zip(named, map(monomial, indices), strict=True)))


def at_the_worst_state(context: Context, goal: Node, effort: int) -> Theorem | None:
    """Where the goal fails most, it would fail by at most γ times as much."""
    indices, general = _points(context, goal)
    is_discounted = any(name.label.name == "gamma" for each in context.theorems for name in each.free)
    if goal.kind != "nonnegative" or not is_discounted or not any(j.label.sort.size == "S" for j in indices):
        return None
    shortfall = scaled(-1, general.args[0])
    for j in indices:
        shortfall = maximum(j, *ends(j.label.sort), TRUE, shortfall)
    found = context.show(at_most(shortfall, ZERO))
    return after(context, goal, found, "looking at the worst state")


def _counts(goal: Node) -> list[Node]:
    """The numbers of steps, terms and factors in it. Those of recursions come first, the smallest first."""
    found = [(0, part.args[2]) for part in below(goal) if part.kind == "iterate"]
    found += [(1, plus(part.args[0], ONE)) for part in below(goal) if part.kind == "range"]
    found += [(1, part.args[1]) for part in below(goal) if part.kind == "power"]
    counts = [pair for pair in found if is_integer(pair[1]) and pair[1].free and pair[1].free <= goal.free]
    return [
        count for _, count in sorted(counts, key=lambda pair: (pair[0], dict(pair[1].terms).get(UNIT, 0)))
    ]


def by_induction(context: Context, goal: Node, effort: int) -> Theorem | None:
    if not (counts := _counts(goal)) or effort < Effort.ONE_IDEA:
        return None
    count, kernel = counts[0], context.kernel
    moving = [
        (m.args[0], c) for m, c in count.terms if len(m.args) == 1 and abs(c) == 1 and not m.args[0].args
    ]
    if not moving:
        return None
    variable, slope = min(moving, key=lambda pair: (pair[0].label.is_size, pair[1]))
    if len(count.free) == 1 and dict(count.terms).get(UNIT, 0) > 0:
        count = scaled(slope, monomial(variable))
    indices, general = _points(context, goal, besides=variable)
    j = fresh({*context.indices, *goal.free})
    value = plus(monomial(variable), scaled(slope, minus(monomial(j), count)))
    general = reduce(lambda body, each: for_all(each, body), indices, substitute(general, {variable: value}))
    statement = implies(at_most(monomial(j), count), general)
    rule = kernel.induction(j, statement)

    if not (base := context.show(substitute(statement, {j: ZERO}))):
        return None
    reached = both(nonnegative(monomial(j)), at_most(plus(monomial(j), ONE), count))
    inner = context.supposing(reached).supposing(general, reason="the induction hypothesis")
    if not (step := inner.show(substitute(general, {j: plus(monomial(j), ONE)}), effort)):
        return None
    step = kernel.discharge(reached, kernel.discharge(general, step))
    following = implies(
        both(nonnegative(monomial(j)), statement), substitute(statement, {j: plus(monomial(j), ONE)})
    )
    step = kernel.generalise(j, follows(following, step))
    always = follows(for_all(j, implies(nonnegative(monomial(j)), statement)), rule, base, step)
    at_count = kernel.instantiate(kernel.specialise(always, j), {j: count})
    if not (is_counted := context.show(nonnegative(count), Effort.SIDE)):
        return None
    return after(context, goal, follows(substitute(general, {j: count}), at_count, is_counted), "induction")
