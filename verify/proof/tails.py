"""Bounding the chance of an event: a union bound over its parts, and Chernoff's method on each."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from theorems import axioms, lemmas
from theorems.claim import Claim
from theorems.language import Variable
from theorems.vocabulary.common import gamma, n
from theorems.vocabulary.mdp import P, r
from theorems.vocabulary.samples import N, P_hat, mu, r_hat
from verify.proof.context import Context, Effort
from verify.proof.factoring import tidied
from verify.proof.facts import COMPARISONS, follows, term_of
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    ZERO,
    absolute,
    at_most,
    both,
    either,
    equal,
    exp,
    implies,
    indicator,
    minus,
    monomial,
    negation,
    nonnegative,
    number,
    plus,
    polynomial,
    positive,
    reciprocal,
    scaled,
    times,
)
from verify.proof.kernel.binding import (
    ends,
    entry,
    for_all,
    maximum,
    mean,
    size_of,
    substitute,
    sum_over,
    table,
)
from verify.proof.kernel.meaning import indices_for, variable_for
from verify.proof.kernel.nodes import Node, Rational, Refused, below, fresh
from verify.proof.kernel.rules import Theorem, maximiser
from verify.proof.library import cite, guarded


class Deviation(NamedTuple):
    """A centred quantity. `source`, with these values, says that E exp(λ · it) ≤ exp(λ² · `spread`/2)."""

    quantity: Node
    spread: Node
    source: Claim
    values: dict[str, Node]
    at: tuple[Node, ...] = ()


def chance(event: Node) -> Node:
    return mean(indicator(event))


def by_tail_bounds(context: Context, goal: Node, effort: int) -> Theorem | None:
    if goal.kind != "nonnegative" or context.kernel.claim.setting.name not in ("samples", "generative"):
        return None
    chances, budget = list[tuple[Node, Rational]](), ZERO
    for product, coefficient in goal.args[0].terms:
        if event := event_in(product):
            chances.append((event if coefficient < 0 else negation(event), max(coefficient, -coefficient)))
            budget = plus(budget, number(max(coefficient, 0)))
        else:
            budget = plus(budget, polynomial([(product, coefficient)]))
    if not chances or any(part.kind == "mean" for part in below(budget)):
        return None
    theorems = []
    for event, weight in chances:
        if not (found := _bounded(context, event, scaled(Fraction(1, weight * len(chances)), budget))):
            return None
        whole = equal(plus(indicator(event), indicator(negation(event))), ONE)
        theorems += [found, context.kernel.average(context.kernel.arithmetic(whole, None))]
    return follows(goal, *theorems)


def event_in(product: Node) -> Node | None:
    if len(product.args) != 1 or product.args[0].kind != "mean":
        return None
    factors = product.args[0].args[0].args[0].args
    return (
        both(*(each.args[0] for each in factors))
        if all(each.kind == "indicator" for each in factors)
        else None
    )


def _bounded(context: Context, event: Node, budget: Node) -> Theorem | None:
    """That the event's chance is at most the budget."""
    goal, kernel, because = at_most(chance(event), budget), context.kernel, context.attempt.because
    if event.kind == "or":
        denials = [(part, None if part.is_random else context.show(negation(part))) for part in event.args]
        parts = [part for part, denial in denials if not denial]
        cover = at_most(indicator(event), plus(*map(indicator, parts)))
        theorems = [
            kernel.average(kernel.arithmetic(cover, None, *(denial for _, denial in denials if denial)))
        ]
        for part in parts:
            if not (found := _bounded(context, part, scaled(Fraction(1, len(parts)), budget))):
                return None
            theorems.append(found)
        return because("union bound" if len(parts) > 1 else "", follows(goal, *theorems))
    if event.kind == "not" and event.args[0].kind == "all" and (sort := event.args[0].bound[0].label.sort):
        inner, j = context.with_index(sort, both(event, nonnegative(budget)))
        one = negation(substitute(event.args[0].args[0], {event.args[0].bound[0]: monomial(j)}))
        if not (each := _bounded(inner, one, times(budget, reciprocal(size_of(sort))))):
            return None
        covered = kernel.average(counted(context, event.args[0]))
        return because("union bound", follows(goal, covered, kernel.add_up(j, *ends(sort), each)))
    if event.kind not in ("nonnegative", "positive"):
        return None
    if wider := _alternatives(context, event):
        found = _bounded(context, wider, budget)
        return found and _within(context, event, wider, found, goal)
    for deviation in _deviations(context, event.args[0]):
        with suppress(Refused):
            if found := _by_chernoff(context, event, deviation, budget):
                return found
    return None


