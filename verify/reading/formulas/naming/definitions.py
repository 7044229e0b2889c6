"""Giving a name a value, a function or a sequence."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from theorems.language import Equal, Kind, Term, Variable
from theorems.language.operators import Op
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import (
    tabulated,
)
from verify.reading.formulas.meaning.expressions import plausible
from verify.reading.formulas.meaning.names import ANY, key
from verify.reading.formulas.meaning.values import (
    PAIRS,
    Family,
    Known,
    Operator,
    Value,
)
from verify.reading.formulas.naming.functions import Function, bound_to, family_of, placeholder, value_of
from verify.reading.formulas.naming.heads import Head, is_member
from verify.reading.formulas.naming.recursions import recursion
from verify.reading.formulas.naming.variables import Declared, meaning_of
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    Node,
    letter_of,
    written,
)


def defined(left: Node, head: Head, right: Node, body: Callable[[Context], Value], scope: Scope) -> Declared:
    """`left := right`, where `body` gives the value of the right side."""
    name = nodes.factors(left)[0]
    members = [each for each in right.walk() if head.scripts and is_member(each, head)]
    if any(key(*nodes.scripts(each)) in scope.names for each in members):
        # V_k was declared as one vector, so V_{k+1} is one more.
        head = replace(head, name=key(*nodes.scripts(name)), scripts=(), shift=0)
    elif members or (head.scripts and any(_is_waiting(each, head, scope) for each in right.walk())):
        return recursion(head, right, body, scope)

    def tried(ctx: Context) -> tuple[Value, list[Term], tuple[Term, ...]]:
        scripts = [placeholder(ctx, each) for each in head.scripts]
        value = value_of(bound_to(ctx, head.scripts, scripts), head, body)
        if isinstance(value, Operator) and head.operand is not None:
            value.apply(placeholder(ctx, head.operand, is_operand=True))
        return value, scripts, tuple(ctx.attempt.implied)

    try:
        found = plausible(scope, (right, left), tried)
    except Unreadable as problem:
        sequence, _, script = problem.unknown.partition("_")
        if not head.scripts or not script.lstrip("{").startswith(written(head.scripts[0])):
            raise
        waiting = replace(family_of(head, body, scope, None, ()), waits_for=sequence)
        return Declared(scope.naming(head.name, waiting), (), (head.shown,))
    value, scripts, implied = found[0]
    if not (scripts or head.operand is not None or isinstance(value, Function)):
        return assigned(name, [each[0] for each in found], scope, implied, head.name)
    example = value.example if isinstance(value, Function) else value
    free = example.variables if isinstance(example, Term) else ()
    parameters = [each for each in free if each.label.latex in map(written, head.parameters)]
    after = scope.naming(head.name, family_of(head, body, scope, example, parameters))
    return Declared(_also_as_a_table(head, value, scripts, after), (), (head.shown,))


def _also_as_a_table(head: Head, value: Value, scripts: list[Term], scope: Scope) -> Scope:
    """After x_s := ..., a bare x is the vector, unless it means something else."""
    indices = [each for each in scripts if isinstance(each, Variable) and each.type.within]
    if not isinstance(value, Term) or value.type.kind is Kind.TRUTH or len(indices) < len(scripts):
        return scope
    table = tabulated(indices, value)
    if meaning_of(head.base, scope) is None or (head.base.text == r"\pi" and scope.is_policy(table)):
        return scope.naming(written(head.base), Known((table,)))
    return scope


def _is_waiting(node: Node, head: Head, scope: Scope) -> bool:
    """Whether this sequence was defined from the one that is being defined now."""
    found = scope.names.get(key(node.base, ANY)) if isinstance(node, nodes.Scripted) else None
    return isinstance(found, Family) and found.waits_for == written(head.base)


def assigned(
    name: Node, values: Sequence[Value], scope: Scope, implied: tuple[Term, ...] = (), label: str = ""
) -> Declared:
    """Give a name a value. One that other words depend on keeps its variable, and is assumed equal."""
    old, new, label = meaning_of(name, scope), values[0], label or key(*nodes.scripts(name))
    if (
        isinstance(old, Variable)
        and isinstance(new, Term)
        and old not in scope.settled
        and not old.type.random
    ):
        is_start = label.endswith(("_0", "_1", "^0")) and scope.is_own(name)
        is_needed = old in scope.lexicon.given or scope.is_policy(old) or is_start
        fits = new.type.axes == old.type.axes or (is_start and not new.type.axes)
        if is_needed and fits and not new.type.random and old not in new.variables:
            firm = (
                {old}
                if new.label is not None and scope.is_policy(new) and new.label not in (Op.ADD, Op.MULTIPLY)
                else set()
            )
            scope = replace(scope, settled=scope.settled | {old}, deterministic=scope.deterministic | firm)
            return Declared(scope, (Equal(old, new), *implied), (label,))
    if isinstance(new, Term) and letter_of(name) == r"\pi" and new.type.axes[-2:] == PAIRS:
        scope = replace(scope, policies=scope.policies | {new})
    return Declared(scope.naming(label, Known(tuple(values), implied)), (), (label,))
