"""How far the mean of samples strays."""

import numerics
from theorems.claim import Claim, Twin
from theorems.entry import Result, learning_theory
from theorems.language import Exists, Iff, Pr, Sum, Term, ceiling, exp, index, log, sqrt
from theorems.settings import ALGEBRA, BANDIT, SAMPLES
from theorems.vocabulary.bandits import arm, chosen, means, means_after, pulls_after, received, t
from theorems.vocabulary.common import K, Samples, T, delta, epsilon, n
from theorems.vocabulary.samples import X, foreseen, i, mu, mu_hat, prefix_mean, sigma2

error = mu_hat - mu
one_tail = exp(-2 * n * epsilon**2)
two_tails = Twin(2 * one_tail, numerics.hoeffding_tail, (n, epsilon))

HOEFFDING_TAIL = Result(
    id="hoeffding-tail",
    title="Hoeffding's inequality",
    topic="concentration",
    source=learning_theory("29.4"),
    summary="The chance that the sample mean is off by ε falls exponentially in nε².",
    parts=(
        Claim(
            "two-sided",
            SAMPLES,
            Pr(abs(error) >= epsilon) <= 2 * one_tail,
            tight_when="A fair coin, whose tail has the same 2 in its exponent as n grows.",
            twins=(two_tails,),
        ),
        Claim("upper-tail", SAMPLES, Pr(error >= epsilon) <= one_tail),
        Claim("lower-tail", SAMPLES, Pr(error <= -epsilon) <= one_tail),
    ),
    proof=(
        "Apply Markov's inequality to exp(λ Σ (X - μ)). Independence splits its mean into n factors, "
        "and Hoeffding's lemma bounds each by exp(λ²/8). Take λ = 4ε."
    ),
    notes=("For samples in [a, b], put ε/(b - a) in place of ε.",),
)

radius = sqrt(log(2 / delta) / (2 * n))
enough = log(2 / delta) / (2 * epsilon**2)

HOEFFDING_RADIUS = Result(
    id="hoeffding-radius",
    title="Hoeffding's confidence radius",
    topic="concentration",
    source=learning_theory("29.4"),
    summary="With probability at least 1 - δ, the sample mean is within √(log(2/δ)/(2n)) of the true mean.",
    parts=(
        Claim(
            "coverage",
            SAMPLES,
            Pr(abs(error) > radius) <= delta,
            words="The interval misses the mean with probability at most δ.",
            tight_when="In its rate 1/√n only.",
            twins=(
                Twin(radius, numerics.hoeffding_radius, (n, delta)),
                Twin(mu_hat, numerics.sample_mean, (X,)),
            ),
        ),
        Claim(
            "sample-size",
            ALGEBRA,
            Iff(radius <= epsilon, n >= enough),
            words="How many samples bring the radius down to ε.",
            twins=(Twin(ceiling(enough), numerics.hoeffding_sample_size, (epsilon, delta)),),
        ),
    ),
    proof="Set the bound of hoeffding-tail equal to δ, and solve for ε or for n.",
    notes=("For samples in [a, b], multiply the radius by b - a.",),
)

m = index("m", Samples)


def _shared_radius(shares: Term, count: Term) -> Term:
    return sqrt(log(2 * shares / delta) / (2 * count))


def _some_prefix_misses(shares: Term) -> Term:
    return Pr(Exists(m, abs(prefix_mean(X, m) - mu) > _shared_radius(shares, m)))


def _some_arm_misses(rounds: Term) -> Term:
    count, estimate = pulls_after(chosen, rounds)[arm], means_after(chosen, received, rounds)[arm]
    return Exists(arm, abs(estimate - means[arm]) > _shared_radius(K * T, count), where=count >= 1)


ANYTIME_RADIUS = Result(
    id="anytime-radius",
    title="A radius for every count at once",
    topic="concentration",
    source=learning_theory("29.5"),
    summary="With δ shared among all possible counts, the radius holds at a count that the data chose.",
    parts=(
        Claim(
            "up-to-n",
            SAMPLES,
            _some_prefix_misses(n) <= delta,
            twins=(Twin(_shared_radius(n, n), numerics.anytime_radius, (n, delta, n)),),
        ),
        Claim(
            "for-ever",
            SAMPLES,
            _some_prefix_misses(m * (m + 1)) <= delta,
            implies="since n is arbitrary and not in the radius, it holds for all m ≥ 1 at once",
            twins=(Twin(_shared_radius(n * (n + 1), n), numerics.anytime_radius, (n, delta)),),
        ),
        Claim(
            "adaptive",
            BANDIT,
            Pr(_some_arm_misses(T)) <= delta,
            words="An agent chooses which pair to sample next. Each of the K = SA pairs is an arm.",
        ),
        Claim(
            "every-round",
            BANDIT,
            Pr(Exists(t, _some_arm_misses(t))) <= delta,
            words="The same radius holds in all T rounds at once.",
        ),
    ),
    proof=(
        "Apply hoeffding-radius to each count m with its share of δ, then union-bound; the shares "
        "1/(m(m + 1)) add up to 1. For an agent, deal each pair a stack of independent samples in advance: "
        "whatever it does, it sees the top of each stack."
    ),
    notes=("The count need not be fixed: the event covers every m, so it covers any that the data pick.",),
)


def _bernstein_radius(variance: Term) -> Term:
    return sqrt(2 * variance * log(2 / delta) / n) + 2 * log(2 / delta) / (3 * n)


BERNSTEIN = Result(
    id="bernstein",
    title="Bernstein's radius",
    topic="concentration",
    source=learning_theory("29.4", follows=True),
    summary="A small variance gives a smaller radius, at the price of a second term of order 1/n.",
    parts=(
        Claim(
            "coverage",
            SAMPLES,
            Pr(abs(error) > _bernstein_radius(sigma2)) <= delta,
            tight_when="In its leading term, as n grows and then δ shrinks.",
            twins=(Twin(_bernstein_radius(sigma2), numerics.bernstein_radius, (n, delta, sigma2)),),
        ),
    ),
    proof="Set Bernstein's tail 2 exp(-nε²/(2σ² + 2ε/3)) to δ, solve for ε, and use √(x + y) ≤ √x + √y.",
    near_misses=(
        Claim(
            "true-variance",
            SAMPLES,
            Pr(abs(error) > _bernstein_radius(Sum(i, (X[i] - mu_hat) ** 2) / n)) <= delta,
            words="The sample variance stands in for σ².",
        ),
    ),
)

_ADAPTED = ("independence", "same-law")

AZUMA_HOEFFDING = Result(
    id="azuma-hoeffding",
    title="The Azuma-Hoeffding inequality",
    topic="concentration",
    source=learning_theory("29.2", follows=True),
    summary="Dependent samples obey Hoeffding's bound too, if each is compared with its mean given the past.",
    parts=(
        Claim(
            "tail",
            SAMPLES,
            Pr(abs(Sum(i, X[i] - foreseen[i])) >= n * epsilon) <= 2 * one_tail,
            without=_ADAPTED,
            words="m(i) is the mean of X(i), given the samples before it. Their joint law is arbitrary.",
            tight_when="As hoeffding-tail.",
            twins=(two_tails,),
        ),
    ),
    proof="As hoeffding-tail, but peel off one factor at a time, with Hoeffding's lemma given the past.",
    near_misses=(
        Claim(
            "conditional-mean",
            SAMPLES,
            Pr(abs(Sum(i, X[i] - mu)) >= n * epsilon) <= 2 * one_tail,
            without=_ADAPTED,
            words="The samples are compared with their plain mean.",
        ),
    ),
)
