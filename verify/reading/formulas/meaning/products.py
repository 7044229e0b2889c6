"""Factors side by side: products, calls, entries, operators, and how far a sum or a slash reaches."""

from dataclasses import dataclass, replace
from operator import mul, truediv

from theorems.language import Indicator, Number, Term
from theorems.language.operators import Op
from theorems.vocabulary.common import Arms, States
from theorems.vocabulary.elementary import ones_like, weighted_log
from theorems.vocabulary.norms import identity
from theorems.vocabulary.probability import mean_given, mean_on
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning import algebra, functions
from verify.reading.formulas.meaning.context import Context, placed
from verify.reading.formulas.meaning.entries import arguments, is_argument, picked
from verify.reading.formulas.meaning.names import decorated
from verify.reading.formulas.meaning.respelling import holds_event, respelled
from verify.reading.formulas.meaning.values import (
    PAIRS,
    Awaiting,
    Operator,
    Value,
    as_term,
    is_literal,
    settled,
)
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Bracket, Node, Product

_IMPLICIT = ("", " ")


@dataclass(frozen=True)
class _Factor:
    """A value, the joint before it, and the node that it starts with."""

    joint: str
    node: Node
    value: Value

    @property
    def rank(self) -> int:
        return self.value.type.rank if isinstance(self.value, Term) else 0


def product(ctx: Context, node: Product) -> Value:
    found: list[_Factor] = []
    node, position = respelled(ctx, node), 0
    while position < len(node.factors):
        factor, joint = node.factors[position], node.joints[position]
        if (
            found
            and isinstance(last := found[-1].node, nodes.Scripted)
            and last.loose
            and not _is_starred(ctx, last)
        ):
            joint = "*"
        if applied := functions.applied(ctx, node, position):
            value, position = applied
        else:
            position += 1
            if found and joint in _IMPLICIT and placed(factor, lambda: _absorbs(ctx, found, factor)):  # noqa: B023
                continue
            value = _value_before(ctx, factor, node.factors[position : position + 1])
        found.append(_Factor(joint, factor, value))
    if len(found) == 1:
        return found[0].value
    found = [replace(each, value=placed(each.node, lambda: settled(each.value))) for each in found]  # noqa: B023
    return _multiplied(ctx, _with_denominators(ctx, found))


def _value_before(ctx: Context, factor: Node, following: tuple[Node, ...]) -> Value:
    """An unknown name is reported with its indices, which say what to declare."""
    try:
        return ctx.value(factor)
    except Unreadable as problem:
        listed = arguments(following[0].body) if following and isinstance(following[0], Bracket) else ()
        if (
            problem.unknown
            and listed
            and problem.start == factor.start
            and all(nodes.written(each).rstrip("'") in ("s", "a") for each in listed)
        ):
            shape = r" \times ".join(nodes.letter_of(each).upper() for each in listed)
            if nodes.scripts(factor)[1] is None:
                problem.hint = (
                    rf"add 'Let ${problem.unknown} \in \mathbb R^{{{shape}}}$', or define it with :="
                )
            problem.unknown += f"({','.join(map(nodes.written, listed))})"
        raise


def _is_starred(ctx: Context, node: nodes.Scripted) -> bool:
    return nodes.written(node) in ctx.scope.names or nodes.letter_of(node) in ctx.scope.lexicon.starred


def _absorbs(ctx: Context, found: list[_Factor], factor: Node) -> bool:
    """Whether this is the argument of the factor before it, which then takes it."""
    bracket, below, above = nodes.scripts(factor)
    if not isinstance(bracket, Bracket) or bracket.opener not in ("(", "[", "{", "brace"):
        return False
    last, result = found[-1], None
    if isinstance(last.value, Awaiting) and (result := last.value.call(bracket)) is None:
        last = found[-1] = replace(last, value=placed(last.node, lambda: settled(last.value)))
    if result is None and isinstance(table := last.value, Term):
        if (table.label is ones_like or table == identity() or is_literal(table, 1)) and holds_event(
            ctx, bracket
        ):
            result = Indicator(ctx.statement(bracket))
        elif is_argument(ctx, table, bracket):
            # In T V(s) and P V(s, a), the entry is that of the whole product.
            while len(found) > 1 and found[-1].joint in (*_IMPLICIT, "circ") and _acts(found[-2]):
                found[-2:] = [replace(found[-2], value=_multiplied(ctx, [_settled(found[-2]), found[-1]]))]
            result = picked(ctx, as_term(found[-1].value), arguments(bracket.body))
        elif _looks_like_a_call(ctx, last, factor):
            takes = "takes no arguments" if not table.type.axes else "has no such entry"
            raise Unreadable(
                f"{table} is {table.type}, so it {takes}", last.node, r"for a product, write \cdot"
            )
    if result is not None:
        found[-1] = replace(found[-1], value=decorated(ctx, result, nodes.items(below), nodes.items(above)))
    return result is not None


