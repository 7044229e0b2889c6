"""Numbers, lists, matrices and small tables, as a student types them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from verify.course.errors import Unread
from verify.course.statements import excerpt

_DIGITS = r"(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][-+]?\d{1,2})?"
NUMBER = rf"[-+]?{_DIGITS}(?: ?/ ?{_DIGITS})?"
_TOKEN = re.compile(rf"({NUMBER})(?![-+.\w/(\[])|([\[\]();])|[\s,]+")
_MATRIX = re.compile(r"\\begin\{[pbv]?(?:small)?matrix\}(.*?)\\end\{[pbv]?(?:small)?matrix\}", re.DOTALL)
_PLAINER = {
    r"```\w*|[`$]|\\left|\\right|(?<!\\)\\[,;!]|\\q?quad|#.*": "",
    r"[−–]": "-",
    r"\\[dt]?frac\s*\{(-?[\d.]+)\}\s*\{([\d.]+)\}": r"\1/\2",
    r"\\[dt]?frac\s*(\d)\s*(\d)": r"\1/\2",
    r"\\?\{(?=\s*-?\d[^{}]*,)([^{}]*?)\\?\}": r"[\1]",
    r"(?m)^[ \t]*[-*][ \t]+(?=[^\d\s.])": "",
    r":=": "=",
}
_DEEPEST = 8


@dataclass
class Entry:
    """`name = value`, and the lines below it that have no name of their own."""

    name: str
    value: str
    rows: list[str] = field(default_factory=list)


def entries_in(text: str) -> list[Entry]:
    """Lines before the first name come in an entry with no name."""
    for pattern, plainer in _PLAINER.items():
        text = re.sub(pattern, plainer, text)
    found = [Entry("", "")]
    for line in _whole_lines(_MATRIX.sub(_as_list, text)):
        if "=" not in line:
            found[-1].rows.append(line)
            continue
        first = len(found)
        for piece in _pieces(line):
            name, sign, value = piece.partition("=")
            if sign or len(found) == first:
                found.append(Entry(re.sub(r"(?i)^(let|take|with|and)\s+", "", name.strip()), value.strip()))
            else:
                found[-1].value += f", {piece}"
    return found


def _as_list(matrix: re.Match[str]) -> str:
    rows = [" ".join(row.replace("&", ",").split()) for row in matrix[1].split(r"\\") if row.strip()]
    return f"[{', '.join(f'[{row}]' for row in rows)}]"


def _depth(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def _whole_lines(text: str) -> Iterator[str]:
    """A line goes on while a bracket is open."""
    pending = ""
    for line in text.splitlines():
        if pending and "=" in line:
            yield pending
            pending = ""
        pending = f"{pending} {line}".strip()
        if pending and _depth(pending) <= 0:
            yield pending
            pending = ""
    yield from filter(None, [pending])


def _pieces(line: str) -> Iterator[str]:
    start = 0
    for gap in re.finditer(r"[,;]|\band\b", line):
        if not _depth(line[start : gap.start()]):
            yield line[start : gap.start()]
            start = gap.end()
    yield line[start:]


def number(text: str) -> Fraction:
    top, _, bottom = text.partition("/")
    if bottom and not Fraction(bottom):
        raise Unread(f"{text} divides by zero")
    return Fraction(top) / Fraction(bottom or 1)


def numbers_in(row: str) -> list[Fraction]:
    return [number(each) for each in re.findall(NUMBER, row)]


def nested(text: str) -> Any:
    """A `Fraction`, or lists of them. In brackets a semicolon ends a row."""
    text = text.strip().rstrip(".,; ")
    stack: list[list[list[Any]]] = [[[]]]
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if not token or len(stack) > _DEEPEST or (token[0] in ")]" and len(stack) == 1):
            raise Unread(f"“{excerpt(text)}” is not a fraction, a decimal or a list of them")
        position = token.end()
        if token[1]:
            stack[-1][-1].append(number(token[1]))
        elif token[2] == ";":
            stack[-1].append([])
        elif token[2] in ("(", "["):
            stack.append([[]])
        elif token[2]:
            rows = stack.pop()
            stack[-1][-1].append(rows[0] if len(rows) == 1 else rows)
    if len(stack) > 1:
        raise Unread(f"a bracket is never closed in “{excerpt(text)}”")
    whole = stack[0][0] if len(stack[0]) == 1 else stack[0]
    return whole[0] if len(whole) == 1 else whole


def written(value: Any) -> str:
    """The inverse of `nested`."""
    return f"[{', '.join(map(written, value))}]" if isinstance(value, list) else str(value)
