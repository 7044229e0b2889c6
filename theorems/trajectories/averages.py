"""An expectation over trajectories as a formula in the tables, by linearity and the Markov property."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import product as choices

from theorems.language import Equal, If, Indicator, Sum, Table, Term, index, oo
from theorems.language.binders import ALWAYS, Fold, Reduce
from theorems.language.operators import Op
from theorems.trajectories.chain import Chain
from theorems.trajectories.markov import Start, local_mean
from theorems.trajectories.sums import (
    NOW,
    Tail,
    as_stretch,
    as_sum,
    as_tail,
    factors_of,
    first_free_time,
    first_steps,
    is_local,
    product,
    written_out,
)
from theorems.trajectories.times import Order, Time
from theorems.trajectories.words import (
    NO_VALUE,
    Intractable,
    action,
    fresh,
    mentions_path,
    return_from,
    reward,
    state,
    words_in,
)
from theorems.vocabulary.common import Actions, States, k
from theorems.vocabulary.mdp import value

_MOST_PRODUCTS, _MOST_TERMS_APART = 2000, 4


def conditional_mean(body: Term, given: Term, chain: Chain) -> Term:
    """E[body | given]. A given state starts the trajectory there, unless the body looks at earlier steps."""
    body, conditions = written_out(body), _conjuncts(written_out(given))
    mean = _mean_given(body, conditions, chain)
    for condition in conditions:
        word, *more = list(dict.fromkeys(words_in(condition))) or [condition]
        if word.label is action and not more and word not in condition.args and is_local(condition):
            # A condition such as π'(A_t | s) = 1 gives the action, if only one action meets it.
            each = fresh(index("a", Actions), condition)
            meets = Indicator(condition.substitute({word: each}))
            given_instead = [
                Equal(word, Sum(each, each * meets)) if x == condition else x for x in conditions
            ]
            return If(Equal(Sum(each, meets), 1), _mean_given(body, given_instead, chain), mean)
    return mean


def _mean_given(body: Term, conditions: list[Term], chain: Chain) -> Term:
    def formula(order: Order) -> Term:
        start, rest = _start(body, conditions, chain, order)
        if not order.at_most(chain.begins, start.time):
            return NO_VALUE
        mean = _Mean(chain, start, [0])
        if not rest:
            return mean.of([body], (), order)
        event = Indicator(reduce(Term.__and__, rest))
        return mean.of([body, event], (), order) / mean.of([event], (), order)

    return Order().by_cases(formula)


def _conjuncts(statement: Term) -> list[Term]:
    if statement.label is Op.AND:
        return [each for part in statement.args for each in _conjuncts(part)]
    return [] if statement == ALWAYS else [statement]


def _start(body: Term, conditions: list[Term], chain: Chain, order: Order) -> tuple[Start, list[Term]]:
    """Where to start, and the conditions that still matter from there."""
    fixed = {
        (word.label, Time.of(word.args[0])): (condition, x)
        for condition in conditions
        if condition.label is Op.EQ
        for word, x in (condition.args, condition.args[::-1])
        if word.label in (state, action) and not mentions_path(x) and word.type.accepts(x.type)
    }
    for time in reversed(order.sorted([time for label, time in fixed if label is state])):
        past = [each for each in conditions if _is_over_by(each, time, order)]
        rest = [each for each in conditions if each not in past]
        if not all(order.at_most(time, step) for term in (body, *rest) for step in first_steps(term)):
            continue
        given: list[Term] = []
        while found := fixed.get(((state, action)[len(given) % 2], time + len(given) // 2)):
            rest.remove(found[0])
            given.append(found[1])
        return Start(time, tuple(given)), rest
    return Start(chain.begins), conditions


def _is_over_by(condition: Term, time: Time, order: Order) -> bool:
    """Such a condition says nothing of the future that the state at `time` does not."""
    steps = first_steps(condition) if is_local(condition) else []
    return bool(steps) and all(order.at_most(step + 1, time) for step in steps)


@dataclass(frozen=True)
class _Mean:
    chain: Chain
    start: Start
    products: list[int]

    def of(self, terms: list[Term], tails: tuple[Tail, ...], order: Order) -> Term:
        """The mean of the product of these terms and tails."""
        self.products[0] += 1
        if self.products[0] > _MOST_PRODUCTS:
            raise Intractable(f"it multiplies out to more than {_MOST_PRODUCTS:,} products")
        factors = [factor for term in terms for factor in factors_of(term)]
        random = [factor for factor in factors if mentions_path(factor)]
        constant = [factor for factor in factors if not mentions_path(factor)]
        return product([*constant, self._of_random(random, tails, order)])

    def _of_random(self, factors: list[Term], tails: tuple[Tail, ...], order: Order) -> Term:
        for position, factor in enumerate(factors):
            others = factors[:position] + factors[position + 1 :]
            if factor.label in (Op.ADD, Op.SUBTRACT):
                return factor.func(*(self.of([part, *others], tails, order) for part in factor.args))
            if not (is_local(factor) or as_stretch(factor)):
                return self._of_sum(factor, others, tails, order)
        if tails:
            return order.by_cases(lambda order: self._of_tails(factors, tails, order))
        return order.by_cases(lambda order: local_mean(factors, self.start, self.chain, order))

    def _of_sum(self, term: Term, others: list[Term], tails: tuple[Tail, ...], order: Order) -> Term:
        if found := as_tail(term, self.chain):
            return self.of([found[0], *others], (*tails, found[1]), order)
        if term.label is return_from:
            return self.of([as_sum(term, self.chain), *others], tails, order)
        is_sum = isinstance(term, Reduce) and term.label is Fold.SUM
        if not is_sum or any(map(mentions_path, term.args[:-1])):
            raise Intractable(f"{term} depends on many steps at once, and is not made of sums and products")
        assert isinstance(term, Reduce)
        taken = (term, others, self._terms(tails), [fact.term for fact in order.facts])
        (old,), (low, high) = term.bound, term.outside

        def mean_at(time: Term, *facts: Term) -> tuple[Term, Term]:
            where, body = (each.substitute({old: time}) for each in term.inside)
            return where, self.of([body, *others], tails, order.knowing(*map(Time.of, facts)))

        if order.knows(Time.of(low)) and not term.is_infinite:
            i = fresh(old, *taken)
            where, mean = mean_at(i, i - low, high - i)
            return Sum(i, mean, over=(low, high), where=where)
        # Times take their variables to be at least 0, so the index counts from there.
        i = fresh(k, *taken)
        if not term.is_infinite:
            where, mean = mean_at(low + i, high - low - i)
            return Sum(i, mean, over=(0, high - low), where=where)
        # The first few terms of a series may follow another formula than the rest.
        apart: list[Term] = []
        while True:
            where, mean = mean_at(low + (len(apart) + i))
            has_cases = any(x.label is Op.IF and i in x.args[0].variables for x in mean.walk())
            if not has_cases or len(apart) == _MOST_TERMS_APART:
                return reduce(Term.__add__, [*apart, Sum(i, mean, over=(0, oo), where=where)])
            where, mean = mean_at(low + len(apart))
            apart.append(If(where, mean, 0))

    def _terms(self, tails: tuple[Tail, ...]) -> list[Term]:
        of_tails = (term for tail in tails for term in (tail.ratio, tail.each, tail.start.term))
        return [*self.chain.terms, self.start.time.term, *self.start.given, *of_tails]

    def _of_tails(self, factors: list[Term], tails: tuple[Tail, ...], order: Order) -> Term:
        """Once all else is in the past, the tails depend on it only through the state."""
        if not all(order.at_most(self.start.time, tail.start) for tail in tails):
            return NO_VALUE
        ends = [time for factor in factors for time in first_free_time(factor)]
        time = order.latest([*(tail.start for tail in tails), *ends, self.start.is_past, self.chain.settles])
        for position, tail in enumerate(tails):
            if tail.start != time:
                others = tails[:position] + tails[position + 1 :]
                head, weight, rest = tail.split(time)
                late = self._of_tails(factors, (*others, rest), order)
                return self.of([head, *factors], others, order) + weight * late
        return self.of([*factors, self._moment(tails)[state(time.term)]], (), order)

    def _moment(self, tails: tuple[Tail, ...]) -> Term:
        """The mean of their product from each state. It solves M = b + (Π ratio) P^π M."""
        step = self.chain.later
        if len(tails) == 1 and tails[0].each == reward(NOW + 1):
            return value(step.P, step.r, step.pi, tails[0].ratio)
        s = fresh(index("s", States), self._terms(tails))
        from_s = _Mean(replace(self.chain, first=step), Start(Time(), (s,)), self.products)
        # Each tail is its first term, plus its ratio times the tail from time 1.
        parts = []
        for is_first in list(choices((True, False), repeat=len(tails)))[:-1]:
            terms = [x.at(Time()) if first else x.ratio for x, first in zip(tails, is_first, strict=True)]
            later = (replace(x, start=Time(1)) for x, first in zip(tails, is_first, strict=True) if not first)
            parts.append(from_s.of(terms, tuple(later), Order()))
        ratio, i = product([tail.ratio for tail in tails]), fresh(k, self._terms(tails))
        return Sum(i, ratio**i * step.moves**i, over=(0, oo)) @ Table(s, reduce(Term.__add__, parts))
