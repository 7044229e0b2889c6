"""The problems of an assignment: intact theorems, and flawed ones that were certified false."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from random import Random

from theorems.claim import Claim
from theorems.entry import Result
from theorems.language.operators import RELATIONS
from theorems.trajectories.words import OverPaths
from verify.course import typed
from verify.course.counterexamples import mark_counterexample
from verify.course.flaws import Flaw, Spoiled, spoiled
from verify.course.instances import blanks, lines_of, tested
from verify.course.questions import Checklist, checklist_of, fair_choices
from verify.course.repairs import Examiner
from verify.course.statements import Statement, conjuncts, own_conditions, statement_of, unquantified
from verify.effort import Effort
from verify.findings import Finding, Method, Verdict
from verify.judging import judge
from verify.workers import Task, completed

AUDIT, DERIVATION = "audit", "derivation"
# By hand means so many numbers at most, none with more than three digits above or below the line.
_MOST_NUMBERS, _LARGEST_PART, _MOST_DRAWS = 30, 1_000, 10
_FLAWS_A_THEOREM, _TRIES_A_THEOREM, _LONGEST_STATEMENT = 4, 8, 400


@dataclass(frozen=True)
class Problem:
    """`shown` is `intact`, or else has `flaw`, which `counterexample` refutes.

    Attributes:
        theorem: The id of the result that it comes from. A sheet never has two problems from one.
        difficulty: How many numbers the counterexample takes, and how long the statement is to read.
        kind: What the student is asked to do.
        chain: For a derivation, the steps that lead to `shown`.
    """

    theorem: str
    title: str
    shown: Statement
    intact: Statement
    checklist: Checklist
    flaw: str = ""
    counterexample: str = ""
    difficulty: int = 0
    kind: str = AUDIT
    chain: str = ""

    @property
    def id(self) -> str:
        digest = hashlib.sha256(repr(self.shown).encode()).hexdigest()
        return f"{re.sub(r'[^A-Za-z0-9]+', '-', self.theorem)}-{digest[:5]}"

    @cached_property
    def choices(self) -> Checklist:
        """The checklist's right answers: all that are fair today, and all that the stored key allows."""
        fair = fair_choices(self.intact.claim, self.shown.claim)
        return {label: tuple(dict.fromkeys((*fair[label], *kept))) for label, kept in self.checklist.items()}

    @property
    def repair(self) -> tuple[str, str]:
        """The assumptions to add, and the new conclusion if it needs one."""
        shown, intact = self.shown, self.intact
        added = [f"${each}$" for each in intact.assumptions if each not in shown.assumptions]
        added += [name for name in shown.without if name not in intact.without]
        return "; ".join(added), f"${intact.conclusion}$" * (intact.conclusion != shown.conclusion)


@dataclass(frozen=True)
class Candidate:
    """One statement of a result, which a handout can show."""

    result: Result
    claim: Claim
    statement: Statement


def candidates(result: Result) -> Iterator[Candidate]:
    for part in result.parts:
        for conclusion in conjuncts(part.conclusion):
            claim = replace(part, conclusion=conclusion)
            if statement := _askable(claim):
                yield Candidate(result, claim, statement)


def _askable(claim: Claim) -> Statement | None:
    """One relation, of a length to be read, on instances that a student can write down."""
    is_relation = unquantified(claim.conclusion)[1].label in RELATIONS
    if not is_relation or any(isinstance(each, OverPaths) for each in claim.conclusion.walk()):
        return None
    statement = statement_of(claim)
    return statement if statement and _length(statement) <= _LONGEST_STATEMENT else None


def _length(statement: Statement) -> int:
    return sum(len(str(each)) for each in (statement.claim.conclusion, *own_conditions(statement.claim)))


