"""How far an error in the model moves the values."""

from dataclasses import replace

import numerics
from theorems.bellman import resolvent
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Pitfall, Result, learning_theory
from theorems.language import Equal, ForAll, Term, Variable
from theorems.settings import MDP
from theorems.vocabulary.common import a, gamma, s
from theorems.vocabulary.mdp import P, P_tilde, R_max, eps_P, eps_r, pi, pi_prime, r, r_tilde
from theorems.vocabulary.model import M, M_tilde
from theorems.vocabulary.norms import l1_norm, sup_norm
from theorems.vocabulary.optimal import max_over_deterministic

V, V_tilde = M.V(pi), M_tilde.V(pi)
error = sup_norm(V - V_tilde)

same_transitions = Assumption("same-transitions", Equal(P_tilde, P), words="The transitions are the same.")
close_rewards = Assumption(
    "reward-error", sup_norm(r - r_tilde) <= eps_r, words="No reward is off by more than ε_r."
)
close_rows = Assumption(
    "transition-error",
    ForAll((s, a), l1_norm((P - P_tilde)[s, a]) <= eps_P),
    words="No row of transition probabilities is off by more than ε_P in all.",
)
close_entries = Assumption(
    "transition-error", abs(P - P_tilde) <= eps_P, words="No single probability is off by more than ε_P."
)

gamma_tilde = Variable("gamma_tilde", latex=r"\tilde{\gamma}")
second_discount = Assumption("second-discount", gamma_tilde >= 0, gamma_tilde < 1)


def _mismatches(claim: Claim) -> tuple[Claim, ...]:
    """The claim, when the second model has a policy or a discount of its own."""

    def with_value(other: Term, name: str, words: str, *more: Assumption) -> Claim:
        left, right = claim.conclusion.args
        conclusion = claim.conclusion.func(left.substitute({V_tilde: other}), right)
        return Claim(name, MDP, conclusion, (*claim.assumptions, *more), words=words)

    rediscounted = replace(M_tilde, gamma=gamma_tilde)
    return (
        with_value(M_tilde.V(pi_prime), "same-policy", "Another policy in the second model."),
        with_value(
            rediscounted.V(pi), "same-discount", "Another discount in the second model.", second_discount
        ),
    )


reward_gap = M.r_(pi) - M_tilde.r_(pi)
difference = resolvent @ (reward_gap + gamma * ((M.P_(pi) - M_tilde.P_(pi)) @ V_tilde))
any_models = Claim(
    "general",
    MDP,
    Equal(V - V_tilde, difference),
    twins=(Twin(difference, numerics.value_difference, (P, r, P_tilde, r_tilde, pi, gamma)),),
)

VALUE_DIFFERENCE = Result(
    id="value-difference",
    title="Value difference",
    topic="perturbation",
    source=learning_theory("29.6"),
    summary="Two models' values differ by the one-step errors, accumulated along the first model's paths.",
    parts=(
        any_models,
        Claim("rewards-only", MDP, Equal(V - V_tilde, resolvent @ reward_gap), (same_transitions,)),
    ),
    proof="Subtract the two Bellman equations, and invert by neumann-series.",
    near_misses=_mismatches(any_models),
)

reward_bound = eps_r / (1 - gamma)
rewards_only = Claim(
    "bound",
    MDP,
    error <= reward_bound,
    (same_transitions, close_rewards),
    tight_when="Every reward is shifted by ε_r in the same direction.",
    twins=(Twin(reward_bound, numerics.reward_perturbation_bound, (eps_r, gamma)),),
)

REWARD_PERTURBATION = Result(
    id="reward-perturbation",
    title="Reward perturbation",
    topic="perturbation",
    source=learning_theory("29.6"),
    summary="An error in the rewards grows by at most the effective horizon on its way to the values.",
    parts=(rewards_only,),
    proof="Take norms in value-difference, and use resolvent-norm.",
    near_misses=_mismatches(rewards_only),
)

simulation_bound = reward_bound + gamma * R_max * eps_P / (1 - gamma) ** 2
simulation = Claim(
    "bound",
    MDP,
    error <= simulation_bound,
    (close_rewards, close_rows),
    tight_when="In the limit of a small leak from a state that pays R_max to one that pays -R_max.",
    twins=(Twin(simulation_bound, numerics.simulation_bound, (eps_r, eps_P, gamma, R_max)),),
)
entry_by_entry = Claim(
    "row-l1",
    MDP,
    simulation.conclusion,
    (close_rewards, close_entries),
    words="ε_P bounds each probability's error, and not their sum over a row.",
)

