"""The concrete random experiments that stand for a setting's "any law" and "any algorithm".

A structural assumption is dropped by choosing a wider experiment, so each one here knows which it relaxes.
"""

from theorems.claim import Claim
from theorems.settings.common import PARAMETERS
from verify.experiments import bandits, interaction, sampling
from verify.experiments.base import Experiment, own_conditions
from verify.experiments.finite_space import on_any_space

_BY_SETTING = {
    "mdp": interaction.in_an_mdp,
    "episodic": interaction.in_an_mdp,
    "samples": sampling.of_one_law,
    "generative": sampling.at_every_pair,
    "bandit": bandits.played,
}
_SAMPLING = ("samples", "generative", "bandit")
_OF_PARAMETERS = (*(each.name for each in PARAMETERS), "visited")


def experiments_for(claim: Claim) -> list[Experiment]:
    """Every kind of experiment that meets the claim's structural assumptions."""
    of_setting = _BY_SETTING.get(claim.setting.name)
    found = (of_setting(claim) if of_setting else []) or [on_any_space(claim)]
    if claim.setting.name in _SAMPLING and any(map(claim.drops, _OF_PARAMETERS)):
        # What a parameter does outside its range, one experiment shows as well as many.
        found = [found[0], *(each for each in found[1:] if set(each.relaxes) & set(claim.without))]
    for each in found:
        # Drawn outcomes could not show that an assumption on them always holds.
        kept = map(each.on_support, own_conditions(claim))
        each.can_draw &= not any(v.type.random for condition in kept for v in condition.variables)
    return found
