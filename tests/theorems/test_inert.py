"""A term stays as it was written, where ordinary sympy would rewrite it."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
import sympy

from theorems.catalogue import ENTRIES
from theorems.entry import Result
from theorems.language import (
    Derivative,
    Equal,
    Iterate,
    Number,
    Place,
    Sum,
    Table,
    Term,
    Variable,
    inverse,
    log,
    oo,
    sqrt,
)
from theorems.vocabulary.common import gamma, k, s
from theorems.vocabulary.mdp import pi
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import identity

x, y, unused = Variable("x"), Variable("y"), Variable("unused")

AS_WRITTEN = {
    "x/x = 1": Equal(x / x, 1),
    "x - x = 0": Equal(x - x, 0),
    "1 + 1 < 1": Number(1) + 1 < 1,
    "0 log(x)": 0 * log(x),
    "√(x)^2": sqrt(x) ** 2,
    "Σ_{k=3..1} k": Sum(k, k, over=(3, 1)),
}
OTHERS = [
    Equal(inverse(M.P_(pi)) @ M.P_(pi), identity()),
    Sum(k, gamma**k, over=(0, oo)),
    Table(s, M.V(pi)[s]),
    Iterate(x, k, 0, 3, x / 2 + 1),
    Derivative(x, x * y),
]
JOURNEYS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda term: pickle.loads(pickle.dumps(term)),
    "subs": lambda term: term.subs(x, unused).subs(unused, x),
    "xreplace": lambda term: term.xreplace({x: unused}).xreplace({unused: x}),
    "rebuild": lambda term: term.func(*term.args),
    "doit": lambda term: term.doit(),
    "sympify": sympy.sympify,
}


@pytest.mark.parametrize(("written", "term"), AS_WRITTEN.items())
def test_building_a_term_rewrites_nothing(written, term):
    assert isinstance(term, sympy.Basic)
    assert str(term) == written


@pytest.mark.parametrize("journey", JOURNEYS)
def test_a_term_comes_back_as_it_left(journey):
    for term in (*AS_WRITTEN.values(), *OTHERS):
        back = JOURNEYS[journey](term)

        assert isinstance(back, Term)
        assert (back, hash(back), back.type, str(back)) == (term, hash(term), term.type, str(term))


def test_a_substitution_that_makes_the_sides_alike_leaves_an_equation():
    assert str(Equal(x / y, 1).subs(y, x)) == "x/x = 1"
    assert str((1 / x).subs(x, 0)) == "1/0"


def test_x_over_x_arrives_unchanged_at_a_fresh_worker():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        assert worker.submit(str, Equal(x / x, 1)).result() == "x/x = 1"
        assert worker.submit(copy.deepcopy, OTHERS).result() == OTHERS


def test_every_claim_of_the_catalogue_survives_pickling():
    for entry in ENTRIES.values():
        for claim in (*entry.parts, *entry.near_misses) if isinstance(entry, Result) else (entry.claim,):
            back = pickle.loads(pickle.dumps(claim))

            assert (back.conclusion, back.conditions) == (claim.conclusion, claim.conditions), entry.id


@pytest.mark.parametrize("journey", ["deepcopy", "pickle", "subs"])
def test_a_term_keeps_its_place_in_the_source(journey):
    term = ((x + 1).at(Place(3, 7, "hw.md")) <= y).at(Place(3, 13, "hw.md"))

    back = JOURNEYS[journey](term)

    assert (back.place, back.args[0].place) == (Place(3, 13, "hw.md"), Place(3, 7, "hw.md"))


def test_equality_is_structural_and_ignores_the_place():
    assert (x + y).at(Place(1, 1)) == x + y
    assert x + y != y + x
    assert Variable("x") == x != Variable("x", k.type)


def test_a_chained_comparison_is_refused_and_not_cut_in_half():
    with pytest.raises(TypeError, match="no truth value"):
        0 <= x <= 1  # noqa: B015
