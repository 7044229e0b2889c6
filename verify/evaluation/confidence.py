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

_STAKES = np.concatenate([0.6 ** np.arange(1, 14), [0.8, 0.95, 0.999]])
# Far more than floats can be off by.
_SLACK = 1e-9


class Sampled(Evaluator):
    """Each of `records` was drawn `times` times. All the intervals hold, except with probability `error`."""

    def __init__(
        self, experiment: Experiment, batch: Batch, records: Array, times: Array, error: float
    ) -> None:
        self._runs, self._error, self._averages = int(times.sum()), error, 0
        if len(records) == 1:
            # A single outcome would pass for no randomness at all.
            records, times = records.repeat(2, 0), np.array([self._runs - 1, 1])
        self._times = times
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
        x = self.value(body, scope)
        if x.shape[1] == 1:
            return super().expectation(body, scope)
        if any(bound.shape[1] > 1 for bound in scope.bound.values()):
            return np.full(x[:, :1].shape, scalars.UNDEFINED)
        inner = self._anywhere.top if scope is self.top else scope.binding({})
        return self._intervals(x, self._anywhere.value(body, inner))

    def probability(self, event: Term, scope: Scope) -> Array:
        truth, share = self.value(event, scope), super().probability(event, scope)
        if truth.shape[1] == 1:
            return share
        either = scalars.between(scalars.ZERO, scalars.ONE)
        x = np.where(truth == OPEN, either, EXACT.integers(truth == 1))
        return np.where(EXACT.finite(share) == 1, self._intervals(x, np.full(share.shape, either)), share)

    def _intervals(self, x: Array, ranges: Array) -> Array:
        """For the mean of each entry of `x`, whose draws lie in the ball that `ranges` has there."""
        self._averages += 1
        x, ranges = np.broadcast_arrays(x, ranges)
        found = np.empty(x[:, :1].shape, dtype=object)
        # The shares 1/2, 1/6, 1/12, ... of the error add up to 1, however many averages there are.
        error = self._error / (self._averages * (self._averages + 1) * found.size)
        for entry in np.ndindex(x.shape[2:]):
            draws, span = np.moveaxis(x[0], 0, -1)[entry], ranges[(0, 0, *entry)]
            found[(0, 0, *entry)] = _interval(draws, self._times, span, error)
        return found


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


def _interval(draws: Array, times: Array, span: Scalar, error: float) -> Scalar:
    if scalars.is_finite(span) != 1 or (EXACT.finite(draws) != 1).any():
        return scalars.UNDEFINED
    if isinstance(span, fmpq):
        return span
    low, high = span.lower(), span.upper()
    if low == high:
        return low
    shares = [(arb(x) - low) / (high - low) for x in draws]
    least = least_mean(np.array([float(x.lower()) for x in shares]), times, error / 2)
    most = 1 - least_mean(np.array([float((1 - x).lower()) for x in shares]), times, error / 2)
    return low + (high - low) * arb(least).union(arb(most))


def least_mean(draws: Array, times: Array, error: float) -> float:
    """A lower bound on the mean m of independent draws in [0, 1], wrong with probability at most `error`.

    Staking a share θ of one's wealth on each draw x multiplies it by 1 - θ + θx/m, whose mean is 1. By
    Markov's inequality the wealth seldom grows much, so a mean that would have made it soar is ruled out.
    Unlike Hoeffding's bound, this gains from draws that vary little.
    """
    from scipy.optimize import brentq

    draws, stakes = draws.clip(0, 1), _STAKES[:, None]

    def excess(mean: float) -> float:
        wealth = np.log1p(stakes * (draws / mean - 1)) @ times
        return float(wealth.max()) - log(len(_STAKES) / error)

    return 0.0 if excess(_SLACK) <= 0 else max(float(brentq(excess, _SLACK, 1)) - _SLACK, 0)
