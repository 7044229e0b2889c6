"""Where a policy spends its time: d^π(s) = (1 - γ) Σ_t γ^t Pr(S_t = s), from S_0 ~ ρ₀."""

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman
from numerics.arrays import Array, floats, row_dot, row_sum
from numerics.checks import Checker, require


def state_occupancy(P: ArrayLike, pi: ArrayLike, gamma: ArrayLike, rho: ArrayLike) -> Array:
    """Solve d = (1 - γ) ρ₀ + γ (P^π)ᵀ d for the distribution d^π(s), shape (..., S)."""
    return row_sum(occupancy(P, pi, gamma, rho))


def occupancy(P: ArrayLike, pi: ArrayLike, gamma: ArrayLike, rho: ArrayLike) -> Array:
    """Return the distribution d^π(s, a) = d^π(s) π(a | s), shape (..., S, A)."""
    check = Checker()
    P, pi = check.transitions(P), check.policy(pi)
    d = _bellman.visits(P, pi, check.gamma(gamma), check.start(rho))[..., None] * pi
    # The total is 1 / (1 - γ), but only dividing by the computed one gives a distribution near γ = 1.
    return d / row_sum(row_sum(d))[..., None, None]


def performance_difference(
    P: ArrayLike, r: ArrayLike, pi_new: ArrayLike, pi: ArrayLike, gamma: ArrayLike, rho: ArrayLike
) -> Array:
    """Return J(π') - J(π) as Σ_{s,a} d^π'(s, a) A^π(s, a) / (1 - γ), with π' = `pi_new`, shape (...)."""
    check = Checker()
    P, r, gamma = check.mdp(P, r, gamma)
    pi_new = check.distribution("pi_new", pi_new, "SA")
    gain = row_dot(pi_new, _bellman.advantage(P, r, check.policy(pi), gamma))
    return row_dot(_bellman.visits(P, pi_new, gamma, check.start(rho)), gain)


def stationary_distribution(P: ArrayLike, pi: ArrayLike) -> Array:
    """Return the distribution ν with νᵀ P^π = νᵀ, shape (..., S). The chain must have only one."""
    check = Checker()
    P_pi = _bellman.chain(check.transitions(P), check.policy(pi))
    S = check.sizes["S"]
    # Adding 1 to every entry folds Σ ν = 1 into the system, which is then regular iff ν is unique.
    M = np.eye(S) - P_pi.swapaxes(-1, -2) + 1
    classes = floats(S + 1 - np.linalg.matrix_rank(M))
    require(classes == 1, "recurrent_classes", classes, "be 1 for P^pi to have one stationary distribution")
    return floats(np.maximum(np.linalg.solve(M, np.ones(S)), 0.0))
