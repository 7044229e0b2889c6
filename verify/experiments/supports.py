"""An assumption on the range of some draws, as a condition on the values that their law lists."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from theorems.language import Term, Variable
from theorems.language.binders import ALWAYS, Fold, Reduce
from theorems.language.operators import RELATIONS, Op
from theorems.language.symbols import Call
from theorems.vocabulary.probability import is_bernoulli

_ENTRYWISE = (*RELATIONS, Op.ADD, Op.SUBTRACT, Op.NEGATE, Op.MULTIPLY, Op.ABS)


@dataclass(frozen=True)
class Supports:
    """Its fields are an experiment's `support` and `identical`."""

    tables: Mapping[Variable, Variable]
    identical: Collection[Variable]

    def condition(self, term: Term, every: tuple[Term, ...] = ()) -> Term:
        """`every` holds the indices for all of which the term is assumed."""
        if term.label is Op.AND:
            return term.func(*(self.condition(each, every) for each in term.args))
        if isinstance(term, Reduce) and term.label is Fold.ALL and term.type.random and term.where == ALWAYS:
            body = self.condition(term.body, (*every, *term.bound))
            return term.func(*term.args[:-1], body) if term.bound[0] in body.variables else body
        is_a_range = term.label is is_bernoulli or term.label in RELATIONS
        listed = self._listed(term, every) if is_a_range else None
        return term if listed is None else listed

    def _listed(self, term: Term, every: tuple[Term, ...]) -> Term | None:
        """The term with the list of values in place of its one draw, if it has just one."""
        varying = [arg for arg in term.args if arg.type.random or arg.type.axes]
        if len(varying) != 1 or not (term.label in _ENTRYWISE or term.label is is_bernoulli):
            return self._values_of(term, every)
        inner = self._listed(varying[0], every)
        if inner is None:
            return None
        args = (inner if arg is varying[0] else arg for arg in term.args)
        return Call.build(term.label, *args) if isinstance(term, Call) else term.func(*args)

    def _values_of(self, draw: Term, every: tuple[Term, ...]) -> Term | None:
        indices: list[Term] = []
        while draw.label is Op.ENTRY:
            draw, indices = draw.args[0], [draw.args[1], *indices]
        if not isinstance(draw, Variable) or draw not in self.tables:
            return None
        values: Term = self.tables[draw]
        for axis, position in zip(draw.type.axes, indices, strict=False):
            if position.type.random:
                return None
            if values.type.axes[0] == axis:
                values = values[position]
            elif position not in every and draw not in self.identical:
                return None
        return values
