"""What a search has seen so far."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from verify.evaluation.batch import Batch
from verify.evaluation.numbers import Array
from verify.findings import Instance
from verify.problem import Problem
from verify.search.violation import Reading

_POINTS_A_BATCH = 12
_WITNESSES, _SUSPECTS = 4, 2


@dataclass(frozen=True)
class Spot:
    """Float instances of one of the claim's problems, and how good the first of them is."""

    problem: int
    batch: Batch
    merit: float = 0.0

    @property
    def size(self) -> int:
        return sum(self.batch.sizes.values())

    def row(self, row: int, merit: float = 0.0) -> "Spot":
        return Spot(self.problem, self.batch.take([row]), merit)


@dataclass
class Evidence:
    """The attributes that a `Finding` also has mean the same there.

    Attributes:
        witnesses: Ordinary instances, on which exact numbers are to bear the floats out.
        suspects: Instances whose sides are the wrong way round, but too small for floats to be trusted.
        unsettled: It failed in floats, and exact numbers could neither confirm nor dismiss that.
    """

    kinds: Counter[str] = field(default_factory=Counter)
    tries: int = 0
    at_risk: int = 0
    undefined: int = 0
    largest: dict[str, int] = field(default_factory=dict)
    points: list[tuple[float, float]] = field(default_factory=list)
    tightest: Spot | None = None
    undefined_at: Spot | None = None
    witnesses: list[Spot] = field(default_factory=list)
    suspects: list[Spot] = field(default_factory=list)
    is_witnessed: bool = False
    unsettled: Instance | None = None

    def record(self, problem: Problem, spot: Spot, reading: Reading) -> None:
        sizes, is_drawn = spot.batch.sizes, problem.is_drawn(spot.batch.sizes)
        judged, undefined = reading.met & reading.defined, np.flatnonzero(reading.met & ~reading.defined)
        self.tries += spot.batch.count
        self.undefined += len(undefined)
        if len(undefined) and not self.undefined_at:
            # With plain numbers, it is least likely that rounding alone took the value away.
            self.undefined_at = spot.row(undefined[_count_of_corners(spot.batch.take(undefined)).argmax()])
        if not judged.any():
            return
        how = "" if not problem.experiment.supplies else ", simulated" if is_drawn else ", enumerated"
        self.kinds[problem.words + how] += int(judged.sum())
        self.at_risk += int(reading.at_risk.sum())
        for name, size in sizes.items():
            self.largest[name] = max(size, self.largest.get(name, size))
        if sum(each.problem == spot.problem for each in self.witnesses) < _WITNESSES:
            rows = np.flatnonzero(judged)
            most_ordinary = rows[_count_of_corners(spot.batch.take(rows)).argmin()]
            self.witnesses += [spot.row(row) for row in dict.fromkeys([most_ordinary, rows[-1]])]
        if not is_drawn:
            self._record_sides(spot, reading, judged)

    def _record_sides(self, spot: Spot, reading: Reading, judged: Array) -> None:
        small, large = reading.small, reading.large
        plotted = np.flatnonzero(judged & np.isfinite(small + large))[:_POINTS_A_BATCH]
        self.points += zip(small[plotted].tolist(), large[plotted].tolist(), strict=True)
        if not np.isnan(reading.ratio).all():
            row = int(np.nanargmax(reading.ratio))
            # A gain no larger than rounding is not worth giving up an earlier, smaller instance for.
            if not self.tightest or reading.ratio[row] > self.tightest.merit + 1e-6:
                self.tightest = spot.row(row, float(reading.ratio[row]))
        if len(self.suspects) < _SUSPECTS:
            # What rounding leaves of a difference is near 1e-16, and a power can be far smaller.
            is_tiny = (np.minimum(small, large) > 0) & (np.maximum(small, large) < 1e-20)
            reversed_sides = judged & is_tiny & (small > large * 1.000001)
            self.suspects += [spot.row(row) for row in np.flatnonzero(reversed_sides)[:1]]


def _count_of_corners(batch: Batch) -> Array:
    """How many of each instance's numbers are whole, and so likely to make it trivial."""
    whole = ((x == np.round(x)).reshape(batch.count, -1).sum(axis=1) for x in batch.values.values())
    return np.asarray(sum(whole, np.zeros(batch.count)))
