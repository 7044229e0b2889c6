"""Statements that hold with some probability, and the events that they name."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from theorems.language import ForAll, Number, Pr, Term, Variable
from theorems.language.operators import Op
from theorems.vocabulary.common import delta
from verify.reading.documents.flow import MARK
from verify.reading.formulas import Relation, Scope, Unreadable, expression, has_relation
from verify.reading.prose import cues

_SIGN = re.compile(r"\s*(?:(?P<least>\\geq?(?![a-z])|>=?|≥)|(?P<most>\\leq?(?![a-z])|<=?|≤))?\s*")
RANGE = re.compile(
    r"(?s)\s*([a-z])\s*(?:=|\\in\s*\\?\{)\s*(\d+)\s*,.*(?:dots|\.\.\.|…)(?:\s*,\s*([^}]*?))?[\s\\}.,]*"
)
_UP_TO = re.compile(r"\s*(?:1\s*(?:\\leq?|<=|≤)\s*)?([a-z])\s*(?:\\leq?|<=|≤|\\in\s*\[)\s*(\w+)[\s\].,]*")
_NAMES = re.compile(rf"(?: [a-z-]+){{0,3}}? ({cues.FORMULA}(?:(?:,| and| and all) {cues.FORMULA})*)")
# The indices that "for all" puts inside an event, with their upper limits. The name "" is all of them.
Inside = Mapping[str, str]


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


def indices_inside(
    words: str, level: Chance | None, source: Callable[[int], str], shown: Callable[[int], bool]
) -> tuple[Inside, set[int]]:
    """Those that a "for all" after the level names, and the formulas that name them."""
    if level is None:
        return {}, set()
    found, used = {"": ""} if cues.TOGETHER.search(words) else {}, set()
    for every in cues.EVERY.finditer(words, level.end):
        named = _NAMES.match(words, every.end())
        numbers = [n for mark in MARK.finditer(named[1] if named else "") if not shown(n := int(mark[1]))]
        found |= {} if numbers else {"": ""}
        for number in numbers:
            text = source(number)
            if bound := _UP_TO.fullmatch(text) or RANGE.fullmatch(text):
                found[bound[1]] = bound.groups()[-1] or ""
            elif not has_relation(text) or "\\in" in text:
                found |= dict.fromkeys(re.findall(r"(?<![\\\w])[a-z]'*(?!\w)", text), "")
            else:
                continue
            used.add(number)
    return found, used


def event_of(links: Sequence[Relation], inside: Inside, scope: Scope) -> Term:
    """That the random links hold together, for all the indices that are inside the event."""
    event = reduce(Term.__and__, [x for each in links if (x := each.statement) is not None and x.type.random])
    free = set(event.variables) - set(scope.for_all(event).variables)
    for variable in reversed(event.variables):
        if limit := inside.get(variable.name):
            top, within = expression(limit, scope), variable.type.within
            event = ForAll(variable, event, over=None if within and str(top) == within.size else (1, top))
        elif (
            limit is not None
            or ("" in inside and variable in free)
            or any(variable in x.for_all for x in links)
        ):
            event = over([variable], event)
    return event


def events_in(chain: Sequence[Relation], level: Chance | None) -> list[Term]:
    """What a chain shows to be likely: itself, or the good side of `Pr(bad) ≤ ...` or `Pr(good) ≥ ...`."""
    terms = [each.statement for each in chain if each.statement is not None]
    if level or chain[-1].level is not None:
        return [~each if level and level.is_upper else each for each in terms if each.type.random]
    first = chain[0].left
    sign = next((each.label for each in terms if each.label is not Op.EQ), None)
    if first is None or first.label is not Op.PROBABILITY or sign not in (Op.LE, Op.LT, Op.GE, Op.GT):
        return []
    return [first.args[0] if sign in (Op.GE, Op.GT) else ~first.args[0]]


def usually(statement: Term) -> Term:
    return Pr(statement) >= 1 - delta
