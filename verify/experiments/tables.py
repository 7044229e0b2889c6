"""An arbitrary bandit algorithm, as a table from histories to arms."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from theorems.language import REAL, IndexSet, Variable
from theorems.vocabulary.bandits import values
from theorems.vocabulary.common import Arms, K, T
from theorems.vocabulary.probability import Atoms
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array
from verify.experiments.base import combinations, distribution
from verify.experiments.laws import Laws
from verify.experiments.play import Play, Rewards

Situations = IndexSet("situations", "situations")
rule = Variable("rule", REAL.over(Situations, Arms))


class TablePlay(Play):
    """A law of the arm for each situation: a history and, if they are foreseen, the coming rewards."""

    def __init__(self, laws: Laws, rewards: Rewards) -> None:
        super().__init__("table", laws, None, rewards)
        self._peeks = rewards is Rewards.FORESEEN
        self.words = (
            f"bandits under {'clairvoyant' if self._peeks else 'arbitrary history-dependent'} algorithms"
        )
        self.conditions += distribution(rule)
        self.ladders = {
            Atoms.size: laws.atoms[2:5] or (2,),
            K.name: (1, 2, 2, 2, 3, 4),
            T.name: (1, 2, 3, 4, 5),
        }

    def _seen(self, sizes: Sizes) -> int:
        return int(sizes[Atoms.size] ** sizes[K.name]) if self._peeks else 1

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
                for sight in combinations(atoms, arms * self._peeks).tolist():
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
