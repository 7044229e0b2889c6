"""Entries of tables: x_s, Q(s, a), P(s' | s, a), P(· | s, a), r_a(s), Q(s, π)."""

from collections.abc import Sequence

from theorems.language import Equal, IndexSet, Kind, Number, Sum, Table, Term, Variable, index, size
from theorems.language.operators import Op
from theorems.vocabulary.common import Actions, Stages, States
from theorems.vocabulary.elementary import ordinal, position
from theorems.vocabulary.optimal import greedy
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning.context import Context, placed
from verify.reading.formulas.meaning.respelling import as_a_step
from verify.reading.formulas.meaning.values import PAIRS, entry, fresh_indices
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import SLOT, Bracket, Given, Letter, Node, plain_name


def arguments(body: Node) -> tuple[Node, ...]:
    """What a bracket lists. In P(s' | s, a), what is given comes first."""
    if isinstance(body, Given) and body.mark == "|":
        return (*_flat(body.right), *_flat(body.left))
    return _flat(body)


def _flat(node: Node) -> tuple[Node, ...]:
    if isinstance(node, nodes.Chain) and node.signs == ("to",):
        return node.sides
    if isinstance(node, Bracket) and node.opener == "(" and isinstance(node.body, nodes.Listed):
        node = node.body
    return nodes.items(node)


def subscripts(below: Sequence[Node], rank: int) -> tuple[Node, ...]:
    """The indices in a subscript, where `sa` is two of them."""
    listed = [each for node in below for each in _flat(node)]
    parts = [part for node in listed for part in nodes.factors(node)]
    return tuple(parts if len(parts) <= rank and all(isinstance(part, Letter) for part in parts) else listed)


def tabulated(indices: Sequence[Variable], body: Term) -> Term:
    """The table of `body`, which is just x if the body is x's own entry."""
    for each in reversed(indices):
        is_own = body.label is Op.ENTRY and body.args[1] == each and each not in body.args[0].variables
        body = body.args[0] if is_own else Table(each, body)
    return body


def index_term(ctx: Context, node: Node, axis: IndexSet | None) -> Term:
    """An unknown letter in an index's place is a free index."""
    name = nodes.written(node)
    try:
        return ctx.term(as_a_step(ctx, node))
    except Unreadable as problem:
        is_plain = (
            isinstance(node, Letter) and not node.accent and len(node.text) == 1 and node.text.islower()
        )
        if problem.unknown != name or not is_plain or axis is None:
            raise
    return ctx.attempt.invented.setdefault(name, index(plain_name(node), axis, name))


def is_argument(ctx: Context, table: Term, bracket: Bracket) -> bool:
    """Whether the bracket after a table picks an entry. Otherwise it is a factor."""
    if bracket.opener not in ("(", "[") or not table.type.axes:
        return False
    if len(arguments(bracket.body)) > 1 or bracket.body == SLOT:
        return True
    if (
        not isinstance(bracket.body, Letter | nodes.Scripted | nodes.Numeral)
        and table.type.axes[0].first == 0
    ):
        # Only A_t, π(s) and their like are formulas that give a state or an action.
        return (
            nodes.letter_of(nodes.factors(bracket.body)[0]) in (r"\pi", r"\arg", r"\argmax")
            and table.type.rank == 1
        )
    given = index_term(ctx, bracket.body, table.type.axes[0])
    if given.type.axes:
        return table.type.rank == 1 and given.type.axes == table.type.axes and ctx.scope.is_law(given)
    return given.type.kind is Kind.INTEGER


