"""Hypothesis strategies for MDPs, policies and bandits, to use in tests of your own: `@given(mdps())`.

The arrays come from the search's own builders, so they favour the corners where counterexamples live.
A seed cannot shrink, so Hypothesis also chooses how coarsely to round, which rows to make plain, and which
states, actions and arms to leave out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from numerics import Array, Mdp
from verify.search import corners

__all__ = ["Bandit", "bandits", "discounts", "distributions", "mdps", "mdps_with_policy", "policies"]

Size = int | tuple[int, int]

# Examples shrink towards the front. None leaves the numbers as they are.
_DENOMINATORS = (1, 2, 4, 10, 100, 1000, *[None] * 10)
_PLAIN_DISCOUNTS = (0.0, 0.5, 0.75, 0.9, 0.99)
# About one part in this many is made plain or left out, which leaves most chains and cycles whole.
_RARITY = 12


@dataclass(frozen=True)
class Bandit:
    """Arm a pays `values[a, j]` with chance `chances[a, j]`. `numerics.simulate` takes both."""

    values: Array
    chances: Array

    @property
    def means(self) -> Array:
        return np.asarray((self.values * self.chances).sum(axis=-1))


@st.composite
def distributions(draw: st.DrawFn, *shape: int) -> Array:
    """Arrays of this shape whose last axis holds a law. They shrink towards a certain first outcome."""
    if not shape:
        raise InvalidArgument("give the number of outcomes, as in distributions(3)")
    return _laws(draw, tuple(_ends("each length", (length, length))[0] for length in shape))


@st.composite
def discounts(draw: st.DrawFn, max_gamma: float = 0.999) -> float:
    """Discounts from 0 to `max_gamma`, and often at either end."""
    if not 0 <= max_gamma < 1:
        raise InvalidArgument(f"max_gamma must lie in [0, 1), but it is {max_gamma!r}")
    plain = st.sampled_from([each for each in _PLAIN_DISCOUNTS if each <= max_gamma])
    cornered = _generators().map(lambda rng: min(float(corners.unit_numbers(rng, 1)[0]), max_gamma))
    return draw(plain | cornered)


@st.composite
def mdps(
    draw: st.DrawFn,
    states: Size = (1, 6),
    actions: Size = (1, 4),
    *,
    max_gamma: float = 0.999,
    rewards: tuple[float, float] = (-1, 1),
) -> Mdp:
    """Discounted MDPs, rich in absorbing states, chains, cycles, slow leaks, ties and extreme rewards.

    Args:
        states, actions: A number, or the least and the greatest.
        rewards: The least and the greatest reward.
    """
    (S, s), (A, a) = _elements(draw, "states", states), _elements(draw, "actions", actions)
    gamma = draw(discounts(max_gamma))
    P, r = _laws(draw, (S, A, S), state_axis=0)[np.ix_(s, a)], _rewards(draw, (S, A), *rewards)[np.ix_(s, a)]
    # What led to a state that is left out leads to the first that is kept.
    P[..., s[0]] += np.delete(P, s, axis=-1).sum(axis=-1)
    return Mdp(np.minimum(P[..., s], 1), r, gamma)


def policies(mdp: Mdp) -> st.SearchStrategy[Array]:
    """Stationary policies π[s, a] for this MDP: deterministic, nearly so, and mixed."""
    return distributions(mdp.S, mdp.A)


@st.composite
def mdps_with_policy(draw: st.DrawFn, models: st.SearchStrategy[Mdp] | None = None) -> tuple[Mdp, Array]:
    """An MDP from `models`, or else from `mdps()`, and a policy for it."""
    mdp = draw(mdps() if models is None else models)
    return mdp, draw(policies(mdp))


@st.composite
def bandits(draw: st.DrawFn, arms: Size = (1, 6), *, bernoulli: bool = False) -> Bandit:
    """Bandits with rewards in [0, 1], rich in constant arms, rare payouts and tied means."""
    K, kept = _elements(draw, "arms", arms)
    if bernoulli or not draw(st.booleans()):
        means = _rewards(draw, (K,), 0, 1)[kept]
        return Bandit(np.tile([0.0, 1.0], (len(kept), 1)), np.column_stack([1 - means, means]))
    shape = (K, draw(st.integers(2, 4)))
    return Bandit(_rewards(draw, shape, 0, 1)[kept], _laws(draw, shape)[kept])


def _ends(name: str, given: Size) -> tuple[int, int]:
    match given if isinstance(given, tuple) else (given, given):
        case (int() | np.integer() as least, int() | np.integer() as most) if 1 <= least <= most:
            return int(least), int(most)
    raise InvalidArgument(f"{name} must be a positive whole number or (least, most), but it is {given!r}")


def _elements(draw: st.DrawFn, name: str, given: Size) -> tuple[int, list[int]]:
    """How many to build, and which to keep. Building fewer would change every number drawn after."""
    least, most = _ends(name, given)
    count = draw(st.integers(least, most))
    spare = [each for each in range(count) if draw(st.integers(0, _RARITY)) == 0][: count - least]
    return count, [each for each in range(count) if each not in spare]


def _generators() -> st.SearchStrategy[np.random.Generator]:
    return st.integers(0, 2**32 - 1).map(np.random.default_rng)


def _laws(draw: st.DrawFn, shape: tuple[int, ...], state_axis: int | None = None) -> Array:
    length = shape[-1]
    rows = corners.distributions(draw(_generators()), 1, shape, state_axis).reshape(-1, length)
    if denominator := draw(st.sampled_from(_DENOMINATORS)):
        # Rounding the running totals keeps each row's sum at 1.
        rows = np.diff(np.round(rows.cumsum(axis=1) * denominator), prepend=0) / denominator
    return _made_plain(draw, rows, [*np.eye(length), np.full(length, 1 / length)]).reshape(shape)


def _rewards(draw: st.DrawFn, shape: tuple[int, ...], low: float, high: float) -> Array:
    if not (low <= high and isfinite(high - low)):
        raise InvalidArgument(f"rewards must be finite, with the least first, but they are {(low, high)!r}")
    unit = corners.unit_tables(draw(_generators()), 1, shape).ravel()
    if denominator := draw(st.sampled_from(_DENOMINATORS)):
        unit = np.round(unit * denominator) / denominator
    entries = _made_plain(draw, (1 - unit) * low + unit * high, [0, high, low])
    return np.clip(entries, low, high).reshape(shape)


def _made_plain(draw: st.DrawFn, parts: Array, plain: Sequence[Array | float]) -> Array:
    """`parts`, with a few replaced by plain ones. Shrinking replaces all that the failure can spare."""
    picks = [draw(st.integers(0, _RARITY * len(plain))) for _ in parts]
    return np.array(
        [plain[pick] if pick < len(plain) else part for pick, part in zip(picks, parts, strict=True)], float
    )
