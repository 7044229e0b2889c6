from random import Random

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis.errors import InvalidArgument

import numerics as nm
from verify.strategies import bandits, discounts, distributions, mdps, mdps_with_policy


def simplest(strategy, condition, phases=(Phase.generate, Phase.shrink)):
    return find(strategy, condition, random=Random(0), settings=settings(max_examples=500, phases=phases))


def assert_laws(rows):
    assert rows.min() >= 0
    assert np.abs(rows.sum(axis=-1) - 1).max() < 1e-12


@given(mdps_with_policy(mdps((2, 4), 3, max_gamma=0.6, rewards=(0.1, 0.7))))
def test_an_mdp_keeps_to_what_was_asked_for(case):
    mdp, pi = case

    assert 2 <= mdp.S <= 4
    assert pi.shape == mdp.r.shape == (mdp.S, 3)
    assert 0 <= mdp.gamma <= 0.6
    assert 0.1 <= mdp.r.min() <= mdp.r.max() <= 0.7
    assert_laws(mdp.P)
    assert_laws(pi)


@given(bandits())
def test_a_bandit_can_be_played(bandit):
    runs = nm.simulate(nm.UCB(), bandit.values, bandit.chances, T=len(bandit.means), runs=1, rng=0)

    assert np.all(runs.pulls == 1)
    assert 0 <= bandit.values.min() <= bandit.values.max() <= 1
    assert_laws(bandit.chances)


@given(bandits(3, bernoulli=True))
def test_bernoulli_arms_pay_nothing_or_one(bandit):
    assert bandit.values.tolist() == [[0, 1]] * 3
    assert bandit.means.tolist() == bandit.chances[:, 1].tolist()


@pytest.mark.parametrize(
    "corner",
    [
        lambda mdp: np.array_equal(mdp.P[:, 0], np.roll(np.eye(4), 1, axis=1)),
        lambda mdp: np.array_equal(mdp.P[:, 0], np.eye(4)),
        lambda mdp: np.any((mdp.P > 0) & (mdp.P < 1e-3)),
        lambda mdp: mdp.P.min() > 0,
        lambda mdp: mdp.gamma == 0.999,
        lambda mdp: np.all(np.abs(mdp.r) == 1),
    ],
    ids=["cycle", "absorbing", "slow-leak", "interior", "far-sighted", "extreme-rewards"],
)
def test_corners_come_up(corner):
    assert corner(simplest(mdps(4, 1), corner, phases=[Phase.generate]))


def test_a_failure_shrinks_to_the_textbook_counterexample():
    def stretches_the_one_norm(mdp):
        return mdp.gamma > 0 and mdp.P[:, 0].sum(axis=0).max() > 1.01

    mdp = simplest(mdps(), stretches_the_one_norm)

    # Two states, both leading to the first.
    assert (mdp.P.tolist(), mdp.r.tolist(), mdp.gamma) == ([[[1, 0]], [[1, 0]]], [[0], [0]], 0.5)


def test_a_bandit_shrinks_to_two_constant_arms():
    bandit = simplest(bandits(bernoulli=True), lambda bandit: np.ptp(bandit.means) > 0)

    assert sorted(bandit.means) == [0, 1]


@pytest.mark.parametrize(
    ("strategy", "complaint"),
    [
        (mdps(0), "states must be a positive whole number"),
        (mdps(actions=(3, 2)), "actions must be"),
        (mdps(rewards=(1, 0)), "the least first"),
        (mdps(rewards=(0, np.inf)), "finite"),
        (discounts(1), r"max_gamma must lie in \[0, 1\)"),
        (bandits(2.5), "arms must be"),
        (distributions(), "number of outcomes"),
        (distributions((2, 3)), "each length"),
    ],
)
def test_a_bad_argument_is_named(strategy, complaint):
    with pytest.raises(InvalidArgument, match=complaint):
        simplest(strategy, lambda _: True)
