"""How long a hypothesis lasts, and where one case gives way to the next."""

import re
from dataclasses import replace
from functools import reduce

from theorems.language import Term
from verify.reading.argument.context import Span
from verify.reading.argument.draft import Draft
from verify.reading.argument.occurrence import Said, Surroundings
from verify.reading.formulas import read
from verify.reading.prose import cues
from verify.reading.prose.clauses import Clause
from verify.reading.prose.cues import FORMULA, Cue

_LOCAL = (Cue.IF, Cue.FOR, Cue.SUCH_THAT)
_LASTING = (Cue.ASSUME, Cue.ASSUMING, Cue.DEFINE, Cue.WHERE, Cue.CHOOSE, Cue.GOAL)
_OPENS_A_CASE = re.compile(rf"(?:\w+,? ){{0,4}}(?:if|when|for|with|at) {FORMULA}")


def span_of(clause: Clause, said: Said, draft: Draft, around: Surroundings) -> Span:
    if draft.context.for_contradiction:
        return Span.PASSAGE
    if clause.cue not in _LOCAL or clause.within in _LASTING or clause.phrase == "from":
        return Span.CLAIM
    if said.is_stated or "that if" in said.words or cues.EXISTS.search(said.words):
        return Span.CLAIM
    # A hypothesis before the first step covers the whole claim, unless it opens the first of several cases.
    if not any(each.is_step for each in draft.items) and not around.has_cases:
        return Span.CLAIM
    return Span.SENTENCE if clause.trails else Span.PASSAGE


def turn(words: str, draft: Draft, around: Surroundings) -> None:
    """At the start of a sentence: a new case ends the last one, and "otherwise" denies them all."""
    opening = words[:60]
    is_absurd = cues.FOR_CONTRADICTION.search(words)
    if cues.OTHERWISE.search(opening) and not is_absurd:
        draft.context = draft.context.after(Span.PASSAGE, for_good=True)
        if draft.cases:
            draft.assume(~reduce(Term.__or__, draft.cases), "“otherwise”", Span.PASSAGE, shared=True)
        else:
            draft.doubt(
                "It is not clear what “otherwise” denies. State the case as a formula.", span=Span.PASSAGE
            )
        draft.cases = []
    elif cues.NEW_CASE.search(opening) or cues.INDUCTION.search(words):
        draft.context = draft.context.after(Span.PASSAGE, for_good=True)
    elif _OPENS_A_CASE.match(opening) and (numbers := around.relations_in(opening)):
        _end_cases_like(around.source(numbers[0]), draft)
    if is_absurd or (re.match(r"\W*suppose", words) and around.has_a_contradiction):
        draft.context = replace(draft.context, for_contradiction=True)


def _end_cases_like(formula: str, draft: Draft) -> None:
    """ "If x < 0" after "If x ≥ 0" is another case, and no further hypothesis."""
    context = draft.context
    terms = [each.statement for each in read(formula, context.scope).relations]
    names = {v for each in terms if each is not None for v in each.variables}
    kept = (p for p in context.premises if p.span is not Span.PASSAGE or set(p.term.variables) != names)
    lapsed = (each for each in context.lapsed if set(each.term.variables) != names)
    draft.context = replace(context, premises=tuple(kept), lapsed=tuple(lapsed))
