"""Blocks as one HTML file that needs no network."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from html import escape
from importlib.resources import files
from string import Template

from theorems.language import Term
from verify.report import blocks as b
from verify.report.font import font_face
from verify.report.mathml import source_of, typeset

# A script follows a single letter, a closing bracket or max, so snake_case is left alone.
_BASE = r"(?<![^\W_])(?:max|min|[^\W\d_][\u0300-\u036f]?)|[)‖*]"
_SCRIPT = r"([_^])(?:\{([^{}]*)\}|\(((?:[^()]|\([^()]*\))*)\)|([^\W_]+|[∞*]))"
_SCRIPTED = re.compile(f"(?:{_BASE})(?:{_SCRIPT})+")
# A text font may have no place for the hat of P̂, and then it is lost in the letter.
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}
_ACCENTED = re.compile(f"([A-Za-zΑ-ω])([{''.join(_ACCENTS)}])")


def page(title: str, blocks: Sequence[b.Block]) -> str:
    """A whole page. Sections with the role `topic` are listed in its margin."""
    return next(pages([(title, blocks)]))


def pages(documents: Sequence[tuple[str, Sequence[b.Block]]]) -> Iterator[str]:
    """A page for each title and its blocks. The font, which is slow to cut, is cut once for all."""
    bodies = [_Layout(set(b.anchors(blocks))).blocks(blocks) for _, blocks in documents]
    here, font = files(__package__), font_face("".join(bodies))
    for (title, blocks), body in zip(documents, bodies, strict=True):
        contents = "".join(
            f'<a href="#{escape(each.anchor)}">{escape(each.title)}</a>'
            for each in blocks
            if isinstance(each, b.Section) and each.role == "topic"
        )
        yield Template(here.joinpath("page.html").read_text("utf-8")).substitute(
            title=escape(title),
            style=here.joinpath("style.css").read_text("utf-8"),
            font=font,
            contents=contents,
            body=body,
        )


@lru_cache(maxsize=4096)
def _math(term: Term, display: bool) -> str:
    return typeset(source_of(term), display)


def _scripts(found: re.Match[str]) -> str:
    def script(each: re.Match[str]) -> str:
        tag = "sub" if each[1] == "_" else "sup"
        return f"<{tag}>{each[2] or each[3] or each[4] or ''}</{tag}>"

    # In d^π_b the subscript is the policy's.
    return re.sub(_SCRIPT, script, re.sub(r"\^π_([bθ])", r"<sup>π<sub>\1</sub></sup>", found[0]))


def _tag(name: str, inside: str, role: str = "") -> str:
    named = f' class="{escape(role)}"' if role else ""
    return f"<{name}{named}>{inside}</{name}>"


@dataclass(frozen=True)
class _Layout:
    anchors: Collection[str]
    level: int = 2

    def line(self, line: b.Line) -> str:
        match line:
            case str():
                return escape(line)
            case tuple():
                return "".join(map(self.line, line))
            case Term():
                return _math(line, False)
            case b.Prose(text):
                scripted = _SCRIPTED.sub(_scripts, escape(text.replace(" - ", " − "), quote=False))
                return _ACCENTED.sub(lambda each: typeset(rf"\{_ACCENTS[each[2]]}{{{each[1]}}}"), scripted)
            case b.Equation(term, value):
                return _tag("span", f"{_math(term, False)} = {escape(value)}", "equation" * (len(value) < 30))
            case b.Code(text):
                return _tag("code", escape(text))
            case b.Badge(text):
                tone, sign = line.look
                return _tag("span", f'<i aria-hidden="true">{sign}</i>{escape(text)}', f"badge {tone}")
            case b.Link(text, anchor):
                return (
                    f'<a href="#{escape(anchor)}">{escape(text)}</a>'
                    if anchor in self.anchors
                    else escape(text)
                )
            case b.Meter(text, share):
                return (
                    f'<span class="meter" style="--share:{min(max(share, 0), 1):.0%}"></span>{escape(text)}'
                )
            case b.Strong(inner):
                return _tag("strong", self.line(inner))
            case b.Quiet(inner):
                return _tag("span", self.line(inner), "quiet")

    def blocks(self, blocks: Iterable[b.Block]) -> str:
        return "\n".join(map(self._block, blocks))

    def _each(self, name: str, lines: Iterable[b.Line]) -> str:
        return "".join(_tag(name, self.line(line)) for line in lines)

    def _block(self, block: b.Block) -> str:
        match block:
            case b.Paragraph(line, role):
                return _tag("p", self.line(line), role)
            case b.Formula(term):
                return _tag("div", _math(term, True), "formula")
            case b.Listing(python):
                return _tag("pre", _tag("code", escape(python, quote=False)))
            case b.Picture(svg, caption):
                return _tag("figure", svg + _tag("figcaption", self.line(caption)))
            case b.Items(lines):
                return _tag("ul", self._each("li", lines))
            case b.Facts(pairs, role):
                listed = "".join(
                    _tag("dt", escape(label)) + self._each("dd", [line]) for label, line in pairs
                )
                return _tag("dl", listed, role)
            case b.Table():
                return self._table(block)
            case b.Ledger(head, entries):
                rows = [_tag("div", self._each("span", head), "row head"), *map(self._entry, entries)]
                return _tag("div", "\n".join(rows), "ledger")
            case b.Group(blocks, role):
                return _tag("div", self.blocks(blocks), role)
            case b.Fold(summary, blocks):
                return _tag("details", _tag("summary", escape(summary)) + self.blocks(blocks), "fold")
            case b.Section(title, blocks, anchor, role, marks):
                heading = _tag(f"h{min(self.level, 6)}", self.line(b.Prose(title)))
                inside = replace(self, level=self.level + 1).blocks(blocks)
                named = f' id="{escape(anchor)}"' * bool(anchor) + f' class="{escape(role)}"' * bool(role)
                return f"<section{named}><header>{heading}{self.line(marks)}</header>\n{inside}</section>"

    def _table(self, table: b.Table) -> str:
        width = max(map(len, (table.head, *table.rows)))
        rows = [
            f'<tr><th colspan="{width}">{self.line(row[0])}</th></tr>'
            if len(row) == 1 < width
            else _tag("tr", self._each("td", row))
            for row in table.rows
        ]
        head = _tag("thead", _tag("tr", self._each("th", table.head))) if table.head else ""
        return _tag("div", _tag("table", head + _tag("tbody", "\n".join(rows)), table.role), "scroll")

    def _entry(self, entry: b.Entry) -> str:
        cells = self._each("span", entry.cells)
        if not entry.more:
            return _tag("div", cells, "row")
        return _tag("details", _tag("summary", cells, "row") + _tag("div", self.blocks(entry.more), "more"))
