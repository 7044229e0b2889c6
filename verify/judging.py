"""The one function that judges a claim, whoever wrote it."""

from dataclasses import replace

import numpy as np

from theorems.claim import Claim
from theorems.language import Term
from theorems.language.binders import ALWAYS, Fold
from theorems.language.operators import Op
from theorems.trajectories import obstacle_in
from theorems.trajectories.changing import still_assumed
from verify.effort import Effort, effort_named
from verify.evaluation.numbers import Untestable
from verify.findings import Finding, TwinCheck, Verdict
from verify.problem import problems_of
from verify.proof.verdicts import has_proof, with_proof
from verify.search.choices import Explorer, on_schedule
from verify.search.evidence import Evidence
from verify.search.hunt import Hunt
from verify.simulating import observe, simulated_in
from verify.twins import check_twins

_MOST_POINTS = 400
NEVER_MET = "no instance met the assumptions: they may contradict each other"


def judge(
    claim: Claim,
    *,
    seed: int = 0,
    effort: str | Effort = "normal",
    dropping: str = "",
    thorough: bool = True,
    scheduled: bool = False,
    prove: bool = False,
) -> Finding:
    """Search for a counterexample, and hold the claim's twins against their definitions.

    Args:
        dropping: The name of an assumption to do without. Only instances that break it are tried.
        thorough: Also check the twins, and find the tightest instance.
        scheduled: Take sizes from a seeded schedule, which unlike Hypothesis is the same in every version.
        prove: Also look for a proof, which turns `held` into `proved`.
    """
    budget, thorough = effort_named(effort), thorough and not dropping
    if obstacle := obstacle_in(claim.conclusion, claim.conditions):
        return Finding(claim, Verdict.UNDECIDED, obstacle)
    if prove and not dropping:
        budget = replace(budget, has_proof=has_proof(claim))
    try:
        # Overflow and 0/0 are expected in corners, and the evaluator gives each a meaning.
        with np.errstate(all="ignore"):
            quantity = simulated_in(claim)
            twins = _twins(claim, seed, quantity is not None) if thorough else ()
            if quantity is None:
                problems = problems_of(claim, dropping)
                finding = _searched(
                    claim,
                    Hunt(problems, budget, seed, _explorer(scheduled)),
                    thorough,
                    budget.seeks_undefined,
                )
            elif dropping:
                raise Untestable("only a simulation rests on it, and that can show no assumption needed")
            else:
                finding = observe(claim, quantity, seed, budget)
    except Untestable as error:
        return Finding(claim, Verdict.UNDECIDED, str(error))
    if finding.verdict is Verdict.HELD and (kept := still_assumed(claim)):
        reason = f"it held with '{kept[0]}' and cannot be tested without: that takes one discounted MDP"
        finding = replace(finding, verdict=Verdict.UNDECIDED, reason=reason)
    broken = next((twin for twin in twins if twin.disagreement), None)
    if broken and finding.verdict is not Verdict.REFUTED:
        reason = f"{broken.name} disagrees with {broken.quantity}: {broken.disagreement}"
        return replace(finding, verdict=Verdict.UNDECIDED, reason=reason, twins=twins)
    finding = replace(finding, twins=twins)
    return with_proof(finding) if prove and not dropping else finding


def _twins(claim: Claim, seed: int, is_simulated: bool) -> tuple[TwinCheck, ...]:
    if is_simulated:
        # Its sides have no exact value to hold anything against.
        return check_twins(replace(claim, conclusion=ALWAYS), seed)[: len(claim.twins)]
    return check_twins(claim, seed)


def _explorer(scheduled: bool) -> Explorer:
    if scheduled:
        return on_schedule
    from verify.search.drawing import with_hypothesis

    return with_hypothesis


def _searched(claim: Claim, hunt: Hunt, wants_tightness: bool, seeks_undefined: bool) -> Finding:
    counterexample, evidence = hunt.run(), hunt.evidence
    tightest = None
    if not counterexample and wants_tightness and (spot := evidence.tightest):
        # Three digits of the ratio are worth less than an instance that can be read.
        enough = 1 - 1e-7 if spot.merit > 1 - 1e-6 else spot.merit * 0.995
        tightest = hunt.referee.simplest(
            spot, lambda reading: reading.ratio >= enough, lambda x: x.ratio is not None
        )
        if tightest and tightest.holds is False:
            counterexample = tightest
    finding = Finding(
        claim,
        Verdict.HELD,
        instances=evidence.kinds.total(),
        kinds=dict(evidence.kinds.most_common()),
        at_risk=evidence.at_risk,
        largest={v.name: evidence.largest[v.name] for v in claim.variables if v.name in evidence.largest},
        undefined=evidence.undefined,
        points=tuple(evidence.points[:: len(evidence.points) // _MOST_POINTS + 1]),
    )
    if counterexample:
        return replace(finding, verdict=Verdict.REFUTED, counterexample=counterexample)
    if evidence.undefined_at and seeks_undefined:
        at = hunt.referee.simplest(
            evidence.undefined_at, lambda x: x.met & ~x.defined, lambda x: x.is_undefined
        )
        finding = replace(finding, undefined_at=at, undefined=finding.undefined if at else 0)
    if doubt := _doubt(finding, evidence):
        return replace(finding, verdict=Verdict.UNDECIDED, reason=doubt)
    reason = (
        "" if finding.at_risk else "no instance could have failed: its premise or its bound was always idle"
    )
    return replace(finding, reason=reason, tightest=tightest, tightness=tightest.ratio if tightest else None)


def _is_conditional(statement: Term) -> bool:
    return (
        _is_conditional(statement.args[-1]) if statement.label is Fold.ALL else statement.label is Op.IMPLIES
    )


def _doubt(finding: Finding, evidence: Evidence) -> str:
    if unsettled := evidence.unsettled:
        sides = f"{unsettled.left.value} and {unsettled.right.value}"
        return f"it seemed to fail on one instance, but the sides there are too close to call: {sides}"
    if finding.instances and not evidence.is_witnessed:
        return "exact numbers could not confirm that any instance meets the assumptions and gives it a value"
    if finding.instances:
        is_vacuous = not finding.at_risk and _is_conditional(finding.claim.conclusion)
        return "its premise was true on no instance" if is_vacuous else ""
    if finding.undefined:
        return "it has no value on any instance that met the assumptions"
    return NEVER_MET
