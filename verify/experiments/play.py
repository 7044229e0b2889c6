"""The exact law of a bandit's play, round by round."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from math import comb

import numpy as np

from theorems.language import Variable
from theorems.vocabulary.bandits import chances, values
from theorems.vocabulary.common import K
from theorems.vocabulary.probability import Atoms
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.arms import Bandit, Clock
from verify.experiments.base import as_laws, combinations, distribution, joint_law, law_in_words
from verify.experiments.laws import Laws

later_chances = Variable("later_chances", chances.type)


class Rewards(StrEnum):
    """How the rewards arise, and what the algorithm sees of them."""

    FRESH = ""
    COPIES = "copies"
    DRIFTING = "drifting"
    COUPLED = "coupled"
    FORESEEN = "foreseen"


RELAXED = {
    Rewards.COPIES: "independence",
    Rewards.DRIFTING: "fixed-means",
    Rewards.COUPLED: "independent-arms",
    Rewards.FORESEEN: "nonanticipation",
}
_TOLD = {
    Rewards.COPIES: ["Each arm pays the same in every round as in the first."],
    Rewards.COUPLED: ["One uniform number decides all the arms' rewards in a round."],
}


class Play(Bandit):
    """Any algorithm, by dynamic programming. With a clock, histories with the same counts are merged."""

    def __init__(self, name: str, laws: Laws, clock: Clock | None, rewards: Rewards) -> None:
        super().__init__(laws, clock)
        self.rewards, self.name = rewards, "/".join(filter(None, (name, rewards)))
        self.relaxes = (RELAXED[rewards],) if rewards else ()
        if rewards is Rewards.DRIFTING:
            self.conditions += distribution(later_chances)

    def policy(self, t: int, counts: Array, batch: Batch, reached: Array) -> Array:
        """The law of the arm: (batch, states, seen, K), where `seen` is 1 or has each set of rewards."""
        raise NotImplementedError

    def outcome_count(self, sizes: Sizes) -> int:
        moves, rounds = sizes[K.name] * sizes[Atoms.size], self.rounds(sizes)
        return comb(rounds + moves - 1, rounds) if self.clock else int(moves**rounds)

    def sets_of_rewards(self, sizes: Sizes) -> int:
        """How many the computation must tell apart."""
        is_by_arm = self.rewards in (Rewards.FRESH, Rewards.DRIFTING)
        return 1 if is_by_arm else int(sizes[Atoms.size] ** sizes[K.name])

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        arms, atoms, rounds = sizes[K.name], sizes[Atoms.size], self.rounds(sizes)
        if drawn:
            return 3 * arms * rounds
        states = self.outcome_count(sizes) * self.sets_of_rewards(sizes)
        # Each round takes its time, however few the states.
        return 4 * states * (arms * atoms + rounds) + 64 * rounds**2

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        arms, atoms, rounds = batch.sizes[K.name], batch.sizes[Atoms.size], self.rounds(batch.sizes)
        # A world is one set of rewards that comes for ever. Fresh rewards have a single world.
        weights = numbers.integers(np.ones((batch.count, 1, 1)))
        if self.rewards is Rewards.COPIES:
            weights = joint_law(as_laws(batch.values[chances]))[:, :, None]
        for t in range(1, rounds + 1):
            step = _step(arms * atoms, t, merged=bool(self.clock))
            reached = np.asarray((weights > 0).any(axis=(0, 1)))
            policy = self.policy(t, step.counts.reshape(-1, arms, atoms), batch, reached)
            moves = self._moves(t, policy, batch, numbers)
            flow = weights[..., None] * moves.reshape(*moves.shape[:3], -1)
            weights = numbers.integers(np.zeros((*flow.shape[:2], len(step.after))))
            for move, children in enumerate(step.children.T):
                weights[..., children] += flow[..., move]
        records = step.after if self.clock else combinations(arms * atoms, rounds)
        return weights.sum(axis=1), records[None]

    def _moves(self, t: int, policy: Array, batch: Batch, numbers: Numbers) -> Array:
        """The law of a round's move: (batch, worlds, states, K, atoms)."""
        law = as_laws(batch.values[later_chances if t > 1 and self.rewards is Rewards.DRIFTING else chances])
        if self.sets_of_rewards(batch.sizes) == 1:
            return np.asarray(policy[:, None, :, 0, :, None] * law[:, None, None])
        # pays[v, a, j] says that in the v-th set of rewards, arm a pays its j-th value.
        pays = numbers.integers(
            combinations(law.shape[2], law.shape[1])[..., None] == np.arange(law.shape[2])
        )
        if self.rewards is Rewards.COPIES:
            return np.asarray(policy[:, None, :, 0, :, None] * pays[:, None])
        sets = joint_law(law, self.rewards is Rewards.COUPLED)
        seen = (sets[:, None, :, None] * policy)[..., None] * pays
        return np.asarray(seen.sum(axis=2)[:, None])

    def story(self, batch: Batch) -> list[str]:
        lines = [*super().story(batch), *_TOLD.get(self.rewards, [])]
        if self.rewards is Rewards.DRIFTING:
            laws = map(law_in_words, batch.values[values][0], batch.values[later_chances][0])
            lines += [f"From round 2 on, that of arm {a} is {law}." for a, law in enumerate(laws, 1)]
        return lines


@dataclass(frozen=True)
class _Step:
    """The states before a round and after it, as counts of moves, and where each move leads from each."""

    counts: Array
    after: Array
    children: Array


@lru_cache(maxsize=1024)
def _step(moves: int, t: int, merged: bool) -> _Step:
    counts = np.zeros((1, moves), dtype=int) if t == 1 else _step(moves, t - 1, merged).after
    after = (counts[:, None] + np.eye(moves, dtype=int)).reshape(-1, moves)
    children = np.arange(len(after))
    if merged:
        after, children = np.unique(after, axis=0, return_inverse=True)
    return _Step(counts, after, children.reshape(-1, moves))
