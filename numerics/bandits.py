"""Stochastic bandits: gaps, regret, and simulation of many runs at once.

Arm a has mean μ_a and gap Δ_a = max μ - μ_a. Regret(T) = T max μ - E Σ_t R_t = Σ_a Δ_a E N_T(a).
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, IntArray, Seed, cut_points, floats, look_up, row_dot, row_max
from numerics.bandit_algorithms import Algorithm, Choice, choice_for
from numerics.checks import Checker, InvalidInput, generator, whole_number

# Rewards are drawn and tallied about this many at a time: few numpy calls, yet within the cache.
_BLOCK = 2**15


@dataclass(frozen=True, eq=False)
class BanditRuns:
    """What happened in independent runs of one algorithm.

    Attributes:
        counts: How often arm a paid its j-th value, shape (..., runs, K, m).
        pulls: N_T(a), shape (..., runs, K).
        sums: The total reward of each arm, shape (..., runs, K).
        arms: The arm of each round, shape (..., runs, T), if the history was kept.
        atoms: Which of its values (the j) that arm paid, likewise.
    """

    counts: IntArray
    pulls: IntArray
    sums: Array
    arms: IntArray | None = None
    atoms: IntArray | None = None


def gaps(means: ArrayLike) -> Array:
    """Return Δ_a = max μ - μ_a, shape (..., K)."""
    return _gaps(Checker(), means)


def regret_from_pulls(means: ArrayLike, expected_pulls: ArrayLike) -> Array:
    """Return Σ_a Δ_a E N_T(a): shapes (..., K) give (...)."""
    check = Checker()
    return row_dot(_gaps(check, means), check.nonnegative("expected_pulls", expected_pulls, "K"))


def regret_curve(means: ArrayLike, arms: ArrayLike) -> Array:
    """Return the running total of the pulled arms' gaps: means (..., K) and arms give (..., runs, T).

    Its mean over runs estimates Regret(t), with less noise than t max μ - Σ R would have.
    """
    check = Checker()
    gap = _gaps(check, means)
    return np.cumsum(look_up(gap, check.index("arms", arms, "RT", of="K"), 2), axis=-1)


def bernoulli_arms(means: ArrayLike) -> tuple[Array, Array]:
    """Return the `values` and `chances`, shape (..., K, 2), of arms that pay 1 with chance μ_a, or else 0."""
    means = Checker().between("means", means, 0, 1, "K")
    chances = np.stack([1 - means, means], axis=-1)
    return np.zeros_like(chances) + np.arange(2), chances


def simulate_bernoulli(
    algorithm: Algorithm, means: ArrayLike, T: int, runs: int, rng: Seed, keep_history: bool = False
) -> BanditRuns:
    """Run `simulate` on Bernoulli arms with the given means, shape (..., K). The `atoms` are the rewards."""
    return simulate(algorithm, *bernoulli_arms(means), T, runs, rng, keep_history)


def simulate(
    algorithm: Algorithm,
    values: ArrayLike,
    chances: ArrayLike,
    T: int,
    runs: int,
    rng: Seed,
    keep_history: bool = False,
) -> BanditRuns:
    """Play T rounds, `runs` times over, on each bandit of a batch.

    Args:
        algorithm: It sees pulls and sums of shape (runs, ..., K), and must not change them. With the runs
            in front, its own parameters broadcast against the leading axes (...).
        values: What each arm can pay, shape (..., K, m).
        chances: Arm a pays values[..., a, j] with chance chances[..., a, j].
        T: The number of rounds.
        runs: The number of independent runs.
        rng: A generator or a seed.
        keep_history: Whether to record every round.
    """
    check = Checker()
    values, chances = check.finite("values", values, "Km"), check.distribution("chances", chances, "Km")
    T, runs, K, m = whole_number("T", T), whole_number("runs", runs), check.sizes["K"], check.sizes["m"]
    choose = choice_for(algorithm, values, chances)
    # The algorithm's parameters may have leading axes of their own, which its first law reveals.
    unplayed = np.zeros((*check.batch, K))
    check.distribution("the algorithm's probabilities", algorithm.probabilities(1, unplayed, unplayed), "K")
    shape = (runs, *check.batch)

    def by_arm(x: Array) -> Array:
        return np.moveaxis(np.broadcast_to(x, (*shape, *x.shape[-2:])), -2, 0)

    tally = np.zeros(K * math.prod(shape) * m, dtype=np.int64)
    history = []
    for cells in _play(choose, by_arm(values), by_arm(cut_points(chances)), T, generator(rng)):
        np.add.at(tally, cells.ravel(), 1)
        if keep_history:
            history.append(cells)

    counts = np.ascontiguousarray(np.moveaxis(tally.reshape(K, *shape, m), (0, 1), (-2, -3)))
    pulls, sums = np.einsum("...j->...", counts), row_dot(floats(counts), values[..., None, :, :])
    if not keep_history:
        return BanditRuns(counts, pulls, sums)
    cells = np.moveaxis(np.concatenate(history).reshape(T, *shape), (0, 1), (-1, -2))
    return BanditRuns(counts, pulls, sums, arms=cells // (math.prod(shape) * m), atoms=cells % m)


def _play(choose: Choice, values: Array, cuts: Array, T: int, rng: np.random.Generator) -> Iterator[IntArray]:
    """Yield blocks of rounds, shape (rounds, players), of flat indices into `values`: what was paid.

    `values` has shape (K, runs, ..., m). Arms come first in memory, so that comparing them is arithmetic
    on long contiguous rows.
    """
    K, *shape, m = values.shape
    players = math.prod(shape)
    payments, edges = values.ravel(), [cuts[..., j].ravel() for j in range(m - 1)]
    pulls, sums = np.zeros((2, K * players))
    seen_pulls, seen_sums = (np.moveaxis(x.reshape(K, *shape), 0, -1) for x in (pulls, sums))
    seen_pulls.flags.writeable = seen_sums.flags.writeable = False
    player = np.arange(players)
    rounds = max(1, _BLOCK // max(players, 1))
    for first in range(1, T + 1, rounds):
        luck = rng.random((min(rounds, T + 1 - first), players))
        cells = np.empty(luck.shape, dtype=np.int64)
        for t, (u, cell) in enumerate(zip(luck, cells, strict=True), first):
            arm = choose(t, seen_pulls, seen_sums, rng)
            try:
                slot = np.ravel_multi_index((arm.ravel(), player), (K, players))
            except (AttributeError, TypeError, ValueError):
                raise InvalidInput(
                    f"the algorithm must choose integers from 0 to {K - 1}, in an array of shape "
                    f"{tuple(shape)}, but in round {t} it chose {arm!r}"
                ) from None
            np.multiply(slot, m, out=cell)
            for edge in edges:
                cell += u >= edge[slot]
            np.add.at(pulls, slot, 1.0)
            np.add.at(sums, slot, payments[cell])
        yield cells


def _gaps(check: Checker, means: ArrayLike) -> Array:
    means = check.finite("means", means, "K")
    return row_max(means)[..., None] - means
