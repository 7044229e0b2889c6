"""Values and Bellman equations."""

import numerics
from theorems.claim import Claim, Twin
from theorems.entry import Result, foundations, learning_theory
from theorems.language import INTEGER, Equal, ForAll, Sum, Table, Term, Variable, inverse, oo, transpose
from theorems.optimality import U, is_fixed_point
from theorems.settings import MDP
from theorems.trajectories import Process, action, reward, state, t
from theorems.vocabulary.common import a, a_next, gamma, k, n, s, s_next
from theorems.vocabulary.mdp import P, pi, pi_prime, r, rho
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import identity, induced_l1_norm, invertible, sup_norm

I = identity()  # noqa: E741 (the textbook's name)
V, Q, P_pi, r_pi = M.V(pi), M.Q(pi), M.P_(pi), M.r_(pi)
resolvent = inverse(I - gamma * P_pi)
horizon = 1 / (1 - gamma)
run = Process(P, r, pi)

averaged_q = Sum(a, pi[s, a] * Q[s, a])

VALUE_FROM_Q = Result(
    id="value-from-q",
    title="Values from action values",
    topic="bellman",
    source=foundations("2 and 3"),
    summary="A state's value is the policy's average of its action values, and J averages over the start.",
    parts=(
        Claim(
            "average",
            MDP,
            ForAll(s, Equal(V[s], averaged_q)),
            twins=(Twin(Table(s, averaged_q), numerics.value_from_q, (pi, Q)),),
        ),
        Claim(
            "objective",
            MDP,
            Equal(run.E(Sum(t, gamma**t * reward(t + 1), over=(0, oo))), M.J(pi))
            & Equal(M.J(pi), Sum(s, rho[s] * averaged_q)),
        ),
    ),
    proof="Condition on the first action, and then on the first state.",
    near_misses=(
        Claim(
            "same-policy",
            MDP,
            ForAll(s, Equal(V[s], Sum(a, pi_prime[s, a] * Q[s, a]))),
            words="The weights come from another policy.",
        ),
    ),
)

one_step = r[s, a] + gamma * Sum(s_next, P[s, a, s_next] * V[s_next])

Q_FROM_VALUE = Result(
    id="q-from-value",
    title="Action values from values",
    topic="bellman",
    source=foundations("3"),
    summary="An action is worth its reward, plus the discounted value of where it leads.",
    parts=(
        Claim(
            "one-step",
            MDP,
            ForAll((s, a), Equal(Q[s, a], one_step)),
            twins=(Twin(Table((s, a), one_step), numerics.q_from_value, (P, r, gamma, V)),),
        ),
    ),
    proof="Split off the first reward. Given the next state, the rest is a fresh start from there.",
)

next_q = Sum((s_next, a_next), P[s, a, s_next] * pi[s_next, a_next] * Q[s_next, a_next])

BELLMAN_EXPECTATION = Result(
    id="bellman-expectation",
    title="Bellman expectation equations",
    topic="bellman",
    source=foundations("3"),
    summary="The values of a policy are a fixed point of its Bellman operator.",
    parts=(
        Claim("values", MDP, Equal(V, r_pi + gamma * (P_pi @ V)) & Equal(V, M.T(pi, V))),
        Claim("action-values", MDP, ForAll((s, a), Equal(Q[s, a], r[s, a] + gamma * next_q))),
    ),
    proof="Substitute value-from-q and q-from-value into each other.",
    notes=(
        "Section 29.6 of the learning-theory chapter calls this equation not the right way to compare two "
        "models. As an equation it is exact.",
    ),
)

term = gamma**k * P_pi**k
remainder = gamma**n / (1 - gamma)
m = Variable("m", INTEGER)


def _left_after(terms: Term) -> Term:
    return resolvent - Sum(k, term, over=(0, terms - 1))


NEUMANN_SERIES = Result(
    id="neumann-series",
    title="Neumann series",
    topic="bellman",
    source=foundations("3"),
    summary="The matrix in the Bellman equation can be inverted, by a geometric series.",
    parts=(
        Claim("invertible", MDP, invertible(I - gamma * P_pi)),
        Claim(
            "series",
            MDP,
            Equal(resolvent, Sum(k, term, over=(0, oo))),
            twins=(Twin(resolvent, numerics.resolvent, (P, pi, gamma)),),
        ),
        Claim(
            "remainder",
            MDP,
            Equal(sup_norm(_left_after(n)), remainder),
            words="What is left after n terms.",
            twins=(Twin(remainder, numerics.neumann_remainder, (gamma, n)),),
            steps=(
                ForAll(m, Equal(_left_after(m), gamma**m * (resolvent @ P_pi**m)), over=(0, n)),
                _left_after(n) >= 0,
                ForAll(s, Equal(Sum(s_next, _left_after(n)[s, s_next]), remainder)),
            ),
        ),
    ),
    proof="Times I - γP^π, the first n terms telescope to I - (γP^π)^n, and that power has norm γ^n.",
)

