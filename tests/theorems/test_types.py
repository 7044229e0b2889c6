"""Every term has a type, and a formula without one cannot be built."""

from fractions import Fraction

import pytest

from theorems.claim import Assumption, Claim
from theorems.language import (
    INTEGER,
    REAL,
    TRUTH,
    E,
    Equal,
    ForAll,
    IllTyped,
    Indicator,
    Number,
    Pr,
    Sum,
    Table,
    Variable,
    inverse,
)
from theorems.settings import ALGEBRA, MDP
from theorems.vocabulary.common import Actions, States, a, gamma, k, s
from theorems.vocabulary.mdp import P, pi, r
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import sup_norm
from theorems.vocabulary.samples import mu, mu_hat

x, V, Q = Variable("x"), M.V(pi), M.Q(pi)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (V, REAL.over(States)),
        (P @ V, REAL.over(States, Actions)),
        (P[s, a], REAL.over(States)),
        (M.P_(pi) ** k, REAL.over(States, States)),
        (Table(a, r[s, a]), REAL.over(Actions)),
        (V + 1, REAL.over(States)),
        (sup_norm(Q), REAL),
        (k + 1, INTEGER),
        (k / 2, REAL),
        (Indicator(x > 0), INTEGER),
        (V <= 1, TRUTH),
    ],
    ids=str,
)
def test_the_type_of(term, expected):
    assert term.type == expected


def test_randomness_spreads_upwards_until_it_is_averaged():
    assert (abs(mu_hat - mu) > x).type.random
    assert not Pr(abs(mu_hat - mu) > x).type.random
    assert not E(mu_hat).type.random
    assert (mu_hat - E(mu_hat)).type.random


@pytest.mark.parametrize(
    ("build", "complaint"),
    [
        (lambda: Equal(V, Q), "the left side is a vector over states, the right side a table"),
        (lambda: V + M.P_(pi), "the right side a matrix"),
        (lambda: Q @ V, "cannot multiply"),
        (lambda: V[a], "cannot be indexed by one of the actions"),
        (lambda: V[x], "cannot be indexed by a number"),
        (lambda: x[s], "no entries"),
        (lambda: inverse(Q), "square matrix"),
        (lambda: (x > 0) + 1, "a statement stands where a number is needed"),
        (lambda: Pr(x), "where a statement is needed"),
        (lambda: ForAll(s, V[s]), "does not apply to a number"),
        (lambda: Sum(k, x), "give its range"),
        (lambda: Sum(k, x, over=(0, x)), "are integers"),
        (lambda: x + 1 / 3, "Fraction"),
        (lambda: Claim("c", ALGEBRA, x == x), "write Equal"),
        (lambda: Assumption("a", x + 1), "must be a statement"),
        (lambda: Claim("c", MDP, Variable("gamma") <= gamma), "two different variables"),
    ],
)
def test_a_meaningless_formula_is_refused_with_the_reason(build, complaint):
    with pytest.raises(IllTyped, match=complaint):
        build()


def test_a_decimal_is_the_fraction_that_was_typed():
    assert x * 0.9 == x * Number(Fraction(9, 10))


def names(claim):
    return {each.name for each in claim.in_force}


def test_only_the_standing_assumptions_that_bear_on_a_claim_are_in_force():
    assert names(Claim("c", MDP, gamma**2 <= gamma)) == {"discount-nonnegative", "discount-below-one"}


def test_standing_assumptions_are_atomic_and_can_be_dropped_alone_or_as_a_group():
    claim = Claim("c", MDP, M.V_star >= V)

    assert names(claim) - names(claim.dropping("stochastic-nonnegative")) == {"stochastic-nonnegative"}
    assert names(claim) - names(claim.dropping("discount")) == {"discount-nonnegative", "discount-below-one"}


def test_dropping_an_unknown_assumption_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"no assumption 'discont'.*discount-below-one"):
        Claim("c", MDP, gamma < 1, without=("discont",))
