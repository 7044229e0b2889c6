"""Claims about a learner's long run. Simulation can support one or cast doubt on it, but never refute it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from theorems.claim import Claim
from theorems.language import Term
from theorems.language.operators import Op
from theorems.vocabulary.learners import Simulated, tends_to_zero
from verify.effort import Effort
from verify.evaluation.batch import Batch, Outcomes
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import Array, Untestable
from verify.experiments.base import Experiment
from verify.findings import SIMULATION_ONLY, Finding, Verdict
from verify.problem import Problem
from verify.search.builder import Builder

_DRAWN, _FEWEST, _MOST = 2048, 48, 480
# Over an eightfold time, noise that averages out falls to about 0.5 of its size, and a lasting error stays.
_MUST_FALL_TO = 0.75


def simulated_in(claim: Claim) -> Term | None:
    return next((part for part in claim.conclusion.walk() if isinstance(part.label, Simulated)), None)


def observe(claim: Claim, quantity: Term, seed: int, effort: Effort) -> Finding:
    """Run the learner on instances that meet the assumptions, and see whether the claim looks true."""
    count = min(max(effort.instances // 2000, _FEWEST), _MOST)
    trials = list(_trials(claim, quantity, count, np.random.default_rng(seed)))
    if not trials:
        raise Untestable("no instance that is fit for a simulation met the assumptions")
    instances = sum(trial.batch.count for trial in trials)
    sizes = [trial.batch.sizes for trial in trials]
    finding = Finding(
        claim,
        Verdict.HELD,
        instances=instances,
        kinds={"MDPs, simulated": instances},
        at_risk=instances,
        largest={name: max(each[name] for each in sizes) for name in sizes[0]},
        evidence=SIMULATION_ONLY,
    )
    look = _at_the_limit if claim.conclusion.label is tends_to_zero else _at_the_bound
    finding = look(finding, trials)
    return replace(finding, reason=f"simulated {quantity.label.words}: {finding.reason}")


@dataclass(frozen=True)
class _Trial:
    quantity: Term
    batch: Batch
    records: list[Array]

    def value(self, term: Term, time: int = -1) -> Array:
        """With a row for each instance, and a column for each run if it varies between them."""
        runs = self.records[time].shape[1]
        outcomes = Outcomes(np.full((1, runs), 1 / runs), {self.quantity: self.records[time]})
        x = Evaluator(FLOATS, self.batch, outcomes).value(term)
        return np.broadcast_to(x, (self.batch.count, *x.shape[1:]))


def _trials(claim: Claim, quantity: Term, count: int, rng: np.random.Generator) -> Iterator[_Trial]:
    learner, experiment = quantity.label, Experiment()
    experiment.supplies, experiment.conditions = (quantity,), learner.moderate(*quantity.args)
    problem = Problem(claim, experiment)
    for sizes in learner.sizes:
        fixed = {v: np.full(_DRAWN, float(sizes[v.name])) for v in problem.parameters if v.name in sizes}
        batch = Builder(problem).draw(rng, sizes, _DRAWN).updated(fixed)
        evaluator = Evaluator(FLOATS, batch)
        met = np.all([evaluator.almost_surely(each) == 1 for each in problem.conditions], axis=0)
        batch = batch.take(np.flatnonzero(met)[:count])
        if batch.count:
            args = (Evaluator(FLOATS, batch).value(arg)[:, 0] for arg in quantity.args)
            yield _Trial(quantity, batch, learner.run(rng, *args))


def _at_the_limit(finding: Finding, trials: list[_Trial]) -> Finding:
    (error,) = finding.claim.conclusion.args
    early, late = (
        float(np.sqrt(np.mean(np.concatenate([trial.value(error, time).ravel() for trial in trials]) ** 2)))
        for time in (0, -1)
    )
    seen = f"the root mean square of the error went from {early:.3g} to {late:.3g}"
    if late <= _MUST_FALL_TO * early:
        return replace(finding, reason=seen)
    return replace(finding, verdict=Verdict.UNDECIDED, reason=f"it does not seem to converge, for {seen}")


def _at_the_bound(finding: Finding, trials: list[_Trial]) -> Finding:
    conclusion, ceiling = finding.claim.conclusion, trials[0].quantity.label.ceiling
    if conclusion.label is not Op.LE or any(side.type.axes or side.type.random for side in conclusion.args):
        raise Untestable("a simulation can bear only on a limit, or on an upper bound for a mean")
    small, large = (np.concatenate([trial.value(side)[:, 0] for trial in trials]) for side in conclusion.args)
    if ceiling is not None:
        most = np.concatenate([trial.value(ceiling)[:, 0] for trial in trials])
        finding = replace(finding, at_risk=int((large < most).sum()))
    finding = replace(finding, points=tuple(zip(small.tolist(), large.tolist(), strict=True)))
    if (small <= large).all():
        return replace(finding, reason=f"the mean reached {(small / large).max():.0%} of the bound")
    worst = int((small - large).argmax())
    seen = f"it seems false, for the mean was {small[worst]:.4g} where the bound is {large[worst]:.4g}"
    return replace(finding, verdict=Verdict.UNDECIDED, reason=seen)
