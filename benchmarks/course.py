"""A whole class is given an assignment, answers it in five ways, and is marked.

python -m benchmarks.course [--students 200] [--jobs 2] [--out FOLDER]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from shutil import rmtree

import click

from theorems.language import Number
from theorems.language.operators import Op
from verify.course import making, results
from verify.course.assignment import Assignment, Rules
from verify.course.bank import Problem
from verify.course.handouts import CONCLUSION, COUNTEREXAMPLE, VERDICT, handout, key_of
from verify.course.instances import lines_of, tested
from verify.course.roster import Roster
from verify.course.statements import Statement, source, unquantified
from verify.effort import EFFORTS
from verify.judging import judge

Answering = Callable[[Assignment, int], str]


def _filled(assignment: Assignment, position: int, answer: Callable[[Problem], dict[str, str]]) -> str:
    student = assignment.students[position]
    return handout(assignment, student, [answer(each) for each in assignment.problems_of(student)])


def keys(assignment: Assignment, position: int) -> str:
    return _filled(assignment, position, key_of)


def untouched(assignment: Assignment, position: int) -> str:
    return handout(assignment, assignment.students[position])


def all_true(assignment: Assignment, position: int) -> str:
    """With every choice of the checklist right, too."""

    def answer(problem: Problem) -> dict[str, str]:
        return {VERDICT: "true"} | {label: right[0] for label, right in problem.checklist.items()}

    return _filled(assignment, position, answer)


def neighbours(assignment: Assignment, position: int) -> str:
    """Every other one also puts the copier's own id and code at the top."""
    own, other = assignment.students[position], assignment.students[position - 1]
    copied = keys(assignment, position - 1)
    if position % 2:
        return copied
    return copied.replace(f"`{other.id}`", f"`{own.id}`").replace(*map(assignment.code_of, (other, own)))


@cache
def _found_afresh(statement: Statement) -> str:
    effort = replace(EFFORTS["quick"].glance(), seeks_undefined=False)
    found = judge(tested(statement), seed=7, effort=effort, thorough=False, scheduled=True).counterexample
    is_plain = found and "/" not in found.values.get("experiment", "")
    return "\n".join(lines_of(found.values, statement)) if found and is_plain else ""


def own_answers(assignment: Assignment, position: int) -> str:
    """Another search's counterexample, and a bound looser by a factor that no other student has."""

    def answer(problem: Problem) -> dict[str, str]:
        if not problem.flaw:
            return key_of(problem)
        relation = unquantified(problem.intact.claim.conclusion)[1]
        left, right = relation.args
        if relation.label is Op.EQ:
            relation = relation.func(right, left)
        elif relation.label is Op.LE and not left.type.axes:
            relation = left <= Number(1 + Fraction(position + 1, 1000)) * right
        example = _found_afresh(problem.shown) or problem.counterexample
        return key_of(problem) | {CONCLUSION: f"${source(relation)}$", COUNTEREXAMPLE: example}

    return _filled(assignment, position, answer)


def hand_in(assignment: Assignment, folder: Path, answering: Answering) -> Path:
    folder.mkdir()
    for position, student in enumerate(assignment.students):
        (folder / f"{student.id}.md").write_text(answering(assignment, position), "utf-8")
    return folder


def _clocks() -> tuple[float, float]:
    return time.perf_counter(), sum(os.times()[:4])


def _since(start: tuple[float, float]) -> str:
    wall, cpu = (now - then for now, then in zip(_clocks(), start, strict=True))
    return f"{wall:5.1f} s, {cpu:5.1f} s of CPU"


@click.command()
@click.option("--students", default=200)
@click.option("--jobs", default=2)
@click.option("--out", type=click.Path(path_type=Path), help="Keep the files in this new folder.")
def main(students: int, jobs: int, out: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, effort, start = out or Path(scratch), EFFORTS["normal"], _clocks()
        roster = Roster.of("id,name\n" + "".join(f"{1000 + i},Student {i}\n" for i in range(students)), "")
        bank = making.bank_of([], [], effort, jobs)
        assignment = making.create(
            home / "hw", roster, Rules("Audit", 5, 1, 10, 0, 4, "score"), bank, 1, False
        )
        hardness = [sum(x.difficulty for x in assignment.problems_of(each)) for each in assignment.students]
        sets = len(set(map(frozenset, assignment.sheets.values())))
        print(f"assign       {_since(start)}  {len(bank)} problems, {sets} different sheets, ", end="")
        print(f"difficulty {min(hardness)} to {max(hardness)}", flush=True)
        expected: dict[Answering, Callable[[float, bool], bool]] = {
            keys: lambda score, flagged: score == 10 and not flagged,
            untouched: lambda score, flagged: score == 0 and not flagged,
            all_true: lambda score, flagged: score < 10 / 3 and not flagged,
            neighbours: lambda score, flagged: score == 0 and flagged,
            own_answers: lambda score, flagged: score == 10 and not flagged,
        }
        wrong = 0
        for answering, is_right in expected.items():
            folder = hand_in(assignment, home / answering.__name__, answering)
            rmtree(home / "hw" / results.FOLDER, ignore_errors=True)
            start = _clocks()
            papers = results.grade(home / "hw", folder, [], 0, effort, jobs).papers
            odd = [each for each in papers if not is_right(each.score, each.needs_review)]
            scores, wrong = [each.score for each in papers], wrong + len(odd)
            print(
                f"{answering.__name__:12} {_since(start)}  scores {min(scores):g} to {max(scores):g}, ",
                end="",
            )
            print(f"{len(odd)} not as expected", flush=True)
            lost = {x.problem: x for paper in odd for x in paper.parts if x.worth and x.mark.share < 1}
            for part in lost.values():
                print(f"  {part.item} {part.problem}: {part.mark.reason}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
