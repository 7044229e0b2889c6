"""Each counterexample to the core results, worked out again from the JSON report alone."""

from functools import partial
from math import prod

import pytest

from tests.independent import plain
from tests.independent.chance import average, mean, plays, samples, standing_of_a_bandit, standing_of_samples
from tests.independent.confirming import at_most, confirm, equal, equal_everywhere
from tests.independent.plain import INFINITY, minus, mp, one_norm, real, scaled, standing_of_an_mdp, sup


def confidence(x):
    return {"delta-positive": x.delta > 0, "delta-below-one": x.delta < 1}


def radius(x, count, shares=1):
    return mp.sqrt(mp.log(real(2 * shares / x.delta)) / (2 * count))


def miss(x, values, chances, count, shares=1):
    def misses(sample):
        return real(abs(average(sample) - plain.dot(values, chances))) > radius(x, len(sample), shares)

    return mean(samples(x, values, chances, count), misses)


def coverage(x):
    return at_most(standing_of_samples(x) | confidence(x), miss(x, x.values, x.chances, x.n), x.delta)


def sample_size(x):
    enough = x.n >= mp.log(real(2 / x.delta)) / real(2 * x.epsilon**2)
    return equal(
        confidence(x) | {"epsilon-positive": x.epsilon > 0}, radius(x, x.n) <= real(x.epsilon), enough
    )


def all_pairs(x, splits=True):
    counts = plain.entries(x.N) if hasattr(x, "N") else [x.n] * (x.S * x.A)
    pairs = zip(plain.rows(x.values), plain.rows(x.chances), counts, strict=True)
    none_misses = prod(1 - miss(x, *pair, shares=x.S * x.A if splits else 1) for pair in pairs)
    met = standing_of_samples(x) | confidence(x) | {"visited": min(counts) >= 1}
    return at_most(met, 1 - none_misses, x.delta)


def regret_identity(x, on_average=True):
    runs, best = plays(x), max(x.mu)
    cost = mean(runs, lambda run: sum(best - x.mu[arm] for arm, _ in run))
    regrets = [(chance, x.T * best - sum(reward for _, reward in run)) for chance, run in runs]
    if on_average:
        return equal(standing_of_a_bandit(x), mean(regrets), cost)
    return equal_everywhere(standing_of_a_bandit(x), [(regret, cost) for _, regret in regrets])


def reward_perturbation(x, second_policy="pi", second_discount="gamma"):
    gamma, pi = getattr(x, second_discount), getattr(x, second_policy)
    assert second_discount == "gamma" or 0 <= gamma < 1
    error = minus(plain.value(x.P, x.r, x.pi, x.gamma), plain.value(x.P_tilde, x.r_tilde, pi, gamma))
    met = {
        "same-transitions": x.P_tilde == x.P,
        "reward-error": sup(minus(x.r, x.r_tilde)) <= x.eps_r,
        "epsilon-positive": x.eps_r > 0,
    }
    return at_most(standing_of_an_mdp(x) | met, sup(error), x.eps_r / (1 - x.gamma))


def step(x):
    return scaled(x.gamma, plain.chain(x.P, x.pi))


def invertible(x):
    return equal(standing_of_an_mdp(x), plain.eliminated(minus(plain.identity(x.S), step(x)))[0], x.S)


def series(x):
    # The two sides differ only where the series diverges. Nonnegative terms then sum to infinity somewhere.
    assert min(plain.entries(step(x))) >= 0
    assert plain.spectral_radius(step(x)) > 1
    inverse = plain.entries(plain.resolvent(x.P, x.pi, x.gamma))
    return equal_everywhere(standing_of_an_mdp(x), [(entry, INFINITY) for entry in inverse])


def remainder(x):
    rest, power = plain.resolvent(x.P, x.pi, x.gamma), plain.identity(x.S)
    for _ in range(x.n):
        rest, power = minus(rest, power), plain.times(power, step(x))
    return equal(standing_of_an_mdp(x), max(map(one_norm, rest)), x.gamma**x.n / (1 - x.gamma))


