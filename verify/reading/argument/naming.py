"""Whether a formula brings in new names, and reading it accordingly."""

import re
from contextlib import suppress
from functools import lru_cache

from theorems.language import Variable
from verify.reading.argument import shapes
from verify.reading.argument.occurrence import Occurrence
from verify.reading.formulas import Form, Reading, Relation, Scope, Unreadable, expression, introduce, read
from verify.reading.prose.cues import Cue

_SUPPOSING = (Cue.ASSUME, Cue.ASSUMING, Cue.DEFINE, Cue.WHERE, Cue.SUCH_THAT, Cue.IF, Cue.FOR)
_NAMING = (Cue.ASSUME, Cue.ASSUMING, Cue.DEFINE, Cue.WHERE, Cue.WRITE, Cue.CHOOSE)
_WORDS_INSIDE = re.compile(r"\\(?:text\w*|mbox|mathrm)\{[^{}]*[a-z]{3}")
_SCRIPTS = r"\}?(?:[\^_](?:\{[^{}]*\}|\\[a-z]+|[^\s{\\]))*\s*"
_NAMED_STATE = r"(?:\d+|(?![STHK]\b)[A-Z][a-z]*|s_\{?\d\}?|\\(?:text|mathrm)\{\w+\})"
_AT_A_NAMED_STATE = re.compile(
    rf"(?<![a-zA-Z])(?:[VQJvq]{_SCRIPTS}\(\s*{_NAMED_STATE}\s*[,)]|(?:[A-Za-z]|mu){_SCRIPTS}\(\d+\))"
)
BERNOULLI = re.compile(r"(?:\\sim|~)\W*(?:\w+\{)?Ber\w*\}?\s*(?:(?:\\left)?\(([^()]*?)(?:\\right)?\))?")
_COUNTS = ("M", "N", "L", "m", "i", "j")
_MIXED = (["vector", "number"], ["number", "vector"])
_MOST_GUESSES, _KINDS = 5, ("", "vector", "number")
_LETTER = re.compile(r"(?:[A-Za-z]|\\(?!gamma|mu|pi)[A-Za-z]+)(?:_\{?\w+\}?)?(?:\([a-z,' ]*\))?")
_DRAW = re.compile(r".*\\sim\s*(?:[Ppd]\b|[Ppd][_^(]|\\pi|\\rho|\\mu|\\nu)", re.DOTALL)


@lru_cache(16)
def read_once(text: str, scope: Scope, assuming: bool) -> Reading:
    return read(text, scope, assuming=assuming)


def is_supposed(where: Occurrence) -> bool:
    if where.override:
        return where.override == "assume"
    if where.cue is Cue.CHOOSE:
        return len(where.lead_in.split()) < 3 and not where.clause.phrase.startswith(
            ("subst", "plug", "insert", "here", "consider")
        )
    return where.cue in _SUPPOSING


def is_a_draw(text: str) -> bool:
    """`s' ~ P(s, a)` only says what the setting already does."""
    return bool(_DRAW.match(text))


def _left(where: Occurrence, relation: Relation) -> str:
    return where.text[relation.start : relation.at].strip(" &\n")


def is_harmless(where: Occurrence, relation: Relation, scope: Scope) -> bool:
    """Whether a relation that was not read can restrict nothing else that is."""
    left, right = _left(where, relation), where.text[relation.at : relation.end]
    if not left:
        return True
    if relation.sign not in ("=", ":=") or len(left) > 30 or re.search(r"[-+|]", left):
        return relation.sign == "approx"
    # An estimate spelled out as an average, in letters that the setting does not have.
    is_average = (
        re.match(r"\\(?:wide)?hat|\\bar|\\overline", left)
        and re.search("frac|/", right)
        and re.search("sum|N", right)
    )
    return bool(is_average) or (where.cue is Cue.WRITE and left in right) or not scope.knows(left)


def is_loosely_written(where: Occurrence, relation: Relation) -> bool:
    """With words inside it, as in P(some pair is bad), or with ≈."""
    return relation.sign == "approx" or bool(_WORDS_INSIDE.search(where.text, relation.start, relation.end))


def gives_data(where: Occurrence, relation: Relation) -> bool:
    """An equation whose right side is numbers alone, or one that spells an estimate out."""
    right = re.sub(
        r"\\(?:begin|end)\{\w+\}|\\(?:[dt]?frac|cdot|times|left|right|q?quad|top|sqrt|log|ln|max|min)",
        "",
        where.text[relation.at : relation.end],
    )
    is_estimate = (
        re.match(r"\\(?:wide)?hat\W*\w+\W*(?:\([^()]*\))?$", _left(where, relation)) and "sum" in right
    )
    return relation.sign == "=" and (bool(is_estimate) or not re.search("[A-Za-z]", right))


def is_in_an_example(where: Occurrence, relation: Relation) -> bool:
    """V(0), Q(L, stay) and μ̂(2) are about one state or arm of some model."""
    return not where.around.formal and bool(
        _AT_A_NAMED_STATE.search(where.text, relation.start, relation.end)
    )


