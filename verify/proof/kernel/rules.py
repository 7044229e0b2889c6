"""The rules of inference. Nothing else makes a `Theorem`, and only `conclude` makes a `Proof`.

A theorem says: on every instance that meets the claim's assumptions, almost surely, and for all values
of the indices, if its hypotheses are true then so is its statement. Each one records the rule that made
it, so a proof is data, and `recheck` goes through it again.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec

from theorems.axioms import AXIOMS
from theorems.claim import Claim
from verify.proof.kernel import algebra
from verify.proof.kernel.algebra import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    at_most,
    both,
    equal,
    implies,
    minus,
    monomial,
    negation,
    nonnegative,
    number,
    plus,
    times,
)
from verify.proof.kernel.binding import (
    between,
    ends,
    entry,
    for_all,
    iterate,
    mean,
    sort_of,
    substitute,
    sum_between,
    value_of,
)
from verify.proof.kernel.enclosure import enclosure
from verify.proof.kernel.meaning import entrywise, indices_for, tabulated
from verify.proof.kernel.nodes import Node, Refused, below, is_integer, node
from verify.proof.kernel.sequent import reader_for, sequent_of, sizes_in, structure_of
from verify.proof.kernel.solver import Solver

_COMPARISONS = {"zero": algebra.zero, "positive": algebra.positive, "nonnegative": nonnegative}
_SEAL = object()
Arguments = ParamSpec("Arguments")
Hypotheses = frozenset[Node]
Conclusion = tuple[Node, Hypotheses]


@dataclass(frozen=True, eq=False)
class _Sealed:
    seal: object = field(repr=False)

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise Refused("only the kernel's rules make theorems and proofs")
        # Without this, `dataclasses.replace` would hand the seal on to a changed copy.
        object.__setattr__(self, "seal", None)


@dataclass(frozen=True, eq=False)
class Theorem(_Sealed):
    kernel: "Kernel"
    statement: Node
    hypotheses: Hypotheses
    rule: str
    arguments: tuple[Any, ...] = field(repr=False)

    def history(self) -> Iterator["Theorem"]:
        """Every theorem that this one rests on, premises first, ending with itself."""
        seen: set[Theorem] = set()

        def visit(theorem: Theorem) -> Iterator[Theorem]:
            seen.add(theorem)
            for each in theorem.arguments:
                if isinstance(each, Theorem) and each not in seen:
                    yield from visit(each)
            yield theorem

        return visit(self)


@dataclass(frozen=True, eq=False)
class Proof(_Sealed):
    """The claim's conclusion has a value and is true. Of what is given, that takes only `premises`."""

    claim: Claim
    theorem: Theorem
    premises: tuple[Node, ...]
    assumptions: frozenset[str]


