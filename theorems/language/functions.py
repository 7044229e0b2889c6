"""Builders for what Python has no operator for, named as they are read aloud."""

from theorems.language.binders import ALWAYS, Fold, Reduce, as_indices, ends
from theorems.language.operators import Op
from theorems.language.term import Apply, Operand, Term, Variable, as_term
from theorems.language.types import IllTyped

Indices = Variable | tuple[Variable, ...]
Range = tuple[Operand, Operand]


class _Operator:
    def __init__(self, op: Op) -> None:
        self._op = op

    def __call__(self, *args: Operand) -> Term:
        return Apply(self._op, *args)


class _Folder:
    """`Sum(a, body)` runs over a's set, and `Sum(k, body, over=(0, n))` over a range with both ends."""

    def __init__(self, fold: Fold) -> None:
        self._fold = fold

    def __call__(
        self, indices: Indices, body: Operand, over: Range | None = None, where: Term = ALWAYS
    ) -> Term:
        first, *rest = as_indices(indices)
        if rest:
            return self(first, self(tuple(rest), body, over, where), over)
        if over is None:
            if first.type.within is None:
                raise IllTyped(f"{first} belongs to no set: give its range with over=(low, high)")
            over = ends(first.type.within)
        return Reduce.build(self._fold, first, *map(as_term, over), where, as_term(body))


sqrt, log, exp = _Operator(Op.SQRT), _Operator(Op.LOG), _Operator(Op.EXP)
floor, ceiling = _Operator(Op.FLOOR), _Operator(Op.CEILING)
larger, smaller = _Operator(Op.LARGER), _Operator(Op.SMALLER)
inverse, transpose, rank = _Operator(Op.INVERSE), _Operator(Op.TRANSPOSE), _Operator(Op.RANK)

Equal, Finite = _Operator(Op.EQ), _Operator(Op.FINITE)
Implies, Iff = _Operator(Op.IMPLIES), _Operator(Op.IFF)
If, Indicator = _Operator(Op.IF), _Operator(Op.INDICATOR)
E, Pr = _Operator(Op.EXPECTATION), _Operator(Op.PROBABILITY)

Sum, Product = _Folder(Fold.SUM), _Folder(Fold.PRODUCT)
Max, Min = _Folder(Fold.MAX), _Folder(Fold.MIN)
ForAll, Exists = _Folder(Fold.ALL), _Folder(Fold.ANY)