SIMULATION_LEMMA = Result(
    id="simulation-lemma",
    title="Simulation lemma",
    topic="perturbation",
    source=learning_theory("29.6"),
    summary="An error in the transitions costs two effective horizons: it lasts, and it recurs.",
    parts=(simulation,),
    proof="Take norms in value-difference. A row's error times Ṽ is at most ε_P R_max/(1 - γ).",
    near_misses=(entry_by_entry, *_mismatches(simulation)),
    notes=(
        "The listing of section 29.6.1 does not show the square: its chains mix, so its error grows like "
        "1/(1 - γ). The square needs a slow leak, with ε_P far below 1 - γ. The error never passes "
        "2 R_max/(1 - γ).",
    ),
)

COORDINATEWISE_SIMULATION = Pitfall(
    id="coordinatewise-simulation",
    title="The simulation lemma with a coordinatewise error",
    topic="perturbation",
    source=learning_theory("29.6"),
    summary="Section 29.5 bounds each transition probability's error. The lemma needs another ε_P.",
    claim=entry_by_entry,
    repair="Let ε_P bound each row's error in the 1-norm, which can be up to S times as large.",
    repaired_by=SIMULATION_LEMMA.id,
)

in_unit_range = Assumption(
    "unit-range", r >= 0, r <= 1, r_tilde >= 0, r_tilde <= 1, words="Every reward lies in [0, 1]."
)
small_errors = Assumption(
    "small-errors", eps_r <= 1, eps_P <= 2, words="No error bound is larger than can occur."
)
coupled = 1 / (1 - gamma) - (1 - eps_r) / (1 - gamma * (1 - eps_P / 2))
linearised = reward_bound + gamma * eps_P / (2 * (1 - gamma) ** 2)
tight = Claim(
    "coupled",
    MDP,
    error <= coupled,
    (close_rewards, close_rows, in_unit_range, small_errors),
    without=("bounded",),
    tight_when="The second model leaks from a state that pays 1 to one that pays 0.",
    twins=(Twin(coupled, numerics.tight_simulation_bound, (eps_r, eps_P, gamma)),),
)

SIMULATION_LEMMA_TIGHT = Result(
    id="simulation-lemma-tight",
    title="Tight simulation lemma",
    topic="perturbation",
    source=learning_theory("29.6", follows=True),
    summary="For rewards in [0, 1], the simulation lemma has a sharp form that never passes 1/(1 - γ).",
    parts=(
        tight,
        Claim(
            "linearised",
            MDP,
            coupled <= linearised,
            (small_errors,),
            twins=(Twin(linearised, numerics.unit_simulation_bound, (eps_r, eps_P, gamma)),),
        ),
    ),
    proof="Couple the two chains. They agree for t steps with probability at least (1 - ε_P/2)^t.",
    near_misses=(
        replace(
            tight,
            name="row-l1",
            assumptions=(close_rewards, close_entries, in_unit_range, small_errors),
            words=entry_by_entry.words,
        ),
        *_mismatches(tight),
    ),
)

optimal_error = sup_norm(M.V_star - M_tilde.V_star)

OPTIMAL_VALUE_PERTURBATION = Result(
    id="optimal-value-perturbation",
    title="Perturbation of the optimal value",
    topic="perturbation",
    source=learning_theory("29.12"),
    summary="Optimal values move no further than some policy's values do, so the same bounds hold for them.",
    parts=(
        Claim(
            "policies",
            MDP,
            optimal_error <= max_over_deterministic(lambda pi: sup_norm(M.V(pi) - M_tilde.V(pi))),
            words="The maximum is over the deterministic policies, so it holds over all policies too.",
            tight_when="There is one action.",
        ),
        Claim("rewards", MDP, optimal_error <= reward_bound, rewards_only.assumptions),
        Claim("simulation", MDP, optimal_error <= simulation_bound, simulation.assumptions),
        Claim("coupled", MDP, optimal_error <= coupled, tight.assumptions, tight.without),
    ),
    proof="V* is a maximum over policies, so max-inequality applies.",
    near_misses=(
        Claim(
            "all-policies",
            MDP,
            optimal_error <= sup_norm(M.V_star - M_tilde.V(M.pi_star)),
            words="Only the first model's optimal policy is compared.",
        ),
        Claim(
            "same-discount",
            MDP,
            sup_norm(M.V_star - replace(M_tilde, gamma=gamma_tilde).V_star) <= reward_bound,
            (*rewards_only.assumptions, second_discount),
            words="Another discount in the second model.",
        ),
    ),
)
