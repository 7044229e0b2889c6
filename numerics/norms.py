"""Norms of vectors and of matrices. Infinite entries are allowed, except in a span."""

import math

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from numerics.arrays import Array, row_dot, row_max, row_sum
from numerics.checks import Checker, InvalidInput

Axis = int | tuple[int, ...]


def sup_norm(x: ArrayLike, axis: Axis = -1) -> Array:
    """Return max_i |x_i| over `axis`. For a function of pairs, pass `axis=(-2, -1)`."""
    return row_max(_magnitudes(x, axis))


def l1_norm(x: ArrayLike, axis: Axis = -1) -> Array:
    """Return Σ_i |x_i| over `axis`, which may be a tuple."""
    return row_sum(_magnitudes(x, axis))


def l2_norm(x: ArrayLike, axis: Axis = -1) -> Array:
    """Return sqrt(Σ_i x_i²) over `axis`, which may be a tuple."""
    size = _magnitudes(x, axis)
    return np.sqrt(row_dot(size, size))


def weighted_norm(x: ArrayLike, nu: ArrayLike) -> Array:
    """Return sqrt(Σ_s ν(s) x(s)²), for x and a distribution ν of shape (..., S)."""
    check = Checker()
    return np.sqrt(row_dot(check.finite("x", x, "S") ** 2, check.distribution("nu", nu, "S")))


def span(x: ArrayLike) -> Array:
    """Return max_i x_i - min_i x_i over the last axis."""
    x = Checker().finite("x", x, "n")
    return row_max(x) + row_max(-x)


def induced_sup_norm(M: ArrayLike) -> Array:
    """Return the largest absolute row sum max_i Σ_j |M_ij|: shape (..., m, n) gives (...)."""
    return row_max(row_sum(np.abs(Checker().real("M", M, "mn"))))


def _magnitudes(x: ArrayLike, axis: Axis) -> Array:
    """Return |x| with the given axes merged into one last axis."""
    x = Checker().real("x", x)
    try:
        axes = normalize_axis_tuple(axis, x.ndim)
    except (TypeError, ValueError):
        raise InvalidInput(f"axis must name distinct axes of x, of shape {x.shape}, but is {axis}") from None
    kept = [i for i in range(x.ndim) if i not in axes]
    length = math.prod(x.shape[i] for i in axes)
    if length == 0:
        raise InvalidInput(f"x must not be empty along axis {axis}, but has shape {x.shape}")
    return np.abs(x).transpose(*kept, *axes).reshape(*(x.shape[i] for i in kept), length)
