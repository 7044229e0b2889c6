"""What every format comes down to: headings, and paragraphs in which marks stand for the formulas."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from verify.reading.documents.located import Sources, Text
from verify.reading.errors import MOST_FORMULAS, Refusal

# Private-use characters, which no cue, Markdown rule or LaTeX rule takes for its own.
OPEN, CLOSE = "\ue000", "\ue001"
MARK = re.compile(f"{OPEN}(\\d+){CLOSE}")
_DIRECTIVE = re.compile(
    r"[\s*_%>]*(setting|algorithm|without|verify)[*_]*\s*:[\s*_`]*([\w-]+(?:[ ,]+[\w.-]+){0,3}?)[\s*_`.\\]*",
    re.IGNORECASE,
)


def mark_of(number: int) -> str:
    return f"{OPEN}{number}{CLOSE}"


@dataclass(frozen=True)
class Maths:
    """`flaw` says why it cannot be read. The first `lead` characters repeat a display that it continues."""

    text: Text
    display: bool
    flaw: str = ""
    lead: int = 0


@dataclass(frozen=True)
class Directive:
    """A line such as `Setting: mdp`."""

    name: str
    value: str
    origin: int


class Part(Enum):
    """What a passage is, as far as its markup says."""

    BODY = auto()
    QUOTE = auto()
    STATEMENT = auto()
    PROOF = auto()


@dataclass(frozen=True)
class Paragraph:
    words: str
    part: Part = Part.BODY


@dataclass(frozen=True)
class Heading:
    """`kind` is the name of the LaTeX environment that it opens, if any."""

    level: int
    title: str
    kind: str = ""


@dataclass(frozen=True)
class Label:
    """A `\\label`, a `\\ref`, or the `\\ref` in the title of a proof."""

    name: str
    use: Literal["names", "cites", "proves"]


@dataclass(frozen=True)
class EndOfEnvironment:
    """What follows belongs to the section around the environment again."""


Block = Heading | Paragraph | Label | EndOfEnvironment


@dataclass
class Marks:
    """The formulas and directives that were lifted out of one document's text."""

    sources: Sources
    lifted: list[Maths | Directive] = field(default_factory=list)

    def mark(self, item: Maths | Directive) -> str:
        self.lifted.append(item)
        if len(self.lifted) > MOST_FORMULAS:
            raise Refusal(f"has more than the limit of {MOST_FORMULAS:,} formulas")
        return mark_of(len(self.lifted) - 1)

    def directive(self, line: str, origin: int) -> str:
        """The mark for a line that is a directive, and otherwise nothing."""
        match = _DIRECTIVE.fullmatch(line) if len(line) < 200 else None
        return self.mark(Directive(match[1].lower(), match[2].lower(), origin)) if match else ""

    def restored(self, words: str) -> str:
        """The words with their formulas, for quoting."""

        def source(mark: re.Match[str]) -> str:
            item = self.lifted[int(mark[1])]
            return f"${item.text.chars[item.lead :].strip()}$" if isinstance(item, Maths) else ""

        return " ".join(MARK.sub(source, words).split())
