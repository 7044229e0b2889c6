"""Samples from one law, and samples at every pair of an MDP."""

import numerics
from theorems.language import INTEGER, Sum, Term, Type, Variable, index, symbol
from theorems.vocabulary.common import Actions, Samples, States, n

X = Variable("X", Type(axes=(Samples,), random=True))
mu = Variable("mu", latex=r"\mu")


@symbol(r"\hat{\mu}_n", twin=numerics.sample_mean, spellings=(r"\bar{X}_n",))
def sample_mean(X: Term) -> Term:
    i = index("i", Samples)
    return Sum(i, X[i]) / n


mu_hat = sample_mean(X)

# At each pair: one reward, the number of rewards drawn, and their average.
reward = Variable("reward", Type(axes=(States, Actions), random=True), "R")
N = Variable("N", INTEGER.over(States, Actions))
r_hat = Variable("r_hat", reward.type, r"\hat{r}")
