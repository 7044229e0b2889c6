"""What a fit to random data says about data not yet seen."""

from dataclasses import replace

import numerics
from theorems.approximation import Features
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Pitfall, Result, learning_theory
from theorems.language import (
    REAL,
    E,
    Equal,
    IndexSet,
    Indicator,
    Max,
    Pr,
    Sum,
    Table,
    Term,
    Variable,
    index,
    inverse,
    log,
    size,
    sqrt,
    symbol,
    transpose,
)
from theorems.language.operators import Binding
from theorems.settings import SAMPLES
from theorems.settings.sampling import drawing_from, with_laws
from theorems.vocabulary.common import Samples, delta, n
from theorems.vocabulary.norms import invertible
from theorems.vocabulary.probability import variance
from theorems.vocabulary.samples import X, estimate_of, i, mu, sigma2

Functions, Points = IndexSet("functions", "F", first=1), IndexSet("points", "Z")
g, z = index("f", Functions), index("z", Points)
loss = Variable("loss", REAL.over(Functions, Points), r"\ell")
p, q = Variable("p", REAL.over(Points)), Variable("q", REAL.over(Points))
p_hat = estimate_of(p)
radius = sqrt(log(2 * size(Functions) / delta) / (2 * n))
losses = (
    Assumption("unit-range", loss >= 0, loss <= 1, words="Every loss lies in [0, 1]."),
    Assumption("finite-class", words="There are finitely many functions, F of them.", in_types=True),
)


def _rarely_misleads(loss: Term, tested_on: Term) -> Term:
    return Pr(Max(g, abs(Sum(z, (tested_on[z] - p_hat[z]) * loss))) > radius) <= delta


FINITE_CLASS_GENERALIZATION = Result(
    id="finite-class-generalization",
    title="Generalization in a finite class",
    topic="approximation",
    source=learning_theory("29.14"),
    summary="With probability at least 1 - δ, every function's training loss is near its true loss.",
    parts=(
        Claim(
            "uniform",
            drawing_from(p),
            _rarely_misleads(loss[g, z], p),
            losses,
            words="n points z are drawn from the law p, and p̂ holds their frequencies.",
            tight_when="In the order √(log F/n).",
            twins=(Twin(radius, numerics.finite_class_radius, (n, delta, size(Functions))),),
        ),
    ),
    proof="Apply hoeffding-radius to each function's losses at δ/F, then union-bound.",
    near_misses=(
        Claim(
            "fixed-loss",
            drawing_from(p),
            _rarely_misleads(Indicator(p_hat[z] > 0), p),
            words="The loss is built from the same data, as a bootstrapped target is: 1 at each point seen.",
        ),
        Claim(
            "no-shift",
            with_laws(drawing_from(p), q),
            _rarely_misleads(loss[g, z], q),
            losses,
            words="The true loss is taken under another law, q.",
        ),
    ),
)

Phi = Variable("Phi", REAL.over(Samples, Features), r"\Phi")
phi, f = Variable("phi", REAL.over(Features), r"\phi"), Variable("f", REAL.over(Samples))
# The rows of Φ fix n, and the noise has one law, of any range.
_IDLE = ("fixed-n", "same-law", "unit-range")
REGRESSION = replace(SAMPLES, assumptions=tuple(x for x in SAMPLES.assumptions if x.name not in _IDLE))
gram = transpose(Phi) @ Phi
full_rank = Assumption("full-rank", invertible(gram), words="The d features are linearly independent.")


@symbol(r"\hat{\theta}\left(#2\right)")
def weights(Phi: Term, y: Term) -> Term:
    """Those of least squares, for the targets y."""
    return inverse(transpose(Phi) @ Phi) @ (transpose(Phi) @ y)


@symbol(r"\Pi_{#1} @2", binding=Binding.PRODUCT)
def fit(Phi: Term, y: Term) -> Term:
    return Phi @ weights(Phi, y)


@symbol(r"\lVert #1 \rVert^2 / n", binding=Binding.PRODUCT)
def mean_square(x: Term) -> Term:
    return Sum(i, x[i] ** 2) / n


@symbol("#1", binding=Binding.SUM)
def as_features(x: Term) -> Term:
    return Table((i, index("j", Features)), x[i])


def _risk(noise: Term, Phi: Term = Phi) -> Term:
    return E(mean_square(fit(Phi, f + noise) - f))


def _bias_plus_variance(Phi: Term) -> Term:
    return mean_square(f - fit(Phi, f)) + sigma2 * size(Features) / n


def _with_noise(name: str, noise: Term, words: str) -> Claim:
    return Claim(name, REGRESSION, Equal(_risk(noise), _bias_plus_variance(Phi)), (full_rank,), words=words)


y = f + (X - mu)
spread = sigma2 * (phi @ inverse(gram) @ phi)
noisy_features = as_features(X - mu)

LEAST_SQUARES_RISK = Result(
    id="least-squares-risk",
    title="The risk of least squares",
    topic="approximation",
    source=learning_theory("29.14"),
    summary="A linear fit's error is what the features cannot express, plus σ²d/n from the noise.",
    parts=(
        replace(
            _with_noise(
                "risk", X - mu, "The targets are f plus the noise X - μ. Π projects on the features Φ."
            ),
            twins=(Twin(_bias_plus_variance(Phi), numerics.least_squares_risk, (Phi, f, sigma2)),),
        ),
        Claim(
            "prediction",
            REGRESSION,
            Equal(variance(phi @ weights(Phi, y)), spread),
            (full_rank,),
            words="The variance of the prediction at new features φ.",
            twins=(Twin(spread, numerics.prediction_variance, (Phi, phi, sigma2)),),
        ),
    ),
    proof=(
        "The fit is Πf + Πξ, for the projection Π on the features and the noise ξ. Πξ is orthogonal to "
        "f - Πf, and its mean square is σ² tr Π = σ²d."
    ),
    near_misses=(
        _with_noise("uncorrelated", Table(i, X[1] - mu), "Every target has the same draw of the noise."),
        _with_noise("zero-mean", X, "The noise keeps its mean."),
        Claim(
            "fixed-design",
            REGRESSION,
            Equal(_risk(X - mu, noisy_features), E(_bias_plus_variance(noisy_features))),
            words="The feature is the noise itself.",
        ),
    ),
    notes=("The noise here is independent. The proof needs only mean 0 and covariance σ²I.",),
)

TRAINING_ERROR = Pitfall(
    id="training-error",
    title="Training and test errors against different targets",
    topic="approximation",
    source=learning_theory("29.14.1"),
    summary=(
        "The listing scores training against noisy targets and testing against clean ones, "
        "so its test error can be the smaller."
    ),
    claim=Claim("smaller", REGRESSION, E(mean_square(fit(Phi, y) - y)) <= _risk(X - mu), (full_rank,)),
    repair="Add the noise's variance σ² to the test error. Training is then smaller, by 2σ²d/n on average.",
    repaired_by=LEAST_SQUARES_RISK.id,
)
