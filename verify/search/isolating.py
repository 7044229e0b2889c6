"""Solving an equation for a number that stands in it once, by undoing one operation after another."""

from theorems.language import REAL, Number, Term, Variable, exp, log, sqrt
from theorems.language.operators import Op


def isolated(left: Term, right: Term, x: Variable) -> Term | None:
    """A value of x that makes the sides equal wherever all three have a value. A root is the positive one."""
    if x in right.variables:
        left, right = right, left
    if x.type != REAL or x in right.variables or left.type.axes or right.type.axes:
        return None
    while left != x:
        holders = [position for position, arg in enumerate(left.args) if x in arg.variables]
        if len(holders) != 1 or (undone := _undone(left, holders[0], right)) is None:
            return None
        left, right = left.args[holders[0]], undone
    return right


def _undone(term: Term, position: int, value: Term) -> Term | None:
    """What the argument at this position must be, for the term to have this value."""
    other = term.args[position - 1]
    match term.label, position:
        case Op.ADD, _:
            return value - other
        case Op.SUBTRACT, _:
            return other - value if position else value + other
        case Op.MULTIPLY, _:
            return value / other
        case Op.DIVIDE, _:
            return other / value if position else value * other
        case Op.NEGATE, _:
            return -value
        case Op.EXP, _:
            return log(value)
        case Op.LOG, _:
            return exp(value)
        case Op.SQRT, _:
            return sqrt(value) ** 4
        case Op.POWER, 0 if other == Number(2):
            return sqrt(value)
        case Op.POWER, 1:
            return log(value) / log(other)
    return None
