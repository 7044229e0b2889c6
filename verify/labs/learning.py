"""Learning without the model: sampled value updates, and sampled policy gradients."""

import numpy as np

import numerics as nm
from verify.labs.lab import Lab, Limit
from verify.labs.models import three_states
from verify.labs.parameters import DELTA, Parameter, runs_parameter
from verify.labs.results import Axis, Panel, Result, series, table
from verify.labs.summaries import estimates, mean_curve, spread_curve, whole_grid

STEP = Axis("step t", log=True)
UNIFORM = np.full((3, 2), 0.5)
RECORDS = 100


def sampled_updates(
    gamma: float, steps: int, decay: float, returns: int, delta: float, runs: int, rng: np.random.Generator
) -> Result:
    P, r = three_states()
    V, Q, Q_star = (
        nm.policy_value(P, r, UNIFORM, gamma),
        nm.policy_q(P, r, UNIFORM, gamma),
        nm.optimal_q(P, r, gamma),
    )
    training = nm.Training(steps, runs, lambda k: k**-decay, record_every=steps // RECORDS)
    td = nm.td_zero(P, r, UNIFORM, gamma, training, rng)
    sarsa, q_learning = (learn(P, r, gamma, training, rng, UNIFORM) for learn in (nm.sarsa, nm.q_learning))
    errors = {
        "TD(0) from V^π": nm.sup_norm(td.history - V).T,
        "SARSA from Q^π": nm.sup_norm(sarsa.history - Q, axis=(-2, -1)).T,
        "Q-learning from Q*": nm.sup_norm(q_learning.history - Q_star, axis=(-2, -1)).T,
        "SARSA from Q*": nm.sup_norm(sarsa.history - Q_star, axis=(-2, -1)).T,
    }
    shown = whole_grid(1, len(td.times), 5, log=True) - 1
    gap = nm.sup_norm(Q - Q_star, axis=(-2, -1))
    curves = (
        *(mean_curve(name, td.times, error, i) for i, (name, error) in enumerate(errors.items())),
        series("Q^π from Q*", td.times, gap, "exact"),
    )

    T, n = int(nm.truncation_horizon(1, gamma, 0.01)), whole_grid(1, returns, 7, log=True)
    totals = nm.monte_carlo_returns(P, r, UNIFORM, gamma, T, returns * runs, rng).reshape(returns, runs, -1)
    error = nm.sup_norm(totals.cumsum(axis=0)[n - 1] / n[:, None, None] - V)
    bound = nm.return_bound(1, gamma) * nm.finite_class_radius(n, delta, len(V))
    bound += nm.truncation_bound(1, gamma, T)
    averages = (
        spread_curve("error", n, error, 0),
        series("Hoeffding plus the cut tail, with probability 1 − δ", n, bound, "bound"),
    )
    distance = Axis("largest error", log=True)
    return Result(
        (
            table(
                "The distance of each learner's table",
                {"t": td.times[shown], **{name: estimates(e[shown]) for name, e in errors.items()}},
            ),
            table(
                f"Monte Carlo, from n returns of {T} steps at each state",
                {"n": n, "error": estimates(error), "bound": bound},
            ),
        ),
        (
            Panel("One-step updates", STEP, distance, curves),
            Panel("Monte Carlo", Axis("returns n from each state", log=True), distance, averages),
        ),
        (
            f"Under the same behaviour SARSA aims at Q^π and Q-learning at Q*, which are {gap:.3g} apart.",
            "These step sizes meet the conditions for convergence. The theorem gives no rate to draw."
            if decay > 0.5
            else "The squares of these step sizes have no finite sum, so the convergence theorem is silent.",
        ),
    )


def policy_gradient(
    gamma: float, steps: int, actor_step: float, episodes: int, runs: int, rng: np.random.Generator
) -> Result:
    (P, r), theta, rho = three_states(), np.zeros_like(UNIFORM), np.full(3, 1 / 3)
    state, T = np.arange(3), int(nm.truncation_horizon(1, gamma, 1e-6))
    # In each state the two parameters' gradients sum to zero, so action 1 tells all.
    exact = nm.policy_gradient(P, r, theta, gamma, rho)[:, 1]
    plain, centred = (
        nm.sampled_policy_gradient(P, r, theta, gamma, rho, T, episodes, rng, baseline)[..., 1].T
        for baseline in (None, nm.policy_value(P, r, UNIFORM, gamma))
    )
    gradients = {
        "s": state,
        "exact": exact,
        "no baseline": estimates(plain),
        "baseline V^π": estimates(centred),
    }
    points = (
        mean_curve("no baseline", state - 0.1, plain, 0, joined=False),
        mean_curve("baseline V^π", state + 0.1, centred, 1, joined=False),
        series("policy-gradient theorem", state, exact, "exact", joined=False),
    )

    training = nm.Training(steps, runs, record_every=steps // RECORDS)
    learned = nm.actor_critic(P, r, gamma, rho, training, rng, actor_step)
    J = nm.expected_return(P, r, learned.policies, gamma, rho).T
    first, best = nm.expected_return(P, r, np.stack([UNIFORM, nm.optimal_policy(P, r, gamma)]), gamma, rho)
    shown = whole_grid(1, len(J), 5, log=True) - 1
    climb = (
        spread_curve("actor-critic", learned.times, J, 0),
        series("the optimal policy", learned.times, best, "bound"),
        series("the uniform policy", learned.times, first, "exact"),
    )
    return Result(
        (
            table(f"∂J/∂θ(s, 1) at the uniform policy, from {episodes:,} episodes", gradients),
            table(
                f"Actor-critic, where the best J is {best:.5g}",
                {"t": learned.times[shown], "J of its policy": estimates(J[shown])},
            ),
        ),
        (
            Panel("Sampled gradients", Axis("state s", whole=True), Axis("∂J/∂θ(s, 1)"), points),
            Panel("Climbing the gradient", STEP, Axis("expected return J"), climb),
        ),
        (
            f"A baseline leaves the mean alone. Here it takes the total variance of one episode's estimate "
            f"from {plain.var(axis=-1).sum():.3g} to {centred.var(axis=-1).sum():.3g}.",
            f"The actor-critic closed {(J[-1].mean() - first) / (best - first):.0%} of the gap between the "
            "uniform policy and the optimal one.",
        ),
    )


GAMMA = Parameter("gamma", 0.8, 0.1, 0.95, "The discount γ.")
STEPS = Parameter("steps", 4000, RECORDS, 20_000, "The transitions in one run.")

SAMPLED_UPDATES = Lab(
    name="sampled-updates",
    title="Monte Carlo, TD(0), SARSA and Q-learning",
    sections=("Foundations 6",),
    setup="Each learner follows the uniform policy π in the three-state MDP of section 29.12.1. The one-step "
    "learners restart in a random state with chance 0.1 a step.",
    parameters=(
        GAMMA,
        STEPS,
        Parameter("decay", 0.6, 0, 1, "An entry's k-th update has step size k^-decay."),
        Parameter("returns", 100, 1, 200, "The most returns that Monte Carlo averages."),
        DELTA,
        runs_parameter(50, 100),
    ),
    experiment=sampled_updates,
)

POLICY_GRADIENT = Lab(
    name="policy-gradient",
    title="Sampled policy gradients and an actor-critic",
    sections=("Foundations 6",),
    setup="Episodes of the three-state MDP of section 29.12.1 start in a random state. Sampled returns "
    "estimate the gradient at the uniform softmax policy, and an actor-critic climbs from there.",
    parameters=(
        GAMMA,
        STEPS,
        Parameter("actor_step", 0.1, 0, 1, "The actor's step size."),
        Parameter("episodes", 4000, 10, 10_000, "The episodes behind each sampled gradient."),
        runs_parameter(50, 1000),
    ),
    experiment=policy_gradient,
    limit=Limit(("steps", "runs"), 2_000_000),
)
