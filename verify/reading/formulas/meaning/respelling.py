"""Letters whose meaning depends on the factor after them: P(event), Pr(s' | s, a), T(s, a, s') and ΔV."""

from dataclasses import replace
from fractions import Fraction

from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Bracket, Given, Letter, Node, Product, Scripted, letter_of

DIFFERENCES = (Letter(r"\Delta"), Letter(r"\delta"))


def with_letter(node: Node, text: str) -> Node:
    if isinstance(node, Scripted):
        return replace(node, base=with_letter(node.base, text))
    return replace(node, text=text) if isinstance(node, Letter) else node


def difference_name(first: Node, second: Node) -> Node | None:
    """ΔV as one name."""
    if first not in DIFFERENCES or not letter_of(second):
        return None
    return replace(with_letter(second, f"{letter_of(first)} {letter_of(second)}"), start=first.start)


def as_a_step(ctx: Context, node: Node) -> Node:
    """In an average with no time in it, S and A are the first state and action, and S' and A' the next."""
    if (
        not (ctx.in_average and ctx.scope.setting == "mdp" and isinstance(node, Letter))
        or "t" in ctx.attempt.letters
    ):
        return node
    if node.text not in ("S", "A") or ctx.scope.is_own(node):
        return node
    return Scripted(Letter(node.text), nodes.Numeral(Fraction(node.primes)), start=node.start, end=node.end)


def holds_event(ctx: Context, node: Node) -> bool:
    """Whether this bracket holds a statement, or the name of an event."""
    bracket = nodes.scripts(node)[0]
    if not isinstance(bracket, Bracket):
        return False
    first = nodes.items(bracket.body.left if isinstance(bracket.body, Given) else bracket.body)[0]
    if isinstance(first, nodes.Chain):
        return first.signs != ("to",)
    if isinstance(first, nodes.Quantified) or (isinstance(first, nodes.Built) and first.kind == "not"):
        return True
    head = nodes.factors(first)[0]
    return (
        letter_of(head) in (r"\bigcup", r"\bigcap") or ctx.scope.names_event(head) or holds_event(ctx, first)
    )


def respelled(ctx: Context, product: Product) -> Product:
    parts, kept = list(product.factors), [True] * len(product.factors)
    on_an_mdp = ctx.scope.lexicon.policy is not None
    for at, (part, following) in enumerate(zip(product.factors, product.factors[1:], strict=False)):
        letter = letter_of(part)
        if (joined := difference_name(part, following)) is not None and ctx.scope.is_own(joined):
            parts[at], kept[at + 1] = joined, False
        elif (
            letter in ("P", "p")
            and holds_event(ctx, following)
            and (letter == "P" or not ctx.scope.is_own(part))
        ):
            parts[at] = with_letter(part, r"\Pr")
        elif on_an_mdp and not ctx.scope.is_own(part) and _is_a_kernel(ctx, letter, following):
            parts[at] = with_letter(part, "P")
    return replace(
        product,
        factors=tuple(each for each, keep in zip(parts, kept, strict=True) if keep),
        joints=tuple(each for each, keep in zip(product.joints, kept, strict=True) if keep),
        operators=tuple(each for each, keep in zip(product.operators, kept, strict=True) if keep),
    )


def _is_a_kernel(ctx: Context, letter: str, following: Node) -> bool:
    if letter == r"\Pr":
        return not holds_event(ctx, following)
    is_called = isinstance(following, Bracket) and isinstance(following.body, Given | nodes.Listed)
    return letter in ("T", r"\mathcal{T}") and is_called
