"""A file's own theorems as entries like the catalogue's, so that they get the same audit."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from theorems.claim import Assumption, Claim
from theorems.entry import Result
from verify.checking.running import Source
from verify.reading.argument.items import Argument, Item, Role
from verify.reading.documents.files import read_file
from verify.reading.errors import Refusal


def theorems_in(path: Path, label: str = "", setting: str = "") -> list[Result]:
    """One for each claim of the file, or for the claim with this label or title. Raises `Refusal`."""
    arguments = Source(str(path), partial(read_file, path), path).arguments(setting, label)
    found = [_result(each, path, number) for number, each in enumerate(arguments, 1) if _conclusions(each)]
    if not found:
        unread = next((item.problem for each in arguments for item in each.items if item.problem), None)
        raise Refusal(f"{unread.spot}: {unread.cause}" if unread else "states no conclusion to audit")
    return found


def _conclusions(argument: Argument) -> list[Item]:
    """The statement, if there is one apart from its proof."""
    tested = [each for each in argument.items if each.test and not each.test.tentative]
    return (
        [each for each in tested if each.role is Role.GOAL]
        or [each for each in tested if not each.inline]
        or tested
    )


def _result(argument: Argument, path: Path, number: int) -> Result:
    conclusions = _conclusions(argument)
    last = argument.items.index(conclusions[-1])
    stated = [each for each in argument.items[:last] if each.test and each.test.tentative]
    for item in argument.items[: last + 1]:
        if item.problem and not item.inline:
            raise Refusal(f"{item.problem.spot}: {item.problem.cause}")
    for item in conclusions:
        if item.test and item.test.doubts:
            raise Refusal(f"{item.spot}: {item.test.doubts[0]}")
    name = argument.labels[0] if argument.labels else f"{path.stem}-{number}"
    source = f"{path}:{conclusions[0].spot.line.number}"
    return Result(name, argument.title, "", source, "", tuple(_parts(conclusions, stated)))


def _parts(conclusions: list[Item], stated: list[Item]) -> Iterator[Claim]:
    for position, item in enumerate(conclusions, 1):
        assert item.test
        context = item.test.context.assuming(*(each.test.premise for each in stated if each.test))
        claim = context.claim(item.test.statement)
        places = {str(each.term): each.where for each in context.premises}
        named = [
            Assumption(each.name, *each.conditions, words=f"Stated at {places[each.name]}.")
            if each.name in places
            else each
            for each in claim.assumptions
        ]
        yield replace(claim, name=f"step {position}, {item.spot}", assumptions=tuple(named))
