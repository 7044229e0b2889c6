"""Optimism in the face of uncertainty."""

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Pitfall, Result, learning_theory
from theorems.language import Equal, IndexSet, Max, Pr, Table, Term, Variable, index, log, sqrt
from theorems.settings import GENERATIVE, MDP
from theorems.settings.common import distributions
from theorems.vocabulary import samples
from theorems.vocabulary.common import A, Actions, S, States, T, a, delta, gamma, n, s
from theorems.vocabulary.mdp import KERNEL, PER_PAIR, P, P_hat, pi, r, r_hat
from theorems.vocabulary.model import M, Model

Models = IndexSet("models", "M", first=1)
kernels = Variable("P_set", KERNEL.over(Models, States, Actions, States), r"\mathcal{P}")
rewards = Variable("r_set", PER_PAIR.over(Models, States, Actions), r"\mathcal{R}")
m, truth, best = index("m", Models), index("m_0", Models), index("m_best", Models, "m^+")
start = index("s_t", States)
WITH_MODELS = MDP.extended(*distributions("stochastic", "transition", kernels))

plausible, favoured = Model(kernels[m], rewards[m]), Model(kernels[best], rewards[best])
brightest = Table(s, Max(m, plausible.V_star[s]))
promised = favoured.V(pi)
optimistic = (
    Assumption(
        "truth-in-set",
        Equal(P, kernels[truth]),
        Equal(r, rewards[truth]),
        words="The true model is one of the plausible ones.",
    ),
    Assumption(
        "maximiser",
        promised[start] >= Max(m, plausible.V_star[start]),
        words="No plausible model and policy promise more from the current state than model m⁺ and π.",
    ),
    Assumption("compact-set", words="A best model exists: here, the set is finite.", in_types=True),
)
everywhere = Claim(
    "at-start-state",
    WITH_MODELS,
    promised >= M.V_star,
    optimistic,
    words="The promise is claimed in every state.",
)

OPTIMISM_PRINCIPLE = Result(
    id="optimism-principle",
    title="The optimism principle",
    topic="optimism",
    source=learning_theory("29.11"),
    summary="If the truth is plausible, the best plausible model promises at least the true optimum.",
    parts=(
        Claim(
            "promise",
            WITH_MODELS,
            promised[start] >= M.V_star[start],
            optimistic,
            tight_when="Only the true model is plausible.",
            twins=(Twin(brightest, numerics.optimistic_value, (kernels, rewards, gamma)),),
        ),
        Claim(
            "loss",
            WITH_MODELS,
            (M.V_star - M.V(pi))[start] <= (promised - M.V(pi))[start],
            optimistic,
            words="So the loss is at most the chosen model's error about the chosen policy.",
        ),
    ),
    proof="The true model with its optimal policy is one of the candidates.",
    near_misses=(everywhere,),
)

OPTIMISM_EVERYWHERE = Pitfall(
    id="optimism-everywhere",
    title="The optimistic policy, away from the current state",
    topic="optimism",
    source=learning_theory("29.11"),
    summary="The policy that promises most from the current state may be poor in other states.",
    claim=Claim("optimal-everywhere", WITH_MODELS, promised >= favoured.V_star, optimistic),
    repair="Say that the policy is optimal for the most favourable model from the current state.",
    repaired_by=OPTIMISM_PRINCIPLE.id,
)

bonus = Variable("b", PER_PAIR)
Q_plus = Model(P_hat, r_hat + bonus).Q_star
reward_error, transition_error = r - r_hat, gamma * ((P - P_hat) @ M.V_star)


def _covering(name: str, error: Term, words: str) -> Claim:
    covers = Assumption("large-bonus", bonus >= error, words="The bonus covers the model's error.")
    return Claim(name, MDP, Q_plus >= M.Q_star, (covers,), words=words)


def _optimistic(bonus: Term) -> Term:
    """With probability at least 1 - δ, planning in the sampled model with this bonus is optimistic."""
    return Pr(~(Model(samples.P_hat, samples.r_hat + bonus).Q_star >= M.Q_star)) <= delta


def _hoeffding_bonus(shares: Term) -> Term:
    return Table((s, a), sqrt(log(shares / delta) / (2 * samples.N[s, a])) / (1 - gamma))


BONUS_OPTIMISM = Result(
    id="bonus-optimism",
    title="Optimism from a bonus",
    topic="optimism",
    source=learning_theory("29.11"),
    summary="A bonus that covers the model's one-step error makes the planned action values optimistic.",
    parts=(
        _covering("covering", reward_error + transition_error, "Plan in the model, with b added to r̂."),
        Claim(
            "sampled",
            GENERATIVE,
            _optimistic(_hoeffding_bonus(S * A)),
            without=("equal-counts",),
            words="With samples at every pair, this bonus is large enough with probability at least 1 - δ.",
            twins=(Twin(_hoeffding_bonus(S * A), numerics.optimism_bonus, (samples.N, delta, gamma)),),
        ),
        Claim(
            "adaptive",
            GENERATIVE,
            _optimistic(_hoeffding_bonus(S * A * T)),
            (Assumption("horizon", samples.N <= T, words="No count exceeds T."),),
            without=("equal-counts", "fixed-n"),
            words="If the data decide the counts, δ is shared among all T of them too.",
        ),
    ),
    proof=(
        "The optimistic operator lifts Q*, so by bellman-monotone its fixed point lies above Q*. With "
        "samples, apply one side of hoeffding-tail to R + γV*(S'), which lies in [0, 1/(1 - γ)]."
    ),
    notes=(
        "The bonus has no value at a pair that was never sampled, so it needs N(s,a) ≥ 1.",
        "The listing's bonus 1.2/√N is a tuned constant, with no guarantee. To be the text's bonus it "
        "would need SAT/δ = 4.22, and SA alone is 6 there.",
    ),
    near_misses=(
        _covering("covers-transitions", reward_error, "The bonus covers the rewards' error alone."),
        _covering("covers-rewards", transition_error, "The bonus covers the transitions' error alone."),
    ),
)

UNSCALED_BONUS = Pitfall(
    id="unscaled-bonus",
    title="A bonus on the scale of the rewards",
    topic="optimism",
    source=learning_theory("29.11"),
    summary=(
        "The bonus √(log(SAT/δ)/N) covers the error in a reward. A missed transition costs a value, "
        "which can be 1/(1 - γ) times as large."
    ),
    claim=Claim(
        "unscaled",
        GENERATIVE,
        _optimistic(sqrt(log(S * A * T / delta) / n)),
        (Assumption("all-steps", Equal(T, S * A * n), words="T counts all the samples."),),
    ),
    repair="Scale the bonus by 1/(1 - γ).",
    repaired_by=BONUS_OPTIMISM.id,
)
