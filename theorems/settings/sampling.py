"""Samples from one law, and from a simulator at every pair of an MDP."""

from dataclasses import replace

from theorems.claim import Assumption, Setting
from theorems.language import Equal, Variable
from theorems.settings.common import PARAMETERS, RANGES, unit_range
from theorems.settings.mdp import MDP, dynamics
from theorems.vocabulary.common import n
from theorems.vocabulary.mdp import POLICIES, P, R_max, r
from theorems.vocabulary.norms import rows_sum_to_one
from theorems.vocabulary.samples import N, P_hat, X, estimate_of, mu, r_hat, reward, sigma2


def _iid(*data: Variable) -> tuple[Assumption, ...]:
    return (
        Assumption("independence", words="The samples are independent.", about=data),
        Assumption("fixed-n", words="The number of samples is fixed before any is seen.", about=data),
    )


SAMPLES = Setting(
    "samples",
    (
        *_iid(X),
        Assumption(
            "same-law", words="All samples have one law (without it, μ is their average mean).", about=(X,)
        ),
        unit_range("sample", X, mu, sigma2),
        *PARAMETERS,
    ),
    RANGES,
)


def with_laws(setting: Setting, *laws: Variable) -> Setting:
    """The setting in which each of these vectors is declared to be a law."""
    declared = (*(law >= 0 for law in laws), *map(rows_sum_to_one, laws))
    return replace(setting, ranges=(*setting.ranges, *declared))


def drawing_from(law: Variable) -> Setting:
    """n points are drawn from `law`, and `estimate_of(law)` holds their frequencies."""
    return with_laws(SAMPLES.extended(*_iid(estimate_of(law))), law)


_DATA = (r_hat, P_hat)
GENERATIVE = Setting(
    "generative",
    (
        Assumption("independence", words="The samples at one pair are independent.", about=_DATA),
        Assumption("fixed-n", words="Each count is fixed before any sample is seen.", about=_DATA),
        Assumption("independent-pairs", words="Different pairs are sampled independently.", about=_DATA),
        Assumption("equal-counts", Equal(N, n), words="Every pair is sampled n times.", about=(*_DATA, N)),
        Assumption("visited", N >= 1, words="Every pair is sampled at least once.", about=(*_DATA, N)),
        unit_range("reward", reward, r, r_hat),
        *PARAMETERS,
        Assumption("bounded", abs(r) <= R_max, words="Mean rewards are bounded.", about=(R_max,)),
        # Nothing can be drawn from a row that is no law, so there is nothing to try without this.
        Assumption("stochastic-rows", words="Each row of P is a law.", about=(P, P_hat), in_types=True),
        *(each for each in dynamics((P,), POLICIES) if not each.name.startswith("stochastic")),
    ),
    (*MDP.ranges, P >= 0, rows_sum_to_one(P)),
)
