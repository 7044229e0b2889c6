"""What every experiment provides, and the finite laws from which they are built."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from theorems.claim import Claim
from theorems.language import REAL, IndexSet, Term, Variable
from theorems.language.operators import RELATIONS
from theorems.language.symbols import Call
from theorems.vocabulary.norms import rows_sum_to_one
from verify.evaluation.batch import Batch, Outcomes, Sizes
from verify.evaluation.numbers import Array, Numbers

Atoms = IndexSet("values", "atoms")
FEW_ATOMS = (2, 2, 2, 2, 3, 3, 4)

repeat_chance = Variable("repeat_chance")
coupling = Variable("coupling")


@dataclass(frozen=True)
class Landmark:
    """A few textbook instances, at sizes too dear for a random search. What it leaves out is drawn."""

    sizes: Sizes
    count: int
    values: Mapping[Variable, Array]


class Experiment:
    """This one has no randomness. A subclass adds parameters, and turns them into weighted outcomes.

    An outcome is first a record of integers (counts, or a path), and `read` gives it its meaning.

    Attributes:
        name: Identifies it in a stored instance.
        words: What kind of instance it gives, for a report.
        conditions: Declare its parameters, and tie them to the claim's variables.
        support: For a random variable, the parameter that lists the values it can take.
        supplies: The random terms whose values it gives.
        relaxes: The structural assumptions that it may break.
        ladders: The values to try for its own sizes.
    """

    name = ""
    words = ""
    conditions: tuple[Term, ...] = ()
    support: Mapping[Variable, Variable] = {}
    supplies: Collection[Term] = ()
    relaxes: Collection[str] = ()
    ladders: Mapping[str, tuple[int, ...]] = {}
    can_draw = False

    def restate(self, term: Term) -> Term:
        """An equal term that can be computed from what a record keeps, or else `term` itself."""
        return term

    def on_support(self, condition: Term) -> Term:
        """`X <= 1` holds almost surely if it holds for every value that X can take."""
        if condition.label in RELATIONS:
            for side, other in (condition.args, condition.args[::-1]):
                if side in self.support and not (other.type.axes or other.type.random):
                    listed = next(table for name, table in self.support.items() if name == side)
                    return condition.func(*(listed if arg == side else arg for arg in condition.args))
        return condition

    def landmarks(self) -> list[Landmark]:
        return []

    def derived_sizes(self, sizes: Sizes) -> Sizes:
        return {}

    def outcome_count(self, sizes: Sizes) -> int:
        return 1

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        """Roughly how many numbers one instance takes to enumerate, or one run to draw."""
        return 0

    def respond(self, batch: Batch) -> Batch:
        """Add what an adversary would choose, having seen the rest of a float instance."""
        return batch

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        """Every outcome's weight and record."""
        raise NotImplementedError

    def draw(self, batch: Batch, runs: int, rng: np.random.Generator) -> Array:
        """The records of independent runs on each float instance."""
        raise NotImplementedError

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        raise NotImplementedError

    def extremes(self, batch: Batch) -> Mapping[Term, tuple[Any, Any]]:
        """Bounds on every entry of each supplied term, for one exact instance that can be drawn from."""
        raise NotImplementedError

    def outcomes(self, batch: Batch, numbers: Numbers) -> Outcomes | None:
        if not self.supplies:
            return None
        weights, records = self.enumerate(batch, numbers)
        possible = (weights > 0).any(axis=0)
        return self.observed(weights[:, possible], records[:, possible], batch, numbers)

    def observed(self, weights: Array, records: Array, batch: Batch, numbers: Numbers) -> Outcomes:
        return Outcomes(weights, self.read(records, batch, numbers), self.restate)

    def written(self, batch: Batch) -> dict[str, Any]:
        """JSON for those parameters of one exact instance that a plain array would leave obscure."""
        return {}

    def parsed(self, stored: Mapping[str, Any], sizes: Sizes) -> dict[Variable, Any]:
        """The inverse of `written`."""
        return {}

    def story(self, batch: Batch) -> list[str]:
        """Its parameters in one exact instance, in words."""
        return []


def distribution(chances: Variable) -> tuple[Term, ...]:
    return chances >= 0, rows_sum_to_one(chances)


def a_chance(variable: Variable) -> tuple[Term, ...]:
    return variable >= 0, variable <= 1


def law_variables(*axes: IndexSet) -> tuple[Variable, Variable]:
    """A finite law for each element of `axes`: its values, and their chances."""
    return Variable("values", REAL.over(*axes, Atoms)), Variable("chances", REAL.over(*axes, Atoms))


def law_in_words(values: Array, chances: Array) -> str:
    merged: dict[Any, Any] = {}
    for value, chance in zip(values, chances, strict=True):
        if chance > 0:
            merged[value] = merged.get(value, 0) + chance
    if len(merged) == 1:
        return f"always {next(iter(merged))}"
    return " or ".join(f"{value} (chance {chance})" for value, chance in sorted(merged.items()))


def sometimes(batch: Batch, variable: Variable, what: str) -> list[str]:
    """A sentence on what happens with the chance `variable`, unless that is 0."""
    chance = batch.values[variable][0]
    if chance == 1:
        return [f"{what[0].upper()}{what[1:]}."]
    return [f"With chance {chance}, {what}."] if chance > 0 else []


def combinations(choices: int, places: int) -> Array:
    """Every way to fill `places` with 0 .. choices - 1, a row each, the last place changing fastest."""
    return np.array(list(product(range(choices), repeat=places)), dtype=int)


def joint_law(marginals: Array, coupled: Array | None) -> Array:
    """From laws (batch, G, L) to a joint law (batch, L^G), in the order of `combinations`.

    The G draws are independent, except that with chance `coupled` all come from one uniform number.
    """
    _, count, length = marginals.shape
    picks = (slice(None), np.arange(count), combinations(length, count))
    independent: Array = marginals[picks].prod(axis=-1)
    if coupled is None:
        return independent
    upper = marginals.cumsum(axis=-1)
    overlap = upper[picks].min(axis=-1) - (upper - marginals)[picks].max(axis=-1)
    together = np.where(overlap > 0, overlap, 0 * overlap)
    return np.asarray((1 - coupled[:, None]) * independent + coupled[:, None] * together)


def unfolded(
    term: Term, stop_at: Collection[Term] = (), restate: Callable[[Term], Term] | None = None
) -> Iterator[Term]:
    """Every subterm, with each symbol replaced by its definition, but nothing inside `stop_at`."""
    term = restate(term) if restate else term
    yield term
    if term not in stop_at:
        for below in (term.unfolded,) if isinstance(term, Call) else term.args:
            yield from unfolded(below, stop_at, restate)


def needs_paths(claim: Claim, path: Collection[Term], summaries: Collection[Term]) -> bool:
    """Whether the claim looks at single draws, and not only at their counts and sums."""
    own = [condition for each in claim.assumptions for condition in each.conditions]
    return any(part in path for term in (claim.conclusion, *own) for part in unfolded(term, summaries))
