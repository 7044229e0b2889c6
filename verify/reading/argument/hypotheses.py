"""Relations that are assumed: hypotheses, and parameters that are set to a value."""

import re
from collections.abc import Sequence
from dataclasses import replace

from theorems.language import Equal, Number, Term, Variable
from theorems.language.operators import Op
from verify.reading.argument import naming, shapes
from verify.reading.argument.context import Context, Premise, Span
from verify.reading.argument.draft import Draft
from verify.reading.argument.items import Role
from verify.reading.argument.occurrence import Occurrence
from verify.reading.formulas import Form, Relation
from verify.reading.prose.clauses import ASSERTING
from verify.reading.prose.cues import FORMULA, Cue

ARROWS = ("=>", "<=>", "<==")
_FOR_ALL = re.compile(rf",? ?(?:holds )?for (?:all|every|each|any)[a-z ]*(?P<names>{FORMULA})?")


def is_fixing(where: Occurrence, relation: Relation, context: Context) -> bool:
    """Whether it sets a free parameter, or an observed quantity, to a value."""
    left, right, is_supposed = relation.left, relation.right, naming.is_supposed(where)
    if relation.sign != "=" or left is None or right is None or relation.form is not Form.STATEMENT:
        return False
    if (where.is_strict and not is_supposed) or where.cue is Cue.GOAL:
        return False
    is_number = shapes.is_closed(context.evaluated(right))
    if not isinstance(left, Variable) or left.type.random or left in right.variables:
        # An entry may be given a second value, in another case or after another sweep.
        is_entry = left.label is Op.ENTRY and left not in right.walk()
        is_new = is_supposed or is_entry or not shapes.is_closed(context.evaluated(left))
        return shapes.is_particular(left) and is_number and is_new and not where.around.formal
    if not is_number and (not shapes.is_tuned(left) or right.type.random or shapes.is_derived(right)):
        return False
    if is_supposed or shapes.is_count(left):
        return True
    # A value that follows from what was said of it before is a result, and is checked.
    earlier = [
        each
        for each in context.premises
        if left in each.term.variables
        and not (each.declares or each.is_condition)
        and each.term.label is Op.EQ
    ]
    is_worked_out = any(each.fixes is None or not shapes.is_closed(each.value) for each in earlier)
    return not (is_worked_out and where.cue in (*ASSERTING, Cue.NONE, Cue.SAME)) and (
        is_number or not earlier
    )


def fix(draft: Draft, where: Occurrence, relation: Relation) -> None:
    assert relation.left is not None and relation.right is not None  # noqa: PT018
    # With t fixed at 25, N_t(1) and N_25(1) are one quantity.
    name = draft.context.evaluated(relation.left)
    if isinstance(relation.left, Variable) or shapes.is_closed(name):
        name = relation.left
    in_force = min((each.span for each in draft.context.premises if not each.declares), default=Span.CLAIM)
    span = where.span if naming.is_supposed(where) else in_force if shapes.is_particular(name) else Span.CLAIM
    premise = Premise(Equal(name, relation.right), where.place(relation), span, fixes=name)
    draft.context = draft.context.assuming(premise)
    draft.cases += [premise.term] * (where.cue is Cue.IF)
    draft.add(where, relation, Role.FIXING)


def fix_solution(draft: Draft, where: Occurrence, chain: Sequence[Relation]) -> None:
    """V(1) = 2 + 0.9 V(1) = 20 can be checked, whatever the model, by putting its solution in."""
    name, value = chain[0].left, chain[-1].right
    if len(chain) < 2 or name is None or value is None or chain[0].right is None or where.around.formal:
        return
    is_whole = isinstance(value, Number) and value.label.denominator == 1
    if (
        is_whole
        and shapes.is_particular(name)
        and name in chain[0].right.walk()
        and all(x.sign == "=" for x in chain)
    ):
        draft.context = draft.context.assuming(
            Premise(Equal(name, value), where.place(chain[-1]), fixes=name)
        )


def is_hypothesis(where: Occurrence, relation: Relation, context: Context, after_a_name: bool) -> bool:
    """`after_a_name` is true in the rest of a chain that opens by defining or fixing something."""
    statement = relation.statement
    if relation.form is Form.DECLARATION or where.override == "assume":
        return True
    if statement is None or shapes.is_closed(statement) or not naming.is_supposed(where):
        return False
    if after_a_name and not (relation.left is not None and shapes.is_parameter(relation.left)):
        return relation.sign != "=" and not shapes.is_closed(context.evaluated(statement))
    clause = where.clause
    if where.cue is Cue.FOR and clause.phrase != "with" and clause.within not in (Cue.ASSUME, Cue.IF):
        return shapes.constrains_inputs(statement) or any(map(shapes.is_parameter, statement.args))
    return not naming.restates(where, relation)


def assume(draft: Draft, where: Occurrence, relation: Relation) -> None:
    draft.add(where, relation, Role.HYPOTHESIS)
    if (statement := relation.statement) is None:
        return
    every, place = _FOR_ALL.match(where.words_after), where.place(relation)
    declares = relation.form is Form.DECLARATION
    shared = where.cue in (Cue.IF, Cue.FOR, Cue.SUCH_THAT) and not (relation.for_all or every)
    draft.assume(statement, place, where.span, shared=shared, declares=declares)
    if declares:
        # "Whenever p > c" brings p in, but the prose may have said more about it.
        is_passing = where.cue in (Cue.IF, Cue.FOR) and relation.sign != "in" and not where.around.formal
        said = [v for v in statement.variables[:1] if is_passing and v.label.latex in where.around.described]
        draft.context = replace(draft.context, ranged=(*draft.context.ranged, *said))
        return
    draft.cases += [statement] * (where.cue is Cue.IF)
    if names := _unbounded(where, relation, statement, every):
        reason = f"The hypothesis at {place} is for all {names[0]}, and could be used for one value only."
        draft.doubt(reason, span=where.span)


def _unbounded(
    where: Occurrence, relation: Relation, statement: Term, every: re.Match[str] | None
) -> list[Variable]:
    """The variables after "for all" that range over no finite set."""
    named = where.around.marks.restored(every["names"] or "") if every else ""
    letters = re.findall(r"(?<![\\\w])[a-z](?!\w)", named)
    return [
        v for v in statement.variables if (v in relation.for_all or v.name in letters) and not v.type.within
    ]
