"""The general search: from the goal backwards, gather bounds on whatever needs one.

Each product in the goal needs a lower or an upper bound. A fact that mentions some of its factors gives
one, once it is multiplied by the others and summed as they are. That bound has products of its own, and so
on, the cheapest first. Linear arithmetic then decides whether the bounds found add up to the goal.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from heapq import heappop, heappush
from itertools import count, islice, product
from typing import NamedTuple

from verify.proof.context import Context, is_counter, is_ground, is_scalar, without_discount
from verify.proof.facts import COMPARISONS, Fact, known, wildcards_in
from verify.proof.kernel.algebra import FALSE, nonnegative, polynomial, product_of, scaled, zero
from verify.proof.kernel.nodes import Node, Rational, Refused, below
from verify.proof.kernel.rules import Theorem
from verify.proof.kinds import attained, facts_about
from verify.proof.linear import Picker
from verify.proof.matching import Site, Values, sites_in, without
from verify.proof.prices import bulk, price_of, tables_in
from verify.proof.scenery import Scenery

_MOST_GUESSES = 6
_FUNCTIONS = ("abs", "sqrt", "exp", "log", "floor", "reciprocal", "power")


class Want(NamedTuple):
    """Direction 1 asks for a lower bound on the product, -1 for an upper bound, and 0 takes either."""

    product: Node
    direction: int


@dataclass(frozen=True)
class Lead:
    """A fact about some factors at a site. `rest` are the other factors there."""

    fact: Fact
    rest: tuple[Node, ...]
    site: Site
    want: Want
    values: Values = field(default_factory=dict)
    is_product: bool = False


class Search:
    def __init__(self, context: Context, goal: Node) -> None:
        self.context, self.goal = context, goal
        self.scenery, self.picker = Scenery(context, goal), Picker(context, goal)
        self.signs = self.scenery.signs
        self.facts: dict[Node, Fact] = {}
        self.wanted: set[Want] = set()
        self.bounds: dict[Want, list[Fact]] = {}
        self.weights: dict[Want, list[Fact]] = {}
        self.guessing: list[tuple[Lead, int, set[object]]] = []
        self.queue: list[tuple[int, int, Callable[[int], object]]] = []
        self.ticket = count()
        self.level, self.asked, self.rewrites = 0, -1, 0
        self.bulk = max([3, *(bulk(part) for part in below(goal) if part.kind == "product")])
        self.is_identity = goal.kind == "zero" and all(
            part.kind not in ("abs", "max") for part in below(goal)
        )
        self._want_all_of(goal, 0)
        if goal.kind in COMPARISONS:
            self._later(1, self._weigh, goal.args[0], 1)
        for statement, theorem in context.theorems.items():
            if theorem.hypotheses and is_ground(statement) and not is_scalar(statement):
                self.facts.setdefault(statement, known(theorem))

    def run(self, depth: int, most_facts: int) -> Theorem | None:
        """Search this far. It can be called again, to go further."""

        def has_room() -> bool:
            return len(self.facts) - self.rewrites < most_facts

        for level in range(self.level, depth + 1):
            self.level = level
            while self.queue and self.queue[0][0] <= level and has_room():
                cost, _, task = heappop(self.queue)
                with suppress(Refused):
                    task(cost)
                if not (self.queue and self.queue[0][0] <= level):
                    self._guess()
            is_last = level == depth or not self.queue or not has_room()
            if len(self.facts) > (self.asked if is_last else self.asked * 1.5 + 3):
                self.asked = len(self.facts)
                if found := self.picker.close(list(self.facts.values())):
                    return found
            if is_last:
                break
        return None

    def nearest(self, atoms: set[Node], most: int) -> list[Fact]:
        """The facts that speak of these atoms and of few others."""

        def strangers(fact: Fact) -> int:
            return len({atom for m in fact.number.args for atom in m.args if not is_scalar(atom)} - atoms)

        usable = [each for each in self.facts.values() if not any(x.has_failed for x in each.sources)]
        return sorted((each for each in usable if strangers(each) <= 1), key=strangers)[:most]

    def _later(self, cost: int, task: Callable[..., object], *arguments: object) -> None:
        entry: tuple[int, int, Callable[[int], object]] = cost, next(self.ticket), partial(task, *arguments)
        heappush(self.queue, entry)

    def _want(self, want: Want, cost: int) -> None:
        if want not in self.wanted and not all(map(is_counter, want.product.args)):
            self._later(cost, self._expand, want)

    def _want_all_of(self, statement: Node, cost: int, sign: int = 1) -> None:
        if statement.kind in COMPARISONS:
            for each, slope in self.picker.slopes(statement.args[0]).items():
                for direction in (1, -1) if statement.kind == "zero" else (sign if slope > 0 else -sign,):
                    self._want(Want(each, direction), cost)
        elif statement.kind in ("and", "or", "not"):
            for part in statement.args:
                self._want_all_of(part, cost, sign)

    def _expand(self, want: Want, cost: int) -> None:
        if want in self.wanted:
            return
        self.wanted.add(want)
        self.context.attempt.spend(1)
        self.scenery.notice(want.product, want.direction > 0)
        atoms, sites = want.product.args, sites_in(want.product.args, self.context.indices)
        for atom in dict.fromkeys(atom for site in sites for atom in site.atoms):
            self.context.attempt.consult(atom)
        if any(self._follow(lead, cost) for lead in self._powers(want)):
            self.rewrites += 1
            return
        leads = [
            (trigger, Lead(trigger.fact, rest, site, want, values))
            for site in sites
            for trigger, values, rest in self.scenery.index.matches(site.atoms)
        ]
        for trigger, lead in leads:
            # A row that sums to 1 is simply dropped, and what is left is looked at afresh.
            if trigger.is_rewrite and trigger.product.args[0].kind == "sum" and self._follow(lead, cost):
                self.rewrites += 1
                return
        for trigger, lead in leads:
            self._later(cost + price_of(trigger, lead.site, self.goal), self._follow, lead)
        for site in sites:
            self._by_kind(site, want, cost)
            self._later(cost + 2, self._multiply, self.scenery.products, site, want)
            if want.direction > 0:
                self._later(cost + 4, self._multiply, self.scenery.all_but_one_term, site, want)
        for atom in atoms:
            if atom.kind in _FUNCTIONS:
                self._want_all_of(zero(atom.args[0]), cost + (atom.kind != "abs"))
            elif atom.kind == "indicator":
                self._want_all_of(atom.args[0], cost + 1)
                self._want_all_of(atom.args[0], cost + 1, -1)
            elif atom.kind == "max" and not atom.bound[0].label.sort:
                in_range = attained(self.context.kernel, atom, in_range=True)
                self.facts.setdefault(in_range.guarded, in_range)
        may_help = want.direction > 0 or any(atom.kind in ("reciprocal", "log") for atom in atoms)
        if may_help and not self.is_identity and (sign := self.signs.of_product(atoms)):
            self._later(cost + 1, self._accept, sign, want)

    def _powers(self, want: Want) -> list[Lead]:
        """Beside a table, x^(k + 1) is always taken as x · x^k."""
        atoms, site = want.product.args, Site(want.product.args)
        powers = [atom for atom in atoms if atom.kind == "power" and not is_scalar(want.product)]
        offers = [(x, offer) for x in powers for offer in facts_about(self.context, x, (), is_inside=False)]
        return [Lead(offer.fact, without(atoms, x), site, want) for x, offer in offers]

    def _by_kind(self, site: Site, want: Want, cost: int) -> None:
        for atom in dict.fromkeys(site.atoms):
            beside = without(site.atoms, atom)
            for fact, price, using in facts_about(self.context, atom, beside, bool(site.layers)):
                lead = Lead(fact, without(beside, *using), site, want)
                # For a lower bound on a maximum, any other term serves as well as the largest.
                is_idle = atom.kind == "max" and self._direction_within(lead) > 0
                self._later(cost + price + 4 * is_idle, self._follow, lead)

    def _multiply(
        self, source: Callable[[Site], list[tuple[Fact, tuple[Node, ...]]]], site: Site, want: Want, cost: int
    ) -> None:
        for fact, rest in source(site):
            self._follow(Lead(fact, rest, site, want, is_product=True), cost)

    def _direction_within(self, lead: Lead) -> Rational:
        """Which way the matched factors must be bounded, or 0 if the others have no known sign."""
        slope: Rational = lead.want.direction
        for factors in (lead.rest, *(layer.beside for layer in lead.site.layers)):
            for atom in factors:
                if factors.count(atom) % 2:
                    slope *= sign.number.label[0] if slope and (sign := self.signs.of(atom)) else 0
        return slope

    def _follow(self, lead: Lead, cost: int) -> bool:
        """Turn a lead into a bound on the whole product, if it gives one in the right direction."""
        wanted, direction = lead.want
        try:
            fact = lead.fact.at(lead.values)
            if not lead.is_product and fact.statement.kind != "zero":
                matched, inner = (
                    product_of(without(lead.site.atoms, *lead.rest)),
                    self._direction_within(lead),
                )
                if not inner or inner * self.picker.slopes(fact.number).get(matched, 0) < 0:
                    return False
            if unknown := wildcards_in(fact.guarded):
                price = 1 + len(unknown) + (len(fact.number.args) > 3)
                self.guessing.append((replace(lead, fact=fact), cost + price, set()))
                return False
            self.context.attempt.spend(1)
            is_usable = FALSE not in fact.guards
            bound = (
                self.signs.wrapped(self.signs.times(fact, lead.rest), lead.site.layers) if is_usable else None
            )
        except Refused:
            return False
        if not (bound and bound.statement.kind in COMPARISONS and self.context.has_fixed(bound.guarded)):
            return False
        slope = self.picker.slopes(bound.number).get(wanted, 0)
        if direction and (not slope or (bound.statement.kind != "zero" and slope * direction < 0)):
            return False
        growth = max(map(bulk, bound.number.args)) - max(bulk(wanted), self.bulk)
        self._later(cost + max(growth, 0), self._accept, bound, lead.want)
        return True

    def _accept(self, fact: Fact, want: Want, cost: int) -> None:
        self.facts.setdefault(fact.guarded, fact)
        if fact.statement.kind != "zero" and want.direction:
            self.bounds.setdefault(want, []).append(fact)
            for weight in self.weights.get(want, ()):
                self._later(cost, self._accept, fact.times(weight), Want(want.product, 0))
        self._later(cost + 1, self._weigh, fact.number, -1)
        slopes = self.picker.slopes(fact.number)
        sign = 1 if fact.statement.kind != "zero" or slopes.get(want.product, 0) * want.direction > 0 else -1
        for other, slope in slopes.items():
            if other is not want.product:
                self._want(Want(other, -1 if sign * slope > 0 else 1), cost)
        for guard in fact.guards:
            if not is_scalar(guard):
                self._want_all_of(guard, cost + 1)

    def _weigh(self, x: Node, sign: int, cost: int) -> None:
        """Where a product has a coefficient such as H - h, its bounds are multiplied by the whole of that."""
        groups: dict[Node, list[tuple[Node, Rational]]] = {}
        for each, c in x.terms:
            groups.setdefault(tables_in(each), []).append((product_of(filter(is_scalar, each.args)), c))
        for wanted, terms in groups.items():
            is_mixed = len({without_discount(m) for m, _ in terms}) > 1 and len({c > 0 for _, c in terms}) > 1
            for direction in (1, -1) if wanted.args and is_mixed else ():
                weight, want = polynomial(terms), Want(wanted, direction * sign)
                statement = nonnegative(scaled(Fraction(direction, abs(weight.label[0])), weight))
                if any(each.statement is statement for each in self.weights.get(want, ())):
                    break
                if theorem := self.context.side(statement):
                    self.weights.setdefault(want, []).append(known(theorem))
                    self._want(want, cost)
                    for fact in self.bounds.get(want, ()):
                        self._later(cost, self._accept, fact.times(known(theorem)), Want(wanted, 0))
                    break

    def _guess(self) -> None:
        """Try the points that have been named, for indices that no match has fixed."""
        for lead, cost, tried in self.guessing:
            unknown = wildcards_in(lead.fact.guarded)
            choices = [self.scenery.points.get(j.label.sort, []) for j in unknown]
            for chosen in islice(product(*choices), _MOST_GUESSES):
                if chosen not in tried:
                    tried.add(chosen)
                    self._later(
                        cost, self._follow, replace(lead, values=dict(zip(unknown, chosen, strict=True)))
                    )
