"""Bellman operators, and optimal policies."""

from collections.abc import Callable
from functools import partial

import numerics
from theorems import axioms
from theorems.claim import Assumption, Claim, Twin, by
from theorems.entry import Result, foundations
from theorems.language import REAL, E, Equal, ForAll, Max, Sum, Table, Term, Variable, index
from theorems.settings import EPISODIC, MDP
from theorems.settings.mdp import WITH_A_LEARNER
from theorems.vocabulary import episodic
from theorems.vocabulary.common import A, Actions, H, Rounds, S, T, a, gamma, h, s
from theorems.vocabulary.episodic import (
    optimal_stage_policy,
    optimal_stage_q,
    optimal_stage_value,
    stage_value,
)
from theorems.vocabulary.interaction import RUN
from theorems.vocabulary.mdp import PER_PAIR, PER_STATE, P, pi, pi_prime, r
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import l1_norm, sup_norm
from theorems.vocabulary.optimal import largest_number, max_over_deterministic, numbered_policy

U, W = Variable("U", PER_STATE), Variable("W", PER_STATE)
Q, Q_prime = Variable("Q", PER_PAIR), Variable("Q_prime", PER_PAIR, "Q'")
x, y, c = Variable("x", REAL.over(Actions)), Variable("y", REAL.over(Actions)), Variable("c")
T_pi = partial(M.T, pi)


def is_fixed_point(x: Term, image: Term) -> Assumption:
    return Assumption("fixed-point", Equal(x, image), words=f"The operator leaves {x} as it is.")


def is_greedy(policy: Term, values: Term) -> Assumption:
    return Assumption(
        "greedy", Equal(policy, M.greedy(values)), words="The policy is greedy for these values."
    )


MAX_INEQUALITY = Result(
    id="max-inequality",
    title="Difference of maxima",
    topic="optimality",
    source=foundations("4"),
    summary="Two maxima differ by no more than the largest difference between their entries.",
    parts=(
        Claim("one-sided", MDP, Max(a, x[a]) - Max(a, y[a]) <= Max(a, x[a] - y[a])),
        Claim(
            "absolute",
            MDP,
            abs(Max(a, x[a]) - Max(a, y[a])) <= Max(a, abs(x[a] - y[a])),
            tight_when="x and y differ by a constant.",
            twins=(Twin(Max(a, abs(x[a] - y[a])), numerics.sup_norm, (x - y,)),),
        ),
    ),
    proof="Evaluate y at a maximiser of x. Then swap the two.",
    near_misses=(
        Claim(
            "inner-absolute-value",
            MDP,
            abs(Max(a, x[a]) - Max(a, y[a])) <= abs(Max(a, x[a] - y[a])),
            words="The absolute value is taken after the maximum.",
        ),
    ),
)


def _contracts(name: str, operator: Callable[[Term], Term], x: Term, y: Term) -> Claim:
    bound = gamma * sup_norm(x - y)
    return Claim(
        name,
        MDP,
        sup_norm(operator(x) - operator(y)) <= bound,
        tight_when="The two arguments differ by a constant.",
        twins=(Twin(bound, numerics.contraction_bound, (gamma, sup_norm(x - y))),),
    )


CONTRACTION = Result(
    id="contraction",
    title="Bellman operators contract",
    topic="optimality",
    source=foundations("4"),
    summary="One Bellman update shrinks the largest difference between two value functions by the factor γ.",
    parts=(
        _contracts("optimal-v", M.T_star, U, W),
        _contracts("policy-v", T_pi, U, W),
        _contracts("optimal-q", M.T_star, Q, Q_prime),
        _contracts("policy-q", T_pi, Q, Q_prime),
    ),
    proof="The rewards cancel, by max-inequality. An average of differences is at most the largest.",
    near_misses=(
        Claim(
            "sup-norm",
            MDP,
            l1_norm(M.T_star(U) - M.T_star(W)) <= gamma * l1_norm(U - W),
            words="The 1-norm in place of the sup norm.",
        ),
    ),
    notes=("The inequality itself does not need γ < 1. That is what makes it a contraction.",),
)

