"""A wrong constant can hide a factor of a size: 16 does for S as long as a search stops at 16 states."""

from dataclasses import dataclass, replace

import numpy as np

from theorems.claim import Assumption, Claim
from theorems.language import Number, Variable
from verify.evaluation.numbers import Untestable
from verify.findings import Instance
from verify.problem import problems_of
from verify.search.climbing import Elite, children
from verify.search.evidence import Spot
from verify.search.referee import Referee
from verify.search.sizes import Ladders

_SMALL, _LARGE, _LARGE_CONSTANT = 8, 33, 12
# Between those sizes even √(log S) grows by more.
_GROWTH = 1.2
_BATCH_WORK, _FEWEST, _MOST, _GENERATIONS = 2_000_000, 24, 256, 6


@dataclass(frozen=True)
class Trouble:
    """`failure` refutes the claim. Without one, `doubt` says why it may yet fail."""

    doubt: str = ""
    failure: Instance | None = None


def trouble_at_large_sizes(claim: Claim, seed: int) -> Trouble | None:
    """Each size in turn goes past those of a search, and the claim must come no nearer to failing."""
    names = problems_of(claim)[0].axis_sizes
    sizes = [v for v in claim.variables if v.name in names]
    doubts = []
    for size in sizes:
        try:
            large = _probed(claim, size, _LARGE, seed)
            if large and large.refutation:
                return Trouble(failure=large.refutation[1])
            small = large and _probed(claim, size, _SMALL, seed)
        except Untestable:
            doubts.append(f"it could not be tested with a large {size}")
            continue
        if large and small and _nearness(large) > _GROWTH * _nearness(small):
            doubts.append(f"it comes nearer to failing as {size} grows")
    doubts += [
        f"its constant {each} may stand in for a size"
        for each in claim.conclusion.walk()
        if sizes and isinstance(each, Number) and abs(each.label) >= _LARGE_CONSTANT
    ]
    return Trouble(doubts[0]) if doubts else None


def _nearness(referee: Referee) -> float:
    return max(referee.evidence.tightest.merit, 0) if referee.evidence.tightest else 0


def _probed(claim: Claim, size: Variable, value: int, seed: int) -> Referee | None:
    """A short climb at one size, or None if the assumptions rule that size out. Raises `Untestable`."""
    pinned = replace(
        claim, assumptions=(*claim.assumptions, Assumption("size", size >= value, size <= value))
    )
    if not (ladders := Ladders.within_reach(problems_of(pinned))):
        return None
    rng, for_tests = np.random.default_rng(seed).spawn(2)
    referee = Referee(ladders, rng, for_tests)
    for number, builder in enumerate(referee.builders):
        sizes = ladders[number].small_corners()[-1]
        if builder.problem.is_drawn(sizes):
            continue
        count = max(_FEWEST, min(_MOST, _BATCH_WORK // (builder.problem.cost(sizes) + 1)))
        with np.errstate(all="ignore"):
            batch, elite = builder.draw(rng, sizes, count), None
            for _ in range(_GENERATIONS if builder.free else 1):
                spot = Spot(number, children(builder, elite.spot.batch, count, rng) if elite else batch)
                reading = referee.record(spot)
                if referee.refutes(spot, reading):
                    return referee
                best = Elite.among(spot, np.where(reading.score > 0, -np.inf, reading.score), reading.niches)
                elite = best.with_those_of(elite) if elite else best
    if not referee.evidence.kinds:
        raise Untestable("no instance of that size met the assumptions")
    return referee
