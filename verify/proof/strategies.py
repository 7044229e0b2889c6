"""Ways to attack a comparison that the direct search cannot settle."""

from collections.abc import Callable
from functools import reduce

from verify.proof.context import Context, Effort, called, is_counter, is_scalar
from verify.proof.facts import COMPARISONS, follows, known
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    UNIT,
    ZERO,
    at_most,
    both,
    by_order,
    implies,
    minus,
    monomial,
    nonnegative,
    plus,
    polynomial,
    reciprocal,
    scaled,
    times,
)
from verify.proof.kernel.binding import between, ends, for_all, maximum, opened, size_of, substitute, sum_between, sum_over
from verify.proof.kernel.nodes import Node, below, fresh, is_integer
from verify.proof.kernel.rules import Theorem
from verify.proof.scalars import outermost
from verify.proof.tails import counted



def _after(context: Context, goal: Node, lemma: Theorem | None, reason: str) -> Theorem | None:
    """The goal, from a lemma that all but says it."""
    if lemma is None:
        return None
    inner = Context(context.attempt, context)
    inner.learn(context.attempt.because(reason, lemma))
    return inner.show(goal, Effort.SIDE) or inner.show(goal)


def _points(context: Context, goal: Node, *, besides: Node | None = None) -> tuple[list[Node], Node]:
    """Fresh indices, and the goal with them in the place of the states and actions that it names."""
    named = [x for x in goal.free if is_counter(x) and x.label.sort and x.label.sort.first == 0 and x is not besides]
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
    return _after(context, goal, found, "looking at the worst state")


def _counts(goal: Node) -> list[Node]:
    kinds = {"iterate": 2, "range": 0, "power": 1}
    found = [(part.kind != "iterate", part.args[kinds[part.kind]]) for part in below(goal) if part.kind in kinds]
    counts = [pair for pair in found if is_integer(pair[1]) and pair[1].free and pair[1].free <= goal.free]
    return [count for _, count in sorted(counts, key=lambda pair: (pair[0], dict(pair[1].terms).get(UNIT, 0)))]


def by_induction(context: Context, goal: Node, effort: int) -> Theorem | None:
    if not (counts := _counts(goal)) or effort < Effort.ONE_IDEA:
        return None
    count, kernel = counts[0], context.kernel
    # A sum up to n - 1 has n terms, and may have none.
    count = plus(count, ONE) if dict(count.terms).get(UNIT, 0) < 0 else count
    moving = [(m.args[0], c) for m, c in count.terms if len(m.args) == 1 and abs(c) == 1 and not m.args[0].args]
    if not moving:
        return None
    variable, slope = min(moving, key=lambda pair: (pair[0].label.is_size, pair[1]))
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
    following = implies(both(nonnegative(monomial(j)), statement), substitute(statement, {j: plus(monomial(j), ONE)}))
    step = kernel.generalise(j, follows(following, step))
    always = follows(for_all(j, implies(nonnegative(monomial(j)), statement)), rule, base, step)
    at_count = kernel.instantiate(kernel.specialise(always, j), {j: count})
    if not (is_counted := context.show(nonnegative(count), Effort.SIDE)):
        return None
    return _after(context, goal, follows(substitute(general, {j: count}), at_count, is_counted), "induction")


def term_by_term(context: Context, goal: Node, effort: int) -> Theorem | None:
    """Compare the sums in the goal term by term. What stands outside them is shared out."""
    difference, kernel = goal.args[0], context.kernel
    sums = [atom for product in difference.args for atom in product.args if atom.kind in ("sum", "range")]
    if not sums:
        return None
    ranges = [[(ZERO, atom.args[0])] if atom.kind == "range" else [ends(j.label.sort) for j in atom.bound] for atom in sums]
    low, high = max(dict.fromkeys(each for listed in ranges for each in listed), key=lambda x: sum(x in y for y in ranges))
    sort = next((j.label.sort for atom in sums for j in atom.bound if j.label.sort and ends(j.label.sort) == (low, high)), None)
    inner, j = context.with_index(sort, goal)
    body, outside = ZERO, ZERO
    for product, coefficient in difference.terms:
        terms = ((position, _term(atom, j, low, high)) for position, atom in enumerate(product.args))
        position, term = next((pair for pair in terms if pair[1]), (0, None))
        if term:
            body = plus(body, scaled(coefficient, times(term, monomial(*product.args[:position], *product.args[position + 1 :]))))
        else:
            outside = plus(outside, polynomial([(product, coefficient)]))
    in_range = between(low, monomial(j), high)
    for share in _shares(inner, j, body, outside, plus(minus(high, low), ONE)):
        supposed = inner if in_range is TRUE else inner.supposing(in_range)
        if found := supposed.show(COMPARISONS[goal.kind](plus(body, times(share, outside))), effort):
            total = kernel.add_up(j, low, high, found)
            if total.statement is goal:
                return context.attempt.because("term by term", total)
            return _after(context, goal, total, "term by term")
    return None


def _term(atom: Node, j: Node, low: Node, high: Node) -> Node | None:
    """Term j of a sum over this range."""
    if atom.kind not in ("sum", "range"):
        return None
    indices, (*last, body) = opened(atom, atom.free | {j})
    if last:
        return substitute(body, {indices[0]: monomial(j)}) if (low, high) == (ZERO, last[0]) else None
    chosen = next((each for each in indices if each.label.sort == j.label.sort), None)
    return chosen and substitute(sum_over([each for each in indices if each is not chosen], body), {chosen: monomial(j)})


def _shares(context: Context, j: Node, body: Node, outside: Node, count: Node) -> list[Node]:
    """Weights that add up to 1: a law that occurs in the terms, or else equal ones."""
    if outside is ZERO:
        return [ZERO]
    weights = dict.fromkeys(atom for product in body.args for atom in product.args if atom.kind == "entry" and j in atom.free)
    if j.label.sort:
        for atom in weights:
            total = sum_over([j], monomial(atom))
            if any(trigger.is_rewrite for trigger, _, _ in context.index.matches(total.args[0].args)):
                return [monomial(atom)]
    return [reciprocal(count)]


def _without_means(x: Node) -> Node:
    """A random quantity whose expectation is x."""
    parts = []
    for product, coefficient in x.terms:
        inside = next((atom for atom in product.args if any(part.kind == "mean" for part in _spine(atom))), None)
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
    return [part for each in (body.args if body.kind == "product" else body.args[0].args) for part in _spine(each)]


def on_every_outcome(context: Context, goal: Node, effort: int) -> Theorem | None:
    pointwise = _without_means(goal.args[0])
    if not pointwise.is_random and pointwise is not ZERO or goal.is_random:
        return None
    inner = Context(context.attempt, context)
    for part in outermost(pointwise):
        if part.kind == "all" and part.bound[0].label.sort:
            inner.learn(counted(context, part))
    if not (found := inner.show(COMPARISONS[goal.kind](pointwise), effort)):
        return None
    averaged = context.attempt.because("it holds on every outcome", context.kernel.average(found))
    return averaged if averaged.statement is goal else _after(context, goal, averaged, "")


STRATEGIES = (at_the_worst_state, on_every_outcome, by_induction, term_by_term)
