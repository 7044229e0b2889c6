"""Confidence sets for all the rewards and transitions of an MDP at once."""

from dataclasses import replace

import numerics
from theorems.claim import Claim, Twin
from theorems.entry import Pitfall, Result, learning_theory
from theorems.language import (
    Exists,
    IndexSet,
    Kind,
    Pr,
    Sum,
    Table,
    Term,
    Type,
    Variable,
    exp,
    index,
    log,
    sqrt,
)
from theorems.settings import ALGEBRA, GENERATIVE
from theorems.settings.sampling import drawing_from
from theorems.vocabulary.common import A, S, a, delta, epsilon, n, s, s_next
from theorems.vocabulary.mdp import PER_STATE, P, r
from theorems.vocabulary.norms import l1_norm
from theorems.vocabulary.samples import N, P_hat, estimate_of, r_hat

Events = IndexSet("events", "m", first=1)
i = index("i", Events)
B = Variable("B", Type(Kind.TRUTH, (Events,), random=True))


def _radius(shares: Term | int) -> Term:
    """Hoeffding's radius at the pair (s, a), with δ shared out."""
    return sqrt(log((2 if shares == 1 else 2 * shares) / delta) / (2 * N[s, a]))


def _reward_misses(shares: Term | int) -> Term:
    return abs(r_hat[s, a] - r[s, a]) > _radius(shares)


def _row_misses(shares: Term | int) -> Term:
    return Exists(s_next, abs(P_hat[s, a, s_next] - P[s, a, s_next]) > _radius(shares))


def _at_no_pair(name: str, miss: Term, words: str, *twins: Twin) -> Claim:
    """With probability at least 1 - δ, no pair has such a miss. Their counts may differ."""
    conclusion = Pr(Exists((s, a), miss)) <= delta
    return Claim(name, GENERATIVE, conclusion, without=("equal-counts",), words=words, twins=twins)


all_rewards = _at_no_pair(
    "all-pairs",
    _reward_misses(S * A),
    "With probability at least 1 - δ, every reward estimate is within its radius at once.",
    Twin(Table((s, a), _radius(S * A)), numerics.reward_radius, (N, delta)),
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
        all_rewards,
    ),
    proof=(
        "The indicator of a union is at most the sum of the indicators. Apply that to the SA misses, "
        "each of which has chance at most δ/(SA) by hoeffding-radius."
    ),
    near_misses=(
        _at_no_pair(
            "split-delta", _reward_misses(1), "Every pair spends all of δ: the factor SA is left out."
        ),
    ),
    notes=("The radius has no value at a pair that was never sampled, so it needs N(s,a) ≥ 1.",),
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
    claim=replace(all_rewards.dropping("fixed-n"), name="adaptive-count", words="", twins=()),
    repair=(
        "Fix the counts before sampling. Or spread δ over every count up to the horizon T as well, "
        "with log(2SAT/δ) in the radius. The radius for transitions has the same fault and the same cure."
    ),
    repaired_by="anytime-radius",
)

one_row = _at_no_pair("split-delta", _row_misses(S), "δ is shared within a row, but not among the SA rows.")

TRANSITION_RADIUS = Result(
    id="transition-radius",
    title="A radius for every transition probability",
    topic="concentration",
    source=learning_theory("29.5"),
    summary="Each of the S²A estimated transition probabilities is a sample mean, and gets a share of δ.",
    parts=(
        _at_no_pair(
            "all-entries",
            _row_misses(S**2 * A),
            "With probability at least 1 - δ, every entry of P̂ is within its radius at once.",
            Twin(Table((s, a), _radius(S**2 * A)), numerics.transition_radius, (N, delta)),
        ),
    ),
    proof="Apply hoeffding-radius to the indicator of each next state at δ/(S²A), then union-bound.",
    near_misses=(one_row,),
    notes=(
        "The chapter's sets for rewards and for transitions each spend all of δ, so its argument gives "
        "1 - 2δ for both together. Give each δ/2 to have them hold together with probability 1 - δ.",
    ),
)

ONE_ROW_RADIUS = Pitfall(
    id="one-row-radius",
    title="One row's radius, used for all rows",
    topic="concentration",
    source=learning_theory("29.5.1"),
    summary="The listing's log(2S/δ) is right for the one row that it estimates, and too small for all SA.",
    claim=replace(one_row, name="one-row"),
    repair=(
        "Use log(2S²A/δ) for all rows. Either radius bounds single entries, so the L1 error that the "
        "listing prints beside it may well be larger: l1-deviation bounds that."
    ),
    repaired_by=TRANSITION_RADIUS.id,
)

p = Variable("p", PER_STATE)
l1_chance = Pr(l1_norm(estimate_of(p) - p) >= epsilon)
l1_tail = (2**S - 2) * exp(-n * epsilon**2 / 2)
l1_radius = sqrt(2 * log(2**S * S * A / delta) / N[s, a])

L1_DEVIATION = Result(
    id="l1-deviation",
    title="The L1 error of an estimated law",
    topic="concentration",
    source=learning_theory("29.5", follows=True),
    summary="From n draws, a law on S points is estimated to about √(S/n) in the L1 norm.",
    parts=(
        Claim(
            "tail",
            drawing_from(p),
            l1_chance <= l1_tail,
            words="p̂ holds the frequencies of n draws from the law p.",
            tight_when="In the order √(S/n).",
            twins=(Twin(l1_tail, numerics.l1_tail, (n, epsilon, S)),),
        ),
        _at_no_pair(
            "all-rows",
            l1_norm(P_hat[s, a] - P[s, a]) > l1_radius,
            "With probability at least 1 - δ, every row of P̂ is within this radius at once.",
            Twin(Table((s, a), l1_radius), numerics.l1_radius, (N, delta)),
        ),
    ),
    proof=(
        "The L1 error is twice the largest excess p̂(B) - p(B) of a set B. Apply hoeffding-tail to each of "
        "the 2^S - 2 proper nonempty sets, then union-bound."
    ),
    near_misses=(
        Claim(
            "dimension-factor",
            drawing_from(p),
            l1_chance <= 2 * exp(-n * epsilon**2 / 2),
            words="The factor is 2, as for a single mean, whatever the number of points.",
        ),
    ),
)
