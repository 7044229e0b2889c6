"""Episodes of H undiscounted steps, whose model and policy may change from stage to stage.

    P  (..., H, S, A, S)        r, pi, Q  (..., H, S, A)        V  (..., H + 1, S)

Stage h = 1, ..., H is at index h - 1, and the last row of V is V_{H+1} = 0.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman, _stages
from numerics.arrays import Array, IntArray, look_up, one_hot, row_sum
from numerics.checks import Checker


@dataclass(frozen=True, eq=False)
class EpisodicPlan:
    """V* (..., H + 1, S), Q* (..., H, S, A) and the first optimal actions (..., H, S)."""

    V: Array
    Q: Array
    actions: IntArray

    @property
    def policy(self) -> Array:
        """The optimal policy as probabilities, shape (..., H, S, A)."""
        return one_hot(self.actions, self.Q.shape[-1])


def backward_induction(P: ArrayLike, r: ArrayLike) -> EpisodicPlan:
    """Solve Q*_h = r_h + P_h V*_{h+1} and V*_h = max_a Q*_h, from the last stage to the first."""
    V, Q = _stages.optimize(*Checker().episodic(P, r))
    return EpisodicPlan(V, Q, _bellman.greedy(Q))


def episodic_value(P: ArrayLike, r: ArrayLike, pi: ArrayLike) -> Array:
    """Return V^π_h(s), the expected reward from stage h to the end, shape (..., H + 1, S)."""
    return _evaluate(P, r, pi)[0]


def episodic_q(P: ArrayLike, r: ArrayLike, pi: ArrayLike) -> Array:
    """Return Q^π_h = r_h + P_h V^π_{h+1}, shape (..., H, S, A)."""
    return _evaluate(P, r, pi)[1]


def episodic_advantage(P: ArrayLike, r: ArrayLike, pi: ArrayLike) -> Array:
    """Return A^π_h = Q^π_h - V^π_h, shape (..., H, S, A)."""
    V, Q = _evaluate(P, r, pi)
    return Q - V[..., :-1, :, None]


def episodic_occupancy(P: ArrayLike, pi: ArrayLike, rho: ArrayLike) -> Array:
    """Return d^π_h(s, a) = Pr(S_h = s, A_h = a) from S_1 ~ ρ₀, shape (..., H, S, A)."""
    check = Checker()
    P, pi, states = check.distribution("P", P, "HSAS"), check.distribution("pi", pi, "HSA"), check.start(rho)
    d = np.empty((*check.batch, *pi.shape[-3:]))
    for h in range(check.sizes["H"]):
        d[..., h, :, :] = states[..., None] * pi[..., h, :, :]
        states = np.einsum("...sa,...sat->...t", d[..., h, :, :], P[..., h, :, :, :])
    return d


def episode_gaps(P: ArrayLike, r: ArrayLike, policies: ArrayLike, starts: ArrayLike) -> Array:
    """Return g_k = V*_1(s_k) - V^{π_k}_1(s_k) for K episodes, shape (..., K).

    The policies have shape (..., K, H, S, A), and the start states s_k shape (..., K).
    """
    check = Checker()
    P, r = check.episodic(P, r)
    P, r = P[..., None, :, :, :, :], r[..., None, :, :, :]
    V, _ = _stages.evaluate(P, r, check.distribution("policies", policies, "KHSA"))
    loss = (_stages.optimize(P, r)[0] - V)[..., 0, :]
    return look_up(loss, check.index("starts", starts, "K", of="S")[..., None], 1)[..., 0]


def episodic_regret(P: ArrayLike, r: ArrayLike, policies: ArrayLike, starts: ArrayLike) -> Array:
    """Return Regret(K) = Σ_k g_k, the sum of `episode_gaps`, shape (...)."""
    return row_sum(episode_gaps(P, r, policies, starts))


def _evaluate(P: ArrayLike, r: ArrayLike, pi: ArrayLike) -> tuple[Array, Array]:
    check = Checker()
    return _stages.evaluate(*check.episodic(P, r), check.distribution("pi", pi, "HSA"))
