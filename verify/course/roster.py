"""The class list: a Canvas gradebook export, a Moodle grading worksheet, or ids and names."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from verify.course.errors import CourseError
from verify.course.spreadsheets import BOM, Row, as_csv, plain, table_in

MOST_STUDENTS = 10_000
_IDS = ("identifier", "id", "student id", "user id", "sid", "id number", "student number", "username")
_NAMES = ("student", "name", "full name", "student name")
_EMAILS = ("email", "email address", "e mail", "sis login id")
_TEST_STUDENT = ("Student, Test", "Test Student")
_PARTICIPANT = re.compile(r"\D+\s(\d+)")
# An id becomes the name of a file.
_AN_ID = re.compile(r"\w[\w.@+-]{0,79}")


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    email: str = ""


@dataclass(frozen=True)
class Roster:
    """`rows` are the whole file, of which row `top` is the header."""

    rows: list[Row]
    top: int
    delimiter: str
    mark: str = ""

    @staticmethod
    def of(text: str, name: str) -> "Roster":
        found = table_in(text, lambda row: any(plain(cell) in _IDS for cell in row))
        # Moodle translates its headings, and even the word in "Participant 123".
        if not found and (first := table_in(text, lambda row: len(row) > 4 and _is_participant(row))):
            found = (first[0], 0, first[2]) if first[1] == 1 else None
        if not found:
            raise CourseError(
                f"{name} has no header with a column `id`, or a quotation mark is never closed. Give a "
                "Canvas gradebook export, a Moodle grading worksheet, or a list under the line `id,name`."
            )
        roster = Roster(*found, BOM * text.startswith(BOM))
        try:
            if not 0 < len(roster.students) <= MOST_STUDENTS:
                raise CourseError(f"it must list from 1 to {MOST_STUDENTS:,} students.")
        except CourseError as error:
            raise CourseError(f"{name}: {error}") from None
        return roster

    @property
    def text(self) -> str:
        return self.mark + as_csv(self.rows, self.delimiter)

    @cached_property
    def header(self) -> Row:
        return [plain(cell) for cell in self.rows[self.top]]

    @cached_property
    def is_moodle(self) -> bool:
        filled = [row for row in self.rows[self.top + 1 :] if any(row)]
        return "id" not in self.header and bool(filled) and bool(self._participant(filled[0]))

    @property
    def is_canvas(self) -> bool:
        return {"student", "id", "section"} <= set(self.header)

    def _participant(self, row: Row) -> str:
        found = _PARTICIPANT.fullmatch(self._cell(row, ("identifier", self.header[0])))
        return found[1] if found else ""

    def _cell(self, row: Row, headings: tuple[str, ...]) -> str:
        at = next((self.header.index(each) for each in headings if each in self.header), len(row))
        return " ".join(row[at].split()) if at < len(row) else ""

    def _listed(self) -> Iterator[tuple[int, Student]]:
        for position, row in enumerate(self.rows[self.top + 1 :], self.top + 1):
            # A column of whole numbers often comes back from a data frame as 1001.0.
            own = re.sub(r"^(\d+)\.0$", r"\1", self._cell(row, _IDS))
            parts = (self._cell(row, ("first name",)), self._cell(row, ("last name", "surname")))
            name = self._cell(row, _NAMES) or " ".join(parts).strip()
            if self.is_moodle:
                own, name = self._participant(row), name or "".join(row[1:2])
            # Canvas has rows for the points possible and for the posting policy.
            is_note = self.is_canvas and not own and name.lower() in ("", "points possible")
            # Its Student View adds one who is nobody, and has no id of the school's.
            is_note |= self.is_canvas and name in _TEST_STUDENT and not self._cell(row, ("sis user id",))
            if is_note or not "".join(row).strip() or list(map(plain, row)) == self.header:
                continue
            if not own:
                raise CourseError(f"row {position + 1} has no id: give it one, or delete the row.")
            if not _AN_ID.fullmatch(own):
                raise CourseError(
                    f"row {position + 1} has the id “{own}”, and an id must be letters, digits and . _ @ + -"
                )
            if "".join(row[len(self.header) :]).strip():
                raise CourseError(f"row {position + 1} has more cells than the header: quote its name.")
            yield position, Student(own, name, self._cell(row, _EMAILS))

    @cached_property
    def students(self) -> dict[int, Student]:
        """By their rows."""
        found, seen = dict(self._listed()), dict[str, int]()
        for position, student in found.items():
            if (first := seen.setdefault(student.id.casefold(), position)) != position:
                raise CourseError(f"rows {first + 1} and {position + 1} have the same id, {student.id}.")
        return found

    def column(self, wanted: str) -> int | None:
        """Where the marks go, if that column is there. Canvas puts a number after an assignment's title."""
        titles = [re.sub(r" \(\d+\)$", "", each) for each in self.header]
        for names in (self.header, titles):
            if plain(wanted) in names:
                return names.index(plain(wanted))
        return None

    def column_for(self, asked: str, title: str) -> str:
        wanted = asked or ("Grade" if self.is_moodle else title if self.is_canvas else "score")
        if self.column(wanted) is None and (self.is_moodle or (asked and self.is_canvas)):
            known = ", ".join(f"“{each}”" for each in self.rows[self.top])
            raise CourseError(f"the roster has no column “{wanted}”. Name one with --column: it has {known}.")
        return wanted

    def most_points(self, column: str) -> float | None:
        """What Canvas or Moodle takes the assignment to be worth."""
        at = self.column(column)
        if at is None or not (self.is_moodle or self.is_canvas):
            return None
        if self.is_moodle:
            # Under a translated heading, it stands next to the grade.
            row, at = self.rows[min(self.students)], self.column("maximum grade") or at + 1
        else:
            row = next(filter(_has_the_points, self.rows), [])
        try:
            points = float(row[at].replace(",", "."))
        except (IndexError, ValueError):
            return None
        return points if 0 < points < math.inf else None

    def joined(self, newer: "Roster") -> "Roster":
        """With the students that only `newer` has."""
        ours = {each.id.casefold() for each in self.students.values()}
        if ours <= {each.id.casefold() for each in newer.students.values()}:
            return newer
        if newer.header != self.header:
            raise CourseError("to add students, give the whole class again, or a file with the same header.")
        late = [newer.rows[at] for at, each in newer.students.items() if each.id.casefold() not in ours]
        return replace(self, rows=[*self.rows, *late])

    def filled(self, column: str, scores: Mapping[str, float], most: float) -> "Roster":
        """A student with no score keeps the cell as it was, and so does one whom Canvas has excused."""
        at = self.column(column)
        place = len(self.header) if at is None else at
        rows = [list(row) for row in self.rows]
        for position, row in enumerate(rows[self.top :], self.top):
            row += [""] * (place + 1 - len(row)) * any(row)
            student = self.students.get(position)
            if student and student.id in scores and row[place].strip().upper() != "EX":
                row[place] = f"{scores[student.id]:g}"
            elif at is None and position == self.top:
                row[place] = column
            elif at is None and _has_the_points(row):
                row[place] = f"{most:g}"
        return replace(self, rows=rows)


def _is_participant(row: Row) -> bool:
    return bool(row and _PARTICIPANT.fullmatch(row[0].strip()))


def _has_the_points(row: Row) -> bool:
    return "points possible" in map(plain, row)
