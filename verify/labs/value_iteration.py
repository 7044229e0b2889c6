"""Value iteration where the immediate reward points the wrong way."""

import numpy as np

import numerics as nm
from verify.labs.lab import Lab
from verify.labs.parameters import Parameter
from verify.labs.results import Axis, Panel, Result, series, table

ACTIONS = ("wait", "move")
P = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]
REWARDS = [[1, 0], [2, 0]]


def wait_move(gamma: float, iterations: int) -> Result:
    k = np.arange(iterations + 1)
    best = nm.policy_iteration(P, REWARDS, gamma)
    waiting = nm.policy_value(P, REWARDS, nm.deterministic_policy([0, 0], 2), gamma)
    V = nm.value_iterates(P, REWARDS, gamma, iterations)
    Q = nm.q_from_value(P, REWARDS, gamma, V)
    greedy = nm.greedy_policy(Q)[:, 0].argmax(axis=-1)
    error = nm.sup_norm(V - best.V)
    rate = nm.value_iteration_bound(gamma, k, error[0])
    residual = nm.residual_bound(gamma, nm.sup_norm(Q.max(axis=-1) - V))

    shown = k[np.isin(k, [0, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, iterations])]
    columns = {
        "k": shown,
        "V(0)": V[shown, 0],
        "V(1)": V[shown, 1],
        "greedy in state 0": [ACTIONS[a] for a in greedy[shown]],
        "error": error[shown],
        "rate bound": rate[shown],
        "residual bound": residual[shown],
    }
    steps = Axis("iteration k", whole=True)
    choice = [series(name, k, Q[:, 0, a], group=a) for a, name in enumerate(ACTIONS)]
    limits = [series(f"Q*(0, {name})", k, best.Q[0, a], "exact", a) for a, name in enumerate(ACTIONS)]
    errors = (
        series("error", k, error, group=4),
        series("rate bound: γᵏ × the first error", k, rate, "bound"),
        series("residual bound", k, residual, "bound", 1, joined=False),
    )

    right_from = int(k[greedy != best.actions[0]].max(initial=-1)) + 1
    settles = f"from k = {right_from} on" if right_from <= iterations else f"only after k = {iterations}"
    slack = max(nm.sup_norm(rate - error), nm.sup_norm(residual - error))
    return Result(
        (table("Value iteration from 0", columns),),
        (
            Panel("The choice in state 0", steps, Axis("action value"), (*choice, *limits)),
            Panel("Distance from V*", steps, Axis("largest error", log=True), errors),
        ),
        (
            f"V* = ({best.V[0]:.5g}, {best.V[1]:.5g}), while waiting for ever in state 0 earns "
            f"{waiting[0]:.5g}. The best action there is to {ACTIONS[best.actions[0]]}, and the greedy "
            f"policy does so {settles}.",
            "Both bounds equal the error at every k, so neither can be improved."
            if slack < 1e-9 * error[0]
            else f"The bounds are within {slack:.3g} of the error at every k.",
        ),
    )


WAIT_MOVE = Lab(
    name="wait-move",
    title="Value iteration looks past the immediate reward",
    sections=("Foundations 5",),
    setup="Waiting pays 1 in state 0 and 2 in state 1. Moving switches state and pays nothing.",
    parameters=(
        Parameter("gamma", 0.9, 0, 0.999, "The discount γ."),
        Parameter("iterations", 30, 1, 1000, "Updates of value iteration."),
    ),
    experiment=wait_move,
    random=False,
)
