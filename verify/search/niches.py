"""Keeping the climbers apart.

A false bound is often tight somewhere dull: at γ = 0, or where one of its terms dwarfs the wrong one.
The nearest misses would all gather there. So the best instance of each niche gets children too.
"""

from functools import lru_cache

import numpy as np

from theorems.language import Kind, Term
from theorems.language.operators import Op
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.numbers import Array

_SHARES, _MAGNITUDES = np.array([0.02, 0.98]), np.array([0.02, 0.4, 0.85, 0.98])
_MOST_SUMS, _MOST_NUMBERS = 3, 3


def niches(conclusion: Term, evaluator: Evaluator) -> Array:
    """A row an instance. Each column sorts them by a sum's larger term, or by a number's size."""
    batch, known = evaluator.batch, evaluator.top.cache
    columns: list[Array] = [np.zeros(1)]
    for total in [each for each in _sums(conclusion) if each in known and known[each].shape[1] == 1][
        :_MOST_SUMS
    ]:
        first, second = (np.abs(evaluator.value(term)[:, 0]) for term in total.args)
        columns.append(np.searchsorted(_SHARES, first / (first + second)))
    numbers = [v for v in conclusion.variables if v in batch.values and v.type.kind is Kind.REAL]
    for variable in [v for v in numbers if not v.type.axes][:_MOST_NUMBERS]:
        columns.append(np.searchsorted(_MAGNITUDES, batch.values[variable]))
    return np.stack([np.broadcast_to(column, batch.count) for column in columns], axis=1).astype(np.int8)


@lru_cache(maxsize=256)
def _sums(conclusion: Term) -> tuple[Term, ...]:
    found = (term for term in conclusion.walk() if term.label is Op.ADD and not term.type.axes)
    return tuple(dict.fromkeys(term for term in found if all(arg.variables for arg in term.args)))
