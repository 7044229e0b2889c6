"""What one goal itself suggests: the points that it names, its maxima, and products of bounds."""

from itertools import product

from verify.proof.context import Context, Index, called, is_counter, is_scalar
from verify.proof.facts import Fact, comparisons_in, plainly, wildcards_in
from verify.proof.kernel.algebra import ONE, TRUE, absolute, at_most, equal, indicator, monomial, scaled
from verify.proof.kernel.binding import opened, sort_of
from verify.proof.kernel.nodes import Node, Sort, below
from verify.proof.kinds import largest
from verify.proof.library import generalised
from verify.proof.matching import Site, without
from verify.proof.prices import tables_in
from verify.proof.signs import Signs
from verify.proof.squares import A_SQUARE

_MOST_BOUNDS = 8
Products = list[tuple[Fact, tuple[Node, ...]]]


class Scenery:
    """`index` adds what is true of each maximum to the context's facts."""

    def __init__(self, context: Context, goal: Node) -> None:
        self.context, self.kernel = context, context.kernel
        self.index, self.differences = Index(context.index), Index()
        self.signs = Signs(context, self.index)
        self.points: dict[Sort, list[Node]] = {}
        self.noticed: set[Node] = set()
        self.shapes = {part.shape for part in below(goal)}
        products = [tables_in(part).args for part in below(goal) if part.kind == "product"]
        self.has_squares = any(len(set(atoms)) < len(atoms) for atoms in products)
        self.notice(goal)
        for part in below(goal):
            if part.kind == "entry":
                context.attempt.consult(part)
        for statement in (goal, *context.theorems):
            self._find_differences(statement)
        self.has_squares = False

    def notice(self, x: Node) -> None:
        if x in self.noticed:
            return
        self.noticed.add(x)
        if is_counter(x) and self.context.has_fixed(x) and (sort := sort_of(monomial(x))):
            self.points.setdefault(sort, []).append(monomial(x))
        if x.kind == "max":
            rule = largest(self.kernel, generalised(x, self.context.indices).args[0].args[0])
            self.index.add(rule)
            # If |x| ≤ M, then x² ≤ M².
            if self.has_squares and x.args[2] is TRUE and len(bounds := list(comparisons_in(rule))) == 3:
                self.index.add(bounds[1].times(bounds[2]))
        if x.kind not in ("call", "iterate", "argmax"):
            for arg in opened(x, self.context.indices)[1] if x.bound else x.args:
                self.notice(arg)

    def _find_differences(self, statement: Node) -> None:
        """The terms of each 1-norm, which Hölder's inequality pairs with a bound on another factor."""
        if is_scalar(statement):
            return
        sizes = [
            atom
            for part in below(statement)
            if part.kind == "sum"
            for atom in part.args[0].args
            if atom.kind == "abs"
        ]
        for size in map(generalised, sizes):
            for sign in (1, -1):
                side = scaled(sign, size.args[0].args[0].args[0])
                self.differences.add(plainly(self.kernel, at_most(side, size), reason="Hölder's inequality"))

    def products(self, site: Site) -> Products:
        """Products of two bounds: on the factors of a square, or on a difference and what it weighs."""
        found: Products = []
        for atom in dict.fromkeys(site.atoms):
            if site.atoms.count(atom) > 1 and atom.kind in ("entry", "sum"):
                bounds = self._bounds(atom)
                lower, upper = ([x for x in bounds if _slope(x, atom) * sign > 0] for sign in (1, -1))
                found += [
                    (low.times(high), without(site.atoms, atom, atom)) for low, high in product(lower, upper)
                ]
        for trigger, values, rest in self.differences.matches(site.atoms) if site.layers else ():
            size = trigger.fact.at(values)
            if trigger.product.args[0].kind == "abs" or wildcards_in(size.statement):
                continue
            summed = size.statement.free.intersection(site.indices)
            weights = [atom for atom in dict.fromkeys(rest) if not summed.isdisjoint(atom.free)]
            found += [
                (size.times(bound), without(rest, atom)) for atom in weights for bound in self._bounds(atom)
            ]
        return found

    def all_but_one_term(self, site: Site) -> Products:
        """A sum of nonnegative terms is at least any one of them."""
        if len(site.layers) != 1 or len(site.indices) != 1 or len(site.atoms) > 2:
            return []
        (j,), matches = site.indices, self.index.matches(site.atoms)
        terms = [
            (trigger.fact.at(values), rest)
            for trigger, values, rest in matches
            if trigger.fact.reason == A_SQUARE
        ]
        terms += [(sign, ()) for sign in [self.signs.of_product(site.atoms)] if sign]
        points, reason = self.points.get(j.label.sort, [])[:2], "a sum is at least each term"
        elsewhere = [
            plainly(self.kernel, at_most(indicator(equal(monomial(j), at)), ONE), reason=reason)
            for at in points
        ]
        return [(each.times(fact), rest) for fact, rest in terms for each in elsewhere]

    def _bounds(self, atom: Node) -> list[Fact]:
        def is_plain(fact: Fact) -> bool:
            has_other_words = any(called(x) and x is not atom for m in fact.number.args for x in m.args)
            return (
                fact.statement.kind in ("nonnegative", "positive")
                and not wildcards_in(fact.guarded)
                and all(map(is_scalar, fact.guards))
                and not (fact.sources and has_other_words)
            )

        found = list(
            filter(is_plain, (trigger.fact.at(values) for trigger, values, _ in self.index.matches((atom,))))
        )
        size = absolute(monomial(atom))
        if size.args[0].args[0].shape in self.shapes:
            found += [plainly(self.kernel, at_most(scaled(sign, monomial(atom)), size)) for sign in (1, -1)]
        return found[:_MOST_BOUNDS]


def _slope(fact: Fact, atom: Node) -> float:
    return float(sum(c for m, c in fact.number.terms if m.args == (atom,)))
