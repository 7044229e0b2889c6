"""How far values move when the model is wrong.

ε_r bounds max |r - r̃|, and ε_P bounds the L1 distance between any row of P and the same row of P̃. Each
bound holds for ‖V^π - Ṽ^π‖∞ under every policy, and so for ‖V* - Ṽ*‖∞.
"""

from numpy.typing import ArrayLike

from numerics import _bellman
from numerics.arrays import Array, row_max, row_sum
from numerics.checks import Checker


def reward_perturbation_bound(eps_r: ArrayLike, gamma: ArrayLike) -> Array:
    """Return ε_r / (1 - γ): the most that rewards within ε_r of each other can move a value."""
    check = Checker()
    return check.nonnegative("eps_r", eps_r) / (1 - check.gamma(gamma))


def simulation_bound(eps_r: ArrayLike, eps_P: ArrayLike, gamma: ArrayLike, r_max: ArrayLike) -> Array:
    """Return ε_r / (1 - γ) + γ R_max ε_P / (1 - γ)²: the simulation lemma, for |r| ≤ R_max."""
    check = Checker()
    eps_r, eps_P = check.nonnegative("eps_r", eps_r), check.nonnegative("eps_P", eps_P)
    gamma = check.gamma(gamma)
    return (eps_r + gamma * check.nonnegative("r_max", r_max) * eps_P / (1 - gamma)) / (1 - gamma)


def unit_simulation_bound(eps_r: ArrayLike, eps_P: ArrayLike, gamma: ArrayLike) -> Array:
    """Return ε_r / (1 - γ) + γ ε_P / (2 (1 - γ)²): the simulation lemma for rewards in [0, 1]."""
    # A shift of both rewards moves both values alike, and [0, 1] shifts to [-1/2, 1/2].
    return simulation_bound(eps_r, eps_P, gamma, r_max=0.5)


def tight_simulation_bound(eps_r: ArrayLike, eps_P: ArrayLike, gamma: ArrayLike) -> Array:
    """Return 1 / (1 - γ) - (1 - ε_r) / (1 - γ (1 - ε_P/2)), which rewards in [0, 1] can attain."""
    check = Checker()
    eps_r, eps_P = check.between("eps_r", eps_r, 0, 1), check.between("eps_P", eps_P, 0, 2)
    gamma = check.gamma(gamma)
    # Over one denominator, small errors are not lost to cancellation.
    leak = gamma * eps_P / 2
    return (eps_r + leak / (1 - gamma)) / (1 - gamma + leak)


def transition_distance(P: ArrayLike, P_tilde: ArrayLike) -> Array:
    """Return max_{s,a} ‖P(· | s, a) - P̃(· | s, a)‖₁, the least valid ε_P, shape (...)."""
    check = Checker()
    difference = check.transitions(P) - check.distribution("P_tilde", P_tilde, "SAS")
    return row_max(row_max(row_sum(abs(difference))))


def value_difference(
    P: ArrayLike, r: ArrayLike, P_tilde: ArrayLike, r_tilde: ArrayLike, pi: ArrayLike, gamma: ArrayLike
) -> Array:
    """Return V^π - Ṽ^π as (I - γ P^π)⁻¹ [r^π - r̃^π + γ (P^π - P̃^π) Ṽ^π], shape (..., S)."""
    check = Checker()
    P, r, gamma = check.mdp(P, r, gamma)
    P_tilde, r_tilde = check.second_model("tilde", P_tilde, r_tilde)
    pi = check.policy(pi)
    V_tilde = _bellman.value(P_tilde, r_tilde, pi, gamma)
    return _bellman.value(P, _bellman.backup(P - P_tilde, r - r_tilde, gamma, V_tilde), pi, gamma)
