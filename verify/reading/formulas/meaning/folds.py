"""Sums, products, maxima and quantifiers: what their subscripts bind, and over what."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from theorems.language import (
    INTEGER,
    IndexSet,
    Kind,
    Number,
    Term,
    Variable,
    ceiling,
    floor,
    oo,
    size,
)
from theorems.language.binders import ALWAYS, Fold, Reduce, ends
from theorems.language.operators import Op
from theorems.vocabulary import episodic, mdp
from theorems.vocabulary.elementary import first_maximiser, ordinal, position
from theorems.vocabulary.optimal import max_over_deterministic
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning import algebra, sets
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import tabulated
from verify.reading.formulas.meaning.values import PAIRS, fresh_indices
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import DOTS, Chain, Given, Node, letter_of, plain_name, written

FOLDS = {
    r"\sum": Fold.SUM,
    r"\prod": Fold.PRODUCT,
    r"\max": Fold.MAX,
    r"\sup": Fold.MAX,
    r"\min": Fold.MIN,
    r"\inf": Fold.MIN,
    r"\bigcup": Fold.ANY,
    r"\bigcap": Fold.ALL,
    "some": Fold.ANY,
    "all": Fold.ALL,
}
_FLIPPED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "=": "="}
# Some deterministic policy makes each of these as large, and one as small, as any policy does.
_POLICY_VALUES = (mdp.value, mdp.q_value, mdp.expected_return)
_STAGE_VALUES = {
    episodic.stage_value: episodic.optimal_stage_value,
    episodic.stage_q: episodic.optimal_stage_q,
}


@dataclass
class Binder:
    """One bound name as it was written. `limits` pairs a sign with the other side of it."""

    name: Node
    within: Node | None = None
    limits: list[tuple[str, Node]] = field(default_factory=list)
    conditions: list[Node] = field(default_factory=list)
    is_counted: bool = False


def binders(ctx: Context, below: Node, above: Node | None = None) -> list[Binder]:
    head, conditions = (below.left, nodes.items(below.right)) if isinstance(below, Given) else (below, ())
    parts = nodes.items(head)
    if DOTS in parts and isinstance(first := parts[0], Chain) and first.signs == ("=",):
        listed = nodes.Listed((first.sides[1], *parts[1:]))
        parts = (Chain((first.sides[0], nodes.Bracket("{", "{", listed)), ("in",)),)
    found: list[Binder] = []
    for part in parts:
        _add(ctx, found, part)
    if not found:
        raise Unreadable("this binds no name", below, r"write \sum_{a}, or \sum_{k=0}^{n}")
    found[-1].conditions += conditions
    if above is not None:
        for each in [each for each in found if each.limits] or found[-1:]:
            each.limits = [(">=" if sign == "=" else sign, end) for sign, end in each.limits] + [
                ("<=", above)
            ]
            each.is_counted = True
    return found


def _names(node: Node) -> list[Node]:
    listed = [each for part in nodes.items(nodes.unwrapped(node)) for each in nodes.factors(part)]
    return listed if all(map(letter_of, listed)) else []


def _two_counters(ctx: Context, part: Chain) -> list[Node]:
    """The i and the j of `i < j`, if neither is bound already."""
    pair = [side for side in part.sides if written(side) in ("i", "j") and written(side) not in ctx.bound]
    return pair if list(map(written, pair)) == ["i", "j"] else []


def _add(ctx: Context, found: list[Binder], part: Node) -> None:
    if not isinstance(part, Chain):
        if not _names(part):
            raise Unreadable("only a name can be bound", part)
        found += map(Binder, _names(part))
        return
    taken = {written(each.name) for each in found}
    middle = part.sides[len(part.sides) == 3 or not _names(part.sides[0])]
    new = [name for name in _names(middle) if written(name) not in taken]
    if (
        not found
        and isinstance(middle, nodes.Scripted)
        and letter_of(middle) not in ("s", "a")
        and part.signs != ("in",)
    ):
        # In a sum over Δ_a > 0, it is the a that is bound.
        found += [Binder(name, conditions=[part]) for name in _names(middle.below or middle)[:1]]
        return
    if not found and (pair := _two_counters(ctx, part)):
        found += [Binder(pair[0]), Binder(pair[1], conditions=[part])]
        return
    bare = [each for each in found if not (each.within or each.limits or each.conditions)]
    if not new or (found and not isinstance(new[0], nodes.Letter)):
        if not found:
            raise Unreadable(
                "this condition does not say which name is bound", part, r"write \sum_{a : condition}"
            )
        found[-1].conditions.append(part)
    elif part.signs == ("in",):
        for each in bare if len(sets.axes_named(ctx, part.sides[1])) <= 1 else ():
            each.within = part.sides[1]
        names = nodes.Listed((*(each.name for each in bare if not each.within), *new))
        found[:] = [each for each in found if each.within or not any(each is other for other in bare)]
        found += [Binder(name, within) for name, within in sets.elements(ctx, names, part.sides[1])]
    elif not set(part.signs) <= set(_FLIPPED):
        found += [Binder(name) for name in new]
        found[-1].conditions.append(part)
    else:
        at = part.sides.index(middle)
        limits = [(_FLIPPED[part.signs[0]], part.sides[0])] if at else []
        limits += [(part.signs[at], part.sides[at + 1])] if at < len(part.signs) else []
        if len(part.sides) > 3:
            raise Unreadable("a range of two names at once is not read", part, "write one sum for each")
        for each in bare if part.signs == ("=",) else ():
            each.limits = list(limits)
        found += [Binder(name, limits=list(limits)) for name in new]


def fold(ctx: Context, word: str, below: Node | None, above: Node | None, body: Node) -> Term:
    if word.startswith(r"\arg"):
        return _maximiser(ctx, word, below, body)
    if below is None:
        if word in (r"\sum", r"\prod") and not (table := ctx.quantity(body)).type.axes:
            raise Unreadable(f"this {word} does not say what it runs over", hint=f"write {word}_{{i=1}}^n")
        return over_entries(word, ctx.quantity(body) if word not in (r"\sum", r"\prod") else table)
    kind, found = FOLDS[word], binders(ctx, below, above)

    def nested(inner: Context, level: int) -> Term:
        if level == len(found):
            return inner.statement(body) if kind.is_quantifier else inner.quantity(body)
        return bound(inner, kind, found[level], lambda deeper: nested(deeper, level + 1))

    return nested(ctx, 0)


def with_longer_reach(ctx: Context, node: nodes.Terms) -> nodes.Terms:
    """In `max_a r(s, a) + γ P(s, a) V` the maximum ends at the +, but it may be meant to follow its a."""
    for at, term in enumerate(node.terms[:-1]):
        parts = nodes.factors(term)
        start = next((i for i, part in enumerate(parts[:-1]) if letter_of(part) in FOLDS), None)
        below = None if start is None else nodes.scripts(parts[start])[1]
        if start is None or below is None or node.signs[at + 1] != "+" or not isinstance(term, nodes.Product):
            continue
        name = next(each for each in below.walk() if isinstance(each, nodes.Letter))
        later = [each for each in node.terms[at + 1 :] if _has_free(each, name)]
        if (
            later[:1] == [node.terms[at + 1]]
            and written(name) not in ctx.bound
            and ctx.doubt(("reach", term))
        ):
            end = node.terms.index(later[-1], at + 1) + 1
            first = nodes.part_of(term, start + 1, len(parts))
            body = nodes.Terms((first, *node.terms[at + 1 : end]), ("+", *node.signs[at + 1 : end]))
            factors = (*parts[: start + 1], nodes.Bracket("(", "(", body))
            whole = nodes.part_of(replace(term, factors=factors), 0, len(factors))
            return replace(
                node,
                terms=(*node.terms[:at], whole, *node.terms[end:]),
                signs=node.signs[: at + 1] + node.signs[end:],
            )
    return node


def _has_free(node: Node, name: Node) -> bool:
    heads = (nodes.scripts(each)[1] for each in node.walk() if letter_of(each) in (*FOLDS, r"\mathbb{E}"))
    return name in node.walk() and not any(below is not None and name in below.walk() for below in heads)


def over_entries(word: str, table: Term) -> Term:
    if not table.type.axes:
        raise Unreadable(
            f"this {word} does not say what it runs over", hint=f"write {word}_a, or {word}\\{{x, y\\}}"
        )
    at = fresh_indices(table.type.axes, table)
    body = table[at]
    for each, axis in zip(reversed(at), reversed(table.type.axes), strict=True):
        body = Reduce.build(FOLDS[word], each, *ends(axis), ALWAYS, body)
    return body


def _maximiser(ctx: Context, word: str, below: Node | None, body: Node) -> Term:
    if below is None:
        values = ctx.quantity(body)
    else:
        largest = fold(ctx, r"\max", below, None, body)
        if not (isinstance(largest, Reduce) and largest.whole_set and largest.where == ALWAYS):
            raise Unreadable("a maximiser is read over one whole set only", below, r"write \arg\max_a")
        values = tabulated(largest.bound, largest.body)
    if values.type.rank != 1 or word == r"\arg":
        raise Unreadable(f"{values.type} has no one maximiser", body)
    return first_maximiser(values if word == r"\argmax" else -values)


def bound(ctx: Context, kind: Fold, binder: Binder, body_in: Callable[[Context], Term]) -> Term:
    """The fold over one name."""
    name, lexicon = written(binder.name), ctx.scope.lexicon
    within = sets.domain(ctx, binder.within) if binder.within else None
    if (within and within.is_policy) or (not within and ctx.scope.names_policy(binder.name)):
        return _over_policies(ctx, kind, binder, body_in)
    if within and within.type.kind is not Kind.INTEGER:
        raise _real_range(binder)
    usual = lexicon.bound.get(letter_of(binder.name))
    low, high = within.ends if within and within.ends else (None, None)
    conditions = list(binder.conditions)
    for sign, end in binder.limits:
        limit = ctx.term(end)
        if limit.type.within and limit.type.within.first == 0:
            conditions.append(Chain((binder.name, end), (sign,)))
            continue
        if sign[0] in ">=":
            low = _rounded(limit, upwards=True, strict=sign == ">")
        if sign[0] == "<":
            high = _rounded(limit, upwards=False, strict=sign == "<")
        elif sign == "=" and len(binder.limits) == 1:
            raise Unreadable("this range has no upper end", end, r"add ^{n} or ^{\infty}")
    axis = within.type.within if within else None
    if within and within.ends and axis not in (*lexicon.sets, *PAIRS):
        axis = None
    from_zero = bool(usual and usual.first == 0 and (low, high) == ends(usual))
    if (
        not axis
        and usual
        and lexicon.policy
        and ((low, high) in ((None, None), (Number(1), size(usual))) or from_zero)
    ):
        axis = usual
    variable = ctx.variable(plain_name(binder.name), name, sets.element_of(axis) if axis else INTEGER)
    inner = ctx.binding(name, variable)
    where = [
        *(within.conditions(variable) if within and not within.ends else ()),
        *map(inner.statement, conditions),
    ]
    parts = [algebra.conjunction(where) if where else ALWAYS, body_in(inner)]
    if from_zero and axis:
        parts = [part.substitute({ordinal(variable): variable}) for part in parts]
    if not axis:
        guess = axis_of(variable, *parts) or usual
        is_whole = (
            guess
            and low in (None, Number(1))
            and high in (None, size(guess))
            and (low is None) >= (high is None)
        )
        if guess and is_whole:
            axis = guess
            variable, parts = indexed(variable, axis, parts)
        elif (
            guess
            and guess.first == 1
            and (low is None or high is None)
            and (axis_of(variable, *parts) or lexicon.policy is None)
        ):
            low, high = Number(1) if low is None else low, size(guess) if high is None else high
    if not axis and not within and kind not in (Fold.SUM, Fold.PRODUCT) and not _is_a_count(binder, high):
        raise _real_range(binder)
    if axis:
        low, high = ends(axis)
    elif low is None and high is None and not (kind is Fold.SUM and letter_of(binder.name) in "tk"):
        raise Unreadable(
            f"this does not say what {name} runs over", binder.name, f"give its range, as in {name} = 1 to n"
        )
    elif low is None:
        low = Number(
            0 if high is None or (letter_of(binder.name) in "tk" and ctx.doubt(("from", name)) == 0) else 1
        )
    return Reduce.build(kind, variable, low, oo if high is None else high, *parts)


def _is_a_count(binder: Binder, high: Term | None) -> bool:
    """Whether a maximum or a quantifier over this letter runs through integers, and not through reals."""
    is_a_time = letter_of(binder.name) in ("t", "s", r"\tau") and high is not None and bool(high.variables)
    return (
        binder.is_counted
        or is_a_time
        or letter_of(binder.name) in ("i", "j", "k", "l", "m", "n", "h", r"\ell")
    )


def _real_range(binder: Binder) -> Qualitative:
    cause = "a range of real numbers cannot be searched in full"
    return Qualitative(cause, binder.name, "state the step for one arbitrary value")


def _rounded(limit: Term, upwards: bool, strict: bool) -> Term:
    """The first or last integer that a limit allows."""
    if limit == oo:
        return limit
    if limit.type.axes or limit.type.kind is Kind.TRUTH:
        raise Unreadable(f"the end of a range is a number, and this is {limit.type}")
    if limit.type.kind is not Kind.INTEGER:
        limit = ceiling(limit) if upwards != strict else floor(limit)
    if not strict:
        return limit
    step = 1 if upwards else -1
    return Number(limit.label + step) if isinstance(limit, Number) else limit + 1 if upwards else limit - 1


def axis_of(variable: Variable, *terms: Term) -> IndexSet | None:
    """The set in which this integer picks entries, if it does."""
    for part in (part for term in terms for part in term.walk()):
        if part.label is Op.ENTRY and part.args[1] in (variable, position(variable)):
            return part.args[0].type.axes[0]
        if part.label is Op.EQ and variable in part.args:
            other = part.args[part.args[0] == variable]
            if within := (other.args[0] if other.label is ordinal else other).type.within:
                return within
    return None


def indexed(variable: Variable, axis: IndexSet, terms: list[Term]) -> tuple[Variable, list[Term]]:
    """The integer as an index of this set, and the terms in it."""
    element = Variable(variable.name, sets.element_of(axis), variable.label.latex)
    changes = (
        {variable: algebra.operand(element), position(variable): element}
        if axis.first == 0
        else {variable: element}
    )
    return element, [term.substitute(changes) for term in terms]


def _over_policies(ctx: Context, kind: Fold, binder: Binder, body_in: Callable[[Context], Term]) -> Term:
    policy_type = ctx.scope.lexicon.policy
    assert policy_type is not None
    policy = ctx.variable(plain_name(binder.name), written(binder.name), policy_type)
    body = core = body_in(ctx.binding(written(binder.name), policy))
    path: list[Term] = []
    while core.label is Op.ENTRY:
        core, path = core.args[0], [core.args[1], *path]
    is_plain = not binder.conditions and [arg for arg in core.args if policy in arg.variables] == [policy]
    if is_plain and kind in (Fold.MAX, Fold.MIN) and core.label in _POLICY_VALUES:
        if kind is Fold.MAX:
            return max_over_deterministic(lambda each: body.substitute({policy: each}))
        return -max_over_deterministic(lambda each: -body.substitute({policy: each}))
    if is_plain and kind is Fold.MAX and core.label in _STAGE_VALUES:
        return _STAGE_VALUES[core.label](*(arg for arg in core.args if arg != policy))[tuple(path)]
    cause = "the extreme over all policies can be computed for V, Q and J only"
    raise Qualitative(cause, binder.name, "state the step for one arbitrary policy")
