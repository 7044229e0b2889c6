"""New variables: x ∈ R^S, c > 0, U : S → R."""

from collections.abc import Sequence
from dataclasses import replace

from theorems.language import INTEGER, REAL, Kind, Number, Term, Variable
from theorems.language.operators import Op
from theorems.vocabulary.common import Actions, States
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning import sets
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import is_deterministic
from verify.reading.formulas.meaning.expressions import plausible
from verify.reading.formulas.meaning.sets import Domain
from verify.reading.formulas.meaning.values import PAIRS, Known
from verify.reading.formulas.naming.variables import (
    VECTORS,
    Declared,
    can_be_declared,
    indexed,
    is_name,
    is_new,
    meaning_of,
    usual_type,
    with_variable,
)
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import DOTS, Bracket, Letter, Node, letter_of, written


def declared(node: Node, domain: Domain, scope: Scope) -> Declared:
    """`node ∈ domain`, which makes a variable, or narrows one that there is."""
    old = meaning_of(node, scope)
    if old is not None and _is_kept(node, old, domain, scope):
        return _narrowed(old, domain, scope)
    is_parameter = isinstance(old, Variable) and not old.type.within and old.type == domain.type
    if old is not None and is_parameter and written(node) not in scope.names:
        scope = replace(scope, released=scope.released | {old}).naming(
            written(node), Known((old,), is_declared=True)
        )
        return Declared(scope, tuple(domain.conditions(old)), (written(node),))
    name, axes = indexed(node, scope)
    scope, variable = with_variable(name, domain.type.over(*axes, *domain.type.axes), scope)
    if domain.is_policy:
        return Declared(replace(scope, policies=scope.policies | {variable}), (), (written(name),))
    scope = replace(scope, laws=scope.laws | {variable}) if domain.is_law else scope
    return Declared(scope, tuple(domain.conditions(variable)), (written(name),))


def _is_kept(node: Node, old: Term, domain: Domain, scope: Scope) -> bool:
    """Whether a declaration speaks of what the name means already, and does not take the name over."""
    if old.type.within or domain.type.within:
        return (
            old.type.within == domain.type.within
            or not is_name(node)
            or bool(domain.ends and old.type.kind is Kind.INTEGER)
        )
    if domain.type.axes not in ((), old.type.axes):
        return not is_name(node)
    if old in scope.lexicon.given or scope.is_policy(old):
        return True
    if isinstance(old, Variable):
        return written(node) in scope.names and (
            old.type.kind is domain.type.kind or domain.type.kind is Kind.REAL
        )
    return bool(old.variables) and (
        not isinstance(node, Letter) or old.type.axes == domain.type.axes or scope.is_own(node)
    )


def _narrowed(old: Term, domain: Domain, scope: Scope) -> Declared:
    if domain.is_policy or (domain.is_law and scope.is_law(old)):
        return Declared(scope)
    table = _table_of(old, scope)
    if table in scope.lexicon.ranged and domain.type.kind is Kind.REAL and not domain.type.axes:
        conditions = domain.conditions(scope.lexicon.ranged[table])
        ends = [each.args[1] for each in conditions if each.label in (Op.LE, Op.GE)]
        if ends == [Number(0), Number(1)] or len(ends) != 2:
            return Declared(scope, () if len(ends) == 2 else tuple(conditions))
        return Declared(replace(scope, without=("unit-range",)), tuple(conditions))
    return Declared(scope, tuple(domain.conditions(old)))


def widened(statements: Sequence[Term], scope: Scope) -> Scope:
    """Bounds on both sides of the samples or rewards, as in |X_i| ≤ 3, replace the setting's [0, 1]."""
    ends: dict[tuple[Term, bool], Term] = {}
    for each in (each for each in statements if each.label in (Op.LE, Op.GE)):
        small, large = each.args if each.label is Op.LE else each.args[::-1]
        if small.label is Op.ABS:
            ends |= {
                (_table_of(small.args[0], scope), False): -large,
                (_table_of(small.args[0], scope), True): large,
            }
        ends |= {(_table_of(large, scope), False): small, (_table_of(small, scope), True): large}
    for table in (table for table, same in scope.lexicon.ranged.items() if same == table):
        low, high = ends.get((table, False)), ends.get((table, True))
        if low is not None and high is not None and (low, high) != (Number(0), Number(1)):
            return replace(scope, without=("unit-range",))
    return scope


def _table_of(term: Term, scope: Scope) -> Term:
    """The table, if this is any entry of it."""
    while term.label is Op.ENTRY and isinstance(term.args[1], Variable) and term.args[1] not in scope.fixed:
        term = term.args[0]
    return term


def _domain(node: Node, scope: Scope) -> Domain:
    return plausible(scope, (node,), lambda ctx: sets.domain(ctx, node))[0]


def members(element: Node, of: Node, scope: Scope) -> Declared:
    """`element ∈ of`. New names at the ends of an interval are numbers."""
    done = Declared(scope)
    if isinstance(of, Bracket) and of.opener in ("(", "["):
        ends = [
            nodes.unwrapped(end.terms[0] if isinstance(end, nodes.Terms) else end)
            for end in nodes.items(of.body)
        ]
        done = bounded([end for end in ends if is_name(end)] if len(ends) == 2 else [], scope)
    pairs = plausible(scope, (of,), lambda ctx: _with_sets(ctx, element, of))[0]
    for node, within in pairs:
        done = done.then(declared(node, _domain(within, done.scope), done.scope))
    return done


