"""The one evaluator: the value of a term on every instance of a batch, in any kind of number.

A value's axes are the instance, the outcome, one for each index bound around the term, and then the
term's own. Any of the leading ones has length 1 where the value does not vary along it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from numerics import InvalidInput
from theorems.language import PI, Derivative, Kind, Number, Term, Variable
from theorems.language.binders import ALWAYS, Fold, Iterate, Reduce, Table
from theorems.language.operators import RELATIONS, Op
from theorems.language.symbols import Call
from theorems.language.term import Apply, Constant
from theorems.language.types import IndexSet
from verify.evaluation.batch import Batch, Outcomes
from verify.evaluation.derivatives import differentiated
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import OPEN, Array, Numbers, Untestable
from verify.evaluation.series import Enclosure, Geometric, as_geometric

LONGEST_RANGE = 100_000
_STEPS_TO_COME_TO_REST = 64


@dataclass(frozen=True)
class Scope:
    """The values of bound names. `axes` gives the axis of each index that runs through a whole set."""

    depth: int = 0
    bound: Mapping[Term, Array] = field(default_factory=dict)
    axes: Mapping[Term, int] = field(default_factory=dict)
    cache: dict[Term, Array] = field(default_factory=dict)

    @property
    def leading(self) -> int:
        return 2 + self.depth

    def binding(self, values: Mapping[Term, Array], deeper: int = 0) -> "Scope":
        axes = {name: axis for name, axis in self.axes.items() if name not in values}
        return Scope(self.depth + deeper, {**self.bound, **values}, axes)


def padded(x: Array, rank: int) -> Array:
    """`x` with trailing axes of length 1, up to `rank` axes in all."""
    return x if x.ndim == rank else x.reshape(x.shape + (1,) * (rank - x.ndim))


def _lifted(x: Array, term: Term, scope: Scope) -> Array:
    """A value from an outer scope, with an axis of length 1 for each index bound since."""
    leading = x.ndim - term.type.rank
    if leading == scope.leading:
        return x
    return x.reshape(x.shape[:leading] + (1,) * (scope.leading - leading) + x.shape[leading:])


class Evaluator:
    """Floats go through a symbol's twin where it accepts them. All else goes through the definition."""

    def __init__(
        self, numbers: Numbers, batch: Batch, outcomes: Outcomes | None = None, use_twins: bool = True
    ) -> None:
        self.numbers, self.batch, self.outcomes = numbers, batch, outcomes
        self._use_twins = use_twins and numbers is FLOATS
        self._restate = outcomes.restate if outcomes else None
        # How much of an open outcome a float probability counts, and whether any probability had one.
        self.lean, self.has_open_outcomes = OPEN, False
        self.top = Scope(cache={name: x[:, None] for name, x in batch.values.items()})
        if outcomes:
            self.top.cache.update(outcomes.values)

    def value(self, term: Term, scope: Scope | None = None) -> Array:
        scope = scope or self.top
        if scope is not self.top and scope.bound.keys().isdisjoint(term.variables):
            return _lifted(self.value(term), term, scope)
        known = scope.cache.get(term)
        if known is None:
            known = scope.cache[term] = self._compute(term, scope)
        return known

    def aligned(self, term: Term, scope: Scope) -> list[Array]:
        """The values of a term's arguments, a number padded so as to meet every entry of a table."""
        values = [self.value(arg, scope) for arg in term.args]
        rank = max(x.ndim for x in values)
        return [padded(x, rank) for x in values]

    def almost_surely(self, statement: Term) -> Array:
        """For each instance, the least truth value over the outcomes that can happen."""
        truth = self.value(statement)
        if truth.shape[1] > 1 and self.outcomes:
            truth = np.where(self.outcomes.weights > 0, truth, 1)
        least = fold(np.minimum, truth, 1)
        return least if len(least) == self.batch.count else least.repeat(self.batch.count)

    def _compute(self, term: Term, scope: Scope) -> Array:
        if self._restate and (restated := self._restate(term)) is not term:
            return self.value(restated, scope)
        match term:
            case Apply():
                return self._apply(term, scope)
            case Variable() if term in scope.bound:
                return _lifted(scope.bound[term], term, scope)
            case Variable() if term.name in self.batch.sizes:
                return self.numbers.integers(np.full((1, 1), self.batch.sizes[term.name]))
            case Number():
                return np.full((1, 1), self.numbers.rational(term.label))
            case Constant():
                return np.full((1, 1), self.numbers.pi() if term == PI else self.numbers.infinity)
            case Call():
                return self._call(term, scope)
            case Reduce() if term.is_infinite:
                return self.value(as_geometric(term), scope)
            case Reduce() if term.label in (Fold.MAX, Fold.MIN):
                return self._extreme(term, scope)
            case Reduce():
                return self._reduce(term, scope)
            case Table():
                return self._table(term, scope)
            case Derivative():
                return self.value(differentiated(term), scope)
            case Iterate() if term.is_infinite:
                return self._at_rest(term, scope)
            case Iterate():
                return self._iterate(term, scope)
            case Enclosure():
                return self.numbers.within(*self.aligned(term, scope))
            case Geometric():
                ratio = self.value(term.args[0], scope)
                return self.numbers.geometric_series(padded(ratio, scope.leading + 2)).reshape(ratio.shape)
        raise Untestable(f"no instance gives {term} a value")

    def _call(self, term: Call, scope: Scope) -> Array:
        if self._use_twins and term.label.twin:
            try:
                return np.asarray(term.label.twin(*(self.value(arg, scope) for arg in term.args)), float)
            except InvalidInput:
                pass
        if term.domain is None:
            return self.value(term.unfolded, scope)
        valid = self.value(term.domain, scope) == 1
        if valid.any():
            return self._only(valid, self.value(term.unfolded, scope), term)
        own = tuple(self.batch.sizes[axis.size] for axis in term.type.axes)
        return self._only(valid, self.numbers.integers(np.zeros(valid.shape + own)), term)

    def _only(self, valid: Array, x: Array, term: Term) -> Array:
        """`x` where it is valid, and undefined elsewhere."""
        if valid.all():
            return x
        undefined = OPEN if term.type.kind is Kind.TRUTH else self.numbers.undefined
        return np.where(padded(valid, x.ndim), x, undefined)

    def _apply(self, term: Apply, scope: Scope) -> Array:
        op, numbers = term.label, self.numbers
        match op:
            case Op.ENTRY:
                return self._entry(term, scope)
            case Op.MATMUL:
                return self._contract(self.value(term.args[0], scope), self.value(term.args[1], scope), scope)
            case Op.MATRIX_POWER:
                return self._matrix_power(term, scope)
            case Op.EXPECTATION:
                return self.expectation(term.args[0], scope)
            case Op.PROBABILITY:
                return self.probability(term.args[0], scope)
        x, *rest = self.aligned(term, scope)
        y = rest[0] if rest else x
        if op in RELATIONS or op is Op.FINITE:
            if op in (Op.LE, Op.GE) and numbers is FLOATS and (x <= y if op is Op.LE else x >= y).all():
                # Most assumptions hold by construction, and need no look at ties and undefined entries.
                return np.ones(np.broadcast_shapes(x.shape, y.shape)[: scope.leading])
            truth = numbers.finite(x) if op is Op.FINITE else self.compare(op, x, y)
            return fold(np.minimum, truth.reshape(*truth.shape[: scope.leading], -1), scope.leading)
        match op:
            case Op.IF:
                return self._only(x != OPEN, np.where(x == 1, *rest), term)
            case Op.INDICATOR:
                return self.indicator(x)
            case Op.TRANSPOSE:
                return x.swapaxes(-1, -2) if term.type.rank == 2 else x
        return np.asarray(_DIRECT[op](numbers, x, y))

    def compare(self, op: Op, left: Array, right: Array) -> Array:
        """The truth of a relation, entry by entry."""
        if op in (Op.GE, Op.LT):
            left, right = right, left
        truth = self.numbers.at_most(left, right)
        if op is Op.EQ:
            return np.asarray(np.minimum(truth, self.numbers.at_most(right, left)))
        return truth if op in (Op.LE, Op.GE) else 1 - truth

    def indicator(self, truth: Array) -> Array:
        return np.where(truth == OPEN, self.numbers.undefined, self.numbers.integers(truth == 1))

    def _weights_for(self, x: Array) -> Array:
        if self.outcomes is None or x.shape[1] == 1:
            return self.numbers.integers(np.ones((1,) * x.ndim))
        return padded(self.outcomes.weights, x.ndim)

    def expectation(self, body: Term, scope: Scope) -> Array:
        x = self.value(body, scope)
        weights = self._weights_for(x)
        return np.asarray(np.where(weights > 0, weights * x, weights).sum(axis=1, keepdims=True))

    def probability(self, event: Term, scope: Scope) -> Array:
        truth = self.value(event, scope)
        weights = self._weights_for(truth)
        # An event that is undefined on every outcome is no event; one open outcome only widens the answer.
        is_open, possible = truth == OPEN, weights > 0
        if not is_open.any():
            return self.numbers.probability(weights, truth)
        settled = (~is_open & possible).any(axis=1, keepdims=True)
        self.has_open_outcomes |= bool((is_open & possible & settled).any())
        truth = np.where(is_open, self.lean, truth)
        return np.where(settled, self.numbers.probability(weights, truth), self.numbers.undefined)

    def _entry(self, term: Apply, scope: Scope) -> Array:
        table, position = self.value(term.args[0], scope), term.args[1]
        own = scope.leading
        axis = scope.axes.get(position)
        if axis is not None and table.shape[axis] == 1:
            return table.swapaxes(axis, own).squeeze(own)
        chosen, valid = self.numbers.as_integers(self.value(position, scope))
        chosen = chosen - term.args[0].type.axes[0].first
        valid = valid & (chosen >= 0) & (chosen < table.shape[own])
        entries = np.take_along_axis(table, padded(np.where(valid, chosen, 0), table.ndim), own)
        return self._only(valid, entries.squeeze(own), term)

    def _contract(self, left: Array, right: Array, scope: Scope) -> Array:
        own = scope.leading
        shared = right.shape[own]
        product = left.reshape(*left.shape[:own], -1, shared) @ right.reshape(*right.shape[:own], shared, -1)
        return np.asarray(product).reshape(product.shape[:own] + left.shape[own:-1] + right.shape[own + 1 :])

    def _matrix_power(self, term: Apply, scope: Scope) -> Array:
        base = self.value(term.args[0], scope)
        exponent, valid = self.numbers.as_integers(self.value(term.args[1], scope))
        if np.abs(exponent).max() > LONGEST_RANGE:
            raise Untestable(f"the exponent of {term} is past the limit of {LONGEST_RANGE:,}")
        exponent = exponent[..., None, None]
        if (exponent < 0).any():
            base, exponent = np.where(exponent < 0, self.numbers.inverse(base), base), np.abs(exponent)
        result = np.broadcast_to(self.numbers.integers(np.eye(base.shape[-1])), base.shape)
        for bit in range(int(exponent.max()).bit_length()):
            base = base @ base if bit else base
            result = np.where(exponent >> bit & 1, result @ base, result)
        return self._only(valid, result, term)

    def _through(self, name: Variable, elements: IndexSet, scope: Scope) -> tuple[Scope, int]:
        length = self.batch.sizes[elements.size]
        inner = self._along(name, np.arange(length) + elements.first, scope)
        return Scope(inner.depth, inner.bound, {**inner.axes, name: scope.leading}), length

    def _along(self, name: Variable, values: Array, scope: Scope) -> Scope:
        return scope.binding({name: self.numbers.integers(values).reshape((1,) * scope.leading + (-1,))}, 1)

    def enter(self, term: Reduce, scope: Scope) -> tuple[Scope, Array]:
        """The scope inside a fold, and the truth, along its new axis, of each index taking part."""
        (name,) = term.bound
        if term.whole_set:
            inner, length = self._through(name, term.whole_set, scope)
            included = np.ones((1,) * scope.leading + (length,))
        else:
            (low, low_valid), (high, high_valid) = (
                self.numbers.as_integers(self.value(end, scope)[..., None]) for end in term.outside
            )
            if high.max() - low.min() > LONGEST_RANGE:
                raise Untestable(f"the range of {term} is past the limit of {LONGEST_RANGE:,} terms")
            values = np.arange(low.min(), max(high.max(), low.min()) + 1)
            inner = self._along(name, values, scope)
            included = np.where(low_valid & high_valid, (low <= values) & (values <= high), OPEN)
        return inner, included if term.where == ALWAYS else np.minimum(
            included, self.value(term.where, inner)
        )

    def _extreme(self, term: Reduce, scope: Scope) -> Array:
        """Nothing has no largest element. A maximum over (s, a) needs only one pair to take part."""
        result = self._reduce(term, scope)
        if (some := _takes_part(term)) is None:
            return result
        return self._only(self.value(some, scope) == 1, result, term)

    def _reduce(self, term: Reduce, scope: Scope) -> Array:
        inner, included = self.enter(term, scope)
        axis, numbers = scope.leading, self.numbers
        within = _same_extreme_within(term)
        if within is None or (self._restate and self._restate(within) is not within):
            body = self.value(term.body, inner)
        else:
            body = self._reduce(within, inner)
        if term.label is Fold.ALL:
            return fold(np.minimum, np.maximum(body, 1 - included), axis)
        if term.label is Fold.ANY:
            return fold(np.maximum, np.minimum(body, included), axis)
        combine, neutral = {
            Fold.SUM: (np.add, self.value(Number(0)).item()),
            Fold.PRODUCT: (np.multiply, self.value(Number(1)).item()),
            Fold.MAX: (numbers.larger, -numbers.infinity),
            Fold.MIN: (numbers.smaller, numbers.infinity),
        }[term.label]
        if body.shape[axis] < included.shape[axis] or included.min() < 1:
            body = self._only(
                included != OPEN, np.where(padded(included, body.ndim) == 0, neutral, body), term
            )
        return fold(combine, body, axis)

    def _table(self, term: Table, scope: Scope) -> Array:
        inner, length = self._through(term.bound[0], term.type.axes[0], scope)
        body, axis = self.value(term.body, inner), scope.leading
        return body if body.shape[axis] == length else body.repeat(length, axis)

    def _iterate(self, term: Iterate, scope: Scope) -> Array:
        (name, step), (start, count) = term.bound, term.outside
        state = self.value(start, scope)
        steps, valid = self.numbers.as_integers(self.value(count, scope))
        if steps.max() > LONGEST_RANGE:
            raise Untestable(f"the recursion {term} is past the limit of {LONGEST_RANGE:,} steps")
        for done in range(steps.max()):
            inner = scope.binding({name: state, step: self.numbers.integers(np.full((1, 1), done))})
            state = np.where(padded(steps > done, state.ndim), self.value(term.body, inner), state)
        return self._only(valid & (steps >= 0), state, term)

    def _at_rest(self, term: Iterate, scope: Scope) -> Array:
        (name, step), state = term.bound, self.value(term.outside[0], scope)
        if step in term.body.variables:
            raise Untestable(f"the recursion {term} changes from step to step, so it may never come to rest")

        def differs(x: Array, y: Array) -> Array:
            # Balls that overlap are neither equal nor unequal.
            changed = np.asarray(~(x == y) & (self.numbers.finite(x) == 1))
            return np.asarray(changed.reshape(*changed.shape[: scope.leading], -1).any(axis=-1))

        landmark, is_circling = state, np.zeros(1, dtype=bool)
        for done in range(1, _STEPS_TO_COME_TO_REST):
            before, state = state, self.value(term.body, scope.binding({name: state}))
            moving = differs(state, before)
            # What is back at an earlier value goes round for ever, and is not worth waiting for.
            is_circling = is_circling | ~differs(state, landmark)
            if not (moving & ~is_circling).any():
                break
            landmark = state if done.bit_count() == 1 else landmark
        return self._only(~moving, state, term)


