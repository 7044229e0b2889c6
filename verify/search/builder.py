"""Building instances: from explicit choices and a generator to a batch that meets the assumptions."""

from fractions import Fraction
from functools import reduce

import numpy as np
from numpy.random import Generator

from theorems.language import Kind, Term, Variable
from theorems.vocabulary.common import Stages
from verify.evaluation.batch import Batch, Sizes, shape_of
from verify.evaluation.evaluator import Evaluator, padded
from verify.evaluation.exact import EXACT
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import Array, Numbers
from verify.problem import Problem
from verify.search import corners
from verify.search.recipe import Ball, Step
from verify.search.solving import solved

# How far an instance keeps from a strict bound: γ stops at 0.99999, and δ at 1e-9.
_RELATIVE_GAP, _ABSOLUTE_GAP = Fraction(1, 10**5), Fraction(1, 10**9)
_WIDEST_GAP = Fraction(1, 1000)


class Builder:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.steps = problem.recipe
        self.free = [step.variable for step in self.steps if step.equals is None]
        self.siblings = {variable: self._sibling(variable) for variable in self.free}
        self._gap = _RELATIVE_GAP

    def back_off(self) -> None:
        """Keep further from a limit such as γ < 1, where floats have been seen to mislead."""
        self._gap = min(10 * self._gap, _WIDEST_GAP)

    def _sibling(self, variable: Variable) -> Variable | None:
        """The last earlier table of the same type, such as P for P̃."""
        if not variable.type.axes or self.problem.experiment.supplies:
            return None
        earlier = [other for other in self.free[: self.free.index(variable)] if other.type == variable.type]
        # Of a reward and a policy, which have one type, only like goes with like.
        is_a_law = {step.variable: step.sums_to_one for step in self.steps}
        return next((other for other in reversed(earlier) if is_a_law[other] == is_a_law[variable]), None)

    def draw(self, rng: Generator, sizes: Sizes, count: int) -> Batch:
        batch, scale = Batch(count, sizes, {}), corners.magnitudes(rng, count)
        is_steady = rng.random(count) < 0.5
        for step in self.steps:
            limits = _limits(step, batch, FLOATS, self._gap)
            if step.equals is None:
                x = self._drawn(step, batch, limits, scale, rng)
                if step.variable.type.axes[:1] == (Stages,):
                    # Errors pile up fastest when every stage is alike.
                    x = np.where(padded(is_steady, x.ndim), x[:, :1], x)
                batch = batch.updated({step.variable: x})
            batch = batch.updated({step.variable: _repaired(step, batch, limits, FLOATS)})
        return batch

    def repair(self, batch: Batch, numbers: Numbers = FLOATS) -> Batch:
        """The nearest instances that follow the recipe."""
        for step in self.steps:
            batch = batch.updated(
                {step.variable: _repaired(step, batch, _limits(step, batch, numbers, self._gap), numbers)}
            )
        return batch

    def exactly(self, batch: Batch) -> Batch:
        """One float instance as rationals, in which rows sum to 1 and equations hold exactly."""
        return self.repair(batch.as_rationals(), EXACT)

    def tightened(self, batch: Batch, rows: Array) -> Batch:
        """Once repaired, these rows have each bounding number right at its boundary."""
        sides = {step.variable: step.tight_side for step in self.steps if step.tight_side}
        return batch.updated({v: np.where(rows, side * np.inf, batch.values[v]) for v, side in sides.items()})

    def _drawn(self, step: Step, batch: Batch, limits: "Limits", scale: Array, rng: Generator) -> Array:
        variable, (low, high) = step.variable, limits
        shape = shape_of(variable, batch.sizes)
        if step.sums_to_one:
            *rows, last = variable.type.axes
            x = corners.distributions(rng, batch.count, shape, rows.index(last) if last in rows else None)
            if low is None:
                # Going past a law, away from another, keeps the sum and gives negative entries.
                x += padded(scale, x.ndim) / 2 * (x - corners.distributions(rng, batch.count, shape))
        else:
            unit = corners.unit_tables(rng, batch.count, shape)
            if variable.type.within:
                return np.asarray(
                    rng.integers(batch.sizes[variable.type.within.size], size=unit.shape)
                    + float(variable.type.within.first)
                )
            if variable in self.problem.experiment.support.values() and shape[-1] > 1:
                # A law's extremes are the likeliest to matter, so its values often span their whole range.
                spanning = padded(rng.random(batch.count) < 0.6, unit.ndim)
                unit = np.where(spanning, np.linspace(0, 1, shape[-1]), unit)
            width = padded(scale if shape else corners.wide_magnitudes(rng, batch.count), unit.ndim)
            # Measured from a strict bound's small gap, 1/2 would be 0.500000001, and tie with nothing.
            low, high = (
                x if x is None else np.where(np.abs(x - np.round(x)) < 2e-3, np.round(x), x) for x in limits
            )
            x = _spread(unit, low, high, 4 * width if variable.type.kind is Kind.INTEGER else width, rng)
        if (sibling := self.siblings[variable]) is not None:
            x = corners.near(rng, x, batch.values[sibling], may_shift=not step.sums_to_one)
        return np.where(rng.random(batch.count) < 0.7, step.tight_side * np.inf, x) if step.tight_side else x


