"""Declarations that are made in words: "fix a state s", "π is greedy with respect to U"."""

from collections.abc import Callable
from dataclasses import replace

from theorems.language import INTEGER, REAL, Term, Variable
from theorems.vocabulary.common import Actions, Arms, States
from theorems.vocabulary.elementary import first_maximiser
from theorems.vocabulary.mdp import rho
from theorems.vocabulary.model import Model
from verify.reading.formulas.errors import Unreadable, guarded
from verify.reading.formulas.links import failure, outcome
from verify.reading.formulas.meaning import sets
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import greedy_for, tabulated
from verify.reading.formulas.meaning.sets import Domain
from verify.reading.formulas.meaning.values import PAIRS, Known
from verify.reading.formulas.naming import declarations, definitions
from verify.reading.formulas.naming.heads import head_of
from verify.reading.formulas.naming.variables import (
    Declared,
    has_indices,
    is_new,
    meaning_of,
    usual_type,
)
from verify.reading.formulas.relations import read, tree
from verify.reading.formulas.results import Form, Reading, Relation
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.layout import has_relation
from verify.reading.formulas.syntax.nodes import Letter, Node, written

_KINDS = {
    "number": Domain(REAL),
    "integer": Domain(INTEGER, lambda x: [x >= 0]),
    "vector": Domain(REAL.over(States)),
    "distribution": sets.law_over((States,)),
    "state": Domain(sets.element_of(States)),
    "action": Domain(sets.element_of(Actions)),
    "arm": Domain(sets.element_of(Arms)),
}


def _reading(
    text: str, scope: Scope, build: Callable[[Node], Declared], form: Form = Form.DECLARATION
) -> Reading:
    blank = Relation(Form.UNREADABLE, 0, 0, len(text))
    try:
        with guarded(blank):
            done = build(tree(text, scope))
    except Unreadable as problem:
        problem.start, problem.end = min(problem.start, len(text)), min(problem.end, len(text))
        return Reading(scope, (failure(problem, blank),))
    return Reading(done.scope, (outcome(done, blank, form),))


def _each_name(node: Node) -> list[Node]:
    return [nodes.unwrapped(each) for each in nodes.items(nodes.unwrapped(node))]


def introduce(names: str, scope: Scope, kind: str = "") -> Reading:
    """Declare names as things of this kind, or of the kind that each letter suggests."""

    def build(node: Node) -> Declared:
        done = Declared(scope)
        for name in _each_name(node):
            done = done.then(_introduced(name, kind, done.scope))
        return done

    return _reading(names, scope, build)


def _introduced(name: Node, kind: str, scope: Scope) -> Declared:
    old, policy = meaning_of(name, scope), scope.lexicon.policy
    if kind == "start":
        return (
            Declared(scope.naming(written(name), Known((rho,))), (), (written(name),))
            if policy
            else _introduced(name, "distribution", scope)
        )
    if (
        old is not None
        and old.variables
        and (not kind or not isinstance(name, Letter) or old in scope.lexicon.given)
    ):
        return Declared(scope)
    if kind == "policy" or (not kind and policy and nodes.letter_of(name) == r"\pi"):
        if policy is None:
            raise Unreadable(f"the setting '{scope.setting}' has no policies", name)
        return declarations.declared(name, Domain(policy, is_policy=True), scope)
    usual = usual_type(name, scope)
    domain = (
        _KINDS["arm" if kind == "action" and scope.setting == "bandit" else kind] if kind else Domain(usual)
    )
    if has_indices(name, scope) and kind in ("", "vector"):
        domain = Domain(REAL)
    elif kind == "vector" and usual.axes:
        domain = Domain(usual)
    if (
        old is not None
        and old.variables
        and (old.type.axes, old.type.within) == (domain.type.axes, domain.type.within)
        and not domain.is_law
    ):
        return Declared(scope)
    return declarations.declared(name, domain, scope)


