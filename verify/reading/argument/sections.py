"""From a document to its arguments: the setting of each section, and what it inherits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby

from theorems.settings import SETTINGS
from theorems.settings.bandit import algorithm
from theorems.vocabulary.bandits import chosen, received
from verify.reading.argument import guessing, habits, shapes
from verify.reading.argument.context import Context, Doubt, Premise, Span
from verify.reading.argument.draft import Draft
from verify.reading.argument.items import Argument, Item, Role
from verify.reading.argument.occurrence import Surroundings
from verify.reading.argument.walker import Walker
from verify.reading.documents.flow import MARK, Directive, Maths, Paragraph, Part
from verify.reading.documents.outline import Document, Section
from verify.reading.errors import MOST_STEPS, Refusal
from verify.reading.formulas import Scope, expression
from verify.reading.prose import lexicon
from verify.reading.prose.sentences import Sentence, sentences_of

_SETTINGS = {each.name: each for each in SETTINGS}
_SIGN, _SUBSCRIPT = re.compile(r"=|\\[lg]eq?\b|[≤≥]"), re.compile(r"_\{[^{}]*\}")
_OF_AN_MDP = {"mdp", "episodic", "generative"}
# Only this far into its words does a text describe its own samples. Later it may be comparing.
_OPENING = 200
_NUMBERED = re.compile(r"(?i)\W*(?:problem|exercise|question|q|hw|homework)\W*\d")


def arguments_of(document: Document, setting: str = "") -> list[Argument]:
    """`setting` is the default, for sections that name none."""
    reader = _Reader(document, setting)
    for section in document.root.walk():
        habits.respell(reader.words(section), document.marks)
    if reader.count_relations() > MOST_STEPS * 1.1:
        raise Refusal(f"has more than the limit of {MOST_STEPS:,} steps")
    found = [
        (section, reader.argument(section)) for section in document.root.walk() if reader.formulas(section)
    ]
    if sum(item.is_step for _, each in found for item in each.items) > MOST_STEPS:
        raise Refusal(f"has more than the limit of {MOST_STEPS:,} steps")
    claims = [each for section, each in found if _is_claim(section, each)]
    return claims or [each for _, each in found if each.items]


def _is_claim(section: Section, argument: Argument) -> bool:
    if any(each.is_step or each.role is Role.GOAL for each in argument.items):
        return True
    is_leaf = not (section.children or section.sets_up or section.kind == "assumption")
    return is_leaf and (
        not argument.guessed or any(each.role is Role.UNREAD and not each.inline for each in argument.items)
    )


@dataclass
class _Walk:
    """One section read in one setting. `before` has what is in scope where each child begins."""

    draft: Draft
    inherited: tuple[Premise, ...]
    before: dict[Section, Context] = field(default_factory=dict)


@dataclass
class _Reader:
    document: Document
    default: str
    walks: dict[tuple[Section, str, bool], _Walk] = field(default_factory=dict)
    sentences: dict[Section, list[list[Sentence] | Section]] = field(default_factory=dict)
    lifted: dict[Section, list[Maths | Directive]] = field(default_factory=dict)

    def _lifted(self, section: Section) -> list[Maths | Directive]:
        if section not in self.lifted:
            self.lifted[section] = self.document.lifted_in(section)
        return self.lifted[section]

    def count_relations(self) -> float:
        """A quick estimate, to refuse a huge file before it is read. Many inline ones are no steps."""
        formulas = (each for each in self.document.marks.lifted if isinstance(each, Maths))
        return sum(
            len(_SIGN.findall(_SUBSCRIPT.sub("", x.text.chars))) * (1 if x.display else 0.5) for x in formulas
        )

    def formulas(self, section: Section) -> list[str]:
        return [each.text.chars for each in self._lifted(section) if isinstance(each, Maths)]

    def _lineage(self, section: Section) -> list[Section]:
        return [*self._lineage(section.parent), section] if section.parent else [section]

    def _directives(self, section: Section, name: str) -> list[Directive]:
        return [
            d
            for each in self._lineage(section)
            for d in self._lifted(each)
            if isinstance(d, Directive) and d.name == name
        ]

    def _refuse(self, directive: Directive, cause: str) -> Refusal:
        return Refusal(f"{self.document.marks.sources.spot(directive.origin)}: {cause}")

    def words(self, section: Section) -> str:
        return " ".join(
            " ".join([section.title, *(each.words for each in section.paragraphs)]).lower().split()
        )

    def argument(self, section: Section) -> Argument:
        named = [each for each in self._directives(section, "setting") if " " not in each.value]
        if named and named[-1].value not in _SETTINGS:
            raise self._refuse(
                named[-1], f"there is no setting '{named[-1].value}': name one of {', '.join(_SETTINGS)}"
            )
        setting = likely = named[-1].value if named else self.default
        if not setting:
            formulas = [text for each in self._lineage(section)[-2:] for text in self.formulas(each)]
            likely = guessing.pointed_to(formulas, self.words(section))
            setting = guessing.best_read(formulas, likely)
        walk = self._walk(section, setting, bool(named))
        items = _with_goals_settled(walk.draft)
        page = self.document.marks.sources.between([each.spot for each in walk.draft.items])
        if setting != likely and {setting, likely} - _OF_AN_MDP:
            items = map(_with_setting_doubted, items)
        return Argument(
            section.title,
            setting,
            not (named or self.default),
            tuple(section.labels),
            tuple(items),
            walk.inherited,
            page,
        )

    def _passages(self, section: Section) -> list[list[Sentence] | Section]:
        if section not in self.sentences:
            paragraphs = section.paragraphs
            argued = [p for p in paragraphs if p.part in (Part.BODY, Part.PROOF) and MARK.search(p.words)]
            stated = [p for p in paragraphs if p.part is Part.STATEMENT]
            is_argued = (
                bool(stated and argued) and paragraphs.index(argued[-1]) > paragraphs.index(stated[0])
            ) or any(p.part is Part.PROOF for p in paragraphs)
            found: list[list[Sentence] | Section] = []
            for is_text, run in groupby(section.content, lambda each: isinstance(each, Paragraph)):
                content = list(run)
                own = [
                    replace(p, part=Part.BODY) if p.part is Part.STATEMENT and not is_argued else p
                    for p in content
                    if isinstance(p, Paragraph)
                ]
                found += (
                    [list(sentences_of(own, self.document.marks))]
                    if is_text
                    else [c for c in content if isinstance(c, Section)]
                )
            self.sentences[section] = found
        return self.sentences[section]

    def _walk(self, section: Section, setting: str, formal: bool, start: Context | None = None) -> _Walk:
        key = (section, setting, formal)
        if start is None and key in self.walks:
            return self.walks[key]
        if start is None:
            context = (
                self._walk(section.parent, setting, formal).before[section]
                if section.parent
                else Context(Scope(setting))
            )
            for cited in self._cited(section):
                context = self._walk(cited, setting, formal, context).draft.context
        else:
            context = start
        passages, texts = self._passages(section), self.formulas(section)
        words = self.words(section)
        inherited = [text for each in self._lineage(section)[:-1] for text in self.formulas(each)[:200]]
        around = Surroundings(self.document.marks, setting, formal, words, " ".join([*inherited, *texts]))
        scope = context.scope.informed_by(texts)
        counted = scope if formal else habits.with_counts(scope, " ".join(texts))
        counts = [expression(name, counted) >= 0 for name in counted.names if name not in scope.names]
        context = replace(context, scope=counted).assuming(
            *(Premise(each, "implied", declares=True) for each in counts)
        )
        context = self._directed(context, section, around)
        walk = _Walk(Draft(context), context.premises)
        if start is None:
            self.walks[key] = walk
        for passage in passages:
            if not isinstance(passage, Section):
                Walker(around, walk.draft).walk(passage)
                continue
            walk.before[passage] = walk.draft.context
            self._lend(passage, walk.draft, setting, formal)
        return walk

    def _lend(self, child: Section, draft: Draft, setting: str, formal: bool) -> None:
        """A setup is in force in the sections after it. Any other section only might be."""
        if (
            (formal and child.kind != "assumption")
            or _NUMBERED.match(child.title)
            or child.kind not in ("", "assumption")
        ):
            return
        end = self._walk(child, setting, formal).draft.context
        if child.sets_up:
            draft.context = end
        else:
            own = [
                replace(each, span=Span.PASSAGE)
                for each in end.premises
                if each not in draft.context.premises
            ]
            draft.context = replace(draft.context, lapsed=(*draft.context.lapsed, *own)[-6:])

    @cached_property
    def _assumptions(self) -> dict[str, Section]:
        sections = (each for each in self.document.root.walk() if each.kind == "assumption")
        return {label: each for each in sections for label in each.labels}

    def _cited(self, section: Section) -> list[Section]:
        cited = (
            [] if section.kind == "assumption" else [self._assumptions.get(name) for name in section.cites]
        )
        return [each for each in dict.fromkeys(cited) if each]

    def _directed(self, context: Context, section: Section, around: Surroundings) -> Context:
        """With the section's `Without:` and `Algorithm:` lines, or else the algorithm that its words name."""
        standing = {
            name for each in _SETTINGS[around.setting].assumptions for name in (each.name, each.group)
        }
        anywhere = {name for s in SETTINGS for each in s.assumptions for name in (each.name, each.group)}
        for directive in self._directives(section, "without"):
            names = re.split(r"[ ,]+", directive.value)
            if unknown := [each for each in names if each not in anywhere]:
                raise self._refuse(
                    directive,
                    f"there is no assumption '{unknown[0]}': name one of {', '.join(sorted(standing))}",
                )
            context = replace(context, without=tuple(dict.fromkeys([*context.without, *names])))
        if around.setting == "samples" and not around.formal:
            opening = around.words[:_OPENING]
            denied = [name for name, words in lexicon.DENIALS.items() if words.search(opening)]
            context = replace(context, without=(*context.without, *denied))
        if around.setting != "bandit":
            return context
        for directive in self._directives(section, "algorithm")[-1:]:
            name, _, rate = directive.value.partition(" ")
            try:
                return replace(
                    context,
                    algorithm=algorithm(
                        name, Fraction(rate) if re.fullmatch(r"\d*\.?\d{1,9}", rate) else None
                    ),
                )
            except ValueError as error:
                raise self._refuse(directive, str(error)) from None
        named = [name for name, pattern in lexicon.ALGORITHMS.items() if pattern.search(around.words)]
        if around.formal or re.search(r"any (?:\w+ )?algorithm", around.words):
            return context
        if len(named) == 1:
            return replace(context, algorithm=algorithm(named[0]))
        if named or re.search(
            r"greedy|elimination|explor(?:e|ation) phase|softmax|our algorithm", around.words
        ):
            return context.doubting(
                Doubt(
                    "The text speaks of an algorithm, but not in a line `Algorithm: NAME`. Add one.",
                    frozenset([chosen, received]),
                )
            )
        return context