def _looks_like_a_call(ctx: Context, head: _Factor, factor: Node) -> bool:
    """Whether no one would write this bracket for a product, as in ε(s) or Regret(K)."""
    bracket = nodes.scripts(factor)[0]
    assert isinstance(bracket, Bracket)
    if isinstance(bracket.body, nodes.Listed | nodes.Given):
        return not head.rank
    if bracket.opener != "(" or not nodes.letter_of(head.node):
        return False
    letter = nodes.scripts(head.node)[0]
    if isinstance(bracket.body, nodes.Numeral):
        return bracket is factor and bracket.body.places is None and bool(getattr(letter, "accent", ""))
    if not isinstance(bracket.body, nodes.Letter):
        return False
    inside = ctx.term(bracket.body).type
    is_word = nodes.letter_of(letter).startswith(r"\mathrm")
    return not inside.axes and (is_word or head.rank > 0 or inside.within in (*PAIRS, Arms))


def _settled(factor: _Factor) -> _Factor:
    return replace(factor, value=placed(factor.node, lambda: settled(factor.value)))


def _acts(factor: _Factor) -> bool:
    value = _settled(factor).value
    return isinstance(value, Operator) or (
        isinstance(value, Term) and value.type.rank > 1 and value.type.axes != PAIRS
    )


def _with_denominators(ctx: Context, found: list[_Factor]) -> list[_Factor]:
    """In x/2n the n may be under the slash. Both readings are kept, and spacing says which is likelier."""
    result: list[_Factor] = []
    position = 0
    while position < len(found):
        first, end = found[position], position + 1
        if first.joint == "/":
            while end < len(found) and found[end].joint in _IMPLICIT and _may_divide(found[end]):
                end += 1
            run = found[position:end]
            is_bracketed = isinstance(nodes.scripts(first.node)[0], Bracket)
            if run[1:] and not (is_bracketed and run[1].joint == " "):
                likely = not is_bracketed and _reads_as_one(result[-1], run)
                if likely != bool(ctx.doubt(("slash", *(each.node for each in run)))):
                    result.append(
                        replace(first, value=_multiplied(ctx, [replace(first, joint=""), *run[1:]]))
                    )
                    position = end
                    continue
        result.append(first)
        position += 1
    return result


def _may_divide(factor: _Factor) -> bool:
    return isinstance(factor.value, Term) and not factor.rank and not functions.reaches_on(factor.node)


def _reads_as_one(numerator: _Factor, run: list[_Factor]) -> bool:
    if all(isinstance(each.node, nodes.Numeral) for each in (numerator, run[0])) or is_literal(
        as_term(numerator.value), 1
    ):
        second = nodes.scripts(run[1].node)[0]
        is_bar = isinstance(second, Bracket) and second.opener in ("|", "||")
        return run[1].joint == "" and not is_bar and nodes.letter_of(second) not in (r"\log", r"\exp")
    return True


