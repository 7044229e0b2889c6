"""Streams of samples from finite laws, summarised by how often each result came up."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import comb, prod
from typing import Any

import numpy as np

from theorems.claim import Claim
from theorems.language import INTEGER, REAL, Equal, If, IndexSet, Indicator, Kind, Table, Term, Type, Variable
from theorems.vocabulary.common import A, S, Samples, gamma, indices_of, n
from theorems.vocabulary.probability import Atoms
from theorems.vocabulary.samples import X, estimate_of, mu_hat
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.base import (
    Experiment,
    Landmark,
    as_laws,
    combinations,
    distribution,
    joint_law,
    law_in_words,
)
from verify.experiments.laws import Draws, is_first
from verify.experiments.multinomial import counted
from verify.experiments.pairs import by_pairs
from verify.experiments.tallies import Tally

SAMPLE_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024, 2048)
first_count = Variable("first_count", INTEGER)
seen = Variable("counts", Type(Kind.INTEGER, (Atoms,), random=True))


class Layout(StrEnum):
    """How the streams' laws are related. In the last two, one stream's outcomes stand for all."""

    FREE = ""
    ALIKE = "alike"
    LONE = "lone"


@dataclass(frozen=True)
class Source:
    """A stream for each element of `axes`. A sample is a number, a point drawn from `law`, or both.

    Attributes:
        estimate: The mean of the numbers, if the claim speaks of it.
        is_sure: The number has one value.
    """

    claim: Claim
    axes: tuple[IndexSet, ...]
    count: Variable
    draws: Draws | None = None
    estimate: Term | None = None
    law: Variable | None = None
    layout: Layout = Layout.FREE
    is_sure: bool = False


class Streams(Experiment):
    """A record holds, for each stream, the count of each cell: a point, and one of the number's values."""

    def __init__(self, source: Source, name: str, words: str) -> None:
        self.source, self.name = (
            source,
            "/".join(filter(None, (name, source.layout, "sure" * source.is_sure))),
        )
        self.words = words + {Layout.ALIKE: ", alike at all pairs", Layout.LONE: " at one pair"}.get(
            source.layout, ""
        )
        self.ladders, self._tally = {n.name: SAMPLE_SIZES}, None
        supplies = [] if source.estimate is None else [source.estimate]
        self.laws = None
        if draws := source.draws:
            by_layout = {Layout.FREE: draws.free, Layout.ALIKE: draws.alike, Layout.LONE: draws.lone}
            self.laws = laws = draws.sure() if source.is_sure else by_layout[source.layout]()
            self.conditions, self.support = laws.conditions, {draws.draws: laws.support}
            self.identical = (draws.draws,)
            self.ladders = {Atoms.size: laws.atoms, **self.ladders}
            if source.estimate == mu_hat:
                self._tally = Tally(Samples, n, seen, {X: lambda j: laws.values[j]})
                supplies.append(seen)
        if source.law is not None:
            self.conditions += _of_points(source.law, source.layout)
            supplies.append(estimate_of(source.law))
        self.supplies = supplies
        if source.axes and source.layout is not Layout.ALIKE:
            self.ladders = {S.name: (1, 1, 2, 2, 2, 3, 4, 8), A.name: (1, 1, 2, 2, 3, 4, 8), **self.ladders}

    def restate(self, term: Term) -> Term:
        if self._tally and term not in self.supplies:
            return self._tally.restate(term)
        return by_pairs(term) if self.source.layout is Layout.ALIKE else term

    def shape(self, sizes: Sizes) -> tuple[int, ...]:
        return tuple(sizes[axis.size] for axis in self.source.axes)

    def streams(self, sizes: Sizes) -> int:
        """How many of them a record holds."""
        return 1 if self.source.layout else prod(self.shape(sizes))

    def cells(self, sizes: Sizes) -> int:
        points = 1 if self.source.law is None else sizes[self.source.law.type.axes[-1].size]
        return points * sizes.get(Atoms.size, 1)

    def _by_stream(self, batch: Batch, variable: Variable) -> Array:
        x = batch.values[variable]
        return x.reshape(batch.count, -1, x.shape[-1])

    def chances(self, batch: Batch) -> Array:
        """The law of a sample's cell, in each stream that a record holds: (batch, streams, cells)."""
        tables = [x for x in (self.source.law, self.laws.chances if self.laws else None) if x is not None]
        first, *rest = (as_laws(self._by_stream(batch, x)[:, : self.streams(batch.sizes)]) for x in tables)
        return (first[..., None] * rest[0][:, :, None]).reshape(*first.shape[:2], -1) if rest else first

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        source, shape = self.source, self.shape(batch.sizes)
        cells = numbers.integers(records).reshape(*records.shape[:3], -1, batch.sizes.get(Atoms.size, 1))
        totals = np.einsum("...pj->...", cells)

        def everywhere(x: Array, sure: Array | None = None) -> Array:
            """From the streams that a record holds to all. Those that are not random give `sure`."""
            if source.layout is Layout.LONE and sure is not None:
                first = (np.arange(prod(shape)) == 0).reshape(-1, *(1,) * (x.ndim - 3))
                x = np.where(first, x, sure[:, None])
            x = np.broadcast_to(x, (*x.shape[:2], prod(shape), *x.shape[3:]))
            return x.reshape(*x.shape[:2], *shape, *x.shape[3:])

        known: dict[Term, Array] = {n: totals[:, :, 0], source.count: everywhere(totals)}
        if self.laws and source.estimate is not None:
            values, counts = self._by_stream(batch, self.laws.values), np.einsum("...pj->...j", cells)
            sums = np.einsum("...j,...j->...", counts, values[:, None, : records.shape[2]])
            known[source.estimate] = everywhere(numbers.divide(sums, totals), values[..., 0])
            known[seen] = counts[:, :, 0]
        if source.law is not None:
            shares = numbers.divide(np.einsum("...pj->...p", cells), totals[..., None])
            known[estimate_of(source.law)] = everywhere(shares, self._by_stream(batch, source.law))
        return {term: known[term] for term in self.supplies}

    def story(self, batch: Batch) -> list[str]:
        if not self.laws:
            return []
        values, chances = batch.values[self.laws.values][0], batch.values[self.laws.chances][0]
        laws = {at: law_in_words(values[at], chances[at]) for at in np.ndindex(self.shape(batch.sizes))}
        if len(set(laws.values())) > 1:
            return [f"A reward at (s, a) = {at} is {law}." for at, law in laws.items()]
        what = "A sample" if not self.source.axes else "A reward" if len(laws) == 1 else "Each pair's reward"
        return [f"{what} is {next(iter(laws.values()))}."]


