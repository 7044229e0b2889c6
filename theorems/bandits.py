"""Regret in multi-armed bandits."""

import numerics
from theorems.claim import Claim, Twin
from theorems.entry import Result, learning_theory
from theorems.language import E, Equal, Sum
from theorems.settings import BANDIT
from theorems.vocabulary.bandits import Delta, arm, best_mean, means, pulls, regret, total_reward
from theorems.vocabulary.common import T

cost_of_pulls = Sum(arm, Delta[arm] * E(pulls[arm]))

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
    near_misses=(
        Claim(
            "expectation",
            BANDIT,
            Equal(T * best_mean(means) - total_reward, cost_of_pulls),
            words="The regret of one run in place of its expectation.",
        ),
    ),
)
