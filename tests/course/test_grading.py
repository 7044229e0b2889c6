import csv
import json
import os
import subprocess
import sys
import time
import zipfile
from dataclasses import replace

import pytest

from verify.course import gradescope, grading
from verify.course.answers import verdict_in
from verify.course.assignment import load
from verify.course.handouts import handout, key_of
from verify.effort import EFFORTS


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def review(hw, item, **cells):
    """As a spreadsheet in another locale would save it."""
    path = hw / "marks/review.csv"
    rows = rows_of(path)
    changed = [row | cells if row["item"] == item else row for row in rows]
    changed += [{"item": item, **cells}] * (changed == rows)
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(changed)


def rewrite(hw, folder, number, **answers):
    """Student 1003's key, with other answers to one problem."""
    assignment = load(hw)
    student = assignment.students[2]
    fields = [key_of(each) for each in assignment.problems_of(student)]
    fields[number - 1] |= {label.replace("_", " "): text for label, text in answers.items()}
    (folder / "1003.md").write_text(handout(assignment, student, fields), "utf-8")


def outcome(student):
    return student["score"], student["needs_review"], student["status"]


def test_a_stored_assignment_of_format_1_is_still_marked(hw, grade):
    # Of 2 points each: all but the checklist, the checklist alone, then the verdict, half the repair and
    # two choices, and again all but the checklist.
    expected = round(1.8 + 0.2 + (0.4 + 0.3 + 0.2 * 2 / 3) + 1.8, 2)

    assert json.loads((hw / "assignment.json").read_bytes())["format"] == 1
    assert outcome(grade(hw / "submissions")["1003"]) == (expected, False, [])
    assert [outcome(each) for each in grade(hw / "key").values()] == [(8, False, [])] * 3
    assert [outcome(each) for each in grade(hw / "handouts").values()] == [(0, False, [])] * 3


@pytest.mark.parametrize(("text", "said"), [('{"format": 99}', "has format 99"), ('{"format": 1', "damaged")])
def test_a_later_or_a_broken_format_is_refused(run, hw, text, said):
    (hw / "assignment.json").write_text(text)

    result = run("grade", hw, hw / "key")

    assert (result.exit_code, said in result.output) == (2, True)


@pytest.mark.parametrize(
    ("spoil", "status"),
    [
        (lambda path: None, "missing"),
        (lambda path: path.write_bytes(b" \n"), "empty"),
        (lambda path: path.with_suffix(".pdf").write_bytes(b"%PDF-1.7\n\x00\xff"), "unreadable"),
        (lambda path: path.write_bytes(b"x" * 3_000_000), "unreadable"),
        (lambda path: path.write_text("All five are false."), "unreadable"),
        (lambda path: path.symlink_to(path.parents[1] / "hw/key/1002.md"), "unreadable"),
        (os.mkfifo, "unreadable"),
        (lambda path: path.write_bytes(path.with_name("1001.md").read_bytes()), "another's sheet"),
    ],
)
def test_a_bad_submission_is_reported_and_has_no_grade(hw, handed_in, grade, spoil, status):
    (handed_in / "1002.md").unlink()
    spoil(handed_in / "1002.md")

    marks = grade(handed_in)

    assert [outcome(x) for x in marks.values()] == [(8, False, []), (0, True, [status]), (8, False, [])]
    assert [row["score"] for row in rows_of(hw / "marks/grades.csv")] == ["8", "", "8"]
    assert rows_of(hw / "marks/review.csv")[0]["item"] == "1002/sheet"


def test_a_name_in_place_of_the_id_is_not_a_neighbours_sheet(handed_in, grade):
    path = handed_in / "1001.md"
    path.write_text(path.read_text("utf-8").replace("`1001` ", ""), "utf-8")

    assert outcome(grade(handed_in)["1001"]) == (8, False, [])


