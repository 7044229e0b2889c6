"""Bandits under a named algorithm: enumerated over a few rounds, and simulated over many."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

import numerics
from theorems.language import Variable
from theorems.vocabulary.bandits import chances, exploration, means, values
from theorems.vocabulary.common import Arms, K, T
from theorems.vocabulary.probability import Atoms
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.evaluation.scalars import ZERO
from verify.experiments.algorithms import EPSILON_GREEDY, GREEDY, THOMPSON, UNIFORM, NamedAlgorithm
from verify.experiments.arms import Clock
from verify.experiments.base import Landmark, a_chance, as_laws, combinations, joint_law
from verify.experiments.laws import Draws
from verify.experiments.play import Play, Rewards

_ROUNDS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 128, 2048)
# Two arms, each as its lower value and its chance of paying 1 instead.
_TEXTBOOK_ARMS = (((0, 1), (0, 0)), ((0, 0.75), (0.25, 0)), ((0, 0.9), (0, 0.1)), ((0, 0.7), (0, 0.3)))


class NamedPlay(Play):
    """With `is_assumed`, the claim is about this algorithm alone, and is followed for longer."""

    def __init__(
        self, algorithm: NamedAlgorithm, draws: Draws, clock: Clock | None, rewards: Rewards, is_assumed: bool
    ) -> None:
        laws = replace(draws, are_bernoulli=algorithm is THOMPSON).free()
        super().__init__(algorithm.name, laws, clock, rewards)
        self.algorithm, self.words = algorithm, f"bandits under {algorithm.words}"
        self._claim, self._far = draws.claim, _ROUNDS[-1 if is_assumed else -2]
        self.can_draw = not rewards
        self.ladders = {
            Atoms.size: laws.atoms[2:5] or (2,),
            K.name: (1, 2, 2, 2, 3, 3, 4, 8) if is_assumed else (2, 2, 2, 3, 4),
            T.name: _ROUNDS,
        }
        # An algorithm sees one arm a round, coupled or not. ε-greedy has the other two as its extremes.
        if rewards is Rewards.COUPLED or (algorithm in (GREEDY, UNIFORM) and not is_assumed):
            self.ladders = {Atoms.size: (2,), K.name: (2,), T.name: _ROUNDS[:3]}
        if algorithm is EPSILON_GREEDY:
            self.conditions += a_chance(exploration)

    def _twin(self, batch: Batch, axes: int) -> numerics.Algorithm:
        """For states with this many axes after the instance's."""
        rate = np.nan_to_num(batch.values.get(exploration, np.zeros(1))).clip(0, 1)
        return self.algorithm.twin(rate.reshape(-1, *[1] * axes))

    def policy(self, t: int, counts: Array, batch: Batch, reached: Array) -> Array:
        paid = batch.values[values]
        pulled, sums = (
            counts.sum(axis=-1),
            np.einsum("skj,bkj->bsk", counts.astype(paid.dtype), _finite(paid)),
        )
        if paid.dtype == float:
            return self._twin(batch, 1).probabilities(t, pulled, sums)[:, :, None]
        law, epsilon = np.full(sums.shape, ZERO), batch.values.get(exploration, [ZERO])[0]
        for state in np.flatnonzero(reached):
            law[0, state] = self.algorithm.exact(t, pulled[state].tolist(), sums[0, state], epsilon)
        return law[:, :, None]

    def draw(self, batch: Batch, runs: int, rng: np.random.Generator) -> Array:
        arms = _finite(batch.values[values]), as_laws(batch.values[chances])
        rounds = self.rounds(batch.sizes)
        result = numerics.simulate(self._twin(batch, 0), *arms, rounds, runs, rng, not self.clock)
        if result.arms is None or result.atoms is None:
            return result.counts.reshape(batch.count, runs, -1)
        return result.arms * batch.sizes[Atoms.size] + result.atoms

    def landmarks(self) -> list[Landmark]:
        """A clearly better arm and many rounds, where a logarithm parts from a straight line."""
        if not (self.clock and self._goes_far):
            return []
        low, chance = np.moveaxis(np.array(_TEXTBOOK_ARMS, dtype=float), -1, 0)
        given: Mapping[Variable, Array] = {
            values: np.stack([low, np.ones_like(low)], axis=-1),
            chances: np.stack([1 - chance, chance], axis=-1),
            means: low + chance * (1 - low),
            **{v: np.full(len(low), 2.0) for v in self._claim.variables if v.type.within == Arms},
        }
        return [Landmark({Atoms.size: 2, K.name: 2, T.name: self._far}, len(low), given)]

    @property
    def _goes_far(self) -> bool:
        return self.can_draw

    def story(self, batch: Batch) -> list[str]:
        rate = f" with ε = {batch.values[exploration][0]}" if self.algorithm is EPSILON_GREEDY else ""
        return [*super().story(batch), f"The algorithm is {self.algorithm.words}{rate}."]


class FrozenPlay(NamedPlay):
    """A deterministic algorithm on rewards that repeat. Each set of rewards gives one run, however long."""

    _goes_far = True

    def outcome_count(self, sizes: Sizes) -> int:
        return self.sets_of_rewards(sizes)

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return (1000 + 6 * sizes[K.name] * self.outcome_count(sizes)) * self.rounds(sizes)

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        arms, atoms, rounds = batch.sizes[K.name], batch.sizes[Atoms.size], self.rounds(batch.sizes)
        sets, weights = combinations(atoms, arms), joint_law(as_laws(batch.values[chances]))
        paid = _finite(batch.values[values])[:, np.arange(arms), sets]
        if paid.dtype == float:
            sure = paid[..., None], np.ones((*paid.shape, 1))
            pulls = numerics.simulate(self._twin(batch, 1), *sure, rounds, 1, 0).pulls[:, :, 0]
        else:
            runs = zip(paid[0], weights[0], strict=True)
            pulls = np.array([[self._run(rewards, rounds if weight else 0) for rewards, weight in runs]])
        counts = pulls[..., None] * (sets[..., None] == np.arange(atoms))
        return weights, counts.reshape(*counts.shape[:2], -1)

    def _run(self, rewards: Array, rounds: int) -> list[int]:
        pulls = [0] * len(rewards)
        for t in range(1, rounds + 1):
            law = self.algorithm.exact(t, pulls, (rewards * pulls).tolist(), ZERO)
            pulls[law.index(max(law))] += 1
        return pulls


class Streaks(FrozenPlay):
    """Fresh rewards can repeat by chance, so a claim about every run must hold on these runs too."""

    def __init__(self, algorithm: NamedAlgorithm, draws: Draws, clock: Clock) -> None:
        super().__init__(algorithm, draws, clock, Rewards.COPIES, is_assumed=True)
        self.name, self.relaxes, self.rewards = f"{algorithm.name}/streak", (), Rewards.FRESH

    def outcome_count(self, sizes: Sizes) -> int:
        return int(sizes[Atoms.size] ** sizes[K.name])

    def story(self, batch: Batch) -> list[str]:
        return [*super().story(batch), "In this run, each arm happens to pay the same in every round."]


def _finite(paid: Array) -> Array:
    """The search discards an instance with a value that is no number, but only after playing it."""
    return np.nan_to_num(paid, posinf=0, neginf=0) if paid.dtype == float else paid
