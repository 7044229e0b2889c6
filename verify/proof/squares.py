"""The normal form multiplies squares out. This remembers them as written, since each is nonnegative."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import permutations

from theorems.language import Number, Table, Term
from theorems.language.binders import Reduce, ends
from theorems.language.operators import Op
from theorems.language.symbols import Call, _template
from theorems.language.term import Apply
from verify.proof.context import Context, is_discount, is_scalar
from verify.proof.facts import plainly, wildcard, wildcards_in
from verify.proof.kernel.algebra import minus, monomial, nonnegative, times
from verify.proof.kernel.binding import sort_between, substitute
from verify.proof.kernel.meaning import FOLDED, Reader
from verify.proof.kernel.nodes import Node, Refused
from verify.proof.kernel.sequent import reader_for

A_SQUARE = "a square is nonnegative"
_MOST_SQUARES = 4


def file_squares(context: Context, term: Term) -> None:
    sequent, bases = context.kernel.sequent, list[Node]()
    with suppress(Refused):
        bases += _squared_in(term, reader_for(sequent.sizes), frozenset())
    bases = [substitute(x, sequent.definitions) for x in dict.fromkeys(bases) if not is_scalar(x)][
        :_MOST_SQUARES
    ]
    for base in bases:
        if len(base.args) > 1:
            context.index.add(plainly(context.kernel, nonnegative(times(base, base)), reason=A_SQUARE))
    # If one is an average of the other, then the square of their difference gives Jensen's inequality.
    for inner, outer in permutations(bases, 2):
        if any(atom.kind in ("sum", "mean") for product in outer.args for atom in product.args):
            apart = {
                j: monomial(wildcard(outer.free | inner.free, j.label.sort)) for j in wildcards_in(inner)
            }
            discount = monomial(*filter(is_discount, outer.args[0].args))
            gap = minus(times(discount, substitute(inner, apart)), outer)
            context.index.add(
                plainly(context.kernel, nonnegative(times(gap, gap)), reason="Jensen's inequality")
            )


def _squared_in(term: Term, reader: Reader, taken: frozenset[Node]) -> Iterator[Node]:
    if term.label is Op.POWER and term.args[1] == Number(2) and not term.type.axes:
        yield reader.read(term.args[0]).form
    if isinstance(term, Table) or (isinstance(term, Reduce) and not term.is_infinite):
        j = wildcard(
            taken, sort_between(*(reader.read(end).form for end in term.outside or ends(term.type.axes[0])))
        )
        yield from _squared_in(term.body, reader.within({term.args[0]: monomial(j)}), taken | {j})
    elif type(term) is Call and term.label not in FOLDED and _has_square(term):
        yield from _squared_in(term.unfolded, reader, taken)
    elif isinstance(term, Apply):
        for arg in term.args:
            yield from _squared_in(arg, reader, taken)


@lru_cache(maxsize=1024)
def _has_square(term: Term) -> bool:
    if (
        type(term) is Call
        and term.label not in FOLDED
        and _has_square(_template(term.label.definition, tuple(arg.type for arg in term.args))[1])
    ):
        return True
    return term.label is Op.POWER or any(map(_has_square, term.args))
