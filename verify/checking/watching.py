"""Waiting for a save."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from verify.reading.documents.files import files_in

_SECONDS_BETWEEN_LOOKS = 0.3


def saves(paths: Sequence[Path]) -> Iterator[None]:
    """Yields at once, and again whenever one of the files has changed."""
    seen = None
    while True:
        if (now := _stamps(paths)) != seen:
            seen = now
            yield
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _stamps(paths: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for path in paths:
        # A LaTeX file may include its neighbours.
        beside = (
            [*path.parent.glob("*.tex"), *path.parent.glob("*/*.tex")]
            if path.suffix.lower() == ".tex"
            else []
        )
        for each in files_in(path) if path.is_dir() else [path, *beside]:
            # Editors save by deleting and renaming, so a file can be gone for a moment.
            with suppress(OSError):
                status = each.stat()
                stamps[each] = (status.st_mtime_ns, status.st_size)
    return stamps
