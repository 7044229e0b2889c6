"""Regret in MDPs, and PAC guarantees."""

from dataclasses import replace

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Pitfall, Result, learning_theory
from theorems.language import (
    INTEGER,
    REAL,
    E,
    Equal,
    ForAll,
    IndexSet,
    Indicator,
    Kind,
    Min,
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
    symbol,
)
from theorems.settings import ALGEBRA, EPISODIC, MDP
from theorems.settings.common import distributions
from theorems.settings.mdp import WITH_A_LEARNER, WITH_AN_EPISODIC_LEARNER
from theorems.trajectories import Process, action, reward, state, t
from theorems.vocabulary import episodic
from theorems.vocabulary.common import Actions, H, K, Rounds, Stages, States, T, a, delta, epsilon, h, s
from theorems.vocabulary.episodic import optimal_stage_q, optimal_stage_value, stage_value
from theorems.vocabulary.interaction import EPISODE, RUN
from theorems.vocabulary.mdp import PER_PAIR, PER_STATE, P, pi, r
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import mean_under, span
from theorems.vocabulary.optimal import greedy

Episodes = IndexSet("episodes", "K", first=1)
k = index("k", Episodes)

stages = (episodic.P, episodic.r)
policies = Variable("policies", REAL.over(Episodes, Stages, States, Actions), r"\pi")
starts = Variable("starts", Type(Kind.INTEGER, (Episodes,), within=States), "s_1")


def episode_gap(policy: Term, start: Term) -> Term:
    return optimal_stage_value(*stages, 1)[start] - stage_value(*stages, policy, 1)[start]


def stage_gap(s: Term, a: Term) -> Term:
    return optimal_stage_value(*stages, h)[s] - optimal_stage_q(*stages, h)[s, a]


gap = episode_gap(episodic.pi, s)
total = Sum(k, episode_gap(policies[k], starts[k]))
lost = optimal_stage_value(*stages, 1)[0] - E(Sum(h, EPISODE.paid[h]))

EPISODIC_REGRET = Result(
    id="episodic-regret",
    title="Episodic regret",
    topic="regret",
    source=learning_theory("29.9"),
    summary="An episode's regret is the sum of what each of its actions gives up against the best one.",
    parts=(
        Claim(
            "gap",
            EPISODIC,
            Equal(
                gap,
                Process(*stages, episodic.pi).E(Sum(h, stage_gap(state(h), action(h))), Equal(state(1), s)),
            ),
        ),
        Claim(
            "range",
            EPISODIC.extended(*distributions("policy", "action", policies)),
            (total <= K * H) & (total >= 0),
            words="Regret(K) adds up K such gaps, each between 0 and H, from any start states.",
            tight_when="One action always pays 1, and the learner takes another that pays 0.",
            twins=(Twin(total, numerics.episodic_regret, (*stages, policies, starts)),),
        ),
        Claim(
            "any-learner",
            WITH_AN_EPISODIC_LEARNER,
            Equal(lost, E(Sum(h, stage_gap(EPISODE.visited[h], EPISODE.chosen[h])))) & (lost >= 0),
            words="The same for a learner that changes its mind within the episode.",
        ),
    ),
    proof="By backward-induction, Q*_h is the mean of the reward plus the next V*. The sum telescopes.",
    near_misses=(
        Claim(
            "own-trajectory",
            EPISODIC,
            Equal(
                gap,
                Process(*stages, episodic.optimal_stage_policy(*stages)).E(
                    Sum(h, Sum(a, episodic.pi[h, state(h), a] * stage_gap(state(h), a))), Equal(state(1), s)
                ),
            ),
            words="The states are those that the optimal policy visits.",
        ),
    ),
)

gain, bias = Variable("gain", latex=r"\rho^*"), Variable("bias", PER_STATE, "h")


@symbol(r"\Delta")
def pair_gaps(P: Term, r: Term, gain: Term, bias: Term) -> Term:
    return Table((s, a), gain + bias[s] - r[s, a] - (P @ bias)[s, a])


