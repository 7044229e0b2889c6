"""What every experiment provides, and the finite laws from which they are built."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from theorems.claim import Claim
from theorems.language import Term, Variable
from theorems.language.symbols import Call
from theorems.vocabulary.norms import rows_sum_to_one
from verify.evaluation.batch import Batch, Outcomes, Sizes
from verify.evaluation.numbers import Array, Numbers
from verify.experiments.supports import Supports

# The failure probabilities that textbooks use.
USUAL_LEVELS = (0.05, 0.1, 0.25, 0.5)


@dataclass(frozen=True)
class Landmark:
    """Textbook instances, at sizes that a random search would seldom try. What it leaves out is drawn."""

    sizes: Sizes
    count: int
    values: Mapping[Variable, Array] = field(default_factory=dict)


class Experiment:
    """This one has no randomness. A subclass adds parameters, and turns them into weighted outcomes.

    An outcome is first a record of integers (counts, or a path), and `read` gives it its meaning.

    Attributes:
        name: Identifies it in a stored instance.
        words: What kind of instance it gives, for a report.
        conditions: Declare its parameters, and tie them to the claim's variables.
        support: For a random variable, the parameter that lists the values it can take.
        identical: Those whose entries all have the law of that parameter's matching row.
        supplies: The random terms whose values it gives.
        relaxes: The structural assumptions that it may break.
        ladders: The values to try for its own sizes.
    """

    name = ""
    words = ""
    conditions: tuple[Term, ...] = ()
    support: Mapping[Variable, Variable] = {}
    identical: Collection[Variable] = ()
    supplies: Collection[Term] = ()
    relaxes: Collection[str] = ()
    ladders: Mapping[str, tuple[int, ...]] = {}
    can_draw = False

    def restate(self, term: Term) -> Term:
        """An equal term that can be computed from what a record keeps, or else `term` itself."""
        return term

    def on_support(self, condition: Term) -> Term:
        """`X <= 1` holds almost surely if it holds for every value that X can take."""
        return Supports(self.support, self.identical).condition(condition)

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
        """Bounds on every entry of each random variable, for one exact instance that can be drawn from."""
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


def listed(x: Array) -> str:
    return f"({', '.join(map(listed, x))})" if np.ndim(x) else str(x)


def law_in_words(values: Array, chances: Array) -> str:
    merged: dict[Any, Any] = {}
    for value, chance in zip(values, chances, strict=True):
        if chance > 0:
            merged[value] = merged.get(value, 0) + chance
    if len(merged) == 1:
        return f"always {next(iter(merged))}"
    return " or ".join(f"{value} (chance {chance})" for value, chance in sorted(merged.items()))


@lru_cache(maxsize=128)
def combinations(choices: int, places: int) -> Array:
    """Every way to fill `places` with 0 .. choices - 1, a row each, the last place changing fastest."""
    return np.asarray(np.arange(choices**places)[:, None] // choices ** np.arange(places)[::-1] % choices)


def joint_law(marginals: Array, coupled: bool = False) -> Array:
    """From laws (batch, G, L) to a joint law (batch, L^G), in the order of `combinations`.

    The G draws are independent, or if `coupled` they all come from one uniform number.
    """
    rows, count, length = marginals.shape
    if not coupled:
        laws = marginals.swapaxes(0, 1)
        return np.asarray(reduce(lambda x, y: (x[:, :, None] * y[:, None]).reshape(rows, -1), laws))
    picks = (slice(None), np.arange(count), combinations(length, count))
    upper = marginals.cumsum(axis=-1)
    overlap = upper[picks].min(axis=-1) - (upper - marginals)[picks].max(axis=-1)
    return np.asarray(np.where(overlap > 0, overlap, 0 * overlap))


def as_laws(chances: Array) -> Array:
    """Float rows that are no law, which the search discards, made fit to be drawn from."""
    if chances.dtype != float:
        return chances
    usable = np.where(chances > 0, np.minimum(chances, 1), 0)
    usable += ~usable.any(axis=-1, keepdims=True)
    return np.asarray(usable / usable.sum(axis=-1, keepdims=True))


def unfolded(
    term: Term, stop_at: Collection[Term] = (), restate: Callable[[Term], Term] | None = None
) -> Iterator[Term]:
    """Each subterm once, with each symbol replaced by its definition, but nothing inside `stop_at`."""
    waiting, seen, leaves = [term], set[Term](), set(stop_at)
    while waiting:
        term = restate(waiting.pop()) if restate else waiting.pop()
        if term not in seen:
            seen.add(term)
            yield term
            if term not in leaves:
                waiting += (term.unfolded,) if isinstance(term, Call) else term.args[::-1]


def own_conditions(claim: Claim) -> list[Term]:
    return [condition for each in claim.assumptions for condition in each.conditions]


def needs_other_data(claim: Claim, experiment: Experiment) -> bool:
    """Whether the claim looks at something random that the experiment's records do not keep."""
    terms = (claim.conclusion, *map(experiment.on_support, own_conditions(claim)))
    parts = (part for term in terms for part in unfolded(term, experiment.supplies, experiment.restate))
    return any(isinstance(x, Variable) and x.type.random and x not in experiment.supplies for x in parts)
