"""Random arrays that favour corners, where counterexamples live. Each has the instance as its first axis."""

from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator

from verify.evaluation.numbers import Array

_SMALL_FRACTIONS = np.array([1 / 2, 1 / 2, 1 / 4, 3 / 4, 1 / 3, 1 / 10, 9 / 10, 1 / 20, 1 / 100, 99 / 100])


def _styles(rng: Generator, count: int, parts: int, styles: int) -> Array:
    """A style for each part: in two instances out of three, all parts share one."""
    shared = rng.integers(styles + styles // 2, size=(count, 1))
    return np.where(shared < styles, shared, rng.integers(styles, size=(count, parts)))


def _tiny(rng: Generator, shape: tuple[int, ...], decades: float = 4) -> Array:
    return np.asarray(np.exp(-np.log(10) * decades * rng.random(shape)))


def unit_numbers(rng: Generator, count: int) -> Array:
    """Numbers in [0, 1]: anywhere, small fractions, near either end, and at the ends."""
    uniform, tiny = rng.random(count), _tiny(rng, (count,))
    options = [uniform, uniform, rng.choice(_SMALL_FRACTIONS, count), tiny, 1 - tiny, np.round(uniform)]
    return np.choose(rng.integers(len(options), size=count), options)


def unit_tables(rng: Generator, count: int, shape: tuple[int, ...]) -> Array:
    """Tables in [0, 1]: anything, only the two ends, ties, constants, and a single peak."""
    if not shape:
        return unit_numbers(rng, count)
    entries = prod(shape)
    uniform = rng.random((count, entries))
    steps = np.array([2.0**40, 2.0**40, 1, 1, 2, 4, 1, 1])[style := rng.integers(8, size=count), None]
    tables = np.round(uniform * steps) / steps
    tables[style == 6] = unit_numbers(rng, int((style == 6).sum()))[:, None]
    tables[style == 7] = np.arange(entries) == (uniform[style == 7, :1] * entries).astype(int)
    return np.asarray(tables).reshape(count, *shape)


def magnitudes(rng: Generator, count: int) -> Array:
    """Positive numbers of any order, and most often 1."""
    options: list[Any] = [1, 1, 1, 2, 10, 4 * rng.random(count) + 0.01, 1000 * _tiny(rng, (count,), 5)]
    return np.asarray(np.choose(rng.integers(len(options), size=count), options))


def wide_magnitudes(rng: Generator, count: int) -> Array:
    """The same, but now and then huge: a logarithm can take long to lose to a small power."""
    return np.where(rng.random(count) < 0.1, 1 / _tiny(rng, (count,), 12), magnitudes(rng, count))


def distributions(rng: Generator, count: int, shape: tuple[int, ...], state_axis: int | None = None) -> Array:
    """Laws along the last axis: certain, nearly certain, even on a subset, lopsided, or anything.

    With a `state_axis`, which lists the same states as the last, the certain moves also make
    absorbing states, cycles, chains and sinks.
    """
    rows, length = prod(shape[:-1]), shape[-1]
    target = rng.integers(length, size=(count, rows))
    if state_axis is not None:
        state = np.indices(shape[:-1])[state_axis].ravel()
        moves = [
            target,
            target,
            state,
            (state + 1) % length,
            np.minimum(state + 1, length - 1),
            target[:, :1],
        ]
        target = np.choose(_styles(rng, count, rows, len(moves)), moves)
    # Styles 0 to 2 keep the target alone, 3 and 4 let a little leak from it, and 5 is even on a subset.
    style = _styles(rng, count, rows, 8).ravel()
    weights = np.zeros((count * rows, length))
    spread = np.flatnonzero(style >= 3)
    kind, drawn = style[spread, None], rng.random((len(spread), length))
    drawn = np.where(
        kind == 6,
        np.square(np.square(drawn)),
        np.where((kind == 4) | (kind == 5), drawn < 0.3 * kind - 0.8, drawn),
    )
    weights[spread] = drawn * np.where(kind < 5, _tiny(rng, (count,))[spread // rows, None], 1)
    ones = np.ones(length)
    weights[np.arange(count * rows), target.ravel()] += (style < 5) | (weights @ ones == 0)
    return np.asarray(weights / (weights @ ones)[:, None]).reshape(count, *shape)


def near(rng: Generator, x: Array, other: Array, may_shift: bool) -> Array:
    """`x`, with some instances at `other` or a small step from it: towards `x`, or all by one amount."""
    count = len(x)
    shape = (count,) + (1,) * (x.ndim - 1)
    style, step = rng.integers(8, size=shape), _tiny(rng, shape, 3)
    step *= style != 3
    shifted = other + np.where(rng.random(shape) < 0.5, step, -step) if may_shift else other
    return np.where(style == 0, shifted, np.where(style < 4, other + step * (x - other), x))
