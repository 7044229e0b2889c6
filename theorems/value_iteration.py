"""Value iteration: how fast it converges, when to stop, and what its policy loses."""

from dataclasses import replace
from fractions import Fraction

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, foundations
from theorems.language import (
    REAL,
    Equal,
    ForAll,
    If,
    IndexSet,
    Indicator,
    Iterate,
    Number,
    Sum,
    Table,
    Term,
    Variable,
    symbol,
)
from theorems.optimality import Q, U, is_greedy
from theorems.settings import MDP
from theorems.vocabulary.common import A, K, S, States, a, epsilon, gamma, k, s, s_next
from theorems.vocabulary.mdp import PER_STATE, P, bellman_optimal, pi, r
from theorems.vocabulary.model import M, Model
from theorems.vocabulary.norms import l1_norm, sup_norm

V_0 = Variable("V_0", PER_STATE)
# Update k gives V_{k+1} = T* V_k + e(k).
errors = Variable("e", REAL.over(IndexSet("updates", K.name), States))


@symbol("V_K")
def last_iterate(P: Term, r: Term, gamma: Term, V_0: Term, errors: Term) -> Term:
    return Iterate(U, k, V_0, K, bellman_optimal(P, r, gamma, U) + errors[k])


final_error = sup_norm(last_iterate(P, r, gamma, V_0, errors) - M.V_star)
initial_error = sup_norm(V_0 - M.V_star)
_ITERATES = "V_K is the last of the iterates V_{k+1} = T* V_k + e(k)."

VALUE_ITERATION_RATE = Result(
    id="value-iteration-rate",
    title="Rate of value iteration",
    topic="value-iteration",
    source=foundations("5"),
    summary="From any start, each update shrinks the distance to V* by the factor γ.",
    parts=(
        Claim(
            "rate",
            MDP,
            final_error <= gamma**K * initial_error,
            (Assumption("exact-updates", Equal(errors, 0), words="No update makes an error."),),
            words=_ITERATES,
            tight_when="There is one state and one action.",
            implies="V_K tends to V*",
            twins=(
                Twin(gamma**K * initial_error, numerics.value_iteration_bound, (gamma, K, initial_error)),
            ),
        ),
    ),
    proof="V* is a fixed point, so apply contraction K times.",
)

residual = sup_norm(M.T_star(U) - U)

RESIDUAL_BOUND = Result(
    id="residual-bound",
    title="Bellman residual bound",
    topic="value-iteration",
    source=foundations("5"),
    summary="How much one update moves U tells how far U is from V*. That gives a rule for stopping.",
    parts=(
        Claim(
            "before",
            MDP,
            sup_norm(U - M.V_star) <= residual / (1 - gamma),
            tight_when="There is one state and one action.",
            twins=(Twin(residual / (1 - gamma), numerics.residual_bound, (gamma, residual)),),
        ),
        Claim(
            "after",
            MDP,
            sup_norm(M.T_star(U) - M.V_star) <= gamma * residual / (1 - gamma),
            words="With U = V_k, this bounds the error of V_{k+1}.",
            twins=(Twin(gamma * residual / (1 - gamma), numerics.stopping_bound, (gamma, residual)),),
        ),
    ),
    proof="Go from U to V* by way of T* U, with the triangle inequality, and then use contraction.",
    near_misses=(
        Claim(
            "sup-norm",
            MDP,
            l1_norm(U - M.V_star) <= l1_norm(M.T_star(U) - U) / (1 - gamma),
            words="The 1-norm in place of the sup norm.",
        ),
    ),
)

with_errors = gamma**K * initial_error + epsilon * (1 - gamma**K) / (1 - gamma)

APPROXIMATE_VALUE_ITERATION = Result(
    id="approximate-value-iteration",
    title="Approximate value iteration",
    topic="value-iteration",
    source=foundations("5"),
    summary="Errors of size ε in the updates add up to at most ε/(1 - γ).",
    parts=(
        Claim(
            "bound",
            MDP,
            final_error <= with_errors,
            (Assumption("update-error", abs(errors) <= epsilon, words="No update errs by more than ε."),),
            words=_ITERATES,
            tight_when="Every update errs by ε in the same direction.",
            twins=(Twin(with_errors, numerics.value_iteration_bound, (gamma, K, initial_error, epsilon)),),
        ),
    ),
    proof="Each update shrinks the error by γ and adds at most ε. Sum the geometric series.",
)

