"""Working a claim out on one instance in exact numbers. Nothing else can make a claim `refuted`.

No float and no twin enters: every assumption and both sides are computed again from their definitions.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from flint import arb, ctx, fmpq
from numpy.random import Generator

from theorems.language import Finite, Kind, Term, Variable
from theorems.language.operators import Op
from verify import stored
from verify.evaluation import scalars
from verify.evaluation.batch import Batch
from verify.evaluation.confidence import Sampled
from verify.evaluation.evaluator import Evaluator, padded
from verify.evaluation.exact import EXACT
from verify.evaluation.numbers import OPEN, Array
from verify.experiments.base import listed
from verify.findings import Instance, Method
from verify.locating import PRECISIONS, Locator
from verify.problem import GROUPS, RUNS_IN_A_GROUP, Problem
from verify.search.isolating import isolated

ERROR_PER_CLAIM, TESTS_PER_CLAIM = 1e-9, 12
_RUNS = (400, 4_000, 24_000)
_MOST_DRAWING, _MOST_EVALUATING = 200_000_000, 3_000_000


class Unmet(stored.BadInstance):
    """The instance breaks an assumption, or cannot be shown to meet it."""


@dataclass
class Certifier:
    """Serves one claim, and keeps the error of all its statistical tests below `ERROR_PER_CLAIM`."""

    rng: Generator
    tests_left: int = TESTS_PER_CLAIM
    # Shrinking often comes back to the instance that was tested first.
    _tests_made: dict[tuple[Problem, str], Instance] = field(default_factory=dict)

    def work_out(self, problem: Problem, batch: Batch) -> Instance:
        """The conclusion on one instance of rationals. Raises `Unmet` if it breaks an assumption."""
        defined = _irrational_definitions(problem, batch)
        _require_rationals(batch, defined)
        with ctx.workprec(PRECISIONS[0]):
            batch = _with_definitions(batch, defined)
            # These come first, since outcomes mean nothing unless their chances are a law.
            _require(problem, Evaluator(EXACT, batch), False, defined)
            if problem.is_drawn(batch.sizes):
                key = problem, str(stored.written(problem, batch))
                if key not in self._tests_made:
                    self._tests_made[key] = self._tested(problem, batch)
                return self._tests_made[key]
            outcomes = problem.experiment.outcomes(batch, EXACT)
            _require(problem, Evaluator(EXACT, batch, outcomes), True, defined)
        for bits in PRECISIONS:
            with ctx.workprec(bits):
                if bits > PRECISIONS[0] and outcomes and isinstance(outcomes.weights.flat[0], arb):
                    outcomes = problem.experiment.outcomes(batch, EXACT)
                evaluator = Evaluator(EXACT, _with_definitions(batch, defined), outcomes)
                # The conclusion may repeat a definition as its premise.
                repeated = (
                    x for x in problem.claim.conclusion.walk() if _is_a_definition(x, defined, evaluator)
                )
                evaluator.top.cache.update(dict.fromkeys(repeated, np.ones((1, 1))))
                instance = _explained(problem, evaluator, None)
            if instance.holds is not None or instance.method is Method.EXACT or instance.is_undefined:
                break
        return instance

    def _tested(self, problem: Problem, batch: Batch) -> Instance:
        """A few rounds of fresh draws, each larger than the last and with its own share of the error."""
        if any(map(problem.is_random, problem.conditions)):
            raise Unmet("drawn outcomes cannot show that an assumption on them always holds")
        if not self.tests_left:
            raise Unmet("the claim's statistical tests are used up")
        self.tests_left -= 1
        experiment, error = problem.experiment, ERROR_PER_CLAIM / (TESTS_PER_CLAIM * len(_RUNS))

        def drawn(runs: int) -> tuple[Array, Array]:
            records = experiment.draw(batch.as_floats(), runs, self.rng)[0]
            return np.unique(records, axis=0, return_counts=True)

        def verdict(records: Array, times: Array) -> Instance:
            return _explained(problem, Sampled(experiment, batch, records, times, error), Method.STATISTICAL)

        drawing = experiment.cost(batch.sizes, drawn=True)
        evaluating = problem.exact_cost(batch.sizes) // (GROUPS * RUNS_IN_A_GROUP) - drawing
        records, times = drawn(_RUNS[0])
        instance = verdict(records, times)
        for runs in _RUNS[1:]:
            if instance.holds is not None or instance.is_undefined or runs * drawing > _MOST_DRAWING:
                break
            # A forecast, which decides nothing but whether drawing so many is worth while.
            if verdict(records, times * (runs // times.sum())).holds is False:
                records, times = drawn(runs)
                if len(records) * evaluating > _MOST_EVALUATING:
                    break
                instance = verdict(records, times)
        return instance


def _irrational_definitions(problem: Problem, batch: Batch) -> dict[Variable, Term]:
    """The variables to which an assumption such as ε = √(log(2/δ)/(2n)) gives an irrational value."""
    return {
        step.variable: step.equals
        for step in problem.recipe
        if step.equals is not None
        and step.variable.type.kind is Kind.REAL
        and any(isinstance(entry, arb) for entry in batch.values[step.variable].flat)
    }


def _with_definitions(batch: Batch, defined: Mapping[Variable, Term]) -> Batch:
    for variable, term in defined.items():
        x = Evaluator(EXACT, batch).value(term)[:, 0]
        shape = batch.values[variable].shape
        batch = batch.updated({variable: np.broadcast_to(padded(x, len(shape)), shape)})
    return batch


def _is_a_definition(condition: Term, defined: Mapping[Variable, Term], evaluator: Evaluator) -> bool:
    """Such an equation holds by construction, though balls cannot show it."""
    if condition.label is not Op.EQ:
        return False
    left, right = condition.args
    gives_one = any(
        (x, value) in ((left, right), (right, left)) or isolated(left, right, x) == value
        for x, value in defined.items()
    )
    return gives_one and bool(evaluator.value(Finite(left) & Finite(right)).min() == 1)


def _require_rationals(batch: Batch, defined: Mapping[Variable, Term]) -> None:
    for variable, x in batch.values.items():
        if variable.type.kind is Kind.TRUTH or variable in defined:
            continue
        whole = variable.type.kind is Kind.INTEGER
        if not all(isinstance(entry, fmpq) and (entry.q == 1 or not whole) for entry in x.flat):
            raise Unmet(f"{variable.name} must be {'a whole number' if whole else 'a fraction'}")


def _conjuncts(condition: Term) -> list[Term]:
    if condition.label is not Op.AND:
        return [condition]
    return [part for each in condition.args for part in _conjuncts(each)]


def _require(problem: Problem, evaluator: Evaluator, random: bool, defined: Mapping[Variable, Term]) -> None:
    for condition in (part for each in problem.conditions for part in _conjuncts(each)):
        if _is_a_definition(condition, defined, evaluator):
            continue
        if problem.is_random(condition) == random and evaluator.almost_surely(condition)[0] != 1:
            raise Unmet(f"the instance does not meet the condition {condition}")


def _explained(problem: Problem, evaluator: Evaluator, method: Method | None) -> Instance:
    conclusion, batch, experiment = problem.claim.conclusion, evaluator.batch, problem.experiment
    truths = evaluator.value(conclusion)[0]
    locator = Locator(evaluator, int(truths.argmin()))
    relation, left, right = locator.sides(conclusion)
    if evaluator.outcomes and any(_varies(side.formula, evaluator) for side in (left, right)):
        kept = evaluator.outcomes.values.items()
        locator.at += [(str(term), listed(locator.pick(x))) for term, x in kept]
    truth = truths.min()
    # That every drawn outcome obeys a claim about all of them shows nothing.
    unsettled = truth == OPEN or (truth == 1 and method is Method.STATISTICAL and len(truths) > 1)
    has_balls = any(side.value[0] in "~[" for side in (left, right)) or any(
        x.dtype == object and not isinstance(x.flat[0], fmpq | scalars.Extended)
        for x in evaluator.top.cache.values()
    )
    if truth == OPEN and evaluator.has_open_outcomes and _has_undefined_outcomes(evaluator):
        # The outcomes without a value decide the matter, so the instance decides nothing.
        left, right = (
            replace(side, value="undefined", approximately=None) if side.value[0] == "[" else side
            for side in (left, right)
        )
    told = {v for each in experiment.conditions for v in each.variables} - set(problem.claim.variables)
    return Instance(
        values=stored.written(problem, batch),
        shown=tuple(
            v
            for v in (*problem.sizes.values(), *problem.parameters)
            if v not in told and v in problem.claim.variables
        ),
        story=tuple(experiment.story(batch)),
        holds=None if unsettled else bool(truth),
        relation=relation,
        left=left,
        right=right,
        at=tuple(locator.at),
        method=method or (Method.INTERVAL if has_balls else Method.EXACT),
    )


def _varies(term: Term, evaluator: Evaluator) -> bool:
    return bool(evaluator.value(term).shape[1] > 1)


def _has_undefined_outcomes(evaluator: Evaluator) -> bool:
    random = (x for term, x in evaluator.top.cache.items() if term.type.random and x.dtype == object)
    return any(scalars.is_undefined(entry) for x in random for entry in x.flat)
