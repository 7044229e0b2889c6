"""Going through a section sentence by sentence, and keeping track of what is in scope."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce

from theorems.language import IllTyped, Term, Variable
from verify.reading.argument import facts, naming, shapes
from verify.reading.argument.chance import Chance, chance_in, over
from verify.reading.argument.context import Doubt, Span
from verify.reading.argument.items import Item, Problem, Role
from verify.reading.argument.occurrence import Occurrence, Said, Surroundings
from verify.reading.argument.relations import Draft, Placer
from verify.reading.documents.flow import MARK, Directive, Part
from verify.reading.documents.located import Spot
from verify.reading.formulas import Form, Unreadable, expression, has_relation, introduce, read
from verify.reading.prose import cues, lexicon
from verify.reading.prose.clauses import ASSERTING, SUBORDINATE, Clause, clauses_of
from verify.reading.prose.cues import FORMULA, Cue
from verify.reading.prose.sentences import Sentence

_RANGE = re.compile(
    r"\s*([a-z])\s*(?:=|\\in\s*\\?\{)\s*(\d+)\s*,.*(?:dots|\.\.\.|…)(?:\s*,\s*([^}]*?))?[\s\\}.,]*", re.DOTALL
)
_UP_TO = re.compile(r"\s*(?:1\s*(?:\\leq?|<=|≤)\s*)?([a-z])\s*(?:\\leq?|<=|≤|\\in\s*\[)\s*(\w+)[\s\].,]*")
_HISTORY = re.compile(r"(?:(?<=\\mid )|(?<=\|)|(?<=\| ))H(?=_)")
_STATED = (Part.QUOTE, Part.STATEMENT)


@dataclass
class Walker:
    around: Surroundings
    draft: Draft
    override: str = ""
    # "With probability 1 − δ the following holds." reaches into the next sentence.
    carried: str = ""
    read_ahead: set[int] = field(default_factory=set)

    def relates(self, number: int) -> bool:
        maths = self.around.maths(number)
        return bool(maths and (maths.flaw or has_relation(maths.text.chars)))

    def _shown(self, number: int) -> bool:
        maths = self.around.maths(number)
        return bool(maths and maths.display)

    def _relations_in(self, words: str) -> list[int]:
        return [int(mark[1]) for mark in MARK.finditer(words) if self.relates(int(mark[1]))]

    def walk(self, sentences: Sequence[Sentence]) -> None:
        stating = [each for each in sentences if each.part in _STATED and self._relations_in(each.words)]
        for position, sentence in enumerate(sentences):
            after = sentences[position + 1].words.lower() if position + 1 < len(sentences) else ""
            if sentence.opens:
                self.draft.context = self.draft.context.after(Span.PASSAGE)
            self._sentence(sentence, after, bool(stating) and sentence is stating[-1])
            self.draft.context = self.draft.context.after(Span.SENTENCE)
        self.draft.context = self.draft.context.after(Span.PASSAGE)

    def _sentence(self, sentence: Sentence, after: str, is_last_of_statement: bool) -> None:
        around, draft = self.around, self.draft
        words = self.carried + sentence.words.lower().replace("’", "'")
        self._turn(words)
        chance = chance_in(words, around.source, draft.context.scope)
        level = words[chance.start : chance.end] if chance else ""
        is_idle = not set(self._relations_in(words)) - set(self._relations_in(level))
        self.carried = (
            f"{words.rstrip('.')}, " if chance and is_idle and re.search("following|below", words) else ""
        )
        inside, bounds = self._inside(words, chance)
        said = Said(sentence.words, words, after, sentence.part, chance, inside, is_last_of_statement)
        clauses = clauses_of(words, Cue.NONE, self.relates, self._shown)
        stated = list(facts.said_in(words, around.setting, around.source))
        used = {number for each in stated for number in each.marks} | bounds
        ends = [*(each.start for each in clauses[1:]), len(words)]
        self._recue(clauses, said)
        for clause, end in _qualifiers_first(list(zip(clauses, ends, strict=True))):
            span = self._span(clause, said)
            own = [each for each in stated if clause.start <= each.start < end]
            places = {int(mark[1]): mark.start() for mark in MARK.finditer(words, clause.start, end)}
            steps: list[tuple[int, facts.Said | int]] = [(each.start, each) for each in own]
            steps += [(places[number], number) for number in clause.formulas if number in places]
            for _, step in sorted(steps, key=lambda each: each[0]):
                if isinstance(step, facts.Said):
                    self._fact(step, clause, said, span)
                elif isinstance(directive := around.marks.lifted[step], Directive):
                    self.override = directive.value
                elif step not in used and step not in self.read_ahead:
                    self._formula(step, clause, said, span)
            self._leftovers(clause, end, stated, said, span)
        self._specials(said, stated)

    def _turn(self, words: str) -> None:
        """A new case ends the last one, and "otherwise" is the case that none of them holds."""
        draft = self.draft
        opening = words[:60]
        if cues.OTHERWISE.search(opening) and draft.case and not cues.FOR_CONTRADICTION.search(words):
            others = ~reduce(Term.__or__, draft.case)
            draft.context = draft.context.after(Span.PASSAGE, for_good=True)
            draft.assume(others, "“otherwise”", Span.PASSAGE, shared=True)
            draft.case = []
        elif cues.NEW_CASE.search(opening) or cues.INDUCTION.search(words):
            draft.context = draft.context.after(Span.PASSAGE, for_good=True)
        elif re.match(r"(?:\w+,? ){0,4}(?:if|when|for|with|at) " + FORMULA, opening) and self._relations_in(
            opening
        ):
            self._end_rival_case(self._relations_in(opening)[0])
        if cues.FOR_CONTRADICTION.search(words) or (
            cues.ABSURD.search(self.around.words) and re.match(r"\W*suppose", words)
        ):
            draft.context = replace(draft.context, for_contradiction=True)

    def _end_rival_case(self, number: int) -> None:
        """ "If x < 0" after "If x ≥ 0" is another case, and no further hypothesis."""
        context = self.draft.context
        terms = [each.statement for each in read(self.around.source(number), context.scope).relations]
        names = {v for each in terms if each is not None for v in each.variables}
        rivals = [
            each
            for each in context.premises
            if each.span is Span.PASSAGE and set(each.term.variables) == names
        ]
        lapsed = tuple(each for each in context.lapsed if set(each.term.variables) != names)
        kept = tuple(each for each in context.premises if each not in rivals)
        self.draft.context = replace(context, premises=kept, lapsed=lapsed)

    def _inside(self, words: str, chance: Chance | None) -> tuple[tuple[tuple[str, str], ...], set[int]]:
        """The indices that are inside the event ("" for all of them), and the formulas that named them."""
        if chance is None:
            return (), set()
        found: dict[str, str] = {"": ""} if cues.TOGETHER.search(words) else {}
        used = set()
        for every in cues.EVERY.finditer(words, chance.end):
            named = re.match(
                rf"(?: [a-z-]+){{0,3}}? ({FORMULA}(?:(?:,| and| and all) {FORMULA})*)", words[every.end() :]
            )
            numbers = [int(mark[1]) for mark in MARK.finditer(named[1])] if named else []
            numbers = [each for each in numbers if not self._shown(each)]
            for number in numbers:
                text = self.around.source(number)
                if bound := _UP_TO.fullmatch(text) or _RANGE.fullmatch(text):
                    found[bound[1]] = bound.groups()[-1] or ""
                    used.add(number)
                elif not has_relation(text) or "\\in" in text:
                    found |= dict.fromkeys(re.findall(r"(?<![\\\w])[a-z]'*(?!\w)", text), "")
                    used.add(number)
            if not numbers:
                found[""] = ""
        return tuple(found.items()), used

    def _recue(self, clauses: list[Clause], said: Said) -> None:
        """What follows a formula can change its role."""
        relating = [each for each in clauses if any(map(self.relates, each.formulas))]
        for before, clause in itertools.pairwise(relating):
            is_bound = any(self._shown(n) and self._solves(n) for n in clause.formulas)
            is_enough = clause.cue is Cue.ENOUGH or (
                clause.cue is Cue.IF and clause.trails and is_bound and not self.around.formal
            )
            is_same = clause.cue is Cue.SAME and clause.phrase.startswith(
                ("iff", "if and", "exactly", "precisely", "equivalent to")
            )
            if before.cue in (*ASSERTING, Cue.NONE) and (is_enough or is_same) and not self.draft.wanted:
                if any(map(self._solves, clause.formulas)) or is_same:
                    before.cue, clause.trails = Cue.NEED, False
                    clause.cue = Cue.SAME if is_same else Cue.ENOUGH
            elif clause.phrase in ("implies", "gives", "yields", "guarantees", "ensures"):
                last = before.formulas[-1]
                is_subject = before.words.rstrip().endswith(f"{last}\ue001") and not self._shown(last)
                if is_subject and before.cue in (*ASSERTING, Cue.NONE, Cue.GOAL):
                    before.cue = Cue.IF if clause.phrase == "implies" else Cue.SINCE
                    before.phrase = before.phrase or ""
        for clause in clauses:
            if clause.cue is Cue.NEED and said.part in _STATED:
                clause.cue = Cue.TASK
            if (
                clause.cue is Cue.ENOUGH
                and not any(map(self._solves, clause.formulas))
                and not self.draft.wanted
            ):
                clause.cue = Cue.IF

    def _solves(self, number: int) -> bool:
        """Whether it is a bound on a count or an accuracy."""
        return bool(
            re.match(
                r"\s*(?:[nkTHNm]|\\(?:var)?epsilon|\\delta)\s*(?:\\[gl]e|[<>≥≤])", self.around.source(number)
            )
        )

    def _span(self, clause: Clause, said: Said) -> Span:
        is_in_goal = (
            said.part in _STATED or Cue.GOAL in (clause.within, clause.cue) or "that if" in said.words
        )
        if self.draft.context.for_contradiction:
            return Span.PASSAGE
        if clause.cue not in (Cue.IF, Cue.FOR, Cue.SUCH_THAT) or is_in_goal or cues.EXISTS.search(said.words):
            return Span.CLAIM
        if (
            clause.within in (Cue.ASSUME, Cue.ASSUMING, Cue.DEFINE, Cue.WHERE, Cue.CHOOSE)
            or clause.phrase == "from"
        ):
            return Span.CLAIM
        if not any(each.is_step for each in self.draft.items) and not re.search(
            r"case|example|instance", self.around.words
        ):
            return (
                Span.CLAIM
                if len(re.findall(r"\bif \ue000", self.around.words)) < 2 and not self._is_base(said)
                else Span.PASSAGE
            )
        return Span.SENTENCE if clause.trails else Span.PASSAGE

    def _is_base(self, said: Said) -> bool:
        return "induct" in self.around.words

    def _formula(self, number: int, clause: Clause, said: Said, span: Span) -> None:
        maths = self.around.maths(number)
        assert maths
        if not self.relates(number):
            self._name(number, clause, said)
            return
        is_range = (
            _RANGE.fullmatch(maths.text.chars)
            or _UP_TO.fullmatch(maths.text.chars)
            or re.fullmatch(r"\s*[a-z]\s*(?:\\geq?|>=|≥|<)\s*\w[\s.,]*", maths.text.chars)
        )
        # In "assume A for all h < H", A is taken for every h: too much assumed is never a wrong verdict.
        if (
            is_range
            and clause.trails
            and clause.within in (Cue.ASSUME, Cue.DEFINE)
            and clause.phrase == "for"
        ):
            return
        if "history" in said.words or "history" in self.around.words:
            # Only stationary policies are tried, and to them the history is the present state.
            maths = replace(maths, text=maths.text.replacing(_HISTORY, "S"))
        if counted := _RANGE.fullmatch(maths.text.chars):
            if counted[1] not in "kn" or counted[2] == "0":
                return
            maths = replace(maths, text=maths.text.standing_for(0, rf"{counted[1]} \ge {counted[2]}"))
            clause = replace(clause, cue=Cue.FOR, phrase="with")
        cue = Cue.MENTION if self.override == "skip" or self._is_disowned(number, said) else clause.cue
        if self.override in ("check", "assume"):
            cue = Cue.CONCLUDE if self.override == "check" else Cue.ASSUME
        where = Occurrence(self.around, said, clause, number, maths, cue, span, self.override)
        self.override = ""
        self._define_ahead(where)
        Placer(self.draft, where).place()

    def _define_ahead(self, where: Occurrence) -> None:
        """A name may be used a little before it is defined: "... ≤ β. Here β = ..."."""
        later = self._relations_in(
            f"{where.sentence.words} {where.sentence.after}".partition(f"\ue000{where.number}\ue001")[2]
        )
        for number in later[:4]:
            scope, maths = self.draft.context.scope, self.around.maths(number)
            if not maths or not (
                name := naming.unknown_in(read(where.text, scope, naming.is_supposed(where)))
            ):
                return
            reading = read(maths.text.chars, scope)
            if name in (
                each
                for relation in reading.relations
                if relation.form is Form.DEFINITION
                for each in relation.names
            ) or (
                reading.relations
                and reading.relations[0].form is Form.DEFINITION
                and naming.unknown_in(read(where.text, reading.scope)) != name
            ):
                self.read_ahead.add(number)
                Placer(
                    self.draft, replace(where, number=number, maths=maths, cue=Cue.WHERE, override="")
                ).place()

    def _is_disowned(self, number: int, said: Said) -> bool:
        rest = said.words.partition(f"\ue000{number}\ue001")[2]
        later = self._relations_in(rest)
        own = rest.partition(f"\ue000{later[0]}\ue001")[0] if later else rest
        opens = (
            re.match(r"\W*(?:but |however,? )?(?:this|that|it)\b(?: \w+)? ", said.after)
            if not later
            else None
        )
        following = said.after[opens.start() : opens.end() + 30] if opens else ""
        if self.around.formal and self._shown(number):
            following = ""
        is_absurd = cues.ABSURD.search(own[:40]) and not re.search(
            r"[a-zA-Z]", re.sub(r"\\[a-z]+", "", self.around.source(number))
        )
        return bool(
            cues.DISOWNED.search(own[:60])
            or cues.DISOWNED.search(following)
            or is_absurd
            or (rest.endswith("?") and said.part not in _STATED and not re.search(r"how|what", said.words))
        )

    def _name(self, number: int, clause: Clause, said: Said) -> None:
        """A formula with no relation may still bring in names: "for any x", "there is a v"."""
        context, text = self.draft.context, self.around.source(number).strip(" .,")
        before, _, rest = said.words.partition(f"\ue000{number}\ue001")
        is_any = re.search(r"\b(?:any|all|every|each|arbitrary|two|fix)(?: \S+ and)? $", before) or re.match(
            r"(?: and \S+)? (?:be|is|are) arbitrary", rest
        )
        exists = cues.EXISTS.search(before[-30:])
        is_constant = cues.SOME_CONSTANT.search(f"{before[-50:]}\ue000{number}\ue001") or (
            rest.startswith(" is a") and "constant" in rest[:30]
        )
        if len(text) > 30 or context.scope.knows(text) or not (is_any or exists or is_constant):
            return
        reading = introduce(text, context.scope, "number" if is_constant else "")
        if not any(each.problem for each in reading.relations):
            self.draft.context = replace(context, scope=reading.scope)
            for each in reading.relations:
                if each.statement is not None:
                    self.draft.assume(each.statement, str(self._spot(said)), Span.CLAIM, declares=True)

    def _spot(self, said: Said, start: int = 0) -> Spot:
        """Words keep no places, so they take that of the nearest formula."""
        marks = [*MARK.finditer(said.words, start), *MARK.finditer(said.words), *MARK.finditer(said.after)]
        item = self.around.marks.lifted[int(marks[0][1])] if marks else None
        if item is None and self.draft.items:
            return self.draft.items[-1].spot
        origin = 0 if item is None else item.origin if isinstance(item, Directive) else item.text.origin(0)
        return self.around.marks.sources.spot(origin)

    def _fact(self, fact: facts.Said, clause: Clause, said: Said, span: Span) -> None:
        draft, spot = self.draft, self._spot(said, fact.start)
        supposed = clause.cue not in (*ASSERTING, Cue.NONE, Cue.SINCE, Cue.GOAL)
        if clause.cue is Cue.MENTION or (
            clause.cue is Cue.GOAL and fact.fact.action in ("optimal", "greedy")
        ):
            return
        source = self.around.marks.restored(
            said.written[fact.start : fact.end]
            if len(said.written) == len(said.words)
            else said.words[fact.start : fact.end]
        )
        try:
            meant = facts.meaning_of(fact, draft.context, self.around.setting, self.around.formulas, supposed)
        except Unreadable as error:
            draft.items.append(
                Item(spot, source, Role.UNREAD, problem=Problem(spot, error.cause, error.hint))
            )
            draft.context = draft.context.doubting(
                Doubt(f"“{source}” at {spot} was not understood: {error.cause}.")
            )
            return
        if meant is None:
            return
        draft.context = meant.context
        lasts = span if clause.cue is Cue.IF or draft.context.for_contradiction else Span.CLAIM
        for statement in meant.statements:
            draft.assume(statement, str(spot), lasts)
        if (
            fact.fact.action == "introduce"
            and fact.fact.meaning != "start"
            and " the " in f" {said.words[max(0, fact.start - 4) : fact.end]}"
        ):
            self._doubt(said, fact.names[:1], Span.CLAIM)
        if fact.fact.action not in ("introduce", "fix", "norm"):
            shown = reduce(Term.__and__, meant.statements) if meant.statements else None
            draft.items.append(Item(spot, source, Role.HYPOTHESIS, understood=shown, note="in words"))

    def _variables(self, names: Sequence[str]) -> frozenset[Variable]:
        found: set[Variable] = set()
        for name in (part for each in names for part in ([each] if "(" in each else each.split(","))):
            with suppress(Unreadable):
                term = expression(name, self.draft.context.scope)
                found |= set(term.variables) if isinstance(shapes.table_of(term), Variable) else set()
        return frozenset(found)

    def _doubt(self, said: Said, names: Sequence[str], span: Span) -> None:
        about = self._variables(names)
        if about or not names:
            reason = (
                f"{self.around.quoted(said.written)} may state a hypothesis that was "
                "not understood. Write it as a formula."
            )
            self.draft.context = self.draft.context.doubting(Doubt(reason, about, span))

    def _leftovers(
        self, clause: Clause, end: int, stated: Sequence[facts.Said], said: Said, span: Span
    ) -> None:
        """Words that suppose something, and that no fact accounts for."""
        if (
            clause.cue not in (Cue.ASSUME, Cue.ASSUMING, Cue.IF, Cue.SUCH_THAT, Cue.DEFINE, Cue.CHOOSE)
            or clause.phrase == "here"
        ):
            return
        start = clause.start + len(clause.phrase)
        letters = list(said.words[start:end])
        covered = [(each.start, each.end) for each in stated] + [
            m.span()
            for p in (cues.PROBABILITY, cues.FOR_CONTRADICTION, cues.INDUCTION)
            for m in p.finditer(said.words)
        ]
        for low, high in covered:
            for position in range(max(low, start), min(high, end)):
                letters[position - start] = " "
        rest = "".join(letters)
        if found := cues.INDUCTION.search(said.words, clause.start, end + 20):
            self._induction(said, found.end())
            return
        if re.match(r" ?(?:not|otherwise)\b", clause.words) and self.draft.context.for_contradiction:
            self._doubt(said, (), span)
        numbers = [int(mark[1]) for mark in MARK.finditer(rest)]
        names = [self.around.source(each) for each in numbers if not self.relates(each)]
        # After its formula, "Define m := ..., a whole number" only comments.
        if (any(map(self.relates, numbers)) and clause.cue in (Cue.DEFINE, Cue.CHOOSE)) or (
            clause.cue is Cue.CHOOSE and not re.match(rf" ?{FORMULA} (?:to be|as)\b", rest)
        ):
            return
        # In "assume coverage: A", the formula says what the word means.
        rest = (
            re.sub(rf"^ ?[\w-]+ ?[,:(] ?(?={FORMULA})", "", rest) if any(map(self.relates, numbers)) else rest
        )
        is_unknown = any(word not in lexicon.PLAIN for word in re.findall(r"[a-z][a-z'-]+", rest))
        is_described = (
            len(names) > 1
            and re.match(rf" ?{FORMULA} (?:be|denote) the", rest)
            and names[0].strip().startswith((r"\pi", r"\hat\pi", r"\hat \pi", r"\hat{\pi"))
        )
        if is_unknown or is_described:
            is_subject = (
                bool(re.match(rf" ?(?:that )?{FORMULA}", rest)) and numbers and not self.relates(numbers[0])
            )
            is_naming = clause.phrase == "let" or clause.cue in (Cue.DEFINE, Cue.CHOOSE)
            subject = names[:1] if is_subject and (is_naming or self._variables(names[:1])) else []
            if subject or not (is_naming and (is_subject or clause.cue is Cue.DEFINE)):
                self._doubt(said, subject, span)

    def _induction(self, said: Said, start: int) -> None:
        """ "Suppose the claim holds for k" assumes the goal there."""
        draft = self.draft
        goals = [each.test.statement for each in draft.items if each.role is Role.GOAL and each.test]
        mark = MARK.match(said.words[start:].lstrip())
        try:
            at = (
                expression(
                    re.split(r"\\ge|\\le|[<>]", self.around.source(int(mark[1])))[0], draft.context.scope
                )
                if mark
                else None
            )
            if at is None or not goals or len(at.variables) != 1:
                raise Unreadable("no goal")
            for goal in goals:
                counter = at.variables[0]
                shifted = goal.substitute({counter: at})
                others = [v for v in shifted.variables if v.type.within and v != counter]
                draft.assume(over(others, shifted), str(self._spot(said)), Span.CLAIM, shared=True)
                draft.items.append(
                    Item(
                        self._spot(said, start),
                        self.around.marks.restored(said.written),
                        Role.HYPOTHESIS,
                        understood=shifted,
                        note="in words",
                    )
                )
        except (Unreadable, IllTyped):
            if not self._relations_in(said.words[start:]):
                self._doubt(said, (), Span.CLAIM)

    def _specials(self, said: Said, stated: Sequence[facts.Said]) -> None:
        """Some sentences cast doubt backwards too, on the steps that they hold."""
        special = None if self.around.formal else lexicon.SPECIAL.search(said.words)
        reasons: list[Doubt] = []
        if (
            special
            and not any(each.start <= special.start() < each.end for each in stated)
            and not re.search(r"unless|not |n't", said.words[: special.start()])
        ):
            reasons.append(
                Doubt(
                    f"{self.around.quoted(said.written)} may describe a special case. "
                    "Write it as a hypothesis, in a formula."
                )
            )
        for found in cues.SOME_CONSTANT.finditer(said.words):
            near = [
                *MARK.finditer(said.words, found.end()),
                *reversed(list(MARK.finditer(said.words, 0, found.start()))),
            ]
            names = [
                re.split(r"[<>]|\\[gl]e|\\in", self.around.source(int(mark[1])))[0]
                for mark in near
                if len(self.around.source(int(mark[1]))) < 30
            ]
            if about := self._variables(names[:1]):
                reasons.append(
                    Doubt(
                        f"{self.around.quoted(said.written)} asks for some value of "
                        f"{next(iter(about))}, and no instance can refute that. Give it a value.",
                        about,
                    )
                )
        for doubt in reasons:
            self.draft.context = self.draft.context.doubting(doubt)
            own = {
                self.around.marks.sources.spot(m.text.origin(0)).line
                for n in self._relations_in(said.words)
                if (m := self.around.maths(n))
            }
            first = min((line.number for line in own), default=None)
            for position, item in enumerate(self.draft.items):
                is_about = item.test and (not doubt.about or doubt.about & set(item.test.statement.variables))
                if (
                    item.test
                    and is_about
                    and first is not None
                    and item.spot.line.number >= first
                    and not shapes.is_closed(item.test.statement)
                ):
                    self.draft.items[position] = replace(
                        item, test=replace(item.test, doubts=(*item.test.doubts, doubt.reason))
                    )


def _qualifiers_first(clauses: list[tuple[Clause, int]]) -> Iterator[tuple[Clause, int]]:
    """ "A, where B" needs B before A. Of "where B, where C" the last comes first."""
    group: list[tuple[Clause, int]] = []
    trailing: list[tuple[Clause, int]] = []
    for each in clauses:
        clause = each[0]
        if clause.trails and clause.cue in SUBORDINATE:
            trailing.insert(0 if clause.cue is Cue.WHERE else len(trailing), each)
        elif trailing and clause.formulas:
            yield from (*_leading(group), *trailing, *group[len(_leading(group)) :])
            group, trailing = [each], []
        else:
            group.append(each)
    yield from (*_leading(group), *trailing, *group[len(_leading(group)) :])


def _leading(group: list[tuple[Clause, int]]) -> list[tuple[Clause, int]]:
    """All that comes before the clause which the trailing ones qualify."""
    mains = [
        position
        for position, (clause, _) in enumerate(group)
        if clause.formulas and clause.cue not in SUBORDINATE
    ]
    return group[: mains[-1]] if mains else group