loss, v_error, q_error = sup_norm(M.V_star - M.V(pi)), sup_norm(U - M.V_star), sup_norm(Q - M.Q_star)

GREEDY_LOSS = Result(
    id="greedy-loss",
    title="Loss of a greedy policy",
    topic="value-iteration",
    source=foundations("5", follows=True),
    summary="Acting greedily on nearly optimal values is nearly optimal, up to one effective horizon.",
    parts=(
        Claim(
            "values",
            MDP,
            loss <= 2 * gamma / (1 - gamma) * v_error,
            (is_greedy(pi, U),),
            twins=(Twin(2 * gamma / (1 - gamma) * v_error, numerics.greedy_loss_bound, (gamma, v_error)),),
        ),
        Claim(
            "action-values",
            MDP,
            loss <= 2 / (1 - gamma) * q_error,
            (is_greedy(pi, Q),),
            twins=(Twin(2 / (1 - gamma) * q_error, numerics.greedy_q_loss_bound, (gamma, q_error)),),
            steps=(
                ForAll(s, M.V_star[s] - Sum(a, pi[s, a] * M.Q_star[s, a]) <= 2 * q_error),
                M.V_star - M.V(pi) <= 2 / (1 - gamma) * q_error,
            ),
        ),
    ),
    proof="T^π and T* agree on U. Compare each with its own fixed point, by contraction.",
    near_misses=(
        Claim(
            "no-gamma-for-q",
            MDP,
            loss <= 2 * gamma / (1 - gamma) * q_error,
            (is_greedy(pi, Q),),
            words="The bound for action values, with the factor γ of the bound for values.",
        ),
    ),
)

WAIT, MOVE = 0, 1
TWO_BY_TWO = replace(MDP, ranges=(Equal(S, 2), Equal(A, 2)))


@symbol("P")
def wait_or_move() -> Term:
    """Waiting stays, and moving switches state."""
    return Table(
        (s, a, s_next), If(Equal(a, WAIT), Indicator(Equal(s_next, s)), Indicator(~Equal(s_next, s)))
    )


@symbol("r")
def pay_for_waiting() -> Term:
    """Waiting pays 1 in state 0 and 2 in state 1."""
    return Table((s, a), If(Equal(a, WAIT), s + 1, 0))


@symbol(r"\mathrm{wait}")
def always_wait() -> Term:
    return Table((s, a), Indicator(Equal(a, WAIT)))


example = Model(wait_or_move(), pay_for_waiting())
printed = replace(example, gamma=Number(Fraction(9, 10)))

WAIT_MOVE = Result(
    id="wait-move",
    title="Wait or move",
    topic="value-iteration",
    source=foundations("5"),
    summary=(
        "Waiting (action 0) pays 1 in state 0 and 2 in state 1. Moving (action 1) switches state and pays "
        "nothing. A patient agent moves once, and then waits."
    ),
    parts=(
        Claim(
            "values",
            TWO_BY_TWO,
            ForAll(s, Equal(printed.V_star[s], 18 + 2 * s) & Equal(printed.V(always_wait())[s], 10 + 10 * s)),
            words="At γ = 9/10 the optimal values are (18, 20), and always waiting gives (10, 20).",
        ),
        Claim(
            "policy",
            TWO_BY_TWO,
            (example.Q_star[0, MOVE] > example.Q_star[0, WAIT])
            & (example.Q_star[1, WAIT] > example.Q_star[1, MOVE]),
            (
                Assumption(
                    "long-horizon", gamma > Fraction(1, 2), words="The future counts for more than half."
                ),
            ),
        ),
    ),
    proof="These values solve the Bellman optimality equations, whose solution is unique.",
    notes=("The text does not say what moving pays in state 1. Any reward up to 2 gives the same values.",),
)
