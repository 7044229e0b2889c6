"""Bounds on regret, in bandits and in MDPs, for rewards in [0, 1]. A floor is a lower bound."""

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman
from numerics.arrays import Array, floats, row_max, row_sum
from numerics.checks import Checker, require

# The first pull, and the expected number made while a confidence bound fails: 1 + Σ_t 2/t².
_UCB_SPARE_PULLS = 1 + np.pi**2 / 3


def ucb_failure_bound(t: ArrayLike) -> Array:
    """Return t⁻³, a bound on the chance that an arm's UCB index in round t is at most its mean."""
    return floats(Checker().count("t", t) ** -3.0)


def ucb_pulls_bound(gap: ArrayLike, T: ArrayLike) -> Array:
    """Return 8 log(T) / Δ² + 1 + π²/3, a bound on UCB's expected pulls of an arm with gap Δ > 0."""
    check = Checker()
    return floats(8 * np.log(check.count("T", T)) / check.positive("gap", gap) ** 2 + _UCB_SPARE_PULLS)


def ucb_regret_bound(gaps: ArrayLike, T: ArrayLike) -> Array:
    """Return Σ_{a: Δ_a > 0} 8 log(T) / Δ_a + (1 + π²/3) Σ_a Δ_a: gaps (..., K) give (...)."""
    check = Checker()
    gaps = check.nonnegative("gaps", gaps, "K")
    hardness = row_sum(1 / np.where(gaps > 0, gaps, np.inf))
    return floats(8 * np.log(check.count("T", T)) * hardness + _UCB_SPARE_PULLS * row_sum(gaps))


def ucb_gap_free_bound(K: ArrayLike, T: ArrayLike) -> Array:
    """Return sqrt(8KT log T) + (1 + π²/3) K, a bound on UCB's regret on any K arms."""
    check = Checker()
    K, T = check.count("K", K), check.count("T", T)
    return floats(np.sqrt(8 * K * T * np.log(T)) + _UCB_SPARE_PULLS * K)


def epsilon_greedy_regret_floor(gaps: ArrayLike, epsilon: ArrayLike, T: ArrayLike) -> Array:
    """Return (1 + ε (T - K) / K) Σ_a Δ_a, the cost of exploring, for gaps (..., K) and T ≥ K."""
    check = Checker()
    total = row_sum(check.nonnegative("gaps", gaps, "K"))
    K = check.sizes["K"]
    return (1 + check.between("epsilon", epsilon, 0, 1) * (check.count("T", T, least=K) - K) / K) * total


def greedy_regret_floor(T: ArrayLike) -> Array:
    """Return (T - 1) / 16, a floor under `Greedy`'s regret on the arms Bernoulli(3/4) and constant 1/2."""
    return (Checker().count("T", T) - 1) / 16


def average_regret_bound(c: ArrayLike, m: ArrayLike, K: ArrayLike) -> Array:
    """Return sqrt(c / K) (log K)^m, a bound on Regret(K) / K when Regret(K) ≤ sqrt(cK) (log K)^m."""
    check = Checker()
    K = check.count("K", K)
    return floats(np.sqrt(check.nonnegative("c", c) / K) * np.log(K) ** check.nonnegative("m", m))


def bad_episode_bound(regret: ArrayLike, epsilon: ArrayLike) -> Array:
    """Return Regret(K) / ε, a bound on the number of episodes whose gap exceeds ε."""
    check = Checker()
    return check.nonnegative("regret", regret) / check.positive("epsilon", epsilon)


def pac_regret_bound(epsilon: ArrayLike, K: ArrayLike, H: ArrayLike, mistakes: ArrayLike) -> Array:
    """Return εK + HN, a bound on Regret(K) when at most N = `mistakes` episodes have a gap above ε."""
    check = Checker()
    near_optimal = check.nonnegative("epsilon", epsilon) * check.count("K", K)
    return near_optimal + check.count("H", H) * check.nonnegative("mistakes", mistakes)


def average_reward_gaps(P: ArrayLike, r: ArrayLike, gain: ArrayLike, bias: ArrayLike) -> Array:
    """Return Δ = ρ* + h - r - Ph, the regret of each pair in an undiscounted MDP, shape (..., S, A).

    The gain ρ*, shape (...), and the bias h, shape (..., S), must solve ρ* + h = max_a (r + Ph). Then
    E Σ_{t≤T} (ρ* - R_t) is within span(h) of E Σ_{t≤T} Δ(S_t, A_t).
    """
    check = Checker()
    P, r, bias = check.transitions(P), check.finite("r", r, "SA"), check.finite("bias", bias, "S")
    Q = r + _bellman.next_value(P, bias)
    target = check.finite("gain", gain)[..., None] + bias
    residual = target - row_max(Q)
    ok = np.abs(residual) <= 1e-9 * (1 + row_max(np.abs(target))[..., None])
    require(ok, "residual", residual, "be 0 in gain + bias = max_a (r + P bias)")
    return np.maximum(target[..., None] - Q, 0.0)
