"""The place in a conclusion that shows best why it fails, or how nearly it does."""

from dataclasses import dataclass, field

import numpy as np
from flint import arb

from theorems.language import Finite, Number, Term
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import RELATIONS, Op
from theorems.language.symbols import Call
from verify.evaluation import scalars
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.numbers import OPEN, Array
from verify.experiments.base import listed
from verify.findings import Side

PRECISIONS = (128, 512, 4096)
_MOST_PLACES = 24


@dataclass
class Locator:
    """Finds the place in a conclusion at which it is least true, on one outcome."""

    evaluator: Evaluator
    outcome: int
    at: list[tuple[str, str]] = field(default_factory=list)
    _visited: int = 0

    def pick(self, x: Array) -> Array:
        return x[0, self.outcome if x.shape[1] > 1 else 0, ...]

    def _truth(self, statement: Term) -> float:
        return float(self.pick(self.evaluator.value(statement)))

    def sides(self, term: Term) -> tuple[Term, Side, Side]:
        evaluator = self.evaluator
        if isinstance(term, Call) and term.domain is None:
            return self.sides(term.unfolded)
        if term.label is Op.AND:
            least = min(map(self._truth, term.args))
            return self._nearest([(each, []) for each in term.args if self._truth(each) == least])
        if term.label is Op.IMPLIES and self._truth(term.args[0]) == 1:
            return self.sides(term.args[1])
        if isinstance(term, Reduce) and term.label is Fold.ALL:
            inner, included = evaluator.enter(term, evaluator.top)
            truths = self.pick(np.where(included == 1, evaluator.value(term.body, inner), 2))
            if truths.min() < 2:
                name, worst = term.args[0], np.flatnonzero(truths == truths.min())[:_MOST_PLACES]
                positions = [int(inner.bound[name].flat[each]) for each in worst]
                return self._nearest(
                    [(term.body.substitute({name: Number(x)}), [(str(name), str(x))]) for x in positions]
                )
        if term.label in RELATIONS:
            return self._compared(term)
        if term.label is Op.NOT and term.args[0].label in RELATIONS:
            return term, *self._compared(term.args[0])[1:]
        left, right = term.args if term.label in (Op.IFF, Op.OR, Op.IMPLIES) else (term, term)
        return term, self._in_words(left), self._in_words(right)

    def _in_words(self, statement: Term) -> Side:
        if (truth := self._truth(statement)) != OPEN:
            return Side(statement, "true" if truth else "false", None)
        is_a_tie = (
            statement.label in RELATIONS and self._truth(Finite(statement.args[0] - statement.args[1])) == 1
        )
        return Side(statement, "too close to call" if is_a_tie else "undefined", None)

    def _nearest(self, places: list[tuple[Term, list[tuple[str, str]]]]) -> tuple[Term, Side, Side]:
        """Of places that are equally true, the one whose sides have the largest ratio."""
        before, found = self.at, []
        for term, at in places:
            self.at, self._visited = [*before, *at], self._visited + 1
            found.append((self.sides(term), self.at))
            if self._visited > _MOST_PLACES:
                break
        sides, self.at = max(found, key=lambda each: _ratio(*each[0]))
        return sides

    def _compared(self, relation: Term) -> tuple[Term, Side, Side]:
        left, right = np.broadcast_arrays(
            *map(self.pick, self.evaluator.aligned(relation, self.evaluator.top))
        )
        truths = self.evaluator.compare(relation.label, left, right)
        # Among entries that are equally true, the one with the least to spare says the most.
        spare = np.nan_to_num(np.abs(np.nan_to_num(_floats(left)) - np.nan_to_num(_floats(right))))
        order = np.lexsort((np.where(truths == 1, spare, -spare).ravel(), np.ravel(truths)))
        entry = np.unravel_index(order[0], left.shape)
        if entry:
            axes = max((side.type.axes for side in relation.args), key=len)
            self.at.append(("entry", listed(np.array(entry) + [axis.first for axis in axes])))
        return relation, _side(relation.args[0], left[entry]), _side(relation.args[1], right[entry])


def _float(x: scalars.Scalar) -> float:
    """A fraction too large for a float raises an error, where a ball gives infinity."""
    return float(x if isinstance(x, scalars.Extended) else arb(x))


_floats = np.vectorize(_float, otypes=[float])


def _side(formula: Term, x: scalars.Scalar) -> Side:
    is_sharp = not isinstance(x, arb) or bool(x.rad() < arb(2) ** (-PRECISIONS[-1] // 4))
    return Side(formula, scalars.written(x), _float(x) if scalars.is_finite(x) == 1 else None, is_sharp)


def _ratio(relation: Term, left: Side, right: Side) -> float:
    small, large = (right, left) if relation.label in (Op.GE, Op.GT) else (left, right)
    if relation.label is Op.EQ or small.approximately is None or not large.approximately:
        return 0
    return small.approximately / large.approximately if large.approximately > 0 else 0
