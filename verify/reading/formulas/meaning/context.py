"""One attempt at reading, and the search among attempts where notation has more than one meaning."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

from theorems.language import IllTyped, Kind, Term, Type, Variable
from verify.reading.formulas.errors import LARGEST_TERM, PastLimit, Qualitative, Unreadable, too_deep
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.values import Known, Value, as_term
from verify.reading.formulas.syntax.nodes import Node

if TYPE_CHECKING:
    from verify.reading.formulas.scope import Scope

_MOST_ATTEMPTS = 16
_DEEPEST_TERM = 330
_Result = TypeVar("_Result")


@dataclass
class Attempt:
    """`picked` says which meaning each ambiguous notation has this time. It is the first, unless said."""

    picked: dict[Hashable, int] = field(default_factory=dict)
    # For each choice met: how many meanings it has, and whether the others are as plausible as the first.
    met: dict[Hashable, tuple[int, bool]] = field(default_factory=dict)
    # What the notation itself assumes: π(s) is an action only if π is deterministic.
    implied: list[Term] = field(default_factory=list)
    invented: dict[str, Variable] = field(default_factory=dict)
    # The letters of the whole relation, and those among them that a sum runs over.
    letters: frozenset[str] = frozenset()
    summed: frozenset[str] = frozenset()
    # The lower-case states and actions that stand outside every average.
    observed: dict[Term, Term] = field(default_factory=dict)
    steps: int = 0


@dataclass(frozen=True)
class Context:
    scope: Scope
    attempt: Attempt
    meaning: Callable[[Context, Node], Value]
    in_average: bool = False
    bound: frozenset[str] = frozenset()
    # Where the range of each bound name starts.
    firsts: Mapping[str, Term | None] = field(default_factory=dict)
    # How many sums and functions it is inside. They nest without brackets too.
    depth: int = 0

    def value(self, node: Node) -> Value:
        self.attempt.steps += 1
        if self.attempt.steps > LARGEST_TERM:
            raise _too_large().place(node)
        return placed(node, lambda: _within_limits(self.meaning(self, node)))

    def term(self, node: Node) -> Term:
        return placed(node, lambda: as_term(self.value(node)))

    def quantity(self, node: Node) -> Term:
        """A number or a table."""
        return placed(node, lambda: algebra.operand(self.term(node)))

    def statement(self, node: Node) -> Term:
        term = self.term(node)
        if term.type.kind is not Kind.TRUTH:
            raise Unreadable(f"this is {term.type}, where a statement or an event is needed", node)
        return term

    def doubt(self, key: Hashable, count: int = 2) -> int:
        """Choose among meanings that are all plausible."""
        self.attempt.met[key] = (count, True)
        return self.attempt.picked.get(key, 0)

    def fallback(self, key: Hashable, count: int = 2) -> int:
        """Choose among meanings of which a later one counts only if the earlier ones make no sense."""
        self.attempt.met[key] = (count, False)
        return self.attempt.picked.get(key, 0)

    def binding(self, name: str, value: Value) -> Context:
        return replace(self, scope=self.scope.naming(name, Known((value,))), bound=self.bound | {name})

    def variable(self, name: str, latex: str, type: Type) -> Variable:
        """A variable to bind. It captures none that a definition or an argument has brought along."""
        variable, copy = Variable(name, type, latex), 1
        while variable.name in self.scope.mentioned:
            copy += 1
            variable = Variable(f"{name}#{copy}", type, f"{{{latex}}}_{{({copy})}}")
        return variable


def placed(node: Node | None, build: Callable[[], _Result]) -> _Result:
    """Any failure of `build` points at this node, unless it has a narrower place."""
    try:
        return build()
    except IllTyped as problem:
        raise Unreadable(str(problem), node) from None
    except Unreadable as problem:
        raise (problem.place(node) if node else problem) from None


def _too_large() -> PastLimit:
    return PastLimit(f"written out in full, this is past the limit of {LARGEST_TERM:,} symbols")


def _within_limits(value: Value) -> Value:
    if isinstance(value, Term):
        count, depth = value.extent
        if count > LARGEST_TERM or depth > _DEEPEST_TERM:
            raise _too_large() if count > LARGEST_TERM else too_deep()
    return value


def readings(build: Callable[[Attempt], _Result]) -> list[_Result]:
    """The results of every plausible attempt, the likeliest first. If all fail, the first failure."""
    waiting: list[dict[Hashable, int]] = [{}]
    results: list[_Result] = []
    failures: list[Unreadable] = []
    tried = 0
    while tried < min(len(waiting), _MOST_ATTEMPTS):
        attempt = Attempt(waiting[tried])
        tried += 1
        try:
            result = build(attempt)
        except (PastLimit, Qualitative):
            if not results:
                raise
            continue
        except Unreadable as problem:
            failures.append(problem)
            if results:
                continue
        else:
            if not results:
                del waiting[tried:]
            results.append(result)
        for key, (count, is_doubt) in attempt.met.items():
            if key not in attempt.picked and (is_doubt or not results):
                others = ({**attempt.picked, key: option} for option in range(1, count))
                waiting += [other for other in others if other not in waiting]
    if not results:
        raise failures[0]
    return results
