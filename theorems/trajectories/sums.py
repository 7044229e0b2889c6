"""Taking a function of the trajectory apart: into factors, and sums over time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

from theorems.language import INTEGER, If, Indicator, Kind, Number, Sum, Term, Variable, larger, smaller
from theorems.language.binders import ALWAYS, Binder, Fold, Reduce
from theorems.language.operators import Op
from theorems.trajectories.chain import Chain
from theorems.trajectories.times import Time
from theorems.trajectories.words import (
    NO_VALUE,
    Intractable,
    action,
    fresh,
    is_word,
    mentions_path,
    return_from,
    reward,
    state,
    step_of,
    with_words,
    words_in,
)
from theorems.vocabulary.common import H, k

ONE = Number(1)
NOW = Variable("<now>", INTEGER)
_HIGHEST_MOMENT, _MOST_WRITTEN_OUT = 4, 8
_JOINED_BY: dict[Fold, Callable[[Term, Term], Term]] = {
    Fold.SUM: Term.__add__,
    Fold.PRODUCT: Term.__mul__,
    Fold.MAX: larger,
    Fold.MIN: smaller,
    Fold.ALL: Term.__and__,
    Fold.ANY: Term.__or__,
}


def product(factors: list[Term]) -> Term:
    return reduce(Term.__mul__, [each for each in factors if each != ONE] or [ONE])


def runs_over_time(term: Term) -> bool:
    """Whether it binds an index that is part of a time."""
    return isinstance(term, Binder) and any(set(term.bound) & set(w.variables) for w in words_in(term))


def is_local(term: Term) -> bool:
    """Whether it depends on a fixed number of steps."""
    if term.label is return_from or runs_over_time(term):
        return False
    return all(is_local(arg) for arg in term.args if mentions_path(arg))


def factors_of(term: Term) -> list[Term]:
    match term.label, term.args:
        case Op.MULTIPLY, (x, y):
            return factors_of(x) + factors_of(y)
        case Op.NEGATE, (x,):
            return [Number(-1), *factors_of(x)]
        case Op.DIVIDE, (x, y) if x != ONE:
            return [*factors_of(x), 1 / y]
        case Op.POWER, (x, Number() as n) if n.label in range(1, _HIGHEST_MOMENT + 1) and not is_local(x):
            return factors_of(x) * int(n.label)
        case Op.INDICATOR, (event,) if not is_local(event):
            return [_indicator(event)] if _indicator(event) == term else factors_of(_indicator(event))
    return [term]


def _indicator(event: Term) -> Term:
    """1 where the event happens and 0 elsewhere, with "at every time" as a product."""
    match event.label, event.args:
        case _ if is_local(event):
            return Indicator(event)
        case Op.NOT, (x,):
            return 1 - _indicator(x)
        case Op.AND, (x, y):
            return _indicator(x) * _indicator(y)
        case Op.OR, (x, y):
            return _indicator(~(~x & ~y))
        case Fold.ALL, (*scope, body):
            return Reduce.build(Fold.PRODUCT, *scope, _indicator(body))
        case Fold.ANY, (*scope, body):
            return 1 - Reduce.build(Fold.PRODUCT, *scope, _indicator(~body))
    return Indicator(event)


def written_out(term: Term) -> Term:
    """With each short fold over time, such as the maximum for t from 0 to 2, as its terms."""
    if not mentions_path(term) or is_word(term):
        return term
    if isinstance(term, Reduce) and runs_over_time(term) and term.where == ALWAYS and not term.is_infinite:
        low, high = map(Time.of, term.outside)
        if not (high - low).multiples and 0 <= (last := (high - low).offset) < _MOST_WRITTEN_OUT:
            terms = (term.body.substitute({term.bound[0]: (low + i).term}) for i in range(last + 1))
            return reduce(_JOINED_BY[term.label], map(written_out, terms))
    return term.func(*map(written_out, term.args))


def first_steps(term: Term) -> list[Time]:
    """Times, of which the earliest is no later than any step that the term depends on."""
    if is_word(term):
        return [Time.of(step_of(term))]
    times = [time for arg in term.args if mentions_path(arg) for time in first_steps(arg)]
    if not runs_over_time(term):
        return times
    assert isinstance(term, Binder)
    slopes = [time.slope(term.bound[0]) for time in times]
    if not isinstance(term, Reduce) or any(x is None or (x < 0 and term.is_infinite) for x in slopes):
        raise Intractable(f"the times in {term} do not advance in even steps")
    return [
        Time.of(time.term.substitute({term.bound[0]: term.outside[slope < 0]})) if slope else time
        for time, slope in zip(times, slopes, strict=True)
    ]


@dataclass(frozen=True)
class Tail:
    """Σ_k ratio^k · f(start + k), where f is the term `each` in NOW, and looks at no step before NOW."""

    ratio: Term
    each: Term
    start: Time

    def at(self, time: Time) -> Term:
        return self.each.substitute({NOW: time.term})

    def split(self, time: Time, *taken: Term) -> tuple[Term, Term, "Tail"]:
        """(head, weight, rest), where this is head + weight · rest, and the rest starts at `time`."""
        i, count = fresh(k, self.ratio, self.each, self.start.term, taken), time - self.start
        head = Sum(i, self.ratio**i * self.at(self.start + Time.of(i)), over=(0, (count - 1).term))
        return written_out(head), self.ratio**count.term, replace(self, start=time)


def as_sum(word: Term, chain: Chain) -> Term:
    """An episode's return, from its definition."""
    i, (start,) = fresh(k, word), word.args
    return If(start <= H + 1, 1, NO_VALUE) * Sum(i, reward(i + 1), over=(start, H))


