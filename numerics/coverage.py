"""Evaluating a target policy π from the data of a behaviour policy π_b.

d and d_b are their occupancies: distributions on pairs, shape (..., S, A). A pair is uncovered when
d(s, a) > 0 = d_b(s, a). The data never show such a pair, so the estimates here leave it out.
"""

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, Seed, floats, look_up, pairs, row_dot, row_max, row_sum
from numerics.checks import Checker, generator, integers, require, whole_number
from numerics.trajectories import Trajectories


def importance_weights(d: ArrayLike, d_b: ArrayLike) -> Array:
    """Return w = d / d_b, shape (..., S, A): 0 wherever d is 0, and infinite at an uncovered pair."""
    d, d_b = _occupancies(Checker(), d, d_b)
    return np.where((d > 0) & (d_b == 0), np.inf, _ratio(d, d_b))


def concentrability(d: ArrayLike, d_b: ArrayLike) -> Array:
    """Return C = max {d / d_b : d > 0}, shape (...). It is infinite if a pair is uncovered."""
    return row_max(pairs(importance_weights(d, d_b)))


def importance_sampling(
    d: ArrayLike, d_b: ArrayLike, f: ArrayLike, n: ArrayLike, runs: int, rng: Seed
) -> Array:
    """Estimate E_d f by the average of w f over n independent pairs from d_b, shape (..., runs).

    With f = r / (1 - γ), of shape (..., S, A), this estimates J(π).
    """
    check = Checker()
    law, term = _weighted_terms(check, d, d_b, f)
    n = integers("n", check.count("n", n))[..., None]
    shape = (*check.batch, whole_number("runs", runs))
    counts = generator(rng).multinomial(n, law[..., None, :], size=shape)
    return floats(row_dot(floats(counts), term[..., None, :]) / n)


def importance_sampling_variance(d: ArrayLike, d_b: ArrayLike, f: ArrayLike, n: ArrayLike) -> Array:
    """Return Var_{d_b}(w f) / n, the exact variance of `importance_sampling`, shape (...)."""
    check = Checker()
    law, term = _weighted_terms(check, d, d_b, f)
    return row_dot(law, (term - row_dot(law, term)[..., None]) ** 2) / check.count("n", n)


def importance_sampling_bound(C: ArrayLike, n: ArrayLike) -> Array:
    """Return C / n, a bound on that variance when |f| ≤ 1."""
    check = Checker()
    return check.positive("C", C) / check.count("n", n)


def off_policy_returns(data: Trajectories, pi: ArrayLike, pi_b: ArrayLike, gamma: ArrayLike) -> Array:
    """Return Σ_t γ^t R_{t+1} Π_{k≤t} π(A_k | S_k) / π_b(A_k | S_k) for each run of π_b, shape (..., runs).

    If π_b can take every action that π does, the mean is π's expected return over as many steps.
    """
    check = Checker()
    pi, pi_b = check.policy(pi), check.distribution("pi_b", pi_b, "SA")
    gamma = check.gamma(gamma)[..., None, None]
    check.batch = (*check.batch, 1)  # The data have an axis of runs after the leading ones.
    states, actions, rewards = check.steps(data.states, data.actions, data.rewards)
    taken = np.atleast_2d(states[..., :-1] * check.sizes["A"] + actions)
    chance = look_up(pairs(pi_b), taken, 2)
    require(chance > 0, "pi_b(actions | states)", chance, "be positive in the data of pi_b")
    weights = np.cumprod(look_up(pairs(pi), taken, 2) / chance, axis=-1)
    return row_dot(weights * gamma ** np.arange(check.sizes["T"]), rewards)


def change_of_measure_bound(C: ArrayLike, behaviour_mean: ArrayLike) -> Array:
    """Return C E_{d_b} f, a bound on E_d f for f ≥ 0."""
    check = Checker()
    return check.positive("C", C) * check.nonnegative("behaviour_mean", behaviour_mean)


def off_policy_error_bound(C: ArrayLike, squared_residual: ArrayLike, gamma: ArrayLike) -> Array:
    """Return sqrt(C E_{d_b} (Q - T^π Q)²) / (1 - γ), a bound on the error of Q's estimate of J(π)."""
    check = Checker()
    shifted = check.positive("C", C) * check.nonnegative("squared_residual", squared_residual)
    return floats(np.sqrt(shifted) / (1 - check.gamma(gamma)))


def coverage_error_floor(mass: ArrayLike, gamma: ArrayLike) -> Array:
    """Return d(s, a) / (2 (1 - γ)), for an uncovered pair with d(s, a) = `mass`.

    Whatever the estimate of J(π), some reward in [0, 1] there makes it err this much half of the time.
    """
    check = Checker()
    return check.between("mass", mass, 0, 1) / (2 * (1 - check.gamma(gamma)))


def _occupancies(check: Checker, d: ArrayLike, d_b: ArrayLike) -> tuple[Array, Array]:
    return check.distribution("d", d, "SA", over=2), check.distribution("d_b", d_b, "SA", over=2)


def _ratio(d: Array, d_b: Array) -> Array:
    """d / d_b where d_b is positive, and 0 elsewhere."""
    return d / np.where(d_b > 0, d_b, np.inf)


def _weighted_terms(check: Checker, d: ArrayLike, d_b: ArrayLike, f: ArrayLike) -> tuple[Array, Array]:
    """The law of one sample and the values of w f, both of shape (..., SA)."""
    d, d_b = _occupancies(check, d, d_b)
    law = pairs(d_b)
    return law / row_sum(law)[..., None], pairs(_ratio(d, d_b) * check.finite("f", f, "SA"))
