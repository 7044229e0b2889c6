"""Sums, products and relations of typed values, as mathematicians write them."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce

from theorems.language import (
    INTEGER,
    Equal,
    If,
    IllTyped,
    IndexSet,
    Kind,
    Number,
    Sum,
    Table,
    Term,
    Variable,
    floor,
    inverse,
)
from theorems.language.operators import Op
from theorems.vocabulary.common import States, indices_of
from theorems.vocabulary.elementary import identity_like, ones_like, ordinal
from theorems.vocabulary.mdp import KERNEL, policy_rewards, policy_transitions
from theorems.vocabulary.norms import identity
from theorems.vocabulary.rewards import Rewards, reward_values
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning.values import PAIRS, entry, fresh_indices, is_literal

COMPARISONS: dict[str, Callable[[Term, Term], Term]] = {
    "=": Equal,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "!=": lambda x, y: ~Equal(x, y),
}
_LONGEST_FLAT_RUN = 32


def operand(term: Term) -> Term:
    """The term as arithmetic sees it."""
    if term.type.kind is Kind.TRUTH:
        raise Unreadable(
            "a statement stands where a number is needed", hint=r"for its indicator, write \mathbf 1\{...\}"
        )
    within = term.type.within
    if within == Rewards:
        return reward_values[term]
    return ordinal(term) if within and within.first == 0 and not term.type.axes else term


def whole(term: Term) -> Term:
    """The same value typed as an integer, if it plainly is one, as n^2 is."""

    def is_whole(part: Term) -> bool:
        closed = part.label in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.POWER) and all(map(is_whole, part.args))
        return part.type.kind is Kind.INTEGER or (
            closed and not (part.label is Op.POWER and part.args[1].label is Op.NEGATE)
        )

    return floor(term) if term.type.kind is Kind.REAL and is_whole(term) else term


def ones(*axes: IndexSet) -> Term:
    return ones_like(Table(indices_of(*axes), 0))


def unit_matrix(axis: IndexSet) -> Term:
    return identity() if axis == States else identity_like(Table(indices_of(axis, axis), 0))


def reshaped(term: Term, axes: tuple[IndexSet, ...]) -> Term:
    """1 and I have whatever size is needed. This gives them that of `axes`, if that makes the term fit."""
    if term.type.axes in ((), axes) or not axes:
        return term
    is_square = len(axes) == 2 and axes[0] == axes[1]
    old, new = (identity(), unit_matrix(axes[0])) if is_square else (ones(States), ones(*axes))
    try:
        changed = term._replaced({old: new})
    except IllTyped:
        return term
    return changed if changed.type.axes == axes else term


def matched(x: Term, y: Term) -> tuple[Term, Term]:
    x = reshaped(operand(x), y.type.axes)
    y = reshaped(operand(y), x.type.axes)
    if x.type.axes and y.type.axes and x.type.axes != y.type.axes:
        raise Unreadable(f"the left side is {x.type}, the right side {y.type}")
    return x, y


def added(x: Term, sign: str, y: Term) -> Term:
    if sign == "-" and (x.type.axes, y.type.axes) == (PAIRS, (States,)) and reshaped(y, PAIRS) is y:
        # Q - V takes V(s) from every action's value.
        s, a = fresh_indices(PAIRS, y)
        y = Table((s, a), y[s])
    try:
        x, y = matched(x, y)
    except Unreadable:
        if Kind.TRUTH in (x.type.kind, y.type.kind):
            raise
        verb = "added to" if sign == "+" else "taken from"
        raise Unreadable(f"{y.type} cannot be {verb} {x.type}") from None
    return x + y if sign == "+" else x - y


def folded(combine: Callable[[Term, Term], Term], terms: Sequence[Term]) -> Term:
    """An associative fold that stays shallow, however many terms it has."""
    if len(terms) <= _LONGEST_FLAT_RUN:
        return reduce(combine, terms)
    return combine(folded(combine, terms[: len(terms) // 2]), folded(combine, terms[len(terms) // 2 :]))


def conjunction(statements: Sequence[Term]) -> Term:
    return folded(operator.and_, statements)


def compared(x: Term, sign: str, y: Term) -> Term:
    if sign in ("=", "!="):
        for row, element in ((x, y), (y, x)):
            if element.type.within and row.type.axes == (element.type.within,) and not element.type.axes:
                # a = π(s): the row of a deterministic policy puts all its weight on that action.
                return COMPARISONS[sign](row[element], Number(1))
    if x.type.within and y.type.within:
        if x.type.within != y.type.within and 0 in (x.type.within.first, y.type.within.first):
            raise Unreadable(f"the left side is {x.type}, the right side {y.type}")
        return COMPARISONS[sign](x, y)
    return COMPARISONS[sign](*matched(x, y))


def entrywise(combine: Callable[[Term, Term], Term], x: Term, y: Term) -> Term:
    x, y = matched(x, y)
    at = fresh_indices(max(x.type.axes, y.type.axes, key=len), x, y)
    return (
        Table(at, combine(*(entry(each, *at) if each.type.axes else each for each in (x, y))))
        if at
        else combine(x, y)
    )


def inner(x: Term, y: Term) -> Term:
    x, y = matched(x, y)
    if x.type.axes != y.type.axes:
        raise Unreadable(f"{x.type} and {y.type} have no inner product")
    if x.type.rank < 2:
        return x @ y if x.type.axes else x * y
    at = fresh_indices(x.type.axes, x, y)
    return Sum(at, entry(x, *at) * entry(y, *at))


def is_row(term: Term) -> bool:
    """Whether it was written as a transposed vector."""
    if term.label is Op.TRANSPOSE:
        return not is_row(term.args[0]) and not term.type.is_square
    linear = term.label in (Op.MATMUL, Op.MULTIPLY, Op.DIVIDE, Op.ADD, Op.SUBTRACT, Op.NEGATE)
    return linear and term.type.rank == 1 and is_row(next(arg for arg in term.args if arg.type.axes))


def matrix_product(x: Term, y: Term) -> Term:
    """Of two tables, where a table over states and actions counts as one long vector."""
    if x.label is Op.TRANSPOSE and x.args[0].type.axes == PAIRS:
        if y.type.axes == KERNEL.axes:
            s, a = fresh_indices(PAIRS, x, y)
            return Sum((s, a), x.args[0][s, a] * y[s, a])
        return inner(x.args[0], y)
    if y.type.axes == PAIRS and x.type.is_square:
        return _on_pairs(x, y)
    if x.type.rank == y.type.rank == 1 and is_row(y) and not is_row(x):
        i, j = fresh_indices((*x.type.axes, *y.type.axes), x, y)
        return Table((i, j), x[i] * y[j])
    if x.type.rank == 1 and is_row(x) and y.type.axes == PAIRS and x.label is Op.TRANSPOSE:
        return inner(x.args[0], y)
    y = reshaped(y, x.type.axes[-1:] * y.type.rank)
    x = reshaped(x, y.type.axes[:1] * x.type.rank)
    if PAIRS in (x.type.axes, y.type.axes) or y.type.rank > 2 or x.type.axes[-1] != y.type.axes[0]:
        raise Unreadable(f"{x.type} cannot multiply {y.type}")
    return x @ y


def _on_pairs(matrix: Term, Q: Term) -> Term:
    """P^π acts on pairs too: move by P, then choose by π. So does any formula in it."""

    def step(chain: Term, between: Callable[[Term], Term]) -> Term:
        policy = chain.args[1]
        s, a = fresh_indices(PAIRS, policy, Q)
        mean = (
            policy_rewards(Q, policy) if isinstance(Q, Variable) else Table(s, Sum(a, policy[s, a] * Q[s, a]))
        )
        return chain.args[0] @ between(mean)

    match matrix.label, matrix.args:
        case _ if matrix == identity():
            return Q
        case _ if matrix.label is policy_transitions:
            return step(matrix, lambda V: V)
        case ((Op.ADD | Op.SUBTRACT), (x, y)) if x.type.axes == y.type.axes:
            return matrix.func(_on_pairs(x, Q), _on_pairs(y, Q))
        case Op.MULTIPLY, (factor, rest) if not factor.type.axes:
            return factor * _on_pairs(rest, Q)
        case Op.MATMUL, (x, y):
            return _on_pairs(x, _on_pairs(y, Q))
        case Op.MATRIX_POWER, (base, count) if base.label is policy_transitions and INTEGER.accepts(
            count.type
        ):
            return If(Equal(count, 0), Q, step(base, lambda V: base ** abs(count - 1) @ V))
        case Op.INVERSE, (shifted,) if shifted.label is Op.SUBTRACT and shifted.args[0] == identity():
            scaled = shifted.args[1]
            factor, chain = scaled.args if scaled.label is Op.MULTIPLY else (Number(1), scaled)
            if chain.label is policy_transitions:
                later = step(chain, lambda V: inverse(shifted) @ V)
                return Q + (later if is_literal(factor, 1) else factor * later)
    raise Unreadable(f"{matrix.type} cannot multiply {Q.type}")
