"""Picking the few facts that matter out of many.

With a number in the place of each parameter (γ, and whatever divides), the facts are linear, and z3
finds at once which of them contradict the denial of the goal. The kernel then gets those alone, and has
to confirm the step for every value of the parameters.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from verify.proof.context import Context, is_discount, is_scalar, without_discount
from verify.proof.facts import Fact
from verify.proof.kernel.algebra import constant_in, monomial, negation, number, product_of
from verify.proof.kernel.binding import substitute
from verify.proof.kernel.nodes import Node, Rational, Refused, is_integer
from verify.proof.kernel.rules import Theorem
from verify.proof.kernel.solver import Script, Solver, numeral

Sample = dict[Node, Node]
_RETRIES = 3
_COST_OF_A_QUESTION = 8


def _is_rational_function(atom: Node) -> bool:
    if atom.kind in ("reciprocal", "abs", "polynomial", "product"):
        return all(map(_is_rational_function, atom.args))
    return atom.kind == "name" and not atom.is_random and not atom.label.sort


@lru_cache(maxsize=1 << 14)
def parameters_in(x: Node) -> frozenset[Node]:
    if x.kind in ("name", "reciprocal") and (is_discount(x) or (x.args and _is_rational_function(x))):
        return x.free
    if x.bound or x.kind in ("entry", "mean", "holds", "drawn"):
        return frozenset()
    return frozenset().union(*map(parameters_in, x.args))


class Picker:
    """Holds the sample of the parameters for one goal."""

    def __init__(self, context: Context, goal: Node) -> None:
        self.context, self.goal = context, goal
        self.sample: Sample = {}
        self._values: dict[Node, Rational | None] = {}
        self.notice(goal)

    def notice(self, statement: Node) -> None:
        if new := parameters_in(statement).difference(self.sample):
            names = sorted([*self.sample, *new], key=lambda name: name.label.name)
            usual = [
                Fraction(7 + 4 * i) if is_integer(x) else Fraction(7, 11 + 2 * i) for i, x in enumerate(names)
            ]
            constraints = [each.statement for each in self.context.about(*names)]
            self.sample = dict(zip(names, map(number, usual), strict=True))
            if any(substitute(each, self.sample).kind == "or" and each.kind != "or" for each in constraints):
                self.sample = _model(self.context.kernel.solver, constraints, names) or self.sample
            self._values = {}

    def value(self, atom: Node) -> Rational | None:
        if atom not in self._values:
            is_fixed = _is_rational_function(atom) and atom.free <= self.sample.keys()
            self._values[atom] = constant_in(substitute(monomial(atom), self.sample)) if is_fixed else None
        return self._values[atom]

    def slopes(self, x: Node) -> dict[Node, Rational]:
        """Each product's coefficient, with the discount counted in."""
        found: dict[Node, Rational] = {}
        for product, coefficient in x.terms:
            rest = without_discount(product)
            if rest is not product:
                self.notice(product)
                for atom in product.args:
                    coefficient *= 1 if atom in rest.args else self.value(atom) or 0
            found[rest] = found.get(rest, 0) + coefficient
        return found

    def close(self, facts: Sequence[Fact]) -> Theorem | None:
        chosen: list[Fact] = []
        for fact in facts:
            self.notice(fact.guarded)
        first = self.sample
        try:
            for _ in range(_RETRIES + len(facts) // 8):
                usable = [
                    each for each in facts if not (each.has_failed or any(x.has_failed for x in each.sources))
                ]
                if (core := self._core(usable)) is None:
                    return None
                if not all([self._is_derivable(each) for each in core]):  # noqa: C419 (each is to be tried)
                    continue
                if chosen and set(core) <= set(chosen):
                    return None
                chosen += [each for each in core if each not in chosen]
                if found := self._confirmed(chosen):
                    return found
            return None
        finally:
            self.sample, self._values = first, {}

    def _is_derivable(self, fact: Fact) -> bool:
        for each in (*fact.sources, fact):
            try:
                each.theorem  # noqa: B018 (asking for it is the test)
            except Refused:
                each.has_failed = fact.has_failed = True
                return False
        return True

    def _confirmed(self, facts: list[Fact]) -> Theorem | None:
        attempt = self.context.attempt
        theorems = [attempt.because(each.reason, each.discharged()) for each in facts]
        theorems += self.context.about(self.goal, *(each.guarded for each in facts))
        statements = [negation(self.goal), *(each.statement for each in theorems)]
        multiplying = frozenset(
            atom for each in statements for atom in _atoms(each) if self.value(atom) is not None
        )
        attempt.spend(_COST_OF_A_QUESTION)
        try:
            return attempt.kernel.arithmetic(self.goal, multiplying, *theorems)
        except Refused:
            self.sample = (
                _model(self.context.kernel.solver, statements, list(self.sample), multiplying) or self.sample
            )
            self._values = {}
            return None

    def _core(self, facts: Sequence[Fact]) -> list[Fact] | None:
        self.context.attempt.spend(_COST_OF_A_QUESTION + len(facts) // 8)
        script = _Linear(self)
        script.state(negation(self.goal))
        for each in self.context.about(self.goal, *(each.guarded for each in facts)):
            script.state(each.statement)
        for position, fact in enumerate(facts):
            script.lines.append(f"(assert (! {script.statement(fact.guarded)} :named f{position}))")
        options = "(set-option :produce-unsat-cores true)(set-logic QF_LRA)"
        text = "\n".join([options, *script.lines, "(check-sat-using smt)"])
        if (found := self.context.kernel.solver.answer(text, "(get-unsat-core)")).startswith("unsat"):
            named = re.findall(r"f(\d+)", found)
            return [facts[position] for position in sorted(map(int, named))]
        return None


class _Linear(Script):
    def __init__(self, picker: Picker) -> None:
        super().__init__(())
        self.picker = picker
        self.products: dict[Node, str] = {}

    def product(self, x: Node) -> str:
        if x not in self.products:
            factor, rest = Fraction(1), []
            for atom in x.args:
                value = self.picker.value(atom)
                factor *= 1 if value is None else value
                rest += [atom] if value is None else []
            self.products[x] = f"{numeral(factor)} {super().product(product_of(rest))}"
        return self.products[x]


def _atoms(x: Node) -> Iterator[Node]:
    if x.kind == "product":
        yield from x.args
    if is_scalar(x) or not (x.bound or x.kind in ("entry", "mean")):
        for arg in x.args:
            yield from _atoms(arg)


def _model(
    solver: Solver, statements: list[Node], names: list[Node], multiplying: frozenset[Node] | None = None
) -> Sample | None:
    """Values, near enough, that these names can have if the statements are true."""
    if not names:
        return None
    script = Script(multiplying)
    for statement in statements:
        script.state(statement)
    unknowns = " ".join(map(script.unknown, names))
    text = "\n".join([*script.lines, "(check-sat-using qfnra-nlsat)"])
    found = solver.answer(text, f"(get-value ({unknowns}))", "sat")
    values = re.findall(r"\(x\d+ (\(- )?(?:\(/ )?([\d.]+)(?: ([\d.]+))?", found)
    if len(values) != len(names):
        return None
    fractions = [
        (-1 if minus else 1) * Fraction(top) / Fraction(bottom or 1) for minus, top, bottom in values
    ]
    return dict(zip(names, map(number, fractions), strict=True))
