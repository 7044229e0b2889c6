"""An assignment as it is stored, and the dealing of its problems."""

import hmac
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from verify.course.bank import AUDIT, DERIVATION, Problem
from verify.course.errors import CourseError
from verify.course.roster import Roster, Student
from verify.course.statements import Statement

# Format 1 had no derivations.
FORMAT, _READABLE = 2, (1, 2)
FILE = "assignment.json"
_DEALS, _TOLERANCE = 30, 0.05


@dataclass(frozen=True)
class Rules:
    """
    Attributes:
        points: For the whole sheet. `free_text` of them go to the answers in words.
        true: How many of a sheet's `problems` are intact claims to audit.
        factor: How many times as weak as the intact bound a repair may be, for full marks.
        column: The roster's column that takes the marks.
        derivations: How many are goals to derive.
    """

    title: str
    problems: int
    true: int
    points: float
    free_text: float
    factor: float
    column: str
    derivations: int = 0

    @property
    def flawed(self) -> int:
        return self.problems - self.true - self.derivations


@dataclass(frozen=True)
class Assignment:
    """`sheets` has the ids of each student's problems. Without `secret`, nobody can deal them again."""

    rules: Rules
    secret: str
    bank: Mapping[str, Problem]
    roster_text: str
    sheets: Mapping[str, Sequence[str]]

    @cached_property
    def roster(self) -> Roster:
        return Roster.of(self.roster_text, "the stored roster")

    @property
    def students(self) -> list[Student]:
        return list(self.roster.students.values())

    def problems_of(self, student: Student) -> list[Problem]:
        return [self.bank[each] for each in self.sheets[student.id]]

    def _signed(self, text: str) -> str:
        return hmac.new(self.secret.encode(), text.encode(), "sha256").hexdigest()

    def code_of(self, student: Student) -> str:
        """It tells one sheet from another, and from the same student's in another assignment."""
        return self._signed(f"sheet {student.id} {' '.join(self.sheets[student.id])}")[:10]

    def dealt(self) -> "Assignment":
        """With a sheet for each student who has none: if it can be, a new one of the usual difficulty."""
        sheets = dict(self.sheets)
        taken = {frozenset(each) for each in sheets.values()}
        bands = _bands(list(self.bank.values()), self.rules)
        usual = sum(mean(each.difficulty for each in band) for band in bands)

        def unfitness(hand: list[str]) -> tuple[bool, float]:
            excess = abs(sum(self.bank[each].difficulty for each in hand) - usual)
            return frozenset(hand) in taken, max(excess, _TOLERANCE * usual)

        for student in (each for each in self.students if each.id not in sheets):
            rng = Random(self._signed(f"deal {student.id}"))
            hands = [hand for _ in range(_DEALS) if (hand := _hand(bands, rng))]
            if not hands:
                raise _too_few(list(self.bank.values()), self.rules)
            hand = min(hands, key=unfitness)
            taken.add(frozenset(hand))
            sheets[student.id] = rng.sample(hand, len(hand))
        return replace(self, sheets=sheets)

    def as_json(self) -> bytes:
        data = {
            "format": FORMAT,
            "rules": asdict(self.rules),
            "secret": self.secret,
            "roster": self.roster_text,
            "sheets": self.sheets,
            "problems": {name: asdict(each) for name, each in self.bank.items()},
        }
        return f"{json.dumps(data, indent=1, ensure_ascii=False)}\n".encode()


def load(folder: Path) -> Assignment:
    path = folder / FILE
    if not path.is_file():
        raise CourseError(f"{folder} is not a folder that `assign` made: it has no {FILE}.")
    try:
        data = json.loads(path.read_bytes())
        if data["format"] not in _READABLE:
            found = f"{path} has format {data['format']}, and this rl-verify reads up to {FORMAT}"
            raise CourseError(f"{found}: use the version that made it, or a later one.")
        bank = {name: _problem(each) for name, each in data["problems"].items()}
        assignment = Assignment(Rules(**data["rules"]), data["secret"], bank, data["roster"], data["sheets"])
        dealt = [problem for each in assignment.students for problem in assignment.problems_of(each)]
        # Whatever cannot be read must show now, and not halfway through the class.
        _ = [(each.shown.claim, each.intact.claim) for each in dealt]
    except CourseError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is damaged ({type(error).__name__}: {error}).") from None
    return assignment


def _problem(data: dict[str, Any]) -> Problem:
    def frozen(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: tuple(x) if isinstance(x, list) else x for name, x in fields.items()}

    statements = {name: Statement(**frozen(data[name])) for name in ("shown", "intact")}
    fields: dict[str, Any] = {**data, **statements, "checklist": frozen(data["checklist"])}
    return Problem(**fields)


def _bands(bank: Sequence[Problem], rules: Rules) -> list[list[Problem]]:
    """A sheet takes one problem from each band, and a band holds problems of like difficulty."""
    flawed = [each for each in bank if each.flaw]
    intact = [each for each in bank if not each.flaw and each.kind == AUDIT]
    goals = [each for each in bank if each.kind == DERIVATION]
    # A statement that is never seen flawed would be known to be true by its look.
    twofold = [each for each in intact if any(each.intact == other.intact for other in flawed)]
    intact = twofold if len(twofold) >= rules.problems else intact
    wanted = ((flawed, rules.flawed), (intact, rules.true), (goals, rules.derivations))
    if any(len(kind) < count for kind, count in wanted):
        raise _too_few(bank, rules)
    bands = []
    for kind, count in wanted:
        ranked = sorted(kind, key=lambda each: each.difficulty)
        bands += [ranked[len(kind) * at // count : len(kind) * (at + 1) // count] for at in range(count)]
    return bands


def _hand(bands: Sequence[Sequence[Problem]], rng: Random) -> list[str]:
    """Two forms of one statement would answer each other. Two statements of one result are a last resort."""
    hand: list[Problem] = []
    for band in rng.sample(bands, len(bands)):
        allowed = [x for x in band if all(x.intact.conclusion != other.intact.conclusion for other in hand)]
        if not allowed:
            return []
        fresh = [x for x in allowed if all(x.theorem != other.theorem for other in hand)] or allowed
        theorem = rng.choice(sorted({each.theorem for each in fresh}))
        hand.append(rng.choice([each for each in fresh if each.theorem == theorem]))
    return [each.id for each in hand]


def _too_few(bank: Sequence[Problem], rules: Rules) -> CourseError:
    if (goals := sum(each.kind == DERIVATION for each in bank)) < rules.derivations:
        return CourseError(f"a sheet needs {rules.derivations} derivations, but there are only {goals}.")
    statements, flawed = {x.intact for x in bank}, {x.intact for x in bank if x.flaw}
    return CourseError(
        f"a sheet needs {rules.problems} statements, {rules.flawed} of them flawed, but these "
        f"results give {len(statements)} that a handout can show, and {len(flawed)} with a flaw that can be "
        "found by hand. Name more results, or lower --problems."
    )
