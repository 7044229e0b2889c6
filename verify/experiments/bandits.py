"""Who plays the bandit: a named algorithm, or any table from histories to arms."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

import numerics
from theorems.claim import Claim
from theorems.language import REAL, Equal, IndexSet, Table, Variable, index
from theorems.vocabulary.bandits import arm, chosen, means, offered, pulls, received, total_reward
from theorems.vocabulary.common import Arms, K, T
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array
from verify.evaluation.scalars import ZERO
from verify.experiments.algorithms import ALGORITHMS, EPSILON_GREEDY, THOMPSON, NamedAlgorithm, exploration
from verify.experiments.arms import Play, chances, values
from verify.experiments.base import Atoms, Experiment, a_chance, combinations, distribution, needs_paths

Situations = IndexSet("situations", "situations")
rule = Variable("rule", REAL.over(Situations, Arms))

_ROUNDS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 128, 256, 1024)


def played(claim: Claim) -> list[Experiment]:
    if not {chosen, received, offered, means} & set(claim.variables):
        return []
    paths = needs_paths(claim, [chosen, received], [pulls, total_reward])
    of_arms = [name for name in ("independence", "fixed-means", "independent-arms") if claim.drops(name)]
    peeks = ["nonanticipation"] if claim.drops("nonanticipation") else []
    return [TablePlay([*of_arms, *peeks]), *(NamedPlay(each, paths, of_arms) for each in ALGORITHMS)]


class NamedPlay(Play):
    def __init__(self, algorithm: NamedAlgorithm, paths: bool, relaxes: list[str]) -> None:
        super().__init__(paths, relaxes)
        self.algorithm, self.name, self.words = algorithm, algorithm.name, f"bandits under {algorithm.words}"
        self.can_draw = not relaxes
        self.ladders = {Atoms.size: (2, 2, 3), K.name: (1, 2, 2, 2, 3, 3, 4, 8), T.name: _ROUNDS}
        if algorithm is EPSILON_GREEDY:
            self.conditions += a_chance(exploration)
        if algorithm is THOMPSON:
            j = index("j", Atoms)
            self.conditions += (Equal(values, Table((arm, j), j)),)
            self.ladders = {**self.ladders, Atoms.size: (2,)}

    def policy(self, t: int, counts: Array, batch: Batch, reached: Array) -> Array:
        paid = batch.values[values]
        pulled, sums = counts.sum(axis=-1), np.einsum("skj,bkj->bsk", counts.astype(paid.dtype), paid)
        if paid.dtype == float:
            twin = self.algorithm.twin(batch.values.get(exploration, np.zeros(1))[:, None])
            return twin.probabilities(t, pulled, sums)[:, :, None]
        law, epsilon = np.full(sums.shape, ZERO), batch.values.get(exploration, [ZERO])[0]
        for state in np.flatnonzero(reached):
            law[0, state] = self.algorithm.exact(t, pulled[state].tolist(), sums[0, state], epsilon)
        return law[:, :, None]

    def draw(self, batch: Batch, runs: int, rng: np.random.Generator) -> Array:
        twin, rounds = self.algorithm.twin(batch.values.get(exploration, np.zeros(1))), batch.sizes[T.name]
        result = numerics.simulate(
            twin, batch.values[values], batch.values[chances], rounds, runs, rng, self.paths
        )
        if result.arms is None or result.atoms is None:
            return result.counts.reshape(batch.count, runs, -1)
        return result.arms * batch.sizes[Atoms.size] + result.atoms

    def story(self, batch: Batch) -> list[str]:
        rate = f" with ε = {batch.values[exploration][0]}" if exploration in batch.values else ""
        return [*super().story(batch), f"The algorithm is {self.algorithm.words}{rate}."]


class TablePlay(Play):
    """An arbitrary randomised algorithm: a law of the arm for each situation.

    A situation is a history and, without nonanticipation, what every arm is about to pay.
    """

    name = "table"

    def __init__(self, relaxes: list[str]) -> None:
        super().__init__(True, relaxes)
        self.peeks = "nonanticipation" in relaxes
        self.words = (
            f"bandits under {'clairvoyant' if self.peeks else 'arbitrary history-dependent'} algorithms"
        )
        self.conditions += distribution(rule)
        self.ladders = {Atoms.size: (2, 2, 3), K.name: (1, 2, 2, 2, 3, 4), T.name: (1, 2, 3, 4, 5)}

    def _seen(self, sizes: Sizes) -> int:
        return int(sizes[Atoms.size] ** sizes[K.name]) if self.peeks else 1

    def _situations_before(self, t: int, sizes: Sizes) -> int:
        moves = sizes[K.name] * sizes[Atoms.size]
        return self._seen(sizes) * int(sum(moves**length for length in range(t - 1)))

    def derived_sizes(self, sizes: Sizes) -> Sizes:
        return {Situations.size: self._situations_before(sizes[T.name] + 1, sizes)}

    def policy(self, t: int, counts: Array, batch: Batch, reached: Array) -> Array:
        first, last = (self._situations_before(each, batch.sizes) for each in (t, t + 1))
        return batch.values[rule][:, first:last].reshape(
            batch.count, len(counts), self._seen(batch.sizes), -1
        )

    def _rows(self, batch: Batch) -> Iterator[tuple[list[tuple[int, int]], list[int], Array]]:
        """Each situation's history of (arm, value), the values in sight, and its law. All count from 0."""
        arms, atoms = batch.sizes[K.name], batch.sizes[Atoms.size]
        laws = iter(batch.values[rule][0])
        for length in range(batch.sizes[T.name]):
            for moves in combinations(arms * atoms, length).tolist():
                for sight in combinations(atoms, arms * self.peeks).tolist():
                    yield [divmod(move, atoms) for move in moves], sight, next(laws)

    def written(self, batch: Batch) -> dict[str, Any]:
        rows = [
            {"history": [[a + 1, j] for a, j in history], "sees": sight, "chances": list(map(str, law))}
            for history, sight, law in self._rows(batch)
        ]
        return {rule.name: rows}

    def parsed(self, stored: Mapping[str, Any], sizes: Sizes) -> dict[Variable, Any]:
        rows = sorted(stored[rule.name], key=lambda row: (len(row["history"]), row["history"], row["sees"]))
        return {rule: [row["chances"] for row in rows]}

    def story(self, batch: Batch) -> list[str]:
        lines, paid = super().story(batch), batch.values[values][0]
        if batch.sizes[K.name] == 1:
            return lines
        possible: set[tuple[tuple[int, int], ...]] = {()}
        for history, sight, law in self._rows(batch):
            if tuple(history) in possible:
                possible |= {(*history, (a, j)) for a, j in np.ndindex(paid.shape) if law[a] > 0}
                when = [f"In round {len(history) + 1}"]
                if history:
                    when.append("after " + " and ".join(f"arm {a + 1} paid {paid[a, j]}" for a, j in history))
                if sight:
                    when.append(
                        f"seeing the rewards ({', '.join(str(paid[a, j]) for a, j in enumerate(sight))})"
                    )
                picks = [
                    f"arm {a + 1}" + (f" (chance {p})" if p < 1 else "") for a, p in enumerate(law) if p > 0
                ]
                lines.append(f"{', '.join(when)}, the algorithm pulls {' or '.join(picks)}.")
        return lines
