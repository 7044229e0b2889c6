"""Counts, products and walks against a plain list of every sequence of draws."""

from fractions import Fraction as F
from itertools import product
from math import prod

import pytest

from tests.experiments.instances import arms, coin, exactly, law
from theorems.language import E, Equal, Exists, ForAll, Indicator, Max, Pr, Product, Sum, index
from theorems.settings import BANDIT, GENERATIVE, SAMPLES
from theorems.vocabulary.bandits import arm, chosen, means, pulls, pulls_after, received, t
from theorems.vocabulary.common import Samples, a, n, s
from theorems.vocabulary.mdp import P, r
from theorems.vocabulary.norms import span, sup_norm
from theorems.vocabulary.probability import chance_given, mean_given, mean_given_index, variance
from theorems.vocabulary.samples import P_hat, X, foreseen, i, mu, mu_hat, prefix_mean, r_hat

m = index("m", Samples)
THREE = {F(0): F(1, 2), F(1, 3): F(1, 3), F(1): F(1, 6)}
BIASED = {F(0): F(2, 3), F(1): F(1, 3)}


def average(f, of, length):
    return sum(prod(of[x] for x in xs) * f(xs) for xs in product(of, repeat=length))


def mean(xs):
    return sum(xs) / len(xs)


@pytest.mark.parametrize(
    ("term", "by_hand"),
    [
        (E(Sum(i, (X[i] - mu_hat) ** 2)), lambda xs: sum((x - mean(xs)) ** 2 for x in xs)),
        (E(Sum((i, m), abs(X[i] - X[m]))), lambda xs: sum(abs(x - y) for x in xs for y in xs)),
        (E(Product(i, 1 + X[i])), lambda xs: prod(1 + x for x in xs)),
        (E(Sum(i, 1 / X[i], where=X[i] > 0)), lambda xs: sum(1 / x for x in xs if x)),
        (E(span(X)), lambda xs: max(xs) - min(xs)),
        (Pr(ForAll(i, X[i] < 1)), lambda xs: max(xs) < 1),
    ],
)
def test_a_fold_by_counts(term, by_hand):
    found = exactly(term, SAMPLES, experiment="counts", n=4, **law(list(THREE), list(THREE.values())))

    assert found == average(by_hand, THREE, 4)


def test_an_average_inside_a_sum_is_not_taken_by_counts():
    assert exactly(Sum(i, variance(X[i])), SAMPLES, experiment="sequences", n=3, **coin()) == F(3, 4)


@pytest.mark.parametrize("experiment", ["crossing", "sequences"])
@pytest.mark.parametrize(
    ("event", "by_hand"),
    [
        (Exists(m, prefix_mean(X, m) > mu + 1 / m), lambda us: any(u > F(1, 3) + F(1, k) for k, u in us)),
        (ForAll(m, prefix_mean(X, m) <= 0.5, where=m > 2), lambda us: all(u <= 0.5 for k, u in us if k > 2)),
    ],
    ids=["some", "all"],
)
def test_a_running_mean_against_a_boundary(event, by_hand, experiment):
    expected = average(lambda xs: by_hand([(k, mean(xs[:k])) for k in range(1, 8)]), BIASED, 7)

    assert exactly(Pr(event), SAMPLES, experiment=experiment, n=7, **coin("1/3")) == expected


@pytest.mark.parametrize("experiment", ["counts", "counts/alike"])
@pytest.mark.parametrize(
    ("event", "by_hand"),
    [
        (sup_norm(r_hat - r) > 0.5, lambda us: any(abs(u - F(1, 3)) > 0.5 for u in us)),
        (Max((s, a), r_hat[s, a]) <= 0.5, lambda us: max(us) <= 0.5),
        (r_hat >= r, lambda us: min(us) >= F(1, 3)),
        (Exists((a, s), r_hat[s, a] > a / 2), lambda us: any(u > F(k, 2) for k, u in enumerate(us))),
    ],
    ids=["norm", "maximum", "table", "some"],
)
def test_an_event_about_all_pairs(event, by_hand, experiment):
    pairs = law([[["0", "1"]] * 3], [[["2/3", "1/3"]] * 3], mean="r")
    shared = {"first_values": ["0", "1"], "first_chances": ["2/3", "1/3"]}

    found = exactly(
        Pr(event), GENERATIVE, experiment=experiment, S=1, A=3, n=2, N=[[2] * 3], **pairs, **shared
    )

    assert found == average(lambda xs: by_hand([mean(xs[k : k + 2]) for k in (0, 2, 4)]), BIASED, 6)


