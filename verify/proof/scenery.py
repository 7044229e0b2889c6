"""What one goal itself suggests: the points that it names, its maxima, and products of bounds."""

from itertools import product

from verify.proof.context import Context, Index, called, is_counter, is_scalar
from verify.proof.facts import Fact, comparisons_in, plainly, wildcards_in
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    absolute,
    at_most,
    equal,
    indicator,
    minus,
    monomial,
    nonnegative,
    plus,
    scaled,
)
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
        self.noticed: set[tuple[Node, bool]] = set()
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

    def notice(self, x: Node, with_maxima: bool = True) -> None:
        """A maximum that only needs an upper bound is no use as a bound on its terms."""
        if (x, with_maxima) in self.noticed:
            return
        self.noticed.add((x, with_maxima))
        if is_counter(x) and self.context.has_fixed(x) and (sort := sort_of(monomial(x))):
            points = self.points.setdefault(sort, [])
            points += [monomial(x)] * (monomial(x) not in points)
        if x.kind == "max" and with_maxima:
            rule = largest(self.kernel, generalised(x, self.context.indices).args[0].args[0])
            self.index.add(rule)
            # If |x| ≤ M, then x² ≤ M².
            if self.has_squares and x.args[2] is TRUE and len(bounds := list(comparisons_in(rule))) == 3:
                self.index.add(bounds[1].times(bounds[2]))
        if x.kind not in ("call", "iterate", "argmax"):
            for arg in opened(x, self.context.indices)[1] if x.bound else x.args:
                self.notice(arg, with_maxima and x.kind != "max")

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
                found += [
                    (low.times(high), without(site.atoms, atom, atom)) for low, high in self._ranges(atom)
                ]
        for trigger, values, rest in self.differences.matches(site.atoms) if site.layers else ():
            size = trigger.fact.at(values)
            if trigger.product.args[0].kind == "abs" or wildcards_in(size.statement):
                continue
            summed = size.statement.free.intersection(site.indices)
            for atom in (each for each in dict.fromkeys(rest) if not summed.isdisjoint(each.free)):
                found += [(self._hoelder(size, *pair), without(rest, atom)) for pair in self._ranges(atom)]
        return found

    def _hoelder(self, size: Fact, low: Fact, high: Fact) -> Fact:
        """From |d| ≥ d and l ≤ g ≤ u, that d g ≤ |d| (u - l)/2 + d (u + l)/2."""
        bars = next(monomial(*m.args) for m in size.number.args if m.args and m.args[0].kind == "abs")
        other = plainly(self.kernel, nonnegative(minus(scaled(2, bars), size.number)))
        first, second = size.times(low), other.times(high)
        return first.hence(nonnegative(plus(first.number, second.number)), second)

    def _ranges(self, atom: Node) -> list[tuple[Fact, Fact]]:
        """Pairs of a lower and an upper bound. Those from one source come in the same order."""
        bounds = self._bounds(atom)
        lower, upper = ([x for x in bounds if _slope(x, atom) == sign] for sign in (1, -1))
        return list(zip(lower, upper, strict=True) if len(lower) == len(upper) else product(lower, upper))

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
