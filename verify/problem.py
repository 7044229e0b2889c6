"""A claim joined to one experiment: what an instance consists of, and what it must meet."""

from functools import cached_property, reduce
from math import prod

from theorems.claim import Claim
from theorems.language import INTEGER, Kind, Term, Variable, size
from theorems.language.binders import Fold, Iterate, Reduce, ends
from theorems.language.operators import Op
from theorems.trajectories.changing import spelled_out
from theorems.vocabulary.mdp import KERNEL
from verify.evaluation.batch import Sizes, shape_of
from verify.evaluation.numbers import Untestable
from verify.experiments import experiments_for
from verify.experiments.base import Experiment, unfolded
from verify.search.costs import Tally, Workload
from verify.search.recipe import Step, recipe_for

# Past this many numbers an instance, outcomes are drawn and not enumerated.
LARGEST_INSTANCE = 250_000
# A drawn instance has independent groups of runs, whose spread says how far to trust their mean.
GROUPS, RUNS_IN_A_GROUP = 16, 8
_OVERHEAD_OF_A_BATCH, _OVERHEAD_OF_A_STEP = 200_000, 6_000


class Problem:
    """Only instances count that break the dropped formulas in `breaking`, and that meet the premise `aim`."""

    def __init__(
        self, claim: Claim, experiment: Experiment, breaking: tuple[Term, ...] = (), aim: Term | None = None
    ) -> None:
        self.claim, self.experiment = claim, experiment
        self.conditions = (*experiment.conditions, *map(experiment.on_support, claim.conditions))
        for variable in claim.variables:
            if variable.type.within and not variable.type.random:
                first, last = ends(variable.type.within)
                self.conditions += (variable >= first, variable <= last)
        if aim is not None:
            self.conditions += (aim,)
        if breaking:
            self.conditions += (~reduce(Term.__and__, map(experiment.on_support, breaking)),)
        self._tallies: dict[tuple[object, ...], Tally] = {}
        self.terms = (claim.conclusion, *self.conditions)
        parts = [
            part for term in self.terms for part in unfolded(term, experiment.supplies, experiment.restate)
        ]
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

    def is_random(self, term: Term) -> bool:
        """Whether outcomes play any part in it, inside an average or not."""
        return any(v.type.random or v in self.experiment.supplies for v in term.variables)

    def is_drawn(self, sizes: Sizes) -> bool:
        return self.experiment.can_draw and self._tally(sizes, drawn=False).numbers > LARGEST_INSTANCE

    def cost(self, sizes: Sizes) -> int:
        """Roughly how many numbers one float instance takes."""
        return self._tally(sizes, self.is_drawn(sizes)).numbers

    def exact_cost(self, sizes: Sizes) -> int:
        """The same count when every symbol goes through its definition."""
        return self._tally(sizes, self.is_drawn(sizes), by_twins=False).numbers

    def overhead(self, sizes: Sizes) -> int:
        """What a batch costs in those units, however small it is."""
        return _OVERHEAD_OF_A_BATCH + _OVERHEAD_OF_A_STEP * self._tally(sizes, self.is_drawn(sizes)).steps

    def _tally(self, sizes: Sizes, drawn: bool, by_twins: bool = True) -> Tally:
        key = (drawn, by_twins, *sizes.items())
        if key not in self._tallies:
            runs = GROUPS * RUNS_IN_A_GROUP
            workload = self._by_twins if by_twins else self._by_definition
            once = workload.at(sizes, runs if drawn else self.experiment.outcome_count(sizes))
            # Newton's method evaluates an equation once more for each unknown, and does so a few times.
            solved = [step.variable for step in self.recipe if step.residual is not None]
            unknowns = sum(prod(shape_of(variable, sizes)) for variable in solved)
            experiment = self.experiment.cost(sizes, drawn) * (runs if drawn else 1)
            numbers = once.numbers * (2 + unknowns) // 2 + experiment
            self._tallies[key] = Tally(numbers, once.steps * (1 + len(solved)))
        return self._tallies[key]

    @cached_property
    def _by_definition(self) -> Workload:
        return Workload(self.terms, self.sizes, self.experiment, self.is_random, by_twins=False)

    @cached_property
    def _by_twins(self) -> Workload:
        # Twins refuse a model that is not stochastic, or a discount out of range.
        lost = (each for each in self.claim.setting.assumptions if self.claim.drops(each.name))
        if any(each.group in ("stochastic", "discount") for each in lost):
            return self._by_definition
        return Workload(self.terms, self.sizes, self.experiment, self.is_random, by_twins=True)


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
        case Fold.ALL, (*binding, body):
            return [statement.func(*binding, premise) for premise in _premises(body)]
        case Op.AND, parts:
            return [premise for part in parts for premise in _premises(part)]
        case _:
            found = []
    return [each for each in found if not any(v.type.random for v in each.variables)]


def problems_of(claim: Claim, dropped: str = "") -> list[Problem]:
    """One problem for each experiment. With `dropped`, those of the claim less that assumption."""
    claim = spelled_out(claim, dropped)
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
