"""Definitions: of a value, a function, an operator or a recursion. A use is read as the formula itself."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from theorems.language import INTEGER, REAL, Equal, Iterate, Kind, Number, Term, Variable, latex
from theorems.language.operators import Op
from theorems.vocabulary.common import Actions, States
from theorems.vocabulary.elementary import first_maximiser
from verify.reading.formulas.declarations import Declared, is_name, meaning_of, usual_type, with_variable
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
from verify.reading.formulas.meaning.expressions import plausible
from verify.reading.formulas.meaning.names import ANY, POLICY, key
from verify.reading.formulas.meaning.respelling import difference_name
from verify.reading.formulas.meaning.values import (
    PAIRS,
    Awaiting,
    Family,
    Known,
    Operator,
    Value,
    as_term,
    settled,
)
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    Bracket,
    Letter,
    Node,
    Numeral,
    Terms,
    letter_of,
    plain_name,
    written,
)

_COUNTERS = ("i", "j", "k", "m", "n", "t", "h", "l", "T", "H", "N", r"\ell")
_OPERANDS = ("U", "V", "W", "Q", "u", "v", "q", "f")


@dataclass(frozen=True)
class Head:
    """The left side of a definition. In V_{k+1}(s), the script's parameter is k and `shift` is 1."""

    name: str
    base: Letter
    scripts: tuple[Node, ...] = ()
    shift: int = 0
    operand: Node | None = None
    arguments: tuple[Node, ...] = ()

    @property
    def shown(self) -> str:
        listed = ",".join(map(written, self.scripts))
        return re.sub("[#@]", lambda _: listed if len(listed) == 1 else f"{{{listed}}}", self.name)

    @property
    def parameters(self) -> tuple[Node, ...]:
        return (*self.scripts, *filter(None, [self.operand]), *self.arguments)


def _counter(script: Node) -> tuple[Node, int]:
    script = nodes.unwrapped(script)
    if (
        isinstance(script, Terms)
        and script.signs == ("+", "+")
        and isinstance(step := script.terms[1], Numeral)
    ):
        return script.terms[0], int(step.value)
    return script, 0


def head_of(left: Node, right: Node, scope: Scope) -> Head | None:
    first, *rest = nodes.factors(left)
    if isinstance(first, Bracket) and first.opener in ("(", "["):
        first, *rest = (*nodes.factors(first.body), *rest)
    if rest and (joined := difference_name(first, rest[0])) is not None:
        first, rest = joined, rest[1:]
    operand = rest.pop(0) if rest and letter_of(rest[0]) in _OPERANDS and is_name(rest[0]) else None
    if len(rest) == 2 and isinstance(rest[0], Bracket) and letter_of(rest[0].body) in _OPERANDS:
        operand = rest.pop(0).body  # type: ignore[attr-defined]
    base, below, above = nodes.scripts(first)
    given = (
        arguments(rest[0].body)
        if rest and isinstance(rest[0], Bracket) and rest[0].opener in ("(", "[")
        else ()
    )
    if (
        not isinstance(base, Letter)
        or len(rest) > bool(given)
        or not all(is_name(each) or each == nodes.SLOT for each in given)
    ):
        return None
    given = tuple(each for each in given if each != nodes.SLOT)
    used = set(right.walk())
    scripts: list[Node] = []
    shift = 0
    if below is not None:
        counted = [_counter(each) for each in subscripts(nodes.items(below), 3)]
        if all(
            isinstance(each, Letter) and each.text in ("s", "a", *_COUNTERS) and each in used
            for each, _ in counted
        ):
            scripts, shift, below = [each for each, _ in counted], counted[0][1], ANY
        elif scope.names_policy(below) and above is None:
            below, above = None, below
    if above is not None:
        counter, step = _counter(above)
        if scope.names_policy(above) and above in used:
            scripts, above = [*scripts, above], POLICY
        elif (
            letter_of(counter) in _COUNTERS
            and not scripts
            and (step or isinstance(above, Bracket) or base.text == r"\pi")
        ):
            scripts, shift, above = ([counter], step, ANY) if counter in used else ([], 0, above)
        elif (
            not is_name(first)
            and not (isinstance(above, Numeral) and above.value == 0)
            and not scope.names_policy(above)
        ):
            # σ² := ... names the square, but x² = 4 says something of x.
            is_variance = written(above) == "2" and base.text in (r"\sigma", "s")
            if not is_variance:
                return None
    return Head(key(base, below, above), base, tuple(scripts), shift, operand, given)


