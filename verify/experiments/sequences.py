"""Samples kept one by one, for claims about single draws, and for unequal or dependent ones."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np

from theorems.language import REAL, Equal, IndexSet, Indicator, Sum, Table, Term, Variable, floor, index, size
from theorems.vocabulary.common import Samples, delta, n
from theorems.vocabulary.probability import Atoms, atom
from theorems.vocabulary.samples import X, foreseen, i, prefix_mean
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.base import (
    USUAL_LEVELS,
    Experiment,
    Landmark,
    as_laws,
    combinations,
    distribution,
    joint_law,
    law_in_words,
    unfolded,
)
from verify.experiments.laws import Draws, Laws
from verify.experiments.streams import SAMPLE_SIZES

Paths = IndexSet("sequences", "sequences")
joint = Variable("joint", REAL.over(Paths))
each_law = Variable("chances_by_sample", REAL.over(Samples, Atoms))
_running = Variable("running_mean", X.type)


class Sequences(Experiment):
    """Independent samples of one law. A record holds which value each of them took."""

    name = "sequences"
    words = "sequences of samples"
    can_draw = True

    def __init__(self, draws: Draws) -> None:
        self.laws = self._laws_of(draws)
        self.conditions, self.support = self.laws.conditions, {X: self.laws.support}
        self.ladders = {Atoms.size: self.laws.atoms, n.name: SAMPLE_SIZES}
        self.identical = () if draws.claim.drops("same-law") else (X,)
        # A table with a row for each sample, such as a design, needs more rows than columns.
        columns = (x for v in draws.claim.variables if v.type.axes[:1] == (Samples,) for x in v.type.axes[1:])
        self.ladders = {**{x.size: (1, 1, 2, 2, 3) for x in columns}, **self.ladders}
        has_prefixes = any(part.label is prefix_mean for part in unfolded(draws.claim.conclusion))
        self.supplies = (X, *[_running] * has_prefixes, *[foreseen] * (foreseen in draws.claim.variables))

    def _laws_of(self, draws: Draws) -> Laws:
        return draws.free()

    def restate(self, term: Term) -> Term:
        is_kept = term.label is prefix_mean and term.args[0] == X and _running in self.supplies
        return _running[term.args[1]] if is_kept and term.args[1].type.within in (None, Samples) else term

    def landmarks(self) -> list[Landmark]:
        return [Landmark({Atoms.size: 2, n.name: length}, 128) for length in (2, 3)]

    def outcome_count(self, sizes: Sizes) -> int:
        return int(sizes[Atoms.size] ** sizes[n.name])

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return 4 * sizes[n.name] * (1 if drawn else self.outcome_count(sizes))

    def marginals(self, batch: Batch) -> Array:
        """Each sample's law: (batch, n, atoms)."""
        return as_laws(batch.values[self.laws.chances])[:, None].repeat(batch.sizes[n.name], 1)

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        paths = combinations(batch.sizes[Atoms.size], batch.sizes[n.name])
        return joint_law(self.marginals(batch)), paths[None]

    def draw(self, batch: Batch, runs: int, rng: np.random.Generator) -> Array:
        luck = rng.random((batch.count, runs, batch.sizes[n.name]))
        cuts = self.marginals(batch).cumsum(axis=-1)[:, None]
        cuts = cuts / cuts[..., -1:]
        return np.asarray(sum(luck >= cuts[..., j] for j in range(batch.sizes[Atoms.size] - 1)))

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        drawn = np.take_along_axis(batch.values[self.laws.values][:, None], records, axis=-1)
        known: dict[Term, Array] = {X: drawn}
        if _running in self.supplies:
            known[_running] = drawn.cumsum(axis=-1) / numbers.integers(np.arange(1, drawn.shape[-1] + 1))
        if foreseen in self.supplies:
            known[foreseen] = self.conditional_means(records, batch, numbers)
        return known

    def conditional_means(self, records: Array, batch: Batch, numbers: Numbers) -> Array:
        return np.asarray((self.marginals(batch) * batch.values[self.laws.values][:, None]).sum(-1)[:, None])

    def extremes(self, batch: Batch) -> Mapping[Term, tuple[Any, Any]]:
        values = batch.values[self.laws.values]
        return dict.fromkeys((X, foreseen), (values.min(), values.max()))

    def story(self, batch: Batch) -> list[str]:
        laws = [law_in_words(batch.values[self.laws.values][0], row) for row in self.marginals(batch)[0]]
        if len(set(laws)) == 1:
            return [f"A sample is {laws[0]}."]
        lines, first = [], 1
        for law, run in groupby(laws):
            last = first + len(list(run)) - 1
            which = f"Sample {first}" if first == last else f"Each of samples {first} to {last}"
            lines.append(f"{which} is {law}.")
            first = last + 1
        return lines


