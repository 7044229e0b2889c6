"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Sequence
from decimal import ROUND_DOWN, ROUND_FLOOR, Context, Decimal

from theorems.language.operators import Op
from verify.findings import Instance, Side

_SHORT, _STILL_READABLE = 11, 40
_NAMED = {"inf": "∞", "-inf": "−∞"}
_DENIED = {Op.LE: ">", Op.LT: "≥", Op.GE: "<", Op.GT: "≤", Op.EQ: "≠"}


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(text: str) -> str:
    """With a capital and a full stop. A first word that is a symbol keeps its case."""
    first = text.partition(" ")[0].rstrip(",:")
    is_word = first.isascii() and first.isalpha() and (len(first) > 1 or first == "a")
    return (text[0].upper() + text[1:] if is_word else text) + "." * (text[-1:] not in ".?!…")


def number(written: object) -> str:
    """A stored number, with a true minus sign."""
    text = str(written)
    return _NAMED.get(text) or text.replace("-", "−")


def ratio(value: float) -> str:
    """Three digits, rounded down: a bound that is nearly attained must not look attained."""
    if 0 < value < 0.001:
        return "<0.001"
    thousandths = Decimal(repr(float(value))).quantize(Decimal("0.001"), ROUND_FLOOR, Context(prec=400))
    return number(f"{thousandths}".rstrip("0").rstrip("."))


def sides(instance: Instance, in_full: bool = False) -> tuple[str, str]:
    """Both sides' values. A long one is cut short, but never so far that two unequal sides look equal."""
    left, right = instance.left, instance.right
    digits = 4
    if left.approximately is not None and right.approximately is not None and left.value != right.value:
        gap = abs(left.approximately - right.approximately)
        size = max(abs(left.approximately), abs(right.approximately))
        if gap <= size * 1e-11:
            return _exactly(left), _exactly(right)
        digits = min(12, max(digits, 2 + math.ceil(math.log10(size / gap))))
    return _value(left, digits, in_full), _value(right, digits, in_full)


def _exactly(side: Side) -> str:
    return number(side.value.replace("~", "≈"))


def _value(side: Side, digits: int, in_full: bool) -> str:
    if side.value[0] == "[":
        low, high = side.value[1:-1].split(", ")
        return number(f"≈{low}" if low == high else side.value)
    is_fraction = side.value[0] != "~"
    if side.approximately is None or (is_fraction and len(side.value) <= _SHORT):
        return number(side.value)
    known = Decimal(f"{side.approximately:.12g}") if is_fraction else Decimal(side.value[1:])
    cut = Context(prec=digits, rounding=ROUND_DOWN).plus(known)
    if cut != known and -7 <= cut.adjusted() < digits - 1:
        short = number(f"{cut:f}…")
    else:
        short = number(f"≈{side.approximately:.{digits if cut != known else 12}g}")
    if in_full and is_fraction and len(side.value) <= _STILL_READABLE:
        return f"{number(side.value)} {short.replace('≈', '≈ ') if '≈' in short else '= ' + short}"
    return short


def comparison(instance: Instance) -> str:
    """How the sides compare on a counterexample, as in `3/4 > 1/2`."""
    left, right = sides(instance)
    if instance.left.formula == instance.right.formula and left == right:
        return left
    sign = _DENIED.get(instance.relation.label) if instance.holds is False else None
    return f"{left} {sign or 'against'} {right}"