def first_row(law: Variable) -> Variable:
    return Variable("first_row", REAL.over(law.type.axes[-1]))


def _of_points(law: Variable, layout: Layout) -> tuple[Term, ...]:
    """With one random pair, every other leads back to its own state."""
    if not layout:
        return distribution(law)
    *pair, point = at = indices_of(*law.type.axes)
    row = first_row(law)
    entry = row[point]
    if layout is Layout.LONE:
        entry = If(is_first(tuple(pair)), entry, Indicator(Equal(point, pair[0])))
    return *distribution(row), Equal(law, Table(at, entry))


class Planned(Streams):
    """Each stream's number of samples is set beforehand, and is at most n."""

    def __init__(self, source: Source, name: str, words: str) -> None:
        super().__init__(source, name, words)
        claim = source.claim
        # With one random pair, a count below n matters only to a claim that speaks of n.
        is_lone = source.layout is Layout.LONE and n in claim.variables
        self._are_unequal = claim.drops("equal-counts") and (is_lone or not source.layout)
        if self._are_unequal and is_lone:
            self.conditions += (Equal(source.count, first_count), first_count >= 0, first_count <= n)
        elif self._are_unequal:
            self.conditions += (source.count >= 0, source.count <= n)
        elif source.axes:
            self.conditions += (Equal(source.count, n),)

    def at_shapes(self, counts: tuple[int, ...], instances: int) -> list[Landmark]:
        """Many pairs that are alike, or else the least MDPs with a second state and with a second action."""
        shapes = {Layout.FREE: [], Layout.ALIKE: [(2, 8)], Layout.LONE: [(2, 1), (1, 2)]}[self.source.layout]
        least = {name: rungs[0] for name, rungs in self.ladders.items()}
        sizes = [least | {S.name: x, A.name: y, n.name: count} for x, y in shapes for count in counts]
        few = {first_count: np.ones(instances)}
        # With one state, a discount only changes the scale. A sure action lies between the other's values.
        two_actions = few | {gamma: np.zeros(instances)}
        if self.laws and self.source.layout is Layout.LONE:
            paid = np.ones((instances, 1, 2, 2))
            paid[:, 0, 0, 0], paid[:, 0, 1, 0] = 0, np.resize(np.arange(1, 8) / 8, instances)
            scales = np.resize([1, 10] if self.source.claim.drops("unit-range") else [1], instances)
            two_actions[self.laws.values] = paid * scales[:, None, None, None]
        return [
            Landmark(each, instances, few if each[S.name] > 1 else two_actions)
            for each in sizes
            if self.cells(each) == 2
        ]

    def planned(self, batch: Batch) -> Array:
        streams = self.streams(batch.sizes)
        if not self._are_unequal:
            return np.full((1, streams), batch.sizes[n.name])
        counts = np.nan_to_num(batch.values[self.source.count].astype(float)).reshape(batch.count, -1)
        return np.asarray(counts[:, :streams].clip(0, batch.sizes[n.name]).astype(int))

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        cells = self.streams(sizes) * self.cells(sizes)
        return 25 * cells if drawn else (6 if self._are_unequal else 3) * cells * self.outcome_count(sizes)

    def together(self, weights: Array, counts: Array, coupled: bool = False) -> tuple[Array, Array]:
        """From each stream's weights (batch, G, L) and counts (batch, G, L, cells) to those of all."""
        _, streams, length = weights.shape
        return joint_law(weights, coupled), counts[:, np.arange(streams), combinations(length, streams)]


