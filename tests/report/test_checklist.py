import pytest

from theorems.catalogue import ENTRIES, claim_named
from theorems.claim import Claim
from theorems.language import Pr, Variable
from theorems.settings import MDP, SAMPLES
from theorems.vocabulary.common import epsilon, n
from theorems.vocabulary.mdp import PER_STATE, pi
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import l1_norm, sup_norm
from theorems.vocabulary.samples import mu, mu_hat
from verify.checklist import checklist
from verify.findings import Finding, Verdict
from verify.report.listing import claims_of

U = Variable("U", PER_STATE)


def answers(*claims, audited=()):
    """The questions under 1 to 7, and the audit's points under "a1" to "a7"."""
    named = [claim_named(each) if isinstance(each, str) else each for each in claims]
    answered = checklist([Finding(each, Verdict.HELD) for each in named], audited)
    keys = [*range(1, 8), *(f"a{each}" for each in range(1, 8))]
    return dict(zip(keys, map(str, answered.questions + answered.audit), strict=True))


def test_every_entry_gets_fourteen_answers():
    for entry in ENTRIES.values():
        assert all(answers(*claims_of(entry)).values()), entry.id


def test_a_users_own_tail_bound():
    said = answers(Claim("chebyshev", SAMPLES, Pr(abs(mu_hat - mu) >= epsilon) <= 1 / (4 * n * epsilon**2)))

    assert said[1].startswith("X")
    assert said[2] == "μ, by μ̂_n."
    assert said[3].startswith("In probability")
    assert "1 - 1/(4 n ε^2), this does not happen: |μ̂_n - μ| ≥ ε" in said[4]
    assert said[5] == "|μ̂_n - μ|, in absolute value."
    assert said["a2"] == "iid, with a count fixed in advance."
    assert said["a3"] == "1/(4 n ε^2) takes the place of δ. Accuracy is measured by ε."


@pytest.mark.parametrize(
    ("claim", "key", "expected"),
    [
        ("reward-perturbation", 1, "None"),
        ("reward-perturbation", 5, "in the sup norm"),
        ("reward-perturbation", 6, "every π"),
        ("greedy-loss/values", 6, "only under greedy"),
        ("value-iteration-rate", 6, "No: it is about optimal values"),
        ("change-of-measure/means", 7, "The data reach every pair that the target policy does."),
        ("union-bound/all-pairs", 7, "a simulator samples every pair"),
        ("union-bound/events", "a2", "any joint law"),
        ("adaptive-count-radius", "a2", "not assumed to be fixed"),
        ("regret-identity/identity", 3, "In expectation"),
        ("regret-identity/expectation", 3, "Almost surely"),
        ("regret-identity/identity", "a2", "Adaptively"),
        ("regret-identity/identity", "a4", "regret"),
        ("td-target/return", 1, "R_{t + k + 1}"),
        ("td-target/return", 2, "without bias"),
        ("td-target/return", 3, "In expectation"),
        ("td-target/return", "a2", "Markovian: "),
        ("return-bound/return", 3, "Almost surely"),
        ("q-learning-convergence/limit", 2, "Q^*, by Q_t"),
        ("q-learning-convergence/limit", 3, "in the limit"),
        ("optimistic-regret/regret", "a2", "adaptively"),
        ("sample-complexity/policy", "a4", "policy suboptimality"),
        ("history-dominance/any-policy", "a2", "Adaptively"),
        ("average-reward-regret/floor", "a4", "It bounds regret."),
        ("average-reward-regret/floor", 2, "no estimate"),
        ("episodic-regret/range", "a4", "It bounds regret."),
        ("episodic-regret/range", 6, "every π"),
        ("linear-td/fixed-point", "a6", "Linear"),
        ("simulation-lemma", "a6", "Tabular"),
    ],
)
def test_known_answers(claim, key, expected):
    assert expected in answers(claim)[key]


@pytest.mark.parametrize(
    ("quantity", "kind"),
    [
        (sup_norm(M.V_star - M.V(pi)), "policy suboptimality"),
        (sup_norm(M.V(M.pi_star) - M.V(pi)), "policy suboptimality"),
        (sup_norm(U - M.V_star), "value error"),
        (l1_norm(U - M.T_star(U)), "Bellman error"),
    ],
)
def test_the_kind_of_error_comes_from_the_quantity(quantity, kind):
    assert answers(Claim("mine", MDP, quantity <= epsilon))["a4"] == f"It bounds {kind}."


def test_parts_that_differ_are_answered_by_name():
    said = answers("hoeffding-radius/coverage", "hoeffding-radius/sample-size")

    assert said[3].startswith("(coverage) In probability")


def test_the_silent_assumptions_and_the_exception_come_from_the_audit(result):
    found = result["reward-perturbation"]
    said = answers(*found.result.parts, audited=found.assumptions)
    needed, meaningless = said["a5"].split("Meaningless without")

    assert "stochastic-sums-to-one" in needed
    assert "discount-below-one" in meaningless
    assert "same-transitions" not in said["a5"]
    assert "same-transitions" in said["a7"]
