"""Doing the engine's part of the marking: each answer once, in a process that can be stopped."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path

from verify.course.assignment import Assignment
from verify.course.bank import DERIVATION
from verify.course.chains import Referee
from verify.course.counterexamples import mark_counterexample
from verify.course.marking import Job, Paper, Part
from verify.course.marks import Mark
from verify.course.repairs import Examiner
from verify.effort import Effort
from verify.files import write_whole
from verify.workers import Task, completed

# Raise it with any change to how an answer is marked, so that remembered marks are worked out again.
_MARKING = 3


@dataclass(frozen=True)
class Grader:
    """Each mark is kept in the folder `memory` as soon as it is known, so a run that was killed resumes."""

    assignment: Assignment
    seed: int
    effort: Effort
    jobs: int
    memory: Path | None = None

    def marked(self, papers: Sequence[Paper]) -> list[Paper]:
        marks = self._marks(list(dict.fromkeys(x.job for paper in papers for x in paper.parts if x.job)))
        return [
            replace(paper, parts=_reconciled([x.marked(marks[x.job]) if x.job else x for x in paper.parts]))
            for paper in papers
        ]

    def _marks(self, jobs: Sequence[Job]) -> dict[Job, Mark]:
        marks = {job: mark for job in jobs if (mark := self._recalled(job))}
        left = [job for job in jobs if job not in marks]
        tasks: list[Task[Mark | str]] = [Task(partial(self._work, job), str) for job in left]
        for position, found in completed(tasks, self.jobs, self.effort.guard_seconds / 4):
            job = left[position]
            marks[job] = found if isinstance(found, Mark) else Mark(0, f"It was not decided: {found}.", True)
            if isinstance(found, Mark) and (path := self._path(job)):
                write_whole(path, json.dumps(astuple(found)).encode())
        return marks

    def _work(self, job: Job) -> Mark:
        problem = self.assignment.bank[job.problem]
        if job.part == "counterexample":
            return mark_counterexample(job.texts[0], problem.shown)
        if job.part == DERIVATION:
            return Referee(problem.shown, self.seed, self.effort).mark(job.texts[0])
        examiner = Examiner(
            problem.shown, problem.intact, self.assignment.rules.factor, self.seed, self.effort
        )
        return examiner.mark(*job.texts)

    def _path(self, job: Job) -> Path | None:
        problem, factor = self.assignment.bank[job.problem], self.assignment.rules.factor
        key = repr((_MARKING, job, problem.shown, problem.intact, factor, self.seed, self.effort.instances))
        return self.memory and self.memory / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"

    def _recalled(self, job: Job) -> Mark | None:
        with suppress(OSError, ValueError, TypeError):
            if path := self._path(job):
                return Mark(*json.loads(path.read_bytes()))
        return None


def _reconciled(parts: list[Part]) -> list[Part]:
    """A claim that was set as true may only have held. A student who seems to refute it must be heard."""
    doubted = {
        each.number for each in parts if each.name == "counterexample" and not each.worth and each.mark.share
    }
    heard = Mark(0, "The claim was set as true, but the counterexample refutes it.", in_doubt=True)
    return [x.marked(heard) if x.name == "verdict" and x.number in doubted else x for x in parts]
