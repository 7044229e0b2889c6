"""A claim as the kernel sees it: what is given, and what is to be shown."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from theorems.claim import Claim
from theorems.language import Number, Term, Variable
from theorems.language.operators import RELATIONS, Op
from theorems.settings.data import DATA
from verify.proof.kernel.algebra import TRUE, both, implies, minus, monomial, scaled
from verify.proof.kernel.binding import opened, substitute, table
from verify.proof.kernel.meaning import Meaning, Reader, indices_for, variable_for
from verify.proof.kernel.nodes import Node, Refused, below, is_integer, node

# Without any other structural assumption the symbols mean something else: n is random, or P changes.
MAY_BE_DROPPED = {
    "independence",
    "same-law",
    "independent-pairs",
    "independent-arms",
    "nonanticipation",
    "fixed-means",
}
_ARITHMETIC = {Op.ADD, Op.SUBTRACT, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.ABS, Op.SQRT, Op.LOG, Op.EXP}


class Given(NamedTuple):
    """A statement that is almost surely true, with the names of the assumptions that make it so."""

    statement: Node
    names: tuple[str, ...]


@dataclass(frozen=True)
class Sequent:
    """`definitions` are the assumptions of the form x = ..., already put in the place of x."""

    givens: tuple[Given, ...]
    conclusion: Meaning
    definitions: dict[Node, Node]
    defining: tuple[str, ...]
    sizes: frozenset[str]


@lru_cache(maxsize=64)
def reader_for(sizes: frozenset[str]) -> Reader:
    return Reader(sizes)


def sizes_in(claim: Claim) -> frozenset[str]:
    return frozenset(each.size for term in (claim.conclusion, *claim.conditions) for each in term.sets)


def structure_of(claim: Claim, sizes: frozenset[str], only_in_force: bool) -> list[Given]:
    """How the data arise, as statements with no inner parts. They are about the setting's own variables."""
    if claim.setting.name not in DATA:
        return []
    standing = [each for each in claim.setting.assumptions if not claim.drops(each.name)]
    assumptions = claim.in_force if only_in_force else (*claim.assumptions, *standing)
    data = [reader_for(sizes).read(variable).form for variable in DATA[claim.setting.name]]
    drawn = node("drawn", *data, label=claim.setting.name)
    named = [each.name for each in assumptions if not each.conditions and not each.in_types]
    return [Given(drawn, ()), *(Given(node("holds", label=name), (name,)) for name in named)]


def sequent_of(claim: Claim) -> Sequent:
    for each in claim.setting.assumptions:
        if claim.drops(each.name) and not each.conditions and each.name not in MAY_BE_DROPPED:
            raise Refused(f"the prover has no rules for a setting without '{each.name}'")
    sizes = sizes_in(claim)
    reader = reader_for(sizes)
    conclusion = reader.read(claim.conclusion)
    owners = {condition: each.name for each in claim.in_force for condition in each.conditions}
    givens = structure_of(claim, sizes, only_in_force=False)
    equations = []
    for condition in claim.conditions:
        names: tuple[str, ...] = (owners[condition],) if condition in owners else ()
        try:
            form, needs = reader.read(condition)
        except Refused:
            continue
        if needs.is_random and any(part.kind == "mean" for part in below(form)):
            continue
        equations.append((len(givens), condition, Meaning(form, needs)))
        givens.append(Given(both(form, needs) if _is_plain(condition) else implies(needs, form), names))

    definitions: dict[Node, Node] = {}
    defining: list[str] = []
    owed = TRUE
    for position, condition, (form, needs) in equations:
        candidates = [variable_for(variable, sizes) for variable in condition.variables]
        if not (found := _solved(substitute(form, definitions), candidates)):
            continue
        # The equation is a fact about values only if its sides have them, so that is owed as well.
        needs, names = both(owed, substitute(needs, definitions)), givens[position].names
        if not needs.free.isdisjoint(found):
            continue
        givens = [_rewritten(given, found, needs, names) for given in givens]
        conclusion = Meaning(
            substitute(conclusion.form, found), both(needs, substitute(conclusion.needs, found))
        )
        definitions = {name: substitute(value, found) for name, value in definitions.items()} | found
        defining += names
        owed = needs
    kept = tuple(given for given in givens if given.statement is not TRUE)
    return Sequent(kept, conclusion, definitions, tuple(defining), sizes)


def _rewritten(given: Given, definition: dict[Node, Node], needs: Node, names: tuple[str, ...]) -> Given:
    if given.statement.free.isdisjoint(definition):
        return given
    return Given(implies(needs, substitute(given.statement, definition)), (*given.names, *names))


def _is_plain(condition: Term) -> bool:
    """A comparison of such terms can only be true where each of its parts has a value."""
    return condition.label in RELATIONS and all(
        isinstance(part, Number | Variable) or part.label in _ARITHMETIC
        for side in condition.args
        for part in side.walk()
    )


def _solved(equation: Node, candidates: list[Node]) -> dict[Node, Node] | None:
    """The value of the first variable that an equation defines, in all its entries."""
    indices: list[Node] = []
    while equation.kind == "all":
        more, (equation,) = opened(equation, frozenset(indices))
        indices += more
    if equation.kind != "zero" or equation.is_random:
        return None
    difference = equation.args[0]
    for name in candidates:
        declared = name.label
        if declared.is_size or declared.sort or len(declared.type.axes) != len(indices):
            continue
        for factors, coefficient in difference.terms:
            atom = factors.args[0] if len(factors.args) == 1 else TRUE
            if not (atom is name or (atom.kind == "entry" and atom.args[0] is name)):
                continue
            at = [j for position in atom.args[1:] for j in indices if position is monomial(j)]
            sorts = [j.label.sort for j in indices_for(declared.type.axes)]
            if len(set(at)) < len(indices) or [j.label.sort for j in at] != sorts or abs(coefficient) != 1:
                continue
            value = minus(monomial(atom), scaled(coefficient, difference))
            if name not in value.free and (is_integer(value) or not is_integer(name)):
                return {name: table(at, value)}
    return None
