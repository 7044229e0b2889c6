"""From a student's files to a mark for each part of each problem."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from verify.course.answers import LONGEST_ANSWER, Section, Sheet, sheet_in, verdict_in
from verify.course.assignment import Assignment
from verify.course.bank import DERIVATION, Problem
from verify.course.counterexamples import BROKEN
from verify.course.handouts import (
    ADDED,
    CONCLUSION,
    COUNTEREXAMPLE,
    STEPS,
    VERDICT,
    handout,
    stated,
    terms_of,
)
from verify.course.marks import Mark
from verify.course.questions import CHOICES, FREE, mark_checklist
from verify.course.roster import Student
from verify.course.statements import excerpt
from verify.course.submissions import File
from verify.reading.errors import Refusal

SHEET, WORDS = "sheet", "words"
_SHARES = {
    True: {"verdict": 0.2, "counterexample": 0.4, "repair": 0.3, "checklist": 0.1},
    False: {"verdict": 0.9, "counterexample": 0.0, "repair": 0.0, "checklist": 0.1},
}
_MOST_FILES = 20


@dataclass(frozen=True)
class Job:
    """An answer that the engine must work on. Students who give the same one share it."""

    problem: str
    part: str
    texts: tuple[str, ...]


@dataclass(frozen=True)
class Part:
    """One thing to be marked. With `number` 0 it is the sheet as a whole.

    Attributes:
        mark: Only a placeholder while `job` is still to be done.
        doubt: Why a lost mark would not be certain.
        own: The instructor's points, which replace the mark.
        is_untold: The sheet does not state all the standing assumptions, as older handouts do not.
    """

    student: Student
    number: int
    problem: str
    name: str
    worth: float
    answer: str
    mark: Mark
    job: Job | None = None
    doubt: str = ""
    own: float | None = None
    comment: str = ""
    is_untold: bool = False

    @property
    def item(self) -> str:
        return "/".join([self.student.id, *([str(self.number)] if self.number else []), self.name])

    @property
    def version(self) -> str:
        """It changes with the answer. The letter keeps a spreadsheet from taking it for a number."""
        return "v" + hashlib.sha256(self.answer.encode()).hexdigest()[:10]

    @property
    def points(self) -> float:
        return self.worth * self.mark.share if self.own is None else self.own

    @property
    def is_open(self) -> bool:
        """Points hang on what the instructor says."""
        return self.mark.in_doubt and self.own is None and self.worth > 0

    def marked(self, mark: Mark) -> "Part":
        if self.is_untold and mark.reason.startswith(BROKEN) and self.worth:
            mark = Mark(0, f"{mark.reason} But the sheet may not have stated that.", in_doubt=True)
        if self.doubt and mark.share < 1 and self.worth:
            mark = Mark(mark.share, f"{mark.reason} {self.doubt}", in_doubt=True)
        return replace(self, mark=mark)


@dataclass(frozen=True)
class Paper:
    """`status` says what was unusual about the submission."""

    student: Student
    most: float
    parts: Sequence[Part]
    status: list[str] = field(default_factory=list)
    dropped: frozenset[str] = frozenset()

    @property
    def counted(self) -> list[Part]:
        whole = [each for each in self.parts if each.name == SHEET and each.own is not None]
        return whole or [each for each in self.parts if each.problem not in self.dropped]

    @property
    def score(self) -> float:
        """The problems that are left make up for a dropped one, in proportion."""
        parts = [x for x in self.counted if x.number] or self.counted
        worth = sum(each.worth for each in parts)
        return round(self.most * sum(each.points for each in parts) / worth, 2) if worth else self.most

    @property
    def needs_review(self) -> bool:
        return any(each.is_open for each in self.counted)


def paper_of(assignment: Assignment, student: Student, files: Sequence[File], issued: str = "") -> Paper:
    """With the engine's work still to be done. `issued` is the handout, if the instructor has edited it."""
    most, status = assignment.rules.points, ["late"] * any(each.is_late for each in files)
    sheets, troubles = _sheets(assignment, student, files)
    if len(sheets) > 1:
        last = list(sheets.values())[-1][0]
        troubles.append(("duplicate", f"There are {len(sheets)} different sheets, and {last} was marked."))
    if not files:
        troubles.append(("missing", "No file was found for this student."))
    parts: list[Part] = []
    if sheets:
        texts = f"{handout(assignment, student, is_key=True)}\n{issued}"
        known = set(map(_letters, texts.splitlines()))
        parts += _parts(assignment, student, list(sheets.values())[-1][1], known)
    if troubles:
        digests = [hashlib.sha256(text.encode()).hexdigest()[:8] for text in sheets]
        names = ", ".join([*(each.name for each in files[:_MOST_FILES]), *digests])
        mark = Mark(0, " ".join(reason for _, reason in troubles), in_doubt=True)
        parts.insert(0, Part(student, 0, "", SHEET, most, names, mark))
    return Paper(student, most, parts, [*status, *dict.fromkeys(kind for kind, _ in troubles)])


def _sheets(
    assignment: Assignment, student: Student, files: Sequence[File]
) -> tuple[dict[str, tuple[str, Sheet]], list[tuple[str, str]]]:
    """The student's own sheets, each text once with its file's name, and what is wrong with the rest."""
    sheets: dict[str, tuple[str, Sheet]] = {}
    troubles = [("unreadable", f"Only {_MOST_FILES} files were read.")] * (len(files) > _MOST_FILES)
    for file in files[-_MOST_FILES:]:
        try:
            text = file.text()
        except Refusal as refusal:
            troubles.append(("unreadable", f"{file.name} {str(refusal).partition(': give')[0]}."))
            continue
        sheet = sheet_in(text)
        if not text.strip():
            troubles.append(("empty", f"{file.name} is empty."))
        elif not sheet.sections:
            troubles.append(("unreadable", f"{file.name} is not a handout: it has no heading “Problem 1”."))
        elif _is_anothers(assignment, student, sheet):
            troubles.append(("another's sheet", f"{file.name} is not the sheet that this student was given."))
        else:
            sheets[text] = file.name, sheet
    return sheets, troubles


