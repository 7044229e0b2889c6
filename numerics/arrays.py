"""Array types, and reductions that stay fast over the short last axis of a large batch."""

from functools import reduce
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]
IntArray = npt.NDArray[np.int64]
Mask = npt.NDArray[np.bool_]
Seed = np.random.Generator | int

# numpy reduces row by row, which costs more than the arithmetic until rows are about this long.
_SHORT_AXIS = 12


def floats(x: Any) -> Array:
    """Give a result its static type. A result without axes becomes a scalar, as in numpy itself."""
    result: Array = np.asarray(x, dtype=np.float64)[()]
    return result


def row_sum(x: Array) -> Array:
    """Sum over the last axis."""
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
    place: IntArray = (x >= (row_max(x) - tolerance)[..., None]).argmax(axis=-1)
    return place


def one_hot(place: IntArray, length: int) -> Array:
    """Turn places, shape (...), into point masses, shape (..., length)."""
    return floats(place[..., None] == np.arange(length))


def cut_points(chances: Array) -> Array:
    """Cut [0, 1) into one interval an outcome: shape (..., m) gives m - 1 cuts."""
    total = np.cumsum(chances, axis=-1)
    # Dividing makes trailing cuts exactly 1, so rounding never selects an outcome of chance 0.
    return total[..., :-1] / total[..., -1:]
