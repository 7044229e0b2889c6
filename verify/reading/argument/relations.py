"""Giving each relation of one formula its role, from its cue and from its own form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from theorems.language import Equal, IllTyped, Variable
from verify.reading.argument import assertions, chance, conditions, facts, hypotheses, naming, shapes
from verify.reading.argument.context import Doubt, Span
from verify.reading.argument.draft import Draft
from verify.reading.argument.items import Item, Problem, Role
from verify.reading.argument.occurrence import Occurrence
from verify.reading.formulas import Form, Relation, Unreadable
from verify.reading.prose import cues
from verify.reading.prose.cues import Cue

_DRAWING = (Cue.CONCLUDE, Cue.MAIN, Cue.SAME)
_MOST_EVENTS = 4


def place(draft: Draft, where: Occurrence) -> None:
    if where.maths.flaw:
        problem = Problem(where.spot(0), where.maths.flaw, "close it, or write \\$ for a dollar sign")
        draft.items.append(Item(where.spot(0), where.text, Role.ASSERTION, False, problem=problem))
        return
    reading, guessed = naming.reading_of(where, draft.scope)
    relations = [each for each in reading.relations if each.at >= where.maths.lead]
    if where.cue is Cue.MENTION:
        draft.items += [where.item(each, Role.MENTION) for each in relations]
        return
    if not any(each.form is Form.DEFINITION and naming.is_in_an_example(where, each) for each in relations):
        draft.scope = reading.scope
    placer = _Placer(draft, where)
    for name in guessed:
        placer.guess(name)
    for _, links in groupby(relations, lambda each: each.chain):
        placer.chain(list(links))


def _at(relation: Relation, cause: str) -> Unreadable:
    return Unreadable(cause, replace(relation, start=relation.at))


@dataclass
class _Placer:
    draft: Draft
    where: Occurrence

    def guess(self, name: Variable) -> None:
        """A name that was never declared is arbitrary, unless the words say something about it."""
        is_applied = not name.type.axes and re.search(
            rf"{re.escape(name.label.latex)}\s*\(\s*\\?\w+\s*[,)]", self.where.text
        )
        if is_applied or name.label.latex in self.where.around.described:
            self.draft.doubt(assertions.undeclared(name), frozenset([name]))
        elif not naming.is_supposed(self.where) or "=" in self.where.text:
            self.draft.context = replace(self.draft.context, guessed=(*self.draft.context.guessed, name))

    def chain(self, chain: list[Relation]) -> None:
        condition = conditions.condition_in(self.draft, self.where, chain)
        hypotheses.fix_solution(self.draft, self.where, chain)
        after_a_name = False
        for position, relation in enumerate(chain):
            try:
                role = self._link(chain[: position + 1], relation is condition, after_a_name)
                after_a_name = after_a_name or role in (Role.DEFINITION, Role.FIXING)
            except (IllTyped, Unreadable) as error:
                self._unread(relation, error if isinstance(error, Unreadable) else _at(relation, str(error)))
        if self.where.cue not in (Cue.GOAL, Cue.TASK) and not self.where.sentence.is_stated:
            self._remember(chain, is_condition=condition is not None)

    def _link(self, links: Sequence[Relation], is_condition: bool, after_a_name: bool) -> Role:
        draft, where, relation = self.draft, self.where, links[-1]
        if self._is_example(relation):
            draft.add(where, relation, Role.UNREAD, assertions.AN_EXAMPLE, understood=None)
            # Whatever value it had before is out of date.
            kept = (
                each for each in draft.context.premises if each.fixes is None or each.fixes != relation.left
            )
            draft.context = replace(draft.context, premises=tuple(kept))
        elif relation.form is Form.UNREADABLE:
            assert relation.problem
            self._unread(relation, relation.problem)
        elif relation.form is Form.DEFINITION:
            draft.add(where, relation, Role.DEFINITION)
            if relation.statement is not None:
                draft.assume(relation.statement, where.place(relation), Span.CLAIM)
        elif relation.form in (Form.QUALITATIVE, Form.APPROXIMATION):
            self._vague(links)
        elif is_condition:
            conditions.add(draft, where, relation)
        elif hypotheses.is_fixing(where, relation, draft.context):
            hypotheses.fix(draft, where, relation)
        elif hypotheses.is_hypothesis(where, relation, draft.context, after_a_name):
            hypotheses.assume(draft, where, relation)
        else:
            self._claimed(links)
        return draft.items[-1].role

    def _is_example(self, relation: Relation) -> bool:
        """About state 0 or arm 2 of a model that is described in words, where no value is known."""
        where, context = self.where, self.draft.context
        if where.around.formal or where.override or hypotheses.is_fixing(where, relation, context):
            return False
        if relation.left is None or relation.right is None or relation.form is Form.DEFINITION:
            return naming.is_in_an_example(where, relation)
        sides = [context.evaluated(each) for each in (relation.left, relation.right)]
        is_particular = any(map(shapes.is_particular, sides)) or naming.is_in_an_example(where, relation)
        return (
            is_particular
            and not all(map(shapes.is_closed, sides))
            and (where.cue is Cue.FOR or not naming.is_supposed(where))
        )

    def _unread(self, relation: Relation, error: Unreadable) -> None:
        draft, where = self.draft, self.where
        is_wanted = where.cue in (Cue.NEED, Cue.ENOUGH)
        is_supposed = naming.is_supposed(where) or is_wanted
        is_goal = where.cue in (Cue.GOAL, Cue.TASK)
        is_loose = not where.is_strict and naming.is_loosely_written(where, relation)
        is_shown = where.maths.display and not (is_supposed or is_goal or where.sentence.is_stated)
        is_step = is_shown and not is_loose and (where.is_strict or not naming.gives_data(where, relation))
        draft.add(where, relation, Role.ASSERTION if is_step else Role.UNREAD, problem=where.problem(error))
        is_drawn = where.cue in _DRAWING or is_goal or where.clause.phrase == "by" or is_step
        is_harmless = naming.is_harmless(where, relation, draft.scope) or (is_loose and not is_supposed)
        if (is_supposed or not (is_drawn or where.is_strict)) and not is_harmless:
            reason = (
                f"The relation at {where.place(relation)} may be a hypothesis, "
                f"and was not read: {error.cause}."
            )
            is_of_a_model = re.match(
                r"\W*(?:[PrVQ]|pi|mu|Delta)\b", where.text[relation.start :].replace("_", " ")
            )
            span = where.span if is_supposed else Span.CLAIM
            draft.context = draft.context.doubting(Doubt(reason, span=span, on_models=bool(is_of_a_model)))
        if is_wanted:
            draft.wanted = None

    def _vague(self, links: Sequence[Relation]) -> None:
        relation, where = links[-1], self.where
        if assertions.rounded(where, relation, self.draft.context) is not None:
            self._claimed(links)
            return
        if law := naming.BERNOULLI.search(where.text):
            meant = facts.bernoulli(law[1] or "", self.draft.context, where.around)
            self.draft.context = meant.context if meant else self.draft.context
            for each in meant.statements if meant else ():
                self.draft.assume(each, where.place(relation), where.span)
            self.draft.add(where, relation, Role.HYPOTHESIS)
            return
        why = relation.problem.cause if relation.problem else "≈ with a free variable states nothing exact"
        sign, is_supposed = where.text[relation.at : relation.at + 9], naming.is_supposed(where)
        if (
            is_supposed
            and re.match(r"\\sim\b|~|\\approx|\\ll|\\gg", sign)
            and not naming.is_a_draw(where.text)
        ):
            self._unread(relation, _at(relation, why))
            return
        is_step = where.is_strict or (where.maths.display and re.match(r"\\(?:less|gtr)sim", sign))
        self.draft.add(where, relation, Role.ASSERTION if is_step and not is_supposed else Role.MENTION, why)

    def _claimed(self, links: Sequence[Relation]) -> None:
        draft, where, relation = self.draft, self.where, links[-1]
        statement, level = relation.statement, where.sentence.chance
        if level and level.level is None and statement is not None and statement.type.random:
            draft.add(where, relation, Role.MENTION, "its probability is not given as a number")
            return
        test = assertions.test_of(where, links, draft.context)
        looks_given = statement is not None and shapes.constrains_inputs(statement)
        if self._is_goal(relation, looks_given):
            is_task = where.cue is Cue.TASK or bool(cues.ASKS.search(where.sentence.words))
            draft.add(where, relation, Role.GOAL, test=test, understood=test.statement, is_task=is_task)
            return
        if naming.restates(where, relation):
            test = replace(
                test, unsure="It gives a name of the setting another meaning. To do that, write := for =."
            )
        elif self._is_tentative(links, looks_given):
            test = replace(test, tentative=not shapes.is_closed(draft.context.evaluated(test.statement)))
        elif (
            where.cue is Cue.SINCE
            and not cues.CITING.match(where.clause.phrase)
            and not shapes.is_an_identity(test.statement)
            and not shapes.is_closed(test.statement)
        ):
            unsure = (
                "This reason does not follow from what is assumed. If it is a "
                "hypothesis, open it with “Assume”."
            )
            test = replace(test, unsure=unsure, is_value=False)
        if test.tentative or (test.unsure and looks_given):
            draft.context = replace(draft.context, perhaps=(*draft.context.perhaps[-10:], test.statement))
        if (
            relation.left is not None
            and relation.right is not None
            and assertions.rounded(where, relation, draft.context) is not None
        ):
            shown = Equal(relation.left, relation.right)
            draft.add(where, relation, Role.ASSERTION, "as rounded", test=test, understood=shown)
        else:
            draft.add(where, relation, Role.ASSERTION, test=test, understood=test.statement)

    def _is_goal(self, relation: Relation, looks_given: bool) -> bool:
        where = self.where
        is_range = (
            looks_given and (relation.sign == "in" or where.cue is Cue.TASK) and not where.sentence.chance
        )
        if where.override or is_range:
            return False
        if where.cue in (Cue.GOAL, Cue.TASK):
            return True
        is_last = where.sentence.is_last_of_statement and not looks_given
        return where.sentence.is_stated and (where.cue in _DRAWING or is_last)

    def _is_tentative(self, links: Sequence[Relation], looks_given: bool) -> bool:
        """Whether a failure would only show it to be a hypothesis."""
        where = self.where
        if where.cue is Cue.SINCE and not where.override:
            # A would-be law is no hypothesis: an equation, or a bound with the same names on both sides.
            sides = [set(side.variables) for side in (links[-1].left, links[-1].right) if side is not None]
            is_a_law = links[-1].sign == "=" or (len(sides) == 2 and sides[1] and sides[1] <= sides[0])
            return looks_given or not (is_a_law or cues.CITING.match(where.clause.phrase))
        if where.is_strict or where.cue in _DRAWING:
            return False
        # "..., and d(s, a) > 0" sets the scene, whatever d is made of.
        statement = links[-1].statement
        is_bound = (
            links[-1].sign != "=" and statement is not None and any(map(shapes.is_closed, statement.args))
        )
        looks_given = looks_given or (
            is_bound
            and where.clause.phrase != "by"
            and statement is not None
            and not shapes.is_about_chance(statement)
        )
        return where.sentence.is_stated or (looks_given and len(links) < 3 and not where.maths.display)

    def _remember(self, chain: Sequence[Relation], is_condition: bool) -> None:
        """Keep what later words may point to: an event, a bound, or the end of a chain of arrows."""
        draft, where = self.draft, self.where
        stated = [each for each in chain if each.form is Form.STATEMENT]
        if stated and stated[-1].sign in hypotheses.ARROWS:
            conditions.end_of_arrows(draft, where, stated[-1])
        elif stated and not is_condition:
            events = [draft.scope.for_all(each) for each in chance.events_in(stated, where.sentence.chance)]
            kept = tuple(dict.fromkeys([*draft.context.events, *events]))[-_MOST_EVENTS:]
            draft.context = replace(draft.context, events=kept)
            if (
                stated[-1].right is not None
                and stated[-1].sign in ("=", "<=", "<")
                and not naming.is_supposed(where)
            ):
                draft.bounds += [stated[-1].right] * bool(stated[-1].right.variables)
