"""What a name with its scripts stands for: the student's own names first, and then the setting's."""

from dataclasses import replace

from theorems.language import INTEGER, Number, Term, exp, inverse, larger, transpose
from theorems.language.operators import Op
from theorems.language.types import Kind
from theorems.vocabulary.common import Actions
from verify.reading.formulas.errors import Qualitative, Span, Unreadable
from verify.reading.formulas.lexicon.words import Use, refuse_bound_label
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import picked, subscripts
from verify.reading.formulas.meaning.values import Awaiting, Family, Known, Operator, Value, as_term, settled
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import STAR, Letter, Node, Scripted, written

# In the key of a family: a subscript or superscript that is a number, and a superscript that is a policy.
ANY, POLICY = Letter("#"), Letter("@")
ORDERS = ("O", r"\mathcal{O}", "o", r"\Omega", r"\Theta")


def key(base: Node, below: Node | None = None, above: Node | None = None) -> str:
    is_letter = isinstance(above, nodes.Bracket) and not isinstance(above.body, nodes.Numeral)
    return written(Scripted(base, below, above if is_letter or above is None else nodes.unwrapped(above)))


def named(ctx: Context, node: Letter | Scripted) -> Value:
    base, below, above = nodes.scripts(node)
    if not isinstance(base, Letter):
        return decorated(ctx, ctx.value(base), nodes.items(below), nodes.items(above))
    for source in (_own, _of_setting):
        if (value := source(ctx, base, below, above)) is not None:
            return value
    if isinstance(node, Scripted) and node.loose:
        return named(ctx, replace(node, above=None, loose=False) if below else base)
    word = base.text.removeprefix(r"\mathrm{").removesuffix("}")
    if word != base.text and all(letter in ctx.scope.names for letter in word):
        *first, last = (Letter(letter, start=node.start, end=node.end) for letter in word)
        factors = (
            *first,
            Scripted(replace(last, primes=base.primes), below, above, start=node.start, end=node.end),
        )
        return ctx.value(nodes.Product(factors, ("",) * len(word), ("",) * len(word)))
    if base.accent == "bar" and ctx.scope.names_event(node):
        return ~ctx.statement(Scripted(replace(base, accent=""), below, above))
    name = key(
        base,
        below,
        above
        if above is not None
        and (is_label(ctx, above) or _is_numbering(base, above) or written(above) in ("+", "-"))
        else None,
    )
    if name in ctx.attempt.invented:
        return decorated(ctx, ctx.attempt.invented[name], (), nodes.items(above))
    raise unknown(ctx, node, name)


def hidden_constant(where: Span) -> Qualitative:
    return Qualitative("O(·) hides a constant, so no one instance can refute it", where, "give the constant")


def unknown(ctx: Context, node: Node, name: str) -> Unreadable:
    letter = nodes.letter_of(node)
    if letter in ORDERS:
        return hidden_constant(node)
    if letter in ("...", "slot", "otherwise", "*"):
        shown = {"slot": "·"}.get(letter, letter)
        return Unreadable(f"'{shown}' cannot stand here", node)
    shape = {"U": "^S", "V": "^S", "W": "^S", "v": "^S", "Q": r"^{S \times A}", "q": r"^{S \times A}"}.get(
        letter, ""
    )
    cause = f"{name} is not declared, and the setting '{ctx.scope.setting}' has no such name"
    return Unreadable(
        cause, node, rf"add 'Let ${name} \in \mathbb R{shape}$', or define it with :=", unknown=name
    )


def is_label(ctx: Context, script: Node) -> bool:
    """Whether a script is a star or a policy, and so no index or power."""
    return any(each == STAR or ctx.scope.names_policy(each) for each in nodes.items(script))


def _is_numbering(base: Letter, above: Node | None) -> bool:
    """Whether this is the (k) of V^{(k)}, which is no power."""
    is_bracketed = isinstance(above, nodes.Bracket) and above.opener == "("
    return (
        is_bracketed
        and base.text not in ("e", r"\gamma", r"\lambda")
        and (
            base.text.isupper()
            or not isinstance(above and nodes.unwrapped(above), nodes.Terms | nodes.Product | nodes.Built)
        )
    )


