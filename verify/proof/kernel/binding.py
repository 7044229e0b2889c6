"""The normal form of whatever binds an index, and substitution, which never captures one.

Sums and expectations are linear, so each holds one product, free of factors that could stand outside.
Sums over whole sets are merged into one `sum` of several indices, which makes their order immaterial.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, islice, permutations, product

from verify.proof.kernel import algebra
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    ZERO,
    at_most,
    atom_in,
    both,
    constant_in,
    equal,
    indicator,
    minus,
    monomial,
    number,
    plus,
    polynomial,
    scaled,
    times,
)
from verify.proof.kernel.nodes import VARIABLES, Declared, Node, Refused, Sort, below, fresh, node

_WRITTEN_OUT = 3
_ORDERS_TRIED = 24


def value_of(variable: Node) -> Node:
    return variable if variable.label.type.axes else monomial(variable)


def size_of(sort: Sort) -> Node:
    return monomial(node("name", label=Declared(sort.size, is_size=True)))


@lru_cache(maxsize=256)
def ends(sort: Sort) -> tuple[Node, Node]:
    return number(sort.first), plus(size_of(sort), number(sort.first - 1))


def sort_between(low: Node, high: Node) -> Sort | None:
    first, size = constant_in(low), atom_in(plus(minus(high, low), ONE))
    if isinstance(first, int) and size and size.kind == "name" and size.label.is_size:
        return Sort(first, size.label.name)
    return None


def sort_of(x: Node) -> Sort | None:
    """The set that x lies in by its very form, if there is one."""
    atom = atom_in(x)
    if atom and atom.kind == "argmax" and atom.args[2] is TRUE:
        atom = atom.bound[0]
    elif atom and atom.kind == "entry":
        atom = atom.args[0]
    return atom.label.sort if atom and atom.kind in VARIABLES else None


def between(low: Node, x: Node, high: Node) -> Node:
    sort = sort_of(x)
    return TRUE if sort and ends(sort) == (low, high) else both(at_most(low, x), at_most(x, high))


def _renamed(old: Sequence[Node], parts: Sequence[Node]) -> tuple[tuple[Node, ...], list[Node]]:
    """The parts, with these variables given the first names that are not otherwise free in them."""
    taken = {variable for part in parts for variable in part.free}.difference(old)
    new = []
    for variable in old:
        new.append(fresh(taken, variable.label.sort, variable.label.type))
        taken.add(new[-1])
    names = {x: value_of(y) for x, y in zip(old, new, strict=True) if x is not y}
    return tuple(new), [substitute(part, names) for part in parts]


@lru_cache(maxsize=1 << 14)
def opened(binder: Node, avoiding: frozenset[Node]) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """A binder's variables and arguments, under names that are free neither in it nor in `avoiding`."""
    taken, new = {*avoiding, *binder.free, *binder.bound}, []
    for variable in binder.bound:
        new.append(
            fresh(taken, variable.label.sort, variable.label.type) if variable in avoiding else variable
        )
        taken.add(new[-1])
    names = {x: value_of(y) for x, y in zip(binder.bound, new, strict=True) if x is not y}
    args = [node("polynomial", x, label=(1,)) if x.kind == "product" else x for x in binder.args]
    return tuple(new), tuple(substitute(arg, names) for arg in args)


def _ranging(j: Node, low: Node, high: Node, *inside: Node) -> tuple[Node, list[Node]]:
    """An index for this range, of its sort if it has one, and `inside` in terms of that index."""
    if j in low.free | high.free or (j.label.sort and ends(j.label.sort) != (low, high)):
        raise Refused("an index does not fit its range")
    taken = low.free.union(high.free, *(part.free - {j} for part in inside))
    new = fresh(taken, sort_between(low, high))
    return new, [substitute(part, {j: monomial(new)}) for part in inside]


def table(indices: Sequence[Node], body: Node) -> Node:
    if not indices:
        return body
    if body.kind == "table":
        inner, (body,) = opened(body, frozenset(indices))
        indices = [*indices, *inner]
    bound, args = _renamed(indices, [body])
    return node("table", *args, bound=bound)


@lru_cache(maxsize=1 << 15)
def entry(of: Node, *indices: Node) -> Node:
    if of.kind == "polynomial":
        return of
    for position, index in enumerate(indices):
        # An entry at a random index is a sum over the values of that index.
        if index.is_random and (sort := sort_of(index)) and index.args[0].args[0].kind != "argmax":
            j = fresh(of.free.union(*(each.free for each in indices)), sort)
            chosen = entry(of, *indices[:position], monomial(j), *indices[position + 1 :])
            return sum_over([j], times(indicator(equal(index, monomial(j))), chosen))
    if of.kind == "table":
        return substitute(of.args[0], dict(zip(of.bound, indices, strict=True)))
    return monomial(node("entry", of, *indices))


