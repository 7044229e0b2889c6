"""The results on random data say something: a little less is false, and their assumptions are needed."""

import pytest

from tests.engine.claims import changed, restated, scaled
from theorems import bandits, concentration, generalization
from theorems.catalogue import ENTRIES
from theorems.language import Number, log
from theorems.vocabulary.bandits import t
from theorems.vocabulary.common import A, S, T, delta, epsilon, gamma
from theorems.vocabulary.samples import sigma2
from verify import judge
from verify.auditing import assumptions_of, audit_one
from verify.effort import effort_named

VARIANTS = {
    "hoeffding-tail/two-sided": lambda name: scaled(name, 0.8),
    "hoeffding-tail/upper-tail": lambda name: changed(name, epsilon**2, 1.5 * epsilon**2),
    "anytime-radius/up-to-n": lambda name: restated(
        name, concentration._some_prefix_misses(Number(1)) <= delta
    ),
    "bernstein": lambda name: changed(name, sigma2, sigma2 / 4),
    "azuma-hoeffding": lambda name: scaled(name, 0.8),
    "transition-radius": lambda name: changed(name, S**2 * A, S),
    "l1-deviation/tail": lambda name: scaled(name, 0.8),
    "l1-deviation/all-rows": lambda name: changed(name, 2**S * S * A, Number(1)),
    "ucb-optimism": lambda name: changed(name, 2 * log(t), log(t) / 2),
    "ucb-regret/pulls": lambda name: scaled(name, 0.2),
    "ucb-regret/regret": lambda name: changed(name, bandits.spare_pulls, 0.9 + 0 * T),
    "epsilon-greedy-linear": lambda name: scaled(name, 1.001),
    "greedy-linear": lambda name: scaled(name, 2),
    "bonus-optimism/sampled": lambda name: changed(name, 1 - gamma, 1 + 0 * gamma),
    "plug-in-value-error/optimal": lambda name: changed(name, (1 - gamma) ** 2, 1 - gamma),
    "sample-complexity/policy": lambda name: changed(name, epsilon, epsilon / 20),
    "importance-sampling/variance": lambda name: scaled(name, 0.999),
    "finite-class-generalization": lambda name: changed(
        name, generalization.radius, generalization.radius / 2
    ),
    "least-squares-risk/risk": lambda name: changed(name, sigma2, 0.999 * sigma2),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_false_variant_is_refuted(name):
    assert judge(VARIANTS[name](name), thorough=False, scheduled=True).verdict == "refuted"


# The failures that begin only at large sizes. The rest show at once, in any run of the catalogue.
@pytest.mark.parametrize(
    ("result", "name"),
    [
        ("bernstein", "fixed-n"),
        ("anytime-radius", "nonanticipation"),
        ("ucb-regret", "independence"),
        ("sample-complexity", "independence"),
    ],
)
def test_an_assumption_is_needed(result, name):
    parts = ENTRIES[result].parts
    (assumption,) = (each for each in assumptions_of(parts) if each.name == name)

    assert audit_one(parts, assumption, 0, effort_named("normal")).status == "needed"
