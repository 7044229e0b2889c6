"""Values represented by features."""

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, learning_theory
from theorems.language import (
    REAL,
    Equal,
    IndexSet,
    Table,
    Term,
    Variable,
    index,
    inverse,
    sqrt,
    symbol,
    transpose,
)
from theorems.optimality import U, W, is_fixed_point
from theorems.settings import MDP
from theorems.settings.common import distributions
from theorems.vocabulary.common import States, gamma, s
from theorems.vocabulary.mdp import PER_STATE, pi
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import invertible, weighted_square

Features = IndexSet("features", "d", first=1)
Phi, nu = Variable("Phi", REAL.over(States, Features), r"\Phi"), Variable("nu", PER_STATE, r"\nu")
WITH_WEIGHTS = MDP.extended(*distributions("weights", "state", nu))


@symbol(r"\Pi")
def projection(Phi: Term, nu: Term) -> Term:
    """Onto the span of the features, in the norm that ν weights."""
    j = index("j", Features)
    weighted = Table((j, s), Phi[s, j] * nu[s])
    return Phi @ inverse(weighted @ Phi) @ weighted


Pi, V = projection(Phi, nu), M.V(pi)
on_policy_features = (
    Assumption("on-policy", Equal(nu, nu @ M.P_(pi)), words="The weights are the policy's stationary law."),
    Assumption("positive-weights", nu > 0, words="Every state has a positive weight."),
    Assumption("full-rank", invertible(transpose(Phi) @ Phi), words="The features are linearly independent."),
)
best_error = weighted_square(Pi @ V - V, nu)
td_bound = sqrt(best_error / (1 - gamma**2))

LINEAR_TD = Result(
    id="linear-td",
    title="Linear TD on-policy",
    topic="approximation",
    source=learning_theory("29.14", follows=True),
    summary="With on-policy weights, the projected Bellman update contracts, to a point near the best fit.",
    parts=(
        Claim(
            "contraction",
            WITH_WEIGHTS,
            weighted_square(Pi @ M.T(pi, U) - Pi @ M.T(pi, W), nu) <= gamma**2 * weighted_square(U - W, nu),
            on_policy_features,
            words="Π projects onto the features Φ, in the norm that ν weights.",
            tight_when="The constants are among the features.",
            twins=(Twin(Pi, numerics.projection, (Phi, nu)),),
        ),
        Claim(
            "fixed-point",
            WITH_WEIGHTS,
            weighted_square(U - V, nu) <= best_error / (1 - gamma**2),
            (*on_policy_features, is_fixed_point(U, Pi @ M.T(pi, U))),
            twins=(Twin(td_bound, numerics.linear_td_bound, (sqrt(best_error), gamma)),),
        ),
    ),
    proof="Neither P^π (by Jensen) nor Π stretches the stationary law's norm. Then use Pythagoras.",
)
