"""Judging and auditing entries of the catalogue."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from theorems.axioms import AXIOMS
from theorems.catalogue import select
from theorems.claim import Claim
from theorems.entry import Pitfall, Result
from theorems.unproved import UNPROVED
from verify.auditing import assumptions_of, audit_one
from verify.effort import Effort, effort_named
from verify.findings import (
    AssumptionFinding,
    Finding,
    Findings,
    PitfallFinding,
    ResultFinding,
    Status,
    Verdict,
)
from verify.judging import judge
from verify.workers import Task, completed

Progress = Callable[[int, int, str], None]


def run(
    *entries: str | Result | Pitfall,
    seed: int = 0,
    effort: str = "normal",
    jobs: int = 0,
    progress: Progress | None = None,
) -> Findings:
    """Judge and audit these ids, topics or entries of your own; with none, the catalogue and the axioms.

    Args:
        jobs: The number of worker processes. With 0, all the work is done in this one.
        progress: Called after each task with how many are done, how many there are, and its entry's id.
    """
    names = [each for each in entries if isinstance(each, str)]
    own = [each for each in entries if not isinstance(each, str)]
    chosen = [*(select(*names) if names or not own else []), *own]
    budget = effort_named(effort)
    tasks = [(entry.id, task) for entry in chosen for task in _tasks(entry, seed, budget)]
    axioms = [] if entries else list(AXIOMS.values())
    brief = replace(budget.share(len(AXIOMS)), is_brief=True)
    tasks += [("axioms", _judging(each, seed, brief, thorough=False)) for each in axioms]

    answers: dict[int, Any] = {}
    for position, answer in completed(
        [task for _, task in tasks], jobs, budget.guard_seconds, _parts_of(chosen)
    ):
        answers[position] = answer
        if progress:
            progress(len(answers), len(tasks), tasks[position][0])

    in_order = (answers[position] for position in range(len(tasks)))
    found = [_assembled(entry, in_order) for entry in chosen]
    results = tuple(each for each in found if isinstance(each, ResultFinding))
    pitfalls = tuple(each for each in found if isinstance(each, PitfallFinding))
    return Findings(results, pitfalls, seed, effort, tuple(in_order))


def _parts_of(entries: Sequence[Result | Pitfall]) -> list[object]:
    """The claims that findings on these entries refer to, with their settings and assumptions."""
    claims = list(AXIOMS.values())
    for entry in entries:
        claims += [entry.claim] if isinstance(entry, Pitfall) else [*entry.parts, *entry.near_misses]
    assumed = [each for claim in claims for each in (*claim.assumptions, *claim.setting.assumptions)]
    return [*claims, *(claim.setting for claim in claims), *assumed]


def _judging(claim: Claim, seed: int, effort: Effort, thorough: bool, prove: bool = False) -> Task[Finding]:
    work = partial(judge, claim, seed=seed, effort=effort, thorough=thorough, prove=prove)
    return Task(work, partial(Finding, claim, Verdict.UNDECIDED))


def _tasks(entry: Result | Pitfall, seed: int, effort: Effort) -> Iterator[Task[Any]]:
    if isinstance(entry, Pitfall):
        yield _judging(entry.claim, seed, effort, thorough=False)
        return
    prove = entry.id not in UNPROVED
    for part in entry.parts:
        yield _judging(part, seed, effort.share(len(entry.parts)), thorough=True, prove=prove)
    for assumption in assumptions_of(entry.parts):
        work = partial(audit_one, entry.parts, assumption, seed, effort, prove)
        yield Task(work, partial(AssumptionFinding, assumption, Status.OPEN))
    for near_miss in entry.near_misses:
        yield _judging(near_miss, seed, effort, thorough=False)


def _assembled(entry: Result | Pitfall, answers: Iterator[Any]) -> ResultFinding | PitfallFinding:
    """Takes the entry's answers, in the order of `_tasks`."""
    if isinstance(entry, Pitfall):
        return PitfallFinding(entry, next(answers))
    parts = tuple(next(answers) for _ in entry.parts)
    audited = tuple(next(answers) for _ in assumptions_of(entry.parts))
    # A statement that is false anyway would seem to need every assumption.
    is_false = any(part.verdict is Verdict.REFUTED for part in parts)
    return ResultFinding(
        entry, parts, () if is_false else audited, tuple(next(answers) for _ in entry.near_misses)
    )
