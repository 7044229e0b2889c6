"""What a problem costs to evaluate. Budgets count this, and never seconds.

A unit is about one number read or written by numpy.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

import numpy as np

from theorems.language import Derivative, Number, Term
from theorems.language.binders import Iterate, Reduce, Table
from theorems.language.operators import AVERAGES
from theorems.language.symbols import Call
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.derivatives import differentiated
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.floats import FLOATS
from verify.experiments.base import Experiment, unfolded

OUTCOMES = ""
_PASSES_OF_A_SERIES = 6

# A length is a number, the name of a size, or a formula in the sizes.
_Length = int | str | Term


@dataclass(frozen=True)
class _Step:
    """One array that an evaluation makes: the lengths of its axes, and of the recursions around it."""

    axes: tuple[_Length, ...]
    recursions: tuple[_Length, ...]


@dataclass(frozen=True)
class Tally:
    """`numbers` is for each instance. `steps` counts calls to numpy, whatever the size of the batch."""

    numbers: int
    steps: int


class Workload:
    """The arrays that evaluating some terms makes."""

    def __init__(
        self,
        terms: Sequence[Term],
        sizes: Collection[str],
        experiment: Experiment,
        is_random: Callable[[Term], bool],
        by_twins: bool,
    ) -> None:
        self._sizes, self._experiment, self._is_random, self._by_twins = (
            sizes,
            experiment,
            is_random,
            by_twins,
        )
        self._seen: set[Term] = set()
        self._steps = Counter(step for term in terms for step in self._steps_of(term, {}, frozenset()))

    def at(self, sizes: Sizes, outcomes: int) -> Tally:
        named, formulas = {**sizes, OUTCOMES: outcomes}, Evaluator(FLOATS, Batch(1, sizes, {}))

        def length(factor: _Length) -> int:
            if isinstance(factor, Term):
                return 1 + int(np.nan_to_num(np.clip(formulas.value(factor).item(), 0, 1e12)))
            return named[factor] if isinstance(factor, str) else factor

        numbers = steps = 0
        for step, count in self._steps.items():
            repeats = count * prod(map(length, step.recursions))
            numbers, steps = numbers + repeats * prod(map(length, step.axes)), steps + repeats
        return Tally(numbers, steps)

    def _steps_of(self, term: Term, loops: dict[Term, _Length], in_turn: frozenset[Term]) -> Iterator[_Step]:
        """`loops` has the length for each bound name. Those `in_turn` belong to recursions."""
        term = self._experiment.restate(term)
        if term in self._seen or not (term.args or term.type.axes):
            return
        self._seen.add(term)
        around = [name for name in loops if name in term.variables]
        recursions = tuple(loops[name] for name in around if name in in_turn)
        outer = [loops[name] for name in around if name not in in_turn]
        outer += [OUTCOMES] if self._is_random(term) and term.label not in AVERAGES else []
        yield _Step((*outer, *(axis.size for axis in term.type.axes)), recursions)
        if term in self._experiment.supplies:
            return
        below = term.args
        if isinstance(term, Derivative):
            below = (differentiated(term),)
        elif isinstance(term, Call) and self._by_twins and (passes := _passes_of_twin(term)):
            widest = max((arg.type.axes for arg in term.args), key=len)
            yield from [_Step((*outer, *(axis.size for axis in widest)), recursions)] * passes
        elif isinstance(term, Call):
            below = (term.unfolded,)
        elif isinstance(term, Reduce | Table | Iterate):
            if isinstance(term, Reduce) and not term.whole_set:
                # Which indices take part is worked out for each outer one, even if the body is the same.
                yield _Step((*outer, self._length(term)), recursions)
            loops = {**loops, term.bound[0]: self._length(term)}
            in_turn = in_turn | {term.bound[0]} if isinstance(term, Iterate) else in_turn - {term.bound[0]}
        for each in below:
            yield from self._steps_of(each, loops, in_turn)

    def _length(self, term: Reduce | Table | Iterate) -> _Length:
        if isinstance(term, Table):
            return term.type.axes[0].size
        last = term.outside[1]
        if isinstance(term, Reduce) and term.whole_set:
            return term.whole_set.size
        if last.args and all(v.name in self._sizes for v in last.variables):
            return last
        for end in reversed(term.outside):
            for variable in end.variables:
                if variable.name in self._sizes:
                    return variable.name
        return max(1, int(last.label)) if isinstance(last, Number) else _PASSES_OF_A_SERIES


@lru_cache(maxsize=1024)
def _passes_of_twin(call: Call) -> int:
    """About how often a twin goes over its largest argument, or 0 if that is no guide to its cost."""
    if not call.label.twin:
        return 0
    loops = [part for part in unfolded(call) if isinstance(part, Reduce | Iterate) and part.is_infinite]
    return 12 if any(isinstance(loop, Iterate) for loop in loops) else 4 if loops else 0
