"""Exact numbers, which decide: arrays of the scalars in `scalars.py`."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import factorial
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz

from verify.evaluation import scalars
from verify.evaluation.numbers import OPEN, Array
from verify.evaluation.scalars import INFINITY, ONE, UNDEFINED, ZERO, Scalar


def _entrywise(function: Callable[..., Scalar], *arrays: Array) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)


def _each_matrix(function: Callable[[Array], Any], matrices: Array, shape: tuple[int, ...]) -> Array:
    results = np.empty(matrices.shape[:-2] + shape, dtype=object)
    for position in np.ndindex(matrices.shape[:-2]):
        results[position] = function(matrices[position])
    return results


def _is_rational(matrix: Array) -> bool:
    return all(isinstance(entry, fmpq) for entry in matrix.flat)


def _inverse(matrix: Array) -> Any:
    if any(scalars.is_finite(entry) != 1 for entry in matrix.flat):
        return UNDEFINED
    try:
        return (fmpq_mat if _is_rational(matrix) else arb_mat)(matrix.tolist()).inv().tolist()
    except ZeroDivisionError:
        return UNDEFINED


def _rank(matrix: Array) -> Scalar:
    if _is_rational(matrix):
        return fmpq(fmpq_mat(matrix.tolist()).rank())
    return UNDEFINED if _inverse(matrix) is UNDEFINED else fmpq(len(matrix))


def _powers_vanish(matrix: Array) -> bool:
    """Whether every eigenvalue is certainly inside the unit circle."""
    if all(scalars.at_most(ONE, total) == 0 for total in np.abs(matrix).sum(axis=1)):
        return True
    if not _is_rational(matrix):
        return False
    # The Schur-Cohn test: each step keeps the number of roots outside the circle, and lowers the degree.
    poly = fmpq_mat(matrix.tolist()).charpoly().coeffs()
    while len(poly) > 1:
        ratio = poly[0] / poly[-1]
        if abs(ratio) >= 1:
            return False
        poly = [own - ratio * mirrored for own, mirrored in zip(poly, reversed(poly), strict=True)][1:]
    return True


def _geometric_series(matrix: Array) -> Any:
    identity = np.eye(len(matrix), dtype=int)
    if _powers_vanish(matrix):
        return _inverse(EXACT.integers(identity) - matrix)
    if not _is_rational(matrix) or (matrix < 0).any():
        return UNDEFINED
    # An entry sums over paths. It is infinite iff one passes a class of states whose own series diverges.
    reach = np.linalg.matrix_power((matrix > 0) | identity.astype(bool), len(matrix))
    classes = reach & reach.T
    diverges = np.array([not _powers_vanish(matrix[np.ix_(members, members)]) for members in classes])
    rest = np.where(diverges[:, None] | diverges, ZERO, matrix)
    finite = np.array(_inverse(EXACT.integers(identity) - rest), dtype=object)
    return np.where(reach[:, diverges] @ reach[diverges], np.array(INFINITY), finite)


@cache
def _factorial(count: int) -> fmpz:
    return fmpz(factorial(count))


def _representable(x: Scalar, upwards: bool) -> Scalar:
    if not isinstance(x, arb) or not x.is_finite():
        return x
    end = (x.upper() if upwards else x.lower()).fmpq()
    near = scalars.rational(Fraction(f"{float(end):.9e}"))
    return near + (1 if upwards else -1) * abs(near) / 10**8


class Exact:
    undefined: Any = UNDEFINED
    infinity: Any = INFINITY
    larger: np.ufunc = np.frompyfunc(scalars.larger, 2, 1)
    smaller: np.ufunc = np.frompyfunc(scalars.smaller, 2, 1)

    def rational(self, value: Fraction) -> fmpq:
        return scalars.rational(value)

    def pi(self) -> arb:
        return arb.pi()

    def integers(self, values: Array) -> Array:
        return _entrywise(fmpq, np.asarray(values, dtype=int).astype(object))

    def as_integers(self, values: Array) -> tuple[Array, Array]:
        valid = _entrywise(lambda x: isinstance(x, fmpq) and x.q == 1 and abs(x) < 2**53, values).astype(bool)
        return _entrywise(int, np.where(valid, values, 0)).astype(int), valid

    def divide(self, top: Array, bottom: Array) -> Array:
        return _entrywise(scalars.divide, top, bottom)

    def power(self, base: Array, exponent: Array) -> Array:
        return _entrywise(scalars.power, base, exponent)

    def sqrt(self, x: Array) -> Array:
        return _entrywise(scalars.sqrt, x)

    def log(self, x: Array) -> Array:
        return _entrywise(scalars.log, x)

    def exp(self, x: Array) -> Array:
        return _entrywise(scalars.exp, x)

    def floor(self, x: Array) -> Array:
        return _entrywise(scalars.floor, x)

    def at_most(self, left: Array, right: Array) -> Array:
        return _entrywise(scalars.at_most, left, right).astype(float)

    def finite(self, x: Array) -> Array:
        return _entrywise(scalars.is_finite, x).astype(float)

    def inverse(self, matrices: Array) -> Array:
        return _each_matrix(_inverse, matrices, matrices.shape[-2:])

    def rank(self, matrices: Array) -> Array:
        return _each_matrix(_rank, matrices, ())

    def geometric_series(self, matrices: Array) -> Array:
        return _each_matrix(_geometric_series, matrices, matrices.shape[-2:])

    def multinomial(self, counts: Array, chances: Array) -> Array:
        def factor(count: int, chance: fmpq) -> fmpq:
            return chance**count / _factorial(count) if count >= 0 else ZERO

        orders = _entrywise(_factorial, counts.sum(axis=-1).astype(object))
        return np.asarray(orders * _entrywise(factor, counts.astype(object), chances).prod(axis=-1))

    def probability(self, weights: Array, truth: Array) -> Array:
        low, high = (
            np.where(truth >= least, weights, ZERO).sum(axis=1, keepdims=True) for least in (1, OPEN)
        )
        return _entrywise(scalars.between, low, high)

    def within(self, middle: Array, radius: Array) -> Array:
        return _entrywise(scalars.within, middle, radius)

    def representable(self, x: Array, upwards: bool) -> Array:
        return _entrywise(lambda entry: _representable(entry, upwards), x)


EXACT = Exact()