def fix(names: str, scope: Scope) -> Reading:
    """Each of these indices stands for one arbitrary value from here on."""
    reading = read(names, scope, assuming=True) if has_relation(names) else introduce(names, scope)
    try:
        with guarded(Relation(Form.UNREADABLE, 0, 0, len(names))):
            letters = [each for each in tree(names, reading.scope).walk() if isinstance(each, Letter)]
    except Unreadable:
        return reading
    meanings = (meaning_of(each, reading.scope) for each in letters)
    fixed = {each for each in meanings if isinstance(each, Variable) and each.type.within}
    return replace(reading, scope=replace(reading.scope, fixed=reading.scope.fixed | fixed))


def _defining(name: str, of: str, scope: Scope, value: Callable[[Context, Term], Term]) -> Reading:
    def build(left: Node) -> Declared:
        right = tree(of, scope)
        if (head := head_of(left, right, scope)) is None:
            raise Unreadable("only a name can be defined", left)
        try:
            return definitions.defined(left, head, right, lambda ctx: value(ctx, ctx.quantity(right)), scope)
        except Unreadable as problem:
            raise type(problem)(problem.cause, left, problem.hint, problem.unknown) from None

    return _reading(name, scope, build, Form.DEFINITION)


def greedy(policy: str, wrt: str, scope: Scope) -> Reading:
    """The policy takes the first best action for a Q, or for a V after one step of lookahead."""

    def value(ctx: Context, values: Term) -> Term:
        if not scope.lexicon.policy:
            raise Unreadable(f"the setting '{scope.setting}' has no policies")
        if not values.type.axes:
            values = tabulated(
                [v for axis in PAIRS for v in values.variables if v.type.within == axis], values
            )
        if values.type.axes == (States,) and scope.setting != "episodic":
            run = scope.lexicon.process(_model_of(policy, wrt, scope), values)
            return Model(run.P, run.r).greedy(values)
        if values.type.axes[-2:] != PAIRS:
            raise Unreadable(f"a policy is greedy for a V or a Q, and this is {values.type}")
        stages = [
            v
            for v in values.variables
            if v.type.within in scope.lexicon.sets and v.label.latex not in ctx.bound
        ]
        return greedy_for(tabulated(stages[:1], values))

    return _defining(policy, wrt, scope, value)


def _model_of(policy: str, wrt: str, scope: Scope) -> str:
    """Greedy for the estimated model's own optimal value means greedy in that model."""
    base, _, above = nodes.scripts(tree(wrt, scope))
    return (
        base.accent
        if isinstance(base, Letter) and above == nodes.STAR and not scope.is_own(tree(wrt, scope))
        else ""
    )


def deterministic(policy: str, scope: Scope) -> Reading:
    def build(node: Node) -> Declared:
        done = Declared(scope)
        for name in _each_name(node):
            if is_new(name, done.scope):
                done = done.then(_introduced(name, "policy", done.scope))
            done = done.then(declarations.made_deterministic(name, done.scope))
        return done

    return _reading(policy, scope, build)


def maximiser(name: str, of: str, scope: Scope, least: bool = False) -> Reading:
    """The name is the first index at which `of` is largest, or with `least` smallest."""
    wanted = scope.lexicon.bound.get(
        name.strip("\\{} ").removeprefix("hat").removeprefix("bar").strip("{ ")[:1]
    )

    def value(ctx: Context, values: Term) -> Term:
        if not values.type.axes:
            free = [
                v
                for v in values.variables
                if v.type.within and not v.type.axes and v.label.latex not in ctx.bound
            ]
            free = [v for v in free if v.type.within == wanted] or [v for v in free if v not in scope.fixed][
                -1:
            ]
            values = tabulated(free[:1], values)
        if values.type.rank != 1:
            raise Unreadable(f"{values.type} has no one maximiser", hint=r"write \arg\max_a f(a)")
        return first_maximiser(-values if least else values)

    return _defining(name, of, scope, value)


def define(name: str, term: Term, scope: Scope) -> Reading:
    return _reading(name, scope, lambda node: definitions.assigned(node, [term], scope), Form.DEFINITION)
