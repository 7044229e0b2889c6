"""Whether a sheet can be read. It needs no key, and says nothing of whether an answer is right."""

from collections.abc import Iterator
from dataclasses import dataclass

from theorems.language import IllTyped
from verify.course.answers import LONGEST_ANSWER, Section, Sheet, statement_in, verdict_in
from verify.course.chains import steps_in
from verify.course.handouts import ADDED, CONCLUSION, COUNTEREXAMPLE, STEPS, VERDICT
from verify.course.instances import Disallowed, given_in, instance_of
from verify.course.questions import CHOICES, choice_in
from verify.course.repairs import repair_in
from verify.course.statements import Statement, excerpt
from verify.evaluation.numbers import Untestable


@dataclass(frozen=True)
class Note:
    problem: int
    part: str
    text: str
    is_trouble: bool = False

    def __str__(self) -> str:
        return f"{'!' if self.is_trouble else ' '} Problem {self.problem}, {self.part}: {self.text}"


def notes_on(sheet: Sheet) -> list[Note]:
    return [
        Note(number, *each) for number, section in sorted(sheet.sections.items()) for each in _notes(section)
    ]


def _notes(section: Section) -> Iterator[tuple[str, str, bool]]:
    fields = section.fields
    if any(len(each) > LONGEST_ANSWER for each in fields.values()):
        yield "answers", f"one is longer than the limit of {LONGEST_ANSWER:,} characters", True
        return
    if STEPS in section.lines:
        yield "derivation", *(_read("derivation", section) if STEPS in fields else ("left blank", True))
        return
    said = verdict_in(fields.get(VERDICT, ""))
    trouble = "write just true or false" if VERDICT in fields else "left blank"
    yield "verdict", trouble if said is None else f"read as {str(said).lower()}", said is None
    for part, labels in (("counterexample", [COUNTEREXAMPLE]), ("repair", [ADDED, CONCLUSION])):
        if any(label in fields for label in labels):
            yield part, *_read(part, section)
        elif said is False:
            yield part, "left blank", True
    for question in CHOICES:
        if choice_in(question, text := fields.get(question.label, "")) is None:
            yield question.label.lower(), f"“{excerpt(text)}” is not a choice" if text else "left blank", True


def _read(part: str, section: Section) -> tuple[str, bool]:
    try:
        statement = statement_in(section)
        if statement is None:
            return "the problem's own text was changed: copy it from the handout again", True
        return {"repair": _repair, "counterexample": _counterexample, "derivation": _derivation}[part](
            section.fields, statement
        )
    except Disallowed:
        return "read", False
    except (ValueError, IllTyped, Untestable) as error:
        return str(error), True


def _counterexample(fields: dict[str, str], statement: Statement) -> tuple[str, bool]:
    given = given_in(fields[COUNTEREXAMPLE], statement)
    problem, batch = instance_of(given, statement)
    sizes = [
        f"{v.name} = {batch.sizes[v.name]}" for v in statement.claim.variables if v.name in problem.sizes
    ]
    return "; ".join([", with ".join(["read", *filter(None, [", ".join(sizes)])]), *given.guesses]), False


def _derivation(fields: dict[str, str], statement: Statement) -> tuple[str, bool]:
    return "read as " + "; ".join(map(str, steps_in(fields[STEPS], statement)[0])), False


def _repair(fields: dict[str, str], statement: Statement) -> tuple[str, bool]:
    repair = repair_in(fields.get(ADDED, ""), fields.get(CONCLUSION, ""), statement)
    added = ", ".join(map(str, (*repair.added, *repair.restored)))
    unread = f"; “{repair.unread}” was not read" * bool(repair.unread)
    return f"read as {repair.conclusion}{f', also assuming {added}' * bool(added)}{unread}", bool(unread)
