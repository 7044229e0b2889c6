"""Gradients of J(π) = Σ_s ρ₀(s) V^π(s), exact and sampled, and an actor-critic that climbs them.

The softmax policy π_θ(a | s) ∝ exp θ(s, a) has parameters θ of shape (..., S, A).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman
from numerics._players import Environment, Law, Players
from numerics.arrays import Array, IntArray, Seed, cut_points, one_hot, row_max, row_sum
from numerics.checks import Checker, single_number, whole_number
from numerics.training import Table, Training, record


@dataclass(frozen=True, eq=False)
class ActorCritic:
    """What an actor-critic learned.

    Attributes:
        theta: The actor's last parameters, shape (..., runs, S, A).
        V: The critic's last values, shape (..., runs, S).
        times: The steps after which the policy was recorded, shape (records,).
        policies: The policy at those times, shape (..., runs, records, S, A).
    """

    theta: Array
    V: Array
    times: IntArray
    policies: Array


def softmax_policy(theta: ArrayLike) -> Array:
    """Return π_θ(a | s) = exp θ(s, a) / Σ_b exp θ(s, b), shape (..., S, A)."""
    return _softmax(Checker().finite("theta", theta, "SA"))


def policy_gradient(P: ArrayLike, r: ArrayLike, theta: ArrayLike, gamma: ArrayLike, rho: ArrayLike) -> Array:
    """Return ∂J/∂θ(s, a) = d^π(s, a) A^π(s, a) / (1 - γ) for the softmax policy, shape (..., S, A)."""
    check = Checker()
    (P, r, gamma), pi = check.mdp(P, r, gamma), _softmax(check.finite("theta", theta, "SA"))
    visits = _bellman.visits(P, pi, gamma, check.start(rho))
    return visits[..., None] * pi * _bellman.advantage(P, r, pi, gamma)


def direct_policy_gradient(
    P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike, rho: ArrayLike
) -> Array:
    """Return ∂J/∂π(a | s) = d^π(s) Q^π(s, a) / (1 - γ), shape (..., S, A).

    The gradient of any other parametrisation follows by the chain rule.
    """
    check = Checker()
    (P, r, gamma), pi = check.mdp(P, r, gamma), check.policy(pi)
    return _bellman.visits(P, pi, gamma, check.start(rho))[..., None] * _bellman.action_value(P, r, pi, gamma)


def sampled_policy_gradient(
    P: ArrayLike,
    r: ArrayLike,
    theta: ArrayLike,
    gamma: ArrayLike,
    rho: ArrayLike,
    T: int,
    runs: int,
    rng: Seed,
    baseline: ArrayLike | None = None,
) -> Array:
    """Sample REINFORCE's Σ_{t<T} γ^t (G_t - b(S_t)) ∇ log π_θ(A_t | S_t), shape (..., runs, S, A).

    Its mean is the gradient of the return cut off after T steps, whatever the baseline b, shape (..., S).
    """
    check = Checker()
    (P, r, gamma), pi = check.mdp(P, r, gamma), _softmax(check.finite("theta", theta, "SA"))
    rho, T = check.start(rho), whole_number("T", T)
    b = np.zeros(check.sizes["S"]) if baseline is None else check.finite("baseline", baseline, "S")
    players = Players(check.batch, runs, rng)
    world = Environment(players, P, r, bernoulli_rewards=False)
    states, actions, rewards = world.follow(Law(players, pi, 2), Law(players, rho, 1)(), T)

    discounts = players.own(gamma, 0)[:, None] ** np.arange(T)
    to_go = np.cumsum((discounts * rewards)[:, ::-1], axis=-1)[:, ::-1]
    visited = players.each[:, None], states[:, :-1]
    credit = np.zeros((players.size, *pi.shape[-2:]))
    np.add.at(credit, (*visited, actions), to_go - discounts * players.own(b, 1)[visited])
    # In the row of s, ∇ log π(a | s) is the indicator of a, less π(· | s).
    return players.unflatten(credit - row_sum(credit)[..., None] * players.own(pi, 2))


def actor_critic(
    P: ArrayLike,
    r: ArrayLike,
    gamma: ArrayLike,
    rho: ArrayLike,
    training: Training,
    rng: Seed,
    actor_step: float = 0.1,
) -> ActorCritic:
    """Learn a softmax policy from θ = 0 by θ ← θ + actor_step · δ ∇ log π_θ(A | S).

    δ = R + γ V(S') - V(S) is the error of a TD(0) critic, whose step sizes come from `training`. After each
    step the run restarts from ρ₀ with chance 1 - γ, so that states are visited as d^π weighs them.
    """
    check = Checker()
    (P, r, gamma), rho = check.mdp(P, r, gamma), check.start(rho)
    S, A, actor_step = check.sizes["S"], check.sizes["A"], single_number("actor_step", actor_step, 0, 1)
    players = Players(check.batch, training.runs, rng)
    world, start = Environment(players, P, r, training.bernoulli_rewards), Law(players, rho, 1)
    theta, V, discount = np.zeros((players.size, S, A)), Table(players, training, (S,)), players.own(gamma, 0)

    def updates(s: IntArray) -> Iterator[Array]:
        while True:
            pi = _softmax(theta[players.each, s])
            a = players.draw(cut_points(pi))
            reward, s_next = world.step(s, a)
            error = V.update((s,), reward + discount * V.at(s_next))
            theta[players.each, s] += actor_step * error[:, None] * (one_hot(a, A) - pi)
            yield theta
            s = np.where(players.flip(discount), s_next, start())

    times, history = record(updates(start()), training)
    unflatten = players.unflatten
    return ActorCritic(unflatten(theta), unflatten(V.entries), times, unflatten(_softmax(history)))


def _softmax(theta: Array) -> Array:
    weights = np.exp(theta - row_max(theta)[..., None])
    return weights / row_sum(weights)[..., None]