Limits = tuple[Array | None, Array | None]


def _spread(unit: Array, low: Array | None, high: Array | None, width: Array, rng: Generator) -> Array:
    """From [0, 1] to the range between the limits, or to one of `width` where a limit is missing."""
    if low is not None:
        return np.asarray(low + unit * (width if high is None else high - low))
    if high is not None:
        return np.asarray(high - unit * width)
    return np.asarray(width * np.where(rng.random(width.shape) < 0.5, unit, 2 * unit - 1))


def _value_for(variable: Variable, term: Term, batch: Batch, numbers: Numbers) -> Array:
    x = Evaluator(numbers, batch).value(term)[:, 0]
    return padded(x, max(x.ndim, 1 + variable.type.rank))


def _limits(step: Step, batch: Batch, numbers: Numbers, from_a_constant: Fraction) -> Limits:
    variable = step.variable
    limits = []
    for bounds, side, tightest in ((step.lower, 1, numbers.larger), (step.upper, -1, numbers.smaller)):
        values = []
        for bound in bounds if step.equals is None else ():
            x = _value_for(variable, bound.term, batch, numbers)
            if x.ndim > 1 + variable.type.rank:
                x = tightest.reduce(x.reshape(len(x), -1), 1)
            x = numbers.representable(x, upwards=side > 0)
            if variable.type.kind is Kind.INTEGER:
                x = side * (numbers.floor(side * x) + 1 if bound.strict else -numbers.floor(-side * x))
            elif bound.strict:
                gap = np.abs(x) * numbers.rational(_RELATIVE_GAP if bound.term.variables else from_a_constant)
                x = x + side * numbers.larger(gap, np.full(1, numbers.rational(_ABSOLUTE_GAP)))
            values.append(x)
        limits.append(reduce(tightest, values) if values else None)
    return limits[0], limits[1]


def _repaired(step: Step, batch: Batch, limits: Limits, numbers: Numbers) -> Array:
    variable = step.variable
    if step.equals is not None:
        x = _value_for(variable, step.equals, batch, numbers)
        return np.broadcast_to(x, (batch.count, *shape_of(variable, batch.sizes)))
    x = _within_limits(step, batch, limits, numbers)
    return (
        x if step.residual is None else solved(variable, step.residual, batch.updated({variable: x}), numbers)
    )


def _within_limits(step: Step, batch: Batch, limits: Limits, numbers: Numbers) -> Array:
    variable, (low, high) = step.variable, limits
    x = batch.values[variable]
    for ball in step.balls:
        x = _into_ball(variable, ball, batch.updated({variable: x}), numbers)
    if variable.type.kind is Kind.INTEGER:
        x = numbers.floor(x + numbers.rational(Fraction(1, 2)))
    if high is not None:
        x = numbers.smaller(x, high)
    if low is not None:
        x = numbers.larger(x, low)
    if step.sums_to_one:
        total = (x.reshape(-1, x.shape[-1]) @ numbers.integers(np.ones(x.shape[-1]))).reshape(
            *x.shape[:-1], 1
        )
        if low is None:
            return np.asarray(x + (1 - total) / x.shape[-1])
        if (total == 0).any():
            empty = numbers.integers(total == 0)
            x, total = x + empty, total + empty * x.shape[-1]
        return numbers.divide(x, total)
    return x


def _into_ball(variable: Variable, ball: Ball, batch: Batch, numbers: Numbers) -> Array:
    x, centre = batch.values[variable], batch.values[ball.centre]
    radius, distance = (Evaluator(numbers, batch).value(term)[:, 0] for term in (ball.radius, ball.distance))
    farthest = numbers.larger.reduce(distance.reshape(len(distance), -1), 1)
    share = numbers.representable(numbers.divide(radius, farthest), upwards=False)
    outside = numbers.at_most(numbers.integers(np.ones(1)), share) == 0
    return np.where(padded(outside, x.ndim), centre + padded(share, x.ndim) * (x - centre), x)
