"""Values and Bellman equations."""

import numerics
from theorems.claim import Claim, Twin
from theorems.entry import Result, foundations
from theorems.language import Equal, Sum, inverse, oo
from theorems.settings import MDP
from theorems.vocabulary.common import gamma, k, n
from theorems.vocabulary.mdp import P, pi, policy_transitions
from theorems.vocabulary.norms import identity, invertible, sup_norm

I = identity()  # noqa: E741 (the textbook's name)
P_pi = policy_transitions(P, pi)
resolvent = inverse(I - gamma * P_pi)
term = gamma**k * P_pi**k
remainder = gamma**n / (1 - gamma)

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
            Equal(sup_norm(resolvent - Sum(k, term, over=(0, n - 1))), remainder),
            words="What is left after n terms.",
            twins=(Twin(remainder, numerics.neumann_remainder, (gamma, n)),),
        ),
    ),
)
