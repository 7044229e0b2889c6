"""Comparing sums term by term."""

from verify.proof.context import Context
from verify.proof.facts import COMPARISONS, follows, known
from verify.proof.induction import after
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    ZERO,
    atom_in,
    both,
    equal,
    factored,
    implies,
    minus,
    monomial,
    nonnegative,
    plus,
    polynomial,
    product_of,
    reciprocal,
    scaled,
    times,
)
from verify.proof.kernel.binding import (
    between,
    ends,
    entry,
    for_all,
    opened,
    size_of,
    substitute,
    sum_between,
    sum_over,
    table,
)
from verify.proof.kernel.nodes import Node, Sort, below, fresh, node
from verify.proof.kernel.rules import Theorem
from verify.proof.matching import without
from verify.proof.signs import Signs


def term_by_term(context: Context, goal: Node, effort: int) -> Theorem | None:
    """Compare the sums in the goal term by term. What stands outside them is shared out."""
    difference, kernel = goal.args[0], context.kernel
    sums = [atom for product in difference.args for atom in product.args if atom.kind in ("sum", "range")]
    if not sums:
        return None
    ranges = [
        [(ZERO, atom.args[0])] if atom.kind == "range" else [ends(j.label.sort) for j in atom.bound]
        for atom in sums
    ]
    low, high = max(
        dict.fromkeys(each for listed in ranges for each in listed), key=lambda x: sum(x in y for y in ranges)
    )
    if any(ends(Sort(1, "H")) in each for each in ranges):
        low, high = ends(Sort(1, "H"))
    sort = next(
        (
            j.label.sort
            for atom in sums
            for j in atom.bound
            if j.label.sort and ends(j.label.sort) == (low, high)
        ),
        None,
    )
    inner, j = context.with_index(sort, goal)
    body, outside = terms_of(difference, j, low, high)
    in_range = between(low, monomial(j), high)
    for share in _shares(inner, j, body, outside, plus(minus(high, low), ONE)):
        supposed = inner if in_range is TRUE else inner.supposing(in_range)
        if found := _cancelling(supposed, goal.kind, plus(body, times(share, outside)), effort):
            total = kernel.add_up(j, low, high, found)
            if total.statement is goal:
                return context.attempt.because("term by term", total)
            return after(context, goal, total, "term by term")
    return None


def _cancelling(context: Context, kind: str, x: Node, effort: int) -> Theorem | None:
    """That x compares so with 0, from the same of what is left of it without its common factors."""
    _, common, _ = factored(x) if x is not ZERO else (0, [], x)
    signs = Signs(context, context.index)
    common = [
        atom for atom in common if kind == "zero" or ((sign := signs.of(atom)) and sign.number.label[0] > 0)
    ]
    if not common or kind == "positive" or len(x.args) < 2:
        return context.show(COMPARISONS[kind](x), effort)
    rest = polynomial((product_of(without(m.args, *common)), c) for m, c in x.terms)
    if not (found := context.show(COMPARISONS[kind](rest), effort)):
        return None
    fact = signs.times(known(found), common)
    guards = [context.side(guard) for guard in fact.guards] if fact else [None]
    return (
        follows(COMPARISONS[kind](x), fact.discharged(), *filter(None, guards))
        if fact and all(guards)
        else None
    )


def terms_of(x: Node, j: Node, low: Node, high: Node) -> tuple[Node, Node]:
    """x as the sum of the first over this range, plus the second."""
    body, outside = ZERO, ZERO
    for product, coefficient in x.terms:
        terms = ((position, _term(atom, j, low, high)) for position, atom in enumerate(product.args))
        position, term = next((pair for pair in terms if pair[1]), (0, None))
        if term:
            body = plus(
                body,
                scaled(
                    coefficient,
                    times(term, monomial(*product.args[:position], *product.args[position + 1 :])),
                ),
            )
        else:
            outside = plus(outside, polynomial([(product, coefficient)]))
    return body, outside


