"""A claim as the LaTeX that a handout shows. What is marked is read back from that very text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from theorems.claim import Assumption, Claim
from theorems.language import ForAll, IllTyped, Kind, Number, Term, Variable, latex
from theorems.language.binders import ALWAYS, Fold, Reduce
from theorems.language.operators import Op
from theorems.settings.bandit import algorithm
from verify.course.errors import Unread
from verify.reading.formulas import Form, Relation, Scope, Unreadable, expression, read

_NAMED_ALGORITHM = "algorithm-"


@dataclass(frozen=True)
class Statement:
    """`without` names the standing assumptions of the setting that are not made."""

    setting: str
    conclusion: str
    assumptions: tuple[str, ...] = ()
    declarations: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    algorithm: str = ""

    @cached_property
    def scope(self) -> Scope:
        scope = Scope(self.setting)
        for each in self.declarations:
            scope = read(each, scope, assuming=True).scope
        return scope

    @cached_property
    def claim(self) -> Claim:
        """An index that an assumption shares with the conclusion stands for one value. Raises `Unread`."""
        assumed = [term for each in self.assumptions for term in relations_in(each, self.scope)]
        (conclusion,) = relations_in(self.conclusion, self.scope, only_one=True)
        shared = {v for term in assumed for v in term.variables if v in conclusion.variables}
        scope = replace(self.scope, fixed=frozenset(v for v in shared if v.type.within))
        written = [Assumption(str(term), term) for term in map(scope.for_all, assumed)]
        named = algorithm(self.algorithm) if self.algorithm else ()
        setting = scope.setting_for(conclusion, *assumed)
        return Claim("statement", setting, scope.for_all(conclusion), (*written, *named), self.without)

    @cached_property
    def own_scope(self) -> Scope:
        """For an answer, in which the claim's free indices are the same ones."""
        return replace(self.scope, fixed=frozenset(v for v in self.claim.variables if v.type.within))


def relations_in(text: str, scope: Scope, only_one: bool = False) -> list[Term]:
    """What a formula states. Raises `Unread` unless all of it is read, and in one way only."""
    relations = read(text, scope).relations
    for each in relations:
        if each.problem:
            hint = f" ({each.problem.hint})" if each.problem.hint else ""
            raise Unread(f"in “{excerpt(text)}”, {each.problem.cause}{hint}")
    if not relations or (only_one and len(relations) > 1):
        raise Unread(f"“{excerpt(text)}” is not one equation or inequality")
    return [_stated(each, text) for each in relations]


def _stated(relation: Relation, text: str) -> Term:
    if relation.alternatives:
        readings = f"{relation.statement} or {relation.alternatives[0]}"
        raise Unread(f"“{excerpt(text)}” can mean {readings}: add brackets")
    is_plain = not (relation.given or relation.remark) and relation.level is None
    # The reader takes π = greedy(Q) for a declaration, and its statement is that equation.
    is_stated = relation.form in (Form.STATEMENT, Form.DECLARATION)
    if not (is_stated and is_plain) or relation.statement is None:
        raise Unread(f"“{excerpt(text)}” is more than a formula in the statement's own symbols")
    free = tuple(v for v in relation.for_all if v in relation.statement.variables)
    if free and relation.statement.label is Fold.ANY:
        raise Unread(f"“{excerpt(text)}” mixes “for all” with “for some”")
    return ForAll(free, relation.statement) if free else relation.statement


def excerpt(text: str, most: int = 80) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= most else f"{flat[:most]}…"


def conjuncts(term: Term) -> Iterator[Term]:
    if term.label is Op.AND:
        for each in term.args:
            yield from conjuncts(each)
    else:
        yield term


def unquantified(term: Term) -> tuple[tuple[Variable, ...], Term]:
    """The indices that it speaks of for all their values, and what it says of them."""
    if isinstance(term, Reduce) and term.label is Fold.ALL and term.whole_set and term.where == ALWAYS:
        more, body = unquantified(term.body)
        return (*term.bound, *more), body
    return (), term


def own_conditions(claim: Claim) -> list[Term]:
    return [part for each in claim.assumptions for term in each.conditions for part in conjuncts(term)]


def statement_of(claim: Claim) -> Statement | None:
    """None if the claim cannot be written so that it reads back as itself."""
    claim, conditions = replace(claim, conclusion=_tidied(claim.conclusion)), own_conditions(claim)
    in_words = [each.name for each in claim.assumptions if not each.conditions]
    if len(in_words) > 1 or not all(name.startswith(_NAMED_ALGORITHM) for name in in_words):
        return None
    try:
        scope = Scope(claim.setting.name)
        free = dict.fromkeys(v for term in (claim.conclusion, *conditions) for v in term.variables)
        statement = Statement(
            claim.setting.name,
            source(claim.conclusion),
            tuple(map(source, conditions)),
            tuple(_declaration(v) for v in free if _is_new(v, scope)),
            tuple(each.name for each in claim.setting.assumptions if claim.drops(each.name)),
            "".join(in_words).removeprefix(_NAMED_ALGORITHM),
        )
        return statement if _essence(statement.claim, scope) == _essence(claim, scope) else None
    except (ValueError, IllTyped):
        return None


def _tidied(term: Term) -> Term:
    """(-2) n as -(2 n), which is printed with no brackets."""
    if not isinstance(term.label, Op):
        return term
    args = list(map(_tidied, term.args))
    if term.label is Op.MULTIPLY and args[0].label is Op.NEGATE:
        return -(args[0].args[0] * args[1])
    if term.label is Op.MULTIPLY and isinstance(args[0], Number) and args[0].label < 0:
        return -(Number(-args[0].label) * args[1])
    return term.func(*args)


def _essence(claim: Claim, scope: Scope) -> object:
    written = [str(scope.for_all(_tidied(each))) for each in (claim.conclusion, *own_conditions(claim))]
    standing = {str(each) for each in claim.conditions} - set(map(str, own_conditions(claim)))
    structural = {each.name for each in claim.in_force if not each.conditions}
    joined = {str(term) for each in claim.assumptions for term in each.conditions}
    return written, standing - joined, structural


def source(term: Term) -> str:
    """LaTeX that is also pleasant before it is typeset, and that Markdown leaves alone."""
    text = re.sub(r"\s*\\[,;]\s*", " ", latex(term))
    text = re.sub(r"\\text\{(and|or)\}", r"\\text{ \1 }", text)
    return re.sub(r"(?<![\w}^])\{(\\?[A-Za-z]+(?:\{\w\})?)\}(?=\^)", r"\1", text)


def _is_new(variable: Variable, scope: Scope) -> bool:
    if variable.type.within or variable.type.random:
        return False
    try:
        known = expression(variable.label.latex, scope)
    except Unreadable:
        return variable.name not in ("r", "P", "mu", "N")
    return not isinstance(known, Variable) or known.type != variable.type


def _declaration(variable: Variable) -> str:
    numbers = r"\mathbb{Z}" if variable.type.kind is Kind.INTEGER else r"\mathbb{R}"
    sizes = r" \times ".join(axis.size for axis in variable.type.axes)
    return rf"{variable.label.latex} \in {numbers}" + (f"^{{{sizes}}}" if sizes else "")
