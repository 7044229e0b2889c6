"""One generation of an evolution strategy: children near the instances that came closest to failing."""

from dataclasses import dataclass
from functools import cache
from math import prod

import numpy as np
from numpy.random import Generator

from theorems.language import Variable
from verify.evaluation.batch import Batch, Sizes, shape_of
from verify.evaluation.evaluator import padded
from verify.evaluation.numbers import Array
from verify.search.builder import Builder
from verify.search.evidence import Spot

_POOL, _BEST_OF_ALL, _CHILDREN_EACH = 2**18, 4, 16


@dataclass(frozen=True)
class Elite:
    """The instances of one shape that came nearest to failing, in all or in a niche, the nearest first."""

    spot: Spot
    scores: Array
    niches: Array

    @staticmethod
    def among(spot: Spot, scores: Array, niches: Array) -> "Elite":
        order = np.argsort(-scores, kind="stable")
        in_niche = niches[order].T[:, None] == np.arange(niches.max() + 1)[:, None]
        best = order[np.union1d(in_niche.argmax(axis=-1), np.arange(min(_BEST_OF_ALL, len(order))))]
        return Elite(Spot(spot.problem, spot.batch.take(best)), scores[best], niches[best])

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.spot.problem, *self.spot.batch.sizes.values())

    @property
    def promise(self) -> float:
        """Higher where every niche comes near to failing, and not only the dull one."""
        return float(self.scores[0] + np.maximum(self.scores, self.scores[0] - 1).mean())

    def with_those_of(self, other: "Elite") -> "Elite":
        both = Spot(self.spot.problem, Batch.join([self.spot.batch, other.spot.batch]))
        return Elite.among(
            both, np.concatenate([self.scores, other.scores]), np.concatenate([self.niches, other.niches])
        )


@cache
def _pools() -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    return rng.standard_normal(_POOL), rng.random(_POOL)


def _from_pool(pool: Array, shape: tuple[int, ...], rng: Generator) -> Array:
    """A slice of numbers drawn once serves as noise, and costs far less than fresh ones."""
    length = prod(shape)
    start = rng.integers(max(_POOL - length, _POOL // 2))
    return (
        pool[start : start + length] if start + length <= _POOL else np.resize(pool[start:], length)
    ).reshape(shape)


def stretched(batch: Batch, sizes: Sizes) -> Batch:
    """The same instances at other sizes, with each axis's elements repeated or left out evenly."""
    values = {}
    for variable, x in batch.values.items():
        for axis, length in enumerate(shape_of(variable, sizes), 1):
            x = x.take(np.arange(length) * x.shape[axis] // length, axis)
        values[variable] = x
    return Batch(batch.count, sizes, values)


def _make_regular(x: Array, noise: Array, rng: Generator) -> None:
    """Worst cases are regular: the same at every stage, or all or nothing. Noise alone seldom gets there."""
    count = len(x)
    for axis in range(1, x.ndim):
        if x.shape[axis] > 2:
            luck, model = rng.random(count), [rng.integers(x.shape[axis])]
            for table, rows in ((noise, np.flatnonzero(luck < 0.3)), (x, np.flatnonzero(luck < 0.04))):
                table[rows] = table.take(model, axis)[rows]
    rows = np.flatnonzero(rng.random(count) < 0.08)
    largest = np.abs(x[rows]).max(axis=-1, keepdims=True) + 1e-300
    x[rows] *= np.square(x[rows] / largest)


def children(builder: Builder, parents: Batch, count: int, rng: Generator) -> Batch:
    brood = parents.take(
        rng.integers(min(parents.count, max(_BEST_OF_ALL, count // _CHILDREN_EACH)), size=count)
    )
    normal, uniform = _pools()
    # Long steps explore, and short ones home in on a narrow peak.
    step = 2 * 10 ** rng.uniform(-3, 0, count)
    changed: dict[Variable, Array] = {}
    for variable in builder.free:
        x = brood.values[variable].copy()
        style, size = rng.integers(6, size=count), max(1.0, float(np.abs(parents.values[variable][0]).max()))
        # Scaling moves freely near 0 and keeps zeros; scaling the distance from 1 does the same there.
        offset = np.array([0, -1, size / 2, -size / 2, 0, 0])[style]
        slope = np.array([1.0, 1, 0, 0, 0, 0])[style]
        share = np.array([1, 1, 1.5 / x[0].size, x[0].size ** -0.5, 0])[rng.integers(5, size=count)]
        noise = padded(step, x.ndim) * _from_pool(normal, x.shape, rng)
        noise *= _from_pool(uniform, x.shape, rng) < padded(share, x.ndim)
        if x.ndim > 1:
            _make_regular(x, noise, rng)
        moved = x + np.expm1(noise) * (padded(offset, x.ndim) + padded(slope, x.ndim) * x)
        if (sibling := builder.siblings[variable]) is not None:
            # A second model goes where the first goes, and what matters is how far apart they stay.
            apart = np.array([0, 1, 1, 0.5, 2, np.nan, np.nan, np.nan])[rng.integers(8, size=count)]
            difference = brood.values[variable] - brood.values[sibling]
            moved = np.where(
                padded(apart >= 0, x.ndim), changed[sibling] + padded(apart, x.ndim) * difference, moved
            )
        largest = 1e6 if variable.type.axes else 1e13
        changed[variable] = np.clip(moved, -largest, largest, out=moved)
    return builder.repair(builder.tightened(brood.updated(changed), rng.random(count) < 0.7))
