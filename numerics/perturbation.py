"""How far values move when the model is wrong."""

from numpy.typing import ArrayLike

from numerics.arrays import Array
from numerics.checks import Checker


def reward_perturbation_bound(eps_r: ArrayLike, gamma: ArrayLike) -> Array:
    """Return ε_r / (1 - γ): the most that rewards within ε_r of each other can move a value."""
    check = Checker()
    return check.nonnegative("eps_r", eps_r) / (1 - check.gamma(gamma))
