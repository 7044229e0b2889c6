"""The tables that govern a trajectory at each time."""

from dataclasses import dataclass, replace

from theorems.language import INTEGER, Iterate, Term, Variable
from theorems.trajectories.times import Order, Time
from theorems.trajectories.words import Intractable, fresh
from theorems.vocabulary import episodic, mdp
from theorems.vocabulary.common import Stages
from theorems.vocabulary.mdp import policy_transitions
from theorems.vocabulary.norms import identity, rows_sum_to_one
from theorems.vocabulary.rewards import has_mean, later_chances, reward_chances, stage_reward_chances

_CHANCES: dict[tuple[Term, Term], Term] = {
    (mdp.P, mdp.r): reward_chances,
    (mdp.P_later, mdp.r_later): later_chances,
    (episodic.P, episodic.r): stage_reward_chances,
}


@dataclass(frozen=True)
class Step:
    """A model and a policy. With a `stage`, each of their tables has one part for every stage."""

    model: tuple[Term, Term]
    policy: Term
    stage: Term | None = None

    def _now(self, table: Term) -> Term:
        return table if self.stage is None else table[self.stage]

    @property
    def P(self) -> Term:
        return self._now(self.model[0])

    @property
    def r(self) -> Term:
        return self._now(self.model[1])

    @property
    def pi(self) -> Term:
        return self._now(self.policy)

    @property
    def chances(self) -> Term:
        if self.model not in _CHANCES:
            raise Intractable(f"it depends on the law of a reward, and {self.model[1]} is only its mean")
        return self._now(_CHANCES[self.model])

    @property
    def moves(self) -> Term:
        return policy_transitions(self.P, self.pi)


@dataclass(frozen=True)
class Chain:
    """The first step follows `first`, and all others `later`. As a rule the two are the same."""

    first: Step
    later: Step
    gamma: Term
    rho: Term

    @property
    def is_episodic(self) -> bool:
        return self.first.model[0].type.axes[0] == Stages

    @property
    def begins(self) -> Time:
        return Time(int(self.is_episodic))

    @property
    def settles(self) -> Time:
        """From this time on, every step of a discounted chain is alike."""
        return Time(int(self.first != self.later))

    @property
    def terms(self) -> tuple[Term, ...]:
        steps = (self.first, self.later)
        return (*(table for step in steps for table in (*step.model, step.policy)), self.gamma, self.rho)

    def at(self, time: Time, order: Order) -> Step:
        if self.is_episodic:
            return replace(self.first, stage=time.term)
        return self.later if self.first == self.later or order.at_most(self.settles, time) else self.first

    def moves(self, start: Time, end: Time, order: Order) -> Term:
        """The matrix of Pr(S_end = s' | S_start = s)."""
        count, step = end - start, self.at(start, order)
        if count == Time(1):
            return step.moves
        if self.is_episodic:
            taken = (*self.terms, start.term)
            so_far, i = fresh(Variable("M", step.moves.type), taken), fresh(Variable("i", INTEGER), taken)
            onwards = self.at(start + Time.of(i), order).moves
            return Iterate(so_far, i, identity(), count.term, so_far @ onwards)
        if step != self.later and order.at_most(Time(1), count):
            return step.moves @ self.later.moves ** (count - 1).term
        return step.moves**count.term

    def laws(self, used: Term) -> list[Term]:
        """That the tables which `used` draws from are laws. Otherwise there is no trajectory."""
        steps, free = dict.fromkeys((self.first, self.later)), set(used.variables)
        laws = [self.rho, *(x for step in steps for x in (step.model[0], step.policy))]
        means = []
        for step in steps:
            if (chances := _CHANCES.get(step.model)) in free:
                laws.append(chances)
                means.append(has_mean(step.model[0], chances, step.model[1]))
        drawn = [x for x in dict.fromkeys(laws) if isinstance(x, Variable) and x in free]
        return [*(each for x in drawn for each in (x >= 0, rows_sum_to_one(x))), *means]
