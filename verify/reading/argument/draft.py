"""An argument as far as it has been read."""

from dataclasses import dataclass, field, replace
from typing import Any

from theorems.language import Term, Variable
from theorems.vocabulary.bandits import gaps
from verify.reading.argument import shapes
from verify.reading.argument.context import Context, Doubt, Premise, Span
from verify.reading.argument.items import Item, Role
from verify.reading.argument.occurrence import Occurrence
from verify.reading.argument.showing import names_in
from verify.reading.formulas import Relation, Scope


@dataclass
class Draft:
    """
    Attributes:
        wanted: The last condition of a run that is still open.
        others_wanted: What else it may be, where its author only said "this is at most δ".
        cases: The hypotheses that "otherwise" would deny.
        bounds: The right sides that chains have ended in, which "this" may point to.
    """

    context: Context
    items: list[Item] = field(default_factory=list)
    wanted: Premise | None = None
    others_wanted: tuple[Term, ...] = ()
    cases: list[Term] = field(default_factory=list)
    bounds: list[Term] = field(default_factory=list)

    @property
    def scope(self) -> Scope:
        return self.context.scope

    @scope.setter
    def scope(self, scope: Scope) -> None:
        self.context = replace(self.context, scope=scope)

    def add(self, where: Occurrence, relation: Relation, role: Role, note: str = "", **more: Any) -> None:
        item = where.item(relation, role, note)
        self.items.append(replace(item, names=names_in(self.scope, item.source), **more))

    def doubt(self, reason: str, about: frozenset[Variable] = frozenset(), span: Span = Span.CLAIM) -> None:
        self.context = self.context.doubting(Doubt(reason, about, span))

    def assume(
        self, term: Term, place: str, span: Span, *, shared: bool = False, declares: bool = False
    ) -> None:
        """With `shared`, a free index is one value, and otherwise it stands for all of them."""
        closed = self.scope.for_all(term)
        premise = Premise(closed, place, span, declares=declares)
        if _picks_an_index(term):
            premise = replace(premise, term=term)
            if span is Span.CLAIM:
                indices = {v for v in term.variables if v.type.within and not (v.type.axes or v.type.random)}
                self.scope = replace(self.scope, fixed=self.scope.fixed | indices)
        elif shared and closed != term:
            premise = replace(premise, term=term, other=closed)
        self.context = self.context.assuming(premise)


def _picks_an_index(term: Term) -> bool:
    """h < H and Δ_a > 0 cannot hold for every h or a, so they single one out."""
    return any(
        (isinstance(side, Variable) and side.type.within)
        or (each.label in shapes.STRICT and shapes.table_of(side).label is gaps)
        for each in shapes.relations_in(term)
        for side in each.args
    )
