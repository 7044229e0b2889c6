"""Which experiments serve a claim in the setting `bandit`."""

from theorems.claim import Claim
from theorems.language.operators import AVERAGES
from theorems.settings.bandit import ALGORITHMS
from theorems.vocabulary.bandits import chosen, means, offered, pulls_after, received
from theorems.vocabulary.common import T
from verify.experiments.algorithms import NAMED, THOMPSON, UCB, NamedAlgorithm
from verify.experiments.arms import Bandit, Clock
from verify.experiments.base import Experiment, needs_other_data, own_conditions, unfolded
from verify.experiments.crossing import Walk, crossings
from verify.experiments.hostile import Picky, Switching
from verify.experiments.laws import Draws
from verify.experiments.named import FrozenPlay, NamedPlay, Streaks
from verify.experiments.play import RELAXED, Rewards
from verify.experiments.stopping import aims
from verify.experiments.tables import TablePlay


def played(claim: Claim) -> list[Experiment]:
    if not {chosen, received, offered, means} & set(claim.variables):
        return []
    draws = Draws(claim, offered, means)
    laws = draws.free()
    clocks = (x for x in Clock.candidates(claim) if not needs_other_data(claim, Bandit(laws, x)))
    clock = next(clocks, None)
    relaxed = [rewards for rewards, name in RELAXED.items() if claim.drops(name)]
    assumed = [x for x in NAMED if f"algorithm-{x.name}" in {each.name for each in claim.assumptions}]

    def under(algorithm: NamedAlgorithm, rewards: Rewards) -> NamedPlay:
        is_frozen = rewards is Rewards.COPIES and algorithm.is_deterministic and clock
        return (FrozenPlay if is_frozen else NamedPlay)(algorithm, draws, clock, rewards, bool(assumed))

    alone = crossings(claim, Walk.of_one_arm(laws))
    found: list[Experiment]
    if assumed:
        # A named algorithm makes no use of what it could foresee.
        found = [under(assumed[0], x) for x in (Rewards.FRESH, *relaxed) if x is not Rewards.FORESEEN]
        if clock and clock.last != T:
            # Such a clock tries only the last of at least two rounds.
            found.append(NamedPlay(assumed[0], draws, None, Rewards.FRESH, is_assumed=True))
            found[-1].name += "/by-round"
        if clock and assumed[0].is_deterministic and _is_about_every_run(claim):
            found.append(Streaks(assumed[0], draws, clock))
        # Thompson sampling asks more of the rewards than these laws promise.
        return found if assumed[0] is THOMPSON else [*found, *alone]

    found = [TablePlay(laws, rewards) for rewards in (Rewards.FRESH, *relaxed)]
    found += [under(algorithm, Rewards.FRESH) for algorithm in NAMED]
    found += [under(UCB, Rewards.COPIES)] if Rewards.COPIES in relaxed else []
    found += alone
    if clock:
        found += [Switching(draws, clock, aim) for aim in aims(claim, pulls_after(chosen, clock.last))]
        found += [Picky(draws, clock, wanted) for wanted in (0, 1) if Rewards.FORESEEN in relaxed]
    for each in found:
        each.relaxes = (*each.relaxes, *(f"algorithm-{name}" for name in ALGORITHMS if name != each.name))
    return found


def _is_about_every_run(claim: Claim) -> bool:
    """And assumes nothing of the runs, which a few of them could not show."""
    if any(v in (chosen, received) for each in own_conditions(claim) for v in each.variables):
        return False
    return claim.conclusion.type.random and not any(x.label in AVERAGES for x in unfolded(claim.conclusion))
