"""Confidence radii, set against the errors that they bound."""

import numpy as np

import numerics as nm
from verify.labs.binomial import chance_outside
from verify.labs.lab import Lab
from verify.labs.parameters import DELTA, LabError, Parameter, counts_parameter, runs_parameter
from verify.labs.results import Axis, Panel, Result, series, table
from verify.labs.summaries import estimates, share_curve, spread_curve, whole_grid


def hoeffding(
    mean: float, samples: tuple[int, ...], delta: float, epsilon: float, runs: int, rng: np.random.Generator
) -> Result:
    n = np.array(samples)
    radius = nm.hoeffding_radius(n, delta)
    error = np.abs(rng.binomial(n[:, None], mean, (len(n), runs)) / n[:, None] - mean)
    missed = error > radius[:, None]
    miss_chance = chance_outside(n, mean, mean - radius, mean + radius)

    columns = {
        "n": n,
        "radius": radius,
        "mean error": estimates(error),
        "simulated coverage": 1 - missed.mean(axis=-1),
        "exact coverage": 1 - miss_chance,
        "promised": [1 - delta] * len(n),
    }
    deltas = np.unique([0.01, 0.05, 0.1, delta])[::-1]
    sizes = {
        "δ": deltas,
        **{f"ε = {e:g}": nm.hoeffding_sample_size(e, deltas) for e in (epsilon, epsilon / 2)},
    }
    size = Axis("samples n", log=True)
    errors = (spread_curve("error", n, error, 0), series("Hoeffding radius", n, radius, "bound"))
    misses = (
        share_curve("simulated", n, missed, 0),
        series("exact", n, miss_chance, "exact", 1),
        series("allowed: δ", n, delta, "bound"),
    )
    return Result(
        (
            table(f"The mean of n Bernoulli({mean:g}) samples", columns),
            table("The least n for a radius of ε", sizes),
        ),
        (
            Panel("Error and radius", size, Axis("|sample mean − μ|"), errors),
            Panel("How often the interval misses μ", size, Axis("chance of a miss"), misses),
        ),
        (
            f"At these n the interval misses with chance at most {miss_chance.max():.3g}, where δ allows "
            f"{delta:g}. The same radius has to serve every law on [0, 1].",
            "Halving the radius takes four times the samples, while δ enters only through its logarithm.",
        ),
    )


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
    p_hat = rng.multinomial(n[:, None], p, (len(n), runs)) / n[:, None, None]
    entry_error, l1_error = nm.sup_norm(p_hat - p), nm.l1_norm(p_hat - p)
    N = n[:, None, None] * np.ones((S, actions))
    one_row = nm.finite_class_radius(n, delta, S)
    all_rows, l1_radius = nm.transition_radius(N, delta)[:, 0, 0], nm.l1_radius(N, delta)[:, 0, 0]

    by_entry = {
        "n": n,
        "largest error": estimates(entry_error),
        "radius, one row": one_row,
        "radius, all rows": all_rows,
    }
    by_row = {
        "n": n,
        "first run's estimate": [" ".join(f"{x:.3f}" for x in estimate) for estimate in p_hat[:, 0]],
        "L1 error": estimates(l1_error),
        "L1 radius, all rows": l1_radius,
    }
    many_rows, failure = _many_rows(samples[0], delta)
    entry_misses, l1_misses = (np.mean(error > one_row[:, None]) for error in (entry_error, l1_error))
    visits = Axis("visits n", log=True)
    entries = (
        spread_curve("error", n, entry_error, 0),
        series("radius for one row", n, one_row, "bound", 1),
        series("radius for all rows at once", n, all_rows, "bound"),
    )
    rows = (spread_curve("error", n, l1_error, 0), series("L1 radius for all rows", n, l1_radius, "bound"))
    return Result(
        (table("Entry by entry", by_entry), table("The whole row", by_row)),
        (
            Panel("Entry by entry", visits, Axis("largest error of an entry", log=True), entries),
            Panel("The whole row", visits, Axis("L1 error", log=True), rows),
            many_rows,
        ),
        (
            f"The largest entry error passed the one-row radius in {entry_misses:.2%} of "
            f"the estimates, where δ = {delta:g}. The L1 error, which that radius does not bound, passed it "
            f"in {l1_misses:.2%}.",
            f"Covering all S × A = {S * actions} rows at once widens the radius by "
            f"{all_rows[0] / one_row[0] - 1:.0%}.",
            failure,
        ),
    )


def _many_rows(n: int, delta: float) -> tuple[Panel, str]:
    """The exact chance that some row misses, in two-state MDPs whose rows are all (1/2, 1/2)."""
    actions = whole_grid(1, 1000, 40, log=True)

    def miss(radius: nm.Array) -> nm.Array:
        one = chance_outside(n, 0.5, 0.5 - radius, 0.5 + radius)
        return -np.expm1(2 * actions * np.log1p(-one))

    narrow, wide = (miss(nm.finite_class_radius(n, delta, entries)) for entries in (2, 4 * actions))
    curves = (
        series("with the radius for one row", actions, narrow, group=1),
        series("with the radius for all rows", actions, wide, group=0),
        series("allowed: δ", actions, delta, "bound"),
    )
    axes = Axis("actions A", log=True), Axis("exact chance that some row misses")
    note = f"With two states, uniform rows and n = {n:,}, the one-row radius "
    if narrow.max() > delta:
        first = int(np.argmax(narrow > delta))
        note += f"fails for A = {actions[first]}: some row misses with chance {narrow[first]:.3g}."
    else:
        note += f"happens to serve all rows up to A = {actions[-1]:,}. Nothing guarantees that."
    return Panel(f"Two states, uniform rows, n = {n:,}", *axes, curves), note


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
