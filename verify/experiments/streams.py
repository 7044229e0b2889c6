"""Samples from finite laws, summarised by how often each value came up."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import comb, prod
from typing import Any

import numpy as np

from theorems.language import Equal, IndexSet, Sum, Table, Term, Variable, index
from theorems.vocabulary.common import indices_of, n
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.base import (
    FEW_ATOMS,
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

SAMPLE_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024, 2048)


@dataclass(frozen=True)
class Source:
    """A stream of samples for each element of `axes`, and what a setting calls its parts."""

    axes: tuple[IndexSet, ...]
    draw: Variable
    mean: Variable
    estimate: Term
    count: Variable


class Streams(Experiment):
    """A record holds, for each stream, the count of each of its values."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.values, self.chances = law_variables(*source.axes)
        at = (*indices_of(*source.axes), index("j", Atoms))
        mean = Sum(at[-1], self.chances[at] * self.values[at])
        self.conditions = (
            *distribution(self.chances),
            Equal(source.mean, Table(at[:-1], mean) if source.axes else mean),
        )
        self.support = {source.draw: self.values}
        self.supplies = (source.estimate,)
        self.ladders = {Atoms.size: FEW_ATOMS, n.name: SAMPLE_SIZES}

    def shape(self, sizes: Sizes) -> tuple[int, ...]:
        return tuple(sizes[axis.size] for axis in self.source.axes)

    def by_stream(self, batch: Batch, variable: Variable) -> Array:
        """A parameter of the laws, with the streams on one axis."""
        return batch.values[variable].reshape(batch.count, -1, batch.sizes[Atoms.size])

    def together(self, weights: Array, counts: Array, batch: Batch) -> tuple[Array, Array]:
        """From each stream's weights (batch, G, L) and counts (batch, G, L, atoms) to those of all."""
        _, streams, length = weights.shape
        if streams == 1:
            return weights[:, 0], counts.swapaxes(1, 2)
        joint = joint_law(weights, batch.values.get(coupling))
        return joint, counts[:, np.arange(streams), combinations(length, streams)]

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        counts = numbers.integers(records)
        totals = np.einsum("...j->...", counts)
        sums = np.einsum("...j,...j->...", counts, self.by_stream(batch, self.values)[:, None])
        shape = self.shape(batch.sizes)
        known = {
            self.source.estimate: numbers.divide(sums, totals).reshape(*sums.shape[:2], *shape),
            n: np.maximum.reduce(totals, axis=-1),
        }
        known[self.source.count] = totals.reshape(*totals.shape[:2], *shape)
        return {term: known[term] for term in self.supplies}

    def story(self, batch: Batch) -> list[str]:
        values, chances = batch.values[self.values][0], batch.values[self.chances][0]
        places = list(np.ndindex(self.shape(batch.sizes)))
        return [
            f"{f'A reward at (s, a) = {place}' if place else 'A sample'} is "
            f"{law_in_words(values[place], chances[place])}."
            for place in places
        ]


class FixedCounts(Streams):
    """Each stream's number of samples is set beforehand, and is at most n.

    Without independence, a stream may be one draw, repeated. That keeps each sample's law.
    """

    name = "counts"

    def __init__(self, source: Source, relaxes: list[str]) -> None:
        super().__init__(source)
        self.relaxes = relaxes
        self.can_draw = "independent-pairs" not in relaxes
        self.words = "dependent samples" if "independence" in relaxes else "finite laws"
        if source.axes:
            self.conditions += (source.count >= 0, source.count <= n)
        if "independence" in relaxes:
            self.conditions += a_chance(repeat_chance)
        if not self.can_draw:
            self.conditions += a_chance(coupling)

    def outcome_count(self, sizes: Sizes) -> int:
        atoms = sizes[Atoms.size]
        return int(comb(sizes[n.name] + atoms - 1, atoms - 1) ** prod(self.shape(sizes)))

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        cells = prod(self.shape(sizes)) * sizes[Atoms.size]
        return 25 * cells if drawn else 8 * cells * self.outcome_count(sizes)

    def _planned(self, batch: Batch) -> Array:
        if not self.source.axes:
            return np.full((1, 1), batch.sizes[n.name])
        return batch.values[self.source.count].astype(float).astype(int).reshape(batch.count, -1)

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        planned, chances = (
            self._planned(batch)[:, :, None, None],
            self.by_stream(batch, self.chances)[:, :, None],
        )
        head = _counts_up_to(batch.sizes[n.name], batch.sizes[Atoms.size] - 1)
        last = planned - head.sum(axis=-1, keepdims=True)
        counts = np.concatenate([np.broadcast_to(head, (*last.shape[:3], head.shape[-1])), last], axis=-1)
        weights = numbers.multinomial(counts, chances)
        if repeat_chance in batch.values:
            all_one_value = (counts == planned) & (counts >= 0).all(axis=-1, keepdims=True)
            repeated = (numbers.integers(all_one_value) * chances).sum(axis=-1)
            chance = batch.values[repeat_chance][:, None, None]
            weights = (1 - chance) * weights + chance * repeated
        return self.together(weights, np.maximum(counts, 0), batch)

    def draw(self, batch: Batch, runs: int, rng: np.random.Generator) -> Array:
        planned, chances = self._planned(batch)[:, None], self.by_stream(batch, self.chances)[:, None]
        shape = (batch.count, runs, chances.shape[2])
        counts = rng.multinomial(planned, chances, size=shape)
        if repeat_chance in batch.values:
            repeats = rng.random((*shape, 1)) < batch.values[repeat_chance][:, None, None, None]
            counts = np.where(repeats, planned[..., None] * rng.multinomial(1, chances, size=shape), counts)
        return counts

    def extremes(self, batch: Batch) -> Mapping[Term, tuple[Any, Any]]:
        return {self.source.estimate: (batch.values[self.values].min(), batch.values[self.values].max())}

    def story(self, batch: Batch) -> list[str]:
        lines = super().story(batch)
        if repeat_chance in batch.values:
            where = " at a pair" if self.source.axes else ""
            lines += sometimes(batch, repeat_chance, f"all the samples{where} are copies of the first")
        if coupling in batch.values:
            lines += sometimes(batch, coupling, "one uniform number decides the counts at all pairs")
        return lines


@lru_cache(maxsize=64)
def _counts_up_to(total: int, places: int) -> Array:
    """Every row of `places` counts whose sum is at most `total`."""
    rows = np.zeros((1, 0), dtype=int)
    for _ in range(places):
        earlier, count = np.nonzero(rows.sum(axis=1)[:, None] + np.arange(total + 1) <= total)
        rows = np.column_stack([rows[earlier], count])
    return rows
