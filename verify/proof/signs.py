"""Quick answers to "is this nonnegative?", which the search asks of every factor that it multiplies by."""

from collections import Counter
from collections.abc import Sequence
from functools import partial, reduce

from verify.proof.context import Context, Index, is_scalar
from verify.proof.facts import Fact, known, plainly, term_of, wildcards_in
from verify.proof.kernel.algebra import (
    NEVER_NEGATIVE,
    TRUE,
    ZERO,
    at_most,
    constant_in,
    implies,
    minus,
    monomial,
    nonnegative,
    scaled,
)
from verify.proof.kernel.binding import between, ends, opened
from verify.proof.kernel.nodes import Node, Refused
from verify.proof.kernel.rules import maximiser
from verify.proof.matching import Layer


class Signs:
    """`index` has the context's facts and the library's."""

    def __init__(self, context: Context, index: Index) -> None:
        self.context, self.kernel, self.index = context, context.kernel, index
        self.plainly = partial(plainly, self.kernel)

    def times(self, fact: Fact, atoms: Sequence[Node]) -> Fact | None:
        """The fact, times the product of these atoms or times its negative: whichever keeps it true."""
        if fact.statement.kind == "zero":
            return fact.scaled(monomial(*atoms)) if atoms else fact
        for atom, count in Counter(atoms).items():
            if (sign := self.of(atom)) is None and count % 2:
                return None
            factors = [sign] * count if sign else [self.plainly(nonnegative(monomial(*[atom] * count)))]
            fact = reduce(Fact.times, factors, fact)
        return fact

    def wrapped(self, fact: Fact | None, layers: Sequence[Layer]) -> Fact | None:
        """The fact, carried out through sums and expectations."""
        ranges = [between(low, monomial(j), high) for layer in layers for j, low, high in layer.ranges]
        ranges = [each for each in ranges if each is not TRUE]
        for layer in layers:
            inner = {j for j, _, _ in layer.ranges}
            while fact and (
                guard := next(
                    (
                        g
                        for g in fact.guards
                        if g not in ranges and (g.free & inner if inner else g.is_random)
                    ),
                    None,
                )
            ):
                proof = self.guard(guard, ranges)
                fact = fact.without(guard, proof) if proof and guard not in proof.guards else None
            if fact is None:
                return None
            for each in layer.ranges:
                fact = fact.added_up(*each)
            fact = self.times(fact if inner else fact.averaged(), layer.beside)
        return fact

    def guard(self, statement: Node, ranges: list[Node]) -> Fact | None:
        if not is_scalar(statement):
            return self.at_least_zero(statement.args[0]) if statement.kind == "nonnegative" else None
        ranges = [each for each in ranges if not each.free.isdisjoint(statement.free)]
        whole = reduce(lambda then, each: implies(each, then), ranges, statement)
        if not (theorem := self.context.side(whole)):
            return None
        return known(theorem).hence(statement, *(self.plainly(each, each) for each in ranges))

    def of(self, atom: Node) -> Fact | None:
        """That the atom is at least 0, or else that it is at most 0."""
        signs = self.context.signs
        if atom not in signs:
            signs[atom] = None
            signs[atom] = self._sign(atom)
        return signs[atom]

    def at_least_zero(self, x: Node) -> Fact | None:
        goal = nonnegative(x)
        if found := self._stated(x):
            return found
        terms = []
        for product, coefficient in x.terms:
            term = self.of_product(product.args)
            if product.args and (term is None or term.number.label[0] * coefficient < 0):
                return None
            if not product.args and coefficient < 0:
                return None
            terms += [term] if term else []
        return terms[0].hence(goal, *terms[1:]) if terms else self.plainly(goal)

    def of_product(self, atoms: Sequence[Node]) -> Fact | None:
        for position, atom in enumerate(atoms):
            if first := self.of(atom):
                return self.times(first, [*atoms[:position], *atoms[position + 1 :]])
        is_square = atoms and all(count % 2 == 0 for count in Counter(atoms).values())
        return self.plainly(nonnegative(monomial(*atoms))) if is_square else None

    def _stated(self, x: Node) -> Fact | None:
        """A known fact that says x ≥ 0, or more."""
        for product in x.args:
            for atom in product.args:
                self.context.attempt.consult(atom)
            for trigger, values, _ in self.index.matches(product.args):
                if wildcards_in(trigger.fact.statement) != wildcards_in(*values):
                    continue
                try:
                    fact = trigger.fact.at(values)
                except Refused:
                    continue
                for sign in (1, -1) if fact.statement.kind == "zero" else (1,):
                    spare = constant_in(minus(x, scaled(sign, fact.number)))
                    if spare is not None and spare >= 0 and all(map(is_scalar, fact.guards)):
                        return fact.hence(nonnegative(x))
        return None

    def _sign(self, atom: Node) -> Fact | None:
        x = monomial(atom)
        if atom.kind in NEVER_NEGATIVE:
            return self.plainly(nonnegative(x))
        if found := self._stated(x):
            return found
        if is_scalar(atom):
            if atom.kind == "index" and not atom.label.sort:
                return self.plainly(nonnegative(x), nonnegative(x))
            for goal in (nonnegative(x), at_most(x, ZERO)):
                if theorem := self.context.side(goal):
                    return known(theorem)
            if atom.kind == "power" and (base := self.at_least_zero(atom.args[0])):
                guard = nonnegative(atom.args[1])
                if theorem := self.context.side(implies(guard, nonnegative(x))):
                    return known(theorem).hence(nonnegative(x), base, self.plainly(guard, guard))
            return None
        match atom.kind:
            case "mean":
                return self.wrapped(self.of_product(atom.args[0].args[0].args), [Layer((), ())])
            case "sum" | "range":
                indices, (*last, body) = opened(atom, self.context.indices | atom.free)
                ranges = tuple((j, *((ZERO, last[0]) if last else ends(j.label.sort))) for j in indices)
                return self.wrapped(self.of_product(body.args[0].args), [Layer(ranges, ())])
            case "reciprocal" if below := self.at_least_zero(atom.args[0]):
                return below.hence(nonnegative(x))
            case "max" if atom.args[2] is TRUE and atom.bound[0].label.sort:
                term = self.at_least_zero(term_of(atom))
                largest = Fact(at_most(term_of(atom), x), lambda: self.kernel.largest(atom, maximiser(atom)))
                return term and term.hence(nonnegative(x), largest)
        return None
