"""A term becomes ordinary sympy only with its side conditions beside it."""

import pytest
import sympy

from theorems.catalogue import ENTRIES, claim_named
from theorems.entry import Result
from theorems.language import (
    Equal,
    Finite,
    ForAll,
    IllTyped,
    Iterate,
    Max,
    Sum,
    Table,
    Variable,
    inverse,
    latex,
    log,
    lower,
    oo,
    rank,
    side_conditions,
    sqrt,
)
from theorems.vocabulary.common import S, delta, gamma, k, n, s
from theorems.vocabulary.mdp import PER_STATE, pi
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import sup_norm

x, U = Variable("x"), Variable("U", PER_STATE)
HALF = sympy.Rational(1, 2)


def bound_of(name):
    return lower(claim_named(name).conclusion.args[1])


def test_sympy_may_cancel_x_over_x_once_the_condition_is_recorded():
    lowered = lower(Equal(x / x, 1))

    assert lowered.expr is sympy.true
    assert lowered.conditions == (~Equal(x, 0),)


@pytest.mark.parametrize(
    ("term", "conditions"),
    [
        (x / 2 + x**2, ()),
        (log(x), (x > 0,)),
        (sqrt(log(x)), (x > 0, log(x) >= 0)),
        (x**0.5, (x >= 0,)),
        (inverse(M.P_(pi)), (Equal(rank(M.P_(pi)), S),)),
        (Sum(s, log(U[s])), (ForAll(s, U[s] > 0),)),
        (Table(s, log(U[s])), (ForAll(s, U[s] > 0),)),
        (Sum(k, x**2, over=(0, oo)), (Finite(Sum(k, x**2, over=(0, oo))),)),
    ],
    ids=str,
)
def test_the_side_conditions_of(term, conditions):
    assert side_conditions(term) == conditions


def test_a_negative_power_of_a_matrix_needs_its_inverse():
    assert any("rank" in str(condition) for condition in side_conditions(M.P_(pi) ** -1))


def test_a_side_condition_has_no_variable_that_the_term_binds():
    for term in (Iterate(x, k, 1, n, 1 / x), Table(s, 1 / U[s]), Max(s, 1 / U[s]), M.V_star):
        for condition in side_conditions(term):
            assert set(condition.variables) <= {*term.variables, S, Variable("A", k.type)}


def test_a_value_exists_only_where_its_series_converges():
    assert any(condition.label is Finite(x).label for condition in side_conditions(M.V(pi)))


def test_a_bound_can_be_evaluated_differentiated_solved_and_typeset():
    bound = bound_of("reward-perturbation")
    error, discount = bound.symbols["eps_r"], bound.symbols["gamma"]

    assert bound.conditions == (~Equal(1 - gamma, 0),)
    assert bound.expr.subs({error: 1, discount: sympy.Rational(9, 10)}) == 10
    assert bound.expr.diff(discount).subs({error: 1, discount: HALF}) == 4
    assert sympy.solve(bound.expr.subs(error, 1) - 100, discount) == [sympy.Rational(99, 100)]
    assert sympy.latex(bound.expr) == r"\frac{eps_{r}}{1 - \gamma}"


def test_hoeffdings_radius_can_be_solved_for_the_confidence():
    radius = lower(sqrt(log(2 / delta) / (2 * n)))

    (solution,) = sympy.solve(radius.expr.subs(radius.symbols["n"], 8) - HALF, radius.symbols["delta"])

    assert solution == 2 * sympy.exp(-4)


def test_a_norm_becomes_an_unknown_that_still_depends_on_the_discount():
    lowered = lower(sup_norm(M.V(pi)))

    assert lowered.expr.diff(lowered.symbols["gamma"]) != 0


def test_two_different_norms_do_not_cancel():
    assert lower(sup_norm(U) - sup_norm(M.V(pi))).expr != 0
    assert lower(sup_norm(U) - sup_norm(U)).expr == 0


@pytest.mark.parametrize(("last", "total"), [(1, 0), (2, 0), (3, 3), (5, 12)])
def test_a_reversed_range_stays_empty(last, total):
    lowered = lower(Sum(k, k, over=(3, n)))

    assert lowered.expr.subs(lowered.symbols["n"], last).doit() == total


def test_a_vector_cannot_be_lowered():
    with pytest.raises(IllTyped, match="vector over states"):
        lower(U)


def test_a_term_is_typeset_as_written_by_sympy_too():
    assert sympy.latex(Equal(x / x, 1)) == latex(Equal(x / x, 1)) == r"\frac{x}{x} = 1"


@pytest.mark.parametrize("result", [each.id for each in ENTRIES.values() if isinstance(each, Result)])
def test_no_statement_of_the_catalogue_is_false_once_lowered(result):
    for part in ENTRIES[result].parts:
        assert lower(part.conclusion).expr is not sympy.false
