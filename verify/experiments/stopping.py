"""Sampling without a fixed n: an adversary watches each stream, and stops it when that suits best."""

from collections.abc import Mapping
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from theorems.language import TRUTH, Kind, Term, Variable
from theorems.vocabulary.common import n
from verify.evaluation.batch import Batch, Outcomes, Sizes
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.base import Atoms
from verify.experiments.streams import SAMPLE_SIZES, Source, Streams

# Whether to stop at each node. Node (t, k) is "t samples so far, k of them the law's second value".
stop = Variable("stop", TRUTH)


class Stopped(Streams):
    """Two-point laws, and the rule that makes the mean of `payoff` largest (`sign` 1) or smallest (-1).

    The rule is found by backward induction and then stored, so an instance needs no adversary to replay.
    """

    words = "stopping rules"
    relaxes = ("fixed-n",)

    def __init__(self, source: Source, payoff: Term, sign: int) -> None:
        super().__init__(source)
        self.payoff, self.sign = payoff, sign
        self.name = "stopped-high" if sign > 0 else "stopped-low"
        self.supplies = (source.estimate, source.count, n)
        self.ladders = {Atoms.size: (2,), n.name: tuple(size for size in SAMPLE_SIZES if size <= 128)}

    def outcome_count(self, sizes: Sizes) -> int:
        # A rule that stops at two boundaries ends at about 2n of the nodes.
        return int((2 * sizes[n.name]) ** prod(self.shape(sizes)))

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return prod(self.shape(sizes)) * (2 * sizes[n.name] ** 2 + 16 * self.outcome_count(sizes))

    def respond(self, batch: Batch) -> Batch:
        horizon, nodes = batch.sizes[n.name], _nodes(batch.sizes[n.name])
        # With several streams, the rule is tuned to the case that all of them agree.
        records = np.repeat(nodes[None, :, None], prod(self.shape(batch.sizes)), axis=2)
        everywhere = Outcomes(np.full((1, len(nodes)), 1 / len(nodes)), self.read(records, batch, FLOATS))
        payoff = Evaluator(FLOATS, batch, everywhere).value(self.payoff)
        payoff = payoff.reshape(*payoff.shape[:2], -1)[..., 0]
        payoff = np.broadcast_to(
            self.sign * np.where(np.isfinite(payoff), payoff, 0), (batch.count, len(nodes))
        )
        worst = (
            min(self.sign, 0) if self.payoff.type.kind is Kind.TRUTH else payoff.min(axis=1, keepdims=True)
        )

        chance = self.by_stream(batch, self.chances)[:, 0, 1:]
        stops, value = payoff > worst, payoff[:, _level(horizon)]
        for t in range(horizon - 1, 0, -1):
            now, going_on = payoff[:, _level(t)], value[:, :-1] + chance * (value[:, 1:] - value[:, :-1])
            stops[:, _level(t)] &= now >= going_on - 1e-12
            value = np.maximum(now, going_on)
        return batch.updated({stop: stops})

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        weights = _ending_weights(
            self.by_stream(batch, self.chances), batch.values[stop], batch.sizes[n.name]
        )
        reached = weights > 0
        kept = np.argsort(~reached, axis=-1, kind="stable")[..., : reached.sum(axis=-1).max()]
        counts = _nodes(batch.sizes[n.name])[kept]
        return self.together(np.take_along_axis(weights, kept, axis=-1), counts, batch)

    def written(self, batch: Batch) -> dict[str, Any]:
        horizon = batch.sizes[n.name]
        paths = _ending_weights(np.ones((1, 1, 2)), batch.values[stop], horizon)[0, 0]
        early = [
            (int(low + high), int(high)) for low, high in _nodes(horizon)[paths > 0] if low + high < horizon
        ]
        return {stop.name: [list(node) for node in early]}

    def parsed(self, stored: Mapping[str, Any], sizes: Sizes) -> dict[Variable, Any]:
        listed = {tuple(node) for node in stored[stop.name]}
        return {
            stop: np.array([(low + high, high) in listed for low, high in _nodes(sizes[n.name]).tolist()])
        }

    def story(self, batch: Batch) -> list[str]:
        when = f"when that moves the mean of {self.payoff} furthest"
        if self.payoff.type.kind is Kind.TRUTH and prod(self.shape(batch.sizes)) == 1:
            when = f"as soon as [{self.payoff}] is {'true' if self.sign > 0 else 'false'}"
        return [
            *super().story(batch),
            f"Sampling stops {when}, and at the latest after {batch.sizes[n.name]} samples.",
        ]


def _level(t: int) -> slice:
    """The nodes with t samples."""
    first = t * (t + 1) // 2 - 1
    return slice(first, first + t + 1)


@lru_cache(maxsize=32)
def _nodes(horizon: int) -> Array:
    """The count of each of the two values, at each node."""
    t, k = np.tril_indices(horizon + 1)
    return np.column_stack([t - k, k])[1:]


def _ending_weights(chances: Array, stops: Array, horizon: int) -> Array:
    """The chance that each stream ends at each node: (batch, streams, 2) gives (batch, streams, nodes)."""
    low, high = chances[..., :1], chances[..., 1:]
    ended = np.empty((*chances.shape[:2], stops.shape[-1]), dtype=chances.dtype)
    zero, arriving = 0 * low, chances
    for t in range(1, horizon):
        stopping = stops[:, None, _level(t)]
        ended[..., _level(t)] = np.where(stopping, arriving, zero)
        going_on = np.where(stopping, zero, arriving)
        arriving = np.concatenate([going_on * low, zero], axis=-1)
        arriving[..., 1:] += going_on * high
    ended[..., _level(horizon)] = arriving
    return ended
