"""Reading assumptions as instructions, so that instances meet them by construction.

This only guides the search. Every condition is still evaluated on every instance.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from theorems.language import Kind, Sum, Table, Term, Variable, index, larger, smaller
from theorems.language.binders import ALWAYS, Fold, Reduce
from theorems.language.operators import RELATIONS, Op
from verify.search.isolating import isolated
from verify.search.solving import before_solving, is_piecewise_linear


@dataclass(frozen=True)
class Bound:
    term: Term
    strict: bool


@dataclass(frozen=True)
class Ball:
    """`distance <= radius`, where the distance scales with the variable's offset from `centre`."""

    centre: Variable
    distance: Term
    radius: Term


@dataclass
class Step:
    """How to give one variable a value, from those before it."""

    variable: Variable
    equals: Term | None = None
    lower: list[Bound] = field(default_factory=list)
    upper: list[Bound] = field(default_factory=list)
    sums_to_one: bool = False
    balls: list[Ball] = field(default_factory=list)
    # Last of all, the variable is moved to where this is 0.
    residual: Term | None = None
    # An assumption on it is being broken, and the least breach of that is not the worst.
    is_loose: bool = False

    @property
    def tight_side(self) -> int:
        """-1 or 1 for a number that bounds something else from above or below, and otherwise 0."""
        if self.variable.type.axes or self.equals is not None or self.is_loose:
            return 0
        sides = ((-1, self.lower), (1, self.upper))
        return next((side for side, bounds in sides if any(bound.term.variables for bound in bounds)), 0)


def recipe_for(parameters: Sequence[Variable], conditions: Sequence[Term]) -> list[Step]:
    """A step for each parameter, in an order in which each needs only the earlier ones."""
    planner = _Planner(parameters)
    relations = [each for condition in conditions for each in _relations(condition)]
    # An equation leaves no freedom, so it has the first pick of the variables.
    equations = [(left, right, indices) for op, left, right, indices in relations if op is Op.EQ]
    # In n = log(2/δ)/(2ε²), a value for n would almost never be whole.
    equations = [
        each for each in equations if not (_counts(*each) and planner.isolation(*each[:2], conditions))
    ]
    for left, right, indices in [each for each in equations if not planner.assignment(*each)]:
        if indices or not planner.isolation(left, right, conditions):
            planner.equation(_tabled(left, indices), _tabled(right, indices))
    for op, left, right, indices in relations:
        if op is not Op.EQ:
            small, large = (left, right) if op in (Op.LE, Op.LT) else (right, left)
            planner.inequality(_tabled(small, indices), _tabled(large, indices), op in (Op.LT, Op.GT))
    for variable in (v for each in conditions if each.label is Op.NOT for v in each.variables):
        if variable in planner.steps:
            planner.steps[variable].is_loose = True
    return [planner.steps[variable] for variable in TopologicalSorter(planner.needs).static_order()]


_OPPOSITE = {Op.LE: Op.GT, Op.LT: Op.GE, Op.GE: Op.LT, Op.GT: Op.LE}
_Indices = tuple[Variable, ...]


def _relations(condition: Term, indices: _Indices = ()) -> Iterator[tuple[Op, Term, Term, _Indices]]:
    """The relations that a condition requires, each with the indices for all of which it must hold."""
    if condition.label in RELATIONS:
        yield condition.label, condition.args[0], condition.args[1], indices
    elif condition.label is Op.AND:
        for part in condition.args:
            yield from _relations(part, indices)
    elif condition.label is Op.NOT and condition.args[0].label in _OPPOSITE:
        left, right = condition.args[0].args
        if not (left.type.axes or right.type.axes):
            yield _OPPOSITE[condition.args[0].label], left, right, indices
    elif isinstance(condition, Reduce) and condition.label is Fold.ALL and _is_plain(condition):
        yield from _relations(condition.body, (*indices, *condition.bound))


def _counts(left: Term, right: Term, indices: _Indices) -> bool:
    return not indices and any(isinstance(x, Variable) and x.type.kind is Kind.INTEGER for x in (left, right))


def _is_plain(fold: Reduce) -> bool:
    return fold.whole_set is not None and fold.where == ALWAYS


def _tabled(side: Term, indices: _Indices) -> Term:
    """One side of a relation for all `indices`, as a table: `x[s, a]` becomes `x` itself."""
    if not set(indices) & set(side.variables):
        return side
    if side.label is Op.ABS:
        return abs(_tabled(side.args[0], indices))
    table = side
    for position in reversed(indices):
        if table.label is not Op.ENTRY or table.args[1] != position:
            return Table(indices, side)
        table = table.args[0]
    return Table(indices, side) if set(indices) & set(table.variables) else table


