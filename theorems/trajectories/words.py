"""S_t, A_t, R_t and G_t. They have a value only inside an average, or on a given path."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from theorems.language import INTEGER, REAL, Function, IndexSet, Kind, Number, Term, Type, Variable, symbol
from theorems.language.operators import Binding
from theorems.language.symbols import Call
from theorems.vocabulary.common import Actions, States

NO_VALUE = Number(0) / 0


class Intractable(Exception):
    """A quantity that has a meaning, but no finite formula here. The message says why."""


def _random(letter: str, result: Type, time: Term) -> Term:
    return Function(f"{letter}_t", (INTEGER,), replace(result, random=True))(time)


@symbol("S_{#1}")
def state(time: Term) -> Term:
    return _random("S", replace(INTEGER, within=States), time)


@symbol("A_{#1}")
def action(time: Term) -> Term:
    return _random("A", replace(INTEGER, within=Actions), time)


@symbol("R_{#1}")
def reward(time: Term) -> Term:
    """What the step before `time` paid."""
    return _random("R", REAL, time)


@symbol("G_{#1}")
def return_from(time: Term) -> Term:
    return _random("G", REAL, time)


@symbol("@1")
def written_as(notation: Term, meaning: Term) -> Term:
    """Prints as the first term, and has the value of the second."""
    return meaning


class OverPaths(Call):
    """A symbol that binds the trajectory, as a sum binds its index.

    Its meaning depends on the shape of its arguments, so it is worked out anew for each of them.
    """

    def _infer_type(self) -> Type:
        body = self.args[3].type
        random = any(v.type.random for arg in self.args for v in arg.variables)
        is_statement = self.label.binding is Binding.QUANTIFIER
        return Type(Kind.TRUTH if is_statement else Kind.REAL, body.axes, random)

    @cached_property
    def _outcome(self) -> tuple[Term, str]:
        try:
            return self.label.definition(*self.args), ""
        except Intractable as obstacle:
            return NO_VALUE > 0 if self.type.kind is Kind.TRUTH else NO_VALUE, str(obstacle)

    @cached_property
    def unfolded(self) -> Term:
        return self._outcome[0]

    @property
    def obstacle(self) -> str:
        """Why it cannot be computed, if it cannot."""
        return self._outcome[1]

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        # What the meaning leaves out, such as ρ₀ when the start is given, plays no part in a claim.
        written = (v for arg in self.args[3:5] for v in arg.variables)
        return tuple(dict.fromkeys([*written, *self.unfolded.variables]))

    @cached_property
    def sets(self) -> tuple[IndexSet, ...]:
        return self.unfolded.sets

    def _replaced_below(self, replacements: Mapping[Term, Term]) -> Term:
        return super()._replaced_below({old: x for old, x in replacements.items() if not mentions_path(old)})


def is_word(term: Term) -> bool:
    return term.label in (state, action, reward, return_from)


def words_in(term: Term) -> Iterator[Term]:
    """Each S, A, R and G that no average has bound."""
    if is_word(term):
        yield term
    elif term.type.random and not isinstance(term, OverPaths):
        for arg in term.args:
            yield from words_in(arg)


def mentions_path(term: Term) -> bool:
    return next(words_in(term), None) is not None


def step_of(word: Term) -> Term:
    """The time of the first step that the word depends on."""
    return word.args[0] - 1 if word.label is reward else word.args[0]


def with_words(term: Term, meaning: Callable[[Term], Term]) -> Term:
    """For a term in which no index of its own is part of a time."""
    return term.substitute({word: meaning(word) for word in words_in(term)})


def fresh(variable: Variable, *taken: Term | Iterable[Term]) -> Variable:
    """The variable, primed until no free variable of these terms has its name."""
    terms = [term for each in taken for term in ([each] if isinstance(each, Term) else each)]
    names = {v.name for term in terms for v in term.variables}
    while variable.name in names:
        variable = variable.primed()
    return variable
