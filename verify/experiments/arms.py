"""A bandit's arms, and the exact law of its play, round by round."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from theorems.language import Equal, Sum, Table, Term, Variable, index
from theorems.vocabulary.bandits import arm, chosen, means, offered, pulls, received, total_reward
from theorems.vocabulary.common import Arms, K, T
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.base import (
    Atoms,
    Experiment,
    a_chance,
    combinations,
    coupling,
    distribution,
    joint_law,
    law_in_words,
    law_variables,
    repeat_chance,
    sometimes,
)

values, chances = law_variables(Arms)
later_chances = Variable("later_chances", chances.type)


class Play(Experiment):
    """Any algorithm on finite-valued arms. A move is an arm and which of its values it paid.

    With `paths`, a record lists the move of each round. Otherwise it counts each move, and histories
    with the same counts are merged.
    """

    def __init__(self, paths: bool, relaxes: list[str]) -> None:
        self.paths, self.relaxes = paths, relaxes
        self.supplies = (chosen, received) if paths else (pulls, total_reward)
        self.support = {offered: values}
        j = index("j", Atoms)
        self.conditions = (
            *distribution(chances),
            Equal(means, Table(arm, Sum(j, chances[arm, j] * values[arm, j]))),
        )
        for name, conditions in (
            ("independence", a_chance(repeat_chance)),
            ("independent-arms", a_chance(coupling)),
            ("fixed-means", distribution(later_chances)),
        ):
            self.conditions += conditions if name in relaxes else ()

    def policy(self, t: int, counts: Array, batch: Batch, reached: Array) -> Array:
        """The law of the arm: (batch, states, seen, K), where `seen` is 1 or has each set of rewards."""
        raise NotImplementedError

    def outcome_count(self, sizes: Sizes) -> int:
        moves, rounds = sizes[K.name] * sizes[Atoms.size], sizes[T.name]
        return int(moves**rounds) if self.paths else comb(rounds + moves - 1, moves - 1)

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        arms, atoms, rounds = sizes[K.name], sizes[Atoms.size], sizes[T.name]
        if drawn:
            return 6 * arms * rounds
        worlds = atoms**arms if {"independence", "nonanticipation"} & set(self.relaxes) else 1
        return int(self.outcome_count(sizes) * (arms * atoms + rounds) * 4 * worlds + atoms**arms * arms)

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        arms, atoms, rounds = batch.sizes[K.name], batch.sizes[Atoms.size], batch.sizes[T.name]
        # pays[v, a, j] says that in the v-th set of rewards, arm a pays its j-th value.
        pays = numbers.integers(combinations(atoms, arms)[..., None] == np.arange(atoms))
        weights, first_law, later_law = self._worlds(batch, numbers)
        weights = weights[:, :, None]
        for t in range(1, rounds + 1):
            step = _step(arms * atoms, t, self.paths)
            law = first_law if t == 1 else later_law
            policy = self.policy(
                t, step.counts.reshape(-1, arms, atoms), batch, np.asarray((weights > 0).any(axis=(0, 1)))
            )
            if policy.shape[2] == 1:
                moves = policy[:, None, :, 0, :, None] * np.tensordot(law, pays, 1)[:, :, None]
            else:
                moves = np.einsum("bwv,bsva,vaj->bwsaj", law, policy, pays)
            flow = weights[..., None] * moves.reshape(*moves.shape[:3], -1)
            weights = numbers.integers(np.zeros((*flow.shape[:2], len(step.after))))
            for move, children in enumerate(step.children.T):
                weights[..., children] += flow[..., move]
        records = combinations(arms * atoms, rounds) if self.paths else step.after
        return weights.sum(axis=1), records[None]

    def _worlds(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array, Array]:
        """Each world's weight, and its law over sets of rewards in round 1 and in the later rounds.

        In world 0 every round is drawn afresh. In each other, one set of rewards comes for ever.
        """
        first, later = (
            joint_law(batch.values.get(name, batch.values[chances]), batch.values.get(coupling))[:, None]
            for name in (chances, later_chances)
        )
        if repeat_chance not in batch.values:
            return numbers.integers(np.ones((batch.count, 1))), first, later
        chance, sets = batch.values[repeat_chance][:, None], first.shape[-1]
        frozen = np.broadcast_to(numbers.integers(np.eye(sets)), (batch.count, sets, sets))
        weights = np.concatenate([1 - chance, chance * first[:, 0]], axis=1)
        return weights, np.concatenate([first, frozen], axis=1), np.concatenate([later, frozen], axis=1)

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        paid, atoms = batch.values[values].reshape(batch.count, 1, -1), batch.sizes[Atoms.size]
        if self.paths:
            return {
                chosen: numbers.integers(records // atoms + 1),
                received: np.take_along_axis(paid, records, -1),
            }
        return {
            pulls: numbers.integers(records.reshape(*records.shape[:2], -1, atoms).sum(axis=-1)),
            total_reward: (numbers.integers(records) @ paid.swapaxes(1, 2))[..., 0],
        }

    def extremes(self, batch: Batch) -> Mapping[Term, tuple[Any, Any]]:
        low, high, rounds = batch.values[values].min(), batch.values[values].max(), batch.sizes[T.name]
        if self.paths:
            return {chosen: (1, batch.sizes[K.name]), received: (low, high)}
        return {pulls: (0, rounds), total_reward: (rounds * low, rounds * high)}

    def story(self, batch: Batch) -> list[str]:
        lines = []
        for position, paid in enumerate(batch.values[values][0]):
            first, later = (
                law_in_words(paid, batch.values.get(name, batch.values[chances])[0, position])
                for name in (chances, later_chances)
            )
            change = f" in round 1, and then {later}" if later != first else ""
            lines.append(f"The reward of arm {position + 1} is {first}{change}.")
        if repeat_chance in batch.values:
            lines += sometimes(batch, repeat_chance, "each arm pays the same in every round as in the first")
        if coupling in batch.values:
            lines += sometimes(batch, coupling, "one uniform number decides all the arms' rewards in a round")
        return lines


@dataclass(frozen=True)
class _Step:
    """The states before a round and after it, as counts of moves, and where each move leads from each."""

    counts: Array
    after: Array
    children: Array


@lru_cache(maxsize=512)
def _step(moves: int, t: int, paths: bool) -> _Step:
    counts = np.zeros((1, moves), dtype=int) if t == 1 else _step(moves, t - 1, paths).after
    after = (counts[:, None] + np.eye(moves, dtype=int)).reshape(-1, moves)
    children = np.arange(len(after))
    if not paths:
        after, children = np.unique(after, axis=0, return_inverse=True)
    return _Step(counts, after, children.reshape(-1, moves))
