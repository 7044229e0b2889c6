"""From the values that a student gives to an instance that the engine can work out, and back."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

import numpy as np

from theorems.claim import Claim
from theorems.language import Kind, Variable
from theorems.settings.bandit import ALGORITHMS
from theorems.vocabulary.mdp import R_max
from verify.course import tables, typed
from verify.course.errors import Unread
from verify.course.statements import Statement, excerpt, own_conditions
from verify.evaluation.batch import Batch, Sizes, shape_of
from verify.evaluation.evaluator import Evaluator, padded
from verify.evaluation.exact import EXACT
from verify.evaluation.scalars import rational
from verify.problem import Problem, problems_of
from verify.reading.formulas import Unreadable, expression
from verify.stored import EXPERIMENT, BadInstance, parsed

TABLES = ("joint", "stop", "rule")
LARGEST_SIZE, _MOST_WORK = 1_000, 2_000_000
_LAW = ("values", "chances")
_NAMED = "algorithm"
_AN_ENTRY = re.compile(r"([^(\[]+)[(\[]((?:\d{1,4}\b|[\s,|.·\[\]]|\\mid|\\cdot)+)[)\]]")


class Disallowed(ValueError):
    """The values are understood, and are no instance of the statement."""


@dataclass
class Given:
    """What a student typed, by name. `guesses` say where its reading was not the only possible one."""

    numbers: dict[str, Any] = field(default_factory=dict)
    cells: dict[str, dict[tuple[int, ...], Any]] = field(default_factory=dict)
    rows: dict[str, list[str]] = field(default_factory=dict)
    algorithm: str = ""
    guesses: list[str] = field(default_factory=list)


def tested(statement: Statement) -> Claim:
    """Finitely many rewards have a bound, so nobody need name one that the statement does not use."""
    claim = statement.claim
    is_used = any(R_max in term.variables for term in (claim.conclusion, *own_conditions(claim)))
    return claim.dropping("bounded") if R_max in claim.variables and not is_used else claim


def blanks(statement: Statement) -> list[Variable]:
    """What a counterexample must give. The list depends only on what the handout shows anyway."""
    claim = tested(statement)
    problem = problems_of(claim)[0]
    law = [v for name in _LAW for v in problem.parameters if v.name == name]
    means = ("mu", "sigma2", "r", "N") if law else ()
    own = [v for v in claim.variables if not v.type.random and v.name not in means]
    return sorted([*own, *law], key=lambda v: (v.name not in problem.sizes, bool(v.type.axes)))


def given_in(text: str, statement: Statement) -> Given:
    known = {v.name: v for v in (*statement.claim.variables, *blanks(statement))}
    given = Given()
    for entry in typed.entries_in(text):
        word = entry.name.lower()
        if word in TABLES:
            given.rows[word] = [*filter(None, [entry.value]), *entry.rows]
            continue
        rows = entry.rows if entry.name and not entry.value else []
        value = entry.value or ";".join(rows)
        name, place = _named(entry.name, known, statement)
        if word == _NAMED:
            given.algorithm = value.lower()
        elif value and name:
            other, _ = _named(value, known, statement) if value[0].isalpha() or value[0] == "\\" else ("", ())
            if other in given.cells:
                given.cells[name] = given.cells[other]
                continue
            read = given.numbers[other] if other in given.numbers else typed.nested(value)
            into: dict[Any, Any] = given.cells.setdefault(name, {}) if place else given.numbers
            if into.setdefault(place or name, read) != read:
                raise Unread(f"{entry.name} is given two values")
        elif value or (entry.name and not name):
            given.guesses.append(f"“{excerpt(f'{entry.name} = {value}')}” was not read")
        given.guesses += [f"“{excerpt(row)}” was not read" for row in entry.rows if not rows]
    return given


def _named(text: str, known: Mapping[str, Variable], statement: Statement) -> tuple[str, tuple[int, ...]]:
    """The variable, and for P(1 | 0, 0) or r(0, 1) the place in it. The name is empty if it has none."""
    entry = _AN_ENTRY.fullmatch(text)
    name = entry[1] if entry else text
    if name not in known:
        try:
            name = str(getattr(expression(name, statement.scope), "name", ""))
        except Unreadable:
            name = ""
    if name not in known:
        return "", ()
    # What is drawn stands before the bar, and comes last in the table.
    drawn, _, at = re.sub(r"\\mid", "|", entry[2] if entry else "").rpartition("|")
    indices, axes = re.findall(r"\d+", f"{at} {drawn}"), known[name].type.axes
    if len(indices) > len(axes):
        return "", ()
    return name, tuple(int(each) - axis.first for each, axis in zip(indices, axes, strict=False))


def instance_of(given: Given, statement: Statement) -> tuple[Problem, Batch]:
    """Raises `Unread` or `Disallowed`. No assumption with a formula is checked yet."""
    claim, numbers = tested(statement), dict(given.numbers)
    if "joint" in given.rows:
        law = tables.joint_law(given.rows["joint"])
        if numbers.get("n", law["n"]) != law["n"]:
            raise Unread(f"n is {numbers['n']}, but a row of `joint` has {law['n']} samples")
        if claim.drops("independence") and not claim.drops("same-law"):
            _require_one_law(law)
            # With that assumption the engine would symmetrise the table, and not take it as it is.
            claim = claim.dropping("same-law")
        numbers = {name: x for name, x in numbers.items() if name not in _LAW} | law
    problem = _problem(claim, given)
    variables = {v.name: v for v in problem.parameters}
    if "values" in variables and "values" not in numbers:
        numbers |= _usual_laws(numbers, given)
    arrays = {variables[name]: _array(name, x) for name, x in numbers.items() if name in variables}
    # One number stands for every entry of a table, and says nothing of its shape.
    filled = {v: x for v, x in arrays.items() if v.type.axes and not x.ndim and v.name not in _LAW}
    sizes = _sizes_beside(filled, problem, numbers, arrays)
    if any(prod(shape_of(v, sizes)) > _MOST_WORK for v in filled):
        raise Unread("it is too large to be worked out exactly")
    arrays |= {v: np.full(shape_of(v, sizes), x[()]) for v, x in filled.items()}
    given.guesses += [
        f"{v.name} = {x} was taken for every entry" for v, x in filled.items() if x[()] and arrays[v].size > 1
    ]
    values = {v: x.reshape(shape_of(v, sizes)) for v, x in arrays.items()}
    values |= {variables[name]: _from_cells(variables[name], given, sizes) for name in given.cells}
    stored: dict[str, Any] = {**sizes, **_special(problem, given, values, sizes)}
    if problem.is_drawn(sizes) or problem.exact_cost(sizes) > _MOST_WORK:
        raise Unread("it is too large to be worked out exactly")
    stored |= {v.name: x.tolist() for v, x in _completed(problem, values, sizes, stored).items()}
    try:
        return problem, parsed(problem, stored)
    except BadInstance as error:
        raise Unread(str(error)) from None


def _require_one_law(law: Mapping[str, Any]) -> None:
    first, *others = tables.marginals(law)
    for position, other in enumerate(others, 2):
        if other != first:
            raise Disallowed(
                f"all samples must have one law, but on {typed.written(law['values'])} the first has the "
                f"chances {typed.written(first)} and sample {position} has {typed.written(other)}"
            )


def _problem(claim: Claim, given: Given) -> Problem:
    problems = {each.experiment.name: each for each in problems_of(claim)}
    if given.algorithm and given.algorithm not in ALGORITHMS:
        raise Unread(f"the algorithm must be a table `rule`, or one of {', '.join(ALGORITHMS)}")
    asked = [*(name for name in TABLES if name in given.rows), *filter(None, [given.algorithm])]
    if not asked:
        return next(iter(problems.values()))
    sees = any("sees" in row.lower() for row in given.rows.get("rule", ()))
    names = {"stop": "stopped-high", "rule": "table/foreseen" if sees else "table"}
    if len(asked) > 1 or names.get(asked[0], asked[0]) not in problems:
        raise Unread(f"the statement's assumptions leave no room for `{'` with `'.join(asked)}`")
    return problems[names.get(asked[0], asked[0])]


def _usual_laws(numbers: Mapping[str, Any], given: Given) -> dict[str, Any]:
    """A mean alone stands for a coin."""
    name = next((each for each in ("mu", "r") if each in numbers), None)
    if name is None:
        return {}
    mean = _array(name, numbers[name])[..., None]
    given.guesses.append(f"{name} with no `values` was taken for the mean of draws that are 0 or 1")
    coin = np.concatenate([1 - mean, mean], axis=-1)
    return {"values": (0 * coin + [0, 1]).tolist(), "chances": coin.tolist()}


def _array(name: str, value: Any) -> Any:
    array = np.array(value, dtype=object)
    if not array.size or any(isinstance(entry, list) for entry in array.flat):
        raise Unread(f"the rows of {name} are empty, or differ in length")
    return array


def _fits(array: Any, shape: tuple[int, ...]) -> bool:
    """Brackets around one entry may be left out, and a matrix may have one row for each pair."""
    own = [length for length in array.shape if length > 1]
    layouts = [shape, (prod(shape[:-1]), shape[-1])] if len(shape) > 2 else [shape]
    return any(own == [length for length in layout if length > 1] for layout in layouts)


def _sizes_beside(
    filled: Mapping[Variable, Any],
    problem: Problem,
    numbers: Mapping[str, Any],
    arrays: Mapping[Variable, Any],
) -> dict[str, int]:
    """If the other tables do not settle the sizes, a table of one number has just one entry."""
    with suppress(Unread):
        return _sizes(problem, numbers, {v: x for v, x in arrays.items() if v not in filled})
    return _sizes(problem, numbers, arrays)


def _sizes(problem: Problem, numbers: Mapping[str, Any], arrays: Mapping[Variable, Any]) -> dict[str, int]:
    """As given, or else the only ones that fit every table."""
    sizes = {name: _size(name, numbers[name], problem) for name in problem.sizes if name in numbers}
    for variable, array in arrays.items():
        if array.ndim == variable.type.rank and variable.type.rank != 2:
            sizes = {axis.size: x for axis, x in zip(variable.type.axes, array.shape, strict=True)} | sizes
    derived = problem.experiment.derived_sizes(dict.fromkeys(problem.sizes, 1))
    unknown = [name for name in problem.sizes if name not in sizes and name not in derived]
    if missing := [x for x in unknown if not any(axis.size == x for v in arrays for axis in v.type.axes)]:
        raise Unread(f"it gives no value for {', '.join(missing).replace('atoms', 'values')}")
    lengths = sorted({1, *(length for array in arrays.values() for length in array.shape)})
    shaped = {v: x for v, x in arrays.items() if not any(axis.size in derived for axis in v.type.axes)}
    choices = (sizes | dict(zip(unknown, x, strict=True)) for x in product(lengths, repeat=len(unknown)))
    fitting = [each for each in choices if all(_fits(x, shape_of(v, each)) for v, x in shaped.items())]
    fitting = [x for x in fitting if all(a.shape == shape_of(v, x) for v, a in shaped.items())] or fitting
    if len(fitting) == 1:
        return fitting[0] | dict(problem.experiment.derived_sizes(fitting[0]))
    if unknown:
        raise Unread(f"the shapes of its tables do not settle {' and '.join(unknown)}: give them too")
    variable = next(v for v, x in shaped.items() if not _fits(x, shape_of(v, sizes)))
    wanted = " × ".join(map(str, shape_of(variable, sizes)))
    raise Unread(f"{variable.name} must be {f'a table of {wanted} numbers' if wanted else 'one number'}")


def _size(name: str, value: Any, problem: Problem) -> int:
    least = int(name in problem.axis_sizes)
    if not isinstance(value, Fraction) or value.denominator > 1 or not least <= value <= LARGEST_SIZE:
        raise Unread(f"{name} must be a whole number from {least} to the limit of {LARGEST_SIZE:,}")
    return int(value)


def _from_cells(variable: Variable, given: Given, sizes: Sizes) -> Any:
    shape = shape_of(variable, sizes)
    if variable.name in given.numbers or prod(shape) > _MOST_WORK:
        raise Unread(f"{variable.name} is too large, or is given both whole and by its entries")
    table = np.full(shape, None)
    for place, value in given.cells[variable.name].items():
        part = _array(variable.name, value)
        is_inside = all(0 <= at < length for at, length in zip(place, shape, strict=False))
        if not is_inside or not _fits(part, shape[len(place) :]):
            raise Unread(f"an entry of {variable.name} does not fit: states and actions count from 0")
        table[place] = part.reshape(shape[len(place) :])[()]
    if None in table.flat:
        given.guesses.append(f"the entries of {variable.name} that are not given were taken to be 0")
    table[np.equal(table, np.array(None))] = Fraction(0)
    return table


def _special(problem: Problem, given: Given, values: Mapping[Variable, Any], sizes: Sizes) -> dict[str, Any]:
    if "stop" in given.rows:
        return {"stop": tables.stopping_rule(given.rows["stop"])}
    paid = next((x.tolist() for v, x in values.items() if v.name == "values"), None)
    if not (problem.experiment.name.startswith("table") and paid):
        return {}
    if "rule" not in given.rows:
        given.guesses.append("it names no algorithm, so arm 1 was pulled in every round")
    foresees = problem.experiment.name != "table"
    return {"rule": tables.algorithm(given.rows.get("rule", ()), paid, sizes["T"], foresees)}


def _completed(
    problem: Problem, values: Mapping[Variable, Any], sizes: Sizes, stored: Mapping[str, Any]
) -> dict[Variable, Any]:
    """With all that the assumptions leave no choice about: a mean, P̃ = P, or the policy of one action."""
    found, by_name = dict(values), {v.name: x for v, x in values.items()}
    for step in problem.recipe:
        variable, shape = step.variable, shape_of(step.variable, sizes)
        if variable in found or variable.name in stored:
            continue
        needs = [v for v in step.equals.variables if v.name not in sizes] if step.equals is not None else None
        if step.equals is not None and needs is not None and all(v in found for v in needs):
            exact = {v: np.frompyfunc(rational, 1, 1)(found[v][None]) for v in needs}
            x = Evaluator(EXACT, Batch(1, sizes, exact)).value(step.equals)[:, 0]
            entries = np.broadcast_to(padded(x, len(shape) + 1), (1, *shape))
            with suppress(ValueError):
                found[variable] = np.array([Fraction(str(each)) for each in entries.flat]).reshape(shape)
        elif step.sums_to_one and shape[-1] == 1:
            found[variable] = np.full(shape, Fraction(1))
        elif variable.name == "base_chances" and "chances" in by_name:
            found[variable] = by_name["chances"]
    if missing := [v.name for v in problem.parameters if v not in found and v.name not in stored]:
        raise Unread(f"it gives no value for {', '.join(missing)}")
    return found


def transposed(given: Given) -> Given:
    """Other books, and other programs, put the action first."""

    def swapped(x: Any) -> Any:
        array = np.array(x, dtype=object)
        return array.swapaxes(0, 1).tolist() if array.ndim == 3 else x

    return replace(given, numbers={name: swapped(x) for name, x in given.numbers.items()})


def lines_of(stored: Mapping[str, Any], statement: Statement) -> Iterator[str]:
    """A stored instance as a student would type it, as far as that can be done."""
    experiment = str(stored.get(EXPERIMENT, ""))
    is_joint = experiment in ("joint", "copies") and statement.setting == "samples"
    for variable in blanks(statement):
        if variable.name in stored and not (is_joint and variable.name in _LAW):
            yield f"{variable.name} = {typed.written(stored[variable.name])}"
    rows: dict[str, Any] = {"joint": tables.joint_rows(stored)} if is_joint else {}
    rows |= {"rule": tables.algorithm_rows(stored)} if "rule" in stored else {}
    rows |= {"stop": (f"{t} : {k}" for t, k in stored["stop"])} if "stop" in stored else {}
    for name, listed in rows.items():
        yield f"{name} ="
        yield from (f"  {row}" for row in dict.fromkeys(listed))
    if experiment in ALGORITHMS and not statement.algorithm:
        yield f"{_NAMED} = {experiment}"


def hint(variable: Variable) -> str:
    """How the entries of a table are laid out."""
    if not variable.type.axes:
        return "a whole number" * (variable.type.kind is Kind.INTEGER)
    return " × ".join(axis.name for axis in variable.type.axes)