def problems_from(chosen: Sequence[Candidate], seed: int, effort: Effort, jobs: int) -> list[Problem]:
    """Each statement intact, and with the flaws that could be certified."""
    tasks = [Task(partial(_problems, each, seed, effort), lambda _: list[Problem]()) for each in chosen]
    found = dict(completed(tasks, jobs, effort.guard_seconds))
    distinct = {each.shown: each for position in sorted(found) for each in found[position]}
    return list(distinct.values())


def _judged(claim: Claim, seed: int, effort: Effort) -> Finding:
    return judge(claim, seed=seed, effort=effort, thorough=False, scheduled=True)


def _problems(candidate: Candidate, seed: int, effort: Effort) -> list[Problem]:
    result, intact = candidate.result, candidate.statement
    brief = replace(effort.share(8).glance(), seeks_undefined=False)
    if _judged(intact.claim, seed, brief).verdict in (Verdict.REFUTED, Verdict.UNDECIDED):
        return []
    whole = Problem(result.id, result.title, intact, intact, checklist_of(intact.claim))
    found = [replace(whole, difficulty=len(blanks(intact)) + _length(intact) // 10)]
    for flaw, shown in _in_turn(candidate, Random(seed))[:_TRIES_A_THEOREM]:
        failure = _judged(tested(shown), seed, brief).counterexample
        if failure is None or failure.method is Method.STATISTICAL:
            continue
        text = "\n".join(lines_of(failure.values, shown))
        numbers = [x for line in text.splitlines() for x in typed.numbers_in(line.rpartition("=")[2])]
        draws = [failure.values.get(name, 1) for name in ("n", "T")]
        if _is_by_hand(numbers, draws) and mark_counterexample(text, shown).share == 1:
            asked, difficulty = fair_choices(intact.claim, shown.claim), len(numbers) + _length(shown) // 10
            problem = Problem(result.id, result.title, shown, intact, asked, flaw, text, difficulty)
            mended = Examiner(shown, intact, 1, seed, effort).mark(*problem.repair)
            found += [problem] * (mended.share == 1 and not mended.in_doubt)
        if len(found) > _FLAWS_A_THEOREM:
            break
    return found


def _is_by_hand(numbers: Sequence[Fraction], draws: Sequence[int]) -> bool:
    is_plain = all(max(abs(x.numerator), x.denominator) <= _LARGEST_PART for x in numbers)
    return is_plain and len(numbers) <= _MOST_NUMBERS and max(draws) <= _MOST_DRAWS


def _in_turn(candidate: Candidate, rng: Random) -> list[tuple[Flaw, Statement]]:
    """One of each kind of flaw first, then a second of each, and so on."""
    kinds: dict[Flaw, dict[Statement, None]] = {}
    for each in (*spoiled(candidate.claim), *_near_misses(candidate)):
        shown = _askable(each.claim)
        if shown and shown != candidate.statement:
            # The repair may need a name that the flaw has removed.
            declared = dict.fromkeys((*candidate.statement.declarations, *shown.declarations))
            if len(declared) == len(shown.declarations):
                kinds.setdefault(each.flaw, {})[shown] = None
    turns = [
        (turn, flaw, shown)
        for flaw, statements in kinds.items()
        for turn, shown in enumerate(rng.sample(list(statements), len(statements)))
    ]
    return [(flaw, shown) for _, flaw, shown in sorted(turns, key=lambda each: each[0])]


def _near_misses(candidate: Candidate) -> Iterator[Spoiled]:
    """Those of the result that differ from this statement in one side, or in one assumption."""
    intact = candidate.claim
    sides = unquantified(intact.conclusion)[1].args
    for miss in candidate.result.near_misses:
        names = [[each.name for each in claim.assumptions] for claim in (miss, intact)]
        if miss.setting != intact.setting or miss.without != intact.without or names[0] != names[1]:
            continue
        kept = len(set(sides) & set(unquantified(miss.conclusion)[1].args))
        if (kept, miss.assumptions == intact.assumptions) in ((1, True), (2, False)):
            yield Spoiled(Flaw.CHOICE, miss)
