"""Taking a goal apart, and choosing how to attack what is left."""

from contextlib import suppress

from theorems import lemmas
from verify.proof.context import (
    Context,
    Effort,
    OutOfWork,
    is_discount,
    is_ground,
    is_scalar,
    without_discount,
)
from verify.proof.facts import COMPARISONS, follows
from verify.proof.kernel.algebra import FALSE, monomial, negation, positive, scaled
from verify.proof.kernel.binding import substitute
from verify.proof.kernel.nodes import Node, Refused, below
from verify.proof.kernel.rules import Theorem, is_evident
from verify.proof.library import cite, from_identity
from verify.proof.saturation import Search
from verify.proof.scalars import outermost, with_numbers
from verify.proof.signs import Signs
from verify.proof.strategies import strategies_for
from verify.proof.tails import by_tail_bounds

# How deep the direct search goes, and how many facts it gathers.
_BRIEFLY, _AT_FIRST, _AT_LENGTH = (4, 30), (9, 50), (14, 200)
_FEW_FACTS = 14


def show(context: Context, goal: Node, effort: int) -> Theorem | None:
    if goal in context.theorems:
        return context.theorems[goal]
    outer: Context | None = context
    while outer:
        if found := outer.tried.get(goal):
            return found
        outer = outer.parent
    if effort == Effort.SIDE:
        if goal in context.tried:
            return None
        # Marked as failed while it is in hand, so that it cannot come up again inside its own proof.
        context.tried[goal] = None
    try:
        found = _by_form(context, goal, effort)
    except Refused:
        found = None
    if found:
        context.tried[goal] = found
    return found


def _by_form(context: Context, goal: Node, effort: int) -> Theorem | None:
    kernel = context.kernel
    if goal.kind == "and":
        parts = []
        for part in goal.args:
            if not (found := show(context, part, effort)):
                return None
            parts.append(found)
        return kernel.arithmetic(goal, None, *parts)
    if goal.kind == "all":
        inner, j = context.with_index(goal.bound[0].label.sort, goal)
        found = show(inner, substitute(goal.args[0], {goal.bound[0]: monomial(j)}), effort)
        return found and follows(goal, kernel.generalise(j, found))
    if goal.kind == "holds" and goal.label == "invertible":
        found = cite(context, lemmas.INVERTIBLE, {"G": from_identity(goal.args[0])})
        return context.attempt.because(lemmas.INVERTIBLE.words, follows(goal, found))
    if goal.kind in ("holds", "drawn"):
        return None
    if is_scalar(goal):
        facts = context.about(goal)
        if is_evident(goal, [each.statement for each in facts]):
            return kernel.arithmetic(goal, None, *facts)
        if found := with_numbers(context, goal):
            return found
        if effort == Effort.SIDE and goal is not FALSE:
            return None
    if goal.kind == "or" and goal is not FALSE:
        return _one_of(context, goal, effort)
    if goal.kind == "not" and goal.args[0].kind == "zero":
        signs = (show(context, positive(scaled(sign, goal.args[0].args[0])), effort) for sign in (1, -1))
        return next((follows(goal, found) for found in signs if found), None)
    if goal.kind == "not":
        found = show(context.supposing(goal.args[0]), FALSE, effort)
        return found and follows(goal, kernel.discharge(goal.args[0], found))
    return _comparison(context, goal, effort)


def _one_of(context: Context, goal: Node, effort: int) -> Theorem | None:
    """Suppose that every alternative but one is false, and show that one."""

    def weight(part: Node) -> tuple[bool, bool, int]:
        return part.kind != "not", not is_scalar(part), sum(1 for _ in below(part))

    heads = sorted(goal.args, key=weight, reverse=True)
    for head in heads[: 1 if effort == Effort.SIDE else 2]:
        if head is not heads[0] and weight(head)[:2] != weight(heads[0])[:2]:
            break
        supposed = [negation(part) for part in goal.args if part is not head]
        if found := show(context.supposing(*supposed), head, effort):
            for each in supposed:
                found = context.kernel.discharge(each, found)
            return follows(goal, found)
    return None


def _comparison(context: Context, goal: Node, effort: int) -> Theorem | None:
    if goal.kind == "nonnegative" and effort == Effort.SIDE:
        with suppress(Refused):
            if (sign := Signs(context, context.index).at_least_zero(goal.args[0])) and not sign.guards:
                return sign.theorem
    attempt = context.attempt
    strategies = strategies_for(goal) if effort > Effort.DIRECT and goal.kind in COMPARISONS else []
    if effort > Effort.DIRECT and (found := by_tail_bounds(context, goal, effort - 1)):
        return found
    search = Search(context, goal)
    if found := search.run(*(_AT_FIRST if effort else _BRIEFLY)) or _nonlinear(context, goal, search):
        return found
    # A goal that a strategy has set is more likely to need a longer search than another strategy.
    if Effort.SIDE < effort < Effort.FULL and (found := search.run(*_AT_LENGTH)):
        return found
    for strategy in strategies:
        # No strategy may use up the work that is left for the others.
        reserve = attempt.work_left // 3
        attempt.work_left -= reserve
        with suppress(OutOfWork, Refused):
            found = strategy(context, goal, effort - 1)
        attempt.work_left = max(attempt.work_left, 0) + reserve
        if found:
            return found
    return search.run(*_AT_LENGTH) if effort == Effort.FULL else None


def _nonlinear(context: Context, goal: Node, search: Search) -> Theorem | None:
    if not any(_is_curved(part) for part in outermost(goal)):
        return None
    # Linear arithmetic has failed, but with few enough facts z3 can do more.
    atoms = _unknowns(goal)
    theorems: list[Theorem] = []
    ground = [
        each
        for statement, each in context.theorems.items()
        if is_ground(statement) and statement.kind != "and"
    ]
    for _ in range(2):
        theorems = [each for each in ground if not atoms.isdisjoint(outermost(each.statement))]
        atoms = atoms.union(*(_unknowns(each.statement) for each in theorems))
    for fact in search.nearest(atoms, _FEW_FACTS):
        with suppress(Refused):
            theorems.append(context.attempt.because(fact.reason, fact.discharged()))
    return with_numbers(context, goal, theorems) if theorems or not is_scalar(goal) else None


def _unknowns(x: Node) -> set[Node]:
    return {
        part
        for part in outermost(x)
        if not is_scalar(part) and part.kind in ("entry", "sum", "mean", "max", "range")
    }


def _is_curved(x: Node) -> bool:
    return (
        x.kind in ("sqrt", "exp", "log", "power")
        or (x.kind == "reciprocal" and not is_discount(x))
        or (x.kind == "product" and len(without_discount(x).args) > 1)
    )
