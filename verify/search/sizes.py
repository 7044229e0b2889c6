"""The sizes at which to try a problem."""

from collections.abc import Sequence
from dataclasses import dataclass

from theorems.language import Number
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import Untestable
from verify.problem import LARGEST_INSTANCE, Problem

# A rung that is repeated is drawn more often.
_AXES = (1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 12, 16)
_LOOPS = (0, 1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 256, 1024, 4096)
_OUT_OF_REACH = 40 * LARGEST_INSTANCE


@dataclass(frozen=True)
class Ladders:
    """For each size, the values to try, in rising order."""

    problem: Problem
    rungs: dict[str, tuple[int, ...]]

    @staticmethod
    def of(problem: Problem) -> "Ladders":
        derived = problem.experiment.derived_sizes(dict.fromkeys(problem.sizes, 1))
        return Ladders(
            problem, {name: _rungs(problem, name) for name in problem.sizes if name not in derived}
        )

    @staticmethod
    def within_reach(problems: Sequence[Problem]) -> list["Ladders"]:
        """Those of the problems that have an instance small enough to compute."""
        possible = [each for each in map(Ladders.of, problems) if all(each.rungs.values())]
        reached = [each for each in possible if each.problem.cost(each.completed({})) <= _OUT_OF_REACH]
        if possible and not reached:
            raise Untestable("the sizes that it assumes are too large to compute")
        return reached

    def completed(self, chosen: Sizes) -> dict[str, int]:
        """The chosen sizes, the least of each other one, and those that follow from them."""
        sizes = {name: chosen.get(name, rungs[0]) for name, rungs in self.rungs.items()}
        return sizes | dict(self.problem.experiment.derived_sizes(sizes))

    def lower_rungs(self) -> "Ladders":
        return Ladders(self.problem, {name: x[: len(x) * 2 // 5 + 1] for name, x in self.rungs.items()})

    def affordable(self, name: str, chosen: Sizes) -> tuple[int, ...]:
        """The rungs of one size that stay within the cost limit, given the sizes chosen so far."""
        rungs = self.rungs[name]
        for count, rung in enumerate(rungs):
            if self.problem.cost(self.completed({**chosen, name: rung})) > LARGEST_INSTANCE:
                return rungs[: max(count, 1)]
        return rungs

    def small_corners(self) -> list[dict[str, int]]:
        """Every size at its least, and every size at 2 or as near as it comes."""
        return [self.completed({}), self.completed(self._pairs())]

    def _pairs(self) -> dict[str, int]:
        return {
            name: next((rung for rung in rungs if rung >= 2), rungs[-1]) for name, rungs in self.rungs.items()
        }

    def long_shapes(self) -> list[dict[str, int]]:
        """Each set as large as can be afforded, with the other sizes at 2."""
        sets = [name for name in self.rungs if name in self.problem.axis_sizes]
        pairs = self._pairs()
        return [self.completed({**pairs, name: self.affordable(name, pairs)[-1]}) for name in sets]

    def large_corners(self) -> list[dict[str, int]]:
        """Each size as large as can be afforded, with the others at their least."""
        return [self.completed({name: self.affordable(name, {})[-1]}) for name in self.rungs]


def _rungs(problem: Problem, name: str) -> tuple[int, ...]:
    variable = problem.sizes[name]
    usual = problem.experiment.ladders.get(name) or (_AXES if name in problem.axis_sizes else _LOOPS)
    own = [each for each in problem.conditions if each.variables == (variable,)]
    # "n >= 1060" says where to look.
    named = [int(part.label) for each in own for part in each.walk() if isinstance(part, Number)]
    around = {rung for value in named if value > 1 for rung in (value - 1, value, value + 1, 2 * value)}
    if name in problem.experiment.ladders and len(set(usual)) == 1:
        around = set()

    def allowed(rung: int) -> bool:
        evaluator = Evaluator(FLOATS, Batch(1, {name: rung}, {}))
        return all(evaluator.value(each).item() == 1 for each in own if not each.sets)

    return tuple(filter(allowed, sorted([*usual, *(around - set(usual))])))
