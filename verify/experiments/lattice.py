"""Walks of a coin. Node (t, k) is "t tosses so far, and k of them gave the second value"."""

from functools import lru_cache

import numpy as np

from verify.evaluation.numbers import Array, Numbers


@lru_cache(maxsize=16)
def nodes(horizon: int) -> Array:
    """The count of each of the two values at each node, from t = 1 on."""
    t, k = np.tril_indices(horizon + 1)
    return np.column_stack([t - k, k])[1:]


def _level(t: int) -> slice:
    first = t * (t + 1) // 2 - 1
    return slice(first, first + t + 1)


def best_stops(coin: Array, payoff: Array, horizon: int) -> Array:
    """Where to stop for the largest mean payoff, by backward induction. Of equal choices, the earlier."""
    chance, value = coin[:, 1:], payoff[:, _level(horizon)]
    # With nothing to gain, stopping would only clutter the rule.
    stops = payoff > np.where(np.isfinite(payoff), payoff, np.inf).min(axis=1, keepdims=True)
    for t in range(horizon - 1, 0, -1):
        now, going_on = payoff[:, _level(t)], value[:, :-1] + chance * (value[:, 1:] - value[:, :-1])
        stops[:, _level(t)] &= now >= going_on - 1e-12
        value = np.maximum(now, going_on)
    return np.asarray(stops)


def endings(coin: Array, stops: Array, horizon: int, numbers: Numbers) -> tuple[Array, Array]:
    """The chance of each node at which a walk can end, and that node's number: (batch, endings) both."""
    is_exact = coin.dtype == object
    # Counting paths in integers spares exact numbers a common denominator at every node.
    weights = _arrivals(np.ones((len(coin), 2), dtype=object) if is_exact else coin, stops, horizon)
    reached = np.asarray(weights > 0)
    kept = np.argsort(~reached, axis=1, kind="stable")[:, : reached.sum(axis=1).max()]
    weights = np.take_along_axis(weights, kept, axis=1)
    if is_exact:
        powers = numbers.power(coin[:, None], numbers.integers(nodes(horizon)[kept]))
        weights = weights * powers.prod(axis=-1)
    return weights, kept


def early_stops(stops: Array, horizon: int) -> list[list[int]]:
    """The nodes [t, k] before the horizon at which some walk is stopped."""
    reached = _arrivals(np.ones((1, 2), dtype=bool), stops, horizon)[0]
    return [[low + high, high] for low, high in nodes(horizon)[reached].tolist() if low + high < horizon]


def _arrivals(coin: Array, stops: Array, horizon: int) -> Array:
    """For each node, the sum over the walks that end there of the product of their tosses' weights."""
    low, high = coin[:, :1], coin[:, 1:]
    ended, arriving = np.zeros((len(coin), stops.shape[1]), dtype=coin.dtype), coin.copy()
    for t in range(1, horizon):
        stopping = stops[:, _level(t)]
        np.copyto(ended[:, _level(t)], arriving, where=stopping)
        np.copyto(arriving, np.zeros((), dtype=coin.dtype), where=stopping)
        going_on, arriving = arriving, np.zeros((len(coin), t + 2), dtype=coin.dtype)
        arriving[:, :-1] = going_on * low
        arriving[:, 1:] += going_on * high
    ended[:, _level(horizon)] = arriving
    return ended
