"""Planning in an estimated model."""

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, learning_theory
from theorems.language import Equal, Term, larger
from theorems.settings import MDP
from theorems.vocabulary.mdp import eps_opt, pi_hat
from theorems.vocabulary.model import M, M_hat
from theorems.vocabulary.norms import sup_norm
from theorems.vocabulary.optimal import max_over_deterministic

loss = M.V_star - M.V(pi_hat)
planning_error = M_hat.V_star - M_hat.V(pi_hat)
same_spaces = Assumption("same-spaces", words="Both models have the same states and actions.", in_types=True)

PLUG_IN_DECOMPOSITION = Result(
    id="plug-in-decomposition",
    title="Plug-in error decomposition",
    topic="plug-in",
    source=learning_theory("29.12"),
    summary="A policy's loss is two errors of the model, and one of the planner.",
    parts=(
        Claim(
            "identity",
            MDP,
            Equal(loss, (M.V_star - M_hat.V_star) + planning_error + (M_hat.V(pi_hat) - M.V(pi_hat))),
            (same_spaces,),
        ),
        Claim("planning-error", MDP, planning_error >= 0, words="The other two terms can have either sign."),
    ),
    proof="The inner terms cancel.",
    notes=("The chapter calls this equation informal. It is an exact identity.",),
)


def _model_error(pi: Term) -> Term:
    return sup_norm(M.V(pi) - M_hat.V(pi))


good_planner = Assumption(
    "planner-accuracy",
    sup_norm(planning_error) <= eps_opt,
    words="In the model, the policy is nearly optimal.",
)
worst_error = larger(max_over_deterministic(_model_error), _model_error(pi_hat))

PLUG_IN_LOSS = Result(
    id="plug-in-loss",
    title="Loss of the plug-in policy",
    topic="plug-in",
    source=learning_theory("29.12"),
    summary="A policy planned in the model loses at most twice the model's error, plus the planner's.",
    parts=(
        Claim(
            "bound",
            MDP,
            sup_norm(loss) <= 2 * worst_error + eps_opt,
            (good_planner,),
            words="The maximum is over the deterministic policies and π̂, so it holds over all policies too.",
            tight_when="The model shows two actions as tied, halfway between their true rewards.",
            twins=(Twin(2 * worst_error + eps_opt, numerics.plug_in_loss_bound, (worst_error, eps_opt)),),
        ),
    ),
    proof="Bound each term of plug-in-decomposition, the first by optimal-value-perturbation.",
    near_misses=(
        Claim(
            "all-policies",
            MDP,
            sup_norm(loss) <= 2 * _model_error(pi_hat) + eps_opt,
            (good_planner,),
            words="The model error is measured at the chosen policy alone.",
        ),
    ),
)
