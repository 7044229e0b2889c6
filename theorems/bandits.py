"""Regret in multi-armed bandits."""

from dataclasses import replace
from fractions import Fraction

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Pitfall, Result, learning_theory
from theorems.language import PI, E, Equal, If, Pr, Sum, Table, Term, log, size, sqrt, symbol
from theorems.settings import BANDIT
from theorems.settings.bandit import algorithm
from theorems.vocabulary.bandits import (
    Delta,
    arm,
    best_mean,
    chances,
    chosen,
    exploration,
    means,
    means_after,
    pulls,
    pulls_after,
    received,
    regret,
    t,
    total_reward,
    values,
)
from theorems.vocabulary.common import K, T
from theorems.vocabulary.probability import Atoms, atom

cost_of_pulls = Sum(arm, Delta[arm] * E(pulls[arm]))
realised_regret = T * best_mean(means) - total_reward
all_gaps = Sum(arm, Delta[arm])

REGRET_IDENTITY = Result(
    id="regret-identity",
    title="Regret decomposition",
    topic="bandits",
    source=learning_theory("29.7"),
    summary="Whatever the algorithm, its expected regret adds up each arm's gap times its number of pulls.",
    parts=(
        Claim(
            "identity",
            BANDIT,
            Equal(regret, cost_of_pulls),
            twins=(Twin(cost_of_pulls, numerics.regret_from_pulls, (means, E(pulls))),),
        ),
    ),
    proof="Given the past and the arm, a reward's mean is that arm's. Add up by arms: the pulls total T.",
    near_misses=(
        Claim(
            "expectation",
            BANDIT,
            Equal(realised_regret, cost_of_pulls),
            words="The regret of one run in place of its expectation.",
        ),
    ),
)

REALISED_REGRET = Pitfall(
    id="realised-regret",
    title="The regret of one run, taken for the expected regret",
    topic="bandits",
    source=learning_theory("29.8.1"),
    summary="The listings print Tμ* less the rewards of a run. Unlike regret, that can be negative.",
    claim=Claim("nonnegative", BANDIT, realised_regret >= 0),
    repair="Average Σ Δ(a) N_T(a) over the runs. It has the same mean, and is never negative.",
    repaired_by=REGRET_IDENTITY.id,
)

earlier_pulls = pulls_after(chosen, t - 1)[arm]
ucb_index = means_after(chosen, received, t - 1)[arm] + sqrt(2 * log(t) / earlier_pulls)

UCB_OPTIMISM = Result(
    id="ucb-optimism",
    title="The UCB index is optimistic",
    topic="bandits",
    source=learning_theory("29.8"),
    summary="Under any algorithm, an arm's index in round t falls to its mean with chance at most 1/t³.",
    parts=(
        Claim(
            "failure",
            BANDIT,
            Pr((earlier_pulls >= 1) & (ucb_index <= means[arm])) <= 1 / t**3,
            twins=(Twin(1 / t**3, numerics.ucb_failure_bound, (t,)),),
        ),
    ),
    proof="At each fixed count, hoeffding-tail gives 1/t⁴. There are fewer than t counts: use union-bound.",
    notes=(
        "The chapter's index has no value for an arm not yet pulled, and its N_t counts the very round "
        "that is being decided. Here each arm is pulled once first, and round t uses the counts after "
        "round t - 1. Dividing by max(N, 1) is no substitute: it can pull one arm twice before the next.",
    ),
)

ucb = (
    *algorithm("ucb"),
    Assumption("initial-pulls", words="Each arm is pulled once before any index is used.", in_types=True),
)
positive_gap = Assumption("positive-gap", Delta[arm] > 0, words="The arm is not a best one.")
spare_pulls = 1 + PI**2 / 3
most_pulls = 8 * log(T) / Delta[arm] ** 2 + spare_pulls
most_regret = Sum(arm, 8 * log(T) / Delta[arm], where=Delta[arm] > 0) + spare_pulls * all_gaps
# In floats, two equal means can leave a gap of 1e-16, which a comparison takes for 0.
clear_gaps = Table(arm, If(Delta[arm] > 0, Delta[arm], 0))
gap_free = sqrt(8 * K * T * log(T)) + spare_pulls * K

