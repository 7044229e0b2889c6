"""Finite laws for a claim's rewards or samples, tied to the means that it speaks of."""

from dataclasses import dataclass, replace
from functools import reduce

from theorems.claim import Claim
from theorems.language import REAL, Equal, If, IndexSet, Indicator, Number, Sum, Table, Term, Variable, size
from theorems.language.operators import RELATIONS, Op
from theorems.vocabulary.common import indices_of
from theorems.vocabulary.probability import Atoms, atom, is_bernoulli, law_variables
from theorems.vocabulary.samples import sigma2
from verify.experiments.base import distribution, own_conditions

FEW_ATOMS = (2, 2, 2, 2, 3, 3, 4)
first_values = Variable("first_values", REAL.over(Atoms))
first_chances = Variable("first_chances", REAL.over(Atoms))


@dataclass(frozen=True)
class Laws:
    """A law for each element of the mean's axes, in the parameters `values` and `chances`.

    Attributes:
        support: The parameter that an assumption on the draws restricts.
        atoms: How many values to try.
    """

    values: Variable
    chances: Variable
    support: Variable
    conditions: tuple[Term, ...]
    atoms: tuple[int, ...]


@dataclass(frozen=True)
class Draws:
    """What a claim calls its draws and their mean. Each method gives one family of laws for them."""

    claim: Claim
    draws: Variable
    mean: Variable
    are_bernoulli: bool = False

    @property
    def axes(self) -> tuple[IndexSet, ...]:
        return self.mean.type.axes

    def free(self) -> Laws:
        """Any laws. If the claim pins the mean down, weight moves to an end value so as to match it."""
        values, chances = law_variables(*self.axes)
        equations = (x for each in own_conditions(self.claim) for x in each.walk() if x.label is Op.EQ)
        if not (self.axes or self._is_zero_or_one) and any(sigma2 in x.args for x in equations):
            return self._of_given_variance()
        if not any(map(self._pins_the_mean, own_conditions(self.claim))):
            return self._laws(values, *distribution(chances))
        at, base = indices_of(*self.axes), Variable("base_chances", chances.type)
        cell, mean = (*at, atom), self.mean[at]
        own = Sum(atom, base[cell] * values[cell])
        end = If(mean < own, 0, size(Atoms) - 1)
        kept = If(Equal(mean, own), 1, (values[(*at, end)] - mean) / (values[(*at, end)] - own))
        moved = Table(cell, kept * base[cell] + (1 - kept) * Indicator(Equal(atom, end)))
        conditions = (*distribution(base), Equal(chances, moved), chances >= 0, *self._range_of_the_mean())
        fixed = self._fixed(values)
        return Laws(
            values, chances, values, (*fixed, *conditions, *self._variance()), (2,) if fixed else FEW_ATOMS
        )

    def _of_given_variance(self) -> Laws:
        """Two values, whose distances from the mean multiply to σ²."""
        (values, chances), below = law_variables(), Variable("below_mean")
        is_high = Equal(atom, 1)
        conditions = (
            Equal(values, Table(atom, self.mean + If(is_high, sigma2 / below, -below))),
            Equal(chances, Table(atom, If(is_high, below**2, sigma2) / (below**2 + sigma2))),
            *(Equal(size(Atoms), 2), below > 0, sigma2 >= 0, *self._range_of_the_mean()),
        )
        return Laws(values, chances, values, conditions, (2,))

    def sure(self) -> Laws:
        """Each law has one value."""
        values, chances = law_variables(*self.axes)
        return replace(self._laws(values, Equal(chances, 1), Equal(size(Atoms), 1)), atoms=(1,))

    def given(self, chances: Term, *conditions: Term) -> Laws:
        """With chances that follow from other parameters."""
        values, own = law_variables(*self.axes)
        return self._laws(values, *conditions, Equal(own, chances))

    def alike(self) -> Laws:
        """The same law everywhere."""
        values, chances = law_variables(*self.axes)
        cell = (*indices_of(*self.axes), atom)
        return self._laws(
            first_values,
            *distribution(first_chances),
            Equal(values, Table(cell, first_values[atom])),
            Equal(chances, Table(cell, first_chances[atom])),
        )

    def lone(self) -> Laws:
        """Only the first law is random. Each other always gives its first value."""
        at = indices_of(*self.axes)
        chance = If(is_first(at), first_chances[atom], Indicator(Equal(atom, 0)))
        return self.given(Table((*at, atom), chance), *distribution(first_chances))

    def _laws(self, support: Variable, *conditions: Term) -> Laws:
        (values, chances), at = law_variables(*self.axes), indices_of(*self.axes)
        mean = Sum(atom, chances[(*at, atom)] * values[(*at, atom)])
        tied = (Equal(self.mean, Table(at, mean) if at else mean), *self._variance())
        fixed = self._fixed(support)
        return Laws(values, chances, support, (*fixed, *conditions, *tied), (2,) if fixed else FEW_ATOMS)

    def _variance(self) -> tuple[Term, ...]:
        if sigma2 not in self.claim.variables or self.axes:
            return ()
        values, chances = law_variables()
        return (Equal(sigma2, Sum(atom, chances[atom] * (values[atom] - self.mean) ** 2)),)

    @property
    def _is_zero_or_one(self) -> bool:
        return self.are_bernoulli or is_bernoulli(self.draws) in own_conditions(self.claim)

    def _fixed(self, values: Variable) -> tuple[Term, ...]:
        at = indices_of(*values.type.axes)
        return (Equal(values, Table(at, at[-1])),) if self._is_zero_or_one else ()

    def _range_of_the_mean(self) -> list[Term]:
        return [
            each.func(self.mean, each.args[1])
            for each in self.claim.conditions
            if each.label in RELATIONS and each.args[0] == self.draws and isinstance(each.args[1], Number)
        ]

    def _pins_the_mean(self, condition: Term) -> bool:
        """Whether random laws would seldom meet it, as with μ = 0.3 or μ ≤ 0.001."""
        relations = (part for part in condition.walk() if part.label in RELATIONS)
        return any(
            self.mean in part.variables if part.label is Op.EQ else self.mean in part.args
            for part in relations
        )


def is_first(at: tuple[Variable, ...]) -> Term:
    return reduce(Term.__and__, (Equal(each, each.type.within.first) for each in at if each.type.within))
