"""What stands after ∈: the type of its elements, and what they satisfy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import or_

from theorems.language import (
    INTEGER,
    REAL,
    Equal,
    IndexSet,
    Kind,
    Max,
    Number,
    Sum,
    Term,
    Type,
    Variable,
    floor,
    oo,
)
from theorems.language.operators import Op
from theorems.vocabulary.common import Actions, States, indices_of
from theorems.vocabulary.elementary import first_maximiser
from theorems.vocabulary.norms import rows_sum_to_one
from theorems.vocabulary.probability import is_bernoulli
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.values import PAIRS, entry, fresh_indices
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    DOTS,
    Bracket,
    Chain,
    Letter,
    Node,
    Product,
    letter_of,
    written,
)

_SIMPLEX = (r"\Delta", r"\mathcal{P}", r"\mathcal{M}", r"\mathrm{Dist}")
_NUMBERS = {"R": REAL, "N": INTEGER, "Z": INTEGER}
_LOWEST = {"+": ">=", "++": ">", "*": ">", "0": ">="}


@dataclass(frozen=True)
class Domain:
    """`ends` are those of a range of integers."""

    type: Type
    conditions: Callable[[Term], list[Term]] = lambda _: []
    ends: tuple[Term, Term] | None = None
    is_law: bool = False
    is_policy: bool = False


def element_of(axis: IndexSet) -> Type:
    return replace(INTEGER, within=axis)


def axes_named(ctx: Context, node: Node, sizes: bool = True) -> tuple[IndexSet, ...]:
    """The sets that S × A names. With `sizes`, a size such as n names one too."""
    found: list[IndexSet] = []
    for part in nodes.factors(nodes.unwrapped(node)):
        if isinstance(part, Bracket) and part.opener in ("|", "[") and sizes:
            part = part.body
        if found and isinstance(part, Bracket) and part.opener == "(" and letter_of(part.body) == "s":
            continue
        text = letter_of(part) if isinstance(part, Letter) or letter_of(nodes.scripts(part)[1]) == "s" else ""
        axis = ctx.scope.set_called(text, sizes) if text and not getattr(part, "accent", "") else None
        if axis is None:
            return ()
        found.append(axis)
    return tuple(found)


def domain(ctx: Context, node: Node) -> Domain:
    base, below, above = nodes.scripts(node)
    letter = letter_of(nodes.factors(node)[0]).removeprefix(r"\mathbb{").removesuffix("}")
    if isinstance(node, Chain) and node.signs == ("minus",) and isinstance(removed := node.sides[1], Bracket):
        rest, others = domain(ctx, node.sides[0]), [ctx.term(each) for each in nodes.items(removed.body)]
        return replace(
            rest, conditions=lambda x: [*rest.conditions(x), *(algebra.compared(x, "!=", y) for y in others)]
        )
    if letter_of(nodes.factors(node)[0]) in _SIMPLEX:
        return _simplex(ctx, node)
    if letter == r"\Pi" and ctx.scope.lexicon.policy:
        return Domain(ctx.scope.lexicon.policy, is_policy=True)
    if letter in (r"\arg", r"\argmax", r"\argmin"):
        return _maximisers(ctx.term(node))
    if letter in _NUMBERS and isinstance(base, Letter):
        return _numbers(ctx, letter, below, above)
    if isinstance(base, Bracket) and below is None and base.opener in ("(", "[", "{"):
        entries = _listed(ctx, base) if base.opener == "{" else _interval(ctx, base)
        return entries if above is None else Domain(entries.type.over(*_axes(ctx, above)), entries.conditions)
    if len(axes := axes_named(ctx, node)) == 1:
        return Domain(element_of(axes[0]))
    hint = (
        r"write \mathbb R, \mathbb N, an interval, \mathbb R^S, \Delta(\mathcal S), \mathcal S or \mathcal A"
    )
    raise Unreadable("this is not a set that can be read", node, hint)


def _axes(ctx: Context, node: Node) -> tuple[IndexSet, ...]:
    axes = axes_named(ctx, node)
    if not axes or len(axes) > 4:
        raise Unreadable(
            "this is not a size that can be read", node, r"write S, S \times A, or a letter such as n"
        )
    if len(axes) == 3 and axes[1:] == (States, Actions) and axes[0] == States:
        raise Unreadable(
            "a kernel is indexed by state, action and next state", node, r"write S \times A \times S"
        )
    return axes


def _numbers(ctx: Context, letter: str, below: Node | None, above: Node | None) -> Domain:
    sign, axes = ">=" if letter == "N" else "", ()
    least: Term = Number(0)
    for script in filter(None, (below, above)):
        if (
            isinstance(script, Chain)
            and script.sides[0] == nodes.SLOT
            and script.signs[0] in algebra.COMPARISONS
        ):
            sign, least = script.signs[0], ctx.quantity(script.sides[1])
        elif (mark := written(script)) in _LOWEST:
            sign = ">" if letter != "R" and mark != "0" else _LOWEST[mark]
        elif script is above:
            axes = _axes(ctx, script)  # type: ignore[assignment]
        else:
            raise Unreadable("this subscript is not read", script, r"write _{\ge 0} or _{> 0}")
    ends = (
        (least + 1 if sign == ">" else least, oo)
        if letter != "R" and sign.startswith(">") and not axes
        else None
    )
    return Domain(
        _NUMBERS[letter].over(*axes), lambda x: [algebra.compared(x, sign, least)] if sign else [], ends
    )


def _interval(ctx: Context, bracket: Bracket) -> Domain:
    ends = [ctx.quantity(part) for part in nodes.items(bracket.body)]
    if len(ends) == 1 and bracket.opener == "[":
        return _range(ctx, Number(1), ends[0])
    if len(ends) != 2:
        raise Unreadable("an interval has two ends", bracket)
    signs = (">=" if bracket.opener == "[" else ">", "<=" if bracket.closer == "[" else "<")
    bounds = [(sign, end) for sign, end in zip(signs, ends, strict=True) if oo not in (end, *end.args[:1])]
    return Domain(REAL, lambda x: [algebra.compared(x, sign, end) for sign, end in bounds])


def _range(ctx: Context, low: Term, high: Term) -> Domain:
    axis = ctx.scope.set_sized(high) if low == Number(1) else None
    if axis:
        return Domain(
            element_of(axis), lambda x: [] if x.type.within == axis else [x >= low, x <= high], (low, high)
        )
    return Domain(INTEGER, lambda x: [x >= low] + ([] if high == oo else [x <= high]), (low, high))


def counted(ctx: Context, parts: tuple[Node, ...]) -> Domain:
    """1, 2, ..., n"""
    at = parts.index(DOTS)
    terms = [algebra.whole(ctx.quantity(part)) for part in parts[:at]]
    steps = {y.label - x.label for x, y in pairwise(terms) if isinstance(x, Number) and isinstance(y, Number)}
    if not terms or steps - {1} or parts.count(DOTS) > 1:
        raise Unreadable("only a range that counts up by 1 is read", parts[at], r"write 1, \dots, n")
    return _range(ctx, terms[0], oo if parts[-1] == DOTS else algebra.whole(ctx.quantity(parts[-1])))


def _listed(ctx: Context, braces: Bracket) -> Domain:
    parts = nodes.items(braces.body)
    if DOTS in parts:
        return counted(ctx, parts)
    if isinstance(braces.body, nodes.Given):
        raise Unreadable(
            "a set that is given by a condition is not read", braces, "state the condition itself"
        )
    values = [ctx.term(part) for part in parts]
    if values == [Number(0), Number(1)]:
        return Domain(
            INTEGER,
            lambda x: [is_bernoulli(_whole_table(x))] if x.type.kind is Kind.REAL else [x >= 0, x <= 1],
        )
    kind = INTEGER if all(INTEGER.accepts(value.type) for value in values) else REAL

    def is_listed(x: Term) -> list[Term]:
        at = fresh_indices(x.type.axes, x, *values)
        if at:
            raise Unreadable(f"{x.type} cannot be one of these values", braces, "give it an index")
        return [algebra.folded(or_, [algebra.compared(x, "=", value) for value in values])]

    return Domain(kind, is_listed)


def _whole_table(x: Term) -> Term:
    is_any_entry = x.label is Op.ENTRY and isinstance(x.args[1], Variable) and x.type.random
    return _whole_table(x.args[0]) if is_any_entry else x


def law_over(axes: tuple[IndexSet, ...], rows: tuple[IndexSet, ...] = ()) -> Domain:
    def conditions(x: Term) -> list[Term]:
        at = indices_of(*x.type.axes)
        return [x >= 0, rows_sum_to_one(x) if len(axes) == 1 else Equal(Sum(at, x[at]), 1)]

    return Domain(
        REAL.over(*rows, *axes), conditions, is_law=True, is_policy=(*rows, *axes) == PAIRS and bool(rows)
    )


def _simplex(ctx: Context, node: Node) -> Domain:
    if isinstance(node, Product) and len(node.factors) == 2:
        inside, _, rows = nodes.scripts(node.factors[1])
        return law_over(_axes(ctx, inside), _axes(ctx, rows) if rows else ())
    _, below, above = nodes.scripts(node)
    if (script := below or above) is None:
        raise Unreadable("this does not say what the laws are over", node, r"write \Delta(\mathcal S)")
    return law_over(_axes(ctx, script))


def _unknown_ties() -> list[Term]:
    raise Qualitative("only the first of the best policies can be computed", hint=r"write J(\pi) = J(\pi^*)")


def _maximisers(first: Term) -> Domain:
    if first.type.axes[-2:] == PAIRS:
        return Domain(first.type, lambda x: [Equal(x, first)] if x == first else _unknown_ties())
    if first.label is not first_maximiser:
        raise Unreadable("this is not a set of maximisers", hint=r"write \arg\max_a f(a)")
    (values,) = first.args
    (i,) = fresh_indices(values.type.axes, values)
    return Domain(
        first.type, lambda x: [(x @ values if x.type.axes else entry(values, x)) >= Max(i, entry(values, i))]
    )


def membership(ctx: Context, element: Node, of: Node) -> list[Term]:
    """What `element ∈ of` says, for names that have a meaning already."""
    conditions = []
    for each, part in elements(ctx, element, of):
        x, found = ctx.term(each), domain(ctx, part)
        wrong_set = found.type.within and x.type.within and x.type.within != found.type.within
        if (found.type.axes and x.type.axes != found.type.axes) or (wrong_set and not found.ends):
            raise Unreadable(f"{x} is {x.type}, and that set's elements are not", each)
        conditions += found.conditions(x)
        if (
            found.type.kind is Kind.INTEGER
            and x.type.kind is Kind.REAL
            and not x.type.random
            and not x.type.axes
        ):
            conditions.append(Equal(x, floor(x)))
    return conditions


def elements(ctx: Context, element: Node, of: Node) -> list[tuple[Node, Node]]:
    """Each name with its set: `x, y ∈ R` shares one, and `(s, a) ∈ S × A` pairs them off."""
    listed, parts = nodes.items(nodes.unwrapped(element)), nodes.factors(of)
    if len(listed) == len(parts) > 1 and len(axes_named(ctx, of)) == len(parts):
        return list(zip(listed, parts, strict=True))
    return [(each, of) for each in listed]
