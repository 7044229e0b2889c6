import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks import course
from theorems.claim import Assumption, Claim
from theorems.language import ForAll, Pr
from theorems.settings import BANDIT, MDP
from theorems.vocabulary.bandits import arm, chosen
from theorems.vocabulary.common import a, delta, s
from theorems.vocabulary.mdp import r
from verify.course import making
from verify.course.assignment import Rules, load
from verify.course.flaws import Flaw, spoiled
from verify.course.handouts import handout
from verify.course.roster import Roster
from verify.effort import EFFORTS

ROOT = Path(__file__).parents[2]
ROSTER = ROOT / "examples/course/roster.csv"
SMALL = ("--result", "max-inequality", "--problems", 1, "--jobs", 1)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "hw"
    roster = Roster.of("id,name\n" + "".join(f"s{i},Student {i}\n" for i in range(4)), "")
    names = ["reward-perturbation", "hoeffding-radius", "occupancy", "q-from-value", "max-inequality"]
    bank = making.bank_of(names, [], EFFORTS["quick"], 0)
    return folder, making.create(folder, roster, Rules("Audit", 5, 1, 10, 0, 4, "score"), bank, 1, False)


@pytest.mark.parametrize(
    ("answering", "score", "is_flagged"),
    [
        (course.keys, 10, False),
        (course.own_answers, 10, False),
        (course.untouched, 0, False),
        # The true claim's 2 points, and a tenth of each other problem.
        (course.all_true, 2.8, False),
        (course.neighbours, 0, True),
    ],
)
def test_a_small_class(made, grade, tmp_path, answering, score, is_flagged):
    folder, assignment = made

    marks = grade(course.hand_in(assignment, tmp_path / "in", answering), "--effort", "quick", folder=folder)

    assert [(each["score"], each["needs_review"]) for each in marks.values()] == [(score, is_flagged)] * 4


def test_sheets_differ_and_have_the_same_make_up(made):
    _, assignment = made
    hands = [assignment.problems_of(each) for each in assignment.students]

    assert len(set(map(frozenset, assignment.sheets.values()))) == 4
    assert {sum(not each.flaw for each in hand) for hand in hands} == {1}
    assert {len({each.intact for each in hand}) for hand in hands} == {5}


def test_a_handout_depends_on_nothing_but_the_claims_shown(made):
    _, assignment = made
    swapped = {
        name: replace(each, flaw="" if each.flaw else "x", intact=each.shown, title="", counterexample="")
        for name, each in assignment.bank.items()
    }
    student = assignment.students[0]

    assert handout(replace(assignment, bank=swapped), student) == handout(assignment, student)


def test_quantifiers_are_spoiled():
    each_arm = Claim("", BANDIT, ForAll(arm, Pr(chosen[1] >= arm) <= delta))
    each_pair = Claim("", MDP, ForAll(s, r[s, 0] <= 1), (Assumption("low", ForAll((s, a), r[s, a] <= 1)),))

    found = [x.claim for each in (each_arm, each_pair) for x in spoiled(each) if x.flaw is Flaw.QUANTIFIER]

    assert str(found[0].conclusion) == "Pr(for some a: A_1 ≥ a) ≤ δ"
    assert "for some s, a: r(s, a) ≤ 1" in [str(each.conditions[0]) for each in found]


def test_the_default_secret_is_new_each_time(run, tmp_path):
    for name in "ab":
        assert run("assign", ROSTER, "--out", tmp_path / name, *SMALL).exit_code == 0

    assert load(tmp_path / "a").secret != load(tmp_path / "b").secret


def test_nothing_is_written_over_and_a_late_student_changes_nobody(run, grade, hw, tmp_path):
    before = {path: path.read_bytes() for path in hw.rglob("*.md")}
    (tmp_path / "late.csv").write_text("id,name\n0999,Student Late\n")

    assert "--add" in run("assign", ROSTER, "--out", hw).output
    assert run("assign", tmp_path / "late.csv", "--out", hw, "--add").exit_code == 0

    scores = {name: each["score"] for name, each in grade(hw / "key").items()}
    assert all(path.read_bytes() == data for path, data in before.items())
    assert scores == dict.fromkeys(["1001", "1002", "1003", "0999"], 8)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--topic", "belman"], "Did you mean"),
        (["--result", "max-inequality"], "lower --problems"),
        (["--result", "q-learning-convergence"], "can be set"),
        (["--true", 6], "--true"),
        (["--add"], "not a folder that `assign` made"),
    ],
)
def test_a_wrong_call_leaves_no_folder(run, tmp_path, options, said):
    result = run("assign", ROSTER, "--out", tmp_path / "new", "--jobs", 1, *options)

    assert (result.exit_code, said in result.output, (tmp_path / "new").exists()) == (2, True, False)


@pytest.mark.parametrize(("bound", "status"), [("2", 0), ("1", 2)])
def test_an_instructors_own_theorem_must_be_true(run, grade, tmp_path, bound, status):
    claims = tmp_path / "own.md"
    claims.write_text(
        "# Two policies\nSetting: mdp\n\n"
        f"$$\\|V^\\pi - V^{{\\pi'}}\\|_\\infty \\le \\frac{{{bound} R_{{\\max}}}}{{1 - \\gamma}}$$\n"
    )
    options = ("--claims", claims, "--problems", 1, "--effort", "quick", "--json", "--jobs", 1)

    result = run("assign", ROSTER, "--out", tmp_path / "own", *options)

    assert result.exit_code == status
    if not status:
        assert len({each["problems"][0] for each in json.loads(result.stdout)["students"]}) > 1
        assert {x["score"] for x in grade(tmp_path / "own/key", folder=tmp_path / "own").values()} == {10}


def test_the_guides_commands_work(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = (ROOT / "docs/instructors.md").read_text("utf-8").splitlines()

    for command in (shlex.split(line)[2:] for line in lines if line.startswith("$ ")):
        result = run(*(ROOT / x if x.startswith("examples") else x for x in command), "--jobs", 1)

    assert "3 students: 3 fully marked" in result.output
    assert "1002,Student Two,10" in (tmp_path / "hw1/marks/grades.csv").read_text()
