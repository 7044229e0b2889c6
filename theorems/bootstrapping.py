"""Updates from one sampled step: TD(0), SARSA and Q-learning."""

from dataclasses import replace

from theorems.claim import Assumption, Claim
from theorems.entry import Result, foundations
from theorems.language import INTEGER, Equal, Max, Product, Sum, Term, Variable, oo, sqrt
from theorems.settings import MDP
from theorems.trajectories import Process, action, reward, state, t
from theorems.vocabulary.common import a, a_next, gamma, k, n, s
from theorems.vocabulary.learners import q_learning_table, step_size, tends_to_zero
from theorems.vocabulary.mdp import PER_PAIR, PER_STATE, P, R_max, pi, pi_b, r
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import sup_norm
from theorems.vocabulary.rewards import j, reward_values

V, Q = Variable("V", PER_STATE), Variable("Q", PER_PAIR)
alpha, leak = Variable("alpha", latex=r"\alpha"), Variable("w")
data, R = Process(P, r, pi_b), reward(t + 1)
in_state = Equal(state(t), s)
at_pair = in_state & Equal(action(t), a)
on_policy = Assumption("on-policy", Equal(pi_b, pi), words="The data come from the policy being evaluated.")

# An estimate that has seen the coming reward is moved by w times it. Knowing the estimate is knowing w R.
fixed_estimate = Assumption("fixed-estimate", Equal(leak, 0), words="The estimate is set before the step.")
seen = leak * reward_values[j]
given_the_estimate = Equal(leak * R, seen)
GIVEN_THE_ESTIMATE = "The same, given the estimate, to which w times the coming reward has been added."


def td_error(V: Term) -> Term:
    return R + gamma * V[state(t + 1)] - V[state(t)]


distance, largest_error = sup_norm(V - M.V(pi)), Max(s, abs(data.E(td_error(V), in_state)))

TD_TARGET = Result(
    id="td-target",
    title="Monte Carlo and TD targets",
    topic="learning",
    source=foundations("6"),
    summary="The return is an unbiased sample of the value, and the TD error one of the Bellman residual.",
    parts=(
        Claim(
            "return",
            MDP,
            Equal(data.E(Sum(k, gamma**k * reward(t + k + 1), over=(0, oo)), in_state), M.V(pi)[s]),
            (on_policy,),
        ),
        Claim("error", MDP, Equal(data.E(td_error(V), in_state), (M.T(pi, V) - V)[s]), (on_policy,)),
        Claim(
            "zero",
            MDP,
            ((1 - gamma) * distance <= largest_error) & (largest_error <= (1 + gamma) * distance),
            (on_policy,),
            words="So the mean error is zero in every state if and only if V is the policy's value.",
        ),
        Claim(
            "estimate",
            MDP,
            Equal(
                data.E(td_error(V + leak * R), in_state & given_the_estimate),
                (M.T(pi, V + seen) - (V + seen))[s],
            ),
            (on_policy, fixed_estimate),
            words=GIVEN_THE_ESTIMATE,
        ),
    ),
    proof="Average over the action and the next state. Then T^π contracts towards V^π.",
    near_misses=(
        Claim(
            "bootstrap-bias",
            MDP,
            Equal(data.E(R + gamma * V[state(t + 1)], in_state), M.V(pi)[s]),
            (on_policy,),
            words="The TD target is taken to be unbiased for the value, as the return is.",
        ),
    ),
    notes=("Given S_t = s, the trajectory starts in s, so that state need not have a positive probability.",),
)


def q_target(Q: Term) -> Term:
    return R + gamma * Max(a_next, Q[state(t + 1), a_next])


sarsa_target = R + gamma * Q[state(t + 1), action(t + 1)]
averaged = (1 - alpha) * Q + alpha * M.T_star(Q)

