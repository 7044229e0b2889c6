"""The search meets assumptions by construction, looks in corners, and gives the same answer every time."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from tests.engine.claims import BRIEF, U, claim, judged, x, y
from theorems.catalogue import claim_named
from theorems.language import Equal, Implies, log
from theorems.perturbation import close_rewards, close_rows, error
from theorems.settings import MDP
from theorems.vocabulary.common import S, gamma, n
from theorems.vocabulary.mdp import P, P_tilde, R_max, eps_P, eps_r, pi, r, r_tilde
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import sup_norm
from verify import audit, judge, replay, run
from verify.report.data import finding_data, findings_data


@pytest.mark.parametrize(
    "given",
    [(x > 1, x < 0), (x * x < 0,), (n < 1,), (x < y, y < x), (gamma >= 1,)],
    ids=str,
)
def test_assumptions_that_are_never_met_give_no_verdict(given):
    found = judged(x <= x, *given)

    assert (found.verdict, found.instances) == ("undecided", 0)
    assert "assumptions" in found.reason


def test_a_claim_that_never_has_a_value_gives_no_verdict():
    assert judged(log(-1 - x * x) <= 0).verdict == "undecided"


def test_a_premise_that_was_never_true_is_reported():
    found = judged(Implies(x * x < 0, x > 0))

    assert (found.at_risk, bool(found.reason)) == (0, True)


@pytest.mark.parametrize(
    "given",
    [
        Equal(P_tilde, P),
        Equal(U, M.T_star(U)),
        Equal(U, M.T(pi, U)),
        M.T_star(U) <= U,
        Equal(pi, M.greedy(U)),
        sup_norm(r - r_tilde) <= Fraction(1, 10**6),
        Equal(S, 7),
    ],
    ids=str,
)
def test_an_assumption_that_chance_would_never_meet_is_met_by_construction(given):
    found = judged(S <= 2, given, setting=MDP)

    assert replay(found.claim, found.counterexample.values).holds is False


def test_a_simulation_lemma_short_of_one_horizon_falls_in_a_corner():
    short = claim(error <= (eps_r + gamma * R_max * eps_P) / (1 - gamma), setting=MDP)

    found = judge(replace(short, assumptions=(close_rewards, close_rows)), effort=BRIEF)

    assert found.counterexample.values["S"] == 2


def test_a_failure_on_a_sliver_of_the_range_is_climbed_to():
    found = judged((x - 0.7321) ** 2 + (y - 0.1234) ** 2 >= Fraction(1, 10**6), effort="quick")

    assert abs(Fraction(found.counterexample.values["x"]) - Fraction("0.7321")) < Fraction(1, 1000)


def test_a_counterexample_shrinks_to_one_that_can_be_checked_on_paper():
    values = judge(claim_named("contraction/sup-norm"), effort=BRIEF).counterexample.values

    assert (values["S"], values["A"]) == (2, 1)
    assert max(Fraction(each).denominator for each in (values["gamma"], *values["U"], *values["W"])) <= 4


def test_tightness_is_the_largest_ratio_of_the_sides():
    assert judge(claim(gamma * (1 - gamma) <= 1), effort=BRIEF).tightness == pytest.approx(1 / 4, rel=0.01)


def test_an_audit_tells_needed_from_defining_from_open():
    audited = audit(claim(1 / x + y > 0, abs(x) > 0, x >= 0, y >= 0, y <= 5), effort=BRIEF)

    assert [each.status for each in audited[:3]] == ["defines", "needed", "needed"]
    assert audited[3].status in ("open", "unneeded")


def test_any_number_of_workers_gives_the_same_findings():
    alone, shared = (findings_data(run("max-inequality", seed=3, effort="quick", jobs=n)) for n in (0, 2))

    assert alone == shared


_JUDGE_ELSEWHERE = """
import json
from theorems.catalogue import claim_named
from verify import judge
from verify.report.data import finding_data

found = judge(claim_named("reward-perturbation"), seed=5, effort="quick", scheduled=True)
print(json.dumps(finding_data(found)))
"""


def test_the_same_seed_gives_the_same_finding_in_another_process_and_another_seed_does_not():
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", _JUDGE_ELSEWHERE],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "12345"},
    )
    same, other = (
        judge(claim_named("reward-perturbation"), seed=seed, effort="quick", scheduled=True)
        for seed in (5, 6)
    )

    assert json.loads(elsewhere) == finding_data(same)
    assert same.points != other.points


def test_starting_up_imports_nothing_heavy():
    code = "import sys, verify.cli; print(*{'sympy', 'scipy', 'hypothesis', 'matplotlib'} & set(sys.modules))"

    assert not subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).strip()


def test_judging_leaves_no_file_behind(tmp_path):
    code = "from verify import run; run('max-inequality', effort='quick')"
    root = str(Path(__file__).parents[2])

    subprocess.check_call([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONPATH": root})

    assert list(tmp_path.iterdir()) == []


def test_an_assumption_that_another_implies_is_not_said_to_define_the_claim():
    status = {
        each.assumption.name: each.status for each in audit(claim_named("wait-move/policy"), effort=BRIEF)
    }

    assert status["discount-nonnegative"] in ("open", "unneeded")
