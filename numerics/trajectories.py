"""Sampled trajectories, and Monte Carlo evaluation from their returns.

A step pays r(s, a) itself or, with `bernoulli_rewards`, 1 with chance r(s, a) and otherwise 0.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics._players import Environment, Law, Players
from numerics.arrays import Array, IntArray, Seed, row_dot
from numerics.checks import Checker, whole_number


@dataclass(frozen=True, eq=False)
class Trajectories:
    """States S_0..S_T (..., runs, T + 1), and each step's action and reward (..., runs, T)."""

    states: IntArray
    actions: IntArray
    rewards: Array


def rollout(
    P: ArrayLike,
    r: ArrayLike,
    pi: ArrayLike,
    rho: ArrayLike,
    T: int,
    runs: int,
    rng: Seed,
    bernoulli_rewards: bool = False,
) -> Trajectories:
    """Follow π for T steps from S_0 ~ ρ₀, `runs` times over."""
    check = Checker()
    P, r, pi, rho = check.transitions(P), check.finite("r", r, "SA"), check.policy(pi), check.start(rho)
    players = Players(check.batch, runs, rng)
    world = Environment(players, P, r, bernoulli_rewards)
    states, actions, rewards = world.follow(Law(players, pi, 2), Law(players, rho, 1)(), whole_number("T", T))
    return Trajectories(players.unflatten(states), players.unflatten(actions), players.unflatten(rewards))


def monte_carlo_returns(
    P: ArrayLike,
    r: ArrayLike,
    pi: ArrayLike,
    gamma: ArrayLike,
    T: int,
    runs: int,
    rng: Seed,
    bernoulli_rewards: bool = False,
) -> Array:
    """Sample the return of T steps of π from every state, shape (..., runs, S).

    The mean over runs is the Monte Carlo estimate of V^π. Its bias is at most `truncation_bound`.
    """
    check = Checker()
    (P, r, gamma), pi = check.mdp(P, r, gamma), check.policy(pi)
    T, runs, S = whole_number("T", T), whole_number("runs", runs), check.sizes["S"]
    players = Players(check.batch, runs * S, rng)
    world = Environment(players, P, r, bernoulli_rewards)
    _, _, rewards = world.follow(Law(players, pi, 2), players.each % S, T)
    returns = row_dot(players.unflatten(rewards), gamma[..., None, None] ** np.arange(T))
    return returns.reshape(*check.batch, runs, S)
