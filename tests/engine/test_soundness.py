"""Claims on which a careless engine gives the wrong verdict. Each line is a way to go wrong."""

from fractions import Fraction

import pytest

from tests.engine.claims import U, claim, m, x, y
from theorems.language import (
    E,
    Equal,
    ForAll,
    Iff,
    Implies,
    Iterate,
    Max,
    Min,
    Number,
    Pr,
    Sum,
    Type,
    Variable,
    ceiling,
    exp,
    index,
    inverse,
    log,
    oo,
    sqrt,
)
from theorems.settings import BANDIT, MDP, SAMPLES
from theorems.vocabulary.bandits import Delta, arm, chosen, means, offered, pulls_after, t
from theorems.vocabulary.common import S, Samples, delta, epsilon, gamma, k, n, s
from theorems.vocabulary.elementary import factorial
from theorems.vocabulary.mdp import P, R_max, pi, r
from theorems.vocabulary.model import M, Model
from theorems.vocabulary.norms import identity, sup_norm, table_sup_norm
from theorems.vocabulary.samples import X, mu, mu_hat
from verify import judge, replay

i, j, Y = index("i", Samples), index("j", Samples), Variable("Y", Type(random=True))
at_the_radius = Equal(epsilon, sqrt(log(2 / delta) / (2 * n)))
tail_is_delta = Equal(2 * exp(-2 * n * epsilon**2), delta)
series_of_norms = Sum(k, sup_norm(gamma**k * (M.P_(pi) ** k @ M.r_(pi))), over=(0, oo))
solves_bellman = Equal(U, M.T(pi, U))

