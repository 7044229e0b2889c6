"""What is true of a factor because of what it is: an absolute value, a maximum, a recursion and so on."""

from collections.abc import Iterator
from typing import NamedTuple

from theorems import axioms
from verify.proof.context import Context, is_scalar
from verify.proof.facts import COMPARISONS, Fact, plainly, term_of, wildcard
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    UNIT,
    ZERO,
    absolute,
    at_most,
    both,
    equal,
    minus,
    monomial,
    negation,
    nonnegative,
    plus,
    polynomial,
    power,
    scaled,
    times,
    zero,
)
from verify.proof.kernel.binding import between, opened, substitute, sum_between
from verify.proof.kernel.nodes import Node, is_integer
from verify.proof.kernel.rules import Kernel, maximiser, unrolled
from verify.proof.library import guarded


class Offer(NamedTuple):
    """A fact about the atom, times these other factors of its product. The search takes the cheap first."""

    fact: Fact
    price: int
    using: tuple[Node, ...] = ()


def facts_about(context: Context, atom: Node, beside: tuple[Node, ...], is_inside: bool) -> Iterator[Offer]:
    """z3 itself knows what an absolute value, an indicator or a reciprocal is, where it stands alone."""
    kernel, x = context.kernel, monomial(atom)
    inside, is_alone = atom.args[0] if atom.args else x, not (beside or is_inside)
    match atom.kind:
        case "max" if atom.args[2] is TRUE:
            yield Offer(attained(kernel, atom), 1)
        case "abs" if not is_alone:
            for side in (inside, scaled(-1, inside)):
                yield Offer(plainly(kernel, at_most(side, x), reason="triangle inequality"), 1)
                yield Offer(plainly(kernel, at_most(x, side), nonnegative(side)), 1)
            if len(inside.args) == 2:
                apart = plus(*(absolute(polynomial([term])) for term in inside.terms))
                yield Offer(plainly(kernel, at_most(x, apart), reason="triangle inequality"), 3)
            if atom in beside:
                yield Offer(plainly(kernel, equal(times(x, x), times(inside, inside))), 1, (atom,))
        case "sqrt" if atom in beside:
            yield Offer(plainly(kernel, equal(times(x, x), inside), nonnegative(inside)), 0, (atom,))
        case "reciprocal" if is_inside or (beside and not is_scalar(atom)):
            for part in inside.args:
                if part.args and all(beside.count(each) >= part.args.count(each) for each in part.args):
                    yield Offer(
                        plainly(kernel, equal(times(x, inside), ONE), negation(zero(inside))), 1, part.args
                    )
        case "indicator" if not is_alone:
            yield Offer(plainly(kernel, at_most(x, ONE)), 1)
            if inside.kind in COMPARISONS:
                compare = zero if inside.kind == "zero" else nonnegative
                yield Offer(plainly(kernel, compare(times(x, inside.args[0]))), 3)
        case "entry" if inside.kind == "iterate":
            rule = Fact(TRUE, lambda: kernel.recursion(atom), reason="the recursion")
            cases = (zero(inside.args[2]), at_most(ONE, inside.args[2]))
            for guard, value in zip(cases, unrolled(atom), strict=True):
                if guard is cases[1] or not (context.has_fixed(cases[1]) and context.side(cases[1])):
                    yield Offer(rule.hence(equal(x, value), plainly(kernel, guard, guard)), 1 + 3 * is_inside)
        case "range":
            for middle in (minus(inside, ONE), ZERO):
                yield Offer(_split(context, atom, middle), 2)
        case "power" if is_integer(atom.args[1]) and dict(atom.args[1].terms).get(UNIT, 0) >= 1:
            fewer = minus(atom.args[1], ONE)
            rule = guarded(context, axioms.NEXT_POWER, x=inside, k=fewer)
            yield Offer(rule.hence(equal(x, times(inside, power(inside, fewer)))), 1)


def _if(kernel: Kernel, guard: Node) -> list[Fact]:
    return [] if guard is TRUE else [plainly(kernel, guard, guard)]


def largest(kernel: Kernel, atom: Node) -> Fact:
    j = monomial(wildcard(atom.free, atom.bound[0].label.sort))
    low, high, where, _ = (substitute(arg, {atom.bound[0]: j}) for arg in atom.args)
    rule = Fact(TRUE, lambda: kernel.largest(atom, j), reason="a maximum is at least each term")
    return rule.hence(
        at_most(term_of(atom, j), monomial(atom)), *_if(kernel, both(between(low, j, high), where))
    )


def attained(kernel: Kernel, atom: Node, *, in_range: bool = False) -> Fact:
    """That a maximum is its maximiser's term, or else that its maximiser is in range."""
    low, high, at = *atom.args[:2], maximiser(atom)
    start = at if atom.bound[0].label.sort else low
    rule = Fact(TRUE, lambda: kernel.attained(atom, start), reason="a maximum is attained")
    statement = between(low, at, high) if in_range else equal(term_of(atom), monomial(atom))
    return rule.hence(statement, *_if(kernel, between(low, start, high)))


def _split(context: Context, atom: Node, middle: Node) -> Fact:
    (j,), (last, body) = opened(atom, context.indices | atom.free)
    parts = plus(sum_between(j, ZERO, middle, body), sum_between(j, plus(middle, ONE), last, body))
    rule = Fact(
        TRUE, lambda: context.kernel.split(j, ZERO, middle, last, body), reason="splitting off a term"
    )
    return rule.hence(equal(monomial(atom), parts), *_if(context.kernel, nonnegative(last)))
