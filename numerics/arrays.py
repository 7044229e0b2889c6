"""Array types, and reductions that stay fast over the short last axis of a large batch."""

from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]
IntArray = npt.NDArray[np.int64]
Mask = npt.NDArray[np.bool_]
# Quoted, since naming numpy.random imports it, which adds a fifth to the time that numpy takes to load.
Seed: TypeAlias = "np.random.Generator | int"

# numpy reduces row by row, which costs more than the arithmetic until rows are about this long.
_SHORT_AXIS = 12
# Past this many entries OpenBLAS wakes its threads, whose spinning costs more than a sum saves.
_ONE_THREAD = 400_000


def floats(x: Any) -> Array:
    """Give a result its static type. A result without axes becomes a scalar, as in numpy itself."""
    result: Array = np.asarray(x, dtype=np.float64)[()]
    return result


def row_sum(x: Array) -> Array:
    """Sum over the last axis."""
    length = x.shape[-1]
    if x.flags.c_contiguous and x.size <= _ONE_THREAD:
        return floats((x.reshape(-1, length) @ np.ones(length)).reshape(x.shape[:-1]))
    return floats(np.einsum("...i->...", x))


def row_dot(x: Array, y: Array) -> Array:
    """Sum x * y over the last axis."""
    return floats(np.einsum("...i,...i->...", x, y))


def row_max(x: Array) -> Array:
    """Take the maximum over the last axis."""
    length = x.shape[-1]
    if 1 < length <= _SHORT_AXIS and x.flags.c_contiguous:
        return floats(reduce(np.maximum, (x[..., i] for i in range(length))))
    return floats(np.maximum.reduce(x, axis=-1))


def first_max(x: Array, tolerance: Array | float) -> IntArray:
    """Find the first place on the last axis whose entry is within `tolerance` of the largest."""
    tied = x >= (row_max(x) - tolerance)[..., None]
    length = x.shape[-1]
    if tied.flags.c_contiguous or length > 255 or x.size < 2000:
        place: IntArray = tied.argmax(axis=-1)
    else:
        # argmax would copy to row order and then work row by row; a maximum of ranks needs neither.
        place = length - (tied * np.arange(length, 0, -1, dtype=np.uint8)).max(axis=-1).astype(np.int64)
    return place


def one_hot(place: IntArray, length: int) -> Array:
    """Turn places, shape (...), into point masses, shape (..., length)."""
    return floats(place[..., None] == np.arange(length))


def cut_points(chances: Array) -> Array:
    """Cut [0, 1) into one interval an outcome: shape (..., m) gives m - 1 cuts."""
    total = np.cumsum(chances, axis=-1)
    # Dividing makes trailing cuts exactly 1, so rounding never selects an outcome of chance 0.
    return total[..., :-1] / total[..., -1:]


def look_up(table: Array, place: IntArray, axes: int) -> Array:
    """Return table[..., place], where `place` has `axes` axes of its own after the leading ones."""
    table = table.reshape(*table.shape[:-1], *[1] * (axes - 1), table.shape[-1])
    ndim = max(table.ndim, place.ndim)
    return np.take_along_axis(table[(None,) * (ndim - table.ndim)], place[(None,) * (ndim - place.ndim)], -1)


def pairs(x: Array) -> Array:
    """Merge the last two axes: shape (..., S, A) gives (..., SA)."""
    return x.reshape(*x.shape[:-2], x.shape[-2] * x.shape[-1])


def flatten_batch(x: Array, batch: tuple[int, ...], axes: int) -> Array:
    """Broadcast all but the last `axes` axes to `batch`, and merge them into one."""
    core = x.shape[x.ndim - axes :]
    return np.broadcast_to(x, (*batch, *core)).reshape(-1, *core)
