"""Samples kept one by one, for claims about single draws and for draws whose laws differ."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from theorems.language import REAL, Equal, Sum, Term, Variable, index
from theorems.vocabulary.common import Samples, n
from theorems.vocabulary.samples import X, mu
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.base import (
    FEW_ATOMS,
    Atoms,
    Experiment,
    a_chance,
    combinations,
    distribution,
    joint_law,
    law_in_words,
    law_variables,
    repeat_chance,
    sometimes,
)
from verify.experiments.streams import SAMPLE_SIZES


class Sequences(Experiment):
    """A record holds which value each sample took."""

    name = "sequences"
    words = "sequences of samples"
    supplies = (X,)
    can_draw = True

    def __init__(self, relaxes: list[str]) -> None:
        self.relaxes = relaxes
        self.values, self.chances = law_variables()
        i, j = index("i", Samples), index("j", Atoms)
        mean = Sum(j, self.chances[j] * self.values[j])
        if "same-law" in relaxes:
            self.words = "samples with a law each"
            self.chances = Variable("chances", REAL.over(Samples, Atoms))
            mean = Sum((i, j), self.chances[i, j] * self.values[j]) / n
        self.conditions = (*distribution(self.chances), Equal(mu, mean))
        if "independence" in relaxes:
            self.conditions += a_chance(repeat_chance)
        self.support = {X: self.values}
        self.ladders = {Atoms.size: FEW_ATOMS, n.name: SAMPLE_SIZES}

    def outcome_count(self, sizes: Sizes) -> int:
        return int(sizes[Atoms.size] ** sizes[n.name])

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return 6 * sizes[n.name] * (1 if drawn else self.outcome_count(sizes))

    def _laws(self, batch: Batch) -> Array:
        shape = (batch.count, batch.sizes[n.name], batch.sizes[Atoms.size])
        return np.broadcast_to(batch.values[self.chances].reshape(batch.count, -1, shape[2]), shape)

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        weights = joint_law(self._laws(batch), batch.values.get(repeat_chance))
        return weights, combinations(batch.sizes[Atoms.size], batch.sizes[n.name])[None]

    def draw(self, batch: Batch, runs: int, rng: np.random.Generator) -> Array:
        luck = rng.random((batch.count, runs, batch.sizes[n.name]))
        if repeat_chance in batch.values:
            repeats = rng.random((batch.count, runs, 1)) < batch.values[repeat_chance][:, None, None]
            luck = np.where(repeats, luck[..., :1], luck)
        cuts = self._laws(batch).cumsum(axis=-1)[:, None]
        cuts = cuts / cuts[..., -1:]
        return np.asarray(sum(luck >= cuts[..., j] for j in range(batch.sizes[Atoms.size] - 1)))

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        return {X: np.take_along_axis(batch.values[self.values][:, None], records, axis=-1)}

    def extremes(self, batch: Batch) -> Mapping[Term, tuple[Any, Any]]:
        return {X: (batch.values[self.values].min(), batch.values[self.values].max())}

    def story(self, batch: Batch) -> list[str]:
        laws = [law_in_words(batch.values[self.values][0], row) for row in self._laws(batch)[0]]
        lines = [f"Sample {i} is {law}." for i, law in enumerate(laws, 1)]
        if len(set(laws)) == 1:
            lines = [f"A sample is {laws[0]}."]
        if repeat_chance in batch.values:
            lines += sometimes(batch, repeat_chance, "one uniform number decides all the samples")
        return lines
