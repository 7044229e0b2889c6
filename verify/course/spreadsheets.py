"""CSV files that pass through a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from unicodedata import normalize

from verify.course.errors import CourseError

BOM = "\ufeff"
_FORMULA = re.compile(r"[=+\-@＝＋－＠\t\r\n]")
_HARMLESS = re.compile(r"-|[-+]?[\d.,]+")
_ROWS_ABOVE_A_HEADER, _MOST_BYTES = 20, 50_000_000

Row = list[str]


def text_at(path: Path) -> str:
    with path.open("rb") as stream:
        data = stream.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise CourseError(f"{path} is larger than the limit of {_MOST_BYTES // 10**6} MB.")
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise CourseError(f"{path} is not text in the UTF-8 encoding: save it as “CSV UTF-8”.")
    return text


def table_in(text: str, is_header: Callable[[Row], bool]) -> tuple[list[Row], int, str] | None:
    """The rows, the position of the header among them, and the delimiter under which there is one."""
    for delimiter in ",;\t|":
        lines = io.StringIO(text.removeprefix(BOM), newline="")
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        for position, row in enumerate(rows[:_ROWS_ABOVE_A_HEADER]):
            if is_header(row):
                return rows, position, delimiter
    return None


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def plain(heading: str) -> str:
    return " ".join(re.split(r"[\s_-]+", normalize("NFKC", heading).lower())).strip()
