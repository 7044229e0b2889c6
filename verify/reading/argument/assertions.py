"""The test of an assertion: what it claims, how else it could be meant, and what casts doubt on a failure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from theorems.language import ForAll, Term, Variable
from theorems.language.operators import Op
from verify.reading.argument import chance, numbers, shapes
from verify.reading.argument.context import Context, Premise
from verify.reading.argument.items import Rival, Test
from verify.reading.argument.occurrence import Occurrence
from verify.reading.formulas import Form, Relation, expression, read
from verify.reading.prose import cues, lexicon
from verify.reading.prose.cues import Cue

TO_SETTLE = (
    "If it is a hypothesis, open it with “Assume”; if it is a claim, put "
    "the comment `verify: check` before it."
)


def rounded(where: Occurrence, relation: Relation, context: Context) -> Term | None:
    """An equation between plain numbers, with the slack that its decimals allow."""
    if relation.left is None or relation.right is None or relation.sign not in ("=", "approx"):
        return None
    left, right = context.evaluated(relation.left), context.evaluated(relation.right)
    if not (shapes.is_closed(left) and shapes.is_closed(right)) or left.type.kind == "statement":
        return None
    texts = where.text[relation.start : relation.at], where.text[relation.at : relation.end]
    return numbers.as_rounded(left, right, *texts, approximate=relation.form is Form.APPROXIMATION)


def event_of(where: Occurrence, links: Sequence[Relation], context: Context) -> Term:
    """That the links hold together, for all the indices that are inside the event."""
    stated = [each.statement for each in links if each.statement is not None]
    event = reduce(Term.__and__, stated)
    inside = dict(where.sentence.inside)
    trailing = {v for each in links for v in each.for_all}
    is_before = where.sentence.chance is None or where.sentence.chance.start < where.clause.start + len(
        where.clause.words
    ) + len(where.clause.phrase)
    for variable in reversed(event.variables):
        limit = inside.get(variable.name)
        if limit:
            top = expression(limit, context.scope)
            within = variable.type.within
            event = ForAll(variable, event, over=None if within and str(top) == within.size else (1, top))
        elif (
            limit is not None
            or (variable in trailing and is_before)
            or ("" in inside and variable in _free(event, context))
        ):
            event = chance.over([variable], event)
    return event


def _free(term: Term, context: Context) -> set[Variable]:
    return set(term.variables) - set(context.scope.for_all(term).variables)


def test_of(where: Occurrence, links: Sequence[Relation], context: Context, tentative: bool) -> Test:
    """Of the last of `links`, which are a chain so far. Raises `IllTyped` or `Unreadable`."""
    relation = links[-1]
    place = str(where.spot(relation.at))
    context = context.assuming(*(Premise(each, place) for each in relation.given))
    near = rounded(where, relation, context)
    written = near if near is not None else relation.statement
    assert written is not None
    level = where.sentence.chance
    if relation.level is not None:
        level = chance.Chance(relation.level, 0, 0)
    is_likely = level is not None and any(
        each.statement is not None and each.statement.type.random for each in links
    )
    statement, premise = written, Premise(context.scope.for_all(written), place)
    if level and is_likely:
        statement = level.of(event_of(where, links, context))
    elif written.type.random or cues.ON_THE_EVENT.search(where.sentence.words):
        context = context.assuming(*(Premise(each, place) for each in context.events))
    context.claim(statement)
    is_arithmetic = shapes.is_closed(context.evaluated(statement))
    rivals = list(_numerical(where, relation, context, is_arithmetic))
    if is_arithmetic and not relation.alternatives:
        return Test(statement, context, premise, tuple(rivals), unsure=_hedged(where))
    for other in relation.alternatives:
        reread = [*links[:-1], replace(relation, statement=other)]
        rivals.append(
            Rival(
                level.of(event_of(where, reread, context)) if level and is_likely else other,
                context,
                "",
                settles=True,
            )
        )
    rivals += _rivals(where, relation, statement, context)
    if level and is_likely:
        rivals += _outside(where, links, level, context)
    unsure = (
        "" if where.is_strict else _unsure(where, links, written if not is_likely else statement, context)
    )
    doubts = tuple(_doubts(where, relation, statement, context))
    return Test(statement, context, premise, tuple(rivals), doubts, unsure, tentative)


def _numerical(
    where: Occurrence, relation: Relation, context: Context, is_arithmetic: bool
) -> Iterator[Rival]:
    if where.is_strict or relation.left is None or relation.right is None:
        return
    advice = (
        "It holds if its numbers are rounded more coarsely than their digits say: write ≈, or fewer digits."
    )
    is_whole = relation.sign == "=" and relation.right.type.kind == "integer" and not relation.right.args
    if is_arithmetic and (relation.form is Form.APPROXIMATION or is_whole):
        yield Rival(numbers.nearly(relation.left, relation.right), context, advice)
    elif relation.statement is not None and not is_arithmetic:
        for each in numbers.nudged(relation.statement, where.text[relation.start : relation.end]):
            yield Rival(
                each, context, "It holds if a decimal in it is rounded the other way: write the exact value."
            )


def _rivals(where: Occurrence, relation: Relation, statement: Term, context: Context) -> Iterator[Rival]:
    if any(each.other is not None for each in context.premises):
        others = tuple(
            each if each.other is None else replace(each, term=each.other) for each in context.premises
        )
        yield Rival(statement, replace(context, premises=others), "", settles=True)
    for each in reversed(context.lapsed):
        advice = f"It holds if {each.term}, from {each.where}, is still assumed. If it is, say so again here."
        yield Rival(statement, context.assuming(each), advice)
    if len(context.lapsed) > 1:
        advice = (
            f"It holds if the hypotheses from {context.lapsed[0].where} on "
            "still stand. If so, say so again here."
        )
        yield Rival(statement, context.assuming(*context.lapsed), advice)
    if where.is_strict:
        return
    if context.events and not statement.type.random:
        on_event = context.assuming(*(Premise(each, "") for each in context.events))
        yield Rival(
            statement,
            on_event,
            "It holds on the event above. If that is meant, open it with “On this event”.",
        )
    if statement.type.random and lexicon.CHANCE.search(where.around.words):
        advice = "It holds with probability 1 − δ, but not always. If that is meant, say so in its sentence."
        yield Rival(
            chance.usually(relation.statement if relation.statement is not None else statement),
            _eventless(context),
            advice,
        )
    yield from _tacit(where, statement, context)


def _eventless(context: Context) -> Context:
    return replace(
        context, premises=tuple(each for each in context.premises if each.term not in context.events)
    )


def _tacit(where: Occurrence, statement: Term, context: Context) -> Iterator[Rival]:
    if where.around.setting not in ("mdp", "episodic"):
        return
    for sign, formula, sentence in lexicon.TACIT:
        if not re.search(sign, where.around.formulas):
            terms = [each.statement for each in read(formula, context.scope).relations]
            premises = [Premise(context.scope.for_all(each), "") for each in terms if each is not None]
            # With both of its parts equal to the first model's, a second model would be no second model.
            subject = premises[0].term.variables[0] if premises else None
            is_about_it = subject in statement.variables and not any(
                subject in p.term.variables and p.term.label is Op.EQ for p in context.premises
            )
            if is_about_it and ("=" not in formula or _other_part_differs(formula, where.around.formulas)):
                yield Rival(
                    statement,
                    context.assuming(*premises),
                    f"It holds with one more hypothesis. If you meant it, add: {sentence}",
                )


def _other_part_differs(formula: str, formulas: str) -> bool:
    accent, part = re.findall(r"\w+", formula)[:2]
    other = "r" if part == "P" else "P"
    return bool(re.search(rf"{accent}\W*{other}|{other}_{accent}", formulas))


def _outside(
    where: Occurrence, links: Sequence[Relation], level: chance.Chance, context: Context
) -> Iterator[Rival]:
    """ "For each" after the phrase may mean one at a time, and a whole chain may be meant link by link."""
    if not where.is_strict and re.search(r"for (?:each|any)\b", where.sentence.words):
        event = reduce(Term.__and__, [each.statement for each in links if each.statement is not None])
        advice = (
            "It holds for one index at a time, but not for all at once. Put "
            "“for each” first if that is meant."
        )
        yield Rival(level.of(event), context, advice)


def _hedged(where: Occurrence) -> str:
    nearby = f"{where.sentence.words} {where.sentence.after}"
    if where.is_strict or not cues.HEDGED.search(nearby):
        return ""
    quoted = where.around.quoted(where.sentence.written)
    return (
        f"{quoted} may quote it without claiming it. If it is a claim, put "
        "the comment `verify: check` before it."
    )


def _unsure(where: Occurrence, links: Sequence[Relation], statement: Term, context: Context) -> str:
    quoted = where.around.quoted(where.sentence.written)
    premises = [each.term for each in context.premises]
    if loose := shapes.loose_parameters(statement, premises):
        return (
            f"It depends on {loose[0]}, which nothing above pins down, so "
            f"{quoted} may state a condition. {TO_SETTLE}"
        )
    is_drawn = where.cue in (Cue.CONCLUDE, Cue.MAIN) or where.clause.phrase == "by"
    subject = statement.variables[:1]
    is_tied = any(v in term.variables for term in premises for v in subject)
    is_drawn_on = is_tied and (is_drawn or where.maths.display)
    if shapes.constrains_inputs(statement) and len(links) == 1 and not is_drawn_on:
        return f"{quoted} may state a hypothesis, and not a consequence. {TO_SETTLE}"
    is_unknown = any(word not in lexicon.PLAIN for word in re.findall(r"[a-z][\w-]+", where.clause.words))
    is_cued = where.cue in (Cue.CONCLUDE, Cue.MAIN, Cue.VERB, Cue.SAME, Cue.SINCE, Cue.GOAL)
    if not (where.maths.display or is_cued) and len(links) == 1 and (is_unknown or where.cue is not Cue.NONE):
        return f"It is not clear that {quoted} claims it. {TO_SETTLE}"
    if (
        statement.label is Op.EQ
        and not is_drawn
        and len(links) == 1
        and _names_own_quantity(where, links[0], context)
    ):
        return f"{quoted} may give the name a new meaning. If it does, write := for =."
    return _hedged(where)


def _names_own_quantity(where: Occurrence, relation: Relation, context: Context) -> bool:
    """A bare letter on the left, such as `e` or `J`, that the setting or an earlier line has taken."""
    name = where.text[relation.start : relation.at].strip(" &\n")
    return bool(re.fullmatch(r"[A-PRSUW-Za-z]|\\(?!pi|mu)[a-zA-Z]+", name))


def _doubts(where: Occurrence, relation: Relation, statement: Term, context: Context) -> Iterator[str]:
    for doubt in context.doubts:
        if not doubt.about or doubt.about & set(statement.variables):
            yield doubt.reason
    if (
        relation.remark
        and not where.is_strict
        and re.search(r"\b(if|when|for|on|assum\w+|provided|where)\b", relation.remark)
    ):
        yield (
            f"The words “{relation.remark}” beside it were not understood. "
            "State any hypothesis in a sentence."
        )
    if shapes.is_about_chance(statement) and any(
        shapes.is_event(each.term) and each.span < 2 for each in context.premises
    ):
        yield (
            "It stands under a hypothesis on the outcome. If it is conditional on "
            "that, write the condition inside it."
        )
    if context.algorithm and not where.around.formal and statement.type.random:
        yield (
            "It may rest on how your algorithm chooses. Name ours with a line "
            "`Algorithm: NAME`, or assume the rule."
        )
