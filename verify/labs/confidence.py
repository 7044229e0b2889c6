"""Confidence radii and sample sizes, set against the errors that they bound."""

import numpy as np

import numerics as nm
from verify.labs.lab import Lab
from verify.labs.parameters import (
    DELTA,
    LabError,
    Parameter,
    counts_parameter,
    gammas_parameter,
    runs_parameter,
)
from verify.labs.results import Axis, Panel, Result, series, table
from verify.labs.summaries import HORIZON, estimates, share_curve, spread_curve


def hoeffding(
    mean: float, samples: tuple[int, ...], delta: float, epsilon: float, runs: int, rng: np.random.Generator
) -> Result:
    n = np.array(samples)
    radius = nm.hoeffding_radius(n, delta)
    error = np.abs(rng.binomial(n[:, None], mean, (len(n), runs)) / n[:, None] - mean)
    missed = error > radius[:, None]
    miss_chance = _binomial_miss(n, mean, radius)

    columns = {
        "n": n,
        "radius": radius,
        "mean error": estimates(error),
        "simulated coverage": 1 - missed.mean(axis=-1),
        "exact coverage": 1 - miss_chance,
        "promised": [1 - delta] * len(n),
    }
    size = Axis("samples n", log=True)
    errors = (spread_curve("error", n, error, 0), series("Hoeffding radius", n, radius, "bound"))
    misses = (
        share_curve("simulated", n, missed, 0),
        series("exact", n, miss_chance, "exact", 1),
        series("allowed: δ", n, delta, "bound"),
    )
    return Result(
        (table(f"The mean of n Bernoulli({mean:g}) samples", columns),),
        (
            Panel("Error and radius", size, Axis("|sample mean − μ|"), errors),
            Panel("How often the interval misses μ", size, Axis("chance of a miss"), misses),
        ),
        (
            f"At these n the interval misses with chance at most {miss_chance.max():.3g}, where δ allows "
            f"{delta:g}. The same radius has to serve every law on [0, 1].",
            f"A radius of {epsilon:g} at this δ takes n = {nm.hoeffding_sample_size(epsilon, delta):,}. "
            f"Half of that radius takes n = {nm.hoeffding_sample_size(epsilon / 2, delta):,}.",
        ),
    )


def _binomial_miss(n: nm.IntArray, mean: float, radius: nm.Array) -> nm.Array:
    """Pr(|wins / n - mean| > radius), as the two tails of the binomial law."""
    from scipy.special import betainc

    def at_least(wins: nm.Array, chance: float) -> nm.Array:
        return np.where(wins <= n, betainc(wins, np.maximum(n - wins + 1, 1), chance), 0.0)

    # Too few wins are too many losses.
    high, low = (at_least(np.floor(n * (p + radius)) + 1, p) for p in (mean, 1 - mean))
    return high + low


def visit_counts(
    row: tuple[float, ...],
    samples: tuple[int, ...],
    actions: int,
    delta: float,
    runs: int,
    rng: np.random.Generator,
) -> Result:
    if abs(sum(row) - 1) > 1e-9:
        raise LabError("row", f"must sum to 1, but sums to {sum(row):.12g}")
    p, n, S = np.array(row) / sum(row), np.array(samples), len(row)
    deviation = rng.multinomial(n[:, None], p, (len(n), runs)) / n[:, None, None] - p
    entry_error, l1_error = nm.sup_norm(deviation), nm.l1_norm(deviation)
    N = n[:, None, None] * np.ones((S, actions))
    one_row = nm.finite_class_radius(n, delta, S)
    all_rows, l1_radius = nm.transition_radius(N, delta)[:, 0, 0], nm.l1_radius(N, delta)[:, 0, 0]

    columns = {
        "n": n,
        "largest entry error": estimates(entry_error),
        "radius, one row": one_row,
        "radius, all rows": all_rows,
        "L1 error": estimates(l1_error),
        "L1 radius, all rows": l1_radius,
    }
    entry_misses, l1_misses = (np.mean(error > one_row[:, None]) for error in (entry_error, l1_error))
    visits = Axis("visits n", log=True)
    entries = (
        spread_curve("error", n, entry_error, 0),
        series("radius for one row", n, one_row, "bound", 1),
        series("radius for all rows at once", n, all_rows, "bound"),
    )
    rows = (spread_curve("error", n, l1_error, 0), series("L1 radius for all rows", n, l1_radius, "bound"))
    return Result(
        (table("Estimating one row of P from n visits", columns),),
        (
            Panel("Entry by entry", visits, Axis("largest error of an entry", log=True), entries),
            Panel("The whole row", visits, Axis("L1 error", log=True), rows),
        ),
        (
            f"The largest entry error passed the one-row radius in {entry_misses:.2%} of "
            f"the estimates, where δ = {delta:g}. The L1 error, which that radius does not bound, passed it "
            f"in {l1_misses:.2%}.",
            f"Covering all S × A = {S * actions} rows at once widens the radius by "
            f"{all_rows[0] / one_row[0] - 1:.0%}.",
        ),
    )


