"""Reading one formula: each of its relation signs becomes a `Relation`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise

from theorems.language import Exists, Iff, IllTyped, Implies, Number, Term, Variable
from theorems.language.operators import RELATIONS
from theorems.trajectories import mentions_path
from verify.reading.formulas import declarations, definitions
from verify.reading.formulas.conditions import Conditions, conditions_of
from verify.reading.formulas.declarations import Declared, is_new, meaning_of
from verify.reading.formulas.errors import Qualitative, Span, Unreadable, too_deep
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.expressions import link, plausible
from verify.reading.formulas.meaning.names import ORDERS, hidden_constant
from verify.reading.formulas.meaning.values import PAIRS, Known
from verify.reading.formulas.results import Form, Reading, Relation
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.layout import Clause, clauses, with_trailing_ranges
from verify.reading.formulas.syntax.lexer import tokenize
from verify.reading.formulas.syntax.nodes import Letter, Node, letter_of
from verify.reading.formulas.syntax.parser import parse, trimmed
from verify.reading.formulas.syntax.tokens import Sort, Stretch, Token, Tokens, split, stretch

# Each level of nesting takes a dozen calls, and Python's own limit is 1,000.
_CALLS = 6000


@contextmanager
def guarded(where: Span) -> Iterator[None]:
    """Whatever goes wrong inside is an `Unreadable` with a place."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _CALLS))
    try:
        yield
    except RecursionError:
        raise too_deep(where) from None
    except IllTyped as problem:
        raise Unreadable(str(problem), where) from None
    except Unreadable as problem:
        raise problem.place(where) from None
    finally:
        sys.setrecursionlimit(limit)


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
    reader = _Reader(scope)
    relations: list[Relation] = []
    given: list[Term] = []
    # What follows "where" is needed first.
    for number, clause in sorted(
        enumerate(found), key=lambda each: (not each[1].is_where, -each[0] * each[1].is_where)
    ):
        mode = _Mode(True, True) if clause.is_where else _Mode(assuming or defining, defining)
        for each in reader.clause(clause, mode):
            if clause.is_where and each.form is Form.STATEMENT:
                each = replace(each, form=Form.DECLARATION)
            if clause.is_where and each.statement is not None:
                given.append(reader.scope.for_all(each.statement))
            extra = () if clause.is_where or assuming else tuple(given)
            relations.append(replace(each, chain=number, remark=clause.remark, given=each.given + extra))
    return Reading(reader.scope, tuple(sorted(relations, key=lambda each: each.at)))


def failure(problem: Unreadable, blank: Relation) -> Relation:
    return replace(
        blank, form=Form.QUALITATIVE if isinstance(problem, Qualitative) else Form.UNREADABLE, problem=problem
    )


def outcome(done: Declared, blank: Relation, form: Form = Form.DECLARATION) -> Relation:
    statement = algebra.conjunction(done.conditions) if done.conditions else None
    return replace(
        blank, form=Form.DECLARATION if done.conditions else form, statement=statement, names=done.names
    )


@dataclass(frozen=True)
class _Mode:
    assuming: bool
    defining: bool


