"""The samples that are enough for every MDP, against those that one hard MDP needs."""

import numpy as np
from numpy.typing import ArrayLike

import numerics as nm
from verify.labs.binomial import chance_outside
from verify.labs.lab import Lab
from verify.labs.parameters import DELTA, Parameter, gammas_parameter
from verify.labs.results import Axis, Panel, Result, series, table
from verify.labs.summaries import HORIZON, power_law, whole_grid

# The sample sizes tried on the hard chain, 3% apart. The parameters' ranges keep its need below the last.
SIZES = whole_grid(1, 10**16, 1250, log=True)


def sample_complexity(
    gammas: tuple[float, ...], epsilon: float, delta: float, states: int, actions: int
) -> Result:
    def sizes(epsilon: ArrayLike, gamma: ArrayLike) -> tuple[nm.Array, nm.Array, nm.IntArray]:
        problem = epsilon, delta, gamma, states, actions
        return nm.value_sample_size(*problem), nm.policy_sample_size(*problem), _needed(epsilon, delta, gamma)

    def panel(title: str, axis: Axis, x: nm.Array, epsilon: ArrayLike, gamma: ArrayLike) -> Panel:
        for_values, for_policy, needed = sizes(epsilon, gamma)
        curves = (
            series("enough for an ε-optimal policy", x, for_policy, "bound", 1),
            series("enough to estimate Q* within ε", x, for_values, "bound", 0),
            series("what the hard chain needs for Q*", x, needed, group=0),
        )
        return Panel(title, axis, Axis("samples at each pair", log=True), curves)

    horizon, last, accuracies = nm.effective_horizon(gammas), gammas[-1], epsilon * np.geomspace(0.25, 4, 9)
    for_values, for_policy, needed = sizes(epsilon, gammas)
    columns = {
        "γ": gammas,
        "horizon": horizon,
        "the hard chain needs": needed,
        "enough for Q*": for_values,
        "enough for a policy": for_policy,
        "the same, over all pairs": for_policy * states * actions,
    }
    notes = [
        "The guarantees grow as the horizon to the power 4 for Q* and 6 for a policy, and both as 1/ε². They "
        "are enough for every MDP, and one MDP may need far fewer: see the plug-in lab."
    ]
    if (power := power_law(horizon[-2:], needed[-2:])) is not None:
        notes.append(
            f"From γ = {gammas[-2]:g} to {last:g}, the hard chain's need goes as the horizon to the power "
            f"{power:.1f}."
        )
    return Result(
        (table(f"Samples at each pair, for ε = {epsilon:g} and δ = {delta:g}", columns),),
        (
            panel(f"At ε = {epsilon:g}", HORIZON, horizon, epsilon, gammas),
            panel(f"At γ = {last:g}", Axis("accuracy ε", log=True), accuracies, accuracies, last),
        ),
        tuple(notes),
    )


def _needed(epsilon: ArrayLike, delta: float, gamma: ArrayLike) -> nm.IntArray:
    """One more than the last of `SIZES` at which the hard chain's V̂(0) errs by over ε with chance over δ."""
    epsilon, gamma = np.asarray(epsilon)[..., None], np.asarray(gamma)[..., None]
    horizon = nm.effective_horizon(gamma)

    def exit_chance(value: nm.Array) -> nm.Array:
        """Invert V(0) = γp / ((1 - γ)(1 - γ + γp)). No chance gives a value near the horizon or past it."""
        return np.asarray(value / (gamma * horizon * np.maximum(horizon - value, 1e-12)))

    # The margin keeps an error of exactly ε from counting as a miss.
    value, reach = gamma * horizon / (1 + gamma), epsilon * (1 + 1e-9)
    miss = chance_outside(SIZES, 1 - gamma, exit_chance(value - reach), exit_chance(value + reach))
    return np.asarray(np.where(miss > delta, SIZES, 0).max(axis=-1) + 1)


SAMPLE_COMPLEXITY = Lab(
    name="sample-complexity",
    title="Sample sizes grow with horizon and accuracy",
    sections=("29.10.1",),
    setup="How many samples at each pair give accuracy ε with probability 1 − δ, for rewards in [0, 1]. In "
    "the hard chain, state 0 pays nothing and moves with chance 1 − γ to a state that pays 1 for ever. Its "
    "need is that of the plug-in estimate, from exact binomial chances at sizes 3% apart.",
    parameters=(
        gammas_parameter(0.5, 0.8, 0.9, 0.95, 0.99),
        Parameter("epsilon", 0.1, 0.01, 1, "The accuracy ε."),
        DELTA,
        Parameter("states", 3, 2, 1_000_000, "The number S of states in the guarantees."),
        Parameter("actions", 2, 1, 1000, "The number A of actions in the guarantees."),
    ),
    experiment=sample_complexity,
    random=False,
)
