"""Hypotheses in words: each pattern of the lexicon, turned into names and formulas."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

from theorems.language import Equal, IllTyped, Term
from theorems.vocabulary import bandits, probability, samples
from verify.reading import formulas
from verify.reading.argument.context import Context
from verify.reading.argument.occurrence import Surroundings
from verify.reading.documents.flow import MARK
from verify.reading.formulas import Reading, Scope, Unreadable, expression, has_relation, read
from verify.reading.prose.lexicon import FACTS, Fact

_IN_THE_MODEL = r"\hat\pi^*"
_DRAWS = {"samples": samples.X, "generative": samples.reward, "bandit": bandits.offered}
_REWARD = {"mdp": "r(s,a)", "episodic": "r_h(s,a)", "samples": "X_i"}
_INTERVAL = re.compile(r"\s*(?:\\left)?[\[(](.*),(.*?)(?:\\right)?[\])][\s.,]*")
_BOUNDED = re.compile(r"(\w|\\[a-z]+)\s*(?:\\[gln]e|[<>≥≤≠])")
_INDEX = re.compile(r"[\s(]*(?:[saht]'*[\s,)]*)+(?:\\in.*)?", re.DOTALL)


@dataclass(frozen=True)
class Stated:
    """A fact where a sentence states it. `names` has the source of each formula that it captured."""

    fact: Fact
    start: int
    end: int
    names: tuple[str, ...]
    marks: frozenset[int]


@dataclass(frozen=True)
class Meant:
    context: Context
    statements: list[Term] = field(default_factory=list)


def stated_in(words: str, setting: str, source: Callable[[int], str]) -> Iterator[Stated]:
    for fact in FACTS:
        for match in fact.pattern.finditer(words) if setting in (fact.settings or [setting]) else ():
            marks = [[int(mark[1]) for mark in MARK.finditer(group or "")] for group in match.groups()]
            names = tuple(
                ", ".join(source(each).strip(" .,\n") for each in group) for group in marks if group
            )
            if fact.action in ("every policy", "new"):
                marks = []
            is_denied = re.search(r"\b(?:not|no|never|non)\b[- ](?:\w+ )?$", words[: match.start()][-30:])
            if fact.action in ("introduce", "fixed point") and (bound := _BOUNDED.match(names[0])):
                names, marks = (bound[1], *names[1:]), []
            takes_relations = fact.action == "event" or (fact.action == "fix" and _INDEX.fullmatch(names[0]))
            if not is_denied and (takes_relations or not any(map(has_relation, names))):
                yield Stated(fact, *match.span(), names, frozenset(each for group in marks for each in group))


def meaning_of(said: Stated, context: Context, around: Surroundings, supposed: bool) -> Meant | None:
    """None if it says nothing new. Raises `Unreadable`."""
    meaning = said.fact.meaning
    for position, name in enumerate(said.names, 1):
        meaning = meaning.replace(f"#{position}", name)
    try:
        return _Meaning(context, around.setting, around.formulas, supposed).of(
            said.fact.action, said.names, meaning
        )
    except IllTyped as error:
        raise Unreadable(str(error)) from None


def _is_defined(name: str, formulas: str) -> bool:
    return bool(re.search(rf"(?<![\w\\]){re.escape(name)}\s*:?=(?!\s*[\d.]+(?:\s|,|$))", formulas))


def bernoulli(mean: str, context: Context, around: Surroundings) -> Meant | None:
    return _Meaning(context, around.setting, around.formulas, supposed=True).of("bernoulli", (), mean)


@dataclass(frozen=True)
class _Meaning:
    context: Context
    setting: str
    text: str
    supposed: bool

    @property
    def scope(self) -> Scope:
        return self.context.scope

    def of(self, action: str, names: tuple[str, ...], meaning: str) -> Meant | None:
        scope, first = self.scope, names[0] if names else meaning
        match action:
            case "assume":
                return self._assumed(meaning)
            case "number":
                return self._assumed(meaning) if re.fullmatch(r"[\d./]+", first) else None
            case "every policy":
                is_meant = not names or first.strip() == r"\pi"
                return Meant(replace(self.context, for_every_policy=True)) if is_meant else None
            case "new":
                is_new = re.fullmatch(r"[A-Za-z]|\\[a-zA-Z]+", first) and not scope.knows(first)
                return self._assumed(meaning) if is_new and not _is_defined(first, self.text) else None
            case "mean":
                return None if scope.knows(first) else self._assumed(rf"{first} := \mu")
            case "largest index":
                return self._largest_index(first) if self.supposed and first.isalpha() else None
            case "greedy":
                return self._read(formulas.greedy(first, names[1], scope))
            case "maximiser":
                return self._read(formulas.maximiser(first, meaning or names[1], scope))
            case "deterministic":
                return self._read(formulas.deterministic(first, scope))
            case "optimal":
                is_new = first.replace(r"\star", "*").strip("{}")[-1:] != "*" and self.supposed
                return (
                    self._assumed(f"{first} := {_IN_THE_MODEL if 'hat' in first else meaning}")
                    if is_new
                    else None
                )
            case "suboptimal":
                return self._assumed(rf"\Delta_{{{first}}} > 0", formulas.fix(first, scope).scope)
            case "fixed point":
                return self._fixed_points(first, names[1] if len(names) > 1 else "")
            case "wider policy":
                return self._read(formulas.introduce(first, scope, "policy"))
            case "bernoulli":
                return self._bernoulli(first)
            case "rewards":
                return self._bounded(meaning or first)
            case "same rewards":
                accent = r"\tilde" if "tilde" in self.text else r"\hat"
                return self._assumed(f"{accent} r = r") if self.setting in ("mdp", "episodic") else None
            case "norm":
                return Meant(replace(self.context, scope=scope.with_norm(meaning)))
            case "fix":
                is_index = _INDEX.fullmatch(first) and self.supposed
                return (
                    self._read(formulas.fix(first if "\\in" in first else first.strip("() "), scope))
                    if is_index
                    else None
                )
            case "introduce":
                first = re.sub(r"\((\w_\w)\)", r"\1", first)
                is_open = not all(map(scope.knows, re.split(r",(?![^(]*\))", first))) or (
                    self.supposed and re.fullmatch(r"[VQeJ, ]+", first)
                )
                return self._read(formulas.introduce(first, scope, meaning)) if is_open else None
        return self._event(action, names)

    def _read(self, reading: Reading) -> Meant:
        for relation in reading.relations:
            if relation.problem:
                raise relation.problem
        statements = [each.statement for each in reading.relations if each.statement is not None]
        return Meant(replace(self.context, scope=reading.scope), statements)

    def _assumed(self, formula: str, scope: Scope | None = None) -> Meant:
        if "tilde" in formula and "tilde" not in self.text:
            formula = formula.replace("tilde", "hat")
        return self._read(read(formula, scope or self.scope, assuming=True))

    def _fixed_points(self, names: str, operator: str) -> Meant | None:
        new = [name for name in names.split(",") if not self.scope.knows(name)]
        if not new:
            return None
        if not operator:
            written = set(re.findall(r"(?:T\}?\s*[\^_]\s*\{?\s*)(\*|\\star|\\pi)", self.text))
            operator = r"\mathcal T^\pi" if written == {r"\pi"} else r"\mathcal T^*"
        scope = formulas.introduce(", ".join(new), self.scope, "vector").scope
        return self._assumed(r", \qquad ".join(f"{operator} {name} = {name}" for name in new), scope)

    def _largest_index(self, arm: str) -> Meant:
        """That UCB picks an arm says that its index is the largest, in the course's notation."""
        index = r"\hat\mu_t({0}) + \sqrt{{2 \log(t) / N_t({0})}}".format
        rule = rf"{index(arm)} \ge \max_b ({index('b')})"
        found = self._assumed(rule, formulas.fix(arm, self.scope).scope)
        return replace(found, context=replace(found.context, algorithm=()))

    def _bernoulli(self, mean: str) -> Meant | None:
        if self.setting not in _DRAWS:
            return None
        found = Meant(self.context, [probability.is_bernoulli(_DRAWS[self.setting])])
        if not mean or self.setting != "samples":
            return found
        if self.scope.knows(mean):
            return replace(
                found, statements=[*found.statements, Equal(samples.mu, expression(mean, self.scope))]
            )
        return replace(self._assumed(rf"{mean} := \mu"), statements=found.statements)

    def _bounded(self, interval: str) -> Meant | None:
        ends = _INTERVAL.fullmatch(interval)
        if not ends or self.setting == "algebra":
            return None
        if self.setting != "mdp" and [end.strip() for end in ends.groups()] == ["0", "1"]:
            return Meant(self.context)
        if self.setting in _REWARD:
            rewards = [_REWARD[self.setting]]
            if self.setting == "mdp":
                rewards += [rf"\{accent} r(s,a)" for accent in ("tilde", "hat") if accent in self.text]
            return self._assumed(r", \qquad ".join(rf"{each} \in {interval}" for each in rewards))
        draws = _DRAWS[self.setting]
        low, high = (expression(end, self.scope) for end in ends.groups())
        wider = replace(self.context, without=(*self.context.without, "unit-range"))
        return Meant(wider, [draws >= low, draws <= high])

    def _event(self, action: str, names: tuple[str, ...]) -> Meant | None:
        if self.scope.knows(names[0]):
            return None
        if action == "last event":
            if not self.context.events:
                raise Unreadable("no event has been described yet")
            event = self.context.events[-1]
        elif action == "no event":
            event = self.scope.for_all(~expression(names[1], self.scope))
        elif re.search(r"_\{?[sa]\b|\([sa]\b", names[0]):
            return self._assumed(rf"{names[0]} := \{{ {names[1]} \}}")
        else:
            links = self._read(read(names[1], self.scope)).statements
            if not links:
                raise Unreadable("an event is described by a relation")
            event = reduce(Term.__and__, links)
            event = self.scope.for_all(event)
        named = self._read(formulas.define(names[0], event, self.scope))
        return Meant(
            replace(
                named.context,
                events=(*self.context.events, event)
                if action != "last event" and "B" not in names[0]
                else self.context.events,
            )
        )
