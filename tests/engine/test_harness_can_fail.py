"""Break each core statement and each twin, and see the run catch it."""

from dataclasses import replace
from functools import wraps

import pytest

from tests.engine.claims import BRIEF, changed, restated, scaled
from theorems import bandits, bellman, confidence_sets, perturbation
from theorems.catalogue import ENTRIES, claim_named
from theorems.language import E, Equal, Exists, Max, Number, Pr, Sum, log, oo, sqrt
from theorems.language.symbols import Call
from theorems.optimality import Q, Q_prime, U, W
from theorems.vocabulary.bandits import Delta, arm, means, pulls
from theorems.vocabulary.common import A, S, T, a, delta, epsilon, gamma, k, n, s
from theorems.vocabulary.mdp import eps_r, r
from theorems.vocabulary.norms import induced_l1_norm, invertible, l1_norm, l2_norm, span, sup_norm
from theorems.vocabulary.samples import N, mu, mu_hat, r_hat
from verify import judge, replay, run

CORE = (
    "hoeffding-radius",
    "union-bound",
    "regret-identity",
    "reward-perturbation",
    "neumann-series",
    "contraction",
)
i, B, gap = confidence_sets.i, confidence_sets.B, perturbation.V - perturbation.V_tilde


def with_radius(radius):
    return restated("hoeffding-radius/coverage", Pr(abs(mu_hat - mu) > radius) <= delta)


def with_pair_radius(radius):
    return restated("union-bound/all-pairs", Pr(Exists((s, a), abs(r_hat[s, a] - r[s, a]) > radius)) <= delta)


def with_regret(cost):
    return changed("regret-identity", bandits.cost_of_pulls, cost)


def in_norm(name, norm):
    left, _ = claim_named(name).conclusion.args
    return restated(name, norm(left.args[0]) <= gamma * norm(U - W))


BROKEN = {
    "hoeffding-radius/constant-too-small": with_radius(sqrt(log(2 / delta) / (4 * n))),
    "hoeffding-radius/one-tail-only": with_radius(sqrt(log(1 / delta) / (2 * n))),
    "hoeffding-radius/root-dropped": with_radius(log(2 / delta) / (2 * n)),
    "hoeffding-radius/square-dropped": changed("hoeffding-radius/sample-size", epsilon**2, epsilon),
    "union-bound/constant-too-small": scaled("union-bound/events", 0.999),
    "union-bound/maximum-for-sum": changed("union-bound/events", Sum(i, Pr(B[i])), Max(i, Pr(B[i]))),
    "union-bound/radius-too-small": with_pair_radius(sqrt(log(2 * S * A / delta) / (8 * N[s, a]))),
    "union-bound/root-dropped": with_pair_radius(log(2 / delta) / (2 * N[s, a])),
    "regret-identity/constant-too-small": scaled("regret-identity", 0.999),
    "regret-identity/pulls-dropped": with_regret(T * Max(arm, Delta[arm])),
    "regret-identity/means-for-gaps": with_regret(Sum(arm, means[arm] * E(pulls[arm]))),
    "regret-identity/maximum-for-sum": with_regret(Max(arm, Delta[arm] * E(pulls[arm]))),
    "reward-perturbation/constant-too-small": changed("reward-perturbation", eps_r, 0.999 * eps_r),
    "reward-perturbation/horizon-dropped": changed("reward-perturbation", 1 - gamma, Number(1)),
    "reward-perturbation/extra-discount": scaled("reward-perturbation", gamma),
    "reward-perturbation/wrong-norm": changed("reward-perturbation", perturbation.error, l2_norm(gap)),
    "reward-perturbation/span-for-norm": changed("reward-perturbation", perturbation.error, span(gap)),
    "neumann-series/discount-dropped": restated(
        "neumann-series/invertible", invertible(bellman.I - bellman.P_pi)
    ),
    "neumann-series/first-term-dropped": restated(
        "neumann-series/series", Equal(bellman.resolvent, Sum(k, bellman.term, over=(1, oo)))
    ),
    "neumann-series/constant-too-small": scaled("neumann-series/remainder", 0.999),
    "neumann-series/off-by-one": changed("neumann-series/remainder", n - 1, n),
    "neumann-series/wrong-norm": restated(
        "neumann-series/remainder",
        induced_l1_norm(bellman.resolvent - Sum(k, bellman.term, over=(0, n - 1))) <= bellman.remainder,
    ),
    "contraction/constant-too-small": scaled("contraction/optimal-v", 0.999),
    "contraction/discount-squared": scaled("contraction/policy-q", gamma),
    "contraction/wrong-norm": in_norm("contraction/policy-v", l2_norm),
    "contraction/one-entry-only": changed(
        "contraction/optimal-q", sup_norm(Q - Q_prime), abs((Q - Q_prime)[0, 0])
    ),
}
# A change is not enough: these are still true, and must not be caught.
STILL_TRUE = {
    "reward-perturbation/constant-too-large": changed("reward-perturbation", eps_r, 1.001 * eps_r),
    "contraction/span": in_norm("contraction/optimal-v", span),
    "contraction/larger-norm-on-the-right": changed("contraction/policy-v", sup_norm(U - W), l1_norm(U - W)),
}


