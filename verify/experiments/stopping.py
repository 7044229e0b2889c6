"""An adversary watches a two-valued stream, and stops it when that harms the claim most."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from theorems.claim import Claim
from theorems.language import INTEGER, TRUTH, Equal, Kind, Term, Variable, oo, size
from theorems.language.binders import Fold, Iterate, Reduce
from theorems.language.operators import AVERAGES, Op
from theorems.vocabulary.common import Samples, T, delta, gamma, n
from theorems.vocabulary.probability import Atoms
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.floats import FLOATS
from verify.evaluation.numbers import OPEN, Array, Numbers
from verify.experiments import lattice
from verify.experiments.base import USUAL_LEVELS, Experiment, Landmark, own_conditions, unfolded
from verify.experiments.laws import first_chances, first_values
from verify.experiments.streams import Layout, Source, Streams, first_row

# Whether to stop at each node of the lattice.
stop = Variable("stop", TRUTH)

HORIZONS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 96, 768)
# Peeking gains little by little, so a bound with room to spare fails only after hundreds of looks.
_LEVELS_BY_HORIZON = {96: USUAL_LEVELS, 768: (0.1, 0.5)}


@dataclass(frozen=True)
class Aim:
    """To push the mean of `payoff` up (`sign` 1) or down (-1)."""

    payoff: Term
    sign: int

    @property
    def name(self) -> str:
        return "high" if self.sign > 0 else "low"


def aims(claim: Claim, otherwise: Term) -> list[Aim]:
    """What might break the claim. `otherwise` is moved both ways if the claim holds no average."""
    conclusion = claim.conclusion
    while isinstance(conclusion, Reduce) and conclusion.label is Fold.ALL:
        conclusion = conclusion.body
    for term in unfolded(conclusion):
        bound = [v for v in term.variables if v not in claim.variables] if term.label in AVERAGES else []
        if term.label in AVERAGES and all(v.type.within for v in bound):
            payoff = term.args[0].substitute({v: v.type.within.first for v in bound if v.type.within})
            if conclusion.label in (Op.LE, Op.LT, Op.GE, Op.GT) and term in conclusion.args:
                is_smaller_side = (term == conclusion.args[0]) == (conclusion.label in (Op.LE, Op.LT))
                return [Aim(payoff, 1 if is_smaller_side else -1)]
            return [Aim(payoff, 1), Aim(payoff, -1)]
    return [Aim(claim.conclusion, -1), Aim(otherwise, 1)]


class Stopping(Experiment):
    """The rule is found by backward induction and then stored, so an instance replays with no adversary."""

    claim: Claim
    aim: Aim

    def horizon(self, sizes: Sizes) -> int:
        raise NotImplementedError

    def coin(self, batch: Batch) -> Array:
        """The chances of the watched stream's two values."""
        raise NotImplementedError

    def recorded(self, counts: Array, batch: Batch) -> Array:
        """The record of an outcome in which the watched stream ended with these two counts."""
        raise NotImplementedError

    def outcome_count(self, sizes: Sizes) -> int:
        # The adversary looks at every node.
        return self.horizon(sizes) * (self.horizon(sizes) + 3) // 2

    def cost(self, sizes: Sizes, drawn: bool) -> int:
        return 8 * self.outcome_count(sizes)

    def fair_coins(self, length: Variable, values: Mapping[Variable, Array]) -> list[Landmark]:
        """Long looks at a fair coin, at the usual levels. The longest is left out if each look is dear."""
        parts = unfolded(self.aim.payoff, self.supplies, self.restate)
        ends = [x.outside[1] for x in parts if isinstance(x, Reduce | Iterate)]
        is_dear = any(end == oo or length in end.variables for end in ends)
        # With no discount and one round, a claim about an MDP or an agent is at its nearest to one mean.
        given = {gamma: np.zeros(()), T: np.ones(()), **values}
        return [
            Landmark(
                {length.name: horizon},
                len(levels),
                {v: np.repeat(x[None], len(levels), 0) for v, x in given.items()} | {delta: np.array(levels)},
            )
            for horizon, levels in list(_LEVELS_BY_HORIZON.items())[: 1 if is_dear else None]
        ]

    def respond(self, batch: Batch) -> Batch:
        horizon = self.horizon(batch.sizes)
        records = self.recorded(lattice.nodes(horizon)[None], batch)
        everywhere = self.observed(
            np.full((1, records.shape[1]), 1 / records.shape[1]), records, batch, FLOATS
        )
        evaluator, payoff = Evaluator(FLOATS, batch, everywhere), self.aim.payoff
        gain = evaluator.value(payoff)
        gain = gain.reshape(*gain.shape[:2], -1)[..., 0]
        usable = gain != OPEN if payoff.type.kind is Kind.TRUTH else np.isfinite(gain)
        # An assumption such as n ≥ 30 says where the rule may stop.
        for condition in map(self.on_support, own_conditions(self.claim)):
            if (truth := evaluator.value(condition)).shape[1] > 1:
                usable = usable & (truth == 1)
        gain = np.where(usable, self.aim.sign * gain, np.nan)
        gain = np.where(usable, gain, np.nan_to_num(np.fmin.reduce(gain, axis=1, keepdims=True)))
        gain = np.broadcast_to(gain, (batch.count, records.shape[1]))
        return batch.updated({stop: lattice.best_stops(self.coin(batch), gain, horizon)})

    def enumerate(self, batch: Batch, numbers: Numbers) -> tuple[Array, Array]:
        horizon = self.horizon(batch.sizes)
        weights, ends = lattice.endings(self.coin(batch), batch.values[stop], horizon, numbers)
        return weights, self.recorded(lattice.nodes(horizon)[ends], batch)

    def written(self, batch: Batch) -> dict[str, Any]:
        return {stop.name: lattice.early_stops(batch.values[stop], self.horizon(batch.sizes))}

    def parsed(self, stored: Mapping[str, Any], sizes: Sizes) -> dict[Variable, Any]:
        listed, nodes = {tuple(node) for node in stored[stop.name]}, lattice.nodes(self.horizon(sizes))
        return {stop: np.array([(low + high, high) in listed for low, high in nodes.tolist()])}

    def when(self, batch: Batch) -> str:
        """The rule in words, or else where to find it."""
        early = lattice.early_stops(batch.values[stop], self.horizon(batch.sizes))
        if not early:
            return "only at the end"
        if len(early) > 3:
            if self.aim.payoff.type.kind is Kind.TRUTH:
                return f"as soon as that makes [{self.aim.payoff}] {'true' if self.aim.sign > 0 else 'false'}"
            return f"when that makes the mean of {self.aim.payoff} {self.aim.name}est"
        first, second = self.results(batch)

        def case(t: int, k: int) -> str:
            if t == 1:
                return f"the first draw is {second if k else first}"
            if k in (0, t):
                return f"the first {t} draws are all {second if k else first}"
            return f"{second} comes {k} of the first {t} times"

        return " or ".join(f"if {case(t, k)}" for t, k in early)

    def results(self, batch: Batch) -> list[str]:
        """What a draw of the watched stream can be. The second counts towards a node's k."""
        raise NotImplementedError


