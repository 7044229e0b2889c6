"""A bandit with K arms, played for T rounds."""

import numerics
from theorems.language import (
    REAL,
    E,
    Equal,
    Indicator,
    Kind,
    Max,
    Sum,
    Table,
    Term,
    Type,
    Variable,
    index,
    symbol,
)
from theorems.vocabulary.common import Arms, Rounds, T
from theorems.vocabulary.probability import law_variables

arm, t = index("a", Arms), index("t", Rounds)

means = Variable("mu", REAL.over(Arms), r"\mu")
chosen = Variable("A_t", Type(Kind.INTEGER, (Rounds,), random=True, within=Arms), "A")
received = Variable("R_t", Type(axes=(Rounds,), random=True), "R")
# What each arm would pay in each round.
offered = Variable("X", Type(axes=(Rounds, Arms), random=True))
# An arm with finitely many rewards pays values[a, j] with chance chances[a, j].
values, chances = law_variables(Arms)
# How often ε-greedy explores.
exploration = Variable("exploration", latex=r"\epsilon")

total_reward = Sum(t, received[t])


@symbol(r"\mu^*")
def best_mean(means: Term) -> Term:
    return Max(arm, means[arm])


@symbol(r"\Delta", twin=numerics.gaps)
def gaps(means: Term) -> Term:
    return Table(arm, best_mean(means) - means[arm])


@symbol("N_{#2}")
def pulls_after(chosen: Term, rounds: Term) -> Term:
    return Table(arm, Sum(t, Indicator(Equal(chosen[t], arm)), over=(1, rounds)))


@symbol(r"\hat{\mu}_{#3}")
def means_after(chosen: Term, received: Term, rounds: Term) -> Term:
    """Each arm's average reward so far. An arm that has not been pulled has none."""
    total = Sum(t, received[t] * Indicator(Equal(chosen[t], arm)), over=(1, rounds))
    return Table(arm, total / pulls_after(chosen, rounds)[arm])


@symbol(r"\mathrm{Regret}(#3)")
def regret_after(means: Term, received: Term, rounds: Term) -> Term:
    return rounds * best_mean(means) - E(Sum(t, received[t], over=(1, rounds)))


Delta = gaps(means)
pulls = pulls_after(chosen, T)
observed_means = means_after(chosen, received, T)
regret = regret_after(means, received, T)
