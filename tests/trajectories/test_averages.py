"""Averages over trajectories, against a sum over every path."""

import pickle
from fractions import Fraction as F
from itertools import product
from math import prod

import pytest

from tests.trajectories import world as listed
from tests.trajectories.world import GAMMA, computed, episode, mean, run, world
from theorems.claim import Claim
from theorems.language import (
    INTEGER,
    Equal,
    Exists,
    ForAll,
    IllTyped,
    Indicator,
    Max,
    Product,
    Sum,
    Variable,
    latex,
    oo,
)
from theorems.settings import MDP
from theorems.trajectories import action, mentions_path, return_from, reward, state, t
from theorems.trajectories.changing import spelled_out
from theorems.vocabulary.common import H, a, gamma, h, k, n, s
from theorems.vocabulary.mdp import PER_STATE, P, pi, r, rho

S, A, R, G = state, action, reward, return_from
U, m = Variable("U", PER_STATE), Variable("m", INTEGER)
PLAIN, ENDING = world(0, [0, 0, 0]), world(1, [0, 0, 0], ends=True)
STAGED, CHANGING = world(2, [0, 1, 2]), world(3, [0, 1, 1])


def series(body, start=0):
    return Sum(k, body, over=(start, oo))


FUNCTIONS = {
    "reward": (R(2), lambda x: x.R[2]),
    "square": (R(1) ** 2, lambda x: x.R[1] ** 2),
    "reward and next state": (R(1) * U[S(1)], lambda x: x.R[1] * listed.U[x.S[1]]),
    "reward and earlier state": (R(3) * U[S(0)], lambda x: x.R[3] * listed.U[x.S[0]]),
    "two rewards": (R(1) * R(3), lambda x: x.R[1] * x.R[3]),
    "absolute": (abs(R(2) - U[S(3)]), lambda x: abs(x.R[2] - listed.U[x.S[3]])),
    "ratio": (A(1) / (1 + R(1)), lambda x: x.A[1] / (1 + x.R[1])),
    "event": (Indicator(Equal(S(1), S(3)) | (R(3) > 0.5)), lambda x: x.S[1] == x.S[3] or x.R[3] > 0.5),
    "sum": (Sum(t, gamma**t * R(t + 1), over=(0, n - 1)), lambda x: x.G(0)),
    "squared sum": (Sum(t, R(t), over=(1, n)) ** 2, lambda x: x.G(0, 1) ** 2),
    "maximum": (Max(t, R(t), over=(1, 3)), lambda x: max(x.R[1:])),
    "product": (Product(t, R(t), over=(1, 2)), lambda x: x.R[1] * x.R[2]),
    "long product": (
        Product(t, t + R(t) * U[S(t)], over=(1, n)) * R(2),
        lambda x: prod(i + x.R[i] * listed.U[x.S[i]] for i in (1, 2, 3)) * x.R[2],
    ),
    "growing products": (
        Sum(k, Product(t, 2 - A(t), over=(0, k - 1)) * R(k + 1), over=(0, n - 1)),
        lambda x: sum(prod(2 - a for a in x.A[:i]) * x.R[i + 1] for i in range(3)),
    ),
    "ever": (Indicator(Exists(t, Equal(S(t), 0), over=(0, n - 1))), lambda x: 0 in x.S[:3]),
    "always": (
        Indicator(ForAll(t, R(t) > 0.5, over=(1, n), where=~Equal(t, 2)) | Equal(A(1), 1)),
        lambda x: x.R[1] == x.R[3] == 1 or x.A[1] == 1,
    ),
}
CONDITIONS = {
    "none": (Equal(0, 0), lambda x: True),
    "start": (Equal(S(0), 1), lambda x: x.S[0] == 1),
    "pair": (Equal(S(0), 2) & Equal(1, A(0)), lambda x: (x.S[0], x.A[0]) == (2, 1)),
    "step": (
        Equal(S(0), 0) & Equal(A(0), 1) & Equal(S(1), 2),
        lambda x: (x.S[0], x.A[0], x.S[1]) == (0, 1, 2),
    ),
    "middle": (Equal(S(1), 1) & Equal(A(0), 0), lambda x: (x.S[1], x.A[0]) == (1, 0)),
    "future": (Equal(S(0), 1) & (R(2) > 0.5), lambda x: x.S[0] == 1 and x.R[2] > 0.5),
}


@pytest.mark.parametrize(("function", "condition"), list(product(FUNCTIONS, CONDITIONS)))
def test_a_conditional_mean_is_the_sum_over_all_paths(function, condition):
    (term, f), (given, holds) = FUNCTIONS[function], CONDITIONS[condition]

    assert computed(run.E(term, given), PLAIN, n=3) == mean(PLAIN, f, holds)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_without_markov_and_stationary_the_later_steps_follow_other_tables(function):
    term, f = FUNCTIONS[function]
    claim = Claim("mean", MDP, run.E(term) >= 0, without=("markov", "stationary"))

    assert computed(spelled_out(claim).conclusion.args[0], CHANGING, n=3) == mean(CHANGING, f)


@pytest.mark.parametrize(("first", "second"), list(product(range(3), repeat=2)))
def test_two_free_times_may_come_in_any_order(first, second):
    found = computed(run.E(R(k + 1) * U[S(t)], Equal(S(t), 1)), PLAIN, t=first, k=second)

    assert found == mean(PLAIN, lambda x: x.R[second + 1] * listed.U[1], lambda x: x.S[first] == 1)


