"""Finite discounted MDPs: values of a policy, and the Bellman operators.

    P      P(s' | s, a)   (..., S, A, S)        V    a function of states   (..., S)
    r      r(s, a)        (..., S, A)           Q    a function of pairs    (..., S, A)
    pi     π(a | s)       (..., S, A)           rho  the start law ρ₀       (..., S)
    gamma  γ in [0, 1)    (...)

Leading axes broadcast, so one call handles a batch of MDPs, of policies or of discounts.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman
from numerics.arrays import Array, floats, row_dot, row_max
from numerics.checks import Checker


@dataclass(frozen=True, eq=False, init=False)
class Mdp:
    """A checked model (P, r, γ), or a batch of them."""

    P: Array
    r: Array
    gamma: Array

    def __init__(self, P: ArrayLike, r: ArrayLike, gamma: ArrayLike) -> None:
        for name, array in zip(("P", "r", "gamma"), Checker().mdp(P, r, gamma), strict=True):
            object.__setattr__(self, name, floats(array))

    @property
    def S(self) -> int:
        """The number of states."""
        return int(self.P.shape[-1])

    @property
    def A(self) -> int:
        """The number of actions."""
        return int(self.P.shape[-2])


def policy_transitions(P: ArrayLike, pi: ArrayLike) -> Array:
    """Return P^π(s, s') = Σ_a π(a | s) P(s' | s, a), shape (..., S, S)."""
    check = Checker()
    return _bellman.chain(check.transitions(P), check.policy(pi))


def policy_rewards(r: ArrayLike, pi: ArrayLike) -> Array:
    """Return r^π(s) = Σ_a π(a | s) r(s, a), shape (..., S)."""
    check = Checker()
    return row_dot(check.finite("r", r, "SA"), check.policy(pi))


def mean_reward(P: ArrayLike, R: ArrayLike) -> Array:
    """Return r(s, a) = Σ_s' P(s' | s, a) R(s, a, s'), from rewards R of shape (..., S, A, S)."""
    check = Checker()
    return row_dot(check.transitions(P), check.finite("R", R, "SAS"))


def next_value(P: ArrayLike, V: ArrayLike) -> Array:
    """Return (PV)(s, a) = Σ_s' P(s' | s, a) V(s'), shape (..., S, A)."""
    check = Checker()
    return _bellman.next_value(check.transitions(P), check.finite("V", V, "S"))


def q_from_value(P: ArrayLike, r: ArrayLike, gamma: ArrayLike, V: ArrayLike) -> Array:
    """Return the one-step lookahead r + γ PV, shape (..., S, A)."""
    check = Checker()
    return _bellman.backup(*check.mdp(P, r, gamma), check.finite("V", V, "S"))


def policy_value(P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike) -> Array:
    """Solve the Bellman expectation equation (I - γ P^π) V^π = r^π for V^π, shape (..., S)."""
    check = Checker()
    P, r, gamma = check.mdp(P, r, gamma)
    return _bellman.value(P, r, check.policy(pi), gamma)


def policy_q(P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike) -> Array:
    """Return Q^π = r + γ PV^π, shape (..., S, A)."""
    check = Checker()
    P, r, gamma = check.mdp(P, r, gamma)
    return _bellman.action_value(P, r, check.policy(pi), gamma)


def value_from_q(pi: ArrayLike, Q: ArrayLike) -> Array:
    """Return V(s) = Σ_a π(a | s) Q(s, a), shape (..., S)."""
    check = Checker()
    return row_dot(check.policy(pi), check.finite("Q", Q, "SA"))


def advantage(P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike) -> Array:
    """Return A^π(s, a) = Q^π(s, a) - V^π(s), shape (..., S, A)."""
    check = Checker()
    P, r, gamma = check.mdp(P, r, gamma)
    return _bellman.advantage(P, r, check.policy(pi), gamma)


def expected_return(P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike, rho: ArrayLike) -> Array:
    """Return J(π) = Σ_s ρ₀(s) V^π(s), shape (...)."""
    check = Checker()
    P, r, gamma = check.mdp(P, r, gamma)
    return row_dot(_bellman.value(P, r, check.policy(pi), gamma), check.start(rho))


def bellman_policy(P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike, V: ArrayLike) -> Array:
    """Return T^π V = r^π + γ P^π V, shape (..., S)."""
    check = Checker()
    return row_dot(_bellman.backup(*check.mdp(P, r, gamma), check.finite("V", V, "S")), check.policy(pi))


def bellman_optimal(P: ArrayLike, r: ArrayLike, gamma: ArrayLike, V: ArrayLike) -> Array:
    """Return (T* V)(s) = max_a (r + γ PV)(s, a), shape (..., S)."""
    return row_max(q_from_value(P, r, gamma, V))


def bellman_policy_q(P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike, Q: ArrayLike) -> Array:
    """Return T^π Q = r + γ PV with V(s) = Σ_a π(a | s) Q(s, a), shape (..., S, A)."""
    check = Checker()
    return _bellman.backup(*check.mdp(P, r, gamma), row_dot(check.policy(pi), check.finite("Q", Q, "SA")))


def bellman_optimal_q(P: ArrayLike, r: ArrayLike, gamma: ArrayLike, Q: ArrayLike) -> Array:
    """Return T* Q = r + γ PV with V(s) = max_a Q(s, a), shape (..., S, A)."""
    check = Checker()
    return _bellman.backup(*check.mdp(P, r, gamma), row_max(check.finite("Q", Q, "SA")))


def resolvent(P: ArrayLike, pi: ArrayLike, gamma: ArrayLike) -> Array:
    """Return (I - γ P^π)⁻¹ = Σ_k γ^k (P^π)^k, shape (..., S, S)."""
    check = Checker()
    P_pi = _bellman.chain(check.transitions(P), check.policy(pi))
    return floats(np.linalg.inv(_bellman.system(P_pi, check.gamma(gamma))))


def effective_horizon(gamma: ArrayLike) -> Array:
    """Return Σ_k γ^k = 1 / (1 - γ), which is also the induced sup norm of the resolvent."""
    return 1 / (1 - Checker().gamma(gamma))


def neumann_remainder(gamma: ArrayLike, n: ArrayLike) -> Array:
    """Return γ^n / (1 - γ): the norm of what the resolvent's series lacks after n ≥ 0 terms."""
    check = Checker()
    gamma = check.gamma(gamma)
    return floats(gamma ** check.count("n", n, least=0) / (1 - gamma))


def contraction_bound(gamma: ArrayLike, distance: ArrayLike) -> Array:
    """Return γ · distance: how far apart two functions can be after one Bellman update."""
    check = Checker()
    return check.gamma(gamma) * check.nonnegative("distance", distance)
