"""Towards an instance that a student can check on paper: few states, and small fractions."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from theorems.language import Variable
from verify.evaluation.batch import Batch, shape_of
from verify.evaluation.numbers import Array
from verify.search.builder import Builder
from verify.search.sizes import Ladders

_DENOMINATORS = np.array([1, 2, 3, 4, 5, 8, 10, 20, 100, 1000, 10_000, 10**6, 10**9])
# This many of the roundings are to hundredths, or coarser.
COARSE_ROUNDINGS = int((_DENOMINATORS <= 100).sum())
_PLAIN_VALUES = (0.0, 1.0, 0.5, -1.0, 2.0, 0.25, -0.5, 0.1, 0.05, 0.01)
_UNROUNDED = 80.0
_MOST_MOVES, _MOST_AT_ONCE = 600, 12


def complexity(batch: Batch, shuns_zero: bool = False) -> Array:
    """About how many bits it takes to write each instance down."""
    x = np.concatenate(
        [np.zeros((batch.count, 1)), *(v.reshape(batch.count, -1) for v in batch.values.values())], 1
    )
    distinct, which = np.unique(x, return_inverse=True)
    scaled = distinct[:, None] * _DENOMINATORS
    whole = np.abs(scaled - np.round(scaled)) <= 1e-13 * np.abs(scaled)
    bits = np.where(whole, np.log2(_DENOMINATORS**2 * (1 + np.abs(scaled))), _UNROUNDED).min(axis=1)
    bits += (distinct < 0) / 2 + (distinct == 0) * 1.25 * shuns_zero
    # At γ = 0 most statements say nothing, and 1/2 is as easy to work with.
    zeros = sum(x == 0 for x in batch.values.values() if x.ndim == 1) if shuns_zero else 0
    return np.asarray(bits[which.reshape(x.shape)].sum(axis=1) + 2 * zeros)


def roundings(batch: Batch) -> Batch:
    """One instance at every precision, the coarsest first and itself last."""
    return _joined(batch, [{v: _rounded(x) for v, x in batch.values.items()}])


def _rounded(x: Array) -> Array:
    scale = _DENOMINATORS.reshape(-1, *(1,) * (x.ndim - 1))
    return np.concatenate([np.round(x * scale) / scale, x])


def _joined(batch: Batch, changes: list[dict[Variable, Array]]) -> Batch:
    """Copies of one instance, with each change's rows put in."""
    lengths = [len(next(iter(change.values()))) if change else 1 for change in changes]
    values, start = {v: x.repeat(sum(lengths), 0) for v, x in batch.values.items()}, 0
    for change, length in zip(changes, lengths, strict=True):
        for variable, rows in change.items():
            values[variable][start : start + length] = rows
        start += length
    return Batch(sum(lengths), batch.sizes, values)


