"""Claims of the kind that students make, each true or false for a known reason."""

from dataclasses import replace

import pytest

from tests.engine.claims import BRIEF, claim
from theorems.language import (
    E,
    Equal,
    Exists,
    ForAll,
    Indicator,
    Max,
    Pr,
    Sum,
    Variable,
    exp,
    index,
    log,
    sqrt,
)
from theorems.settings import BANDIT, GENERATIVE, SAMPLES
from theorems.settings.bandit import algorithm
from theorems.vocabulary import bandits as b
from theorems.vocabulary.common import K, Samples, T, a, delta, epsilon, gamma, n, s
from theorems.vocabulary.mdp import pi, r
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import sup_norm
from theorems.vocabulary.probability import is_bernoulli, variance
from theorems.vocabulary.samples import M_hat, X, i, mu, mu_hat, prefix_mean, r_hat, sigma, sigma2
from verify import judge, replay

m, low, high = index("m", Samples), Variable("lo"), Variable("hi")
error, level = abs(mu_hat - mu), log(2 / delta)
luck = Sum(b.t, (b.received[b.t] - b.means[b.arm]) * Indicator(Equal(b.chosen[b.t], b.arm)))
so_far = b.pulls_after(b.chosen, b.t)[b.arm]
running_error = abs(b.means_after(b.chosen, b.received, b.t)[b.arm] - b.means[b.arm])


def samples(conclusion, *given, without=()):
    return claim(conclusion, *given, setting=SAMPLES, without=without)


def simulator(conclusion, *given, without=()):
    return claim(conclusion, *given, setting=GENERATIVE, without=without)


def bandit(conclusion, *given, under=(), without=()):
    stated = claim(conclusion, *given, setting=BANDIT, without=without)
    return replace(stated, assumptions=(*stated.assumptions, *under))


def on_an_interval(tail):
    return samples(Pr(error >= epsilon) <= tail, low <= X, high >= X, low < high, without=("unit-range",))


FALSE = {
    "normal approximation": samples(Pr(error <= 1.96 * sigma / sqrt(n)) >= 0.95, is_bernoulli(X), n >= 30),
    "half the sample size": samples(Pr(error > 0.05) <= 0.01, Equal(n, 530)),
    "estimated variance": samples(
        Pr(error <= sqrt(2 * mu_hat * (1 - mu_hat) * level / n) + 2 * level / (3 * n)) >= 1 - delta,
        is_bernoulli(X),
        n >= 30,
        delta <= 0.05,
    ),
    "a given mean": samples(Pr(error > 0.1) <= 0.29, is_bernoulli(X), Equal(mu, 0.3), Equal(n, 10)),
    "three values about a given mean": samples(Pr(Equal(X[1], mu)) * Pr(X[1] > mu) <= 0, mu <= 0.5),
    "width not squared": on_an_interval(2 * exp(-2 * n * epsilon**2 / (high - low))),
    "every prefix": samples(Pr(ForAll(m, abs(prefix_mean(X, m) - mu) <= sqrt(log(40) / (2 * m)))) >= 0.95),
    "dependence only adds variance": samples(variance(mu_hat) >= sigma2 / n, without=("independence",)),
    "stopped mean unbiased": samples(Equal(E(mu_hat), mu), without=("fixed-n",)),
    "no union bound": simulator(Pr(sup_norm(r_hat - r) <= sqrt(log(40) / (2 * n))) >= 0.95),
    "plug-in value unbiased": simulator(Equal(E(M_hat.V(pi)), M.V(pi))),
    "transitions forgotten": simulator(
        Pr(sup_norm(M_hat.V(pi) - M.V(pi)) <= sqrt(log(8 / delta) / (2 * n)) / (1 - gamma)) >= 1 - delta
    ),
    "random count": bandit(Pr(luck <= sqrt(b.pulls[b.arm] * log(1 / delta) / 2)) >= 1 - delta),
    "greedy means unbiased": bandit(Equal(E(b.observed_means), b.means), T >= K, under=algorithm("greedy")),
    "logarithmic exploring": bandit(
        b.regret <= Sum(b.arm, 8 * log(T) / b.Delta[b.arm] + 5 * b.Delta[b.arm], where=b.Delta[b.arm] > 0),
        under=algorithm("epsilon-greedy", 0.1),
    ),
    "every round": bandit(Pr(ForAll((b.arm, b.t), running_error <= sqrt(log(40) / (2 * so_far)))) >= 0.95),
    "few pulls on every run": bandit(
        b.pulls[b.arm] <= 8 * log(T) / b.Delta[b.arm] ** 2 + 5, b.Delta[b.arm] > 0, under=algorithm("ucb")
    ),
    "a given variance": samples(Pr(error >= 0.5) <= 0.01, Equal(sigma2, 0.01)),
    "ten thousand samples": samples(Pr(error > 0.005) <= 0.3, Equal(n, 10_000), is_bernoulli(X)),
    "one arm capped": bandit(b.best_mean(b.means) <= 0.5, ForAll(b.t, b.offered[b.t, 1] <= 0.5)),
}
TRUE = {
    "chebyshev": samples(Pr(error >= epsilon) <= sigma2 / (n * epsilon**2)),
    "biased variance": samples(Equal(E(Sum(i, (X[i] - mu_hat) ** 2)), (n - 1) * sigma2)),
    "bernoulli variance": samples(Equal(sigma2, mu * (1 - mu)), is_bernoulli(X)),
    "width squared": on_an_interval(2 * exp(-2 * n * epsilon**2 / (high - low) ** 2)),
    "wald": samples(Equal(E(Sum(i, X[i])), mu * E(n)), without=("fixed-n",)),
    "a rare success": samples(Pr(Exists(i, X[i] > 0)) >= mu, mu <= 1e-7, n >= 32),
    "optimistic maximum": simulator(E(Max(a, r_hat[s, a])) >= Max(a, r[s, a])),
    "union over counts": bandit(Pr(luck <= sqrt(b.pulls[b.arm] * log(T / delta) / 2)) >= 1 - delta),
    "regret by rounds": bandit(
        Equal(b.regret, Sum(b.t, E(b.Delta[b.chosen[b.t]]))), under=algorithm("thompson")
    ),
    "means that may not exist": bandit(Pr(b.observed_means[b.arm] <= 1) >= 1, under=algorithm("uniform")),
}


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_refuted_by_an_instance_that_replays(name):
    found = judge(FALSE[name], thorough=False, scheduled=True)

    assert found.verdict == "refuted"
    assert replay(FALSE[name], found.counterexample.values).holds is False


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_holds(name):
    assert judge(TRUE[name], effort=BRIEF, thorough=False, scheduled=True).verdict == "held"


def test_single_samples_at_a_stopping_time_are_left_undecided():
    found = judge(samples(Equal(E(X[n]), mu), without=("fixed-n",)))

    assert (found.verdict, found.reason[:17]) == ("undecided", "without a fixed n")


@pytest.mark.parametrize(("name", "rate"), [("softmax", None), ("ucb", 0.1)])
def test_an_algorithm_that_does_not_exist_is_refused_by_name(name, rate):
    with pytest.raises(ValueError, match=name):
        algorithm(name, rate)
