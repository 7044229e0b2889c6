"""Checked files as blocks, for the terminal and for the HTML and Markdown reports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from theorems.language.operators import Op
from verify.checking.data import needed
from verify.checking.results import Checked, CheckedClaim, CheckedFile, Outcome
from verify.findings import Instance
from verify.reading.argument.context import Premise
from verify.reading.argument.items import Problem, Role
from verify.reading.documents.located import Spot
from verify.report import wording
from verify.report.blocks import (
    Badge,
    Block,
    Code,
    Fold,
    Formula,
    Group,
    Line,
    Listing,
    Paragraph,
    Quiet,
    Section,
    Strong,
    Table,
)
from verify.report.instances import instance_blocks

_SHOWN_BEFORE, _SHOWN_AFTER, _LONGEST_SOURCE = 60, 30, 200
_MOST_LINES, _LONGEST_LINE = 2000, 2000


def file_blocks(file: CheckedFile) -> list[Block]:
    blocks = (
        [Paragraph(file.error, "caveat")] if file.error else [_claim(each, file.path) for each in file.claims]
    )
    return [Section(file.path, blocks, role="topic", marks=Badge(file.verdict) if len(blocks) > 1 else "")]


def tally(files: Sequence[CheckedFile]) -> str:
    counts = Counter(each.verdict for each in files)
    return (
        f"{wording.counted(len(files), 'file')}: "
        f"{', '.join(f'{counts[x]} {x}' for x in Outcome if counts[x])}."
    )


def _claim(claim: CheckedClaim, path: str) -> Section:
    argument = claim.argument
    how = " (chosen from its symbols; a line “Setting: NAME” names another)" * argument.guessed
    blocks: list[Block] = [
        Paragraph(Quiet(f"Setting: {argument.setting}{how}.{_standing(claim)}"), "source"),
        Table([], [*map(_inherited, argument.inherited), *map(_row, claim.relations)], "steps"),
        *(card for each in claim.relations for card in _card(each, path)),
        Paragraph(_closing(claim), "lead"),
        Fold("Your page, with each relation marked", [Table([], list(_marked_lines(claim)), "page")]),
    ]
    return Section(argument.title, blocks, role="entry", marks=Badge(claim.verdict))


def _standing(claim: CheckedClaim) -> str:
    """What the verdicts take for granted about how the data arise, which the text may not have meant."""
    made = (x for each in claim.relations if each.finding for x in each.finding.claim.in_force)
    telling = (x.words for x in made if x.name.startswith(("algorithm-", "independence", "unit-range")))
    words = " ".join(dict.fromkeys(telling))
    return f" Taken for granted: {words}" if words else ""


def _place(spot: Spot, path: str = "") -> str:
    path = spot.line.path or path
    return (
        f"{path}, {spot}" if path and spot.line.cell else f"{path}:{spot.line.number}" if path else str(spot)
    )


def _marked_lines(claim: CheckedClaim) -> Iterator[list[Line]]:
    marks: dict[object, list[Line]] = {}
    for each in claim.relations:
        marks.setdefault(each.item.spot.line, []).append((_mark(each), " "))
    for line in claim.argument.page[:_MOST_LINES]:
        if line.text.strip():
            yield [Quiet(str(line.number)), tuple(marks.get(line, ())), Code(line.text[:_LONGEST_LINE])]


def _mark(checked: Checked) -> Line:
    role = Quiet("" if checked.item.role is Role.ASSERTION else f"{checked.item.role} ")
    return (role, Badge(checked.verdict)) if checked.verdict else role


def _inherited(premise: Premise) -> list[Line]:
    return [Quiet(premise.where), Quiet("inherited"), premise.term]


def _row(checked: Checked) -> list[Line]:
    item = checked.item
    is_exact = item.understood is not None and item.note != "in words"
    said: list[Line] = [
        item.shown(item.understood)
        if is_exact and item.understood is not None
        else Code(item.source[:_LONGEST_SOURCE])
    ]
    remarks = [item.note if item.test or not item.is_step else ""]
    if item.role is Role.UNREAD:
        remarks = [checked.reason or item.note]
    if checked.verdict and checked.verdict.stands:
        remarks.append(checked.reason)
    if checked.verdict is Outcome.HELD and checked.finding and "T" in checked.finding.largest:
        remarks.append(f"tried up to T = {checked.finding.largest['T']:,}")
    if checked.carried_from:
        remarks.append(f"carried forward from {checked.carried_from.spot}")
    if conditions := needed(checked):
        remarks.append(f"only where {wording.listed(conditions)}")
    if any(remarks):
        said.append(Quiet(f"  ({'; '.join(filter(None, remarks))})"))
    return [
        Quiet(_place(item.spot)),
        _mark(checked),
        tuple(said),
    ]


def _card(checked: Checked, path: str) -> Iterator[Block]:
    """What there is to say about a step that did not hold."""
    item = checked.item
    if (
        checked.verdict in (None, Outcome.HELD, Outcome.PROVED)
        or checked.carried_from
        or (item.role is Role.GOAL and not checked.counterexample)
    ):
        return
    assert checked.verdict
    what = "the goal" if item.role is Role.GOAL else "this step"
    head = (
        Badge(checked.verdict),
        " ",
        Strong(_place(item.problem.spot if item.problem else item.spot, path)),
    )
    if item.problem:
        yield Group([Paragraph(head), *_problem(item.problem)], "claim")
    elif failure := checked.counterexample:
        lead = f": {what} is wrong." if item.role is not Role.CONDITION else f": it is not {item.note}."
        blocks: list[Block] = [
            Paragraph((*head, lead)),
            *([Formula(item.shown(item.understood))] if item.understood is not None else []),
        ]
        if item.role is Role.CONDITION and item.test:
            how = (
                "one of the two is met, and the other is not"
                if item.test.statement.label is Op.IFF
                else "it is met, and the condition before it is not"
            )
            blocks.append(Paragraph(f"Here {how}:"))
        if item.note == "as rounded" and checked.values:
            worked = [
                Paragraph((item.shown(term), " is ", Strong(value), ".")) for term, value in checked.values
            ]
            yield Group([*blocks, *worked], "claim wrong")
            return
        left, right = (
            replace(side, formula=item.shown(side.formula)) for side in (failure.left, failure.right)
        )
        values = [(item.shown(term), value) for term, value in checked.values]
        blocks.append(instance_blocks(replace(failure, left=left, right=right), more=values))
        if repair := checked.repair:
            tested = Quiet(f" This held on {wording.counted(repair.instances, 'instance')}:")
            blocks += [
                Paragraph((Strong("A repair: "), f"{repair.change}.", tested)),
                Formula(item.shown(repair.statement)),
            ]
        yield Group(blocks, "claim wrong")
    else:
        instance = checked.finding and checked.finding.counterexample
        fails = (
            f"It fails as it was read: {wording.comparison(instance)}{_at(instance)}. " if instance else ""
        )
        yield Group([Paragraph((*head, f": {fails}{wording.sentence(checked.reason)}"))], "claim")


def _at(instance: Instance) -> str:
    numbers = [
        f"{v} = {instance.values[v.name]}"
        for v in instance.shown
        if not v.type.axes and v.name in instance.values
    ]
    return f" at {', '.join(numbers)}" if numbers else ""


def _problem(problem: Problem) -> Iterator[Block]:
    text, column = problem.spot.line.text.replace("\t", " "), problem.spot.column - 1
    start = max(0, column - _SHOWN_BEFORE)
    shown = "".join(each if each.isprintable() else " " for each in text[start : column + _SHOWN_AFTER])
    yield Listing(f"{shown}\n{' ' * (column - start)}^ column {column + 1}")
    yield Paragraph(" ".join(wording.sentence(each) for each in (problem.cause, problem.hint) if each))


def _closing(claim: CheckedClaim) -> Line:
    said: list[Line] = [
        f"Checked {claim.checked} of {wording.counted(claim.checkable, 'asserted relation')}."
    ]
    for passed, what in ((claim.unread, "Not checked"), (claim.unstated, "Assumed, though it can fail")):
        if places := list(dict.fromkeys(_place(each.item.spot) for each in passed)):
            said.append(Strong(f" {what}: {wording.listed(places)}."))
    if first := next((each for each in claim.steps if each.verdict is Outcome.REFUTED), None):
        said.append(Strong(f" The first wrong step is at {_place(first.item.spot)}."))
    elif not claim.steps:
        said.append(" Nothing in it was claimed in a form that can be checked.")
    elif all(each.verdict is Outcome.PROVED for each in claim.steps):
        how = (
            " as it was read. With a “Setting:” line, the claim would count as proved"
            * claim.argument.guessed
        )
        said.append(f" Every step is proved{how or ', for all sizes and values'}.")
    elif claim.verdict is Outcome.HELD:
        total = sum(
            each.finding.instances for each in claim.steps if each.finding and each.verdict is Outcome.HELD
        )
        said.append(
            f" No counterexample in {wording.counted(total, 'instance')}, which is evidence and not a proof."
        )
    if claim.goals:
        verdict = Outcome.worst(each.verdict or Outcome.UNDECIDED for each in claim.goals)
        holds = (
            "holds" if verdict.stands else "is false" if verdict is Outcome.REFUTED else "could not be judged"
        )
        reached = (
            ", and the argument reaches it" if claim.reached else ", but the checked steps do not reach it"
        )
        said.append(f" The goal {holds}{reached if verdict.stands else ''}.")
    return tuple(said)
