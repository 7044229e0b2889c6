"""A sum over draws needs only how often each value came up: Σ_i g(X_i) = Σ_j count_j g(value_j)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from theorems.language import IndexSet, Number, Term, Variable
from theorems.language.binders import ALWAYS, Fold, Reduce, ends
from theorems.language.operators import AVERAGES
from theorems.language.symbols import Call
from theorems.vocabulary.common import indices_of
from verify.experiments.base import unfolded


@dataclass(frozen=True)
class Tally:
    """Restates the folds over draws 1 to `last` that do not depend on the draws' order.

    Attributes:
        counts: How many of those draws fell in each cell.
        stand_ins: From a cell's indices to what each sequence of draws holds there.
    """

    order: IndexSet
    last: Term
    counts: Term
    stand_ins: Mapping[Variable, Callable[..., Term]]
    _known: dict[Term, Term | None] = field(default_factory=dict)

    def restate(self, term: Term) -> Term:
        if not isinstance(term, Reduce | Call):
            return term
        if term not in self._known:
            self._known[term] = self._by_cells(term) if isinstance(term, Reduce) else self._without_twin(term)
        restated = self._known[term]
        return term if restated is None else restated

    def _without_twin(self, call: Call) -> Term | None:
        """A twin would ask for the draws themselves."""
        takes_draws = any(arg.type.random and self.order in arg.type.axes for arg in call.args)
        return call.unfolded if takes_draws and call.label.twin and call.domain is None else None

    def _by_cells(self, fold: Reduce) -> Term | None:
        (position,) = fold.bound
        if fold.outside != (Number(1), self.last) or position.type.within not in (None, self.order):
            return None
        # Within an average, X_i is not this outcome's draw.
        inside = [part for term in fold.inside for part in unfolded(term)]
        if any(part.label in AVERAGES and position in part.variables for part in inside):
            return None
        cell = [_unused(each, fold) for each in indices_of(*self.counts.type.axes)]
        replacements = {draws[position]: stand_in(*cell) for draws, stand_in in self.stand_ins.items()}
        where, body = (term.substitute(replacements) for term in fold.inside)
        if (where, body) == fold.inside or position in (*where.variables, *body.variables):
            return None
        count = self.counts[tuple(cell)]
        if fold.label is Fold.SUM:
            body = count * body
        elif fold.label is Fold.PRODUCT:
            body = body**count
        where = count > 0 if where == ALWAYS else (count > 0) & where
        for each, axis in zip(cell[::-1], self.counts.type.axes[::-1], strict=True):
            body, where = fold.func(each, *ends(axis), where, body), ALWAYS
        return body


def _unused(name: Variable, term: Term) -> Variable:
    while name.name in {
        variable.name for variable in (*term.variables, *term.args[:1]) if isinstance(variable, Variable)
    }:
        name = name.primed()
    return name