def as_tail(term: Term, chain: Chain) -> tuple[Term, Tail] | None:
    """A discounted return or a geometric series, as a weight times a tail."""
    if chain.is_episodic:
        return None
    if term.label is return_from:
        return ONE, Tail(chain.gamma, reward(NOW + 1), Time.of(term.args[0]))
    if not (isinstance(term, Reduce) and term.label is Fold.SUM and term.is_infinite):
        return None
    (i,), low, factors = term.bound, term.outside[0], factors_of(term.body)
    each = product([x for x in factors if mentions_path(x)])
    weights = [x for x in factors if not mentions_path(x)]
    ratios = [_ratio(x, i) for x in weights if i in x.variables]
    if term.where != ALWAYS or not is_local(each) or None in ratios:
        return None
    times = first_steps(each)
    start = min(times, key=lambda time: time.offset)
    stand_in = {word: Variable(f"<{word.type.within}>", word.type) for word in words_in(each)}
    if start.slope(i) != 1 or any((x - start).multiples for x in times):
        return None
    if i in each.substitute(stand_in).variables:
        return None
    each = with_words(each, lambda w: w.func((Time.of(w.args[0]) - start + Time.of(NOW)).term))
    tail = Tail(product([x for x in ratios if x is not None]), each, start - Time.of(i) + Time.of(low))
    return product([x.substitute({i: low}) for x in weights]), tail


def _ratio(term: Term, i: Variable) -> Term | None:
    """The factor by which a power such as γ^(i - t) changes when i grows by 1."""
    if term.label is not Op.POWER or term.type.axes or term.args[1].type.kind is not Kind.INTEGER:
        return None
    base, slope = term.args[0], Time.of(term.args[1]).slope(i)
    return None if slope is None or i in base.variables else base if slope == 1 else base**slope


_OF_A_STEP = (state(NOW), action(NOW), reward(NOW + 1), state(NOW + 1))


@dataclass(frozen=True)
class Stretch:
    """A product with a factor for each step from `first` to `last`: the term `each`, about the step NOW."""

    each: Term
    first: Time
    last: Time

    @property
    def has_reward(self) -> bool:
        return any(word.label is reward for word in words_in(self.each))

    def at(self, time: Time, step: tuple[Term, ...]) -> Term:
        """The factor of a step with this state, action, reward and next state."""
        return self.each.substitute({**dict(zip(_OF_A_STEP, step, strict=True)), NOW: time.term})


def as_stretch(term: Term) -> Stretch | None:
    """Such as the weight of a trajectory in importance sampling."""
    if not (isinstance(term, Reduce) and term.label is Fold.PRODUCT and runs_over_time(term)):
        return None
    (i,), each = term.bound, term.body if term.where == ALWAYS else If(term.where, term.body, 1)
    if term.is_infinite or each.type.axes or not is_local(each) or any(map(mentions_path, term.outside)):
        return None
    lead = min(first_steps(each), key=lambda time: time.offset) - Time.of(i)
    each = each.substitute({i: (Time.of(NOW) - lead).term})
    each = with_words(each, lambda word: word.func(Time.of(word.args[0]).term))
    if lead.slope(i) != 0 or not set(words_in(each)) <= set(_OF_A_STEP):
        return None
    return Stretch(each, *(Time.of(end) + lead for end in term.outside))


def first_free_time(factor: Term) -> list[Time]:
    """Times, from the latest of which on the factor depends on the trajectory only through the state."""
    if stretch := as_stretch(factor):
        return [stretch.last + 1]
    return [Time.of(step_of(word)) + (word.label is not state) for word in words_in(factor)]
