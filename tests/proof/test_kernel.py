"""What the kernel must refuse, each beside the nearest thing that it must accept."""

from dataclasses import replace

import pytest

from theorems import axioms
from theorems.catalogue import claim_named
from theorems.claim import Assumption, Claim
from theorems.language import (
    REAL,
    E,
    Equal,
    Exists,
    ForAll,
    Implies,
    Max,
    Sum,
    Type,
    Variable,
    inverse,
    log,
    oo,
    sqrt,
)
from theorems.settings import ALGEBRA, MDP
from theorems.vocabulary.common import States, k, s, s_next
from theorems.vocabulary.mdp import pi
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import identity
from verify.proof.kernel import algebra, binding
from verify.proof.kernel.nodes import Refused, Sort, fresh
from verify.proof.kernel.rules import Kernel, Theorem, recheck
from verify.proof.kernel.sequent import reader_for
from verify.proof.proving import prove

x, y = Variable("x"), Variable("y")
B, C = (Variable(name, REAL.over(States, States)) for name in "BC")
Y = Variable("Y", Type(random=True))
series = Sum(k, x**k, over=(0, oo))


def claim(conclusion, *given, setting=ALGEBRA):
    return Claim("step", setting, conclusion, (Assumption("given", *given),) if given else ())


def form(term):
    return reader_for(frozenset("S")).read(term).form


@pytest.mark.parametrize(
    ("conclusion", "condition"),
    [
        (Equal(x / x, 1), x > 0),
        (Equal(0 * (1 / x), 0), x > 0),
        (Equal(log(x), log(x)), x > 0),
        (Equal(log(x**2), 2 * log(x)), x > 0),
        (Equal(sqrt(x) ** 2, x), x >= 0),
        (Equal((1 - x) * series, 1), abs(x) < 1),
        (Equal(inverse(identity() - x * identity()), inverse(identity() - x * identity())), Equal(x, 0)),
    ],
    ids=str,
)
def test_a_term_must_be_shown_to_have_a_value(conclusion, condition):
    assert not prove(claim(conclusion))
    assert prove(claim(conclusion, condition))


def test_a_value_outside_its_domain_is_not_even_equal_to_itself():
    itself = claim(Equal(M.V(pi), M.V(pi)), setting=MDP)

    assert prove(itself)
    assert not prove(itself.dropping("discount-below-one"))
    assert not prove(itself.dropping("stochastic-sums-to-one"))


def test_contradictory_assumptions_prove_nothing():
    assert not prove(claim(y > 0, x > 1, x < 0, y < x))
    assert not prove(claim(x >= 0, x > 1, x < 0))
    assert prove(claim(x >= 0, x > 1))


def test_matrices_do_not_commute():
    assert not prove(claim(Equal(B @ C, C @ B)))
    assert prove(claim(Equal((B @ C) @ B, B @ (C @ B))))


def test_quantifiers_do_not_change_places():
    assert not prove(claim(Max(s, Sum(s_next, B[s, s_next])) >= Sum(s_next, Max(s, B[s, s_next]))))
    assert prove(claim(Max(s, Sum(s_next, B[s, s_next])) <= Sum(s_next, Max(s, B[s, s_next]))))
    assert not prove(claim(ForAll(s, B[s, s] > 0), Exists(s, B[s, s] > 0)))


def test_a_bound_index_is_not_captured():
    row = form(Sum(s_next, B[s, s_next]))
    (name,) = (each for each in row.free if each.label.name == "s")
    bound = algebra.atom_in(row).bound[0]

    moved = binding.substitute(row, {name: algebra.monomial(bound)})

    assert bound in moved.free
    assert moved is not form(Sum(s, B[s, s]))


def test_an_index_that_a_hypothesis_speaks_of_is_not_arbitrary():
    kernel, j = Kernel(claim(B >= 0)), fresh((), Sort(0, "S"))
    supposed = kernel.assume(algebra.nonnegative(binding.entry(form(C), *[algebra.monomial(j)] * 2)))

    with pytest.raises(Refused, match="not an arbitrary index"):
        kernel.generalise(j, supposed)
    with pytest.raises(Refused, match="not an arbitrary index"):
        kernel.add_up(j, *binding.ends(j.label.sort), supposed)


def test_what_holds_on_one_outcome_says_nothing_of_the_mean():
    kernel = Kernel(claim(Y >= 0))

    with pytest.raises(Refused, match="on some outcomes only"):
        kernel.average(kernel.assume(form(Y >= 0)))
    assert not prove(claim(Implies(Y >= 0, E(Y) >= 0)))
    assert prove(claim(E(Y) >= 0, Y >= 0))
    assert not prove(claim(Equal(E(Y * Y), Y * E(Y))))


def test_a_random_quantity_cannot_stand_for_a_fixed_one_in_an_axiom():
    kernel = Kernel(claim(Y >= 0))
    (rate,) = form(axioms.rate).free

    with pytest.raises(Refused, match="cannot stand for"):
        kernel.cite(axioms.HOEFFDING_LEMMA, {rate: form(Y)})


@pytest.mark.parametrize("name", ["hoeffding-tail/upper-tail", "union-bound/all-pairs"])
@pytest.mark.parametrize("dropped", ["independence", "fixed-n", "unit-range"])
def test_hoeffdings_inequality_needs_its_assumptions(name, dropped):
    assert prove(claim_named(name))
    assert not prove(claim_named(name).dropping(dropped))


@pytest.mark.parametrize(
    ("name", "dropped"), [("regret-identity", "nonanticipation"), ("q-from-value", "markov")]
)
def test_a_structural_assumption_is_not_taken_for_granted(name, dropped):
    assert not prove(claim_named(name).dropping(dropped))


def test_a_statement_that_is_only_tried_on_special_paths_is_not_proved_by_them():
    assert not prove(claim_named("return-recursion"))
    assert not prove(claim_named("q-learning-convergence/limit"))


def test_only_axioms_and_proofs_can_be_cited():
    with pytest.raises(Refused, match="neither an axiom nor proved"):
        Kernel(claim(x > 0)).cite(replace(axioms.EXP_CONVEX, conclusion=x > 0), {})


def test_theorems_come_from_rules_and_stay_with_their_claim():
    kernel, other = Kernel(claim(x > 0, x > 0)), Kernel(claim(x > 0))
    given = kernel.given(0)

    with pytest.raises(Refused):
        Theorem(object(), kernel, algebra.FALSE, frozenset(), "given", ())
    with pytest.raises(Refused):
        replace(given, statement=algebra.FALSE)
    with pytest.raises(Refused):
        other.arithmetic(given.statement, None, given)
    with pytest.raises(Refused):
        other.conclude(other.assume(given.statement))


def test_a_proof_can_be_checked_again():
    proof = prove(claim_named("reward-perturbation")).proof

    assert recheck(proof).assumptions == proof.assumptions
    assert {"reward-error", "same-transitions", "discount-below-one"} <= proof.assumptions