def _own(ctx: Context, base: Letter, below: Node | None, above: Node | None) -> Value | None:
    names = ctx.scope.names
    below_is_label, above_is_label = (part is not None and is_label(ctx, part) for part in (below, above))
    lower = [below] if below is None or below_is_label else [below, ANY, None]
    upper = [None] if above is None else [above, POLICY] if above_is_label else [above, ANY, None]
    tries: list[tuple[Node | None, Node | None]]
    if below_is_label and above is None:
        below, above = None, below
        tries = [(above, None), (None, above), (None, POLICY)]
    else:
        tries = [(low, up) for low in lower for up in upper]
    for low, up in tries:
        found = names.get(key(base, low, up))
        if found is None or (up is POLICY and above == STAR) or (up is None and _is_numbering(base, above)):
            continue
        if isinstance(found, Known) and key(base, low, up) not in ctx.bound:
            refuse_bound_label(ctx, base, low)
        spare_below = nodes.items(below) if low is None else ()
        spare_above = nodes.items(above) if up is None and low is not above else ()
        if isinstance(found, Family):
            given = (nodes.items(below) if low is ANY else ()) + (
                nodes.items(above) if up in (ANY, POLICY) else ()
            )
            try:
                value = found.member(ctx, given)
            except Unreadable as problem:
                if problem.unknown == written(below):
                    continue
                raise
        else:
            value = found.readings[
                ctx.doubt(key(base, low, up), len(found.readings)) if found.readings[1:] else 0
            ]
            ctx.attempt.implied += found.implied
        if spare_below and not _takes_index(value, spare_below):
            continue
        return decorated(ctx, value, spare_below, spare_above)
    return None


def _takes_index(value: Value, below: tuple[Node, ...]) -> bool:
    is_word = below == (nodes.Numeral(Number(0).label),) or len(nodes.letter_of(below[0])) > 3
    return isinstance(value, Term) and bool(value.type.axes) and not is_word


def _of_setting(ctx: Context, base: Letter, below: Node | None, above: Node | None) -> Value | None:
    word = ctx.scope.lexicon.words.get(base.text)
    if (
        word is None
        or above in (Letter("+"), Letter("-"))
        or (below is None and above is None and written(base) in ctx.scope.names)
    ):
        return None
    use = Use(ctx, base, list(nodes.items(below)), list(nodes.items(above)), base.accent, base.primes)
    value = word(use)
    if (
        value is None
        or use.accent
        or use.primes
        or any(is_label(ctx, each) for each in (*use.above, *use.below))
    ):
        return None
    if use.above and _is_numbering(base, use.above[0]):
        return None
    if use.below and not (isinstance(value, Awaiting) or (isinstance(value, Term) and value.type.axes)):
        return None
    return decorated(ctx, value, tuple(use.below), tuple(use.above))


def decorated(ctx: Context, value: Value, below: tuple[Node, ...], above: tuple[Node, ...]) -> Value:
    """A subscript picks an entry. A superscript is a power, a transpose or an inverse."""
    if isinstance(value, Awaiting) and not below and above:
        called = value.call
        return Awaiting(
            lambda bracket: (
                None if (result := called(bracket)) is None else decorated(ctx, result, (), above)
            ),
            lambda: decorated(ctx, settled(value), (), above),
        )
    if below:
        table = as_term(value)
        if below == (Letter("+"),):
            return larger(algebra.operand(table), 0)
        if not table.type.axes:
            raise Unreadable(f"{table} is {table.type}, so it takes no subscript", below[0])
        value = picked(ctx, table, subscripts(below, table.type.rank), in_brackets=False)
    if len(above) > 1:
        raise Unreadable("a power is one number, not a list", above[1])
    return _raised(ctx, settled(value), above[0]) if above else value


def _raised(ctx: Context, base: Term | Operator, above: Node) -> Value:
    mark = written(above)
    if isinstance(base, Operator):
        return base.power(algebra.whole(ctx.quantity(above)))
    if base.type.kind is Kind.TRUTH and mark in ("c", "C", r"\mathrm{c}"):
        return ~base
    if mark == r"\top" or (base.type.axes and mark == "T"):
        return transpose(base) if base.type.axes else base
    if mark == "+":
        return larger(algebra.operand(base), 0)
    if above == STAR:
        raise Unreadable("a star has no meaning on this", above, "define the starred name with :=")
    if (
        Actions in base.type.axes
        and (power := ctx.term(above)).type.within == Actions
        and not power.type.axes
    ):
        return picked(ctx, base, (above,), in_brackets=False)
    power = ctx.quantity(above)
    if power.type.axes:
        if base == exp(1) and not power.type.is_square:
            return exp(power)
        raise Unreadable(f"a power must be a number, and this is {power.type}", above)
    if base.type.is_square:
        if power == -Number(1):
            return inverse(base)
        if not INTEGER.accepts((power := algebra.whole(power)).type):
            raise Unreadable(
                f"the power of a matrix is an integer, and {power} may not be one",
                above,
                r"declare it in \mathbb N",
            )
    if base.type.rank > 2:
        raise Unreadable(f"{base.type} has no powers", above, r"for a policy's chain, write (P^\pi)^k")
    is_e = base.label is Op.EXP and base.args[0] == Number(1)
    return exp(power) if is_e else algebra.operand(base) ** power
