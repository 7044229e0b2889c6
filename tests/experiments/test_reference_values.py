"""Probabilities and regrets that can be worked out by hand, or are known from the course."""

from fractions import Fraction
from math import comb, log, sqrt

import pytest

from tests.engine.claims import claim
from tests.experiments.instances import arms, coin, exactly, law
from theorems.language import Pr
from theorems.settings import BANDIT, SAMPLES
from theorems.vocabulary.bandits import means, observed_means, regret
from theorems.vocabulary.samples import mu, mu_hat
from verify import replay


def left(name, without="", **instance):
    return Fraction(replay(name, instance, without=without).left.value)


def first_misses(horizon, radius):
    return [[t, k] for t in range(1, horizon) for k in range(t + 1) if abs(k / t - 0.5) > radius(t)]


def test_a_mean_right_on_the_boundary_is_not_past_it():
    # 2, 3 or 4 successes are within 0.1 of 0.3. In floats, 0.4 - 0.3 exceeds 0.1.
    inside = sum(comb(10, k) * Fraction(3, 10) ** k * Fraction(7, 10) ** (10 - k) for k in (2, 3, 4))

    assert (
        exactly(Pr(abs(mu_hat - mu) > 0.1), SAMPLES, experiment="counts", n=10, **coin("0.3")) == 1 - inside
    )


def test_the_coverage_of_the_listings_interval():
    miss = left("hoeffding-radius/coverage", experiment="counts", n=80, delta="0.05", **coin("0.35"))

    assert 1 - miss == pytest.approx(0.996825, abs=5e-7)


@pytest.mark.parametrize(("horizon", "miss"), [(87, 0.049909), (88, 0.050467)])
def test_peeking_first_breaks_the_radius_at_88_samples(horizon, miss):
    stop = first_misses(horizon, lambda t: sqrt(log(40) / (2 * t)))
    rule = {"experiment": "stopped-high", "n": horizon, "stop": stop}

    assert left("hoeffding-radius/coverage", "fixed-n", delta="0.05", **rule, **coin()) == pytest.approx(
        miss, abs=5e-7
    )


def test_seven_coins_that_each_spend_all_of_delta():
    pairs = law([[["0", "1"]] * 7], [[["1/2", "1/2"]] * 7], mean="r")
    shared = {"first_values": ["0", "1"], "first_chances": ["1/2", "1/2"]}

    miss = left(
        "union-bound/split-delta",
        experiment="counts/alike",
        S=1,
        A=7,
        n=8,
        N=[[8] * 7],
        delta="0.05",
        **pairs,
        **shared,
    )

    assert miss == 1 - Fraction(127, 128) ** 7


def test_fourteen_rows_with_the_radius_of_one():
    even = ["1/2", "1/2"]
    rows = {"S": 2, "A": 7, "P": [[even] * 7] * 2, "first_row": even, "n": 9, "N": [[9] * 7] * 2}

    assert (
        left("one-row-radius", experiment="counts/alike", delta="0.05", **rows)
        == 1 - Fraction(255, 256) ** 14
    )


def test_an_unscaled_bonus_fails_just_when_the_rare_move_is_never_seen():
    leak = {"P": [[["0.99", "0.01"]], [["0", "1"]]], "first_row": ["0.99", "0.01"], "gamma": "0.99"}
    rewards = law([[["0"]], [["1"]]], [[["1"]], [["1"]]], mean="r")
    sizes = {"S": 2, "A": 1, "n": 100, "N": [[100], [100]], "T": 200}

    miss = left("unscaled-bonus", experiment="counts/lone/sure", delta="0.05", **leak, **rewards, **sizes)

    assert miss == Fraction(99, 100) ** 100


def test_the_sample_variance_vanishes_on_five_equal_tosses():
    miss = left("bernstein/true-variance", experiment="counts", n=5, delta="0.05", **coin())

    assert miss == Fraction(2, 32)


@pytest.mark.parametrize(
    ("rounds", "expected"), [(1, 0.8), (2, 1.5), (3, 1.5), (4, 2), (5, 2.255), (6, 2.4965)]
)
def test_the_regret_of_ucb_on_the_listings_arms(rounds, expected):
    found = exactly(regret, BANDIT, experiment="ucb", T=rounds, **arms("0.1", "0.2", "0.9", "0.4"))

    assert found == pytest.approx(expected, abs=5e-5)


def test_the_regret_of_greedy_after_six_rounds():
    noisy_and_sure = law([["0", "1"], ["1/2", "1/2"]], [["1/4", "3/4"], ["1", "0"]])

    assert left("greedy-linear", experiment="greedy", K=2, T=6, **noisy_and_sure) == Fraction(67, 128)


def test_ucb_on_an_arm_that_repeats_its_first_reward():
    noisy_and_sure = law([["0", "1"], ["1/2", "1/2"]], [["1/4", "3/4"], ["1", "0"]])

    found = left(
        "ucb-regret/pulls", "independence", experiment="ucb/copies", K=2, T=5000, a=2, **noisy_and_sure
    )

    assert found == Fraction(2555, 2)


def test_an_algorithm_that_takes_only_the_zeros_defeats_the_index():
    # In round 36, a mean of 0 has an index of at most 1/2 after 8 log 36 = 28.7 pulls.
    picky = {"experiment": "picky-0", "first_chances": ["1/2", "1/2"], **arms("1/2", "0")}

    found = left("ucb-optimism", "nonanticipation", T=36, t=36, a=1, **picky)

    assert found == Fraction(sum(comb(35, k) for k in range(29, 36)), 2**35)


@pytest.mark.parametrize(("level", "holds"), [(0.7, True), (0.8, None), (1.1, False)])
def test_an_arm_never_pulled_widens_a_probability(level, holds):
    # Two rounds of uniform play miss arm 1 one time in four. Otherwise its mean is exact.
    exact = claim(Pr(abs(observed_means[1] - means[1]) <= 0) >= level, setting=BANDIT)

    found = replay(exact, {"experiment": "uniform", "T": 2, **arms("1", "0")})

    assert (found.holds, found.is_undefined) == (holds, holds is None)
