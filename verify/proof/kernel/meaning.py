"""What a term means to the kernel: its normal form, and what must be true for it to have a value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from theorems.language import INTEGER, PI, IndexSet, Kind, Number, Term, Type, Variable, oo
from theorems.language.binders import Fold, Iterate, Reduce, Table
from theorems.language.operators import Op
from theorems.language.symbols import Call, _template
from theorems.language.term import Apply
from theorems.trajectories.process import surely, whatever_the_rewards
from theorems.vocabulary.learners import Simulated, tends_to_zero
from theorems.vocabulary.mdp import q_value, value
from theorems.vocabulary.norms import invertible
from theorems.vocabulary.optimal import greedy, numbered_policy, optimal_policy
from verify.evaluation.numbers import Untestable
from verify.evaluation.series import Enclosure, Geometric, as_geometric
from verify.proof.kernel import algebra
from verify.proof.kernel.algebra import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    absolute,
    at_most,
    both,
    either,
    equal,
    implies,
    indicator,
    minus,
    monomial,
    negation,
    nonnegative,
    plus,
    positive,
    scaled,
    times,
    zero,
)
from verify.proof.kernel.binding import (
    between,
    ends,
    entry,
    for_all,
    iterate,
    maximum,
    mean,
    opened,
    sort_between,
    substitute,
    sum_between,
    sum_over,
    table,
    value_of,
)
from verify.proof.kernel.nodes import Declared, Node, Refused, Sort, fresh, is_integer, node

# These stay folded, and axioms say what they are. Every other symbol is replaced by its definition.
FOLDED = (value, q_value, greedy, optimal_policy, numbered_policy)
# The search tries these on special cases only: on periodic paths, or at the end of a finite run.
_STAND_INS = (surely, whatever_the_rewards, tends_to_zero)
PI_ATOM = node("entry", node("constant", label="pi"))


class Meaning(NamedTuple):
    """Wherever `needs` is true, the term has a finite value, and that is `form`."""

    form: Node
    needs: Node = TRUE


def sort_of_set(each: IndexSet) -> Sort:
    return Sort(each.first, each.size)


def variable_for(variable: Variable, sizes: frozenset[str]) -> Node:
    within = variable.type.within
    is_size = variable.name in sizes and variable.type == INTEGER
    sort = sort_of_set(within) if within else None
    return node("name", label=Declared(variable.name, variable.type, sort, is_size))


def indices_for(axes: tuple[IndexSet, ...], *near: Node) -> list[Node]:
    taken = {variable for each in near for variable in each.free}
    indices = []
    for axis in axes:
        indices.append(fresh(taken, sort_of_set(axis)))
        taken.add(indices[-1])
    return indices


def entrywise(axes: tuple[IndexSet, ...], build: Callable[..., Node], *args: Node) -> Node:
    """`build` at each entry: a table of its numbers, or the statement that it always holds."""
    indices = indices_for(axes, *args)
    result = build(*(entry(arg, *map(monomial, indices)) for arg in args))
    if result.kind == "polynomial":
        return table(indices, result)
    for j in reversed(indices):
        result = for_all(j, result)
    return result


def tabulated(x: Node, type: Type) -> Node:
    return entrywise(type.axes, lambda each: each, x)


@dataclass(frozen=True)
class Reader:
    """Reads terms in which the variables in `values` stand for those forms."""

    sizes: frozenset[str]
    values: Mapping[Term, Node] = field(default_factory=dict)
    known: dict[Term, Meaning] = field(default_factory=dict)
    calls: dict[object, Meaning] = field(default_factory=dict)

    def read(self, term: Term) -> Meaning:
        if term not in self.known:
            self.known[term] = self._read(term)
        return self.known[term]

    def within(self, values: Mapping[Term, Node]) -> "Reader":
        return Reader(self.sizes, {**self.values, **values}, calls=self.calls)

    def _taken(self, term: Term) -> set[Node]:
        return {free for name in term.variables if name in self.values for free in self.values[name].free}

    def _read(self, term: Term) -> Meaning:
        match term:
            case Number():
                return Meaning(algebra.number(term.label))
            case Variable() if term in self.values:
                return Meaning(self.values[term])
            case Variable() if type(term.type) is Type:
                form = tabulated(value_of(variable_for(term, self.sizes)), term.type)
                return Meaning(
                    equal(form, ONE) if term.type.kind is Kind.TRUTH and not term.type.axes else form
                )
            case Apply():
                return self._operator(term)
            case Call():
                return self._call(term)
            case Reduce() if term.is_infinite:
                try:
                    return self.read(as_geometric(term))
                except Untestable as error:
                    raise Refused(str(error)) from None
            case Reduce():
                return self._reduce(term)
            case Table():
                j = fresh(self._taken(term), sort_of_set(term.type.axes[0]))
                form, needs = self.within({term.args[0]: monomial(j)}).read(term.body)
                return Meaning(table([j], form), for_all(j, needs))
            case Iterate() if not term.is_infinite:
                return self._iterate(term)
            case Geometric():
                ratio, needs = self.read(term.args[0])
                form, converges = _geometric(ratio, term.type)
                return Meaning(form, both(needs, converges))
            case Enclosure():
                (middle, needs), radius = map(self.read, term.args)
                return Meaning(middle, both(needs, radius.needs, zero(radius.form)))
        if term == oo:
            return Meaning(ZERO, FALSE)
        if term == PI:
            return Meaning(monomial(PI_ATOM))
        raise Refused(f"the prover has no rules for a {type(term).__name__}")

    def _operator(self, term: Apply) -> Meaning:
        forms, needs = zip(*map(self.read, term.args), strict=True)
        if term.label is Op.IF:
            needs = (needs[0], implies(forms[0], needs[1]), either(forms[0], needs[2]))
        if term.label is Op.IMPLIES:
            needs = (needs[0], implies(forms[0], needs[1]))
        form, own = _applied(term, *forms)
        return Meaning(form, both(own, *needs))

    def _call(self, term: Call) -> Meaning:
        if term.label in _STAND_INS or isinstance(term.label, Simulated):
            raise Refused(f"the definition of {term.label.name} says less than the word does")
        if type(term) is not Call:
            return self.read(term.unfolded)
        forms, needs = zip(*map(self.read, term.args), strict=True) if term.args else ((), ())
        key = (term.label, forms, *(arg.type for arg in term.args))
        if key not in self.calls:
            self.calls[key] = self._symbol(term, forms)
        form, own = self.calls[key]
        return Meaning(form, both(own, *needs))

    def _symbol(self, term: Call, forms: tuple[Node, ...]) -> Meaning:
        def part(build: Callable[..., Term]) -> Meaning:
            placeholders, body = _template(build, tuple(arg.type for arg in term.args))
            return Reader(self.sizes, dict(zip(placeholders, forms, strict=True)), calls=self.calls).read(
                body
            )

        symbol = term.label
        if symbol is invertible:
            return Meaning(node("holds", *forms, label="invertible"))
        domain = both(*part(symbol.domain)) if symbol.domain else TRUE
        if symbol not in FOLDED:
            form, needs = part(symbol.definition)
            return Meaning(form, both(domain, needs))
        # Q^π has a value where V^π has, and the domain is all that any of the others needs.
        needs = both(*part(value.domain)) if symbol is q_value and value.domain else domain
        return Meaning(tabulated(node("call", *forms, label=symbol.name), term.type), needs)

    def _reduce(self, term: Reduce) -> Meaning:
        (low, low_needs), (high, high_needs) = map(self.read, term.outside)
        j = fresh(self._taken(term), sort_between(low, high))
        (where, where_needs), (body, body_needs) = map(
            self.within({term.args[0]: monomial(j)}).read, term.inside
        )
        in_range = between(low, monomial(j), high)
        needs = for_all(j, implies(in_range, both(where_needs, implies(where, body_needs))))
        needs = both(low_needs, high_needs, needs)

        def some(statement: Node) -> Node:
            return negation(for_all(j, negation(both(in_range, where, statement))))

        if term.label is Fold.ALL:
            return Meaning(for_all(j, implies(both(in_range, where), body)), needs)
        if term.label is Fold.ANY:
            return Meaning(some(body), needs)
        if term.label is Fold.PRODUCT:
            raise Refused("the prover has no rules for products over a range")
        indices = indices_for(term.type.axes, body, where, low, high, j)
        each = entry(body, *map(monomial, indices))
        if term.label is Fold.SUM:
            return Meaning(table(indices, sum_between(j, low, high, times(indicator(where), each))), needs)
        sign = 1 if term.label is Fold.MAX else -1
        extreme = scaled(sign, maximum(j, low, high, where, scaled(sign, each)))
        is_not_empty = at_most(low, high) if where is TRUE and not j.label.sort else some(TRUE)
        return Meaning(table(indices, extreme), both(needs, is_not_empty))

    def _iterate(self, term: Iterate) -> Meaning:
        (start, start_needs), (count, count_needs) = map(self.read, term.outside)
        taken = self._taken(term)
        # The state counts as a real number, and as fixed, so that nothing is assumed of it.
        state = fresh(taken, type=Type(axes=term.type.axes))
        k = fresh(taken)
        if term.type.random and any(
            part.label in (Op.EXPECTATION, Op.PROBABILITY) for part in _unfolded_parts(term.body)
        ):
            raise Refused("the prover has no rules for expectations inside a random recursion")
        names = {term.args[0]: tabulated(value_of(state), term.type), term.args[1]: monomial(k)}
        step, step_needs = self.within(names).read(term.body)
        if state in step_needs.free:
            raise Refused("whether this recursion has a value depends on its own iterates")
        step_needs = for_all(k, implies(between(ZERO, monomial(k), minus(count, ONE)), step_needs))
        needs = both(start_needs, count_needs, nonnegative(count), step_needs)
        return Meaning(tabulated(iterate(state, k, step, start, count), term.type), needs)


def _unfolded_parts(term: Term) -> list[Term]:
    parts = list(term.walk())
    return parts + [
        inner for part in parts if isinstance(part, Call) for inner in _unfolded_parts(part.unfolded)
    ]


def _geometric(ratio: Node, type: Type) -> Meaning:
    """1 + G + G² + ..., which converges if the absolute values in each row of G add up to less than 1."""
    if not type.axes:
        return Meaning(algebra.reciprocal(minus(ONE, ratio)), positive(minus(ONE, absolute(ratio))))
    i, j = indices_for(type.axes, ratio)
    row = sum_over([j], absolute(entry(ratio, monomial(i), monomial(j))))
    return Meaning(
        tabulated(node("call", ratio, label="series"), type), for_all(i, positive(minus(ONE, row)))
    )


def _matrix_product(x: Node, y: Node) -> Node:
    (*rows, j), (left,) = opened(x, y.free)
    (shared, *columns), (right,) = opened(y, x.free | {*rows, j})
    return table([*rows, *columns], sum_over([j], times(left, substitute(right, {shared: monomial(j)}))))


def _inverse(matrix: Node, type: Type) -> Meaning:
    return Meaning(
        tabulated(node("call", matrix, label="inverse"), type), node("holds", matrix, label="invertible")
    )


def _matrix_power(matrix: Node, exponent: Node, type: Type) -> Meaning:
    if algebra.constant_in(exponent) == -1:
        return _inverse(matrix, type)
    state, k = fresh(matrix.free, type=Type(axes=type.axes)), fresh(matrix.free)
    i, j = indices_for(type.axes)
    identity = table([i, j], indicator(equal(monomial(i), monomial(j))))
    step = _matrix_product(matrix, tabulated(state, type))
    return Meaning(tabulated(iterate(state, k, step, identity, exponent), type), nonnegative(exponent))


def _has_power(base: Node, exponent: Node) -> Node:
    if is_integer(exponent):
        return either(nonnegative(exponent), negation(zero(base)))
    return both(nonnegative(base), either(positive(base), positive(exponent)))


def _applied(term: Apply, *forms: Node) -> Meaning:
    op, x, y = term.label, forms[0], forms[-1]
    if op in _LOGIC:
        return Meaning(_LOGIC[op](*forms))
    match op:
        case Op.ENTRY:
            axis, *rest = term.args[0].type.axes
            indices = indices_for(tuple(rest), x, y)
            chosen = entry(x, y, *map(monomial, indices))
            low, high = ends(sort_of_set(axis))
            # A table of events holds 1 where each happens.
            is_event = term.type.kind is Kind.TRUTH
            return Meaning(
                equal(chosen, ONE) if is_event and not rest else table(indices, chosen), between(low, y, high)
            )
        case Op.MATMUL:
            return Meaning(_matrix_product(x, y))
        case Op.TRANSPOSE:
            return Meaning(table(x.bound[::-1], x.args[0]))
        case Op.INVERSE:
            return _inverse(x, term.type)
        case Op.MATRIX_POWER:
            return _matrix_power(x, y, term.type)
        case Op.IF:
            chosen = indicator(x)
            weighted = [
                entrywise(term.args[i].type.axes, times, w, forms[i])
                for i, w in ((1, chosen), (2, minus(ONE, chosen)))
            ]
            return Meaning(entrywise(term.type.axes, plus, *weighted))
    if op not in _ENTRYWISE:
        raise Refused(f"the prover has no rules for {op.name.lower()}")
    axes = max((arg.type.axes for arg in term.args), key=len)
    needs = entrywise(axes, _NEEDS[op], *forms) if op in _NEEDS else TRUE
    return Meaning(entrywise(axes, _ENTRYWISE[op], *forms), needs)


_LOGIC: dict[Op, Callable[..., Node]] = {
    Op.NOT: negation,
    Op.AND: both,
    Op.OR: either,
    Op.IMPLIES: implies,
    Op.IFF: lambda x, y: both(implies(x, y), implies(y, x)),
    Op.FINITE: lambda x: TRUE,
    Op.INDICATOR: indicator,
    Op.PROBABILITY: lambda x: mean(indicator(x)),
}
_ENTRYWISE: dict[Op, Callable[..., Node]] = {
    Op.ADD: plus,
    Op.SUBTRACT: minus,
    Op.NEGATE: lambda x: scaled(-1, x),
    Op.MULTIPLY: times,
    Op.DIVIDE: lambda x, y: times(x, algebra.reciprocal(y)),
    Op.POWER: algebra.power,
    Op.ABS: absolute,
    Op.SQRT: algebra.sqrt,
    Op.LOG: algebra.log,
    Op.EXP: algebra.exp,
    Op.FLOOR: algebra.floor,
    Op.CEILING: lambda x: scaled(-1, algebra.floor(scaled(-1, x))),
    Op.LARGER: algebra.larger,
    Op.SMALLER: lambda x, y: minus(plus(x, y), algebra.larger(x, y)),
    Op.EXPECTATION: mean,
    Op.LE: at_most,
    Op.GE: lambda x, y: at_most(y, x),
    Op.LT: lambda x, y: positive(minus(y, x)),
    Op.GT: lambda x, y: positive(minus(x, y)),
    Op.EQ: equal,
}
_NEEDS: dict[Op, Callable[..., Node]] = {
    Op.DIVIDE: lambda _, y: negation(zero(y)),
    Op.POWER: _has_power,
    Op.SQRT: nonnegative,
    Op.LOG: positive,
}
