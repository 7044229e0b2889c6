"""Words that take what follows them: log, max, sum, E, KL and the rest."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from theorems.language import Equal, Indicator, Table, Term, ceiling, exp, floor, larger, log, rank, smaller
from theorems.vocabulary.elementary import divergence, log_to_base
from theorems.vocabulary.norms import span
from verify.reading.formulas.errors import DEEPEST_NESTING, Qualitative, Unreadable, too_deep
from verify.reading.formulas.meaning import algebra, averages, folds, integrals, norms, series
from verify.reading.formulas.meaning.context import Context, placed
from verify.reading.formulas.meaning.names import decorated
from verify.reading.formulas.meaning.values import Value, fresh_indices
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Bracket, Given, Letter, Node, Numeral, Product, letter_of

_FOLDS = (
    r"\sum",
    r"\prod",
    r"\max",
    r"\min",
    r"\sup",
    r"\inf",
    r"\bigcup",
    r"\bigcap",
    r"\argmax",
    r"\argmin",
    r"\arg",
)
_AVERAGES = {r"\mathbb{E}": "E", "E": "E", r"\Pr": "Pr", r"\mathrm{Var}": "Var", r"\mathrm{Cov}": "Cov"}
_PAIRWISE = (r"\mathrm{KL}", r"\mathrm{kl}", r"\mathrm{TV}", r"\mathrm{binom}")


def _diagonal(x: Term) -> Term:
    if x.type.rank != 1:
        raise Unreadable(f"diag takes a vector, and this is {x.type}")
    i, j = fresh_indices(x.type.axes * 2, x)
    return Table((i, j), x[i] * Indicator(Equal(i, j)))


_UNARY: dict[str, Callable[[Term], Term]] = {
    r"\log": log,
    r"\exp": exp,
    r"\mathrm{span}": lambda x: span(norms.vector(x, "a span")),
    r"\mathrm{sp}": lambda x: span(norms.vector(x, "a span")),
    r"\mathrm{rank}": rank,
    r"\mathrm{diag}": _diagonal,
    r"\mathrm{abs}": abs,
    r"\mathrm{floor}": floor,
    r"\mathrm{ceil}": ceiling,
}


def reaches_on(node: Node) -> bool:
    return letter_of(node) in _FOLDS


def word_of(ctx: Context, node: Node) -> str:
    """The function that this node names, if it names one."""
    base, below, _ = nodes.scripts(node)
    if (
        not isinstance(base, Letter)
        or (base.accent and base.text not in (r"\mathbb{E}", r"\Pr"))
        or ctx.scope.is_own(node)
    ):
        return ""
    if base.text in ("D", "d") and (
        label := rf"\mathrm{{{''.join(map(letter_of, nodes.factors(below or base)))}}}"
    ):
        return next((word for word in _PAIRWISE if word in (label, letter_of(below))), "")
    return base.text if base.text in (*_FOLDS, *_AVERAGES, *_PAIRWISE, *_UNARY, r"\lim", r"\int") else ""


def applied(ctx: Context, node: Product, position: int) -> tuple[Value, int] | None:
    """The value of the function that starts here, and the position after all that it takes."""
    head = node.factors[position]
    if not (word := word_of(ctx, head)):
        return None
    if word == r"\lim":
        raise Qualitative("no one instance can refute a limit", head, "state the bound that gives the limit")
    if word == r"\arg" and letter_of(following := node.factors[min(position + 1, len(node.factors) - 1)]) in (
        r"\max",
        r"\min",
    ):
        word, position = rf"\arg{letter_of(following)[1:]}", position + 1
        head = following if nodes.scripts(following)[1] else head
    if position + 1 == len(node.factors) or node.joints[position + 1] not in ("", " "):
        if word == "E":
            return None
        raise Unreadable(f"{word} has nothing to apply to", head, "put its argument after it")
    if ctx.depth >= DEEPEST_NESTING:
        raise too_deep(head)
    ctx = replace(ctx, depth=ctx.depth + 1)
    return placed(head, lambda: _applied(ctx, word, head, node, position + 1))


def _applied(ctx: Context, word: str, head: Node, node: Product, start: int) -> tuple[Value, int]:
    _, below, above = nodes.scripts(head)
    bracket, after_below, after_above = nodes.scripts(node.factors[start])
    is_bracketed = isinstance(bracket, Bracket) and bracket.opener in ("(", "[", "{", "brace")
    end = len(node.factors)
    if word == r"\int":
        return integrals.integral(ctx, head, nodes.part_of(node, start, end)), end
    if word in _FOLDS and (
        below is not None or not is_bracketed or word not in (r"\max", r"\min", r"\sup", r"\inf")
    ):
        return folds.fold(ctx, word, below, above, nodes.part_of(node, start, end)), end
    if isinstance(bracket, Bracket) and is_bracketed:
        # E(X - μ)^2 is the mean of the square, and E[X]^2 the square of the mean.
        may_be_inside = _AVERAGES.get(word) == "E" and bracket.opener == "(" and after_above
        if may_be_inside and isinstance(bracket.body, nodes.Terms) != bool(ctx.doubt(node.factors[start])):
            argument, after_below, after_above = node.factors[start], None, None
        else:
            argument = bracket.body
        end = start + 1
    else:
        end = _reach(ctx, word, node, start)
        argument, after_below, after_above = nodes.part_of(node, start, end), None, None
    value = _value(ctx, word, head, argument)
    return decorated(ctx, value, nodes.items(after_below), nodes.items(after_above)), end


def _reach(ctx: Context, word: str, node: Product, start: int) -> int:
    """Where an argument without brackets ends: in "2 log t / N" people mean (log t)/N."""
    parts, last = node.factors, len(node.factors)
    if word in _AVERAGES or word_of(ctx, parts[start]) not in ("", *_UNARY):
        return last
    first = start
    while first + 1 < last and word_of(ctx, parts[first]):
        first += 1
    longest = next((i for i in range(first + 1, last) if word_of(ctx, parts[i])), last)
    shortest = first + 1
    while (
        shortest < longest
        and node.joints[shortest] == ""
        and not isinstance(parts[shortest - 1], nodes.Built)
    ):
        shortest += 1
    if shortest == longest:
        return longest
    if node.joints[shortest] == "/" and parts[start:shortest] == (Numeral(Fraction(1)),):
        return longest
    if node.joints[shortest] == "/":
        whole = isinstance(parts[first], Numeral) and not isinstance(parts[shortest], Numeral)
    else:
        whole = node.joints[shortest] == " " and not isinstance(
            nodes.scripts(parts[shortest])[0], Bracket | nodes.Built
        )
        whole = whole and not isinstance(parts[first], nodes.Built)
    return longest if whole != bool(ctx.doubt((word, *parts[start:longest]))) else shortest


def _value(ctx: Context, word: str, head: Node, argument: Node) -> Value:
    base, below, above = nodes.scripts(head)
    if word in _AVERAGES:
        if getattr(base, "accent", "") and not ctx.scope.lexicon.policy:
            raise Unreadable("an average with an accent is not read", head, r"write it out as a sum")
        power = above if isinstance(above, Numeral) else None
        mean = averages.average(
            ctx, _AVERAGES[word], nodes.Scripted(base, below) if power else head, argument
        )
        return decorated(ctx, mean, (), nodes.items(power))
    if word in _FOLDS:
        value = _extreme(ctx, word, argument)
    elif word in _PAIRWISE:
        value = _distance(ctx, word, argument)
    else:
        x = ctx.quantity(argument)
        if x.type.is_square and word in (r"\log", r"\exp"):
            raise Unreadable(f"{word} of a matrix is not read", argument)
        value = _UNARY[word](x)
        if below is not None:
            if word != r"\log":
                raise Unreadable(f"{word} takes no subscript", below)
            value = value if nodes.written(below) == "e" else log_to_base(x, ctx.quantity(below))
        if above is not None and not isinstance(above, Numeral | nodes.Built):
            raise Unreadable(f"a power on {word} itself is ambiguous", above, f"write ({word}(x))^p")
    return decorated(ctx, value, (), nodes.items(above))


def _extreme(ctx: Context, word: str, listed: Node) -> Term:
    """max{x, y}, max{f(a) : a in A}, or the largest entry of one table."""
    if isinstance(listed, Given):
        return folds.fold(ctx, word, listed.right, None, listed.left)
    parts = nodes.items(listed)
    if nodes.DOTS in parts:
        return series.extreme(ctx, word, parts)
    terms = [ctx.quantity(part) for part in parts]
    if len(terms) == 1:
        return folds.over_entries(word, terms[0])
    pick = larger if word in (r"\max", r"\sup") else smaller
    return algebra.folded(lambda x, y: pick(*algebra.matched(x, y)), terms)


def _distance(ctx: Context, word: str, pair: Node) -> Term:
    if word == r"\mathrm{binom}" and len(nodes.items(pair)) == 2:
        return ctx.term(nodes.Built("binom", nodes.items(pair), start=pair.start, end=pair.end))
    parts = (pair.left, pair.right) if isinstance(pair, Given) else nodes.items(pair)
    if len(parts) != 2:
        raise Unreadable("this compares two laws", pair, r"write \mathrm{KL}(p \| q)")
    p, q = map(ctx.quantity, parts)
    if p.type.axes != q.type.axes:
        raise Unreadable(f"the first is {p.type}, the second {q.type}", pair)
    return norms.norm(ctx, p - q, "1") / 2 if word == r"\mathrm{TV}" else divergence(p, q)
