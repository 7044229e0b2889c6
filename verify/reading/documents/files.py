"""The lines of a file, or of a notebook's Markdown cells."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from verify.reading.documents.located import Line
from verify.reading.errors import MOST_BYTES, MOST_NOTEBOOK_BYTES, Refusal

FORMATS = {
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd"), "markdown"),
    **dict.fromkeys((".tex", ".latex", ".ltx"), "latex"),
    ".ipynb": "notebook",
    ".txt": "plain",
}
_LINE_END = re.compile(r"\r\n|\r|\n")


def files_in(path: Path) -> list[Path]:
    """A folder's homework files, but for hidden ones such as Jupyter's checkpoints."""
    found = (each for each in path.rglob("*") if each.suffix.lower() in FORMATS and each.is_file())
    return sorted(each for each in found if not any(p.startswith(".") for p in each.relative_to(path).parts))


def read_file(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            is_notebook = FORMATS.get(path.suffix.lower()) == "notebook"
            return read_stream(stream, MOST_NOTEBOOK_BYTES if is_notebook else MOST_BYTES)
    except OSError as error:
        raise Refusal(f"cannot be opened: {error.strerror}") from None


def read_stream(stream: BinaryIO, most: int = MOST_BYTES) -> str:
    data = stream.read(most + 1)
    if len(data) > most:
        raise Refusal(f"is larger than the limit of {most // 10**6} MB for a file")
    advice = "give the .tex, .md, .ipynb or .txt source, saved as UTF-8"
    if b"\0" in data:
        raise Refusal(f"is binary, or in the UTF-16 encoding: {advice}")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(f"is binary, or line {line} is not in the UTF-8 encoding: {advice}") from None


def format_of(name: str, content: str) -> str:
    """By the suffix, or else by what the text holds. Markdown whose maths has no delimiters is plain text."""
    if known := FORMATS.get(Path(name).suffix.lower()):
        is_bare = known == "markdown" and not re.search(r"\$|\\[\[(]|\\begin|```math", content)
        return "plain" if is_bare else known
    if re.match(r'\s*\{\s*"', content):
        return "notebook"
    if re.search(
        r"\\(documentclass|(sub)*section\b|begin\{(document|proof|lemma|theorem)\})|^% *\w+:", content
    ):
        return "latex"
    return "markdown" if "$$" in content else "plain"


def lines_of(content: str, path: str) -> Iterator[Line]:
    return (Line(path, number, text) for number, text in enumerate(_LINE_END.split(content), 1))


def notebook_lines(content: str, path: str) -> Iterator[Line]:
    number, cursor = 1, 0
    for position, cell in enumerate(_cells(content), 1):
        if cell.get("cell_type") != "markdown":
            continue
        source = cell.get("source", "")
        pieces = source if isinstance(source, list) else [source]
        if not all(isinstance(piece, str) for piece in pieces):
            raise Refusal(f"is not a notebook: the source of cell {position} is not text")
        within, pending = 1, ""
        for piece in pieces:
            # Jupyter stores each line of a cell as a string on a line of the file.
            stored = content.find(json.dumps(piece, ensure_ascii=False), cursor, cursor + MOST_BYTES)
            if stored >= 0:
                number, cursor = number + content.count("\n", cursor, stored), stored + 1
            *whole, pending = _LINE_END.split(pending + piece.encode(errors="replace").decode())
            for text in whole:
                yield Line(path, number, text, (position, within))
                within += 1
        yield Line(path, number, pending, (position, within))
        yield Line(path, number, "", (position, within))


def _cells(content: str) -> list[dict[str, Any]]:
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"is not a whole notebook, since its JSON is broken: {error}") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise Refusal("is not a notebook of format 4: it has no list of cells")
    return cells
