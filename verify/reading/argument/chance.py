"""Statements that hold with some probability, and the events that they name."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from theorems.language import ForAll, Number, Pr, Term, Variable
from theorems.language.operators import Op
from theorems.vocabulary.common import delta
from verify.reading.documents.flow import MARK
from verify.reading.formulas import Scope, Unreadable, expression
from verify.reading.prose import cues

_SIGN = re.compile(r"\s*(?:(?P<least>\\geq?|>=?|≥)|(?P<most>\\leq?|<=?|≤))?(?![a-z])\s*")


@dataclass(frozen=True)
class Chance:
    """ "With probability at least `level`", found at `start`. The level is None where it is not a number."""

    level: Term | None
    start: int
    end: int
    is_upper: bool = False

    def of(self, event: Term) -> Term:
        assert self.level is not None
        return Pr(event) <= self.level if self.is_upper else Pr(event) >= self.level


def chance_in(words: str, source: Callable[[int], str], scope: Scope) -> Chance | None:
    found = cues.PROBABILITY.search(words)
    if not found:
        return None
    text = MARK.sub(lambda mark: source(int(mark[1])), found["level"] or found["percent"] or "")
    sign = _SIGN.match(text)
    assert sign
    level = _level(text[sign.end() :].strip(" ,.:"), scope)
    is_upper = bool(found["most"] or sign["most"])
    if level is not None and found["fails"]:
        return Chance(1 - level, *found.span())
    is_high = level is not None and (level.label is Op.SUBTRACT or not level.variables)
    is_clear = is_upper or found["least"] or sign["least"] or is_high
    return Chance(level if is_clear else None, *found.span(), is_upper)


def _level(text: str, scope: Scope) -> Term | None:
    if percent := re.fullmatch(r"(\d{1,3}(?:\.\d{1,9})?)\s*\\?%", text):
        return Number(Fraction(percent[1]) / 100)
    try:
        level = expression("1" if text == "one" else text, scope)
    except Unreadable:
        return None
    return None if level.type.axes or level.type.random or level.type.kind == "statement" else level


def over(indices: Iterable[Variable], event: Term) -> Term:
    bound = tuple(each for each in dict.fromkeys(indices) if each.type.within and each in event.variables)
    return ForAll(bound, event) if bound else event


def likely_event(relation: Term) -> Term | None:
    """The good event behind `Pr(bad) ≤ ...` or `Pr(good) ≥ ...`."""
    if not relation.args or relation.args[0].label is not Op.PROBABILITY:
        return None
    (event,) = relation.args[0].args
    return {Op.LE: ~event, Op.LT: ~event, Op.GE: event, Op.GT: event}.get(relation.label)


def usually(statement: Term) -> Term:
    return Pr(statement) >= 1 - delta
