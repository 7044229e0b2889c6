"""A discounted MDP: the values of a policy, its occupancies, and the Bellman operators.

Every symbol takes the model as arguments, so the same one serves a second or an estimated model.
"""

import numerics
from theorems.language import INTEGER, REAL, Finite, Max, Sum, Table, Term, Variable, oo, symbol
from theorems.language.operators import Binding
from theorems.vocabulary.accents import in_model
from theorems.vocabulary.common import Actions, States, a, k, s, s_next

PER_STATE = REAL.over(States)
PER_PAIR = REAL.over(States, Actions)
KERNEL = REAL.over(States, Actions, States)

KERNELS = P, P_tilde, P_hat = (
    Variable("P", KERNEL),
    Variable("P_tilde", KERNEL, r"\tilde{P}"),
    Variable("P_hat", KERNEL, r"\hat{P}"),
)
REWARDS = r, r_tilde, r_hat = (
    Variable("r", PER_PAIR),
    Variable("r_tilde", PER_PAIR, r"\tilde{r}"),
    Variable("r_hat", PER_PAIR, r"\hat{r}"),
)
POLICIES = pi, pi_prime, pi_b, pi_hat = (
    Variable("pi", PER_PAIR, r"\pi"),
    Variable("pi_prime", PER_PAIR, r"\pi'"),
    Variable("pi_b", PER_PAIR, r"\pi_b"),
    Variable("pi_hat", PER_PAIR, r"\hat{\pi}"),
)
# The model after the first step, where that need not be the same.
P_later = Variable("P_later", KERNEL, r"P_{\mathrm{later}}")
r_later = Variable("r_later", PER_PAIR, r"r_{\mathrm{later}}")
t = Variable("t", INTEGER)
rho = Variable("rho_0", PER_STATE, r"\rho_0")
R_max = Variable("R_max", latex=r"R_{\max}")
eps_r = Variable("eps_r", latex=r"\varepsilon_r")
eps_P = Variable("eps_P", latex=r"\varepsilon_P")
eps_opt = Variable("eps_opt", latex=r"\varepsilon_{\mathrm{opt}}")


@symbol("{@1}^{#2}", twin=numerics.policy_transitions, spellings=("{#1}_{#2}",))
def policy_transitions(P: Term, pi: Term) -> Term:
    return Table((s, s_next), Sum(a, pi[s, a] * P[s, a, s_next]))


@symbol("{@1}^{#2}", twin=numerics.policy_rewards, spellings=("{#1}_{#2}",))
def policy_rewards(r: Term, pi: Term) -> Term:
    return Table(s, Sum(a, pi[s, a] * r[s, a]))


def discounted_visits(P: Term, pi: Term, gamma: Term) -> Term:
    return Sum(k, gamma**k * policy_transitions(P, pi) ** k, over=(0, oo))


@symbol(
    in_model("V", "^{#3}"),
    twin=numerics.policy_value,
    domain=lambda P, r, pi, gamma: Finite(discounted_visits(P, pi, gamma)),
    spellings=("V_{#3}", "v_{#3}"),
)
def value(P: Term, r: Term, pi: Term, gamma: Term) -> Term:
    """The expected discounted return. Solving the Bellman equation gives it only where this converges."""
    return discounted_visits(P, pi, gamma) @ policy_rewards(r, pi)


@symbol(in_model("Q", "^{#3}"), twin=numerics.policy_q, spellings=("Q_{#3}", "q_{#3}"))
def q_value(P: Term, r: Term, pi: Term, gamma: Term) -> Term:
    """The expected discounted return when the first action is given: each reward in turn, discounted."""
    later = Sum(
        k, gamma ** (k + 1) * (P @ policy_transitions(P, pi) ** k @ policy_rewards(r, pi)), over=(0, oo)
    )
    return r + later


@symbol(in_model("A", "^{#3}"), twin=numerics.advantage, spellings=("A_{#3}",))
def advantage(P: Term, r: Term, pi: Term, gamma: Term) -> Term:
    return Table((s, a), q_value(P, r, pi, gamma)[s, a] - value(P, r, pi, gamma)[s])


@symbol(in_model("J", r"\left(#3\right)"), twin=numerics.expected_return)
def expected_return(P: Term, r: Term, pi: Term, gamma: Term, rho: Term) -> Term:
    return rho @ value(P, r, pi, gamma)


@symbol(
    in_model("d", "^{#2}"),
    twin=numerics.state_occupancy,
    domain=lambda P, pi, gamma, rho: Finite(discounted_visits(P, pi, gamma)),
    spellings=("d_{#2}",),
)
def state_occupancy(P: Term, pi: Term, gamma: Term, rho: Term) -> Term:
    """The discounted share of time spent in each state."""
    return (1 - gamma) * (rho @ discounted_visits(P, pi, gamma))


@symbol(in_model("d", "^{#2}"), twin=numerics.occupancy, spellings=("d_{#2}",))
def occupancy(P: Term, pi: Term, gamma: Term, rho: Term) -> Term:
    return Table((s, a), state_occupancy(P, pi, gamma, rho)[s] * pi[s, a])


_ON_A_POLICY = in_model(r"\mathcal{T}", "^{#3} @5")
_OPTIMAL = in_model(r"\mathcal{T}", "^{*} @4")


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
