"""Making the folder of an assignment, and adding students to it."""

import secrets
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from theorems.catalogue import UnknownEntry, select
from theorems.entry import Result
from verify.checking.auditing import theorems_in
from verify.course import gradescope
from verify.course.assignment import FILE, Assignment, Rules, load
from verify.course.bank import Candidate, Problem, candidates, problems_from
from verify.course.errors import CourseError
from verify.course.handouts import handout, key_of
from verify.course.roster import Roster
from verify.effort import Effort
from verify.files import write_whole
from verify.findings import Verdict
from verify.judging import judge
from verify.reading.errors import Refusal
from verify.report import wording


def bank_of(names: Sequence[str], claims: Sequence[Path], effort: Effort, jobs: int) -> list[Problem]:
    """With no name and no file, from the whole catalogue."""
    try:
        entries = select(*names) if names or not claims else []
    except UnknownEntry as error:
        raise CourseError(str(error)) from None
    chosen = [each for entry in entries if isinstance(entry, Result) for each in candidates(entry)]
    asked = {name.lower() for name in names}
    if idle := sorted(asked - {x for each in chosen for x in (each.result.id, each.result.topic)}):
        raise CourseError(f"nothing in {wording.listed(idle)} can be set: see “What can be set” in the docs.")
    own = [each for path in claims for each in _own(path, effort)]
    return problems_from([*chosen, *own], 0, effort, jobs)


def _own(path: Path, effort: Effort) -> list[Candidate]:
    try:
        results = theorems_in(path)
    except Refusal as refusal:
        raise CourseError(refusal.of(str(path))) from None
    found = []
    for result in results:
        askable = list(candidates(result))
        if not askable:
            raise CourseError(
                f"{result.source} is not one short equation or inequality, so it cannot be set."
            )
        for each in askable:
            verdict = judge(each.claim, effort=effort, thorough=False, scheduled=True).verdict
            if verdict in (Verdict.REFUTED, Verdict.UNDECIDED):
                raise CourseError(f"{result.source} is {verdict}, and must be true: `check {path}` says why.")
        found += askable
    return found


def require_new(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        hint = " To add late students to it, use --add." * (folder / FILE).exists()
        raise CourseError(f"{folder} exists, and is never written over.{hint}")


def create(
    folder: Path,
    roster: Roster,
    rules: Rules,
    bank: Sequence[Problem],
    seed: int | None,
    for_gradescope: bool,
) -> Assignment:
    """The folder appears whole, or not at all."""
    secret = secrets.token_hex(16) if seed is None else str(seed)
    assignment = Assignment(rules, secret, {each.id: each for each in bank}, roster.text, {}).dealt()
    target = folder.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        draft = Path(scratch, "assignment")
        _write(draft, assignment, set(), for_gradescope)
        require_new(folder)
        if target.exists():
            # It may be the working directory, which must not be replaced.
            for each in sorted(draft.iterdir(), key=lambda path: path.name == FILE):
                each.rename(target / each.name)
        else:
            draft.rename(target)
    return assignment


def add(folder: Path, roster: Roster, for_gradescope: bool) -> tuple[Assignment, int]:
    """The assignment, and how many students are new to it. Nobody else's files are touched."""
    before = load(folder)
    joined = before.roster.joined(roster)
    joined.column_for(before.rules.column * joined.is_moodle, before.rules.title)
    spellings = {each.casefold(): each for each in before.sheets}
    for student in joined.students.values():
        if spellings.get(student.id.casefold(), student.id) != student.id:
            raise CourseError(
                f"the id {student.id} was {spellings[student.id.casefold()]} before: keep it so."
            )
    after = replace(before, roster_text=joined.text).dealt()
    _write(folder, after, set(before.sheets), for_gradescope or (folder / gradescope.ZIP).exists())
    return after, len(after.sheets) - len(before.sheets)


def _write(folder: Path, assignment: Assignment, served: set[str], for_gradescope: bool) -> None:
    for name in ("handouts", "key"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for student in (each for each in assignment.students if each.id not in served):
        key = [key_of(each) for each in assignment.problems_of(student)]
        write_whole(folder / "handouts" / f"{student.id}.md", handout(assignment, student).encode())
        write_whole(
            folder / "key" / f"{student.id}.md", handout(assignment, student, key, is_key=True).encode()
        )
    if for_gradescope:
        write_whole(folder / gradescope.ZIP, gradescope.autograder(assignment))
    write_whole(folder / FILE, assignment.as_json())