def _is_anothers(assignment: Assignment, student: Student, sheet: Sheet) -> bool:
    """By its header, or else by a problem that states one of the class's other claims."""
    code, named = assignment.code_of(student), sheet.header.get("student", student.id)
    if sheet.header.get("sheet", code).lower() != code or (
        named != student.id and named in assignment.sheets
    ):
        return True
    for number, problem in enumerate(assignment.problems_of(student), 1):
        above = _letters("".join(sheet.sections.get(number, Section()).above))
        is_changed = above and _letters(stated(problem.shown)) not in above
        if is_changed and any(_letters(stated(x.shown)) in above for x in assignment.bank.values()):
            return True
        # An earlier version worded the text around a claim differently.
        claims = [x for x in assignment.bank.values() if _letters(f"Claim{x.shown.conclusion}") in above]
        if claims and _letters(f"Claim{problem.shown.conclusion}") not in above:
            return True
    return False


def _letters(text: str) -> str:
    """An editor may change spaces, bullets and escapes."""
    return re.sub(r"[\W_]+", "", text)


def _parts(assignment: Assignment, student: Student, sheet: Sheet, known: set[str]) -> Iterator[Part]:
    rules = assignment.rules
    everywhere = [section.fields for section in sheet.sections.values()]
    # With no verdict on the whole sheet, any writing may be the answers, in the wrong place.
    elsewhere = (
        []
        if any({VERDICT, STEPS} & set(x) for x in everywhere)
        else [x for y in everywhere for x in y.values()]
    )
    for number, problem in enumerate(assignment.problems_of(student), 1):
        section = sheet.sections.get(number, Section())
        fields = section.fields
        stray = [line for line in (*sheet.opening, *section.above) if _letters(line) not in known]
        stray += [] if {VERDICT, STEPS} & set(fields) else [*fields.values(), *elsewhere]
        doubt = f"But the sheet also says “{excerpt(' '.join(stray), 300)}”." if stray else ""
        if not section.lines:
            doubt = doubt or "But this problem, or its labels, are not on the sheet."
        is_untold = _letters(terms_of(problem.shown)) not in _letters("".join(section.above))
        for_words = rules.free_text / (rules.problems - rules.derivations) if problem.checklist else 0
        worth = rules.points / rules.problems - for_words
        for name, (answer, outcome) in _answers(problem, fields).items():
            share = _SHARES[bool(problem.flaw)].get(name, 1)
            part = Part(student, number, problem.id, name, worth * share, answer, Mark(0, ""), doubt=doubt)
            part = replace(part, is_untold=is_untold)
            if len(answer) > LONGEST_ANSWER:
                outcome = Mark(0, f"It is longer than the limit of {LONGEST_ANSWER:,} characters.", True)
            yield replace(part, job=outcome) if isinstance(outcome, Job) else part.marked(outcome)
        words = _quoted(fields, [each.label for each in FREE])
        mark = Mark(0, "The instructor reads these.", in_doubt=True) if words else Mark(0, "Left blank.")
        if words or for_words:
            yield Part(student, number, problem.id, WORDS, for_words, words, mark)


def _quoted(fields: dict[str, str], labels: Sequence[str]) -> str:
    return "\n".join(f"{label}: {fields[label]}" for label in labels if label in fields)


def _answers(problem: Problem, fields: dict[str, str]) -> dict[str, tuple[str, Mark | Job]]:
    """Each part's answer, with its mark or the work that will give one."""
    blank = Mark(0, "Left blank.")
    if problem.kind == DERIVATION:
        chain = fields.get(STEPS, "")
        return {DERIVATION: (chain, Job(problem.id, DERIVATION, (chain,)) if chain else blank)}
    example, repair = fields.get(COUNTEREXAMPLE, ""), _quoted(fields, (ADDED, CONCLUSION))
    found: dict[str, tuple[str, Mark | Job]] = {
        "verdict": (
            fields.get(VERDICT, ""),
            _verdict(problem, fields.get(VERDICT, ""), bool(example or repair)),
        )
    }
    if problem.flaw or example:
        found["counterexample"] = example, Job(problem.id, "counterexample", (example,)) if example else blank
    if problem.flaw:
        texts = (fields.get(ADDED, ""), fields.get(CONCLUSION, ""))
        found["repair"] = repair, Job(problem.id, "repair", texts) if repair else blank
    chosen = _quoted(fields, [each.label for each in CHOICES])
    return found | {"checklist": (chosen, mark_checklist(fields, problem.choices))}


def _verdict(problem: Problem, text: str, is_refuted: bool) -> Mark:
    truth = f"The claim is false: {problem.flaw}." if problem.flaw else "The claim is true."
    said = verdict_in(text)
    if not text:
        return Mark(0, f"Left blank. {truth}")
    if said is None:
        return Mark(0, f"“{excerpt(text)}” is not plainly true or false. {truth}", in_doubt=True)
    if said and is_refuted and problem.flaw:
        return Mark(0, f"It says true, and then refutes or repairs the claim. {truth}", in_doubt=True)
    return Mark(float(said != bool(problem.flaw)), truth)
