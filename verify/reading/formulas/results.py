"""What reading a formula gives."""

from dataclasses import dataclass
from enum import Enum, auto

from theorems.language import Term, Variable
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.scope import Scope


class Form(Enum):
    STATEMENT = auto()
    DECLARATION = auto()
    DEFINITION = auto()
    APPROXIMATION = auto()
    QUALITATIVE = auto()
    UNREADABLE = auto()


@dataclass(frozen=True)
class Relation:
    """One relation sign and its two sides. Positions are offsets into the formula's text.

    Attributes:
        at: Where the sign is.
        chain: The same number for all links of one chain.
        statement: What it says, with free indices left free. A declaration's is to be assumed.
        for_all: The variables that a quantifier in the formula names.
        given: Conditions under which this relation alone is claimed.
        level: The probability that it is claimed with, if the formula gives one.
        alternatives: Other plausible readings of `statement`.
        remark: Words after it that may change what it claims.
        names: The names that it declares or defines, in LaTeX.
        decimals: How many places the right side has, if it is just a decimal.
    """

    form: Form
    at: int = 0
    start: int = 0
    end: int = 0
    sign: str = ""
    chain: int = 0
    statement: Term | None = None
    left: Term | None = None
    right: Term | None = None
    for_all: tuple[Variable, ...] = ()
    given: tuple[Term, ...] = ()
    level: Term | None = None
    alternatives: tuple[Term, ...] = ()
    remark: str = ""
    names: tuple[str, ...] = ()
    decimals: int | None = None
    problem: Unreadable | None = None


@dataclass(frozen=True)
class Reading:
    """The relations in reading order, and the scope after them."""

    scope: Scope
    relations: tuple[Relation, ...]
