"""Floats search, and exact numbers decide: ties, balls, series and undefined values."""

from fractions import Fraction

import mpmath
import pytest

from tests.engine.claims import BRIEF, ONE, U, claim, judged, m, sides, x, y
from theorems.catalogue import claim_named
from theorems.language import PI, Equal, Iterate, Max, Number, Sum, exp, inverse, log, oo, sqrt
from theorems.settings import MDP
from theorems.vocabulary.common import delta, epsilon, gamma, k, n, s
from theorems.vocabulary.mdp import pi
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import identity, sup_norm
from verify import audit, judge, replay
from verify.findings import Method
from verify.stored import BadInstance

resolvent_norm = sup_norm(inverse(identity() - gamma * M.P_(pi)))
ONE_STATE = {"S": 1, "A": 1, "P": [[["1"]]], "r": [["1"]], "pi": [["1"]], "R_max": "1"}


def test_a_bound_that_is_always_attained_holds_whatever_floats_say():
    assert judged(resolvent_norm <= 1 / (1 - gamma), setting=MDP).verdict == "held"


def test_a_strict_inequality_falls_to_an_exact_tie():
    found = judged(resolvent_norm < 1 / (1 - gamma), setting=MDP).counterexample

    assert found.left.value == found.right.value
    assert found.method is Method.EXACT


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (Equal(Number("0.1") + Number("0.2"), Number("0.3")), "held"),
        (Number("0.1") + Number("0.2") > Number("0.3"), "refuted"),
        (ONE + Fraction(1, 10**30) <= 1, "refuted"),
        (Equal(x + 10**17 - 10**17, x), "held"),
        (Equal(log(4), 2 * log(2)), "held"),
        # Ramanujan's constant falls short of this integer by 7.5e-13, in its thirty-first digit.
        (exp(PI * sqrt(163)) >= 262537412640768744, "refuted"),
        (exp(PI * sqrt(163)) < 262537412640768744, "held"),
        (sqrt(2) + exp(-300) <= sqrt(2), "refuted"),
    ],
    ids=str,
)
def test_rounding_decides_nothing(statement, verdict):
    assert judged(statement).verdict == verdict


def test_a_tie_that_balls_cannot_settle_is_never_taken_for_the_wrong_side():
    assert judged(log(4) < 2 * log(2)).verdict != "held"
    assert judged(log(4) <= 2 * log(2)).verdict != "refuted"


def test_the_digits_of_a_ball_are_right():
    found = replay(claim(sqrt(log(2 / delta) / (2 * n)) <= 0), {"delta": "1/20", "n": 80})

    assert found.method is Method.INTERVAL
    assert found.left.value == "~" + mpmath.nstr(mpmath.sqrt(mpmath.log(40) / 160), 12, strip_zeros=False)


@pytest.mark.parametrize(
    ("summand", "at"),
    [
        (x**k, lambda k: Fraction(-2, 3) ** k),
        (k * x**k, lambda k: k * Fraction(-2, 3) ** k),
        ((k + 1) ** 3 * x ** (2 * k + 1), lambda k: (k + 1) ** 3 * Fraction(-2, 3) ** (2 * k + 1)),
        (x**k / 2**k - 3 * x ** (k - 2), lambda k: Fraction(-1, 3) ** k - 3 * Fraction(-2, 3) ** (k - 2)),
    ],
    ids=["plain", "weighted", "cubic", "two-ratios"],
)
@pytest.mark.parametrize("start", [0, 3])
def test_a_series_is_the_limit_of_its_partial_sums(summand, at, start):
    found = replay(claim(Sum(k, summand, over=(start, oo)) <= 0), {"x": "-2/3"})

    assert abs(Fraction(found.left.value) - sum(map(at, range(start, 200)))) < 1e-25


@pytest.mark.parametrize(("ratio", "total"), [("1", "inf"), ("2", "inf"), ("-1", "undefined"), ("0", "1")])
def test_the_closed_form_is_used_only_where_the_series_converges(ratio, total):
    assert replay(claim(Sum(k, x**k, over=(0, oo)) <= 0), {"x": ratio}).left.value == total


def test_a_divergent_series_of_nonnegative_terms_breaks_every_bound():
    found = judged(Sum(k, x**k, over=(0, oo)) <= 1 / (1 - x), x > 1)

    assert found.counterexample.left.value == "inf"


def test_a_matrix_series_converges_by_its_eigenvalues_and_not_by_its_norm():
    nilpotent = {"S": 2, "A": 1, "P": [[["0", "10"]], [["0", "0"]]], "pi": [["1"], ["1"]], "gamma": "1/2"}
    series = claim(Sum(k, gamma**k * M.P_(pi) ** k, over=(0, oo))[0, 1] <= 0, setting=MDP)

    assert replay(series, nilpotent, without="stochastic").left.value == "5"


