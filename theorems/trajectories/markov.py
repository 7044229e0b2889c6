"""The mean of a function of a few steps: a sum over what happens in them, weighted by its chance."""

from dataclasses import dataclass, field

from theorems.language import Equal, IndexSet, Sum, Term, Variable, index
from theorems.language.binders import ALWAYS
from theorems.language.operators import Op
from theorems.language.symbols import Call
from theorems.trajectories.chain import Chain
from theorems.trajectories.sums import product
from theorems.trajectories.times import Order, Time
from theorems.trajectories.words import NO_VALUE, Intractable, action, fresh, reward, state, step_of, words_in
from theorems.vocabulary.common import Actions, States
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

    def draw(self, letter: str, among: IndexSet, chances: Term) -> Term:
        drawn = fresh(index(f"{letter}_{len(self.made)}", among), self.taken)
        self.made.append((drawn, chances))
        return drawn

    def mean(self, body: Term) -> Term:
        for drawn, chances in reversed(self.made):
            if drawn in body.variables:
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
    """The mean of a product of local factors."""
    words = [word for factor in factors for word in words_in(factor)]
    steps = {word: Time.of(step_of(word)) for word in words}
    if not all(order.at_most(start.time, time) for time in steps.values()):
        return NO_VALUE
    times: list[Time] = []
    for time in order.sorted([*start.times, *steps.values()]):
        if not times or order.compare(times[-1], time):
            times.append(time)
    if len(times) > _MOST_STEPS:
        raise Intractable(f"it depends on more than {_MOST_STEPS} steps at once")

    draws = _Draws([*factors, *start.given, *chain.terms, *(time.term for time in times)])
    meanings: dict[Term, Term] = {}
    clock, here = start.time, start.value(start.time)
    for time in times:
        if here is None:
            law = chain.rho if time == clock else chain.rho @ chain.moves(clock, time, order)
            here = draws.draw("s", States, law)
        elif time != clock:
            here = draws.draw("s", States, chain.moves(clock, time, order)[here])
        clock = time
        now = [word for word in words if not order.compare(steps[word], time)]
        meanings |= {word: here for word in now if word.label is state}
        chosen = start.value(time, is_action=True)
        if chosen is None and all(word.label is state for word in now):
            continue
        step = chain.at(time, order)
        chosen = draws.draw("a", Actions, step.pi[here]) if chosen is None else chosen
        meanings |= {word: chosen for word in now if word.label is action}
        reached = start.value(time + 1)
        reached = draws.draw("s", States, step.P[here, chosen]) if reached is None else reached
        paid = [word for word in now if word.label is reward]
        if len(paid) == 1 and paid[0] in factors and time == times[-1] and start.value(time + 1) is None:
            # Only here is its mean enough: a reward may depend on where the step leads.
            meanings[paid[0]] = step.r[here, chosen]
        elif paid:
            which = draws.draw("j", Rewards, step.chances[here, chosen, reached])
            meanings |= dict.fromkeys(paid, reward_values[which])
        clock, here = time + 1, reached
    return draws.mean(product(factors).substitute(meanings))
