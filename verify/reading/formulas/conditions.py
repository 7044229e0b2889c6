"""What stands beside a relation: "for all s", "if x > 0", "with probability at least 1 - δ"."""

from dataclasses import dataclass, replace

from theorems.language import Implies, Term, Variable
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.expressions import plausible
from verify.reading.formulas.meaning.sets import Domain
from verify.reading.formulas.naming import declarations
from verify.reading.formulas.naming.variables import (
    Declared,
    is_name,
    is_new,
    meaning_of,
    usual_type,
)
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import DOTS, Chain, Node
from verify.reading.formulas.syntax.parser import parse, trimmed
from verify.reading.formulas.syntax.tokens import Sort, Token


@dataclass(frozen=True)
class Conditions:
    """`scope` has `names` declared for this one relation. `such_that` restricts those in `some`."""

    scope: Scope
    names: tuple[str, ...] = ()
    for_all: tuple[Variable, ...] = ()
    given: tuple[Term, ...] = ()
    some: tuple[Variable, ...] = ()
    such_that: tuple[Term, ...] = ()
    level: Term | None = None

    def assumed(self, statement: Term, scope: Scope) -> Term:
        """The statement as an assumption: wherever the conditions hold, and for every value that is named."""
        for each in self.for_all:
            if not each.type.within and each in statement.variables:
                cause = f"an assumption for every {each} cannot be checked on one instance"
                raise Qualitative(cause, hint="state it for the value that is used")
        if self.given:
            statement = Implies(algebra.conjunction(self.given), statement)
        return (
            replace(scope, fixed=scope.fixed - set(self.for_all)).for_all(statement)
            if self.for_all
            else statement
        )

    def left_behind(self, scope: Scope, outer: Scope) -> Scope:
        """The scope after the relation, without the names that were declared for it alone."""
        if not self.names:
            return scope
        hidden = {name: outer.names[name] for name in self.names if name in outer.names}
        kept = {name: meaning for name, meaning in scope.names.items() if name not in self.names}
        return replace(scope, names=kept | hidden, released=outer.released)


def conditions_of(tails: list[tuple[Token, list[Token]]], scope: Scope) -> Conditions:
    found = Conditions(scope)
    for key, tokens in tails:
        if key.text == "otherwise":
            raise Qualitative(
                "'otherwise' does not say here which cases are left", key, "state the condition"
            )
        if key.text == "likely":
            raise Qualitative(
                "'with high probability' gives no level to check", key, r"write 'with probability 1 - \delta'"
            )
        if key.text == "level":
            found = replace(found, level=_level(key, trimmed(tokens), found.scope))
            continue
        done, variables = _introduced(parse(trimmed(tokens), key), found.scope, key.text != "if")
        found = replace(found, scope=done.scope, names=found.names + done.names)
        if key.text != "some" and found.some and variables:
            hint = r"write it with \max and \min, whose order is plain"
            raise Qualitative("'for all' after 'for some' is not checked", key, hint)
        if key.text != "some":
            found = replace(found, for_all=found.for_all + variables, given=found.given + done.conditions)
        elif all(each.type.within for each in variables) and not found.for_all:
            found = replace(found, some=found.some + variables, such_that=found.such_that + done.conditions)
        else:
            raise Qualitative("no one instance can refute that there is such a value", key, "give the value")
    return found


def _level(key: Token, tokens: list[Token], scope: Scope) -> Term:
    if tokens and tokens[0].sort is Sort.SIGN and tokens[0].text in (">=", ">"):
        tokens = tokens[1:]
    node = parse(tokens, key)
    return plausible(scope, (node,), lambda ctx: ctx.quantity(node))[0]


def _parts(node: Node) -> list[Node]:
    """The list as separate conditions, where `x, y > 0` and `h = 1, ..., H` are one each."""
    listed = list(
        nodes.items(node.left) + nodes.items(node.right)
        if isinstance(node, nodes.Given)
        else nodes.items(node)
    )
    if (
        DOTS in listed
        and (
            at := max(
                i
                for i, each in enumerate(listed)
                if i <= listed.index(DOTS) and (i == 0 or isinstance(each, Chain))
            )
        )
        >= 0
    ):
        first = listed[at]
        if isinstance(first, Chain) and first.signs == ("=",):
            end = listed.index(DOTS) + 2
            values = nodes.Bracket("{", "{", nodes.Listed((first.sides[1], *listed[at + 1 : end])))
            listed[at:end] = [replace(first, sides=(first.sides[0], values), signs=("in",))]
    parts: list[Node] = []
    for each in listed:
        if isinstance(each, Chain) and is_name(each.sides[0]):
            shared: list[Node] = []
            while (
                parts
                and is_name(parts[-1])
                and (
                    each.signs != ("in",)
                    or nodes.letter_of(parts[-1]) not in "sah"
                    or nodes.letter_of(each.sides[0]) == nodes.letter_of(parts[-1])
                    or isinstance(each.sides[1], nodes.Product)
                )
            ):
                if each.signs != ("in",) and nodes.letter_of(parts[-1]) in ("s", "a", r"\pi"):
                    break
                shared.insert(0, parts.pop())
            each = (
                replace(each, sides=(nodes.Listed((*shared, each.sides[0])), *each.sides[1:]))
                if shared
                else each
            )
        parts += [*nodes.items(nodes.unwrapped(each))]
    return parts


def _introduced(node: Node, scope: Scope, quantifies: bool) -> tuple[Declared, tuple[Variable, ...]]:
    done, named = Declared(scope), []
    for part in _parts(node):
        if not isinstance(part, Chain) and quantifies:
            if not is_name(part):
                raise Unreadable("only a name can follow 'for all'", part)
            if is_new(part, done.scope):
                type = usual_type(part, done.scope)
                done = done.then(declarations.declared(part, Domain(type), done.scope))
            named.append(part)
            continue
        sides = part.sides if isinstance(part, Chain) else ()
        if sides:
            named += nodes.items(
                nodes.unwrapped(sides[len(sides) == 3 or isinstance(sides[0], nodes.Numeral)])
            )
        if isinstance(part, Chain) and part.signs == ("in",):
            done = done.then(declarations.members(sides[0], sides[1], done.scope))
            continue
        for name in (each for each in named if is_name(each) and is_new(each, done.scope)):
            type = usual_type(name, done.scope)
            done = done.then(declarations.declared(name, Domain(type), done.scope))
        statement = plausible(done.scope, (part,), lambda ctx: ctx.statement(part))[0]  # noqa: B023
        done = done.then(Declared(done.scope, (statement,)))
    meanings = [meaning_of(each, done.scope) for each in named if quantifies and is_name(each)]
    is_fixing = isinstance(node, Chain) and node.signs == ("=",)
    return done, () if is_fixing else tuple(
        dict.fromkeys(each for each in meanings if isinstance(each, Variable))
    )
