"""What a check found, as frozen data."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from theorems.language import Term
from verify.findings import Finding, Instance
from verify.reading.argument.items import Argument, Item, Role

UNSTATED = "it does not always hold, so it is taken as an unstated hypothesis"


class Outcome(StrEnum):
    """The judge's verdicts, and `unreadable`. The worst comes first."""

    REFUTED = "refuted"
    UNREADABLE = "unreadable"
    UNDECIDED = "undecided"
    HELD = "held"
    PROVED = "proved"

    @property
    def stands(self) -> bool:
        return self in (Outcome.HELD, Outcome.PROVED)

    @staticmethod
    def worst(outcomes: Iterable["Outcome"]) -> "Outcome":
        return min(outcomes, key=list(Outcome).index, default=Outcome.UNDECIDED)


@dataclass(frozen=True)
class Repair:
    """A small change under which the step held, on `instances` instances."""

    change: str
    statement: Term
    instances: int


@dataclass(frozen=True)
class Checked:
    """One relation. `verdict` is None where its role calls for none.

    Attributes:
        carried_from: The earlier wrong step that this one follows from rightly.
        values: The main subterms, worked out on the counterexample.
    """

    item: Item
    verdict: Outcome | None = None
    reason: str = ""
    finding: Finding | None = None
    carried_from: Item | None = None
    values: tuple[tuple[Term, str], ...] = ()
    repair: Repair | None = None

    @property
    def line(self) -> int:
        return self.item.spot.line.number

    @property
    def counterexample(self) -> Instance | None:
        return self.finding.counterexample if self.finding and self.verdict is Outcome.REFUTED else None


@dataclass(frozen=True)
class CheckedClaim:
    argument: Argument
    relations: tuple[Checked, ...]

    @property
    def steps(self) -> list[Checked]:
        return [each for each in self.relations if each.item.is_step]

    @property
    def goals(self) -> list[Checked]:
        return [each for each in self.relations if each.item.role is Role.GOAL]

    @property
    def unread(self) -> list[Checked]:
        return [each for each in self.relations if each.item.role is Role.UNREAD]

    @property
    def unstated(self) -> list[Checked]:
        """Relations that were asserted or given as reasons, that can fail, and that were then assumed."""
        return [
            each for each in self.relations if each.item.role is Role.HYPOTHESIS and each.reason == UNSTATED
        ]

    @property
    def verdict(self) -> Outcome:
        """That of the worst step. Sound steps towards a false goal leave the claim undecided.

        A claim is proved only if all of it was checked, in a setting that its author named.
        """
        verdicts = [each.verdict for each in self.steps if each.verdict]
        if verdicts and (self.unread or self.unstated or self.argument.guessed):
            verdicts.append(Outcome.HELD)
        is_astray = any(each.verdict is Outcome.REFUTED for each in self.goals)
        return Outcome.worst([*verdicts, *[Outcome.UNDECIDED] * is_astray])

    @property
    def reached(self) -> bool:
        """Whether every step holds, and every goal holds and is where a step or a chain of them ends."""
        ends = [each.item.understood for each in self.relations if each.item.role is not Role.GOAL]
        sides = {side for end in ends if end is not None for side in end.args}
        return self.verdict.stands and all(
            goal.verdict in (Outcome.HELD, Outcome.PROVED)
            and goal.item.understood is not None
            and (goal.item.is_task or sides.issuperset(goal.item.understood.args))
            for goal in self.goals
        )

    @property
    def checked(self) -> int:
        return sum(each.finding is not None for each in self.relations)

    @property
    def checkable(self) -> int:
        """All but the definitions, the stated hypotheses and what was only mentioned."""
        return len(self.steps) + len(self.goals) + len(self.unread) + len(self.unstated)


@dataclass(frozen=True)
class CheckedFile:
    """`error` says why it was not read."""

    path: str
    claims: tuple[CheckedClaim, ...] = ()
    error: str = ""

    @property
    def verdict(self) -> Outcome:
        return Outcome.UNREADABLE if self.error else Outcome.worst(each.verdict for each in self.claims)


def exit_status(files: Iterable[CheckedFile]) -> int:
    worst = Outcome.worst(each.verdict for each in files)
    return 0 if worst.stands else 1 if worst is Outcome.REFUTED else 2