TRUE = {
    "irrational-equation": claim(2 * exp(-2 * n * epsilon**2) <= delta, at_the_radius),
    "minimum-over-no-arm": claim(Min(arm, Delta[arm], where=Delta[arm] > 0) <= 1, setting=BANDIT),
    "maximum-over-an-empty-range": claim(Max(k, k, over=(1, m)) >= 1),
    "premise-is-an-equation": claim(Implies(solves_bellman, Equal(U, M.V(pi))), setting=MDP),
    "sum-to-a-stopped-count": claim(Equal(Sum(i, mu), n * mu), setting=SAMPLES, without=("fixed-n",)),
    "two-maxima-to-a-stopped-count": claim(
        Max(i, Max(j, i + j)) * mu <= 2 * n * mu, n <= 8, setting=SAMPLES, without=("fixed-n",)
    ),
    "round-that-is-free-and-bound": claim(
        Sum(t, pulls_after(chosen, t)[arm], over=(1, t)) <= t * (t + 1) / 2, setting=BANDIT
    ),
    "too-large-for-a-float": claim(factorial(n) <= n**n, Equal(n, 256)),
    "equivalent-irrational-equations": claim(Iff(tail_is_delta, at_the_radius)),
    "solved-for-the-accuracy": claim(Implies(Equal(epsilon**2, log(2 / delta) / (2 * n)), at_the_radius)),
    "series-of-norms": claim(series_of_norms <= R_max / (1 - gamma), setting=MDP),
    "unbounded-random-variable": claim(E(Y**2) >= E(Y) ** 2),
}
FALSE = {
    "irrational-value": claim(x >= 2, Equal(x, sqrt(2))),
    "irrational-equation": claim(2 * exp(-2 * n * epsilon**2) <= delta / 2, at_the_radius),
    "irrational-radius": claim(Pr(abs(mu_hat - mu) > epsilon / 3) <= delta, at_the_radius, setting=SAMPLES),
    "irrational-rewards": claim(Model(P, r + sqrt(2)).V_star <= M.V_star, setting=MDP),
    "floats-underflow": claim(exp(-n) <= exp(-2 * n), n >= 100),
    "floats-overflow": claim(exp(n + 1) <= exp(n), n >= 1000),
    "gap-below-rounding": claim(x + exp(-40) <= x),
    "premise-is-an-equation": claim(
        Implies(solves_bellman, Equal(U, inverse(identity() + gamma * M.P_(pi)) @ M.r_(pi))), setting=MDP
    ),
    "equivalent-equations": claim(Iff(Equal(7 * x, Fraction(1234, 77)), Equal(x, Fraction(1234, 53)))),
    "denied-equation": claim(~Equal(7 * x + 3 * y, Fraction(1234, 77))),
    "irrational-premise": claim(Implies(tail_is_delta, Equal(epsilon, sqrt(log(1 / delta) / (2 * n))))),
    "premise-for-each-state": claim(ForAll(s, Implies(Equal(7 * U[s], x + 16), Equal(U[s], x))), setting=MDP),
    "tie-at-one-half": claim(delta * (1 - delta) < Fraction(1, 4)),
    "strict-event-for-weak": claim(
        Equal(Pr(abs(mu_hat - mu) > epsilon), Pr(abs(mu_hat - mu) >= epsilon)), n <= 2, setting=SAMPLES
    ),
    "needs-three-samples": claim(E(X[1] * X[2] * X[3]) <= mu**4, setting=SAMPLES),
    "needs-three-values": claim(Pr(Equal(X[1], mu)) * Pr(X[1] > mu) <= 0, mu <= 0.5, setting=SAMPLES),
    "range-of-one-arm": claim(means[1] <= 0.5, ForAll(t, offered[t, arm] <= 0.5), setting=BANDIT),
    "solved-wrongly": claim(Implies(tail_is_delta, Equal(n, log(2 / delta) / epsilon**2))),
    "premise-to-be-solved": claim(
        Iff(Equal(exp(-2 * n * epsilon**2), delta / 2), Equal(n * epsilon**2, log(2 / delta)))
    ),
    "count-given-by-a-logarithm": claim(epsilon >= 1, Equal(n, log(2 / delta) / (2 * epsilon**2))),
    "negative-root": claim(x > 0, Equal(x**2, 4)),
    "series-of-norms": claim(series_of_norms <= 0.99 * R_max / (1 - gamma), setting=MDP),
    "harmonic-series": claim(Sum(k, 1 / k, over=(1, oo)) <= 100),
    "zeta-of-three-cut-short": claim(Sum(k, 1 / k**3, over=(1, oo)) <= 1.2020569),
    "event-undefined-on-some-outcomes": claim(Pr(1 / mu_hat > 0) <= Fraction(1, 2), setting=SAMPLES),
}
# These may be beyond the engine. It must then say so.
TRUE_BUT_HARD = {
    "balls-that-overlap-are-not-at-rest": claim(Iterate(x, k, sqrt(2), oo, x + exp(-200)) >= 2),
    "series-of-largest-entries": claim(
        Sum(k, table_sup_norm(M.P_(pi) ** k) / 2**k, over=(0, oo)) <= 1.6,
        Equal(P, 0.5),
        Equal(S, 2),
        setting=MDP,
    ),
    "zero-times-a-divergent-series": claim(Equal(Sum(k, 0 * Number(1) ** k, over=(0, oo)), 0)),
    "ceiling-of-a-whole-ball": claim(ceiling(log(8) / log(2)) <= 3),
}
FALSE_BUT_HARD = {
    "series-with-an-irrational-ratio": claim(Sum(k, exp(k), over=(0, oo)) <= 5),
    "limit-that-only-floats-reach": claim(Equal(Iterate(x, k, 0, oo, x / 2 + 1), 3)),
    "premise-is-a-tie": claim(Implies(Equal(log(x * y), log(x) + log(y)), x <= y), x > 2, y > 2),
    "series-with-a-long-tail": claim(series_of_norms <= sup_norm(M.V(pi)), gamma >= 0.9, setting=MDP),
    "tie-between-balls": claim(log(x * x) < 2 * log(x), x > 1),
    "assumption-on-drawn-outcomes": claim(E(X[1]) >= 2, n >= 40, X[1] >= 0, setting=SAMPLES),
}
UNTESTABLE = {
    "assumption-that-only-floats-meet": claim(x >= 0, exp(-x) <= 0),
    "value-that-only-floats-give": claim(1 / (Number("0.1") + Number("0.2") - Number("0.3")) > 0),
}


def verdict_on(claim):
    return judge(claim, effort="quick", thorough=False, scheduled=True).verdict


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_stands(name):
    assert verdict_on(TRUE[name]) == "held"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_falls(name):
    assert verdict_on(FALSE[name]) == "refuted"


@pytest.mark.parametrize("name", TRUE_BUT_HARD)
def test_a_true_claim_is_never_refuted(name):
    assert verdict_on(TRUE_BUT_HARD[name]) != "refuted"


@pytest.mark.parametrize("name", FALSE_BUT_HARD)
def test_a_claim_that_was_seen_to_fail_is_never_held(name):
    assert verdict_on(FALSE_BUT_HARD[name]) != "held"


@pytest.mark.parametrize("name", UNTESTABLE)
def test_a_claim_that_nothing_tested_is_undecided(name):
    assert verdict_on(UNTESTABLE[name]) == "undecided"


def test_a_simulation_in_which_every_run_is_the_same_does_not_show_that_no_other_can_be():
    law = {"atoms": 2, "values": ["0", "1"], "chances": ["0.999999999999", "1e-12"], "mu": "1e-12"}
    some_success = claim(Pr(X[1] + X[n] > 0) >= mu, setting=SAMPLES)

    assert replay(some_success, {"experiment": "sequences", "n": 32, **law}).holds is not False
