"""A formula where it stands: in a clause, in a sentence, in a section."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from verify.reading.argument.chance import Chance, Inside
from verify.reading.argument.context import Span
from verify.reading.argument.items import Item, Problem, Role
from verify.reading.documents.flow import MARK, Marks, Maths, Part, mark_of
from verify.reading.documents.located import Spot
from verify.reading.formulas import Relation, Scope, Unreadable, has_relation, introduce
from verify.reading.prose import cues
from verify.reading.prose.clauses import Clause
from verify.reading.prose.cues import Cue

_has_relation = lru_cache(4096)(has_relation)
STATED = (Part.QUOTE, Part.STATEMENT)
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

    def relates(self, number: int) -> bool:
        maths = self.maths(number)
        return bool(maths and (maths.flaw or _has_relation(maths.text.chars)))

    def is_shown(self, number: int) -> bool:
        maths = self.maths(number)
        return bool(maths and maths.display)

    def relations_in(self, words: str) -> list[int]:
        return [int(mark[1]) for mark in MARK.finditer(words) if self.relates(int(mark[1]))]

    @cached_property
    def has_a_contradiction(self) -> bool:
        return bool(cues.ABSURD.search(self.words))

    @cached_property
    def has_cases(self) -> bool:
        several = len(re.findall(rf"\bif {cues.FORMULA}", self.words)) > 1
        return several or bool(re.search("case|example|instance|induct|otherwise", self.words))

    @cached_property
    def described(self) -> set[str]:
        """The names that stand alone in the prose, which may therefore say what they are."""
        alone = (int(mark[1]) for mark in MARK.finditer(self.words))
        readings = (
            introduce(self.source(n), Scope(self.setting))
            for n in alone
            if len(self.source(n)) < 30 and not self.relates(n)
        )
        return {name for reading in readings for each in reading.relations for name in each.names}

    def quoted(self, words: str) -> str:
        whole = re.sub(r"([.,])\s*\$\1", r"$\1", self.marks.restored(words))
        return f"“{whole if len(whole) <= _LONGEST_QUOTE else whole[:_LONGEST_QUOTE] + '…'}”"


@dataclass(frozen=True)
class Said:
    """One sentence: as `written`, and in lower case as `words`. `after` is the next one."""

    written: str
    words: str
    after: str
    part: Part
    chance: Chance | None
    inside: Inside
    is_last_of_statement: bool
    points: re.Match[str] | None
    follows_a_step: bool

    @property
    def is_stated(self) -> bool:
        """Whether it is part of a problem or a theorem, and not of its solution."""
        return self.part in STATED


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
        before = self.clause.words.partition(mark_of(self.number))[0]
        return MARK.split(before)[-1].strip(" ,:")

    @property
    def words_after(self) -> str:
        return self.sentence.words.partition(mark_of(self.number))[2]

    def place(self, relation: Relation) -> str:
        return str(self.spot(relation.at))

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
