"""E^π, Pr^π, Var^π and "almost surely": the four ways to speak of a trajectory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from theorems.language import (
    Equal,
    ForAll,
    If,
    IllTyped,
    Indicator,
    Kind,
    Symbol,
    Table,
    Term,
    Variable,
    index,
    symbol,
)
from theorems.language.binders import ALWAYS, Fold
from theorems.language.operators import Binding, Op
from theorems.language.term import Operand, as_term
from theorems.trajectories.averages import conditional_mean
from theorems.trajectories.chain import Chain, Step
from theorems.trajectories.loops import on_every_path, on_every_sequence
from theorems.trajectories.times import counters_in
from theorems.trajectories.words import (
    NO_VALUE,
    OverPaths,
    action,
    fresh,
    reward,
    state,
    with_words,
    words_in,
)
from theorems.vocabulary import common, mdp
from theorems.vocabulary.accents import in_model
from theorems.vocabulary.rewards import j, reward_values

# Each symbol below takes P, r, π, the body, the condition, γ, ρ₀, and the P, r and π of later steps.


def _chain(
    P: Term, r: Term, pi: Term, body: Term, given: Term, gamma: Term, rho: Term, *later: Term
) -> Chain:
    return Chain(Step((P, r), pi), Step((later[0], later[1]), later[2]), gamma, rho)


def _notation(letter: str, opening: str, closing: str) -> Callable[..., str]:
    def notation(P: Term, r: Term, pi: Term, body: Term, given: Term, *_: Term) -> str:
        inside = "#4" if given == ALWAYS else r"#4 \mid{} #5"
        return rf"{in_model(letter)(P, r)}^{{#3}}\left{opening}{inside}\right{closing}"

    return notation


def _mean(body: Term, args: tuple[Term, ...]) -> Term:
    chain = _chain(*args)
    mean = conditional_mean(body, args[4], chain)
    conditions = [*chain.laws(mean), *(each >= 0 for each in counters_in(body, args[4]))]
    return If(reduce(Term.__and__, conditions), 1, NO_VALUE) * mean if conditions else mean


@symbol(_notation(r"\mathbb{E}", "[", "]"))
def path_expectation(*args: Term) -> Term:
    return _mean(args[3], args)


@symbol(_notation(r"\mathrm{Pr}", "(", ")"))
def path_probability(*args: Term) -> Term:
    return _mean(Indicator(args[3]), args)


@symbol(_notation(r"\mathrm{Var}", "(", ")"))
def path_variance(*args: Term) -> Term:
    return _mean(args[3] ** 2, args) - _mean(args[3], args) ** 2


@symbol("#4", binding=Binding.QUANTIFIER)
def surely(*args: Term) -> Term:
    return on_every_path(args[3], _chain(*args))


@symbol("#4", binding=Binding.QUANTIFIER)
def whatever_the_rewards(*args: Term) -> Term:
    return on_every_sequence(args[3], _chain(*args))


_ON_EVERY = (surely, whatever_the_rewards)


@dataclass(frozen=True)
class Process:
    """The trajectory of the policy `pi` in the model (P, r). It is an episode if P has a stage axis."""

    P: Term
    r: Term
    pi: Term
    gamma: Term = common.gamma
    rho: Term = mdp.rho

    def E(self, body: Operand, given: Term = ALWAYS) -> Term:
        return self._bound(path_expectation, _of_kind(as_term(body), is_statement=False), given)

    def Pr(self, event: Term, given: Term = ALWAYS) -> Term:
        return self._bound(path_probability, _of_kind(event, is_statement=True), given)

    def Var(self, body: Operand, given: Term = ALWAYS) -> Term:
        return self._bound(path_variance, _of_kind(as_term(body), is_statement=False), given)

    def given(self, body: Operand, *known: Term) -> Term:
        """E[body | S_t, A_t]: a function of the states and actions that are `known`, so still random."""
        names: list[Variable] = []
        for word in known:
            if word.label not in (state, action) or word.type.within is None:
                raise IllTyped(f"only states and actions can be given without a value, and not {word}")
            letter = index("s" if word.label is state else "a", word.type.within)
            names.append(fresh(letter, as_term(body), known, names, (self.P, self.r, self.pi)))
        condition = reduce(Term.__and__, map(Equal, known, names))
        return Table(tuple(names), self.E(body, condition))[known]

    def surely(self, statement: Term) -> Term:
        """As a conclusion: the statement holds with probability 1."""
        return self._bound(surely, _of_kind(statement, is_statement=True), ALWAYS)

    def for_any_rewards(self, statement: Term) -> Term:
        """As a conclusion: the statement holds for every sequence of rewards, whatever pays them."""
        return self._bound(whatever_the_rewards, _of_kind(statement, is_statement=True), ALWAYS)

    def always(self, statement: Term) -> Term | None:
        """As an assumption: a condition on R_t holds at every time t. None for any other statement."""
        words = set(words_in(statement))
        if len(words) != 1 or (word := words.pop()).label is not reward or not word.variables:
            return None
        each = fresh(j, statement)
        condition = with_words(statement, lambda _: reward_values[each])
        return None if set(word.variables) & set(condition.variables) else ForAll(each, condition)

    def _bound(self, binder: Symbol, body: Term, given: Term) -> Term:
        tables, given = (self.P, self.r, self.pi), _of_kind(given, is_statement=True)
        return OverPaths.build(binder, *tables, body, given, self.gamma, self.rho, *tables)


def _of_kind(term: Term, is_statement: bool) -> Term:
    if (term.type.kind is Kind.TRUTH) != is_statement:
        raise IllTyped(f"{term} is {term.type}, where {'an event' if is_statement else 'a number'} is needed")
    return term


def obstacle_in(conclusion: Term, conditions: Sequence[Term] = ()) -> str:
    """Why what a claim says of trajectories cannot be computed, if it cannot."""
    for term in (*_assumed(conclusion), *conditions):
        for found in (part for part in term.walk() if part.label in _ON_EVERY):
            return (
                f"that {found} holds almost surely can be tested as a conclusion, but not assumed or denied"
            )
    parts = (part for term in (conclusion, *conditions) for part in term.walk())
    stuck = (part for part in parts if isinstance(part, OverPaths) and part.obstacle)
    return next((f"{part} cannot be computed exactly: {part.obstacle}" for part in stuck), "")


def _assumed(statement: Term) -> list[Term]:
    """The parts of a statement that one failing path would not refute."""
    match statement.label, statement.args:
        case Op.AND, (x, y):
            return _assumed(x) + _assumed(y)
        case Op.IMPLIES | Fold.ALL, (*premises, x):
            return [*premises, *_assumed(x)]
    return list(statement.args) if statement.label in _ON_EVERY else [statement]
