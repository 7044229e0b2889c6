"""A batched call must agree with single calls, whichever of its arguments carry the batch."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose

import numerics as nm

DISCOUNTED = """
    policy_transitions policy_rewards next_value q_from_value policy_value policy_q value_from_q advantage
    expected_return bellman_policy bellman_optimal bellman_policy_q bellman_optimal_q resolvent occupancy
    state_occupancy performance_difference stationary_distribution optimal_value optimal_q optimal_policy
    greedy_policy value_iterates value_difference transition_distance policy_gradient direct_policy_gradient
    projected_bellman lstd_fixed_point projection reward_radius transition_radius l1_radius optimism_bonus
    adaptive_reward_radius concentrability importance_sampling_variance weighted_norm discounted_return
    ucb_regret_bound epsilon_greedy_regret_floor regret_curve
""".split()  # noqa: SIM905
EPISODIC = ["episodic_value", "episodic_q", "episodic_advantage", "episodic_occupancy", "episode_gaps"]


def draw(name, stages, rng):
    """One valid argument, for S = 3, A = 2 and, if episodic, four episodes."""

    def laws(*shape):
        return rng.dirichlet(np.ones(shape[-1]), shape[:-1])

    choices = {
        "P P_tilde": lambda: laws(*stages, 3, 2, 3),
        "pi pi_new": lambda: laws(*stages, 3, 2),
        "policies": lambda: laws(4, *stages, 3, 2),
        "r r_tilde Q theta f": lambda: rng.random((*stages, 3, 2)),
        "rho nu V V0 x rewards gaps means": lambda: laws(3),
        "d d_b": lambda: laws(6).reshape(3, 2),
        "Phi": lambda: rng.random((3, 2)),
        "gamma delta epsilon": lambda: rng.uniform(0.1, 0.9),
        "N": lambda: rng.integers(1, 9, (3, 2)),
        "n T": lambda: rng.integers(9, 20),
        "starts": lambda: rng.integers(3, size=4),
        "arms": lambda: rng.integers(3, size=(2, 5)),
    }
    return np.asarray(next(make for names, make in choices.items() if name in names.split())())


@pytest.mark.parametrize("name", DISCOUNTED + EPISODIC)
def test_leading_axes_broadcast(name, rng):
    function, stages = getattr(nm, name), (2,) if name in EPISODIC else ()
    parameters = inspect.signature(function).parameters
    fixed = {"k": 2} if "k" in parameters else {}
    first, second = ({p: draw(p, stages, rng) for p in parameters if p not in fixed} for _ in range(2))

    for rows in first:
        # One argument varies along the first leading axis, and all the others along the second.
        batch = {p: np.expand_dims([first[p], second[p]], 1 if p == rows else 0) for p in first}
        one_changed = function(**{**first, rows: second[rows]}, **fixed)
        assert_allclose(function(**batch, **fixed)[1, 0], one_changed, atol=1e-10)
        assert_allclose(function(**{**first, rows: batch[rows]}, **fixed)[1, 0], one_changed, atol=1e-10)


def test_an_empty_batch_gives_an_empty_result(random_mdp):
    P, r, pi = random_mdp(0)

    assert nm.policy_value(P, r, pi, 0.5).shape == nm.optimal_value(P, r, 0.5).shape == (0, 3)