def _same_extreme_within(term: Reduce) -> Reduce | None:
    body = term.body
    if term.label in (Fold.MAX, Fold.MIN) and isinstance(body, Reduce) and body.label is term.label:
        return None if body.is_infinite else body
    return None


@lru_cache(maxsize=1024)
def _takes_part(term: Reduce) -> Term | None:
    """The statement that a maximum has something to range over, unless it always has."""
    within = _same_extreme_within(term)
    below = None if within is None else _takes_part(within)
    if below is None and term.whole_set and term.where == ALWAYS:
        return None
    return Reduce.build(Fold.ANY, *term.args[:-1], ALWAYS if below is None else below)


def fold(combine: np.ufunc, x: Array, axis: int) -> Array:
    length = x.shape[axis]
    if length == 1:
        return x.squeeze(axis)
    if length > 8 or prod(x.shape) < 64 * length:
        return np.asarray(combine.reduce(x, axis))
    # numpy reduces a short axis of a long array several times slower than it combines slices.
    before: Any = (slice(None),) * axis
    result = x[(*before, 0)]
    for position in range(1, length):
        result = combine(result, x[(*before, position)])
    return np.asarray(result)


_DIRECT: dict[Op, Callable[[Numbers, Array, Array], Any]] = {
    Op.ADD: lambda _, x, y: x + y,
    Op.SUBTRACT: lambda _, x, y: x - y,
    Op.NEGATE: lambda _, x, y: -x,
    Op.MULTIPLY: lambda _, x, y: x * y,
    Op.DIVIDE: lambda numbers, x, y: numbers.divide(x, y),
    Op.POWER: lambda numbers, x, y: numbers.power(x, y),
    Op.ABS: lambda _, x, y: np.abs(x),
    Op.SQRT: lambda numbers, x, y: numbers.sqrt(x),
    Op.LOG: lambda numbers, x, y: numbers.log(x),
    Op.EXP: lambda numbers, x, y: numbers.exp(x),
    Op.FLOOR: lambda numbers, x, y: numbers.floor(x),
    Op.CEILING: lambda numbers, x, y: -numbers.floor(-x),
    Op.LARGER: lambda numbers, x, y: numbers.larger(x, y),
    Op.SMALLER: lambda numbers, x, y: numbers.smaller(x, y),
    Op.INVERSE: lambda numbers, x, y: numbers.inverse(x),
    Op.RANK: lambda numbers, x, y: numbers.rank(x),
    Op.NOT: lambda _, x, y: 1 - x,
    Op.AND: lambda _, x, y: np.minimum(x, y),
    Op.OR: lambda _, x, y: np.maximum(x, y),
    Op.IMPLIES: lambda _, x, y: np.maximum(1 - x, y),
    Op.IFF: lambda _, x, y: np.minimum(np.maximum(1 - x, y), np.maximum(x, 1 - y)),
}
