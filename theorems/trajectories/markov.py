"""The mean of a function of a few steps: a sum over what happens in them, weighted by its chance."""

from dataclasses import dataclass, field

from theorems.language import INTEGER, REAL, Equal, If, IndexSet, Iterate, Sum, Table, Term, Variable, index
from theorems.language.binders import ALWAYS
from theorems.language.operators import Op
from theorems.language.symbols import Call
from theorems.trajectories.chain import Chain, Step
from theorems.trajectories.sums import Stretch, as_stretch, product
from theorems.trajectories.times import Order, Time
from theorems.trajectories.words import NO_VALUE, Intractable, action, fresh, reward, state, step_of, words_in
from theorems.vocabulary.common import Actions, States
from theorems.vocabulary.norms import identity
from theorems.vocabulary.rewards import Rewards, reward_values

_MOST_STEPS = 8


@dataclass(frozen=True)
class Start:
    """At `time`, the trajectory begins with the `given` state, action, state, ...; with none, from ρ₀."""

    time: Time
    given: tuple[Term, ...] = ()

    @property
    def times(self) -> list[Time]:
        """The steps whose action is given."""
        return [self.time + i for i in range(len(self.given) // 2)]

    def value(self, time: Time, is_action: bool = False) -> Term | None:
        since = time - self.time
        position = 2 * since.offset + is_action
        return self.given[position] if not since.multiples and 0 <= position < len(self.given) else None

    @property
    def is_past(self) -> Time:
        """The first time from which nothing but the state is given."""
        return self.time + len(self.given) // 2


@dataclass
class _Draws:
    """Random choices in the order in which they are made, each with its table of chances."""

    taken: list[Term]
    made: list[tuple[Variable, Term]] = field(default_factory=list)
    # Other chances add up to 1, so a choice that nothing depends on can be left out. These do not.
    weighted: set[Term] = field(default_factory=set)

    def draw(self, letter: str, among: IndexSet, chances: Term) -> Term:
        drawn = fresh(index(f"{letter}_{len(self.made)}", among), self.taken)
        self.made.append((drawn, chances))
        return drawn

    def step(
        self, step: Step, here: Term, chosen: Term | None, reached: Term | None
    ) -> tuple[Term, Term, Term, Term]:
        """A step's state, action, reward and next state, drawing what is not given."""
        chosen = self.draw("a", Actions, step.pi[here]) if chosen is None else chosen
        reached = self.draw("s", States, step.P[here, chosen]) if reached is None else reached
        return here, chosen, step.r[here, chosen], reached

    def with_noise(self, step: Step, drawn: tuple[Term, ...]) -> tuple[Term, Term, Term, Term]:
        """The same step, with a reward drawn in place of its mean."""
        here, chosen, _, reached = drawn
        return (
            here,
            chosen,
            reward_values[self.draw("j", Rewards, step.chances[here, chosen, reached])],
            reached,
        )

    def mean(self, body: Term) -> Term:
        for drawn, chances in reversed(self.made):
            if drawn in body.variables or drawn in self.weighted:
                # What cannot happen does not count, even if the body has no value there. But a condition on
                # a power of P^π would keep a series over time from being summed.
                is_power = any(part.label is Op.MATRIX_POWER for part in chances.walk())
                happens = ALWAYS if is_power or _is_total(body) else ~Equal(chances[drawn], 0)
                body = Sum(drawn, chances[drawn] * body, where=happens)
        return body


def _is_total(term: Term) -> bool:
    if term.label in (Op.DIVIDE, Op.LOG, Op.SQRT):
        return False
    if term.label is Op.POWER and not (term.args[1].label in range(5) or isinstance(term.args[1], Variable)):
        return False
    return all(map(_is_total, (term.unfolded,) if isinstance(term, Call) else term.args))


def local_mean(factors: list[Term], start: Start, chain: Chain, order: Order) -> Term:
    """The mean of a product of local factors and stretches."""
    found = {factor: stretch for factor in factors if (stretch := as_stretch(factor))}
    stretches = [found[x] for x in factors if x in found and order.at_most(found[x].first, found[x].last)]
    factors = [factor for factor in factors if factor not in found]
    words = [word for factor in factors for word in words_in(factor)]
    steps = {word: Time.of(step_of(word)) for word in words}
    mentioned = [*steps.values(), *(time for each in stretches for time in (each.first, each.last + 1))]
    if not all(order.at_most(start.time, time) for time in mentioned):
        return NO_VALUE
    times = _distinct([*start.times, *mentioned], order)

    taken = [*factors, *found, *start.given, *chain.terms, *(time.term for time in times)]
    draws, meanings, weights = _Draws(taken), dict[Term, Term](), list[Term]()
    clock, here, under_way = start.time, start.value(start.time), list[Stretch]()
    for time in times:
        if here is None:
            law = chain.rho if time == clock else chain.rho @ chain.moves(clock, time, order)
            here = draws.draw("s", States, law)
        elif time != clock and under_way:
            here = draws.draw("s", States, _weighted_moves(under_way, clock, time, chain, taken)[here])
            draws.weighted.add(here)
        elif time != clock:
            here = draws.draw("s", States, chain.moves(clock, time, order)[here])
        clock, chosen, reached = time, start.value(time, is_action=True), start.value(time + 1)
        now = [word for word in words if not order.compare(steps[word], time)]
        under_way = [x for x in stretches if order.at_most(x.first, time) and order.at_most(time, x.last)]
        if chosen is None and not under_way and all(word.label is state for word in now):
            meanings |= dict.fromkeys(now, here)
            continue
        step = chain.at(time, order)
        drawn = draws.step(step, here, chosen, reached)
        # A reward may depend on where the step leads, so its mean is enough only if nothing follows.
        paid = [word for word in now if word.label is reward]
        mean_is_enough = len(paid) == 1 and paid[0] in factors and time == times[-1] and reached is None
        if (paid and not mean_is_enough) or any(each.has_reward for each in under_way):
            drawn = draws.with_noise(step, drawn)
        meanings |= {word: drawn[(state, action, reward).index(word.label)] for word in now}
        weights += [each.at(time, drawn) for each in under_way]
        clock, here = time + 1, drawn[-1]
    return draws.mean(product([*weights, product(factors).substitute(meanings)]))


def _distinct(times: list[Time], order: Order) -> list[Time]:
    kept: list[Time] = []
    for time in order.sorted(times):
        if not kept or order.compare(kept[-1], time):
            kept.append(time)
    if len(kept) > _MOST_STEPS:
        raise Intractable(f"it depends on more than {_MOST_STEPS} steps at once")
    return kept


def _weighted_moves(
    stretches: list[Stretch], start: Time, end: Time, chain: Chain, taken: list[Term]
) -> Term:
    """Like `chain.moves` after the first step, with each path weighted by its factors of the stretches."""
    i, so_far = fresh(Variable("i", INTEGER), taken), fresh(Variable("M", REAL.over(States, States)), taken)
    here, reached = fresh(index("x", States), taken), fresh(index("y", States), taken)
    time, draws = start + Time.of(i), _Draws(taken)
    step = chain.at(time, Order()) if chain.is_episodic else chain.later
    drawn = draws.step(step, here, None, reached)
    chance = step.P[here, drawn[1], reached]
    if any(each.has_reward for each in stretches):
        drawn = draws.with_noise(step, drawn)
    weight = product([each.at(time, drawn) for each in stretches])
    one_step = Table((here, reached), draws.mean(If(Equal(chance, 0), 0, chance * weight)))
    return Iterate(so_far, i, identity(), (end - start).term, so_far @ one_step)
