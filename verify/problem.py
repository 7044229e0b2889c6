"""A claim joined to one experiment: what an instance consists of, and what it must meet."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache, reduce
from math import prod

import numpy as np

from theorems.claim import Claim
from theorems.language import INTEGER, Kind, Number, Term, Variable, size
from theorems.language.binders import Iterate, Reduce, Table, ends
from theorems.language.operators import AVERAGES, RELATIONS, Op
from theorems.language.symbols import Call
from theorems.vocabulary.mdp import KERNEL
from verify.evaluation.batch import Batch, Sizes, shape_of
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import Untestable
from verify.experiments import experiments_for
from verify.experiments.base import Experiment, unfolded
from verify.search.recipe import Step, recipe_for

# Past this many numbers an instance, outcomes are drawn and not enumerated.
LARGEST_INSTANCE = 250_000
# A drawn instance has independent groups of runs, whose spread says how far to trust their mean.
GROUPS, RUNS_IN_A_GROUP = 16, 8
_DOUBLINGS_OF_A_SERIES = 16

# A length is a number, the name of a size, or a formula in the sizes.
_Length = int | str | Term
_Factors = tuple[_Length, ...]


class Problem:
    """Only instances count that break the dropped formulas in `breaking`, and that meet the premise `aim`."""

    def __init__(
        self, claim: Claim, experiment: Experiment, breaking: tuple[Term, ...] = (), aim: Term | None = None
    ) -> None:
        self.claim, self.experiment = claim, experiment
        self.conditions = (*experiment.conditions, *map(self._on_support, claim.conditions))
        for variable in claim.variables:
            if variable.type.within and not variable.type.random:
                first, last = ends(variable.type.within)
                self.conditions += (variable >= first, variable <= last)
        if aim is not None:
            self.conditions += (aim,)
        if breaking:
            self.conditions += (~reduce(Term.__and__, map(self._on_support, breaking)),)
        self._costs: dict[tuple[object, ...], int] = {}
        self.terms = (claim.conclusion, *self.conditions)
        parts = [part for term in self.terms for part in unfolded(term, experiment.supplies)]
        for part in parts:
            if isinstance(part, Variable) and part.type.random and part not in experiment.supplies:
                raise Untestable(f"the setting '{claim.setting.name}' does not say how {part} is drawn here")

        free = dict.fromkeys(variable for term in self.terms for variable in term.variables)
        self.axis_sizes = {each.size: size(each) for term in self.terms for each in term.sets}
        # Whatever sets the length of a loop is shared by a batch, like the sizes of its axes.
        loops = {v.name: v for part in parts for v in _loop_lengths(part) if v in free}
        self.sizes = {**self.axis_sizes, **loops}
        self.sizes |= {name: Variable(name, INTEGER) for name in experiment.ladders}
        self.parameters = tuple(
            v for v in free if not (v.name in self.sizes or v.type.random or v in experiment.supplies)
        )

    @cached_property
    def recipe(self) -> list[Step]:
        return recipe_for(self.parameters, [each for each in self.conditions if not self.is_random(each)])

    @property
    def words(self) -> str:
        """What kind of instance it has, for a report."""
        if self.experiment.name:
            return self.experiment.words
        return (
            "MDPs"
            if any(v.type.axes[-3:] == KERNEL.axes for v in self.parameters)
            else "choices of the variables"
        )

    def _on_support(self, condition: Term) -> Term:
        """`X <= 1` holds almost surely if it holds for every value that X can take."""
        if condition.label in RELATIONS:
            for side, other in (condition.args, condition.args[::-1]):
                if side in self.experiment.support and not (other.type.axes or self.is_random(other)):
                    listed = next(table for name, table in self.experiment.support.items() if name == side)
                    return condition.func(*(listed if arg == side else arg for arg in condition.args))
        return condition

    def is_random(self, term: Term) -> bool:
        """Whether outcomes play any part in it, inside an average or not."""
        return any(v.type.random or v in self.experiment.supplies for v in term.variables)

    def is_drawn(self, sizes: Sizes) -> bool:
        return self.experiment.can_draw and self._cost(sizes, drawn=False) > LARGEST_INSTANCE

    def cost(self, sizes: Sizes) -> int:
        """Roughly how many numbers one instance takes. Budgets count these, and never seconds."""
        return self._cost(sizes, self.is_drawn(sizes))

    def exact_cost(self, sizes: Sizes) -> int:
        """The same count when every symbol goes through its definition."""
        return self._cost(sizes, self.is_drawn(sizes), by_twins=False)

    def _cost(self, sizes: Sizes, drawn: bool, by_twins: bool = True) -> int:
        key = (drawn, by_twins, *sizes.items())
        if key not in self._costs:
            runs = GROUPS * RUNS_IN_A_GROUP
            named = {**sizes, "": runs if drawn else self.experiment.outcome_count(sizes)}
            formulas = Evaluator(FLOATS, Batch(1, sizes, {}))

            def length(factor: _Length) -> int:
                if isinstance(factor, Term):
                    return 1 + int(np.nan_to_num(np.clip(formulas.value(factor).item(), 0, 1e12)))
                return named[factor] if isinstance(factor, str) else factor

            shapes = self._shapes_by_twins if by_twins else self._shapes_by_definition
            evaluation = sum(count * prod(map(length, factors)) for factors, count in shapes.items())
            # Newton's method evaluates an equation once more for each unknown.
            unknowns = sum(prod(shape_of(x.variable, sizes)) for x in self.recipe if x.residual is not None)
            experiment = self.experiment.cost(sizes, drawn) * (runs if drawn else 1)
            self._costs[key] = evaluation * (2 + unknowns) // 2 + experiment
        return self._costs[key]

    @cached_property
    def _shapes_by_definition(self) -> Counter[_Factors]:
        return self._shapes(by_twins=False)

    @cached_property
    def _shapes_by_twins(self) -> Counter[_Factors]:
        # Twins refuse a model that is not stochastic, or a discount out of range.
        lost = (each for each in self.claim.setting.assumptions if self.claim.drops(each.name))
        return self._shapes(by_twins=not any(each.group in ("stochastic", "discount") for each in lost))

    def _shapes(self, by_twins: bool) -> Counter[_Factors]:
        """How many arrays of each shape an evaluation makes. The outcomes' axis is named ""."""
        seen: set[Term] = set()

        def shapes(term: Term, loops: dict[Term, _Length]) -> Iterator[_Factors]:
            if term in seen or not (term.args or term.type.axes):
                return
            seen.add(term)
            random = self.is_random(term) and term.label not in AVERAGES
            around = [length for name, length in loops.items() if name in term.variables]
            around += [""] if random else []
            yield (*around, *(axis.size for axis in term.type.axes))
            below = (term.unfolded,) if isinstance(term, Call) else term.args
            if by_twins and isinstance(term, Call) and (passes := _passes_of_twin(term)):
                below, widest = term.args, max((arg.type.axes for arg in term.args), key=len)
                yield from [(*around, *(axis.size for axis in widest))] * passes
            if isinstance(term, Reduce | Table | Iterate):
                loops = {**loops, **dict.fromkeys(term.bound[:1], self._length(term))}
            if term not in self.experiment.supplies:
                for each in below:
                    yield from shapes(each, loops)

        return Counter(shape for term in self.terms for shape in shapes(term, {}))

    def _length(self, term: Reduce | Table | Iterate) -> _Length:
        if isinstance(term, Table):
            return term.type.axes[0].size
        last = term.outside[1]
        if isinstance(term, Reduce) and term.whole_set:
            return term.whole_set.size
        if last.args and all(v.name in self.sizes for v in last.variables):
            return last
        for end in reversed(term.outside):
            for variable in end.variables:
                if variable.name in self.sizes:
                    return variable.name
        return max(1, int(last.label)) if isinstance(last, Number) else _DOUBLINGS_OF_A_SERIES