def test_rewards_and_next_states_together():
    model = {
        "P": [[["1/4", "3/4"]], [["1", "0"]]],
        **law([[["0", "1"]]] * 2, [[["1/2", "1/2"]]] * 2, mean="r"),
    }
    backup = r_hat[0, 0] + 2 * (P_hat - P)[0, 0, 1]

    found = exactly(variance(backup), GENERATIVE, experiment="counts", S=2, A=1, n=2, N=[[2], [2]], **model)

    assert found == (F(1, 4) + 4 * F(3, 16)) / 2


@pytest.mark.parametrize(
    ("term", "expected"),
    [(E(n), F(7, 4)), (E(Sum(i, X[i])), F(7, 8)), (E(Sum(i, mu)), F(7, 8)), (E(mu_hat), F(2, 3))],
)
def test_stopping_at_the_first_success(term, expected):
    # The runs are 1, 01, 001 and 000, with chances 1/2, 1/4, 1/8 and 1/8.
    rule = {"experiment": "stopped-high", "n": 3, "stop": [[1, 1], [2, 1]]}

    assert exactly(term, SAMPLES, without=("fixed-n",), **rule, **coin()) == expected


def test_means_given_the_past_under_a_joint_law():
    # The first sample is fair. After a 1 comes a 1, and after a 0 another fair toss.
    dependent = {
        "experiment": "joint",
        "n": 2,
        "sequences": 4,
        "joint": ["1/4", "1/4", "0", "1/2"],
        **coin("5/8"),
    }

    found = exactly(E(foreseen[2] ** 2), SAMPLES, without=("independence", "same-law"), **dependent)

    assert found == F(1, 2) * F(1, 4) + F(1, 2)


@pytest.mark.parametrize("algorithm", ["ucb", "greedy", "epsilon-greedy", "thompson", "uniform", "worst"])
def test_merged_histories_give_what_whole_ones_do(algorithm):
    bandit = {"experiment": algorithm, "T": 4, "exploration": "1/5", **arms("1/3", "3/4")}
    luck = Sum(t, (received[t] - means[chosen[t]]) * Indicator(Equal(chosen[t], 1)))
    # Naming one round's reward makes the engine keep every history.
    by_round = exactly(E(luck**2 * pulls[2] + 0 * received[1]), BANDIT, **bandit)

    assert exactly(E(luck**2 * pulls[2]), BANDIT, **bandit) == by_round != 0


def test_thompson_after_one_sure_reward():
    # A success makes Beta(2, 1), which beats a uniform draw two times in three.
    again = chance_given(Equal(chosen[2], 1), Equal(chosen[1], 1))

    assert exactly(again, BANDIT, experiment="thompson", T=2, **arms("1", "0")) == F(2, 3)


def test_conditional_means_of_a_reward():
    bandit = {"experiment": "uniform", "T": 2, **arms("1/4", "3/4")}

    assert exactly(mean_given(received[2], Equal(chosen[2], 2)), BANDIT, **bandit) == F(3, 4)
    assert exactly(variance(mean_given_index(received[2], chosen[2])), BANDIT, **bandit) == F(1, 16)


def test_a_free_round_is_not_the_round_that_a_sum_binds():
    pulled = Sum(arm, pulls_after(chosen, t)[arm])

    found = exactly(E(Sum(t, pulled, over=(1, t))), BANDIT, experiment="ucb", T=3, t=3, **arms("1", "0"))

    assert found == 1 + 2 + 3
