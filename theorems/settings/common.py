"""What every setting assumes of its sizes and parameters."""

from theorems.claim import Assumption, Setting
from theorems.language import Variable
from theorems.vocabulary.common import A, H, K, S, T, delta, epsilon, gamma, k, n
from theorems.vocabulary.mdp import eps_opt, eps_P, eps_r
from theorems.vocabulary.norms import rows_sum_to_one


def distributions(name: str, what: str, *tables: Variable) -> tuple[Assumption, ...]:
    """Each row of these tables is a law: two assumptions, which textbooks join as `stochastic`."""
    return (
        Assumption(
            f"{name}-nonnegative",
            *(table >= 0 for table in tables),
            words=f"No {what} probability is negative.",
            group="stochastic",
        ),
        Assumption(
            f"{name}-sums-to-one",
            *map(rows_sum_to_one, tables),
            words=f"Each row of {what} probabilities sums to 1.",
            group="stochastic",
        ),
    )


def unit_range(what: str, draws: Variable, *about: Variable) -> Assumption:
    words = f"Every {what} lies in [0, 1]."
    return Assumption("unit-range", draws >= 0, draws <= 1, words=words, about=(draws, *about))


RANGES = (k >= 0, *(count >= 1 for count in (n, T, H, K, S, A)))
DISCOUNT = (
    Assumption("discount-nonnegative", gamma >= 0, words="The discount is at least 0.", group="discount"),
    Assumption("discount-below-one", gamma < 1, words="The discount is below 1.", group="discount"),
)
PARAMETERS = (
    *DISCOUNT,
    Assumption("delta-positive", delta > 0, words="The failure probability is positive."),
    Assumption("delta-below-one", delta < 1, words="The failure probability is below 1."),
    Assumption(
        "epsilon-positive",
        *(each > 0 for each in (epsilon, eps_r, eps_P, eps_opt)),
        words="The accuracy is positive.",
    ),
)

ALGEBRA = Setting("algebra", PARAMETERS, RANGES)
