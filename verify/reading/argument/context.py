"""What is in scope at one point of an argument."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import reduce

from theorems.claim import Assumption, Claim
from theorems.language import IllTyped, Implies, Term, Variable
from theorems.vocabulary.mdp import pi
from verify.reading.argument import shapes
from verify.reading.formulas import Scope


class Span(IntEnum):
    """How long a hypothesis lasts."""

    SENTENCE = 0
    PASSAGE = 1
    CLAIM = 2


@dataclass(frozen=True)
class Premise:
    """A hypothesis. An index left free in `term` is one value, shared with the steps under it.

    Attributes:
        where: Its place, as a message names it.
        other: Its other reading, if its indices could be meant either as shared or for all values.
        fixes: The quantity that it sets to a value, until another one does.
    """

    term: Term
    where: str
    span: Span = Span.CLAIM
    other: Term | None = None
    fixes: Term | None = None
    is_condition: bool = False
    declares: bool = False

    @property
    def value(self) -> Term:
        return self.term.args[1]


@dataclass(frozen=True)
class Doubt:
    """Something said that was not understood. It bears on steps that use `about`, or else on all."""

    reason: str
    about: frozenset[Variable] = frozenset()
    span: Span = Span.CLAIM
    # It is about an MDP or a law, and so cannot bear on a relation between plain parameters.
    on_models: bool = False


@dataclass(frozen=True)
class Context:
    """`lapsed` hypotheses are out of scope, though their author may not think so."""

    scope: Scope
    premises: tuple[Premise, ...] = ()
    lapsed: tuple[Premise, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    events: tuple[Term, ...] = ()
    without: tuple[str, ...] = ()
    algorithm: tuple[Assumption, ...] = ()
    for_contradiction: bool = False
    # Relations that will be taken as hypotheses, or may be, if they turn out to fail.
    perhaps: tuple[Term, ...] = ()
    # Whether what is assumed of π is assumed of every policy.
    for_every_policy: bool = False
    # Names that were never declared, those whose range may be narrower than was said, and "some constant".
    guessed: tuple[Variable, ...] = ()
    ranged: tuple[Variable, ...] = ()
    constants: frozenset[Variable] = frozenset()

    def assuming(self, *more: Premise) -> "Context":
        kept = self.premises
        for new in more:
            kept = (*(old for old in kept if not _is_replaced(old, new)), new)
        return replace(self, premises=kept)

    def doubting(self, doubt: Doubt) -> "Context":
        is_new = all(replace(each, reason=doubt.reason) != doubt for each in self.doubts)
        return replace(self, doubts=(*self.doubts, doubt)) if is_new else self

    def doubts_on(self, statement: Term) -> list[str]:
        used = shapes.uses(statement)
        has_a_model = not all(map(shapes.is_parameter, used)) or any(
            v.name in ("S", "A", "K", "mu") for v in used
        )
        bearing = (each for each in self.doubts if has_a_model or not each.on_models)
        return [each.reason for each in bearing if not each.about or each.about & used]

    def after(self, span: Span, *, for_good: bool = False) -> "Context":
        """At the end of a sentence or a passage. A range that declares a name lasts until it gets another."""
        ended = [each for each in self.premises if each.span <= span and not each.declares]
        return replace(
            self,
            premises=tuple(each for each in self.premises if each not in ended),
            lapsed=() if for_good else (*self.lapsed, *ended)[-6:],
            doubts=tuple(each for each in self.doubts if each.span > span),
            for_contradiction=self.for_contradiction and span is Span.SENTENCE,
        )

    def evaluated(self, term: Term) -> Term:
        """With every fixed quantity replaced by its value."""
        fixings = [each for each in self.premises if each.fixes is not None and not each.fixes.type.axes]
        for _ in range(2 if fixings else 0):
            for each in reversed(fixings):
                term = shapes.replaced(term, each.term.args[0], each.value)
        return term

    def claim(self, statement: Term) -> Claim:
        """Raises `IllTyped` if the statement and a hypothesis give one name two meanings."""
        if shapes.is_closed(closed := self.evaluated(statement)):
            return Claim("step", self.scope.setting_for(closed), closed)
        terms = [each.term for each in self.premises if not _is_datum(each)]
        for each in self.premises:
            # No instance in fractions meets x = √2, and none with a whole n meets n = 7/2.
            if (
                each.fixes is not None
                and not _is_datum(each)
                and not shapes.can_equal(each.fixes, each.value)
            ):
                name = each.fixes
                statement = shapes.replaced(statement, name, each.value)
                terms = [shapes.replaced(t, name, each.value) for t in terms if t != each.term] + (
                    [each.term] if name in statement.variables else []
                )
        if self.for_every_policy:
            policies = [each for each in dict.fromkeys(statement.walk()) if self.scope.is_policy(each)]
            terms += [
                term.substitute({pi: each})
                for term in terms
                if pi in term.variables
                for each in policies
                if pi.type.accepts(each.type)
            ]
        events = [term for term in terms if shapes.is_event(term)]
        assumed = [term for term in terms if not shapes.is_event(term)]
        if events and not shapes.is_about_chance(statement):
            statement = Implies(reduce(Term.__and__, events), statement)
        is_shared = any(
            v.type.within and v in statement.variables for term in assumed for v in term.variables
        )
        if not (is_shared or any(v.type.random for v in statement.variables)):
            statement = self.scope.for_all(statement)
        written = tuple(Assumption(str(term), term) for term in dict.fromkeys(assumed))
        setting = self.scope.setting_for(statement, *assumed)
        named = {name for each in setting.assumptions for name in (each.name, each.group)}
        without = tuple(each for each in (*self.without, *self.scope.without) if each in named)
        return Claim("step", setting, statement, (*written, *self.algorithm), without)

    def admits(self, statement: Term) -> bool:
        try:
            self.claim(statement)
        except IllTyped:
            return False
        return True


def _is_datum(premise: Premise) -> bool:
    """An observed count or mean, which arithmetic may use but no search can be asked to hit."""
    return premise.fixes is not None and shapes.is_particular(premise.fixes)


def _is_replaced(old: Premise, new: Premise) -> bool:
    if old.term == new.term:
        return old.span <= new.span
    if new.fixes is not None:
        is_about_it = old.is_condition and new.fixes in old.term.variables and shapes.is_count(new.fixes)
        return (
            old.fixes == new.fixes and (old.span <= new.span or shapes.is_closed(old.value))
        ) or is_about_it
    if old.declares and old.span < Span.CLAIM and new.span < Span.CLAIM and old.where != new.where:
        return old.term.variables == new.term.variables
    return old.is_condition and new.is_condition and old.where != new.where
