"""The regret of a learner that plans with a bonus."""

from dataclasses import replace

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, learning_theory
from theorems.language import (
    INTEGER,
    E,
    Equal,
    ForAll,
    Indicator,
    Iterate,
    Kind,
    Max,
    Sum,
    Table,
    Term,
    Type,
    Variable,
    index,
    log,
    smaller,
    sqrt,
    symbol,
)
from theorems.settings import ALGEBRA, EPISODIC
from theorems.trajectories import Process, action, state
from theorems.vocabulary.common import A, Actions, H, K, Rounds, S, States, T, a, h, k, s, s_next
from theorems.vocabulary.episodic import PER_STAGE_AND_PAIR, P, P_hat, optimal_stage_value, r, stage_value
from theorems.vocabulary.learners import optimistic_regret
from theorems.vocabulary.mdp import PER_STATE, rho
from theorems.vocabulary.optimal import greedy

t, u = index("t", Rounds), index("u", Rounds)
states = Variable("states", Type(Kind.INTEGER, (Rounds,), within=States), "s")
actions = Variable("actions", Type(Kind.INTEGER, (Rounds,), within=Actions), "a")
counts = Variable("N", INTEGER.over(Rounds))
same_pair = Equal(states[u], states[t]) & Equal(actions[u], actions[t])
WITH_COUNTS = replace(ALGEBRA, ranges=(*ALGEBRA.ranges, counts >= 1))
fresh_counts = Assumption(
    "fresh-counts",
    Equal(counts, Table(t, Sum(u, Indicator(same_pair), where=u <= t))),
    words="N(t) counts the visits to the pair of step t, up to and including that step.",
)
bonuses, bonus_bound = Sum(t, 1 / sqrt(counts[t])), 2 * sqrt(S * A * T)
visits = Sum(t, Indicator(Equal(states[t], s) & Equal(actions[t], a)))

BONUS_SUM = Result(
    id="bonus-sum",
    title="The sum of the bonuses",
    topic="optimism",
    source=learning_theory("29.11", follows=True),
    summary="Each visit to a pair shrinks its bonus, so along any sequence of pairs they add up to about √T.",
    parts=(
        Claim(
            "sum",
            WITH_COUNTS,
            bonuses <= bonus_bound,
            (fresh_counts,),
            tight_when="The pairs take turns, and T is large.",
            twins=(Twin(bonus_bound, numerics.bonus_sum_bound, (S, A, T)),),
        ),
        Claim(
            "by-pair",
            WITH_COUNTS,
            bonuses <= Sum((s, a), 2 * sqrt(visits) - 1, where=visits > 0),
            (fresh_counts,),
            words="The same, before the pairs are added up.",
            tight_when="No pair comes twice.",
        ),
    ),
    proof="A pair visited n times adds at most 2√n - 1. Sum over the pairs, by Cauchy-Schwarz.",
    near_misses=(
        Claim("constant", WITH_COUNTS, bonuses <= sqrt(T), (fresh_counts,), words="It lacks the 2√(SA)."),
    ),
    notes=("The sequence is arbitrary: it need not come from an MDP.",),
)

b = Variable("b", PER_STAGE_AND_PAIR)
WITH_A_BONUS = replace(EPISODIC, ranges=(*EPISODIC.ranges, b >= 0))


def _backup(P_hat: Term, r: Term, b: Term, h: Term, V: Term) -> Term:
    return smaller(H, r[h] + b[h] + P_hat[h] @ V)


@symbol("V_{#4}^{+}")
def optimistic_stage_value(P_hat: Term, r: Term, b: Term, h: Term) -> Term:
    """Backward induction in the estimated model, with the bonus added and no value above H."""
    V = Variable("V", PER_STATE)
    return Iterate(V, k, Table(s, 0), H + 1 - h, Table(s, Max(a, _backup(P_hat, r, b, H - k, V)[s, a])))


@symbol(r"\pi^{+}")
def optimistic_policy(P_hat: Term, r: Term, b: Term) -> Term:
    return Table(h, greedy(_backup(P_hat, r, b, h, optimistic_stage_value(P_hat, r, b, h + 1))))


plan = optimistic_policy(P_hat, r, b)
covers = Assumption(
    "bonus",
    b >= Table((h, s, a), H / 2 * Sum(s_next, abs(P_hat[h, s, a, s_next] - P[h, s, a, s_next]))),
    words="The bonus is at least H/2 times the row's L1 error, as H√(L/(2N)) is with high probability.",
)
L = log(2**S * S * A * H * K**2)
regret_bound = 2 * H**2 * sqrt(2 * S * A * K * L) + S * A * H**2 + H

OPTIMISTIC_REGRET = Result(
    id="optimistic-regret",
    title="Regret of an optimistic learner",
    topic="optimism",
    source=learning_theory("29.9 and 29.11"),
    summary="With known rewards, planning with a bonus before each episode has expected regret near √K.",
    parts=(
        Claim(
            "regret",
            EPISODIC,
            E(optimistic_regret(P, r, rho, K)) <= regret_bound,
            words="Before each episode, Q_h = min{H, r_h + H√(L/(2N_h)) + P̂_h V_{h+1}}, or H where N_h = 0, "
            "with L = log(2^S S A H K²). The learner is greedy for it.",
            twins=(Twin(regret_bound, numerics.optimistic_regret_bound, (S, A, H, K)),),
        ),
        Claim(
            "optimism",
            WITH_A_BONUS,
            ForAll(h, optimal_stage_value(P, r, h) <= optimistic_stage_value(P_hat, r, b, h)),
            (covers,),
            words="The plan promises at least the optimum.",
            tight_when="The model is exact, and the bonus 0.",
        ),
        Claim(
            "episode",
            WITH_A_BONUS,
            (optimal_stage_value(P, r, 1) - stage_value(P, r, plan, 1))[s]
            <= Process(P, r, plan).E(Sum(h, 2 * b[h, state(h), action(h)]), Equal(state(1), s)),
            (covers,),
            words="So an episode loses at most twice the bonuses that it meets.",
        ),
    ),
    proof="By l1-deviation at δ = 1/K, the bonus covers the error at every count. Induction gives optimism "
    "and the episode's bound, and bonus-sum adds the episodes up.",
    notes=(
        "The bound is above KH, and so says nothing, until K passes 8H²SAL. The simulation gets that far "
        "only with one state and one stage. The two steps of the proof are checked exactly, and the audit's "
        "counterexamples are to them.",
    ),
)
