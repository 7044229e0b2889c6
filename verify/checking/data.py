"""Checked files as JSON. `docs/claim-files.md` describes the keys."""

from collections.abc import Iterable

from theorems.language import Term, latex, side_conditions
from theorems.language.operators import Op
from verify.checking.results import Checked, CheckedClaim, CheckedFile
from verify.findings import Finding
from verify.reading.argument.shapes import is_tuned
from verify.report.data import SCHEMA, Data, instance_data


def files_data(files: Iterable[CheckedFile]) -> Data:
    return {"schema": SCHEMA, "files": [_file(each) for each in files]}


def _file(file: CheckedFile) -> Data:
    found = {
        "path": file.path,
        "verdict": file.verdict.value,
        "claims": [_claim(each) for each in file.claims],
    }
    return found | ({"error": file.error} if file.error else {})


def _claim(claim: CheckedClaim) -> Data:
    argument, goals = claim.argument, claim.goals
    return {
        "title": argument.title,
        "setting": argument.setting,
        "setting_guessed": argument.guessed,
        "verdict": claim.verdict.value,
        "checked": claim.checked,
        "relations": claim.checkable,
        "steps": [_relation(each) for each in claim.steps],
        "goals": [_relation(each) for each in goals],
        **({"goal_reached": claim.reached} if goals else {}),
        "others": [
            _relation(each) for each in claim.relations if not each.item.is_step and each.item.role != "goal"
        ],
    }


def _relation(checked: Checked) -> Data:
    item, found, line = checked.item, checked.finding, checked.item.spot.line
    data: Data = {
        "line": line.number,
        "column": item.spot.column,
        "included_file": line.path,
        "cell": line.cell and {"number": line.cell[0], "line": line.cell[1]},
        "role": item.role.value,
        "inline": item.inline,
        "source": item.source,
        "verdict": checked.verdict and checked.verdict.value,
        "reason": checked.reason,
        "note": item.note != checked.reason and item.note,
        "carried_from": checked.carried_from and checked.carried_from.spot.line.number,
        "subterms": {str(term): value for term, value in checked.values},
    }
    if item.understood is not None:
        data |= {"understood": str(item.understood), "latex": latex(item.understood)}
    if item.problem:
        at = item.problem.spot
        data["problem"] = {
            "line": at.line.number,
            "column": at.column,
            "cause": item.problem.cause,
            "hint": item.problem.hint,
        }
    if found:
        data |= {"instances": found.instances, "needs": needed(checked)}
    if repair := checked.repair:
        data["repair"] = {
            "change": repair.change,
            "statement": str(repair.statement),
            "instances": repair.instances,
        }
    return {key: value for key, value in data.items() if value} | instance_data(
        "counterexample", checked.counterexample
    )


def needed(checked: Checked) -> list[str]:
    """The conditions that a step which is undefined on some instances leaves unsaid."""
    found, statement = checked.finding, checked.item.understood
    if not (found and found.undefined and statement is not None) or found.counterexample:
        return []
    conditions = [
        each for each in side_conditions(statement) if each.variables and not _is_given(each, found)
    ]
    return [str(each) for each in conditions] or ["every part of it has a value"]


def _is_given(condition: Term, found: Finding) -> bool:
    """It is assumed, or it only asks that a product of positive parameters is positive."""
    is_a_product = not any(part.label in (Op.SUBTRACT, Op.NEGATE, Op.LOG) for part in condition.walk())
    is_positive = all(is_tuned(v) and v.name not in ("k", "t") for v in condition.variables)
    return condition in found.claim.conditions or (is_a_product and is_positive)