RESOLVENT_NORM = Result(
    id="resolvent-norm",
    title="Norm of the resolvent",
    topic="bellman",
    source=learning_theory("29.6"),
    summary="Solving the Bellman equation magnifies a vector by at most the effective horizon 1/(1 - γ).",
    parts=(
        Claim("transitions", MDP, Equal(sup_norm(P_pi), 1)),
        Claim(
            "bound",
            MDP,
            sup_norm(resolvent) <= horizon,
            tight_when="Always: it is an equality.",
            twins=(Twin(horizon, numerics.effective_horizon, (gamma,)),),
        ),
        Claim("nonnegative", MDP, resolvent >= 0, words="No entry of the inverse is negative."),
    ),
    proof="Each term of the Neumann series is nonnegative, and its rows sum to γ^k.",
    near_misses=(
        Claim(
            "sup-norm",
            MDP,
            induced_l1_norm(resolvent) <= horizon,
            words="The largest column sum in place of the largest row sum.",
        ),
    ),
)

POLICY_EVALUATION = Result(
    id="policy-evaluation",
    title="Policy evaluation",
    topic="bellman",
    source=foundations("3"),
    summary="One linear solve gives a policy's values. With an estimated model, it is the plug-in estimate.",
    parts=(
        Claim("solve", MDP, Equal(V, resolvent @ r_pi)),
        Claim(
            "unique",
            MDP,
            Equal(U, V),
            (is_fixed_point(U, M.T(pi, U)),),
            words="The Bellman operator has no other fixed point.",
        ),
        Claim(
            "rewards",
            MDP,
            Equal(run.E(reward(k + 1), Equal(state(0), s)), (P_pi**k @ r_pi)[s]),
            words="Each term of the Neumann series is one step's mean reward.",
        ),
    ),
    proof="Rearrange bellman-expectation, and invert by neumann-series.",
    notes=(
        "It holds in every model, so in an estimated one too. That model has a row only where a pair has "
        "been sampled at least once.",
    ),
)

ADVANTAGE_MEAN_ZERO = Result(
    id="advantage-mean-zero",
    title="Advantages average to zero",
    topic="bellman",
    source=foundations("3"),
    summary="Under the policy itself, the advantage Q - V has mean zero in every state.",
    parts=(Claim("mean", MDP, ForAll(s, Equal(Sum(a, pi[s, a] * M.A(pi)[s, a]), 0))),),
    proof="This is value-from-q, with V moved to the other side.",
    near_misses=(
        Claim(
            "same-policy",
            MDP,
            ForAll(s, Equal(Sum(a, pi_prime[s, a] * M.A(pi)[s, a]), 0)),
            words="The weights come from another policy.",
        ),
    ),
)

d, d_states = M.d(pi), M.d_states(pi)
mean_reward = Sum((s, a), d[s, a] * r[s, a])


def share_of_time(event: Term) -> Term:
    return (1 - gamma) * Sum(t, gamma**t * run.Pr(event), over=(0, oo))


OCCUPANCY = Result(
    id="occupancy",
    title="Discounted occupancy",
    topic="bellman",
    source=foundations("6"),
    summary="The discounted share of time in each state is a distribution, and it determines the return.",
    parts=(
        Claim(
            "visits",
            MDP,
            Equal(d_states[s], share_of_time(Equal(state(t), s)))
            & Equal(d_states[s] * pi[s, a], share_of_time(Equal(state(t), s) & Equal(action(t), a))),
        ),
        Claim("distribution", MDP, (d >= 0) & Equal(Sum((s, a), d[s, a]), 1)),
        Claim("flow", MDP, Equal(d_states, (1 - gamma) * rho + gamma * (transpose(P_pi) @ d_states))),
        Claim("return", MDP, Equal(M.J(pi), horizon * mean_reward)),
    ),
    proof="Transpose neumann-series, and apply it to the start distribution.",
    near_misses=(
        Claim(
            "normalised",
            MDP,
            Equal(M.J(pi), horizon * Sum((s, a), (d[s, a] / (1 - gamma)) * r[s, a])),
            words="The occupancy lacks its factor 1 - γ.",
        ),
    ),
)

gain = horizon * Sum((s, a), M.d(pi_prime)[s, a] * M.A(pi)[s, a])

PERFORMANCE_DIFFERENCE = Result(
    id="performance-difference",
    title="Performance difference",
    topic="bellman",
    source=foundations("3", follows=True),
    summary="A new policy gains the old policy's advantages, in the states that the new one visits.",
    parts=(
        Claim(
            "identity",
            MDP,
            Equal(M.J(pi_prime) - M.J(pi), gain),
            twins=(Twin(gain, numerics.performance_difference, (P, r, pi_prime, pi, gamma, rho)),),
        ),
    ),
    proof="V^π' - V^π is the new policy's resolvent times T^π' V^π - V^π. Average that over the start.",
    near_misses=(
        Claim(
            "new-occupancy",
            MDP,
            Equal(
                M.J(pi_prime) - M.J(pi), horizon * Sum((s, a), d_states[s] * pi_prime[s, a] * M.A(pi)[s, a])
            ),
            words="The states are those that the old policy visits.",
        ),
    ),
)
