"""Optimism under uncertainty: what a bonus changes, and which bonus is large enough."""

import numpy as np

import numerics as nm
from numerics.arrays import Mask
from verify.labs.lab import Lab
from verify.labs.models import EXIT_CHANCE, RARE_EXIT_SETUP, Model, rare_exit, three_states
from verify.labs.parameters import DELTA, Parameter, counts_parameter, runs_parameter
from verify.labs.results import Axis, Panel, Result, series, table
from verify.labs.summaries import SAMPLES_A_PAIR, estimates, share_curve

# The estimated model of section 29.11.1, and the visits that it rests on.
P_HAT = np.array([[[0.8, 0.2, 0], [0.2, 0.2, 0.6]], [[0.1, 0.8, 0.1], [0, 0.4, 0.6]], [[0, 0, 1], [0, 0, 1]]])
R_HAT = np.array([[0.9, 0], [0.3, 0], [1, 1]])
VISITS = np.array([[200, 4], [120, 15], [400, 400]])


def optimism(gamma: float, scale: float, delta: float) -> Result:
    tuned = scale / np.sqrt(VISITS)
    guaranteed = nm.optimism_bonus(VISITS, delta, gamma, T=VISITS.sum())
    plans = nm.optimistic_value_iteration(P_HAT, R_HAT, [0 * tuned, tuned, guaranteed], gamma)
    scales = np.linspace(0, max(2, 1.25 * scale), 81)
    Q = nm.optimal_q(P_HAT, R_HAT + scales[:, None, None] / np.sqrt(VISITS), gamma)

    state, action = np.indices(VISITS.shape).reshape(2, -1)
    bonuses = {
        "state": state,
        "action": action,
        "visits": VISITS.ravel(),
        "mean reward": R_HAT.ravel(),
        "tuned bonus": tuned.ravel(),
        "guaranteed bonus": guaranteed.ravel(),
    }
    values = {
        "bonus": ["none", "tuned", "guaranteed"],
        "action in each state": [" ".join(map(str, actions)) for actions in plans.actions],
        **{f"V({s})": V for s, V in enumerate(plans.V.T)},
    }
    lead = Q[:, 0, 1] - Q[:, 0, 0]
    choice = (
        series(f"action 1 ({VISITS[0, 1]} visits) over action 0 ({VISITS[0, 0]})", scales, lead, group=0),
        series("a tie", scales, 0, "exact"),
        series(f"c = {scale:g}", [scale], np.diff(plans.Q[1, 0]), joined=False),
    )
    N, first = np.unique(VISITS, return_index=True)
    sizes = (
        series(f"tuned: {scale:g}/√N", N, tuned.ravel()[first], group=2),
        series("guaranteed, with probability 1 − δ", N, guaranteed.ravel()[first], "bound"),
    )
    changes = "; ".join(
        f"in state {s} from action {old} ({VISITS[s, old]} visits) to action {new} ({VISITS[s, new]} visits)"
        for s, (old, new) in enumerate(plans.actions[:2].T)
        if old != new
    )
    return Result(
        (table("Bonuses", bonuses), table("Plans", values)),
        (
            Panel("The choice in state 0", Axis("scale c of the bonus c/√N"), Axis("lead in Q⁺"), choice),
            Panel("The size of the bonus", Axis("visits N", log=True), Axis("bonus", log=True), sizes),
        ),
        (
            f"The tuned bonus moves the plan {changes}." if changes else "The tuned bonus changes no action.",
            f"The bonus that guarantees optimism after these {VISITS.sum():,} steps has the scale "
            f"{guaranteed[0, 0] * np.sqrt(VISITS[0, 0]):.3g}, against the tuned {scale:g}.",
        ),
    )


