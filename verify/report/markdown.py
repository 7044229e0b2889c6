"""Blocks as Markdown, with formulas between dollar signs. Pictures are left out, so that it is one file."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape

from theorems.language import Term
from verify.report import blocks as b
from verify.report.mathml import source_of

_SPECIAL = re.compile(r"[\\`*_\[\]<>|$&~#!]|^[-+=]|(?<=^\d)[.)](?= )")
# Markdown gets to a formula before the maths renderer does, and would take these for its own.
_IN_WORDS = {
    r"\|": r"\Vert ",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\,": r"\thinspace ",
    r"\;": "\\ ",
    "|": r"\vert ",
    "<": r"\lt ",
    ">": r"\gt ",
    "*": r"\ast ",
    "](": "] (",
    "`": "",
    "$": "",
}
_IN_SIGNS = re.compile("|".join(map(re.escape, _IN_WORDS)))


def page(title: str, blocks: Sequence[b.Block]) -> str:
    layout = _Layout(set(b.anchors(blocks)))
    return f"# {layout.line(title)}\n\n{layout.blocks(blocks)}\n"


def _math(term: Term) -> str:
    return " ".join(_IN_SIGNS.sub(lambda sign: _IN_WORDS[sign[0]], source_of(term)).split())


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


@dataclass(frozen=True)
class _Layout:
    anchors: Collection[str]
    level: int = 2

    def line(self, line: b.Line) -> str:
        match line:
            case str():
                return _SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", line))
            case tuple():
                return "".join(map(self.line, line))
            case Term():
                return f"${_math(line)}$"
            case b.Equation(term, value):
                return self.line((term, f" = {value}"))
            case b.Code(text):
                fence, flat = _fence(text, 1), " ".join(text.split())
                return f"{fence} {flat} {fence}" if "`" in text else f"`{flat}`"
            case b.Badge(text):
                return f"**{self.line(text)}**"
            case b.Link(text, anchor) if anchor in self.anchors and re.fullmatch(r"[\w-]+", anchor):
                return f"[{self.line(text)}](#{anchor})"
            case b.Prose(text) | b.Link(text, _) | b.Meter(text, _):
                return self.line(text)
            case b.Strong(inner):
                return f"**{self.line(inner)}**"
            case b.Quiet(inner):
                return self.line(inner)

    def blocks(self, blocks: Iterable[b.Block]) -> str:
        return "\n\n".join(filter(None, map(self._block, blocks)))

    def _block(self, block: b.Block) -> str:
        match block:
            case b.Paragraph(line):
                return self.line(line).strip()
            case b.Formula(term):
                return f"$$\n{{{_math(term)}}}\n$$"
            case b.Listing(python):
                return f"{_fence(python, 3)}python\n{python}\n{_fence(python, 3)}"
            case b.Picture():
                return ""
            case b.Items(lines):
                return "\n".join(f"- {self.line(line)}" for line in lines)
            case b.Facts(pairs):
                return self._block(b.Items([(b.Strong(label), " – ", line) for label, line in pairs]))
            case b.Table(head, rows):
                return self._table(head, rows)
            case b.Ledger(head, entries):
                opened = [
                    b.Group([b.Paragraph(b.Strong(e.title or e.cells[0])), *e.more])
                    for e in entries
                    if e.more
                ]
                folded = [b.Fold("The instances", opened)] if opened else []
                return self.blocks([b.Table(head, [entry.cells for entry in entries]), *folded])
            case b.Group(blocks):
                return self.blocks(blocks)
            case b.Fold(summary, blocks):
                return f"<details><summary>{escape(summary)}</summary>\n\n{self.blocks(blocks)}\n\n</details>"
            case b.Section(title, blocks, anchor, _, marks):
                target = f'<a id="{escape(anchor)}"></a>\n\n' if anchor else ""
                heading = f"{'#' * min(self.level, 6)} {self.line(title)}"
                inside = replace(self, level=self.level + 1).blocks([b.Paragraph(marks), *blocks])
                return f"{target}{heading}\n\n{inside}"

    def _table(self, head: Sequence[b.Line], rows: Sequence[Sequence[b.Line]]) -> str:
        width = max(map(len, (head, *rows)))

        def written(row: Sequence[b.Line]) -> str:
            cells = [self.line(b.Strong(cell) if len(row) == 1 < width else cell) for cell in row]
            # In a table, a bar ends the cell even inside backticks.
            cells = [re.sub(r"(?<!\\)\|", r"\|", cell) for cell in cells]
            return f"| {' | '.join(cells + [''] * (width - len(row)))} |"

        return "\n".join([written(head), "|" + "---|" * width, *map(written, rows)])
