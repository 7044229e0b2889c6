"""How near each float instance comes to breaking a claim: a margin to climb on, positive where it fails."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from theorems.language import Term
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import AVERAGES, RELATIONS, Op
from theorems.language.symbols import Call
from verify.evaluation.batch import Batch, Outcomes
from verify.evaluation.evaluator import Evaluator, Scope
from verify.evaluation.floats import FLOATS, tie_width
from verify.evaluation.numbers import OPEN, Array
from verify.problem import GROUPS, RUNS_IN_A_GROUP, Problem
from verify.search.niches import niches

# A gap below this share of the numbers that were added or subtracted may be rounding alone.
_ROUNDING = 1e-9
_STANDARD_ERRORS = 6
# An instance that misses the assumptions scores below any that meets them.
_UNMET = -10.0


@dataclass(frozen=True)
class Reading:
    """An entry for each instance.

    Attributes:
        score: Positive where the claim seems to fail, and otherwise higher the nearer it comes.
        small, large: The two sides where it comes nearest, the one claimed smaller first.
        ratio: small / large, for an inequality whose sides are far enough from 0 to trust it.
        at_risk: The claim could have failed: its premise held, and no probability was bounded by 1 or more.
    """

    met: Array
    defined: Array
    score: Array
    small: Array
    large: Array
    ratio: Array
    at_risk: Array
    niches: Array


def measure(problem: Problem, batch: Batch, rng: Generator) -> Reading:
    """`batch` must hold the adversary's response too."""
    experiment, count, groups = problem.experiment, batch.count, 1
    if problem.is_drawn(batch.sizes):
        groups = GROUPS
        batch = batch.take(np.arange(count).repeat(groups))
        weights = np.full((1, RUNS_IN_A_GROUP), 1 / RUNS_IN_A_GROUP)
        records = experiment.draw(batch, RUNS_IN_A_GROUP, rng)
        outcomes: Outcomes | None = experiment.observed(weights, records, batch, FLOATS)
    else:
        outcomes = experiment.outcomes(batch, FLOATS)
    # An undefined outcome widens a probability to an interval, and only what fails at both ends fails.
    low, high = Evaluator(FLOATS, batch, outcomes), Evaluator(FLOATS, batch, outcomes)
    low.lean, high.lean = 0, 1
    first = _reading(problem, low, count, groups)
    if not low.has_open_outcomes:
        return first
    second = _reading(problem, high, count, groups)
    defined = first.defined & second.defined & ((first.score > 0) == (second.score > 0))
    return replace(
        first,
        defined=defined,
        score=np.minimum(first.score, second.score),
        ratio=np.where(defined, np.minimum(first.ratio, second.ratio), np.nan),
        at_risk=first.at_risk & defined,
    )


def _reading(problem: Problem, evaluator: Evaluator, count: int, groups: int) -> Reading:
    batch, outcomes = evaluator.batch, evaluator.outcomes
    margins = _Margins(evaluator, groups)

    def per_instance(term: Term) -> Array:
        nearest = margins.of(term, evaluator.top)
        if outcomes and nearest.shape[1] > 1:
            nearest = _leaving_out(outcomes.weights <= 0, nearest)
        return np.broadcast_to(_worst(nearest, 1), (batch.count, _CHANNELS))[::groups]

    score, small, large, ratio, at_risk = per_instance(problem.claim.conclusion).T
    met = np.ones(count, dtype=bool)
    for x in batch.values.values():
        if x.dtype == float and not np.isfinite(x.sum()):
            met &= np.isfinite(x.reshape(count, -1)).all(axis=1)
    shortfall = np.zeros(count)
    for condition in problem.conditions:
        holds = evaluator.almost_surely(condition).reshape(count, -1).min(axis=1) == 1
        if not holds.all():
            met &= holds
            shortfall += np.where(holds, 0, 1 + np.minimum(np.abs(per_instance(condition)[:, 0]), 1))
    defined = evaluator.almost_surely(problem.claim.conclusion)[::groups] != OPEN
    score = np.where(met, np.maximum(score, _UNMET / 2), _UNMET - shortfall)
    usable = met & defined
    return Reading(
        met,
        defined,
        score,
        small,
        large,
        np.where(usable, ratio, np.nan),
        usable & (at_risk > 0),
        niches(problem.claim.conclusion, evaluator)[::groups],
    )


# A margin travels with its two sides, their ratio, and whether the claim was at risk.
_CHANNELS = 5


def _packed(margin: Array, *others: Array | float) -> Array:
    packed = np.empty((_CHANNELS, *margin.shape))
    packed[0] = np.where(np.isnan(margin), -np.inf, margin)
    for channel, x in enumerate(others, 1):
        packed[channel] = x
    return np.moveaxis(packed, 0, -1)


def _worst(x: Array, axis: int, sign: int = 1) -> Array:
    """Along an axis, the entry with the largest margin, or with `sign` -1 the smallest."""
    if x.shape[axis] == 1:
        return x.squeeze(axis)
    return np.take_along_axis(x, (sign * x[..., :1]).argmax(axis, keepdims=True), axis).squeeze(axis)


def _leaving_out(excluded: Array, x: Array, sign: int = 1) -> Array:
    return np.where(excluded[..., None], np.array([-sign * np.inf, np.nan, np.nan, np.nan, 0]), x)


