"""What comes after a formula can change its role, or be needed before it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from verify.reading.argument.occurrence import Said, Surroundings
from verify.reading.documents.flow import mark_of
from verify.reading.prose import cues
from verify.reading.prose.clauses import ASSERTING, SUBORDINATE, Clause
from verify.reading.prose.cues import Cue

_SOLVED = re.compile(r"\s*(?:[nkTHNmMt]|\\(?:var)?epsilon|\\delta)\s*(?:\\[gl]e|[<>≥≤])")
_BOTH_WAYS = ("iff", "if and", "exactly", "precisely", "equivalent to")
_CAUSING = ("implies", "gives", "yields", "guarantees", "ensures")
_POINTS_BACK = re.compile(r"\W*(?:but |however,? )?(?:this|that|it)\b(?: \w+)? .{0,30}")


def recue(clauses: list[Clause], said: Said, around: Surroundings, is_solving: bool) -> None:
    """`is_solving` is true where a run of conditions is open."""

    def solves(clause: Clause, shown: bool = False) -> bool:
        return any(_SOLVED.match(around.source(n)) and around.is_shown(n) >= shown for n in clause.formulas)

    relating = [each for each in clauses if any(map(around.relates, each.formulas))]
    for before, clause in pairwise(relating):
        is_plain = before.cue in (*ASSERTING, Cue.NONE)
        is_same = clause.cue is Cue.SAME and clause.phrase.startswith(_BOTH_WAYS)
        is_if = clause.cue is Cue.IF and clause.trails and solves(clause, shown=True) and not around.formal
        last = before.formulas[-1]
        is_subject = before.words.rstrip().endswith(mark_of(last)) and not around.is_shown(last)
        is_adjacent = len(before.words.rpartition(mark_of(last))[2].split()) < 7
        if is_same or is_if or (clause.cue is Cue.ENOUGH and solves(clause)):
            if is_plain and is_adjacent and not is_solving and not said.points:
                before.cue, clause.cue, clause.trails = Cue.NEED, Cue.SAME if is_same else Cue.ENOUGH, False
        elif clause.phrase in _CAUSING and is_subject and (is_plain or before.cue is Cue.GOAL):
            before.cue = Cue.IF if clause.phrase == "implies" else Cue.SINCE
    for clause in clauses:
        if clause.cue is Cue.NEED and said.is_stated:
            clause.cue = Cue.TASK
        elif (
            clause.cue in (Cue.IF, Cue.FOR)
            and said.points
            and solves(clause)
            and clause.start > said.points.start()
        ):
            clause.cue, clause.trails = Cue.ENOUGH, False
        elif clause.cue is Cue.ENOUGH and not (solves(clause) or is_solving or said.points):
            clause.cue = Cue.IF


def is_disowned(number: int, said: Said, around: Surroundings) -> bool:
    """Whether the words after a formula say that it is false, or only ask."""
    rest = said.words.partition(mark_of(number))[2]
    later = around.relations_in(rest)
    own = (rest.partition(mark_of(later[0]))[0] if later else rest)[:60]
    following = _POINTS_BACK.match(said.after)
    if following and not later and not (around.formal and around.is_shown(number)):
        own += f" {following[0]}"
    has_no_names = not re.search(
        r"[a-zA-Z]", re.sub(r"\\(?:[lg]eq?|neq?|frac|cdot)", "", around.source(number))
    )
    is_question = rest.endswith("?") and not said.is_stated and not re.search("how|what", said.words)
    return bool(cues.DISOWNED.search(own) or (has_no_names and cues.ABSURD.search(own)) or is_question)


def qualifiers_first(clauses: list[Clause]) -> Iterator[Clause]:
    """ "A, where B" needs B before A. Of "where B, where C" the last comes first."""
    group: list[Clause] = []
    trailing: list[Clause] = []
    for clause in clauses:
        if clause.trails and clause.cue in SUBORDINATE:
            trailing.insert(0 if clause.cue is Cue.WHERE else len(trailing), clause)
        elif trailing and clause.formulas:
            yield from _reordered(group, trailing)
            group, trailing = [clause], []
        else:
            group.append(clause)
    yield from _reordered(group, trailing)


def _reordered(group: list[Clause], trailing: list[Clause]) -> list[Clause]:
    mains = [at for at, clause in enumerate(group) if clause.formulas and clause.cue not in SUBORDINATE]
    main = mains[-1] if mains else len(group)
    return [*group[:main], *trailing, *group[main:]]
