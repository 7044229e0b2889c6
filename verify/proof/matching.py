"""Finding where a fact applies: the factors of a product, inside its sums and expectations too."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from verify.proof.facts import wildcards_in
from verify.proof.kernel.algebra import ZERO, atom_in, minus, monomial, plus, scaled
from verify.proof.kernel.binding import ends, opened, substitute, sum_over
from verify.proof.kernel.nodes import Node, Rational, Refused, is_integer

Values = dict[Node, Node]
_MOST_INDICES = 5


class Layer(NamedTuple):
    """A sum over `ranges`, or with none an expectation, which the factors in `beside` then multiply."""

    ranges: tuple[tuple[Node, Node, Node], ...]
    beside: tuple[Node, ...]


class Site(NamedTuple):
    """Factors, and what stands around them, from the inside out."""

    atoms: tuple[Node, ...]
    layers: tuple[Layer, ...] = ()

    @property
    def indices(self) -> list[Node]:
        return [j for layer in self.layers for j, _, _ in layer.ranges]


@lru_cache(maxsize=1 << 13)
def sites_in(atoms: tuple[Node, ...], taken: frozenset[Node], may_open_sums: bool = True) -> list[Site]:
    found = [Site(atoms)]
    taken = taken.union(*(atom.free for atom in atoms))
    for position, atom in enumerate(atoms):
        if atom in atoms[:position] or (atom.kind == "sum" and not may_open_sums):
            continue
        beside = atoms[:position] + atoms[position + 1 :]
        for ranges, inside in _views(atom, taken):
            deeper = taken.union(j for j, _, _ in ranges)
            for site in sites_in(inside.args[0].args, deeper, atom.kind != "sum"):
                found.append(Site(site.atoms, (*site.layers, Layer(ranges, beside))))
    return found


def _views(atom: Node, taken: frozenset[Node]) -> Iterator[tuple[tuple[tuple[Node, Node, Node], ...], Node]]:
    """A sum over several indices is a sum over any of them, of a sum over the others."""
    if atom.kind == "mean":
        yield (), atom.args[0]
    elif atom.kind == "range":
        (j,), (last, body) = opened(atom, taken)
        yield ((j, ZERO, last),), body
    elif atom.kind == "sum" and len(atom.bound) <= _MOST_INDICES:
        indices, (body,) = opened(atom, taken)
        for inner in (each for count in range(min(3, len(indices))) for each in combinations(indices, count)):
            yield tuple((j, *ends(j.label.sort)) for j in indices if j not in inner), sum_over(inner, body)


def without(atoms: tuple[Node, ...], *removed: Node) -> tuple[Node, ...]:
    left = list(atoms)
    for atom in removed:
        left.remove(atom)
    return tuple(left)


def occurrences(
    pattern: Sequence[Node], atoms: tuple[Node, ...]
) -> Iterator[tuple[Values, tuple[Node, ...]]]:
    """Values for the wildcards that make the pattern's atoms some of these, and the atoms left over."""
    seen = []
    for values, rest in _among(pattern, atoms, {}):
        try:
            filled = substitute(monomial(*pattern), values)
        except Refused:
            continue
        if filled.args == monomial(*without(atoms, *rest)).args and values not in seen:
            seen.append(values)
            yield values, rest


def _among(
    pattern: Sequence[Node], atoms: tuple[Node, ...], values: Values
) -> Iterator[tuple[Values, tuple[Node, ...]]]:
    if not pattern:
        yield values, atoms
        return
    for position, atom in enumerate(atoms):
        if atom.shape == pattern[0].shape and atom not in atoms[:position]:
            for more in _aligned(pattern[0], atom, values):
                yield from _among(pattern[1:], atoms[:position] + atoms[position + 1 :], more)


@lru_cache(maxsize=1 << 14)
def _wildcards(pattern: Node) -> list[Node]:
    return wildcards_in(pattern)


def _aligned(pattern: Node, target: Node, values: Values) -> Iterator[Values]:
    """Guesses, which `occurrences` checks."""
    missing = [each for each in _wildcards(pattern) if each not in values]
    if not missing:
        if (
            pattern.kind != "polynomial"
            or atom_in(pattern) not in values
            or values[pattern.args[0].args[0]] is target
        ):
            yield values
    elif pattern in missing:
        yield {**values, pattern: monomial(target)}
    elif (
        pattern.kind == target.kind == "polynomial"
        and len(missing) == 1
        and (slope := _slope(pattern, missing[0]))
    ):
        offset = substitute(minus(pattern, scaled(slope, monomial(missing[0]))), values)
        if is_integer(solution := scaled(slope, plus(target, scaled(-1, offset)))):
            yield {**values, missing[0]: solution}
    elif pattern.kind == target.kind and len(pattern.args) == len(target.args):
        if pattern.kind in ("product", "polynomial"):
            yield from (more for more, _ in _among(pattern.args, target.args, values))
        else:
            yield from _pairwise(pattern.args, target.args, values)


def _slope(x: Node, j: Node) -> Rational:
    """1 or -1 if x is ±j plus something free of j, and otherwise 0."""
    terms = [(m, c) for m, c in x.terms if j in m.free]
    return terms[0][1] if len(terms) == 1 and terms[0][0].args == (j,) and abs(terms[0][1]) == 1 else 0


def _pairwise(patterns: Sequence[Node], targets: Sequence[Node], values: Values) -> Iterator[Values]:
    if not patterns:
        yield values
        return
    for more in _aligned(patterns[0], targets[0], values):
        yield from _pairwise(patterns[1:], targets[1:], more)
