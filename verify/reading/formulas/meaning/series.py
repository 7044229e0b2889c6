"""Dots: 1 + γ + γ² + ... is read as a sum, where the terms that are shown leave one pattern."""

from collections.abc import Sequence
from dataclasses import fields, replace
from fractions import Fraction
from itertools import pairwise

from theorems.language import Term
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    DOTS,
    Built,
    Chain,
    Letter,
    Node,
    Numeral,
    Product,
    Scripted,
    Terms,
)

_ZERO, _ONE = Numeral(Fraction(0)), Numeral(Fraction(1))
# What stands at each place of the pattern that can vary. A place is known by its node's identity.
_Values = dict[int, Node]
# A sum of multiples of nodes, where `_ONE` carries the constant.
_Line = dict[Node, Fraction]


def without_dots(node: Terms) -> Terms:
    """The same sum, with the dots and the terms that set their pattern written as one Σ."""
    at = node.terms.index(DOTS)
    sign = node.signs[at]
    first = at
    while first > max(at - 3, 0) and node.signs[first - 1] == sign:
        first -= 1
    last = node.terms[at + 1] if at + 1 < len(node.terms) else None
    if last is not None and node.signs[at + 1] != sign:
        raise _unclear(node.terms[at])
    used, total = _series(r"\sum", node.terms[first:at], last, node.terms[at])
    after = at + 1 + (last is not None)
    terms = (*node.terms[: at - used], total, *node.terms[after:])
    return replace(node, terms=terms, signs=(*node.signs[: at - used], sign, *node.signs[after:]))


def extreme(ctx: Context, word: str, parts: Sequence[Node]) -> Term:
    at = parts.index(DOTS)
    used, whole = _series(word, parts[:at], parts[-1] if at == len(parts) - 2 else None, parts[at])
    if used < at or at != len(parts) - 2:
        raise _unclear(parts[at])
    return ctx.term(whole)


def _unclear(dots: Node) -> Unreadable:
    return Unreadable("the terms around these dots do not leave one pattern", dots, r"write it with \sum")


def _series(word: str, leading: Sequence[Node], last: Node | None, dots: Node) -> tuple[int, Node]:
    """How many of the leading terms belong to the series, and the series."""
    if not leading:
        raise _unclear(dots)
    pattern = _explicit(leading[-1] if last is None else last)
    shown: list[_Values] = []
    for term in reversed(leading):
        values: _Values = {}
        if not _matches(pattern, term, values):
            break
        shown.insert(0, values)
    final: _Values = {}
    if len(shown) < (2 if last is None else 1) or (last is not None and not _matches(pattern, last, final)):
        raise _unclear(dots)
    taken = {nodes.written(part) for part in pattern.walk()}
    index = Letter(next(letter for letter in "jlkmuvwxyz#" if letter not in taken))
    places = {id(part): part for part in pattern.walk()}
    changes: _Values = {}
    moving: dict[int, tuple[_Line, Fraction]] = {}
    counts = []
    for place in [place for place in places if all(place in each for each in (*shown, final or shown[0]))]:
        lines = [_line(values[place]) for values in shown]
        steps = [_difference(y, x) for x, y in pairwise(lines)]
        gap = _difference(_line(final[place]), lines[0]) if final else None
        if not any(steps) and not gap:
            continue
        step = steps[0] if steps else {_ONE: _direction(gap or {})}
        is_number = not _is_script(pattern, places[place])
        if is_number and not final and len(shown) < 3:
            raise _unclear(dots)
        if any(each != step for each in steps) or set(step) != {_ONE}:
            changes[place] = _geometric(
                [values[place] for values in shown], index, dots, is_number and not final
            )
            continue
        moving[place] = (lines[0], step[_ONE])
        if gap is not None:
            counts.append({part: times / step[_ONE] for part, times in gap.items()})
    if not (changes or moving) or any(count != counts[0] for count in counts):
        raise _unclear(dots)
    # Where it can, the index is the number that is shown: X_1 + ... + X_n runs from 1 to n.
    origins = [
        line.get(_ONE, Fraction(0)) for line, step in moving.values() if step == 1 and set(line) <= {_ONE}
    ]
    origin = origins[-1] if origins and not changes else Fraction(0)
    for place, (line, slope) in moving.items():
        moved = _difference(line, {_ONE: slope * origin})
        changes[place] = _node({**{x: n for x, n in moved.items() if x != _ONE}, index: slope, **moved})
    top = _node(_difference(counts[0], {_ONE: -origin})) if counts else Letter(r"\infty")
    head = Scripted(
        Letter(word), Chain((index, Numeral(origin)), ("=",)), top, start=dots.start, end=dots.end
    )
    body = nodes.Bracket("(", "(", _filled(pattern, changes))
    return len(shown), Product(
        (head, body), ("", ""), ("", ""), start=leading[0].start, end=(last or dots).end
    )


