"""Exact evaluation on drawn outcomes: each average becomes a confidence interval."""

from math import log

import numpy as np
from flint import arb, fmpq

from theorems.language import Max, Min, Term, index
from theorems.language.operators import Op
from verify.evaluation import scalars
from verify.evaluation.batch import Batch, Outcomes
from verify.evaluation.evaluator import Evaluator, Scope
from verify.evaluation.exact import EXACT
from verify.evaluation.numbers import OPEN, Array
from verify.evaluation.scalars import Scalar
from verify.experiments.base import Experiment


class Sampled(Evaluator):
    """Each of `records` was drawn `times` times. All the intervals hold, except with probability `error`."""

    def __init__(
        self, experiment: Experiment, batch: Batch, records: Array, times: Array, error: float
    ) -> None:
        self._runs, self._error, self._averages = int(times.sum()), error, 0
        if len(records) == 1:
            # A single outcome would pass for no randomness at all.
            records, times = records.repeat(2, 0), np.array([self._runs - 1, 1])
        drawn = experiment.observed(EXACT.integers(times)[None] / self._runs, records[None], batch, EXACT)
        super().__init__(EXACT, batch, drawn)
        # One outcome, made of balls that enclose every outcome that could be drawn.
        enclosures = {
            term: np.full(
                (1, 1, *(batch.sizes[axis.size] for axis in term.type.axes)),
                scalars.between(fmpq(low), fmpq(high)),
            )
            for term, (low, high) in experiment.extremes(batch).items()
        }
        self._anywhere = _Enclosing(EXACT, batch, Outcomes(np.full((1, 1), scalars.ONE), enclosures))

    def expectation(self, body: Term, scope: Scope) -> Array:
        mean = super().expectation(body, scope)
        if self.value(body, scope).shape[1] == 1:
            return mean
        if any(x.shape[1] > 1 for x in scope.bound.values()):
            return np.full(mean.shape, scalars.UNDEFINED)
        inner = self._anywhere.top if scope is self.top else scope.binding({})
        return self._widened(mean, self._anywhere.value(body, inner))

    def probability(self, event: Term, scope: Scope) -> Array:
        share = super().probability(event, scope)
        return share if self.value(event, scope).shape[1] == 1 else self._widened(share, np.array(None))

    def _widened(self, means: Array, ranges: Array) -> Array:
        self._averages += 1
        # The shares 1/2, 1/6, 1/12, ... of the error add up to 1, however many averages there are.
        error = self._error / (self._averages * (self._averages + 1) * means.size)
        level = log(2 / error) / self._runs
        return np.asarray(np.frompyfunc(lambda mean, span: _interval(mean, span, level), 2, 1)(means, ranges))


class _Enclosing(Evaluator):
    def value(self, term: Term, scope: Scope | None = None) -> Array:
        if term.label is Op.ENTRY and term.args[1].type.random and term.args[1].type.within:
            # A random index could pick any entry.
            table, any_one = term.args[0], index("<any>", term.args[1].type.within)
            ends = (self.value(fold(any_one, table[any_one]), scope) for fold in (Min, Max))
            return np.asarray(np.frompyfunc(_hull, 2, 1)(*ends))
        return super().value(term, scope)

    def indicator(self, truth: Array) -> Array:
        return np.where(truth == OPEN, scalars.between(scalars.ZERO, scalars.ONE), super().indicator(truth))


def _hull(low: Scalar, high: Scalar) -> Scalar:
    return scalars.between(low, high) if scalars.is_finite(low + high) == 1 else scalars.UNDEFINED


def _interval(mean: Scalar, span: Scalar, level: float) -> Scalar:
    """The means that Chernoff's bound leaves possible, for draws within the ball `span` (or else 0 to 1)."""
    if scalars.is_finite(mean) != 1 or (span is not None and scalars.is_finite(span) != 1):
        return scalars.UNDEFINED
    if isinstance(span, fmpq):
        return span
    low, high = (arb(0), arb(1)) if span is None else (span.lower(), span.upper())
    if low == high:
        return low
    share = (arb(mean) - low) / (high - low)
    least, most = float(share.lower()), float(share.upper())
    return low + (high - low) * arb(1 - largest_mean(1 - least, level)).union(arb(largest_mean(most, level)))


def largest_mean(observed: float, level: float) -> float:
    """Just above the largest p with KL(observed, p) <= level (Hoeffding 1963, Theorem 1)."""
    from scipy.optimize import brentq
    from scipy.special import rel_entr

    observed, top = min(max(observed, 0), 1), 1 - 1e-12

    def excess(p: float) -> float:
        return float(rel_entr(observed, p) + rel_entr(1 - observed, 1 - p)) - level

    return 1.0 if observed >= top or excess(top) <= 0 else float(brentq(excess, observed, top)) + 1e-9