UCB_REGRET = Result(
    id="ucb-regret",
    title="Regret of UCB",
    topic="bandits",
    source=learning_theory("29.8", follows=True),
    summary="UCB pulls a worse arm about log T/Δ² times, so its regret grows like log T.",
    parts=(
        Claim(
            "pulls",
            BANDIT,
            E(pulls[arm]) <= most_pulls,
            (*ucb, positive_gap),
            tight_when="In the order log T only.",
            twins=(Twin(most_pulls, numerics.ucb_pulls_bound, (Delta[arm], T)),),
        ),
        Claim(
            "regret",
            BANDIT,
            regret <= most_regret,
            ucb,
            twins=(Twin(most_regret, numerics.ucb_regret_bound, (clear_gaps, T)),),
        ),
        Claim(
            "gap-free",
            BANDIT,
            regret <= gap_free,
            ucb,
            words="One bound for all arms, however small their gaps.",
            twins=(Twin(gap_free, numerics.ucb_gap_free_bound, (K, T)),),
        ),
    ),
    proof=(
        "After 8 log T/Δ² pulls, another needs one of two confidence bounds to fail, and those chances "
        "add up to π²/3. Then use regret-identity, and Cauchy-Schwarz for the last bound."
    ),
    notes=(
        "Over the few rounds that can be enumerated the bounds mostly exceed T. Longer runs are simulated.",
    ),
)

cost_of_exploring = (1 + exploration * (T - K) / K) * all_gaps
past_the_start = Assumption("past-initial-pulls", T >= K, words="There is time to pull each arm once.")

EPSILON_GREEDY_LINEAR = Result(
    id="epsilon-greedy-linear",
    title="Constant exploration costs linear regret",
    topic="bandits",
    source=learning_theory("29.8.1"),
    summary="With a constant ε, every arm keeps its share ε/K of the rounds, however bad it is.",
    parts=(
        Claim(
            "floor",
            BANDIT,
            regret >= cost_of_exploring,
            (*algorithm("epsilon-greedy"), past_the_start),
            tight_when="The rewards are sure, so that the greedy choice is always right.",
            implies="regret grows linearly in T whenever ε and some gap are positive",
            twins=(Twin(cost_of_exploring, numerics.epsilon_greedy_regret_floor, (Delta, exploration, T)),),
        ),
    ),
    proof="After its first pull, each arm has chance at least ε/K in every round. Use regret-identity.",
    near_misses=(
        Claim(
            "constant-epsilon",
            BANDIT,
            regret >= cost_of_exploring,
            (*algorithm("greedy"), past_the_start),
            words="Exploration is switched off after the first pulls.",
        ),
    ),
    notes=(
        "The chapter says that a constant ε can give linear regret. It always does, if a gap is positive.",
    ),
)


@symbol(r"\left((#1, #2), (#3, #4)\right)")
def two_by_two(w: Term, x: Term, y: Term, z: Term) -> Term:
    return Table((arm, atom), If(Equal(arm, 1), If(Equal(atom, 0), w, x), If(Equal(atom, 0), y, z)))


def _greedy_floor(name: str, low: Fraction, high: Fraction, words: str) -> Claim:
    """The first arm pays `high` three times in four, and otherwise `low`. The second always pays 1/2."""
    half, quarter = Fraction(1, 2), Fraction(1, 4)
    arms = Assumption(
        "two-arms",
        Equal(values, two_by_two(low, high, half, half)),
        Equal(chances, two_by_two(quarter, 1 - quarter, 1, 0)),
        words=words,
    )
    return Claim(
        name,
        replace(BANDIT, ranges=(*BANDIT.ranges, Equal(K, 2), Equal(size(Atoms), 2))),
        regret >= (T - 1) / 16,
        (*algorithm("greedy"), arms),
        without=("unit-range",),
        words=words,
    )


GREEDY_LINEAR = Result(
    id="greedy-linear",
    title="No exploration can cost linear regret",
    topic="bandits",
    source=learning_theory("29.7"),
    summary="One unlucky reward can make the greedy algorithm give up the best arm for ever.",
    parts=(
        replace(
            _greedy_floor("floor", Fraction(0), Fraction(1), "The arms are Bernoulli(3/4) and a sure 1/2."),
            tight_when="In the order T.",
            implies="on these arms, regret grows linearly in T",
            twins=(Twin((T - 1) / 16, numerics.greedy_regret_floor, (T,)),),
        ),
    ),
    proof="With chance 1/4 the first reward is 0. All T - 1 later rounds go to arm 2, and lose 1/4 each.",
    near_misses=(
        _greedy_floor("noisy-best-arm", Fraction(3, 4), Fraction(3, 4), "The arms pay a sure 3/4 and 1/2."),
    ),
)
