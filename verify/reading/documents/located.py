"""Text that remembers where each of its characters was typed, through macros and included files."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Line:
    """A line as its author sees it. In a notebook, `number` counts in the file and `cell` in Jupyter."""

    path: str
    number: int
    text: str
    cell: tuple[int, int] | None = None


@dataclass(frozen=True)
class Spot:
    line: Line
    column: int
    origin: int

    def __str__(self) -> str:
        if self.line.cell:
            return "cell {}, line {}".format(*self.line.cell)
        return f"line {self.line.number}"


@dataclass(frozen=True)
class Text:
    """`origins` has a position in `Sources` for each character."""

    chars: str
    origins: "array[int]"

    def __getitem__(self, part: slice) -> "Text":
        return Text(self.chars[part], self.origins[part])

    def __len__(self) -> int:
        return len(self.chars)

    def origin(self, offset: int) -> int:
        return self.origins[max(0, min(offset, len(self) - 1))]

    def standing_for(self, offset: int, chars: str) -> "Text":
        """New characters, all placed where the one at `offset` is."""
        return Text(chars, array("i", [self.origin(offset)]) * len(chars))

    def stripped(self) -> "Text":
        return self[len(self) - len(self.chars.lstrip()) : len(self.chars.rstrip())]

    def replacing(
        self, pattern: re.Pattern[str], by: "str | Callable[[re.Match[str]], str | Text]"
    ) -> "Text":
        parts, done = [], 0
        for match in pattern.finditer(self.chars):
            new = by if isinstance(by, str) else by(match)
            if new != match[0]:
                placed = self.standing_for(match.start(), new) if isinstance(new, str) else new
                parts += [self[done : match.start()], placed]
                done = match.end()
        return joined([*parts, self[done:]]) if parts else self


def joined(parts: Iterable[Text]) -> Text:
    chars, origins = [], array("i")
    for part in parts:
        chars.append(part.chars)
        origins += part.origins
    return Text("".join(chars), origins)


@dataclass
class Sources:
    """All the lines of one document, end to end."""

    lines: list[Line] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    size: int = 0

    def add(self, lines: Iterable[Line]) -> Text:
        first, chars = self.size, []
        for line in lines:
            self.lines.append(line)
            self.starts.append(self.size)
            self.size += len(line.text) + 1
            chars.append(line.text + "\n")
        return Text("".join(chars), array("i", range(first, self.size)))

    def between(self, spots: Sequence[Spot]) -> tuple[Line, ...]:
        """The lines from the first of these spots to the last, in the file that the last is in."""
        own = [bisect_right(self.starts, x.origin) for x in spots if x.line.path == spots[-1].line.path]
        return tuple(self.lines[min(own) - 1 : max(own)]) if own else ()

    def spot(self, origin: int) -> Spot:
        position = bisect_right(self.starts, origin) - 1
        return Spot(self.lines[position], origin - self.starts[position] + 1, origin)


_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def group_end(chars: str, start: int) -> int | None:
    """The offset just past the brace that closes the one at `start`."""
    depth = 0
    for match in _BRACE.finditer(chars, start):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if not depth:
            return match.end()
    return None
