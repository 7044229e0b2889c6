"""A formula where it stands: in a clause, in a sentence, in a section."""

import re
from dataclasses import dataclass

from verify.reading.argument.chance import Chance
from verify.reading.argument.context import Span
from verify.reading.argument.items import Item, Problem, Role
from verify.reading.documents.flow import MARK, Marks, Maths, Part
from verify.reading.documents.located import Spot
from verify.reading.formulas import Relation, Unreadable
from verify.reading.prose.clauses import Clause
from verify.reading.prose.cues import Cue

_LONGEST_QUOTE = 160


@dataclass(frozen=True)
class Surroundings:
    """What holds for a whole section.

    Attributes:
        formal: Its author wrote a `Setting:` line, and so knows that every display is checked as it stands.
        words: Its prose, in lower case.
        formulas: The source of its formulas, end to end.
    """

    marks: Marks
    setting: str
    formal: bool
    words: str
    formulas: str

    def maths(self, number: int) -> Maths | None:
        item = self.marks.lifted[number]
        return item if isinstance(item, Maths) else None

    def source(self, number: int) -> str:
        maths = self.maths(number)
        return maths.text.chars if maths else ""

    def quoted(self, words: str) -> str:
        whole = self.marks.restored(words)
        return f"“{whole if len(whole) <= _LONGEST_QUOTE else whole[:_LONGEST_QUOTE] + '…'}”"


@dataclass(frozen=True)
class Said:
    """One sentence: as `written`, and in lower case as `words`. `after` is the next one."""

    written: str
    words: str
    after: str
    part: Part
    chance: Chance | None
    # The indices that "for all" puts inside the event, each with its upper limit if it has one.
    inside: tuple[tuple[str, str], ...]
    is_last_of_statement: bool


@dataclass(frozen=True)
class Occurrence:
    around: Surroundings
    sentence: Said
    clause: Clause
    number: int
    maths: Maths
    cue: Cue
    span: Span
    override: str = ""

    @property
    def text(self) -> str:
        return self.maths.text.chars

    @property
    def is_strict(self) -> bool:
        """Whether it is certain that its author wants it checked as it stands."""
        return self.override == "check" or (self.around.formal and self.maths.display)

    @property
    def lead_in(self) -> str:
        """The words of its clause since the formula before it."""
        before = self.clause.words.partition(f"\ue000{self.number}\ue001")[0]
        return MARK.split(before)[-1].strip(" ,:")

    def spot(self, offset: int) -> Spot:
        return self.around.marks.sources.spot(self.maths.text.origin(offset))

    def item(self, relation: Relation, role: Role, note: str = "") -> Item:
        source = re.sub(
            r"&|\\\\|\\(?:begin|end)\{(?!cases)\w+\*?\}", " ", self.text[relation.start : relation.end]
        )
        shown = relation.statement
        return Item(
            self.spot(relation.at), " ".join(source.split()), role, not self.maths.display, shown, note
        )

    def problem(self, unreadable: Unreadable) -> Problem:
        return Problem(self.spot(unreadable.start), unreadable.cause, unreadable.hint)
