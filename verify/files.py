"""Writing files for the user."""

import os
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    """Write all of `data` or nothing: an interrupted run leaves the old file as it was."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/stdout, must not be replaced.
        path.write_bytes(data)
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