def sum_over(indices: Sequence[Node], body: Node) -> Node:
    """The sum over all values of these indices, each of which has a sort."""
    if not indices:
        return body
    return plus(*(scaled(c, _contracted(tuple(indices), m)) for m, c in body.terms))


@lru_cache(maxsize=1 << 15)
def _contracted(indices: tuple[Node, ...], factors: Node) -> Node:
    atoms = list(factors.args)
    for position, atom in enumerate(atoms):
        others = atoms[:position] + atoms[position + 1 :]
        if atom.free.isdisjoint(indices):
            continue
        if atom.kind == "sum":
            more, (inner,) = opened(atom, factors.free.union(indices))
            return sum_over([*indices, *more], times(inner, monomial(*others)))
        for j in indices if atom.kind == "mean" and not any(x.kind == "sum" for x in below(atom)) else ():
            # The chances that a random index takes each of its values add up to 1.
            if j in atom.free and all(j not in other.free for other in others):
                inner = sum_over([j], atom.args[0])
                if not any(x.kind == "sum" for x in below(inner)):
                    return sum_over(
                        [each for each in indices if each is not j], times(mean(inner), monomial(*others))
                    )
        for j in indices if atom.kind == "indicator" and atom.args[0].kind == "zero" else ():
            difference = atom.args[0].args[0]
            for picked in (minus(monomial(j), difference), plus(monomial(j), difference)):
                is_used = any(j in other.free for other in others)
                if (
                    j not in picked.free
                    and sort_of(picked) == j.label.sort
                    and not (picked.is_random and is_used)
                ):
                    rest = substitute(monomial(*others), {j: picked})
                    return sum_over([each for each in indices if each is not j], rest)
    result, left = [], list(indices)
    while left:
        linked, inside = [left.pop(0)], []
        for j in linked:
            inside += [atom for atom in atoms if j in atom.free]
            atoms = [atom for atom in atoms if j not in atom.free]
            linked += [each for each in left if any(each in atom.free for atom in inside)]
            left = [each for each in left if each not in linked]
        result.append(_named_sum(linked, inside) if inside else size_of(linked[0].label.sort))
    return times(*result, monomial(*atoms))


def _named_sum(indices: list[Node], atoms: list[Node]) -> Node:
    """Any naming of the indices is right. This one gives equal sums the same names, as a rule."""

    def role(j: Node) -> object:
        value = monomial(j)
        uses = [(atom.shape, [arg is value for arg in atom.args]) for atom in atoms if j in atom.free]
        return j.label.sort, sorted(uses)

    alike = [list(group) for _, group in groupby(sorted(indices, key=role), key=role)]  # type: ignore[arg-type]
    orders = ([j for group in each for j in group] for each in product(*map(permutations, alike)))
    namings = (_renamed(order, [monomial(*atoms)]) for order in islice(orders, _ORDERS_TRIED))
    bound, (body,) = min(namings, key=lambda naming: naming[1][0].order)
    return polynomial((algebra.product_of([node("sum", m, bound=bound)]), c) for m, c in body.terms)


def sum_between(j: Node, low: Node, high: Node, body: Node) -> Node:
    if j.label.sort and ends(j.label.sort) == (low, high):
        return sum_over([j], body)
    j, (body,) = _ranging(j, low, high, body)
    if sort := j.label.sort:
        # Such a sum counts from 1, unless it picks entries from 0.
        if sort.first == 0 and not any(
            part.kind == "entry" and monomial(j) in part.args for part in below(body)
        ):
            shifted = fresh(body.free, Sort(1, sort.size))
            j, body = shifted, substitute(body, {j: minus(monomial(shifted), ONE)})
        return sum_over([j], body)
    last = minus(high, low)
    if isinstance(length := constant_in(last), int) and length < _WRITTEN_OUT:
        return plus(*(substitute(body, {j: plus(low, number(i))}) for i in range(length + 1)))
    parts = []
    for factors, coefficient in substitute(body, {j: plus(monomial(j), low)}).terms:
        inside = monomial(*(atom for atom in factors.args if j in atom.free))
        if inside is ONE:
            total = algebra.larger(plus(last, ONE), ZERO)
        else:
            bound, args = _renamed([j], [last, inside])
            total = monomial(node("range", *args, bound=bound))
        parts.append(
            scaled(coefficient, times(total, monomial(*(a for a in factors.args if j not in a.free))))
        )
    return plus(*parts)


def mean(x: Node) -> Node:
    return plus(*(scaled(c, _mean_of(m)) for m, c in x.terms))


