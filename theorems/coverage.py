"""Learning about one policy from another's data."""

from dataclasses import replace

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, learning_theory
from theorems.language import (
    Equal,
    ForAll,
    Implies,
    Indicator,
    Max,
    Sum,
    Table,
    Term,
    Variable,
    index,
    larger,
    sqrt,
    symbol,
)
from theorems.optimality import Q
from theorems.settings import MDP
from theorems.settings.common import distributions
from theorems.vocabulary.common import Actions, States, a, gamma, s
from theorems.vocabulary.mdp import PER_PAIR, PER_STATE, P, pi, pi_b, r, r_tilde, rho
from theorems.vocabulary.model import M, Model
from theorems.vocabulary.norms import mean_under


@symbol("C", twin=numerics.concentrability, domain=lambda d, d_b: _is_covered(d, d_b))
def concentrability(d: Term, d_b: Term) -> Term:
    """The largest ratio of the target's occupancy to the behaviour's, where the target goes."""
    return Max((s, a), d[s, a] / d_b[s, a], where=d[s, a] > 0)


def _is_covered(d: Term, d_b: Term) -> Term:
    return ForAll((s, a), Implies(d[s, a] > 0, d_b[s, a] > 0))


d, d_b = M.d(pi), M.d(pi_b)
C = concentrability(d, d_b)
f = Variable("f", PER_PAIR)
covered = Assumption(
    "coverage", _is_covered(d, d_b), words="The data reach every pair that the target policy does."
)
squared_residual = Sum((s, a), d_b[s, a] * (Q - M.T(pi, Q))[s, a] ** 2)
off_policy_bound = sqrt(C * squared_residual) / (1 - gamma)

CHANGE_OF_MEASURE = Result(
    id="change-of-measure",
    title="Change of measure",
    topic="coverage",
    source=learning_theory("29.13"),
    summary="An error that is small on the data is at most C times as large under the target policy.",
    parts=(
        Claim(
            "at-least-one", MDP, C >= 1, (covered,), words="C is the largest ratio d^π/d^π_b where d^π > 0."
        ),
        Claim(
            "means",
            MDP,
            mean_under(d, f) <= C * mean_under(d_b, f),
            (covered, Assumption("nonnegative", f >= 0, words="The function is nowhere negative.")),
            tight_when="f is the indicator of a pair with the largest ratio.",
            twins=(Twin(C * mean_under(d_b, f), numerics.change_of_measure_bound, (C, mean_under(d_b, f))),),
        ),
        Claim(
            "evaluation",
            MDP,
            abs(M.J(pi) - Sum((s, a), rho[s] * pi[s, a] * Q[s, a])) <= off_policy_bound,
            (covered,),
            words="A small Bellman residual on the data gives a good estimate of the return.",
            twins=(Twin(off_policy_bound, numerics.off_policy_error_bound, (C, squared_residual, gamma)),),
        ),
    ),
    proof="Compare term by term. J's error is the mean residual under d^π, over 1 - γ; use Jensen.",
    notes=(
        "The chapter's ratio is 0/0 at a pair that neither policy uses. Here C ranges over those that the "
        "target policy reaches, and both occupancies have the same start distribution and discount.",
    ),
)

state, action, estimate = index("s_0", States), index("a_0", Actions), Variable("J_hat", latex=r"\hat{J}")
other_start = Variable("rho_b", PER_STATE, r"\rho_b")
rival = Model(P, r_tilde)
one_reward_differs = Assumption(
    "two-models",
    Equal(r_tilde, r + Table((s, a), Indicator(Equal(s, state) & Equal(a, action)))),
    words="The second model pays 1 more at the pair (s_0, a_0).",
)
uncovered = Assumption("uncovered", d_b[state, action] <= 0, words="The data never reach that pair.")
least_error = d[state, action] / (2 * (1 - gamma))

COVERAGE_FAILURE = Result(
    id="coverage-failure",
    title="No coverage, no estimate",
    topic="coverage",
    source=learning_theory("29.13"),
    summary="Two models that differ only where the data never go look the same, and no estimate suits both.",
    parts=(
        Claim(
            "same-data",
            MDP,
            Equal(mean_under(d_b, abs(r - r_tilde)), 0),
            (one_reward_differs, uncovered),
            without=("bounded",),
            words="The data show the same rewards in both, so an estimate Ĵ has the same law in both.",
        ),
        Claim(
            "error",
            MDP,
            larger(abs(estimate - M.J(pi)), abs(estimate - rival.J(pi))) >= least_error,
            (one_reward_differs,),
            without=("bounded",),
            tight_when="The estimate lies halfway between the two returns.",
            implies="in one of the two models, any estimate errs by this much with probability at least 1/2",
            twins=(Twin(least_error, numerics.coverage_error_floor, (d[state, action], gamma)),),
        ),
    ),
    proof="By occupancy the returns differ by d^π(s_0, a_0)/(1 - γ), and no number is near both.",
    near_misses=(
        Claim(
            "same-start",
            MDP.extended(*distributions("start", "starting", other_start)),
            Equal(mean_under(replace(M, rho=other_start).d(pi_b), abs(r - r_tilde)), 0),
            (one_reward_differs, uncovered),
            without=("bounded",),
            words="The data begin from another start distribution, ρ_b.",
        ),
    ),
)
