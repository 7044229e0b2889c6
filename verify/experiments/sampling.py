"""Which experiments serve a claim in the settings `samples` and `generative`."""

from theorems.claim import Claim
from theorems.language import Term
from theorems.language.operators import AVERAGES, Op
from theorems.vocabulary.common import Actions, States, n
from theorems.vocabulary.mdp import r
from theorems.vocabulary.samples import N, X, mu, mu_hat, r_hat, reward
from verify.evaluation.numbers import Untestable
from verify.experiments.base import Experiment, needs_paths, unfolded
from verify.experiments.sequences import Sequences
from verify.experiments.stopping import Stopped
from verify.experiments.streams import FixedCounts, Source

_ONE_LAW = Source((), X, mu, mu_hat, n)
_EVERY_PAIR = Source((States, Actions), reward, r, r_hat, N)


def of_one_law(claim: Claim) -> list[Experiment]:
    if not {X, mu} & set(claim.variables):
        return []
    one_by_one = Sequences(_dropped(claim, "independence", "same-law"))
    if not needs_paths(claim, [X], [mu_hat]):
        unequal = [one_by_one] if claim.drops("same-law") else []
        return [FixedCounts(_ONE_LAW, _dropped(claim, "independence")), *unequal, *_stopped(claim, _ONE_LAW)]
    if claim.drops("fixed-n"):
        raise Untestable("without a fixed n, only claims about the sample mean can be computed")
    return [one_by_one]


def at_every_pair(claim: Claim) -> list[Experiment]:
    if not {reward, r, r_hat, N} & set(claim.variables):
        return []
    fixed = FixedCounts(_EVERY_PAIR, _dropped(claim, "independence", "independent-pairs"))
    return [fixed, *_stopped(claim, _EVERY_PAIR)]


def _dropped(claim: Claim, *names: str) -> list[str]:
    return [name for name in names if claim.drops(name)]


def _stopped(claim: Claim, source: Source) -> list[Experiment]:
    if not claim.drops("fixed-n"):
        return []
    return [Stopped(source, payoff, sign) for payoff, sign in _aims(claim, source)]


def _aims(claim: Claim, source: Source) -> list[tuple[Term, int]]:
    """What an adversary should push up (1) or down (-1) to break the claim."""
    conclusion, free = claim.conclusion, set(claim.variables)
    for term in unfolded(conclusion):
        if term.label in AVERAGES and free.issuperset(term.variables):
            if conclusion.label in (Op.LE, Op.LT, Op.GE, Op.GT) and term in conclusion.args:
                is_smaller_side = (term == conclusion.args[0]) == (conclusion.label in (Op.LE, Op.LT))
                return [(term.args[0], 1 if is_smaller_side else -1)]
            return [(term.args[0], 1), (term.args[0], -1)]
    return [(conclusion, -1), (source.estimate, 1), (source.estimate, -1)]
