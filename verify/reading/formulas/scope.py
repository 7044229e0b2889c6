"""What names mean at one point of a text: a setting, and all that the student has declared so far."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from theorems.claim import Assumption, Setting
from theorems.language import ForAll, IndexSet, Iterate, Kind, Table, Term, Variable, size
from theorems.language.operators import Op
from theorems.settings.common import distributions
from theorems.vocabulary import episodic, mdp, optimal
from theorems.vocabulary.common import Actions, Arms, States
from verify.reading.formulas import survey
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.lexicon.episodic import EPISODIC_WORDS
from verify.reading.formulas.lexicon.mdp import GENERATIVE_WORDS, MDP_WORDS
from verify.reading.formulas.lexicon.sampling import ALGEBRA_WORDS, BANDIT_WORDS, SAMPLES_WORDS
from verify.reading.formulas.lexicon.words import Lexicon
from verify.reading.formulas.meaning.values import Family, Known, Value
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Letter, Node, Scripted, written

LEXICONS = {
    each.setting.name: each
    for each in (ALGEBRA_WORDS, MDP_WORDS, EPISODIC_WORDS, SAMPLES_WORDS, GENERATIVE_WORDS, BANDIT_WORDS)
}
_POLICY_WORDS = (optimal.greedy, optimal.optimal_policy, episodic.optimal_stage_policy)
_SIZES = "nmdkKNMHT"


@dataclass(frozen=True, eq=False)
class Scope:
    """
    Attributes:
        without: Standing assumptions that a declaration has replaced, as `X_i ∈ [a, b]` does the unit range.
        fixed: Indices that stand for one value, so that an assumption on them concerns that value alone.
        released: Parameters of the setting that were declared anew, and lose their standing range.
        settled: Policies and tables of the setting that a definition has given a value.
        mentioned: The names of variables that definitions bring along, which no binder may capture.
        taken: The names of the variables that were declared.
    """

    setting: str
    names: Mapping[str, Known | Family] = field(default_factory=dict)
    norm: str = ""
    has_bare_value: bool = False
    without: tuple[str, ...] = ()
    fixed: frozenset[Term] = frozenset()
    released: frozenset[Term] = frozenset()
    settled: frozenset[Term] = frozenset()
    policies: frozenset[Term] = frozenset()
    laws: frozenset[Term] = frozenset()
    deterministic: frozenset[Term] = frozenset()
    mentioned: frozenset[str] = frozenset()
    taken: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.setting not in LEXICONS:
            raise ValueError(f"there is no setting '{self.setting}': name one of {', '.join(LEXICONS)}")

    @property
    def lexicon(self) -> Lexicon:
        return LEXICONS[self.setting]

    @property
    def one_policy(self) -> bool:
        """Whether V, r and P are the vectors and the matrix of one policy that is never named."""
        return self.has_bare_value and not {"V", "V_#"} & set(self.names)

    def informed_by(self, texts: Iterable[str]) -> Scope:
        """With what only a whole claim shows: its one norm, and whether it ever names a policy."""
        outline = survey.outline(texts)
        return replace(
            self, norm=self.norm or survey.only_norm(outline), has_bare_value=survey.has_bare_value(outline)
        )

    def with_norm(self, name: str) -> Scope:
        return replace(self, norm=name)

    def knows(self, text: str) -> bool:
        from verify.reading.formulas.relations import expression

        try:
            expression(text, self)
        except Unreadable as problem:
            return not problem.unknown
        return True

    def for_all(self, statement: Term) -> Term:
        """The statement for every value of its free indices. One that is fixed or numbered stays free."""
        free = [
            each
            for each in statement.variables
            if each.type.within
            and not (each.type.axes or each.type.random or each in self.fixed or "_" in each.name)
        ]
        return ForAll(tuple(free), statement) if free else statement

    def setting_for(self, *terms: Term) -> Setting:
        """The setting, as these declarations leave it, with what it says of the names in these terms."""
        setting = self.lexicon.setting
        standing = {
            v
            for each in setting.assumptions
            for condition in each.conditions
            for v in condition.variables[:1]
        }
        new = [v for v in dict.fromkeys(v for term in terms for v in term.variables) if v not in standing]
        if policies := [each for each in new if self._is_a_policy_variable(each)]:
            setting = setting.extended(*distributions("policy", "action", *policies))
        if small := [
            each > 0 for each in new if re.match(r"eps[_']", each.name) and each.name not in self.taken
        ]:
            setting = setting.extended(Assumption("epsilon-positive", *small))
        if not self.released:
            return setting

        def kept(conditions: tuple[Term, ...]) -> tuple[Term, ...]:
            return tuple(each for each in conditions if each.variables[0] not in self.released)

        narrowed = (
            Assumption(
                each.name,
                *kept(each.conditions),
                words=each.words,
                about=each.about,
                group=each.group,
                in_types=each.in_types,
            )
            for each in setting.assumptions
        )
        return replace(setting, assumptions=tuple(narrowed), ranges=kept(setting.ranges))

    def naming(self, name: str, meaning: Known | Family) -> Scope:
        scope = replace(self, names={**self.names, name: meaning})
        if word := re.match(r"\\mathrm\{(\w+)\}", name):
            scope = replace(scope, words=self.words | {word[1]})
        for value in meaning.readings if isinstance(meaning, Known) else (meaning.example,):
            if isinstance(value, Term) and not (isinstance(value, Variable) and value.label.latex == name):
                scope = scope.mentioning(value, but=meaning.parameters if isinstance(meaning, Family) else ())
        return scope

    def mentioning(self, term: Term, but: tuple[Term, ...] = ()) -> Scope:
        return replace(
            self, mentioned=self.mentioned | {each.name for each in term.variables if each not in but}
        )

    def _example(self, node: Node) -> Value | None:
        """What the student's own name stands for, if this is one."""
        base, below, above = nodes.scripts(node)
        if not isinstance(base, Letter):
            return None
        for low in (below, Letter("#")) if below else (None,):
            for up in (above, Letter("#"), None) if above else (None,):
                if found := self.names.get(written(Scripted(base, low, up))):
                    return found.readings[0] if isinstance(found, Known) else found.example
        return None

    def is_own(self, node: Node) -> bool:
        return self._example(node) is not None

    def names_event(self, node: Node) -> bool:
        base = nodes.scripts(nodes.factors(node)[0])[0]
        if isinstance(base, Letter) and base.accent == "bar" and not self.is_own(node):
            node = Scripted(replace(base, accent=""), *nodes.scripts(node)[1:])
        value = self._example(nodes.factors(node)[0])
        return isinstance(value, Term) and value.type.kind is Kind.TRUTH

    def names_policy(self, node: Node) -> bool:
        node = nodes.unwrapped(node)
        if not self.lexicon.policy or not nodes.letter_of(node):
            return False
        value = self._example(node)
        return self.is_policy(value) if isinstance(value, Term) else nodes.letter_of(node) == r"\pi"

    def _is_a_policy_variable(self, term: Term) -> bool:
        if not isinstance(term, Variable) or term.type != self.lexicon.policy:
            return False
        return term in self.policies or bool(re.fullmatch(r"pi(_.*)?(?<!_scores)", term.name))

    def is_policy(self, term: Term) -> bool:
        if term.type.axes[-2:] != (States, Actions):
            return False
        if term in self.policies or term.label in _POLICY_WORDS or self._is_a_policy_variable(term):
            return True
        if isinstance(term, Table | Iterate):
            return self.is_policy(term.body)
        return term.label in (Op.ENTRY, Op.ADD, Op.MULTIPLY) and any(map(self.is_policy, term.args))

    def is_law(self, term: Term) -> bool:
        return (
            term == mdp.rho
            or term in self.laws
            or term.label in (mdp.state_occupancy, episodic.stage_state_occupancy)
        )

    def set_called(self, name: str, by_size: bool = True) -> IndexSet | None:
        """The set that a letter names: its own, or with `by_size` that of its size."""
        found = self.names.get(name)
        if found and not (isinstance(found, Known) and found.readings == (size(IndexSet("", name)),)):
            return None
        if name in ("S", r"\mathcal{S}", r"\mathcal{X}"):
            return States
        if name in ("A", r"\mathcal{A}"):
            return Arms if self.setting == "bandit" else Actions
        if not by_size or len(name) != 1 or name not in _SIZES:
            return None
        return next(
            (each for each in self.lexicon.sets if each.size == name), IndexSet("coordinates", name, first=1)
        )

    def set_sized(self, count: Term) -> IndexSet | None:
        return (
            self.set_called(count.name)
            if isinstance(count, Variable) and count.type.kind is Kind.INTEGER
            else None
        )
