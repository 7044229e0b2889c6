"""Decimals that may be rounded."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from theorems.language import Number, Term, larger
from theorems.language.operators import Op
from verify.reading.argument.shapes import replaced
from verify.reading.documents.flow import Maths

_DECIMAL = re.compile(r"(?<![\d.])\d{0,30}\.(\d{1,30})(?!\d)(\s*\\?%)?")
_WHOLE = re.compile(r"\D*?([1-9](?:\d|\{?,\}?|\\,){0,30}?)((?:0|\{?,\}?|\\,)*)[^\d%]*")
# With fewer digits than this, a decimal that was already there is taken as exact.
_DIGITS_OF_A_ROUNDED_NUMBER = 3
_TAIL_AFTER_AN_ARROW = re.compile(
    r"(?:\\(?:iff|implies|\w*[rR]ightarrow)|=>|[⇒⇔⟹⟺])[\s&]*\\?\w+[\s&]*(?:\\[gl]eq?(?![a-z])|[<>]=?|[=≥≤])"
    r"(?P<side>(?:(?!\\\\|\\[gl]e(?!ft)|\\iff|\\implies|arrow)[^<>=])+?)"
    r"(?P<tail>(?:(?:\\approx|≈|=(?=\s*\d+\.\d))\s*\d[\d.,{}]*\d)+)[\s.,]*(?:\\end\{\w+\*?\}\s*)?$"
)
_MOST_DECIMALS = 12


def _decimals(text: str) -> dict[Fraction, Fraction]:
    """Each decimal with the unit of its last place."""
    found = {}
    for match in list(_DECIMAL.finditer(text))[:_MOST_DECIMALS]:
        scale = 100 if match[2] else 1
        found[Fraction(match[0].rstrip("%\\ ")) / scale] = Fraction(1, 10 ** len(match[1]) * scale)
    return found


def _long(text: str) -> dict[Fraction, Fraction]:
    decimals = _decimals(text).items()
    return {x: unit for x, unit in decimals if x / unit >= 10 ** (_DIGITS_OF_A_ROUNDED_NUMBER - 1)}


def _sway(side: Term, value: Fraction, by: Fraction) -> Term:
    """How far the side moves when that decimal does."""
    if side == Number(value):
        return Number(by)
    up, down = (replaced(side, Number(value), Number(value + step)) for step in (by, -by))
    return larger(abs(up - side), abs(down - side))


def as_rounded(left: Term, right: Term, left_text: str, right_text: str, approximate: bool) -> Term | None:
    """`left = right`, where a decimal new on the right may be off by a unit of its last place."""
    old = _decimals(left_text)
    sways = [_sway(right, x, unit) for x, unit in _decimals(right_text).items() if x not in old]
    if approximate and not sways:
        whole = _WHOLE.fullmatch(right_text) if isinstance(right, Number) else None
        unit = 10 ** whole[2].count("0") if whole else 0
        sways = [
            Number(max(1, min(unit, abs(right.label) / 10))) if whole else abs(right) / 20 + Fraction(1, 100)
        ]
    if not sways:
        return None
    # The author's calculator kept digits that the page does not show.
    sways += [
        _sway(left, x, unit / 2) for x, unit in _long(left_text).items() if x not in _decimals(right_text)
    ]
    return abs(left - right) < reduce(Term.__add__, sways)


def nearly(left: Term, right: Term) -> Term:
    """Closer than any slip of method would leave them."""
    return abs(left - right) <= abs(right) / 400


def nudged(statement: Term, text: str) -> Iterator[Term]:
    """The statement with each long decimal moved by a unit of its last place, one way and the other."""
    for value, unit in list(_long(text).items())[:2]:
        if statement.label is not Op.EQ:
            yield from (replaced(statement, Number(value), Number(value + step)) for step in (unit, -unit))


def with_tail_apart(maths: Maths) -> list[Maths]:
    """In "A ⇔ n ≥ x ≈ 7.2", the arrow is one formula and x ≈ 7.2 another."""
    found = _TAIL_AFTER_AN_ARROW.search(maths.text.chars, max(0, len(maths.text) - 500))
    if found is None:
        return [maths]
    head = replace(maths, text=maths.text[: found.start("tail")])
    return [head, Maths(maths.text[found.start("side") : found.end("tail")], maths.display)]