def _direction(gap: _Line) -> Fraction:
    leading = next((times for part, times in gap.items() if part != _ONE), gap.get(_ONE, 0))
    return Fraction(1 if leading > 0 else -1)


def _geometric(values: Sequence[Node], index: Node, dots: Node, is_allowed: bool) -> Node:
    numbers = [each.value for each in values if isinstance(each, Numeral) and each.value]
    ratios = {y / x for x, y in pairwise(numbers)}
    if not is_allowed or len(numbers) < len(values) or len(ratios) != 1:
        raise _unclear(dots)
    growth = Scripted(Numeral(ratios.pop()), None, index)
    return nodes.Bracket("(", "(", Product((Numeral(numbers[0]), growth), ("", "cdot"), ("", "")))


def _is_script(pattern: Node, place: Node) -> bool:
    return any(
        isinstance(part, Scripted) and (place is part.below or place is part.above) for part in pattern.walk()
    )


def _is_power(above: Node | None) -> bool:
    return above is not None and above != nodes.STAR and nodes.letter_of(above) not in (r"\pi", r"\top")


def _explicit(node: Node) -> Node:
    """The term as a product, with each power of 1 written out, so that it can vary."""
    if isinstance(node, Built) and node.kind == "frac":
        return replace(node, parts=tuple(map(_explicit, node.parts)))
    parts = []
    for position, part in enumerate(listed := nodes.factors(node)):
        base, below, above = nodes.scripts(part)
        is_called = position + 1 < len(listed) and isinstance(listed[position + 1], nodes.Bracket)
        is_plain = (
            isinstance(base, Letter)
            and above is None
            and not is_called
            and base.text not in (r"\log", r"\exp")
        )
        parts.append(Scripted(base, below, Numeral(Fraction(1))) if is_plain else part)
    if isinstance(node, Product):
        return replace(node, factors=tuple(parts))
    return Product(tuple(parts), ("",), ("",), start=node.start, end=node.end)


def _matches(pattern: Node, term: Node, values: _Values) -> bool:
    """Whether the term is the pattern with other numbers, which go into `values`."""
    if isinstance(pattern, Built) and pattern.kind == "frac":
        parts = term.parts if isinstance(term, Built) and term.kind == "frac" else (term, _ONE)
        return all(_matches(x, y, values) for x, y in zip(pattern.parts, parts, strict=True))
    if not isinstance(pattern, Product):
        return _same_but_numbers(pattern, term, values)
    waiting = [] if term in (_ONE, Letter("I")) else list(nodes.factors(term))
    for part in pattern.factors:
        base, below, above = nodes.scripts(part)
        found: _Values = {}
        if waiting and _same_but_numbers(part, waiting[0], found):
            values |= found
            waiting.pop(0)
        elif (
            waiting
            and _is_power(above)
            and _same_but_numbers(Scripted(base, below), nodes.unwrapped(waiting[0]), found)
        ):
            values |= {**found, id(above): _ONE}
            waiting.pop(0)
        elif (
            _is_power(above)
            and tuple(waiting[: len(inside := nodes.factors(nodes.unwrapped(base)))]) == inside
        ):
            values[id(above)] = _ONE
            del waiting[: len(inside)]
        elif isinstance(part, Numeral):
            values[id(part)] = _ONE
        elif (
            isinstance(base, Letter)
            and (isinstance(next(iter(waiting), _ONE), Numeral))
            and base.text in "nmkTH"
            and above == _ONE
            and below is None
        ):
            values |= {id(base): waiting.pop(0) if waiting else _ONE, id(above): _ONE}
        elif _is_power(above) and below is None:
            _same_but_numbers(base, base, values)
            values[id(above)] = _ZERO
        else:
            return False
    return not waiting


