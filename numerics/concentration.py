"""Tail bounds, confidence radii and sample sizes, for samples in [0, 1].

A radius holds with probability at least 1 - δ. For samples in [a, b], multiply a Hoeffding radius by b - a.
Counts are fixed before the data are seen, unless a function says otherwise. Bounds on a probability are
not clipped at 1.
"""

import numpy as np
from numpy.typing import ArrayLike

from numerics import _hoeffding
from numerics.arrays import Array, IntArray, floats, row_sum
from numerics.checks import Checker, integers, require


def sample_mean(X: ArrayLike) -> Array:
    """Return (X_1 + ... + X_n) / n: shape (..., n) gives (...)."""
    check = Checker()
    return row_sum(check.finite("X", X, "n")) / check.sizes["n"]


def union_bound(chances: ArrayLike) -> Array:
    """Return Σ_i Pr(E_i), from the chances of m events or upper bounds on them, shape (..., m)."""
    return row_sum(Checker().nonnegative("chances", chances, "m"))


def hoeffding_tail(n: ArrayLike, epsilon: ArrayLike, two_sided: bool = True) -> Array:
    """Return 2 exp(-2nε²), a bound on Pr(|mean - μ| ≥ ε); half of that for one side.

    By Azuma's inequality, it also holds for dependent samples, each centred at its mean given the past.
    """
    check = Checker()
    one_side = np.exp(-2 * check.count("n", n) * check.nonnegative("epsilon", epsilon) ** 2)
    return floats(2 * one_side if two_sided else one_side)


def hoeffding_radius(n: ArrayLike, delta: ArrayLike) -> Array:
    """Return sqrt(log(2/δ) / (2n)), a radius for the mean of n independent samples."""
    check = Checker()
    return _hoeffding.radius(check.count("n", n), check.delta(delta), tails=2)


def hoeffding_sample_size(epsilon: ArrayLike, delta: ArrayLike) -> IntArray:
    """Return ⌈log(2/δ) / (2ε²)⌉: the least n whose Hoeffding radius is at most ε."""
    check = Checker()
    n = _hoeffding.sample_size(check.positive("epsilon", epsilon), check.delta(delta), tails=2)
    return integers("the sample size", n)


def reward_radius(N: ArrayLike, delta: ArrayLike) -> Array:
    """Return sqrt(log(2SA/δ) / (2N)), a radius for the mean rewards of all pairs at once.

    The counts N and the result have shape (..., S, A); δ has shape (...).
    """
    N, delta, S, A = _pair_counts(Checker(), N, delta)
    return _hoeffding.radius(N, delta, tails=2 * S * A)


def transition_radius(N: ArrayLike, delta: ArrayLike) -> Array:
    """Return sqrt(log(2S²A/δ) / (2N)), a radius for every entry of P at once, shape (..., S, A)."""
    N, delta, S, A = _pair_counts(Checker(), N, delta)
    return _hoeffding.radius(N, delta, tails=2 * S * S * A)


def l1_tail(n: ArrayLike, epsilon: ArrayLike, S: ArrayLike) -> Array:
    """Return (2^S - 2) exp(-nε²/2), a bound on Pr(‖p̂ - p‖₁ ≥ ε) for n draws from a law on S points."""
    check = Checker()
    n, epsilon, S = check.count("n", n), check.positive("epsilon", epsilon), check.count("S", S)
    # 2^S goes into the exponent, since it overflows long before the product does.
    with np.errstate(over="ignore"):
        return floats((1 - 2 ** (1 - S)) * np.exp(S * np.log(2) - n * epsilon**2 / 2))


def l1_radius(N: ArrayLike, delta: ArrayLike) -> Array:
    """Return sqrt(2 log(2^S SA/δ) / N), an L1 radius for every row of P at once, shape (..., S, A)."""
    N, delta, S, A = _pair_counts(Checker(), N, delta)
    return floats(np.sqrt(2 * (S * np.log(2) + np.log(S * A) - np.log(delta)) / N))


def anytime_radius(m: ArrayLike, delta: ArrayLike, n: ArrayLike | None = None) -> Array:
    """Return sqrt(log(2n/δ) / (2m)), a radius for the first m samples, for all m ≤ n at once.

    So m may depend on the data. Without n, m(m + 1) takes its place and the radius holds for all m ≥ 1.
    """
    check = Checker()
    m = check.count("m", m)
    if n is None:
        return _hoeffding.radius(m, check.delta(delta), tails=2 * m * (m + 1))
    n = check.count("n", n)
    require(m <= n, "m", m, "be at most n")
    return _hoeffding.radius(m, check.delta(delta), tails=2 * n)


def adaptive_reward_radius(N: ArrayLike, delta: ArrayLike, T: ArrayLike) -> Array:
    """Return sqrt(log(2SAT/δ) / (2N)), shape (..., S, A): `reward_radius` for counts that an agent chose.

    It holds for all pairs in all of the first T steps at once.
    """
    check = Checker()
    N, delta, S, A = _pair_counts(check, N, delta)
    return _hoeffding.radius(N, delta, tails=2 * S * A * check.count("T", T)[..., None, None])


def bernstein_radius(n: ArrayLike, delta: ArrayLike, variance: ArrayLike) -> Array:
    """Return sqrt(2σ²L/n) + 2L/(3n) with L = log(2/δ). σ² is the true variance, not the sample's."""
    check = Checker()
    rate = (np.log(2) - np.log(check.delta(delta))) / check.count("n", n)
    return floats(np.sqrt(2 * check.nonnegative("variance", variance) * rate) + 2 * rate / 3)


def finite_class_radius(n: ArrayLike, delta: ArrayLike, size: ArrayLike) -> Array:
    """Return sqrt(log(2|F|/δ) / (2n)), a radius for the mean losses of |F| = `size` functions at once."""
    check = Checker()
    return _hoeffding.radius(check.count("n", n), check.delta(delta), tails=2 * check.count("size", size))


def _pair_counts(check: Checker, N: ArrayLike, delta: ArrayLike) -> tuple[Array, Array, int, int]:
    """Check counts at every pair, and line δ up with them."""
    return check.count("N", N, "SA"), check.delta(delta)[..., None, None], check.sizes["S"], check.sizes["A"]
