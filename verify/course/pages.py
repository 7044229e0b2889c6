"""What the marking is written up as: a page for each student, and a summary of the class."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean, median

from verify.course.assignment import Assignment
from verify.course.bank import Problem
from verify.course.chains import steps_in
from verify.course.marking import SHEET, WORDS, Paper, Part
from verify.course.statements import Statement, excerpt, own_conditions
from verify.report import wording
from verify.report.blocks import (
    Block,
    Code,
    Facts,
    Fold,
    Formula,
    Items,
    Line,
    Listing,
    Paragraph,
    Prose,
    Quiet,
    Section,
    Strong,
    Table,
    joined,
)

_LONGEST_QUOTE, _MOST_MISTAKES = 2_000, 15
_NAMES = {WORDS: "Answers in words", SHEET: "The sheet"}


def out_of(points: float, most: float) -> str:
    return f"{round(points, 2):g} of {round(most, 2):g}"


def feedback(assignment: Assignment, paper: Paper) -> list[Block]:
    """It is made from this student's paper alone."""
    pending = " so far. The instructor has yet to look at some of it." if paper.needs_review else "."
    total = (f"{paper.student.name} ({paper.student.id}): ", Strong(out_of(paper.score, paper.most)), pending)
    blocks: list[Block] = [Paragraph(total, "lead")]
    blocks += [
        x
        for part in paper.parts
        if part.name == SHEET and (part.mark.reason or part.own is not None)
        for x in _part(part)
    ]
    for number, problem in enumerate(assignment.problems_of(paper.student), 1):
        parts = [each for each in paper.parts if each.number == number]
        if not parts:
            continue
        earned = out_of(sum(each.points for each in parts), sum(each.worth for each in parts))
        if problem.id in paper.dropped:
            earned = "dropped: your other problems count for more"
        inside = [
            *_statement(problem.shown),
            *(x for part in parts for x in _part(part)),
            *_solution(problem),
        ]
        blocks.append(Section(f"Problem {number}", inside, f"problem-{number}", "entry", Strong(earned)))
    return blocks


def _statement(statement: Statement) -> Iterator[Block]:
    yield Formula(statement.claim.conclusion)
    facts: list[tuple[str, Line]] = [("Assuming", joined(own_conditions(statement.claim), ";  "))]
    facts += [("Algorithm", statement.algorithm)]
    facts += [("Not assumed", ", ".join(each for each in statement.without if each != "bounded"))]
    if facts := [each for each in facts if each[1]]:
        yield Facts(facts)


def _part(part: Part) -> Iterator[Block]:
    points = f", {out_of(part.points, part.worth)}" if part.worth else ""
    state = " (to be reviewed)" if part.is_open else " (marked by the instructor)" * (part.own is not None)
    reason = part.mark.reason
    if part.own is not None and reason:
        reason = "" if part.name == WORDS else f"The automatic check had said: {reason}"
    yield Paragraph((Strong(f"{_NAMES.get(part.name, part.name.capitalize())}{points}{state}."), " ", reason))
    if part.answer and part.name != SHEET:
        lines = (line for line in part.answer[:_LONGEST_QUOTE].splitlines() if not line.startswith("```"))
        yield Listing("\n".join(lines))
    if part.comment:
        yield Paragraph((Strong("The instructor: "), part.comment))


def _solution(problem: Problem) -> Iterator[Block]:
    if problem.chain:
        yield Fold("A solution", list(map(Formula, steps_in(problem.chain, problem.shown)[0])))
    if problem.flaw:
        right: list[Block] = [Paragraph("One counterexample:"), Listing(problem.counterexample)]
        named = Paragraph(("The intact theorem, from “", Prose(problem.title), "”:"))
        yield Fold("A solution", [*right, named, *_statement(problem.intact)])


