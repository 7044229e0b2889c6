"""The named bandit algorithms in exact arithmetic. Each has a twin in `numerics`, used on floats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb, prod

from flint import fmpq, fmpq_poly

import numerics
from theorems.language import Variable
from verify.evaluation import scalars
from verify.evaluation.numbers import OPEN, Array, Untestable

exploration = Variable("exploration")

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


@dataclass(frozen=True)
class NamedAlgorithm:
    """`exact` and `twin` both take the exploration rate, which is 0 for those that have none."""

    name: str
    words: str
    exact: Callable[[int, Pulls, Sums, fmpq], Law]
    twin: Callable[[Array], numerics.Algorithm]


UCB = NamedAlgorithm("ucb", "UCB", _ucb, lambda _: numerics.UCB())
GREEDY = NamedAlgorithm("greedy", "greedy", _epsilon_greedy, lambda _: numerics.Greedy())
EPSILON_GREEDY = NamedAlgorithm("epsilon-greedy", "ε-greedy", _epsilon_greedy, numerics.EpsilonGreedy)
THOMPSON = NamedAlgorithm("thompson", "Thompson sampling", _thompson, lambda _: numerics.Thompson())
UNIFORM = NamedAlgorithm("uniform", "uniform play", _uniform, lambda _: numerics.Uniform())

ALGORITHMS = (UCB, GREEDY, EPSILON_GREEDY, THOMPSON, UNIFORM)