class Counts(Planned):
    """Independent samples. If `coupled`, one uniform number decides the counts of all the streams."""

    def __init__(self, source: Source, coupled: bool = False) -> None:
        name, words = ("coupled", "dependent pairs") if coupled else ("counts", "finite laws")
        super().__init__(source, name, words)
        self._coupled, self.relaxes = coupled, ("independent-pairs",) if coupled else ()
        self.can_draw = not (coupled or source.layout)

    def outcome_count(self, sizes: Sizes) -> int:
        return int(comb(sizes[n.name] + self.cells(sizes) - 1, sizes[n.name]) ** self.streams(sizes))

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        planned, chances = self.planned(batch), self.chances(batch)
        weights, counts = counted(batch.sizes[n.name], planned, chances, numbers)
        return self.together(weights, counts, self._coupled)

    def landmarks(self) -> list[Landmark]:
        if not self.source.axes and (law := self.source.law) is not None:
            # An even law strays furthest.
            even = {points: np.full((256, points), 1 / points) for points in (2, 3, 6)}
            return [Landmark({law.type.axes[0].size: x, n.name: 1}, 256, {law: even[x]}) for x in even]
        if self.source.layout is Layout.ALIKE:
            return self.at_shapes((4, 16), 192)
        return self.at_shapes((256,), 256) if self._are_unequal else self.at_shapes((3, 16), 768)

    def draw(self, batch: Batch, runs: int, rng: np.random.Generator) -> Array:
        shape = (batch.count, runs, self.streams(batch.sizes))
        return rng.multinomial(self.planned(batch)[:, None], self.chances(batch)[:, None], size=shape)

    def extremes(self, batch: Batch) -> Mapping[Term, tuple[Any, Any]]:
        source, bounds = self.source, dict[Term, tuple[Any, Any]]()
        if self.laws and source.estimate is not None:
            values = batch.values[self.laws.values]
            bounds[source.estimate if source.axes else X] = values.min(), values.max()
        if source.law is not None:
            bounds[estimate_of(source.law)] = 0, 1
        return bounds

    def story(self, batch: Batch) -> list[str]:
        return super().story(batch) + ["One uniform number decides the counts at all pairs."] * self._coupled


class Copies(Planned):
    """Each stream is one draw, repeated. Every sample still has the stream's law."""

    relaxes = ("independence",)

    def __init__(self, source: Source) -> None:
        super().__init__(source, "copies", "repeated samples")

    def outcome_count(self, sizes: Sizes) -> int:
        return int(self.cells(sizes) ** self.streams(sizes))

    def landmarks(self) -> list[Landmark]:
        if self.source.axes:
            return self.at_shapes((256,), 1024)
        points = {} if self.source.law is None else {self.source.law.type.axes[0].size: 2}
        return [Landmark({**points, n.name: 64}, 256)]

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        counts = self.planned(batch)[:, :, None, None] * np.eye(self.cells(batch.sizes), dtype=int)
        return self.together(self.chances(batch), counts)

    def story(self, batch: Batch) -> list[str]:
        where = " at a pair" if self.source.axes else ""
        return [*super().story(batch), f"All the samples{where} are copies of the first."]
