"""Writing a report in the format that its file name asks for."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from verify.files import write_whole
from verify.report import html, markdown
from verify.report.blocks import Block


def as_json(data: Any) -> str:
    return json.dumps(data, allow_nan=False)


def save(path: Path, title: str, blocks: Callable[[], Sequence[Block]], data: Callable[[], Any]) -> None:
    """Only one of `blocks` and `data` is called."""
    match path.suffix.lower():
        case ".json":
            text = as_json(data()) + "\n"
        case ".md" | ".markdown":
            text = markdown.page(title, blocks())
        case _:
            text = html.page(title, blocks())
    # A file's name can hold bytes that are no text, and the title may quote it.
    write_whole(path, text.encode("utf-8", "replace"))