def _with_sets(ctx: Context, element: Node, of: Node) -> list[tuple[Node, Node]]:
    listed = nodes.items(element)
    if DOTS not in listed:
        return sets.elements(ctx, element, of)
    # x_1, ..., x_n is the vector x.
    base, count, _ = nodes.scripts(listed[-1])
    if count is None or not (axis := ctx.scope.set_called(written(count))):
        raise Unreadable("this list does not say how long it is", element, r"write x_1, \dots, x_n")
    if axis == ctx.scope.set_called("n") and ctx.scope.setting == "samples":
        return [(nodes.Scripted(base, Letter("i")), of)]
    root, below, above = nodes.scripts(of)
    return [
        (
            base,
            nodes.Scripted(
                root,
                below,
                count if above is None else nodes.Listed((count, above)),
                start=of.start,
                end=of.end,
            ),
        )
    ]


def bounded(sides: Sequence[Node], scope: Scope) -> Declared:
    """In an assumption, a new name that stands alone on a side is declared by it."""
    done = Declared(scope)
    named = [part for side in sides for part in nodes.items(side) if can_be_declared(part, scope)]
    other = next((x for side in sides if (x := meaning_of(side, scope)) is not None and x.type.axes), None)
    for node in named:
        old = meaning_of(node, done.scope)
        is_index = (
            old is not None
            and old.type.within in PAIRS
            and not done.scope.is_own(node)
            and len(named) == 1
            and old not in scope.fixed
        )
        if is_new(node, done.scope) or (
            isinstance(node, Letter)
            and (is_index or (old is not None and not old.variables and node.text == "e"))
        ):
            axes = () if is_index or indexed(node, scope)[1] else usual_type(node, scope).axes
            is_alone = len(sides) == 2 and any(isinstance(side, nodes.Numeral) for side in sides)
            if other is not None and letter_of(node) in (*VECTORS, "Q", "q"):
                axes = other.type.axes
            elif letter_of(node) not in ("U", "V", "W", "Q") and (is_alone or not _is_applied(node, sides)):
                axes = ()
            name, indices = indexed(node, done.scope)
            scope_after, _ = with_variable(
                name, (INTEGER if _is_a_count(node, sides) else REAL).over(*indices, *axes), done.scope
            )
            done = done.then(Declared(scope_after, (), (written(name),)))
    return done


def _is_a_count(node: Node, sides: Sequence[Node]) -> bool:
    """As in M ≥ 1."""
    least = [side.value for side in sides if isinstance(side, nodes.Numeral) and side.places is None]
    return (
        written(node) in ("i", "j", "m", "M", "N", r"\ell")
        and sides[0] == node
        and any(each >= 1 for each in least)
    )


def _is_applied(node: Node, sides: Sequence[Node]) -> bool:
    """Whether an operator or a matrix stands before this name, as in T v = v."""
    products = (each for side in sides for each in side.walk() if isinstance(each, nodes.Product))
    return any(
        y == node and letter_of(x) in ("T", "P", r"\mathcal{T}")
        for each in products
        for x, y in zip(each.factors, each.factors[1:], strict=False)
    )


def mapping(name: Node, source: Node, target: Node, scope: Scope) -> Declared:
    """`name : source → target`"""
    axes = plausible(scope, (source,), lambda ctx: sets.axes_named(ctx, source))[0]
    if not axes:
        raise Unreadable(
            "only a function on states, actions or a finite range can be declared",
            source,
            "define it by a formula, with :=",
        )
    values, done = _domain(target, scope), Declared(scope)
    picks_actions = values.type.within == Actions and axes == (States,)
    is_policy = bool(scope.lexicon.policy) and (
        picks_actions or (values.is_law and (*axes, *values.type.axes) == PAIRS)
    )
    if values.type.within and not is_policy:
        raise Unreadable("a function whose values are states or actions is read only as a policy", target)
    type = (scope.lexicon.policy if is_policy else None) or values.type.over(*axes, *values.type.axes)
    for node in nodes.items(name):
        old = meaning_of(node, done.scope)
        is_same = old is not None and old.type.axes == type.axes and not is_policy
        done = done.then(
            declared(
                node,
                values
                if is_same and not values.type.axes
                else Domain(type, values.conditions, is_policy=is_policy),
                done.scope,
            )
        )
        if picks_actions:
            done = done.then(made_deterministic(node, done.scope))
    return done


def made_deterministic(node: Node, scope: Scope) -> Declared:
    policy = plausible(scope, (node,), lambda ctx: ctx.term(node))[0]
    if not scope.is_policy(policy):
        raise Unreadable(f"this is {policy.type}, and no policy", node)
    if not isinstance(policy, Variable) or policy in scope.deterministic:
        return Declared(scope)
    return Declared(replace(scope, deterministic=scope.deterministic | {policy}), (is_deterministic(policy),))
