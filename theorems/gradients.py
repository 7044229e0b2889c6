"""The policy gradient."""

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, foundations
from theorems.language import Derivative, Equal, Sum, Table, Term, Variable, log, symbol
from theorems.settings import MDP
from theorems.vocabulary.common import a, gamma, s
from theorems.vocabulary.mdp import PER_STATE, P, pi, pi_prime, r, r_tilde, rho
from theorems.vocabulary.model import M, Model

theta, baseline = Variable("theta", latex=r"\theta"), Variable("b", PER_STATE)


@symbol(r"\pi_{#3}")
def tilted(pi: Term, pi_prime: Term, theta: Term) -> Term:
    """A policy that leaves π towards π'. To first order, every smooth family of policies is one of these."""
    return pi + theta * (pi_prime - pi)


pi_theta = tilted(pi, pi_prime, theta)
slope = Derivative(theta, M.J(pi_theta), at=0)
score = Derivative(theta, log(pi_theta[s, a]), at=0)
d, Q = M.d(pi), M.Q(pi)


def _weighted(weight: Term, signal: Term) -> Term:
    return 1 / (1 - gamma) * Sum((s, a), weight * score * signal)


smooth = (
    Assumption("positive-policy", pi > 0, words="Every action has a positive probability."),
    Assumption("differentiable", words="The policy is a smooth function of its parameters.", in_types=True),
)
direct = Table((s, a), M.d_states(pi)[s] * Q[s, a] / (1 - gamma))

POLICY_GRADIENT = Result(
    id="policy-gradient",
    title="Policy gradient",
    topic="learning",
    source=foundations("6"),
    summary="The return's gradient is the score times the action value, averaged over the occupancy.",
    parts=(
        Claim(
            "gradient",
            MDP,
            Equal(slope, _weighted(d[s, a], Q[s, a])),
            smooth,
            words="θ is any one parameter. π_θ = π + θ(π' - π) can leave π in every direction.",
            twins=(Twin(direct, numerics.direct_policy_gradient, (P, r, pi, gamma, rho)),),
        ),
        Claim("baseline", MDP, Equal(slope, _weighted(d[s, a], Q[s, a] - baseline[s])), smooth),
    ),
    proof="Differentiate the Bellman equation, and solve it. A baseline meets scores whose mean is 0.",
    near_misses=(
        Claim(
            "discounted-occupancy",
            MDP,
            Equal(slope, _weighted(rho[s] * pi[s, a], Q[s, a])),
            smooth,
            words="The start distribution in place of the occupancy.",
        ),
        Claim(
            "state-baseline",
            MDP,
            Equal(slope, _weighted(d[s, a], Q[s, a] - r[s, a])),
            smooth,
            words="A baseline that depends on the action: here, the reward.",
        ),
        Claim(
            "fixed-model",
            MDP,
            Equal(
                Derivative(theta, Model(P, r + theta * r_tilde).J(pi_theta), at=0),
                _weighted(d[s, a], Q[s, a]),
            ),
            smooth,
            words="The rewards depend on θ too.",
        ),
    ),
)
