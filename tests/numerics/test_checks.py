import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import numerics as nm

P, r, pi = [[[0, 1]], [[0, 1]]], [[1], [2]], [[1], [1]]
UCB = nm.UCB()

MISTAKES = {
    "P[1, 0, :] must sum to 1, but sums to 1.1": lambda: nm.next_value([[[0, 1]], [[0.1, 1]]], [0, 0]),
    "pi[0, :] must sum to 1, but sums to 1.00000001": lambda: nm.policy_rewards([[1]], [[1 + 1e-8]]),
    "pi must hold probabilities, but pi[0, 1] is -0.5": lambda: nm.policy_rewards([[1, 1]], [[1.5, -0.5]]),
    "P must hold probabilities, but P[0, 0, 0] is nan": lambda: nm.next_value([[[np.nan]]], [0]),
    "r must be finite, but r[1, 0] is nan": lambda: nm.Mdp(P, [[1], [np.nan]], 0.5),
    "gamma must lie in [0, 1), but gamma is 1": lambda: nm.policy_value(P, r, pi, 1),
    "but gamma[1] is -0.1": lambda: nm.effective_horizon([0.5, -0.1]),
    "delta must lie in (0, 1), but delta is 0": lambda: nm.hoeffding_radius(5, 0),
    "n must be an integer from 1, but n is 2.5": lambda: nm.hoeffding_radius(2.5, 0.1),
    "N must be an integer from 1, but N[0, 1] is 0": lambda: nm.reward_radius([[1, 0]], 0.1),
    "V must have shape (..., S) with S = 2, but has shape (3,)": lambda: nm.next_value(P, [1, 2, 3]),
    "P must have shape (..., S, A, S)": lambda: nm.next_value(np.eye(2), [1, 2]),
    "axes (3,) of gamma do not broadcast against (2,)": lambda: nm.resolvent([P, P], pi, [0, 0, 0]),
    "x must be a rectangular array of real numbers": lambda: nm.span([[1], [1, 2]]),
    "real numbers, but is '0.5'": lambda: nm.effective_horizon("0.5"),
    "real numbers, but is 1j": lambda: nm.effective_horizon(1j),
    "x must not be NaN, but x[1] is nan": lambda: nm.sup_norm([1, np.nan]),
    "axis must name distinct axes": lambda: nm.l1_norm([1], axis=1),
    "x must not be empty": lambda: nm.l2_norm([]),
    "the sample size must fit in 64 bits": lambda: nm.hoeffding_sample_size(1e-200, 0.1),
    "m must be at most n, but m is 3": lambda: nm.anytime_radius(3, 0.1, n=2),
    "actions must be below A = 2, but actions[0] is 2": lambda: nm.deterministic_policy([2], 2),
    "epsilon must lie in [0, 1], but epsilon is 2": lambda: nm.EpsilonGreedy(2),
    "t must be an integer from 1, but t is 0": lambda: UCB.probabilities(0, [0], [0]),
    "T must be a single number": lambda: nm.simulate_bernoulli(UCB, [0.5], [1, 2], 1, 0),
    "rng must be a numpy Generator": lambda: nm.simulate_bernoulli(UCB, [0.5], 1, 1, None),
    "but values[0, 0] is 0.5": lambda: nm.simulate(nm.Thompson(), [[0.5]], [[1]], 1, 1, 0),
    "but sums[0] is 2": lambda: nm.Thompson().probabilities(2, [1], [2]),
    "for Bernoulli rewards, but r[1, 0] is 2": lambda: nm.sample_model(P, r, 1, 1, 0, True),
    "step_size must lie in [0, 1]": lambda: nm.td_zero(P, r, pi, 0.5, nm.Training(3, step_size=2), 0),
    "recurrent_classes is 2": lambda: nm.stationary_distribution([[[1, 0]], [[0, 1]]], pi),
    "rank(Phi) must be 2": lambda: nm.prediction_variance([[1, 1], [2, 2]], [1, 0], 1),
    "but residual[0] is 1": lambda: nm.average_reward_gaps([[[1]]], [[0]], 1, [0]),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_with_its_place_and_value(message):
    with pytest.raises(nm.InvalidInput, match=re.escape(message)):
        MISTAKES[message]()


def test_invalid_input_is_a_value_error():
    assert issubclass(nm.InvalidInput, ValueError)


def test_fractions_and_rounded_probabilities_are_accepted():
    assert nm.effective_horizon(Fraction(3, 4)) == 4
    assert nm.policy_rewards([[0, 0, 1e20]], [[0.9, 0.1, 1 - 0.9 - 0.1]]) == 0


def test_importing_loads_no_heavy_package():
    code = "import sys, numerics; sys.exit(any(name in sys.modules for name in ('scipy', 'sympy')))"
    subprocess.run([sys.executable, "-c", code], check=True)
