"""Any learner in an MDP: a table with a law of the action for every history."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from theorems.claim import Claim
from theorems.language import REAL, IndexSet, Term, Variable
from theorems.vocabulary import episodic, mdp
from theorems.vocabulary.common import A, Actions, S
from theorems.vocabulary.interaction import EPISODE, RUN
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Numbers, Untestable
from verify.experiments.base import Experiment, combinations, distribution, law_in_words

Situations = IndexSet("situations", "situations")
rule = Variable("rule", REAL.over(Situations, Actions))

# A step is an action, a coin (-1 or 1) that decides the reward, and the next state.
_Step = tuple[int, int, int]


def in_an_mdp(claim: Claim) -> list[Experiment]:
    if not {*RUN.variables, *EPISODE.variables} & set(claim.variables):
        return []
    if claim.drops("stochastic-nonnegative") or claim.drops("stochastic-sums-to-one"):
        raise Untestable("a learner has no trajectory unless each row of P is a law")
    return [AnyLearner(claim)]


class AnyLearner(Experiment):
    """A step pays r(s, a) + coin · spread(s, a). A clairvoyant sees each action's coin first."""

    name = "any-learner"

    def __init__(self, claim: Claim) -> None:
        self.is_episodic = claim.setting.name == "episodic"
        self.play = EPISODE if self.is_episodic else RUN
        self.P, self.r = (episodic.P, episodic.r) if self.is_episodic else (mdp.P, mdp.r)
        self.spread = Variable("spread", self.r.type)
        self.model_is_shown = {self.P, self.r} <= set(claim.variables)
        self.peeks = claim.drops("nonanticipation")
        self.relaxes = ["nonanticipation"] if self.peeks else []
        self.words = f"MDPs under {'clairvoyant' if self.peeks else 'arbitrary history-dependent'} policies"
        self.supplies = self.play.variables
        self.conditions = (*distribution(rule), *distribution(self.P), self.spread >= 0)
        if self.is_episodic and not claim.drops("unit-range"):
            self.conditions += (self.spread <= self.r, self.spread <= 1 - self.r)
        elif not (self.is_episodic or claim.drops("bounded")):
            self.conditions += (self.spread <= mdp.R_max - abs(self.r),)
        few = (1, 2, 2, 2, 3)
        self.ladders = {S.name: few, A.name: few, self.play.steps.size: (1, 2, 2, 3, 4)}

    def _shape(self, sizes: Sizes) -> tuple[int, int, int]:
        return sizes[A.name], 2, sizes[S.name]

    def _moves(self, sizes: Sizes) -> int:
        return 2 * sizes[A.name] * sizes[S.name]

    def _sights(self, sizes: Sizes) -> Array:
        """The coins that may be in sight, one for each action."""
        return combinations(2, sizes[A.name] * self.peeks)

    def derived_sizes(self, sizes: Sizes) -> Sizes:
        histories = sum(self._moves(sizes) ** done for done in range(sizes[self.play.steps.size]))
        return {Situations.size: histories * len(self._sights(sizes))}

    def outcome_count(self, sizes: Sizes) -> int:
        return int(self._moves(sizes) ** sizes[self.play.steps.size])

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return 4 * self.outcome_count(sizes) * sizes[self.play.steps.size]

    def _at(self, table: Variable, batch: Batch, step: int) -> Array:
        return batch.values[table][:, step] if self.is_episodic else batch.values[table]

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        sizes, sights = batch.sizes, self._sights(batch.sizes)
        steps, states = sizes[self.play.steps.size], sizes[S.name]
        weights, here, used = numbers.integers(np.ones((batch.count, 1))), np.zeros(1, dtype=int), 0
        for step in range(steps):
            laws = batch.values[rule][:, used : (used := used + len(here) * len(sights))]
            laws = laws.reshape(batch.count, len(here), len(sights), -1, 1)
            # The chance of each action together with its coin.
            if self.peeks:
                shows = numbers.integers(sights[..., None] == np.arange(2))
                tossed = (laws * shows).sum(axis=2) / len(sights)
            else:
                tossed = laws[:, :, 0].repeat(2, axis=-1) / 2
            moved = tossed[..., None] * self._at(self.P, batch, step)[:, here, :, None, :]
            weights = (weights[..., None, None, None] * moved).reshape(batch.count, -1)
            here = np.arange(weights.shape[1]) % states
        return weights, combinations(self._moves(sizes), steps)[None]

    def read(self, records: Array, batch: Batch, numbers: Numbers) -> Mapping[Term, Array]:
        chosen, coins, reached = np.unravel_index(records[0], self._shape(batch.sizes))
        visited = np.concatenate([np.zeros_like(reached[:, :1]), reached[:, :-1]], axis=1)
        stage = (np.arange(records.shape[-1]),) if self.is_episodic else ()
        mean, spread = (
            batch.values[x][(slice(None), *stage, visited, chosen)] for x in (self.r, self.spread)
        )
        listed = {self.play.visited: visited, self.play.chosen: chosen, self.play.reached: reached}
        values: dict[Term, Array] = {name: numbers.integers(x)[None] for name, x in listed.items()}
        return {**values, self.play.paid: mean + numbers.integers(2 * coins - 1) * spread}

    def _rows(self, batch: Batch) -> Iterator[tuple[tuple[_Step, ...], list[int], Array]]:
        """Each situation's history, the coins in sight, and its law of the action."""
        laws = iter(batch.values[rule][0])
        moves = [(a, 2 * coin - 1, s) for a, coin, s in np.ndindex(self._shape(batch.sizes))]
        for done in range(batch.sizes[self.play.steps.size]):
            for history in combinations(len(moves), done):
                for sight in (2 * self._sights(batch.sizes) - 1).tolist():
                    yield tuple(moves[each] for each in history), sight, next(laws)

    def written(self, batch: Batch) -> dict[str, Any]:
        rows = [
            {"history": list(map(list, history)), "sees": sight, "chances": list(map(str, law))}
            for history, sight, law in self._rows(batch)
        ]
        return {rule.name: rows}

    def parsed(self, stored: Mapping[str, Any], sizes: Sizes) -> dict[Variable, Any]:
        rows = sorted(stored[rule.name], key=lambda row: (len(row["history"]), row["history"], row["sees"]))
        return {rule: [row["chances"] for row in rows]}

    def story(self, batch: Batch) -> list[str]:
        lines = ["The learner starts in state 0."]
        for place, spread in np.ndenumerate(batch.values[self.spread][0]):
            mean, (*stage, s, a) = batch.values[self.r][0][place], place
            where = f"stage {stage[0] + 1} and state {s}" if stage else f"state {s}"
            pays = f"{mean - spread} or {mean + spread}, by a fair coin" if spread > 0 else mean
            if not self.model_is_shown:
                moves = law_in_words(np.arange(batch.sizes[S.name]), batch.values[self.P][0][place])
                lines.append(f"In {where}, action {a} pays {pays}. The next state is {moves}.")
            elif spread > 0:
                lines.append(f"In {where}, action {a} pays {pays}.")
        return lines + (list(self._choices(batch)) if batch.sizes[A.name] > 1 else [])

    def _choices(self, batch: Batch) -> Iterator[str]:
        possible: set[tuple[_Step, ...]] = {()}
        side = {-1: "low", 1: "high"}
        for history, sight, law in self._rows(batch):
            if history not in possible:
                continue
            P = self._at(self.P, batch, len(history))[0, history[-1][2] if history else 0]
            for a, s in np.argwhere(law[:, None] * P > 0).tolist():
                possible |= {(*history, (a, coin, s)) for coin in (sight[a : a + 1] or side)}
            when = [f"In step {len(history) + 1}"]
            when += [f"after action {a} paid {side[coin]} and led to state {s}" for a, coin, s in history]
            when += [f"seeing that the actions will pay ({', '.join(side[x] for x in sight)})"] * bool(sight)
            picks = [f"action {a}" + f" (chance {p})" * bool(p < 1) for a, p in enumerate(law) if p > 0]
            yield f"{', '.join(when)}, it takes {' or '.join(picks)}."
