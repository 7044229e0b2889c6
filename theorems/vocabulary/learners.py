"""Learning algorithms, whose long runs are beyond exact computation and can only be simulated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import numerics
from theorems.language import REAL, Equal, Function, Symbol, Term, Type, symbol
from theorems.language.operators import Binding
from theorems.vocabulary.common import A, Actions, H, K, S, States

_RUNS, _STEPS, _EARLY = 4, 2048, 256


@dataclass(eq=False)
class Simulated(Symbol):
    """A random quantity that `numerics` can draw, but that has no exact value here.

    Attributes:
        run: From a generator and a batch of arguments to the quantity in independent runs, as (batch, runs,
            ...). It gives a list: the quantity at one or more times, the last of them the end.
        moderate: Builds the conditions under which a short run shows anything.
        sizes: The sizes at which to run it.
        ceiling: Builds the largest value that it can take.
        words: What is run, for a report.
    """

    run: Callable[..., list[Any]] = list
    moderate: Callable[..., tuple[Term, ...]] = lambda *_: ()
    sizes: Sequence[Mapping[str, int]] = field(default_factory=list)
    ceiling: Term | None = None
    words: str = ""


def simulated(notation: str, **record: Any) -> Callable[[Callable[..., Term]], Simulated]:
    return lambda definition: Simulated(definition, notation, **record)


def _drawn(name: str, result: Type, *args: Term) -> Term:
    return Function(name, tuple(arg.type for arg in args), Type(axes=result.axes, random=True))(*args)


@symbol(r"#1 \to 0 \text{ almost surely}", binding=Binding.RELATION)
def tends_to_zero(error: Term) -> Term:
    """In the limit of the run that `error` is about."""
    return Equal(error, 0)


@symbol(r"\alpha_{#1}")
def step_size(k: Term, power: Term, least: Term) -> Term:
    """The step at a pair's k-th update: it falls like (k + 1)^-power, towards `least`."""
    return least + (1 - least) / (k + 1) ** power


def _q_learning(rng: np.random.Generator, P: Any, r: Any, gamma: Any, pi: Any, power: Any, least: Any) -> Any:
    def steps(k: Any) -> Any:
        return least[:, None] + (1 - least[:, None]) / (k + 1) ** power[:, None]

    training = numerics.Training(_STEPS, _RUNS, steps, bernoulli_rewards=True, record_every=_EARLY)
    history = numerics.q_learning(P, r, gamma, training, rng, pi).history
    return [history[:, :, 0], history[:, :, -1]]


@simulated(
    "Q_t",
    run=_q_learning,
    moderate=lambda P, r, gamma, pi, power, least: (r >= 0, r <= 1, gamma <= 0.7, pi >= 0.1, power >= 0.55),
    sizes=({S.name: 2, A.name: 2}, {S.name: 3, A.name: 3}),
    words=f"Q-learning for {_STEPS:,} steps against {_EARLY}, with γ ≤ 0.7 and rewards of 0 or 1",
)
def q_learning_table(P: Term, r: Term, gamma: Term, pi: Term, power: Term, least: Term) -> Term:
    """Q-learning's table. It starts at 0, follows π, and now and then restarts in a random state."""
    return _drawn("Q_t", REAL.over(States, Actions), P, r, gamma, pi, power, least)


def _optimistic(rng: np.random.Generator, P: Any, r: Any, rho: Any, episodes: Any) -> Any:
    return [numerics.optimistic_episodes(P, r, rho, int(episodes[0]), _RUNS, rng).sum(axis=-1)]


@simulated(
    r"\mathrm{Regret}(#4)",
    run=_optimistic,
    sizes=(
        {S.name: 1, A.name: 2, H.name: 1, K.name: 1024},
        {S.name: 2, A.name: 2, H.name: 2, K.name: 256},
    ),
    ceiling=K * H,
    words="the optimistic learner for up to 1,024 episodes",
)
def optimistic_regret(P: Term, r: Term, rho: Term, episodes: Term) -> Term:
    """The regret of the learner that plans with a bonus before each episode."""
    return _drawn("Regret", REAL, P, r, rho, episodes)
