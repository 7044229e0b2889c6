"""Samples from one law, and from a simulator at every pair of an MDP."""

from theorems.claim import Assumption, Setting
from theorems.language import Equal
from theorems.settings.common import PARAMETERS, RANGES, unit_range
from theorems.settings.mdp import MDP, dynamics
from theorems.vocabulary.common import n
from theorems.vocabulary.mdp import POLICIES, P, R_max, r
from theorems.vocabulary.samples import N, X, mu, r_hat, reward

SAMPLES = Setting(
    "samples",
    (
        Assumption("independence", words="The samples are independent.", about=(X,)),
        Assumption("fixed-n", words="The number of samples is fixed before any is seen.", about=(X,)),
        Assumption(
            "same-law", words="All samples have one law (without it, μ is their average mean).", about=(X,)
        ),
        unit_range("sample", X, mu),
        *PARAMETERS,
    ),
    RANGES,
)

GENERATIVE = Setting(
    "generative",
    (
        Assumption("independence", words="The samples at one pair are independent.", about=(r_hat,)),
        Assumption("fixed-n", words="Each count is fixed before any sample is seen.", about=(r_hat,)),
        Assumption("independent-pairs", words="Different pairs are sampled independently.", about=(r_hat,)),
        Assumption("equal-counts", Equal(N, n), words="Every pair is sampled n times.", about=(r_hat, N)),
        Assumption("visited", N >= 1, words="Every pair is sampled at least once.", about=(r_hat, N)),
        unit_range("reward", reward, r, r_hat),
        *PARAMETERS,
        Assumption("bounded", abs(r) <= R_max, words="Mean rewards are bounded.", about=(R_max,)),
        *dynamics((P,), POLICIES),
    ),
    MDP.ranges,
)
