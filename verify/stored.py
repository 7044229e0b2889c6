"""An exact instance as JSON, and back."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from theorems.language import Kind, Variable
from verify.evaluation import scalars
from verify.evaluation.batch import Batch, Sizes, shape_of
from verify.evaluation.numbers import Array
from verify.experiments.base import Experiment
from verify.problem import Problem

EXPERIMENT = "experiment"


class BadInstance(ValueError):
    """Values that do not make up an instance of the claim. The message says what is wrong with them."""


def written(problem: Problem, batch: Batch) -> dict[str, Any]:
    """Integers as numbers, other numbers as fractions in strings, and tables as nested lists.

    A number that an equation defines may be irrational, and is then `~` and its first digits.
    """
    stored: dict[str, Any] = {EXPERIMENT: problem.experiment.name} if problem.experiment.name else {}
    stored |= batch.sizes
    for variable in problem.parameters:
        convert = int if variable.type.kind is Kind.INTEGER else _text
        stored[variable.name] = np.asarray(np.frompyfunc(convert, 1, 1)(batch.values[variable])).tolist()[0]
    return stored | problem.experiment.written(batch)


def _text(entry: object) -> str:
    return scalars.written(entry) if isinstance(entry, arb) else str(entry)


def parsed(problem: Problem, stored: Mapping[str, Any]) -> Batch:
    try:
        sizes = {name: _size(name, stored[name], name in problem.axis_sizes) for name in problem.sizes}
        special = _special(problem.experiment, stored, sizes)
        values = {v: x[None] for v, x in special.items() if v not in problem.parameters}
        for variable in problem.parameters:
            given = special[variable] if variable in special else stored[variable.name]
            values[variable] = _array(variable, given, shape_of(variable, sizes))
    except KeyError as missing:
        raise BadInstance(f"the instance has no value for {missing}") from None
    return Batch(1, sizes, values)


def _special(experiment: Experiment, stored: Mapping[str, Any], sizes: Sizes) -> dict[Variable, Any]:
    for name, expected in experiment.derived_sizes(sizes).items():
        if sizes[name] != expected:
            raise BadInstance(f"{name} must be {expected} at these sizes, but it is {sizes[name]}")
    try:
        return experiment.parsed(stored, sizes)
    except TypeError:
        raise BadInstance(f"the rule of '{experiment.name}' is not laid out as in a report") from None


def _size(name: str, value: object, is_axis: bool) -> int:
    if not isinstance(value, int) or (is_axis and value < 1):
        raise BadInstance(f"{name} must be a {'positive ' * is_axis}whole number, but it is {value!r}")
    return value


def _array(variable: Variable, given: object, shape: tuple[int, ...]) -> Array:
    entries = np.array([given], dtype=object)
    if entries.shape[1:] != shape:
        raise BadInstance(f"{variable.name} must have shape {shape}, but it has {entries.shape[1:]}")

    def number(entry: object) -> object:
        if isinstance(entry, str) and entry.startswith(("~", "[")):
            # These digits are for the reader. The equation that defines the variable gives it again.
            return arb.nan()
        try:
            return scalars.rational(Fraction(str(entry)))
        except (ValueError, ZeroDivisionError):
            raise BadInstance(f"{variable.name} holds {entry!r}, which is no fraction or decimal") from None

    return np.asarray(np.frompyfunc(number, 1, 1)(entries))
