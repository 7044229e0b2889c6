"""From the judge's findings to verdicts. A step is refuted only if it fails under every plausible reading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from theorems.language import Equal, IllTyped, Term, Variable
from theorems.language.operators import Op
from verify.checking.bench import Bench
from verify.checking.results import UNSTATED, Checked, CheckedClaim, Outcome
from verify.findings import Finding, Verdict
from verify.judging import NEVER_MET
from verify.reading.argument import shapes
from verify.reading.argument.assertions import AN_EXAMPLE
from verify.reading.argument.context import Context, Premise
from verify.reading.argument.items import Argument, Item, Rival, Role, Test

# Another reading only has to look plausible, which takes less of a search than a verdict does.
_SHARE_FOR_A_RIVAL = 4
_MOST_EARLIER_STEPS = 3
_CONSTANTS_TRIED = (1, 2, 4, 8, 16, 32, 64)


def begin(argument: Argument, bench: Bench) -> None:
    """Start on every step, so that the workers are busy while the findings are weighed in order."""
    for item in argument.items:
        if item.test:
            bench.judging(item.test.context.claim(item.test.statement))


def weighed(argument: Argument, bench: Bench) -> CheckedClaim:
    weigher = _Weigher(bench, is_strict=not argument.guessed)
    return CheckedClaim(argument, tuple(_in_reading_order(list(map(weigher.checked, argument.items)))))


def _may_hold(found: Finding) -> bool:
    """A reading that the search could not judge is still open. One that nothing meets is not."""
    if found.verdict is Verdict.UNDECIDED:
        return found.reason != NEVER_MET and not found.instances and not found.undefined
    return found.verdict is Verdict.HELD and bool(found.at_risk)


def _in_reading_order(relations: list[Checked]) -> Iterator[Checked]:
    """In "A, since B" they are weighed the other way round."""
    for _, run in groupby(relations, lambda each: each.item.spot.line.path):
        yield from sorted(run, key=lambda each: each.item.spot.origin)


@dataclass
class _Weigher:
    """Remembers what failed: the hypotheses, what may be one, and the wrong steps."""

    bench: Bench
    is_strict: bool
    unstated: list[Item] = field(default_factory=list)
    unsure: list[Item] = field(default_factory=list)
    wrong: list[Item] = field(default_factory=list)

    def checked(self, item: Item) -> Checked:
        if item.test is None:
            verdict = Outcome.UNREADABLE if item.problem else Outcome.UNDECIDED
            return Checked(
                item, verdict if item.is_step else None, item.problem.cause if item.problem else item.note
            )
        test, context = item.test, item.test.context
        found = self.bench.judging(context.claim(test.statement))()
        if found.verdict is not Verdict.HELD and self.unstated:
            context = self._resting_on(self.unstated, context, test.statement)
            found = self.bench.judging(context.claim(test.statement))()
        if found.verdict is Verdict.REFUTED:
            return self._failed(item, test, context, found)
        if found.verdict is Verdict.UNDECIDED:
            return self._untested(item, test, found)
        return Checked(item, Outcome.HELD, found.reason, found)

    def _untested(self, item: Item, test: Test, found: Finding) -> Checked:
        is_empty = found.reason == NEVER_MET
        if test.context.for_contradiction and re.search("no instance|any instance meets", found.reason):
            return Checked(
                item, Outcome.HELD, "no instance meets what is supposed, as a contradiction requires", found
            )
        if is_empty and (settled := self._settled(item, test)):
            return settled
        # A hypothesis that the search cannot meet need not stand in the way of a step that does without it.
        bare = replace(test.context, premises=tuple(each for each in test.context.premises if each.declares))
        other = None if self.is_strict else self._tried(Rival(test.statement, bare, ""), 1)
        if other and other.verdict is Verdict.HELD:
            return Checked(
                replace(item, note="even without the hypotheses"), Outcome.HELD, other.reason, other
            )
        if test.tentative:
            return Checked(replace(item, role=Role.UNREAD, test=None), None, found.reason)
        return Checked(item, Outcome.UNDECIDED, found.reason, found)

    def _failed(self, item: Item, test: Test, context: Context, found: Finding) -> Checked:
        def undecided(reason: str) -> Checked:
            self.unsure += [item] * item.is_step
            return Checked(item, Outcome.UNDECIDED, reason, found)

        if settled := self._settled(item, test):
            return settled
        if test.tentative:
            self.unstated.append(item)
            return Checked(replace(item, role=Role.HYPOTHESIS, note=UNSTATED, test=None), None, UNSTATED)
        if test.is_value and (test.unsure or test.doubts) and item.is_step:
            self.unsure.append(item)
            return Checked(replace(item, role=Role.UNREAD, test=None), None, AN_EXAMPLE)
        if test.unsure or test.doubts:
            return undecided(test.unsure or test.doubts[0])
        if test.statement.label is not Op.EQ and (
            constants := [v for v in test.statement.variables if v in context.constants]
        ):
            return undecided(self._needed(constants[0], test.statement, context))
        for rival in self._rivals(test, context):
            other = self._tried(rival, _SHARE_FOR_A_RIVAL)
            if other and _may_hold(other):
                return undecided(rival.advice)
        if not item.is_step:
            return Checked(item, Outcome.REFUTED, finding=found)
        source = next(
            (each for each in self.wrong[::-1][:_MOST_EARLIER_STEPS] if self._follows(test, context, each)),
            None,
        )
        self.wrong.append(item)
        return Checked(item, Outcome.REFUTED, finding=found, carried_from=source)

    def _needed(self, constant: Variable, statement: Term, context: Context) -> str:
        """ "There is a constant C" can fail for no one instance, but a search can say how large C must be."""
        reason = f"It asks for some value of {constant}, which no instance can refute."
        for value in _CONSTANTS_TRIED:
            fixed = context.assuming(Premise(Equal(constant, value), "", fixes=constant))
            found = self._tried(Rival(statement, fixed, ""), _SHARE_FOR_A_RIVAL)
            if found and found.verdict is Verdict.HELD:
                return (
                    f"{reason} Of the powers of 2, {constant} = {value} was the "
                    "first to hold. Write a value in."
                )
        return f"{reason} It still fails with {constant} = {value}."

    def _settled(self, item: Item, test: Test) -> Checked | None:
        """Under a reading that is as good as the first, which is then the one shown."""
        for rival in map(self._with_unstated, test.rivals):
            if rival.settles and (other := self._tried(rival, share=1)) and other.verdict is Verdict.HELD:
                note = (
                    item.note if rival.statement == test.statement else "of its readings, the one that holds"
                )
                return Checked(
                    replace(item, understood=rival.statement, note=note), Outcome.HELD, other.reason, other
                )
        return None

    def _with_unstated(self, rival: Rival) -> Rival:
        return replace(rival, context=self._resting_on(self.unstated, rival.context, rival.statement))

    def _rivals(self, test: Test, context: Context) -> Iterator[Rival]:
        yield from (self._with_unstated(each) for each in test.rivals if not each.settles)
        if shapes.is_closed(context.evaluated(test.statement)):
            return
        # An earlier relation that may be a hypothesis may also be one under another reading of this step.
        readings = [self._with_unstated(each) for each in test.rivals if each.settles]
        groups = [[each] for each in self.unsure[::-1][:_MOST_EARLIER_STEPS]]
        for earlier in [*groups, *[self.unsure[-10:]] * (len(self.unsure) > 1)]:
            advice = (
                f"It holds if the relation at {earlier[0].spot} is a hypothesis. "
                "If it is, open it with “Assume”."
            )
            for each in (Rival(test.statement, context, ""), *readings):
                yield Rival(each.statement, self._resting_on(earlier, each.context, each.statement), advice)

    def _follows(self, test: Test, context: Context, earlier: Item) -> bool:
        if earlier.test is None or shapes.is_closed(context.evaluated(earlier.test.statement)):
            return False
        wider = self._resting_on([earlier], context, test.statement)
        found = self._tried(Rival(test.statement, wider, ""), 4 * _SHARE_FOR_A_RIVAL)
        return bool(found and found.verdict is Verdict.HELD and found.at_risk)

    def _resting_on(self, items: list[Item], context: Context, statement: Term) -> Context:
        for item in items:
            if item.test and (wider := context.assuming(item.test.premise)).admits(statement):
                context = wider
        return context

    def _tried(self, rival: Rival, share: int) -> Finding | None:
        try:
            return self.bench.judging(rival.context.claim(rival.statement), share)()
        except IllTyped:
            return None
