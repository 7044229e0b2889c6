import random
from dataclasses import replace
from itertools import islice

import pytest

from benchmarks.false_proofs import homework, refuted_mutants
from theorems.axioms import AXIOMS
from theorems.catalogue import ENTRIES, claim_named
from theorems.claim import Claim
from theorems.entry import Result
from theorems.language import Variable
from theorems.lemmas import LEMMAS
from theorems.settings import ALGEBRA
from theorems.unproved import UNPROVED
from verify import audit, check
from verify.effort import EFFORTS
from verify.judging import judge
from verify.proof.accounting import account_of
from verify.proof.proving import prove
from verify.proof.verdicts import ProofClash, with_proof

BRIEF = EFFORTS["quick"].share(20)
RESULTS = [each for each in ENTRIES.values() if isinstance(each, Result)]


@pytest.mark.parametrize("lemma", LEMMAS, ids=lambda each: each.name)
def test_each_lemma_is_proved(lemma):
    assert prove(lemma)


@pytest.mark.parametrize(
    "name",
    [
        "contraction",
        "hoeffding-radius",
        "union-bound",
        "reward-perturbation",
        "regret-identity",
        "neumann-series",
    ],
)
def test_each_core_result_is_proved(name):
    assert [part.name for part in ENTRIES[name].parts if not prove(part)] == []


def test_no_result_is_an_axiom_and_every_listed_one_exists():
    conclusions = {part.conclusion for each in RESULTS for part in each.parts}

    assert conclusions.isdisjoint(each.conclusion for each in AXIOMS.values())
    assert UNPROVED.keys() <= {each.id for each in RESULTS}


def test_homework_is_proved():
    assert [str(each.conclusion) for each in homework() if not prove(each)] == []


def test_no_refuted_mutant_is_proved():
    mutants = islice(refuted_mutants(homework(), random.Random(7)), 12)

    assert [str(each.conclusion) for each in mutants if prove(each)] == []


def test_a_proof_names_what_it_rests_on():
    account = account_of(claim_named("hoeffding-radius/coverage"))

    assert {"hoeffding-lemma", "independent-factors"} <= {each.name for each in account.axioms}
    assert {"independence", "fixed-n", "unit-range"} <= set(account.assumptions)
    assert "Hoeffding's inequality" in account.reason


def test_the_contraction_inequality_does_without_a_discount_below_one():
    statuses = {x.assumption.name: x.status for x in audit(claim_named("contraction/policy-v"), effort=BRIEF)}

    assert statuses["discount-below-one"] == "unneeded"
    assert statuses["discount-nonnegative"] == "needed"


def test_assumptions_that_no_instance_meets_prove_nothing():
    text = (
        "Setting: algebra\nLet $U \\in \\mathbb R^S$. Assume $U > 0$ and $\\sum_s U(s) < 0$.\n$$U \\ge 0$$\n"
    )

    assert check(text, effort="quick").verdict == "undecided"


def test_a_student_is_told_why():
    text = "Setting: algebra\nLet $x, y \\in \\mathbb R$.\n$$|x + y| \\le |x| + |y|$$\n"

    (step,) = check(text, effort="quick").claims[0].steps

    assert (step.verdict, step.reason) == ("proved", "triangle inequality")


def test_a_proof_beside_a_counterexample_is_an_internal_error():
    x = Variable("x")
    refuted = judge(Claim("false", ALGEBRA, x**2 > 1), effort=BRIEF, scheduled=True)

    assert with_proof(refuted).verdict == "refuted"
    with pytest.raises(ProofClash, match="internal error"):
        with_proof(replace(refuted, claim=Claim("true", ALGEBRA, x**2 >= 0)))