class _Reader:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def clause(self, clause: Clause, mode: _Mode) -> list[Relation]:
        tokens = clause.tokens
        runs, signs = split(tokens, lambda token: token.sort is Sort.ARROW)
        if len(runs) == 2 and not runs[0]:
            tokens, signs = runs[1], []
        is_logic = bool(signs)
        is_whole = any(token.is_mark("or", "and", "not") for token in tokens) or any(
            key.text == "some" for key, _ in clause.tails
        )
        if not signs:
            runs, signs = split(tokens, lambda token: token.sort is Sort.SIGN)
            is_whole = is_whole or any(
                run and token.is_mark("vee", "wedge") for run in runs[1:-1] for token in run
            )
            is_whole = is_whole and not any(sign.text == ":=" for sign in signs)
        if not signs:
            errors = [token for token in tokens if token.sort is Sort.ERROR and "never closed" in token.text]
            return [
                failure(
                    Unreadable(each.text, each, each.note),
                    Relation(Form.UNREADABLE, each.start, each.start, each.end),
                )
                for each in errors
            ]
        blanks = [
            Relation(
                Form.UNREADABLE, sign.start, (left or [sign])[0].start, (right or [sign])[-1].end, sign.text
            )
            for sign, (left, right) in zip(signs, pairwise(runs), strict=True)
        ]
        outer = self.scope
        try:
            with guarded(stretch(tokens)):
                conditions = conditions_of(clause.tails, outer)
        except Unreadable as problem:
            return [failure(problem, blank) for blank in blanks]
        self.scope = conditions.scope
        if is_logic:
            found = [
                self._tried(blank, self._implication, pair, sign, mode)
                for blank, pair, sign in zip(blanks, pairwise(runs), signs, strict=True)
            ]
        elif is_whole:
            whole = replace(blanks[0], start=tokens[0].start, end=tokens[-1].end)
            found = [self._tried(whole, self._compound, tokens)]
        else:
            found = self._chain(runs, signs, blanks, mode)
            if mode.assuming and not conditions.given:
                self.scope = declarations.widened(
                    [each.statement for each in found if each.statement is not None], self.scope
                )
        found = [
            self._tried(each, self._conditioned, conditions, mode) if each.statement is not None else each
            for each in found
        ]
        hidden = {name: outer.names[name] for name in conditions.names if name in outer.names}
        names = {name: meaning for name, meaning in self.scope.names.items() if name not in conditions.names}
        self.scope = replace(
            self.scope,
            names=names | hidden,
            released=outer.released if conditions.names else self.scope.released,
        )
        return found

    def _tried(self, blank: Relation, build: Callable[..., Relation], *given: object) -> Relation:
        try:
            with guarded(Stretch(blank.at, blank.at + 1)):
                return build(blank, *given)
        except Unreadable as problem:
            return failure(problem, replace(blank, statement=None))

    def _conditioned(self, relation: Relation, conditions: Conditions, mode: _Mode) -> Relation:
        def finished(statement: Term) -> Term:
            if conditions.some:
                statement = Exists(conditions.some, algebra.conjunction([*conditions.such_that, statement]))
            if not mentions_path(statement):
                return statement
            run = self.scope.lexicon.process("", expression(r"\pi", Scope(self.scope.setting)))
            always = run.always(statement) if mode.assuming else run.surely(statement)
            return statement if always is None else always

        assert relation.statement is not None
        statement, given = finished(relation.statement), relation.given + conditions.given
        if mode.assuming:
            if (
                endless := next(
                    (v for v in conditions.for_all if not v.type.within and v in statement.variables), None
                )
            ) is not None:
                raise Qualitative(
                    f"an assumption for every {endless} cannot be checked on one instance",
                    hint="state it for the value that is used",
                )
            statement = (
                Implies(algebra.conjunction(conditions.given), statement) if conditions.given else statement
            )
            statement = algebra.conjunction([*relation.given, statement])
            statement, given = (
                replace(self.scope, fixed=self.scope.fixed - set(conditions.for_all)).for_all(statement)
                if conditions.for_all
                else statement,
                (),
            )
        _one_meaning_each(statement, *given)
        alternatives = tuple(map(finished, relation.alternatives))
        return replace(
            relation,
            statement=statement,
            alternatives=alternatives,
            given=given,
            for_all=conditions.for_all,
            level=conditions.level,
        )

    def _stated(self, blank: Relation, parts: tuple[Node, ...], build: Callable[[Context], Term]) -> Relation:
        def attempt(ctx: Context) -> tuple[Term, list[Term]]:
            statement = build(ctx)
            # An average is read again once it is known which states stand outside it.
            return (build(ctx) if ctx.attempt.observed else statement), ctx.attempt.implied

        (statement, implied), *others = plausible(self.scope, parts, attempt)
        left, right = statement.args if statement.label in RELATIONS else (None, None)
        alternatives = tuple(dict.fromkeys(other for other, _ in others if other != statement))
        return replace(
            blank,
            form=Form.STATEMENT,
            statement=statement,
            left=left,
            right=right,
            alternatives=alternatives,
            given=tuple(dict.fromkeys(implied)),
        )

    def _compound(self, blank: Relation, tokens: Tokens) -> Relation:
        node = parse(tokens, blank)
        return self._stated(blank, (node,), lambda ctx: ctx.statement(node))

    def _implication(
        self, blank: Relation, pair: tuple[Tokens, Tokens], sign: Token, mode: _Mode
    ) -> Relation:
        left, right = (parse(trimmed(run), sign) for run in pair)

        def build(ctx: Context) -> Term:
            x, y = (ctx.statement(side) for side in (left, right))
            # Arms and rounds are spoken of one at a time, and a table over states as a whole.
            if self.scope.setting != "bandit":
                x, y = self.scope.for_all(x), self.scope.for_all(y)
            return Iff(x, y) if sign.text == "<=>" else Implies(x, y) if sign.text == "=>" else Implies(y, x)

        relation = self._stated(blank, (left, right), build)
        assert relation.statement is not None
        return replace(relation, left=relation.statement.args[0], right=relation.statement.args[1])

    def _chain(
        self, runs: list[list[Token]], signs: list[Token], blanks: list[Relation], mode: _Mode
    ) -> list[Relation]:
        sides: list[Node | Unreadable] = []
        for place, run in enumerate(runs):
            try:
                with guarded(sign := signs[min(place, len(signs) - 1)]):
                    sides.append(parse(trimmed(run), sign))
            except Unreadable as problem:
                order = next((x for x, y in pairwise(run) if x.text in ORDERS and y.sort is Sort.GROUP), None)
                sides.append(problem if order is None else hidden_constant(order))
        found = []
        for place, (blank, (left, right)) in enumerate(zip(blanks, pairwise(sides), strict=True)):
            problem_here = next((side for side in (left, right) if isinstance(side, Unreadable)), None)
            if problem_here is not None:
                found.append(failure(problem_here, blank))
            else:
                found.append(self._tried(blank, self._link, left, right, mode, place == 0))
        return found

    def _link(self, blank: Relation, left: Node, right: Node, mode: _Mode, is_first: bool) -> Relation:
        sign, decimals = blank.sign, _decimals(right)
        if sign == "=:" or (sign == ":=" and not is_first and declarations.is_name(right)):
            return self._definition(blank, right, left)
        if sign == ":=" or (is_first and sign in ("=", "gets") and self._defines(left, right, mode)):
            return self._definition(blank, left, right)
        if (
            sign == "in"
            and is_first
            and letter_of(nodes.factors(right)[0]).startswith(r"\arg")
            and self._defines(left, right, mode)
        ):
            return self._definition(blank, left, right)
        if sign == "=" and nodes.DOTS in nodes.items(right):
            sign, right = "in", nodes.Bracket("{", "{", right, start=right.start, end=right.end)
        if sign == "to" and isinstance(left, nodes.Given) and left.mark == ":":
            return self._declared(blank, declarations.mapping(left.left, left.right, right, self.scope))
        if sign == "in" and mode.assuming and not letter_of(nodes.factors(right)[0]).startswith(r"\arg"):
            return self._declared(blank, declarations.members(left, right, self.scope))
        names: tuple[str, ...] = ()
        if nodes.DOTS in nodes.items(left):
            done = (
                declarations.members(left, Letter(r"\mathbb{R}"), self.scope)
                if mode.assuming
                else Declared(self.scope)
            )
            self.scope, names = done.scope, done.names
            left = nodes.Scripted(
                nodes.scripts(nodes.items(left)[0])[0], Letter("i"), start=left.start, end=left.end
            )
        if mode.assuming and sign in algebra.COMPARISONS:
            done = declarations.bounded((left, right), self.scope)
            self.scope, names = done.scope, names + done.names
        if sign == "approx":
            if is_first and self._defines(left, right, _Mode(False, False)):
                raise Qualitative("this gives a rough size, and no value that could be checked")
            x, y = plausible(
                self.scope, (left, right), lambda ctx: algebra.matched(ctx.term(left), ctx.term(right))
            )[0]
            return replace(blank, form=Form.APPROXIMATION, left=x, right=y, decimals=decimals)
        relation = self._stated(blank, (left, right), lambda ctx: link(ctx, left, sign, right))
        return replace(
            relation, form=Form.DECLARATION if names else Form.STATEMENT, names=names, decimals=decimals
        )

    def _declared(self, blank: Relation, done: Declared) -> Relation:
        self.scope = done.scope
        return outcome(done, blank)

    def _defines(self, left: Node, right: Node, mode: _Mode) -> bool:
        """Whether an = gives its left side a meaning."""
        head = definitions.head_of(left, right, self.scope)
        if head is None or nodes.DOTS in nodes.items(right):
            return False
        if definitions.is_recursive(head, right, self.scope):
            return is_new(left, self.scope) or head.base.text == r"\pi" or head.base.text in self.scope.names
        name = nodes.factors(left)[0]
        if name in right.walk():
            return False
        if is_new(left, self.scope) or (" " in head.name and mode.defining):
            return True
        old = meaning_of(name, self.scope)
        if isinstance(old, Variable) and old.type.within in PAIRS and not self.scope.is_own(name):
            # "a = π(s)" and "s = x + y" cannot be meant for every action or state.
            return not isinstance(meaning_of(right, self.scope), Variable | Number)
        if old is None:
            return mode.defining
        if isinstance(old, Variable) and self.scope.is_policy(old) and old not in self.scope.settled:
            return (
                mode.assuming
                or letter_of(nodes.factors(right)[0]).startswith((r"\arg", r"\mathrm{greedy}"))
                or isinstance(right, nodes.Built)
            )
        new = meaning_of(right, self.scope)
        is_closed = new is not None and not new.variables
        if name == Letter("e") and not old.variables and not is_closed:
            return True
        is_free = isinstance(old, Variable) and (
            self.scope.is_own(name) or (is_closed and not old.type.within)
        )
        return mode.defining and not is_free and not (is_closed and not isinstance(name, Letter))

    def _definition(self, blank: Relation, left: Node, right: Node) -> Relation:
        head = definitions.head_of(left, right, self.scope)
        if head is None:
            raise Unreadable("only a name or a function can be defined", left, "write = for an equation")
        done = definitions.defined(left, head, right, lambda ctx: ctx.value(right), self.scope)
        self.scope = done.scope
        known = done.scope.names.get(head.name)
        value = known.readings[0] if isinstance(known, Known) and not head.parameters else None
        return replace(
            outcome(done, blank, Form.DEFINITION),
            right=value if isinstance(value, Term) else None,
            decimals=_decimals(right),
        )


def _decimals(node: Node) -> int | None:
    number = node.terms[0] if isinstance(node, nodes.Terms) and len(node.terms) == 1 else node
    return number.places if isinstance(number, nodes.Numeral) else None


def _one_meaning_each(*terms: Term) -> None:
    seen: dict[str, Variable] = {}
    for variable in (each for term in terms for each in term.variables):
        if seen.setdefault(variable.name, variable) != variable:
            raise Unreadable(
                f"{variable} is used both as {seen[variable.name].type} and as {variable.type}",
                hint="give one of them another letter",
            )
