"""Sums, products, extremes and quantifiers, and how far one reaches."""

from collections.abc import Callable
from dataclasses import replace

from theorems.language import (
    Term,
    Variable,
)
from theorems.language.binders import ALWAYS, Fold, Reduce, ends
from theorems.language.operators import Op
from theorems.vocabulary import episodic, mdp, optimal
from theorems.vocabulary.elementary import first_maximiser
from theorems.vocabulary.optimal import max_over_deterministic
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning import sets
from verify.reading.formulas.meaning.binders import Binder, binders
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import tabulated
from verify.reading.formulas.meaning.ranges import bound
from verify.reading.formulas.meaning.values import fresh_indices
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Node, letter_of, plain_name, written

FOLDS = {
    r"\sum": Fold.SUM,
    r"\prod": Fold.PRODUCT,
    r"\max": Fold.MAX,
    r"\sup": Fold.MAX,
    r"\min": Fold.MIN,
    r"\inf": Fold.MIN,
    r"\bigcup": Fold.ANY,
    r"\bigcap": Fold.ALL,
    "some": Fold.ANY,
    "all": Fold.ALL,
}
# Some deterministic policy makes each of these as large, and one as small, as any policy does.
_POLICY_VALUES = (mdp.value, mdp.q_value, mdp.expected_return)
_STAGE_VALUES = {
    episodic.stage_value: episodic.optimal_stage_value,
    episodic.stage_q: episodic.optimal_stage_q,
}


def fold(ctx: Context, word: str, below: Node | None, above: Node | None, body: Node) -> Term:
    if word.startswith(r"\arg"):
        return _maximiser(ctx, word, below, body)
    if below is None:
        return over_entries(word, ctx.quantity(body))
    kind, found = FOLDS[word], binders(ctx, below, above)

    def nested(inner: Context, level: int) -> Term:
        if level == len(found):
            return inner.statement(body) if kind.is_quantifier else inner.quantity(body)
        over = _over_policies if _binds_a_policy(inner, found[level]) else bound
        return over(inner, kind, found[level], lambda deeper: nested(deeper, level + 1))

    return nested(ctx, 0)


def with_longer_reach(ctx: Context, node: nodes.Terms) -> nodes.Terms:
    """In `max_a r(s, a) + γ P(s, a) V` the maximum ends at the +, but it may be meant to follow its a."""
    for at, term in enumerate(node.terms[:-1]):
        parts = nodes.factors(term)
        start = next((i for i, part in enumerate(parts[:-1]) if letter_of(part) in FOLDS), None)
        if (
            start is None
            or not isinstance(term, nodes.Product)
            or (below := nodes.scripts(parts[start])[1]) is None
        ):
            continue
        name = next((each for each in below.walk() if isinstance(each, nodes.Letter)), below)
        body = nodes.part_of(term, start + 1, len(parts))
        # The largest entry less any one entry is meant as it stands.
        is_a_gap = node.terms[at + 1] == body
        if (
            _has_free(node.terms[at + 1], name)
            and not is_a_gap
            and written(name) not in ctx.bound
            and ctx.doubt(("reach", term))
        ):
            end = 1 + max(i for i, each in enumerate(node.terms) if _has_free(each, name))
            longer = nodes.Terms((body, *node.terms[at + 1 : end]), ("+", *node.signs[at + 1 : end]))
            factors = (*parts[: start + 1], nodes.Bracket("(", "(", longer))
            whole = nodes.part_of(replace(term, factors=factors), 0, len(factors))
            terms, signs = (
                (*node.terms[:at], whole, *node.terms[end:]),
                node.signs[: at + 1] + node.signs[end:],
            )
            return replace(node, terms=terms, signs=signs)
    return node


def _has_free(node: Node, name: Node) -> bool:
    heads = (nodes.scripts(each)[1] for each in node.walk() if letter_of(each) in (*FOLDS, r"\mathbb{E}"))
    return name in node.walk() and not any(below is not None and name in below.walk() for below in heads)


def over_entries(word: str, table: Term) -> Term:
    if not table.type.axes:
        raise Unreadable(
            f"this {word} does not say what it runs over", hint=f"write {word}_a, or {word}\\{{x, y\\}}"
        )
    at = fresh_indices(table.type.axes, table)
    body = table[at]
    for each, axis in zip(reversed(at), reversed(table.type.axes), strict=True):
        body = Reduce.build(FOLDS[word], each, *ends(axis), ALWAYS, body)
    return body


def _maximiser(ctx: Context, word: str, below: Node | None, body: Node) -> Term:
    if below is None:
        values = ctx.quantity(body)
    elif word == r"\argmax" and _binds_a_policy(ctx, binder := binders(ctx, below)[0]):
        _, core, _ = _policy_value(ctx, binder, lambda inner: inner.quantity(body))
        P, r, _, gamma, *_ = core.args
        is_staged = core.label in _STAGE_VALUES
        return episodic.optimal_stage_policy(P, r) if is_staged else optimal.optimal_policy(P, r, gamma)
    else:
        largest = fold(ctx, r"\max", below, None, body)
        if not (isinstance(largest, Reduce) and largest.whole_set and largest.where == ALWAYS):
            raise Unreadable("a maximiser is read over one whole set only", below, r"write \arg\max_a")
        values = tabulated(largest.bound, largest.body)
    if values.type.rank != 1 or word == r"\arg":
        raise Unreadable(f"{values.type} has no one maximiser", body)
    return first_maximiser(values if word == r"\argmax" else -values)


def _binds_a_policy(ctx: Context, binder: Binder) -> bool:
    return sets.domain(ctx, binder.within).is_policy if binder.within else ctx.scope.names_policy(binder.name)


def _too_many_policies(binder: Binder) -> Qualitative:
    cause = "the extreme over all policies can be computed for V, Q and J only"
    return Qualitative(cause, binder.name, "state the step for one arbitrary policy")


def _policy_value(
    ctx: Context, binder: Binder, body_in: Callable[[Context], Term]
) -> tuple[Variable, Term, list[Term]]:
    """The bound policy, its value that the body is an entry of, and that entry's indices."""
    name = written(binder.name)
    if ctx.scope.lexicon.policy is None:
        raise _too_many_policies(binder)
    policy = ctx.variable(plain_name(binder.name), name, ctx.scope.lexicon.policy)
    core = body_in(ctx.binding(name, policy))
    path: list[Term] = []
    while core.label is Op.ENTRY:
        core, path = core.args[0], [core.args[1], *path]
    is_plain = [each for each in (*core.args, *path) if policy in each.variables] == [policy]
    if binder.conditions or not is_plain or core.label not in (*_POLICY_VALUES, *_STAGE_VALUES):
        raise _too_many_policies(binder)
    return policy, core, path


def _over_policies(ctx: Context, kind: Fold, binder: Binder, body_in: Callable[[Context], Term]) -> Term:
    policy, core, path = _policy_value(ctx, binder, body_in)

    def value_of(each: Term) -> Term:
        return core.substitute({policy: each})[tuple(path)]

    if kind is Fold.MAX and core.label in _STAGE_VALUES:
        return _STAGE_VALUES[core.label](*(arg for arg in core.args if arg != policy))[tuple(path)]
    if kind is Fold.MAX:
        return max_over_deterministic(value_of)
    if kind is Fold.MIN and core.label in _POLICY_VALUES:
        return -max_over_deterministic(lambda each: -value_of(each))
    raise _too_many_policies(binder)
