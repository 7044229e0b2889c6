"""The settings, with their standing assumptions. Each is atomic, so that it can be dropped alone."""

from theorems.settings.bandit import BANDIT
from theorems.settings.common import ALGEBRA
from theorems.settings.mdp import EPISODIC, MDP
from theorems.settings.sampling import GENERATIVE, SAMPLES

SETTINGS = (ALGEBRA, MDP, EPISODIC, SAMPLES, GENERATIVE, BANDIT)

__all__ = ["ALGEBRA", "BANDIT", "EPISODIC", "GENERATIVE", "MDP", "SAMPLES", "SETTINGS"]
