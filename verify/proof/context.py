"""What is known at one point of a proof, filed so that the search can find it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from theorems.claim import Claim
from verify.proof.facts import Fact, comparisons_in, known, wildcards_in
from verify.proof.kernel.algebra import product_of
from verify.proof.kernel.nodes import Node, Sort, below, fresh
from verify.proof.kernel.rules import Kernel, Proof, Theorem
from verify.proof.matching import Values, occurrences


class OutOfWork(Exception):
    """The search has used its allowance, which counts steps and not seconds."""


class Effort(IntEnum):
    """How hard to try. A strategy hands its subgoals one level down."""

    SIDE = 0
    DIRECT = 1
    ONE_IDEA = 2
    FULL = 3


@dataclass
class Attempt:
    """One try at one claim.

    Attributes:
        lemmas: Those that it may cite, and `proof_of` proves them.
        consult: Files what the library knows about an atom.
        show: Proves a goal with some effort. The strategies call it for their subgoals.
        reasons: A student's words for some of the inferences made so far.
        asides: Proofs of side conditions, whose reasons are not worth telling.
    """

    kernel: Kernel
    lemmas: Sequence[Claim]
    proof_of: Callable[[Claim], Proof | None]
    show: Callable[["Context", Node, int], Theorem | None]
    work_left: int
    consult: Callable[[Node], None] = field(init=False)
    reasons: dict[Theorem, str] = field(default_factory=dict)
    asides: set[Theorem] = field(default_factory=set)

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfWork

    def because(self, reason: str, theorem: Theorem) -> Theorem:
        if reason:
            self.reasons.setdefault(theorem, reason)
        return theorem


class Trigger(NamedTuple):
    """A fact, under one of the products that it speaks of."""

    fact: Fact
    product: Node
    is_rewrite: bool


class Index:
    """Comparisons, by the shape of each product in them."""

    def __init__(self, parent: "Index | None" = None) -> None:
        self._parent = parent
        self._triggers: dict[int, list[Trigger]] = {}
        self._seen: set[Node] = set()

    def __contains__(self, statement: Node) -> bool:
        return statement in self._seen or bool(self._parent and statement in self._parent)

    def add(self, fact: Fact) -> list[Trigger]:
        added = []
        for each in comparisons_in(fact):
            if each.guarded not in self:
                self._seen.add(each.guarded)
                added += _triggers_of(each)
        for trigger in added:
            self._triggers.setdefault(trigger.product.args[-1].shape, []).append(trigger)
        return added

    def _under(self, shape: int) -> list[Trigger]:
        return [*(self._parent._under(shape) if self._parent else ()), *self._triggers.get(shape, ())]

    def matches(self, atoms: tuple[Node, ...]) -> Iterator[tuple[Trigger, Values, tuple[Node, ...]]]:
        for shape in dict.fromkeys(atom.shape for atom in atoms):
            for trigger in self._under(shape):
                for values, rest in occurrences(trigger.product.args, atoms):
                    yield trigger, values, rest


def _triggers_of(fact: Fact) -> list[Trigger]:
    products = list(dict.fromkeys(without_discount(product) for product in fact.number.args))
    products = [each for each in products if each.args and not all(is_counter(atom) for atom in each.args)]
    tables = [each for each in products if not is_scalar(each)]
    if fact.statement.kind == "zero" and len(tables) == 1 and tables[0].args[0].kind in ("sum", "mean"):
        scalars = [] if wildcards_in(fact.statement) else [each for each in products if each not in tables]
        return [Trigger(fact, tables[0], not fact.guards), *(Trigger(fact, each, False) for each in scalars)]
    if fact.statement.kind == "zero" and fact.sources:
        # A library's equation is read from its folded word to that word's meaning.
        folded = [each for each in tables if len(each.args) == 1 and called(each.args[0])]
        if folded:
            word = min(folded, key=lambda each: _UNFOLD_FIRST.index(called(each.args[0]))).args[0].args[0]
            tables = [each for each in tables if word in below(each)]
    # A bound that holds at every index says little about the scalars in it.
    return [
        Trigger(fact, each, False)
        for each in (tables if tables and (fact.sources or wildcards_in(fact.statement)) else products)
    ]


_UNFOLD_FIRST = ["inverse", "q_value", "series", "optimal_policy", "value", "greedy", "numbered_policy"]


def called(atom: Node) -> str:
    """The folded word that this atom is an entry of, if it is one."""
    return str(atom.args[0].label) if atom.kind == "entry" and atom.args[0].kind == "call" else ""


def is_discount(atom: Node) -> bool:
    if atom.kind in ("reciprocal", "abs", "polynomial", "product"):
        return all(map(is_discount, atom.args))
    return atom.kind == "name" and atom.label.name.startswith("gamma")


@lru_cache(maxsize=1 << 14)
def without_discount(product: Node) -> Node:
    return product_of(atom for atom in product.args if not is_discount(atom))


def is_counter(atom: Node) -> bool:
    return atom.kind in ("index", "argmax") or bool(atom.kind == "name" and atom.label.sort)


@lru_cache(maxsize=1 << 14)
def is_scalar(x: Node) -> bool:
    """Whether it is made of numbers alone, with no table, sum or quantifier."""
    if x.kind == "argmax":
        return True
    if x.kind == "entry":
        return x.args[0].kind == "constant"
    return not x.bound and x.kind not in ("mean", "holds", "drawn") and all(map(is_scalar, x.args))


def is_ground(statement: Node) -> bool:
    if statement.kind in ("and", "or", "not"):
        return all(map(is_ground, statement.args))
    return statement.kind not in ("all", "holds", "drawn")


class Context:
    """Theorems in force, and the indices that have been fixed."""

    def __init__(
        self, attempt: Attempt, parent: "Context | None" = None, indices: Sequence[Node] = ()
    ) -> None:
        self.attempt, self.kernel, self.parent = attempt, attempt.kernel, parent
        self.indices: frozenset[Node] = frozenset(indices).union(parent.indices if parent else ())
        self.theorems: dict[Node, Theorem] = dict(parent.theorems) if parent else {}
        self.index: Index = Index(parent.index if parent else None)
        self.tried: dict[Node, Theorem | None] = {}
        self.signs: dict[Node, Fact | None] = {}

    def learn(self, theorem: Theorem, reason: str = "") -> None:
        statement = theorem.statement
        self.theorems.setdefault(statement, theorem)
        if statement.kind == "and":
            for part in statement.args:
                self.learn(self.kernel.arithmetic(part, None, theorem), reason)
        else:
            self.index.add(known(theorem, reason))
        self.tried = {goal: found for goal, found in self.tried.items() if found}
        self.signs = {atom: found for atom, found in self.signs.items() if found}
        self.__dict__.pop("scalars", None)

    def show(self, goal: Node, effort: int = Effort.DIRECT) -> Theorem | None:
        return self.attempt.show(self, goal, effort)

    def side(self, goal: Node) -> Theorem | None:
        """A side condition: it gets little effort, and its reasons are not told."""
        if found := self.show(goal, Effort.SIDE):
            self.attempt.asides.add(found)
        return found

    def has_fixed(self, x: Node) -> bool:
        """Whether every index that is free in x is one of this context's."""
        return all(j.kind != "index" or j in self.indices for j in x.free)

    def with_index(self, sort: Sort | None, near: Node) -> tuple["Context", Node]:
        j = fresh(self.indices | near.free, sort)
        return Context(self.attempt, self, [j]), j

    def supposing(self, *hypotheses: Node, reason: str = "") -> "Context":
        inner = Context(
            self.attempt, self, [j for each in hypotheses for j in each.free if j.kind == "index"]
        )
        for each in hypotheses:
            inner.learn(self.kernel.assume(each), reason)
        return inner

    @cached_property
    def scalars(self) -> list[Theorem]:
        return [
            each
            for statement, each in self.theorems.items()
            if statement.kind != "and" and is_scalar(statement)
        ]

    def about(self, *statements: Node, among: Sequence[Theorem] | None = None) -> list[Theorem]:
        """The scalar theorems that share a variable with these statements, directly or through each other."""
        names = {name for statement in statements for name in names_in(statement)}
        left, found = list(self.scalars if among is None else among), list[Theorem]()
        while near := [
            each for each in left if not names.isdisjoint(names_in(each.statement)) or not each.statement.free
        ]:
            found += near
            left = [each for each in left if each not in near]
            names.update(name for each in near for name in names_in(each.statement))
        return found


@lru_cache(maxsize=1 << 14)
def names_in(x: Node) -> frozenset[str]:
    """Its free variables, and the sizes of the sets that they lie in."""
    sorts = [part.label.sort for part in x.free] + [j.label.sort for part in below(x) for j in part.bound]
    return frozenset([*(each.label.name for each in x.free), *(sort.size for sort in sorts if sort)])
