"""Exploration and regret on Bernoulli arms. Arms are numbered from 1, as in the chapter's exercises."""

from dataclasses import dataclass, replace

import numpy as np

import numerics as nm
from verify.labs.lab import Lab, Limit
from verify.labs.parameters import LabError, Parameter, runs_parameter
from verify.labs.results import Axis, Panel, Result, Series, series, table
from verify.labs.summaries import estimates, mean_curve, power_law, spread_curve, whole_grid

ROUND = Axis("round t")
# Below this, UCB's bound of order 1/gap² says nothing, and in the end overflows.
SMALLEST_GAP = 1e-6


@dataclass(frozen=True, eq=False)
class _Played:
    """One algorithm's runs, which lie along the last axis.

    Attributes:
        pulls: N_T(a), shape (K, runs).
        regret: Σ_a Δ_a N_t(a) for t = 0..T, shape (T + 1, runs). Its mean is Regret(t).
        realised: t max μ - Σ R, likewise. It has the same mean, and the rewards' noise too.
    """

    pulls: nm.IntArray
    regret: nm.Array
    realised: nm.Array


def _play(
    algorithm: nm.Algorithm, means: tuple[float, ...], rounds: int, runs: int, rng: np.random.Generator
) -> _Played:
    played = nm.simulate_bernoulli(algorithm, means, rounds, runs, rng, keep_history=True)
    assert played.arms is not None
    assert played.atoms is not None
    totals = nm.regret_curve(means, played.arms), np.cumsum(max(means) - played.atoms, axis=-1)
    regret, realised = (np.vstack([np.zeros(runs), total.T]) for total in totals)
    return _Played(played.pulls.T, regret, realised)


def _gaps(means: tuple[float, ...]) -> nm.Array:
    gaps = nm.gaps(means)
    if not gaps.any():
        raise LabError("means", "must have two different entries, or no arm is worse than another")
    if gaps[gaps > 0].min() < SMALLEST_GAP:
        raise LabError("means", f"must each equal the largest, or be at least {SMALLEST_GAP:g} below it")
    return gaps


def exploration(
    means: tuple[float, ...], rounds: int, epsilon: float, runs: int, rng: np.random.Generator
) -> Result:
    gaps, arm = _gaps(means), np.arange(1, len(means) + 1)
    ucb, greedy = (_play(rule, means, rounds, runs, rng) for rule in (nm.UCB(), nm.EpsilonGreedy(epsilon)))
    played, worse = {"UCB": ucb, "ε-greedy": greedy}, gaps > 0
    bound = nm.ucb_pulls_bound(gaps[worse], rounds)
    bound_of = dict(zip(arm[worse], bound.tolist(), strict=True))

    pulls = {
        "arm": arm,
        "mean": means,
        **{name: estimates(p.pulls) for name, p in played.items()},
        "UCB's bound": [bound_of.get(a, "best arm") for a in arm],
    }
    realised = np.array([p.realised[-1] for p in played.values()])
    regret = np.array([p.regret[-1] for p in played.values()])
    totals = {
        "algorithm": list(played),
        "realised, first run": realised[:, 0],
        "realised, mean": estimates(realised),
        "regret from pulls": estimates(regret),
    }
    t = whole_grid(0, rounds, 200)
    pull_points = (
        *(
            mean_curve(name, arm[worse], p.pulls[worse], i, False)
            for i, (name, p) in enumerate(played.items())
        ),
        series("UCB's bound", arm[worse], bound, "bound", joined=False),
    )
    noise = (
        spread_curve("realised", t, ucb.realised[t], 4),
        spread_curve("from pulls", t, ucb.regret[t], 0),
        series("realised, first run", t, ucb.realised[t, 0]),
    )
    return Result(
        (table(f"Pulls in {rounds:,} rounds", pulls), table("Regret at the end", totals)),
        (
            Panel("Pulls of the worse arms", Axis("arm", whole=True), Axis("pulls"), pull_points),
            Panel("Two measures of UCB's regret", ROUND, Axis("regret"), noise),
        ),
        (
            f"UCB spent {ucb.pulls[worse].sum(axis=0).mean() / rounds:.1%} of the rounds on worse arms, and "
            f"ε-greedy {greedy.pulls[worse].sum(axis=0).mean() / rounds:.1%}.",
            f"From run to run, UCB's realised regret has standard deviation {realised[0].std(ddof=1):.3g}, "
            f"and its regret from pulls {regret[0].std(ddof=1):.3g}. The realised regret was negative at "
            f"some round in {np.mean(ucb.realised.min(axis=0) < -1e-9):.0%} of runs.",
        ),
    )


