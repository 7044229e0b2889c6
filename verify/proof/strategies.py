"""Ways to attack a comparison that the direct search cannot settle."""

from collections.abc import Callable
from functools import reduce

from verify.proof.context import Context, Effort, called, is_counter, is_scalar
from verify.proof.factoring import tidied
from verify.proof.facts import COMPARISONS, follows, known
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    UNIT,
    ZERO,
    at_most,
    both,
    atom_in,
    factored,
    equal,
    indicator,
    product_of,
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
from verify.proof.kernel.binding import between, ends, entry, table, for_all, maximum, opened, size_of, substitute, sum_between, sum_over
from verify.proof.kernel.nodes import Node, Sort, below, fresh, is_integer, node
from verify.proof.kernel.rules import Theorem
from verify.proof.scalars import outermost
from verify.proof.matching import without
from verify.proof.signs import Signs
from verify.proof.tails import counted, event_in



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
    """The numbers of steps, terms and factors in it. Those of recursions come first, the smallest first."""
    kinds = {"iterate": lambda x: x.args[2], "range": lambda x: plus(x.args[0], ONE), "power": lambda x: x.args[1]}
    found = [(part.kind != "iterate", kinds[part.kind](part)) for part in below(goal) if part.kind in kinds]
    counts = [pair for pair in found if is_integer(pair[1]) and pair[1].free and pair[1].free <= goal.free]
    return [count for _, count in sorted(counts, key=lambda pair: (pair[0], dict(pair[1].terms).get(UNIT, 0)))]


def by_induction(context: Context, goal: Node, effort: int) -> Theorem | None:
    if not (counts := _counts(goal)) or effort < Effort.ONE_IDEA:
        return None
    count, kernel = counts[0], context.kernel
    moving = [(m.args[0], c) for m, c in count.terms if len(m.args) == 1 and abs(c) == 1 and not m.args[0].args]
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
    if any(ends(Sort(1, "H")) in each for each in ranges):
        low, high = ends(Sort(1, "H"))
    sort = next((j.label.sort for atom in sums for j in atom.bound if j.label.sort and ends(j.label.sort) == (low, high)), None)
    inner, j = context.with_index(sort, goal)
    body, outside = _terms(difference, j, low, high)
    in_range = between(low, monomial(j), high)
    for share in _shares(inner, j, body, outside, plus(minus(high, low), ONE)):
        supposed = inner if in_range is TRUE else inner.supposing(in_range)
        if found := _cancelling(supposed, goal.kind, plus(body, times(share, outside)), effort):
            total = kernel.add_up(j, low, high, found)
            if total.statement is goal:
                return context.attempt.because("term by term", total)
            return _after(context, goal, total, "term by term")
    return None


def _cancelling(context: Context, kind: str, x: Node, effort: int) -> Theorem | None:
    """That x compares so with 0, from the same of what is left of it without its common factors."""
    _, common, _ = factored(x) if x is not ZERO else (0, [], x)
    signs = Signs(context, context.index)
    common = [atom for atom in common if kind == "zero" or ((sign := signs.of(atom)) and sign.number.label[0] > 0)]
    if not common or kind == "positive" or len(x.args) < 2:
        return context.show(COMPARISONS[kind](x), effort)
    rest = polynomial((product_of(without(m.args, *common)), c) for m, c in x.terms)
    if not (found := context.show(COMPARISONS[kind](rest), effort)):
        return None
    fact = signs.times(known(found), common)
    guards = [context.side(guard) for guard in fact.guards] if fact else [None]
    return follows(COMPARISONS[kind](x), fact.discharged(), *filter(None, guards)) if fact and all(guards) else None


def _terms(x: Node, j: Node, low: Node, high: Node) -> tuple[Node, Node]:
    """x as the sum of the first over this range, plus the second."""
    body, outside = ZERO, ZERO
    for product, coefficient in x.terms:
        terms = ((position, _term(atom, j, low, high)) for position, atom in enumerate(product.args))
        position, term = next((pair for pair in terms if pair[1]), (0, None))
        if term:
            body = plus(body, scaled(coefficient, times(term, monomial(*product.args[:position], *product.args[position + 1 :]))))
        else:
            outside = plus(outside, polynomial([(product, coefficient)]))
    return body, outside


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


def both_ways(context: Context, goal: Node, effort: int) -> Theorem | None:
    found = context.show(both(nonnegative(goal.args[0]), at_most(goal.args[0], ZERO)), effort + 1)
    return found and follows(goal, found)


def by_squaring(context: Context, goal: Node, effort: int) -> Theorem | None:
    """Compare the squares of two nonnegative sides."""
    larger, smaller = (polynomial((m, sign * c) for m, c in goal.args[0].terms if sign * c > 0) for sign in (1, -1))
    roots = [atom for product in goal.args[0].args for atom in product.args if atom.kind == "sqrt"]
    squares = COMPARISONS[goal.kind](tidied(minus(times(larger, larger), times(smaller, smaller))))
    signs = context.side(both(nonnegative(larger), nonnegative(smaller), *(nonnegative(x.args[0]) for x in roots)))
    if not signs or not (found := context.show(squares, effort)):
        return None
    return context.attempt.because("squaring both sides", follows(goal, found, signs, *context.about(goal)))


