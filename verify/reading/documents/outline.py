"""A document as a tree of sections, each of which may be a claim."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from verify.reading.documents import files
from verify.reading.documents.flow import (
    CLOSE,
    MARK,
    OPEN,
    Block,
    Directive,
    EndOfEnvironment,
    Heading,
    Label,
    Marks,
    Maths,
    Paragraph,
    Part,
)
from verify.reading.documents.located import Sources
from verify.reading.errors import Refusal

_ANSWER = re.compile(r"(?i)\W*(my )?(proof|solution|answer|derivation|attempt)( sketch)?\s*([.:\n]|$)")
_PASSAGE = re.compile(
    r"(?i)[\W\d]*((step|case) \w+|base case|inducti(on|ve)|conclu|(sanity )?check|(final )?(answer|result)\b)"
)
_PROBLEM = re.compile(r"(?:Problem|Exercise|Question) \d[\d.]*[a-z]?(?=\s*(?:[.:(\n]|$))")
_THEOREM = re.compile(r"(?i)(claim|lemma|theorem|proposition|corollary)( [\d.]*\d)?\s*[.:(]")
_SETUP = re.compile(
    r"(?i)[\W\d]*(problem )?(set-?up|set up|setting|notation|assumption"
    r"|prelim|definition|background|convention"
    r"|(the )?model$|statement|formulation|given$)"
)
_BELOW_EVERY_HEADING = 7
# Invisible characters, and the two that marks are made of.
_UNSEEN = re.compile(f"[\u200b\u00ad\ufeff{OPEN}{CLOSE}]")


@dataclass(eq=False)
class Section:
    title: str
    level: int
    parent: "Section | None" = None
    kind: str = ""
    content: "list[Paragraph | Section]" = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    cites: list[str] = field(default_factory=list)

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [each for each in self.content if isinstance(each, Paragraph)]

    @property
    def children(self) -> "list[Section]":
        return [each for each in self.content if isinstance(each, Section)]

    @property
    def sets_up(self) -> bool:
        """Whether it is there for the sake of the sections after it."""
        return not self.kind and bool(_SETUP.match(self.title))

    def walk(self) -> "Iterator[Section]":
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Document:
    root: Section
    marks: Marks

    def lifted_in(self, section: Section) -> list[Maths | Directive]:
        marks = (mark for each in section.paragraphs for mark in MARK.finditer(each.words))
        return [self.marks.lifted[int(mark[1])] for mark in marks]


def document_of(content: str, name: str, path: Path | None = None) -> Document:
    """`path` is where the content was read from, if it was: included files are looked for beside it."""
    if not content.strip():
        raise Refusal("is empty")
    marks, form = Marks(Sources()), files.format_of(name, content)
    lines = (files.notebook_lines if form == "notebook" else files.lines_of)(content, "")
    text = marks.sources.add(lines).replacing(_UNSEEN, "").replacing(re.compile("[\xa0\u202f\u2009]"), " ")
    if form == "latex":
        from verify.reading.documents import latex

        blocks = list(latex.blocks(text, marks, path))
    else:
        from verify.reading.documents import markdown, plain

        blocks = list((plain if form == "plain" else markdown).blocks(text, marks))
    outliner = _Outliner(marks, Section(Path(name).name, 0))
    for block in _with_problems(blocks):
        outliner.add(block)
    for section in outliner.root.walk():
        _mark_statement(section)
    return Document(outliner.root, marks)


def _with_problems(blocks: Iterable[Block]) -> Iterator[Block]:
    """A paragraph that opens with "Problem 3." is as good as a heading."""
    for block in blocks:
        is_body = isinstance(block, Paragraph) and block.part is Part.BODY
        if isinstance(block, Paragraph) and is_body and (problem := _PROBLEM.match(block.words.lstrip())):
            yield Heading(_BELOW_EVERY_HEADING, problem[0].rstrip("."))
        yield block


class _Outliner:
    def __init__(self, marks: Marks, root: Section) -> None:
        self.marks, self.root, self.current = marks, root, root
        self.named: dict[str, Section] = {}
        # The environment that a proof would belong to.
        self.awaiting: Section | None = None

    def add(self, block: Block) -> None:
        match block:
            case Heading():
                self._heading(block)
            case EndOfEnvironment():
                self.awaiting = self.current
                if self.current.kind not in ("exercise", "problem", "question"):
                    self.current = self.current.parent or self.root
            case Label(name, "names"):
                self.current.labels.append(name)
                self.named[name] = self.current
            case Label(name, "cites"):
                self.current.cites.append(name)
            case Label(name, "proves"):
                self.awaiting = self.named.get(name, self.awaiting)
            case Paragraph(words, part):
                if self.awaiting and _ANSWER.match(words):
                    self.current = self.awaiting
                (self.awaiting if self.awaiting and part is Part.PROOF else self.current).content.append(
                    block
                )

    def _heading(self, heading: Heading) -> None:
        title = self.marks.restored(heading.title)
        carries_on = _ANSWER.match(title) or (_PASSAGE.match(title) and self.current is not self.root)
        if carries_on and not heading.kind and self.current.paragraphs:
            self.add(Paragraph(f"{heading.title}."))
            return
        parent = self.current
        while parent.parent and parent.level >= heading.level:
            parent = parent.parent
        self.current, self.awaiting = Section(title, heading.level, parent, heading.kind), None
        parent.content.append(self.current)


def _mark_statement(section: Section) -> None:
    """What stands before "Proof." or "Solution." states the problem, and what follows argues it."""
    start, has_theorem = 0, False
    for position, each in enumerate(section.content):
        if not isinstance(each, Paragraph):
            continue
        if _THEOREM.match(each.words.lstrip()):
            start, has_theorem = position, True
        if _ANSWER.match(each.words) or each.part is Part.PROOF:
            # A closing "Answer: 7" sums an argument up.
            sums_up = "nswer" in each.words[:12] and position >= len(section.content) - 2 and position > 2
            for earlier in range(start, position) if has_theorem or not (start or sums_up) else ():
                paragraph = section.content[earlier]
                if isinstance(paragraph, Paragraph) and paragraph.part is Part.BODY:
                    section.content[earlier] = replace(paragraph, part=Part.STATEMENT)
            start, has_theorem = position + 1, False