Delta, step = pair_gaps(P, r, gain, bias), index("t", Rounds)
slack = Variable("slack", PER_PAIR, "D")
constant_gain = Assumption(
    "constant-gain",
    Equal(r, Table((s, a), gain + bias[s] - (P @ bias)[s, a] - slack[s, a])),
    slack >= 0,
    ForAll(s, Equal(Min(a, slack[s, a]), 0)),
    words="ρ* + h = max_a (r + Ph): each action falls short by some D ≥ 0, and in each state one by 0.",
)
regret = E(Sum(step, gain - RUN.paid[step]))


def stays_level(name: str, policy: Term, words: str = "") -> Claim:
    behind = Process(P, r, policy).E(Sum(t, gain - reward(t + 1), over=(0, T - 1)), Equal(state(0), s))
    return Claim(name, MDP, behind <= span(bias), (constant_gain,), words=words)


AVERAGE_REWARD_REGRET = Result(
    id="average-reward-regret",
    title="Average-reward regret",
    topic="regret",
    source=learning_theory("29.9"),
    summary="Without a discount, regret against the best long-run reward is a sum of gaps, up to span(h).",
    parts=(
        Claim(
            "identity",
            WITH_A_LEARNER,
            Equal(
                regret,
                E(Sum(step, Delta[RUN.visited[step], RUN.chosen[step]]) + bias[RUN.reached[T]]) - bias[0],
            ),
            (constant_gain,),
            words="For any learner that starts in state 0. Step t pays R(t) and leads to S'(t).",
            twins=(Twin(Delta, numerics.average_reward_gaps, (P, r, gain, bias)),),
        ),
        Claim(
            "floor",
            WITH_A_LEARNER,
            -regret <= span(bias),
            (constant_gain,),
            words="No learner is ahead of the gain by more than span(h).",
            tight_when="A reward of 1 comes once, and then 0 for ever.",
        ),
        stays_level("no-gaps", greedy(r + P @ bias), words="A policy whose gaps are 0 has bounded regret."),
    ),
    proof="The mean of ρ* - R_t is that of Δ(S_t, A_t) + h(S_{t+1}) - h(S_t), and the h telescope.",
    near_misses=(stays_level("any-policy", pi, words="The bound is claimed for every policy."),),
)

DISCOUNTED_GAIN = Pitfall(
    id="discounted-gain",
    title="Average-reward regret in a discounted MDP",
    topic="regret",
    source=learning_theory("29.9"),
    summary="Σ (ρ* - R_t) has no γ in it. The best policy under a discount can make it grow for ever.",
    claim=stays_level("discounted-optimum", M.pi_star),
    repair="Compare with the best average reward, or sum the discounted gaps V*(S_t) - Q*(S_t, A_t).",
    repaired_by=AVERAGE_REWARD_REGRET.id,
)

g = Variable("g", REAL.over(Episodes))
c, m, mistakes = Variable("c"), Variable("m", INTEGER), Variable("N", INTEGER)
OF_GAPS = replace(ALGEBRA, ranges=(*ALGEBRA.ranges, c >= 0, m >= 0, mistakes >= 0))


@symbol(r"\mathrm{Regret}(K)")
def summed(g: Term) -> Term:
    return Sum(k, g[k])


def bad_episodes(g: Term) -> Term:
    return Sum(k, Indicator(g[k] > epsilon))


sublinear = Assumption("sublinear", summed(g) <= sqrt(c * K) * log(K) ** m, words="Regret grows like √K.")
average_bound = sqrt(c / K) * log(K) ** m

