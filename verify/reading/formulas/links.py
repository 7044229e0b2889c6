"""One relation sign and its two sides: a statement, a declaration or a definition."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from theorems.language import Iff, Implies, Number, Term, Variable
from theorems.language.operators import RELATIONS, Op
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.expressions import link, plausible
from verify.reading.formulas.meaning.values import PAIRS, Known
from verify.reading.formulas.naming import declarations, definitions, heads
from verify.reading.formulas.naming.variables import (
    Declared,
    is_name,
    is_new,
    meaning_of,
)
from verify.reading.formulas.results import Form, Relation
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Letter, Node, letter_of


@dataclass(frozen=True)
class Mode:
    """With `assuming`, new names may be declared. With `defining`, an = may take over a setting's name."""

    assuming: bool = False
    defining: bool = False


def failure(problem: Unreadable, blank: Relation) -> Relation:
    return replace(
        blank, form=Form.QUALITATIVE if isinstance(problem, Qualitative) else Form.UNREADABLE, problem=problem
    )


def outcome(done: Declared, blank: Relation, form: Form = Form.DECLARATION) -> Relation:
    statement = algebra.conjunction(done.conditions) if done.conditions else None
    return replace(
        blank, form=Form.DECLARATION if done.conditions else form, statement=statement, names=done.names
    )


def stated(
    blank: Relation, scope: Scope, parts: tuple[Node, ...], build: Callable[[Context], Term]
) -> Relation:
    def attempt(ctx: Context) -> tuple[Term, list[Term]]:
        statement = build(ctx)
        # An average is read again once it is known which states stand outside it.
        return (build(ctx) if ctx.attempt.observed else statement), ctx.attempt.implied

    (statement, implied), *others = plausible(scope, parts, attempt)
    left, right = statement.args if statement.label in (*RELATIONS, Op.IMPLIES, Op.IFF) else (None, None)
    alternatives = tuple(dict.fromkeys(other for other, _ in others if other != statement))
    relation = replace(blank, form=Form.STATEMENT, statement=statement, left=left, right=right)
    return replace(relation, alternatives=alternatives, given=tuple(dict.fromkeys(implied)))


def implication(blank: Relation, left: Node, right: Node, scope: Scope) -> Relation:
    def build(ctx: Context) -> Term:
        x, y = ctx.statement(left), ctx.statement(right)
        # Arms and rounds are spoken of one at a time, and a table over states as a whole.
        if scope.setting != "bandit":
            x, y = scope.for_all(x), scope.for_all(y)
        return Iff(x, y) if blank.sign == "<=>" else Implies(x, y) if blank.sign == "=>" else Implies(y, x)

    return stated(blank, scope, (left, right), build)


def linked(
    blank: Relation, left: Node, right: Node, scope: Scope, mode: Mode, is_first: bool
) -> tuple[Scope, Relation]:
    """Only the first link of a chain can define its left side."""
    sign, is_a_maximiser = blank.sign, letter_of(nodes.factors(right)[0]).startswith(r"\arg")
    blank = replace(blank, decimals=_decimals(right))
    if sign == "=" and letter_of(right) in (r"\mathrm{RHS}", r"\mathrm{LHS}") and is_new(right, scope):
        sign = "=:"
    if sign == "=:" or (sign == ":=" and not is_first and is_name(right) and is_new(right, scope)):
        return _definition(blank, right, left, scope)
    if sign == ":=" and (heads.head_of(left, right, scope) is None or not (is_first or is_new(left, scope))):
        # Here the sign says "by definition", and defines nothing.
        sign, blank = "=", replace(blank, sign="=")
    may_define = is_first and (sign in ("=", "gets") or (sign == "in" and is_a_maximiser))
    if sign == ":=" or (may_define and _defines(left, right, scope, mode)):
        return _definition(blank, left, right, scope)
    if sign == "=" and nodes.DOTS in nodes.items(right):
        sign, right = "in", nodes.Bracket("{", "{", right, start=right.start, end=right.end)
    if sign == "to" and isinstance(left, nodes.Given) and left.mark == ":":
        done = declarations.mapping(left.left, left.right, right, scope)
    elif sign == "in" and mode.assuming and not is_a_maximiser:
        done = declarations.members(left, right, scope)
    elif sign == "approx":
        return scope, _approximation(blank, left, right, scope)
    else:
        return _comparison(blank, left, sign, right, scope, mode)
    return done.scope, outcome(done, blank)


