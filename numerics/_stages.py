"""Backward recursion over the stages of an episode, on checked arrays."""

from collections.abc import Callable

import numpy as np

from numerics import _bellman
from numerics.arrays import Array, row_dot, row_max


def backward(P: Array, r: Array, collapse: Callable[[int, Array], Array]) -> tuple[Array, Array]:
    """Return V (..., H + 1, S) and Q (..., H, S, A), with V_h = collapse(h, Q_h) and 0 after the end."""
    H, S, _ = r.shape[-3:]
    V, Q = [np.zeros(S)], []
    for h in reversed(range(H)):
        Q.append(r[..., h, :, :] + _bellman.next_value(P[..., h, :, :, :], V[-1]))
        V.append(collapse(h, Q[-1]))
    values = np.stack(np.broadcast_arrays(*V[::-1]), axis=-2)
    shape = (*values.shape[:-2], *r.shape[-2:])
    return values, np.stack([np.broadcast_to(stage, shape) for stage in Q[::-1]], axis=-3)


def evaluate(P: Array, r: Array, pi: Array) -> tuple[Array, Array]:
    """V^π and Q^π."""
    return backward(P, r, lambda h, Q: row_dot(pi[..., h, :, :], Q))


def optimize(P: Array, r: Array) -> tuple[Array, Array]:
    """V* and Q*."""
    return backward(P, r, lambda h, Q: row_max(Q))
