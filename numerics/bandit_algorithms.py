"""Bandit algorithms, as rules from what has been seen to the next arm.

A rule sees the round t, counted from 1, and each arm's number of pulls and sum of rewards over the t - 1
earlier rounds, both of shape (..., K). Arms are numbered from 0.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, IntArray, Seed, first_max, floats, one_hot, row_sum
from numerics.checks import Checker, generator, require, whole_number

# Indices this close are tied, so that rounding (0.1 + 0.2 against 0.3) does not break a true tie.
TIE_TOLERANCE = 1e-12

Choice = Callable[[int, Array, Array, "np.random.Generator"], IntArray]


class Algorithm(Protocol):
    """What `simulate` needs of an algorithm."""

    def probabilities(self, t: int, pulls: Array, sums: Array) -> Array:
        """Return the law of the arm in round t, shape (..., K)."""
        ...

    def choose(self, t: int, pulls: Array, sums: Array, rng: np.random.Generator) -> IntArray:
        """Draw the arm of round t from that law, shape (...)."""
        ...


class _Rule(ABC):
    """Checks the arguments, so that each algorithm below is only its mathematics."""

    def probabilities(self, t: int, pulls: ArrayLike, sums: ArrayLike) -> Array:
        """Return the law of the arm in round t, shape (..., K)."""
        return self._probabilities(whole_number("t", t), *self._state(Checker(), pulls, sums))

    def choose(self, t: int, pulls: ArrayLike, sums: ArrayLike, rng: Seed) -> IntArray:
        """Draw the arm of round t, shape (...)."""
        return self._choose(whole_number("t", t), *self._state(Checker(), pulls, sums), generator(rng))[()]

    def _state(self, check: Checker, pulls: ArrayLike, sums: ArrayLike) -> tuple[Array, Array]:
        pulls, sums = check.count("pulls", pulls, "K", least=0), check.finite("sums", sums, "K")
        shape = (*check.batch, check.sizes["K"])
        return np.broadcast_to(pulls, shape), np.broadcast_to(sums, shape)

    @abstractmethod
    def _probabilities(self, t: int, pulls: Array, sums: Array) -> Array: ...

    @abstractmethod
    def _choose(self, t: int, pulls: Array, sums: Array, rng: np.random.Generator) -> IntArray: ...


@dataclass(frozen=True)
class UCB(_Rule):
    """Pull each arm once, in order; then the first arm with the largest mean + sqrt(2 log(t) / pulls)."""

    def _probabilities(self, t: int, pulls: Array, sums: Array) -> Array:
        return one_hot(_leader(pulls, sums, t), pulls.shape[-1])

    def _choose(self, t: int, pulls: Array, sums: Array, rng: np.random.Generator) -> IntArray:
        return _leader(pulls, sums, t)


@dataclass(frozen=True)
class Greedy(_Rule):
    """Pull each arm once, in order; then the first arm with the largest mean."""

    def _probabilities(self, t: int, pulls: Array, sums: Array) -> Array:
        return one_hot(_leader(pulls, sums), pulls.shape[-1])

    def _choose(self, t: int, pulls: Array, sums: Array, rng: np.random.Generator) -> IntArray:
        return _leader(pulls, sums)


@dataclass(frozen=True, init=False)
class EpsilonGreedy(_Rule):
    """Pull each arm once, in order; then any of the K arms with chance ε, and otherwise as `Greedy`.

    An array of ε broadcasts against the leading axes.
    """

    epsilon: Array | float

    def __init__(self, epsilon: ArrayLike) -> None:
        chance = Checker().between("epsilon", epsilon, 0, 1)
        object.__setattr__(self, "epsilon", chance if chance.ndim else float(chance))

    def _state(self, check: Checker, pulls: ArrayLike, sums: ArrayLike) -> tuple[Array, Array]:
        check.real("epsilon", self.epsilon)  # Its axes join the batch.
        return super()._state(check, pulls, sums)

    def _probabilities(self, t: int, pulls: Array, sums: Array) -> Array:
        K = pulls.shape[-1]
        chance = np.asarray(self.epsilon * pulls.all(axis=-1))[..., None]
        return floats(chance / K + (1 - chance) * one_hot(_leader(pulls, sums), K))

    def _choose(self, t: int, pulls: Array, sums: Array, rng: np.random.Generator) -> IntArray:
        luck = rng.random((2, *pulls.shape[:-1]))
        explore, any_arm = luck[0] < self.epsilon, (luck[1] * pulls.shape[-1]).astype(np.int64)
        if _all_pulled(pulls):
            return np.where(explore, any_arm, first_max(sums / pulls, TIE_TOLERANCE))
        return np.where(explore & pulls.all(axis=-1), any_arm, _leader(pulls, sums))


@dataclass(frozen=True)
class Uniform(_Rule):
    """Pull an arm at random in every round."""

    def _probabilities(self, t: int, pulls: Array, sums: Array) -> Array:
        return np.full(pulls.shape, 1 / pulls.shape[-1])

    def _choose(self, t: int, pulls: Array, sums: Array, rng: np.random.Generator) -> IntArray:
        return rng.integers(pulls.shape[-1], size=pulls.shape[:-1])


@dataclass(frozen=True)
class Thompson(_Rule):
    """Draw from each arm's posterior Beta(1 + wins, 1 + losses), and pull the largest. Rewards are 0 or 1."""

    def _state(self, check: Checker, pulls: ArrayLike, sums: ArrayLike) -> tuple[Array, Array]:
        pulls, sums = super()._state(check, pulls, sums)
        ok = (sums >= 0) & (sums <= pulls) & (sums == np.floor(sums))
        require(ok, "sums", sums, "be an integer from 0 to pulls, since Thompson needs rewards of 0 or 1")
        return pulls, sums

    def _probabilities(self, t: int, pulls: Array, sums: Array) -> Array:
        # Arm a wins with chance ∫ f_a Π_{b≠a} F_b = ∫ (f_a / F_a) Π_b F_b. The integrand is a polynomial of
        # degree Σ pulls + K - 1, which Gauss-Legendre quadrature integrates exactly.
        from scipy.special import betainc, betaln

        degree = int(row_sum(pulls).max(initial=0)) + pulls.shape[-1] - 1
        x, weights = _quadrature(degree // 2 + 1)
        # A batch repeats few posteriors many times, and betainc is slow.
        base = degree + 1
        codes, which = np.unique(sums * base + (pulls - sums), return_inverse=True)
        wins, losses = np.divmod(codes[:, None], base)
        F = betainc(wins + 1, losses + 1, x)
        f = np.exp(wins * np.log(x) + losses * np.log1p(-x) - betaln(wins + 1, losses + 1))
        ratio = np.divide(f, F, out=np.zeros_like(f), where=F > 0)
        chances = np.einsum("...kx,...x->...k", ratio[which], weights * F[which].prod(axis=-2))
        return floats(chances / row_sum(chances)[..., None])

    def _choose(self, t: int, pulls: Array, sums: Array, rng: np.random.Generator) -> IntArray:
        arm: IntArray = rng.beta(sums + 1, pulls - sums + 1).argmax(axis=-1)
        return arm


def ucb_index(t: ArrayLike, pulls: ArrayLike, sums: ArrayLike) -> Array:
    """Return sums / pulls + sqrt(2 log(t) / pulls), shape (..., K), for arms that have all been pulled."""
    check = Checker()
    log_t = np.log(check.count("t", t))[..., None]
    return _upper_bound(check.count("pulls", pulls, "K"), check.finite("sums", sums, "K"), log_t)


def choice_for(algorithm: Algorithm, values: Array, chances: Array) -> Choice:
    """Check once that the algorithm suits these arms, and return a `choose` fit for an inner loop."""
    if isinstance(algorithm, Thompson):
        ok = (values == 0) | (values == 1) | (chances == 0)
        require(ok, "values", values, "be 0 or 1 for Thompson sampling")
    if isinstance(algorithm, _Rule) and type(algorithm).choose is _Rule.choose:
        return algorithm._choose
    return algorithm.choose


def _upper_bound(pulls: Array, sums: Array, log_t: Array | float) -> Array:
    return sums / pulls + np.sqrt(2 * log_t / pulls)


def _all_pulled(pulls: Array) -> bool:
    return bool(np.minimum.reduce(pulls, axis=None, initial=1.0) > 0)


def _leader(pulls: Array, sums: Array, t: int = 1) -> IntArray:
    """The first unpulled arm, or else the first with the largest UCB index. At t = 1 that is the mean."""
    ready = _all_pulled(pulls)
    n = pulls if ready else np.maximum(pulls, 1)
    index = _upper_bound(n, sums, math.log(t)) if t > 1 else sums / n
    return first_max(index if ready else np.where(pulls == 0, np.inf, index), TIE_TOLERANCE)


@lru_cache(maxsize=256)
def _quadrature(size: int) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights on [0, 1]."""
    from scipy.special import roots_sh_legendre

    nodes, weights = roots_sh_legendre(size)
    return floats(nodes), floats(weights)
