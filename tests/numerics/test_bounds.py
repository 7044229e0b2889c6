import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import numerics as nm

e, log, sqrt = math.e, math.log, math.sqrt
SPARE = 1 + math.pi**2 / 3
FIFTY = np.full((3, 2), 50)

BY_HAND = [
    (nm.effective_horizon, (0.75,), 4),
    (nm.neumann_remainder, (0, 0), 1),
    (nm.contraction_bound, (0.5, 6), 3),
    (nm.discounted_return, ([1, 2, 4], 0.5), 3),
    (nm.return_bound, (3, 0.5), 6),
    (nm.truncation_bound, (3, 0.5, 2), 1.5),
    (nm.truncation_horizon, (1, 0.9, 0.1), math.ceil(10 * log(100))),
    (nm.truncation_horizon, (1, 0.5, 100), 0),
    (nm.value_iteration_bound, (0.5, 2, 8, 1), 2 + 1.5),
    (nm.residual_bound, (0.75, 1), 4),
    (nm.stopping_bound, (0.75, 1), 3),
    (nm.greedy_loss_bound, (0.75, 1), 6),
    (nm.greedy_q_loss_bound, (0.75, 1), 8),
    (nm.reward_perturbation_bound, (0.1, 0.9), 1),
    (nm.simulation_bound, (1, 0.5, 0.5, 3), 2 + 3),
    (nm.unit_simulation_bound, (1, 0.5, 0.5), 2 + 0.5),
    (nm.sample_mean, ([1, 2, 6],), 3),
    (nm.union_bound, ([0.5, 0.75],), 1.25),
    (nm.hoeffding_tail, (2, 0.5), 2 / e),
    (nm.hoeffding_tail, (2, 0.5, False), 1 / e),
    (nm.hoeffding_radius, (2.0, 2 / e), 0.5),
    (nm.hoeffding_sample_size, (0.05, 0.01), 1060),
    (nm.hoeffding_sample_size, (100, 0.5), 1),
    (nm.reward_radius, (FIFTY, 0.1), sqrt(log(120)) / 10),
    (nm.transition_radius, (FIFTY, 0.1), sqrt(log(360)) / 10),
    (nm.adaptive_reward_radius, (FIFTY, 0.1, 300), sqrt(log(36_000)) / 10),
    (nm.l1_radius, (FIFTY, 0.1), sqrt(log(480)) / 5),
    (nm.l1_tail, (2, 1, 3), 6 / e),
    (nm.l1_tail, (2, 1, 1), 0),
    (nm.l1_tail, (4000, 1, 2000), (2 / e) ** 2000),
    (nm.anytime_radius, (50, 0.1, 100), sqrt(log(2000)) / 10),
    (nm.anytime_radius, (2, 0.1), sqrt(log(120)) / 2),
    (nm.bernstein_radius, (8, 2 / e, 0.25), 1 / 4 + 1 / 12),
    (nm.finite_class_radius, (50, 0.1, 7), sqrt(log(140)) / 10),
    (nm.ucb_failure_bound, (2,), 1 / 8),
    (nm.ucb_pulls_bound, (0.5, 10), 32 * log(10) + SPARE),
    (nm.ucb_regret_bound, ([0, 0.5, 0.25], 10), 48 * log(10) + 0.75 * SPARE),
    (nm.ucb_gap_free_bound, (2, 4), 8 * sqrt(log(4)) + 2 * SPARE),
    (nm.epsilon_greedy_regret_floor, ([0, 1], 0.1, 3), 21 / 20),
    (nm.greedy_regret_floor, (6,), 5 / 16),
    (nm.average_regret_bound, (25, 2, 100), log(100) ** 2 / 2),
    (nm.bad_episode_bound, (3, 0.5), 6),
    (nm.pac_regret_bound, (0.25, 8, 3, 2), 2 + 6),
    (nm.optimism_bonus, (FIFTY, 0.1, 0.5), sqrt(log(60)) / 5),
    (nm.bonus_sum_bound, (2, 2, 25), 20),
    (nm.optimistic_regret_bound, (1, 2, 3, 4), 72 * sqrt(log(192)) + 18 + 3),
    (nm.plug_in_loss_bound, (1, 0.5), 2.5),
    (nm.plug_in_value_bound, (50, 0.1, 0.5, 3, 2), 0.4 * sqrt(log(120))),
    (nm.value_sample_size, (0.5, 0.1, 0.5, 3, 2), math.ceil(32 * log(120))),
    (nm.policy_sample_size, (0.5, 0.5, 0, 1, 2), 17),
    (nm.policy_sample_size, (0.5, 0.1, 0.5, 3, 2), math.ceil(512 * log(120))),
    (nm.policy_sample_size, (0.1, 0.1, 0.999, 3, 2), 2e20 * log(120)),
    (nm.change_of_measure_bound, (2, 3), 6),
    (nm.importance_sampling_bound, (2, 8), 0.25),
    (nm.off_policy_error_bound, (4, 9, 0.5), 12),
    (nm.coverage_error_floor, (0.5, 0.75), 1),
    (nm.linear_td_bound, (4, 0.6), 5),
]


@pytest.mark.parametrize(
    ("bound", "arguments", "expected"), BY_HAND, ids=[row[0].__name__ for row in BY_HAND]
)
def test_a_value_worked_by_hand(bound, arguments, expected):
    assert bound(*arguments) == pytest.approx(expected, rel=1e-10, abs=0)


def test_textbook_numbers():
    assert nm.hoeffding_radius(80, 0.05) == pytest.approx(0.151840, abs=1e-6)
    assert nm.hoeffding_tail([1059, 1060], 0.05) == pytest.approx([0.010033, 0.009983], abs=1e-6)
    assert nm.ucb_index(25, [20, 5], [10, 3]) == pytest.approx([1.067351, 1.734703], abs=1e-6)


def test_sample_size_inverts_the_radius_even_at_the_boundary():
    n = np.arange(1, 3000)
    radius = nm.hoeffding_radius(n, 0.05)

    assert_array_equal(nm.hoeffding_sample_size(radius, 0.05), n, strict=True)
    assert_array_equal(nm.hoeffding_sample_size(np.nextafter(radius, 0), 0.05), n + 1)
