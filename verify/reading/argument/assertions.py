"""The test of an assertion: what it claims, how else it could be meant, and what casts doubt on a failure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from theorems.language import Term, Variable
from theorems.language.operators import Op
from theorems.vocabulary.bandits import chosen
from theorems.vocabulary.mdp import pi, r
from verify.reading.argument import chance, numbers, shapes
from verify.reading.argument.context import Context, Premise, Span
from verify.reading.argument.items import Rival, Test
from verify.reading.argument.occurrence import Occurrence
from verify.reading.documents.flow import mark_of
from verify.reading.formulas import Form, Relation
from verify.reading.prose import cues, lexicon
from verify.reading.prose.cues import Cue

_MOST_UNRANGED = 3
AN_EXAMPLE = "it is about one example, whose data are not all given as formulas"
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


def undeclared(name: Variable) -> str:
    return f"{name} is never declared. Say what it is, as in “Let ${name.label.latex} \\in \\mathbb R$”."


def test_of(where: Occurrence, links: Sequence[Relation], context: Context) -> Test:
    """Of the last of `links`, which are a chain so far. Raises `IllTyped` or `Unreadable`."""
    relation, place = links[-1], where.place(links[-1])
    context = context.assuming(*(Premise(each, place) for each in relation.given))
    near = rounded(where, relation, context)
    written = near if near is not None else relation.statement
    assert written is not None
    level = where.sentence.chance if relation.level is None else chance.Chance(relation.level, 0, 0)
    level = level if written.type.random else None

    def meant(link: Term) -> Term:
        reread = [*links[:-1], replace(relation, statement=link)]
        return level.of(chance.event_of(reread, where.sentence.inside, context.scope)) if level else link

    statement, premise = meant(written), Premise(context.scope.for_all(written), place)
    if not level and (written.type.random or cues.ON_THE_EVENT.search(where.sentence.words)):
        context = context.assuming(*(Premise(each, place) for each in context.events))
    context.claim(statement)
    is_arithmetic = shapes.is_closed(context.evaluated(statement))
    rivals = [Rival(meant(each), context, "", settles=True) for each in relation.alternatives]
    rivals += _numerical(where, relation, context, is_arithmetic)
    if is_arithmetic:
        return Test(statement, context, premise, tuple(rivals), unsure=_hedged(where))
    rivals += _rivals(where, relation, statement, context)
    if level and not where.is_strict and _may_be_one_at_a_time(where, relation):
        advice = (
            "It holds for one index at a time, but not for all at once. Put "
            "“for each” first if you mean that."
        )
        rivals.append(Rival(level.of(written), context, advice))
    if level and any(shapes.is_event(each.term) for each in context.premises):
        # The event was itself assumed to be that likely.
        rivals.append(Rival(written, context, "", settles=True))
    unsure = "" if where.is_strict else _unsure(where, links, statement, context)
    is_value = (
        relation.sign == "="
        and relation.right is not None
        and not where.is_strict
        and shapes.is_closed(context.evaluated(relation.right))
    )
    doubts = tuple(_doubts(where, relation, statement, context))
    return Test(statement, context, premise, tuple(rivals), doubts, unsure, is_value=is_value)


def _may_be_one_at_a_time(where: Occurrence, relation: Relation) -> bool:
    level = where.sentence.chance
    is_level_last = level is not None and mark_of(where.number) in where.sentence.words[: level.start]
    return bool(
        re.search(r"for (?:each|any)\b", where.sentence.words) or (relation.for_all and is_level_last)
    )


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
    if context.events and not statement.type.random and not all(map(shapes.is_tuned, statement.variables)):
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
    """What the course takes for granted, where the text never mentions the alternative."""
    formulas = where.around.formulas
    named = {v.name: v for v in statement.variables}
    is_hinted = bool(lexicon.SHARED.search(where.around.words))
    for accent, (part, other) in product(("tilde", "hat"), (("P", "r"), ("r", "P"))):
        second = named.get(f"{part}_{accent}")
        is_spoken_of = [re.search(rf"{accent}\W*{x}|{x}_{accent}", formulas) for x in (part, other)]
        if second is not None and is_spoken_of[1] and not is_spoken_of[0]:
            first = Variable(part, replace(second.type, random=False))
            advice = (
                f"It holds if the two models have the same {part}. If they do, add: "
                f"Assume ${second.label.latex} = {part}$."
            )
            yield Rival(statement.substitute({second: first}), context, advice, settles=is_hinted)
    if (
        where.around.setting == "mdp"
        and r in statement.variables
        and not re.search(r"R_\{?\\?(?:max|text|math)", formulas)
    ):
        advice = "It holds for rewards in [0, 1]. If they are, add: Assume the rewards lie in $[0,1]$."
        yield Rival(statement, context.assuming(Premise(r >= 0, ""), Premise(r <= 1, "")), advice)
    unranged = [
        v for v in statement.variables if v in (*context.guessed, *context.ranged) and not v.type.within
    ]
    ranges = [[Premise(v >= 1, ""), Premise((v > 0) & (v < 1), "")] for v in unranged[:_MOST_UNRANGED]]
    for picked in product(*ranges) if ranges else ():
        yield Rival(statement, context.assuming(*picked), undeclared(unranged[0]))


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
    if shapes.is_an_identity(statement) and (len(links) > 1 or where.cue is Cue.SINCE):
        return _hedged(where)
    premises = [*(each.term for each in context.premises), *context.perhaps]
    if loose := shapes.loose_parameters(statement, premises):
        return (
            f"It depends on {loose[0]}, which nothing above pins down, so "
            f"{quoted} may state a condition. {TO_SETTLE}"
        )
    if (
        statement.label is Op.EQ
        and statement.type.random
        and shapes.is_closed(context.evaluated(statement.args[1]))
    ):
        return f"{quoted} may report what was observed. {TO_SETTLE}"
    if links[-1].sign == "in" and re.search(r"arg\W*m(?:ax|in)", where.text):
        return f"{quoted} may say how a choice is made. {TO_SETTLE}"
    cue = where.clause.within if where.cue is Cue.FOR else where.cue
    is_drawn = cue in (Cue.CONCLUDE, Cue.MAIN) or where.clause.phrase == "by"
    subject = statement.variables[:1]
    is_tied = any(v in term.variables for term in premises for v in subject)
    is_drawn_on = is_tied and (is_drawn or where.maths.display)
    if shapes.constrains_inputs(statement) and len(links) == 1 and not is_drawn_on:
        return f"{quoted} may state a hypothesis, and not a consequence. {TO_SETTLE}"
    is_unknown = any(word not in lexicon.PLAIN for word in re.findall(r"[a-z][\w-]+", where.clause.words))
    is_cued = cue in (Cue.CONCLUDE, Cue.MAIN, Cue.VERB, Cue.SAME, Cue.SINCE, Cue.GOAL)
    if (
        not (where.maths.display or is_drawn or where.sentence.follows_a_step or cue is Cue.GOAL)
        and len(links) == 1
    ):
        return f"Coming before any step, {quoted} may set the scene. {TO_SETTLE}"
    if not (where.maths.display or is_cued) and len(links) == 1 and (is_unknown or cue is not Cue.NONE):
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
    is_applied = any(
        re.search(rf"{re.escape(v.label.latex)}\s*\(\s*\\?\w+\s*[,)]", where.text)
        for v in statement.variables
    )
    if is_applied or not shapes.is_an_identity(statement):
        yield from context.doubts_on(statement)
    sides = [set(side.variables) for side in statement.args]
    yield from (
        undeclared(name)
        for name in context.guessed
        if sum(name in side for side in sides) == 1 or (name in statement.variables and name.type.axes)
    )
    if (
        shapes.is_about_chance(statement)
        and any(shapes.is_event(p.term) and p.span < Span.CLAIM for p in context.premises)
        and not re.search("total|tower|summing", where.sentence.words)
    ):
        yield (
            "It stands under a hypothesis on the outcome. If it is conditional on "
            "that, write the condition inside it."
        )
    if where.is_strict:
        return
    if where.around.setting == "bandit" and re.search(r"hat\W*\\mu\}?_\{?(?:[a-z],\s*)?[nms]\b", where.text):
        yield (
            "Here the subscript of μ̂ counts rounds. For the mean of n pulls of "
            "one arm, write “Setting: samples”."
        )
    if chosen in statement.variables and (
        counts := [v for v in statement.variables if v.name in ("n", "m", "N")]
    ):
        yield (
            f"Nothing ties {counts[0]} to the number of pulls. For a fixed number "
            "from one arm, write “Setting: samples”."
        )
    if shapes.averages_nothing(statement) or (
        shapes.is_on_a_trajectory(statement) and lexicon.DRAWN.search(where.around.words)
    ):
        yield "It is not clear what its average is over. Name the law, as in $E_{d^{\\pi_b}}[w]$."
    if any(part.label in (Op.FLOOR, Op.CEILING) for part in statement.walk()) and not re.search(
        "floor|ceil|[⌊⌈]", where.around.formulas
    ):
        yield (
            "A sum in it ends at a number that is not known to be whole. Declare "
            "it, as in “Let $N \\in \\mathbb N$”."
        )
    if re.search(r"\b(if|when|for|on|assum\w+|provided|where)\b", relation.remark):
        yield (
            f"The words “{relation.remark}” beside it were not understood. "
            "State any hypothesis in a sentence."
        )
    is_steered = context.algorithm or (
        chosen in statement.variables and not context.premises and lexicon.STEERED.search(where.around.words)
    )
    if is_steered and not where.around.formal and statement.type.random:
        yield (
            "It may rest on how your algorithm chooses. Name ours with a line "
            "`Algorithm: NAME`, or assume the rule."
        )
    tied = {v for each in context.premises if each.term.label is Op.EQ for v in each.term.variables}
    free = [v for v in statement.variables if context.scope.is_policy(v) and v not in tied]
    is_chosen = re.search(
        "greedy|improve" if free == [pi] else "greedy|improve|optimal polic|learn|output", where.around.words
    )
    if free and is_chosen and not any(context.scope.is_policy(v) for v in tied):
        yield (
            f"{free[-1]} is taken as any policy. If it is a special one, say so, as in "
            "“$\\pi$ is greedy with respect to $V$”."
        )
