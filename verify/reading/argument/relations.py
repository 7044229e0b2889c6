"""Giving each relation of one formula its role, from its cue and from its own form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from theorems.language import Equal, IllTyped, Term, Variable
from theorems.language.operators import Op
from verify.reading.argument import assertions, chance, conditions, naming, shapes
from verify.reading.argument.context import Context, Doubt, Premise, Span
from verify.reading.argument.items import Item, Problem, Role
from verify.reading.argument.occurrence import Occurrence
from verify.reading.argument.showing import names_in
from verify.reading.documents.flow import Part
from verify.reading.formulas import Form, Relation, Unreadable
from verify.reading.prose import cues
from verify.reading.prose.cues import Cue

_DRAWING = (Cue.CONCLUDE, Cue.MAIN, Cue.SAME)
_ARROWS = ("=>", "<=>", "<==")


@dataclass
class Draft:
    """An argument so far. `wanted` is the last condition of a run that is still open."""

    context: Context
    items: list[Item] = field(default_factory=list)
    wanted: Premise | None = None
    case: list[Term] = field(default_factory=list)

    def assume(self, term: Term, where: str, span: Span, *, shared: bool = False, **kind: object) -> None:
        """With `shared`, a free index is one value, and otherwise it stands for all of them."""
        closed = self.context.scope.for_all(term)
        is_on_an_index = term.label is not Op.ENTRY and any(
            isinstance(side, Variable) and side.type.within
            for each in shapes.relations_in(term)
            for side in each.args
        )
        if is_on_an_index:
            indices = {v for v in term.variables if v.type.within and not (v.type.axes or v.type.random)}
            scope = self.context.scope
            self.context = replace(
                self.context,
                scope=replace(scope, fixed=scope.fixed | indices if span is Span.CLAIM else scope.fixed),
            )
        premise = Premise(term if shared or is_on_an_index else closed, where, span)
        if shared and closed != term and not is_on_an_index:
            premise = replace(premise, other=closed)
        self.context = self.context.assuming(replace(premise, **kind))  # type: ignore[arg-type]


def _at(relation: Relation, cause: str) -> Unreadable:
    return Unreadable(cause, replace(relation, start=relation.at))


@dataclass
class Placer:
    draft: Draft
    where: Occurrence

    def place(self) -> None:
        where, draft = self.where, self.draft
        if where.maths.flaw:
            problem = Problem(where.spot(0), where.maths.flaw, "close it, or write \\$ for a dollar sign")
            draft.items.append(Item(where.spot(0), where.text, Role.ASSERTION, False, problem=problem))
            return
        reading, guessed = naming.reading_of(where, draft.context.scope)
        relations = [each for each in reading.relations if each.at >= where.maths.lead]
        if where.cue is Cue.MENTION:
            draft.items += [where.item(each, Role.MENTION) for each in relations]
            return
        draft.context = replace(draft.context, scope=reading.scope)
        for name in guessed:
            reason = (
                f"${name.label.latex}$ is never declared. Say what it is, as in "
                f"“Let ${name.label.latex} > 0$”."
            )
            draft.context = draft.context.doubting(Doubt(reason, frozenset([name])))
        for _, links in groupby(relations, lambda each: each.chain):
            self._chain(list(links))

    def _add(self, relation: Relation, role: Role, note: str = "", **more: object) -> None:
        item = self.where.item(relation, role, note)
        names = names_in(self.draft.context.scope, item.source)
        self.draft.items.append(replace(item, names=names, **more))  # type: ignore[arg-type]

    def _chain(self, chain: list[Relation]) -> None:
        wanted = self._condition_in(chain)
        named = False
        for position, relation in enumerate(chain):
            try:
                if relation.form is Form.UNREADABLE:
                    self._unread(relation, relation.problem)
                elif relation.form is Form.DEFINITION:
                    self._add(relation, Role.DEFINITION)
                    if relation.statement is not None:
                        self.draft.assume(relation.statement, self._place(relation), Span.CLAIM)
                    named = True
                elif relation.form in (Form.QUALITATIVE, Form.APPROXIMATION):
                    self._vague(chain[: position + 1])
                elif relation is wanted:
                    self._condition(relation)
                elif self._fixes(relation, position):
                    named = True
                elif self._supposes(relation, named):
                    self._hypothesis(relation)
                else:
                    self._claimed(chain[: position + 1], is_last=relation is chain[-1])
            except (IllTyped, Unreadable) as error:
                self._unread(relation, error if isinstance(error, Unreadable) else _at(relation, str(error)))
        self._after(chain)

    def _place(self, relation: Relation) -> str:
        return str(self.where.spot(relation.at))

    def _unread(self, relation: Relation, error: Unreadable | None) -> None:
        where = self.where
        assert error
        is_supposed = naming.is_supposed(where) or where.cue in (Cue.NEED, Cue.ENOUGH)
        is_stated = where.cue in (Cue.GOAL, Cue.TASK) or where.sentence.part in (Part.QUOTE, Part.STATEMENT)
        is_step = where.maths.display and not (is_supposed or is_stated)
        if not where.is_strict and (
            relation.sign == "approx" or naming.is_recalled(where, relation, self.draft.context.scope)
        ):
            self._add(relation, Role.UNREAD, problem=where.problem(error))
            return
        self._add(relation, Role.ASSERTION if is_step else Role.UNREAD, problem=where.problem(error))
        is_drawn = where.cue in (*_DRAWING, Cue.GOAL, Cue.TASK) or where.clause.phrase == "by"
        may_be_supposed = not (is_drawn or where.is_strict or is_step)
        if (is_supposed or may_be_supposed) and not naming.is_of_a_new_name(
            where, relation, self.draft.context.scope
        ):
            reason = (
                f"The relation at {self._place(relation)} may be a hypothesis, "
                f"and was not read: {error.cause}."
            )
            span = where.span if is_supposed else Span.CLAIM
            self.draft.context = self.draft.context.doubting(Doubt(reason, span=span))
        if where.cue in (Cue.NEED, Cue.ENOUGH):
            self.draft.wanted = None

    def _vague(self, links: Sequence[Relation]) -> None:
        relation, where = links[-1], self.where
        if (
            relation.form is Form.APPROXIMATION
            and assertions.rounded(where, relation, self.draft.context) is not None
        ):
            self._claimed(links, is_last=False)
            return
        why = (
            relation.problem.cause
            if relation.problem
            else "≈ with a free variable states nothing that one instance can refute"
        )
        is_bound = "sim" in where.text[relation.at : relation.at + 9] and relation.sign != "sim"
        is_step = where.is_strict or (where.maths.display and is_bound)
        if (
            naming.is_supposed(where)
            and re.search(r"\\sim\b|~|\\approx|\\ll|\\gg", where.text)
            and not naming.is_a_draw(where.text)
        ):
            self._unread(relation, _at(relation, why))
        else:
            self._add(
                relation, Role.ASSERTION if is_step and not naming.is_supposed(where) else Role.MENTION, why
            )

    def _fixes(self, relation: Relation, position: int) -> bool:
        """Sets a free parameter, or an observed quantity, to a value."""
        where, context = self.where, self.draft.context
        left, right = relation.left, relation.right
        is_supposed = naming.is_supposed(where)
        if relation.sign != "=" or left is None or right is None or relation.statement is None:
            return False
        if (where.is_strict and not is_supposed) or where.cue is Cue.GOAL:
            return False
        value = context.evaluated(right)
        is_free = isinstance(left, Variable) and not left.type.random and left not in right.variables
        if is_free and (
            shapes.is_closed(value)
            or (shapes.is_tuned(left) and not right.type.random and not shapes.is_derived(right))
        ):
            earlier = [each for each in context.premises if left in each.term.variables and not each.declares]
            is_worked_out = any(each.fixes is None or not shapes.is_closed(each.value) for each in earlier)
            if is_worked_out and where.cue in (*_DRAWING, Cue.VERB, Cue.NONE) and not shapes.is_count(left):
                return False
            if earlier and not is_supposed and not shapes.is_closed(value) and not shapes.is_count(left):
                return False
        elif not (shapes.is_particular(left) and shapes.is_closed(value) and not where.around.formal) or (
            shapes.is_closed(context.evaluated(left)) and not is_supposed
        ):
            return False
        name = left if is_free else context.evaluated(left)
        name = left if shapes.is_closed(name) else name
        is_local = is_supposed and where.span < Span.CLAIM
        self.draft.context = context.assuming(
            Premise(
                Equal(name, right), self._place(relation), where.span if is_local else Span.CLAIM, fixes=name
            )
        )
        if where.cue is Cue.IF:
            self.draft.case.append(relation.statement)
        self._add(relation, Role.FIXING)
        return True

    def _supposes(self, relation: Relation, named: bool) -> bool:
        where, statement = self.where, relation.statement
        if relation.form is Form.DECLARATION or where.override == "assume":
            return True
        if (
            statement is None
            or shapes.is_closed(statement)
            or (relation.sign in _ARROWS and not naming.is_supposed(where))
        ):
            return False
        if (
            named
            and not (relation.left is not None and shapes.is_parameter(relation.left))
            and (relation.sign == "=" or shapes.is_closed(self.draft.context.evaluated(statement)))
        ):
            return False
        if (
            where.cue is Cue.FOR
            and where.clause.phrase != "with"
            and where.clause.within not in (Cue.ASSUME, Cue.IF)
        ):
            return shapes.constrains_inputs(statement) or any(
                shapes.is_parameter(side) for side in statement.args
            )
        return naming.is_supposed(where) and not naming.restates(where, relation)

    def _hypothesis(self, relation: Relation) -> None:
        where = self.where
        self._add(relation, Role.HYPOTHESIS)
        if relation.statement is None:
            return
        is_general = relation.for_all or re.search(
            rf"{where.number}.,? (?:holds )?for (?:all|every|each|any)", where.sentence.words
        )
        shared = where.cue in (Cue.IF, Cue.FOR, Cue.SUCH_THAT) and not is_general
        statement = relation.statement
        named = re.search(
            rf"{where.number}.,? (?:holds )?for (?:all|every|each|any)[a-z ]* .(\d+)", where.sentence.words
        )
        letters = re.findall(r"(?<![\\\w])[a-z](?!\w)", where.around.source(int(named[1]))) if named else []
        quantified = [v for v in statement.variables if v in relation.for_all or v.name in letters]
        if (unbounded := [v for v in quantified if not v.type.within]) and relation.form is Form.STATEMENT:
            reason = (
                f"The hypothesis at {self._place(relation)} is for all {unbounded[0]}, "
                "and could be used for one value only."
            )
            self.draft.context = self.draft.context.doubting(Doubt(reason, span=where.span))
        declares = relation.form is Form.DECLARATION
        self.draft.assume(statement, self._place(relation), where.span, shared=shared, declares=declares)
        if where.cue is Cue.IF and not declares:
            self.draft.case.append(statement)

    def _claimed(self, links: Sequence[Relation], is_last: bool) -> None:
        where, relation, context = self.where, links[-1], self.draft.context
        statement = relation.statement
        is_informal = not where.around.formal and where.override != "check"
        if statement is not None and is_informal and shapes.is_particular(context.evaluated(statement)):
            self._add(
                relation, Role.UNREAD, "it is about one example, whose data are not all given as formulas"
            )
            return
        level = where.sentence.chance
        if level and level.level is None and statement is not None and statement.type.random:
            self._add(relation, Role.MENTION, "its probability is not given as a number")
            return
        is_plain = statement is not None and shapes.constrains_inputs(statement) and where.cue not in _DRAWING
        is_stated = where.sentence.part in (Part.QUOTE, Part.STATEMENT)
        is_goal = where.cue in (Cue.GOAL, Cue.TASK) or (
            is_stated and (where.cue in _DRAWING or (where.sentence.is_last_of_statement and not is_plain))
        )
        tentative = not where.is_strict and (
            (where.cue is Cue.SINCE and is_plain)
            or (is_plain and not where.maths.display and len(links) < 3)
            or (is_stated and not is_goal)
        )
        is_reason = where.cue is Cue.SINCE and not cues.CITING.match(where.clause.phrase)
        test = assertions.test_of(where, links, context, not is_goal and (tentative or is_reason))
        if naming.restates(where, relation):
            test = replace(
                test,
                tentative=not shapes.is_derived(relation.left) if relation.left is not None else False,
                unsure="It gives a name of the setting another meaning. To do that, write := for =.",
            )
        if is_goal and where.override != "check":
            is_task = where.cue is Cue.TASK or bool(cues.ASKS.search(where.sentence.words))
            self._add(relation, Role.GOAL, test=test, understood=test.statement, is_task=is_task)
            return
        is_rounded = assertions.rounded(where, relation, context) is not None
        shown = (
            Equal(relation.left, relation.right)
            if is_rounded and relation.left is not None and relation.right is not None
            else test.statement
        )
        self._add(relation, Role.ASSERTION, "as rounded" if is_rounded else "", test=test, understood=shown)

    def _condition_in(self, chain: Sequence[Relation]) -> Relation | None:
        where, wanted, context = self.where, self.draft.wanted, self.draft.context
        if chain[0].sign in _ARROWS or chain[0].form is Form.DEFINITION or where.override:
            return None
        link = conditions.condition_in(chain, context)
        if link is None or link.statement is None or link.form is not Form.STATEMENT:
            return None
        if where.cue in (Cue.NEED, Cue.ENOUGH):
            is_a_value = (
                link.sign == "="
                and link.left is not None
                and shapes.is_parameter(link.left)
                and (wanted is None or not conditions.carries_on(link.statement, wanted.term, context))
            )
            is_known = link.sign == "=" and shapes.is_derived(link.statement)
            return (
                None
                if is_a_value
                or is_known
                or (where.is_strict and shapes.is_derived(link.statement) and not wanted and len(chain) > 1)
                else link
            )
        if (
            where.cue is Cue.CHOOSE
            and not wanted
            and link.sign == "="
            and not shapes.is_derived(link.statement)
        ):
            # "Setting 2exp(-2nε²) = δ" is solved next.
            is_solved = link.left is not None and shapes.is_parameter(link.left)
            return link if not is_solved and shapes.loose_parameters(link.statement, []) else None
        is_aside = where.cue in (
            Cue.SINCE,
            Cue.GOAL,
            Cue.TASK,
            Cue.FOR,
            Cue.IF,
            Cue.WHERE,
            Cue.ASSUME,
            Cue.ASSUMING,
        )
        if (
            wanted
            and not is_aside
            and not where.clause.phrase.startswith("try")
            and conditions.carries_on(link.statement, wanted.term, context)
        ):
            return link
        return None

    def _condition(self, relation: Relation) -> None:
        where, draft = self.where, self.draft
        assert relation.statement is not None
        statement, level = relation.statement, where.sentence.chance
        if level and level.level is not None and statement.type.random:
            statement = level.of(assertions.event_of(where, [relation], draft.context))
        is_value = relation.sign == "=" and relation.left is not None and shapes.is_parameter(relation.left)
        new = Premise(
            draft.context.scope.for_all(statement),
            self._place(relation),
            fixes=relation.left if is_value else None,
            is_condition=not is_value,
        )
        previous = draft.wanted
        is_related = (
            previous
            and not shapes.is_derived(statement)
            and conditions.carries_on(statement, previous.term, draft.context)
        )
        if previous and is_related and not previous.term.type.random:
            test = conditions.test_of(where, relation, new, previous, draft.context)
            verb = "the same as" if test.statement.label is Op.IFF else "enough for"
            self._add(relation, Role.CONDITION, f"{verb} the condition at {previous.where}", test=test)
        else:
            self._add(relation, Role.CONDITION, understood=statement)
        # What is wanted of a probability or a value is not yet had, so nothing may rest on it.
        if not shapes.is_derived(statement) and not (statement.label is Op.EQ and not is_value):
            draft.context = draft.context.assuming(new)
        is_answered = is_value and shapes.is_closed(new.value)
        draft.wanted = None if is_answered else new

    def _after(self, chain: Sequence[Relation]) -> None:
        """Keep the event that a chain shows to be likely, and the last condition of a chain of arrows."""
        where, draft = self.where, self.draft
        stated = [each for each in chain if each.statement is not None and each.form is Form.STATEMENT]
        if (
            not stated
            or where.cue in (Cue.GOAL, Cue.TASK)
            or where.sentence.part in (Part.QUOTE, Part.STATEMENT)
        ):
            return
        last = stated[-1]
        if last.sign in _ARROWS and last.right is not None and not shapes.is_derived(last.right):
            if draft.wanted or where.cue in (Cue.NEED, Cue.ENOUGH):
                draft.wanted = Premise(last.right, self._place(last), is_condition=True)
                draft.context = draft.context.assuming(draft.wanted)
            return
        terms = [each.statement for each in stated if each.statement is not None]
        level = where.sentence.chance
        if (level or last.level is not None) and terms[0].type.random:
            events = [
                ~terms[0] if level and level.is_upper else terms[0],
                *(t for t in terms[1:] if t.type.random),
            ]
        else:
            bound = next((each for each in terms if each.label is not Op.EQ), terms[0])
            ends = (
                bound.func(terms[0].args[0], bound.args[-1])
                if len(bound.args) == 2
                and bound.label is not Op.EQ
                and terms[0].args
                and terms[0].args[0].label is Op.PROBABILITY
                else None
            )
            likely = chance.likely_event(ends) if ends is not None else None
            events = [] if likely is None else [likely]
        events = [draft.context.scope.for_all(each) for each in events]
        draft.context = replace(
            draft.context, events=tuple(dict.fromkeys([*draft.context.events, *events]))[-4:]
        )
