"""The section of a report on one result, and on one pitfall."""

import re
from collections.abc import Iterator, Sequence

from theorems.catalogue import ENTRIES
from theorems.claim import Claim
from theorems.entry import Pitfall, Result
from theorems.unproved import UNPROVED
from verify import anatomy
from verify.findings import PitfallFinding, ResultFinding
from verify.report import wording
from verify.report.audits import audit_sections, checklist_blocks
from verify.report.blocks import (
    Badge,
    Block,
    Code,
    Facts,
    Fold,
    Group,
    Line,
    Link,
    Paragraph,
    Prose,
    Quiet,
    Section,
    Strong,
    joined,
)
from verify.report.evidence import (
    conditions_line,
    fall_badge,
    has_plot,
    hypotheses,
    part_blocks,
    reproducible,
    statement,
)
from verify.report.notation import notation

_AN_ID = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, ENTRIES))})(?![\w-])")


def verdict_line(found: ResultFinding) -> Line:
    return (Badge(found.verdict), (" ", Badge(found.evidence)) if found.evidence else ())


def introduction(entry: Result | Pitfall) -> Iterator[Block]:
    yield Paragraph(joined([Code(entry.id), *filter(None, [entry.source])], " · "), "source")
    if entry.summary:
        yield Paragraph(Prose(entry.summary), "lead")


def result_section(
    found: ResultFinding, pitfalls: Sequence[Pitfall] = (), with_checklist: bool = True
) -> Section:
    result = found.result
    # Every identity's plot is the same diagonal, so a result gets one only if it has no bound to show.
    plotted = [part for part in found.parts if has_plot(part)]
    plotted = [part for part in plotted if anatomy.is_bound(part.claim)] or plotted[:1]
    blocks: list[Block] = list(introduction(result))
    for part in found.parts:
        blocks.append(
            part_blocks(result.id, part, len(found.parts) > 1, any(part is each for each in plotted))
        )
    if commentary := list(_commentary(result, pitfalls)):
        blocks.append(Facts(commentary))
    if explained := notation(result.parts):
        blocks.append(Fold("Notation", explained))
    blocks += audit_sections(found)
    if with_checklist:
        blocks.append(Fold("Theorem checklist", checklist_blocks(found)))
    return Section(result.title, blocks, result.id, "entry", verdict_line(found))


def audit_section(found: ResultFinding) -> Section:
    """The statement in brief, and then its audit and its checklist."""
    blocks: list[Block] = list(introduction(found.result))
    for part in found.parts:
        if part.counterexample or part.reason:
            blocks.append(part_blocks(found.result.id, part, len(found.parts) > 1, wants_plot=False))
        else:
            name = [Paragraph(Strong(part.claim.name))] if len(found.parts) > 1 else []
            blocks.append(Group([*name, *statement(part.claim)], "claim"))
    blocks += [*audit_sections(found), Section("Theorem checklist", checklist_blocks(found))]
    return Section(found.result.title, blocks, found.result.id, "entry", verdict_line(found))


def _commentary(result: Result, pitfalls: Sequence[Pitfall]) -> Iterator[tuple[str, Line]]:
    if result.proof:
        yield "Proof idea", _linked(result.proof, result.id)
    if missing := UNPROVED.get(result.id):
        yield "Not proved here", Prose(missing)
    for note in result.notes:
        yield "Note", _linked(note, result.id)
    for pitfall in pitfalls:
        yield "Pitfall", Link(pitfall.title, pitfall.id)


def _linked(text: str, own_id: str) -> Line:
    """With a link for each other entry's id."""
    pieces = _AN_ID.split(text)
    return tuple(Link(x, x) if x in ENTRIES and x != own_id else Prose(x) for x in pieces)


def pitfall_section(found: PitfallFinding) -> Section:
    pitfall, finding = found.pitfall, found.finding
    blocks: list[Block] = [*introduction(pitfall), _side_by_side(pitfall)]
    if finding.counterexample:
        blocks.append(
            Section("Counterexample", [reproducible(pitfall.id, pitfall.claim, finding.counterexample)])
        )
    else:
        reason = finding.reason or f"it held on {wording.counted(finding.instances, 'instance')}"
        blocks.append(Paragraph(Prose(f"This run did not refute it: {reason}."), "caveat"))
    return Section(f"Pitfall: {pitfall.title}", blocks, pitfall.id, "entry", fall_badge(finding))


def _side_by_side(pitfall: Pitfall) -> Group:
    repaired = ENTRIES.get(pitfall.repaired_by)
    wrong: list[Block] = [Paragraph(Strong("The false claim")), *statement(pitfall.claim)]
    right: list[Block] = [Paragraph(Strong("The repair")), Paragraph(_linked(pitfall.repair, pitfall.id))]
    facts = list(hypotheses(pitfall.claim))
    if isinstance(repaired, Result):
        nearest = max(repaired.parts, key=lambda part: _likeness(part, pitfall.claim))
        made = {each.name for each in pitfall.claim.in_force}
        restored = [x for x in nearest.in_force if x.name not in made and pitfall.claim.drops(x.name)]
        kept = list(hypotheses(nearest))
        if nearest.conclusion == pitfall.claim.conclusion:
            kept += [("Assuming", (conditions_line(x), " ", Quiet(f"({x.name})"))) for x in restored]
        right[0] = Paragraph((Strong("The repair"), ": ", Link(repaired.title, repaired.id)))
        right[1:1] = [*statement(nearest), *([Facts(kept)] if kept else [])]
    wrong += [Facts(facts)] if facts else []
    return Group([Group(wrong, "claim wrong"), Group(right, "claim right")], "pair")


def _likeness(one: Claim, other: Claim) -> float:
    ours, theirs = set(one.conclusion.walk()), set(other.conclusion.walk())
    return len(ours & theirs) / len(ours | theirs)
