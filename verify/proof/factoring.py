"""Factoring a rational function of atoms. It only suggests factors, and the kernel checks them."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from verify.proof.kernel.algebra import atom_in, monomial, number, plus, polynomial, product_of, scaled, times
from verify.proof.kernel.nodes import Node

_LARGEST_FACTORED = 10**12


def _atoms(x: Node) -> list[Node]:
    found = [
        each
        for m in x.args
        for a in m.args
        for each in (_atoms(a.args[0]) if a.kind == "reciprocal" else [a])
    ]
    return list(dict.fromkeys(found))


@lru_cache(maxsize=1024)
def factors_of(x: Node) -> list[tuple[Node, int]]:
    """Irreducible polynomials, primes and perhaps -1, each with its exponent, whose product is x."""
    atoms = _atoms(x)
    ring: Any = fmpq_mpoly_ctx.get(("x", max(len(atoms), 1)), "lex")
    unknowns = dict(zip(atoms, ring.gens(), strict=False))

    def quotient(part: Node) -> tuple[Any, Any]:
        top, bottom = ring.constant(0), ring.constant(1)
        for product, c in part.terms:
            above, beneath = ring.constant(fmpq(c.numerator, c.denominator)), ring.constant(1)
            for atom in product.args:
                up, down = quotient(atom.args[0])[::-1] if atom.kind == "reciprocal" else (unknowns[atom], 1)
                above, beneath = above * up, beneath * down
            top, bottom = top * beneath + above * bottom, bottom * beneath
            common = top.gcd(bottom)
            top, bottom = (top / common, bottom / common) if common else (top, bottom)
        return top, bottom

    top, bottom = quotient(x)
    if not top or not bottom:
        return [(x, 1)]
    scale, found = Fraction(1), []
    for side, direction in ((top, 1), (bottom, -1)):
        content, factors = side.factor()
        scale *= _fraction(content) ** direction
        for factor, count in factors:
            terms = (
                (product_of(a for a, d in zip(atoms, degrees, strict=True) for _ in range(d)), _fraction(c))
                for degrees, c in factor.terms()
            )
            found.append((polynomial(terms), direction * int(count)))
    for whole, direction in ((abs(scale.numerator), 1), (scale.denominator, -1)):
        primes = fmpz(whole).factor() if whole < _LARGEST_FACTORED else [(whole, 1)]
        found += [(number(int(prime)), direction * int(count)) for prime, count in primes]
    return found + [(number(-1), 1)] * (scale < 0)


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def tidied(x: Node) -> Node:
    """What x is where it has a value: (√y)² is y, and y/y is 1."""
    terms = []
    for product, coefficient in x.terms:
        atoms, factors = list(product.args), []
        for atom in product.args:
            if atom.kind == "sqrt" and atoms.count(atom) > 1:
                atoms.remove(atom)
                atoms.remove(atom)
                factors.append(atom.args[0])
            elif atom.kind == "reciprocal" and atom in atoms and (divisor := atom_in(atom.args[0])) in atoms:
                atoms.remove(atom)
                atoms.remove(divisor)
        term = scaled(coefficient, times(monomial(*atoms), *factors))
        terms.append(tidied(term) if factors else term)
    return plus(*terms)
