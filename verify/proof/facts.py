"""Comparisons that the search believes. The kernel is asked for their proofs only if they turn out useful."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce

from verify.proof.kernel import algebra
from verify.proof.kernel.algebra import TRUE, both, implies, monomial, negation, times
from verify.proof.kernel.binding import between, mean, substitute, sum_between
from verify.proof.kernel.nodes import Declared, Node, Sort, node
from verify.proof.kernel.rules import Kernel, Theorem, maximiser, memberships

COMPARISONS = {"zero": algebra.zero, "positive": algebra.positive, "nonnegative": algebra.nonnegative}


@dataclass(eq=False)
class Fact:
    """If the guards hold, so does the statement. `derive` proves that, with the guards as hypotheses.

    Attributes:
        reason: Why, in a student's words.
        sources: The cited claims that it leans on. If one of them does not apply, it falls with that one.
    """

    statement: Node
    derive: Callable[[], Theorem]
    guards: tuple[Node, ...] = ()
    reason: str = ""
    sources: tuple["Fact", ...] = ()
    has_failed: bool = field(default=False, init=False)

    @cached_property
    def theorem(self) -> Theorem:
        return self.derive()

    @property
    def number(self) -> Node:
        """What it compares with 0."""
        return self.statement.args[0] if self.statement.kind in COMPARISONS else algebra.ZERO

    @cached_property
    def guarded(self) -> Node:
        return implies(both(*self.guards), self.statement)

    def discharged(self) -> Theorem:
        theorem = self.theorem
        return reduce(lambda result, guard: theorem.kernel.discharge(guard, result), self.guards, theorem)

    def then(self, statement: Node, step: Callable[[Theorem], Theorem], *others: "Fact") -> "Fact":
        guards = tuple(dict.fromkeys(guard for each in (self, *others) for guard in each.guards))
        sources = tuple(dict.fromkeys(source for each in (self, *others) for source in each.sources))
        return Fact(statement, lambda: step(self.theorem), guards, self.reason, sources)

    def hence(self, statement: Node, *others: "Fact") -> "Fact":
        """What follows by arithmetic."""
        return self.then(
            statement, lambda own: follows(statement, own, *(x.theorem for x in others)), *others
        )

    def at(self, values: Mapping[Node, Node]) -> "Fact":
        if not values:
            return self
        found = self.then(substitute(self.statement, values), lambda own: own.kernel.instantiate(own, values))
        guards = (*(substitute(guard, values) for guard in self.guards), *memberships(values))
        found.guards = tuple(dict.fromkeys(guard for guard in guards if guard is not TRUE))
        return found

    def times(self, other: "Fact") -> "Fact":
        kinds = {each.statement.kind if each.statement is not TRUE else "zero" for each in (self, other)}
        kind = "zero" if "zero" in kinds else "positive" if kinds == {"positive"} else "nonnegative"
        statement = COMPARISONS[kind](times(self.number, other.number))
        return self.then(statement, lambda own: own.kernel.multiply(own, other.theorem), other)

    def scaled(self, factor: Node) -> "Fact":
        return self.then(algebra.zero(times(self.number, factor)), lambda own: own.kernel.scale(own, factor))

    def added_up(self, j: Node, low: Node, high: Node) -> "Fact":
        if self.statement is TRUE:
            return self
        kind = (
            "nonnegative" if self.statement.kind == "positive" and not j.label.sort else self.statement.kind
        )
        statement = COMPARISONS[kind](sum_between(j, low, high, self.number))
        found = self.then(statement, lambda own: own.kernel.add_up(j, low, high, own))
        found.guards = tuple(guard for guard in self.guards if guard is not between(low, monomial(j), high))
        return found

    def averaged(self) -> "Fact":
        if self.statement is TRUE:
            return self
        return self.then(
            COMPARISONS[self.statement.kind](mean(self.number)), lambda own: own.kernel.average(own)
        )

    def without(self, guard: Node, proof: "Fact") -> "Fact":
        """With one guard proved, and the guards of that proof in its place."""
        found = self.then(self.statement, lambda own: cut(own, guard, proof.theorem), proof)
        found.guards = tuple(
            dict.fromkeys([*(each for each in self.guards if each is not guard), *proof.guards])
        )
        return found


def known(theorem: Theorem, reason: str = "") -> Fact:
    return Fact(theorem.statement, lambda: theorem, reason=reason)


def plainly(kernel: Kernel, statement: Node, *guards: Node, reason: str = "") -> Fact:
    """What is true by arithmetic alone."""
    return Fact(
        statement, lambda: kernel.arithmetic(statement, None, *map(kernel.assume, guards)), guards, reason
    )


def follows(goal: Node, first: Theorem, *more: Theorem) -> Theorem:
    return first if first.statement is goal else first.kernel.arithmetic(goal, None, first, *more)


def cut(theorem: Theorem, hypothesis: Node, proof: Theorem) -> Theorem:
    if hypothesis not in theorem.hypotheses:
        return theorem
    return follows(theorem.statement, theorem.kernel.discharge(hypothesis, theorem), proof)


def wildcard(near: frozenset[Node], sort: Sort | None) -> Node:
    """An index that stands for any value in a pattern. No goal has one."""
    number = 0
    while (
        found := node("index", label=Declared(f"?{sort.size if sort else ''}{number}", sort=sort))
    ) in near:
        number += 1
    return found


def wildcards_in(*parts: Node) -> list[Node]:
    found = {each for part in parts for each in part.free if each.label.name.startswith("?")}
    return sorted(found, key=algebra.by_order)


def comparisons_in(fact: Fact) -> Iterator[Fact]:
    """Each comparison that a statement makes, with wildcards for its indices and its premises as guards."""
    statement = fact.statement
    if statement.kind in COMPARISONS:
        yield fact
        yield from _loosened(fact)
    elif statement.kind == "and":
        for part in statement.args:
            yield from comparisons_in(fact.hence(part))
    elif statement.kind == "all":
        j = wildcard(
            statement.free.union(*(guard.free for guard in fact.guards)), statement.bound[0].label.sort
        )
        body = substitute(statement.args[0], {statement.bound[0]: monomial(j)})
        yield from comparisons_in(fact.then(body, lambda own: own.kernel.specialise(own, j)))
    elif statement.kind == "or":
        for part in statement.args:
            yield from comparisons_in(supposing(fact, part))


def supposing(fact: Fact, part: Node) -> Fact:
    """One alternative of an 'or', if the others are false."""
    guards = [negation(each) for each in fact.statement.args if each is not part]
    found = fact.then(part, lambda own: follows(part, own, *map(own.kernel.assume, guards)))
    found.guards = tuple(dict.fromkeys((*fact.guards, *guards)))
    return found


def _loosened(fact: Fact) -> Iterator[Fact]:
    """What bounds |x| bounds x and -x, and what bounds a maximum bounds each of its terms."""
    if fact.statement.kind == "zero":
        return
    bounded = [(m.args[0], c) for m, c in fact.number.terms if c < 0 and len(m.args) == 1]
    bounded = [(atom, c) for atom, c in bounded if atom.kind in ("abs", "max")]
    if len(bounded) != 1:
        return
    ((atom, coefficient),) = bounded

    def with_term(term: Node) -> Node:
        change = algebra.scaled(coefficient, algebra.minus(term, monomial(atom)))
        return COMPARISONS[fact.statement.kind](algebra.plus(fact.number, change))

    if atom.kind == "abs":
        for sign in (1, -1):
            yield from comparisons_in(fact.hence(with_term(algebra.scaled(sign, atom.args[0]))))
    elif atom.args[2] is TRUE and atom.bound[0].label.sort:
        j = monomial(
            wildcard(fact.statement.free.union(*(g.free for g in fact.guards)), atom.bound[0].label.sort)
        )
        statement = with_term(term_of(atom, j))
        yield from comparisons_in(
            fact.then(statement, lambda own: follows(statement, own, own.kernel.largest(atom, j)))
        )


def term_of(largest: Node, at: Node | None = None) -> Node:
    """A maximum's term at this index, or where it is attained."""
    return substitute(largest.args[3], {largest.bound[0]: at or maximiser(largest)})
