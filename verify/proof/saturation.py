"""The general search: from the goal backwards, gather bounds on whatever needs one.

Each product in the goal needs a lower or an upper bound. A fact that mentions some of its factors gives
one, once it is multiplied by the others and summed as they are. That bound has products of its own, and so
on, the cheapest first. Linear arithmetic then decides whether the bounds found add up to the goal.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from heapq import heappop, heappush
from itertools import count, islice, product

from verify.proof.context import Context, Index, Trigger, called, is_counter, is_ground, is_scalar, without_discount
from verify.proof.facts import COMPARISONS, Fact, comparisons_in, known, term_of, wildcard, wildcards_in
from verify.proof.kernel.algebra import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    absolute,
    at_most,
    both,
    constant_in,
    equal,
    indicator,
    minus,
    monomial,
    negation,
    nonnegative,
    plus,
    polynomial,
    product_of,
    scaled,
    times,
    zero,
)
from verify.proof.kernel.binding import between, opened, sort_of, substitute, sum_between
from verify.proof.kernel.nodes import Node, Rational, Refused, Sort, below
from verify.proof.kernel.rules import Theorem, maximiser, unrolled
from verify.proof.library import generalised
from verify.proof.linear import Picker
from verify.proof.matching import Site, Values, sites_in, without
from verify.proof.signs import Signs

_MOST_GUESSES = 6
Candidate = tuple[Fact, tuple[Node, ...], int]


class Search:
    def __init__(self, context: Context, goal: Node) -> None:
        self.context, self.kernel, self.goal = context, context.kernel, goal
        self.index, self.sizes_of_differences = Index(context.index), Index()
        self.signs, self.picker = Signs(context, self.index), Picker(context, goal)
        self.facts: dict[Node, Fact] = {}
        self.wanted: set[tuple[Node, int]] = set()
        self.queue: list[tuple[int, int, Callable[[int], object]]] = []
        self.bounds: dict[tuple[Node, int], list[Fact]] = {}
        self.weights: dict[tuple[Node, int], list[Fact]] = {}
        self.rewrites = 0
        self.ticket = count()
        self.noticed: set[Node] = set()
        self.points: dict[Sort, list[Node]] = {}
        self.guessing: list[tuple[Fact, tuple[Node, ...], Site, Node, int, int, set[object]]] = []
        self.bulk = max([3, *(_bulk(part) for part in below(goal) if part.kind == "product")])
        self.has_squares = any(part.kind == "product" and len(set(part.args)) < len(part.args) for part in map(_tables, below(goal)))
        self.level, self.asked = 0, -1
        self._notice(goal, is_written=True)
        self._want_all_of(goal, 0)
        if goal.kind in COMPARISONS:
            self._later(1, self._weigh, goal.args[0], 1)
        for statement, theorem in context.theorems.items():
            if not is_scalar(statement):
                self._notice(statement, is_written=True, only_sizes=True)
                if theorem.hypotheses and is_ground(statement):
                    self.facts.setdefault(statement, known(theorem))

    def run(self, depth: int, most_facts: int) -> Theorem | None:
        """Search this far. It can be called again, to go further."""
        for level in range(self.level, depth + 1):
            self.level = level
            while self.queue and self.queue[0][0] <= level and len(self.facts) - self.rewrites < most_facts:
                cost, _, task = heappop(self.queue)
                task(cost)
                if not (self.queue and self.queue[0][0] <= level):
                    self._guess()
            is_last = level == depth or not self.queue or len(self.facts) - self.rewrites >= most_facts
            if len(self.facts) > (self.asked if is_last else self.asked * 1.5 + 3):
                self.asked = len(self.facts)
                if found := self.picker.close(list(self.facts.values())):
                    return found
            if is_last:
                break
        return None

    def nearest(self, atoms: set[Node], most: int) -> list[Fact]:
        """The facts that speak of these atoms and of few others."""
        usable = [each for each in self.facts.values() if not any(x.has_failed for x in each.sources)]

        def strangers(fact: Fact) -> int:
            return len({atom for m in fact.number.args for atom in m.args if not is_scalar(atom)} - atoms)

        return sorted((each for each in usable if strangers(each) <= 1), key=strangers)[:most]

    def _later(self, cost: int, task: Callable[..., object], *arguments: object) -> None:
        heappush(self.queue, (cost, next(self.ticket), partial(task, *arguments)))

    def _want(self, wanted: Node, direction: int, cost: int) -> None:
        """Direction 1 asks for a lower bound, and -1 for an upper bound."""
        if wanted.args and (wanted, direction) not in self.wanted and not all(map(is_counter, wanted.args)):
            self._later(cost, self._expand, wanted, direction)

    def _want_all_of(self, statement: Node, cost: int, sign: int = 1) -> None:
        if statement.kind in COMPARISONS:
            for wanted, slope in self.picker.slopes(statement.args[0]).items():
                for direction in (1, -1) if statement.kind == "zero" else (sign if slope > 0 else -sign,):
                    self._want(wanted, direction, cost)
        elif statement.kind in ("and", "or", "not"):
            for part in statement.args:
                self._want_all_of(part, cost, sign)

    def _notice(self, x: Node, is_written: bool = False, only_sizes: bool = False) -> None:
        """File what is true of each maximum and absolute value, and note the points that are named."""
        if x in self.noticed and not is_written:
            return
        if not only_sizes:
            self.noticed.add(x)
        is_closed = all(j.kind != "index" or j in self.context.indices for j in x.free)
        if is_counter(x) and is_closed and not only_sizes and (sort := sort_of(monomial(x))):
            if monomial(x) not in (points := self.points.setdefault(sort, [])):
                points.append(monomial(x))
        if x.kind == "max" and not only_sizes:
            self.index.add(self._largest(generalised(x, self.context.indices).args[0].args[0]))
        if x.kind == "max" and is_written and not only_sizes and self.has_squares and x.args[2] is TRUE:
            self._file_squared(x)
        if x.kind == "entry" and is_written and not only_sizes:
            self.context.attempt.consult(x)
        if x.kind == "sum" and is_written:
            for atom in opened(x, self.context.indices)[1][0].args[0].args:
                if atom.kind == "abs":
                    size = generalised(atom, self.context.indices)
                    inside = size.args[0].args[0].args[0]
                    for sign in (1, -1):
                        fact = self.signs.plainly(at_most(scaled(sign, inside), size), reason="Hölder's inequality")
                        self.sizes_of_differences.add(fact)
        if x.kind not in ("call", "iterate", "argmax"):
            for arg in opened(x, self.context.indices)[1] if x.bound else x.args:
                self._notice(arg, is_written, only_sizes)

    def _file_squared(self, largest: Node) -> None:
        """If |x| ≤ M, then x² ≤ M²."""
        bounds = list(comparisons_in(self._largest(generalised(largest, self.context.indices).args[0].args[0])))
        if len(bounds) == 3:
            self.index.add(bounds[1].times(bounds[2]))

    def _largest(self, atom: Node) -> Fact:
        j = monomial(wildcard(atom.free, atom.bound[0].label.sort))
        low, high, where, _ = (substitute(arg, {atom.bound[0]: j}) for arg in atom.args)
        guard, statement = both(between(low, j, high), where), at_most(term_of(atom, j), monomial(atom))
        rule = Fact(TRUE, lambda: self.kernel.largest(atom, j), reason="a maximum is at least each term")
        return rule.hence(statement, *([] if guard is TRUE else [self.signs.plainly(guard, guard)]))

    def _expand(self, wanted: Node, direction: int, cost: int) -> None:
        if (wanted, direction) in self.wanted:
            return
        self.wanted.add((wanted, direction))
        self.context.attempt.spend(1)
        self._notice(wanted)
        sites = sites_in(wanted.args, self.context.indices)
        for atom in dict.fromkeys(atom for site in sites for atom in site.atoms):
            self.context.attempt.consult(atom)
        matched = [(site, *match) for site in sites for match in self.index.matches(site.atoms)]
        for site, trigger, values, rest in matched:
            # A row that sums to 1 is simply dropped, and the rest is looked at afresh.
            if trigger.is_rewrite and trigger.product.args[0].kind == "sum" and self._offer(trigger.fact, values, rest, site, wanted, direction, cost):
                self.rewrites += 1
                return
        for site, trigger, values, rest in matched:
            self._later(cost + _price(trigger, site, self.goal), self._offer, trigger.fact, values, rest, site, wanted, direction)
        for site in sites:
            if direction > 0 and len(site.layers) == 1 and len(site.indices) == 1 and site.indices[0].label.sort:
                self._later(cost + 4, self._offer_one_term, site, wanted)
            for fact, rest, price in self._by_kind(site, direction):
                self._later(cost + price, self._offer, fact, {}, rest, site, wanted, direction)
            self._later(cost + 2, self._offer_products, site, wanted)
        for atom in wanted.args:
            if atom.kind in ("abs", "sqrt", "exp", "log", "floor", "reciprocal", "power"):
                self._want_all_of(zero(atom.args[0]), cost + (0 if atom.kind == "abs" else 1))
            elif atom.kind == "indicator":
                self._want_all_of(both(atom.args[0]), cost + 1)
                self._want_all_of(both(atom.args[0]), cost + 1, -1)
        if direction > 0 or any(atom.kind in ("reciprocal", "log") for atom in wanted.args):
            if sign := self.signs.of_product(wanted.args):
                self._later(cost + 1, self._accept, sign, wanted, direction)

    def _offer_products(self, site: Site, wanted: Node, cost: int) -> None:
        for fact, rest in self._products(site):
            self._offer(fact, {}, rest, site, wanted, 0, cost)

    def _offer_one_term(self, site: Site, wanted: Node, cost: int) -> None:
        """A sum of nonnegative terms is at least any one of them."""
        (j,) = site.indices
        if any(atom.kind == "sum" for atom in site.atoms) or len(site.atoms) > 2:
            return
        matched = [(trigger.fact.at(values), rest) for trigger, values, rest in self.index.matches(site.atoms)]
        terms = [pair for pair in matched if pair[0].reason == "a square is nonnegative" and not wildcards_in(pair[0].statement)]
        terms += [(sign, ()) for sign in [self.signs.of_product(site.atoms)] if sign]
        for (fact, rest), point in product(terms, self.points.get(j.label.sort, [])[:2]):
            elsewhere = self.signs.plainly(at_most(indicator(equal(monomial(j), point)), ONE), reason="a sum is at least each term")
            self._offer(elsewhere.times(fact), {}, rest, site, wanted, 0, cost)

    def _points_away(self, fact: Fact, rest: tuple[Node, ...], site: Site, direction: int) -> bool:
        """Whether it is plain, before any multiplying, that the fact bounds the wrong side or cannot be scaled."""
        if fact.statement.kind == "zero" or not direction:
            return False
        inner = self._direction_within(rest, site, direction)
        return not inner or inner * self.picker.slopes(fact.number).get(product_of(without(site.atoms, *rest)), 0) < 0

    def _direction_within(self, rest: tuple[Node, ...], site: Site, direction: int) -> Rational:
        """Which way the matched factors must be bounded, or 0 if the others have no known sign."""
        slope: Rational = direction
        for factors in (rest, *(layer.beside for layer in site.layers)):
            for atom in factors:
                if factors.count(atom) % 2:
                    if not (sign := self.signs.of(atom)):
                        return 0
                    slope *= sign.number.label[0]
        return slope

    def _offer(
        self, fact: Fact, values: Values, rest: tuple[Node, ...], site: Site, wanted: Node, direction: int, cost: int
    ) -> bool:
        try:
            fact = fact.at(values)
            if self._points_away(fact, rest, site, direction):
                return False
            if wildcards_in(fact.guarded):
                self.guessing.append((fact, rest, site, wanted, direction, cost + len(wildcards_in(fact.guarded)) + (len(fact.number.args) > 3), set()))
                return False
            self.context.attempt.spend(1)
            if FALSE in fact.guards or not (bound := self.signs.wrapped(self.signs.times(fact, rest), site.layers)):
                return False
        except Refused:
            return False
        if bound.statement.kind not in COMPARISONS or any(
            j.kind == "index" and j not in self.context.indices for j in bound.guarded.free
        ):
            return False
        slope = self.picker.slopes(bound.number).get(wanted, 0)
        if direction and (not slope or (bound.statement.kind != "zero" and slope * direction < 0)):
            return False
        growth = max(map(_bulk, bound.number.args)) - max(_bulk(wanted), self.bulk)
        self._later(cost + max(growth, 0), self._accept, bound, wanted, direction)
        return True

    def _accept(self, fact: Fact, wanted: Node, direction: int, cost: int) -> None:
        self.facts.setdefault(fact.guarded, fact)
        if fact.statement.kind != "zero" and direction:
            self.bounds.setdefault((wanted, direction), []).append(fact)
            for weight in self.weights.get((wanted, direction), ()):
                self._later(cost, self._accept, fact.times(weight), wanted, 0)
        self._later(cost + 1, self._weigh, fact.number, -1)
        slopes = self.picker.slopes(fact.number)
        sign = 1 if fact.statement.kind != "zero" or slopes.get(wanted, 0) * direction > 0 else -1
        for other, slope in slopes.items():
            if other is not wanted:
                self._want(other, -1 if sign * slope > 0 else 1, cost)
        for guard in fact.guards:
            if not is_scalar(guard):
                self._want_all_of(guard, cost + 1)

    def _weigh(self, x: Node, sign: int, cost: int) -> None:
        """Where a product has a coefficient such as H - h, its bounds are multiplied by the whole of that."""
        groups: dict[Node, list[tuple[Node, Rational]]] = {}
        for each, c in x.terms:
            groups.setdefault(_tables(each), []).append((product_of(filter(is_scalar, each.args)), c))
        for wanted, terms in groups.items():
            if not wanted.args or len({without_discount(m) for m, _ in terms}) < 2 or len({c > 0 for _, c in terms}) < 2:
                continue
            weight = polynomial(terms)
            weight = scaled(Fraction(1, abs(weight.label[0])), weight)
            for direction in (1, -1):
                statement = nonnegative(scaled(direction, weight))
                key = wanted, direction * sign
                if any(each.statement is statement for each in self.weights.get(key, ())):
                    break
                if theorem := self.context.side(statement):
                    self.weights.setdefault(key, []).append(known(theorem))
                    self._want(*key, cost)
                    for fact in self.bounds.get(key, ()):
                        self._later(cost, self._accept, fact.times(known(theorem)), wanted, 0)
                    break

    def _guess(self) -> None:
        """Try the points that have been named, for indices that no match has fixed."""
        for fact, rest, site, wanted, direction, cost, tried in list(self.guessing):
            unknown = wildcards_in(fact.guarded)
            choices = [self.points.get(j.label.sort, []) for j in unknown]
            for chosen in islice(product(*choices), _MOST_GUESSES):
                if chosen not in tried:
                    tried.add(chosen)
                    values = dict(zip(unknown, chosen, strict=True))
                    self._later(cost, self._offer, fact, values, rest, site, wanted, direction)

    def _by_kind(self, site: Site, direction: int) -> Iterator[Candidate]:
        """What is true of a factor because of what it is."""
        plainly, kernel = self.signs.plainly, self.kernel
        for position, atom in enumerate(site.atoms):
            if atom in site.atoms[:position]:
                continue
            rest, x = site.atoms[:position] + site.atoms[position + 1 :], monomial(atom)
            inside = atom.args[0] if atom.args else x
            if atom.kind == "max":
                # For a lower bound, any other term serves as well as the largest.
                price = 1 if self._direction_within(rest, site, direction) <= 0 else 5
                yield from ((fact, rest, price) for fact in self._attained(atom))
            elif atom.kind == "abs" and (rest or site.layers):
                for sign in (1, -1):
                    side = scaled(sign, inside)
                    yield plainly(at_most(side, x), reason="triangle inequality"), rest, 1
                    yield plainly(at_most(x, side), nonnegative(side)), rest, 1
                if atom in rest:
                    yield plainly(equal(times(x, x), times(inside, inside))), without(rest, atom), 1
            elif atom.kind == "sqrt" and atom in rest:
                yield plainly(equal(times(x, x), inside), nonnegative(inside)), without(rest, atom), 0
            elif atom.kind == "reciprocal" and (rest or site.layers) and not (is_scalar(atom) and not site.layers):
                for part in inside.args:
                    if part.args and all(each in rest for each in part.args):
                        fact = plainly(equal(times(x, inside), ONE), negation(zero(inside)))
                        yield fact, without(rest, *part.args), 1
            elif atom.kind == "indicator" and (rest or site.layers):
                yield plainly(at_most(x, ONE)), rest, 1
                for part in inside.args[:1] if inside.kind in COMPARISONS else ():
                    yield plainly(COMPARISONS["zero" if inside.kind == "zero" else "nonnegative"](times(x, part))), rest, 3
            elif atom.kind == "entry" and inside.kind == "iterate":
                steps, rule = inside.args[2], Fact(TRUE, lambda atom=atom: kernel.recursion(atom), reason="the recursion")  # type: ignore[misc]
                for guard, value in zip((zero(steps), at_most(ONE, steps)), unrolled(atom), strict=True):
                    yield rule.hence(equal(x, value), plainly(guard, guard)), rest, 2 + 2 * bool(site.layers)
            elif atom.kind == "range":
                yield from ((fact, rest, 2) for fact in self._peeled(atom))
            elif atom.kind == "power" and (fact := self.signs.one_factor_of(atom)):
                yield fact, rest, 2

    def _attained(self, atom: Node) -> Iterator[Fact]:
        low, high, where, _ = atom.args
        statement, at = equal(term_of(atom), monomial(atom)), maximiser(atom)
        if where is TRUE:
            start = at if atom.bound[0].label.sort else low
            rule = Fact(TRUE, lambda: self.kernel.attained(atom, start), reason="a maximum is attained")
            guard = between(low, start, high)
            yield rule.hence(statement, *([] if guard is TRUE else [self.signs.plainly(guard, guard)]))
            if guard is not TRUE:
                inside = rule.hence(between(low, at, high), self.signs.plainly(guard, guard))
                if not at.free.difference(self.context.indices).intersection(j for j in at.free if j.kind == "index"):
                    self.facts.setdefault(inside.guarded, inside)

    def _peeled(self, atom: Node) -> Iterator[Fact]:
        (j,), (last, body) = opened(atom, self.context.indices | atom.free)
        guard = nonnegative(last)
        for middle in (minus(last, ONE), ZERO):
            parts = plus(sum_between(j, ZERO, middle, body), sum_between(j, plus(middle, ONE), last, body))
            rule = Fact(TRUE, lambda at=middle: self.kernel.split(j, ZERO, at, last, body), reason="splitting off a term")  # type: ignore[misc]
            yield rule.hence(equal(monomial(atom), parts), self.signs.plainly(guard, guard))

    def _products(self, site: Site) -> Iterator[tuple[Fact, tuple[Node, ...]]]:
        """Products of two bounds: on the two factors of a square, or on a difference and on what it weighs."""
        for atom in dict.fromkeys(site.atoms):
            if site.atoms.count(atom) > 1 and atom.kind in ("entry", "sum"):
                bounds = self._bounds(atom)
                for low, high in product(*([x for x in bounds if _slope(x, atom) * sign > 0] for sign in (1, -1))):
                    yield low.times(high), without(site.atoms, atom, atom)
        for trigger, values, rest in self.sizes_of_differences.matches(site.atoms) if site.layers else ():
            size = trigger.fact.at(values)
            if trigger.product.args[0].kind == "abs" or wildcards_in(size.statement):
                continue
            for atom in dict.fromkeys(rest):
                if any(j in trigger.fact.at(values).statement.free and j in atom.free for j in site.indices[:]):
                    for bound in self._bounds(atom):
                        yield size.times(bound), without(rest, atom)

    def _bounds(self, atom: Node) -> list[Fact]:
        found = [trigger.fact.at(values) for trigger, values, _ in self.index.matches((atom,))]
        found = [each for each in found if each.statement.kind in ("nonnegative", "positive")]
        found = [each for each in found if not wildcards_in(each.guarded) and all(map(is_scalar, each.guards))]
        found = [each for each in found if not any(called(x) and x is not atom for m in each.number.args for x in m.args) or not each.sources]
        size = absolute(monomial(atom))
        if any(part.shape == size.args[0].args[0].shape for part in below(self.goal)):
            found += [self.signs.plainly(at_most(scaled(sign, monomial(atom)), size)) for sign in (1, -1)]
        return found[:8]


@lru_cache(maxsize=1 << 14)
def _bulk(x: Node) -> int:
    """How many entries it multiplies together."""
    if x.kind in ("sum", "mean", "range"):
        return _bulk(x.args[-1])
    if x.kind == "polynomial":
        return max(map(_bulk, x.args), default=0)
    return sum(map(_bulk, x.args)) if x.kind == "product" else int(not is_scalar(x))


def _tables(x: Node) -> Node:
    return product_of(atom for atom in x.args if not is_scalar(atom)) if x.kind == "product" else x


def _slope(fact: Fact, atom: Node) -> float:
    return float(sum(c for m, c in fact.number.terms if m.args == (atom,)))


def _price(trigger: Trigger, site: Site, goal: Node) -> int:
    """Unfolding can go on for ever, so it is dear, and dearer inside a sum."""
    if trigger.fact.statement.kind != "zero" or len(trigger.fact.number.args) < 2:
        is_beside_the_point = any(name.label.name == "R_max" for name in trigger.fact.number.free - goal.free)
        return 1 + 6 * is_beside_the_point
    word = called(trigger.product.args[0])
    if word == "value":
        # An optimal value is better unfolded into a maximum than into an average.
        is_roundabout = any(called(part) == "optimal_policy" for m in trigger.fact.number.args if m.args[0].kind == "sum" for part in m.args[0].args[0].args)
        return 1 + 4 * bool(site.layers) + 2 * is_roundabout
    return 1 + 2 * bool(site.layers)
