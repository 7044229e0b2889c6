"""Meeting an equation such as U = T*U by Newton's method, which is exact on piecewise linear ones."""

from fractions import Fraction

import numpy as np

from theorems.language import Iterate, Table, Term, Variable
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import Op
from theorems.language.symbols import Call
from verify.evaluation.batch import Batch
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import Array, Numbers

_MOST_STEPS = 8
_FLOAT_PROBE, _EXACT_PROBE = 1e-4, Fraction(1, 10**30)
_ROUNDING = 4e-15


def before_solving(variable: Variable) -> Variable:
    """In a residual, this stands for the value that the variable had at first."""
    return Variable(f"<{variable.name}>", variable.type)


def is_piecewise_linear(term: Term, x: Variable) -> bool:
    if term == x or x not in term.variables:
        return True
    if isinstance(term, Call):
        return is_piecewise_linear(term.unfolded, x)
    varying = [position for position, arg in enumerate(term.args) if x in arg.variables]
    if isinstance(term, Iterate):
        fits = is_piecewise_linear(term.body, term.bound[0])
    elif isinstance(term, Reduce | Table):
        fits = term.label in (None, Fold.SUM, Fold.MAX, Fold.MIN) and varying == [len(term.args) - 1]
    elif term.label in (Op.MULTIPLY, Op.MATMUL):
        fits = len(varying) == 1
    elif term.label in (Op.DIVIDE, Op.ENTRY):
        fits = varying == [0]
    else:
        fits = term.label in (Op.ADD, Op.SUBTRACT, Op.NEGATE, Op.ABS, Op.LARGER, Op.SMALLER, Op.TRANSPOSE)
    return fits and all(is_piecewise_linear(term.args[position], x) for position in varying)


def solved(variable: Variable, residual: Term, batch: Batch, numbers: Numbers) -> Array:
    """A value near the variable's own at which `residual` is 0, where one is found."""
    given = batch.values[variable]
    needed = {v: batch.values[v] for v in residual.variables if v in batch.values}
    batch = Batch(batch.count, batch.sizes, {**needed, before_solving(variable): given})
    x, rows = given.reshape(batch.count, -1).copy(), np.arange(batch.count)
    unknowns = x.shape[1]

    def residuals(at: Array, points: Array) -> Array:
        probed = batch.take(at).updated({variable: points.reshape(-1, *given.shape[1:])})
        values = Evaluator(numbers, probed).value(residual)
        return values.reshape(len(values), -1)

    for _ in range(_MOST_STEPS):
        left = residuals(rows, x[rows])
        unsolved = _is_unsolved(left, x[rows], numbers)
        rows, left = rows[unsolved], left[unsolved]
        if not len(rows):
            break
        probe = _probe(x[rows], numbers)
        nudged = x[rows, None] + probe * numbers.integers(np.eye(unknowns))
        changes = residuals(rows.repeat(unknowns), nudged).reshape(len(rows), unknowns, -1) - left[:, None]
        slopes = numbers.divide(changes, probe)
        if left.shape[1] == unknowns:
            step = left[:, None] @ numbers.inverse(slopes)
        else:
            # With more unknowns than equations, the shortest step that solves them.
            across = slopes.swapaxes(1, 2)
            step = left[:, None] @ numbers.inverse(across @ slopes) @ across
        usable = numbers.finite(step[:, 0]).min(axis=1) == 1
        rows = rows[usable]
        x[rows] -= step[usable, 0]
        if not len(rows):
            break
    return x.reshape(given.shape)


def _is_unsolved(left: Array, x: Array, numbers: Numbers) -> Array:
    if numbers is FLOATS:
        return np.asarray(np.abs(left).max(axis=1) > _ROUNDING * np.abs(x).max(axis=1))
    return np.asarray((numbers.finite(left).min(axis=1) == 1) & (left != 0).any(axis=1))


def _probe(x: Array, numbers: Numbers) -> Array:
    if numbers is FLOATS:
        return np.asarray(_FLOAT_PROBE * (1e-3 + np.abs(x).max(axis=1))[:, None, None])
    return np.full((1, 1, 1), numbers.rational(_EXACT_PROBE))
