"""Differentiation, by the rules of calculus applied to the tree."""

from functools import lru_cache, reduce

from theorems.language import Derivative, Number, Table, Term, Variable, log
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import Op
from theorems.language.symbols import Call
from verify.evaluation.numbers import Untestable
from verify.evaluation.series import Geometric, as_geometric

_LINEAR = (Op.NEGATE, Op.ENTRY, Op.TRANSPOSE)


@lru_cache(maxsize=256)
def differentiated(term: Derivative) -> Term:
    """The same derivative, worked out. It is undefined wherever the function itself is."""
    (x,), (at,) = term.bound, term.outside
    return (_slope(term.body, x) + 0 * term.body).substitute({x: at})


def _slope(term: Term, x: Variable) -> Term:
    if x not in term.variables:
        return 0 * term
    if term == x:
        return Number(1)
    if isinstance(term, Call):
        return _slope(term.unfolded, x)
    if isinstance(term, Derivative):
        return _slope(differentiated(term), x)
    if isinstance(term, Reduce) and term.is_infinite:
        return _slope(as_geometric(term), x)
    varying = [position for position, arg in enumerate(term.args) if x in arg.variables]

    def through(position: int) -> Term:
        return term.func(*(_slope(arg, x) if i == position else arg for i, arg in enumerate(term.args)))

    is_a_sum = isinstance(term, Table) or (isinstance(term, Reduce) and term.label is Fold.SUM)
    if (is_a_sum and varying == [len(term.args) - 1]) or (term.label in _LINEAR and varying == [0]):
        return through(varying[0])
    u = term.args[0]
    if isinstance(term, Geometric):
        return term @ _slope(u, x) @ term if u.type.axes else term * _slope(u, x) * term
    match term.label:
        case Op.ADD | Op.SUBTRACT:
            return term.func(*(_slope(arg, x) for arg in term.args))
        case Op.MULTIPLY | Op.MATMUL:
            return reduce(Term.__add__, map(through, varying))
        case Op.DIVIDE:
            return (_slope(u, x) - term * _slope(term.args[1], x)) / term.args[1]
        case Op.INVERSE:
            return -(term @ _slope(u, x) @ term)
        case Op.POWER if not u.type.axes and varying == [0]:
            return term.args[1] * u ** (term.args[1] - 1) * _slope(u, x)
        case Op.POWER if not u.type.axes:
            return term * _slope(term.args[1] * log(u), x)
        case Op.LOG if not u.type.axes:
            return _slope(u, x) / u
        case Op.EXP if not u.type.axes:
            return term * _slope(u, x)
        case Op.SQRT if not u.type.axes:
            return _slope(u, x) / (2 * term)
    raise Untestable(f"there is no rule for the derivative of {term}")