@lru_cache(maxsize=1024)
def _passes_of_twin(call: Call) -> int:
    """About how often a twin goes over its largest argument, or 0 if that is no guide to its cost."""
    loops = [part for part in unfolded(call) if isinstance(part, Reduce | Iterate) and part.is_infinite]
    if not call.label.twin or not loops:
        return 0
    return 12 if any(isinstance(loop, Iterate) for loop in loops) else 4


def _loop_lengths(term: Term) -> list[Variable]:
    lengths: tuple[Term, ...] = ()
    if isinstance(term, Reduce):
        lengths = term.outside
    elif isinstance(term, Iterate):
        lengths = term.outside[1:]
    elif term.label is Op.MATRIX_POWER:
        lengths = term.args[1:]
    whole = [v for end in lengths for v in end.variables if v.type.kind is Kind.INTEGER]
    return [v for v in whole if not (v.type.axes or v.type.within or v.type.random)]


def _premises(statement: Term) -> list[Term]:
    """What must be true for the statement to fail. Chance never meets an equation, but a recipe can."""
    match statement.label, statement.args:
        case Op.IMPLIES, (premise, _):
            found = [premise]
        case Op.IFF, sides:
            found = list(sides)
        case Op.NOT, (denied,):
            found = [denied]
        case Op.AND, parts:
            return [premise for part in parts for premise in _premises(part)]
        case _:
            found = []
    return [each for each in found if not any(v.type.random for v in each.variables)]


def problems_of(claim: Claim, dropped: str = "") -> list[Problem]:
    """One problem for each experiment. With `dropped`, those of the claim less that assumption."""
    if not dropped:
        aims = (*_premises(claim.conclusion), None)
        return [Problem(claim, experiment, aim=aim) for experiment in experiments_for(claim) for aim in aims]
    named = {each.name: each for each in claim.in_force}
    if dropped not in named:
        raise ValueError(f"'{claim.name}' has no assumption '{dropped}': it has {', '.join(named)}")
    assumption = named[dropped]
    weaker = claim.dropping(dropped)
    return [
        Problem(weaker, experiment, assumption.conditions, aim)
        for experiment in experiments_for(weaker)
        if assumption.conditions or dropped in experiment.relaxes
        for aim in (*_premises(claim.conclusion), None)
    ]
