"""Blocks in a terminal. Everything goes through `Text`, since rich's markup would swallow the [x] of E[x]."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from theorems.language import Term
from verify.report import blocks as b

_TONES = {"good": "green", "bad": "bold red", "warning": "bold yellow", "firm": "bold blue", "plain": ""}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Longer lines are hard to read, and a pipe has no width of its own.
_WIDEST = 110


def show(*blocks: b.Block) -> None:
    console = Console(highlight=False)
    width = min(console.width, _WIDEST) if console.is_terminal else _WIDEST
    console.width = width
    for renderable in _spaced(blocks):
        for line in _lines(renderable, console):
            line.rstrip()
            console.print(line, soft_wrap=True)


class _Verbatim(Text):
    """Never wrapped: code would no longer run, and a summary would no longer have a line an entry."""


def _lines(renderable: RenderableType, console: Console) -> list[Text]:
    if isinstance(renderable, _Verbatim):
        return [renderable]
    rendered = console.render_lines(renderable, pad=False)
    return [Text.assemble(*((piece.text, piece.style or "") for piece in line)) for line in rendered]


def text_of(line: b.Line) -> Text:
    match line:
        case str():
            return Text(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", line))
        case tuple():
            return Text.assemble(*map(text_of, line))
        case Term():
            return text_of(str(line))
        case b.Badge(text):
            tone, sign = line.look
            return _styled(f"{sign} {text}", _TONES[tone])
        case b.Equation(term, value):
            return text_of((term, f" = {value}"))
        case b.Code(text):
            return _styled(text, "cyan")
        case b.Prose(text) | b.Link(text, _) | b.Meter(text, _):
            return text_of(text)
        case b.Strong(inner):
            return _styled(inner, "bold")
        case b.Quiet(inner):
            return _styled(inner, "dim")


def _styled(line: b.Line, style: str) -> Text:
    text = text_of(line)
    text.stylize(style)
    return text


def _spaced(blocks: Iterable[b.Block]) -> Iterator[RenderableType]:
    """With an empty line between one block and the next."""
    is_first = True
    for block in blocks:
        if shown := list(_block(block)):
            yield from shown if is_first else [Text(), *shown]
            is_first = False


def _indented(renderable: RenderableType, by: int = 2) -> RenderableType:
    return Padding(renderable, (0, 0, 0, by), expand=False)


def _block(block: b.Block) -> Iterator[RenderableType]:
    match block:
        case b.Paragraph(line):
            yield text_of(line)
        case b.Formula(term):
            yield _indented(_styled(term, "bold"), 4)
        case b.Listing(python):
            yield _Verbatim(python, style="cyan")
        case b.Items(lines):
            yield _grid([("•", line) for line in lines], gap=1)
        case b.Facts(pairs, "questions"):
            for number, (label, line) in enumerate(pairs, 1):
                yield Group(_styled(f"{number}. {label}", "bold"), _indented(text_of(line), 3))
        case b.Facts(pairs):
            yield _grid([(b.Quiet(label), line) for label, line in pairs])
        case b.Table(head, rows, "summary"):
            yield from _columns(head, rows)
        case b.Table(head, rows):
            yield _table(head, rows)
        case b.Ledger(head, entries):
            yield _table(head, [entry.cells for entry in entries])
            for entry in entries:
                if entry.more and entry.title:
                    yield from (Text(), _styled(entry.title, "bold"), *_spaced(entry.more))
        case b.Group(blocks, "counterexample"):
            yield _indented(Group(*(each for inner in blocks for each in _block(inner))))
        case b.Group(blocks, "case"):
            yield from (each for inner in blocks for each in _block(inner))
        case b.Group(blocks):
            yield from _spaced(blocks)
        case b.Section(title, blocks, _, _, marks):
            yield Text.assemble(_styled(title, "bold underline"), "  ", text_of(marks))
            yield from _spaced(blocks)


def _columns(head: Sequence[b.Line], rows: Sequence[Sequence[b.Line]]) -> Iterator[Text]:
    """One line a row however narrow the terminal, and headings that take no column's width."""
    lines = [[text_of(cell) for cell in row] for row in filter(None, (tuple(map(b.Quiet, head)), *rows))]
    widths = [
        max(cell.cell_len for cell in column)
        for column in zip(*(x for x in lines if len(x) > 1), strict=True)
    ]
    for cells in lines:
        if len(cells) == 1:
            yield _Verbatim.assemble(*cells, style="bold")
            continue
        line = _Verbatim()
        for cell, width in zip(cells, widths, strict=True):
            line.append(cell).append(" " * (width + 2 - cell.cell_len))
        line.rstrip()
        yield line


def _grid(rows: Sequence[Sequence[b.Line]], gap: int = 2) -> Table:
    grid = Table.grid(padding=(0, gap, 0, 0))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*map(text_of, row))
    return grid


def _table(head: Sequence[b.Line], rows: Sequence[Sequence[b.Line]]) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD, show_header=bool(head), show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    width = max(map(len, (head, *rows)))
    for title in head or [""] * width:
        table.add_column(text_of(title), header_style="dim", overflow="fold")
    for row in rows:
        table.add_row(*(text_of(b.Strong(cell) if len(row) == 1 < width else cell) for cell in row))
    return table
