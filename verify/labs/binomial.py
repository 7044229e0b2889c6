"""Exact chances for the share of heads in n tosses."""

import numpy as np
from numpy.typing import ArrayLike

from numerics import Array


def chance_outside(n: ArrayLike, p: ArrayLike, low: ArrayLike, high: ArrayLike) -> Array:
    """Return Pr(heads / n < low or heads / n > high), for a coin with chance p and low ≤ p ≤ high."""
    n, p = np.asarray(n, dtype=np.float64), np.asarray(p, dtype=np.float64)
    # Too few heads are too many tails.
    return _above(n, p, np.asarray(high)) + _above(n, 1 - p, 1 - np.asarray(low))


def _above(n: Array, p: Array, share: Array) -> Array:
    from scipy.special import betainc

    heads = np.minimum(np.floor(n * share), n) + 1
    return np.where(heads <= n, betainc(heads, np.maximum(n - heads + 1, 1), p), 0.0)
