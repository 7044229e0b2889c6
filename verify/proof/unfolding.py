"""Putting Q and inverses into the terms that the library speaks in, before any search begins."""

from contextlib import suppress

from theorems import lemmas
from theorems.language import REAL, Type
from theorems.vocabulary.common import Actions, States
from verify.proof.context import Context, is_scalar
from verify.proof.facts import follows
from verify.proof.kernel.algebra import (
    ONE,
    ZERO,
    at_most,
    equal,
    minus,
    monomial,
    negation,
    nonnegative,
    scaled,
)
from verify.proof.kernel.binding import entry, opened, substitute, table
from verify.proof.kernel.meaning import tabulated
from verify.proof.kernel.nodes import Declared, Node, Refused, below, node
from verify.proof.kernel.rules import Theorem
from verify.proof.library import PARAMETERS, cited, from_identity

_TYPES = {"q_value": REAL.over(States, Actions), "inverse": REAL.over(States, States)}


def unfolded(context: Context, statement: Node) -> tuple[Node, list[Theorem]]:
    """An equivalent statement, and the theorems that say that it is."""
    equivalences = list[Theorem]()
    # Inside the chance of an event, a word stays as it is, so that the event is the one that was written.
    tried = {x for part in below(statement) if part.kind == "mean" for x in below(part) if x.kind == "call"}
    while word := next((x for x in below(statement) if _is_to_unfold(x) and x not in tried), None):
        tried.add(word)
        with suppress(Refused):
            type, meaning, equation = _word(context, word) if word.kind == "call" else _case(context, word)
            name = node("name", label=Declared("<replaced>", type))
            pattern = _abstracted(statement, word, name, {})
            old = tabulated(word, type) if type.axes else monomial(word)
            equivalences.append(context.kernel.replace(equation, name, old, meaning, pattern))
            statement = substitute(pattern, {name: meaning})
    return statement, equivalences


def _is_to_unfold(x: Node) -> bool:
    is_case = (x.kind == "abs" and is_scalar(x)) or (
        x.kind == "indicator" and (is_scalar(x) or x.args[0].kind == "all")
    )
    is_word = x.kind == "call" and x.label in _TYPES
    return (is_word or (is_case and not x.is_random)) and all(each.kind == "name" for each in x.free)


def _case(context: Context, atom: Node) -> tuple[Type, Node, Theorem]:
    """The value of an absolute value or an indicator whose case is known."""
    (x,) = atom.args
    cases = (
        {nonnegative(x): x, at_most(x, ZERO): scaled(-1, x)}
        if atom.kind == "abs"
        else {x: ONE, negation(x): ZERO}
    )
    for case, value in cases.items():
        if case.kind != "not" and (found := context.side(case)):
            return REAL, value, follows(equal(monomial(atom), value), found)
    raise Refused("either case may be")


def _word(context: Context, word: Node) -> tuple[Type, Node, Theorem]:
    type = _TYPES[word.label]
    if word.label == "inverse":
        if word.args[0].bound[0].label.sort.size != States.size:
            raise Refused("the library's matrices are over the states")
        fact = cited(context, lemmas.INVERSE_IS_SERIES, {"G": from_identity(word.args[0])})
    else:
        fact = cited(context, lemmas.Q_FROM_V, dict(zip(PARAMETERS["q_value"], word.args, strict=True)))
    return type, _solved_for(word, fact.statement), context.attempt.because(fact.reason, fact.theorem)


def _solved_for(word: Node, equation: Node) -> Node:
    indices = list[Node]()
    while equation.kind == "all":
        more, (equation,) = opened(equation, frozenset(indices))
        indices += more
    if equation.kind != "zero" or len(indices) != 2:
        raise Refused("that is no equation between two tables")
    own = entry(word, *map(monomial, indices))
    slope = dict(equation.args[0].terms).get(own.args[0], 0)
    return table(indices, minus(own, scaled(slope, equation.args[0])))


def by_equal_policies(context: Context, goal: Node, effort: int) -> Theorem | None:
    """Where a numbered policy is known to be another policy, that one takes its place."""
    type = _TYPES["q_value"]
    name = node("name", label=Declared("<replaced>", type))
    for word in (x for x in below(goal) if x.kind == "call" and x.label == "numbered_policy"):
        pattern = _abstracted(goal, word, name, {})
        for equation in (each for statement, each in context.theorems.items() if word in below(statement)):
            with suppress(Refused):
                meaning = _solved_for(word, equation.statement)
                same = context.kernel.replace(equation, name, tabulated(word, type), meaning, pattern)
                if found := context.show(substitute(pattern, {name: meaning}), effort):
                    return follows(goal, found, same)
    return None


def _abstracted(x: Node, word: Node, name: Node, done: dict[Node, Node]) -> Node:
    if x not in done:
        args = [_abstracted(arg, word, name, done) for arg in x.args]
        done[x] = name if x is word else node(x.kind, *args, label=x.label, bound=x.bound)
    return done[x]
