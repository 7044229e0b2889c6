"""What a term is: a number, a truth value or an index, perhaps one for each state, perhaps random."""

from dataclasses import dataclass, replace
from enum import StrEnum


class IllTyped(TypeError):
    """A formula that has no meaning, such as a vector added to a matrix."""


class Kind(StrEnum):
    REAL = "number"
    INTEGER = "integer"
    TRUTH = "statement"


@dataclass(frozen=True)
class IndexSet:
    """A finite set whose size is the variable called `size`, numbered upwards from `first`."""

    name: str
    size: str
    first: int = 0
    latex: str = ""


@dataclass(frozen=True)
class Type:
    """One value of `kind` for each combination of `axes`. An index is an integer `within` a set."""

    kind: Kind = Kind.REAL
    axes: tuple[IndexSet, ...] = ()
    random: bool = False
    within: IndexSet | None = None

    @property
    def rank(self) -> int:
        return len(self.axes)

    @property
    def is_square(self) -> bool:
        return self.rank == 2 and self.axes[0] == self.axes[1]

    def over(self, *axes: IndexSet) -> "Type":
        return replace(self, axes=axes)

    def accepts(self, other: "Type") -> bool:
        """Whether a value of type `other` may stand where this type is expected."""
        widens = (self.kind, other.kind) == (Kind.REAL, Kind.INTEGER)
        same_set = None in (self.within, other.within) or self.within == other.within
        return self.axes == other.axes and (self.kind == other.kind or widens) and same_set

    def __str__(self) -> str:
        if self.axes:
            shape = "a vector" if self.rank == 1 else "a matrix" if self.is_square else "a table"
            return f"{shape} over {' and '.join(axis.name for axis in self.axes)}"
        if self.within:
            return f"one of the {self.within.name}"
        return "an integer" if self.kind is Kind.INTEGER else f"a {self.kind}"


REAL = Type()
INTEGER = Type(Kind.INTEGER)
TRUTH = Type(Kind.TRUTH)
