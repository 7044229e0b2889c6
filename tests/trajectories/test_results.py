"""The results on returns, learning and regret: what they need, and what they do not say."""

import json
from dataclasses import replace
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

from theorems import bootstrapping, optimistic_learning, regret, returns
from theorems.catalogue import claim_named
from theorems.language import Number, sqrt
from theorems.vocabulary.common import H, K, epsilon, gamma
from theorems.vocabulary.mdp import R_max, pi_b
from theorems.vocabulary.model import M
from verify import judge, replay

NEEDS = """
    return-bound/return bounded
    return-bound/values stochastic-sums-to-one
    effective-horizon/truncation bounded
    q-from-value/one-step markov stationary
    bellman-expectation/values markov stationary
    policy-evaluation/solve markov stationary
    bellman-optimality/fixed-point markov
    history-dominance/any-policy nonanticipation supersolution
    history-dominance/values markov
    td-target/estimate on-policy fixed-estimate
    q-targets/sarsa on-policy
    q-targets/estimate fixed-estimate
    q-learning-convergence/one-step all-pairs-visited steps-diverge steps-square-summable
    episodic-regret/range unit-range
    episodic-regret/any-learner nonanticipation
    average-reward-regret/floor nonanticipation
    average-reward-regret/no-gaps constant-gain
    sublinear-regret/average sublinear
    sublinear-regret/count nonnegative-gaps
    pac-mdp/regret count-bound unit-range
    bonus-sum/by-pair fresh-counts
    optimistic-regret/episode bonus unit-range
"""


def counterexample(claim, dropping=""):
    finding = judge(claim, dropping=dropping, effort="quick", thorough=False, scheduled=True)
    assert finding.verdict == "refuted"
    return finding.counterexample


@pytest.mark.parametrize(
    ("name", "assumption"),
    [(name, each) for name, *needed in map(str.split, NEEDS.strip().splitlines()) for each in needed],
)
def test_the_search_finds_that_an_assumption_is_needed(name, assumption):
    found = counterexample(claim_named(name), assumption)

    again = replay(name, json.loads(json.dumps(found.values)), without=assumption)

    assert (again.holds, again.left.value, again.right.value) == (False, found.left.value, found.right.value)


def changed(name, old, new):
    claim = claim_named(name)
    conclusion = claim.conclusion.substitute({old: new})
    assert conclusion != claim.conclusion
    return replace(claim, conclusion=conclusion, twins=())


def tightened(name, factor):
    claim = claim_named(name)
    small, large = claim.conclusion.args
    return replace(claim, conclusion=claim.conclusion.func(small, factor * large), twins=())


