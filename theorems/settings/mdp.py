"""Discounted and finite-horizon MDPs."""

from theorems.claim import Assumption, Setting
from theorems.language import Variable
from theorems.settings.common import PARAMETERS, RANGES, distributions
from theorems.vocabulary import episodic
from theorems.vocabulary.common import A, S
from theorems.vocabulary.mdp import KERNELS, POLICIES, REWARDS, R_max, rho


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
            words="What happens next depends on the state and the action alone, as the tables P and r say.",
            about=kernels,
            in_types=True,
        ),
        Assumption(
            "stationary",
            words="The policy looks at the current state alone, as the table π says.",
            about=policies,
            in_types=True,
        ),
    )


MDP = Setting(
    "mdp",
    (
        *PARAMETERS,
        Assumption("bounded", *(abs(each) <= R_max for each in REWARDS), words="Rewards are bounded."),
        *dynamics(KERNELS, POLICIES),
    ),
    (*RANGES, R_max > 0),
)

EPISODIC = Setting(
    "episodic",
    (
        *PARAMETERS,
        Assumption(
            "unit-range",
            *(bound for each in episodic.REWARDS for bound in (each >= 0, each <= 1)),
            words="Every reward lies in [0, 1].",
        ),
        # Each stage has a policy of its own, so nothing here is stationary.
        *(each for each in dynamics(episodic.KERNELS, episodic.POLICIES) if each.name != "stationary"),
    ),
    RANGES,
)
