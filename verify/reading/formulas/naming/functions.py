"""Definitions with parameters. Each use is read as the formula itself, with the arguments in place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from theorems.language import Kind, Number, Term, Variable
from theorems.language.operators import Op
from theorems.vocabulary.common import Actions, States
from theorems.vocabulary.elementary import first_maximiser
from verify.reading.formulas.errors import PastLimit, Unreadable
from verify.reading.formulas.meaning import algebra, ranges
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import (
    arguments,
    greedy_for,
    index_term,
    subscripts,
    tabulated,
)
from verify.reading.formulas.meaning.names import key
from verify.reading.formulas.meaning.values import (
    PAIRS,
    Awaiting,
    Family,
    Operator,
    Value,
    as_term,
    settled,
)
from verify.reading.formulas.naming.heads import Head
from verify.reading.formulas.naming.variables import meaning_of, usual_type
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    Bracket,
    Node,
    letter_of,
    plain_name,
    written,
)


def placeholder(ctx: Context, node: Node, is_operand: bool = False) -> Term:
    """A parameter's usual meaning, or else a variable of the type that its letter suggests."""
    old = meaning_of(node, ctx.scope)
    if isinstance(old, Variable) and not ctx.scope.is_own(node) and old not in ctx.scope.fixed:
        return old
    type = old.type if old is not None and not old.type.random else usual_type(node, ctx.scope)
    if not type.axes and not type.within and (option := ctx.fallback(("parameter", node), 3) + is_operand):
        type = replace(type, kind=Kind.REAL, axes=(States,) if option == 1 else PAIRS)
    return ctx.variable(plain_name(node), written(node), type)


def bound_to(ctx: Context, names: Sequence[Node], values: Sequence[Term]) -> Context:
    for name, value in zip(names, values, strict=True):
        ctx = ctx.binding(key(*nodes.scripts(name)), value)
    return ctx


def _over_arguments(ctx: Context, head: Head, body: Callable[[Context], Value]) -> Value:
    """The table of the body, if each argument runs through a set."""
    indices = [placeholder(ctx, each) for each in head.arguments]
    value = settled(body(bound_to(ctx, head.arguments, indices)))
    if not indices:
        return value
    term = as_term(value)
    for place, each in enumerate(indices):
        if isinstance(each, Variable) and not each.type.within and (axis := ranges.axis_of(each, term)):
            indices[place], (term,) = ranges.indexed(each, axis, [term])
    if term.type.kind is Kind.TRUTH or not all(each.type.within for each in indices):
        raise _NoTable(term)
    variables = [each for each in indices if isinstance(each, Variable)]
    if term.label is first_maximiser and term.type.within == Actions and variables[-1].type.within == States:
        return greedy_for(tabulated(variables, term.args[0]))
    return tabulated(variables, term)


class _NoTable(Exception):
    def __init__(self, example: Term) -> None:
        self.example = example


def value_of(ctx: Context, head: Head, body: Callable[[Context], Value]) -> Value:
    """What the name stands for, once its scripts have their values."""

    def on_operand(x: Term) -> Term:
        assert head.operand is not None
        return as_term(value_of(bound_to(ctx, [head.operand], [x]), replace(head, operand=None), body))

    if head.operand is not None:
        return Operator(on_operand, written(head.base))
    try:
        return _over_arguments(ctx, head, body)
    except _NoTable as function:
        return Function(
            lambda bracket: None, lambda: _needs_arguments(head), ctx, head, body, function.example
        )


def _needs_arguments(head: Head) -> Value:
    raise Unreadable(f"{written(head.base)} is a function, and needs its arguments")


@dataclass(frozen=True)
class Function(Awaiting):
    ctx: Context
    head: Head
    body: Callable[[Context], Value]
    example: Term

    def called_from(self, caller: Context) -> Awaiting:
        def call(bracket: Bracket) -> Value:
            given = arguments(bracket.body)
            if len(given) != len(self.head.arguments):
                listed = ", ".join(map(written, self.head.arguments))
                raise Unreadable(f"this was defined as {written(self.head.base)}({listed})", bracket)
            values = [caller.term(each) for each in given]
            return _at_the_use(lambda: settled(self.body(bound_to(self.ctx, self.head.arguments, values))))

        return Awaiting(call, self.bare)


def _at_the_use(build: Callable[[], Value]) -> Value:
    """A failure inside a definition has its place in another text, so it is shown at the use."""
    try:
        return build()
    except Unreadable as problem:
        cause = (
            problem.cause
            if isinstance(problem, PastLimit) or problem.cause.startswith("in its")
            else f"in its definition, {problem.cause}"
        )
        raise type(problem)(cause, None, problem.hint) from None


def _inside(caller: Context, scope: Scope) -> Context:
    """The context of a definition. It sees the sequences that were defined after it, as Q_k needs V_k."""
    later = {name: meaning for name, meaning in caller.scope.names.items() if name.endswith("#")}
    seen = replace(scope, names={**later, **scope.names}, mentioned=scope.mentioned | caller.scope.mentioned)
    return replace(caller, scope=seen, bound=frozenset(), in_average=False)


def less(count: Term, shift: int) -> Term:
    if not shift:
        return count
    if isinstance(count, Number):
        return Number(count.label - shift)
    return count.args[0] if count.label is Op.ADD and count.args[1] == Number(shift) else count - shift


def _script_values(caller: Context, head: Head, given: tuple[Node, ...]) -> list[Term]:
    given = subscripts(given, len(head.scripts))
    if len(given) != len(head.scripts):
        raise Unreadable(
            f"{written(head.base)} was defined with the scripts {', '.join(map(written, head.scripts))}"
        )
    axes = [caller.scope.lexicon.bound.get(letter_of(each)) for each in head.scripts]
    values = [algebra.whole(index_term(caller, node, axis)) for node, axis in zip(given, axes, strict=True)]
    return [less(values[0], head.shift), *values[1:]] if values else []


def family_of(
    head: Head,
    body: Callable[[Context], Value],
    scope: Scope,
    example: Value | None,
    parameters: Sequence[Term],
) -> Family:
    def member(caller: Context, given: tuple[Node, ...]) -> Value:
        inner = bound_to(_inside(caller, scope), head.scripts, _script_values(caller, head, given))
        value = _at_the_use(lambda: value_of(inner, head, body))
        if isinstance(value, Operator) and head.operand is not None:
            return replace(value, apply=lambda x: as_term(_at_the_use(lambda: value.apply(x))))
        return value.called_from(caller) if isinstance(value, Function) else value

    return Family(member, example, tuple(parameters))
