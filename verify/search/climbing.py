"""One generation of an evolution strategy: children near the instances that came closest to failing."""

import numpy as np
from numpy.random import Generator

from verify.evaluation.batch import Batch
from verify.evaluation.evaluator import padded
from verify.search.builder import Builder


def children(builder: Builder, parents: Batch, count: int, rng: Generator) -> Batch:
    brood = parents.take(rng.integers(parents.count, size=count))
    # Long steps explore, and short ones home in on a narrow peak.
    step = 10 ** rng.uniform(-3, 0, count)
    changed = {}
    for variable in builder.free:
        x = brood.values[variable]
        noise = padded(step, x.ndim) * rng.standard_normal(x.shape)
        style = padded(rng.integers(6, size=count), x.ndim)
        size = max(1.0, float(np.abs(parents.values[variable][0]).max()))
        # Scaling moves freely near 0 and keeps zeros; scaling the distance from 1 does the same there.
        scaled = np.exp(2 * noise)
        moved = np.where(style == 0, x * scaled, np.where(style == 1, 1 - (1 - x) * scaled, x + size * noise))
        share = padded(np.where(rng.random(count) < 0.5, 1, 1.5 / x[0].size), x.ndim)
        changed[variable] = np.where(
            (style < 4) & (rng.random(x.shape) < share), np.clip(moved, -1e6, 1e6), x
        )
    return builder.repair(builder.tightened(brood.updated(changed), rng.random(count) < 0.7))
