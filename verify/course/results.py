"""Marking a class, and writing the folder `marks` of its assignment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from verify.course import pages
from verify.course.assignment import Assignment, load
from verify.course.errors import CourseError
from verify.course.grading import Grader
from verify.course.marking import Paper, paper_of
from verify.course.review import Review
from verify.course.spreadsheets import text_at
from verify.course.submissions import by_student, files_at
from verify.effort import Effort
from verify.files import write_whole
from verify.report import html

FOLDER, REVIEW, UPLOAD, SUMMARY, DROPPED = "marks", "review.csv", "grades.csv", "summary.html", "dropped.txt"


@dataclass(frozen=True)
class Results:
    """`nobodys` are the files that are named for no student."""

    papers: Sequence[Paper]
    nobodys: Sequence[str]

    def as_data(self) -> dict[str, Any]:
        students = [
            {
                "id": paper.student.id,
                "score": paper.score,
                "max_score": paper.most,
                "needs_review": paper.needs_review,
                "status": paper.status,
            }
            for paper in self.papers
        ]
        return {"schema": 1, "students": students, "unmatched_files": list(self.nobodys)}


def grade(
    folder: Path, submissions: Path, drop: Sequence[str], seed: int, effort: Effort, jobs: int
) -> Results:
    assignment, out = load(folder), folder / FOLDER
    Review.at(out / REVIEW)
    dropped = _dropped(assignment, out / DROPPED, drop)
    with files_at(submissions) as found:
        owned, nobodys = by_student(found, assignment.students)
        if not any(owned.values()):
            seen = f", such as {nobodys[0].name}" if nobodys else ""
            raise CourseError(f"no file in {submissions}{seen} is named for a student on the roster.")
        papers = [
            replace(paper_of(assignment, each, owned[each.id], _issued(folder, each.id)), dropped=dropped)
            for each in assignment.students
        ]
    for each in (out / "feedback", out / ".memory"):
        each.mkdir(parents=True, exist_ok=True)
    for each in out.rglob(".*.partial"):
        each.unlink(missing_ok=True)
    papers = Grader(assignment, seed, effort, jobs, out / ".memory").marked(papers)
    # Read only now, so that marks typed while the engine worked are not lost.
    review = Review.at(out / REVIEW)
    results = Results(review.applied(papers), [each.name for each in nobodys])
    write_whole(out / REVIEW, review.rewritten(results.papers))
    if drop:
        write_whole(out / DROPPED, "".join(f"{each}\n" for each in sorted(dropped)).encode())
    _write(out, assignment, results)
    return results


def _issued(folder: Path, student: str) -> str:
    path = folder / "handouts" / f"{student}.md"
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def _dropped(assignment: Assignment, path: Path, more: Sequence[str]) -> frozenset[str]:
    """A result's id stands for every problem that was made from it."""
    found: set[str] = set()
    for name in (*(text_at(path).replace("\ufeff", "").split() if path.exists() else ()), *more):
        named = {key for key, each in assignment.bank.items() if name in (key, each.theorem)}
        if not named:
            raise CourseError(f"there is no problem “{name}” to drop: {SUMMARY} and {REVIEW} name them.")
        found |= named
    return frozenset(found)


def _write(out: Path, assignment: Assignment, results: Results) -> None:
    rules = assignment.rules
    settled = {each.student.id: each.score for each in results.papers if not each.needs_review}
    write_whole(out / UPLOAD, assignment.roster.filled(rules.column, settled, rules.points).text.encode())
    documents = {
        out / "feedback" / f"{paper.student.id}.html": (
            f"{rules.title}: feedback",
            pages.feedback(assignment, paper),
        )
        for paper in results.papers
    }
    summary = pages.summary(assignment, results.papers, results.nobodys)
    documents[out / SUMMARY] = f"{rules.title}: the class", summary
    for path, page in zip(documents, html.pages(list(documents.values())), strict=True):
        write_whole(path, page.encode("utf-8", "replace"))
