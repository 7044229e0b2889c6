"""Instances: the values that a claim's variables take, and the outcomes of its randomness."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import isfinite

import numpy as np

from theorems.language import Term, Variable
from verify.evaluation.numbers import Array
from verify.evaluation.scalars import UNDEFINED, Scalar, rational

Sizes = Mapping[str, int]


@dataclass(frozen=True)
class Batch:
    """`count` instances of the same sizes. Each array has the instance first, then the variable's axes."""

    count: int
    sizes: Sizes
    values: Mapping[Variable, Array]

    def take(self, rows: Array | Sequence[int]) -> "Batch":
        return Batch(len(rows), self.sizes, {name: x[rows] for name, x in self.values.items()})

    def updated(self, values: Mapping[Variable, Array]) -> "Batch":
        return Batch(self.count, self.sizes, {**self.values, **values})

    @staticmethod
    def join(batches: Sequence["Batch"]) -> "Batch":
        values = {name: np.concatenate([each.values[name] for each in batches]) for name in batches[0].values}
        return Batch(sum(each.count for each in batches), batches[0].sizes, values)

    def as_rationals(self) -> "Batch":
        """Each float as the small fraction that it is the rounding of, or else to 15 digits."""
        convert = np.frompyfunc(_fraction, 1, 1)
        return self.updated({name: convert(x) for name, x in self.values.items() if x.dtype == float})

    def as_floats(self) -> "Batch":
        return self.updated({name: x.astype(float) for name, x in self.values.items() if x.dtype == object})


@lru_cache(maxsize=4096)
def _fraction(x: float) -> Scalar:
    if not isfinite(x):
        return UNDEFINED
    small = Fraction(x).limit_denominator(100_000)
    return rational(small if abs(float(small) - x) <= 1e-13 * abs(x) else Fraction(f"{x:.14e}"))


def shape_of(variable: Variable, sizes: Sizes) -> tuple[int, ...]:
    return tuple(sizes[axis.size] for axis in variable.type.axes)


@dataclass(frozen=True)
class Outcomes:
    """Weighted outcomes, enumerated or drawn. Every array has the instance first and the outcome second.

    `restate` may give, for a term about the draws, an equal one about what `values` keeps of them.
    """

    weights: Array
    values: Mapping[Term, Array]
    restate: Callable[[Term], Term] | None = None
