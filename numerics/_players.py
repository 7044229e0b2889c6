"""Independent runs in a batch of MDPs, advanced together. A player is one run in one MDP."""

import math
from typing import TypeVar

import numpy as np
import numpy.typing as npt

from numerics.arrays import Array, IntArray, Seed, cut_points, flatten_batch, floats
from numerics.checks import generator, require, whole_number

Number = TypeVar("Number", np.float64, np.int64)


def require_chances(r: Array) -> None:
    """Check that mean rewards can be those of Bernoulli rewards."""
    require((r >= 0) & (r <= 1), "r", r, "lie in [0, 1] for Bernoulli rewards")


class Players:
    """Holds the randomness and the bookkeeping: arrays of players have one flat leading axis."""

    def __init__(self, batch: tuple[int, ...], runs: int, rng: Seed) -> None:
        runs = whole_number("runs", runs)
        self.rng = generator(rng)
        self.batch = batch
        self.shape = (*batch, runs)
        self.size = math.prod(self.shape)
        self.each = np.arange(self.size)
        self.mdp = self.each // runs

    def table(self, x: Array, axes: int) -> Array:
        """Lay x out with one row an MDP, to be indexed by `self.mdp`."""
        return flatten_batch(x, self.batch, axes)

    def own(self, x: Array, axes: int) -> Array:
        """Give each player its own copy of its MDP's x."""
        return self.table(x, axes)[self.mdp]

    def draw(self, cuts: Array) -> IntArray:
        """Draw one outcome a player, from cut points of shape (players, m - 1)."""
        outcome: IntArray = np.einsum("pj->p", self.rng.random((self.size, 1)) >= cuts, dtype=np.int64)
        return outcome

    def flip(self, chance: Array | float) -> npt.NDArray[np.bool_]:
        """Toss one coin a player."""
        return self.rng.random(self.size) < chance

    def unflatten(self, x: npt.NDArray[Number]) -> npt.NDArray[Number]:
        """Turn the axis of players back into (..., runs)."""
        return x.reshape(*self.shape, *x.shape[1:])


class Law:
    """A conditional law to draw from, such as P(· | s, a), for every player at once."""

    def __init__(self, players: Players, chances: Array, axes: int) -> None:
        self._players = players
        self._cuts = cut_points(players.table(chances, axes))

    def __call__(self, *given: IntArray | int) -> IntArray:
        return self._players.draw(self._cuts[(self._players.mdp, *given)])


class Environment:
    """Pays rewards and moves the players."""

    def __init__(self, players: Players, P: Array, r: Array, bernoulli_rewards: bool) -> None:
        if bernoulli_rewards:
            require_chances(r)
        self._players, self._bernoulli = players, bernoulli_rewards
        self._move, self._r = Law(players, P, 3), players.table(r, 2)

    def step(self, s: IntArray, a: IntArray) -> tuple[Array, IntArray]:
        """Return each player's reward and next state."""
        mean = self._r[self._players.mdp, s, a]
        return floats(self._players.flip(mean)) if self._bernoulli else mean, self._move(s, a)

    def follow(self, policy: Law, start: IntArray, T: int) -> tuple[IntArray, IntArray, Array]:
        """Return the states (players, T + 1), the actions and the rewards (players, T) of T steps."""
        states = np.empty((T + 1, self._players.size), dtype=np.int64)
        actions, rewards = np.empty_like(states[1:]), np.empty(states[1:].shape)
        states[0] = start
        for t in range(T):
            actions[t] = policy(states[t])
            rewards[t], states[t + 1] = self.step(states[t], actions[t])
        return states.T, actions.T, rewards.T