def rule(
    infer: Callable[Concatenate["Kernel", Arguments], Conclusion],
) -> Callable[Concatenate["Kernel", Arguments], Theorem]:
    @wraps(infer)
    def checked(kernel: "Kernel", /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Theorem:
        if named or any(isinstance(each, Theorem) and each.kernel is not kernel for each in arguments):
            raise Refused("a rule takes theorems about its own claim, in order")
        return Theorem(_SEAL, kernel, *infer(kernel, *arguments, **named), infer.__name__, arguments)

    return checked


class Kernel:
    """The rules, under the assumptions of one claim."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.sequent, self.solver = claim, sequent_of(claim), Solver()

    def conclude(self, theorem: Theorem) -> Proof:
        if (
            theorem.kernel is not self
            or theorem.hypotheses
            or theorem.statement is not both(*self.sequent.conclusion)
        ):
            raise Refused("that is not the claim's conclusion, together with what gives it a value")
        if self.solver.refutes([given.statement for given in self.sequent.givens], ()):
            raise Refused("the assumptions contradict each other")
        used = [self.sequent.givens[each.arguments[0]] for each in theorem.history() if each.rule == "given"]
        names = frozenset(name for given in used for name in given.names).union(self.sequent.defining)
        return Proof(_SEAL, self.claim, theorem, tuple(given.statement for given in used), names)

    # Logic

    @rule
    def given(self, position: int) -> Conclusion:
        return self.sequent.givens[position].statement, frozenset()

    @rule
    def assume(self, statement: Node) -> Conclusion:
        return statement, frozenset([statement]) - {TRUE}

    @rule
    def discharge(self, hypothesis: Node, theorem: Theorem) -> Conclusion:
        return implies(hypothesis, theorem.statement), theorem.hypotheses - {hypothesis}

    @rule
    def arithmetic(self, goal: Node, multiplying: frozenset[Node] | None, *facts: Theorem) -> Conclusion:
        """Whatever follows from the facts by logic and the arithmetic of real numbers."""
        statements = [fact.statement for fact in facts]
        if not (
            is_evident(goal, statements) or self.solver.refutes([negation(goal), *statements], multiplying)
        ):
            raise Refused("that does not follow by arithmetic")
        return goal, _hypotheses(*facts)

    @rule
    def generalise(self, j: Node, theorem: Theorem) -> Conclusion:
        _require_arbitrary(j, theorem.hypotheses)
        return for_all(j, theorem.statement), theorem.hypotheses

    @rule
    def specialise(self, theorem: Theorem, j: Node) -> Conclusion:
        _require_arbitrary(j, frozenset())
        statement = theorem.statement
        _require(
            statement.kind == "all" and statement.bound[0].label.sort == j.label.sort, "that is no 'for all'"
        )
        return substitute(statement.args[0], {statement.bound[0]: monomial(j)}), theorem.hypotheses

    @rule
    def instantiate(self, theorem: Theorem, values: Mapping[Node, Node]) -> Conclusion:
        """Integers in the place of indices. That each lies in its index's set becomes a hypothesis."""
        for j, value in values.items():
            _require_arbitrary(j, frozenset())
            _require(is_integer(value) and value.kind == "polynomial", "an index stands for an integer")
        hypotheses = [*(substitute(each, values) for each in theorem.hypotheses), *memberships(values)]
        return substitute(theorem.statement, values), frozenset(hypotheses) - {TRUE}

    @rule
    def replace(self, equation: Theorem, name: Node, old: Node, new: Node, statement: Node) -> Conclusion:
        """A statement about the table `name` is as true of one table as of another with the same entries."""
        _require(equation.statement is entrywise(name.label.type.axes, equal, old, new), "the tables differ")
        for part in below(statement):
            if (
                part.kind == "entry"
                and name.label.type.axes
                and part.args[0].kind != "call"
                and name in part.args[0].free
            ):
                own = part.args[0].args[1].bound if part.args[0].args else indices_for(name.label.type.axes)
                _require(
                    [*map(sort_of, part.args[1:])] == [j.label.sort for j in own],
                    "an entry may be out of range",
                )
            _require(
                part.kind != "mean" or name not in part.free or not equation.hypotheses,
                "not on every outcome",
            )
        for each in (old, new):
            _require_fit(name, each, must_stay_fixed=not name.is_random and _has_mean(statement))
        before, after = (substitute(statement, {name: each}) for each in (old, new))
        return both(implies(before, after), implies(after, before)), equation.hypotheses

    @rule
    def induction(self, j: Node, statement: Node) -> Conclusion:
        _require_arbitrary(j, frozenset())
        _require(not j.label.sort, "induction runs through all the integers from 0")
        counted, following = nonnegative(monomial(j)), substitute(statement, {j: plus(monomial(j), ONE)})
        step = for_all(j, implies(both(counted, statement), following))
        premises = both(substitute(statement, {j: ZERO}), step)
        return implies(premises, for_all(j, implies(counted, statement))), frozenset()

    @rule
    def cite(self, source: Claim | Proof, values: Mapping[Node, Node], *premises: Theorem) -> Conclusion:
        """An instance of an axiom or of a proved claim. Premises that are not supplied remain as an 'if'."""
        needed, conclusion = self.instance(source, values)
        left = [each for each in needed if all(each is not premise.statement for premise in premises)]
        if is_about_chance(source):
            # Its premises must hold almost surely, and not just on the outcome at hand.
            _require_fixed(both(*left, *_hypotheses(*premises)))
        return implies(both(*left), conclusion), _hypotheses(*premises)

    def instance(self, source: Claim | Proof, values: Mapping[Node, Node]) -> tuple[list[Node], Node]:
        """Premises and conclusion. A variable with no value stands for this claim's of the same name."""
        premises, conclusion = statement_of(source)
        chosen = {}
        for name in conclusion.free.union(*(each.free for each in premises)):
            if not name.label.is_size:
                chosen[name] = values.get(name) or self.namesake(name)
                _require_fit(name, chosen[name], is_about_chance(source))
        ordered = dict(sorted(chosen.items(), key=lambda pair: pair[0].order))
        return [substitute(each, ordered) for each in premises], substitute(conclusion, ordered)

    def namesake(self, name: Node) -> Node:
        is_size = name.label.name in self.sequent.sizes and is_integer(name) and not name.label.type.axes
        own = node("name", label=name.label._replace(is_size=is_size))
        return substitute(tabulated(value_of(own), own.label.type), self.sequent.definitions)

    # Products, sums and expectations keep order

    @rule
    def multiply(self, first: Theorem, second: Theorem) -> Conclusion:
        (x_kind, x), (y_kind, y) = _comparison(first), _comparison(second)
        kind = "zero" if "zero" in (x_kind, y_kind) else x_kind if x_kind == y_kind else "nonnegative"
        return _COMPARISONS[kind](times(x, y)), _hypotheses(first, second)

    @rule
    def scale(self, equation: Theorem, factor: Node) -> Conclusion:
        kind, x = _comparison(equation)
        _require(kind == "zero", "only an equation can be multiplied by a number of unknown sign")
        return algebra.zero(times(x, factor)), equation.hypotheses

    @rule
    def add_up(self, j: Node, low: Node, high: Node, theorem: Theorem) -> Conclusion:
        kind, x = _comparison(theorem)
        hypotheses = theorem.hypotheses - {between(low, monomial(j), high)}
        _require_arbitrary(j, hypotheses)
        _require(is_integer(low) and is_integer(high), "a range runs between integers")
        kind = "nonnegative" if kind == "positive" and not j.label.sort else kind
        return _COMPARISONS[kind](sum_between(j, low, high, x)), hypotheses

    @rule
    def average(self, theorem: Theorem) -> Conclusion:
        kind, x = _comparison(theorem)
        _require_fixed(both(*theorem.hypotheses))
        return _COMPARISONS[kind](mean(x)), theorem.hypotheses

    # What maxima, ranges, recursions and constants are

    @rule
    def largest(self, atom: Node, at: Node) -> Conclusion:
        """A maximum is at least each of its terms."""
        takes_part, term = _term_of(atom, at)
        return implies(takes_part, at_most(term, monomial(atom))), frozenset()

    @rule
    def attained(self, atom: Node, at: Node) -> Conclusion:
        """If it has a term at all, a maximum is one of them."""
        takes_part, term = _term_of(atom, maximiser(atom))
        return implies(_term_of(atom, at)[0], both(takes_part, equal(term, monomial(atom)))), frozenset()

    @rule
    def split(self, j: Node, low: Node, middle: Node, high: Node, body: Node) -> Conclusion:
        _require(
            not j.label.sort and all(map(is_integer, (low, middle, high))), "a range splits at an integer"
        )
        _require_arbitrary(j, frozenset())
        parts = plus(sum_between(j, low, middle, body), sum_between(j, plus(middle, ONE), high, body))
        is_inside = both(at_most(minus(low, ONE), middle), at_most(middle, high))
        return implies(is_inside, equal(sum_between(j, low, high, body), parts)), frozenset()

    @rule
    def recursion(self, atom: Node) -> Conclusion:
        _require(atom.kind == "entry" and atom.args[0].kind == "iterate", "that is no recursion")
        first, later = unrolled(atom)
        count = atom.args[0].args[2]
        at_first = implies(algebra.zero(count), equal(monomial(atom), first))
        return both(at_first, implies(at_most(ONE, count), equal(monomial(atom), later))), frozenset()

    @rule
    def enclose(self, atom: Node) -> Conclusion:
        low, high = enclosure(atom)
        return both(at_most(number(low), monomial(atom)), at_most(monomial(atom), number(high))), frozenset()


def recheck(proof: Proof) -> Proof:
    """Make every inference of a proof again, and those of the proofs that it cites."""
    kernel, again = Kernel(proof.claim), dict[Theorem, Theorem]()
    for theorem in proof.theorem.history():
        arguments = [
            again[each] if isinstance(each, Theorem) else recheck(each) if isinstance(each, Proof) else each
            for each in theorem.arguments
        ]
        again[theorem] = getattr(kernel, theorem.rule)(*arguments)
    return kernel.conclude(again[proof.theorem])


def statement_of(source: Claim | Proof) -> tuple[tuple[Node, ...], Node]:
    if isinstance(source, Proof):
        return source.premises, source.theorem.statement
    _require(AXIOMS.get(source.name) is source, f"'{source.name}' is neither an axiom nor proved")
    return _axiom(source.name)


@cache
def _axiom(name: str) -> tuple[tuple[Node, ...], Node]:
    """An axiom is taken as true where its assumptions hold and its terms have values."""
    claim = AXIOMS[name]
    sizes = sizes_in(claim)
    conclusion = reader_for(sizes).read(claim.conclusion)
    premises = [part for each in claim.conditions for part in reader_for(sizes).read(each)]
    premises += [given.statement for given in structure_of(claim, sizes, only_in_force=True)]
    joined = both(conclusion.needs, *premises)
    return (joined.args if joined.kind == "and" else (joined,)), conclusion.form


def is_about_chance(source: Claim | Proof) -> bool:
    premises, conclusion = statement_of(source)
    return any(name.is_random for each in (conclusion, *premises) for name in each.free)


def memberships(values: Mapping[Node, Node]) -> list[Node]:
    ranges = [(ends(j.label.sort), value) for j, value in values.items() if j.label.sort]
    return [between(low, value, high) for (low, high), value in ranges]


def maximiser(atom: Node) -> Node:
    return monomial(node("argmax", *atom.args, bound=atom.bound))


def unrolled(atom: Node) -> tuple[Node, Node]:
    """An entry of a recursion's value: if it has taken no step, and in terms of the step before."""
    (step, start, count), indices = atom.args[0].args, atom.args[1:]
    (state, k), fewer = step.bound, minus(count, ONE)
    before = tabulated(iterate(state, k, step.args[0], start, fewer), state.label.type)
    return entry(start, *indices), entry(substitute(step.args[0], {state: before, k: fewer}), *indices)


def is_evident(goal: Node, facts: list[Node]) -> bool:
    """Whether the goal follows by modus ponens alone, which spares the solver most of its work."""
    known, waiting = {TRUE}, list(facts)

    def holds(statement: Node) -> bool:
        test = {"and": all, "or": any}.get(statement.kind)
        return statement in known or bool(test and test(map(holds, statement.args)))

    while waiting:
        known.add(fact := waiting.pop())
        if fact.kind == "and":
            waiting += fact.args
        elif fact.kind in ("zero", "positive"):
            known.add(nonnegative(fact.args[0]))
            if fact.kind == "zero":
                known.add(at_most(fact.args[0], ZERO))
        if not waiting:
            choices = [each for each in known if each.kind == "or"]
            left = (algebra.either(*(x for x in each.args if not holds(negation(x)))) for each in choices)
            waiting = [each for each in left if each not in known]
    return holds(goal) or FALSE in known


def _term_of(atom: Node, at: Node) -> tuple[Node, Node]:
    _require(atom.kind == "max" and is_integer(at), "a maximum has a term at each integer in its range")
    low, high, where, body = (substitute(arg, {atom.bound[0]: at}) for arg in atom.args)
    return both(between(low, at, high), where), body


def _comparison(theorem: Theorem) -> tuple[str, Node]:
    if theorem.statement is TRUE:
        return "zero", ZERO
    _require(theorem.statement.kind in _COMPARISONS, "that is not an equation or an inequality")
    return theorem.statement.kind, theorem.statement.args[0]


def _has_mean(x: Node) -> bool:
    return any(part.kind == "mean" for part in below(x))


def _hypotheses(*theorems: Theorem) -> Hypotheses:
    return frozenset().union(*(each.hypotheses for each in theorems))


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Refused(otherwise)


def _require_arbitrary(j: Node, hypotheses: Hypotheses) -> None:
    is_index = j.kind == "index" and is_integer(j) and not j.label.type.axes
    _require(is_index and all(j not in each.free for each in hypotheses), f"{j} is not an arbitrary index")


def _require_fixed(statement: Node) -> None:
    _require(not statement.is_random, "what holds on some outcomes only says nothing about an average")


def _require_fit(name: Node, value: Node, must_stay_fixed: bool) -> None:
    declared = name.label
    sorts = [j.label.sort for j in indices_for(declared.type.axes)]
    entries = value.args[0] if value.kind == "table" else value
    _require(
        entries.kind == "polynomial"
        and [j.label.sort for j in value.bound] == sorts
        and (is_integer(value) or not is_integer(name))
        and declared.sort in (None, sort_of(entries))
        and not (must_stay_fixed and value.is_random and not name.is_random),
        f"{value} cannot stand for {name}",
    )
