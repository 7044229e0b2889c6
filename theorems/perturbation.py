"""How far an error in the model moves the values."""

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, learning_theory
from theorems.language import Equal, Variable
from theorems.settings import MDP
from theorems.vocabulary.common import gamma
from theorems.vocabulary.mdp import P, P_tilde, eps_r, pi, pi_prime, r, r_tilde, value
from theorems.vocabulary.norms import sup_norm

gamma_tilde = Variable("gamma_tilde", latex=r"\tilde{\gamma}")
V = value(P, r, pi, gamma)
bound = eps_r / (1 - gamma)

only_rewards_differ = (
    Assumption("same-transitions", Equal(P_tilde, P), words="Both models have the same transitions."),
    Assumption("reward-error", sup_norm(r - r_tilde) <= eps_r, words="No reward is off by more than ε_r."),
)

REWARD_PERTURBATION = Result(
    id="reward-perturbation",
    title="Reward perturbation",
    topic="perturbation",
    source=learning_theory("29.6"),
    summary="An error in the rewards grows by at most the effective horizon on its way to the values.",
    parts=(
        Claim(
            "bound",
            MDP,
            sup_norm(V - value(P_tilde, r_tilde, pi, gamma)) <= bound,
            only_rewards_differ,
            tight_when="Every reward is shifted by ε_r in the same direction.",
            twins=(Twin(bound, numerics.reward_perturbation_bound, (eps_r, gamma)),),
        ),
    ),
    near_misses=(
        Claim(
            "same-policy",
            MDP,
            sup_norm(V - value(P_tilde, r_tilde, pi_prime, gamma)) <= bound,
            only_rewards_differ,
            words="Another policy in the second model.",
        ),
        Claim(
            "same-discount",
            MDP,
            sup_norm(V - value(P_tilde, r_tilde, pi, gamma_tilde)) <= bound,
            (*only_rewards_differ, Assumption("second-discount", gamma_tilde >= 0, gamma_tilde < 1)),
            words="Another discount in the second model.",
        ),
    ),
)
