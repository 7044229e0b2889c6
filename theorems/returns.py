"""Discounted returns, on a trajectory and on average."""

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, foundations, learning_theory
from theorems.language import Equal, ForAll, Sum, index, log, oo
from theorems.settings import MDP
from theorems.trajectories import Process, action, return_from, reward, state, t
from theorems.vocabulary.common import H, a, epsilon, gamma, k, s, s_next
from theorems.vocabulary.mdp import P, R_max, pi, r
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import sup_norm
from theorems.vocabulary.rewards import Steps, j, joint_law, listed_rewards, reward_chances, reward_values

run = Process(P, r, pi)
G, R, V, Q = return_from, reward, M.V(pi), M.Q(pi)
largest = R_max / (1 - gamma)
ON_LOOPS = (
    "On a trajectory it needs no Markov property and no stationary policy. It is checked on sequences that "
    "list a few rewards, and then repeat the last of them for ever."
)

RETURN_BOUND = Result(
    id="return-bound",
    title="Returns are bounded",
    topic="returns",
    source=foundations("2"),
    summary="Bounded rewards give a return that converges absolutely, and every value shares its bound.",
    parts=(
        Claim(
            "return",
            MDP,
            run.for_any_rewards(
                (abs(G(t)) <= largest) & (Sum(k, gamma**k * abs(R(t + k + 1)), over=(0, oo)) <= largest)
            ),
            words="On every trajectory, even with each reward replaced by its size.",
            tight_when="Every reward is R_max.",
            twins=(Twin(largest, numerics.return_bound, (R_max, gamma)),),
        ),
        Claim(
            "values",
            MDP,
            (sup_norm(V) <= largest) & (sup_norm(Q) <= largest) & (sup_norm(M.V_star) <= largest),
            tight_when="Every reward is R_max.",
        ),
    ),
    proof="Bound each reward by R_max, and sum the geometric series. A value is an average of returns.",
    near_misses=(
        Claim(
            "first-reward",
            MDP,
            run.for_any_rewards(abs(G(t)) <= gamma * largest),
            words="The first reward is taken to be discounted too.",
        ),
    ),
    notes=(ON_LOOPS,),
)

i = index("i", Steps)

RETURN_RECURSION = Result(
    id="return-recursion",
    title="The return, one step at a time",
    topic="returns",
    source=foundations("2 and 3"),
    summary="On every trajectory, the return is the next reward plus the discounted return after it.",
    parts=(
        Claim(
            "recursion",
            MDP,
            run.for_any_rewards(Equal(G(t), R(t + 1) + gamma * G(t + 1))),
            twins=(
                Twin(
                    Sum(i, gamma**i * listed_rewards[i]), numerics.discounted_return, (listed_rewards, gamma)
                ),
            ),
        ),
    ),
    proof="Take the first term out of the series, and shift the index of the rest.",
    near_misses=(
        Claim(
            "next-reward",
            MDP,
            run.for_any_rewards(Equal(G(t), R(t) + gamma * G(t + 1))),
            words="The reward that came before the state, in place of the one after it.",
        ),
    ),
    notes=(ON_LOOPS,),
)

cut_off = abs(G(0) - Sum(t, gamma**t * R(t + 1), over=(0, H - 1)))
enough = log(R_max / (epsilon * (1 - gamma))) / (1 - gamma)

EFFECTIVE_HORIZON = Result(
    id="effective-horizon",
    title="The effective horizon",
    topic="returns",
    source=learning_theory("29.2"),
    summary="Rewards beyond about 1/(1 - γ) steps, times a logarithm, hardly change the return.",
    parts=(
        Claim(
            "series",
            MDP,
            Equal(Sum(k, gamma**k, over=(0, oo)), 1 / (1 - gamma)),
            twins=(Twin(1 / (1 - gamma), numerics.effective_horizon, (gamma,)),),
        ),
        Claim(
            "truncation",
            MDP,
            run.for_any_rewards(cut_off <= gamma**H * largest),
            words="What the rewards after the first H add.",
            tight_when="Every reward is R_max.",
            twins=(Twin(gamma**H * largest, numerics.truncation_bound, (R_max, gamma, H)),),
        ),
        Claim(
            "accuracy",
            MDP,
            gamma**H * largest <= epsilon,
            (Assumption("long-horizon", enough <= H, words="H is at least this many steps."),),
        ),
    ),
    proof="Apply return-bound to the tail. Then γ ≤ exp(-(1 - γ)) turns the power into an exponential.",
    notes=(ON_LOOPS,),
    near_misses=(
        Claim(
            "logarithm",
            MDP,
            gamma**H * largest <= epsilon,
            (Assumption("long-horizon", 1 / (1 - gamma) <= H, words="H is at least 1/(1 - γ)."),),
            words="The horizon lacks its logarithm.",
        ),
    ),
)

here = Equal(state(t), s) & Equal(action(t), a)
on_arrival = run.E(R(t + 1), here & Equal(state(t + 1), s_next))
backed_up = Sum(
    (s_next, j), joint_law(P, reward_chances)[s, a, s_next, j] * (reward_values[j] + gamma * V[s_next])
)

MEAN_REWARD = Result(
    id="mean-reward",
    title="Only the mean reward matters",
    topic="returns",
    source=foundations("1"),
    summary="A reward may be random and depend on the next state. Values depend only on its mean r(s, a).",
    parts=(
        Claim(
            "mean",
            MDP,
            Equal(run.E(R(t + 1), here), r[s, a]) & Equal(r[s, a], Sum(s_next, P[s, a, s_next] * on_arrival)),
        ),
        Claim(
            "values",
            MDP,
            ForAll((s, a), Equal(Q[s, a], backed_up)) & ForAll(s, Equal(V[s], Sum(a, pi[s, a] * backed_up))),
            words="The values computed from P and r alone solve the equations of the joint law p.",
        ),
    ),
    proof="Condition on the next state, by the tower property. The return is linear in each reward.",
    near_misses=(
        Claim(
            "first-moment",
            MDP,
            Equal(run.E(R(t + 1) ** 2, here), r[s, a] ** 2),
            words="The second moment is taken to follow from the mean as well.",
        ),
    ),
    notes=("The reward need not be independent of the next state, and its law is free where P is 0.",),
)
