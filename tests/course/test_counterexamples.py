from dataclasses import replace

import pytest

from verify.course.counterexamples import mark_counterexample
from verify.course.statements import Statement

NO_HORIZON = Statement(
    "mdp",
    r"\|V^\pi - \tilde V^\pi\|_\infty \le \varepsilon_r",
    (r"\tilde P = P", r"\|r - \tilde r\|_\infty \le \varepsilon_r"),
)
RADIUS = Statement("samples", r"\Pr(|\hat\mu_n - \mu| > \sqrt{\log(2/\delta)/(2n)}) \le \delta")
DEPENDENT = replace(RADIUS, without=("independence",))
UNBIASED = Statement("samples", r"\mathbb E[\hat\mu_n] = \mu", without=("fixed-n",))
REGRET = Statement("bandit", r"\mathrm{Regret}(T) \le 1/2")
FORESEEING = Statement("bandit", r"\mathrm{Regret}(T) \ge 0", without=("nonanticipation",))
TWO = "gamma = 1/2\neps_r = 1\nr = [1, 0]\nr_tilde = [0, 0]\n"


@pytest.mark.parametrize(
    ("statement", "text", "left"),
    [
        # One state that pays 1 for ever is worth 1/(1 - γ).
        (NO_HORIZON, "S = 1, A = 1, gamma = 0.75, eps_r = 1\nr = 1\nr_tilde = 0", "4"),
        (NO_HORIZON, "γ = .5; ε_r = 1; r = [[1]]; \\tilde r = [[0]]", "2"),
        # State 0 is kept with chance 1/2, so it is worth 1/(1 - 1/4).
        (NO_HORIZON, TWO + "P = [[[1/2, 1/2]], [[0, 1]]]", "4/3"),
        (NO_HORIZON, TWO + "P = [0.5 0.5; 0 1]", "4/3"),
        (NO_HORIZON, TWO + "P =\n1/2 1/2\n0 1\nP_tilde = P", "4/3"),
        (NO_HORIZON, TWO + "$P = \\begin{pmatrix} \\frac12 & \\frac{1}{2} \\\\\n0&1 \\end{pmatrix}$", "4/3"),
        (NO_HORIZON, TWO + "S = 2\nA = 1\nP(0 | 0, 0) = 1/2\nP(1|0,0) = 1/2\nP(. | 1, 0) = (0, 1)", "4/3"),
        (NO_HORIZON, TWO + "P = [[1/2, 1/2], [0, 1]]\nSo the left side is larger.", "4/3"),
        (DEPENDENT, "delta = 1/2\njoint =\n0, 0, 0 : 1/2\n1, 1, 1 : 1/2", "1"),
        (DEPENDENT, "delta = 1/2\njoint =\n| X1 | X2 | X3 | p |\n|-|--|-|-|\n|0|0|0|0.5|\n|1|1|1|0.5|", "1"),
        # Stop at a first head: the mean is 1, 1/2 or 0 with chances 1/2, 1/4 and 1/4.
        (UNBIASED, "n = 2\nvalues = [0, 1]\nchances = [1/2, 1/2]\nstop =\n1 : 1", "5/8"),
        (REGRET, "T = 2\nmu = [1, 0]\nrule =\nstart : 2\n2 paid 0 : 2", "2"),
        (REGRET, "T = 3\nvalues = [[0, 1], [0, 1]]\nchances = [[0, 1], [1, 0]]\nalgorithm = uniform", "3/2"),
        # The better of two coins pays 3/4.
        (FORESEEING, "T = 1\nmu = [1/2, 1/2]\nrule =\nstart sees 0, 1 : 2", "−1/4"),
    ],
)
def test_a_right_counterexample_earns_its_marks_however_it_is_typed(statement, text, left):
    mark = mark_counterexample(text, statement)

    assert (mark.share, mark.in_doubt) == (1, False), mark.reason
    assert f"the left side is {left}," in mark.reason


@pytest.mark.parametrize(
    ("statement", "text", "said"),
    [
        (NO_HORIZON, "gamma = 0\neps_r = 1\nr = 1\nr_tilde = 0", "holds on it: the left side is 1, and"),
        (NO_HORIZON, "gamma = 1/2\neps_r = 1/2\nr = 1\nr_tilde = 0", "the left side is 1, and the right 1/2"),
        (NO_HORIZON, "gamma = 1\neps_r = 1\nr = 1\nr_tilde = 0", "γ < 1 fails"),
        (NO_HORIZON, TWO + "P = [[0.33, 0.66], [0, 1]]", "at s = 0 and a = 0 the left side is 99/100"),
        (NO_HORIZON, TWO + "P = [[1, 0], [0, 1]]\nP_tilde = [[0, 1], [0, 1]]", "P̃ = P fails"),
        (DEPENDENT, "delta = 1/2\njoint =\n0, 0 : 1/2\n0, 1 : 1/2", "all samples must have one law"),
        (RADIUS, "n = 1\ndelta = 1/2\nvalues = [0, 2]\nchances = [1/2, 1/2]", "breaks an assumption"),
    ],
)
def test_a_wrong_one_is_told_why_with_the_numbers(statement, text, said):
    mark = mark_counterexample(text, statement)

    assert (mark.share, mark.in_doubt) == (0, False), mark.reason
    assert said in mark.reason


@pytest.mark.parametrize(
    ("statement", "text", "said"),
    [
        (NO_HORIZON, "Take one state with reward one.", "no value"),
        (NO_HORIZON, "gamma = sqrt(2)/2", "not a fraction"),
        (NO_HORIZON, "gamma = 1 - 1/2", "not a fraction"),
        (NO_HORIZON, "gamma = 1/0", "divides by zero"),
        (NO_HORIZON, "gamma = 1e999999999", "not a fraction"),
        (NO_HORIZON, "gamma = 0\ngamma = 1/2", "two values"),
        pytest.param(NO_HORIZON, "r = " + "[" * 5000, "not a fraction", id="deep"),
        (NO_HORIZON, TWO + "P = [[1, 0], [1]]", "differ in length"),
        (NO_HORIZON, "gamma = 0,5\neps_r = 1\nr = [[1]]\nr_tilde = [[0]]", "not read"),
        (NO_HORIZON, "S = 999\nA = 999\ngamma = 1/2\neps_r = 1\nr(0, 0) = 1", "too large"),
        (RADIUS, "n = 1000000000\ndelta = 1/2\nmu = 1/2", "limit"),
        (RADIUS, "n = 5\ndelta = 1/2\nmu = 1/2", "taken for the mean"),
        (RADIUS, "delta = 1/2\njoint =\n0, 0, 0 : 1/2\n1, 1, 1 : 1/2", "no room for `joint`"),
        (REGRET, "T = 900\nmu = [1, 0]\nrule =\nstart : 2", "limit"),
    ],
)
def test_what_is_not_read_or_rests_on_a_guess_goes_to_review(statement, text, said):
    mark = mark_counterexample(text, statement)

    assert (mark.share, mark.in_doubt) == (0, True)
    assert said in mark.reason


def test_one_that_works_with_the_action_first_goes_to_review():
    stays = Statement("mdp", r"\|V^\pi\|_\infty \le 3/2")
    # As P[a][s][s'], action 0 stays put. As P[s][a][s'], state 1 leaves under it.
    text = "gamma = 1/2\nr = [[0, 0], [1, 1]]\npi = [[1, 0], [1, 0]]\n"

    mark = mark_counterexample(text + "P = [[[1, 0], [0, 1]], [[1, 0], [1, 0]]]", stays)

    assert (mark.share, mark.in_doubt) == (0, True)
    assert "action first" in mark.reason
