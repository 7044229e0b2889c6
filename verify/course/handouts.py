"""A student's sheet in Markdown: blank, or with answers that earn full marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import Template

from theorems.language import REAL, Term
from verify.course.assignment import Assignment
from verify.course.bank import DERIVATION, Problem
from verify.course.flaws import DROPPABLE
from verify.course.instances import blanks, tested
from verify.course.questions import QUESTIONS
from verify.course.roster import Student
from verify.course.statements import Statement, source
from verify.report import markdown, wording
from verify.report.blocks import Items, Table, joined
from verify.report.notation import notation

VERDICT, COUNTEREXAMPLE = "Verdict", "Counterexample"
ADDED, CONCLUSION = "Added assumptions", "New conclusion"
STEPS = "Derivation"
LABELS = (STEPS, VERDICT, COUNTEREXAMPLE, ADDED, CONCLUSION, *(each.label for each in QUESTIONS))
Fields = Mapping[str, str]

_TO_DERIVE = (
    "This claim is true. Derive it by a chain of equations and inequalities from its left side to its right, "
    "between dollar signs, with one idea to a step. Assume nothing more, and do not cite the claim itself."
)
_SETTINGS = {
    "algebra": "real numbers",
    "mdp": "a discounted MDP",
    "episodic": r"an MDP with stages $h = 1, \ldots, H$",
    "samples": r"samples $X_1, \ldots, X_n$ with mean $\mu$",
    "generative": "an MDP, with samples of the reward and the next state at every pair",
    "bandit": r"$K$ arms with means $\mu_a$, played for $T$ rounds",
}


def handout(assignment: Assignment, student: Student, answers: Sequence[Fields] = ()) -> str:
    rules, problems = assignment.rules, assignment.problems_of(student)
    opening = Template(files(__package__).joinpath("handout.md").read_text("utf-8")).substitute(
        title=_as_text(rules.title),
        id=student.id,
        name=_as_text(student.name),
        code=assignment.code_of(student),
        worth=f"{rules.points / rules.problems:.3g}",
        factor=f"{rules.factor:g}",
        words=f"carry {rules.free_text:g} of the {rules.points:g} points"
        if rules.free_text
        else "carry no points",
    )
    sections = (
        f"## Problem {number}\n\n{stated(problem.shown)}\n\n{_form(problem, filled)}\n"
        for number, (problem, filled) in enumerate(
            zip(problems, answers or [{}] * len(problems), strict=True), 1
        )
    )
    return "\n".join([opening, *sections])


def key_of(problem: Problem) -> dict[str, str]:
    if problem.kind == DERIVATION:
        return {STEPS: problem.chain}
    checklist = {label: right[0] for label, right in problem.checklist.items()}
    if not problem.flaw:
        return {VERDICT: "true", **checklist}
    added, conclusion = problem.repair
    refuted = {VERDICT: "false", COUNTEREXAMPLE: problem.counterexample}
    return {**refuted, ADDED: added, CONCLUSION: conclusion, **checklist}


def _as_text(text: str) -> str:
    return markdown.page(text, []).removeprefix("# ").strip()


@cache
def stated(statement: Statement) -> str:
    """It is a function of the statement alone, so it cannot tell whether that is true."""
    given = [
        *(f"- Let ${each}$." for each in statement.declarations),
        *(f"- Assume ${each}$." for each in statement.assumptions),
        *([f"- The algorithm is `{statement.algorithm}`."] if statement.algorithm else []),
    ]
    paragraphs = [
        f"Setting `{statement.setting}`: {_SETTINGS[statement.setting]}. {' '.join(standing(statement))}",
        "\n".join(given),
        f"**Claim.**\n\n$$\n{statement.conclusion}\n$$",
        _notation(statement),
    ]
    return "\n\n".join(each.strip() for each in paragraphs if each)


def standing(statement: Statement) -> Iterator[str]:
    """The setting's assumptions that are in force, as sentences."""
    claim = tested(statement)
    made = claim.in_force[len(claim.assumptions) :]
    if any(each.group == "stochastic" for each in made):
        yield "Transitions, policies and starting states follow probability distributions."
    formulas: list[Term] = []
    for each in (x for x in made if x.group != "stochastic" and not x.in_types):
        if each.conditions and each.name not in DROPPABLE:
            formulas += each.conditions
        elif each.words:
            yield re.sub(r" \(without .*\)", "", each.words)
    formulas += [x for x in claim.setting.ranges if x in claim.conditions and x.variables[0].type == REAL]
    if formulas:
        yield f"Throughout, {wording.listed([f'${source(each)}$' for each in formulas])}."


def _notation(statement: Statement) -> str:
    rows = [row for table in notation([statement.claim]) if isinstance(table, Table) for row in table.rows]
    lines = [joined(row, " " if isinstance(row[1], tuple) else ": ") for row in rows]
    listed = markdown.page("", [Items(lines)]).partition("\n\n")[2].replace(r" \= ", " = ")
    return f"Notation:\n\n{listed}" if lines else ""


@cache
def _blanks(statement: Statement) -> tuple[str, str]:
    """The names to fill in, and how their tables are laid out."""
    variables = blanks(statement)
    shapes = [f"`{v.name}` by {', '.join(x.name for x in v.type.axes)}" for v in variables if v.type.rank > 1]
    return "\n".join(f"{v.name} =" for v in variables), "; ".join(["if false", *shapes])


def _form(problem: Problem, filled: Fields) -> str:
    if problem.kind == DERIVATION:
        return f"{_TO_DERIVE}\n\n**{STEPS}** (below):\n\n{filled.get(STEPS, '')}"

    def line(label: str, prompt: str) -> str:
        return f"**{label}** ({prompt}): {filled.get(label, '')}"

    names, shapes = _blanks(problem.shown)
    asked = [
        line(VERDICT, "true or false"),
        f"**{COUNTEREXAMPLE}** ({shapes}):\n\n```\n{filled.get(COUNTEREXAMPLE) or names}\n```",
        line(ADDED, "if your repair needs any"),
        line(CONCLUSION, "if your repair needs one"),
        *(line(each.label, " / ".join(each.choices or [each.prompt])) for each in QUESTIONS),
    ]
    return "\n\n".join(asked)
