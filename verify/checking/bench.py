"""The judge, behind a queue of workers and a memory of what it has said."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from theorems.claim import Claim
from verify.effort import Effort
from verify.findings import Finding, Verdict
from verify.judging import judge
from verify.proof.verdicts import with_proof
from verify.workers import Start, Task

Answer = TypeVar("Answer")
_SHARE_FOR_A_FIRST_LOOK = 10


def finding_of(claim: Claim, seed: int, effort: Effort, thorough: bool = False) -> Finding:
    return judge(claim, seed=seed, effort=effort, thorough=thorough, scheduled=True)


def _with_shortcuts(claim: Claim, seed: int, effort: Effort) -> Finding:
    """Most wrong steps fall to a short search, and a step that has a proof needs no long one."""
    early = finding_of(claim, seed, effort.share(_SHARE_FOR_A_FIRST_LOOK))
    if early.verdict is Verdict.HELD and (proof := with_proof(early).proof):
        # Its verdict is raised later, if nothing around it was passed over.
        return replace(early, proof=proof)
    return early if early.counterexample else finding_of(claim, seed, effort)


@dataclass
class Bench:
    """Asking for something starts the work, and gives a function that waits for it. Nothing is done twice."""

    start: Start
    seed: int
    effort: Effort
    proves: bool = True
    asked: dict[Hashable, Callable[[], Any]] = field(default_factory=dict)

    def ask(self, key: Hashable, task: Task[Answer]) -> Callable[[], Answer]:
        if key not in self.asked:
            self.asked[key] = self.start(task)
        return self.asked[key]

    def judging(self, claim: Claim, share: int = 1) -> Callable[[], Finding]:
        effort = self.effort if share == 1 else self.effort.share(share)
        work = _with_shortcuts if self.proves and share == 1 else finding_of
        task = Task(partial(work, claim, self.seed, effort), partial(Finding, claim, Verdict.UNDECIDED))
        return self.ask((claim, share), task)
