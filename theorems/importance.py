"""Averaging one law's samples to learn about another."""

import numerics
from theorems.claim import Assumption, Claim, Twin
from theorems.entry import Pitfall, Result, learning_theory
from theorems.language import REAL, E, Equal, ForAll, Implies, IndexSet, Max, Sum, Term, Variable, index
from theorems.settings import ALGEBRA
from theorems.settings.sampling import drawing_from, with_laws
from theorems.vocabulary.common import n
from theorems.vocabulary.norms import mean_under
from theorems.vocabulary.probability import variance
from theorems.vocabulary.samples import estimate_of

Pairs = IndexSet("state-action pairs", "Z")
z = index("z", Pairs)
d, d_b, f = (Variable(name, REAL.over(Pairs)) for name in ("d", "d_b", "f"))
OFF_POLICY = with_laws(drawing_from(d_b), d)


def _is_covered(d: Term, d_b: Term) -> Term:
    return ForAll(z, Implies(d[z] > 0, d_b[z] > 0))


def _largest_weight(d: Term, d_b: Term) -> Term:
    return Max(z, d[z] / d_b[z], where=d[z] > 0)


def _mean_squared_weight(d: Term, d_b: Term) -> Term:
    return Sum(z, d[z] ** 2 / d_b[z], where=d_b[z] > 0)


C = _largest_weight(d, d_b)
estimate = Sum(z, estimate_of(d_b)[z] * (d[z] / d_b[z]) * f[z], where=d_b[z] > 0)
covered = Assumption("coverage", _is_covered(d, d_b), words="The data can reach every pair that d does.")
bounded = Assumption("bounded", abs(f) <= 1, words="The function is at most 1 in size.")

IMPORTANCE_SAMPLING = Result(
    id="importance-sampling",
    title="Importance sampling",
    topic="coverage",
    source=learning_theory("29.18.2"),
    summary="Weighting the behaviour's samples by w = d/d_b removes the bias. The variance grows with w².",
    parts=(
        Claim(
            "unbiased",
            OFF_POLICY,
            Equal(E(estimate), mean_under(d, f)),
            (covered,),
            words="n pairs z are drawn from the behaviour's law d_b. The target's law is d.",
        ),
        Claim(
            "variance",
            OFF_POLICY,
            variance(estimate) <= _mean_squared_weight(d, d_b) / n,
            (covered, bounded),
            tight_when="f takes the values 1 and -1, and has mean 0 under d.",
        ),
        Claim(
            "largest-weight",
            OFF_POLICY,
            _mean_squared_weight(d, d_b) / n <= C / n,
            (covered,),
            words="So the variance is at most C/n, for the largest weight C.",
            tight_when="d sits on one pair.",
            twins=(Twin(C / n, numerics.importance_sampling_bound, (C, n)),),
        ),
    ),
    proof=(
        "In the mean of w f under d_b, the d_b cancels. Independence divides the variance of one sample "
        "by n, and that is at most the mean of w² under d_b, which is the mean of w under d."
    ),
)

other, other_b = Variable("d_prime", d.type, "d'"), Variable("d_b_prime", d.type, "d_b'")

LARGE_RATIO_VARIANCE = Pitfall(
    id="large-ratio-variance",
    title="A larger ratio, taken to mean a larger variance",
    topic="coverage",
    source=learning_theory("29.18.2"),
    summary="A huge weight adds little variance if it sits on a pair that the target policy hardly uses.",
    claim=Claim(
        "monotone",
        with_laws(ALGEBRA, d, d_b, other, other_b),
        _mean_squared_weight(d, d_b) - 1 >= _mean_squared_weight(other, other_b) - 1,
        (
            Assumption("coverage", d_b > 0, other_b > 0, words="The data reach every pair."),
            Assumption("larger-ratio", _largest_weight(other, other_b) < C, words="The first C is larger."),
        ),
        words="Each side is the variance of the weights, in one of two problems.",
    ),
    repair="The variance follows the mean of the weights under the target law. The largest only bounds it.",
    repaired_by=IMPORTANCE_SAMPLING.id,
)
