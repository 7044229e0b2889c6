"""Solving for a parameter: each condition must imply the one before it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from theorems.language import Iff, Term
from theorems.language.operators import Op
from verify.reading.argument import chance, numbers, shapes
from verify.reading.argument.context import Context, Premise
from verify.reading.argument.draft import Draft
from verify.reading.argument.hypotheses import ARROWS
from verify.reading.argument.items import Rival, Role, Test
from verify.reading.argument.occurrence import Occurrence
from verify.reading.formulas import Form, Relation
from verify.reading.prose import cues
from verify.reading.prose.cues import Cue

_ASIDES = (Cue.SINCE, Cue.GOAL, Cue.TASK, Cue.FOR, Cue.IF, Cue.WHERE, Cue.ASSUME, Cue.ASSUMING, Cue.SUCH_THAT)
_MOST_REFERENTS = 3


def condition_in(draft: Draft, where: Occurrence, chain: Sequence[Relation]) -> Relation | None:
    """The link of this chain that is a condition, if one is. The others work its sides out."""
    if chain[0].sign in ARROWS or chain[0].form is Form.DEFINITION or where.override:
        return None
    link, wanted = _candidate(chain, draft.context), draft.wanted
    if link is None or link.statement is None or link.left is None:
        return None
    statement, is_solved = link.statement, shapes.is_parameter(link.left)
    is_next = wanted is not None and _carries_on(statement, wanted.term, draft.context)
    if where.cue in (Cue.NEED, Cue.ENOUGH):
        if link.sign == "=":
            return None if shapes.is_derived(statement) or (is_solved and not is_next) else link
        return None if where.is_strict and shapes.is_derived(statement) and len(chain) > 1 else link
    if where.cue in _ASIDES or where.clause.phrase.startswith("try"):
        return None
    if is_next:
        return link
    if where.is_strict or shapes.is_derived(statement) or statement.type.random:
        return None
    loose = shapes.loose_parameters(statement, [each.term for each in draft.context.premises])
    if link.sign == "=":
        # "Setting 2exp(-2nε²) = δ" is solved next.
        return link if where.cue is Cue.CHOOSE and loose and not is_solved else None
    # Nobody claims n ≥ log(2/δ) of every n.
    is_a_range = link.sign == "in" or not (statement.args[1].args or shapes.is_figure(statement.args[1]))
    return link if link.left in loose and shapes.is_count(link.left) and not is_a_range else None


def _candidate(chain: Sequence[Relation], context: Context) -> Relation | None:
    links = [
        each
        for each in chain
        if each.form is Form.STATEMENT and each.statement is not None and not shapes.is_closed(each.statement)
    ]
    bounds = [each for each in links if each.sign != "="] or links[:1]
    solved = [
        each for each in bounds if each.left is not None and shapes.is_tuned(context.evaluated(each.left))
    ]
    return next(iter(solved or bounds[-1:]), None)


def _carries_on(statement: Term, previous: Term, context: Context) -> bool:
    """Whether a relation has the look of the next form of the last condition."""
    unknowns = [v for v in shapes.uses(context.evaluated(previous)) if shapes.is_tuned(v)]
    counts = [v for v in unknowns if shapes.is_count(v) and v in previous.variables]
    if shapes.is_derived(statement) or statement.type.random or not statement.args:
        return False
    left, right = (shapes.uses(side) for side in (statement.args[0], statement.args[-1]))
    return any((v in left) != (v in right) for v in counts or unknowns)


def add(draft: Draft, where: Occurrence, relation: Relation) -> None:
    assert relation.statement is not None
    statement, level, previous = relation.statement, where.sentence.chance, draft.wanted
    if level and level.level is not None and statement.type.random:
        statement = level.of(chance.event_of([relation], where.sentence.inside, draft.scope))
    is_value = relation.sign == "=" and relation.left is not None and shapes.is_parameter(relation.left)
    fixes = relation.left if is_value else None
    new = Premise(
        draft.scope.for_all(statement), where.place(relation), fixes=fixes, is_condition=not is_value
    )
    is_testable = (
        previous and previous.term != new.term and (draft.context.events or not previous.term.type.random)
    )
    if previous and is_testable and _carries_on(statement, previous.term, draft.context):
        test = _test(draft, where, relation, new, previous)
        verb = "the same as" if test.statement.label is Op.IFF else "enough for"
        draft.add(where, relation, Role.CONDITION, f"{verb} {_named(draft, previous)}", test=test)
    else:
        draft.add(where, relation, Role.CONDITION, understood=statement)
    # What is wanted of a probability or a value is not yet had, so nothing may rest on it.
    if not (shapes.is_derived(statement) or statement.type.random) and (
        is_value or statement.label is not Op.EQ
    ):
        draft.context = draft.context.assuming(new)
    draft.wanted, draft.others_wanted = None if is_value and shapes.is_closed(new.value) else new, ()


def _named(draft: Draft, previous: Premise) -> str:
    return str(previous.term) if draft.others_wanted else f"the condition at {previous.where}"


def end_of_arrows(draft: Draft, where: Occurrence, last: Relation) -> None:
    """After "we need A ⇔ B ⇔ C", the condition in hand is C."""
    is_wanted = draft.wanted or where.cue in (Cue.NEED, Cue.ENOUGH)
    if is_wanted and last.right is not None and not shapes.is_derived(last.right):
        draft.wanted = Premise(last.right, where.place(last), is_condition=True)
        draft.context = draft.context.assuming(draft.wanted)


def pointed_at(draft: Draft, level: Term, place: str, is_sure: bool) -> None:
    """ "This is at most δ when ..." wants the last bound below δ. An earlier one may be meant."""
    bounds = [
        each <= level
        for each in dict.fromkeys(reversed(draft.bounds))
        if any(map(shapes.is_tuned, each.variables))
        and not (each.type.axes or each.type.random)
        and each != level
    ][:_MOST_REFERENTS]
    if bounds:
        is_last = is_sure and bounds[0].args[0] == draft.bounds[-1]
        draft.wanted = Premise(bounds[0], place if is_last else "", is_condition=True)
        draft.others_wanted = tuple(bounds)


def _test(draft: Draft, where: Occurrence, relation: Relation, new: Premise, previous: Premise) -> Test:
    """That `new` implies `previous`, and after "that is" the converse too."""
    kept = (
        p for p in draft.context.premises if not p.is_condition and (p.fixes is None or p.fixes != new.fixes)
    )
    plain, goal = replace(draft.context, premises=tuple(kept)), previous.term
    if goal.type.random:
        plain = plain.assuming(*(Premise(each, previous.where) for each in plain.events))
    if goal.label is Op.EQ and shapes.is_closed(plain.assuming(new).evaluated(goal)):
        # A number that solves an equation has been rounded.
        goal = abs(goal.args[0] - goal.args[1]) <= abs(goal.args[1]) / 10
    is_exact = Op.EQ not in (new.term.label, previous.term.label) and not (
        shapes.is_derived(goal) or goal.type.random
    )

    def reading(condition: Term, wanted: Term) -> tuple[Term, Context]:
        if where.cue is Cue.SAME and is_exact:
            return Iff(wanted, condition), plain
        return wanted, plain.assuming(replace(new, term=condition))

    statement, given = reading(new.term, goal)
    given.claim(statement)
    # A fact that always holds is a remark on the side, and no condition.
    rivals = [Rival(new.term, plain, "", settles=True)] if new.fixes is None else []
    rivals += [Rival(*reading(new.term, other), "", settles=True) for other in draft.others_wanted[1:]]
    rivals += [Rival(*reading(other, goal), "", settles=True) for other in relation.alternatives]
    advice = "It holds if a decimal in it is rounded the other way. Round towards the safe side."
    nudged = numbers.nudged(new.term, where.text[relation.start : relation.end])
    rivals += [Rival(*reading(each, goal), advice) for each in nudged]
    if cues.ONLY_NECESSARY.search(where.sentence.words):
        advice = f"It follows from {_named(draft, previous)}, but is not enough for it. Say which you mean."
        rivals.append(Rival(new.term, plain.assuming(previous), advice))
    return Test(statement, given, new, tuple(rivals), tuple(_doubts(new, previous, plain)))


def _doubts(new: Premise, previous: Premise, context: Context) -> Iterator[str]:
    both = new.term & previous.term
    if not previous.where:
        yield "It is not clear which quantity is to be made small. Write that condition as a formula."
    if shapes.is_derived(both) or not all(map(shapes.is_parameter, both.variables)):
        yield from context.doubts_on(both)
    if previous.term.label is Op.EQ and new.term.label is not Op.EQ:
        yield f"The condition at {previous.where} is an equation. Write the inequality that you need there."
    # A parameter that has given way to a figure may have got its value in words.
    tied = {v for each in context.premises for v in each.term.variables}
    gone = [v for v in previous.term.variables if v not in shapes.uses(new.term) | tied]
    if gone and any(map(shapes.is_figure, new.term.walk())):
        yield f"The condition at {previous.where} has {gone[0]}, and this has not. Give its value first."
