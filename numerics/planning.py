"""Optimal values and policies of a known MDP, and the error bounds of value iteration.

Norms are sup norms. Ties go to the first action, and action values count as tied when they differ by less
than 1e-12 of the largest in their MDP.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman
from numerics._policy_iteration import optimize
from numerics.arrays import Array, IntArray, floats, one_hot, row_max
from numerics.checks import Checker, whole_number


@dataclass(frozen=True, eq=False)
class Plan:
    """A planner's answer.

    Attributes:
        V: The estimate of V*, shape (..., S).
        Q: r + γ PV, shape (..., S, A).
        actions: The greedy action in each state, shape (..., S).
        iterations: Updates made, or policies evaluated, shape (...).
        error_bound: ‖T* V - V‖ / (1 - γ), which is at least ‖V - V*‖ up to rounding, shape (...).
    """

    V: Array
    Q: Array
    actions: IntArray
    iterations: IntArray
    error_bound: Array

    @property
    def policy(self) -> Array:
        """The greedy policy as probabilities, shape (..., S, A)."""
        return one_hot(self.actions, self.Q.shape[-1])


def deterministic_policy(actions: ArrayLike, A: int) -> Array:
    """Turn one of A actions for each state, shape (..., S), into probabilities, shape (..., S, A)."""
    check = Checker()
    check.sizes["A"] = whole_number("A", A)
    return one_hot(check.index("actions", actions, "S", of="A"), check.sizes["A"])


def greedy_policy(Q: ArrayLike) -> Array:
    """Return the policy that takes the first maximiser of Q(s, ·), shape (..., S, A)."""
    Q = Checker().finite("Q", Q, "SA")
    return one_hot(_bellman.greedy(Q), Q.shape[-1])


def optimal_value(P: ArrayLike, r: ArrayLike, gamma: ArrayLike) -> Array:
    """Return V*, the fixed point of T*, shape (..., S)."""
    return optimize(*Checker().mdp(P, r, gamma))[0]


def optimal_q(P: ArrayLike, r: ArrayLike, gamma: ArrayLike) -> Array:
    """Return Q* = r + γ PV*, shape (..., S, A)."""
    model = Checker().mdp(P, r, gamma)
    return _bellman.backup(*model, optimize(*model)[0])


def optimal_policy(P: ArrayLike, r: ArrayLike, gamma: ArrayLike) -> Array:
    """Return π*, which is greedy for Q*, shape (..., S, A)."""
    return policy_iteration(P, r, gamma).policy


def policy_iteration(P: ArrayLike, r: ArrayLike, gamma: ArrayLike) -> Plan:
    """Start greedy for r; evaluate the policy exactly and make it greedy, until no action improves."""
    model = Checker().mdp(P, r, gamma)
    return _plan(*model, *optimize(*model))


def value_iteration(
    P: ArrayLike,
    r: ArrayLike,
    gamma: ArrayLike,
    tolerance: ArrayLike = 1e-8,
    V0: ArrayLike | None = None,
    max_iterations: int = 100_000,
) -> Plan:
    """Iterate V_{k+1} = T* V_k from V0, or from 0, until γ ‖V_{k+1} - V_k‖ / (1 - γ) ≤ tolerance.

    Then ‖V - V*‖ ≤ tolerance. Each MDP of a batch stops on its own. One that is cut off by
    `max_iterations` shows it in the result's `error_bound`.
    """
    check = Checker()
    P, r, gamma = check.mdp(P, r, gamma)
    allowed = check.positive("tolerance", tolerance) * (1 - gamma)
    V = _first_iterate(check, V0)
    running, iterations = np.ones(check.batch, dtype=np.bool_), np.zeros(check.batch, dtype=np.int64)
    for _ in range(whole_number("max_iterations", max_iterations)):
        V, previous = np.where(running[..., None], row_max(_bellman.backup(P, r, gamma, V)), V), V
        iterations += running
        running &= gamma * row_max(np.abs(V - previous)) > allowed
        if not running.any():
            break
    return _plan(P, r, gamma, V, iterations[()])


def value_iterates(
    P: ArrayLike, r: ArrayLike, gamma: ArrayLike, k: int, V0: ArrayLike | None = None
) -> Array:
    """Return the iterates V_0, ..., V_k of value iteration from V0, or from 0, shape (..., k + 1, S)."""
    check = Checker()
    model = check.mdp(P, r, gamma)
    iterates = [_first_iterate(check, V0)]
    for _ in range(whole_number("k", k, least=0)):
        iterates.append(row_max(_bellman.backup(*model, iterates[-1])))
    return np.stack(iterates, axis=-2)


def value_iteration_bound(
    gamma: ArrayLike, k: ArrayLike, initial_error: ArrayLike, update_error: ArrayLike = 0.0
) -> Array:
    """Return γ^k ‖V_0 - V*‖ + ε (1 - γ^k) / (1 - γ), a bound on ‖V_k - V*‖ if each update errs by ≤ ε."""
    check = Checker()
    gamma = check.gamma(gamma)
    decay = gamma ** check.count("k", k, least=0)
    inherited = decay * check.nonnegative("initial_error", initial_error)
    return floats(inherited + check.nonnegative("update_error", update_error) * (1 - decay) / (1 - gamma))


def residual_bound(gamma: ArrayLike, residual: ArrayLike) -> Array:
    """Return ‖T* U - U‖ / (1 - γ), a bound on ‖U - V*‖."""
    check = Checker()
    return check.nonnegative("residual", residual) / (1 - check.gamma(gamma))


def stopping_bound(gamma: ArrayLike, step: ArrayLike) -> Array:
    """Return γ ‖V_{k+1} - V_k‖ / (1 - γ), a bound on ‖V_{k+1} - V*‖."""
    check = Checker()
    gamma = check.gamma(gamma)
    return gamma * check.nonnegative("step", step) / (1 - gamma)


def greedy_loss_bound(gamma: ArrayLike, error: ArrayLike) -> Array:
    """Return 2γ ‖U - V*‖ / (1 - γ), a bound on ‖V* - V^π‖ when π is greedy for the state values U."""
    return greedy_q_loss_bound(gamma, error) * np.asarray(gamma, dtype=np.float64)


def greedy_q_loss_bound(gamma: ArrayLike, error: ArrayLike) -> Array:
    """Return 2 ‖Q - Q*‖ / (1 - γ), a bound on ‖V* - V^π‖ when π is greedy for Q."""
    check = Checker()
    return 2 * check.nonnegative("error", error) / (1 - check.gamma(gamma))


def _first_iterate(check: Checker, V0: ArrayLike | None) -> Array:
    V = 0.0 if V0 is None else check.finite("V0", V0, "S")
    return V + np.zeros((*check.batch, check.sizes["S"]))


def _plan(P: Array, r: Array, gamma: Array, V: Array, iterations: IntArray) -> Plan:
    Q = _bellman.backup(P, r, gamma, V)
    return Plan(V, Q, _bellman.greedy(Q), iterations, row_max(np.abs(row_max(Q) - V)) / (1 - gamma))
