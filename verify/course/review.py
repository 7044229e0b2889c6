"""The review file: what the instructor must look at, and the marks that the instructor has given."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from verify.course.errors import CourseError
from verify.course.marking import SHEET, WORDS, Paper, Part
from verify.course.spreadsheets import BOM, as_csv, plain, table_in, text_at

COLUMNS = ("problem", "item", "name", "mark", "comment", "suggested", "out of", "reason", "answer", "version")
_LONGEST_CELL = 20_000
Entry = Mapping[str, str]


@dataclass(frozen=True)
class Review:
    """`entries` are the rows in which the instructor has written. None of them is ever thrown away."""

    path: Path
    entries: Sequence[Entry]

    @staticmethod
    def at(path: Path) -> "Review":
        if not path.exists():
            return Review(path, [])
        found = table_in(text_at(path), lambda row: {"item", "mark"} <= set(map(plain, row)))
        if not found:
            raise CourseError(f"{path} has lost its header, or a quotation mark in it is never closed.")
        rows, top, _ = found
        blank, header = dict.fromkeys(COLUMNS, ""), list(map(plain, rows[top]))
        entries = [blank | dict(zip(header, map(str.strip, row), strict=False)) for row in rows[top + 1 :]]
        return Review(path, [each for each in entries if each["mark"] or each["comment"]])

    def applied(self, papers: Sequence[Paper]) -> list[Paper]:
        """A mark counts for the answer that it was given to. One in a row with no version counts for any."""
        known = {paper.student.id for paper in papers}
        by_item: dict[str, list[Entry]] = {}
        for entry in self.entries:
            by_item.setdefault(entry["item"], []).append(entry)
        items = {part.item for paper in papers for part in paper.parts} | {
            f"{each}/{SHEET}" for each in known
        }
        for entry in self.entries:
            if not entry["version"] and entry["item"] not in items:
                form = "ID/sheet, or ID/NUMBER/PART, as in 1001/3/repair"
                raise CourseError(
                    f"{self.path} has the item “{entry['item']}”, which nobody has: write {form}."
                )
        return [
            replace(
                paper, parts=[self._own(x, by_item.get(x.item, [])) for x in _with_a_whole(paper, by_item)]
            )
            for paper in papers
        ]

    def _own(self, part: Part, entries: Sequence[Entry]) -> Part:
        for entry in (each for each in entries if each["version"] in ("", part.version)):
            own = self._points(entry["mark"], part) if entry["mark"] else part.own
            part = replace(part, own=own, comment=entry["comment"] or part.comment)
        return part

    def _points(self, text: str, part: Part) -> float:
        try:
            points = float(text.replace(",", "."))
        except ValueError:
            points = math.nan
        if not 0 <= points <= part.worth + 0.005:
            raise CourseError(
                f"{self.path} gives {part.item} the mark “{text}”: write one from 0 to {_shown(part.worth)}."
            )
        return min(points, part.worth)

    def rewritten(self, papers: Sequence[Paper]) -> bytes:
        """Grouped by problem, so that like answers are read together. What is worth points comes first."""
        kept = {(each["item"], each["version"]) for each in self.entries}
        asked = [
            _entry(part, paper)
            for paper in papers
            for part in paper.parts
            if part.mark.in_doubt and part.problem not in paper.dropped and (part.worth or part.name == WORDS)
            if (part.item, part.version) not in kept and part.own is None
        ]
        entries = sorted(
            [*self.entries, *asked],
            key=lambda each: (
                each["out of"] == "0",
                each["problem"],
                each["item"].split("/")[-1],
                each["item"],
            ),
        )
        return (BOM + as_csv([COLUMNS, *([each[name] for name in COLUMNS] for each in entries)])).encode()


def _with_a_whole(paper: Paper, by_item: Mapping[str, Sequence[Entry]]) -> Sequence[Part]:
    """Any sheet can be given a total, though nothing is wrong with it."""
    first = paper.parts[0]
    if first.name == SHEET or f"{paper.student.id}/{SHEET}" not in by_item:
        return paper.parts
    return [
        Part(paper.student, 0, "", SHEET, paper.most, "", replace(first.mark, reason="", in_doubt=False)),
        *paper.parts,
    ]


def _entry(part: Part, paper: Paper) -> Entry:
    suggested = paper.score if part.name == SHEET else part.points
    cells = (part.problem, part.item, part.student.name, "", "", _shown(suggested), _shown(part.worth))
    return dict(
        zip(COLUMNS, (*cells, part.mark.reason, part.answer[:_LONGEST_CELL], part.version), strict=True)
    )


def _shown(points: float) -> str:
    return f"{round(points, 2):g}"