def picked(ctx: Context, table: Term, given: Sequence[Node], in_brackets: bool = True) -> Term:
    """Each index goes to the first free axis that it fits. The axes that get none remain."""
    axes = table.type.axes
    chosen: dict[int, Term | None] = {}
    for node in given:
        free = [place for place in range(len(axes)) if place not in chosen]
        if not free:
            raise Unreadable(
                f"{table} is {table.type}, so it takes {_count(len(axes))}, not {len(given)}", node
            )
        if node == SLOT:
            chosen[free[0]] = None
            continue
        term = index_term(ctx, node, axes[free[0]])
        fits = term.type.within or (term.type.axes[-1] if term.type.axes else axes[free[0]])
        place = next(
            (
                place
                for place in free
                if axes[place] == fits or (term.type.within and fits.first and axes[place].first)
            ),
            None,
        )
        if place is None or term.type.kind is Kind.TRUTH:
            raise Unreadable(f"{table} is {table.type}, and cannot be indexed by {term.type} here", node)
        chosen[place] = placed(node, lambda: _numbered(ctx, term, axes[place], chosen, axes))  # noqa: B023
    left = [place for place in range(len(axes)) if place not in chosen]
    if in_brackets and left and (left != [len(axes) - 1] or not _has_rows(ctx, table)):
        missing = " and ".join(f"one of the {axes[place].name}" for place in left)
        hint = (
            "give the stage as a subscript"
            if axes[left[0]] == Stages
            else r"for a whole row, write \cdot in its place"
        )
        raise Unreadable(f"{table} is {table.type}, so it also needs {missing}", hint=hint)
    return selected(table, chosen)


def _count(number: int) -> str:
    return "one index" if number == 1 else f"{number} indices"


def _has_rows(ctx: Context, table: Term) -> bool:
    return table.type.axes != PAIRS or ctx.scope.is_policy(table)


def _numbered(
    ctx: Context, term: Term, axis: IndexSet, chosen: dict[int, Term | None], axes: tuple[IndexSet, ...]
) -> Term:
    """An index as the engine numbers it, or a law to average over."""
    if term.type.axes:
        if term.type.axes == PAIRS:
            state = next(
                (at for place, at in chosen.items() if axes[place] == States and at is not None), None
            )
            if state is None or state.type.axes:
                raise Unreadable("a policy stands for an action only after a state", hint=r"write Q(s, \pi)")
            return entry(term, state)
        if term.type.rank > 1:
            raise Unreadable(f"{term.type} is not an index")
        if axis == Actions:
            ctx.attempt.implied += determinism(ctx, term)
        return term
    if term.type.kind is not Kind.INTEGER:
        raise Unreadable(
            f"an index is an integer, and {term} may not be one", hint=r"declare it, as in m \in \mathbb N"
        )
    if term.type.within or axis.first == 1:
        return term if term.type.within in (None, axis) else term + 0
    if term.label is ordinal:
        return term.args[0]
    is_bound = all(
        each.label.latex in ctx.bound or each.name == axis.size or "#" in each.name for each in term.variables
    )
    if not is_bound or term == Number(0) or (ctx.in_average and term == size(axis)):
        raise Unreadable(
            f"{term} is not one of the {axis.name}",
            hint=f"the {axis.name} are numbered from 1 to {axis.size}",
        )
    return position(term)


def determinism(ctx: Context, row: Term) -> list[Term]:
    """What makes the policy of this row, or this policy itself, deterministic."""
    policy = row
    while policy.label is Op.ENTRY:
        policy = policy.args[0]
    if (
        not isinstance(policy, Variable)
        or policy in ctx.scope.deterministic
        or not ctx.scope.is_policy(policy)
    ):
        return []
    return [is_deterministic(policy)]


def is_deterministic(policy: Variable) -> Term:
    """The deterministic policies are those that are greedy for something, and a search can build those."""
    scores = Variable(f"{policy.name}_scores", policy.type, rf"Q_{{{policy.label.latex}}}")
    return Equal(policy, greedy_for(scores))


def greedy_for(Q: Term) -> Term:
    if Q.type.axes == PAIRS:
        return greedy(Q)
    (h,) = fresh_indices(Q.type.axes[:1], Q)
    return Table(h, greedy(entry(Q, h)))


def selected(table: Term, chosen: dict[int, Term | None]) -> Term:
    given = {place: term for place, term in chosen.items() if term is not None}
    last = max(given, default=-1)
    spare = fresh_indices(table.type.axes[: last + 1], table, *given.values())
    at = [
        spare[place] if place not in given or given[place].type.axes else given[place]
        for place in range(last + 1)
    ]
    result = table
    for each in at:
        result = entry(result, each)
    for place, law in given.items():
        if law.type.axes:
            result = Sum(spare[place], entry(law, spare[place]) * result)
    return tabulated([spare[place] for place in range(last + 1) if place not in given], result)
