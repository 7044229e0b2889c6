"""The small MDPs that several labs share, as (P, r). All rewards lie in [0, 1]."""

import numpy as np

from numerics import Array
from verify.labs.parameters import Parameter

Model = tuple[Array, Array]

EXIT_CHANCE = Parameter("exit_chance", 0.01, 1e-6, 1, "The chance of leaving state 0 of the rare-exit MDP.")
RARE_EXIT_SETUP = (
    "In the rare-exit MDP, state 0 pays nothing and has a small chance of moving to state 1, which pays 1 "
    "for ever."
)


def three_states() -> Model:
    """The MDP of section 29.12.1. Its best policy soon reaches state 2, and stays there."""
    P = [[[0.7, 0.3, 0], [0.2, 0.5, 0.3]], [[0.1, 0.7, 0.2], [0, 0.4, 0.6]], [[0, 0.1, 0.9], [0, 0, 1]]]
    return np.array(P), np.array([[0.2, 0.3], [0.1, 0.6], [1, 1]])


def rare_exit(chance: float) -> Model:
    """The worst case for transition error: a small change in `chance` moves V(0) by all that it can."""
    return np.array([[[1 - chance, chance]], [[0, 1]]], dtype=np.float64), np.array([[0.0], [1.0]])