def contraction(x, is_optimal, on_pairs, norm=sup):
    def collapse(Q):
        return list(map(max, Q)) if is_optimal else plain.averaged(x.pi, Q)

    def operator(f):
        if on_pairs:
            return plain.lookahead(x.P, x.r, x.gamma, collapse(f))
        return collapse(plain.lookahead(x.P, x.r, x.gamma, f))

    f, g = (x.Q, x.Q_prime) if on_pairs else (x.U, x.W)
    return at_most(standing_of_an_mdp(x), norm(minus(operator(f), operator(g))), x.gamma * norm(minus(f, g)))


STATEMENTS = {
    "hoeffding-radius": {"coverage": coverage, "sample-size": sample_size},
    "union-bound": {"all-pairs": all_pairs, "split-delta": partial(all_pairs, splits=False)},
    "regret-identity": {
        "identity": regret_identity,
        "expectation": partial(regret_identity, on_average=False),
    },
    "reward-perturbation": {
        "bound": reward_perturbation,
        "same-policy": partial(reward_perturbation, second_policy="pi_prime"),
        "same-discount": partial(reward_perturbation, second_discount="gamma_tilde"),
    },
    "neumann-series": {"invertible": invertible, "series": series, "remainder": remainder},
    "contraction": {
        "optimal-v": partial(contraction, is_optimal=True, on_pairs=False),
        "policy-v": partial(contraction, is_optimal=False, on_pairs=False),
        "optimal-q": partial(contraction, is_optimal=True, on_pairs=True),
        "policy-q": partial(contraction, is_optimal=False, on_pairs=True),
        "sup-norm": partial(contraction, is_optimal=True, on_pairs=False, norm=one_norm),
    },
}
# Each of these has a counterexample that can be found on paper.
KNOWN_TO_BE_NEEDED = {
    "hoeffding-radius": {"independence", "fixed-n", "unit-range"},
    "union-bound": {"independence", "fixed-n", "unit-range"},
    "regret-identity": {"nonanticipation", "independence", "fixed-means"},
    "reward-perturbation": {
        "same-transitions",
        "reward-error",
        "stochastic-sums-to-one",
        "discount-nonnegative",
    },
    "neumann-series": {"discount-below-one", "stochastic-sums-to-one"},
    "contraction": {"discount-nonnegative", "stochastic-sums-to-one"},
}


@pytest.fixture(scope="module")
def report(json_of):
    data = json_of("all", *STATEMENTS, "adaptive-count-radius", "--no-report", "--effort", "quick")
    return {entry["id"]: entry for entry in (*data["results"], *data["pitfalls"])}


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_needed_assumption_is_the_only_one_that_its_counterexample_breaks(report, name):
    needed = [each for each in report[name]["assumptions"] if each["status"] == "needed"]

    assert report[name]["verdict"] in ("held", "proved")
    assert {each["name"] for each in needed} >= KNOWN_TO_BE_NEEDED[name]
    for found in needed:
        confirm(STATEMENTS[name][found["part"]], found, without=found["name"])


@pytest.mark.parametrize("name", ["union-bound", "regret-identity", "reward-perturbation", "contraction"])
def test_a_near_miss_fails_with_every_assumption_met(report, name):
    assert report[name]["near_misses"]
    for found in report[name]["near_misses"]:
        confirm(STATEMENTS[name][found["name"]], found)


def test_an_adaptive_count_breaks_the_reward_radius(report):
    confirm(all_pairs, report["adaptive-count-radius"], without="fixed-n")


def test_a_counterexample_that_was_tampered_with_is_not_confirmed(report):
    found = report["adaptive-count-radius"]
    never_stops = found | {"counterexample": found["counterexample"] | {"stop": []}}

    with pytest.raises(AssertionError):
        confirm(all_pairs, never_stops, without="fixed-n")