def counted(context: Context, always: Node) -> Theorem:
    """If something fails for some index, then the failures number at least 1."""
    kernel, sort = context.kernel, always.bound[0].label.sort
    i = fresh(context.indices | always.free, sort)
    j = fresh({*context.indices, *always.free, i}, sort)
    holds_at = [substitute(always.args[0], {always.bound[0]: monomial(each)}) for each in (i, j)]
    failure = indicator(negation(holds_at[1]))
    count = sum_over([j], failure)
    elsewhere = minus(ONE, indicator(equal(monomial(i), monomial(j))))
    never_negative, but_one = (
        kernel.add_up(j, *ends(sort), kernel.arithmetic(nonnegative(times(weight, failure)), None))
        for weight in (ONE, elsewhere)
    )
    none_fails = positive(minus(ONE, count))
    each_holds = kernel.generalise(i, follows(holds_at[0], but_one, kernel.assume(none_fails)))
    statement = at_most(indicator(negation(always)), count)
    return context.attempt.because(
        "union bound", follows(statement, kernel.discharge(none_fails, each_holds), never_negative)
    )


def _within(context: Context, event: Node, wider: Node, bound: Theorem, goal: Node) -> Theorem | None:
    kernel, inclusion = context.kernel, implies(event, wider)
    found = None
    with suppress(Refused):
        found = kernel.arithmetic(
            inclusion, None, *context.about(inclusion), *_at_the_maximiser(context, event, wider)
        )
    if not (found := found or context.show(inclusion)):
        return None
    smaller = kernel.average(kernel.arithmetic(at_most(indicator(event), indicator(wider)), None, found))
    return follows(goal, bound, smaller)


def _at_the_maximiser(context: Context, event: Node, wider: Node) -> Iterator[Theorem]:
    """If no term of a maximum is large, then neither is the one at which it is attained."""
    kernel = context.kernel
    maxima = [atom for m in event.args[0].args for atom in m.args if atom.kind == "max" and atom.is_random]
    if wider.kind == "not" and maxima:
        never, at = wider.args[0], maximiser(maxima[0])
        j = fresh(context.indices | never.free, never.bound[0].label.sort)
        yield kernel.discharge(never, kernel.instantiate(kernel.specialise(kernel.assume(never), j), {j: at}))
        yield kernel.attained(maxima[0], at)


def _alternatives(context: Context, event: Node) -> Node | None:
    """A large |x| is a large x or a large -x, and a large maximum is some large term."""
    for product, coefficient in event.args[0].terms:
        random = [atom for atom in product.args if atom.is_random]
        if len(random) != 1 or coefficient < 0:
            continue
        (atom,) = random
        weight = scaled(coefficient, monomial(*(each for each in product.args if each is not atom)))

        def with_term(term: Node, weight: Node = weight, atom: Node = atom) -> Node:
            return COMPARISONS[event.kind](plus(event.args[0], times(weight, minus(term, monomial(atom)))))

        if atom.kind == "abs":
            return either(with_term(atom.args[0]), with_term(scaled(-1, atom.args[0])))
        if atom.kind == "max" and atom.args[2] is TRUE and atom.bound[0].label.sort:
            j = fresh(context.indices | event.free, atom.bound[0].label.sort)
            return negation(for_all(j, negation(with_term(term_of(atom, monomial(j))))))
    return None


def _own(context: Context, variable: Variable) -> Node:
    return context.kernel.namesake(variable_for(variable, frozenset()))


def _deviations(context: Context, x: Node) -> Iterator[Deviation]:
    """The centred quantities that the random part of x may be a multiple of."""
    random = polynomial((m, c) for m, c in x.terms if m.is_random)
    entries = [
        part
        for part in below(random)
        if part.kind == "entry" and part.args[0].kind == "name" and part.is_random
    ]
    if not entries:
        return
    (name, *at), atom = entries[0].args, next(each for each in random.args[0].args if each.is_random)
    quarter = Fraction(1, 4)
    if name.label.name == "X" and atom.kind in ("sum", "range"):
        count = _own(context, n) if atom.kind == "sum" else plus(atom.args[0], ONE)
        total = minus(
            monomial(atom), times(_own(context, mu), count if atom.kind == "sum" else _clamped(count))
        )
        yield Deviation(total, scaled(quarter, count), lemmas.SAMPLE_GROWTH, {"count": count})
    if name.label.name not in ("r_hat", "P_hat") or not all(each.free <= x.free for each in at[:2]):
        return
    yield from _at_a_pair(context, random, tuple(at[:2]))