def by_markov(context: Context, goal: Node, effort: int) -> Theorem | None:
    """On the event y ≥ t, both y/t and y²/t² are at least 1."""
    inner, kernel = Context(context.attempt, context), context.kernel
    for event in filter(None, map(event_in, (m for each in goal.args[0].args for m in map(_alone, each.args)))):
        if event.kind not in ("nonnegative", "positive"):
            continue
        y = polynomial((m, c) for m, c in event.args[0].terms if m.is_random)
        level = minus(y, event.args[0])
        size = y.args[0].args[0] if len(y.args) == 1 and y.args[0].args[0].kind == "abs" else None
        square = times(*[_unbarred(y)] * 2) if size else times(y, y)
        for reason, weight, bound in (("Markov's inequality", level, y), ("Chebyshev's inequality", times(level, level), square)):
            statement = at_most(times(weight, indicator(event)), bound)
            if signs := context.side(both(nonnegative(level), *([nonnegative(y)] if bound is y else []))):
                inner.learn(kernel.average(follows(statement, signs)), reason)
    return inner.show(goal) if len(inner.theorems) > len(context.theorems) else None


def _alone(atom: Node) -> Node:
    return product_of([atom])


def _unbarred(y: Node) -> Node:
    """A multiple of |x|, without the bars."""
    return scaled(y.label[0], times(*(a.args[0] if a.kind == "abs" else monomial(a) for a in y.args[0].args)))


def strategies_for(goal: Node) -> list[Callable[[Context, Node, int], Theorem | None]]:
    parts, top = list(below(goal)), list(outermost(goal))
    has_values = any(called(part) in ("value", "series") for part in top)
    has_points = any(is_counter(part) for part in goal.free)
    is_recursive = any(part.kind in ("iterate", "range") or (part.kind == "power" and is_integer(part.args[1])) for part in parts)
    summed = [atom for part in top if part.kind in ("sum", "range") for atom in below(part.args[-1])]
    is_curved = any(x.kind in _CURVED or (x.kind == "product" and len(set(x.args)) < len(x.args)) for x in summed)
    is_over_stages = any(part.kind == "sum" and any(j.label.sort.size == "H" for j in part.bound) for part in top)
    is_averaged = not has_values and any(called(part) == "value" for part in summed)
    is_equation = goal.kind == "zero"
    chosen = {
        by_squaring: len(goal.args[0].args) == 2 and any(x.kind == "sqrt" and not is_scalar(x) for x in top),
        by_telescoping: is_over_stages,
        by_induction: is_recursive and not is_over_stages,
        by_markov: not is_equation and any(part.kind == "mean" for part in top),
        on_every_outcome: any(part.kind == "mean" for part in parts),
        both_ways: is_equation and (has_values or any(part.kind in ("max", "entry") for part in top)),
        at_the_worst_state: not is_equation and has_points,
        term_by_term: is_curved or is_over_stages or is_averaged or (bool(summed) and all(map(is_scalar, summed))),
    }
    return [strategy for strategy, applies in chosen.items() if applies]


_CURVED = ("abs", "sqrt", "exp", "log", "power", "reciprocal", "indicator", "floor")


def by_telescoping(context: Context, goal: Node, effort: int) -> Theorem | None:
    """A sum over the stages is compared with a difference of values, each term with one stage's share of it."""
    sort = Sort(1, "H")
    inner, h = context.with_index(sort, goal)
    low, high = ends(sort)
    body, outside = _terms(goal.args[0], h, low, high)
    laws = [part.args[0] for part in below(body) if part.kind == "entry" and part.args[0].kind == "iterate" and part.args[0].args[1].args[0] is not ZERO]
    if outside is ZERO or not laws:
        return None
    stage = fresh(goal.free | {h})
    potential = _from_stage(outside, laws[0], h, stage)
    share = minus(substitute(potential, {stage: monomial(h)}), substitute(potential, {stage: plus(monomial(h), ONE)}))
    if not (each := inner.show(COMPARISONS[goal.kind](plus(body, share)))):
        return None
    kernel, j = context.kernel, fresh({*goal.free, h, stage})
    term = substitute(share, {h: monomial(j)})
    reached = substitute(potential, {stage: plus(monomial(stage), ONE)})
    claim = equal(sum_between(j, ONE, monomial(stage), term), minus(substitute(potential, {stage: ONE}), reached))
    counted, following = nonnegative(monomial(stage)), plus(monomial(stage), ONE)
    one_more = kernel.split(j, ONE, monomial(stage), following, term)
    step = kernel.generalise(stage, follows(implies(both(counted, claim), substitute(claim, {stage: following})), one_more))
    always = follows(for_all(stage, implies(counted, claim)), kernel.induction(stage, claim), step)
    total = kernel.instantiate(kernel.specialise(always, stage), {stage: high})
    return context.attempt.because("a telescoping sum", follows(goal, kernel.add_up(h, low, high, each), total))


def _from_stage(x: Node, law: Node, h: Node, stage: Node) -> Node:
    """A quantity of the first stage, taken at another: with that stage's values, and its law of the state."""
    start = atom_in(law.args[1].args[0])
    later = plus(size_of(Sort(1, "H")), minus(ONE, monomial(stage)))

    def moved(part: Node) -> Node:
        if part.kind == "iterate":
            return node("iterate", *part.args[:2], substitute(later, {stage: monomial(marker)}))
        return node(part.kind, *map(moved, part.args), label=part.label, bound=part.bound) if part.args else part

    # The marker makes `substitute` put everything that was changed into normal form again.
    marker = fresh({*x.free, h, stage, *(j for part in below(x) for j in part.bound)})
    at_stage = table(law.args[1].bound, entry(substitute(law, {h: monomial(stage)}), *map(monomial, law.args[1].bound)))
    return substitute(moved(x), {marker: monomial(stage), **({start.args[0]: at_stage} if start and start.kind == "entry" else {})})
