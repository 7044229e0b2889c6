"""From repeated runs to table cells, curves with error bands, and rates. Runs lie along the last axis."""

import numpy as np
from numpy.typing import ArrayLike

from numerics import Array, IntArray
from verify.labs.results import Axis, Band, Estimate, Series, plain, series

HORIZON = Axis("effective horizon 1/(1 − γ)", log=True)
SAMPLES_A_PAIR = Axis("samples n at each pair", log=True)


def estimates(samples: ArrayLike) -> list[Estimate]:
    """Return the mean of each row, with its standard error."""
    mean, error = _mean_and_error(samples)
    return list(map(Estimate, plain(mean), plain(error)))


def mean_curve(label: str, x: ArrayLike, samples: ArrayLike, group: int, joined: bool = True) -> Series:
    """The mean, in a band that shows how well the runs determine it."""
    mean, error = _mean_and_error(samples)
    band = Band("mean ± 2 s.e.", plain(mean - 2 * error), plain(mean + 2 * error))
    return series(label, x, mean, group=group, band=band, joined=joined)


def spread_curve(label: str, x: ArrayLike, samples: Array, group: int, median: bool = False) -> Series:
    """The mean or the median, in a band that shows how much single runs vary."""
    low, middle, high = np.quantile(samples, [0.05, 0.5, 0.95], axis=-1)
    band = Band(f"{'median' if median else 'mean'}, middle 90% of runs", plain(low), plain(high))
    return series(label, x, middle if median else samples.mean(axis=-1), group=group, band=band)


def share_curve(label: str, x: ArrayLike, happened: ArrayLike, group: int) -> Series:
    """The share of runs with an event, in Wilson's interval, which keeps a width at shares of 0 and 1."""
    share, runs, z = np.mean(np.asarray(happened), axis=-1), np.shape(happened)[-1], 1.96
    centre = (runs * share + z**2 / 2) / (runs + z**2)
    radius = z * np.sqrt(runs * share * (1 - share) + z**2 / 4) / (runs + z**2)
    band = Band("95% interval", plain(centre - radius), plain(centre + radius))
    return series(label, x, share, group=group, band=band)


def power_law(x: ArrayLike, y: ArrayLike) -> float | None:
    """Return the p that fits y ∝ x^p best, or None if x barely varies or y is lost in rounding."""
    x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
    if x.max() < 1.001 * x.min() or y.min() < 1e-11:
        return None
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])


def whole_grid(low: int, high: int, points: int, log: bool = False) -> IntArray:
    """Return at most `points` whole numbers from low to high, both included."""
    return np.unique(np.rint((np.geomspace if log else np.linspace)(low, high, points)).astype(np.int64))


def _mean_and_error(samples: ArrayLike) -> tuple[Array, Array]:
    x = np.asarray(samples, dtype=np.float64)
    return x.mean(axis=-1), x.std(axis=-1, ddof=1) / np.sqrt(x.shape[-1])
