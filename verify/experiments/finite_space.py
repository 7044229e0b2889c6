"""Random variables and events that no setting describes: any at all, on a finite probability space."""

from collections.abc import Mapping

import numpy as np

from theorems.claim import Claim
from theorems.language import REAL, Finite, IndexSet, Kind, Term, Type, Variable
from theorems.language.binders import ends
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers, Untestable
from verify.experiments.base import Experiment, a_chance, distribution, listed

Cases = IndexSet("outcomes", "outcomes")
chances = Variable("chances", REAL.over(Cases))


def on_any_space(claim: Claim) -> Experiment:
    random = [variable for variable in claim.variables if variable.type.random]
    if random and claim.setting.name in ("samples", "generative", "bandit"):
        raise Untestable(f"the setting '{claim.setting.name}' does not say how {random[0]} is drawn")
    return FiniteSpace(random) if random else Experiment()


class FiniteSpace(Experiment):
    """Each variable is a table with a row for each outcome. An event's holds 1 where it happens."""

    name = "finite-space"
    words = "finite probability spaces"

    def __init__(self, variables: list[Variable]) -> None:
        self.support = {variable: _table_of(variable) for variable in variables}
        self.supplies = variables
        events = [table for variable, table in self.support.items() if variable.type.kind is Kind.TRUTH]
        self.conditions = (*distribution(chances), *(bound for table in events for bound in a_chance(table)))
        for table in self.support.values():
            # Only what a condition mentions becomes a parameter.
            self.conditions += (Finite(table),)
            if table.type.within:
                first, last = ends(table.type.within)
                self.conditions += (table >= first, table <= last)

    def outcome_count(self, sizes: Sizes) -> int:
        return sizes[Cases.size]

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        return batch.values[chances], np.arange(batch.sizes[Cases.size])[None]

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        tables = {variable: batch.values[table][:, records[0]] for variable, table in self.support.items()}
        return {v: x.astype(float) if v.type.kind is Kind.TRUTH else x for v, x in tables.items()}

    def story(self, batch: Batch) -> list[str]:
        lines = []
        for case, chance in enumerate(batch.values[chances][0]):
            values = (f"{v} = {listed(batch.values[table][0, case])}" for v, table in self.support.items())
            lines.append(f"With chance {chance}: {', '.join(values)}.")
        return lines


def _table_of(variable: Variable) -> Variable:
    kind = Kind.REAL if variable.type.kind is Kind.REAL else Kind.INTEGER
    return Variable(variable.name, Type(kind, (Cases, *variable.type.axes), within=variable.type.within))