def summary(assignment: Assignment, papers: Sequence[Paper], nobodys: Sequence[str]) -> list[Block]:
    marked = [each for each in papers if any(part.number for part in each.parts)]
    blocks: list[Block] = [Paragraph(headline(papers), "lead")]
    if scores := [each.score for each in marked]:
        spread = (
            f"Mean {mean(scores):.2f}, median {median(scores):.2f}, from {min(scores):g} to {max(scores):g}"
        )
        blocks.append(Paragraph(f"{spread}, out of {assignment.rules.points:g}."))
    unusual: list[Line] = [
        (Code(x.student.id), f" {x.student.name}: {', '.join(x.status)}") for x in papers if x.status
    ]
    unusual += [(Code(excerpt(name, 200)), " is named for nobody on the roster") for name in nobodys]
    if unusual:
        blocks.append(Section("Submissions to know about", [Items(unusual)], "submissions", "topic"))
    if dropping := what_was_dropped(papers):
        blocks.append(Section("Dropped problems", [Items(list[Line](dropping))], "dropped", "topic"))
    dropped = {name for each in papers for name in each.dropped}
    parts = [part for paper in marked for part in paper.parts if part.number]
    blocks.append(Section("Common mistakes", [_mistakes(assignment, parts)], "mistakes", "topic"))
    blocks.append(
        Section("Problems, the hardest first", [_problems(assignment, parts, dropped)], "problems", "topic")
    )
    return blocks


def headline(papers: Sequence[Paper]) -> str:
    waiting = sum(each.needs_review for each in papers)
    states = Counter(state for each in papers for state in each.status)
    unusual = f" ({', '.join(f'{state}: {count}' for state, count in states.items())})" if states else ""
    counted = wording.counted(len(papers), "student")
    return f"{counted}: {len(papers) - waiting} fully marked, {waiting} waiting for review{unusual}."


def what_was_dropped(papers: Sequence[Paper]) -> list[str]:
    """Whoever did better on a dropped problem than on the others loses by it."""
    dropped = sorted({name for each in papers for name in each.dropped})
    changes = [(each, replace(each, dropped=frozenset()).score) for each in papers]
    return [f"Dropped: {', '.join(dropped)}."] * bool(dropped) + [
        f"This lowers {paper.student.id} {paper.student.name} from {before:g} to {paper.score:g}."
        for paper, before in changes
        if paper.score < before
    ]


def _mistakes(assignment: Assignment, parts: Sequence[Part]) -> Block:
    """Reasons open with their kind, and go on to the student's own numbers after a colon."""

    def kind(part: Part) -> str:
        flaw = assignment.bank[part.problem].flaw
        if part.name == "verdict" and part.answer:
            return f"Called a claim true in which {flaw}" if flaw else "Called a true claim false"
        opening = part.mark.reason.partition(": ")[0].partition(". ")[0].rstrip(".")
        return opening.partition(" than ")[0].partition(" where ")[0]

    lost = [x for x in parts if x.worth and x.mark.share < 1 and not x.mark.in_doubt and x.answer]
    groups: dict[tuple[str, str], list[Part]] = {}
    for part in lost:
        groups.setdefault((part.name, kind(part)), []).append(part)
    rows: list[list[Line]] = [
        [str(len(found)), name, said, Code(Counter(x.problem for x in found).most_common(1)[0][0])]
        for (name, said), found in sorted(groups.items(), key=lambda each: -len(each[1]))[:_MOST_MISTAKES]
    ]
    return Table(["Times", "Part", "Mistake", "Most often in"], rows) if rows else Paragraph("None so far.")


def _problems(assignment: Assignment, parts: Sequence[Part], dropped: set[str]) -> Table:
    groups: dict[str, list[Part]] = {}
    for part in parts:
        groups.setdefault(part.problem, []).append(part)
    share = {
        name: sum(x.points for x in found) / sum(x.worth for x in found) for name, found in groups.items()
    }
    rows: list[list[Line]] = [
        [
            (assignment.bank[name].shown.claim.conclusion, " ", Quiet(assignment.bank[name].flaw or "true")),
            (Code(name), " ", Strong("dropped")) if name in dropped else Code(name),
            str(len({each.student for each in groups[name]})),
            f"{share[name]:.0%}",
        ]
        for name in sorted(groups, key=lambda each: (share[each], each))
    ]
    return Table(["Claim", "Problem", "Students", "Earned"], rows)