def _is_count(node: Node) -> bool:
    return all(
        isinstance(part, Numeral | Terms | Product) or nodes.letter_of(part) in tuple("nmkijthTHNMK")
        for part in node.walk()
    )


def _same_but_numbers(pattern: Node, term: Node, values: _Values) -> bool:
    if _is_count(pattern) and _is_count(term) and not isinstance(pattern, Scripted):
        values[id(pattern)] = term
        return True
    if isinstance(pattern, Scripted):
        base, below, above = nodes.scripts(term)
        pairs = [(pattern.base, base), (pattern.below, below), (pattern.above, above)]
        return all(x is y if x is None or y is None else _same_but_numbers(x, y, values) for x, y in pairs)
    ours, theirs = list(pattern.children), list(term.children)
    if not ours or type(pattern) is not type(term) or len(ours) != len(theirs):
        return pattern == term
    same_shape = _filled(pattern, dict.fromkeys(map(id, ours), _ONE)) == _filled(
        term, dict.fromkeys(map(id, theirs), _ONE)
    )
    return same_shape and all(_same_but_numbers(x, y, values) for x, y in zip(ours, theirs, strict=True))


def _filled(node: Node, changes: _Values) -> Node:
    if id(node) in changes:
        return changes[id(node)]
    parts = {}
    for each in fields(node):
        value = getattr(node, each.name)
        if isinstance(value, Node):
            parts[each.name] = _filled(value, changes)
        elif isinstance(value, tuple) and value and isinstance(value[0], Node):
            parts[each.name] = tuple(_filled(part, changes) for part in value)  # type: ignore[assignment]
    filled = replace(node, **parts)  # type: ignore[arg-type]
    if isinstance(filled, Scripted) and filled.above == _ONE:
        return replace(filled, above=None) if filled.below else filled.base
    return filled


def _line(node: Node) -> _Line:
    node = nodes.unwrapped(node)
    if isinstance(node, Numeral):
        return _difference({_ONE: node.value}, {})
    if not isinstance(node, Terms):
        return {node: Fraction(1)}
    total: _Line = {}
    for sign, term in zip(node.signs, node.terms, strict=True):
        total = _difference(total, _line(term) if sign == "-" else _difference({}, _line(term)))
    return total


def _difference(x: _Line, y: _Line) -> _Line:
    gaps = {part: Fraction(x.get(part, 0) - y.get(part, 0)) for part in (*x, *y)}
    return {part: gap for part, gap in gaps.items() if gap}


def _node(line: _Line) -> Node:
    terms: list[Node] = []
    parts = sorted(line.items(), key=lambda item: (item[1] < 0, item[0] == _ONE))
    for part, times in parts:
        size = Numeral(abs(Fraction(times)))
        terms.append(
            size if part == _ONE else part if size == _ONE else Product((size, part), ("", "cdot"), ("", ""))
        )
    signs = tuple("+" if times > 0 else "-" for _, times in parts)
    return _ZERO if not terms else terms[0] if signs == ("+",) else Terms(tuple(terms), signs)