def optimistic_planning(
    samples: tuple[int, ...],
    gamma: float,
    exit_gamma: float,
    exit_chance: float,
    delta: float,
    runs: int,
    rng: np.random.Generator,
) -> Result:
    n = np.array(samples)
    cases = {"three-state": (three_states(), gamma), "rare-exit": (rare_exit(exit_chance), exit_gamma)}
    tables, panels, notes = [], [], []
    for name, (model, discount) in cases.items():
        optimistic = _optimistic_runs(model, discount, n, delta, runs, rng)
        shares = {bonus: happened.mean(axis=-1) for bonus, happened in optimistic.items()}
        title = f"The {name} MDP, γ = {discount:g}"
        columns = {"n": n, **{bonus: estimates(happened) for bonus, happened in optimistic.items()}}
        tables.append(table(f"{title}: the share of runs with V⁺ ≥ V* in every state", columns))
        curves = (
            *(share_curve(bonus, n, happened, i) for i, (bonus, happened) in enumerate(optimistic.items())),
            series("promised: 1 − δ", n, 1 - delta, "bound"),
        )
        share_axis = Axis("share of runs with V⁺ ≥ V*", limits=(-0.03, 1.03))
        panels.append(Panel(title, SAMPLES_A_PAIR, share_axis, curves))
        least = ", ".join(f"{share.min():.1%} with {bonus}" for bonus, share in shares.items())
        notes.append(f"In the {name} MDP, the lowest share of optimistic runs is {least}.")
    return Result(tuple(tables), tuple(panels), tuple(notes))


def _optimistic_runs(
    model: Model, gamma: float, n: nm.IntArray, delta: float, runs: int, rng: np.random.Generator
) -> dict[str, Mask]:
    """For each bonus, whether planning with it overestimates V* everywhere, shape (len(n), runs)."""
    fitted = nm.sample_model(*model, n, runs, rng)
    pairs = model[1].size
    steps = pairs * fitted.N
    bonuses = {
        "no bonus": 0 * fitted.r,
        "the chapter's bonus": np.sqrt(np.log(pairs * steps / delta) / fitted.N),
        "the guaranteed bonus": nm.optimism_bonus(fitted.N, delta, gamma),
    }
    # The limit of optimistic value iteration is solved for exactly, so that a tie with V* counts as one.
    V_star = nm.optimal_value(*model, gamma) * (1 - 1e-9)
    return {
        name: np.all(nm.optimal_value(fitted.P, fitted.r + bonus, gamma) >= V_star, axis=-1)
        for name, bonus in bonuses.items()
    }


OPTIMISM = Lab(
    name="optimism",
    title="A bonus draws a plan to rarely tried actions",
    sections=("29.11.1",),
    setup="Run value iteration in the chapter's estimated model, with a bonus added to each reward.",
    parameters=(
        Parameter("gamma", 0.92, 0, 0.99, "The discount γ."),
        Parameter("scale", 1.2, 0, 100, "The c in the tuned bonus c/√N."),
        DELTA,
    ),
    experiment=optimism,
    random=False,
    correction="The listing's 1.2/√N is a tuned constant with no guarantee: no δ turns the text's bonus into "
    "it. The guaranteed bonus here is √(log(SAT/δ) / (2N)) / (1 − γ).",
)

OPTIMISTIC_PLANNING = Lab(
    name="optimistic-planning",
    title="Which bonus makes value iteration optimistic",
    sections=("computational 5",),
    setup="Estimate two MDPs from n samples at each pair, add a bonus to the rewards, and compare the "
    f"optimal values V⁺ with the true V*. One is the three-state MDP of section 29.12.1. {RARE_EXIT_SETUP}",
    parameters=(
        counts_parameter(10, 30, 100, 300, 1000),
        Parameter("gamma", 0.9, 0, 0.999, "The discount of the three-state MDP."),
        Parameter("exit_gamma", 0.99, 0, 0.999, "The discount of the rare-exit MDP."),
        EXIT_CHANCE,
        DELTA,
        runs_parameter(1000, 20_000),
    ),
    experiment=optimistic_planning,
    correction="The bonus √(log(SAT/δ) / N) of section 29.11 covers the error in the rewards, but not that "
    "in the transitions. The guaranteed bonus, √(log(SA/δ) / (2N)) / (1 − γ), covers both when the counts "
    "are fixed in advance.",
)
