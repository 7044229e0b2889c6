"""The syntax tree. Two nodes are equal if they say the same, wherever they stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from fractions import Fraction


@dataclass(frozen=True, kw_only=True)
class Node:
    start: int = field(default=0, compare=False, repr=False)
    end: int = field(default=0, compare=False, repr=False)

    @property
    def children(self) -> Iterator["Node"]:
        for each in fields(self):
            value = getattr(self, each.name)
            yield from (
                part for part in (value if isinstance(value, tuple) else (value,)) if isinstance(part, Node)
            )

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed([*node.children])


@dataclass(frozen=True)
class Numeral(Node):
    value: Fraction
    places: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Letter(Node):
    """A name in LaTeX, with its accent and primes. In a script it can also be `*`, `+` or `-`."""

    text: str
    accent: str = ""
    primes: int = 0


@dataclass(frozen=True)
class Scripted(Node):
    """With `loose`, the superscript is a * on the line, which may also mean "times"."""

    base: Node
    below: Node | None = None
    above: Node | None = None
    loose: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Bracket(Node):
    """`opener` is one of ( [ { < | || floor ceil, or `brace` for TeX's own braces."""

    opener: str
    closer: str
    body: Node


@dataclass(frozen=True)
class Built(Node):
    """`frac`, `sqrt`, `binom`, `factorial`, `not`, or `cases` with a value and a condition for each."""

    kind: str
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Product(Node):
    """Before each factor stands a joint: an operator, a space, or nothing."""

    factors: tuple[Node, ...]
    joints: tuple[str, ...] = field(compare=False)
    operators: tuple[str, ...] = ()


@dataclass(frozen=True)
class Terms(Node):
    """A sum. Before each term stands `+` or `-`."""

    terms: tuple[Node, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Chain(Node):
    """Sides joined by relation signs, by arrows, or by `and`, `or`, `cup` and the like."""

    sides: tuple[Node, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Listed(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Given(Node):
    """`left | right`, `left : right` or `left || right`."""

    left: Node
    mark: str
    right: Node


@dataclass(frozen=True)
class Quantified(Node):
    kind: str
    binders: Node
    body: Node


DOTS, SLOT, STAR, OTHERWISE = Letter("..."), Letter("slot"), Letter("*"), Letter("otherwise")


def items(node: Node | None) -> tuple[Node, ...]:
    return () if node is None else node.items if isinstance(node, Listed) else (node,)


def factors(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Product) else (node,)


def part_of(node: Product, start: int, end: int) -> Node:
    """The factors from `start` to before `end`."""
    parts = node.factors[start:end]
    if len(parts) == 1:
        return parts[0]
    joints, operators = ("", *node.joints[start + 1 : end]), ("", *node.operators[start + 1 : end])
    return Product(parts, joints, operators, start=parts[0].start, end=parts[-1].end)


def unwrapped(node: Node) -> Node:
    """Without the round brackets or braces around it."""
    while isinstance(node, Bracket) and node.opener == node.closer in ("(", "brace"):
        node = node.body
    return node


def scripts(node: Node) -> tuple[Node, Node | None, Node | None]:
    """The base, the subscript and the superscript."""
    return (node.base, node.below, node.above) if isinstance(node, Scripted) else (node, None, None)


def letter_of(node: Node | None) -> str:
    """The text of the name that this is, whatever its scripts, or nothing."""
    base = node.base if isinstance(node, Scripted) else node
    return base.text if isinstance(base, Letter) else ""


def written(node: Node | None) -> str:
    """A name or a script in LaTeX, the same however it was spelled."""
    match node:
        case Letter(text, accent, primes):
            return (rf"\{accent}{{{text}}}" if accent else text) + "'" * primes
        case Numeral(value):
            return str(value)
        case Scripted(base, below, above):
            marks = [(sign, written(part)) for sign, part in (("_", below), ("^", above)) if part is not None]
            return written(base) + "".join(
                f"{sign}{text}" if len(text) == 1 else f"{sign}{{{text}}}" for sign, text in marks
            )
        case Terms(terms, signs):
            return "".join(
                sign + written(term) for sign, term in zip(signs, terms, strict=True)
            ).removeprefix("+")
        case Product(parts, _, operators):
            return " ".join(f"{mark}{written(part)}" for mark, part in zip(operators, parts, strict=True))
        case Bracket(body=body):
            return f"({written(body)})"
        case Node():
            return ",".join(map(written, node.children))
    return ""


def plain_name(node: Node) -> str:
    r"""A variable's name in reports: \hat{V}_0 is V_hat_0."""
    base, below, above = scripts(node)
    parts = [
        letter_of(base),
        getattr(base, "accent", ""),
        written(below),
        written(above).replace("*", "star"),
    ]
    text = "_".join(filter(None, parts)).replace(r"\varepsilon", "eps") + "'" * getattr(base, "primes", 0)
    return re.sub(r"\\math(?:rm)?|[\\{} ]", "", text)
