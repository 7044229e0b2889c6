"""A bandit's arms, and what a record of its play keeps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from theorems.claim import Claim
from theorems.language import Equal, Kind, Term, Type, Variable
from theorems.language.binders import Binder, Reduce
from theorems.vocabulary.bandits import chances, chosen, offered, pulls_after, received, values
from theorems.vocabulary.common import Arms, K, Rounds, T
from theorems.vocabulary.probability import Atoms
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.base import Experiment, law_in_words, own_conditions, unfolded
from verify.experiments.laws import Laws
from verify.experiments.tallies import Tally

_moves = Variable("counts", Type(Kind.INTEGER, (Arms, Atoms), random=True))


@dataclass(frozen=True)
class Clock:
    """The one round up to which a claim's sums run: `last`, which `pinned` makes equal to T - `lag`."""

    last: Term = T
    lag: int = 0
    pinned: tuple[Term, ...] = ()

    @staticmethod
    def candidates(claim: Claim) -> list["Clock"]:
        free = (v for v in claim.variables if v.type.within == Rounds and not v.type.random)
        rounds = [t for t in free if not _ends_a_fold_while_bound(t, claim)]
        ends: list[tuple[Term, tuple[Term, ...]]] = [(T, ()), *((t, (Equal(t, T),)) for t in rounds)]
        return [Clock(end - 1 if lag else end, lag, pinned) for end, pinned in ends for lag in (0, 1)]


def _ends_a_fold_while_bound(t: Variable, claim: Claim) -> bool:
    """In Σ_t N_t(a), the letter of a free round stands for other rounds."""
    parts = (x for term in (claim.conclusion, *own_conditions(claim)) for x in unfolded(term))
    scopes = (term for x in parts if isinstance(x, Binder) and t in x.bound for term in x.inside)
    return any(
        isinstance(x, Reduce) and t in x.outside[1].variables for term in scopes for x in unfolded(term)
    )


class Bandit(Experiment):
    """Finite-valued arms. A move is an arm and which of its values it paid.

    With a `clock`, a record counts each move. With none, it lists the move of each round.
    """

    def __init__(self, laws: Laws, clock: Clock | None) -> None:
        self.clock, self.conditions = clock, laws.conditions
        self.support = {offered: laws.support, received: laws.support}
        self.identical, self.supplies = (offered,), (chosen, received)
        if clock:
            self._pulls = pulls_after(chosen, clock.last)
            self._tally = Tally(
                Rounds, clock.last, _moves, {chosen: lambda a, j: a, received: lambda a, j: values[a, j]}
            )
            self.supplies = (_moves, self._pulls)
            self.conditions += (*clock.pinned, *[clock.lag < T] * clock.lag)

    def restate(self, term: Term) -> Term:
        return self._tally.restate(term) if self.clock else term

    def rounds(self, sizes: Sizes) -> int:
        """How many are played."""
        return sizes[T.name] - (self.clock.lag if self.clock else 0)

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        atoms = batch.sizes[Atoms.size]
        if self.clock:
            counts = records.reshape(*records.shape[:2], -1, atoms)
            return {_moves: numbers.integers(counts), self._pulls: numbers.integers(counts.sum(axis=-1))}
        paid = np.take_along_axis(batch.values[values].reshape(batch.count, 1, -1), records, -1)
        return {chosen: numbers.integers(records // atoms + 1), received: paid}

    def extremes(self, batch: Batch) -> Mapping[Term, tuple[Any, Any]]:
        paid = batch.values[values]
        return {chosen: (1, batch.sizes[K.name]), received: (paid.min(), paid.max())}

    def story(self, batch: Batch) -> list[str]:
        laws = map(law_in_words, batch.values[values][0], batch.values[chances][0])
        return [f"The reward of arm {position} is {law}." for position, law in enumerate(laws, 1)]
