"""How a learner is trained: for how long, with which step sizes, and what is recorded."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from numerics._players import Players
from numerics.arrays import Array, IntArray, floats
from numerics.checks import Checker, InvalidInput, whole_number


def _decaying_step(k: Array) -> Array:
    # Any power in (1/2, 1] converges, but 1/k takes time exponential in 1 / (1 - γ).
    return k**-0.6


@dataclass(frozen=True)
class Training:
    """The options that all learners share.

    Attributes:
        steps: The number of transitions in a run.
        runs: The number of independent runs.
        step_size: α in [0, 1]: a constant, or a function from an array of visit numbers k = 1, 2, ... to
            the step size at an entry's k-th visit. The default is k^-0.6. A function that returns shape
            (..., steps) gives each MDP of the batch its own rule.
        bernoulli_rewards: Whether a step pays 1 with chance r(s, a) and otherwise 0, instead of r(s, a).
        record_every: The number of steps between records. The last step is always recorded.
    """

    steps: int
    runs: int = 1
    step_size: float | Callable[[Array], ArrayLike] = _decaying_step
    bernoulli_rewards: bool = False
    record_every: int | None = None


class Table:
    """One table of estimates a player, each entry with its own count of visits."""

    def __init__(self, players: Players, training: Training, shape: tuple[int, ...]) -> None:
        self.entries = np.zeros((players.size, *shape))
        self.visits = np.zeros(self.entries.shape, dtype=np.int64)
        self._each, self._alpha = players.each, _step_sizes(training, players)
        # A rule that all MDPs share is kept once.
        self._rule = players.mdp if len(self._alpha) > 1 else 0

    def at(self, *place: IntArray) -> Array:
        return floats(self.entries[(self._each, *place)])

    def update(self, place: tuple[IntArray, ...], target: Array) -> Array:
        """Move each player's entry towards its target, and return the error before the move."""
        entry = (self._each, *place)
        error, earlier = target - self.entries[entry], self.visits[entry]
        self.entries[entry] += self._alpha[self._rule, earlier] * error
        self.visits[entry] = earlier + 1
        return floats(error)


def record(tables: Iterator[Array], training: Training) -> tuple[IntArray, Array]:
    """Run a learner that yields its table after each step. Return the times recorded, and the tables."""
    steps = whole_number("steps", training.steps)
    every = steps if training.record_every is None else whole_number("record_every", training.record_every)
    kept = {t: x.copy() for t, x in enumerate(islice(tables, steps), 1) if t % every == 0 or t == steps}
    return np.array(list(kept)), np.stack(list(kept.values()), axis=1)


def _step_sizes(training: Training, players: Players) -> Array:
    """Tabulate α for every visit number that can occur, so that it is checked once: one row a rule."""
    k = np.arange(1.0, whole_number("steps", training.steps) + 1)
    rule = training.step_size
    alpha = Checker().between("step_size", rule(k) if callable(rule) else rule, 0, 1)
    shape = k.shape if alpha.ndim <= 1 else (*players.batch, k.size)
    if alpha.shape[-1:] in ((), k.shape):
        with suppress(ValueError):
            return np.broadcast_to(alpha, shape).reshape(-1, k.size)
    raise InvalidInput(
        f"step_size must give one number for each visit, shape {shape}, but gives shape {alpha.shape}"
    )
