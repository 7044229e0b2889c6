"""The assumption audit: judge again, with one assumption dropped at a time."""

from collections.abc import Sequence
from dataclasses import replace

from theorems.claim import Assumption, Claim
from theorems.language import Variable, side_conditions
from theorems.language.operators import Op
from verify.effort import Effort, effort_named
from verify.findings import AssumptionFinding, Finding, Status
from verify.judging import NEVER_MET, judge

# A dropped assumption's instances all break it, so far fewer are needed than for the claim itself.
# Without a structural one the experiments are dearer, and a failure can begin at a large size.
_SHARE_FOR_A_FORMULA, _SHARE_FOR_STRUCTURE = 24, 6
_NO_VALUE = "without it, a side can have no value"


def audit(*parts: Claim, seed: int = 0, effort: str | Effort = "normal") -> tuple[AssumptionFinding, ...]:
    """What becomes of a theorem, given as one claim or several, without each of its assumptions.

    One that is false anyway would seem to need them all, so it has no audit.
    """
    if any(judge(part, seed=seed, effort=effort, thorough=False).counterexample for part in parts):
        return ()
    return tuple(audit_one(parts, each, seed, effort_named(effort)) for each in assumptions_of(parts))


def assumptions_of(parts: Sequence[Claim]) -> list[Assumption]:
    """Each name once, with the conditions that any part gives it. Written ones come before standing ones."""
    merged: dict[str, Assumption] = {}
    written = [each for part in parts for each in part.assumptions]
    for each in (*written, *(each for part in parts for each in part.in_force)):
        merged[each.name] = merged.get(each.name, each).joined(each)
    return list(merged.values())


def audit_one(
    parts: Sequence[Claim], assumption: Assumption, seed: int, effort: Effort, prove: bool = True
) -> AssumptionFinding:
    """With `prove`, an assumption that the search leaves open is unneeded if the proofs do without it."""
    using = [part for part in parts if any(each.name == assumption.name for each in part.in_force)]
    found = _searched(using, assumption, seed, effort)
    if found.status is not Status.OPEN or not prove:
        return found
    from verify.proof.accounting import is_proved_without

    if all(is_proved_without(part, assumption.name) for part in using):
        return replace(found, status=Status.UNNEEDED, reason="proved without it")
    return found


def _searched(using: Sequence[Claim], assumption: Assumption, seed: int, effort: Effort) -> AssumptionFinding:
    is_formula = bool(assumption.conditions) or assumption.in_types
    share = len(using) * (_SHARE_FOR_A_FORMULA if is_formula else _SHARE_FOR_STRUCTURE)
    budget = replace(effort.share(share), is_brief=is_formula)
    findings: list[Finding] = []
    undefined: Finding | None = None
    for part in using:
        asked = budget.glance() if _only_names_a_bound(part, assumption) else budget
        asked = replace(asked, seeks_undefined=not undefined)
        found = judge(part, seed=seed, effort=asked, dropping=assumption.name)
        if instance := found.counterexample:
            return AssumptionFinding(
                assumption, Status.NEEDED, "false without it", found.instances, part, instance
            )
        findings.append(found)
        # If the claim can be undefined even with the assumption, one more such instance shows nothing.
        if found.undefined_at and not (found.instances and _can_be_undefined(part, seed, budget)):
            undefined = found
    instances = sum(finding.instances for finding in findings)
    if undefined:
        return AssumptionFinding(
            assumption, Status.DEFINES, _NO_VALUE, instances, undefined.claim, undefined.undefined_at
        )
    if instances:
        reason = f"held without it on {instances:,} instances, which is no proof"
        return AssumptionFinding(assumption, Status.OPEN, reason, instances)
    for part in using if assumption.conditions else ():
        # The written assumptions may have lost their meaning too, and then no instance can meet them.
        kept = (
            x
            for x in part.assumptions
            if x.name == assumption.name or not any(map(side_conditions, x.conditions))
        )
        bare = replace(part, assumptions=tuple(kept))
        if bare != part and any(each.name == assumption.name for each in bare.in_force):
            found = judge(bare, seed=seed, effort=budget.glance(), dropping=assumption.name)
            if found.undefined_at and not found.instances:
                return AssumptionFinding(assumption, Status.DEFINES, _NO_VALUE, 0, bare, found.undefined_at)
    if assumption.in_types:
        return AssumptionFinding(assumption, Status.DEFINES, "the statement's symbols rest on it")
    reasons = [finding.reason for finding in findings if finding.reason != NEVER_MET]
    return AssumptionFinding(
        assumption,
        Status.OPEN,
        reasons[0] if reasons else "no instance broke it and met the others, which may imply it",
    )


def _only_names_a_bound(claim: Claim, assumption: Assumption) -> bool:
    """As |r| ≤ R_max does when nothing else mentions R_max. Dropping it then lets no new instance in."""
    used = claim.dropping(assumption.name).variables
    bounds = [each.args[1] if each.label is Op.LE else None for each in assumption.conditions]
    return bool(bounds) and all(isinstance(bound, Variable) and bound not in used for bound in bounds)


def _can_be_undefined(claim: Claim, seed: int, effort: Effort) -> bool:
    return judge(claim, seed=seed, effort=effort.glance(), thorough=False).undefined_at is not None