ordered = Assumption("ordered", U <= W, words="U is nowhere above W.")

BELLMAN_MONOTONE = Result(
    id="bellman-monotone",
    title="Bellman operators keep order",
    topic="optimality",
    source=foundations("4", follows=True),
    summary="Larger values stay larger after an update, and a constant added to them comes out discounted.",
    parts=(
        Claim(
            "order", MDP, (M.T_star(U) <= M.T_star(W)) & (T_pi(U) <= T_pi(W)), (ordered,), tight_when="U = W."
        ),
        Claim(
            "shift",
            MDP,
            Equal(M.T_star(U + c), M.T_star(U) + gamma * c) & Equal(T_pi(U + c), T_pi(U) + gamma * c),
        ),
    ),
    proof="Averages and maxima keep order, and an average of a constant is that constant.",
)

BELLMAN_OPTIMALITY = Result(
    id="bellman-optimality",
    title="Bellman optimality equations",
    topic="optimality",
    source=foundations("4"),
    summary="The optimality operator has exactly one fixed point, and no policy's values exceed it.",
    parts=(
        Claim("fixed-point", MDP, Equal(M.V_star, M.T_star(M.V_star))),
        Claim(
            "unique",
            MDP,
            Equal(U, W),
            (
                Assumption(
                    "fixed-point",
                    Equal(U, M.T_star(U)),
                    Equal(W, M.T_star(W)),
                    words="Both are fixed points.",
                ),
            ),
        ),
        Claim(
            "best",
            MDP,
            (M.V(pi) <= U) & (M.V(pi) <= M.V_star),
            (is_fixed_point(U, M.T_star(U)),),
            tight_when="The policy is greedy for V*.",
        ),
        Claim(
            "maximum",
            MDP,
            Equal(M.V_star[s], max_over_deterministic(lambda policy: M.V(policy)[s])),
            words="One of the A^S deterministic policies attains it.",
            steps=(
                by(axioms.NUMBERING),
                largest_number(A, S) >= 0,
                Equal(M.V(numbered_policy(axioms.optimal_number)), M.V_star),
                M.V(numbered_policy(axioms.optimal_number))[s]
                <= max_over_deterministic(lambda policy: M.V(policy)[s]),
            ),
        ),
        Claim(
            "action-values",
            MDP,
            Equal(M.Q_star, r + gamma * (P @ M.V_star))
            & ForAll(s, Equal(M.V_star[s], Max(a, M.Q_star[s, a])))
            & Equal(M.Q_star, M.T_star(M.Q_star)),
        ),
    ),
    proof="By contraction, Banach's theorem applies. greedy-optimal and history-dominance do the rest.",
)

GREEDY_OPTIMAL = Result(
    id="greedy-optimal",
    title="Greedy for the fixed point is optimal",
    topic="optimality",
    source=foundations("4"),
    summary="A policy that is greedy for the fixed point of T* attains it, from every state.",
    parts=(
        Claim(
            "attains",
            MDP,
            Equal(T_pi(U), U) & Equal(M.V(pi), U),
            (is_fixed_point(U, M.T_star(U)), is_greedy(pi, U)),
        ),
    ),
    proof="Greediness gives T^π U = T* U = U, and V^π is the only fixed point of T^π.",
    notes=("Ties go to the first action here. Any mixture of the maximisers would do as well.",),
)

step = index("t", Rounds)
collected = Sum(step, gamma ** (step - 1) * RUN.paid[step])
supersolution = Assumption("supersolution", M.T_star(U) <= U, words="A Bellman update does not raise U.")