VARIANTS = {
    "return-bound": lambda: changed("return-bound/return", R_max, 0.999 * R_max),
    "return-recursion": lambda: claim_named("return-recursion/next-reward"),
    "effective-horizon": lambda: changed("effective-horizon/truncation", gamma**H, gamma ** (H + 1)),
    "mean-reward": lambda: changed("mean-reward/values", returns.Q, M.Q_star),
    "history-dominance": lambda: claim_named("history-dominance/all-actions"),
    "td-target": lambda: claim_named("td-target/bootstrap-bias"),
    "q-targets": lambda: changed(
        "q-targets/q-learning", M.T_star(bootstrapping.Q), M.T(pi_b, bootstrapping.Q)
    ),
    "q-learning drift": lambda: tightened("q-learning-convergence/drift", 0.999),
    "q-learning one step": lambda: tightened("q-learning-convergence/one-step", 0.7),
    "episodic-regret": lambda: claim_named("episodic-regret/own-trajectory"),
    "average-reward floor": lambda: tightened("average-reward-regret/floor", 0.999),
    "average-reward no gaps": lambda: tightened("average-reward-regret/no-gaps", 0.999),
    "sublinear count": lambda: tightened("sublinear-regret/count", 0.99),
    "sublinear limit": lambda: changed("sublinear-regret/vanishes", Number(4), Number(3)),
    "pac-mdp": lambda: changed("pac-mdp/regret", epsilon * K, epsilon * (K - 1)),
    "bonus-sum": lambda: tightened("bonus-sum/sum", 0.7),
    "optimism": lambda: changed(
        "optimistic-regret/optimism", optimistic_learning.b, 0 * optimistic_learning.b
    ),
    "optimistic episode": lambda: tightened("optimistic-regret/episode", 0.25),
    "discounted-gain": lambda: regret.DISCOUNTED_GAIN.claim,
    "finitely-many-mistakes": lambda: regret.FINITELY_MANY_MISTAKES.claim,
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_false_variant_is_refuted(name):
    assert judge(VARIANTS[name](), thorough=False, scheduled=True).verdict == "refuted"


def earned(values, stage=lambda table, step: table, discount=1):
    """A learner's expected reward, and the law of its last state, from a counterexample's JSON alone."""
    rule = {(tuple(map(tuple, row["history"])), tuple(row["sees"])): row["chances"] for row in values["rule"]}
    peeks, A, S = bool(values["rule"][0]["sees"]), values["A"], values["S"]
    total, front = F(0), [((), 0, F(1))]
    for step in range(values.get("T") or values["H"]):
        P, r, spread = (stage(values[name], step) for name in ("P", "r", "spread"))
        before, front = front, []
        for (history, s, chance), coins, a, to in product(
            before, product((-1, 1), repeat=A), range(A), range(S)
        ):
            weight = chance / 2**A * F(rule[history, coins * peeks][a]) * F(P[s][a][to])
            total += discount**step * weight * (F(r[s][a]) + coins[a] * F(spread[s][a]))
            front.append(((*history, (a, coins[a], to)), to, weight))
    return total, [sum(chance for _, s, chance in front if s == each) for each in range(S)]


@pytest.mark.parametrize("dropped", ["nonanticipation", "discount-nonnegative", "supersolution"])
def test_a_learner_in_a_counterexample_can_be_played_from_the_json(dropped):
    found = counterexample(claim_named("history-dominance/any-policy"), dropped)
    discount, U = F(found.values["gamma"]), list(map(F, found.values["U"]))

    total, last = earned(found.values, discount=discount)

    assert total + discount ** found.values["T"] * np.dot(last, U) == F(found.left.value) > U[0]


def test_a_clairvoyant_has_negative_regret():
    claim = replace(claim_named("episodic-regret/any-learner"), conclusion=regret.lost >= 0)
    found = counterexample(claim, "nonanticipation")

    total, _ = earned(found.values, stage=lambda table, step: table[step])

    assert found.values["H"] == 1
    assert max(map(F, found.values["r"][0][0])) - total == F(found.left.value) < 0


def test_the_error_of_one_entry_is_that_of_its_updates_on_every_sequence_of_rewards():
    # Rewards of 1 (chance 3/4) or -1 have mean 1/2 and variance 3/4.
    error = F(0)
    for rewards in product((1, 1, 1, -1), repeat=3):
        Q = F(0)
        for k, paid in enumerate(rewards, 1):
            Q += F(1, k + 1) * (paid - Q)
        error += (Q - F(1, 2)) ** 2 / 4**3
    values = {"N": 3, "n": 3, "mu": "1/2", "sigma2": "3/4", "p": "1", "alpha_min": "0", "R_max": "1"}

    assert F(replay("q-learning-convergence/one-step", values).left.value) == error


@pytest.mark.parametrize("name", ["q-learning-convergence/limit", "optimistic-regret/regret"])
def test_a_simulated_claim_says_so(name):
    finding = judge(claim_named(name))

    assert (finding.verdict, finding.evidence) == ("held", "simulation only")
    assert finding.at_risk >= 48


LIMIT = "q-learning-convergence/limit"


@pytest.mark.parametrize(
    "variant",
    [
        lambda: claim_named(LIMIT).dropping("steps-square-summable"),
        lambda: changed(LIMIT, bootstrapping.power, 4 * bootstrapping.power),
        lambda: changed(LIMIT, M.Q_star, M.Q(pi_b)),
    ],
    ids=["steps that stay large", "steps with a finite sum", "another limit"],
)
def test_a_false_limit_visibly_fails_to_converge(variant):
    finding = judge(variant())

    assert finding.verdict == "undecided"
    assert "does not seem to converge" in finding.reason


def test_a_simulation_casts_doubt_on_a_regret_bound_that_is_too_small():
    finding = judge(changed("optimistic-regret/regret", optimistic_learning.regret_bound, sqrt(K) / 2))

    assert finding.verdict == "undecided"
    assert "seems false" in finding.reason
