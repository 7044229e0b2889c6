"""Optimality and value iteration."""

from collections.abc import Callable

import numerics
from theorems.claim import Claim, Twin
from theorems.entry import Result, foundations
from theorems.language import Term, Variable
from theorems.settings import MDP
from theorems.vocabulary import mdp
from theorems.vocabulary.common import gamma
from theorems.vocabulary.mdp import PER_PAIR, PER_STATE, P, pi, r
from theorems.vocabulary.norms import l1_norm, sup_norm

U, W = Variable("U", PER_STATE), Variable("W", PER_STATE)
Q, Q_prime = Variable("Q", PER_PAIR), Variable("Q_prime", PER_PAIR, "Q'")


def _contracts(name: str, operator: Callable[[Term], Term], x: Term, y: Term) -> Claim:
    bound = gamma * sup_norm(x - y)
    return Claim(
        name,
        MDP,
        sup_norm(operator(x) - operator(y)) <= bound,
        tight_when="The two arguments differ by a constant.",
        twins=(Twin(bound, numerics.contraction_bound, (gamma, sup_norm(x - y))),),
    )


def _optimal(V: Term) -> Term:
    return mdp.bellman_optimal(P, r, gamma, V)


CONTRACTION = Result(
    id="contraction",
    title="Bellman operators contract",
    topic="optimality",
    source=foundations("4"),
    summary="One Bellman update shrinks the largest difference between two value functions by the factor γ.",
    parts=(
        _contracts("optimal-v", _optimal, U, W),
        _contracts("policy-v", lambda V: mdp.bellman_policy(P, r, pi, gamma, V), U, W),
        _contracts("optimal-q", lambda Q: mdp.bellman_optimal_q(P, r, gamma, Q), Q, Q_prime),
        _contracts("policy-q", lambda Q: mdp.bellman_policy_q(P, r, pi, gamma, Q), Q, Q_prime),
    ),
    near_misses=(
        Claim(
            "sup-norm",
            MDP,
            l1_norm(_optimal(U) - _optimal(W)) <= gamma * l1_norm(U - W),
            words="The 1-norm in place of the sup norm.",
        ),
    ),
)
