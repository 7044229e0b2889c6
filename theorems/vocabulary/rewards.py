"""Random rewards: a finite list of possible values, and their chances given a step's two ends."""

import numerics
from theorems.language import REAL, Equal, IndexSet, Sum, Table, Term, Variable, index, symbol
from theorems.vocabulary.common import Actions, Stages, States, a, h, s, s_next

Rewards = IndexSet("rewards", "rewards")
j = index("j", Rewards)

reward_values = Variable("reward_values", REAL.over(Rewards), r"\mathcal{R}")
reward_chances = Variable("reward_chances", REAL.over(States, Actions, States, Rewards), "q")
later_chances = Variable("reward_chances_later", reward_chances.type, r"q_{\mathrm{later}}")
stage_reward_chances = Variable("reward_chances", REAL.over(Stages, *reward_chances.type.axes), "q")

# A sequence of rewards that lists a few, and then repeats the last of them for ever.
Steps = IndexSet("steps", "steps")
listed_rewards = Variable("listed_rewards", REAL.over(Steps), r"\mathrm{rewards}")


@symbol("p")
def joint_law(P: Term, chances: Term) -> Term:
    """p(s', j | s, a): the chance of moving to s' and being paid the j-th reward."""
    return Table((s, a, s_next, j), P[s, a, s_next] * chances[s, a, s_next, j])


@symbol(r"\bar{R}")
def transition_reward(chances: Term, values: Term) -> Term:
    """The mean reward of a step from s by a to s'."""
    return chances @ values


@symbol(r"\mathbb{E}_{s' \sim #1}\left[#2\right]", twin=numerics.mean_reward)
def mean_reward(P: Term, R: Term) -> Term:
    return Table((s, a), Sum(s_next, P[s, a, s_next] * R[s, a, s_next]))


def has_mean(P: Term, chances: Term, r: Term) -> Term:
    """Rewards drawn with these chances have the mean r."""
    if P.type.axes[0] == Stages:
        return Equal(Table(h, mean_reward(P[h], transition_reward(chances[h], reward_values))), r)
    return Equal(mean_reward(P, transition_reward(chances, reward_values)), r)
