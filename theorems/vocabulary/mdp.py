"""A discounted MDP: its values and its Bellman operators.

Every symbol takes the model as arguments, so the same one serves a second or an estimated model.
"""

import re
from collections.abc import Callable

import numerics
from theorems.language import REAL, Finite, Max, Sum, Table, Term, Variable, latex, oo, symbol
from theorems.language.operators import Binding
from theorems.vocabulary.common import Actions, States, a, gamma, k, s, s_next

PER_STATE = REAL.over(States)
PER_PAIR = REAL.over(States, Actions)
KERNEL = REAL.over(States, Actions, States)

P, P_tilde = Variable("P", KERNEL), Variable("P_tilde", KERNEL, r"\tilde{P}")
r, r_tilde = Variable("r", PER_PAIR), Variable("r_tilde", PER_PAIR, r"\tilde{r}")
pi, pi_prime = Variable("pi", PER_PAIR, r"\pi"), Variable("pi_prime", PER_PAIR, r"\pi'")
R_max = Variable("R_max", latex=r"R_{\max}")
eps_r = Variable("eps_r", latex=r"\varepsilon_r")


def _in_model(letter: str, rest: str) -> Callable[..., str]:
    """A notation whose letter takes the model's tilde or hat, and names a discount other than γ."""

    def notation(*args: Term) -> str:
        model = "".join(latex(arg) for arg in args[:2])
        accent = re.search(r"\\(tilde|hat)\{[Pr]\}", model)
        discounts = [arg for arg in args if not arg.type.axes and arg != gamma]
        script = "".join(f"_{{{latex(discount)}}}" for discount in discounts)
        return (f"{accent[0][:-3]}{{{letter}}}" if accent else letter) + script + rest

    return notation


@symbol("{@1}^{#2}", twin=numerics.policy_transitions, spellings=("{#1}_{#2}",))
def policy_transitions(P: Term, pi: Term) -> Term:
    return Table((s, s_next), Sum(a, pi[s, a] * P[s, a, s_next]))


@symbol("{@1}^{#2}", twin=numerics.policy_rewards, spellings=("{#1}_{#2}",))
def policy_rewards(r: Term, pi: Term) -> Term:
    return Table(s, Sum(a, pi[s, a] * r[s, a]))


def discounted_visits(P: Term, pi: Term, gamma: Term) -> Term:
    return Sum(k, gamma**k * policy_transitions(P, pi) ** k, over=(0, oo))


@symbol(
    _in_model("V", "^{#3}"),
    twin=numerics.policy_value,
    domain=lambda P, r, pi, gamma: Finite(discounted_visits(P, pi, gamma)),
    spellings=("V_{#3}", "v_{#3}"),
)
def value(P: Term, r: Term, pi: Term, gamma: Term) -> Term:
    """The expected discounted return. Solving the Bellman equation gives it only where this converges."""
    return discounted_visits(P, pi, gamma) @ policy_rewards(r, pi)


_ON_A_POLICY = _in_model(r"\mathcal{T}", "^{#3} @5")
_OPTIMAL = _in_model(r"\mathcal{T}", "^{*} @4")


@symbol(_ON_A_POLICY, twin=numerics.bellman_policy, binding=Binding.PRODUCT)
def bellman_policy(P: Term, r: Term, pi: Term, gamma: Term, V: Term) -> Term:
    return policy_rewards(r, pi) + gamma * (policy_transitions(P, pi) @ V)


@symbol(_OPTIMAL, twin=numerics.bellman_optimal, binding=Binding.PRODUCT)
def bellman_optimal(P: Term, r: Term, gamma: Term, V: Term) -> Term:
    return Table(s, Max(a, r[s, a] + gamma * (P @ V)[s, a]))


@symbol(_ON_A_POLICY, twin=numerics.bellman_policy_q, binding=Binding.PRODUCT)
def bellman_policy_q(P: Term, r: Term, pi: Term, gamma: Term, Q: Term) -> Term:
    return r + gamma * (P @ Table(s, Sum(a, pi[s, a] * Q[s, a])))


@symbol(_OPTIMAL, twin=numerics.bellman_optimal_q, binding=Binding.PRODUCT)
def bellman_optimal_q(P: Term, r: Term, gamma: Term, Q: Term) -> Term:
    return r + gamma * (P @ Table(s, Max(a, Q[s, a])))
