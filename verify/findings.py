"""What was found, as frozen data. Only the command line and the reports turn it into text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from theorems.claim import Assumption, Claim
from theorems.entry import Pitfall, Result
from theorems.language import Term, Variable
from theorems.language.operators import Op
from verify.proof.account import Account


class Verdict(StrEnum):
    """The worst comes first."""

    REFUTED = "refuted"
    UNDECIDED = "undecided"
    HELD = "held"
    PROVED = "proved"

    @property
    def stands(self) -> bool:
        return self in (Verdict.HELD, Verdict.PROVED)

    @staticmethod
    def worst(verdicts: Iterable["Verdict"]) -> "Verdict":
        return min(verdicts, key=list(Verdict).index)


class Status(StrEnum):
    """What became of a result without one assumption."""

    NEEDED = "needed"
    DEFINES = "defines"
    UNNEEDED = "unneeded"
    OPEN = "open"


SIMULATION_ONLY = "simulation only"


class Method(StrEnum):
    EXACT = "exact arithmetic"
    INTERVAL = "interval arithmetic"
    STATISTICAL = "a fresh statistical test"


@dataclass(frozen=True)
class Side:
    """`value` is a fraction, `~` and digits, `[low, high]`, `inf`, `-inf`, `undefined`, `true` or `false`."""

    formula: Term
    value: str
    approximately: float | None
    is_sharp: bool = True


@dataclass(frozen=True)
class Instance:
    """One instance that meets every assumption, with the conclusion worked out on it in exact numbers.

    Attributes:
        values: All that is needed to work it out again, as JSON. `verify.replay` takes it.
        shown: The variables that a reader needs, by their names in `values`. `story` tells the rest.
        holds: None where the conclusion is undefined, or too close to call.
        relation: The part of the conclusion that `left` and `right` are the sides of.
        at: The entry, the indices and the outcome at which they are taken, as (name, value).
    """

    values: Mapping[str, Any]
    shown: tuple[Variable, ...]
    story: tuple[str, ...]
    holds: bool | None
    relation: Term
    left: Side
    right: Side
    at: tuple[tuple[str, str], ...]
    method: Method

    @property
    def is_undefined(self) -> bool:
        return self.holds is None and "undefined" in (self.left.value, self.right.value)

    @property
    def is_too_close(self) -> bool:
        """Balls overlap at every precision. A statistical test that confirms nothing is no such tie."""
        if self.holds is not None or self.is_undefined or self.method is Method.STATISTICAL:
            return False
        # Sides that agree to a thousand digits show that floats were wrong to see a gap between them.
        return not (
            self.relation.label in (Op.LE, Op.GE, Op.EQ) and self.left.is_sharp and self.right.is_sharp
        )

    @property
    def ratio(self) -> float | None:
        """The side claimed smaller over the side claimed larger."""
        small, large = self.left.approximately, self.right.approximately
        if self.relation.label in (Op.GE, Op.GT):
            small, large = large, small
        return small / large if small is not None and large else None


@dataclass(frozen=True)
class TwinCheck:
    """A `numerics` function, or the float engine as a whole, held against the sympy definition."""

    name: str
    quantity: Term
    instances: int
    disagreement: str = ""


@dataclass(frozen=True)
class Finding:
    """The judgement of one claim.

    Attributes:
        instances: How many met the assumptions and gave the conclusion a value; `kinds` divides them up.
        at_risk: How many of those could have failed (the premise true, a probability bound below 1).
        largest: The largest value tried of each size.
        undefined: How many more met the assumptions and gave it none; `undefined_at` is one of them.
        tightness: The largest ratio of the smaller side to the larger, as on the instance `tightest`.
        points: The two sides on a sample of the instances, the one claimed smaller first.
        evidence: `SIMULATION_ONLY` where no instance could have refuted it, and otherwise empty.
    """

    claim: Claim
    verdict: Verdict
    reason: str = ""
    instances: int = 0
    kinds: Mapping[str, int] = field(default_factory=dict)
    at_risk: int = 0
    largest: Mapping[str, int] = field(default_factory=dict)
    counterexample: Instance | None = None
    undefined: int = 0
    undefined_at: Instance | None = None
    tightness: float | None = None
    tightest: Instance | None = None
    points: tuple[tuple[float, float], ...] = ()
    twins: tuple[TwinCheck, ...] = ()
    evidence: str = ""
    proof: Account | None = None


@dataclass(frozen=True)
class AssumptionFinding:
    """`instance` is a counterexample to `part` if it is needed, and leaves `part` undefined if it defines."""

    assumption: Assumption
    status: Status
    reason: str
    instances: int = 0
    part: Claim | None = None
    instance: Instance | None = None


@dataclass(frozen=True)
class ResultFinding:
    result: Result
    parts: tuple[Finding, ...]
    assumptions: tuple[AssumptionFinding, ...]
    near_misses: tuple[Finding, ...]

    @property
    def verdict(self) -> Verdict:
        return Verdict.worst(part.verdict for part in self.parts)

    @property
    def instances(self) -> int:
        return sum(part.instances for part in self.parts)

    @property
    def evidence(self) -> str:
        """A result is no better supported than its weakest part."""
        return max(part.evidence for part in self.parts)

    @property
    def tightness(self) -> float | None:
        return max((part.tightness for part in self.parts if part.tightness is not None), default=None)


@dataclass(frozen=True)
class PitfallFinding:
    pitfall: Pitfall
    finding: Finding


@dataclass(frozen=True)
class Findings:
    """One run over the catalogue, or over part of it."""

    results: tuple[ResultFinding, ...]
    pitfalls: tuple[PitfallFinding, ...]
    seed: int
    effort: str
    axioms: tuple[Finding, ...] = ()

    @property
    def as_expected(self) -> bool:
        """Every result and axiom stood, and every pitfall fell."""
        verdicts = [*(each.verdict for each in self.results), *(each.verdict for each in self.axioms)]
        return all(each.stands for each in verdicts) and all(
            each.finding.verdict is Verdict.REFUTED for each in self.pitfalls
        )
