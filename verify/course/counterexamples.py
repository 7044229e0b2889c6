"""Marking a counterexample: it must meet the assumptions and break the conclusion, in exact numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from theorems.language import Term
from verify.certify import Certifier, Unmet
from verify.course.errors import Unread
from verify.course.instances import Disallowed, Given, given_in, instance_of, transposed
from verify.course.marks import Mark
from verify.course.statements import Statement, conjuncts
from verify.evaluation.batch import Batch
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.exact import EXACT
from verify.evaluation.numbers import OPEN, Untestable
from verify.findings import Side
from verify.locating import Locator
from verify.problem import Problem
from verify.report import wording

BROKEN = "It breaks an assumption"


def mark_counterexample(text: str, statement: Statement) -> Mark:
    try:
        given = given_in(text, statement)
        mark = _worked_out(given, statement)
    except (Unread, Untestable) as error:
        return Mark(0, f"It was not read: {error}.", in_doubt=True)
    if mark.share:
        return mark
    with suppress(Unread):
        if (other := transposed(given)) != given and _worked_out(other, statement).share:
            given.guesses.append("it would be right if its tables had the action first, and then the state")
    if re.search(r"\b0,\d", text) and re.search(r"[,;] ", text):
        given.guesses.append("a comma between digits was taken to part two numbers")
    if not given.guesses:
        return mark
    guesses = "; ".join(list(dict.fromkeys(given.guesses))[:3])
    return replace(mark, reason=f"{mark.reason} But {guesses}.", in_doubt=True)


def _worked_out(given: Given, statement: Statement) -> Mark:
    try:
        problem, batch = instance_of(given, statement)
    except Disallowed as error:
        return Mark(0, f"{BROKEN}: {error}.")
    with np.errstate(all="ignore"):
        try:
            instance = Certifier(np.random.default_rng(0)).work_out(problem, batch)
        except Unmet as error:
            return _unmet(problem, batch) or Mark(0, wording.sentence(str(error)), in_doubt=True)
    left, right = wording.sides(instance)
    sides = f"{_place(instance.at)}the left side is {left}, and the right {right}"
    if instance.holds is None:
        return Mark(0, f"It settles nothing: {sides}.", in_doubt=True)
    if instance.holds:
        return Mark(0, f"It meets the assumptions, but the conclusion holds on it: {sides}.")
    return Mark(1, f"It meets the assumptions and breaks the conclusion: {sides}.")


def _unmet(problem: Problem, batch: Batch) -> Mark | None:
    """The first assumption that surely fails, with its numbers."""
    evaluator = Evaluator(EXACT, batch)
    for condition in (part for each in problem.conditions for part in conjuncts(each)):
        if not problem.is_random(condition):
            truth = evaluator.value(condition).min()
            if truth != 1:
                return None if truth == OPEN else Mark(0, _broken(condition, evaluator))
    return None


def _broken(condition: Term, evaluator: Evaluator) -> str:
    locator = Locator(evaluator, 0)
    _, left, right = locator.sides(condition)
    sides = f"the left side is {_value(left)}, and the right {_value(right)}"
    return f"{BROKEN}: {condition} fails, since {_place(locator.at)}{sides}."


def _place(at: Sequence[tuple[str, str]]) -> str:
    places = [f"entry {value}" if name == "entry" else f"{name} = {value}" for name, value in at]
    return f"at {wording.listed(places)} " if places else ""


def _value(side: Side) -> str:
    return wording.number(side.value.replace("~", "≈"))
