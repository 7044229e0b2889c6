"""Derivation problems, from a claim file in which each claim is one worked chain."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from theorems.language import Term
from theorems.language.operators import RELATIONS, Op
from verify.checking.running import Source
from verify.course.bank import DERIVATION, Problem
from verify.course.chains import Referee
from verify.course.errors import CourseError
from verify.course.marks import Mark
from verify.course.statements import source, statement_of
from verify.effort import Effort
from verify.reading.argument.items import Argument
from verify.reading.documents.files import read_file
from verify.reading.errors import Refusal
from verify.workers import Task, completed

BUILT_IN = Path(__file__).with_name("derivations.md")


def derivations_in(path: Path, effort: Effort, jobs: int) -> list[Problem]:
    """The ends of each chain are the goal, and the chain is the key. It must earn full marks itself."""
    try:
        arguments = Source(str(path), partial(read_file, path), path).arguments("")
    except Refusal as refusal:
        raise CourseError(refusal.of(str(path))) from None
    problems = [_problem(each, path) for each in arguments]
    tasks = [
        Task(partial(Referee(each.shown, 0, effort).mark, each.chain), partial(Mark, 0)) for each in problems
    ]
    marks = dict(completed(tasks, jobs, effort.guard_seconds))
    failed = [position for position in sorted(marks) if marks[position].share < 1]
    if failed and path != BUILT_IN:
        title, reason = problems[failed[0]].title, marks[failed[0]].reason
        raise CourseError(f"the chain of “{title}” in {path} would earn no marks. {reason}")
    return [each for position, each in enumerate(problems) if position not in failed]


def _problem(argument: Argument, path: Path) -> Problem:
    items = [each for each in argument.items if each.is_step]
    tests = [each.test for each in items if each.test and not each.test.doubts]
    links = [each.statement for each in tests]
    is_a_chain = len(links) == len(items) > 1 and all(each.label in RELATIONS for each in links)
    if is_a_chain and all(first.args[1] == second.args[0] for first, second in pairwise(links)):
        sign = next((each for each in links if each.label is not Op.EQ), links[0])
        goal = statement_of(tests[-1].context.claim(sign.func(links[0].args[0], links[-1].args[1])))
        if goal:
            name, chain = f"derive-{argument.title.lower()}", "\n".join(_rows(links))
            return Problem(
                name, argument.title, goal, goal, {}, difficulty=len(links), kind=DERIVATION, chain=chain
            )
    raise CourseError(f"“{argument.title}” in {path} is not one chain of two or more steps that can be set.")


def _rows(links: list[Term]) -> Iterator[str]:
    return (f"$${source(each)}$$" for each in links)
