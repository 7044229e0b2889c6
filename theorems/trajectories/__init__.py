"""The trajectory S_t, A_t, R_{t+1} of a policy in an MDP, and what can be said about it.

Nothing here is sampled. An average over trajectories means a formula in the tables P, r and π, and an
almost-sure statement means one about every path that ends in a loop.
"""

from theorems.trajectories.process import Process, obstacle_in
from theorems.trajectories.words import action, mentions_path, return_from, reward, state
from theorems.vocabulary.mdp import t

__all__ = ["Process", "action", "mentions_path", "obstacle_in", "return_from", "reward", "state", "t"]
