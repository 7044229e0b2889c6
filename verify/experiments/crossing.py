"""The chance that a running mean ever crosses a boundary, by dynamic programming over (m, sum)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from theorems.claim import Claim
from theorems.language import Equal, IndexSet, Kind, Number, Term, Type, Variable, size
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import AVERAGES, Op
from theorems.vocabulary.bandits import chosen, offered, received
from theorems.vocabulary.common import Rounds, Samples, delta, n
from theorems.vocabulary.probability import Atoms
from theorems.vocabulary.samples import X
from verify.evaluation.batch import Batch, Outcomes, Sizes
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.numbers import OPEN, Array, Numbers
from verify.experiments import lattice
from verify.experiments.base import (
    USUAL_LEVELS,
    Experiment,
    Landmark,
    as_laws,
    law_in_words,
    own_conditions,
    unfolded,
)
from verify.experiments.laws import Laws
from verify.experiments.streams import SAMPLE_SIZES
from verify.experiments.tallies import Tally


@dataclass(frozen=True)
class Walk:
    """Draws in an `order`, from one two-valued law. `stand_ins` are as for a `Tally` by that law's cells."""

    laws: Laws
    order: IndexSet
    draws: Variable
    stand_ins: Mapping[Variable, Callable[..., Term]]

    @staticmethod
    def of_samples(laws: Laws) -> "Walk":
        return Walk(laws, Samples, X, {X: lambda j: laws.values[j]})

    @staticmethod
    def of_one_arm(laws: Laws) -> "Walk":
        """Every algorithm plays a bandit with one arm in the same way."""
        return Walk(laws, Rounds, offered, {chosen: lambda a, j: a, received: lambda a, j: laws.values[a, j]})


def crossings(claim: Claim, walk: Walk) -> list[Experiment]:
    """The experiment, if all that is random in the claim is one event about "some" or "all" of the counts."""
    for chance in unfolded(claim.conclusion):
        if chance.label is Op.PROBABILITY and set(claim.variables).issuperset(chance.variables):
            event = chance.args[0].args[0] if chance.args[0].label is Op.NOT else chance.args[0]
            if (along := _along(event, size(walk.order))) is None:
                continue
            found = Crossing(event, along, walk)
            elsewhere = (claim.conclusion, *map(found.on_support, own_conditions(claim)))
            parts = [part for term in elsewhere for part in unfolded(term, [chance])]
            parts += [part for term in along.inside for part in unfolded(term, (), found.tally.restate)]
            is_random = [x for x in parts if isinstance(x, Variable) and x.type.random and x != found.so_far]
            return [] if is_random or any(x.label in AVERAGES for x in unfolded(event)) else [found]
    return []


def _along(event: Term, length: Term) -> Reduce | None:
    """The same event, with its quantifier from 1 to `length` outermost."""
    if not isinstance(event, Reduce):
        return None
    if event.outside == (Number(1), length):
        return event
    inner = _along(event.body, length)
    if inner is None or inner.label is not event.label or event.bound[0] in inner.where.variables:
        return None
    if inner.bound[0] in (*event.bound, *event.variables):
        return None
    return inner.func(*inner.args[:-1], event.func(*event.args[:-1], inner.body))


class Crossing(Experiment):
    """There are three outcomes: the event fails, is undefined, or happens."""

    name = "crossing"
    words = "running means"

    def __init__(self, event: Term, along: Reduce, walk: Walk) -> None:
        self.supplies, self._along, self._laws = (event,), along, walk.laws
        self._length, cells, (count,) = walk.order.size, walk.laws.values.type.axes, along.bound
        self.so_far = Variable("counts", Type(Kind.INTEGER, (walk.order, *cells), random=True))
        self.tally = Tally(walk.order, count, self.so_far[count], walk.stand_ins)
        self.support, self.identical = {walk.draws: walk.laws.support}, (walk.draws,)
        lengths = {axis: 2 if axis == Atoms else 1 for axis in cells}
        self.conditions = (*walk.laws.conditions, *(Equal(size(axis), x) for axis, x in lengths.items()))
        self.ladders = {**{axis.size: (x,) for axis, x in lengths.items()}, self._length: SAMPLE_SIZES}

    def landmarks(self) -> list[Landmark]:
        shape = (len(USUAL_LEVELS), *[1] * (self._laws.values.type.rank - 1), 2)
        coin = {self._laws.values: np.arange(2.0), self._laws.chances: np.full(2, 0.5)}
        given = {v: np.broadcast_to(x, shape) for v, x in coin.items()} | {delta: np.array(USUAL_LEVELS)}
        return [Landmark({self._length: 128}, len(USUAL_LEVELS), given)]

    def outcome_count(self, sizes: Sizes) -> int:
        return 3

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return 14 * sizes[self._length] ** 2

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        horizon, coin = batch.sizes[self._length], as_laws(batch.values[self._laws.chances]).reshape(-1, 2)
        crossed = self._crossed(batch, numbers)
        chances: list[Array] = []
        for stops in (crossed == 1, crossed > 0):
            if not chances or (crossed == OPEN).any():
                weights, ends = lattice.endings(coin, stops, horizon, numbers)
                chance = (weights * numbers.integers(np.take_along_axis(stops, ends, axis=1))).sum(axis=1)
            chances.append(chance)
        surely, perhaps = chances
        weights = np.column_stack([1 - perhaps, perhaps - surely, surely])
        return weights[:, ::-1] if self._along.label is Fold.ALL else weights, np.arange(3)[None]

    def _crossed(self, batch: Batch, numbers: Numbers) -> Array:
        """At each node, whether it settles the event: as an example of "some", or against "all"."""
        horizon = batch.sizes[self._length]
        # Here the outcome's axis lists k, and the quantifier's lists m.
        m = np.arange(1, horizon + 1)
        k = np.minimum(np.arange(horizon + 1)[:, None], m)
        counts = numbers.integers(np.stack([m - k, k], axis=-1))[None]
        counts = counts.reshape(*counts.shape[:3], *batch.values[self._laws.values].shape[1:])
        grid = Outcomes(np.ones((1, horizon + 1)), {self.so_far: counts}, self.tally.restate)
        evaluator = Evaluator(numbers, batch, grid)
        inner, included = evaluator.enter(self._along, evaluator.top)
        truth = evaluator.value(self._along.body, inner)
        settles = np.minimum(included, 1 - truth if self._along.label is Fold.ALL else truth)
        low, high = lattice.nodes(horizon).T
        return np.broadcast_to(settles, (batch.count, horizon + 1, horizon))[:, high, low + high - 1]

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        return dict.fromkeys(self.supplies, records / 2)

    def story(self, batch: Batch) -> list[str]:
        law = law_in_words(batch.values[self._laws.values].ravel(), batch.values[self._laws.chances].ravel())
        return [f"{'A sample' if self._length == n.name else 'The reward of the one arm'} is {law}."]
