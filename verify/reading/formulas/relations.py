"""Reading one formula: each of its relation signs becomes a `Relation`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

from theorems.language import Exists, Term, Variable
from theorems.trajectories import mentions_path
from verify.reading.formulas.conditions import Conditions, conditions_of
from verify.reading.formulas.errors import Unreadable, guarded
from verify.reading.formulas.links import Mode, failure, implication, linked, stated
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.expressions import plausible
from verify.reading.formulas.meaning.names import ORDERS, hidden_constant
from verify.reading.formulas.naming import declarations
from verify.reading.formulas.results import Form, Reading, Relation
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax.layout import Clause, clauses, with_trailing_ranges
from verify.reading.formulas.syntax.lexer import tokenize
from verify.reading.formulas.syntax.nodes import Node
from verify.reading.formulas.syntax.parser import parse, trimmed, unexpected
from verify.reading.formulas.syntax.tokens import Sort, Stretch, Token, Tokens, split, stretch


def tree(text: str, scope: Scope) -> Node:
    return parse(trimmed(tokenize(text, scope.words)), Stretch(0, len(text)))


def expression(text: str, scope: Scope) -> Term:
    """One side of a relation, or one event."""
    with guarded(Stretch(0, len(text))):
        node = tree(text, scope)
        return plausible(scope, (node,), lambda ctx: ctx.term(node))[0]


def read(text: str, scope: Scope, assuming: bool = False, defining: bool = False) -> Reading:
    """Every relation in a formula. One that cannot be read hides none of the others.

    Args:
        assuming: It is a hypothesis, so that ∈ and a bound on a new name declare it.
        defining: An = may give a name of the setting a new meaning.
    """
    try:
        with guarded(Stretch(0, len(text))):
            found = with_trailing_ranges(clauses(text, scope.words), assuming)
    except Unreadable as problem:
        return Reading(scope, (failure(problem, Relation(Form.UNREADABLE, problem.start, 0, len(text))),))
    relations: list[Relation] = []
    given: tuple[Term, ...] = ()
    # What follows "where" is needed first, and the last "where" first of all.
    numbered = list(enumerate(found))
    for number, clause in (each for each in reversed(numbered) if each[1].is_where):
        scope, more = _clause(clause, scope, Mode(assuming=True, defining=True))
        for each in more:
            form = Form.DECLARATION if each.form is Form.STATEMENT else each.form
            relations.append(replace(each, form=form, chain=number))
            given += () if each.statement is None or assuming else (scope.for_all(each.statement),)
    for number, clause in (each for each in numbered if not each[1].is_where):
        scope, more = _clause(clause, scope, Mode(assuming or defining, defining))
        relations += [
            replace(each, chain=number, remark=clause.remark, given=each.given + given) for each in more
        ]
    return Reading(scope, tuple(sorted(relations, key=lambda each: each.at)))


def _tried(
    blank: Relation, scope: Scope, build: Callable[[], tuple[Scope, Relation]]
) -> tuple[Scope, Relation]:
    try:
        with guarded(Stretch(blank.at, blank.at + 1)):
            return build()
    except Unreadable as problem:
        return scope, failure(problem, replace(blank, statement=None))


def _links(clause: Clause) -> tuple[list[list[Token]], list[Token]]:
    """The sides and the signs between them: the arrows if there are any, or else the relation signs."""
    runs, arrows = split(clause.tokens, lambda token: token.sort is Sort.ARROW)
    if not runs[0]:
        runs, arrows = runs[1:], arrows[1:]
    return (runs, arrows) if arrows else split(runs[0], lambda token: token.sort is Sort.SIGN)


def _is_one_statement(clause: Clause, runs: list[list[Token]], signs: list[Token]) -> bool:
    """Whether its relations are joined by "or" or a quantifier, so that none is claimed alone."""
    if signs[0].sort is Sort.ARROW or any(sign.text == ":=" for sign in signs):
        return False
    return (
        any(token.is_mark("or", "and", "not") for token in clause.tokens)
        or any(token.is_mark("vee", "wedge") for run in runs[1:-1] for token in run)
        or any(key.text == "some" for key, _ in clause.tails)
    )


def _clause(clause: Clause, outer: Scope, mode: Mode) -> tuple[Scope, list[Relation]]:
    runs, signs = _links(clause)
    if not signs:
        # A bracket that is never closed may have swallowed the relation.
        open_ended = [
            token for token in clause.tokens if token.sort is Sort.ERROR and "never closed" in token.text
        ]
        return outer, [
            failure(unexpected(each), Relation(Form.UNREADABLE, each.start, each.start, each.end))
            for each in open_ended
        ]
    blanks = [
        Relation(Form.UNREADABLE, sign.start, (left or [sign])[0].start, (right or [sign])[-1].end, sign.text)
        for sign, (left, right) in zip(signs, pairwise(runs), strict=True)
    ]
    try:
        with guarded(stretch(clause.tokens)):
            conditions = conditions_of(clause.tails, outer)
    except Unreadable as problem:
        return outer, [failure(problem, blank) for blank in blanks]
    scope = conditions.scope
    if _is_one_statement(clause, runs, signs):
        whole = replace(blanks[0], end=blanks[-1].end)
        tokens = [token for token in clause.tokens if token.start >= whole.start]
        found = [_tried(whole, scope, partial(_compound, whole, tokens, scope))[1]]
    else:
        scope, found = _chain(runs, signs, blanks, scope, mode)
    if mode.assuming and not conditions.given:
        scope = declarations.widened([each.statement for each in found if each.statement is not None], scope)
    found = [_tried(each, scope, partial(_conditioned, each, conditions, scope, mode))[1] for each in found]
    return conditions.left_behind(scope, outer), found


def _compound(blank: Relation, tokens: Tokens, scope: Scope) -> tuple[Scope, Relation]:
    node = parse(tokens, blank)
    return scope, stated(blank, scope, (node,), lambda ctx: ctx.statement(node))


def _side(run: Tokens, sign: Token) -> Node | Unreadable:
    try:
        with guarded(sign):
            return parse(trimmed(run), sign)
    except Unreadable as problem:
        order = next((x for x, y in pairwise(run) if x.text in ORDERS and y.sort is Sort.GROUP), None)
        return problem if order is None else hidden_constant(order)


def _chain(
    runs: list[list[Token]], signs: list[Token], blanks: list[Relation], scope: Scope, mode: Mode
) -> tuple[Scope, list[Relation]]:
    def one_link(
        place: int, left: Node | Unreadable, right: Node | Unreadable, scope: Scope
    ) -> tuple[Scope, Relation]:
        if isinstance(left, Unreadable):
            raise left
        if isinstance(right, Unreadable):
            raise right
        if signs[place].sort is Sort.ARROW:
            return scope, implication(blanks[place], left, right, scope)
        return linked(blanks[place], left, right, scope, mode, is_first=place == 0)

    sides = [_side(run, signs[min(place, len(signs) - 1)]) for place, run in enumerate(runs)]
    found = []
    for place, (left, right) in enumerate(pairwise(sides)):
        scope, relation = _tried(blanks[place], scope, partial(one_link, place, left, right, scope))
        found.append(relation)
    return scope, found


def _conditioned(
    relation: Relation, conditions: Conditions, scope: Scope, mode: Mode
) -> tuple[Scope, Relation]:
    """A step keeps its conditions apart, and an assumption takes them in."""

    def finished(statement: Term) -> Term:
        if conditions.some:
            statement = Exists(conditions.some, algebra.conjunction([*conditions.such_that, statement]))
        if not mentions_path(statement):
            return statement
        run = scope.lexicon.process("", expression(r"\pi", Scope(scope.setting)))
        always = run.always(statement) if mode.assuming else run.surely(statement)
        return statement if always is None else always

    if relation.statement is None:
        return scope, relation
    statement, given = finished(relation.statement), relation.given + conditions.given
    if mode.assuming:
        statement, given = algebra.conjunction([*relation.given, conditions.assumed(statement, scope)]), ()
    _one_meaning_each(statement, *given)
    relation = replace(
        relation, statement=statement, alternatives=tuple(map(finished, relation.alternatives))
    )
    return scope, replace(relation, given=given, for_all=conditions.for_all, level=conditions.level)


def _one_meaning_each(*terms: Term) -> None:
    seen: dict[str, Variable] = {}
    for variable in (each for term in terms for each in term.variables):
        if seen.setdefault(variable.name, variable) != variable:
            raise Unreadable(
                f"{variable} is used both as {seen[variable.name].type} and as {variable.type}",
                hint="give one of them another letter",
            )