@pytest.mark.parametrize(
    ("term", "f"),
    [
        (G(0), lambda x: x.G(0)),
        (G(0) ** 2, lambda x: x.G(0) ** 2),
        (G(0) ** 3, lambda x: x.G(0) ** 3),
        (G(0) * G(1), lambda x: x.G(0) * x.G(1)),
        (G(0) * R(2) * U[S(1)], lambda x: x.G(0) * x.R[2] * listed.U[x.S[1]]),
        ((G(1) - U[S(0)]) ** 2, lambda x: (x.G(1) - listed.U[x.S[0]]) ** 2),
        (series(gamma ** (k - 1) * R(k), 1) ** 2, lambda x: x.G(0) ** 2),
        (series(gamma ** (2 * k) * R(k + 1)) * G(0), lambda x: x.G(0, GAMMA**2) * x.G(0)),
        (Product(t, 1 + A(t), over=(0, n)) * G(0), lambda x: (1 + x.A[0]) * (1 + x.A[1]) * x.G(0)),
        (series(k * gamma**k * R(k + 1)), lambda x: GAMMA * x.R[2]),
    ],
)
@pytest.mark.parametrize("condition", ["none", "step"])
def test_moments_of_returns_where_rewards_come_to_an_end(term, f, condition):
    given, holds = CONDITIONS[condition]

    assert computed(run.E(term, given), ENDING, n=1) == mean(ENDING, f, holds)


def test_the_variance_of_a_return_of_independent_rewards():
    # Every step pays 1 or 1/4 by a fair coin, so each reward has the variance (3/8)².
    coin = world(0, [0, 0, 0])
    coin.q[...] = [F(1, 2), F(1, 2), F(0)]

    assert computed(run.Var(G(t)), coin, t=5) == F(3, 8) ** 2 / (1 - GAMMA**2)


@pytest.mark.parametrize(
    ("term", "f"),
    [
        (G(1), lambda x: x.G(0, 1)),
        (G(2) ** 2, lambda x: x.G(1, 1) ** 2),
        (U[S(H + 1)] * R(2), lambda x: listed.U[x.S[3]] * x.R[1]),
        (Product(h, h + A(h)) * G(1), lambda x: prod(i + 1 + x.A[i] for i in range(3)) * x.G(0, 1)),
        (Sum(h, h * A(h)), lambda x: x.A[0] + 2 * x.A[1] + 3 * x.A[2]),
    ],
)
def test_an_episode_begins_at_stage_one(term, f):
    assert computed(episode.E(term), STAGED, H=3) == mean(STAGED, f)
    assert computed(episode.E(term, Equal(S(2), 0)), STAGED, H=3) == mean(STAGED, f, lambda x: x.S[1] == 0)


def test_a_given_state_starts_the_trajectory_even_if_it_cannot_be_reached():
    assert computed(run.Pr(Equal(S(2), 0)), ENDING) == 0
    assert computed(run.E(G(2), Equal(S(2), 0)), ENDING) == mean(
        ENDING, lambda x: x.G(0), lambda x: not x.S[0]
    )


def test_a_condition_that_only_one_action_meets_gives_that_action_even_if_it_is_never_taken():
    w = world(0, [0, 0, 0])
    w.pi[...] = [F(1), F(0)]

    assert computed(run.E(R(1), Equal(S(0), 1) & Equal(pi[1, A(0)], 0)), w) == w.r[0, 1, 1]
    assert computed(run.E(R(1), Equal(S(0), 1) & (pi[1, A(0)] >= 0)), w) == w.r[0, 1, 0]


@pytest.mark.parametrize(
    ("term", "w", "numbers"),
    [
        (run.E(R(t)), PLAIN, {"t": 0}),
        (run.Pr(Equal(S(t + m), 0), Equal(S(t), 1)), PLAIN, {"t": 0, "m": -1}),
        (run.E(R(1), Equal(S(2), 0)), ENDING, {}),
        (episode.E(R(H + 2)), STAGED, {"H": 3}),
    ],
    ids=["before the first reward", "a negative time", "an impossible future", "after the last stage"],
)
def test_what_has_no_meaning_has_no_value(term, w, numbers):
    assert computed(term, w, **numbers) is None


def test_an_index_of_the_body_does_not_capture_the_given_action():
    term = run.E(Sum(a, pi[S(0), a] * (a - A(0)) ** 2), Equal(S(0), s) & Equal(A(0), a))

    assert computed(term, PLAIN, s=1, a=0) == PLAIN.pi[0, 1, 1]


def test_the_tower_property_through_a_random_conditional_mean():
    inner = run.given(R(3) ** 2, S(1), A(1))

    assert mentions_path(inner)
    assert computed(run.E(inner), PLAIN) == mean(PLAIN, lambda x: x.R[3] ** 2)


def test_an_average_has_only_the_variables_that_it_needs():
    assert set(run.E(R(t + 1), Equal(S(t), s) & Equal(A(t), a)).variables) == {t, s, a, r}
    assert {v for v in run.Pr(Equal(S(1), s)).variables if v.type.axes} == {P, pi, rho}


def test_an_average_prints_as_written_and_survives_pickling():
    term = run.E(G(t), Equal(S(t), s))

    assert str(term) == "𝔼^π[G_t | S_t = s]"
    assert latex(term) == r"\mathbb{E}^{\pi}\left[G_{t} \mid{} S_{t} = s\right]"
    assert pickle.loads(pickle.dumps(term)) == term


def test_an_event_is_no_number():
    with pytest.raises(IllTyped, match="where a number is needed"):
        run.E(R(1) > 0)
