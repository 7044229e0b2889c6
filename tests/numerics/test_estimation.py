import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import numerics as nm

ONE_STATE = [[[1], [1]]]


def test_a_model_is_the_frequencies_of_its_trajectory():
    data = nm.Trajectories([[0, 0, 1, 0]], [[0, 0, 1]], [[1, 2, 5]])

    model = nm.model_from_trajectories(data, S=2, A=2)

    assert_array_equal(model.N, [[[2, 0], [0, 1]]])
    assert_array_equal(model.r, [[[1.5, 0], [0, 5]]])
    assert_array_equal(model.P, [[[[0.5, 0.5], [0.5, 0.5]], [[0.5, 0.5], [1, 0]]]])
    assert nm.empirical_model([[[4]]], [[1]]).r == 0.25


def test_plug_in_error_falls_as_the_root_of_n(three_states):
    P, r = three_states.P, three_states.r
    models = nm.sample_model(P, r, n=[10, 100, 1000, 10_000], runs=2000, rng=0)

    errors = nm.sup_norm(nm.optimal_value(models.P, models.r, 0.9) - nm.optimal_value(P, r, 0.9))

    assert_allclose(errors.mean(axis=-1), [0.186, 0.053, 0.017, 0.0052], rtol=0.1)


def test_plug_in_errors_of_a_model_that_cannot_tell_the_actions_apart():
    errors = nm.plug_in_errors(ONE_STATE, [[0, 1]], ONE_STATE, [[0.5, 0.5]], [[1, 0]], 0.5)

    assert (errors.optimal_value, errors.planning, errors.policy_value, errors.loss) == (1, 0, 1, 2)


def test_the_bonus_makes_sampled_models_optimistic(three_states, assert_mean):
    P, r = three_states.P, three_states.r
    models = nm.sample_model(P, r, n=100, runs=200, rng=0, bernoulli_rewards=True)

    plan = nm.optimistic_value_iteration(models.P, models.r, nm.optimism_bonus(models.N, 0.05, 0.9), 0.9)

    assert_mean(models.r, r)
    assert np.all(nm.optimal_q(P, r, 0.9) <= plan.Q)


def test_a_bonus_draws_the_plan_to_a_rarely_tried_action():
    P = [[[0.8, 0.2, 0], [0.2, 0.2, 0.6]], [[0.1, 0.8, 0.1], [0, 0.4, 0.6]], [[0, 0, 1], [0, 0, 1]]]
    r, bonus = [[0.9, 0], [0.3, 0], [1, 1]], 1.2 / np.sqrt([[200, 4], [120, 15], [400, 400]])

    plans = nm.optimistic_value_iteration(P, r, [0 * bonus, bonus], 0.92)

    assert_array_equal(plans.actions, [[0, 1, 0], [1, 1, 0]])
    assert_allclose(plans.V, [[11.018, 10.918, 12.5], [12.419, 12.063, 13.25]], atol=1e-3)
    assert_allclose(nm.optimistic_value([P, P], [r, r + bonus], 0.92), plans.V[1])


def test_without_a_bonus_one_unlucky_episode_costs_for_ever():
    # Action 0 reaches the paying state with chance 3/4. Action 1 pays a sure 1/2 instead.
    P = np.broadcast_to([[0.25, 0.75], [1, 0]], (2, 2, 2, 2))
    r = [[[0, 0.5], [0, 0.5]], [[0, 0], [1, 1]]]

    greedy, hopeful = (nm.optimistic_episodes(P, r, [1, 0], 400, 100, 0, scale) for scale in (0, 0.2))

    assert set(greedy.ravel()) <= {0, 0.25}
    assert greedy[:, -100:].mean() > 1 / 64 > hopeful[:, -100:].mean()


def test_concentrability_skips_unused_pairs_and_is_infinite_without_coverage():
    assert_array_equal(nm.concentrability([[1, 0]], [[[1, 0]], [[0.5, 0.5]], [[0, 1]]]), [1, 2, np.inf])


def test_importance_sampling_is_unbiased_but_noisy_under_poor_coverage(assert_mean):
    p = np.array([0.5, 0.1, 0.01])
    problem = [[0, 1]], np.stack([1 - p, p], axis=-1)[:, None], [[0, 1]], 100

    estimates = nm.importance_sampling(*problem, runs=5000, rng=0)

    assert_mean(estimates.T, 1)
    assert_allclose(nm.importance_sampling_variance(*problem), [0.01, 0.09, 0.99])
    assert_allclose(estimates.var(axis=-1), [0.01, 0.09, 0.99], rtol=0.1)


def test_reweighted_trajectories_estimate_each_target_policy(three_states, assert_mean):
    P, r, rho, pi_b = three_states.P, three_states.r, [1, 0, 0], np.full((3, 2), 0.5)
    targets = [[[0.3, 0.7]] * 3, [[0.7, 0.3]] * 3]
    data = nm.rollout(P, r, pi_b, rho, T=25, runs=5000, rng=0)

    assert_mean(
        nm.off_policy_returns(data, targets, pi_b, 0.5).T, nm.expected_return(P, r, targets, 0.5, rho)
    )


def test_a_constant_feature_fits_the_weighted_mean():
    assert_allclose(nm.least_squares([[1], [1]], [0, 4]), [2])
    assert_allclose(nm.least_squares([[1, 1], [1, 1]], [0, 4], nu=[0.25, 0.75]), [1.5, 1.5])
    assert_allclose(nm.projection([[1], [1]], [0.25, 0.75]), [[0.25, 0.75]] * 2)


def test_least_squares_risk_averages_over_all_signs_of_the_noise():
    Phi, f = np.array([[1, 0], [1, 1], [1, 3]]), np.array([0, 2, 1])
    noise = 2 * np.indices((2, 2, 2)).reshape(3, 8).T - 1

    theta = nm.least_squares(Phi, f + noise)

    assert_allclose(nm.least_squares_risk(Phi, f, 1), np.mean((theta @ Phi.T - f) ** 2))
    assert_allclose(nm.prediction_variance(Phi, [1, 5], 1), np.var(theta @ [1, 5]))


def test_lstd_is_the_fixed_point_and_meets_its_bound(random_mdp, rng):
    (P, r, pi), Phi = random_mdp(S=5), rng.normal(size=(5, 2))
    nu, V = nm.stationary_distribution(P, pi), nm.policy_value(P, r, pi, 0.9)

    U = Phi @ nm.lstd_fixed_point(P, r, pi, 0.9, Phi, nu)

    assert_allclose(nm.projected_bellman(P, r, pi, 0.9, Phi, nu, U), U)
    best = nm.weighted_norm(nm.projection(Phi, nu) @ V - V, nu)
    assert best <= nm.weighted_norm(U - V, nu) <= nm.linear_td_bound(best, 0.9)


def test_off_policy_projection_can_expand():
    sink = [[[1, 0]], [[1, 0]]], [[0], [0]], [[1], [1]], 0.9

    assert nm.projected_bellman(*sink, [[2], [1]], [0.5, 0.5], [2, 1]) == pytest.approx([54 / 25, 27 / 25])
