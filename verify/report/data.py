"""Findings as JSON. `docs/json.md` describes the keys."""

from typing import Any

from theorems.language import latex
from verify.checklist import checklist
from verify.findings import AssumptionFinding, Finding, Findings, Instance, PitfallFinding, ResultFinding
from verify.proof.account import Account

SCHEMA = 1
Data = dict[str, Any]


def findings_data(findings: Findings) -> Data:
    return {
        "schema": SCHEMA,
        "seed": findings.seed,
        "effort": findings.effort,
        "results": [_result(each) for each in findings.results],
        "pitfalls": [_pitfall(each) for each in findings.pitfalls],
        "axioms": [finding_data(each) for each in findings.axioms],
    }


def instance_data(key: str, instance: Instance | None) -> Data:
    """The values under `key`, and beside them what they were worked out to give."""
    if instance is None:
        return {}
    certificate = {
        "relation": str(instance.relation),
        "left": instance.left.value,
        "right": instance.right.value,
        "at": dict(instance.at),
        "method": instance.method.value,
        "story": list(instance.story),
    }
    return {key: dict(instance.values), "certificate": certificate}


def _result(found: ResultFinding) -> Data:
    result = found.result
    return {
        "id": result.id,
        "title": result.title,
        "topic": result.topic,
        "source": result.source,
        "summary": result.summary,
        "verdict": found.verdict.value,
        **({"evidence": found.evidence} if found.evidence else {}),
        "instances": found.instances,
        "tightness": found.tightness,
        "parts": [finding_data(part) for part in found.parts],
        "assumptions": [assumption_data(each) for each in found.assumptions],
        "near_misses": [finding_data(each) for each in found.near_misses],
        "proof": result.proof,
        "notes": list(result.notes),
        "checklist": {
            name: [{"question": each.question, "answer": str(each)} for each in answers]
            for name, answers in vars(checklist(found.parts, found.assumptions)).items()
        },
    }


def _pitfall(found: PitfallFinding) -> Data:
    pitfall = found.pitfall
    about = {"id": pitfall.id, "title": pitfall.title, "topic": pitfall.topic, "source": pitfall.source}
    return (
        about | finding_data(found.finding) | {"repair": pitfall.repair, "repaired_by": pitfall.repaired_by}
    )


def finding_data(finding: Finding) -> Data:
    return {
        "name": finding.claim.name,
        "statement": str(finding.claim.conclusion),
        "latex": latex(finding.claim.conclusion),
        "verdict": finding.verdict.value,
        "reason": finding.reason,
        **({"evidence": finding.evidence} if finding.evidence else {}),
        **({"implies": finding.claim.implies} if finding.claim.implies else {}),
        "instances": finding.instances,
        "kinds": dict(finding.kinds),
        "undefined": finding.undefined,
        "at_risk": finding.at_risk,
        "largest": dict(finding.largest),
        "tightness": finding.tightness,
        "twins": [
            {"name": twin.name, "instances": twin.instances, "disagreement": twin.disagreement}
            for twin in finding.twins
        ],
        **({"proof": proof_data(finding.proof)} if finding.proof else {}),
        **instance_data("tightest", finding.tightest),
        **instance_data("counterexample", finding.counterexample),
    }


def proof_data(proof: Account) -> Data:
    return {
        "lines": [{"statement": str(line.statement), "reason": line.reason} for line in proof.lines],
        "lemmas": [lemma.name for lemma, _ in proof.lemmas],
        "axioms": [axiom.name for axiom in proof.axioms],
        "assumptions": list(proof.assumptions),
        "inferences": proof.inferences,
    }


def assumption_data(found: AssumptionFinding) -> Data:
    key = "undefined_at" if found.instance and found.instance.holds is None else "counterexample"
    return {
        "name": found.assumption.name,
        "group": found.assumption.group,
        "words": found.assumption.words,
        "conditions": list(map(str, found.assumption.conditions)),
        "status": found.status.value,
        "reason": found.reason,
        "instances": found.instances,
        **({"part": found.part.name} if found.part else {}),
        **instance_data(key, found.instance),
    }
