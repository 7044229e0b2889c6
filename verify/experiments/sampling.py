"""Which experiments serve a claim in the settings `samples` and `generative`."""

from dataclasses import replace

from theorems.claim import Claim
from theorems.language import Table, Variable
from theorems.vocabulary.common import Actions, Samples, States, n
from theorems.vocabulary.mdp import P, r
from theorems.vocabulary.samples import N, P_hat, X, estimate_of, foreseen, mu, mu_hat, r_hat, reward, sigma2
from verify.evaluation.numbers import Untestable
from verify.experiments.base import Experiment, needs_other_data, own_conditions, unfolded
from verify.experiments.crossing import Walk, crossings
from verify.experiments.laws import Draws
from verify.experiments.pairs import is_about_single_pairs
from verify.experiments.sequences import AnyJoint, Repeated, Sequences, Unequal
from verify.experiments.stopping import Stopped, aims
from verify.experiments.streams import Copies, Counts, Layout, Source


def of_one_law(claim: Claim) -> list[Experiment]:
    used = set(claim.variables)
    declared = (v for each in claim.setting.ranges for v in each.variables)
    law = next((v for v in declared if estimate_of(v) in used), None)
    if law is not None:
        return _summarised(Source(claim, (), n, law=law))
    if not ({X, foreseen, mu, sigma2} & used or (n in used and claim.drops("fixed-n"))):
        return []
    draws = Draws(claim, X, mu)
    source = Source(claim, (), n, draws, mu_hat)
    found: list[Experiment]
    if not needs_other_data(claim, Counts(source)):
        found = _summarised(source)
    elif claim.drops("fixed-n"):
        raise Untestable(_ONLY_SUMS)
    else:
        found = [Sequences(draws), *crossings(claim, Walk.of_samples(draws.free()))]
        found += [Repeated(draws)] if claim.drops("independence") else []
    if claim.drops("same-law"):
        found.append(Unequal(draws))
    return [*found, AnyJoint(draws)] if claim.drops("independence") else found


_ONLY_SUMS = "without a fixed n, only claims about sums and means over all n samples can be computed"


def at_every_pair(claim: Claim) -> list[Experiment]:
    used = set(claim.variables)
    if not {reward, r, r_hat, P_hat, N} & used:
        return []
    source = Source(
        claim,
        (States, Actions),
        N,
        Draws(claim, reward, r) if {reward, r, r_hat} & used or P_hat not in used else None,
        r_hat if r_hat in used else None,
        P if P_hat in used else None,
    )
    if not {r_hat, P_hat} & used:
        return [Counts(source)]
    # Sure rewards leave far fewer outcomes, so transitions can be followed to larger sizes.
    sources = [source] if r_hat in used else []
    sources += [replace(source, is_sure=bool(source.draws))] if P_hat in used else []
    found = [each for one in sources for each in _summarised(one)]
    return [*found, Counts(source, coupled=True)] if claim.drops("independent-pairs") else found


def _summarised(source: Source) -> list[Experiment]:
    """The experiments that keep counts alone."""
    claim, layouts = source.claim, [Layout.FREE]
    if source.axes:
        layouts.append(Layout.ALIKE if _can_be_alike(source) else Layout.LONE)
    sources = [replace(source, layout=layout) for layout in layouts]
    found: list[Experiment] = [*map(Counts, sources)]
    if claim.drops("independence"):
        found += map(Copies, sources)
    if claim.drops("fixed-n"):
        # Pairs that stop separately have no common count n.
        is_apart = claim.drops("equal-counts") and n not in claim.variables and Layout.ALIKE in layouts
        watched = replace(source, layout=Layout.ALIKE if is_apart else Layout.LONE) if source.axes else source
        found += [_checked(Stopped(watched, aim)) for aim in aims(claim, source.count)]
    return found


def _can_be_alike(source: Source) -> bool:
    claim, probe = source.claim, Counts(source)
    terms = (claim.conclusion, *map(probe.on_support, own_conditions(claim)))
    # Sure rewards may differ from pair to pair, and then one pair's estimate cannot stand for all.
    if source.is_sure and source.estimate is not None:
        return False
    return all(not term.type.random and is_about_single_pairs(term) for term in terms)


def _checked(stopped: Stopped) -> Stopped:
    """A table or a free index over the samples would run to the horizon, and not to the stopping time."""
    claim = stopped.claim
    terms = (claim.conclusion, *map(stopped.on_support, own_conditions(claim)))
    for part in (x for term in terms for x in unfolded(term, stopped.supplies, stopped.restate)):
        if isinstance(part, Table | Variable) and Samples in (part.type.within, *part.type.axes):
            raise Untestable(_ONLY_SUMS)
    return stopped