def restates(where: Occurrence, relation: Relation) -> bool:
    """ "where Δ_a = μ* − μ_a" says what a name of the setting means, and can be checked."""
    left = relation.left
    if relation.sign != "=" or left is None or relation.form is not Form.STATEMENT or where.override:
        return False
    is_naming = where.cue in (Cue.DEFINE, Cue.WHERE) or where.clause.phrase == "let"
    is_word = (
        not isinstance(shapes.table_of(left), Variable)
        and shapes.table_of(left).label.__class__.__name__ == "Symbol"
    )
    is_fixed_point = left.args and any(
        shapes.table_of(relation.right) == each
        for each in shapes.table_of(left).args[-1:]
        if relation.right is not None and each.type.axes
    )
    return is_naming and is_word and not is_fixed_point and shapes.is_derived(left)


def reading_of(where: Occurrence, scope: Scope) -> tuple[Reading, list[Variable]]:
    """The reading, and the names that it could only be read by declaring."""
    supposed = is_supposed(where) or (where.cue in (Cue.CHOOSE, Cue.SINCE) and not where.maths.display)
    reading = read_once(where.text, scope, supposed)
    first = next(iter(reading.relations), None)
    if first and ((where.cue in _NAMING and _takes_over(where, first)) or _is_reset(where, first)):
        taken = read(where.text, scope, assuming=supposed, defining=True)
        if taken.relations and taken.relations[0].form is Form.DEFINITION:
            return taken, []
    if where.is_strict or not unknown_in(reading):
        return reading, []
    if not where.maths.display and re.search(r"\\in\b|∈|\\to\b", where.text):
        declaring = read(where.text, scope, assuming=True)
        if not unknown_in(declaring):
            return declaring, []
    return _guessing(where, scope, supposed)


def _is_reset(where: Occurrence, relation: Relation) -> bool:
    """A name of the author's own, which was one number, is given another."""
    if where.is_strict or relation.sign != "=" or relation.left is None or relation.right is None:
        return False
    is_literal = not re.search(
        r"[a-zA-Z]", re.sub(r"\\[dt]?frac", "", where.text[relation.at : relation.end])
    )
    was_literal = shapes.is_closed(relation.left) and sum(1 for _ in relation.left.walk()) <= 3
    return is_literal and was_literal and bool(_LETTER.fullmatch(_left(where, relation)))


def _takes_over(where: Occurrence, relation: Relation) -> bool:
    """A bare letter that is set equal to a formula is the author's own, whatever the setting calls it."""
    if (
        relation.sign != "="
        or not _LETTER.fullmatch(_left(where, relation))
        or where.clause.phrase in ("assume", "suppose")
    ):
        return False
    if relation.left is None or relation.right is None:
        return True
    name = shapes.table_of(relation.left)
    if isinstance(name, Variable):
        if relation.left.type.axes and not relation.right.type.axes:
            return shapes.is_derived(relation.right)
        return shapes.is_parameter(name) and not shapes.is_count(name) and shapes.is_derived(relation.right)
    return (
        relation.left != relation.right
        and not set(_left(where, relation)[:1])
        & set(re.findall(r"(?<![\\a-zA-Z])[VQN]", where.text[relation.at : relation.end]))
        and not _left(where, relation).startswith((r"\Delta_", "N_"))
    )


def unknown_in(reading: Reading) -> str:
    return next(
        (each.problem.unknown for each in reading.relations if each.problem and each.problem.unknown), ""
    )


def _guessing(where: Occurrence, scope: Scope, supposed: bool) -> tuple[Reading, list[Variable]]:
    """Undeclared names are taken for whatever leaves the least of the formula unread."""
    names: list[str] = []
    best = reading = read_once(where.text, scope, supposed)
    while (name := unknown_in(reading)) and name not in names and len(names) < _MOST_GUESSES:
        names.append(name)
        reading = read_once(where.text, _declared(scope, names, [""] * len(names)), supposed)
    for kinds in [*([kind] * len(names) for kind in _KINDS), *(_MIXED if len(names) == 2 else ())]:
        reading = read_once(where.text, _declared(scope, names, kinds), supposed)
        best = min(best, reading, key=_faults)
        if not _faults(best):
            break
    guessed: list[Variable] = []
    for name in names:
        with suppress(Unreadable):
            guessed += [] if scope.knows(name) else expression(name, best.scope).variables[:1]
    return best, guessed


def _faults(reading: Reading) -> int:
    return sum(each.form is Form.UNREADABLE for each in reading.relations)


def _declared(scope: Scope, names: list[str], kinds: "list[str] | tuple[str, ...]") -> Scope:
    for name, kind in zip(names, kinds, strict=True):
        scope = introduce(name, scope, kind or ("integer" if name in _COUNTS else "")).scope
    return scope
