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

arm, t = index("a", Arms), index("t", Rounds)

means = Variable("mu", REAL.over(Arms), r"\mu")
chosen = Variable("A_t", Type(Kind.INTEGER, (Rounds,), random=True, within=Arms), "A")
received = Variable("R_t", Type(axes=(Rounds,), random=True), "R")
# What each arm would pay in each round.
offered = Variable("X", Type(axes=(Rounds, Arms), random=True))

total_reward = Sum(t, received[t])


@symbol(r"\mu^*")
def best_mean(means: Term) -> Term:
    return Max(arm, means[arm])


@symbol(r"\Delta", twin=numerics.gaps)
def gaps(means: Term) -> Term:
    return Table(arm, best_mean(means) - means[arm])


@symbol("N_T")
def pull_counts(chosen: Term) -> Term:
    return Table(arm, Sum(t, Indicator(Equal(chosen[t], arm))))


@symbol(r"\mathrm{Regret}(T)")
def expected_regret(means: Term, received: Term) -> Term:
    return T * best_mean(means) - E(Sum(t, received[t]))


Delta = gaps(means)
pulls = pull_counts(chosen)
regret = expected_regret(means, received)
