"""Planning in an estimated model."""

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Result, learning_theory
from theorems.language import Equal, Iff, Pr, Term, ceiling, larger, log, sqrt
from theorems.settings import ALGEBRA, GENERATIVE, MDP
from theorems.vocabulary import samples
from theorems.vocabulary.common import A, S, delta, epsilon, gamma, n
from theorems.vocabulary.mdp import eps_opt, pi, pi_hat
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

sampled = samples.M_hat
confidence = log(2 * S * A / delta)
value_error = sqrt(confidence / (2 * n)) / (1 - gamma) ** 2


def _by_one_step(V: Term, V_hat: Term, gap: Term) -> tuple[Term, ...]:
    error = sup_norm(gap)
    one_step = sup_norm(M.r - sampled.r + gamma * ((M.P - sampled.P) @ V))
    is_large = one_step > sqrt(confidence / (2 * n)) / (1 - gamma)
    return (
        Pr(is_large) <= delta,
        abs(V - V_hat) <= one_step / (1 - gamma),
        abs(sampled.P @ (V - V_hat)) <= one_step / (1 - gamma),
        abs(gap) <= one_step / (1 - gamma),
        error <= one_step / (1 - gamma),
        Pr(error > value_error) <= Pr(is_large),
    )


PLUG_IN_VALUE_ERROR = Result(
    id="plug-in-value-error",
    title="Error of the plug-in values",
    topic="plug-in",
    source=learning_theory("29.12"),
    summary="With n samples at every pair, the estimated action values are off by about 1/((1 - γ)² √n).",
    parts=(
        Claim(
            "optimal",
            GENERATIVE,
            Pr(sup_norm(M.Q_star - sampled.Q_star) > value_error) <= delta,
            steps=_by_one_step(M.V_star, sampled.V_star, M.Q_star - sampled.Q_star),
            tight_when="In n, but not in 1 - γ.",
            twins=(Twin(value_error, numerics.plug_in_value_bound, (n, delta, gamma, S, A)),),
        ),
        Claim(
            "fixed-policy",
            GENERATIVE,
            Pr(sup_norm(M.Q(pi) - sampled.Q(pi)) > value_error) <= delta,
            steps=_by_one_step(M.V(pi), sampled.V(pi), M.Q(pi) - sampled.Q(pi)),
            words="The same for one policy, chosen before the samples are drawn.",
        ),
    ),
    proof=(
        "By residual-bound, the error is at most the model's one-step error at the true Q, over 1 - γ. "
        "That is the error of a mean of R + γV(S'), which lies in [0, 1/(1 - γ)]: use union-bound."
    ),
    notes=("V^π and J(π) are averages of Q^π, so their errors obey the second bound too.",),
)

policy_error = sqrt(2 * confidence / n) / (1 - gamma) ** 3
for_a_policy = 2 * confidence / ((1 - gamma) ** 6 * epsilon**2)
for_values = confidence / (2 * (1 - gamma) ** 4 * epsilon**2)

SAMPLE_COMPLEXITY = Result(
    id="sample-complexity",
    title="Sample complexity with a simulator",
    topic="plug-in",
    source=learning_theory("29.10"),
    summary="2 log(2SA/δ)/((1 - γ)⁶ ε²) samples at every pair make the plug-in policy ε-optimal.",
    parts=(
        Claim(
            "policy",
            GENERATIVE,
            Pr(sup_norm(M.V_star - M.V(sampled.pi_star)) > epsilon) <= delta,
            (Assumption("enough-samples", policy_error <= epsilon, words="n is large enough for this ε."),),
        ),
        Claim(
            "sample-sizes",
            ALGEBRA,
            Iff(policy_error <= epsilon, n >= for_a_policy) & Iff(value_error <= epsilon, n >= for_values),
            words="The power of 1/(1 - γ) is 6 for a good policy, and 4 for Q* alone (plug-in-value-error).",
            twins=(
                Twin(ceiling(for_a_policy), numerics.policy_sample_size, (epsilon, delta, gamma, S, A)),
                Twin(ceiling(for_values), numerics.value_sample_size, (epsilon, delta, gamma, S, A)),
            ),
        ),
    ),
    proof="By greedy-loss, the policy loses at most 2/(1 - γ) times the bound of plug-in-value-error.",
    notes=(
        "A finer argument brings the power down to 3. It is not checked.",
        "Stopping early breaks the bound only by breaking enough-samples. A count that the data choose does "
        "no harm if it is always large enough, since Hoeffding's bound at n covers all later means at once.",
    ),
)