def _term(atom: Node, j: Node, low: Node, high: Node) -> Node | None:
    """Term j of a sum over this range."""
    if atom.kind not in ("sum", "range"):
        return None
    indices, (*last, body) = opened(atom, atom.free | {j})
    if last:
        return substitute(body, {indices[0]: monomial(j)}) if (low, high) == (ZERO, last[0]) else None
    chosen = next((each for each in indices if each.label.sort == j.label.sort), None)
    return chosen and substitute(
        sum_over([each for each in indices if each is not chosen], body), {chosen: monomial(j)}
    )


def _shares(context: Context, j: Node, body: Node, outside: Node, count: Node) -> list[Node]:
    """Weights that add up to 1: a law that occurs in the terms, or else equal ones."""
    if outside is ZERO:
        return [ZERO]
    weights = dict.fromkeys(
        atom for product in body.args for atom in product.args if atom.kind == "entry" and j in atom.free
    )
    if j.label.sort:
        for atom in weights:
            total = sum_over([j], monomial(atom))
            if any(trigger.is_rewrite for trigger, _, _ in context.index.matches(total.args[0].args)):
                return [monomial(atom)]
    return [reciprocal(count)]


def by_telescoping(context: Context, goal: Node, effort: int) -> Theorem | None:
    """Compare each term of a sum over the stages with that stage's share of a difference of values."""
    sort = Sort(1, "H")
    inner, h = context.with_index(sort, goal)
    low, high = ends(sort)
    body, outside = terms_of(goal.args[0], h, low, high)
    laws = [
        part.args[0]
        for part in below(body)
        if part.kind == "entry"
        and part.args[0].kind == "iterate"
        and part.args[0].args[1].args[0] is not ZERO
    ]
    if outside is ZERO or not laws:
        return None
    stage = fresh(goal.free | {h})
    potential = _from_stage(outside, laws[0], h, stage)
    share = minus(
        substitute(potential, {stage: monomial(h)}), substitute(potential, {stage: plus(monomial(h), ONE)})
    )
    if not (each := inner.show(COMPARISONS[goal.kind](plus(body, share)))):
        return None
    kernel, j = context.kernel, fresh({*goal.free, h, stage})
    term = substitute(share, {h: monomial(j)})
    reached = substitute(potential, {stage: plus(monomial(stage), ONE)})
    claim = equal(
        sum_between(j, ONE, monomial(stage), term), minus(substitute(potential, {stage: ONE}), reached)
    )
    counted, following = nonnegative(monomial(stage)), plus(monomial(stage), ONE)
    one_more = kernel.split(j, ONE, monomial(stage), following, term)
    step = kernel.generalise(
        stage, follows(implies(both(counted, claim), substitute(claim, {stage: following})), one_more)
    )
    always = follows(for_all(stage, implies(counted, claim)), kernel.induction(stage, claim), step)
    total = kernel.instantiate(kernel.specialise(always, stage), {stage: high})
    return context.attempt.because(
        "a telescoping sum", follows(goal, kernel.add_up(h, low, high, each), total)
    )


def _from_stage(x: Node, law: Node, h: Node, stage: Node) -> Node:
    """A quantity of the first stage, taken at another: with that stage's values, and its law of the state."""
    start = atom_in(law.args[1].args[0])
    later = plus(size_of(Sort(1, "H")), minus(ONE, monomial(stage)))

    def moved(part: Node) -> Node:
        if part.kind == "iterate":
            return node("iterate", *part.args[:2], substitute(later, {stage: monomial(marker)}))
        return (
            node(part.kind, *map(moved, part.args), label=part.label, bound=part.bound) if part.args else part
        )

    # The marker makes `substitute` put everything that was changed into normal form again.
    marker = fresh({*x.free, h, stage, *(j for part in below(x) for j in part.bound)})
    at_stage = table(
        law.args[1].bound, entry(substitute(law, {h: monomial(stage)}), *map(monomial, law.args[1].bound))
    )
    return substitute(
        moved(x),
        {marker: monomial(stage), **({start.args[0]: at_stage} if start and start.kind == "entry" else {})},
    )
