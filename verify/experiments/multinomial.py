"""How often each cell comes up in independent draws: every possibility, with its chance."""

from functools import lru_cache

import numpy as np
from flint import arb, fmpq

from verify.evaluation.numbers import Array, Numbers

_LONGEST_FRACTION_BITS = 5_000
# Stands for log 0: nothing where it is counted 0 times, and a chance of exactly 0 elsewhere.
_IMPOSSIBLE = -1e9


def counted(most: int, planned: Array, chances: Array, numbers: Numbers) -> tuple[Array, Array]:
    """For `planned` (batch, streams) draws, up to `most`, from `chances` (batch, streams, cells).

    Returns the weights (batch, streams, ways) and the counts (batch, streams, ways, cells).
    """
    ways = _ways(most, chances.shape[-1])
    if chances.dtype == float and (planned == most).all():
        logs = np.log(chances, out=np.full(chances.shape, _IMPOSSIBLE), where=chances > 0)
        weights = np.exp(logs @ ways.T.astype(float) + _log_orders(most, chances.shape[-1]))
        return weights, np.broadcast_to(ways, (1, chances.shape[1], *ways.shape))
    # The last cell takes what is left. Where that is negative, the way has no weight.
    counts = ways - (most - planned)[:, :, None, None] * (np.arange(ways.shape[1]) == ways.shape[1] - 1)
    bits = [x.height_bits() for x in chances.flat if isinstance(x, fmpq)] if chances.dtype == object else []
    weigh = _enclosed if most * max(bits, default=0) > _LONGEST_FRACTION_BITS else numbers.multinomial
    return weigh(counts, chances[:, :, None]), np.maximum(counts, 0)


@lru_cache(maxsize=64)
def _ways(total: int, cells: int) -> Array:
    """Every row of `cells` counts that add up to `total`, in lexicographic order."""
    rows = np.zeros((1, 0), dtype=int)
    for _ in range(cells - 1):
        earlier, count = np.nonzero(rows.sum(axis=1)[:, None] + np.arange(total + 1) <= total)
        rows = np.column_stack([rows[earlier], count])
    return np.column_stack([rows, total - rows.sum(axis=1)])


@lru_cache(maxsize=64)
def _log_orders(total: int, cells: int) -> Array:
    log_factorial = np.log(np.maximum(np.arange(total + 1), 1)).cumsum()
    return np.asarray(log_factorial[total] - log_factorial[_ways(total, cells)].sum(axis=1))


def _enclosed(counts: Array, chances: Array) -> Array:
    """In balls, since the fractions would have many thousands of digits."""

    def factor(count: int, chance: fmpq) -> arb:
        return arb(chance) ** count / arb.fac_ui(count) if count >= 0 else arb(0)

    orders = np.frompyfunc(arb.fac_ui, 1, 1)(counts.sum(axis=-1).astype(object))
    return np.asarray(orders * np.frompyfunc(factor, 2, 1)(counts.astype(object), chances).prod(axis=-1))