def _comparison(
    blank: Relation, left: Node, sign: str, right: Node, scope: Scope, mode: Mode
) -> tuple[Scope, Relation]:
    done = Declared(scope)
    if nodes.DOTS in nodes.items(left):
        # x_1, ..., x_n ≥ 0 is said of each x_i.
        done = declarations.members(left, Letter(r"\mathbb{R}"), scope) if mode.assuming else done
        left = nodes.Scripted(
            nodes.scripts(nodes.items(left)[0])[0], Letter("i"), start=left.start, end=left.end
        )
    if mode.assuming and sign in algebra.COMPARISONS:
        done = done.then(declarations.bounded((left, right), done.scope))
    relation = stated(blank, done.scope, (left, right), lambda ctx: link(ctx, left, sign, right))
    return done.scope, replace(relation, form=Form.DECLARATION, names=done.names) if done.names else relation


def _approximation(blank: Relation, left: Node, right: Node, scope: Scope) -> Relation:
    if is_new(left, scope):
        raise Qualitative("this gives a rough size, and no value that could be checked")
    x, y = plausible(scope, (left, right), lambda ctx: algebra.matched(ctx.term(left), ctx.term(right)))[0]
    return replace(blank, form=Form.APPROXIMATION, left=x, right=y)


def _defines(left: Node, right: Node, scope: Scope, mode: Mode) -> bool:
    """Whether an = gives its left side a meaning."""
    head, name = heads.head_of(left, right, scope), nodes.factors(left)[0]
    if head is None or nodes.DOTS in nodes.items(right):
        return False
    if heads.is_recursive(head, right, scope):
        return is_new(left, scope) or head.base.text == r"\pi" or head.base.text in scope.names
    if name in right.walk():
        return False
    if is_new(left, scope):
        return True
    if head.operand is not None:
        return mode.defining and is_new(head.operand, scope)
    old = meaning_of(name, scope)
    return mode.defining if old is None else _replaces(name, old, right, scope, mode)


def _replaces(name: Node, old: Term, right: Node, scope: Scope, mode: Mode) -> bool:
    """Whether an = gives a new meaning to a name that has one."""
    new, is_own = meaning_of(right, scope), scope.is_own(name)
    is_closed = new is not None and not new.variables
    if isinstance(old, Variable) and old.type.within in PAIRS and not is_own:
        # "a = π(s)" and "s = x + y" cannot be meant for every action or state.
        return not isinstance(new, Variable | Number)
    if isinstance(old, Variable) and scope.is_policy(old) and old not in scope.settled:
        is_a_rule = letter_of(nodes.factors(right)[0]).startswith((r"\arg", r"\mathrm{greedy}"))
        return mode.assuming or is_a_rule or isinstance(right, nodes.Built)
    if name == Letter("e") and not old.variables and not is_closed:
        return True
    # A variable that is set to something keeps its name, and so does V^* = 0.
    is_set = (
        (is_own or is_closed) if isinstance(old, Variable) else is_closed and not isinstance(name, Letter)
    )
    return mode.defining and not is_set


def _definition(blank: Relation, left: Node, right: Node, scope: Scope) -> tuple[Scope, Relation]:
    head = heads.head_of(left, right, scope)
    if head is None:
        raise Unreadable("only a name or a function can be defined", left, "write = for an equation")
    done = definitions.defined(left, head, right, lambda ctx: ctx.value(right), scope)
    known = done.scope.names.get(head.name)
    value = known.readings[0] if isinstance(known, Known) and not head.parameters else None
    relation = outcome(done, blank, Form.DEFINITION)
    return done.scope, replace(relation, right=value if isinstance(value, Term) else None)


def _decimals(node: Node) -> int | None:
    number = node.terms[0] if isinstance(node, nodes.Terms) and len(node.terms) == 1 else node
    return number.places if isinstance(number, nodes.Numeral) else None
