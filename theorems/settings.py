"""The settings, with their standing assumptions. Each is atomic, so that it can be dropped alone."""

from theorems.claim import Assumption, Setting
from theorems.language import Equal, Variable
from theorems.vocabulary.bandits import chosen, means, offered, received
from theorems.vocabulary.common import A, K, S, T, delta, epsilon, gamma, k, n
from theorems.vocabulary.mdp import P, P_tilde, R_max, eps_r, pi, pi_prime, r, r_tilde
from theorems.vocabulary.norms import rows_sum_to_one
from theorems.vocabulary.samples import N, X, mu, r_hat, reward


def _distributions(name: str, what: str, *tables: Variable) -> tuple[Assumption, ...]:
    return (
        Assumption(
            f"{name}-nonnegative",
            *(table >= 0 for table in tables),
            words=f"No {what} probability is negative.",
            group="stochastic",
        ),
        Assumption(
            f"{name}-sums-to-one",
            *map(rows_sum_to_one, tables),
            words=f"Each row of {what} probabilities sums to 1.",
            group="stochastic",
        ),
    )


def _unit_range(what: str, draws: Variable, *about: Variable) -> Assumption:
    words = f"Every {what} lies in [0, 1]."
    return Assumption("unit-range", draws >= 0, draws <= 1, words=words, about=(draws, *about))


_RANGES = (k >= 0, *(count >= 1 for count in (n, T, K, S, A)))
_PARAMETERS = (
    Assumption("discount-nonnegative", gamma >= 0, words="The discount is at least 0.", group="discount"),
    Assumption("discount-below-one", gamma < 1, words="The discount is below 1.", group="discount"),
    Assumption("delta-positive", delta > 0, words="The failure probability is positive."),
    Assumption("delta-below-one", delta < 1, words="The failure probability is below 1."),
    Assumption("epsilon-positive", epsilon > 0, eps_r > 0, words="The accuracy is positive."),
)
_DYNAMICS = (
    *_distributions("stochastic", "transition", P, P_tilde),
    *_distributions("policy", "action", pi, pi_prime),
    Assumption("finite", words="There are finitely many states and actions.", about=(S, A), in_types=True),
    Assumption(
        "markov",
        words="The next state's law depends on the state and action alone, so one table P describes it.",
        about=(P, P_tilde),
        in_types=True,
    ),
    Assumption(
        "stationary",
        words="The policy looks at the current state alone, so one table π describes it.",
        about=(pi, pi_prime),
        in_types=True,
    ),
)

ALGEBRA = Setting("algebra", _PARAMETERS, _RANGES)

MDP = Setting(
    "mdp",
    (
        *_PARAMETERS,
        Assumption("bounded", abs(r) <= R_max, abs(r_tilde) <= R_max, words="Rewards are bounded."),
        *_DYNAMICS,
    ),
    (*_RANGES, R_max > 0),
)

SAMPLES = Setting(
    "samples",
    (
        Assumption("independence", words="The samples are independent.", about=(X,)),
        Assumption("fixed-n", words="The number of samples is fixed before any is seen.", about=(X,)),
        Assumption(
            "same-law", words="All samples have one law (without it, μ is their average mean).", about=(X,)
        ),
        _unit_range("sample", X, mu),
        *_PARAMETERS,
    ),
    _RANGES,
)

GENERATIVE = Setting(
    "generative",
    (
        Assumption("independence", words="The samples at one pair are independent.", about=(r_hat,)),
        Assumption("fixed-n", words="Each count is fixed before any sample is seen.", about=(r_hat,)),
        Assumption("independent-pairs", words="Different pairs are sampled independently.", about=(r_hat,)),
        Assumption("equal-counts", Equal(N, n), words="Every pair is sampled n times.", about=(r_hat, N)),
        Assumption("visited", N >= 1, words="Every pair is sampled at least once.", about=(r_hat, N)),
        _unit_range("reward", reward, r, r_hat),
        *_PARAMETERS,
        Assumption("bounded", abs(r) <= R_max, words="Mean rewards are bounded.", about=(R_max,)),
        *_DYNAMICS,
    ),
    MDP.ranges,
)

_PLAY = (chosen, received)
BANDIT = Setting(
    "bandit",
    (
        Assumption("nonanticipation", words="The algorithm chooses before it sees the reward.", about=_PLAY),
        Assumption("independence", words="Each pull is a fresh draw, whatever the past.", about=_PLAY),
        Assumption("fixed-means", words="An arm has the same law in every round.", about=_PLAY),
        Assumption("independent-arms", words="Within a round, the arms pay independently.", about=_PLAY),
        _unit_range("reward", offered, means, *_PLAY),
        *_PARAMETERS,
    ),
    _RANGES,
)

SETTINGS = (ALGEBRA, MDP, SAMPLES, GENERATIVE, BANDIT)
