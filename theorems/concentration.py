"""Concentration and confidence sets."""

from dataclasses import replace

import numerics
from theorems.claim import Claim, Twin
from theorems.entry import Pitfall, Result, learning_theory
from theorems.language import (
    Exists,
    Iff,
    IndexSet,
    Kind,
    Pr,
    Sum,
    Table,
    Term,
    Type,
    Variable,
    ceiling,
    index,
    log,
    sqrt,
)
from theorems.settings import ALGEBRA, GENERATIVE, SAMPLES
from theorems.vocabulary.common import A, S, a, delta, epsilon, n, s
from theorems.vocabulary.mdp import r
from theorems.vocabulary.samples import N, mu, mu_hat, r_hat

radius = sqrt(log(2 / delta) / (2 * n))
enough = log(2 / delta) / (2 * epsilon**2)

HOEFFDING_RADIUS = Result(
    id="hoeffding-radius",
    title="Hoeffding's confidence radius",
    topic="concentration",
    source=learning_theory("29.4"),
    summary="With probability at least 1 - δ, the sample mean is within √(log(2/δ)/(2n)) of the true mean.",
    parts=(
        Claim(
            "coverage",
            SAMPLES,
            Pr(abs(mu_hat - mu) > radius) <= delta,
            words="The interval misses the mean with probability at most δ.",
            twins=(Twin(radius, numerics.hoeffding_radius, (n, delta)),),
        ),
        Claim(
            "sample-size",
            ALGEBRA,
            Iff(radius <= epsilon, n >= enough),
            words="How many samples bring the radius down to ε.",
            twins=(Twin(ceiling(enough), numerics.hoeffding_sample_size, (epsilon, delta)),),
        ),
    ),
)

Events = IndexSet("events", "m", first=1)
i = index("i", Events)
B = Variable("B", Type(Kind.TRUTH, (Events,), random=True))
reward_radius = sqrt(log(2 * S * A / delta) / (2 * N[s, a]))


def _some_pair_misses(radius: Term) -> Term:
    return Pr(Exists((s, a), abs(r_hat[s, a] - r[s, a]) > radius))


all_pairs = Claim(
    "all-pairs",
    GENERATIVE,
    _some_pair_misses(reward_radius) <= delta,
    without=("equal-counts",),
    words="With probability at least 1 - δ, every reward estimate is within its radius at once.",
    twins=(Twin(Table((s, a), reward_radius), numerics.reward_radius, (N, delta)),),
)

UNION_BOUND = Result(
    id="union-bound",
    title="Union bound",
    topic="concentration",
    source=learning_theory("29.5"),
    summary="Failure probabilities add up, so each of the SA pairs gets a share δ/(SA) of the budget.",
    parts=(
        Claim(
            "events",
            ALGEBRA,
            Pr(Exists(i, B[i])) <= Sum(i, Pr(B[i])),
            words="For any events B(1), ..., B(m).",
            tight_when="The events are disjoint.",
            twins=(Twin(Sum(i, Pr(B[i])), numerics.union_bound, (Table(i, Pr(B[i])),)),),
        ),
        all_pairs,
    ),
    near_misses=(
        Claim(
            "split-delta",
            GENERATIVE,
            _some_pair_misses(sqrt(log(2 / delta) / (2 * N[s, a]))) <= delta,
            words="Every pair spends the whole of δ: the factor SA is left out.",
        ),
    ),
)

ADAPTIVE_COUNT_RADIUS = Pitfall(
    id="adaptive-count-radius",
    title="The reward radius with an adaptively chosen count",
    topic="concentration",
    source=learning_theory("29.5"),
    summary=(
        "The radius treats N(s,a) as fixed, but an agent chooses how often to visit a pair, "
        "and may stop just when its estimate is off."
    ),
    claim=replace(all_pairs, name="adaptive-count", without=("equal-counts", "fixed-n"), words="", twins=()),
    repair=(
        "Fix the counts before sampling. Or spread δ over every count up to the horizon T as well, "
        "with log(2SAT/δ) in the radius."
    ),
    repaired_by=UNION_BOUND.id,
)
