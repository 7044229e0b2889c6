"""How an error in the transitions becomes an error in the values."""

import numpy as np

import numerics as nm
from verify.labs.lab import Lab
from verify.labs.models import EXIT_CHANCE, RARE_EXIT_SETUP, Model, rare_exit, three_states
from verify.labs.parameters import DELTA, Parameter, counts_parameter, gammas_parameter, runs_parameter
from verify.labs.results import Axis, Panel, Result, series, table
from verify.labs.summaries import HORIZON, SAMPLES_A_PAIR, estimates, mean_curve, power_law, spread_curve

VALUE_ERROR = Axis("largest value error", log=True)


def model_error(gammas: tuple[float, ...], shift: float, exit_chance: float) -> Result:
    gamma = np.array(gammas)
    cases = {
        "mixing": (_mixing(0), _mixing(shift)),
        "rare exit": (rare_exit(0), rare_exit(exit_chance)),
    }
    V = nm.optimal_value(*_mixing(0), gamma)
    columns = {"γ": gamma, "mixing V(0)": V[:, 0], "mixing V(1)": V[:, 1]}
    horizon = np.geomspace(nm.effective_horizon(min(gammas[0], 0.5)), 10_000, 60)
    panels = []
    for name, models in cases.items():
        columns[f"{name} error"], columns[f"{name} bound"] = _error_and_bound(*models, gamma)
        error, bound = _error_and_bound(*models, 1 - 1 / horizon)
        curves = (
            series("error", horizon, error, group=0),
            series("simulation lemma", horizon, bound, "bound"),
            series("range of all values, 1/(1 − γ)", horizon, horizon, "exact", 1),
        )
        panels.append(Panel(f"The {name} chain", HORIZON, VALUE_ERROR, curves))

    mixing, rare = (columns[f"{name} error"] for name in cases)
    reached = (
        f"At γ = {gammas[-1]:g} the error is {mixing[-1] / columns['mixing bound'][-1]:.1%} of its bound in "
        f"the mixing chain, and {rare[-1] / columns['rare exit bound'][-1]:.1%} with the rare exit."
    )
    return Result(
        (table("The largest value error, and the simulation lemma for rewards in [0, 1]", columns),),
        tuple(panels),
        (reached, *_growth(gammas, {"in the mixing chain": mixing, "with the rare exit": rare})),
    )


def _mixing(shift: float) -> Model:
    """The chain of section 29.6.1, with `shift` more chance of switching state."""
    up, down = 0.2 + shift, 0.1 + shift
    return np.array([[[1 - up, up]], [[down, 1 - down]]]), np.array([[0.2], [1.0]])


def _error_and_bound(true: Model, wrong: Model, gamma: nm.Array) -> tuple[nm.Array, nm.Array]:
    error = nm.sup_norm(nm.value_difference(*true, *wrong, np.ones((2, 1)), gamma))
    return error, nm.unit_simulation_bound(0, nm.transition_distance(true[0], wrong[0]), gamma)


def _growth(gammas: tuple[float, ...], errors: dict[str, nm.Array]) -> tuple[str, ...]:
    """A note on the power of the horizon that each error follows between the last two discounts."""
    powers = {where: power_law(nm.effective_horizon(gammas[-2:]), e[-2:]) for where, e in errors.items()}
    found = " and ".join(f"{power:.2f} {where}" for where, power in powers.items() if power is not None)
    if not found:
        return ()
    return (
        f"From γ = {gammas[-2]:g} to {gammas[-1]:g}, the error goes as the horizon to the power {found}.",
    )


def _plug_in_error(true: Model, fitted: nm.EmpiricalModel, gamma: nm.Array | float) -> nm.Array:
    return nm.sup_norm(nm.optimal_value(fitted.P, fitted.r, gamma) - nm.optimal_value(*true, gamma))


