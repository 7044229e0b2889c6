"""Where outcomes are drawn, an interval must hold the true value, and only a clear gap may refute."""

import numpy as np
import pytest
from scipy.stats import binom

from tests.engine.claims import claim
from tests.experiments.instances import arms, coin
from theorems.language import E, Pr, Sum
from theorems.settings import BANDIT, SAMPLES
from theorems.vocabulary.bandits import Delta, chosen, regret, t
from theorems.vocabulary.common import n
from theorems.vocabulary.samples import X
from verify import replay
from verify.evaluation.confidence import least_mean

LONG_RUN = {"experiment": "uniform", "T": 40, **arms("3/4", "1/4", "1/2")}


@pytest.mark.parametrize(
    ("quantity", "setting", "instance", "truth"),
    [
        (regret, BANDIT, LONG_RUN, 10),
        (E(Sum(t, Delta[chosen[t]])), BANDIT, LONG_RUN, 10),
        (Pr(X[1] > X[n]), SAMPLES, {"experiment": "sequences", "n": 16, **coin()}, 0.25),
    ],
    ids=["regret", "random index", "probability"],
)
def test_a_test_refutes_a_wrong_value_with_an_interval_that_holds_the_right_one(
    quantity, setting, instance, truth
):
    found = replay(claim(quantity <= truth / 16, setting=setting), instance)
    low, high = map(float, found.left.value.strip("[]").split(","))

    assert (found.holds, found.method) == (False, "a fresh statistical test")
    assert low < truth < high


def test_a_bound_that_is_attained_is_never_refuted_by_chance():
    assert replay(claim(regret <= 10, setting=BANDIT), LONG_RUN).holds is None


@pytest.mark.parametrize(
    ("low", "high", "chance"), [(0, 1, 0.5), (0, 1, 0.02), (0.3, 1, 0.1), (0, 0.6, 0.97)]
)
def test_a_lower_bound_is_wrong_no_more_often_than_it_promises(low, high, chance):
    highs = np.arange(101)
    bounds = np.array([least_mean(np.array([low, high]), np.array([100 - k, k]), 0.01) for k in highs])

    assert binom.pmf(highs, 100, chance)[bounds > low + chance * (high - low)].sum() <= 0.01
    assert bounds[50] > (low + high) / 2 - 0.25