def test_a_zip_with_the_platforms_names_is_read_in_place(hw, grade, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(hw / "key/1001.md", "onestudent_LATE_1001_555_1002.md")
        archive.write(hw / "handouts/1002.md", "twostudent_1002_9_hw.md")
        archive.write(hw / "key/1002.md", "twostudent_1002_10_hw-1.md")
        windows = "\ufeff" + (hw / "key/1003.md").read_text("utf-8").replace("\n", "\r\n")
        archive.writestr("Student Three_1003_assignsubmission_file/hw.txt", windows)
        archive.writestr("__MACOSX/._1003.md", b"\0")
        archive.writestr("../../escaped.md", "x")
        archive.writestr("bomb.md", b"\0" * 20_000_000)

    marks = grade(tmp_path / "all.zip")

    assert [outcome(x) for x in marks.values()] == [
        (8, False, ["late"]),
        (8, True, ["duplicate"]),
        (8, False, []),
    ]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["all.zip", "hw"]
    assert "escaped.md</code> is named for nobody" in (hw / "marks/summary.html").read_text("utf-8")


def test_the_instructors_mark_survives_and_belongs_to_one_answer(hw, handed_in, grade):
    rewrite(hw, handed_in, 3, Counterexample="One state that pays 1, and a discount of a half.")
    assert outcome(grade(handed_in)["1003"]) == (7.2, True, [])

    review(hw, "1003/3/counterexample", mark="0,5", comment="Give the numbers.")
    for _ in range(2):
        assert outcome(grade(handed_in)["1003"]) == (7.7, False, [])
    assert "Give the numbers." in (hw / "marks/feedback/1003.html").read_text("utf-8")

    rewrite(hw, handed_in, 3, Counterexample="Something else.")
    assert outcome(grade(handed_in)["1003"]) == (7.2, True, [])
    assert "0,5" in [row["mark"] for row in rows_of(hw / "marks/review.csv")]


@pytest.mark.parametrize(("item", "mark", "score"), [("1001/2/verdict", "0", 6.2), ("1001/sheet", "3", 3)])
def test_any_mark_can_be_overruled(hw, grade, item, mark, score):
    grade(hw / "key")
    review(hw, item, mark=mark)

    assert grade(hw / "key")["1001"]["score"] == score


@pytest.mark.parametrize(
    ("item", "mark"), [("1001/2/verdict", "9"), ("1001/sheet", "nan"), ("1001/9/x", "1")]
)
def test_a_slip_in_the_review_file_stops_the_run_and_keeps_the_file(run, hw, grade, item, mark):
    grade(hw / "key")
    review(hw, item, mark=mark)
    before = (hw / "marks/review.csv").read_bytes()

    result = run("grade", hw, hw / "key")

    assert (result.exit_code, item in result.output) == (2, True)
    assert (hw / "marks/review.csv").read_bytes() == before


def test_a_dropped_problem_stays_dropped(hw, handed_in, grade):
    rewrite(hw, handed_in, 2, Verdict="false")

    assert grade(handed_in)["1003"]["score"] == 6.2
    assert grade(handed_in, "--drop", "q-from-value")["1003"]["score"] == 8
    assert grade(handed_in)["1003"]["score"] == 8


def test_answers_in_words_carry_points_only_if_asked(hw, grade):
    assignment = load(hw)
    worded = replace(assignment, rules=replace(assignment.rules, free_text=4))
    grade(hw / "key")
    assert {(row["item"][-5:], row["out of"]) for row in rows_of(hw / "marks/review.csv")} == {("words", "0")}

    (hw / "assignment.json").write_bytes(worded.as_json())

    assert outcome(grade(hw / "key")["1001"]) == (4, True, [])


@pytest.mark.parametrize("place", ["## Problem 2\n", "# Theorem audit\n", "(one example): "])
def test_an_answer_outside_the_blanks_is_no_silent_zero(hw, handed_in, grade, place):
    blank = (hw / "handouts/1001.md").read_text("utf-8")
    (handed_in / "1001.md").write_text(blank.replace(place, f"{place}The second one is true.\n"), "utf-8")

    assert outcome(grade(handed_in)["1001"]) == (0, True, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [("**True**", True), ("F", False), ("false, since γ is lost", False), ("true or false", None),
     ("True if P = P̃", None), ("not true", None), ("T = 3 breaks it", None)],
)  # fmt: skip
def test_a_verdict_is_read_only_if_it_is_plain(text, said):
    assert verdict_in(text) is said


def test_a_students_text_stays_text_and_stays_theirs(hw, handed_in, grade):
    rewrite(hw, handed_in, 3, Counterexample="<img src=x>", Verdict="=HYPERLINK(1)")

    grade(handed_in)

    pages = {path.stem: path.read_text("utf-8") for path in (hw / "marks").rglob("*.html")}
    assert [name for name, page in pages.items() if "&lt;img src=x&gt;" in page] == ["1003"]
    assert not any("<img src=x" in page for page in pages.values())
    assert "'=HYPERLINK(1)" in [row["answer"] for row in rows_of(hw / "marks/review.csv")]


def test_work_that_never_ends_costs_only_itself_and_is_tried_again(hw, handed_in, grade, monkeypatch):
    rewrite(hw, handed_in, 3, New_conclusion="for ever")
    grade(hw / "key")
    monkeypatch.setitem(EFFORTS, "normal", replace(EFFORTS["normal"], guard_seconds=1))
    # Every other answer is remembered, as after a run that was killed, and so is not worked on again.
    monkeypatch.setattr(grading.Grader, "_work", lambda self, job: time.sleep(1000))

    marks = grade(handed_in)

    assert [outcome(x) for x in marks.values()] == [(8, False, []), (8, False, []), (7.4, True, [])]
    assert "stopped" in rows_of(hw / "marks/review.csv")[0]["reason"]


def test_a_student_checks_a_sheet_without_the_key(run, hw, handed_in):
    assert run("sheet", hw / "key/1001.md").exit_code == 0
    rewrite(hw, handed_in, 3, Counterexample="gamma = half", New_conclusion="0 <= 1")

    result = run("sheet", handed_in / "1003.md")

    assert result.exit_code == 2
    assert "! Problem 3, counterexample: “half” is not a fraction" in result.output
    assert "  Problem 3, repair: read as 0 ≤ 1" in result.output


@pytest.fixture
def autograder(hw, tmp_path):
    root = tmp_path / "autograder"
    (tmp_path / "a.zip").write_bytes(gradescope.autograder(load(hw)))
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    (hw / "submissions").rename(root / "submission")
    return root


def test_the_autograder_runs_in_its_layout_and_hides_the_answers(autograder):
    user = {"email": "three@example.org", "id": 5, "name": "Three, Student"}
    (autograder / "submission_metadata.json").write_text(json.dumps({"users": [user]}))
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"

    subprocess.run(["bash", autograder / "source/run_autograder"], check=True, env={"PATH": path})

    found = json.loads((autograder / "results/results.json").read_bytes())
    assert sum(each["score"] for each in found["tests"]) == pytest.approx(4.6333, abs=1e-3)
    assert {each["visibility"] for each in found["tests"]} == {"after_published"}
    assert "score" not in found
    assert "The claim is" not in found["output"]


@pytest.mark.parametrize(("name", "said"), [("Student One", "not the sheet"), ("Nobody", "matches no one")])
def test_the_autograder_goes_by_the_account(autograder, name, said):
    (autograder / "submission_metadata.json").write_text(json.dumps({"users": [{"name": name}]}))

    found = gradescope.results(autograder)

    assert (found["score"], said in found["output"]) == (0, True)
