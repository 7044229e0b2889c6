"""Marking a derivation: true steps, none of them the whole result, that lead to the goal."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import sympy

from theorems.claim import Assumption, Claim
from theorems.language import IllTyped, Term, lower
from theorems.language.operators import RELATIONS, Op
from verify.anatomy import ordered
from verify.course.errors import Unread
from verify.course.marks import Mark
from verify.course.statements import Statement, own_conditions, relations_in, unquantified
from verify.course.writing import formulas_in, told
from verify.effort import Effort
from verify.judging import judge
from verify.reading.formulas import continues

MOST_STEPS = 30
# A step counts only once it is proved, so the search need only catch the plainly false.
_SHARE_FOR_A_STEP = 20
_NEARLY_ALL = 0.9


def steps_in(text: str, goal: Statement) -> tuple[list[Term], str]:
    """Each relation, and the words around them that were not read. Raises `Unread`."""
    formulas, words = formulas_in(text)
    chains: list[str] = []
    for each in formulas:
        chains[-1:] = (
            [f"{chains[-1]} {each}"] if chains and continues(chains[-1], each) else [*chains[-1:], each]
        )
    steps = [goal.own_scope.for_all(x) for each in chains for x in relations_in(each, goal.own_scope)]
    if not 0 < len(steps) <= MOST_STEPS:
        raise Unread(f"a derivation must have from 1 to {MOST_STEPS} equations or inequalities")
    return steps, words


@dataclass(frozen=True)
class Referee:
    goal: Statement
    seed: int
    effort: Effort

    def mark(self, text: str) -> Mark:
        try:
            steps, words = steps_in(text, self.goal)
            mark = self._marked(steps)
        except (Unread, IllTyped) as error:
            return Mark(0, f"It was not read: {error}.", in_doubt=True)
        if mark.share or mark.in_doubt or not words or len(steps) == 1:
            return mark
        if re.search(r"(?i)\b(assume|suppose)\b", words):
            return replace(mark, reason=f"{mark.reason} Nothing may be assumed beyond the problem.")
        return Mark(0, f"{mark.reason} But “{words}” was not read.", in_doubt=True)

    def _claim(self, step: Term, earlier: Sequence[Term] = ()) -> Claim:
        whole = self.goal.claim
        known = (Assumption(f"step {number}", each) for number, each in enumerate(earlier, 1))
        setting = self.goal.scope.setting_for(step, *earlier, *own_conditions(whole))
        return replace(whole, setting=setting, conclusion=step, assumptions=(*whole.assumptions, *known))

    def _marked(self, steps: Sequence[Term]) -> Mark:
        goal = self.goal.claim
        effort = replace(self.effort.share(_SHARE_FOR_A_STEP), seeks_undefined=False)
        for number, step in enumerate(steps, 1):
            found = judge(self._claim(step), seed=self.seed, effort=effort, thorough=False, scheduled=True)
            if found.counterexample:
                return Mark(0, f"A step is false: step {number}, {step}. {told(found.counterexample)}")
        if not _reaches(steps, goal.conclusion):
            return Mark(0, "No step was found false, but they do not link the goal's two sides.", True)
        if len({each for each in steps if len(set(unquantified(each)[1].args)) > 1}) == 1:
            return Mark(0, "It only restates the goal.")
        whole, reasons = _size(goal, {}), []
        inherited: dict[str, frozenset[str]] = {}
        for number, step in enumerate(steps, 1):
            size = _size(self._claim(step, steps[: number - 1]), inherited) or _size(self._claim(step), {})
            if size is None:
                return Mark(0, f"Step {number}, {step}, held but could not be proved.", in_doubt=True)
            is_the_goal = _reaches([step], goal.conclusion)
            if (is_the_goal and size.facts) or (whole and size.rivals(whole)):
                return Mark(0, f"Step {number}, {step}, seems to be the whole result.", in_doubt=True)
            inherited[f"step {number}"] = size.assumptions
            reasons.append(f"({number}) {size.reason}")
        return Mark(1, f"Each step is proved, and they reach the goal: {' '.join(reasons)}.")


@dataclass(frozen=True)
class _Size:
    """What a proof needs: axioms and lemmas, written assumptions, and inferences of the kernel."""

    facts: frozenset[str]
    assumptions: frozenset[str]
    inferences: int
    reason: str

    def rivals(self, whole: "_Size") -> bool:
        is_as_long = bool(self.facts) and self.inferences >= _NEARLY_ALL * whole.inferences
        return self.assumptions >= whole.assumptions and (self.facts >= whole.facts or is_as_long)


def _size(claim: Claim, inherited: Mapping[str, frozenset[str]]) -> _Size | None:
    """To use an earlier step is to use its assumptions, so that repeating one gains nothing."""
    # The prover takes a while to load, and most assignments have no use for it.
    from verify.proof.accounting import account_of, is_proved_without

    if (account := account_of(claim)) is None:
        return None
    facts = (*account.axioms, *(lemma for lemma, _ in account.lemmas))
    used = [x.name for x in claim.assumptions if x.conditions and not is_proved_without(claim, x.name)]
    # An assumption and the step that repeats it can each be spared, but not both.
    used += [name for name in account.assumptions if name in inherited]
    assumptions = frozenset(each for name in used for each in inherited.get(name, [name]))
    return _Size(frozenset(each.name for each in facts), assumptions, account.inferences, account.reason)


def _reaches(steps: Sequence[Term], goal: Term) -> bool:
    """Whether the steps lead from one side of the goal to the other, each in the goal's direction."""
    wanted = unquantified(goal)[1]
    relations = [each for step in steps if (each := unquantified(step)[1]).label in RELATIONS]
    links: list[tuple[str, str, bool]] = []
    for each in relations:
        low, high = _ends(each)
        if each.label is Op.EQ:
            links += [(low, high, False), (high, low, False)]
        elif wanted.label is not Op.EQ:
            links.append((low, high, each.label in (Op.LT, Op.GT)))
    start, end = _ends(wanted)
    reached = {(start, False)}
    for _ in links:
        reached |= {(high, was or now) for low, high, now in links for at, was in reached if at == low}
    return (end, True) in reached or ((end, False) in reached and wanted.label not in (Op.LT, Op.GT))


def _ends(relation: Term) -> tuple[str, str]:
    small, large = ordered(relation)
    return _plain(small), _plain(large)


def _plain(side: Term) -> str:
    """ε/(1 - γ) and (1/(1 - γ)) ε are one place in a chain."""
    is_scalar = not any(v.type.axes for v in side.variables)
    return str(sympy.together(lower(side).expr)) if is_scalar else str(side)
