"""The chance that a running mean ever crosses a boundary, by dynamic programming over (m, sum)."""

from collections.abc import Mapping

import numpy as np

from theorems.claim import Claim
from theorems.language import Equal, Kind, Number, Term, Type, Variable, size
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import Op
from theorems.vocabulary.common import Samples, n
from theorems.vocabulary.probability import Atoms
from theorems.vocabulary.samples import X
from verify.evaluation.batch import Batch, Outcomes, Sizes
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.numbers import OPEN, Array, Numbers
from verify.experiments import lattice
from verify.experiments.base import Experiment, as_laws, law_in_words, own_conditions, unfolded
from verify.experiments.laws import Laws
from verify.experiments.streams import SAMPLE_SIZES
from verify.experiments.tallies import Tally

_so_far = Variable("counts", Type(Kind.INTEGER, (Samples, Atoms), random=True))


def crossings(claim: Claim, laws: Laws) -> list[Experiment]:
    """The experiment, if all that is random in the claim is one event about "some" or "all" m ≤ n."""
    for chance in unfolded(claim.conclusion):
        if chance.label is Op.PROBABILITY and set(claim.variables).issuperset(chance.variables):
            event = chance.args[0].args[0] if chance.args[0].label is Op.NOT else chance.args[0]
            if not (isinstance(event, Reduce) and event.outside == (Number(1), n)):
                continue
            found = Crossing(event, laws)
            elsewhere = (claim.conclusion, *map(found.on_support, own_conditions(claim)))
            parts = [part for term in elsewhere for part in unfolded(term, [chance])]
            parts += [part for term in event.inside for part in unfolded(term, (), found.tally.restate)]
            is_random = [x for x in parts if isinstance(x, Variable) and x.type.random and x != _so_far]
            has_averages = any(x.label in (Op.PROBABILITY, Op.EXPECTATION) for x in unfolded(event))
            return [] if is_random or has_averages else [found]
    return []


class Crossing(Experiment):
    """Independent two-valued samples. There are three outcomes: the event fails, is undefined, or happens."""

    name = "crossing"
    words = "running means"
    identical = (X,)

    def __init__(self, event: Reduce, laws: Laws) -> None:
        self._event, self._laws, self.supplies = event, laws, (event,)
        self.tally = Tally(Samples, event.bound[0], _so_far[event.bound[0]], {X: lambda j: laws.values[j]})
        self.conditions, self.support = (*laws.conditions, Equal(size(Atoms), 2)), {X: laws.support}
        self.ladders = {Atoms.size: (2,), n.name: SAMPLE_SIZES}

    def outcome_count(self, sizes: Sizes) -> int:
        return 3

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return 14 * sizes[n.name] ** 2

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        horizon, coin = batch.sizes[n.name], as_laws(batch.values[self._laws.chances])
        crossed = self._crossed(batch, numbers)
        chances: list[Array] = []
        for stops in (crossed == 1, crossed > 0):
            if not chances or (crossed == OPEN).any():
                weights, ends = lattice.endings(coin, stops, horizon, numbers)
                chance = (weights * numbers.integers(np.take_along_axis(stops, ends, axis=1))).sum(axis=1)
            chances.append(chance)
        surely, perhaps = chances
        weights = np.column_stack([1 - perhaps, perhaps - surely, surely])
        return weights[:, ::-1] if self._event.label is Fold.ALL else weights, np.arange(3)[None]

    def _crossed(self, batch: Batch, numbers: Numbers) -> Array:
        """At each node, whether it settles the event: as an example of "some", or against "all"."""
        horizon = batch.sizes[n.name]
        # Here the outcome's axis lists k, and the quantifier's lists m.
        m = np.arange(1, horizon + 1)
        k = np.minimum(np.arange(horizon + 1)[:, None], m)
        counts = numbers.integers(np.stack([m - k, k], axis=-1))[None]
        grid = Outcomes(np.ones((1, horizon + 1)), {_so_far: counts}, self.tally.restate)
        evaluator = Evaluator(numbers, batch, grid)
        inner, included = evaluator.enter(self._event, evaluator.top)
        truth = evaluator.value(self._event.body, inner)
        settles = np.minimum(included, 1 - truth if self._event.label is Fold.ALL else truth)
        low, high = lattice.nodes(horizon).T
        return np.broadcast_to(settles, (batch.count, horizon + 1, horizon))[:, high, low + high - 1]

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        return {self._event: records / 2}

    def story(self, batch: Batch) -> list[str]:
        law = law_in_words(batch.values[self._laws.values][0], batch.values[self._laws.chances][0])
        return [f"A sample is {law}."]
