"""Holding the sympy side of a claim against numpy."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np
from flint import ctx

from theorems.claim import Claim, Twin
from theorems.language import Equal, Kind, Term
from theorems.language.operators import RELATIONS
from theorems.language.symbols import Call
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.exact import EXACT
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import Array
from verify.experiments.base import unfolded
from verify.findings import TwinCheck
from verify.problem import Problem, problems_of
from verify.search.builder import Builder
from verify.search.sizes import Ladders
from verify.search.violation import measure

_FLOAT_INSTANCES, _EXACT_INSTANCES = 96, 1
_MOST_OUTCOMES = 64
_TOLERANCE, _NUDGE = 1e-8, 1e-14


def check_twins(claim: Claim, seed: int) -> tuple[TwinCheck, ...]:
    """Each twin against its definition, and then the whole float computation against the exact one."""
    rng = np.random.default_rng(seed)
    free = set(claim.variables)
    calls = {
        term.label: term
        for each in (claim.conclusion, *claim.conditions)
        for term in unfolded(each)
        if isinstance(term, Call) and free.issuperset(term.variables)
    }
    of_symbols = [
        Twin(call.unfolded, symbol.twin, call.args) for symbol, call in calls.items() if symbol.twin
    ]
    shown = [
        *(twin.quantity for twin in claim.twins),
        *(call for symbol, call in calls.items() if symbol.twin),
    ]
    twins = (*claim.twins, *of_symbols)
    terms = list(dict.fromkeys(term for twin in twins for term in (twin.quantity, *twin.args)))
    evaluators = _by_definition(claim, terms, rng) if twins else []
    checks = [_check_twin(twin, quantity, evaluators) for twin, quantity in zip(twins, shown, strict=True)]
    return (*checks, _check_floats(claim, rng))


def _evaluator(problem: Problem, batch: Batch) -> Evaluator:
    return Evaluator(FLOATS, batch, problem.experiment.outcomes(batch, FLOATS), use_twins=False)


def _by_definition(claim: Claim, terms: Sequence[Term], rng: np.random.Generator) -> list[Evaluator]:
    # A claim that mentions every term involved gets instances that give each of them a value.
    probe = reduce(Term.__and__, (Equal(term, term) for term in terms))
    reached = Ladders.within_reach(problems_of(replace(claim, conclusion=probe)))[:1]
    return [
        _evaluator(x.problem, batch) for x in reached for batch in _batches(x, terms, _FLOAT_INSTANCES, rng)
    ]


def _is_steady(problem: Problem, terms: Sequence[Term], batch: Batch, rng: np.random.Generator) -> Array:
    """Where a nudge in the last digits moves no term far. Elsewhere two right computations can differ."""
    real = {v: batch.values[v] for v in problem.parameters if v.type.kind is Kind.REAL}
    # Whole numbers have no rounding to fear, and a Bernoulli reward must stay 0 or 1.
    nudged = {v: x * (1 - _NUDGE * rng.random(x.shape) * (x != np.round(x))) for v, x in real.items()}
    before, after = _evaluator(problem, batch), _evaluator(problem, batch.updated(nudged))
    steady = np.ones(batch.count, dtype=bool)
    for term in terms:
        x, y = before.value(term), after.value(term)
        if x.shape[1] == y.shape[1] == 1:
            agrees = (x == y) | (np.abs(x - y) <= _TOLERANCE / 100 * (1 + np.abs(x)))
            # What rounding leaves of 0 is a tie for one computation, and not for another.
            agrees &= (x == 0) | (np.abs(x) > _TOLERANCE / 100)
            steady &= agrees.reshape(len(agrees), -1).all(axis=1)
    return steady


def _is_small(problem: Problem, sizes: Sizes) -> bool:
    """Whether its outcomes are few enough for exact numbers to go through them all."""
    return not problem.is_drawn(sizes) and problem.experiment.outcome_count(sizes) <= _MOST_OUTCOMES


def _batches(ladders: Ladders, terms: Sequence[Term], count: int, rng: np.random.Generator) -> list[Batch]:
    """Instances that meet the assumptions, at a few small sizes that differ from one another.

    Their numbers are moderate, since near γ = 1 or at a tie two right computations can differ.
    """
    problem, builder, batches = ladders.problem, Builder(ladders.problem), []
    for wanted in ((2, 3), (3, 2)):
        chosen: dict[str, int] = {}
        for position, name in enumerate(ladders.rungs):
            affordable = ladders.affordable(name, chosen)
            shapes = {x: ladders.completed({**chosen, name: x}) for x in affordable}
            enumerable = [x for x, sizes in shapes.items() if _is_small(problem, sizes)] or affordable[:1]
            chosen[name] = min(enumerable, key=lambda rung: abs(rung - wanted[position % 2]))
        batch = builder.draw(rng, sizes := ladders.completed(chosen), count if builder.free else 1)
        moderate = {v: np.round(x * 20) / 20 for v, x in batch.values.items()}
        for step in builder.steps:
            if not step.variable.type.axes and any(bound.strict for bound in (*step.lower, *step.upper)):
                x = moderate[step.variable]
                moderate[step.variable] = np.where(x == 0, 0.05, np.where(x == 1, 0.95, x))
        batch = problem.experiment.respond(builder.repair(batch.updated(moderate)))
        if not problem.is_drawn(sizes):
            reading = measure(problem, batch, rng)
            batch = batch.take(np.flatnonzero(reading.met & reading.defined))
            if batch.count:
                batches.append(batch.take(np.flatnonzero(_is_steady(problem, terms, batch, rng))))
    return [batch for batch in batches if batch.count]


def _disagreement(found: Array, defined: Array) -> str:
    if found.shape[2:] != defined.shape[2:]:
        return f"its shape is {found.shape[2:]}, where the definition's is {defined.shape[2:]}"
    found, defined = np.broadcast_arrays(found, defined)
    scale = np.abs(defined).reshape(len(defined), -1).max(axis=1).reshape(-1, *(1,) * (defined.ndim - 1))
    wrong = ~(np.abs(found - defined) <= _TOLERANCE * (1 + scale)) & np.isfinite(scale)
    return (
        f"it gives {found[wrong][0]:.10g}, where the definition gives {defined[wrong][0]:.10g}"
        if wrong.any()
        else ""
    )


def _check_twin(twin: Twin, quantity: Term, evaluators: Sequence[Evaluator]) -> TwinCheck:
    function = twin.function.func if isinstance(twin.function, partial) else twin.function
    name, count = f"numerics.{function.__name__}", 0
    for evaluator in evaluators:
        count += evaluator.batch.count
        try:
            found = np.asarray(twin.function(*map(evaluator.value, twin.args)), dtype=float)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            return TwinCheck(name, quantity, count, f"it raises {type(error).__name__}: {error}")
        if disagreement := _disagreement(found, evaluator.value(twin.quantity)):
            return TwinCheck(name, quantity, count, disagreement)
    return TwinCheck(name, quantity, count, "" if count else "no instance was found to compare them on")


def _check_floats(claim: Claim, rng: np.random.Generator) -> TwinCheck:
    name, free, count = "the float computation", set(claim.variables), 0
    relations = (term for term in unfolded(claim.conclusion) if term.label in RELATIONS)
    sides = next((term.args for term in relations if free.issuperset(term.variables)), ())
    for ladders in Ladders.within_reach(problems_of(claim)) if sides else ():
        problem = ladders.problem
        builder, experiment = Builder(problem), problem.experiment
        for batch in _batches(ladders, sides, 16 * _EXACT_INSTANCES, rng):
            for row in range(min(batch.count, _EXACT_INSTANCES)):
                exact = builder.exactly(batch.take([row]))
                floats = exact.as_floats()
                count += 1
                with ctx.workprec(128):
                    exactly = Evaluator(EXACT, exact, experiment.outcomes(exact, EXACT))
                    quickly = Evaluator(FLOATS, floats, experiment.outcomes(floats, FLOATS))
                    for side in sides:
                        found, defined = quickly.value(side), exactly.value(side).astype(float)
                        is_a_number = defined.shape[1] == 1 and not exactly.has_open_outcomes
                        if found.shape[1] == 1 and is_a_number and (wrong := _disagreement(found, defined)):
                            return TwinCheck(name, side, count, f"on {problem.words}, {wrong}")
    return TwinCheck(name, claim.conclusion, count)
