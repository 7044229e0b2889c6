"""The Bellman algebra on arrays that are already checked, so that loops pay for no checks."""

import numpy as np

from numerics.arrays import Array, IntArray, first_max, floats, row_dot, row_max

# Action values this close, relative to the largest in their MDP, differ by rounding alone.
_TIE_TOLERANCE = 1e-12


def chain(P: Array, pi: Array) -> Array:
    """P^π, shape (..., S, S)."""
    return floats(np.einsum("...sa,...sat->...st", pi, P))


def next_value(P: Array, V: Array) -> Array:
    """PV, shape (..., S, A)."""
    *batch, S, A, _ = P.shape
    # One tall matrix an MDP makes one BLAS call an MDP, instead of one a state.
    flat = P.reshape(*batch, S * A, S) @ V[..., None]
    return flat.reshape(*flat.shape[:-2], S, A)


def backup(P: Array, r: Array, gamma: Array, V: Array) -> Array:
    """r + γ PV, shape (..., S, A)."""
    return r + next_value(P, gamma[..., None] * V)


def system(P_pi: Array, gamma: Array) -> Array:
    """I - γ P^π, shape (..., S, S)."""
    M = -gamma[..., None, None] * P_pi
    M += np.eye(P_pi.shape[-1])
    return M


def solve(M: Array, b: Array) -> Array:
    """M⁻¹ b, where M is I - γ P^π or its transpose."""
    S = M.shape[-1]
    if S > 8 or M.size < 256 * S * S:
        return floats(np.linalg.solve(M, b[..., None])[..., 0])
    # LAPACK's cost for each call dominates on tiny systems, so eliminate in all of them at once, with the
    # batch last in memory. M is diagonally dominant, and needs no pivoting.
    rows = np.empty((S, S + 1, *np.broadcast_shapes(M.shape[:-2], b.shape[:-1])))
    augmented = np.moveaxis(rows, (0, 1), (-2, -1))
    augmented[..., :S], augmented[..., S] = M, b
    for i in range(S):
        rows[i, i + 1 :] /= rows[i, i]
        rows[i + 1 :, i + 1 :] -= rows[i + 1 :, i, None] * rows[i, i + 1 :]
    for i in range(S - 1, 0, -1):
        rows[:i, S] -= rows[:i, i] * rows[i, S]
    return augmented[..., S].copy()


def value(P: Array, r: Array, pi: Array, gamma: Array) -> Array:
    """V^π, shape (..., S)."""
    return solve(system(chain(P, pi), gamma), row_dot(pi, r))


def action_value(P: Array, r: Array, pi: Array, gamma: Array) -> Array:
    """Q^π, shape (..., S, A)."""
    return backup(P, r, gamma, value(P, r, pi, gamma))


def advantage(P: Array, r: Array, pi: Array, gamma: Array) -> Array:
    """A^π, shape (..., S, A)."""
    V = value(P, r, pi, gamma)
    return backup(P, r, gamma, V) - V[..., None]


def visits(P: Array, pi: Array, gamma: Array, rho: Array) -> Array:
    """Σ_t γ^t Pr(S_t = s) = d^π(s) / (1 - γ), shape (..., S)."""
    # In the transposed system elimination only adds terms of one sign, so a state that is never reached
    # gets exactly 0. Concentrability depends on that.
    return np.maximum(solve(system(chain(P, pi), gamma).swapaxes(-1, -2), rho), 0.0)


def greedy(Q: Array) -> IntArray:
    """The first best action in each state, shape (..., S)."""
    return first_max(Q, _TIE_TOLERANCE * row_max(row_max(np.abs(Q)))[..., None])