def _with_setting_doubted(item: Item) -> Item:
    """In a setting that its symbols did not point to, a letter such as R may mean something else."""
    if not item.test or all(shapes.is_parameter(v) for v in item.test.statement.variables):
        return item
    reason = (
        "The setting is a guess, and may give a letter the wrong meaning. Name it in a line `Setting: NAME`."
    )
    return replace(item, test=replace(item.test, doubts=(*item.test.doubts, reason)))


def _with_goals_settled(draft: Draft) -> Iterator[Item]:
    """A goal with no argument after it is an assertion. A task is judged with its answer in force."""
    last_step = max(
        (
            position
            for position, each in enumerate(draft.items)
            if each.is_step or each.role is Role.CONDITION
        ),
        default=-1,
    )
    final = draft.context
    for position, item in enumerate(draft.items):
        if item.role is Role.GOAL and item.test:
            is_task = item.is_task
            if position > last_step and not is_task:
                yield replace(item, role=Role.ASSERTION)
                continue
            later = [
                each
                for each in final.premises
                if is_task or (each.fixes is None and not each.is_condition and not each.term.type.random)
            ]
            context = replace(item.test.context, scope=final.scope).assuming(*later)
            if context.admits(item.test.statement):
                unsure = item.test.unsure or ("The answer does not achieve it." if is_task else "")
                item = replace(item, test=replace(item.test, context=context, unsure=unsure))
        yield item
