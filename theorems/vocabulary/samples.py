"""Samples from one law, and samples at every pair of an MDP."""

from dataclasses import replace

from theorems.language import INTEGER, Sum, Term, Type, Variable, index, sqrt, symbol
from theorems.vocabulary.common import Actions, Samples, States, n
from theorems.vocabulary.mdp import P, r
from theorems.vocabulary.model import Model

X = Variable("X", Type(axes=(Samples,), random=True))
mu = Variable("mu", latex=r"\mu")
sigma2 = Variable("sigma2", latex=r"\sigma^2")
# The mean of each sample, given those before it.
foreseen = Variable("m", X.type)
i = index("i", Samples)


@symbol(r"\sigma")
def standard_deviation(variance: Term) -> Term:
    return sqrt(variance)


@symbol(r"\hat{\mu}_n", spellings=(r"\bar{X}_n",))
def sample_mean(X: Term) -> Term:
    return Sum(i, X[i]) / n


@symbol(r"\hat{\mu}_{#2}", spellings=(r"\bar{X}_{#2}",))
def prefix_mean(X: Term, m: Term) -> Term:
    """The mean of the first m samples."""
    return Sum(i, X[i], over=(1, m)) / m


mu_hat, sigma = sample_mean(X), standard_deviation(sigma2)


def estimate_of(table: Variable) -> Variable:
    """The same table, as the samples show it. For a law, that is how often each point was drawn."""
    letter, *subscript = table.label.latex.partition("_")
    hatted = "".join([rf"\hat{{{letter}}}", *subscript])
    return Variable(f"{table.name}_hat", replace(table.type, random=True), hatted)


# At each pair: one reward, the number of samples drawn, and the model that they give.
reward = Variable("reward", Type(axes=(States, Actions), random=True), "R")
N = Variable("N", INTEGER.over(States, Actions))
P_hat, r_hat = estimate_of(P), estimate_of(r)
M_hat = Model(P_hat, r_hat)
