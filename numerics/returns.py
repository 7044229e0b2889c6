"""Discounted returns G = Σ_k γ^k R_{k+1}, and the cost of cutting them short."""

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, IntArray, floats, row_dot
from numerics.checks import Checker, integers


def discounted_return(rewards: ArrayLike, gamma: ArrayLike) -> Array:
    """Return Σ_{t<T} γ^t R_{t+1}: shape (..., T) gives (...)."""
    check = Checker()
    rewards = check.finite("rewards", rewards, "T")
    return row_dot(rewards, check.gamma(gamma)[..., None] ** np.arange(check.sizes["T"]))


def return_bound(r_max: ArrayLike, gamma: ArrayLike) -> Array:
    """Return R_max / (1 - γ), a bound on the size of every return and value when |R| ≤ R_max."""
    return truncation_bound(r_max, gamma, H=0)


def truncation_bound(r_max: ArrayLike, gamma: ArrayLike, H: ArrayLike) -> Array:
    """Return γ^H R_max / (1 - γ): the most that the rewards after the first H can add to a return."""
    check = Checker()
    r_max, gamma = check.nonnegative("r_max", r_max), check.gamma(gamma)
    return floats(gamma ** check.count("H", H, least=0) * r_max / (1 - gamma))


def truncation_horizon(r_max: ArrayLike, gamma: ArrayLike, epsilon: ArrayLike) -> IntArray:
    """Return ⌈log(R_max / (ε (1 - γ))) / (1 - γ)⌉, or 0 if larger: enough steps to lose at most ε."""
    check = Checker()
    r_max, gamma = check.positive("r_max", r_max), check.gamma(gamma)
    log_ratio = np.log(r_max) - np.log(check.positive("epsilon", epsilon)) - np.log1p(-gamma)
    return integers("the horizon", np.maximum(np.ceil(log_ratio / (1 - gamma)), 0))