SUBLINEAR_REGRET = Result(
    id="sublinear-regret",
    title="Sublinear regret",
    topic="regret",
    source=learning_theory("29.9"),
    summary="With regret near √K, the average episode becomes optimal, and few episodes are bad.",
    parts=(
        Claim(
            "average",
            OF_GAPS,
            summed(g) / K <= average_bound,
            (sublinear,),
            twins=(Twin(average_bound, numerics.average_regret_bound, (c, m, K)),),
        ),
        Claim(
            "vanishes",
            OF_GAPS,
            average_bound <= (4 * m / exp(1)) ** m * sqrt(c / sqrt(K)),
            implies="Regret(K)/K tends to 0, since this bound on it is a constant times K^(-1/4)",
        ),
        Claim(
            "uniform-episode",
            OF_GAPS,
            Equal(mean_under(Table(k, 1 / K), g), summed(g) / K),
            words="The mean gap of an episode drawn uniformly.",
        ),
        Claim(
            "count",
            OF_GAPS,
            bad_episodes(g) <= summed(g) / epsilon,
            (Assumption("nonnegative-gaps", g >= 0, words="No episode's gap is negative."),),
            tight_when="Each gap is 0, or just above ε.",
            twins=(Twin(summed(g) / epsilon, numerics.bad_episode_bound, (summed(g), epsilon)),),
        ),
    ),
    proof="Divide by K, and use log K ≤ (4m/e) K^(1/(4m)). The count is Markov's inequality.",
    near_misses=(
        Claim("average-policy", OF_GAPS, g[K] <= summed(g) / K, words="The last episode, not a random one."),
    ),
)

random_g = Variable("g", Type(axes=(Episodes,), random=True))
pac_bound = epsilon * K + H * mistakes


def in_range(g: Term) -> Assumption:
    return Assumption(
        "unit-range", g >= 0, g <= H, words="Rewards lie in [0, 1], so each gap lies in [0, H]."
    )


def _episode_by_episode(g: Term) -> tuple[Term, ...]:
    return (
        ForAll(k, g[k] <= epsilon + H * Indicator(g[k] > epsilon)),
        summed(g) <= epsilon * K + H * bad_episodes(g),
    )


PAC_MDP = Result(
    id="pac-mdp",
    title="From PAC to regret",
    topic="regret",
    source=learning_theory("29.10"),
    summary="A PAC learner has at most N episodes that are worse than ε, and that bounds its regret.",
    parts=(
        Claim(
            "regret",
            OF_GAPS,
            summed(g) <= pac_bound,
            (
                Assumption("count-bound", bad_episodes(g) <= mistakes, words="At most N episodes are bad."),
                in_range(g),
            ),
            tight_when="N gaps are H and the others ε; it is then off by εN.",
            twins=(Twin(pac_bound, numerics.pac_regret_bound, (epsilon, K, H, mistakes)),),
            steps=_episode_by_episode(g),
        ),
        Claim(
            "probability",
            OF_GAPS,
            Pr(summed(random_g) > pac_bound) <= delta,
            (
                Assumption(
                    "pac",
                    Pr(bad_episodes(random_g) > mistakes) <= delta,
                    words="The learner is (ε, δ)-PAC: more than N bad episodes have a chance of at most δ.",
                ),
                in_range(random_g),
            ),
            steps=(
                *_episode_by_episode(random_g),
                Pr(summed(random_g) > pac_bound) <= Pr(bad_episodes(random_g) > mistakes),
            ),
        ),
    ),
    proof="A good episode adds at most ε, and a bad one at most H.",
    notes=(
        "Whether a given learner is PAC concerns all its episodes, and has no finite test.",
        "With a discount, count the steps at which the learner's own future is worth less than V*(S_t) - ε.",
    ),
)

FINITELY_MANY_MISTAKES = Pitfall(
    id="finitely-many-mistakes",
    title="PAC as finitely many mistakes",
    topic="regret",
    source=learning_theory("29.10"),
    summary="A learner whose mistakes merely end some day may make any number first, so N bounds nothing.",
    claim=Claim(
        "finitely-many",
        OF_GAPS,
        summed(g) <= pac_bound,
        (
            Assumption(
                "mistakes-end",
                m < K,
                ForAll(k, g[k] <= epsilon, where=k > m),
                words="After some episode m, none is bad.",
            ),
            Assumption("some-allowed", mistakes >= 1, words="N is positive."),
            in_range(g),
        ),
    ),
    repair="Ask for at most N bad episodes in all, with probability at least 1 - δ.",
    repaired_by=PAC_MDP.id,
)
