import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import numerics as nm

WAIT, MOVE = [[1, 0], [1, 0]], [[0, 1], [0, 1]]


def test_norms():
    x = [[3, -4], [0, 12]]

    assert_array_equal(nm.sup_norm(x), [4, 12])
    assert_array_equal(nm.l1_norm(x, axis=0), [3, 16])
    assert nm.l2_norm(x, axis=(-2, -1)) == 13
    assert_array_equal(nm.span(x), [7, 12])
    assert nm.induced_sup_norm(x) == 12
    assert nm.weighted_norm([4, 0], [0.25, 0.75]) == 2
    assert nm.sup_norm([1, -np.inf]) == np.inf


def test_values_of_always_waiting(wait_move):
    model = wait_move.P, wait_move.r, WAIT, 0.9

    assert (wait_move.S, wait_move.A) == (2, 2)
    assert_allclose(nm.policy_value(*model), [10, 20])
    # Moving pays nothing, then 0.9 of the other state's value.
    assert_allclose(nm.policy_q(*model), [[10, 18], [20, 9]])
    assert_allclose(nm.advantage(*model), [[0, 8], [0, -11]], atol=1e-12)
    assert_allclose(nm.expected_return(*model, [0.5, 0.5]), 15)


def test_operators_by_hand(wait_move):
    P, r, V, Q = wait_move.P, wait_move.r, [0, 10], [[0, -2], [10, 4]]

    assert_allclose(nm.policy_transitions(P, MOVE), [[0, 1], [1, 0]])
    assert_allclose(nm.policy_rewards(r, [[0.5, 0.5], [1, 0]]), [0.5, 2])
    assert_allclose(nm.next_value(P, V), [[0, 10], [10, 0]])
    assert_allclose(nm.bellman_policy(P, r, MOVE, 0.5, V), [5, 0])
    assert_allclose(nm.bellman_optimal(P, r, 0.5, V), [5, 7])
    assert_allclose(nm.bellman_policy_q(P, r, MOVE, 0.5, Q), [[0, 2], [4, -1]])
    assert_allclose(nm.bellman_optimal_q(P, r, 0.5, Q), [[1, 5], [7, 0]])
    assert_allclose(nm.mean_reward(P, np.arange(8).reshape(2, 2, 2)), [[0, 3], [5, 6]])


@pytest.mark.parametrize("S", [1, 2, 5, 8, 9])
def test_a_large_batch_solves_the_bellman_equation(random_mdp, rng, S):
    P, r, pi = random_mdp(300, S=S)
    gamma = rng.choice([0, 0.5, 0.999], 300)

    V = nm.policy_value(P, r, pi, gamma)

    assert_allclose(nm.bellman_policy(P, r, pi, gamma, V), V, rtol=1e-12)
    assert_allclose(nm.policy_value(P, [r, 2 * r], pi, gamma), [V, 2 * V], rtol=1e-12)


def test_the_resolvent_is_its_series(random_mdp):
    P, _, pi = random_mdp()
    partial = sum(np.linalg.matrix_power(0.8 * nm.policy_transitions(P, pi), k) for k in range(4))

    assert_allclose(nm.induced_sup_norm(nm.resolvent(P, pi, 0.8) - partial), nm.neumann_remainder(0.8, 4))


def test_occupancy_of_a_two_cycle(wait_move):
    # State 0 has the even times: (1 - γ) / (1 - γ²) = 2/3.
    assert_allclose(nm.occupancy(wait_move.P, MOVE, 0.5, [1, 0]), [[0, 2 / 3], [0, 1 / 3]])
    assert_allclose(nm.state_occupancy(wait_move.P, MOVE, 0.5, [1, 0]), [2 / 3, 1 / 3])
    assert_allclose(nm.stationary_distribution(wait_move.P, MOVE), [0.5, 0.5])


@pytest.mark.parametrize("batch", [20, 300])
def test_an_unreachable_state_has_occupancy_exactly_zero(random_mdp, batch):
    P, _, pi = random_mdp(batch, S=4)
    P[:, [0, 2, 3], :, 1] = 0
    P /= P.sum(axis=-1, keepdims=True)

    assert not nm.state_occupancy(P, pi, 0.99, [0.5, 0, 0.5, 0])[:, 1].any()


def test_performance_difference_is_the_difference_of_returns(random_mdp):
    (P, r, pi), (_, _, new), rho = random_mdp(), random_mdp(), [0.2, 0.3, 0.5]

    after, before = nm.expected_return(P, r, [new, pi], 0.9, rho)

    assert_allclose(nm.performance_difference(P, r, new, pi, 0.9, rho), after - before)


def test_model_error_grows_with_the_discount():
    P, P_tilde = [[[0.8, 0.2]], [[0.1, 0.9]]], [[[0.76, 0.24]], [[0.14, 0.86]]]
    r = [[0.2], [1]]

    difference = nm.value_difference(P, r, P_tilde, r, [[1], [1]], [0.5, 0.8, 0.95, 0.98])

    assert_allclose(nm.sup_norm(difference), [176 / 4485, 16 / 99, 17632 / 27537, 231280 / 154017])
    assert_allclose(nm.transition_distance(P, P_tilde), 0.08)


def test_a_leak_attains_the_tight_simulation_bound():
    kept, leaking = [[[1, 0]], [[0, 1]]], [[[0.9, 0.1]], [[0, 1]]]

    V, V_tilde = nm.policy_value([kept, leaking], [[[1], [0]], [[0.7], [0]]], [[1], [1]], 0.9)

    assert_allclose(nm.sup_norm(V - V_tilde), nm.tight_simulation_bound(0.3, 0.2, 0.9))