def sample_complexity(
    gammas: tuple[float, ...], epsilon: float, delta: float, states: int, actions: int
) -> Result:
    gamma = np.array(gammas)
    horizon = nm.effective_horizon(gamma)

    def sizes(epsilon: nm.Array | float, gamma: nm.Array | float) -> tuple[nm.Array, nm.Array]:
        problem = epsilon, delta, gamma, states, actions
        return nm.value_sample_size(*problem), nm.policy_sample_size(*problem)

    def panel(title: str, axis: Axis, x: nm.Array, needed: tuple[nm.Array, nm.Array]) -> Panel:
        goals = ("to estimate Q* within ε", "to find an ε-optimal policy")
        curves = tuple(series(goal, x, needed[i], "bound", i) for i, goal in enumerate(goals))
        return Panel(title, axis, Axis("enough samples at each pair", log=True), curves)

    for_values, for_policy = sizes(epsilon, gamma)
    columns = {
        "γ": gamma,
        "horizon": horizon,
        "a pair, for Q*": for_values,
        "a pair, for a policy": for_policy,
        "in all, for a policy": for_policy * states * actions,
    }
    last, accuracies = gammas[-1], epsilon * np.geomspace(0.1, 10, 41)
    longer, finer = sizes(epsilon, (1 + last) / 2), sizes(epsilon / 2, last)
    return Result(
        (table(f"Samples that are enough for ε = {epsilon:g}", columns),),
        (
            panel(f"At ε = {epsilon:g}", HORIZON, horizon, (for_values, for_policy)),
            panel(f"At γ = {last:g}", Axis("accuracy ε", log=True), accuracies, sizes(accuracies, last)),
        ),
        (
            f"From γ = {last:g}, doubling the horizon multiplies the samples by "
            f"{longer[0] / for_values[-1]:.3g} for Q* and by {longer[1] / for_policy[-1]:.3g} for a policy. "
            f"Halving ε multiplies those for a policy by {finer[1] / for_policy[-1]:.3g}.",
        ),
    )


HOEFFDING = Lab(
    name="hoeffding",
    title="Hoeffding's radius and its true coverage",
    sections=("29.4.1", "mathematical 1"),
    setup="Estimate a coin's mean μ from n tosses, and see how often the confidence interval contains it.",
    parameters=(
        Parameter("mean", 0.35, 0, 1, "The coin's mean μ."),
        Parameter("samples", (10, 20, 40, 80, 160, 320, 1280), 1, 1_000_000, "The sample sizes n."),
        DELTA,
        Parameter("epsilon", 0.05, 0.0001, 1, "A radius to find the sample size for."),
        runs_parameter(20_000, 200_000),
    ),
    experiment=hoeffding,
)

VISIT_COUNTS = Lab(
    name="visit-counts",
    title="Transition radii shrink with visits",
    sections=("29.5.1",),
    setup="Estimate the next-state law of one state-action pair from n visits, with n fixed in advance.",
    parameters=(
        Parameter("row", (0.1, 0.2, 0.3, 0.4), 0, 1, "The true law, one entry a state.", 20, sweep=False),
        counts_parameter(20, 100, 500, 2000),
        Parameter("actions", 2, 1, 1000, "The number A of actions in the MDP."),
        DELTA,
        runs_parameter(2000, 20_000),
    ),
    experiment=visit_counts,
    correction="The listing's radius, with log(2S/δ), covers one row; the text's, with log(2S²A/δ), covers "
    "all rows. The listing also prints an L1 error beside a radius for single entries. Here each error "
    "stands beside its own radius.",
)

SAMPLE_COMPLEXITY = Lab(
    name="sample-complexity",
    title="Sample sizes grow with horizon and accuracy",
    sections=("29.10.1",),
    setup="How many samples at each pair guarantee accuracy ε with probability 1 − δ, in every MDP with "
    "rewards in [0, 1]. These sizes are enough, but one MDP may need far fewer: see the plug-in lab.",
    parameters=(
        gammas_parameter(0.5, 0.8, 0.9, 0.95, 0.99),
        Parameter("epsilon", 0.1, 0.0001, 1, "The accuracy ε."),
        DELTA,
        Parameter("states", 3, 1, 1_000_000, "The number S of states."),
        Parameter("actions", 2, 1, 1000, "The number A of actions."),
    ),
    experiment=sample_complexity,
    random=False,
)
