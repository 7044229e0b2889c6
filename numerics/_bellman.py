"""The Bellman algebra on arrays that are already checked, so that loops pay for no checks."""

import numpy as np

from numerics.arrays import Array, floats, row_dot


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
    return np.eye(P_pi.shape[-1]) - gamma[..., None, None] * P_pi


def solve(M: Array, b: Array) -> Array:
    """M⁻¹ b for a batch of vectors b."""
    return floats(np.linalg.solve(M, b[..., None])[..., 0])


def value(P: Array, r: Array, pi: Array, gamma: Array) -> Array:
    """V^π, shape (..., S)."""
    return solve(system(chain(P, pi), gamma), row_dot(pi, r))