class Unequal(Sequences):
    """Independent samples with a law each. `chances` is the average of their laws."""

    name = "unequal"
    words = "samples with a law each"
    relaxes = ("same-law",)

    def _laws_of(self, draws: Draws) -> Laws:
        return draws.given(Table(atom, Sum(i, each_law[i, atom]) / n), *distribution(each_law))

    def marginals(self, batch: Batch) -> Array:
        return as_laws(batch.values[each_law])

    def landmarks(self) -> list[Landmark]:
        """Sure samples that change from the second value to the first halfway."""
        steps = np.eye(2)[[1, 0]].repeat(16, axis=0)
        given = {each_law: np.tile(steps, (4, 1, 1)), self.laws.values: np.tile([0.0, 1.0], (4, 1))}
        return [Landmark({Atoms.size: 2, n.name: 32}, 4, given | {delta: np.array(USUAL_LEVELS)})]


class Repeated(Sequences):
    """One draw, repeated."""

    name = "copies"
    words = "repeated samples"
    relaxes = ("independence",)
    can_draw = False

    def outcome_count(self, sizes: Sizes) -> int:
        return sizes[Atoms.size]

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        paths = np.arange(batch.sizes[Atoms.size])[:, None].repeat(batch.sizes[n.name], 1)
        return self.marginals(batch)[:, 0], paths[None]

    def conditional_means(self, records: Array, batch: Batch, numbers: Numbers) -> Array:
        drawn = np.take_along_axis(batch.values[self.laws.values][:, None], records, axis=-1)
        return np.where(np.arange(drawn.shape[-1]), drawn, super().conditional_means(records, batch, numbers))

    def story(self, batch: Batch) -> list[str]:
        return [*super().story(batch), "All the samples are copies of the first."]


class AnyJoint(Sequences):
    """Any joint law of a few samples. Averaging it over their rotations gives all of them one law."""

    name = "joint"
    words = "arbitrary joint laws"
    relaxes = ("independence",)
    can_draw = False

    def __init__(self, draws: Draws) -> None:
        super().__init__(draws)
        self._rotates = not draws.claim.drops("same-law")
        self.ladders = {**self.ladders, Atoms.size: self.laws.atoms[:5], n.name: (1, 2, 2, 3, 4, 5, 6)}

    def _laws_of(self, draws: Draws) -> Laws:
        path, base = index("w", Paths), size(Atoms)
        digit = floor(path / base ** (i - 1)) - base * floor(path / base**i)
        shares = Table(atom, Sum(path, joint[path] * Sum(i, Indicator(Equal(digit, atom)))) / n)
        return draws.given(shares, *distribution(joint), Equal(size(Paths), base**n))

    def derived_sizes(self, sizes: Sizes) -> Sizes:
        return {Paths.size: self.outcome_count(sizes)}

    def _weights(self, batch: Batch) -> Array:
        """With an axis for each sample."""
        length = batch.sizes[n.name]
        weights = batch.values[joint].reshape(batch.count, *[batch.sizes[Atoms.size]] * length)
        turns = [weights.transpose(0, *np.roll(np.arange(1, length + 1), by)) for by in range(length)]
        return np.asarray(sum(turns) / length) if self._rotates else weights

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        paths = combinations(batch.sizes[Atoms.size], batch.sizes[n.name])
        return self._weights(batch).reshape(batch.count, -1), paths[None]

    def conditional_means(self, records: Array, batch: Batch, numbers: Numbers) -> Array:
        values, atoms = batch.values[self.laws.values][:, None], batch.sizes[Atoms.size]
        weights, past, means = self._weights(batch), np.zeros(records.shape[1], dtype=int), []
        for done in range(batch.sizes[n.name]):
            following = weights.reshape(batch.count, atoms**done, atoms, -1).sum(axis=-1)
            means.append(numbers.divide((following * values).sum(axis=-1), following.sum(axis=-1))[:, past])
            past = past * atoms + records[0, :, done]
        return np.stack(means, axis=-1)

    def written(self, batch: Batch) -> dict[str, Any]:
        return {joint.name: [str(weight) for weight in self._weights(batch).flat]}

    def story(self, batch: Batch) -> list[str]:
        values, weights = batch.values[self.laws.values][0], self._weights(batch)[0]
        return [
            f"With chance {weight}, the samples are ({', '.join(str(values[j]) for j in path)})."
            for path, weight in np.ndenumerate(weights)
            if weight > 0
        ]
