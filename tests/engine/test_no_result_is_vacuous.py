"""A result that holds says something only if a statement next to it would not."""

import pytest

from tests.engine.claims import BRIEF, changed, restated, scaled
from theorems import bellman, gradients, optimism, perturbation, plug_in
from theorems import value_iteration as iteration
from theorems.catalogue import ENTRIES
from theorems.entry import Result
from theorems.language import Equal, ForAll, Max, Min, Number, transpose
from theorems.optimality import U, W, best, c, x, y
from theorems.vocabulary.common import H, K, a, gamma, h
from theorems.vocabulary.mdp import R_max, eps_P, pi, pi_prime, r
from theorems.vocabulary.model import M
from verify import judge

# Each keeps every assumption of the claim that it is named after, and changes the conclusion a little.
# The core results have theirs in test_harness_can_fail.py.
VARIANTS = {
    "value-from-q/average": lambda name: changed(name, M.Q(pi), M.Q_star),
    "q-from-value/one-step": lambda name: changed(name, bellman.V, M.V_star),
    "bellman-expectation/values": lambda name: changed(name, bellman.P_pi, transpose(bellman.P_pi)),
    "resolvent-norm/bound": lambda name: scaled(name, 0.999),
    "policy-evaluation/solve": lambda name: changed(name, bellman.P_pi, transpose(bellman.P_pi)),
    "policy-evaluation/unique": lambda name: scaled(name, 0.999),
    "advantage-mean-zero/mean": lambda name: changed(name, M.A(pi), M.A(M.pi_star)),
    "occupancy/flow": lambda name: changed(name, transpose(bellman.P_pi), bellman.P_pi),
    "performance-difference/identity": lambda name: changed(name, M.A(pi), M.Q(pi)),
    "max-inequality/one-sided": lambda name: changed(name, Max(a, x[a] - y[a]), Min(a, x[a] - y[a])),
    "bellman-monotone/order": lambda name: changed(name, M.T_star(W), M.T(pi, W)),
    "bellman-monotone/shift": lambda name: changed(name, gamma * c, c),
    "bellman-optimality/unique": lambda name: scaled(name, 0.999),
    "bellman-optimality/best": lambda name: changed(name, M.V_star, M.V(M.greedy(r))),
    "greedy-optimal/attains": lambda name: restated(name, Equal(M.V(M.greedy(r)), U)),
    "policy-improvement/improves": lambda name: changed(name, M.V(pi), M.V_star),
    "policy-improvement/rate": lambda name: scaled(name, gamma),
    "backward-induction/range": lambda name: restated(name, ForAll(h, best <= H - h)),
    "value-iteration-rate/rate": lambda name: changed(name, gamma**K, gamma ** (K + 1)),
    "residual-bound/before": lambda name: scaled(name, 0.999),
    "residual-bound/after": lambda name: scaled(name, 0.999),
    "approximate-value-iteration/bound": lambda name: scaled(name, 0.999),
    "greedy-loss/values": lambda name: scaled(name, 0.9),
    "greedy-loss/action-values": lambda name: scaled(name, 0.9),
    "wait-move/values": lambda name: changed(name, Number(18), Number(17)),
    "wait-move/policy": lambda name: changed(
        name, iteration.example.Q_star[0, 1], 0.99 * iteration.example.Q_star[0, 1]
    ),
    "policy-gradient/gradient": lambda name: changed(name, gradients.Q, M.Q(pi_prime)),
    "value-difference/general": lambda name: changed(name, M.P_(pi) - perturbation.M_tilde.P_(pi), M.P_(pi)),
    "simulation-lemma/bound": lambda name: changed(name, R_max, 0.9 * R_max),
    "simulation-lemma-tight/coupled": lambda name: changed(name, eps_P, 0.99 * eps_P),
    "optimal-value-perturbation/policies": lambda name: scaled(name, 0.999),
    "optimism-principle/promise": lambda name: scaled(name, 1.001),
    "bonus-optimism/covering": lambda name: changed(name, optimism.bonus, 0.999 * optimism.bonus),
    "plug-in-decomposition/identity": lambda name: changed(
        name, plug_in.planning_error, 0 * plug_in.planning_error
    ),
    "plug-in-loss/bound": lambda name: changed(name, 2 * plug_in.worst_error, 1.9 * plug_in.worst_error),
    "change-of-measure/means": lambda name: scaled(name, 0.999),
    "change-of-measure/evaluation": lambda name: scaled(name, 0.999),
    "coverage-failure/error": lambda name: scaled(name, 1.001),
    "linear-td/contraction": lambda name: scaled(name, 0.999),
    "linear-td/fixed-point": lambda name: changed(name, 1 - gamma**2, 1 + 0 * gamma),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_false_variant_is_refuted(name):
    assert judge(VARIANTS[name](name), thorough=False).verdict == "refuted"


def weakenings(result):
    """Each near miss, and each part less one assumption."""
    for near_miss in result.near_misses:
        yield near_miss, ""
    for part in result.parts:
        for assumption in part.in_force:
            yield part, assumption.name


WITH_A_VARIANT = {name.partition("/")[0] for name in VARIANTS}


@pytest.mark.parametrize(
    "name",
    [name for name, entry in ENTRIES.items() if isinstance(entry, Result) and name not in WITH_A_VARIANT],
)
def test_every_other_result_has_a_refuted_near_miss_or_a_needed_assumption(name):
    findings = (
        judge(claim, dropping=dropped, effort=effort, thorough=False)
        for effort in (BRIEF.glance(), "normal")
        for claim, dropped in weakenings(ENTRIES[name])
    )

    assert any(finding.verdict == "refuted" for finding in findings)