def run_with(name, part):
    return run(replace(ENTRIES[name.partition("/")[0]], parts=(part,), near_misses=()), effort=BRIEF)


@pytest.mark.parametrize("name", BROKEN)
def test_the_run_catches_a_broken_statement(name):
    findings = run_with(name, BROKEN[name])

    (part,) = findings.results[0].parts
    assert not findings.as_expected
    assert part.verdict == "refuted"
    assert replay(BROKEN[name], part.counterexample.values).holds is False


@pytest.mark.parametrize("name", STILL_TRUE)
def test_a_changed_statement_that_is_still_true_is_not_caught(name):
    assert judge(STILL_TRUE[name], effort=BRIEF).verdict == "held"


def test_a_pitfall_that_is_true_fails_the_run():
    harmless = replace(ENTRIES["coordinatewise-simulation"], claim=STILL_TRUE["contraction/span"])

    assert not run(harmless, effort=BRIEF).as_expected


def a_little_off(function):
    @wraps(getattr(function, "func", function))
    def broken(*args):
        return 0.999 * function(*args)

    return broken


def symbols_in(term):
    for each in term.walk():
        if isinstance(each, Call):
            yield each.label
            yield from symbols_in(each.unfolded)


PARTS = {f"{name}/{part.name}": part for name in CORE for part in ENTRIES[name].parts}
SYMBOLS = {
    symbol.name: (symbol, part)
    for part in reversed(PARTS.values())
    for symbol in symbols_in(part.conclusion)
    if symbol.twin
}


def assert_caught_and_not_blamed_on_the_statement(part):
    found = judge(part, effort=BRIEF.glance())

    assert found.verdict == "undecided"
    assert "disagrees" in found.reason


@pytest.mark.parametrize("name", [name for name, part in PARTS.items() if part.twins])
def test_a_broken_twin_of_a_bound_is_caught(name):
    for twin in PARTS[name].twins:
        broken = replace(twin, function=a_little_off(twin.function))

        assert_caught_and_not_blamed_on_the_statement(replace(PARTS[name], twins=(broken,)))


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_broken_twin_of_a_symbol_is_caught(name, monkeypatch):
    symbol, part = SYMBOLS[name]
    monkeypatch.setattr(symbol, "twin", a_little_off(symbol.twin))

    assert_caught_and_not_blamed_on_the_statement(part)


@pytest.mark.parametrize(
    "function",
    [
        lambda error, gamma: error / 0 * gamma,
        lambda error, gamma: [][0],
        lambda error, gamma: error[..., None],
    ],
    ids=["not-finite", "raises", "wrong-shape"],
)
def test_a_twin_that_gives_no_number_fails_the_run(function):
    part = PARTS["reward-perturbation/bound"]

    findings = run_with(
        "reward-perturbation", replace(part, twins=(replace(part.twins[0], function=function),))
    )

    assert not findings.as_expected
