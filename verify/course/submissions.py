"""Whose files are whose, in a folder or a zip. A zip is read where it is, and never unpacked."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath

from verify.course.errors import CourseError
from verify.course.roster import Student
from verify.reading.documents.files import read_stream
from verify.reading.errors import Refusal

MOST_BYTES = 2_000_000
_MOODLE = re.compile(r"_(\d+)_assignsubmission_")
_CANVAS = re.compile(r".*?_(\d+)_(?:\d+_|text\.html|link\.html)")
_COPY = re.compile(r" ?\(\d+\)$| - Copy$| copy$")


@dataclass(frozen=True)
class File:
    """`read` raises `Refusal`."""

    name: str
    read: Callable[[], str]

    @property
    def is_late(self) -> bool:
        return bool(re.search(r"(^|[_/])LATE_", self.name))

    def text(self) -> str:
        """Canvas and Moodle save an answer that was typed into their page as HTML."""
        try:
            content = self.read()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Refusal(f"cannot be opened: {error}") from None
        if not self.name.lower().endswith((".html", ".htm")):
            return content
        page = _Page()
        page.feed(content)
        return "".join(page.pieces)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.pieces += ["\n"] * bool(re.fullmatch(r"p|br|div|li|pre|tr|h\d", tag))

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)


@contextmanager
def files_at(path: Path) -> Iterator[list[File]]:
    if path.is_dir():
        found = (each for each in path.rglob("*") if not each.is_dir())
        yield _visible([File(each.relative_to(path).as_posix(), partial(on_disk, each)) for each in found])
        return
    if not (path.is_file() and zipfile.is_zipfile(path)):
        raise CourseError(f"{path} is neither a folder nor a whole zip file.")
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise CourseError(f"{path} is a damaged zip file: {error}.") from None
    with archive:
        members = (each for each in archive.infolist() if not each.is_dir())
        yield _visible([File(x.filename.replace("\\", "/"), partial(_in_zip, archive, x)) for x in members])


def _visible(found: Sequence[File]) -> list[File]:
    shown = (x for x in found if not re.search(r"(^|/)(\.[^./]|__MACOSX/)", x.name))
    # A name can hold bytes that are no text.
    named = (File(each.name.encode(errors="replace").decode(), each.read) for each in shown)
    return sorted(named, key=lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(20), each.name))


def on_disk(path: Path) -> str:
    # A link could lead to the key, and a pipe or a device need never end.
    if path.is_symlink() or not path.is_file():
        raise Refusal("is a link, a pipe or a device, and not a file")
    with path.open("rb") as stream:
        return read_stream(stream, MOST_BYTES)


def _in_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> str:
    # With other methods, zipfile expands a whole block at once, however large it turns out.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("is compressed by another method than deflate")
    with archive.open(member) as stream:
        return read_stream(stream, MOST_BYTES)  # type: ignore[arg-type]


def by_student(
    found: Sequence[File], students: Sequence[Student]
) -> tuple[dict[str, list[File]], list[File]]:
    """Each student's files, and those that are nobody's."""
    ids = {each.id.casefold(): each.id for each in students}
    owned: dict[str, list[File]] = {each.id: [] for each in students}
    nobodys: list[File] = []
    for file in found:
        owner = next((ids[x] for x in map(str.casefold, _claimed(file.name)) if x in ids), None)
        (owned[owner] if owner else nobodys).append(file)
    return owned, nobodys


def _claimed(name: str) -> list[str]:
    """What the platform put into a name comes before what the student called the file."""
    path = PurePosixPath(name)
    if moodle := _MOODLE.search(name):
        return [moodle[1]]
    if canvas := _CANVAS.match(path.name):
        return [canvas[1], path.stem]
    return [*path.parts[-2:-1], _COPY.sub("", path.stem)]
