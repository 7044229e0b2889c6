"""Sequences that are defined by a step: V_{k+1} := T V_k, or backwards from stage H + 1."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from theorems.language import INTEGER, REAL, Iterate, Kind, Number, Term, Variable, latex
from theorems.vocabulary.common import States
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.expressions import plausible
from verify.reading.formulas.meaning.names import key
from verify.reading.formulas.meaning.values import (
    PAIRS,
    Family,
    Value,
    as_term,
)
from verify.reading.formulas.naming.functions import less, value_of
from verify.reading.formulas.naming.heads import Head, is_member
from verify.reading.formulas.naming.variables import Declared, meaning_of, usual_type, with_variable
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    Letter,
    Node,
    Numeral,
    Terms,
    plain_name,
    written,
)


def _start(head: Head, scope: Scope, is_backward: bool) -> tuple[Scope, Term, Term]:
    """The counter's first value and the first member, which is any value if it was never given one."""
    zero, one, last = Numeral(Fraction(0)), Numeral(Fraction(1)), Letter("H")
    counts: list[Node] = [Terms((last, one), ("+", "+")), last] if is_backward else [zero, one]
    members = [
        nodes.Scripted(head.base, *((each, None) if "_#" in head.name else (None, each))) for each in counts
    ]
    origins = plausible(scope, (last,), lambda ctx: [ctx.term(each) for each in counts])[0]
    for origin, node in zip(origins, members, strict=True):
        if key(*nodes.scripts(node)) in scope.names and (start := meaning_of(node, scope)) is not None:
            return scope, origin, start
    if is_backward:
        raise Unreadable(
            "this recursion runs backwards, and has no last member",
            hint=f"first write {written(members[0])} := 0",
        )
    axes = tuple(axis for each in head.arguments if (axis := usual_type(each, scope).within))
    type, is_policy = usual_type(head.base, scope), head.base.text == r"\pi"
    scope, variable = with_variable(
        members[0], type if type.axes and (not axes or is_policy) else REAL.over(*axes), scope
    )
    return replace(scope, policies=scope.policies | {variable}) if is_policy else scope, origins[0], variable


def recursion(head: Head, right: Node, body: Callable[[Context], Value], scope: Scope) -> Declared:
    if len(head.scripts) > 1 or head.operand is not None:
        raise Unreadable("a recursion is read in one counter only", right)
    counter, k = head.scripts[0], Variable("<count>", INTEGER)
    ahead = Terms((counter, Numeral(Fraction(1))), ("+", "+"))
    has_last = key(head.base, Terms((Letter("H"), ahead.terms[1]), ahead.signs)) in scope.names
    is_backward = not head.shift and (
        has_last or any(is_member(each, head) and ahead in each.children for each in right.walk())
    )
    scope, origin, start = _start(head, scope, is_backward)
    # The counter's value in step k, and the member that the step may use.
    if is_backward:
        now = origin - 1 - k
        before = now + 1
    else:
        now = k if (origin, head.shift) == (Number(0), 1) else k + Number(origin.label + 1 - head.shift)
        before = now if head.shift else now - 1

    def step(ctx: Context) -> tuple[Variable, Term, Term]:
        axes = start.type.axes or ((), (States,), PAIRS)[ctx.fallback("shape of the start", 3)]
        state = Variable(f"<{plain_name(head.base)}>", replace(start.type, kind=Kind.REAL, axes=axes))

        def previous(caller: Context, given: tuple[Node, ...]) -> Value:
            if len(given) != 1 or caller.term(given[0]) != before or head.shift > 1:
                cause = "a recursion can use only the member just before"
                raise Unreadable(cause, given[0], "write V_{k+1} in terms of V_k")
            return state

        inner = ctx.binding(written(counter), now)
        known = inner.scope.naming(head.name, Family(previous, state, (state,)))
        policies = known.policies | ({state} if scope.is_policy(start) else set())
        following = as_term(value_of(replace(inner, scope=replace(known, policies=policies)), head, body))
        if not state.type.accepts(following.type):
            raise Unreadable(f"the sequence starts as {state.type}, and this is {following.type}", right)
        return state, start if start.type.axes == axes else start * algebra.ones(*axes), following

    state, first, following = plausible(scope, (right,), step)[0]

    def at(count: Term) -> Term:
        steps = origin - count if is_backward else less(count, int(origin.label))
        shown = "#4" if origin == Number(0) else f"{latex(origin)} - @4" if is_backward else "#4 + 1"
        label = head.name.replace("#", f"{{{shown}}}")
        return first if count == origin else Iterate.build(label, state, k, first, steps, following)

    def member(caller: Context, given: tuple[Node, ...]) -> Value:
        return at(algebra.whole(caller.quantity(given[0])))

    return Declared(scope.naming(head.name, Family(member, at(Number(2)))), (), (head.shown,))