def regret_curves(
    means: tuple[float, ...], rounds: int, epsilon: float, runs: int, rng: np.random.Generator
) -> Result:
    gaps, K = _gaps(means), len(means)
    rules: dict[str, nm.Algorithm] = {
        "UCB": nm.UCB(),
        "ε-greedy": nm.EpsilonGreedy(epsilon),
        "Thompson": nm.Thompson(),
    }
    regret = {name: _play(rule, means, rounds, runs, rng).regret for name, rule in rules.items()}

    half = rounds // 2
    shown = sorted({*range(1, 11), half, rounds})
    columns = {
        "t": shown,
        **{name: estimates(curve[shown]) for name, curve in regret.items()},
        "UCB's bound": nm.ucb_regret_bound(gaps, shown),
    }

    def curves(t: nm.IntArray) -> tuple[Series, ...]:
        floor = nm.epsilon_greedy_regret_floor(gaps, epsilon, t[t >= K])
        return (
            *(mean_curve(name, t, curve[t], i) for i, (name, curve) in enumerate(regret.items())),
            series("lower bound for ε-greedy", t[t >= K], floor, "bound", 1),
        )

    t = whole_grid(K, rounds, 100, log=True)
    ucb_bound = series("upper bound for UCB", t, nm.ucb_regret_bound(gaps, t), "bound", 0)
    final = {name: curve[-1].mean() for name, curve in regret.items()}
    late = {name: (curve[-1] - curve[half]).mean() / (rounds - half) for name, curve in regret.items()}
    ranking = ", ".join(f"{name} {final[name]:.3g}" for name in sorted(final, key=lambda name: final[name]))
    return Result(
        (table("Regret after t rounds", columns),),
        (
            Panel("Regret", ROUND, Axis("regret"), curves(whole_grid(0, rounds, 200))),
            Panel(
                "On log scales, under UCB's bound",
                replace(ROUND, log=True),
                Axis("regret", log=True),
                (*curves(t), ucb_bound),
            ),
        ),
        (
            f"Mean regret after {rounds:,} rounds, least first: {ranking}.",
            f"In the second half, a round cost {', '.join(f'{name} {c:.2g}' for name, c in late.items())}. "
            f"Exploring costs ε-greedy {epsilon * gaps.mean():.2g} a round in expectation, for ever.",
        ),
    )


def arm_count(
    arms: tuple[int, ...], best: float, gap: float, rounds: int, runs: int, rng: np.random.Generator
) -> Result:
    if gap > best:
        raise LabError("gap", f"must be at most the best arm's mean, {best:g}, but is {gap:g}")
    t = whole_grid(0, rounds, 200)
    bandits = [(best, *[best - gap] * (K - 1)) for K in arms]
    regret = np.array([_play(nm.UCB(), means, rounds, runs, rng).regret[t] for means in bandits])
    bound = [float(nm.ucb_regret_bound(nm.gaps(means), rounds)) for means in bandits]
    final, worse_arms, ceiling = regret[:, -1], np.array(arms) - 1, gap * rounds

    columns = {
        "K": arms,
        "regret": estimates(final),
        "for each worse arm": estimates(final / worse_arms[:, None]),
        "UCB's bound": bound,
    }
    never_best = "never pulling the best arm"
    curves = (
        *(mean_curve(f"K = {K}", t, regret[i], i) for i, K in enumerate(arms)),
        series(never_best, t, gap * t, "exact"),
    )
    ends = (
        mean_curve("UCB", worse_arms, final, 0),
        series("UCB's bound", worse_arms, bound, "bound"),
        series(never_best, worse_arms, ceiling, "exact"),
    )
    notes = [
        f"With K = {arms[-1]}, UCB loses {final[-1].mean() / ceiling:.0%} of the {ceiling:g} that "
        f"{never_best} would. Its bound is {bound[-1] / ceiling:.3g} times that ceiling."
    ]
    if (power := power_law(worse_arms, final.mean(axis=-1))) is not None:
        notes.append(f"Regret goes as K − 1 to the power {power:.2f}. The bound is linear in K − 1.")
    return Result(
        (table(f"UCB's regret after {rounds:,} rounds", columns),),
        (
            Panel("Regret curves of UCB", ROUND, Axis("regret"), curves),
            Panel(
                f"After {rounds:,} rounds",
                Axis("worse arms, K − 1", log=True),
                Axis("regret", log=True),
                ends,
            ),
        ),
        tuple(notes),
    )


MEANS = Parameter("means", (0.1, 0.2, 0.9, 0.4), 0, 1, "The mean of each arm.", longest=20, sweep=False)
ROUNDS = Parameter("rounds", 2000, 50, 50_000, "The number T of rounds.")
EPSILON = Parameter("epsilon", 0.1, 0, 1, "The chance that ε-greedy explores.")
PULLS_IN_ALL = Limit(("rounds", "runs"), 2_000_000)
REALISED_REGRET = (
    "The listing prints the realised regret T μ* − Σ R, which carries the rewards' noise and can be "
    "negative. Regret is its expectation, Σ Δ(a) E N(a), which this lab estimates from the pulls. A constant "
    "ε > 0 not only can give linear regret, but always does."
)

EXPLORATION = Lab(
    name="exploration",
    title="Where UCB and ε-greedy spend their pulls",
    sections=("29.8.1",),
    setup="UCB and ε-greedy each pull every Bernoulli arm once, and then follow their rules.",
    parameters=(MEANS, ROUNDS, EPSILON, runs_parameter(100, 20_000)),
    experiment=exploration,
    limit=PULLS_IN_ALL,
    correction=REALISED_REGRET,
)

REGRET_CURVES = Lab(
    name="regret-curves",
    title="Regret of UCB, ε-greedy and Thompson sampling",
    sections=("29.16", "computational 1"),
    setup="Three algorithms play the same Bernoulli arms. Thompson sampling starts from uniform priors.",
    parameters=(MEANS, replace(ROUNDS, default=1000), EPSILON, runs_parameter(200, 20_000)),
    experiment=regret_curves,
    limit=PULLS_IN_ALL,
    correction=REALISED_REGRET,
)

ARM_COUNT = Lab(
    name="arm-count",
    title="Regret against the number of arms",
    sections=("computational 2",),
    setup="UCB plays K Bernoulli arms. One is best, and the rest fall short of it by the same gap.",
    parameters=(
        Parameter("arms", (2, 5, 20), 2, 50, "The numbers K of arms to compare.", longest=6),
        Parameter("best", 0.7, 0.001, 1, "The best arm's mean."),
        Parameter("gap", 0.2, 0.001, 1, "How far the other means are below it."),
        ROUNDS,
        runs_parameter(50, 20_000),
    ),
    experiment=arm_count,
    limit=PULLS_IN_ALL,
)
