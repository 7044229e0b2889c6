"""The meaning of each kind of syntax node."""

from collections.abc import Callable
from operator import or_
from typing import TypeVar

from theorems.language import INTEGER, If, Iff, Implies, Number, Term, ceiling, floor, larger, smaller, sqrt
from theorems.language.binders import ALWAYS
from theorems.language.types import Kind
from theorems.vocabulary.common import States
from theorems.vocabulary.elementary import binomial, factorial
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning import algebra, folds, functions, names, norms, products, series, sets
from verify.reading.formulas.meaning.context import Attempt, Context, placed, readings
from verify.reading.formulas.meaning.entries import determinism
from verify.reading.formulas.meaning.values import Operator, Value, as_term, is_literal, settled
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Bracket, Built, Chain, Letter, Node, Scripted

_Result = TypeVar("_Result")

_DECIMAL_POINT = "give each value a relation of its own; a decimal takes a point"
QUALITATIVE = {
    "approx": "≈ does not say how close the sides are, so no one instance can refute it",
    "order": "this sign hides a constant, so no one instance can refute it",
    "to": "no one instance can refute a limit",
    "~": "~ states a law or an order of growth, which no one instance can refute",
    "gets": "← is a step of an algorithm, and claims nothing",
}


def plausible(scope: Scope, parts: tuple[Node, ...], build: Callable[[Context], _Result]) -> list[_Result]:
    """What `build` gives under each plausible reading of these parts of one relation."""
    letters = frozenset(each.text for part in parts for each in part.walk() if isinstance(each, Letter))

    heads = (each for part in parts for each in part.walk() if nodes.letter_of(each) in folds.FOLDS)
    summed = frozenset(
        nodes.letter_of(each) for head in heads for each in list((nodes.scripts(head)[1] or head).walk())[:2]
    )

    def attempted(attempt: Attempt) -> _Result:
        attempt.letters, attempt.summed = letters, summed
        return placed(None, lambda: build(Context(scope, attempt, meaning)))

    return readings(attempted)


def meaning(ctx: Context, node: Node) -> Value:
    match node:
        case nodes.Numeral(value):
            return Number(value)
        case Scripted(Bracket("||" | "|") as bars, below, above) if below is not None:
            return names.decorated(ctx, norms.barred(ctx, bars, below), (), nodes.items(above))
        case Letter() | Scripted():
            if (word := functions.word_of(ctx, node)) not in ("", "E"):
                raise Unreadable(f"{word} has nothing to apply to", node, "put its argument after it")
            return names.named(ctx, node)
        case Bracket():
            return _bracket(ctx, node)
        case Built():
            return _built(ctx, node)
        case nodes.Product():
            return products.product(ctx, node)
        case nodes.Terms():
            return _sum(ctx, node)
        case Chain():
            return _chain(ctx, node)
        case nodes.Quantified(kind, binders, body):
            return folds.fold(ctx, kind, binders, None, body)
        case nodes.Listed(parts) if any(isinstance(part, Chain) for part in parts):
            return algebra.conjunction([ctx.statement(part) for part in parts])
        case nodes.Given(Letter(r"\omega"), _, event):
            return ctx.statement(event)
    if isinstance(node, nodes.Listed):
        raise Unreadable("a list stands where one value is needed", node, _DECIMAL_POINT)
    raise Unreadable("a condition or a set stands where a value is needed", node)


def _bracket(ctx: Context, node: Bracket) -> Value:
    match node.opener:
        case "|":
            return norms.absolute(ctx, node)
        case "||":
            return norms.barred(ctx, node, None)
        case "floor" | "ceil":
            return (floor if node.opener == "floor" else ceiling)(ctx.quantity(node.body))
        case "<":
            if len(parts := nodes.items(node.body)) != 2:
                raise Unreadable("an inner product has two parts", node, r"write \langle x, y \rangle")
            return algebra.inner(*map(ctx.quantity, parts))
    if isinstance(node.body, nodes.Listed) and not any(isinstance(part, Chain) for part in node.body.items):
        cause = "a pair or a vector that is written out entry by entry is not read"
        raise Unreadable(cause, node, r"give each entry a name, or declare it, as in x \in \mathbb R^S")
    return settled(ctx.value(node.body))


def _built(ctx: Context, node: Built) -> Term:
    if node.kind == "not":
        return ~ctx.statement(node.parts[0])
    if node.kind == "cases":
        return _cases(ctx, node)
    if (
        node.kind == "frac"
        and nodes.letter_of(node.parts[0]) == "d"
        and nodes.letter_of(nodes.factors(node.parts[1])[0]) == "d"
        and isinstance(node.parts[0], Letter)
    ):
        raise Unreadable("derivatives are not read", node)
    x, *rest = map(ctx.quantity, node.parts)
    if node.kind == "frac":
        return products.times(ctx, x, "/", rest[0])
    if node.kind == "sqrt":
        if x.type.is_square:
            raise Unreadable("the root of a matrix is not read", node)
        return x ** (1 / rest[0]) if rest else sqrt(x)
    count = algebra.whole(rest[0] if rest else x)
    if not INTEGER.accepts(count.type) or x.type.axes:
        raise Unreadable(
            f"{count} must be an integer here", node.parts[-1], r"declare it, as in m \in \mathbb N"
        )
    return binomial(x, count) if rest else factorial(count)


