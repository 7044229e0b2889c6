"""Algorithms that distort the record of one two-valued arm, and spend their other rounds on a sure one."""

import numpy as np

from theorems.language import Equal, size
from theorems.vocabulary.bandits import chances, values
from theorems.vocabulary.common import Arms, K, T
from theorems.vocabulary.probability import Atoms
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.arms import Bandit, Clock
from verify.experiments.base import Landmark, as_laws
from verify.experiments.laws import Draws, first_chances
from verify.experiments.stopping import HORIZONS, Aim, Stopping


class _OneWatched(Bandit):
    def __init__(self, draws: Draws, clock: Clock) -> None:
        super().__init__(draws.lone(), clock)
        self.claim = draws.claim
        self.conditions += (Equal(size(Atoms), 2), K >= 2)
        self.ladders = {Atoms.size: (2,), K.name: (2,), T.name: HORIZONS}

    def coin(self, batch: Batch) -> Array:
        return as_laws(batch.values[chances][:, 0])

    def recorded(self, counts: Array, batch: Batch) -> Array:
        records = np.zeros((*counts.shape[:2], 2 * batch.sizes[K.name]), dtype=int)
        records[..., :2], records[..., 2] = counts, self.rounds(batch.sizes) - counts.sum(axis=-1)
        return records


class Switching(_OneWatched, Stopping):
    """Pull arm 1 until a stopping rule says no more, and arm 2 from then on."""

    words = "bandits under an algorithm that abandons an arm"

    def __init__(self, draws: Draws, clock: Clock, aim: Aim) -> None:
        super().__init__(draws, clock)
        self.aim, self.name = aim, f"switching-{aim.name}"

    def horizon(self, sizes: Sizes) -> int:
        return self.rounds(sizes)

    def landmarks(self) -> list[Landmark]:
        given = {first_chances: np.full(2, 0.5), values: np.array([[0.0, 1], [0, 1]])}
        given |= {v: np.ones(()) for v in self.claim.variables if v.type.within == Arms}
        return self.fair_coins(T, given)[:1]

    def results(self, batch: Batch) -> list[str]:
        return [str(x) for x in batch.values[values].flat[:2]]

    def story(self, batch: Batch) -> list[str]:
        return [
            *super().story(batch),
            f"The algorithm pulls arm 1, and leaves it for arm 2 {self.when(batch)}.",
        ]


class Picky(_OneWatched):
    """Pull arm 1 just when it is about to pay its `wanted` value, and otherwise arm 2."""

    words = "bandits under clairvoyant algorithms"
    relaxes = ("nonanticipation",)

    def __init__(self, draws: Draws, clock: Clock, wanted: int) -> None:
        super().__init__(draws, clock)
        self._wanted, self.name = wanted, f"picky-{wanted}"

    def outcome_count(self, sizes: Sizes) -> int:
        return self.rounds(sizes) + 1

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return 16 * self.outcome_count(sizes)

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        second = np.arange(self.rounds(batch.sizes) + 1)
        offers = np.column_stack([second[::-1], second])[None]
        weights = numbers.multinomial(offers, self.coin(batch)[:, None])
        return weights, self.recorded(offers * (np.arange(2) == self._wanted), batch)

    def story(self, batch: Batch) -> list[str]:
        paid = batch.values[values].flat[self._wanted]
        return [
            *super().story(batch),
            f"The algorithm pulls arm 1 when it is about to pay {paid}, else arm 2.",
        ]
