"""An MDP with H stages and no discount. Each table has the stage as its first axis."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

import numerics
from theorems.language import REAL, Iterate, Max, Sum, Table, Term, Variable, symbol
from theorems.vocabulary.accents import in_model
from theorems.vocabulary.common import Actions, H, Stages, States, a, h, k, s
from theorems.vocabulary.mdp import PER_STATE, policy_rewards, policy_transitions
from theorems.vocabulary.optimal import greedy

PER_STAGE_AND_PAIR = REAL.over(Stages, States, Actions)
STAGE_KERNEL = REAL.over(Stages, States, Actions, States)

KERNELS = P, P_tilde, P_hat = (
    Variable("P", STAGE_KERNEL),
    Variable("P_tilde", STAGE_KERNEL, r"\tilde{P}"),
    Variable("P_hat", STAGE_KERNEL, r"\hat{P}"),
)
REWARDS = r, r_tilde, r_hat = (
    Variable("r", PER_STAGE_AND_PAIR),
    Variable("r_tilde", PER_STAGE_AND_PAIR, r"\tilde{r}"),
    Variable("r_hat", PER_STAGE_AND_PAIR, r"\hat{r}"),
)
POLICIES = pi, pi_prime, pi_b, pi_hat = (
    Variable("pi", PER_STAGE_AND_PAIR, r"\pi"),
    Variable("pi_prime", PER_STAGE_AND_PAIR, r"\pi'"),
    Variable("pi_b", PER_STAGE_AND_PAIR, r"\pi_b"),
    Variable("pi_hat", PER_STAGE_AND_PAIR, r"\hat{\pi}"),
)

_V = Variable("V", PER_STATE)
_NOTHING = Table(s, 0)


def _at_stage(function: Callable[..., Any], rank: int, field: str = "") -> Callable[..., Any]:
    """`numerics` gives every stage at once. This twin takes the stage, from 1, as a last argument."""

    @wraps(function)
    def twin(*args: Any) -> Any:
        result = function(*args[:-1])
        stages = getattr(result, field) if field else result
        stage = np.reshape(args[-1], np.shape(args[-1]) + (1,) * (rank + 1))
        if not np.all((stage >= 1) & (stage <= stages.shape[-rank - 1])):
            raise numerics.InvalidInput("there is no such stage")
        return np.take_along_axis(stages, stage.astype(int) - 1, -rank - 1).squeeze(-rank - 1)

    return twin


@symbol(in_model("V", "_{#4}^{#3}"), twin=_at_stage(numerics.episodic_value, 1))
def stage_value(P: Term, r: Term, pi: Term, h: Term) -> Term:
    """The expected reward from stage h to the end, counted backwards from V_{H+1} = 0."""
    now = H - k
    step = policy_rewards(r[now], pi[now]) + policy_transitions(P[now], pi[now]) @ _V
    return Iterate(_V, k, _NOTHING, H + 1 - h, step)


@symbol(in_model("Q", "_{#4}^{#3}"), twin=_at_stage(numerics.episodic_q, 2))
def stage_q(P: Term, r: Term, pi: Term, h: Term) -> Term:
    return r[h] + P[h] @ stage_value(P, r, pi, h + 1)


@symbol(in_model("A", "_{#4}^{#3}"), twin=_at_stage(numerics.episodic_advantage, 2))
def stage_advantage(P: Term, r: Term, pi: Term, h: Term) -> Term:
    return Table((s, a), stage_q(P, r, pi, h)[s, a] - stage_value(P, r, pi, h)[s])


@symbol(in_model("V", "_{#3}^{*}"), twin=_at_stage(numerics.backward_induction, 1, "V"))
def optimal_stage_value(P: Term, r: Term, h: Term) -> Term:
    now = H - k
    return Iterate(_V, k, _NOTHING, H + 1 - h, Table(s, Max(a, (r[now] + P[now] @ _V)[s, a])))


@symbol(in_model("Q", "_{#3}^{*}"), twin=_at_stage(numerics.backward_induction, 2, "Q"))
def optimal_stage_q(P: Term, r: Term, h: Term) -> Term:
    return r[h] + P[h] @ optimal_stage_value(P, r, h + 1)


@symbol(in_model(r"\pi", "^{*}"))
def optimal_stage_policy(P: Term, r: Term) -> Term:
    return Table(h, greedy(optimal_stage_q(P, r, h)))


@symbol(in_model("d", "_{#4}^{#2}"))
def stage_state_occupancy(P: Term, pi: Term, rho: Term, h: Term) -> Term:
    """The law of the state at stage h."""
    return Iterate(_V, k, rho, h - 1, _V @ policy_transitions(P[k + 1], pi[k + 1]))


@symbol(in_model("d", "_{#4}^{#2}"), twin=_at_stage(numerics.episodic_occupancy, 2))
def stage_occupancy(P: Term, pi: Term, rho: Term, h: Term) -> Term:
    return Table((s, a), stage_state_occupancy(P, pi, rho, h)[s] * pi[h, s, a])


@symbol(in_model("J", r"\left(#3\right)"))
def episode_return(P: Term, r: Term, pi: Term, rho: Term) -> Term:
    return Sum(s, rho[s] * stage_value(P, r, pi, 1)[s])
