from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import numerics as nm


@pytest.mark.parametrize("planner", [nm.policy_iteration, nm.value_iteration])
def test_moving_is_worth_it_only_with_a_long_horizon(wait_move, planner):
    plan = planner(wait_move.P, wait_move.r, [0.9, 1 / 3, 0])

    assert_allclose(plan.V, [[18, 20], [1.5, 3], [1, 2]], rtol=0, atol=1e-8)
    assert_allclose(plan.Q[0, 0], [17.2, 18])
    assert_array_equal(plan.actions, [[1, 0], [0, 0], [0, 0]])
    assert plan.iterations[0] > plan.iterations[2] == 1
    assert np.all(plan.error_bound <= 1e-8)


def test_value_iterates_attain_their_bounds(wait_move):
    iterates = nm.value_iterates(wait_move.P, wait_move.r, 0.9, 3)
    errors = nm.sup_norm(iterates[1:] - [18, 20])

    assert_allclose(iterates, [[0, 0], [1, 2], [1.9, 3.8], [3.42, 5.42]])
    assert_allclose(errors, nm.value_iteration_bound(0.9, [1, 2, 3], 20))
    assert_allclose(errors, nm.stopping_bound(0.9, nm.sup_norm(np.diff(iterates, axis=0))))


def test_value_iteration_that_is_cut_off_says_how_far_it_may_be(wait_move):
    plan = nm.value_iteration(wait_move.P, wait_move.r, 0.9, max_iterations=3)

    assert plan.iterations == 3
    assert_allclose(plan.error_bound, 14.58)


@pytest.mark.parametrize("gamma", [0, 0.9, 1 - 1e-6])
def test_optimal_values_match_the_best_deterministic_policy(rng, gamma):
    # Sparse rows and rewards in thirds give many ties, and chains that do not mix.
    P = rng.multinomial(rng.integers(1, 4, (400, 4, 2)), [0.25] * 4)
    P, r = P / P.sum(axis=-1, keepdims=True), rng.integers(3, size=(400, 4, 2)) / 3
    policies = nm.deterministic_policy(list(product(range(2), repeat=4)), 2)

    best = nm.policy_value(P, r, policies[:, None], gamma).max(axis=0)

    assert_allclose(nm.optimal_value(P, r, gamma), best, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("gamma", [0.5, 0.999, 1 - 1e-9])
def test_when_all_actions_tie_the_first_is_taken(random_mdp, gamma):
    P, _, _ = random_mdp(300, S=5, A=3)

    assert not nm.policy_iteration(P, np.full((5, 3), 0.1), gamma).actions.any()


def test_greedy_ties_ignore_rounding_but_not_scale():
    assert_array_equal(nm.greedy_policy([[0.3, 0.1 + 0.2]]), [[1, 0]])
    assert_array_equal(nm.greedy_policy([[0, 1e-20]]), [[0, 1]])


def test_optimal_values_of_three_states(three_states):
    model = three_states.P, three_states.r, 0.9

    assert_allclose(nm.optimal_q(*model).max(axis=-1), [8.8034, 9.375, 10], atol=1e-4)
    assert_array_equal(nm.optimal_policy(*model), [[0, 1]] * 3)


def test_the_best_action_may_change_with_the_stage():
    P, r = np.ones((2, 1, 2, 1)), [[[1, 0]], [[0, 1]]]
    always_first = [[[1, 0]], [[1, 0]]]

    plan = nm.backward_induction(P, r)

    assert_array_equal(plan.V, [[2], [1], [0]])
    assert_array_equal(plan.actions, [[0], [1]])
    assert_array_equal(nm.episodic_q(P, r, always_first), [[[1, 0]], [[0, 1]]])
    assert nm.episodic_regret(P, r, [always_first, plan.policy, always_first], [0, 0, 0]) == 2


def test_episodic_occupancies_weigh_rewards_and_advantages(random_mdp):
    (P, r, pi), rho = random_mdp(4), np.array([0.2, 0.3, 0.5])
    d, plan = nm.episodic_occupancy(P, pi, rho), nm.backward_induction(P, r)
    J = rho @ nm.episodic_value(P, r, pi)[0]

    assert_allclose(np.sum(d * r), J)
    assert_allclose(np.sum(d * nm.episodic_advantage(P, r, plan.policy)), J - rho @ plan.V[0])


def test_average_reward_gaps(wait_move):
    # The gain is 2, and starting in state 0 costs the one step that pays 0.
    assert_array_equal(nm.average_reward_gaps(wait_move.P, wait_move.r, 2, [0, 2]), [[1, 0], [0, 4]])
