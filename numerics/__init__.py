"""Tabular reinforcement learning and its bounds, as plain numpy functions.

Arguments are lists or arrays, transitions are laid out as P[s, a, s'], and all leading axes broadcast.
Bad input raises `InvalidInput`. Randomness comes only from an `rng` argument.
"""

from numerics.arrays import Array, IntArray
from numerics.bandit_algorithms import UCB, Algorithm, EpsilonGreedy, Greedy, Thompson, Uniform, ucb_index
from numerics.bandits import BanditRuns, bernoulli_arms, gaps, regret_from_pulls, simulate, simulate_bernoulli
from numerics.checks import InvalidInput
from numerics.concentration import (
    hoeffding_radius,
    hoeffding_sample_size,
    reward_radius,
    sample_mean,
    union_bound,
)
from numerics.mdp import (
    Mdp,
    bellman_optimal,
    bellman_optimal_q,
    bellman_policy,
    bellman_policy_q,
    contraction_bound,
    effective_horizon,
    neumann_remainder,
    next_value,
    policy_rewards,
    policy_transitions,
    policy_value,
    q_from_value,
    resolvent,
)
from numerics.norms import induced_sup_norm, l1_norm, l2_norm, span, sup_norm, weighted_norm
from numerics.perturbation import reward_perturbation_bound

__all__ = [
    "UCB",
    "Algorithm",
    "Array",
    "BanditRuns",
    "EpsilonGreedy",
    "Greedy",
    "IntArray",
    "InvalidInput",
    "Mdp",
    "Thompson",
    "Uniform",
    "bellman_optimal",
    "bellman_optimal_q",
    "bellman_policy",
    "bellman_policy_q",
    "bernoulli_arms",
    "contraction_bound",
    "effective_horizon",
    "gaps",
    "hoeffding_radius",
    "hoeffding_sample_size",
    "induced_sup_norm",
    "l1_norm",
    "l2_norm",
    "neumann_remainder",
    "next_value",
    "policy_rewards",
    "policy_transitions",
    "policy_value",
    "q_from_value",
    "regret_from_pulls",
    "resolvent",
    "reward_perturbation_bound",
    "reward_radius",
    "sample_mean",
    "simulate",
    "simulate_bernoulli",
    "span",
    "sup_norm",
    "ucb_index",
    "union_bound",
    "weighted_norm",
]
