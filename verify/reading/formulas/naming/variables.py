"""What a name means already, and making a variable for one that is new."""

from dataclasses import dataclass, replace

from theorems.language import INTEGER, REAL, IndexSet, Term, Type, Variable, size
from theorems.vocabulary.common import A, S, States
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning import sets
from verify.reading.formulas.meaning.entries import arguments, subscripts
from verify.reading.formulas.meaning.expressions import plausible
from verify.reading.formulas.meaning.names import key
from verify.reading.formulas.meaning.values import PAIRS, Known
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import DOTS, Bracket, Letter, Node, letter_of, plain_name

VECTORS = ("U", "V", "W", "u", "v", "w", "f", "g", r"\Phi")


@dataclass(frozen=True)
class Declared:
    """The scope after a declaration, what it assumes, and the names that are new."""

    scope: Scope
    conditions: tuple[Term, ...] = ()
    names: tuple[str, ...] = ()

    def then(self, later: "Declared") -> "Declared":
        return Declared(later.scope, self.conditions + later.conditions, self.names + later.names)


def meaning_of(node: Node, scope: Scope) -> Term | None:
    """What a name means already, if anything."""
    try:
        return plausible(scope, (node,), lambda ctx: ctx.term(node))[0]
    except Unreadable:
        return None


def is_name(node: Node) -> bool:
    """Whether it is a letter, perhaps with a label, and no power."""
    base, _, above = nodes.scripts(node)
    is_label = (
        above is None
        or above == nodes.STAR
        or isinstance(above, Bracket)
        or letter_of(above) in (r"\pi", "+", "-")
    )
    return isinstance(base, Letter) and is_label and base not in (DOTS, nodes.SLOT) and base.text != r"\infty"


def is_new(node: Node, scope: Scope) -> bool:
    """Whether it starts with a name that has no meaning yet."""
    try:
        plausible(scope, (node,), lambda ctx: ctx.term(node))
    except Qualitative:
        return isinstance(node, Letter)
    except Unreadable as problem:
        head = nodes.factors(nodes.unwrapped(nodes.factors(node)[0]))[0]
        return bool(problem.unknown) and problem.start <= head.start
    return False


def usual_type(node: Node, scope: Scope) -> Type:
    """The type that people give this letter when they do not say."""
    letter, lexicon = letter_of(node), scope.lexicon
    if lexicon.policy and letter == r"\pi":
        return lexicon.policy
    if lexicon.policy and letter in (*VECTORS, "Q", "q"):
        return REAL.over(*(PAIRS if letter in "Qq" else (States,)))
    if letter in lexicon.bound and letter != "r" and (scope.setting != "algebra" or letter == "s"):
        return sets.element_of(lexicon.bound[letter])
    return INTEGER if letter in ("i", "j", "k", "m", "n", "t", "M", "N", r"\ell") else REAL


def with_variable(node: Node, type: Type, scope: Scope) -> tuple[Scope, Variable]:
    """A variable whose name no other in the claim has."""
    lexicon = scope.lexicon
    reserved = {each.name for each in (*lexicon.given, S, A)} | ({"pi"} if lexicon.policy else set())
    name = plain_name(node)
    while name in scope.taken or name in reserved:
        name += "_own"
    variable = Variable(name, type, key(*nodes.scripts(node)))
    scope = replace(scope, taken=scope.taken | {name}).naming(
        variable.label.latex, Known((variable,), is_declared=True)
    )
    for axis in type.axes:
        if axis.size not in scope.names and axis.size in "mdNMk":
            scope = scope.naming(axis.size, Known((size(axis),), is_declared=True))
    return scope, variable


def indexed(node: Node, scope: Scope) -> tuple[Node, tuple[IndexSet, ...]]:
    """The name in x_i or f(s, a), and the axes that its indices give it."""
    head, *rest = nodes.factors(node)
    base, below, above = nodes.scripts(head)
    given = [*subscripts(nodes.items(below), 3)]
    if not all(isinstance(each, Letter) and _axis_of(each, scope) for each in given):
        base, given = head, []
    elif above is not None:
        base = nodes.Scripted(base, None, above)
    if len(rest) == 1 and isinstance(rest[0], Bracket):
        given += arguments(rest[0].body)
    elif rest:
        given.append(DOTS)
    axes = [_axis_of(each, scope) for each in given]
    if not is_name(head) or None in axes:
        raise Unreadable(
            "only a name can be declared", node, r"write the name alone, as in f \in \mathbb R^S"
        )
    return base, tuple(axis for axis in axes if axis)


def _axis_of(node: Node, scope: Scope) -> IndexSet | None:
    letter = node.text if isinstance(node, Letter) and not node.accent else ""
    if letter in ("i", "j") and letter not in scope.lexicon.bound:
        return scope.set_called("n")
    return scope.lexicon.bound.get(letter) if letter != "r" else None


def has_indices(node: Node, scope: Scope) -> bool:
    return bool(indexed(node, scope)[1])


def can_be_declared(node: Node, scope: Scope) -> bool:
    try:
        indexed(node, scope)
    except Unreadable:
        return False
    return True