def _multiplied(ctx: Context, found: list[_Factor]) -> Value:
    """Operators act on what is to their right, tables multiply each other, and then numbers come in."""
    done: list[_Factor] = []
    for factor in reversed(found):
        value = factor.value
        if isinstance(value, Operator) and done and done[-1].joint in (*_IMPLICIT, "circ"):
            after = done[-1].value
            if isinstance(after, Operator):
                done[-1] = replace(factor, value=_composed(value, after))
                continue
            span = 1
            while (
                span < len(done)
                and done[-span].rank != 1
                and _is_matrix(done[-span])
                and done[-span - 1].rank
            ):
                span += 1
            x = as_term(_multiplied(ctx, [replace(done[-1], joint=""), *done[-2 : -span - 1 : -1]]))
            if x.type.axes or value.otherwise is None:
                start = x * algebra.ones(States) if isinstance(x, Number) else x
                done[-span:] = [replace(factor, value=placed(factor.node, lambda: value.apply(start)))]  # noqa: B023
                continue
        done.append(factor)
    if len(done) > 1 and _stands_for_a_constant(ctx, done[1], done[0]):
        done[0] = replace(done[0], value=as_term(done[0].value) * algebra.ones(States))
    runs: list[_Factor] = []
    for factor in reversed(done):
        if runs and runs[-1].rank and factor.rank and "/" not in (factor.joint, runs[-1].joint):
            runs[-1] = replace(runs[-1], value=_times(ctx, as_term(runs[-1].value), factor))
        else:
            runs.append(factor)
    last = runs[-1].value
    if isinstance(last, Operator) and last.otherwise is None:
        if len(runs) == 1:
            return last
        scale = as_term(_multiplied(ctx, runs[:-1]))
        return Operator(lambda x: _times(ctx, scale, replace(runs[-1], value=last.apply(x))), last.latex)
    result = placed(runs[0].node, lambda: as_term(runs[0].value))
    for factor in runs[1:]:
        result = _times(ctx, result, factor)
    return result


def _stands_for_a_constant(ctx: Context, matrix: _Factor, last: _Factor) -> bool:
    """A number after a matrix, as in (I - γ P)⁻¹ ε, may be the vector with that number in every entry."""
    is_chain = isinstance(matrix.value, Term) and matrix.value.type.axes == (States, States)
    is_number = isinstance(last.value, Term) and not last.rank and last.joint in _IMPLICIT
    is_likely = nodes.letter_of(last.node) in (r"\varepsilon", "R")
    return is_chain and is_number and is_likely != bool(ctx.doubt(("constant", last.node)))


def _is_matrix(factor: _Factor) -> bool:
    return isinstance(factor.value, Term) and factor.value.type.is_square


def _composed(outer: Operator, inner: Operator) -> Operator:
    return Operator(lambda x: outer.apply(inner.apply(x)), f"{outer.latex} {inner.latex}")


def _times(ctx: Context, x: Term, factor: _Factor) -> Term:
    return placed(factor.node, lambda: times(ctx, x, factor.joint, as_term(factor.value)))


def times(ctx: Context, x: Term, joint: str, y: Term) -> Term:
    x, y = algebra.operand(x), algebra.operand(y)
    if joint == "/":
        if y.type.is_square:
            raise Unreadable("nothing can be divided by a matrix", hint="multiply by its inverse, M^{-1}")
        return algebra.entrywise(truediv, x, y) if y.type.axes else x / y
    if not (x.type.axes and y.type.axes):
        if joint == "circ":
            raise Unreadable("∘ joins two operators or two vectors, and one of these is a number")
        return _scaled(x, y)
    if joint in ("odot", "circ"):
        return algebra.entrywise(mul, x, y)
    are_vectors = x.type.axes == y.type.axes and (x.type.rank == 1 or x.type.axes == PAIRS)
    if are_vectors and not (algebra.is_row(x) or algebra.is_row(y)):
        is_entrywise = ctx.in_average != bool(ctx.doubt("two vectors"))
        return algebra.entrywise(mul, x, y) if is_entrywise else algebra.inner(x, y)
    return algebra.matrix_product(x, y)


def _parts(term: Term) -> list[Term]:
    """The factors of a product or a quotient."""
    return (
        [part for arg in term.args for part in _parts(arg)]
        if term.label in (Op.MULTIPLY, Op.DIVIDE)
        else [term]
    )


def _scaled(x: Term, y: Term) -> Term:
    """A factor that is 0 cancels one that is undefined for that very reason."""
    rest, last = x.args if x.label is Op.MULTIPLY else (None, x)
    joined = None
    if (
        y.label is Op.LOG
        and not x.type.axes
        and not y.type.axes
        and last.variables
        and last in _parts(y.args[0])
    ):
        joined = weighted_log(last, y.args[0])
    for mean, chance in ((last, y), (y, last)):
        if mean.label is mean_given and chance.label is Op.PROBABILITY and chance.args[0] == mean.args[1]:
            joined = mean_on(*mean.args)
    return x * y if joined is None else joined if rest is None else rest * joined
