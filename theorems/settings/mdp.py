"""Discounted and finite-horizon MDPs."""

from theorems.claim import Assumption, Setting
from theorems.language import Term, Variable
from theorems.settings.common import PARAMETERS, RANGES, distributions
from theorems.vocabulary import episodic
from theorems.vocabulary.common import A, S
from theorems.vocabulary.interaction import EPISODE, RUN, Interaction
from theorems.vocabulary.mdp import KERNELS, POLICIES, REWARDS, P, R_max, r, rho, t
from theorems.vocabulary.norms import rows_sum_to_one
from theorems.vocabulary.rewards import (
    has_mean,
    listed_rewards,
    reward_chances,
    reward_values,
    stage_reward_chances,
)


def dynamics(kernels: tuple[Variable, ...], policies: tuple[Variable, ...]) -> tuple[Assumption, ...]:
    return (
        *distributions("stochastic", "transition", *kernels),
        *distributions("policy", "action", *policies),
        *distributions("start", "starting", rho),
        Assumption(
            "finite", words="There are finitely many states and actions.", about=(S, A), in_types=True
        ),
        Assumption(
            "markov",
            words="At every time, what happens next depends on the state and the action alone, by P and r.",
            about=kernels,
            in_types=True,
        ),
        Assumption(
            "stationary",
            words="At every time, the policy looks at the current state alone, by the table π.",
            about=policies,
            in_types=True,
        ),
    )


def _mean_reward(P: Term, chances: Variable, r: Term) -> Assumption:
    words = "r(s, a) is the mean of the reward, whose law may depend on the next state."
    return Assumption("mean-reward", has_mean(P, chances, r), words=words, about=(reward_values, chances))


MDP = Setting(
    "mdp",
    (
        *PARAMETERS,
        Assumption(
            "bounded",
            *(abs(each) <= R_max for each in (*REWARDS, reward_values, listed_rewards)),
            words="Rewards are bounded.",
        ),
        *dynamics(KERNELS, POLICIES),
        _mean_reward(P, reward_chances, r),
    ),
    (*RANGES, R_max > 0, t >= 0, reward_chances >= 0, rows_sum_to_one(reward_chances)),
)

EPISODIC = Setting(
    "episodic",
    (
        *PARAMETERS,
        Assumption(
            "unit-range",
            *(bound for each in (*episodic.REWARDS, reward_values) for bound in (each >= 0, each <= 1)),
            words="Every reward lies in [0, 1].",
        ),
        # Each stage has a policy of its own, so nothing here is stationary.
        *(each for each in dynamics(episodic.KERNELS, episodic.POLICIES) if each.name != "stationary"),
        _mean_reward(episodic.P, stage_reward_chances, episodic.r),
    ),
    (*RANGES, t >= 0, stage_reward_chances >= 0, rows_sum_to_one(stage_reward_chances)),
)


def _with_a_learner(setting: Setting, play: Interaction) -> Setting:
    words = "The learner chooses an action before it sees what the actions will pay."
    return setting.extended(Assumption("nonanticipation", words=words, about=play.variables))


WITH_A_LEARNER, WITH_AN_EPISODIC_LEARNER = _with_a_learner(MDP, RUN), _with_a_learner(EPISODIC, EPISODE)