class Stopped(Stopping, Streams):
    """Without a fixed n. Pairs that are alike each stop by the same rule; a lone pair stops them all."""

    relaxes = ("fixed-n",)

    def __init__(self, source: Source, aim: Aim) -> None:
        Streams.__init__(self, source, f"stopped-{aim.name}", "stopping rules")
        self.claim, self.aim = source.claim, aim
        self.supplies = (*self.supplies, source.count, n)
        self._has_noise = bool(source.draws) and not source.is_sure
        two_cells = {Atoms.size: 2} if self._has_noise else {}
        if source.law is not None:
            two_cells[source.law.type.axes[-1].size] = 1 if self._has_noise else 2
        self.conditions += tuple(Equal(Variable(name, INTEGER), count) for name, count in two_cells.items())
        self.ladders = {**self.ladders, **{name: (x,) for name, x in two_cells.items()}, n.name: HORIZONS}

    def restate(self, term: Term) -> Term:
        restated = super().restate(term)
        if restated is term and isinstance(term, Reduce) and term.whole_set == Samples:
            # The set has as many elements as the horizon, and this fold must end at the stopping time.
            (position,), plain = term.bound, Variable(f"<{term.bound[0].name}>", INTEGER)
            inside = (each.substitute({position: plain}) for each in term.inside)
            return term.func(plain, term.outside[0], size(Samples), *inside)
        return restated

    def horizon(self, sizes: Sizes) -> int:
        return sizes[n.name]

    def coin(self, batch: Batch) -> Array:
        return self.chances(batch)[:, 0]

    def recorded(self, counts: Array, batch: Batch) -> Array:
        return counts[:, :, None]

    def landmarks(self) -> list[Landmark]:
        source, even, ends = self.source, np.full(2, 0.5), np.arange(2.0)
        values = {first_chances: even, first_values: ends} if self._has_noise else {}
        if self.laws and source.draws and self._has_noise and not source.axes:
            values = {self.laws.chances: even, self.laws.values: ends, source.draws.mean: np.array(0.5)}
        if self.laws and self._has_noise and source.layout is Layout.LONE:
            one_pair = {axis.size: 1 for axis in source.axes}
            found = self.fair_coins(n, {first_chances: even, self.laws.values: ends[None, None]})
            return [replace(each, sizes={**each.sizes, **one_pair}) for each in found]
        if source.law is not None and not self._has_noise:
            values = {first_row(source.law) if source.layout else source.law: even}
        return self.fair_coins(n, values)

    def results(self, batch: Batch) -> list[str]:
        if self.laws and self._has_noise:
            return [str(x) for x in batch.values[self.laws.values].flat[:2]]
        return [f"{'state' if self.source.axes else 'point'} {x}" for x in (0, 1)]

    def story(self, batch: Batch) -> list[str]:
        where = {Layout.ALIKE: "At each pair, sampling", Layout.LONE: "Watching the first pair, all sampling"}
        return [
            *super().story(batch),
            f"{where.get(self.source.layout, 'Sampling')} stops {self.when(batch)}, "
            f"and at the latest after {batch.sizes[n.name]} samples.",
        ]
