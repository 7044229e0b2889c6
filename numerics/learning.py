"""Tabular learning from one stream of transitions: TD(0), SARSA and Q-learning.

Each starts from a table of zeros and moves the visited entry towards a sampled target Y:
entry ← entry + α (Y - entry). A run starts in a uniformly drawn state. After each update it starts afresh
with chance `restart`, so that an absorbing state does not hide the rest of the MDP.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics import _bellman
from numerics._players import Environment, Law, Players
from numerics.arrays import Array, IntArray, Seed, row_max
from numerics.checks import Checker, single_number
from numerics.training import Table, Training, record


@dataclass(frozen=True, eq=False)
class Learned:
    """A learner's tables.

    Attributes:
        estimate: The last table, shape (..., runs, S) for values or (..., runs, S, A) for action values.
        visits: How often each entry was updated, with the same shape.
        times: The steps after which the table was recorded, shape (records,).
        history: The table at those times, shape (..., runs, records, S) or (..., runs, records, S, A).
    """

    estimate: Array
    visits: IntArray
    times: IntArray
    history: Array


def td_zero(
    P: ArrayLike,
    r: ArrayLike,
    pi: ArrayLike,
    gamma: ArrayLike,
    training: Training,
    rng: Seed,
    restart: float = 0.1,
) -> Learned:
    """Estimate V^π from the target R + γ V(S')."""
    check = Checker()
    model, pi = check.mdp(P, r, gamma), check.policy(pi)
    stream = _Stream(check, *model, training, rng, restart)
    V, act = Table(stream.players, training, pi.shape[-2:-1]), Law(stream.players, pi, 2)

    def updates(s: IntArray) -> Iterator[Array]:
        while True:
            reward, s_next = stream.world.step(s, act(s))
            V.update((s,), reward + stream.gamma * V.at(s_next))
            yield V.entries
            s = stream.maybe_restart(s_next)

    return stream.learn(V, updates)


def sarsa(
    P: ArrayLike,
    r: ArrayLike,
    gamma: ArrayLike,
    training: Training,
    rng: Seed,
    pi: ArrayLike | None = None,
    epsilon: float = 0.1,
    restart: float = 0.1,
) -> Learned:
    """Learn from the target R + γ Q(S', A'), where A' is the action taken next.

    Following a given `pi`, this estimates Q^π. Without one, it acts ε-greedily on its own table.
    """
    return _learn_q(P, r, gamma, training, rng, pi, epsilon, restart, on_policy=True)


def q_learning(
    P: ArrayLike,
    r: ArrayLike,
    gamma: ArrayLike,
    training: Training,
    rng: Seed,
    pi: ArrayLike | None = None,
    epsilon: float = 0.1,
    restart: float = 0.1,
) -> Learned:
    """Estimate Q* from the target R + γ max_a Q(S', a), while following `pi`, or else acting ε-greedily."""
    return _learn_q(P, r, gamma, training, rng, pi, epsilon, restart, on_policy=False)


def _learn_q(
    P: ArrayLike,
    r: ArrayLike,
    gamma: ArrayLike,
    training: Training,
    rng: Seed,
    pi: ArrayLike | None,
    epsilon: float,
    restart: float,
    on_policy: bool,
) -> Learned:
    check = Checker()
    model, behaviour = check.mdp(P, r, gamma), None if pi is None else check.policy(pi)
    stream = _Stream(check, *model, training, rng, restart)
    players, A, epsilon = stream.players, check.sizes["A"], single_number("epsilon", epsilon, 0, 1)
    Q = Table(players, training, (check.sizes["S"], A))

    def epsilon_greedy(s: IntArray) -> IntArray:
        any_action = players.rng.integers(A, size=players.size)
        return np.where(players.flip(epsilon), any_action, _bellman.greedy(Q.at(s)[:, None])[:, 0])

    act = epsilon_greedy if behaviour is None else Law(players, behaviour, 2)

    def updates(s: IntArray) -> Iterator[Array]:
        a = act(s)
        while True:
            reward, s_next = stream.world.step(s, a)
            a_next = act(s_next) if on_policy else None
            future = row_max(Q.at(s_next)) if a_next is None else Q.at(s_next, a_next)
            Q.update((s, a), reward + stream.gamma * future)
            yield Q.entries
            s = stream.maybe_restart(s_next)
            a = act(s) if a_next is None else np.where(s == s_next, a_next, act(s))

    return stream.learn(Q, updates)


class _Stream:
    """What the three learners share: the players, their world, and where they start."""

    def __init__(
        self, check: Checker, P: Array, r: Array, gamma: Array, training: Training, rng: Seed, restart: float
    ) -> None:
        self.players = Players(check.batch, training.runs, rng)
        self.world = Environment(self.players, P, r, training.bernoulli_rewards)
        self.gamma = self.players.own(gamma, 0)
        self._training, self._S = training, check.sizes["S"]
        self._restart = single_number("restart", restart, 0, 1)

    def maybe_restart(self, s: IntArray) -> IntArray:
        return np.where(self.players.flip(self._restart), self._any_state(), s)

    def learn(self, table: Table, updates: Callable[[IntArray], Iterator[Array]]) -> Learned:
        times, history = record(updates(self._any_state()), self._training)
        unflatten = self.players.unflatten
        return Learned(unflatten(table.entries), unflatten(table.visits), times, unflatten(history))

    def _any_state(self) -> IntArray:
        return self.players.rng.integers(self._S, size=self.players.size)