def test_at_gamma_two_the_solve_gives_a_number_and_the_value_has_none():
    found = replay("policy-evaluation/solve", ONE_STATE | {"gamma": "2"}, without="discount-below-one")

    assert sides(found) == ("undefined", "-1")
    assert found.holds is None


def test_so_a_discount_below_one_defines_the_value_and_is_not_needed():
    audited = audit(claim_named("policy-evaluation/solve"), effort="quick")

    assert {each.assumption.name: each.status for each in audited}["discount-below-one"] == "defines"


def test_the_optimal_value_is_exact():
    wait_move = {"S": 2, "A": 2, "P": [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], "r": [[1, 0], [2, 0]], "R_max": 2}

    found = replay(claim(M.V_star[0] <= M.V_star[1], setting=MDP), wait_move | {"gamma": "9/10"})

    assert sides(found) == ("18", "20")


def test_a_claim_is_judged_where_it_has_a_value_and_says_where_it_has_none():
    found = judged(Equal(x / x, 1))

    assert found.verdict == "held"
    assert found.undefined_at.values == {"x": "0"}


def test_an_undefined_instance_hides_no_false_one():
    assert Fraction(judged(log(x) <= 0).counterexample.values["x"]) > 1


def test_an_empty_sum_is_zero_and_a_recursion_takes_its_steps():
    assert sides(replay(claim(Sum(k, k, over=(3, m)) <= Iterate(x, k, 1, m, 2 * x + 1)), {"m": 1})) == (
        "0",
        "3",
    )


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"P": [[["0.999999999999999999"]]]}, "does not meet the condition"),
        ({"gamma": "1"}, "does not meet the condition γ < 1"),
        ({"r": ["1"]}, r"r must have shape \(1, 1\)"),
        ({"gamma": "half"}, "no fraction"),
        ({"gamma": "~0.5"}, "must be a fraction"),
        ({"S": 0}, "positive whole number"),
    ],
)
def test_replay_checks_every_value_and_every_assumption_exactly(change, complaint):
    with pytest.raises(BadInstance, match=complaint):
        replay("policy-evaluation/solve", ONE_STATE | {"gamma": "1/2"} | change)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"T": 2}, "situations must be 3"),
        ({"rule": 5}, "not laid out as in a report"),
        ({"experiment": "tabel"}, "must be one of 'table'"),
        ({"mu": ["1/3"]}, "does not meet the condition"),
        ({"values": [["0", ["1"]]]}, "no fraction"),
    ],
)
def test_replay_refuses_an_experiment_that_does_not_fit_together(change, complaint):
    coin = {"K": 1, "atoms": 2, "mu": ["1/2"], "values": [[0, 1]], "chances": [["1/2", "1/2"]]}
    once = {
        "experiment": "table",
        "T": 1,
        "situations": 1,
        "rule": [{"history": [], "sees": [], "chances": [1]}],
    }

    assert replay("regret-identity", coin | once).holds
    with pytest.raises(BadInstance, match=complaint):
        replay("regret-identity", coin | once | change)


def test_a_counterexample_to_a_silent_assumption_replays():
    found = judge(claim_named("q-from-value"), dropping="markov", effort=BRIEF).counterexample

    assert replay("q-from-value", found.values, without="markov") == found


def test_replay_can_do_without_several_assumptions():
    ordered = claim(x <= y, x <= 0, y >= 0)

    assert replay(ordered, {"x": 1, "y": -1}, without=["given-1", "given-2"]).holds is False
    with pytest.raises(BadInstance, match="y ≥ 0"):
        replay(ordered, {"x": 1, "y": -1}, without="given-1")


def test_replay_names_a_missing_value():
    with pytest.raises(BadInstance, match="no value for 'y'"):
        replay(claim(x <= y), {"x": "1"})


def test_a_counterexample_with_an_irrational_value_is_stored_and_replayed():
    found = judged(2 * exp(-2 * n * epsilon**2) < delta / 2, Equal(epsilon, sqrt(log(2 / delta) / (2 * n))))

    assert found.counterexample.values["epsilon"].startswith("~")
    assert replay(found.claim, found.counterexample.values) == found.counterexample


def test_a_counterexample_says_at_which_entry_it_fails():
    found = replay(claim(Max(s, U[s]) <= U, setting=MDP), {"S": 3, "U": ["2", "1", "2"]})

    assert (sides(found), found.at) == (("2", "1"), (("entry", "(1)"),))
