"""Plug-in planning: estimate a model (P̂, r̂) from samples, and plan in it as if it were true.

The bounds are for rewards in [0, 1] and n independent samples at each of the SA pairs. Sample sizes are
whole floats, because a long horizon takes them past 64-bit integers.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman, _hoeffding
from numerics._players import require_chances
from numerics._policy_iteration import optimize
from numerics.arrays import Array, IntArray, Seed, floats, row_sum
from numerics.checks import Checker, generator, integers, whole_number
from numerics.trajectories import Trajectories


@dataclass(frozen=True, eq=False)
class EmpiricalModel:
    """Frequencies P̂ (..., S, A, S), mean rewards r̂ and visits N (..., S, A).

    A pair that was never visited has N = 0, a uniform row and reward 0.
    """

    P: Array
    r: Array
    N: IntArray


@dataclass(frozen=True, eq=False)
class PlugInErrors:
    """The three terms, each of shape (..., S), that add up to the loss of a policy π̂ planned in a model.

    Attributes:
        optimal_value: V* - V̂*, the model's error about the best value.
        planning: V̂* - V̂^π̂, the planner's loss within the model. Only this one has a sign.
        policy_value: V̂^π̂ - V^π̂, the model's error about π̂.
    """

    optimal_value: Array
    planning: Array
    policy_value: Array

    @property
    def loss(self) -> Array:
        """V* - V^π̂."""
        return self.optimal_value + self.planning + self.policy_value


def empirical_model(counts: ArrayLike, reward_sums: ArrayLike) -> EmpiricalModel:
    """Estimate a model from the counts N(s, a, s'), shape (..., S, A, S), and each pair's total reward."""
    check = Checker()
    return _estimate(check.count("counts", counts, "SAS", 0), check.finite("reward_sums", reward_sums, "SA"))


def model_from_trajectories(data: Trajectories, S: int, A: int) -> EmpiricalModel:
    """Estimate one model from each run, so that P̂ has shape (..., runs, S, A, S)."""
    check = Checker()
    check.sizes.update(S=whole_number("S", S), A=whole_number("A", A))
    states, actions, rewards = check.steps(data.states, data.actions, data.rewards)
    shape = (*check.batch, check.sizes["S"], check.sizes["A"])
    counts, reward_sums = np.zeros((*shape, check.sizes["S"])), np.zeros(shape)
    runs = (axis[..., None] for axis in np.indices(check.batch, sparse=True))
    pair = (*runs, states[..., :-1], actions)
    np.add.at(counts, (*pair, states[..., 1:]), 1.0)
    np.add.at(reward_sums, pair, rewards)
    return _estimate(counts, reward_sums)


def sample_model(
    P: ArrayLike, r: ArrayLike, n: ArrayLike, runs: int, rng: Seed, bernoulli_rewards: bool = False
) -> EmpiricalModel:
    """Estimate a model from n fresh samples at every pair, so that P̂ has shape (..., runs, S, A, S).

    n has shape (...). Rewards are seen exactly, or with `bernoulli_rewards` as 0 or 1 with mean r(s, a).
    """
    check = Checker()
    P, r, n = check.transitions(P), check.finite("r", r, "SA"), check.count("n", n)
    if bernoulli_rewards:
        require_chances(r)
    rng, shape = generator(rng), (*check.batch, whole_number("runs", runs), *r.shape[-2:])
    N, r = np.broadcast_to(integers("n", n)[..., None, None, None], shape), r[..., None, :, :]
    # numpy's multinomial is stricter about row sums than the check above.
    counts = rng.multinomial(N, (P / row_sum(P)[..., None])[..., None, :, :, :])
    return _estimate(floats(counts), floats(rng.binomial(N, r) if bernoulli_rewards else N * r))


def plug_in_errors(
    P: ArrayLike, r: ArrayLike, P_hat: ArrayLike, r_hat: ArrayLike, pi_hat: ArrayLike, gamma: ArrayLike
) -> PlugInErrors:
    """Split V* - V^π̂ into (V* - V̂*) + (V̂* - V̂^π̂) + (V̂^π̂ - V^π̂)."""
    check = Checker()
    P, r, gamma = check.mdp(P, r, gamma)
    P_hat, r_hat = check.second_model("hat", P_hat, r_hat)
    pi_hat = check.distribution("pi_hat", pi_hat, "SA")
    best, best_in_model, value_in_model, value = np.broadcast_arrays(
        optimize(P, r, gamma)[0],
        optimize(P_hat, r_hat, gamma)[0],
        _bellman.value(P_hat, r_hat, pi_hat, gamma),
        _bellman.value(P, r, pi_hat, gamma),
    )
    return PlugInErrors(best - best_in_model, best_in_model - value_in_model, value_in_model - value)


def plug_in_loss_bound(model_error: ArrayLike, eps_opt: ArrayLike = 0.0) -> Array:
    """Return 2 max_π ‖V^π - V̂^π‖∞ + ε_opt, a bound on the loss of a policy ε_opt-optimal in the model."""
    check = Checker()
    return 2 * check.nonnegative("model_error", model_error) + check.nonnegative("eps_opt", eps_opt)


def plug_in_value_bound(
    n: ArrayLike, delta: ArrayLike, gamma: ArrayLike, S: ArrayLike, A: ArrayLike
) -> Array:
    """Return sqrt(log(2SA/δ) / (2n)) / (1 - γ)², a bound on ‖Q* - Q̂*‖∞ with probability 1 - δ."""
    check = Checker()
    radius = _hoeffding.radius(check.count("n", n), check.delta(delta), _tails(check, S, A))
    return radius / (1 - check.gamma(gamma)) ** 2


def value_sample_size(
    epsilon: ArrayLike, delta: ArrayLike, gamma: ArrayLike, S: ArrayLike, A: ArrayLike
) -> Array:
    """Return ⌈log(2SA/δ) / (2 (1 - γ)⁴ ε²)⌉: enough samples a pair for ‖Q* - Q̂*‖∞ ≤ ε."""
    check = Checker()
    scale = 1 / (1 - check.gamma(gamma)) ** 2
    return _sample_size(check, epsilon, delta, S, A, scale)


def policy_sample_size(
    epsilon: ArrayLike, delta: ArrayLike, gamma: ArrayLike, S: ArrayLike, A: ArrayLike
) -> Array:
    """Return ⌈2 log(2SA/δ) / ((1 - γ)⁶ ε²)⌉: enough samples a pair for π̂* to lose at most ε."""
    check = Checker()
    scale = 2 / (1 - check.gamma(gamma)) ** 3
    return _sample_size(check, epsilon, delta, S, A, scale)


def _sample_size(
    check: Checker, epsilon: ArrayLike, delta: ArrayLike, S: ArrayLike, A: ArrayLike, scale: Array
) -> Array:
    epsilon = check.positive("epsilon", epsilon)
    return _hoeffding.sample_size(epsilon, check.delta(delta), _tails(check, S, A), scale)


def _tails(check: Checker, S: ArrayLike, A: ArrayLike) -> Array:
    return 2 * check.count("S", S) * check.count("A", A)


def _estimate(counts: Array, reward_sums: Array) -> EmpiricalModel:
    N = row_sum(counts)
    seen, divisor = N > 0, np.maximum(N, 1)
    P = np.where(seen[..., None], counts / divisor[..., None], 1 / counts.shape[-1])
    return EmpiricalModel(P, np.where(seen, reward_sums / divisor, 0.0), N.astype(np.int64))
