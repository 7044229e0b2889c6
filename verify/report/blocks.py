"""The pieces of a document, whatever it is then written as.

A plain `str` is always text: no layout takes it for markup. A `role` is a CSS class in `style.css`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from theorems.language import Term


@dataclass(frozen=True)
class Prose:
    """Our own sentence, in which V_{k+1} and d^π stand for a subscript and a superscript."""

    text: str


@dataclass(frozen=True)
class Equation:
    """A term and its value, kept on one line."""

    term: Term
    value: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Badge:
    """A verdict or a status."""

    text: str

    @property
    def look(self) -> tuple[str, str]:
        """Its tone, and a sign that tells it apart without colour."""
        return _LOOKS.get(self.text, ("warning", "!"))


_LOOKS = {
    "proved": ("good", "✓"),
    "held": ("good", "✓"),
    "refuted": ("bad", "×"),
    "undecided": ("warning", "?"),
    "needed": ("firm", "●"),
    "defines": ("plain", "◆"),
    "unneeded": ("good", "–"),
    "open": ("plain", "○"),
}


@dataclass(frozen=True)
class Link:
    """Leads to the section with this anchor, if the document has one."""

    text: str
    anchor: str


@dataclass(frozen=True)
class Meter:
    """A number from 0 to 1, drawn as a bar where that can be done."""

    text: str
    share: float


@dataclass(frozen=True)
class Strong:
    line: "Line"


@dataclass(frozen=True)
class Quiet:
    line: "Line"


Inline: TypeAlias = str | Term | Prose | Equation | Code | Badge | Link | Meter | Strong | Quiet
Line: TypeAlias = "Inline | tuple[Line, ...]"


@dataclass(frozen=True)
class Paragraph:
    line: Line
    role: str = ""


@dataclass(frozen=True)
class Formula:
    """Set on a line of its own."""

    term: Term


@dataclass(frozen=True)
class Listing:
    python: str


@dataclass(frozen=True)
class Picture:
    """Only HTML shows it. `svg` is trusted markup."""

    svg: str
    caption: Line = ""


@dataclass(frozen=True)
class Items:
    lines: Sequence[Line]


@dataclass(frozen=True)
class Facts:
    """Labels, each with what there is to say under it."""

    pairs: Sequence[tuple[str, Line]]
    role: str = ""


@dataclass(frozen=True)
class Table:
    """A row with one cell, in a table with several columns, is a heading."""

    head: Sequence[Line]
    rows: Sequence[Sequence[Line]]
    role: str = ""


@dataclass(frozen=True)
class Entry:
    """A row of a ledger. Where rows cannot open, `more` follows the table under `title`.

    A terminal leaves out the `more` of a row that has no title.
    """

    cells: Sequence[Line]
    title: Line = ""
    more: Sequence["Block"] = ()


@dataclass(frozen=True)
class Ledger:
    """A table of names, statuses, meanings and findings, whose rows open."""

    head: tuple[str, str, str, str]
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Group:
    blocks: Sequence["Block"]
    role: str = ""


@dataclass(frozen=True)
class Fold:
    """Closed until the reader opens it. A terminal leaves it out."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Section:
    """Its heading's level is its depth among sections. `marks` stand beside the title."""

    title: str
    blocks: Sequence["Block"]
    anchor: str = ""
    role: str = ""
    marks: Line = ""


Block: TypeAlias = (
    Paragraph | Formula | Listing | Picture | Items | Facts | Table | Ledger | Group | Fold | Section
)


def joined(lines: Iterable[Line], by: str = ", ") -> tuple[Line, ...]:
    return tuple(piece for line in lines for piece in (by, line))[1:]


def anchors(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Section):
            yield block.anchor
        if isinstance(block, Section | Group):
            yield from anchors(block.blocks)
