"""What the evaluator needs from a kind of number.

Truth values are floats for every kind: 0, 1, or `OPEN` where a side is undefined or two balls overlap.
With that encoding `and` is the minimum, `or` the maximum and `not` the distance from 1.
"""

from fractions import Fraction
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
OPEN = 0.5


class Untestable(Exception):
    """The claim has a meaning, but this engine cannot compute it. The message says why."""


class Numbers(Protocol):
    """Entrywise unless said. `+`, `-`, `*` and `@` are numpy's own. An undefined result is `undefined`."""

    undefined: Any
    infinity: Any
    larger: np.ufunc
    smaller: np.ufunc

    def rational(self, value: Fraction) -> Any: ...
    def pi(self) -> Any: ...
    def integers(self, values: Array) -> Array: ...

    def as_integers(self, values: Array) -> tuple[Array, Array]:
        """Machine integers, and where they are valid."""

    def divide(self, top: Array, bottom: Array) -> Array: ...
    def power(self, base: Array, exponent: Array) -> Array: ...
    def sqrt(self, x: Array) -> Array: ...
    def log(self, x: Array) -> Array: ...
    def exp(self, x: Array) -> Array: ...
    def floor(self, x: Array) -> Array: ...
    def at_most(self, left: Array, right: Array) -> Array: ...
    def finite(self, x: Array) -> Array: ...

    def inverse(self, matrices: Array) -> Array: ...
    def rank(self, matrices: Array) -> Array: ...

    def geometric_series(self, matrices: Array) -> Array:
        """I + G + G² + ..., infinite where nonnegative terms diverge and undefined where others do."""

    def multinomial(self, counts: Array, chances: Array) -> Array:
        """The chance of these counts along the last axis; 0 if one is negative."""

    def probability(self, weights: Array, truth: Array) -> Array:
        """The weight of the true outcomes along axis 1. Open outcomes may fall either way."""

    def within(self, middle: Array, radius: Array) -> Array:
        """Some number within `radius` of `middle`."""

    def representable(self, x: Array, upwards: bool) -> Array:
        """The values themselves if an instance can hold them, or else near ones on the given side."""
