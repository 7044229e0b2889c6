import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import numerics as nm

PI = [[0.5, 0.5], [0.25, 0.75], [0.6, 0.4]]
RHO = [0.5, 0.5, 0]
TRAINING = nm.Training(steps=3000, runs=30, bernoulli_rewards=True)


def test_rollout_of_a_two_cycle(wait_move):
    path = nm.rollout(wait_move.P, [[0, 3], [0, 4]], [[0, 1], [0, 1]], [1, 0], T=3, runs=1, rng=0)

    assert_array_equal(path.states, [[0, 1, 0, 1]])
    assert_array_equal(path.actions, [[1, 1, 1]])
    assert_array_equal(path.rewards, [[3, 4, 3]])


def test_monte_carlo_returns_average_to_the_value(three_states, assert_mean):
    model = three_states.P, three_states.r, PI, [0, 0.5]

    returns = nm.monte_carlo_returns(*model, T=40, runs=1000, rng=0, bernoulli_rewards=True)

    assert_mean(returns.swapaxes(0, 1), nm.policy_value(*model))


def test_td_with_full_steps_is_value_iteration_on_one_state():
    learned = nm.td_zero([[[1]]], [[1]], [[1]], 0.5, nm.Training(5, step_size=1, record_every=2), rng=0)

    assert_array_equal(learned.times, [2, 4, 5])
    assert_array_equal(learned.history[0, :, 0], [2 - 1 / 2, 2 - 1 / 8, 2 - 1 / 16])
    assert learned.visits == 5


def test_steps_with_a_finite_sum_stop_short():
    # The error shrinks by Π (1 - (k + 1)⁻²) = (n + 2) / (2n + 2), which tends to 1/2.
    training = nm.Training(99, step_size=lambda k: (k + 1) ** -2)

    assert_allclose(nm.q_learning([[[1]]], [[1]], 0, training, rng=0).estimate, 1 - 101 / 200)


def test_each_mdp_may_have_its_own_step_sizes():
    # At γ = 0, two steps of size α reach 1 - (1 - α)² of the reward.
    training = nm.Training(2, runs=3, step_size=lambda k: [[0.5], [0.1]] * np.ones_like(k))

    learned = nm.q_learning([[[1]]], [[1]], [0, 0], training, rng=0)

    assert_allclose(learned.estimate[..., 0, 0], [[0.75] * 3, [0.19] * 3])
    with pytest.raises(nm.InvalidInput, match=r"shape \(3, 2\), but gives shape \(2, 2\)"):
        nm.q_learning([[[1]]], [[1]], [0, 0, 0], training, rng=0)


def test_td_finds_the_value_for_each_discount(three_states):
    model = three_states.P, three_states.r, PI, [0.2, 0.6]

    assert_allclose(
        nm.td_zero(*model, TRAINING, rng=0).estimate.mean(axis=1), nm.policy_value(*model), atol=0.04
    )


def test_on_the_same_policy_sarsa_finds_its_q_and_q_learning_the_optimal_one(wait_move):
    P, r, pi = wait_move.P, wait_move.r / 2, np.full((2, 2), 0.5)

    on, off = (f(P, r, 0.6, TRAINING, 0, pi).estimate.mean(axis=0) for f in (nm.sarsa, nm.q_learning))

    assert_allclose(on, nm.policy_q(P, r, pi, 0.6), atol=0.04)
    assert_allclose(off, nm.optimal_q(P, r, 0.6), atol=0.04)


def test_epsilon_greedy_sarsa_pays_for_its_exploration():
    # The worse action is taken a quarter of the time, so V = (3/4) / (1 - 1/2).
    learned = nm.sarsa([[[1], [1]]], [[0, 1]], 0.5, TRAINING, rng=0, epsilon=0.5)

    assert_allclose(learned.estimate.mean(axis=0), [[0.75, 1.75]], atol=0.02)


def test_policy_gradient_matches_finite_differences(three_states, rng):
    P, r, theta = three_states.P, three_states.r, rng.normal(size=(3, 2))
    nudges = 1e-5 * np.eye(6).reshape(3, 2, 3, 2)

    up, down = nm.expected_return(P, r, nm.softmax_policy([theta + nudges, theta - nudges]), 0.9, RHO)

    assert_allclose(nm.policy_gradient(P, r, theta, 0.9, RHO), (up - down) / 2e-5, atol=1e-8)


def test_direct_gradient_of_leaving_for_a_paying_state():
    # Going with chance p gives J = 2p / (1 + p), whose slope at 1/2 is 8/9.
    P, r = [[[1, 0], [0, 1]], [[0, 1], [0, 1]]], [[0, 0], [1, 1]]

    stay, go = nm.direct_policy_gradient(P, r, np.full((2, 2), 0.5), 0.5, [1, 0])[0]

    assert go - stay == pytest.approx(8 / 9)


def test_a_baseline_lowers_the_variance_of_reinforce_and_keeps_its_mean(three_states, assert_mean):
    model = three_states.P, three_states.r, np.log(PI), 0.5, RHO
    baselines = [np.zeros(3), nm.policy_value(three_states.P, three_states.r, PI, 0.5)]

    plain, centred = nm.sampled_policy_gradient(*model, T=40, runs=4000, rng=0, baseline=baselines)

    assert_mean(plain, nm.policy_gradient(*model))
    assert_mean(centred, nm.policy_gradient(*model))
    assert centred.var(axis=0).sum() < plain.var(axis=0).sum()


def test_actor_critic_climbs_towards_the_optimum(three_states):
    P, r = three_states.P, three_states.r

    learned = nm.actor_critic(P, r, 0.9, RHO, nm.Training(3000, runs=10, record_every=100), rng=0)

    loss = nm.optimal_value(P, r, 0.9) @ RHO - nm.expected_return(P, r, learned.policies, 0.9, RHO).mean(
        axis=0
    )
    assert loss[-1] < 0.2 * loss[0]
    assert_allclose(nm.softmax_policy(learned.theta), learned.policies[:, -1])
