"""Floats: fast enough to search with, and never trusted with a verdict."""

from fractions import Fraction
from typing import Any

import numpy as np

from verify.evaluation.numbers import OPEN, Array

# Small fractions tie exactly, and their floats then differ by rounding alone.
_RELATIVE_TIE, _ABSOLUTE_TIE = 1e-12, 1e-14
_SINGULAR_CONDITION = 1e13
_NEARLY_ONE = 1 - 1e-11


def tie_width(left: Array, right: Array) -> Array:
    return np.minimum(_RELATIVE_TIE * np.abs(right), 1e290) + _ABSOLUTE_TIE


class Floats:
    undefined: Any = np.nan
    infinity: Any = np.inf
    larger: np.ufunc = np.maximum
    smaller: np.ufunc = np.minimum

    def rational(self, value: Fraction) -> float:
        try:
            return value.numerator / value.denominator
        except OverflowError:
            return np.inf if value > 0 else -np.inf

    def pi(self) -> float:
        return np.pi

    def integers(self, values: Array) -> Array:
        return np.asarray(values, dtype=float)

    def as_integers(self, values: Array) -> tuple[Array, Array]:
        valid = np.abs(values) < 2**53
        return np.where(valid, values, 0).astype(int), valid

    def divide(self, top: Array, bottom: Array) -> Array:
        return top / np.where(bottom == 0, np.nan, bottom)

    def power(self, base: Array, exponent: Array) -> Array:
        undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
        return np.where(undefined, np.nan, base**exponent)

    def sqrt(self, x: Array) -> Array:
        return np.asarray(np.sqrt(x))

    def log(self, x: Array) -> Array:
        return np.asarray(np.log(np.where(x > 0, x, np.nan)))

    def exp(self, x: Array) -> Array:
        return np.asarray(np.exp(x))

    def floor(self, x: Array) -> Array:
        return np.asarray(np.floor(x + np.minimum(_RELATIVE_TIE * np.abs(x), 1e-3)))

    def at_most(self, left: Array, right: Array) -> Array:
        truth = (left <= right + tie_width(left, right)).astype(float)
        if np.isnan(left).any() or np.isnan(right).any():
            return np.where(np.isnan(left) | np.isnan(right), OPEN, truth)
        return np.asarray(truth)

    def finite(self, x: Array) -> Array:
        return np.asarray(np.isfinite(x).astype(float))

    def inverse(self, matrices: Array) -> Array:
        usable = (np.abs(np.linalg.slogdet(matrices).sign) == 1)[..., None, None]
        inverses = np.linalg.inv(np.where(usable, matrices, np.eye(matrices.shape[-1])))
        condition = _largest(inverses) * np.maximum(_largest(matrices), 1)
        return np.where(usable & (condition < _SINGULAR_CONDITION), inverses, np.nan)

    def rank(self, matrices: Array) -> Array:
        finite = np.isfinite(_largest(matrices)[..., 0, 0])
        ranks = np.where(finite, float(matrices.shape[-1]), np.nan)
        doubtful = finite & np.isnan(self.inverse(matrices)[..., 0, 0])
        ranks[doubtful] = np.linalg.matrix_rank(matrices[doubtful], tol=1 / _SINGULAR_CONDITION)
        return ranks

    def geometric_series(self, matrices: Array) -> Array:
        flat = matrices.reshape(-1, *matrices.shape[-2:])
        result = _sum_over_paths(np.abs(flat))
        smallest = flat.reshape(len(flat), -1).min(axis=1) if not flat.min() >= 0 else np.zeros(len(flat))
        result[np.isnan(smallest)] = np.nan
        if len(signed := np.flatnonzero(smallest < 0)):
            # Terms of both signs can cancel, and then only the eigenvalues tell whether the powers vanish.
            converges = np.isfinite(_largest(result[signed])[:, 0, 0])
            doubtful = ~converges & np.isfinite(_largest(flat[signed])[:, 0, 0])
            converges[doubtful] = np.abs(np.linalg.eigvals(flat[signed[doubtful]])).max(axis=1) < _NEARLY_ONE
            result[signed] = np.nan
            if converges.any():
                result[signed[converges]] = self.inverse(np.eye(flat.shape[-1]) - flat[signed[converges]])
        return result.reshape(matrices.shape)

    def multinomial(self, counts: Array, chances: Array) -> Array:
        totals = counts.sum(axis=-1)
        log_factorial = np.concatenate(
            [[0], np.cumsum(np.log(np.arange(1, np.abs(counts).max() + totals.max() + 1)))]
        )
        terms = counts * np.log(np.maximum(chances, 1e-300)) - log_factorial[np.abs(counts)]
        possible = ((counts >= 0) & ((counts == 0) | (chances > 0))).all(axis=-1)
        return np.where(possible, np.exp(log_factorial[totals] + terms.sum(axis=-1)), 0)

    def probability(self, weights: Array, truth: Array) -> Array:
        return np.einsum("bo...,bo...->b...", weights, truth)[:, None]  # type: ignore[no-any-return]

    def within(self, middle: Array, radius: Array) -> Array:
        return np.where(radius <= tie_width(middle, middle) / 4, middle, np.nan)

    def representable(self, x: Array, upwards: bool) -> Array:
        return x


def _sum_over_paths(matrices: Array) -> Array:
    """I + M + M² + ... for nonnegative M, by letting paths pass through one more state at a time."""
    # With the batch last in memory, each step is a few long loops and not many short ones.
    paths = np.ascontiguousarray(matrices.transpose(1, 2, 0))
    for state in range(len(paths)):
        back = paths[state, state]
        onwards = np.fmax(paths[state] * np.where(back < _NEARLY_ONE, 1 / (1 - back), np.inf), 0)
        # fmax turns the NaN of 0 × ∞ into 0: there is no such path.
        paths += np.fmax(paths[:, state, None] * onwards, 0)
    return np.asarray(paths.transpose(2, 0, 1) + np.eye(len(paths)))


def _largest(matrices: Array) -> Array:
    return np.asarray(np.abs(matrices).max(axis=(-2, -1), keepdims=True))


FLOATS = Floats()