class _Planner:
    def __init__(self, parameters: Sequence[Variable]) -> None:
        self.steps: dict[Term, Step] = {variable: Step(variable) for variable in parameters}
        self.needs: dict[Term, list[Term]] = {variable: [] for variable in parameters}

    def _reserve(self, variable: Term, needed: Sequence[Term]) -> Step | None:
        """The step of a variable that is still free and can come after `needed`, which it then does."""
        if variable not in self.steps or self.steps[variable].equals is not None:
            return None
        needs = {**self.needs, variable: [*self.needs[variable], *(v for v in needed if v in self.steps)]}
        try:
            TopologicalSorter(needs).prepare()
        except CycleError:
            return None
        self.needs = needs
        return self.steps[variable]

    def assignment(self, left: Term, right: Term, indices: _Indices) -> bool:
        """Whether the equation gives a variable outright, or says that its rows sum to 1."""
        if isinstance(left, Reduce) and left.label is Fold.SUM and _is_plain(left) and right.label == 1:
            table = _tabled(left.body, (*indices, *left.bound))
            if table in self.steps and table.type.rank == len(indices) + 1:
                self.steps[table].sums_to_one = True
                return True
        sides = (_tabled(left, indices), _tabled(right, indices))
        for variable, value in (sides, sides[::-1]):
            fits = value.type.axes in ((), variable.type.axes)
            if fits and (step := self._reserve(variable, value.variables)):
                step.equals = value
                return True
        return False

    def isolation(self, left: Term, right: Term, conditions: Sequence[Term]) -> bool:
        """Whether an equation beyond Newton's method, such as 2nε² = log(2/δ), gives a number."""
        parts = [*left.walk(), *right.walk()]
        if not any(part.label in (Op.EXP, Op.LOG, Op.SQRT, Op.POWER) for part in parts):
            return False
        for x in reversed([v for v in dict.fromkeys((*left.variables, *right.variables)) if v in self.steps]):
            squared = [
                part.args[0] for part in parts if part.label is Op.POWER and x in part.args[0].variables
            ]
            is_positive = (x > 0) in conditions or (x >= 0) in conditions
            # A negative root would never be tried.
            if squared and not (squared == [x] and is_positive):
                continue
            value = isolated(left, right, x)
            if value is not None and (step := self._reserve(x, value.variables)):
                step.equals = value
                return True
        return False

    def equation(self, left: Term, right: Term) -> None:
        if left.type.axes and right.type.axes and left.type.axes != right.type.axes:
            return
        residual = left - right
        axes = residual.type.axes
        # A variable with an entry for each equation is the natural unknown. A larger one will do.
        for x in sorted(residual.variables, key=lambda v: (v.type.axes != axes, v not in (left, right))):
            if x not in self.steps or x.type.axes[: len(axes)] != axes:
                continue
            if not self.steps[x].sums_to_one:
                if self._solving(x, residual):
                    return
            elif x in (left, right) and len(axes) == 1:
                # The equations of a stationary law leave its scale free, and this fixes it.
                i = index("<i>", axes[0])
                if self._solving(x, residual + (Sum(i, x[i]) - 1)):
                    return

    def _solving(self, x: Variable, residual: Term) -> bool:
        if x.type.kind is not Kind.REAL or self.steps[x].residual is not None:
            return False
        others = [v for v in residual.variables if v != x]
        if is_piecewise_linear(residual, x) and (step := self._reserve(x, others)):
            step.residual = residual
            return True
        return False

    def inequality(self, small: Term, large: Term, strict: bool) -> None:
        # Moving a number is the least intrusive, and a real one can sit right at the boundary.
        options = [(large, small, "lower"), (small, large, "upper")]
        for variable, limit, side in sorted(
            options, key=lambda o: (o[0].type.rank, o[0].type.kind is Kind.INTEGER)
        ):
            fits = not variable.type.axes or limit.type.axes in ((), variable.type.axes)
            if fits and (step := self._reserve(variable, limit.variables)):
                getattr(step, side).append(Bound(limit, strict))
                return
        for x, limit, nearer in ((large, small, larger), (small, large, smaller)):
            is_circular = isinstance(x, Variable) and x in self.steps and x in limit.variables
            if isinstance(x, Variable) and is_circular and x.type.axes and x.type.axes == limit.type.axes:
                # Such as V ≥ T*V: raise V until it holds.
                self._solving(x, x - nearer(before_solving(x), limit))
                return
        is_a_band = small.label is Op.ABS and large.type.axes in ((), small.type.axes)
        if is_a_band and (step := self._reserve(small.args[0], large.variables)):
            step.lower.append(Bound(-large, strict))
            step.upper.append(Bound(large, strict))
            return
        for part in () if large.type.axes else small.walk():
            if part.label is Op.SUBTRACT and part.args[0].type == part.args[1].type:
                for centre, moved in (part.args, part.args[::-1]):
                    others = [*(v for v in small.variables if v != moved), *large.variables]
                    if (
                        isinstance(centre, Variable)
                        and centre in self.steps
                        and (step := self._reserve(moved, others))
                    ):
                        step.balls.append(Ball(centre, small, large))
                        return
