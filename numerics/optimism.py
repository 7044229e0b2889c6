"""Optimism under uncertainty: plan as if what is poorly known were good. Rewards lie in [0, 1]."""

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman, _hoeffding, _stages
from numerics._players import Law, Players
from numerics._policy_iteration import optimize
from numerics.arrays import Array, Seed, floats, one_hot, row_max, row_sum
from numerics.checks import Checker, single_number, whole_number
from numerics.planning import Plan, value_iteration


def optimism_bonus(N: ArrayLike, delta: ArrayLike, gamma: ArrayLike, T: ArrayLike = 1) -> Array:
    """Return b = sqrt(log(SAT/δ) / (2N)) / (1 - γ), shape (..., S, A).

    With probability at least 1 - δ, the optimal Q of (P̂, r̂ + b) is at least Q*. Leave T = 1 for counts
    fixed in advance; for counts that an agent chose, T is its number of steps.
    """
    check = Checker()
    N = check.count("N", N, "SA")
    tails = check.sizes["S"] * check.sizes["A"] * check.count("T", T)[..., None, None]
    radius = _hoeffding.radius(N, check.delta(delta)[..., None, None], tails)
    return radius / (1 - check.gamma(gamma)[..., None, None])


def optimistic_value_iteration(
    P_hat: ArrayLike, r_hat: ArrayLike, bonus: ArrayLike, gamma: ArrayLike, tolerance: ArrayLike = 1e-8
) -> Plan:
    """Run `value_iteration` in the model (P̂, r̂ + b), for a bonus b of shape (..., S, A)."""
    check = Checker()
    P_hat, r_hat = check.second_model("hat", P_hat, r_hat)
    return value_iteration(P_hat, r_hat + check.finite("bonus", bonus, "SA"), gamma, tolerance)


def optimistic_value(P: ArrayLike, r: ArrayLike, gamma: ArrayLike) -> Array:
    """Return each state's largest V* in M plausible models, shape (..., S).

    P has shape (..., M, S, A, S) and r shape (..., M, S, A). The best model may differ between states.
    """
    check = Checker()
    P, r = check.distribution("P", P, "MSAS"), check.finite("r", r, "MSA")
    return floats(optimize(P, r, check.gamma(gamma)[..., None])[0].max(axis=-2))


def bonus_sum_bound(S: ArrayLike, A: ArrayLike, T: ArrayLike) -> Array:
    """Return 2 sqrt(SAT), a bound on Σ_{t≤T} N_t(S_t, A_t)^(-1/2) along any sequence of pairs."""
    check = Checker()
    return floats(2 * np.sqrt(check.count("S", S) * check.count("A", A) * check.count("T", T)))


def optimistic_regret_bound(S: ArrayLike, A: ArrayLike, H: ArrayLike, K: ArrayLike) -> Array:
    """Return 2H² sqrt(2SAKL) + SAH² + H, a bound on the expected regret of `optimistic_episodes`."""
    check = Checker()
    S, A, H, K = check.count("S", S), check.count("A", A), check.count("H", H), check.count("K", K)
    return floats(2 * H**2 * np.sqrt(2 * S * A * K * _log_term(S, A, H, K)) + S * A * H**2 + H)


def optimistic_episodes(
    P: ArrayLike, r: ArrayLike, rho: ArrayLike, K: int, runs: int, rng: Seed, bonus_scale: float = 1.0
) -> Array:
    """Learn an episodic MDP's transitions by optimism. Return the gaps g_k, shape (..., runs, K).

    Rewards are known. Before each episode the learner sets Q_h = min{H, r_h + b_h + P̂_h V_{h+1}}, or H at a
    pair not yet tried at that stage, and then acts greedily. The bonus is b_h = H sqrt(L / (2N_h)) with
    L = log(2^S SAHK²). A `bonus_scale` below 1 shrinks it: that often learns faster, but has no guarantee.
    """
    check = Checker()
    (P, r), rho = check.episodic(P, r), check.start(rho)
    (H, S, A), K = r.shape[-3:], whole_number("K", K)
    width = single_number("bonus_scale", bonus_scale, 0, 1) * H * np.sqrt(_log_term(S, A, H, K) / 2)
    players = Players(check.batch, runs, rng)
    start, move = Law(players, rho, 1), Law(players, P, 4)
    P, r = players.own(P, 4), players.own(r, 3)
    V_star = _stages.optimize(P, r)[0]
    counts, gaps = np.zeros(P.shape), np.empty((players.size, K))
    for k in range(K):
        N = row_sum(counts)
        bonus = np.where(N > 0, width / np.sqrt(np.maximum(N, 1)), np.inf)
        P_hat = counts / np.maximum(N, 1)[..., None]
        _, Q = _stages.backward(P_hat, r + bonus, lambda h, Q: np.minimum(row_max(Q), H))
        actions = _bellman.greedy(np.minimum(Q, H))
        s = start()
        gaps[:, k] = (V_star - _stages.evaluate(P, r, one_hot(actions, A))[0])[players.each, 0, s]
        for h in range(H):
            a = actions[players.each, h, s]
            s_next = move(h, s, a)
            counts[players.each, h, s, a, s_next] += 1
            s = s_next
    return players.unflatten(gaps)


def _log_term(S: Array | int, A: Array | int, H: Array | int, K: Array | int) -> Array:
    """L = log(2^S SAHK²)."""
    return floats(S * np.log(2) + np.log(S * A * H) + 2 * np.log(K))