def _mean_of(factors: Node) -> Node:
    for position, atom in enumerate(factors.args):
        if atom.is_random and (atom.kind == "sum" or (atom.kind == "range" and not atom.args[0].is_random)):
            indices, (*last, inner) = opened(atom, factors.free)
            inner = mean(times(inner, monomial(*factors.args[:position], *factors.args[position + 1 :])))
            return sum_between(indices[0], ZERO, last[0], inner) if last else sum_over(indices, inner)
    fixed = [atom for atom in factors.args if not atom.is_random]
    varying = [atom for atom in factors.args if atom.is_random]
    return monomial(*fixed, *([node("mean", monomial(*varying))] if varying else []))


def maximum(j: Node, low: Node, high: Node, where: Node, body: Node, kind: str = "max") -> Node:
    """The largest `body` over the j in range that meet `where`. As `argmax`, the first j to give it."""
    j, (where, body) = _ranging(j, low, high, where, body)
    offset, factor = ZERO, Fraction(1)
    if j.label.sort and where is TRUE:
        offset = polynomial((m, c) for m, c in body.terms if j not in m.free)
        if (body := minus(body, offset)) is not ZERO:
            factor = Fraction(abs(body.label[0]))
        elif kind == "max":
            return offset
    bound, args = _renamed([j], [low, high, where, scaled(1 / factor, body)])
    result = monomial(node(kind, *args, bound=bound))
    return plus(scaled(factor, result), offset) if kind == "max" else result


def for_all(j: Node, body: Node) -> Node:
    """For each j of its sort, or for each integer j if it has none."""
    if j not in body.free:
        return body
    if body.kind == "and":
        return both(*(for_all(j, part) for part in body.args))
    bound, args = _renamed([j], [body])
    return node("all", *args, bound=bound)


def iterate(state: Node, k: Node, step: Node, start: Node, count: Node) -> Node:
    """x_count, where x_0 = `start` and x_{k+1} = `step`, which is in terms of `state` (for x_k) and k."""
    if isinstance(steps := constant_in(count), int) and 0 <= steps <= _WRITTEN_OUT:
        for done in range(steps):
            start = substitute(step, {state: start, k: number(done)})
        return start
    bound, (step,) = _renamed([state, k], [step])
    result = node("iterate", node("step", step, bound=bound), start, count)
    return result if state.label.type.axes else entry(result)


def substitute(x: Node, values: Mapping[Node, Node]) -> Node:
    """Put numbers and tables in the place of variables, all at once."""
    relevant = tuple([pair for pair in values.items() if pair[0] in x.free])
    return _substituted(x, relevant) if relevant else x


@lru_cache(maxsize=1 << 17)
def _substituted(x: Node, pairs: tuple[tuple[Node, Node], ...]) -> Node:
    values = dict(pairs)
    if x.kind in VARIABLES:
        return values[x]
    if x.kind == "polynomial":
        changed = [(m if m.free.isdisjoint(values) else substitute(m, values), c) for m, c in x.terms]
        return polynomial(
            (n, c * d) for m, c in changed for n, d in ([(m, 1)] if m.kind == "product" else m.terms)
        )
    if x.kind == "product":
        return times(
            *(substitute(a, values) if not a.free.isdisjoint(values) else monomial(a) for a in x.args)
        )
    if x.kind == "mean" and any(new.is_random and not old.is_random for old, new in pairs):
        raise Refused("a random quantity cannot replace a fixed one inside an expectation")
    binder = x.args[0] if x.kind == "iterate" else x
    bound, args = _opened_for(binder, values)
    if x.kind == "iterate":
        return iterate(*bound, *args, *(substitute(arg, values) for arg in x.args[1:]))
    if build := _REBUILDERS.get(x.kind):
        return build(bound, *args)
    return node(x.kind, *args, label=x.label)


def _opened_for(x: Node, values: Mapping[Node, Node]) -> tuple[Sequence[Node], list[Node]]:
    arriving = frozenset().union(*(new.free for new in values.values()), values)
    bound, args = opened(x, arriving) if x.bound else ((), x.args)
    return bound, [substitute(arg, values) for arg in args]


def _plain(build: Callable[..., Node]) -> Callable[..., Node]:
    return lambda _, *args: build(*args)


_REBUILDERS: dict[str, Callable[..., Node]] = {
    "table": table,
    "sum": sum_over,
    "range": lambda bound, last, body: sum_between(bound[0], ZERO, last, body),
    "max": lambda bound, *args: maximum(bound[0], *args),
    "argmax": lambda bound, *args: maximum(bound[0], *args, kind="argmax"),  # type: ignore[misc]
    "all": lambda bound, body: for_all(bound[0], body),
    "entry": _plain(entry),
    "mean": _plain(mean),
    "abs": _plain(algebra.absolute),
    "and": _plain(both),
    "or": _plain(algebra.either),
    "not": _plain(algebra.negation),
    **{
        name: _plain(getattr(algebra, name))
        for name in (
            *("reciprocal", "sqrt", "exp", "log", "floor", "power", "indicator"),
            *("nonnegative", "positive", "zero"),
        )
    },
}
