"""Substitution never captures a bound name."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from theorems.language import (
    INTEGER,
    REAL,
    Derivative,
    Function,
    IllTyped,
    Iterate,
    Lambda,
    Number,
    Sum,
    Table,
    Variable,
)
from theorems.language.binders import Reduce
from theorems.language.operators import Op
from theorems.vocabulary.common import S, a, k, s, s_next
from theorems.vocabulary.mdp import P, pi, r
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import sup_norm

x, y = Variable("x"), Variable("y")
NAMES = j, _, _ = (Variable("j", INTEGER), k, k.primed())


def value(term, at):
    """Sums and products of integers, with Python's own scopes."""
    if isinstance(term, Number):
        return term.label
    if isinstance(term, Variable):
        return at[term]
    if isinstance(term, Reduce):
        low, high = (int(value(end, at)) for end in term.outside)
        return sum(value(term.body, {**at, term.bound[0]: each}) for each in range(low, high + 1))
    left, right = (value(arg, at) for arg in term.args)
    return left + right if term.label is Op.ADD else left * right


names = st.sampled_from(NAMES)
terms = st.recursive(
    names,
    lambda below: (
        st.builds(lambda name, body, end: Sum(name, body, over=(1, end)), names, below, names)
        | st.builds(lambda left, right: left + right, below, below)
        | st.builds(lambda left, right: left * right, below, below)
    ),
    max_leaves=5,
)


@given(terms, names, st.dictionaries(names, st.builds(lambda u, v: u + v, names, names), min_size=1))
def test_substituting_and_then_evaluating_is_evaluating_at_the_new_values(body, bound, replacements):
    term, at = Sum(bound, body, over=(0, 2)), dict(zip(NAMES, (1, 2, 3), strict=True))
    moved = at | {old: value(new, at) for old, new in replacements.items()}

    assert value(term.substitute(replacements), at) == value(term, moved)


def test_a_bound_index_is_renamed_out_of_the_way():
    assert str(Sum(k, j * k, over=(0, 3)).subs(j, k)) == "Σ_{k'=0..3} k k'"


def test_a_bound_index_is_not_replaced_but_the_same_name_in_its_range_is():
    assert Sum(k, k, over=(0, k)).subs(k, 5) == Sum(k, k, over=(0, 5))


@pytest.mark.parametrize(
    ("term", "old", "new"),
    [
        (Table(s, P[s, a, s_next]), s_next, s),
        (Iterate(x, k, 0, 3, x + y), y, x),
        (Iterate(x, k, 0, 3, x + y), y, k),
        (Derivative(x, x * y, at=1), y, x),
        (Lambda(x, x + y), y, x),
    ],
    ids=str,
)
def test_what_arrives_under_any_binder_stays_free(term, old, new):
    assert new not in term.variables
    assert new in term.subs(old, new).variables


def test_a_definition_does_not_capture_its_arguments_index():
    # The norm's own maximum runs over an index called s.
    assert s in sup_norm(P[s, a]).unfolded.variables


def test_replacements_happen_all_at_once():
    assert (x - y).substitute({x: y, y: x}) == y - x


def test_a_subterm_is_replaced_only_where_its_index_is_free():
    term = r[s, a] + Sum(a, r[s, a])

    assert term.substitute({r[s, a]: x}) == x + Sum(a, r[s, a])


def test_a_function_variable_makes_a_schema():
    f = Function("f", (INTEGER,), REAL)

    instance = Sum(k, f(k), over=(1, 2)).subs(f, Lambda(j, j * k))

    assert value(instance, {k: Fraction(10)}) == 1 * 10 + 2 * 10


def test_a_replacement_must_have_the_same_type():
    with pytest.raises(IllTyped, match="cannot be replaced by a vector over states"):
        (x + 1).subs(x, M.V(pi))


def test_the_size_of_a_set_in_use_can_be_neither_replaced_nor_bound():
    with pytest.raises(IllTyped, match="number of states"):
        (sup_norm(r) * S).subs(S, 2)
    with pytest.raises(IllTyped, match="number of states"):
        Sum(S, sup_norm(r), over=(1, 3))