def _placeholder(ctx: Context, node: Node, is_operand: bool = False) -> Term:
    """A parameter's usual meaning, or else a variable of the type that its letter suggests."""
    old = meaning_of(node, ctx.scope)
    if isinstance(old, Variable) and not ctx.scope.is_own(node) and old not in ctx.scope.fixed:
        return old
    type = old.type if old is not None and not old.type.random else usual_type(node, ctx.scope)
    if not type.axes and not type.within and (option := ctx.fallback(("parameter", node), 3) + is_operand):
        type = replace(type, kind=Kind.REAL, axes=(States,) if option == 1 else PAIRS)
    return ctx.variable(plain_name(node), written(node), type)


def _bound_to(ctx: Context, names: Sequence[Node], values: Sequence[Term]) -> Context:
    for name, value in zip(names, values, strict=True):
        ctx = ctx.binding(key(*nodes.scripts(name)), value)
    return ctx


def _over_arguments(ctx: Context, head: Head, body: Callable[[Context], Value]) -> Value:
    """The table of the body, if each argument runs through a set."""
    indices = [_placeholder(ctx, each) for each in head.arguments]
    value = settled(body(_bound_to(ctx, head.arguments, indices)))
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


def _value(ctx: Context, head: Head, body: Callable[[Context], Value]) -> Value:
    """What the name stands for, once its scripts have their values."""

    def on_operand(x: Term) -> Term:
        assert head.operand is not None
        return as_term(_value(_bound_to(ctx, [head.operand], [x]), replace(head, operand=None), body))

    if head.operand is not None:
        return Operator(on_operand, written(head.base))
    try:
        return _over_arguments(ctx, head, body)
    except _NoTable as function:
        return _Function(
            lambda bracket: None, lambda: _needs_arguments(head), ctx, head, body, function.example
        )


def _needs_arguments(head: Head) -> Value:
    raise Unreadable(f"{written(head.base)} is a function, and needs its arguments")


@dataclass(frozen=True)
class _Function(Awaiting):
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
            return _at_the_use(lambda: settled(self.body(_bound_to(self.ctx, self.head.arguments, values))))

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


def _less(count: Term, shift: int) -> Term:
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
    return [_less(values[0], head.shift), *values[1:]] if values else []


def _family(
    head: Head,
    body: Callable[[Context], Value],
    scope: Scope,
    example: Value | None,
    parameters: Sequence[Term],
) -> Family:
    def member(caller: Context, given: tuple[Node, ...]) -> Value:
        inner = _bound_to(_inside(caller, scope), head.scripts, _script_values(caller, head, given))
        value = _at_the_use(lambda: _value(inner, head, body))
        if isinstance(value, Operator) and head.operand is not None:
            return replace(value, apply=lambda x: as_term(_at_the_use(lambda: value.apply(x))))
        return value.called_from(caller) if isinstance(value, _Function) else value

    return Family(member, example, tuple(parameters))


