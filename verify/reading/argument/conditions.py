"""Solving for a parameter: each condition must imply the one before it."""

from collections.abc import Sequence
from dataclasses import replace

from theorems.language import Iff, Term
from theorems.language.operators import Op
from verify.reading.argument import numbers, shapes
from verify.reading.argument.context import Context, Premise
from verify.reading.argument.items import Rival, Test
from verify.reading.argument.occurrence import Occurrence
from verify.reading.formulas import Relation
from verify.reading.prose import cues
from verify.reading.prose.cues import Cue


def condition_in(chain: Sequence[Relation], context: Context) -> Relation | None:
    """The link that is the condition. The others work its sides out."""
    open_links = [
        each
        for each in chain
        if each.statement is not None and each.left is not None and not shapes.is_closed(each.statement)
    ]
    bounds = [each for each in open_links if each.sign != "="] or open_links[:1]
    solved = [
        each
        for each in bounds
        if any(
            side is not None and shapes.is_tuned(side) and not shapes.is_closed(context.evaluated(side))
            for side in (each.left,)
        )
    ]
    return solved[0] if solved else bounds[-1] if bounds else None


def carries_on(statement: Term, previous: Term, context: Context) -> bool:
    """Whether a relation with no cue of its own is the next form of the last condition."""
    unknowns = [v for v in shapes.uses(context.evaluated(previous)) if shapes.is_tuned(v)]
    counts = [v for v in unknowns if shapes.is_count(v) and v in previous.variables]
    if shapes.is_derived(statement) or statement.type.random or not statement.args:
        return False
    left, right = (shapes.uses(side) for side in (statement.args[0], statement.args[-1]))
    return any((v in left) != (v in right) for v in counts or unknowns)


def test_of(where: Occurrence, relation: Relation, new: Premise, previous: Premise, context: Context) -> Test:
    """That `new` implies `previous`, and after "that is" the converse too."""
    assert relation.statement is not None
    plain = replace(context, premises=tuple(each for each in context.premises if not each.is_condition))
    if new.fixes is not None and any(each.fixes == new.fixes for each in plain.premises):
        plain = replace(plain, premises=tuple(each for each in plain.premises if each.fixes != new.fixes))
    is_equation = Op.EQ in (new.term.label, previous.term.label)
    goal = previous.term
    if goal.label is Op.EQ and shapes.is_closed(plain.assuming(new).evaluated(goal)):
        goal = abs(goal.args[0] - goal.args[1]) <= abs(goal.args[1]) / 10
    both = where.cue is Cue.SAME and not is_equation and not shapes.is_derived(goal)
    statement, given = (Iff(goal, new.term), plain) if both else (goal, plain.assuming(new))
    given.claim(statement)
    rivals = [Rival(new.term, plain, "", settles=True)] if new.fixes is None else []
    advice = "It holds if a decimal in it is rounded the other way. Round towards the safe side."
    for each in numbers.nudged(new.term, where.text[relation.start : relation.end]):
        rivals.append(
            Rival(Iff(goal, each), plain, advice)
            if both
            else Rival(goal, plain.assuming(replace(new, term=each)), advice)
        )
    doubts = [
        each.reason for each in context.doubts if not each.about or each.about & shapes.uses(goal & new.term)
    ]
    if cues.ONLY_NECESSARY.search(where.sentence.words):
        advice = (
            f"It follows from the condition at {previous.where}, but is not "
            "enough for it. Say which you mean."
        )
        rivals.append(Rival(new.term, plain.assuming(previous), advice))
    if previous.term.label is Op.EQ and new.term.label is not Op.EQ:
        doubts.append(
            f"The condition at {previous.where} is an equation. Write the inequality that you need there."
        )
    if loose := _unshared(new.term, goal, plain):
        doubts.append(
            f"Only one of this and the condition at {previous.where} has {loose[0]}. Give its value first."
        )
    return Test(statement, given, new, tuple(rivals), tuple(doubts))


def _unshared(new: Term, previous: Term, context: Context) -> list[Term]:
    """Parameters that may have been given a value in words."""
    tied = {v for each in context.premises for v in each.term.variables}
    has_figures = any(shapes.is_figure(part) for part in new.walk())
    only = (set(previous.variables) - shapes.uses(new) if has_figures else set()) - tied
    return sorted(
        (v for v in only if shapes.is_parameter(v) and (shapes.is_tuned(v) or v.name == "gamma")), key=str
    )
