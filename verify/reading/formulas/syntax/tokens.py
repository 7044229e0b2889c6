"""The pieces of a formula. Each has one text, however it was spelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto


class Sort(Enum):
    NUMBER = auto()
    NAME = auto()  # x, \gamma, \mathcal{S}, \log, \sum
    SIGN = auto()  # <=, in, :=
    ARROW = auto()  # =>, <=>
    MARK = auto()  # + - * / ! ' , : and the like
    KEY = auto()  # for all, and, if
    OPEN = auto()
    CLOSE = auto()
    BAR = auto()
    SCRIPT = auto()  # ^ or _, with its argument
    BUILD = auto()  # \frac, \sqrt, \binom or cases, with its arguments
    GROUP = auto()  # a pair of brackets, with what they hold
    DOTS = auto()
    TEXT = auto()
    BREAK = auto()  # \\
    TAB = auto()  # &
    GAP = auto()  # \quad
    ERROR = auto()  # its text is the cause, and `note` the hint


@dataclass(frozen=True)
class Token:
    """`note` is a name's accent, the side that a bar faces, or the bracket that closes a group."""

    sort: Sort
    text: str
    start: int
    end: int
    spaced: bool = False
    args: tuple[tuple["Token", ...], ...] = ()
    note: str = ""

    def is_mark(self, *texts: str) -> bool:
        return self.sort in (Sort.MARK, Sort.KEY) and self.text in texts

    @property
    def is_relation(self) -> bool:
        return self.sort in (Sort.SIGN, Sort.ARROW)

    @property
    def is_operator(self) -> bool:
        return self.is_mark("+", "-", "*", "cdot", "times", "/", "odot", "circ", "cup", "cap", "minus")

    @property
    def starts_operand(self) -> bool:
        return self.sort in (Sort.NUMBER, Sort.NAME, Sort.BUILD, Sort.GROUP, Sort.DOTS, Sort.ERROR)

    @property
    def ends_operand(self) -> bool:
        return self.starts_operand or self.sort in (Sort.SCRIPT, Sort.CLOSE) or self.is_mark("!", "'")


Tokens = Sequence[Token]


@dataclass(frozen=True)
class Stretch:
    start: int
    end: int


def stretch(tokens: Tokens) -> Stretch:
    return Stretch(tokens[0].start, tokens[-1].end)


def split(tokens: Tokens, at: Callable[[Token], bool]) -> tuple[list[list[Token]], list[Token]]:
    """The runs between the tokens that `at` picks, and those tokens."""
    runs: list[list[Token]] = [[]]
    separators = []
    for token in tokens:
        if at(token):
            separators.append(token)
            runs.append([])
        else:
            runs[-1].append(token)
    return runs, separators
