"""Scalar arithmetic, which z3 decides. Whatever is not a plain number is an unknown to it.

Its limit counts z3's own steps and not seconds, so a busy machine gets the same answers.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from verify.proof.kernel.algebra import (
    ONE,
    ZERO,
    at_most,
    both,
    either,
    equal,
    implies,
    minus,
    monomial,
    negation,
    nonnegative,
    plus,
    positive,
    product_of,
    scaled,
    times,
    zero,
)
from verify.proof.kernel.binding import ends, sort_of
from verify.proof.kernel.nodes import Node, Rational, is_integer, node

_STEPS = 150_000
_METHODS = ("(check-sat-using (then simplify solve-eqs qfnra-nlsat))", "(check-sat-using smt)")


@lru_cache(maxsize=1 << 14)
def definition(atom: Node) -> Node:
    """What is true of an atom by its kind alone."""
    y, x = monomial(atom), atom.args[0] if atom.args else ZERO
    if sort := sort_of(y):
        low, high = ends(sort)
        return both(at_most(low, y), at_most(y, high))
    match atom.kind:
        case "name" if atom.label.is_size:
            return at_most(ONE, y)
        case "abs":
            return both(
                at_most(x, y), at_most(scaled(-1, x), y), either(at_most(y, x), at_most(y, scaled(-1, x)))
            )
        case "reciprocal":
            if times(x, y) is ONE:
                # A size cancels in the normal form, so its reciprocal has to be told apart from it.
                uncancelled = node("polynomial", node("product", *x.args[0].args, atom), label=(1,))
                return both(positive(y), equal(uncancelled, ONE))
            return either(both(zero(x), zero(y)), equal(times(x, y), ONE))
        case "sqrt":
            return both(nonnegative(y), implies(nonnegative(x), equal(times(y, y), x)))
        case "floor":
            return both(at_most(y, x), positive(minus(plus(y, ONE), x)))
        case "indicator":
            return either(both(x, equal(y, ONE)), both(negation(x), zero(y)))
        case "exp":
            return positive(y)
    return both()


def numeral(value: Rational) -> str:
    digits = f"{abs(value.numerator)}.0"
    digits = digits if value.denominator == 1 else f"(/ {digits} {value.denominator}.0)"
    return digits if value >= 0 else f"(- {digits})"


class Script:
    """Statements in SMT-LIB. With `multiplying`, each product of other atoms than these is one unknown."""

    def __init__(self, multiplying: Collection[Node] | None = None) -> None:
        self.multiplying = multiplying
        self.unknowns: dict[Node, str] = {}
        self.lines: list[str] = []

    def state(self, statement: Node) -> None:
        self.lines.append(f"(assert {self.statement(statement)})")

    def statement(self, x: Node) -> str:
        match x.kind:
            case "and" | "or":
                neutral = "true" if x.kind == "and" else "false"
                return f"({x.kind} {neutral} {' '.join(map(self.statement, x.args))})"
            case "not" if x.args[0].kind == "zero" and is_integer(difference := x.args[0].args[0]):
                return self.statement(either(positive(difference), positive(scaled(-1, difference))))
            case "not":
                return f"(not {self.statement(x.args[0])})"
            case "nonnegative" | "positive" | "zero":
                relation = {"nonnegative": ">=", "positive": ">", "zero": "="}[x.kind]
                terms = (f"(* {numeral(c)} {self.product(m)})" for m, c in x.args[0].terms)
                return f"({relation} (+ 0.0 {' '.join(terms)}) 0.0)"
        return self.unknown(x, "Bool")

    def product(self, x: Node) -> str:
        apart = [atom for atom in x.args if self.multiplying is None or atom in self.multiplying]
        joined = [atom for atom in x.args if atom not in apart]
        factors = [*apart, product_of(joined)] if len(joined) > 1 else x.args
        return " ".join(map(self.unknown, factors)) or "1.0"

    def unknown(self, x: Node, sort: str = "Real") -> str:
        if x not in self.unknowns:
            self.unknowns[x] = f"x{len(self.unknowns)}"
            self.lines.append(f"(declare-const {self.unknowns[x]} {sort})")
            if sort == "Real" and x.kind != "product":
                self.state(definition(x))
        return self.unknowns[x]


class Solver:
    """One claim's questions. z3's answers depend on those before, so no two claims share a solver."""

    def __init__(self) -> None:
        self._context: Any = None
        self._answers: dict[str, str] = {}

    def answer(self, script: str, follow_up: str = "", when: str = "unsat") -> str:
        """What z3 prints for the script, and if that is `when`, for `follow_up` too."""
        if script not in self._answers:
            found = self._run(f"(reset)(set-option :rlimit {_STEPS})\n{script}")
            self._answers[script] = found + self._run(follow_up) if follow_up and found == when else found
        return self._answers[script]

    def _run(self, commands: str) -> str:
        import z3

        self._context = self._context or z3.Context()
        try:
            return str(z3.Z3_eval_smtlib2_string(self._context.ref(), commands)).strip()
        except z3.Z3Exception:
            return "unknown"

    def release(self) -> None:
        """Give back z3's memory, which is some megabytes."""
        self._context, self._answers = None, {}

    def refutes(self, statements: Sequence[Node], multiplying: Collection[Node] | None = None) -> bool:
        """Whether no numbers make all the statements true."""
        script = Script(multiplying)
        for statement in statements:
            script.state(statement)
        for method in _METHODS:
            if (found := self.answer("\n".join([*script.lines, method]))) in ("sat", "unsat"):
                return found == "unsat"
        return False
