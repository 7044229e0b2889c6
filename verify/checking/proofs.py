"""Proving the steps that have held, each with the help of those before it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from verify.checking.bench import Bench
from verify.checking.results import CheckedClaim, Outcome
from verify.findings import Finding, Verdict
from verify.proof.verdicts import with_proof
from verify.workers import Task

# A step that cannot be proved takes the longest, so a claim gets only so many tries.
_MOST_FAILURES, _MOST_STEPS = 4, 100


def with_proofs(claim: CheckedClaim, bench: Bench) -> CheckedClaim:
    held = {
        position: each.finding
        for position, each in enumerate(claim.relations)
        if each.verdict is Outcome.HELD and each.finding and each.finding.verdict is Verdict.HELD
    }
    findings = list(held.values())[:_MOST_STEPS]
    key = ("proofs", *(each.claim for each in findings))
    found = bench.ask(key, Task(partial(_in_order, findings), lambda _: findings))() if findings else []
    relations = list(claim.relations)
    for position, finding in zip(held, found, strict=False):
        if finding.proof:
            relations[position] = replace(
                relations[position], verdict=Outcome.PROVED, reason=finding.proof.reason, finding=finding
            )
    return replace(claim, relations=tuple(relations))


def _in_order(findings: Sequence[Finding]) -> list[Finding]:
    done: list[Finding] = []
    for finding in findings:
        earlier = [each.claim for each in done if each.proof]
        if finding.proof:
            done.append(replace(finding, verdict=Verdict.PROVED))
        else:
            # It was tried on its own when it was judged.
            may_help = earlier and len(done) - len(earlier) < _MOST_FAILURES
            done.append(with_proof(finding, earlier) if may_help else finding)
    return done