def plug_in(
    samples: tuple[int, ...], gamma: float, delta: float, runs: int, rng: np.random.Generator
) -> Result:
    n, (P, r) = np.array(samples), three_states()
    fitted = nm.sample_model(P, r, n, runs, rng)
    row_error = nm.transition_distance(P, fitted.P)
    errors = {g: _plug_in_error((P, r), fitted, g) for g in (gamma, 0.5, 0.99)}
    V_star = nm.optimal_value(P, r, gamma)
    loss = nm.sup_norm(V_star - nm.policy_value(P, r, nm.optimal_policy(fitted.P, fitted.r, gamma), gamma))
    optimal = np.mean(loss < 1e-9, axis=-1)
    bound = nm.plug_in_value_bound(n, delta, gamma, *r.shape)

    columns = {
        "n": n,
        "largest L1 error of a row": estimates(row_error),
        "value error": estimates(errors[gamma]),
        "bound": bound,
        "share of optimal policies": optimal,
    }
    by_samples = (
        spread_curve("error", n, errors[gamma], 0),
        series("bound, with probability 1 − δ", n, bound, "bound"),
    )
    eps_P = row_error.mean(axis=-1)
    by_row_error = (
        *(mean_curve(f"γ = {g:g}", eps_P, error, i) for i, (g, error) in enumerate(errors.items())),
        series(f"simulation lemma, γ = {gamma:g}", eps_P, nm.unit_simulation_bound(0, eps_P, gamma), "bound"),
    )
    mean = errors[gamma].mean(axis=-1)
    notes = [
        f"At n = {n[0]:,} the values err by {mean[0]:.3g} on average, and the planned policy is exactly "
        f"optimal in {optimal[0]:.1%} of runs. Value error and policy loss are different things."
    ]
    if (power := power_law(n, mean)) is not None:
        notes.append(
            f"The error goes as n to the power {power:.2f}, and the bound as n to the power -0.5. At "
            f"n = {n[-1]:,} the bound is {bound[-1] / mean[-1]:,.0f} times the mean error."
        )
    return Result(
        (
            table(
                f"Planning in an estimated model, where V* = ({', '.join(f'{v:.5g}' for v in V_star)})",
                columns,
            ),
        ),
        (
            Panel(f"Against samples, at γ = {gamma:g}", SAMPLES_A_PAIR, VALUE_ERROR, by_samples),
            Panel(
                "Against transition error",
                Axis("largest L1 error of a row, mean over runs", log=True),
                VALUE_ERROR,
                by_row_error,
            ),
        ),
        tuple(notes),
    )


def discount(
    gammas: tuple[float, ...],
    samples: int,
    exit_chance: float,
    delta: float,
    runs: int,
    rng: np.random.Generator,
) -> Result:
    gamma = np.array(gammas)
    horizon = nm.effective_horizon(gamma)
    columns: dict[str, object] = {"γ": gamma, "horizon": horizon}
    panels, means = [], {}
    for name, (P, r) in {"three-state": three_states(), "rare-exit": rare_exit(exit_chance)}.items():
        error = _plug_in_error((P, r), nm.sample_model(P, r, samples, runs, rng), gamma[:, None])
        bound = nm.plug_in_value_bound(samples, delta, gamma, *r.shape)
        columns[f"{name} error"], columns[f"{name} bound"] = estimates(error), bound
        means[f"in the {name} MDP"] = error.mean(axis=-1)
        curves = (
            mean_curve("error", horizon, error, 0),
            series("bound, with probability 1 − δ", horizon, bound, "bound"),
        )
        panels.append(Panel(f"The {name} MDP", HORIZON, VALUE_ERROR, curves))
    last = " and ".join(f"{mean[-1]:.3g} {where}" for where, mean in means.items())
    return Result(
        (table(f"The error in V* from {samples:,} samples at each pair", columns),),
        tuple(panels),
        (f"At γ = {gammas[-1]:g} the mean error is {last}.", *_growth(gammas, means)),
    )


MODEL_ERROR = Lab(
    name="model-error",
    title="The horizon amplifies a model's error",
    sections=("29.6.1",),
    setup="Two chains are each evaluated with slightly wrong transitions. The mixing chain is the chapter's. "
    "In the other, state 0 pays nothing for ever, but the wrong model gives it a rare exit to a state that "
    "pays 1 for ever.",
    parameters=(
        gammas_parameter(0.5, 0.8, 0.95, 0.98),
        Parameter("shift", 0.04, 1e-6, 0.8, "The error in each transition chance of the mixing chain."),
        Parameter("exit_chance", 0.001, 1e-6, 1, "The chance that the wrong model gives to the rare exit."),
    ),
    experiment=model_error,
    random=False,
    correction="The listing cannot show the factor 1/(1 − γ)², because its chain soon forgets where it "
    "started. The rare exit shows it, for as long as the exit's chance is well below 1 − γ.",
)

PLUG_IN = Lab(
    name="plug-in",
    title="Value error against samples at each pair",
    sections=("29.12.1", "computational 3"),
    setup="Estimate the transitions of the chapter's three-state MDP from n samples at each pair, and plan "
    "as if the estimate were true. Rewards are known.",
    parameters=(
        counts_parameter(10, 30, 100, 300, 1000, 10_000),
        Parameter("gamma", 0.9, 0.01, 0.999, "The discount γ."),
        DELTA,
        runs_parameter(1000, 20_000),
    ),
    experiment=plug_in,
)

DISCOUNT = Lab(
    name="discount",
    title="Value error against the discount",
    sections=("computational 4",),
    setup="Estimate two MDPs from a fixed number of samples, and solve the estimates at each discount. One "
    f"is the three-state MDP of section 29.12.1. {RARE_EXIT_SETUP}",
    parameters=(
        gammas_parameter(0.5, 0.7, 0.8, 0.9, 0.95, 0.99),
        Parameter("samples", 100, 1, 1_000_000, "The number n of samples at each state-action pair."),
        EXIT_CHANCE,
        DELTA,
        runs_parameter(1000, 20_000),
    ),
    experiment=discount,
)
