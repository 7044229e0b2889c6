"""The values of a wrong step's main parts on its counterexample."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from theorems.claim import Claim
from theorems.language import Equal, IllTyped, Kind, Number, Term, Variable
from theorems.language.operators import Op
from verify.evaluation.numbers import Untestable
from verify.findings import Instance, Method
from verify.reading.argument.shapes import table_of
from verify.replaying import replay
from verify.stored import BadInstance

_MOST, _LONGEST_FRACTION = 5, 16
_ARITHMETIC = (Op.ADD, Op.SUBTRACT, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.ABS)


def values_of(claim: Claim, failure: Instance, only: Sequence[Term] = ()) -> tuple[tuple[Term, str], ...]:
    """Of the terms `only`, if any are given."""
    if failure.method is Method.STATISTICAL:
        return ()
    sides = (failure.left.formula, failure.right.formula)
    entry = [int(each) for each in dict(failure.at).get("entry", "").strip("()").split(",") if each]
    found = []
    parts = dict.fromkeys(each for side in sides for each in _parts(side) if each not in sides)
    for part in only or islice(parts, _MOST):
        with suppress(BadInstance, Untestable, IllTyped):
            if part.type.axes and part.type.rank == len(entry):
                part = part[tuple(entry)]
            if not part.type.axes:
                side = replay(replace(claim, conclusion=Equal(part, part)), failure.values).left
                is_long = side.approximately is not None and (
                    side.value[0] == "~" or len(side.value) > _LONGEST_FRACTION
                )
                found.append((part, f"≈{side.approximately:.5g}" if is_long else side.value))
    return tuple(found)


def _parts(term: Term) -> Iterator[Term]:
    """What is left when the arithmetic is taken away: norms, sums, values and probabilities."""
    if term.label in _ARITHMETIC:
        for each in term.args:
            yield from _parts(each)
    elif not (
        isinstance(table_of(term), Variable | Number) or term.type.random or term.type.kind is Kind.TRUTH
    ):
        yield term
