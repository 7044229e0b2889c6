"""Policy iteration on a batch of checked MDPs."""

import numpy as np

from numerics import _bellman
from numerics.arrays import Array, IntArray, flatten_batch, row_max, row_sum

_NOISE = 4 * np.finfo(np.float64).eps


def optimize(P: Array, r: Array, gamma: Array) -> tuple[Array, IntArray]:
    """Return V*, shape (..., S), and how many policies were evaluated, shape (...)."""
    batch = np.broadcast_shapes(P.shape[:-3], r.shape[:-2], gamma.shape)
    P, r, gamma = flatten_batch(P, batch, 3), flatten_batch(r, batch, 2), flatten_batch(gamma, batch, 0)
    size, S, A = r.shape
    V_star, evaluations = np.empty((size, S)), np.zeros(size, dtype=np.int64)
    active, actions = np.arange(size), r.argmax(axis=-1)
    noise, record = np.full(size, _NOISE), np.full(size, -np.inf)
    while active.size:
        taken = actions + A * np.arange(actions.size).reshape(-1, S)
        V = _bellman.solve(_bellman.system(P.reshape(-1, S).take(taken, axis=0), gamma), r.take(taken))
        V_star[active] = V
        evaluations[active] += 1
        # In exact arithmetic each policy beats all before it. Where one does not, rounding chose it, so
        # ask more of the next improvement: equally good policies cannot then alternate for ever.
        total = row_sum(V)
        noise, record = np.where(total > record, noise, 4 * noise), np.maximum(total, record)
        Q = _bellman.backup(P, r, gamma, V)
        better = row_max(Q) > Q.take(taken) + (noise * row_max(np.abs(V)))[:, None]
        keep = np.flatnonzero(better.any(axis=-1))
        actions = np.where(better[keep], Q[keep].argmax(axis=-1), actions[keep])
        if keep.size < active.size:
            P, r, gamma = P[keep], r[keep], gamma[keep]
            active, noise, record = active[keep], noise[keep], record[keep]
    return V_star.reshape(*batch, S), evaluations.reshape(batch)[()]
