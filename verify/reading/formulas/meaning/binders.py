"""What the scripts of a sum bind: the names, and what each one is said to run over."""

from dataclasses import dataclass, field

from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning import sets
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import DOTS, Chain, Given, Node, letter_of, written

_FLIPPED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "=": "="}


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
    """Take one item of the subscript: a name, a name with its range, or a condition."""
    if not isinstance(part, Chain):
        if not _names(part):
            raise Unreadable("only a name can be bound", part)
        found += map(Binder, _names(part))
        return
    subject = part.sides[len(part.sides) == 3 or not _names(part.sides[0])]
    taken = {written(each.name) for each in found}
    new = [name for name in _names(subject) if written(name) not in taken]
    is_of_an_entry = isinstance(subject, nodes.Scripted) and letter_of(subject) not in ("s", "a")
    if found and (not new or not isinstance(new[0], nodes.Letter)):
        found[-1].conditions.append(part)
    elif not found and (pair := _two_counters(ctx, part)):
        found += [Binder(pair[0]), Binder(pair[1], conditions=[part])]
    elif not new or len(part.sides) > 3:
        raise Unreadable("this does not say which name is bound", part, r"write \sum_{a : condition}")
    elif part.signs == ("in",):
        _add_members(ctx, found, new, part.sides[1])
    elif is_of_an_entry:
        # In a sum over Δ_a > 0, it is the a that is bound.
        found += [
            Binder(name, conditions=[part]) for name in _names(nodes.scripts(subject)[1] or subject)[:1]
        ]
    elif set(part.signs) <= set(_FLIPPED):
        at = part.sides.index(subject)
        limits = [(_FLIPPED[part.signs[0]], part.sides[0])] if at else []
        limits += [(part.signs[at], part.sides[at + 1])] if at < len(part.signs) else []
        for each in _bare(found) if part.signs == ("=",) else ():
            each.limits = list(limits)
        found += [Binder(name, limits=list(limits)) for name in new]
    else:
        found += [*map(Binder, new[:-1]), Binder(new[-1], conditions=[part])]


def _bare(found: list[Binder]) -> list[Binder]:
    return [each for each in found if not (each.within or each.limits or each.conditions)]


def _add_members(ctx: Context, found: list[Binder], new: list[Node], within: Node) -> None:
    """In `s, s' ∈ S` and `s, a ∈ S × A`, the set is that of the names before too."""
    earlier = _bare(found)
    if len(sets.axes_named(ctx, within)) <= 1:
        earlier = [
            each
            for each in earlier
            if letter_of(each.name) not in "sa" or letter_of(each.name) == letter_of(new[0])
        ]
    found[:] = [each for each in found if each not in earlier]
    names = nodes.Listed((*(each.name for each in earlier), *new))
    found += [Binder(name, of) for name, of in sets.elements(ctx, names, within)]
