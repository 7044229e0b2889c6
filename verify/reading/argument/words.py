"""What a sentence says apart from its relations: hypotheses in words, new names, and grounds for doubt."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

from theorems.language import IllTyped, Term, Variable
from verify.reading.argument import chance, conditions, facts, shapes
from verify.reading.argument.context import Doubt, Premise, Span
from verify.reading.argument.draft import Draft
from verify.reading.argument.items import Item, Problem, Role
from verify.reading.argument.occurrence import Said, Surroundings
from verify.reading.documents.flow import MARK, Directive, mark_of
from verify.reading.documents.located import Spot
from verify.reading.formulas import Unreadable, expression, introduce
from verify.reading.prose import cues, lexicon
from verify.reading.prose.clauses import ASSERTING, Clause
from verify.reading.prose.cues import FORMULA, Cue

_SUPPOSING = (Cue.ASSUME, Cue.ASSUMING, Cue.IF, Cue.SUCH_THAT, Cue.DEFINE, Cue.CHOOSE)
_BEFORE_ANY = re.compile(r"\b(?:any|all|every|each|arbitrary|two|fix)(?: \S+ and)? $")
_AFTER_ANY = re.compile(r"(?: and \S+)? (?:be|is|are) arbitrary")
_SIGN = re.compile(r"[<>≤≥]|\\[gl]eq?\b|\\in\b")
_LONGEST_NAME = 30


@dataclass
class Words:
    """Reads one sentence into a draft. `stated` are the facts that the lexicon finds in it."""

    draft: Draft
    around: Surroundings
    said: Said
    stated: Sequence[facts.Stated]

    def spot(self, start: int = 0) -> Spot:
        """Words keep no places, so they take that of the nearest formula."""
        words, marks = self.said.words, self.around.marks
        mark = MARK.search(words, start) or MARK.search(words) or MARK.search(self.said.after)
        if mark is None:
            return self.draft.items[-1].spot if self.draft.items else marks.sources.spot(0)
        item = marks.lifted[int(mark[1])]
        return marks.sources.spot(item.origin if isinstance(item, Directive) else item.text.origin(0))

    def fact(self, stated: facts.Stated, clause: Clause, span: Span) -> None:
        draft, action, spot = self.draft, stated.fact.action, self.spot(stated.start)
        if clause.cue is Cue.MENTION or (clause.cue is Cue.GOAL and action in ("optimal", "greedy")):
            return
        if action == "every policy" and not re.search(
            r"\b(?:assum|suppos|event|probab|if )", self.said.words
        ):
            return
        source = self.around.marks.restored(self.said.words[stated.start : stated.end])
        supposed = clause.cue not in (*ASSERTING, Cue.NONE, Cue.SINCE, Cue.GOAL)
        try:
            meant = facts.meaning_of(stated, draft.context, self.around, supposed)
        except Unreadable as error:
            draft.items.append(
                Item(spot, source, Role.UNREAD, problem=Problem(spot, error.cause, error.hint))
            )
            draft.doubt(f"“{source}” at {spot} was not understood: {error.cause}.")
            return
        if meant is None:
            return
        draft.context = meant.context
        for statement in meant.statements:
            is_local = clause.cue is Cue.IF or draft.context.for_contradiction
            draft.assume(statement, str(spot), span if is_local else Span.CLAIM, declares=action == "new")
        # "The vector v" is some particular one.
        is_definite = " the " in f" {self.said.words[max(0, stated.start - 4) : stated.end]}"
        if action == "introduce" and stated.fact.meaning != "start" and is_definite:
            self._not_understood(stated.names[:1], Span.CLAIM)
        if action not in ("introduce", "fix", "norm", "every policy", "new"):
            shown = reduce(Term.__and__, meant.statements) if meant.statements else None
            draft.items.append(Item(spot, source, Role.HYPOTHESIS, understood=shown, note="in words"))

    def name(self, number: int) -> None:
        """A formula with no relation may still bring in names: "for any x", "there is a v"."""
        text = self.around.source(number).strip(" .,")
        before, mark, rest = self.said.words.partition(mark_of(number))
        is_constant = cues.SOME_CONSTANT.search(before[-50:] + mark) or re.match(
            r" is a.{0,25}constant", rest
        )
        is_new = _BEFORE_ANY.search(before) or _AFTER_ANY.match(rest) or cues.EXISTS.search(before[-30:])
        if len(text) > _LONGEST_NAME or not (is_new or is_constant) or self.draft.scope.knows(text):
            return
        reading = introduce(text, self.draft.scope, "number" if is_constant else "")
        self.draft.scope = reading.scope
        for each in reading.relations:
            if each.statement is not None:
                self.draft.assume(each.statement, str(self.spot()), Span.CLAIM, declares=True)

    def pointer(self, points: re.Match[str]) -> None:
        """ "This is at most δ" makes a condition of a bound that it does not repeat."""
        level = _SIGN.split(self.around.marks.restored(points["level"]).strip("$ .,"))[-1]
        with suppress(Unreadable, IllTyped):
            term = expression(level, self.draft.scope)
            conditions.pointed_at(self.draft, term, str(self.spot(points.start())), bool(points["sure"]))

    def leftovers(self, clause: Clause, span: Span) -> None:
        """Words that suppose something, and that no fact accounts for."""
        if clause.cue not in _SUPPOSING or clause.phrase == "here" or self.said.words.endswith("?"):
            return
        if found := cues.INDUCTION.search(self.said.words, clause.start, clause.end + 20):
            self._induction(found.end())
            return
        rest = self._unaccounted(clause)
        numbers = [int(mark[1]) for mark in MARK.finditer(rest)]
        has_relation = any(map(self.around.relates, numbers))
        if clause.cue is Cue.CHOOSE and not re.match(rf" ?{FORMULA} (?:to be|as)\b", rest):
            return
        if has_relation:
            # In "assume coverage: A" and "define m := ..., a count" the formula says it all.
            rest = "" if clause.cue is Cue.DEFINE else re.sub(rf"^ ?[\w-]+ ?[,:(] ?(?={FORMULA})", "", rest)
        names = [self.around.source(each) for each in numbers if not self.around.relates(each)]
        is_unknown = any(word not in lexicon.PLAIN for word in re.findall(r"[a-z][a-z'-]+", rest))
        is_described = (
            len(names) > 1 and "pi" in names[0][:14] and re.match(rf" ?{FORMULA} (?:be|denote) the", rest)
        )
        if not (is_unknown or is_described or re.match(r" ?(?:not|otherwise)\b", clause.words)):
            return
        has_subject = re.match(rf" ?(?:that )?{FORMULA}", rest) and not self.around.relates(numbers[0])
        is_naming = clause.phrase == "let" or clause.cue in (Cue.DEFINE, Cue.CHOOSE)
        if has_subject and (is_naming or self._variables(names[:1])):
            self._not_understood(names[:1], span)
        elif clause.cue is not Cue.DEFINE:
            self._not_understood((), span)

    def _unaccounted(self, clause: Clause) -> str:
        words, start = self.said.words, clause.end - len(clause.words)
        covered = [(each.start, each.end) for each in self.stated]
        covered += [
            found.span()
            for cue in (cues.PROBABILITY, cues.FOR_CONTRADICTION)
            for found in cue.finditer(words)
        ]
        blank = {position for low, high in covered for position in range(low, high)}
        return "".join(" " if at in blank else words[at] for at in range(start, clause.end))

    def _variables(self, names: Sequence[str]) -> frozenset[Variable]:
        """Those of these names that are free to take any value."""
        found: set[Variable] = set()
        for name in (part for each in names for part in ([each] if "(" in each else each.split(","))):
            with suppress(Unreadable):
                table = shapes.table_of(expression(name, self.draft.scope))
                found |= {table} if isinstance(table, Variable) else set()
        return frozenset(found)

    def _not_understood(self, names: Sequence[str], span: Span) -> None:
        about = self._variables(names)
        if about or not names:
            quoted = self.around.quoted(self.said.written)
            self.draft.doubt(
                f"{quoted} may state a hypothesis that was not understood. Write it as a formula.",
                about,
                span,
            )

    def _induction(self, start: int) -> None:
        """ "Suppose the claim holds for k" assumes the goal there."""
        draft, spot = self.draft, self.spot(start)
        goals = [each.test.statement for each in draft.items if each.role is Role.GOAL and each.test]
        mark = MARK.match(self.said.words[start:].lstrip())
        with suppress(Unreadable, IllTyped):
            at = expression(_SIGN.split(self.around.source(int(mark[1])))[0], draft.scope) if mark else None
            if at is not None and goals and len(at.variables) == 1:
                shifted = reduce(Term.__and__, goals).substitute({at.variables[0]: at})
                others = (v for v in shifted.variables if v != at.variables[0])
                draft.assume(chance.over(others, shifted), str(spot), Span.CLAIM, shared=True)
                source = self.around.marks.restored(self.said.written)
                draft.items.append(Item(spot, source, Role.HYPOTHESIS, understood=shifted, note="in words"))
                return
        if not self.around.relations_in(self.said.words[start:]):
            self._not_understood((), Span.CLAIM)

    def releases(self) -> None:
        """ "Now let π be any policy" takes back what was assumed of π."""
        found = (
            cues.ANEW.search(self.said.words)
            if self.said.follows_a_step or self.draft.context.lapsed
            else None
        )
        marks = MARK.findall(found[0]) if found else []
        names = self._variables([_SIGN.split(self.around.source(int(each)))[0] for each in marks])

        def kept(premises: tuple[Premise, ...]) -> tuple[Premise, ...]:
            return tuple(
                each for each in premises if each.declares or not names & set(each.term.variables[:1])
            )

        context = self.draft.context
        self.draft.context = replace(context, premises=kept(context.premises), lapsed=kept(context.lapsed))

    def special_cases(self) -> None:
        words = self.said.words
        special = None if self.around.formal else lexicon.SPECIAL.search(words)
        if not special or any(each.start <= special.start() < each.end for each in self.stated):
            return
        if not re.search(r"unless|not |n't", words[: special.start()]):
            quoted = self.around.quoted(self.said.written)
            self.draft.context = self.draft.context.doubting(
                Doubt(
                    f"{quoted} may describe a special case, or a law that is not supported. Write it "
                    "as a hypothesis, in a formula.",
                    on_models=True,
                )
            )

    def constants(self, first_item: int) -> None:
        """ "For some C" is no claim about every C, and may come after the formula that it is about."""
        words, draft = self.said.words, self.draft
        for found in cues.SOME_CONSTANT.finditer(words):
            near = [
                *MARK.finditer(words, found.end()),
                *reversed(list(MARK.finditer(words, 0, found.start()))),
            ]
            sources = (self.around.source(int(mark[1])) for mark in near)
            about = self._variables(
                [_SIGN.split(each)[0] for each in sources if len(each) < _LONGEST_NAME][:1]
            )
            draft.context = replace(draft.context, constants=draft.context.constants | about)
            for position, item in enumerate(draft.items[first_item:], first_item):
                if item.test:
                    context = replace(item.test.context, constants=draft.context.constants)
                    draft.items[position] = replace(item, test=replace(item.test, context=context))
