"""The autograder: the zip that Gradescope takes, and the program that runs in it."""

import io
import json
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any

from verify.course.answers import sheet_in
from verify.course.assignment import FILE, Assignment, load
from verify.course.errors import CourseError
from verify.course.grading import Grader
from verify.course.marking import Paper, paper_of
from verify.course.readability import notes_on
from verify.course.roster import Student
from verify.course.submissions import File, files_at
from verify.effort import EFFORTS
from verify.reading.errors import Refusal
from verify.workers import Task, completed

ZIP = "autograder.zip"
_SECONDS_TO_READ = 60
# Gradescope's image has Python 3.10, which is too old. uv fetches a newer one if there is none.
_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --target ../uv uv
../uv/bin/uv venv --python {python} ../venv
../uv/bin/uv pip install --python ../venv/bin/python -r requirements.txt
"""
_RUN = """#!/usr/bin/env bash
# Gradescope runs a copy of this file from /autograder.
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/source" ] || root="$(dirname "$root")"
export PATH="$root/venv/bin:$PATH" OPENBLAS_NUM_THREADS=1
cd "$root/source" && exec python3 -m verify.course.gradescope "$root"
"""


def autograder(assignment: Assignment) -> bytes:
    """It carries this very program, and pins the libraries, so that it marks as `grade` does."""
    home = Path(__file__).parents[2]
    sources = (path for name in ("numerics", "theorems", "verify") for path in (home / name).rglob("*"))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    contents = {
        "setup.sh": _SETUP.replace("{python}", python).encode(),
        "run_autograder": _RUN.encode(),
        "requirements.txt": _pinned().encode(),
        FILE: assignment.as_json(),
        **{
            path.relative_to(home).as_posix(): path.read_bytes()
            for path in sorted(sources)
            if path.is_file() and "__pycache__" not in path.parts
        },
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in contents.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _pinned() -> str:
    try:
        needed = (
            re.split(r"[^\w.-]", each)[0] for each in requires("rl-verify") or () if "extra" not in each
        )
        return "".join(f"{name}=={version(name)}\n" for name in needed)
    except PackageNotFoundError as error:
        raise CourseError(f"--gradescope needs {error.name} to be installed: run `pip install .`") from None


def results(root: Path) -> dict[str, Any]:
    """Until the marks are published, a student sees only whether the sheet could be read."""
    assignment = load(root / "source")
    users = json.loads((root / "submission_metadata.json").read_bytes()).get("users", [])
    student = _student(assignment.students, users)
    if student is None:
        return _unmarked("Your Gradescope account matches no one student on the roster. Tell the instructor.")
    with files_at(root / "submission") as files:
        paper = paper_of(assignment, student, files)
        troubles = [part.mark.reason for part in paper.parts if not part.number]
        if not any(part.number for part in paper.parts):
            return _unmarked(" ".join([*troubles, "Hand in your own handout, filled in, as a text file."]))
        task = Task(lambda: list(_readability(files)), lambda reason: [f"The check stopped: {reason}."])
        ((_, notes),) = completed([task], 1, _SECONDS_TO_READ)
    (paper,) = Grader(assignment, 0, EFFORTS["normal"], 1).marked([paper])
    output = "\n".join(["Your marks are hidden until they are published.", *troubles, *notes])
    return {"output": output, "output_format": "text", "tests": list(_tests(paper))}


def _student(students: Sequence[Student], users: Sequence[dict[str, Any]]) -> Student | None:
    """By the account, since what a sheet says of itself is the student's to change."""

    def words(name: object) -> list[str]:
        return sorted(re.findall(r"\w+", str(name).casefold()))

    emails = {str(each.get("email")).casefold() for each in users}
    ids = {*emails, *(x.partition("@")[0] for x in emails), *(str(x.get("sid")).casefold() for x in users)}
    by_id = [x for x in students if x.id.casefold() in ids or x.email.casefold() in emails]
    found = by_id or [x for x in students if any(words(x.name) == words(each.get("name")) for each in users)]
    return found[0] if len(found) == 1 else None


def _unmarked(message: str) -> dict[str, Any]:
    return {"score": 0, "output": f"NOT MARKED. {message}", "output_format": "text"}


def _readability(files: Sequence[File]) -> Iterator[str]:
    for file in files:
        try:
            yield from map(str, notes_on(sheet_in(file.text())))
        except Refusal:
            continue


def _tests(paper: Paper) -> Iterator[dict[str, Any]]:
    for part in paper.parts:
        yield {
            "name": f"{'REVIEW: ' * part.is_open}{f'Problem {part.number}, ' * bool(part.number)}{part.name}",
            "score": round(part.points, 6),
            "max_score": round(part.worth, 6) if part.number else 0,
            "output": part.mark.reason,
            "output_format": "text",
            "visibility": "after_published",
        }


def main(root: Path) -> None:
    try:
        found = results(root)
    except Exception as error:
        # With no results, Gradescope would show the student only that the autograder failed.
        found = _unmarked(f"The autograder met a fault ({type(error).__name__}). Tell the instructor.")
        print(repr(error), file=sys.stderr)
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(json.dumps(found), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