def _at_a_pair(context: Context, random: Node, pair: tuple[Node, ...]) -> Iterator[Deviation]:
    """The error of r̂ at a pair, that of P̂ f, or their sum."""
    rewards, kernel = (variable_for(each, frozenset()) for each in (r_hat, P_hat))
    truth = {rewards: _own(context, r), kernel: _own(context, P)}
    one_sample = scaled(Fraction(1, 4), reciprocal(entry(_own(context, N), *pair)))
    reward = entry(rewards, *pair)
    if kernel not in random.free:
        yield Deviation(
            minus(reward, substitute(reward, truth)), one_sample, axioms.REWARD_AVERAGES, {}, pair
        )
        return
    has_reward = rewards in random.free
    if has_reward:
        random = scaled(Fraction(1, dict(random.terms).get(reward.args[0], 1)), random)
    else:
        random = monomial(next(each for each in random.args[0].args if each.is_random))
    *indices, j = indices_for((*P.type.axes, P.type.axes[0]), random)
    point_mass = table(indices, indicator(equal(monomial(indices[2]), monomial(j))))
    term = substitute(minus(random, reward) if has_reward else random, {kernel: point_mass})
    largest = maximum(j, *ends(j.label.sort), TRUE, absolute(term))
    discount = _own(context, gamma)
    horizon = times(reciprocal(minus(ONE, discount)), discount if has_reward else ONE)
    source = axioms.STEP_AVERAGES if has_reward else axioms.NEXT_STATE_AVERAGES
    for low, high in ((ZERO, ONE), (ZERO, horizon), (scaled(-1, largest), largest))[has_reward:]:
        width = plus(minus(high, low), number(int(has_reward)))
        values = {"f": table([j], term), "low": low, "high": high}
        yield Deviation(
            minus(random, substitute(random, truth)), times(one_sample, width, width), source, values, pair
        )


def _clamped(count: Node) -> Node:
    return scaled(Fraction(1, 2), plus(count, absolute(count)))


def _by_chernoff(context: Context, event: Node, deviation: Deviation, budget: Node) -> Theorem | None:
    kernel, because = context.kernel, context.attempt.because
    atom = next(m.args[0] for m, c in deviation.quantity.terms if m.is_random and len(m.args) == 1)
    factor = plus(
        *(
            scaled(c, monomial(*(a for a in m.args if a is not atom)))
            for m, c in event.args[0].terms
            if atom in m.args
        )
    )
    quantity, spread = times(factor, deviation.quantity), times(factor, factor, deviation.spread)
    threshold = tidied(minus(quantity, event.args[0]))
    if threshold.is_random or factor.is_random:
        return None
    rate = times(threshold, reciprocal(spread))
    growth = cite(context, deviation.source, {**deviation.values, "lambda": times(rate, factor)})
    for value in deviation.at:
        j = fresh(growth.statement.free | context.indices, growth.statement.bound[0].label.sort)
        growth = kernel.instantiate(kernel.specialise(growth, j), {j: value})
    exponent = scaled(Fraction(1, 2), times(rate, threshold))
    (reached,) = (m.args[0].args[0] for m in growth.statement.args[0].args if m.args[0].kind == "exp")
    grows_slowly = at_most(mean(exp(times(rate, quantity))), exp(exponent))
    inner = Context(context.attempt, context)
    inner.learn(
        follows(grows_slowly, because(deviation.source.words, growth), _same_exp(context, reached, exponent))
    )
    tail = because(
        "Hoeffding's inequality", cite(inner, lemmas.CHERNOFF, {"Y": quantity, "x": threshold, "c": spread})
    )
    context.attempt.asides.update(each for each in tail.arguments if isinstance(each, Theorem))

    simple = scaled(-1, tidied(exponent))
    if not (is_small := context.show(at_most(exp(simple), budget), Effort.SIDE)):
        return None
    wider = at_most(threshold, quantity)
    bound = follows(
        at_most(chance(wider), budget), tail, _same_exp(context, simple, scaled(-1, exponent)), is_small
    )
    return _within(context, event, wider, bound, at_most(chance(event), budget))


def _same_exp(context: Context, x: Node, y: Node) -> Theorem:
    same = context.side(equal(x, y))
    if not same:
        raise Refused("the exponents differ")
    return follows(equal(exp(x), exp(y)), same, guarded(context, axioms.EXP_INCREASES, x=x, y=y).discharged())
