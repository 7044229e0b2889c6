"""A theorem's audit: each assumption dropped, each near miss, and the checklist."""

from collections.abc import Iterator, Sequence

from theorems.claim import Claim
from theorems.language import Term
from verify import anatomy
from verify.checklist import Answer, checklist
from verify.findings import AssumptionFinding, Finding, ResultFinding, Status
from verify.report import wording
from verify.report.blocks import (
    Badge,
    Block,
    Entry,
    Facts,
    Formula,
    Ledger,
    Line,
    Paragraph,
    Prose,
    Quiet,
    Section,
    Strong,
    joined,
)
from verify.report.evidence import conditions_line, fall_badge, hypotheses, reproducible
from verify.report.instances import short_values


def audit_sections(found: ResultFinding) -> Iterator[Section]:
    if found.assumptions:
        written = {each.name for part in found.parts for each in part.claim.assumptions}
        ordered = sorted(
            found.assumptions, key=lambda x: (x.assumption.name not in written, list(Status).index(x.status))
        )
        rows = [_assumption(found, each) for each in ordered]
        yield Section("Assumption audit", [Ledger(("Assumption", "Status", "It says", "Without it"), rows)])
    if found.near_misses:
        rows = [_near_miss(found, each) for each in found.near_misses]
        yield Section("Near misses", [Ledger(("Choice", "Verdict", "The change", "With it"), rows)])


def checklist_blocks(found: ResultFinding) -> list[Block]:
    answered = checklist(found.parts, found.assumptions)
    return [
        Paragraph(Strong("What it says")),
        _answers(answered.questions),
        Paragraph(Strong("What it rests on")),
        _answers(answered.audit),
    ]


def _answers(answers: Sequence[Answer]) -> Facts:
    return Facts(
        [
            (each.question, tuple(x if isinstance(x, Term) else Prose(x) for x in each.words))
            for each in answers
        ],
        "questions",
    )


def _assumption(of: ResultFinding, found: AssumptionFinding) -> Entry:
    assumption, instance = found.assumption, found.instance
    says = Prose(assumption.words) if assumption.words else conditions_line(assumption)
    outcome: Line = Quiet(Prose(found.reason))
    if instance:
        values = short_values(instance)
        broken = dict.fromkeys(
            each.variables[0] for each in assumption.conditions if len(each.variables) == 1
        )
        at = (
            (" at ", values[next(iter(broken))])
            if len(broken) == 1 and broken.keys() <= values.keys()
            else ()
        )
        outcome = (
            (wording.comparison(instance), Quiet(at))
            if found.status is Status.NEEDED
            else Quiet(("undefined", at))
        )
    elif found.status is Status.OPEN and found.instances:
        outcome = Quiet(f"held on {wording.counted(found.instances, 'instance')}")
    elif found.status is Status.DEFINES:
        outcome = Quiet("it cannot be stated")
    cells = (assumption.name, Badge(found.status), says, outcome)
    if anatomy.is_unnamed(assumption):
        cells = (assumption.words.rstrip("."), Badge(found.status), conditions_line(assumption), outcome)
    if not (instance and found.part):
        return Entry(cells)
    which = f"the part “{found.part.name}”" if len(of.parts) > 1 else "the statement"
    fate = "is false" if found.status is Status.NEEDED else "has no value"
    own = next((each.claim for each in of.parts if each.claim.name == found.part.name), found.part)
    is_bare = len(found.part.assumptions) < len(own.assumptions)
    others = "the other written ones are set aside" if is_bare else "all the others hold"
    stated = (" (", joined(assumption.conditions, ";  "), ")") if assumption.conditions else ()
    more: list[Block] = [
        Paragraph(("Here the assumption", stated, f" fails, {others}, and {which} {fate}.")),
        reproducible(of.result.id, found.part, instance, assumption.name),
    ]
    return Entry(cells, f"Without {assumption.name}" * (found.status is Status.NEEDED), more)


def _near_miss(of: ResultFinding, found: Finding) -> Entry:
    claim = found.claim
    more: list[Block] = [Formula(claim.conclusion), *_provided(claim)]
    outcome: Line = Quiet(Prose(found.reason or f"held on {wording.counted(found.instances, 'instance')}"))
    if found.counterexample:
        outcome = wording.comparison(found.counterexample)
        more.append(reproducible(of.result.id, claim, found.counterexample))
    cells = (claim.name, fall_badge(found), Prose(claim.words) if claim.words else claim.conclusion, outcome)
    return Entry(cells, f"The near miss {claim.name}", more)


def _provided(claim: Claim) -> list[Block]:
    pairs = list(hypotheses(claim))
    return [Facts(pairs)] if pairs else []