def defined(left: Node, head: Head, right: Node, body: Callable[[Context], Value], scope: Scope) -> Declared:
    """`left := right`, where `body` gives the value of the right side."""
    members = [each for each in right.walk() if head.scripts and _is_member(each, head)]
    if any(key(*nodes.scripts(each)) in scope.names for each in members):
        # V_k was declared as one vector, so V_{k+1} is one more.
        head = replace(head, name=key(*nodes.scripts(nodes.factors(left)[0])), scripts=(), shift=0)
    elif members or (head.scripts and any(_is_waiting(each, head, scope) for each in right.walk())):
        return _recursion(head, right, body, scope)

    def probe(ctx: Context) -> tuple[Value, list[Term], tuple[Term, ...]]:
        scripts = [_placeholder(ctx, each) for each in head.scripts]
        value = _value(_bound_to(ctx, head.scripts, scripts), head, body)
        if isinstance(value, Operator) and head.operand is not None:
            value.apply(_placeholder(ctx, head.operand, is_operand=True))
        return value, scripts, tuple(ctx.attempt.implied)

    try:
        found = plausible(scope, (right, left), probe)
    except Unreadable as problem:
        if not (
            head.scripts and re.search(rf"_\{{?{re.escape(written(head.scripts[0]))}\b", problem.unknown)
        ):
            raise
        return Declared(
            scope.naming(
                head.name,
                replace(_family(head, body, scope, None, ()), waits_for=problem.unknown.partition("_")[0]),
            ),
            (),
            (head.shown,),
        )
    value, scripts, implied = found[0]
    if scripts or head.operand is not None or isinstance(value, _Function):
        example = value.example if isinstance(value, _Function) else value
        own = (
            [each for each in example.variables if each.label.latex in map(written, head.parameters)]
            if isinstance(example, Term)
            else []
        )
        after = scope.naming(head.name, _family(head, body, scope, example, own))
        if (
            isinstance(value, Term)
            and value.type.kind is not Kind.TRUTH
            and all(each.type.within for each in scripts)
        ):
            after = _also_as_a_table(
                left, head, tabulated([each for each in scripts if isinstance(each, Variable)], value), after
            )
        return Declared(after, (), (head.shown,))
    return assigned(nodes.factors(left)[0], [each[0] for each in found], scope, implied, head.name)


def _also_as_a_table(left: Node, head: Head, table: Term, scope: Scope) -> Scope:
    if meaning_of(head.base, scope) is None or (head.base.text == r"\pi" and scope.is_policy(table)):
        return scope.naming(written(head.base), Known((table,)))
    return scope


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


def _is_member(node: Node, head: Head) -> bool:
    base, below, above = nodes.scripts(node)
    script = below if "_#" in head.name else above
    return (
        base == head.base
        and script is not None
        and head.scripts[0] in script.walk()
        and "^@" not in head.name
        and ("^" in head.name or above is None or not (above == nodes.STAR or letter_of(above) == r"\pi"))
    )


def _is_waiting(node: Node, head: Head, scope: Scope) -> bool:
    """Whether this sequence was defined from the one that is being defined now."""
    found = scope.names.get(key(node.base, ANY)) if isinstance(node, nodes.Scripted) else None
    return isinstance(found, Family) and found.waits_for == written(head.base)


def is_recursive(head: Head, right: Node, scope: Scope) -> bool:
    if not head.scripts or head.name in scope.names:
        return False
    return head.shift > 0 or any(
        _is_member(each, head) and head.scripts[0] not in each.children for each in right.walk()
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


def _recursion(head: Head, right: Node, body: Callable[[Context], Value], scope: Scope) -> Declared:
    if len(head.scripts) > 1 or head.operand is not None:
        raise Unreadable("a recursion is read in one counter only", right)
    counter, k = head.scripts[0], Variable("<count>", INTEGER)
    ahead = Terms((counter, Numeral(Fraction(1))), ("+", "+"))
    has_last = key(head.base, Terms((Letter("H"), ahead.terms[1]), ahead.signs)) in scope.names
    is_backward = not head.shift and (
        has_last or any(_is_member(each, head) and ahead in each.children for each in right.walk())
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
        following = as_term(_value(replace(inner, scope=replace(known, policies=policies)), head, body))
        if not state.type.accepts(following.type):
            raise Unreadable(f"the sequence starts as {state.type}, and this is {following.type}", right)
        return state, start if start.type.axes == axes else start * algebra.ones(*axes), following

    state, first, following = plausible(scope, (right,), step)[0]

    def at(count: Term) -> Term:
        steps = origin - count if is_backward else _less(count, int(origin.label))
        shown = "#4" if origin == Number(0) else f"{latex(origin)} - @4" if is_backward else "#4 + 1"
        label = head.name.replace("#", f"{{{shown}}}")
        return first if count == origin else Iterate.build(label, state, k, first, steps, following)

    def member(caller: Context, given: tuple[Node, ...]) -> Value:
        return at(algebra.whole(caller.quantity(given[0])))

    return Declared(scope.naming(head.name, Family(member, at(Number(2)))), (), (head.shown,))
