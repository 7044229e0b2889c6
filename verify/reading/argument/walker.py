"""Going through a section sentence by sentence, and clause by clause."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from verify.reading.argument import chance, facts, habits, hindsight, naming, numbers, relations, scopes
from verify.reading.argument.context import Span
from verify.reading.argument.draft import Draft
from verify.reading.argument.occurrence import STATED, Occurrence, Said, Surroundings
from verify.reading.argument.words import Words
from verify.reading.documents.flow import MARK, Directive, mark_of
from verify.reading.formulas import Form, read
from verify.reading.prose import cues
from verify.reading.prose.clauses import Clause, clauses_of
from verify.reading.prose.cues import Cue
from verify.reading.prose.sentences import Sentence

_BOUND_ON_A_LETTER = re.compile(r"\s*[a-z]\s*(?:\\[gl]eq?|[<>]=?|[≥≤])\s*\w[\s.,]*")
_OVERRIDES = {"check": Cue.CONCLUDE, "assume": Cue.ASSUME, "skip": Cue.MENTION}
_LOOK_AHEAD = 4


@dataclass
class Walker:
    """
    Attributes:
        override: The word of a `verify:` comment that is waiting for its formula.
        carried: "With probability 1 − δ the following holds", which reaches into the next sentence.
        done: Formulas that have been dealt with out of turn.
    """

    around: Surroundings
    draft: Draft
    override: str = ""
    carried: str = ""
    done: set[int] = field(default_factory=set)

    def walk(self, sentences: Sequence[Sentence]) -> None:
        draft = self.draft
        stating = [each for each in sentences if each.part in STATED and self.around.relations_in(each.words)]
        for position, sentence in enumerate(sentences):
            if sentence.opens:
                draft.context = draft.context.after(Span.PASSAGE)
            after = sentences[position + 1].words.lower() if position + 1 < len(sentences) else ""
            self._sentence(sentence, after, bool(stating) and sentence is stating[-1])
            draft.context = draft.context.after(Span.SENTENCE)
        draft.context = draft.context.after(Span.PASSAGE)

    def _said(self, sentence: Sentence, after: str, is_last_of_statement: bool) -> Said:
        around = self.around
        words = self.carried + sentence.words.lower().replace("’", "'")
        level = chance.chance_in(words, around.source, self.draft.scope)
        inside, naming_them = chance.indices_inside(words, level, around.source, around.is_shown)
        self.done |= naming_them
        outside = words[: level.start] + words[level.end :] if level else ""
        is_announcing = re.search("following|below", outside) and not around.relations_in(outside)
        self.carried = f"{words.rstrip('.')}, " if is_announcing else ""
        points = cues.POINTS.search(words) if cues.WISHES.search(words) and not around.formal else None
        if points and around.relations_in(points[0]):
            is_level = re.match(r"\s*(?:\\le|<|≤)", around.source(around.relations_in(points[0])[0]))
            self.done |= set(around.relations_in(points[0])) if is_level else set()
            points = points if is_level else None
        has_begun = any(each.is_step and not (each.test and each.test.tentative) for each in self.draft.items)
        return Said(
            sentence.words,
            words,
            after,
            sentence.part,
            level,
            inside,
            is_last_of_statement,
            points,
            has_begun,
        )

    def _sentence(self, sentence: Sentence, after: str, is_last_of_statement: bool) -> None:
        around, draft, first_item = self.around, self.draft, len(self.draft.items)
        said = self._said(sentence, after, is_last_of_statement)
        scopes.turn(said.words, draft, around)
        words = Words(draft, around, said, list(facts.stated_in(said.words, around.setting, around.source)))
        self.done |= {number for each in words.stated for number in each.marks}
        words.releases()
        words.special_cases()
        clauses = clauses_of(said.words, around.relates, around.is_shown)
        hindsight.recue(clauses, said, around, is_solving=draft.wanted is not None)
        for clause in hindsight.qualifiers_first(clauses):
            self._clause(clause, words)
        words.constants(first_item)

    def _clause(self, clause: Clause, words: Words) -> None:
        """Its facts and its formulas, in the order in which they stand."""
        said = words.said
        span = scopes.span_of(clause, said, self.draft, self.around)
        parts: list[tuple[int, facts.Stated | re.Match[str]]] = [(each.start, each) for each in words.stated]
        parts += [(mark.start(), mark) for mark in MARK.finditer(said.words, clause.start, clause.end)]
        parts += [(said.points.end() - 1, said.points)] if said.points else []
        for start, part in sorted(parts, key=lambda each: each[0]):
            if not clause.start <= start < clause.end:
                continue
            if isinstance(part, facts.Stated):
                words.fact(part, clause, span)
            elif part is said.points:
                words.pointer(part)
            elif isinstance(directive := self.around.marks.lifted[number := int(part[1])], Directive):
                self.override = directive.value
            elif number not in self.done and not self.around.relates(number):
                words.name(number)
            elif number not in self.done and (number in clause.formulas or self._is_a_chain(number)):
                self._formula(number, clause, said, span)
        words.leftovers(clause, span)

    def _is_a_chain(self, number: int) -> bool:
        """The level in "with probability at most 2e^{-x} = δ" makes a claim of its own."""
        return not re.match(r"\s*(?:\\[gl]e|[<>≥≤])", self.around.source(number))

    def _formula(self, number: int, clause: Clause, said: Said, span: Span) -> None:
        maths = self.around.maths(number)
        assert maths
        counted = chance.RANGE.fullmatch(maths.text.chars)
        is_qualifier = clause.trails and clause.phrase == "for" and clause.within in (Cue.ASSUME, Cue.DEFINE)
        # "Assume A for all h < H" is taken for every h: too much assumed never refutes anything.
        if is_qualifier and (counted or _BOUND_ON_A_LETTER.fullmatch(maths.text.chars)):
            return
        if counted:
            if counted[1] not in "kn" or counted[2] == "0":
                return
            maths = replace(maths, text=maths.text.standing_for(0, rf"{counted[1]} \ge {counted[2]}"))
            clause = replace(clause, cue=Cue.FOR, phrase="with")
        override = self.override if self.override in _OVERRIDES else ""
        cue = Cue.MENTION if hindsight.is_disowned(number, said, self.around) else clause.cue
        where = Occurrence(
            self.around, said, clause, number, maths, _OVERRIDES.get(override, cue), span, override
        )
        self.override = ""
        self._define_ahead(where)
        for part in numbers.with_tail_apart(maths):
            relations.place(self.draft, replace(where, maths=part))

    def _define_ahead(self, where: Occurrence) -> None:
        """A name may be used a little before it is defined, as in "... ≤ β. Here β = ...", or never be."""
        draft, said = self.draft, where.sentence
        if not (
            name := naming.unknown_in(naming.read_once(where.text, draft.scope, naming.is_supposed(where)))
        ):
            return
        following = (
            said.after if re.match(r"here|where|recall|note|(?:we|i) (?:write|use)", said.after) else ""
        )
        later = self.around.relations_in(f"{said.words} {following}".partition(mark_of(where.number))[2])
        for number in later[:_LOOK_AHEAD]:
            maths, reading = self.around.maths(number), read(self.around.source(number), draft.scope)
            is_definition = reading.relations and reading.relations[0].form is Form.DEFINITION
            if maths and is_definition and naming.unknown_in(read(where.text, reading.scope)) != name:
                self.done.add(number)
                relations.place(draft, replace(where, number=number, maths=maths, cue=Cue.WHERE, override=""))
                name = naming.unknown_in(read(where.text, draft.scope))
        if name and not self.around.formal:
            habits.supply(name, draft, where)
