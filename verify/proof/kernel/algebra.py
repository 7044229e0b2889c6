"""The normal form of numbers and statements that bind no index.

Every function here is total: outside its domain it is 0, as with 1/0 and log(-1). So x · (1/x) does not
cancel, and what a student's formula needs in order to have a value is proved apart (see `meaning.py`).
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import floor as rounded_down
from math import isqrt
from operator import attrgetter

from verify.proof.kernel.nodes import Node, Rational, Refused, is_integer, node

by_order = attrgetter("order")
MOST_TERMS = 600


def polynomial(terms: Iterable[tuple[Node, Rational]]) -> Node:
    totals: dict[Node, Rational] = {}
    for product, coefficient in terms:
        totals[product] = totals.get(product, 0) + coefficient
    products = sorted([product for product, total in totals.items() if total], key=by_order)
    coefficients = [c.numerator if (c := totals[each]).denominator == 1 else c for each in products]
    return node("polynomial", *products, label=tuple(coefficients))


def product_of(atoms: Iterable[Node]) -> Node:
    return _product(tuple(atoms))


@lru_cache(maxsize=1 << 16)
def _product(atoms: tuple[Node, ...]) -> Node:
    listed = sorted(atoms, key=by_order)
    # An indicator is its own square.
    kept = [x for i, x in enumerate(listed) if not (i and x.kind == "indicator" and x is listed[i - 1])]
    for atom in listed:
        if atom.kind == "reciprocal" and (size := atom_in(atom.args[0])) in kept and _is_size(size):
            kept.remove(atom)
            kept.remove(size)
    return node("product", *kept)


def _is_size(atom: Node) -> bool:
    return atom.kind == "name" and bool(atom.label.is_size)


@lru_cache(maxsize=1 << 16)
def monomial(*atoms: Node) -> Node:
    return node("polynomial", product_of(atoms), label=(1,))


UNIT = product_of(())


@lru_cache(maxsize=1 << 10)
def number(value: Rational) -> Node:
    return polynomial([(UNIT, value)])


ZERO, ONE = number(0), number(1)


def constant_in(x: Node) -> Rational | None:
    return 0 if x is ZERO else x.label[0] if x.args == (UNIT,) else None


def atom_in(x: Node) -> Node | None:
    return x.args[0].args[0] if x.label == (1,) and len(x.args[0].args) == 1 else None


def plus(*parts: Node) -> Node:
    return parts[0] if len(parts) == 1 else polynomial(term for part in parts for term in part.terms)


@lru_cache(maxsize=1 << 14)
def scaled(factor: Rational, x: Node) -> Node:
    return x if factor == 1 else polynomial((m, factor * c) for m, c in x.terms)


@lru_cache(maxsize=1 << 14)
def minus(x: Node, y: Node) -> Node:
    return polynomial([*x.terms, *((m, -c) for m, c in y.terms)])


def times(*factors: Node) -> Node:
    result = ONE
    if all(factor.label == (1,) for factor in factors):
        return monomial(*[atom for factor in factors for atom in factor.args[0].args])
    for factor in factors:
        result = factor if result is ONE else result if factor is ONE else _times(result, factor)
    return result


@lru_cache(maxsize=1 << 15)
def _times(x: Node, y: Node) -> Node:
    if len(x.args) * len(y.args) > MOST_TERMS:
        raise Refused(f"a product has more than {MOST_TERMS} terms")
    return polynomial((_product(m.args + n.args), c * d) for m, c in x.terms for n, d in y.terms)


def factored(x: Node) -> tuple[Rational, list[Node], Node]:
    """A nonzero x as a number, times atoms that divide all its terms, times the rest."""
    common: list[Node] = []
    rests = [list(product.args) for product in x.args]
    for atom in x.args[0].args:
        if all(atom in rest for rest in rests):
            common.append(atom)
            for rest in rests:
                rest.remove(atom)
    remainder = polynomial(zip(map(product_of, rests), x.label, strict=True))
    return remainder.label[0], common, scaled(Fraction(1, remainder.label[0]), remainder)


def reciprocal(x: Node) -> Node:
    if x is ZERO:
        return ZERO
    lead, common, rest = factored(x)
    parts = map(_reciprocal_of, common)
    last = ONE if rest is ONE else monomial(node("reciprocal", rest))
    return scaled(Fraction(1, lead), times(*parts, last))


def _reciprocal_of(atom: Node) -> Node:
    if atom.kind == "exp":
        return exp(scaled(-1, atom.args[0]))
    return atom.args[0] if atom.kind == "reciprocal" else monomial(node("reciprocal", monomial(atom)))


def absolute(x: Node) -> Node:
    if x is ZERO:
        return ZERO
    lead, common, rest = factored(x)
    parts = [a if a.kind in NEVER_NEGATIVE or _is_size(a) else node("abs", monomial(a)) for a in common]
    return scaled(abs(lead), monomial(*parts, *([] if rest is ONE else [node("abs", rest)])))


NEVER_NEGATIVE = ("abs", "sqrt", "exp", "indicator")


def larger(x: Node, y: Node) -> Node:
    return scaled(Fraction(1, 2), plus(x, y, absolute(minus(x, y))))


def sqrt(x: Node) -> Node:
    if (value := constant_in(x)) is not None and value >= 0:
        root = Fraction(isqrt(value.numerator), isqrt(value.denominator))
        if root * root == value:
            return number(root)
    return monomial(node("sqrt", x))


def exp(x: Node) -> Node:
    return ONE if x is ZERO else monomial(node("exp", x))


def log(x: Node) -> Node:
    if (atom := atom_in(x)) and atom.kind == "exp":
        return atom.args[0]
    return ZERO if x is ONE else monomial(node("log", x))


def floor(x: Node) -> Node:
    if (value := constant_in(x)) is not None:
        return number(rounded_down(value))
    return x if is_integer(x) else monomial(node("floor", x))


def power(base: Node, exponent: Node) -> Node:
    if (atom := atom_in(base)) and atom.kind == "exp":
        return exp(times(atom.args[0], exponent))
    value = constant_in(exponent)
    if value is not None and value.denominator <= 2:
        root = base if value.denominator == 1 else sqrt(base)
        if abs(value.numerator) <= (4 if len(root.args) > 1 else 16):
            return times(*[root if value > 0 else reciprocal(root)] * abs(value.numerator))
    return ONE if base is ONE else monomial(node("power", base, exponent))


TRUE, FALSE = node("and"), node("or")


def nonnegative(x: Node) -> Node:
    value = constant_in(x)
    return node("nonnegative", x) if value is None else TRUE if value >= 0 else FALSE


def positive(x: Node) -> Node:
    if is_integer(x):
        return nonnegative(minus(x, ONE))
    value = constant_in(x)
    return node("positive", x) if value is None else TRUE if value > 0 else FALSE


def zero(x: Node) -> Node:
    if (value := constant_in(x)) is not None:
        return FALSE if value else TRUE
    return node("zero", x if x.label[0] > 0 else scaled(-1, x))


def at_most(x: Node, y: Node) -> Node:
    return nonnegative(minus(y, x))


def equal(x: Node, y: Node) -> Node:
    return zero(minus(x, y))


def _joined(kind: str, parts: Iterable[Node], absorbing: Node) -> Node:
    flat = dict.fromkeys(each for part in parts for each in (part.args if part.kind == kind else [part]))
    if absorbing in flat:
        return absorbing
    return next(iter(flat)) if len(flat) == 1 else node(kind, *sorted(flat, key=by_order))


def both(*parts: Node) -> Node:
    return _joined("and", parts, FALSE)


def either(*parts: Node) -> Node:
    return _joined("or", parts, TRUE)


@lru_cache(maxsize=1 << 14)
def negation(statement: Node) -> Node:
    match statement.kind:
        case "and":
            return either(*map(negation, statement.args))
        case "or":
            return both(*map(negation, statement.args))
        case "nonnegative":
            return positive(scaled(-1, statement.args[0]))
        case "positive":
            return nonnegative(scaled(-1, statement.args[0]))
        case "not":
            return statement.args[0]
    return node("not", statement)


def implies(premise: Node, conclusion: Node) -> Node:
    return either(negation(premise), conclusion)


def indicator(statement: Node) -> Node:
    if statement.kind == "and":
        return times(*map(indicator, statement.args))
    if statement.kind == "not":
        return minus(ONE, indicator(statement.args[0]))
    return ZERO if statement is FALSE else monomial(node("indicator", statement))
