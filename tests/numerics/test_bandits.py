from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import numerics as nm

MEANS = [0.1, 0.2, 0.9, 0.4]
ALGORITHMS = [nm.UCB(), nm.Greedy(), nm.EpsilonGreedy(0.3), nm.Thompson(), nm.Uniform()]


def exact_pulls(algorithm, means, T):
    """E N_t(a) for t = 1..T on Bernoulli arms, by following every history."""
    K = len(means)
    law, expected = {((0,) * K, (0,) * K): 1.0}, []
    for t in range(1, T + 1):
        states = np.array(list(law))
        picks = algorithm.probabilities(t, states[:, 0], states[:, 1]) * np.array([*law.values()])[:, None]
        law = Counter()
        for i, a in zip(*np.nonzero(picks), strict=True):
            for reward, chance in enumerate([1 - means[a], means[a]]):
                state = states[i].copy()
                state[:, a] += 1, reward
                law[tuple(map(tuple, state))] += picks[i, a] * chance
        expected.append(picks.sum(axis=0))
    return np.cumsum(expected, axis=0)


def test_exact_regret_of_ucb():
    regret = nm.regret_from_pulls(MEANS, exact_pulls(nm.UCB(), MEANS, 10))

    assert_allclose(regret, [0.8, 1.5, 1.5, 2, 2.255, 2.4965, 2.6717, 3.1230, 3.6512, 4.1392], atol=1e-4)


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=repr)
def test_simulation_follows_the_stated_law(algorithm, assert_mean):
    means = [0.3, 0.6, 0.5]

    runs = nm.simulate_bernoulli(algorithm, means, T=7, runs=20_000, rng=1)

    assert_mean(runs.pulls, exact_pulls(algorithm, means, 7)[-1])


@pytest.mark.parametrize(
    ("algorithm", "regret"), [(nm.UCB(), 46.3), (nm.EpsilonGreedy(0.1), 55.6), (nm.Thompson(), 8.7)]
)
def test_regret_after_a_thousand_rounds(algorithm, regret, assert_mean):
    runs = nm.simulate_bernoulli(algorithm, MEANS, T=1000, runs=200, rng=2)

    assert_mean(nm.regret_from_pulls(MEANS, runs.pulls), regret)


@pytest.mark.parametrize("algorithm", ALGORITHMS[:3], ids=repr)
def test_an_unpulled_arm_goes_first(algorithm):
    state = 9, [8, 0, 0], [800, 0, 0]

    assert_array_equal(algorithm.probabilities(*state), [0, 1, 0])
    assert algorithm.choose(*state, rng=0) == 1


@pytest.mark.parametrize("algorithm", [nm.UCB(), nm.Greedy(), nm.EpsilonGreedy(0)], ids=repr)
def test_rounding_does_not_break_a_tie(algorithm):
    assert algorithm.choose(5, [2, 2], [0.3, 0.1 + 0.2], rng=0) == 0
    assert algorithm.choose(5, [2, 2], [0.3, 0.3 + 1e-10], rng=0) == 1


def test_thompson_probabilities_are_exact():
    # A draw from Beta(n + 1, 1) beats a uniform one with chance equal to its mean.
    n = np.array([0, 1, 5, 600])
    wins = np.stack([n, 0 * n], axis=-1)

    assert_allclose(nm.Thompson().probabilities(1, wins, wins)[:, 0], (n + 1) / (n + 2), rtol=1e-11)
    assert_allclose(nm.Thompson().probabilities(1, [900, 900], [0, 900]), [0, 1], atol=1e-100)


def test_epsilon_broadcasts_against_the_bandits(assert_mean):
    runs = nm.simulate_bernoulli(nm.EpsilonGreedy([[0], [1]]), [[1, 0], [0, 1], [1, 0]], 12, 500, rng=3)

    assert runs.counts.shape == (2, 3, 500, 2, 2)
    assert_array_equal(runs.pulls[0, :, 0], [[11, 1], [1, 11], [11, 1]])
    assert_mean(runs.pulls[1, 0], [6, 6])


def test_the_history_agrees_with_the_counts(assert_mean):
    values, chances = np.array([[-1, 0.5, 7], [2, 3, 4]]), [[[0.2, 0.8, 0], [0, 0.5, 0.5]]] * 3

    runs = nm.simulate(nm.Uniform(), values, chances, T=50, runs=400, rng=4, keep_history=True)

    cells = (3 * runs.arms + runs.atoms)[..., None] == np.arange(6)
    assert_array_equal(cells.sum(axis=-2).reshape(3, 400, 2, 3), runs.counts)
    assert_allclose(values[runs.arms, runs.atoms].sum(axis=-1), runs.sums.sum(axis=-1))
    assert_mean(runs.counts[0], 25 * np.array(chances[0]))
    assert_allclose(nm.regret_curve([0.2, 3.5], runs.arms)[..., -1], 3.3 * runs.pulls[..., 0])


class Always:
    def __init__(self, arm):
        self.arm = arm

    def probabilities(self, t, pulls, sums):
        return np.array([0.0, 1.0])

    def choose(self, t, pulls, sums, rng):
        return np.full(pulls.shape[:-1], self.arm)


def test_any_object_with_the_two_methods_can_be_simulated():
    assert_array_equal(nm.simulate_bernoulli(Always(1), [0, 1], 5, 1, rng=0).sums, [[0, 5]])
    with pytest.raises(nm.InvalidInput, match="must choose integers from 0 to 1"):
        nm.simulate_bernoulli(Always(-1), [0, 1], 5, 1, rng=0)
