"""What is marked is what the handout says, and what the marking does is told."""

from dataclasses import replace

import pytest

from verify.course import pages
from verify.course.assignment import load
from verify.course.bank import Problem
from verify.course.counterexamples import mark_counterexample
from verify.course.handouts import handout, stated
from verify.course.marking import Paper, Part
from verify.course.marks import Mark
from verify.course.roster import Roster, Student
from verify.course.statements import Statement

REGRET = Statement("bandit", r"\mathrm{Regret}(T) = \sum_a \Delta_a E[N_T(a)]")
NO_MEAN = replace(REGRET, conclusion=r"T \mu^* - \sum_t R_t = \sum_a \Delta_a E[N_T(a)]")
DIFFERENCE = Statement("mdp", r"J(\pi') - J(\pi) = \sum_{s, a} d^{\pi'}(s, a) A^\pi(s, a)/(1 - \gamma)")
ANN = Student("1", "Ann")


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        (Statement("mdp", r"\|(P^\pi)^n\|_\infty = \gamma^n"), r"$n \ge 1$"),
        (Statement("samples", r"E[(\hat\mu_n - \mu)^2] = \sigma^2"), "the variance"),
        (DIFFERENCE, "a policy"),
        (DIFFERENCE, "share of time spent in each state"),
        (Statement("bandit", r"\forall t, a: N_{t - 1}(a) \le t"), r"\sum_{t'=1}^{t - 1}"),
    ],
)
def test_a_problem_states_its_ranges_and_notation(statement, said):
    assert said in stated(statement)


def test_a_range_that_an_older_sheet_left_out_goes_to_review():
    part = Part(ANN, 1, "p", "counterexample", 1, "n = 0", Mark(0, ""))
    broken = Mark(0, "It breaks an assumption: n ≥ 1 fails.")

    assert replace(part, is_untold=True).marked(broken).is_open
    assert not part.marked(broken).is_open


def test_every_fair_choice_counts_whatever_was_stored():
    stored = {"Kind of error": ("something else",), "Representation": ("tabular",)}
    choices = Problem("regret", "", NO_MEAN, REGRET, stored).choices
    compared = Problem("difference", "", DIFFERENCE, DIFFERENCE, stored).choices

    assert choices["Kind of error"][0] == "regret"
    assert set(choices["Representation"]) == {"tabular", "no values"}
    assert "policy suboptimality" in compared["Kind of error"]
    assert "regret" not in compared["Kind of error"]


def test_a_sheet_explains_only_its_own_settings_and_a_key_its_repair(hw):
    assignment = load(hw)
    student = assignment.students[0]

    def sheet(shown, intact, **more):
        problem = Problem("p", "", shown, intact, {})
        return handout(replace(assignment, bank={"p": problem}, sheets={student.id: ["p"]}), student, **more)

    assert "rule =" not in sheet(DIFFERENCE, DIFFERENCE)
    assert "rule =" in sheet(NO_MEAN, REGRET)
    assert "Regret}" not in sheet(NO_MEAN, REGRET)
    assert "Regret}" in sheet(NO_MEAN, REGRET, is_key=True)


def test_one_number_fills_a_table():
    claim = Statement("mdp", r"\|V^\pi\|_\infty \ge 1")
    text = "S = 2\nA = 1\ngamma = 1/2\nP = [[[0, 1]], [[1, 0]]]\nr = {}"

    assert [mark_counterexample(text.format(r), claim).share for r in (0, 1)] == [1, 0]


def test_canvas_test_student_is_nobody():
    text = 'Student,ID,SIS User ID,Section\n"Li, Wei",1,S1,A\n"Student, Test",2,,A\n'

    assert [each.id for each in Roster.of(text, "roster").students.values()] == ["1"]


def test_whoever_loses_by_a_drop_is_named():
    parts = [Part(ANN, at, name, "verdict", 5, "", Mark(at - 1, "")) for at, name in ((1, "a"), (2, "b"))]
    told = [pages.what_was_dropped([Paper(ANN, 10, parts, dropped=frozenset(name))]) for name in "ab"]

    assert told == [["Dropped: a."], ["Dropped: b.", "This lowers 1 Ann from 5 to 0."]]


def test_the_reason_outlives_the_instructors_mark(hw):
    assignment = load(hw)
    student = assignment.students[0]
    part = Part(student, 1, "p", "repair", 1, "x", Mark(0, "It was not read."), own=1)

    assert "It was not read." in repr(pages.feedback(assignment, Paper(student, 8, [part])))
