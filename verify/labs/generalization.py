"""Estimates that are used away from their data: under another policy, or at new inputs."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre

import numerics as nm
from verify.labs.lab import Lab, Limit
from verify.labs.parameters import LabError, Parameter, runs_parameter
from verify.labs.results import Axis, Panel, Result, series, table
from verify.labs.summaries import estimates, mean_curve, spread_curve


def coverage(
    behaviour: tuple[float, ...], target: float, samples: int, runs: int, rng: np.random.Generator
) -> Result:
    p, rewards = np.array(behaviour), [[0, 1]]
    # With one state, a policy is its own occupancy, and the target's value is its chance of action 1.
    d, d_b = [[1 - target, target]], np.stack([1 - p, p], axis=-1)[:, None]
    C = nm.concentrability(d, d_b)
    estimate = nm.importance_sampling(d, d_b, rewards, samples, runs, rng)
    variance = nm.importance_sampling_variance(d, d_b, rewards, samples)
    bound = nm.importance_sampling_bound(C, samples)
    blind = np.mean(estimate == 0, axis=-1)

    columns = {
        "p": p,
        "C": C,
        "estimate": estimates(estimate),
        "its s.d.": estimate.std(axis=-1, ddof=1),
        "exact s.d.": np.sqrt(variance),
        "√(C/n)": np.sqrt(bound),
        "share at 0": blind,
    }
    chance = Axis("behaviour policy's chance p of action 1", log=True)
    values = (
        spread_curve("one estimate", p, estimate, 0, median=True),
        mean_curve("all runs", p, estimate, 1, joined=False),
        series("true value", p, target, "exact"),
    )
    errors = (
        mean_curve("simulated", p, (estimate - target) ** 2, 0),
        series("exact", p, variance, "exact", 1),
        series("bound C/n", p, bound, "bound"),
    )
    return Result(
        (table(f"Importance sampling from {samples:,} samples, for a true value of {target:g}", columns),),
        (
            Panel("The estimates", chance, Axis("estimated value"), values),
            Panel("Their variance", chance, Axis("mean squared error", log=True), errors),
        ),
        (
            f"At p = {p[0]:g}, {blind[0]:.1%} of runs never saw action 1 and estimated 0. The largest "
            f"estimate was {estimate[0].max():.4g}, for a true value of {target:g}.",
            f"There C = {C[0]:.4g}, and the variance is {100 * variance[0] / bound[0]:.3g}% of the bound.",
        ),
    )


@dataclass(frozen=True, eq=False)
class _Fit:
    """Polynomials of one degree, one a run, and their mean squared errors against noisy targets."""

    theta: nm.Array
    training: nm.Array
    same_inputs: nm.Array
    theory: nm.Array
    new_inputs: nm.Array


def _truth(x: nm.Array) -> nm.Array:
    return np.sin(3 * x) + x / 2


def _fit(x: nm.Array, y: nm.Array, degree: int, variance: float) -> _Fit:
    # Legendre polynomials span the same functions as powers of x, and lose fewer digits.
    Phi = np.asarray(legendre.legvander(x, degree), dtype=np.float64)
    theta = nm.least_squares(Phi, y)
    fitted = np.einsum("rnd,rd->rn", Phi, theta)
    # Quadrature stands in for an endless test set, and fresh noise adds its variance to each test error.
    nodes, weights = legendre.leggauss(48)
    new_inputs = (legendre.legval(nodes, theta.T) - _truth(nodes)) ** 2 @ weights / 2
    return _Fit(
        theta,
        training=np.mean((fitted - y) ** 2, axis=-1),
        same_inputs=np.mean((fitted - _truth(x)) ** 2, axis=-1) + variance,
        theory=nm.least_squares_risk(Phi, _truth(x), variance) + variance,
        new_inputs=new_inputs + variance,
    )


def approximation(
    degrees: tuple[int, ...], samples: int, noise: float, runs: int, rng: np.random.Generator
) -> Result:
    if samples <= degrees[-1]:
        raise LabError("samples", f"must exceed the largest degree, {degrees[-1]}, but is {samples}")
    x = rng.uniform(-1, 1, (runs, samples))
    y = _truth(x) + rng.normal(0, noise, x.shape)
    fits = [_fit(x, y, degree, noise**2) for degree in degrees]
    training, same_inputs, theory, new_inputs = np.stack(
        [(fit.training, fit.same_inputs, fit.theory, fit.new_inputs) for fit in fits], axis=1
    )
    # A few runs leave an end of the interval bare, and their errors would swamp a mean.
    typical = np.median(new_inputs, axis=-1)
    best = int(typical.argmin())

    at_same_inputs = {
        "degree": degrees,
        "training": estimates(training),
        "test": estimates(same_inputs),
        "theory for the test": theory.mean(axis=-1),
    }
    at_new_inputs = {"degree": degrees, "median run": typical, "worst run": new_inputs.max(axis=-1)}
    errors = (
        spread_curve("test, new inputs", degrees, new_inputs, 1, median=True),
        mean_curve("test, same inputs", degrees, same_inputs, 2),
        mean_curve("training", degrees, training, 0),
        series("theory for the same inputs", degrees, theory.mean(axis=-1), "exact"),
        series("noise variance: the least test error", degrees, noise**2, "bound"),
    )
    grid, reach = np.linspace(-1, 1, 201), 2 + 3 * noise
    curves = (
        series("data", x[0], y[0], group=4, joined=False),
        *(
            series(f"degree {degrees[i]}", grid, legendre.legval(grid, fits[i].theta[0]), group=group)
            for group, i in zip((3, 0, 1), sorted({0, best, len(degrees) - 1}), strict=False)
        ),
        series("truth", grid, _truth(grid), "exact"),
    )
    return Result(
        (
            table("Mean squared error at the training inputs; the test has fresh noise", at_same_inputs),
            table("Mean squared error at new inputs, against noisy targets too", at_new_inputs),
        ),
        (
            Panel(
                "Error by degree", Axis("degree", whole=True), Axis("mean squared error", log=True), errors
            ),
            Panel("The first run", Axis("input x"), Axis("value", limits=(-reach, reach)), curves),
        ),
        (
            f"Degree {degrees[best]} has the least median error at new inputs, {typical[best]:.3g}, with a "
            f"training error of {training[best].mean():.3g}. Against clean targets it would seem to be "
            f"{typical[best] - noise**2:.2g}.",
            f"At degree {degrees[-1]} the training error is {training[-1].mean():.3g}, and the error at new "
            f"inputs is over twice that run's training error in "
            f"{np.mean(new_inputs[-1] > 2 * training[-1]):.0%} of runs.",
        ),
    )


COVERAGE = Lab(
    name="coverage",
    title="Poor coverage makes off-policy estimates unstable",
    sections=("computational 6", "mathematical 5"),
    setup="In one state, action 0 pays 0 and action 1 pays 1. A behaviour policy takes action 1 with chance "
    "p, and its samples are reweighted to estimate a target policy's mean reward. C is the largest weight.",
    parameters=(
        Parameter("behaviour", (0.001, 0.01, 0.1, 0.5), 1e-6, 0.999, "The chances p to compare."),
        Parameter("target", 1.0, 1e-6, 1, "The target policy's chance of action 1."),
        Parameter("samples", 100, 1, 1_000_000, "The samples n behind one estimate."),
        runs_parameter(4000, 200_000),
    ),
    experiment=coverage,
    correction="A large ratio alone does not make the variance large: C only bounds it. With target 0.01 "
    "and behaviour 0.0001, C is 100 and the variance is a hundredth of the bound.",
)

APPROXIMATION = Lab(
    name="approximation",
    title="Richer features trade bias for variance",
    sections=("29.14.1",),
    setup="Fit polynomials by least squares to noisy values of sin(3x) + x/2, at uniform inputs in [−1, 1].",
    parameters=(
        Parameter("degrees", (1, 2, 3, 5, 9, 14), 0, 20, "The degrees to compare."),
        Parameter("samples", 60, 2, 2000, "The size of the training set."),
        Parameter("noise", 0.2, 0.001, 10, "The noise's standard deviation."),
        runs_parameter(200, 5000),
    ),
    experiment=approximation,
    limit=Limit(("samples", "runs"), 200_000),
    correction="The listing scores training against noisy targets and testing against clean ones, so testing "
    "can look better than training. Here the noise variance is added to each test error.",
)
