"""A student's sheet in Markdown: blank, or with answers that earn full marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import Template

from theorems.language import Term
from verify.course.assignment import Assignment
from verify.course.bank import DERIVATION, Problem
from verify.course.flaws import DROPPABLE
from verify.course.glossary import glossary
from verify.course.instances import blanks, tested
from verify.course.questions import QUESTIONS
from verify.course.roster import Student
from verify.course.statements import Statement, source
from verify.report import markdown, wording

VERDICT, COUNTEREXAMPLE = "Verdict", "Counterexample"
ADDED, CONCLUSION = "Added assumptions", "New conclusion"
STEPS = "Derivation"
LABELS = (STEPS, VERDICT, COUNTEREXAMPLE, ADDED, CONCLUSION, *(each.label for each in QUESTIONS))
Fields = Mapping[str, str]

_TO_DERIVE = (
    "This claim is true. Derive it by a chain of equations and inequalities from its left side to its right, "
    "between dollar signs, with one idea to a step. Assume nothing more, and do not cite the claim itself."
)
_MDPS, _DRAWS = ("mdp", "episodic", "generative"), ("samples", "generative")
# Each form, with the settings that need it.
_FORMS: dict[str, tuple[str, ...]] = {
    "gamma = 9/10": (),
    "r = [[1], [0]]                    r[s][a], with two states and one action\n"
    "P = [[[0, 1]], [[1/2, 1/2]]]      P[s][a][s'], or a matrix with one row for each (s, a)\n"
    "r = 0                             one number for every entry, once the sizes are given": _MDPS,
    "values = [0, 1]                   what a sample can be; for arms, one list each\n"
    "chances = [3/4, 1/4]              and how likely each value is": (*_DRAWS, "bandit"),
}
_TABLES = {
    "joint =                           a joint law, in place of values and chances\n"
    "  0, 1 : 1/2                      the samples, and their chance\n"
    "  1, 0 : 1/2\n"
    "stop =                            a stopping rule, for two values; it ends at n in any case\n"
    "  2 : 0                           stop after 2 draws, if 0 of them gave the second value": _DRAWS,
    "rule =                            a bandit algorithm; where no row applies, it pulls arm 1\n"
    "  start : 2\n"
    "  2 paid 0, 1 paid 1 : 2          the history so far, and the next arm\n"
    "  2 paid 1 sees 0, 1 : 2          if it may look ahead: what each arm is about to pay": ("bandit",),
}
_SETTINGS = {
    "algebra": "real numbers",
    "mdp": "a discounted MDP",
    "episodic": r"an MDP with stages $h = 1, \ldots, H$",
    "samples": r"samples $X_1, \ldots, X_n$ with mean $\mu$",
    "generative": "an MDP, with samples of the reward and the next state at every pair",
    "bandit": r"$K$ arms with means $\mu_a$, played for $T$ rounds",
}


def handout(
    assignment: Assignment, student: Student, answers: Sequence[Fields] = (), is_key: bool = False
) -> str:
    rules, problems = assignment.rules, assignment.problems_of(student)
    opening = Template(files(__package__).joinpath("handout.md").read_text("utf-8")).substitute(
        title=_as_text(rules.title),
        id=student.id,
        name=_as_text(student.name),
        code=assignment.code_of(student),
        worth=f"{rules.points / rules.problems:.3g}",
        forms=_forms(problems),
        factor=f"{rules.factor:g}",
        words=f"carry {rules.free_text:g} of the {rules.points:g} points"
        if rules.free_text
        else "carry no points",
    )
    sections = (
        f"## Problem {number}\n\n{stated(problem.shown)}{_for_the_key(problem) if is_key else ''}"
        f"\n\n{_form(problem, filled)}\n"
        for number, (problem, filled) in enumerate(
            zip(problems, answers or [{}] * len(problems), strict=True), 1
        )
    )
    return "\n".join([opening, *sections])


def _forms(problems: Sequence[Problem]) -> str:
    """It goes by the settings alone, which a flaw never changes."""
    settings = {each.shown.setting for each in problems if each.kind != DERIVATION}
    lines = [text for text, where in _FORMS.items() if not where or settings.intersection(where)]
    tables = [text for text, where in _TABLES.items() if settings.intersection(where)]
    more = "\n\nWhere the assumptions allow it, you may add one small table, with a row on each line.\n\n"
    return more.join("\n".join(["```", *each, "```"]) for each in (lines, tables) if each)


def _for_the_key(problem: Problem) -> str:
    shown = glossary(problem.shown.claim)
    new = [line for line in glossary(problem.intact.claim) if line not in shown]
    return "\n".join(["\n\nNotation of the repair:\n", *new]) if new else ""


def key_of(problem: Problem) -> dict[str, str]:
    if problem.kind == DERIVATION:
        return {STEPS: problem.chain}
    checklist = {label: right[0] for label, right in problem.choices.items()}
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
        f"Setting `{statement.setting}`: {_SETTINGS[statement.setting]}. {terms_of(statement)}",
        "\n".join(given),
        f"**Claim.**\n\n$$\n{statement.conclusion}\n$$",
        "\n".join(["Notation:\n", *lines]) if (lines := glossary(statement.claim)) else "",
    ]
    return "\n\n".join(each.strip() for each in paragraphs if each)


@cache
def terms_of(statement: Statement) -> str:
    return " ".join(standing(statement))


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
    formulas += [x for x in claim.setting.ranges if x in claim.conditions]
    if formulas:
        yield f"Throughout, {wording.listed([f'${source(each)}$' for each in formulas])}."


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
