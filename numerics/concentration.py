"""Tail bounds, confidence radii and sample sizes, for samples in [0, 1].

A radius holds with probability at least 1 - δ. For samples in [a, b], multiply a Hoeffding radius by b - a.
Counts are fixed before the data are seen, unless a function says otherwise. Bounds on a probability are
not clipped at 1.
"""

from numpy.typing import ArrayLike

from numerics import _hoeffding
from numerics.arrays import Array, IntArray, row_sum
from numerics.checks import Checker


def sample_mean(X: ArrayLike) -> Array:
    """Return (X_1 + ... + X_n) / n: shape (..., n) gives (...)."""
    check = Checker()
    return row_sum(check.finite("X", X, "n")) / check.sizes["n"]


def union_bound(chances: ArrayLike) -> Array:
    """Return Σ_i Pr(E_i), from the chances of m events or upper bounds on them, shape (..., m)."""
    return row_sum(Checker().nonnegative("chances", chances, "m"))


def hoeffding_radius(n: ArrayLike, delta: ArrayLike) -> Array:
    """Return sqrt(log(2/δ) / (2n)), a radius for the mean of n independent samples."""
    check = Checker()
    return _hoeffding.radius(check.count("n", n), check.delta(delta), tails=2)


def hoeffding_sample_size(epsilon: ArrayLike, delta: ArrayLike) -> IntArray:
    """Return ⌈log(2/δ) / (2ε²)⌉: the least n whose Hoeffding radius is at most ε."""
    check = Checker()
    return _hoeffding.sample_size(check.positive("epsilon", epsilon), check.delta(delta), tails=2)


def reward_radius(N: ArrayLike, delta: ArrayLike) -> Array:
    """Return sqrt(log(2SA/δ) / (2N)), a radius for the mean rewards of all pairs at once.

    The counts N and the result have shape (..., S, A); δ has shape (...).
    """
    N, delta, S, A = _pair_counts(Checker(), N, delta)
    return _hoeffding.radius(N, delta, tails=2 * S * A)


def _pair_counts(check: Checker, N: ArrayLike, delta: ArrayLike) -> tuple[Array, Array, int, int]:
    """Check counts at every pair, and line δ up with them."""
    return check.count("N", N, "SA"), check.delta(delta)[..., None, None], check.sizes["S"], check.sizes["A"]
