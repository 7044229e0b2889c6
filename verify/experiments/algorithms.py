"""The named bandit algorithms in exact arithmetic. Each has a twin in `numerics`, used on floats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb, prod

import numpy as np
from flint import fmpq, fmpq_poly

import numerics
from theorems.settings.bandit import ALGORITHMS
from verify.evaluation import scalars
from verify.evaluation.numbers import OPEN, Array, Untestable

Law = list[fmpq]
Pulls = Sequence[int]
Sums = Sequence[fmpq]


def _leader(pulls: Pulls, sums: Sums, log_t: scalars.Scalar) -> Law:
    """All weight on the first unpulled arm, or else on the first with the largest index."""

    def beats(a: int, b: int) -> bool:
        lead = sums[a] / pulls[a] - sums[b] / pulls[b]
        # Equal counts have equal bonuses, which balls could not show. Unequal ones never tie with a fraction.
        if pulls[a] != pulls[b]:
            lead += scalars.sqrt(2 * log_t / pulls[a]) - scalars.sqrt(2 * log_t / pulls[b])
        behind = scalars.at_most(lead, scalars.ZERO)
        if behind == OPEN:
            raise Untestable("two UCB indices are too close to be told apart")
        return not behind

    best = 0
    for arm in range(1, len(pulls)):
        if pulls[best] and (not pulls[arm] or beats(arm, best)):
            best = arm
    return [fmpq(int(arm == best)) for arm in range(len(pulls))]


def _ucb(t: int, pulls: Pulls, sums: Sums, epsilon: fmpq) -> Law:
    return _leader(pulls, sums, scalars.log(fmpq(t)))


def _epsilon_greedy(t: int, pulls: Pulls, sums: Sums, epsilon: fmpq) -> Law:
    chance = epsilon if all(pulls) else scalars.ZERO
    return [chance / len(pulls) + (1 - chance) * greedy for greedy in _leader(pulls, sums, scalars.ZERO)]


def _uniform(t: int, pulls: Pulls, sums: Sums, epsilon: fmpq) -> Law:
    return [fmpq(1, len(pulls))] * len(pulls)


def _thompson(t: int, pulls: Pulls, sums: Sums, epsilon: fmpq) -> Law:
    """Beta posteriors with whole parameters are polynomials, so each arm's chance to win is a fraction."""
    x = fmpq_poly([0, 1])
    densities = [
        (count + 1) * comb(count, wins) * x**wins * (1 - x) ** (count - wins)
        for count, wins in zip(pulls, map(int, sums), strict=True)
    ]
    below = [density.integral() for density in densities]
    return [
        prod(below[:arm] + below[arm + 1 :], start=density).integral()(1)
        for arm, density in enumerate(densities)
    ]


def _greedy(t: int, pulls: Pulls, sums: Sums, epsilon: fmpq) -> Law:
    return _leader(pulls, sums, scalars.ZERO)


def _worst(t: int, pulls: Pulls, sums: Sums, epsilon: fmpq) -> Law:
    return _leader(pulls, [-total for total in sums], scalars.ZERO)


class _Worst:
    """Greedy for the lowest mean."""

    def probabilities(self, t: int, pulls: Array, sums: Array) -> Array:
        return numerics.Greedy().probabilities(t, pulls, -sums)

    def choose(self, t: int, pulls: Array, sums: Array, rng: np.random.Generator) -> Array:
        return numerics.Greedy().choose(t, pulls, -sums, rng)


@dataclass(frozen=True)
class NamedAlgorithm:
    """`exact` and `twin` both take an exploration rate, which only ε-greedy uses."""

    name: str
    exact: Callable[[int, Pulls, Sums, fmpq], Law]
    twin: Callable[[Array], numerics.Algorithm]
    is_deterministic: bool = False

    @property
    def words(self) -> str:
        return ALGORITHMS.get(self.name, "pulling each arm once, then the one that looks worst")


UCB = NamedAlgorithm("ucb", _ucb, lambda _: numerics.UCB(), is_deterministic=True)
GREEDY = NamedAlgorithm("greedy", _greedy, lambda _: numerics.Greedy(), is_deterministic=True)
EPSILON_GREEDY = NamedAlgorithm("epsilon-greedy", _epsilon_greedy, numerics.EpsilonGreedy)
THOMPSON = NamedAlgorithm("thompson", _thompson, lambda _: numerics.Thompson())
UNIFORM = NamedAlgorithm("uniform", _uniform, lambda _: numerics.Uniform())
WORST = NamedAlgorithm("worst", _worst, lambda _: _Worst(), is_deterministic=True)

NAMED = (UCB, GREEDY, EPSILON_GREEDY, THOMPSON, UNIFORM, WORST)
