"""Variances, conditional expectations and finite laws, for the random quantities of any setting."""

from theorems.language import (
    REAL,
    E,
    Equal,
    ForAll,
    If,
    IllTyped,
    IndexSet,
    Pr,
    Table,
    Term,
    Variable,
    index,
    symbol,
)
from theorems.language.operators import Binding
from theorems.vocabulary.common import indices_of

Atoms = IndexSet("values", "atoms")
atom = index("j", Atoms)


def law_variables(*axes: IndexSet) -> tuple[Variable, Variable]:
    """A finite law for each element of `axes`: its values, and their chances."""
    return Variable("values", REAL.over(*axes, Atoms)), Variable("chances", REAL.over(*axes, Atoms))


@symbol(r"#1 \in \{0, 1\}", binding=Binding.RELATION)
def is_bernoulli(draws: Term) -> Term:
    at = indices_of(*draws.type.axes)
    zero_or_one = Equal(draws[at], 0) | Equal(draws[at], 1)
    return ForAll(at, zero_or_one) if at else zero_or_one


@symbol(r"\operatorname{Var}\left(#1\right)")
def variance(x: Term) -> Term:
    return E((x - E(x)) ** 2)


@symbol(r"\operatorname{Cov}\left(#1, #2\right)")
def covariance(x: Term, y: Term) -> Term:
    return E((x - E(x)) * (y - E(y)))


@symbol(r"\mathbb{E}\left[#1; #2\right]")
def mean_on(x: Term, event: Term) -> Term:
    """E[x | event] Pr(event), which is 0 for an event that never happens."""
    return E(If(event, x, 0))


@symbol(r"\mathbb{E}\left[#1 \mid #2\right]")
def mean_given(x: Term, event: Term) -> Term:
    return mean_on(x, event) / Pr(event)


@symbol(r"\Pr\left(#1 \mid #2\right)")
def chance_given(event: Term, condition: Term) -> Term:
    return Pr(event & condition) / Pr(condition)


@symbol(r"\mathbb{E}\left[#1 \mid #2\right]")
def mean_given_index(x: Term, choice: Term) -> Term:
    """A random quantity: the mean of x given the value that a random index, such as A_t, has taken."""
    if choice.type.within is None:
        raise IllTyped(f"a mean can be given an event, an arm or a state, but not {choice.type}")
    (each,) = indices_of(choice.type.within)
    return Table(each, mean_given(x, Equal(choice, each)))[choice]