def _cases(ctx: Context, node: Built) -> Term:
    values, conditions = node.parts[::2], node.parts[1::2]
    # Where no case applies, there is no value.
    result = ctx.quantity(values[-1]) if conditions[-1] == nodes.OTHERWISE else Number(1) / 0
    for value, condition in reversed(
        list(zip(values, conditions, strict=True))[: len(values) - (conditions[-1] == nodes.OTHERWISE)]
    ):
        result = If(ctx.statement(condition), *algebra.matched(ctx.quantity(value), result))
    return result


def _sum(ctx: Context, node: nodes.Terms) -> Value:
    while nodes.DOTS in node.terms:
        node = series.without_dots(node)
    node = folds.with_longer_reach(ctx, node)
    values = [placed(term, lambda: settled(ctx.value(term))) for term in node.terms]  # noqa: B023
    if any(isinstance(value, Operator) and value.otherwise is None for value in values):
        # (T - I) V is T V - V.
        def applied(x: Term) -> Term:
            parts = [
                each.apply(x) if isinstance(each, Operator) else products.times(ctx, each, "", x)
                for each in values
            ]
            return _total(ctx, node, parts)

        return Operator(applied, r"\mathcal{T}")
    return _total(ctx, node, [as_term(value) for value in values])


def _total(ctx: Context, node: nodes.Terms, terms: list[Term]) -> Term:
    matrix = next((term for term in terms if term.type.is_square), None)
    if matrix is not None and is_literal(terms[0], 1) and not ctx.doubt("1 as a matrix"):
        terms[0] = algebra.unit_matrix(matrix.type.axes[0])
    runs = []
    for start in range(0, len(terms), 32):
        first = placed(node.terms[start], lambda: algebra.operand(terms[start]))  # noqa: B023
        total = -first if node.signs[start] == "-" else first
        for at in range(start + 1, min(start + 32, len(terms))):
            total = placed(node.terms[at], lambda: algebra.added(total, node.signs[at], terms[at]))  # noqa: B023
        runs.append(total)
    return algebra.folded(lambda x, y: algebra.added(x, "+", y), runs)


def _chain(ctx: Context, node: Chain) -> Term:
    sign = node.signs[0]
    if sign in ("and", "or", "cup", "cap", "vee", "wedge", "minus"):
        terms = [ctx.term(side) for side in node.sides]
        if sign in ("vee", "wedge") and terms[0].type.kind is not Kind.TRUTH:
            return algebra.folded(
                larger if sign == "vee" else smaller, [algebra.operand(term) for term in terms]
            )
        terms = [ctx.statement(side) for side in node.sides]
        if "minus" in node.signs:
            if len(set(node.signs)) > 1:
                raise Unreadable("this mixes a union with a difference", node, "add brackets")
            return algebra.conjunction([terms[0], *(~term for term in terms[1:])])
        return algebra.folded(or_, terms) if sign in ("or", "cup", "vee") else algebra.conjunction(terms)
    links = zip(node.sides, node.signs, node.sides[1:], strict=False)
    return algebra.conjunction([link(ctx, *each) for each in links])


def link(ctx: Context, left: Node, sign: str, right: Node) -> Term:
    """One relation between two sides."""
    if sign in QUALITATIVE:
        raise Qualitative(QUALITATIVE[sign], hint="state an inequality with its constants")
    if sign in ("in", "not in"):
        conditions = sets.membership(ctx, left, right)
        inside = algebra.conjunction(conditions) if conditions else ALWAYS
        return inside if sign == "in" else ~inside
    if sign in ("=>", "subset", "<==", "superset", "<=>"):
        x, y = ctx.statement(left), ctx.statement(right)
        return Iff(x, y) if sign == "<=>" else Implies(x, y) if sign in ("=>", "subset") else Implies(y, x)
    if sign not in algebra.COMPARISONS:
        raise Unreadable(
            f"'{sign}' cannot stand here", hint="put a definition on its own, with the new name on the left"
        )
    for side in (left, right) if sign == "=" else ():
        if isinstance(side, nodes.Listed) and not all(map(nodes.letter_of, side.items)):
            raise Unreadable("a list stands where one value is needed", side, _DECIMAL_POINT)
    pairs = [(x, y) for x in _listed(left) for y in _listed(right)]
    return algebra.conjunction([related(ctx, ctx.term(x), sign, ctx.term(y)) for x, y in pairs])


def _listed(side: Node) -> tuple[Node, ...]:
    """`x, y > 0` bounds both, but in `x = 0,5` the comma is more likely a decimal point."""
    parts = nodes.items(side)
    return (side,) if any(isinstance(part, nodes.Numeral) or part == nodes.DOTS for part in parts) else parts


def related(ctx: Context, x: Term, sign: str, y: Term) -> Term:
    if sign == "=" and x.type.kind is y.type.kind is Kind.TRUTH:
        return Iff(x, y)
    for row, element in ((x, y), (y, x)):
        if row.type.axes and element.type.within not in (None, States):
            ctx.attempt.implied += determinism(ctx, row)
        own = {
            each.type.within
            for each in element.variables
            if each not in row.variables and each not in ctx.scope.fixed
        }
        if not element.type.axes and not element.type.within and own & set(row.type.axes):
            sides = ("one number", row.type) if element is x else (row.type, "one number")
            cause = "the left side is {}, the right side {}".format(*sides)
            raise Unreadable(cause, hint="give both sides their indices, or neither")
    return algebra.compared(x, sign, y)
