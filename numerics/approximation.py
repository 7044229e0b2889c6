"""Linear approximation: values Φθ, with one row of d features for each state or data point.

Φ has shape (..., S, d). Π is the projection on its columns, in the norm weighted by a distribution ν.
"""

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman
from numerics.arrays import Array, floats, row_dot
from numerics.checks import Checker, require


def least_squares(Phi: ArrayLike, y: ArrayLike, nu: ArrayLike | None = None) -> Array:
    """Return the shortest θ that minimises Σ_s ν(s) (Φθ - y)(s)², shape (..., d). ν defaults to uniform."""
    check = Checker()
    return _apply(_fit(check, check.finite("Phi", Phi, "Sd"), nu), check.finite("y", y, "S"))


def projection(Phi: ArrayLike, nu: ArrayLike | None = None) -> Array:
    """Return Π = Φ (Φᵀ D Φ)⁺ Φᵀ D with D = diag(ν), shape (..., S, S). ν defaults to uniform."""
    check = Checker()
    Phi = check.finite("Phi", Phi, "Sd")
    return Phi @ _fit(check, Phi, nu)


def projected_bellman(
    P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike, Phi: ArrayLike, nu: ArrayLike, V: ArrayLike
) -> Array:
    """Return Π T^π V, shape (..., S). It is a γ-contraction if ν is stationary for P^π, else it may grow."""
    check = Checker()
    target = row_dot(_bellman.backup(*check.mdp(P, r, gamma), check.finite("V", V, "S")), check.policy(pi))
    Phi = check.finite("Phi", Phi, "Sd")
    return _apply(Phi, _apply(_fit(check, Phi, nu), target))


def lstd_fixed_point(
    P: ArrayLike, r: ArrayLike, pi: ArrayLike, gamma: ArrayLike, Phi: ArrayLike, nu: ArrayLike
) -> Array:
    """Solve Φᵀ D (I - γ P^π) Φ θ = Φᵀ D r^π, so that Φθ = Π T^π Φθ. Return θ, shape (..., d).

    The system must be regular. It is when the features are independent and ν > 0 is stationary for P^π.
    """
    check = Checker()
    (P, r, gamma), pi, Phi = check.mdp(P, r, gamma), check.policy(pi), check.finite("Phi", Phi, "Sd")
    tests = (Phi * check.distribution("nu", nu, "S")[..., None]).swapaxes(-1, -2)
    M = tests @ _bellman.system(_bellman.chain(P, pi), gamma) @ Phi
    _require_full_rank(M, "Phi' D (I - gamma P^pi) Phi")
    return floats(np.linalg.solve(M, tests @ row_dot(pi, r)[..., None])[..., 0])


def linear_td_bound(approximation_error: ArrayLike, gamma: ArrayLike) -> Array:
    """Return ‖ΠV^π - V^π‖_ν / sqrt(1 - γ²), a bound on the fixed point's error for stationary ν."""
    check = Checker()
    error, gamma = check.nonnegative("approximation_error", approximation_error), check.gamma(gamma)
    return floats(error / np.sqrt((1 - gamma) * (1 + gamma)))


def least_squares_risk(Phi: ArrayLike, f: ArrayLike, variance: ArrayLike) -> Array:
    """Return E ‖Φθ̂ - f‖² / n = (‖f - Πf‖² + σ² rank Φ) / n, shape (...).

    θ̂ is fitted to f, shape (..., n), plus uncorrelated noise of mean 0 and variance σ².
    """
    check = Checker()
    Phi, f = check.finite("Phi", Phi, "nd"), check.finite("f", f, "n")
    bias = f - _apply(Phi, _apply(_pseudo_inverse(Phi), f))
    noise = check.nonnegative("variance", variance) * np.linalg.matrix_rank(Phi)
    return floats((row_dot(bias, bias) + noise) / check.sizes["n"])


def prediction_variance(Phi: ArrayLike, phi: ArrayLike, variance: ArrayLike) -> Array:
    """Return Var(φᵀθ̂) = σ² φᵀ (ΦᵀΦ)⁻¹ φ at the features φ, shape (..., d), for that same fit."""
    check = Checker()
    Phi, phi = check.finite("Phi", Phi, "nd"), check.finite("phi", phi, "d")
    _require_full_rank(Phi, "Phi")
    influence = _apply(_pseudo_inverse(Phi).swapaxes(-1, -2), phi)
    return check.nonnegative("variance", variance) * row_dot(influence, influence)


def _fit(check: Checker, Phi: Array, nu: ArrayLike | None) -> Array:
    """The map from targets to the fitted θ, shape (..., d, S)."""
    if nu is None:
        return _pseudo_inverse(Phi)
    root = np.sqrt(check.distribution("nu", nu, "S"))
    return _pseudo_inverse(root[..., None] * Phi) * root[..., None, :]


def _pseudo_inverse(M: Array) -> Array:
    # This cut-off drops the same singular values as `matrix_rank` does.
    return floats(np.linalg.pinv(M, rtol=max(M.shape[-2:]) * np.finfo(np.float64).eps))


def _apply(M: Array, x: Array) -> Array:
    return row_dot(M, x[..., None, :])


def _require_full_rank(M: Array, name: str) -> None:
    rank = floats(np.linalg.matrix_rank(M))
    require(rank == M.shape[-1], f"rank({name})", rank, f"be {M.shape[-1]}, the number of features")