def _either(x: Array, y: Array, sign: int) -> Array:
    return np.where(sign * x[..., :1] >= sign * y[..., :1], x, y)


@dataclass(frozen=True)
class _Margins:
    evaluator: Evaluator
    groups: int

    def of(self, term: Term, scope: Scope, negated: bool = False) -> Array:
        # A conjunction fails as its worst part does, and a disjunction as its best.
        sign = -1 if negated else 1
        if term.label in RELATIONS:
            return self._relation(term, scope, negated)
        if isinstance(term, Call) and term.domain is None:
            return self.of(term.unfolded, scope, negated)
        if isinstance(term, Reduce):
            inner, included = self.evaluator.enter(term, scope)
            sign *= 1 if term.label is Fold.ALL else -1
            body = self.of(term.body, inner, negated)
            return _worst(_leaving_out(included < 1, body, sign), scope.leading, sign)
        match term.label, term.args:
            case Op.NOT, (p,):
                return self.of(p, scope, not negated)
            case Op.AND | Op.OR, (p, q):
                sign *= 1 if term.label is Op.AND else -1
                return _either(self.of(p, scope, negated), self.of(q, scope, negated), sign)
            case Op.IMPLIES, (p, q) if negated:
                return self.of(p & ~q, scope)
            case Op.IMPLIES, (p, q):
                towards_premise = _packed(-2 - np.abs(self.of(p, scope)[..., 0]), np.nan, np.nan, np.nan, 0)
                return np.where(
                    self.evaluator.value(p, scope)[..., None] == 1, self.of(q, scope), towards_premise
                )
            case Op.IFF, (p, q):
                q = ~q if negated else q
                return _packed(self.of((~p | q) & (~q | p), scope)[..., 0], np.nan, np.nan, np.nan, 1)
        return _packed(sign * (1 - 2 * self.evaluator.value(term, scope)), np.nan, np.nan, np.nan, 1)

    def _relation(self, term: Term, scope: Scope, negated: bool) -> Array:
        op, small_side = term.label, int((term.label in (Op.GE, Op.GT)) != negated)
        sides = self.evaluator.aligned(term, scope)
        small, large = sides[small_side], sides[1 - small_side]
        noise = _ROUNDING * (np.minimum(np.abs(large), 1e290) + self._magnitude(term, small.ndim)) + 1e-13
        if self.groups > 1 and small.shape[1] == large.shape[1] == 1 and max(len(small), len(large)) > 1:
            small, large = (
                x.reshape(-1, self.groups, *x.shape[1:]) for x in np.broadcast_arrays(small, large)
            )
            error = (small - large).std(axis=1, ddof=1) / np.sqrt(self.groups)
            # No spread at all does not show that a rare outcome cannot happen.
            error += (np.abs(small) + np.abs(large)).mean(axis=1) / (GROUPS * RUNS_IN_A_GROUP)
            small, large, error = (
                x.repeat(self.groups, 0) for x in (small.mean(axis=1), large.mean(axis=1), error)
            )
            noise = noise + _STANDARD_ERRORS * error

        gap = np.where(small == large, 0, small - large)
        gap = np.abs(gap) if op is Op.EQ else gap
        if (op in (Op.LT, Op.GT)) != negated:
            excess = tie_width(small, large) + (-gap if op is Op.EQ else gap)
        else:
            excess = gap - noise
        margin = np.where(np.isinf(gap), np.sign(excess), excess / (np.abs(small) + np.abs(large) + noise))
        # Against a plain 0, every ratio is 0 and says nothing.
        has_a_ratio = op is not Op.EQ and term.args[small_side].label != 0
        trusted = has_a_ratio & (small >= 0) & (large > 1e3 * noise)
        at_risk = large < 1 if term.args[small_side].label is Op.PROBABILITY and op is not Op.EQ else 1
        packed = _packed(margin, small, large, np.where(trusted, small / large, np.nan), at_risk)
        entries = packed.reshape(*packed.shape[: scope.leading], -1, _CHANNELS)
        return _worst(entries, scope.leading, -1 if negated else 1)

    def _magnitude(self, relation: Term, rank: int) -> Array:
        """The largest number added or subtracted on the way to either side, for each instance."""
        largest, known = np.zeros(1), self.evaluator.top.cache
        for operand in _operands(relation):
            if operand in known:
                x = np.abs(known[operand].reshape(len(known[operand]), -1))
                size = np.sqrt(np.einsum("bi,bi->b", x, x) / known[operand].shape[1])
                largest = np.maximum(largest, np.where(np.isfinite(size), size, 0))
        return largest.reshape(-1, *(1,) * (rank - 1))


@lru_cache(maxsize=1024)
def _operands(term: Term) -> tuple[Term, ...]:
    if term.label is Op.PROBABILITY:
        return ()
    # The entries of one table are mostly computed together, and share their rounding errors.
    compares_tables = term.label in RELATIONS and any(arg.type.axes for arg in term.args)
    own = term.args if compares_tables or term.label in (Op.ADD, Op.SUBTRACT, *AVERAGES) else ()
    below = (term.unfolded, *term.args) if isinstance(term, Call) else term.args
    return tuple(dict.fromkeys([*own, *(operand for each in below for operand in _operands(each))]))
