"""What the reading of an argument hands to the checker."""

from dataclasses import dataclass
from enum import StrEnum

from theorems.language import Term
from verify.reading.argument.context import Context, Premise
from verify.reading.argument.showing import Names, in_own_names
from verify.reading.documents.located import Line, Spot


class Role(StrEnum):
    ASSERTION = "assertion"
    DEFINITION = "definition"
    HYPOTHESIS = "hypothesis"
    FIXING = "fixing"
    GOAL = "goal"
    CONDITION = "condition"
    MENTION = "mention"
    UNREAD = "not read"


@dataclass(frozen=True)
class Problem:
    """Why a formula was not understood, and what to write."""

    spot: Spot
    cause: str
    hint: str = ""


@dataclass(frozen=True)
class Rival:
    """Another plausible reading. If it holds, the step is undecided, or with `settles` it holds too."""

    statement: Term
    context: Context
    advice: str
    settles: bool = False


@dataclass(frozen=True)
class Test:
    """How a relation is judged.

    Attributes:
        doubts: Reasons why a counterexample might not be one to what the author meant.
        unsure: Why the relation may not have been meant as an assertion at all.
        tentative: If it fails, it is a hypothesis that its author did not state as one.
        is_value: It gives a quantity a number, as an example whose data are in words would.
        premise: The relation as later steps may rest on it.
    """

    statement: Term
    context: Context
    premise: Premise
    rivals: tuple[Rival, ...] = ()
    doubts: tuple[str, ...] = ()
    unsure: str = ""
    tentative: bool = False
    is_value: bool = False


@dataclass(frozen=True)
class Item:
    """One relation, or one hypothesis in words. An assertion with no `test` has a `problem` or a `note`."""

    spot: Spot
    source: str
    role: Role
    inline: bool = True
    understood: Term | None = None
    note: str = ""
    problem: Problem | None = None
    test: Test | None = None
    # A goal that asks for a value, and so is judged with the answer in force.
    is_task: bool = False
    names: Names = ()

    def shown(self, term: Term) -> Term:
        return in_own_names(term, self.names)

    @property
    def is_step(self) -> bool:
        return self.role is Role.ASSERTION or (self.role is Role.CONDITION and self.test is not None)


@dataclass(frozen=True)
class Argument:
    """One claim of a document. `guessed` is true where nothing named the setting."""

    title: str
    setting: str
    guessed: bool
    labels: tuple[str, ...] = ()
    items: tuple[Item, ...] = ()
    inherited: tuple[Premise, ...] = ()
    page: tuple[Line, ...] = ()