Q_TARGETS = Result(
    id="q-targets",
    title="SARSA and Q-learning targets",
    topic="learning",
    source=foundations("6"),
    summary="SARSA's target samples the policy's Bellman update. Q-learning's samples the optimal one.",
    parts=(
        Claim("sarsa", MDP, Equal(data.E(sarsa_target, at_pair), M.T(pi, Q)[s, a]), (on_policy,)),
        Claim(
            "q-learning",
            MDP,
            Equal(data.E(q_target(Q), at_pair), M.T_star(Q)[s, a]),
            words="Whichever policy the data come from.",
        ),
        Claim(
            "update",
            MDP,
            Equal(data.E(Q[s, a] + alpha * (q_target(Q) - Q[s, a]), at_pair), averaged[s, a]),
            words="On average, the update goes the share α of the way to the Bellman update.",
        ),
        Claim(
            "estimate",
            MDP,
            Equal(data.E(q_target(Q + leak * R), at_pair & given_the_estimate), M.T_star(Q + seen)[s, a]),
            (fixed_estimate,),
            words=GIVEN_THE_ESTIMATE,
        ),
    ),
    proof="Average over the next state, and for SARSA over the next action too.",
    near_misses=(
        Claim(
            "max-inside",
            MDP,
            Equal(Max(a_next, data.E(R + gamma * Q[state(t + 1), a_next], at_pair)), M.T_star(Q)[s, a]),
            words="The maximum is taken after the average.",
        ),
    ),
)

power, least = Variable("p"), Variable("alpha_min", latex=r"\alpha_{\min}")
updates, variance = Variable("N", INTEGER), Variable("sigma2", latex=r"\sigma^2")
mean, i = Variable("mu", latex=r"\mu"), Variable("i", INTEGER)
WITH_STEPS = replace(
    MDP.extended(Assumption("bounded", abs(mean) <= R_max, variance <= R_max**2 - mean**2)),
    ranges=(
        *MDP.ranges,
        power > 0.5,
        least >= 0,
        least <= 1,
        alpha >= 0,
        alpha <= 1,
        updates >= 0,
        variance >= 0,
    ),
)
robbins_monro = (
    Assumption(
        "steps-diverge",
        power <= 1,
        words="The steps α_k = α_min + (1 - α_min)/(k + 1)^p have an infinite sum. With α_min = 0, p ≤ 1.",
    ),
    Assumption(
        "steps-square-summable",
        Equal(least, 0),
        words="Their squares have a finite sum. Since p > 1/2, that means α_min = 0.",
    ),
)
VISITED = "Every pair is updated again and again."


def kept_after(update: Term | int) -> Term:
    """The share of an entry that is left when all the later updates are done."""
    return Product(i, 1 - step_size(i, power, least), over=(1, updates), where=i > update)


noise = variance * Sum(k, (step_size(k, power, least) * kept_after(k)) ** 2, over=(1, updates))

Q_LEARNING_CONVERGENCE = Result(
    id="q-learning-convergence",
    title="Q-learning converges",
    topic="learning",
    source=foundations("6"),
    summary="If every pair is tried for ever, with steps that shrink but not too fast, Q-learning finds Q*.",
    parts=(
        Claim(
            "limit",
            WITH_STEPS,
            tends_to_zero(sup_norm(q_learning_table(P, r, gamma, pi_b, power, least) - M.Q_star)),
            (
                Assumption("all-pairs-visited", pi_b > 0, words=VISITED),
                *robbins_monro,
                Assumption("tabular", words="Each pair has an entry of its own.", in_types=True),
            ),
            words="No finite statement implies this limit, so the evidence for it is simulation alone.",
        ),
        Claim(
            "drift",
            WITH_STEPS,
            sup_norm(averaged - M.Q_star) <= (1 - alpha * (1 - gamma)) * sup_norm(Q - M.Q_star),
            words="The mean update of q-targets is a contraction towards Q*.",
            tight_when="Q differs from Q* by a constant.",
        ),
        Claim(
            "one-step",
            WITH_STEPS,
            (mean * kept_after(0)) ** 2 + noise <= R_max**2 / sqrt(n + 1),
            (Assumption("all-pairs-visited", updates >= n, words=VISITED), *robbins_monro),
            words="With γ = 0, the mean squared error of an entry that starts at 0, after N updates by "
            "rewards of mean μ and variance σ².",
            implies="with γ = 0, Q_t tends to Q* in mean square",
        ),
    ),
    proof="The update is a contraction plus noise of mean zero, which such steps average out. "
    "With γ = 0, induction keeps the mean squared error below α_N R_max².",
    notes=(
        "The theorem allows any steps in [0, 1] with these two sums. They are checked for one family.",
        "Rewards of bounded variance are enough. Without a table it can diverge: see linear-td.",
    ),
)
