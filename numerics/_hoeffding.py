"""Hoeffding's inequality with δ shared between several one-sided tails, on checked arrays."""

import numpy as np

from numerics.arrays import Array, floats


def radius(n: Array, delta: Array, tails: Array | float) -> Array:
    """sqrt(log(tails/δ) / (2n))."""
    return floats(np.sqrt((np.log(tails) - np.log(delta)) / (2 * n)))


def sample_size(epsilon: Array, delta: Array, tails: Array | float, scale: Array | float = 1.0) -> Array:
    """The least n with scale · radius(n) ≤ ε, as a float."""
    with np.errstate(over="ignore"):
        n = np.maximum(np.ceil((scale * radius(np.ones(()), delta, tails) / epsilon) ** 2), 1)
    # At a boundary, rounding can leave the ceiling one away from what `radius` itself says.
    n = n + (scale * radius(n, delta, tails) > epsilon)
    fewer = np.maximum(n - 1, 1)
    return floats(np.where(scale * radius(fewer, delta, tails) <= epsilon, fewer, n))