class Shrinker:
    """Greedy descent. `keeps` says which instances of a batch still show what the first one did."""

    def __init__(
        self, builder: Builder, ladders: Ladders, keeps: Callable[[Batch], Array], work: int, shuns_zero: bool
    ) -> None:
        self._builder, self._ladders, self._keeps, self._work = builder, ladders, keeps, work
        self._bits = partial(complexity, shuns_zero=shuns_zero)

    def shrink(self, batch: Batch) -> list[Batch]:
        """Ever simpler instances, starting with the given one."""
        trail = [batch]
        # Plain numbers come first: a smaller size that needs awkward ones is no easier to check.
        stuck_at: dict[object, int] = {}
        for phase in (self._round, self._smaller, self._simpler, self._smaller, self._simpler):
            while self._work > 0 and stuck_at.get(phase) != len(trail) and (better := phase(trail[-1])):
                trail.append(better)
            stuck_at[phase] = len(trail)
        return trail

    def _kept(self, candidates: Batch, to_beat: float) -> Batch | None:
        """Some of the candidates that are simpler than `to_beat` and will do, the simplest first."""
        builder = self._builder
        if any(step.tight_side for step in builder.steps):
            candidates = Batch.join(
                [candidates, builder.tightened(candidates, np.ones(candidates.count, bool))]
            )
        candidates = builder.repair(candidates)
        bits = self._bits(candidates)
        order = np.argsort(bits, kind="stable")
        order = order[bits[order] < to_beat - 1e-6]
        cost = builder.problem.cost(candidates.sizes)
        at_once = max(4, 400_000 // cost)
        for start in range(0, len(order), at_once):
            tried = candidates.take(order[start : start + at_once])
            self._work -= tried.count * cost + builder.problem.overhead(candidates.sizes)
            if len(kept := np.flatnonzero(self._keeps(tried))):
                return tried.take(kept)
        return None

    def _best(self, candidates: Batch, to_beat: float = np.inf) -> Batch | None:
        kept = self._kept(candidates, to_beat)
        return kept and kept.take([0])

    def _round(self, batch: Batch) -> Batch | None:
        changes = [{v: _rounded(batch.values[v])} for v in self._builder.free]
        return self._best(
            Batch.join([roundings(batch), _joined(batch, [{}, *changes])]), self._bits(batch)[0]
        )

    def _simpler(self, batch: Batch) -> Batch | None:
        free, values = self._builder.free, batch.values
        changes = [{v: np.concatenate(list(_variants(values[v])))[:_MOST_MOVES]} for v in free]
        changes += [{v: values[other]} for v in free for other in free if other != v and other.type == v.type]
        changes += [
            {v: _rescaled(values[v], values[v]), other: _rescaled(values[other], values[v])}
            for v in free
            for other in free
            if other != v
        ]
        # A table often gets simpler only if a number gives way at the same time.
        numbers = [v for v in free if not v.type.axes]
        zero_or_one, others = np.repeat([0.0, 1.0], 6), np.tile(_PLAIN_VALUES[:6], 2)
        changes += [
            {v: np.multiply.outer(zero_or_one, np.ones_like(values[v][0])), number: others}
            for v in free
            for number in numbers
            if number != v
        ]
        kept = self._kept(_joined(batch, [{}, *changes]), self._bits(batch)[0])
        # Changes that each do alone mostly do together, which saves a round for each.
        return kept and (self._best(_piled_up(batch, kept)) or kept.take([0]))

    def _smaller(self, batch: Batch) -> Batch | None:
        for name, rungs in self._ladders.rungs.items():
            now = batch.sizes[name]
            steps = [(now - rungs[0]) >> halvings for halvings in range((now - rungs[0]).bit_length())]
            for step in steps:
                cuts = [np.arange(now - step)]
                if name in self._builder.problem.axis_sizes and now <= 16:
                    cuts += [np.arange(step, now)] + [
                        np.delete(np.arange(now), i) for i in range(1, now - 1) if step == 1
                    ]
                sizes = self._ladders.completed({**batch.sizes, name: now - step})
                if better := self._best(Batch.join([_cut(batch, sizes, name, kept) for kept in cuts])):
                    return better
        return None


def _piled_up(batch: Batch, changed: Batch) -> Batch:
    """The first change, then that and the next one that alters other entries, and so on."""
    differs = {v: changed.values[v] != x for v, x in batch.values.items()}
    touched = np.concatenate([x.reshape(changed.count, -1) for x in differs.values()], axis=1)
    piles, waiting = [batch], np.arange(changed.count)
    while len(waiting) and len(piles) <= _MOST_AT_ONCE:
        row, waiting = waiting[0], waiting[1:]
        values = {
            v: np.where(differs[v][row], changed.values[v][row], x) for v, x in piles[-1].values.items()
        }
        piles.append(batch.updated(values))
        waiting = waiting[~touched[waiting][:, touched[row]].any(axis=1)]
    return Batch.join(piles[1:])


def _cut(batch: Batch, sizes: dict[str, int], name: str, kept: Array) -> Batch:
    """The instance with only the `kept` elements of one set, and any other axis cut to its new length."""
    values = {}
    for variable, x in batch.values.items():
        for position, (axis, length) in enumerate(
            zip(variable.type.axes, shape_of(variable, sizes), strict=True), 1
        ):
            x = x.take(kept if axis.size == name else np.arange(length), position)
        values[variable] = x
    return Batch(1, sizes, values)


def _rescaled(x: Array, by: Array) -> Array:
    return x / (np.abs(by).max() or 1)


@lru_cache(maxsize=4096)
def _plain_numbers_near(x: float) -> Array:
    fine = 10.0 ** (np.floor(np.log10(abs(x) or 1)) - np.arange(2))
    grid = np.concatenate([1 / _DENOMINATORS[:9], fine])
    far_smaller = np.round(x / np.array([2, 10, 1000]))
    return np.unique(
        [*_PLAIN_VALUES, *far_smaller, *(np.floor(x / grid) * grid), *(np.ceil(x / grid) * grid)]
    )


def _variants(x: Array) -> Iterator[Array]:
    """Simpler versions of one value: rounded, constant, or with one row or one entry made plain."""
    yield _rounded(x)
    yield np.concatenate([np.full_like(x, plain) for plain in _PLAIN_VALUES])
    yield np.concatenate([_rescaled(x, x), x - x.min(), np.sign(x)])
    for position in list(np.ndindex(x.shape[1:]))[:64]:
        entry = x[0][position]
        options = _plain_numbers_near(float(entry))
        changed = x.repeat(len(options), 0)
        changed[(slice(None), *position)] = options
        yield changed
        if position:
            peaked = x.repeat(2, 0)
            peaked[(slice(None), *position[:-1])] = [
                np.arange(x.shape[-1]) == position[-1],
                np.ones(x.shape[-1]),
            ]
            yield peaked
