"""Greedy policies, and the optimal policy and values of a discounted MDP."""

from collections.abc import Callable

import numerics
from theorems.language import (
    INTEGER,
    Equal,
    ForAll,
    If,
    Indicator,
    Iterate,
    Max,
    Sum,
    Table,
    Term,
    Variable,
    floor,
    oo,
    symbol,
)
from theorems.language.operators import Binding
from theorems.vocabulary.accents import in_model
from theorems.vocabulary.common import A, S, a, a_next, k, s, s_next
from theorems.vocabulary.mdp import PER_PAIR, q_value, value


@symbol(r"\operatorname{greedy}\left(#1\right)", twin=numerics.greedy_policy)
def greedy(Q: Term) -> Term:
    """In each state, the first action with the largest Q."""
    beats_the_earlier = ForAll(a_next, Q[s, a] > Q[s, a_next], where=a_next < a)
    matches_the_later = ForAll(a_next, Q[s, a] >= Q[s, a_next], where=a_next > a)
    return Table((s, a), Indicator(beats_the_earlier & matches_the_later))


def _contracts(P: Term, r: Term, gamma: Term) -> Term:
    """Where this holds, one policy is best in every state at once, and improvement finds it."""
    return (gamma >= 0) & (P >= 0) & ForAll((s, a), gamma * Sum(s_next, P[s, a, s_next]) < 1)


@symbol(in_model(r"\pi", "^{*}"), twin=numerics.optimal_policy, domain=_contracts, spellings=(r"\pi_*",))
def optimal_policy(P: Term, r: Term, gamma: Term) -> Term:
    """The policy that no greedy step changes."""
    policy = Variable("pi", PER_PAIR, r"\pi")
    return Iterate(policy, k, greedy(r), oo, greedy(q_value(P, r, policy, gamma)))


@symbol(in_model("V", "^{*}"), twin=numerics.optimal_value, spellings=("V_*", "v_*"))
def optimal_value(P: Term, r: Term, gamma: Term) -> Term:
    return value(P, r, optimal_policy(P, r, gamma), gamma)


@symbol(in_model("Q", "^{*}"), twin=numerics.optimal_q, spellings=("Q_*", "q_*"))
def optimal_q(P: Term, r: Term, gamma: Term) -> Term:
    return q_value(P, r, optimal_policy(P, r, gamma), gamma)


@symbol(r"\pi_{#1}")
def numbered_policy(j: Term) -> Term:
    """The deterministic policy whose actions are the digits of j, written in base A."""
    digit = floor(j / A**s) - A * floor(j / A ** (s + 1))
    return Table((s, a), If(Equal(a, digit), 1, 0))


@symbol("{@1}^{#2} - 1", binding=Binding.SUM)
def largest_number(base: Term, digits: Term) -> Term:
    return floor(base**digits) - 1


def max_over_deterministic(of: Callable[[Term], Term]) -> Term:
    """The largest value of `of(π)` among the A^S deterministic policies."""
    j = Variable("j", INTEGER)
    return Max(j, of(numbered_policy(j)), over=(0, largest_number(A, S)))