HISTORY_DOMINANCE = Result(
    id="history-dominance",
    title="Memory and chance do not help",
    topic="optimality",
    source=foundations("4"),
    summary="A vector that T* does not raise bounds what any policy can earn, however it uses the past.",
    parts=(
        Claim(
            "any-policy",
            WITH_A_LEARNER,
            E(collected + gamma**T * U[RUN.reached[T]]) <= U[0],
            (supersolution,),
            words="For T steps from state 0, under any history-dependent, randomised policy. Step t pays "
            "R(t) and leads to S'(t).",
            tight_when="U = V*, and the policy is optimal.",
            implies="U is at least that policy's value, since the last term tends to 0 as T grows",
        ),
        Claim("values", MDP, M.V(pi) <= U, (supersolution,), tight_when="U = V*, and π = π*."),
    ),
    proof="Given the past, a reward plus γ U of the next state has a mean of at most U. Induct on T.",
    near_misses=(
        Claim(
            "all-actions",
            WITH_A_LEARNER,
            E(collected + gamma**T * U[RUN.reached[T]]) <= U[0],
            (Assumption("supersolution", T_pi(U) <= U, words="One policy's update does not raise U."),),
            words="Only one policy's operator is asked not to raise U.",
        ),
    ),
)

improves = Assumption(
    "improving", M.T(pi_prime, M.V(pi)) >= M.V(pi), words="One step of π', and then π, is no worse than π."
)

POLICY_IMPROVEMENT = Result(
    id="policy-improvement",
    title="Policy improvement",
    topic="optimality",
    source=foundations("4", follows=True),
    summary="A policy that is better for one step is better for ever, and a greedy step gains a factor γ.",
    parts=(
        Claim("improves", MDP, M.V(pi_prime) >= M.V(pi), (improves,)),
        Claim(
            "rate",
            MDP,
            sup_norm(M.V_star - M.V(pi_prime)) <= gamma * sup_norm(M.V_star - M.V(pi)),
            (is_greedy(pi_prime, M.V(pi)),),
            steps=(
                M.T(pi_prime, M.V(pi)) >= M.V(pi),
                M.V(pi_prime) >= M.V(pi),
                M.V(pi_prime) >= M.T_star(M.V(pi)),
                M.T_star(M.V_star) - M.T_star(M.V(pi)) <= gamma * sup_norm(M.V_star - M.V(pi)),
                M.V_star - M.V(pi_prime) <= gamma * sup_norm(M.V_star - M.V(pi)),
            ),
        ),
    ),
    proof="Apply T^π' again and again, by bellman-monotone. For the rate, V^π' ≥ T* V^π, and T* contracts.",
)

stages = (episodic.P, episodic.r)
best = optimal_stage_value(*stages, h)
first_stage_rule = Table(h, optimal_stage_policy(*stages)[1])

BACKWARD_INDUCTION = Result(
    id="backward-induction",
    title="Backward induction",
    topic="optimality",
    source=foundations("7"),
    summary="With a finite horizon, acting greedily stage by stage, from the last one back, is optimal.",
    parts=(
        Claim(
            "recursion",
            EPISODIC,
            ForAll((h, s), Equal(best[s], Max(a, optimal_stage_q(*stages, h)[s, a])))
            & Equal(optimal_stage_value(*stages, H + 1), 0),
        ),
        Claim(
            "attained",
            EPISODIC,
            ForAll(h, Equal(stage_value(*stages, optimal_stage_policy(*stages), h), best)),
        ),
        Claim("best", EPISODIC, ForAll(h, stage_value(*stages, episodic.pi, h) <= best)),
        Claim(
            "range",
            EPISODIC,
            ForAll(h, (best <= H - h + 1) & (stage_value(*stages, episodic.pi, h) >= 0)),
            tight_when="Every reward is 1.",
        ),
    ),
    proof="Induct from stage H down: each step is a Bellman update, which keeps order.",
    near_misses=(
        Claim(
            "stage-dependent-policy",
            EPISODIC,
            Equal(stage_value(*stages, first_stage_rule, 1), optimal_stage_value(*stages, 1)),
            words="The first stage's rule is used at every stage.",
        ),
    ),
)
