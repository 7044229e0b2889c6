"""Why a formula was not read, where, and what to write instead."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from theorems.language import IllTyped

DEEPEST_NESTING = 100
LONGEST_FORMULA = 200_000
LONGEST_ROW = 4_000
LARGEST_TERM = 20_000
MOST_DIGITS = 1_000


class Span(Protocol):
    """Offsets into the formula's text."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Unreadable(Exception):
    """`unknown` is the name that lacks a declaration, if that is the cause."""

    def __init__(self, cause: str, where: Span | None = None, hint: str = "", unknown: str = "") -> None:
        super().__init__(cause)
        self.cause, self.hint, self.unknown = cause, hint, unknown
        self.is_placed = where is not None
        self.start, self.end = (where.start, where.end) if where else (0, 0)

    def place(self, where: Span) -> "Unreadable":
        """Point at `where`, unless a narrower place is known already."""
        if not self.is_placed:
            self.start, self.end, self.is_placed = where.start, where.end, True
        return self


class Qualitative(Unreadable):
    """It has a meaning, but none that one instance could refute."""


class PastLimit(Unreadable):
    """No other reading of the same text would be any smaller."""


def too_long(where: Span) -> PastLimit:
    cause = f"this row is past the limit of {LONGEST_ROW:,} symbols"
    return PastLimit(cause, where, "break it into rows, or give a part of it a name")


def too_deep(where: Span | None = None) -> PastLimit:
    cause = f"the formula is nested past the limit of {DEEPEST_NESTING} levels"
    return PastLimit(cause, where, "give a part of it a name, with :=")


# Each level of nesting takes a dozen calls, and Python's own limit is 1,000.
_CALLS = 6000


@contextmanager
def guarded(where: Span) -> Iterator[None]:
    """Whatever goes wrong inside is an `Unreadable` with a place."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _CALLS))
    try:
        yield
    except RecursionError:
        raise too_deep(where) from None
    except IllTyped as problem:
        raise Unreadable(str(problem), where) from None
    except Unreadable as problem:
        raise problem.place(where) from None
    finally:
        sys.setrecursionlimit(limit)
