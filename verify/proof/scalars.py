"""Steps about numbers. z3 does the algebra, and is told what it needs of exp, log and powers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice

from theorems import axioms, lemmas
from theorems.claim import Claim
from verify.proof.context import Context, is_scalar
from verify.proof.factoring import factors_of
from verify.proof.facts import COMPARISONS
from verify.proof.kernel.algebra import (
    ONE,
    UNIT,
    ZERO,
    atom_in,
    constant_in,
    equal,
    exp,
    log,
    minus,
    number,
    plus,
    polynomial,
    positive,
    power,
    scaled,
    times,
)
from verify.proof.kernel.nodes import Node, Refused, is_integer
from verify.proof.kernel.rules import Theorem
from verify.proof.library import cite, cited, guarded

_TRANSCENDENTAL = ("exp", "log", "power")
_MOST_PAIRS, _FEW_FACTS = 10, 3
_COST_OF_A_QUESTION = 8


def outermost(x: Node) -> Iterator[Node]:
    """Its parts that stand under no sum, maximum or expectation."""
    yield x
    if not x.bound and x.kind not in ("entry", "mean", "holds", "drawn"):
        for arg in x.args:
            yield from outermost(arg)


def by_arithmetic(context: Context, goal: Node, facts: Sequence[Theorem]) -> Theorem | None:
    context.attempt.spend(_COST_OF_A_QUESTION)
    try:
        return context.kernel.arithmetic(goal, None, *facts)
    except Refused:
        return None


def with_numbers(context: Context, goal: Node, more: Sequence[Theorem] = ()) -> Theorem | None:
    facts = [*more, *context.about(goal, *(each.statement for each in more))]
    for part in outermost(goal):
        if (
            part.kind == "name"
            and part.label.name in ("mu", "sigma2")
            and context.kernel.claim.setting.name == "samples"
        ):
            with suppress(Refused):
                facts.append(cited(context, lemmas.SAMPLE_MOMENTS, {}).theorem)
            break
    if found := by_arithmetic(context, goal, facts):
        return found
    statements = [goal, *(each.statement for each in facts)]
    if not any(_is_special(part) for each in statements for part in outermost(each)):
        return None
    # With tables about, powers of γ are the general search's business.
    if (
        not is_scalar(goal)
        and not any(part.kind in ("exp", "log") for part in outermost(goal))
        and len(more) > _FEW_FACTS
    ):
        return None
    functions = _Functions(context, statements)
    for stage in (functions.order, functions.convexity):
        before = len(functions.theorems)
        stage()
        if len(functions.theorems) > before and (
            found := by_arithmetic(context, goal, [*facts, *functions.theorems])
        ):
            return found
    return None


def _is_special(x: Node) -> bool:
    return x.kind in _TRANSCENDENTAL or (x.kind == "entry" and x.args[0].kind == "constant")


class _Functions:
    """Gathers instances of the rules for the exponentials, logarithms and powers in some statements."""

    def __init__(self, context: Context, statements: list[Node]) -> None:
        self.context, self.statements = context, statements
        self.theorems: list[Theorem] = []
        self.exponents: list[Node] = []
        self.logged: list[Node] = []
        self.plain_logs: list[Node] = []
        self.written_logs: list[Node] = []
        self.seen: set[Node] = set()

    def _add(self, claim: Claim, **values: Node) -> None:
        with suppress(Refused):
            theorem = self._instance(claim, **values)
            self.theorems.append(theorem)

    def _instance(self, claim: Claim, **values: Node) -> Theorem:
        is_axiom = claim.name in axioms.AXIOMS
        theorem = (
            guarded(self.context, claim, **values).discharged()
            if is_axiom
            else cited(self.context, claim, values).theorem
        )
        return self.context.attempt.because(claim.words, theorem)

    def _is_positive(self, x: Node) -> Theorem | None:
        if is_scalar(x) and not any(_is_special(part) for part in outermost(x) if part.kind != "exp"):
            return by_arithmetic(self.context, positive(x), self.context.about(x))
        return self.context.side(positive(x))

    def order(self) -> None:
        for statement in self.statements:
            self._look_at(statement)
        written_logs = list(self.logged)
        for comparison in (
            part for each in self.statements for part in outermost(each) if part.kind in COMPARISONS
        ):
            self._take_logs(comparison.args[0])
        for x, y in islice(combinations([*self.exponents, ZERO], 2), _MOST_PAIRS):
            self._add(axioms.EXP_INCREASES, x=x, y=y)
        for x, y in combinations(self.exponents, 2):
            if (total := plus(x, y)) is ZERO or total in self.exponents:
                self._add(axioms.EXP_OF_SUM, x=x, y=y)
        unknown = [x for x in dict.fromkeys([*written_logs, *self.plain_logs]) if x.free]
        for x in unknown:
            self._add(lemmas.LOG_INCREASES, x=x, y=ONE)
        compared = dict.fromkeys([*combinations(written_logs, 2), *combinations(self.plain_logs, 2)])
        for x, y in islice((pair for pair in compared if pair[0].free or pair[1].free), _MOST_PAIRS):
            self._add(lemmas.LOG_INCREASES, x=x, y=y)
        self.written_logs = unknown

    def convexity(self) -> None:
        for x in self.written_logs[:4]:
            self._add(lemmas.LOG_CONCAVE, x=x)
        for x in [each for each in self.exponents if each.free][:3]:
            self._add(axioms.EXP_CONVEX, x=x)
            self._add(axioms.EXP_CONVEX, x=scaled(-1, x))
            self._add(axioms.EXP_OF_SUM, x=x, y=scaled(-1, x))

    def _look_at(self, x: Node) -> None:
        for atom in outermost(x):
            if atom in self.seen or not _is_special(atom):
                continue
            self.seen.add(atom)
            if not atom.free:
                with suppress(Refused):
                    self.theorems.append(
                        self.context.attempt.because("computation", self.context.kernel.enclose(atom))
                    )
            if atom.kind == "exp":
                self.exponents.append(atom.args[0])
            elif atom.kind == "log":
                self.logged.append(atom.args[0])
                self._expand(atom.args[0])
            elif atom.kind == "power":
                self._power(*atom.args)

    def _power(self, base: Node, exponent: Node) -> None:
        if is_integer(exponent) and exponent.free:
            with suppress(Refused):
                if any(x is lemmas.POWER_RANGE for x in self.context.attempt.lemmas):
                    self.theorems.append(
                        cite(self.context, lemmas.POWER_RANGE, {"x": base, "k": exponent}, insisting=False)
                    )
            self._add(axioms.NEXT_POWER, x=base, k=minus(exponent, ONE))
            self._add(axioms.NEXT_POWER, x=base, k=exponent)
            if dict(exponent.terms).get(UNIT, 0) > 1:
                self._look_at(power(base, minus(exponent, ONE)))
            has_others = any(
                part.kind in ("exp", "log") for each in self.statements for part in outermost(each)
            )
            if (
                not has_others
                and len(
                    {part for each in self.statements for part in outermost(each) if part.kind == "power"}
                )
                < 2
            ):
                return
        self._add(axioms.REAL_POWER, x=base, y=exponent)
        self._look_at(exp(times(exponent, log(base))))

    def _take_logs(self, difference: Node) -> None:
        """To compare an exponential with something, compare their logarithms."""
        special = [
            (m, c) for m, c in difference.terms if any(atom.kind in ("exp", "power") for atom in m.args)
        ]
        if not special or len(special) > 2 or (len(special) == 2 and len(difference.args) > 2):
            return
        product, coefficient = special[0]
        first = polynomial([(product, max(coefficient, -coefficient))])
        second = minus(first, scaled(1 if coefficient > 0 else -1, difference))
        if (
            len(product.args) == 1
            and len(special) == 2
            and len(special[1][0].args) == 1
            and abs(special[1][1]) == abs(coefficient)
        ):
            return
        if second is not ZERO:
            self._add(lemmas.LOG_INCREASES, x=first, y=second)
            self._expand(first)
            self._expand(second)

    def _expand(self, z: Node) -> None:
        """Write log z as a combination of the logarithms of z's factors."""
        atom = atom_in(log(z))
        if z in self.seen or not atom or atom.args != (z,):
            return
        self.seen.add(z)
        factors = self._oriented(z)
        if factors is None or factors == [(z, ONE)]:
            self.plain_logs.append(z)
            if not z.free:
                with suppress(Refused):
                    self.theorems.append(self.context.kernel.enclose(log(z).args[0].args[0]))
            return
        instances, left, total = [], z, ZERO
        with suppress(Refused):
            for position, (base, exponent) in enumerate(factors):
                rest = times(*(power(*each) for each in factors[position + 1 :]))
                instances.append(self._instance(lemmas.LOG_OF_PRODUCT, z=left, x=base, c=exponent, y=rest))
                left, total = rest, plus(total, times(exponent, log(base)))
            signs = [sign for base, _ in factors if (sign := self._is_positive(base))]
            powers = [
                guarded(self.context, axioms.REAL_POWER, x=b, y=e).discharged()
                for b, e in factors
                if (atom := atom_in(power(b, e))) and atom.kind == "power"
            ]
            if found := by_arithmetic(self.context, equal(log(z), total), [*instances, *signs, *powers]):
                self.theorems += [self.context.attempt.because(lemmas.LOG_OF_PRODUCT.words, found), *signs]
                for base, _ in factors:
                    self._expand(base)
                return
        self.plain_logs.append(z)

    def _oriented(self, z: Node) -> list[tuple[Node, Node]] | None:
        """z as a product of powers of positive numbers."""
        found, sign = [], 1
        for base, count in factors_of(z):
            atom, exponent = atom_in(base), number(count)
            if constant_in(base) == -1:
                sign = -sign
            elif atom and atom.kind == "sqrt":
                found.append((atom.args[0], scaled(Fraction(1, 2), exponent)))
            elif atom and atom.kind == "power" and count == 1:
                found.append((atom.args[0], atom.args[1]))
            elif not base.free or base is z or self._is_positive(base):
                found.append((base, exponent))
            elif self._is_positive(scaled(-1, base)):
                found.append((scaled(-1, base), exponent))
                sign *= -1 if count % 2 else 1
            else:
                return None
        return found if sign > 0 else None
