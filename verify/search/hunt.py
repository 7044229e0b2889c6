"""The search for a counterexample to one claim: where to look, and in what order."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import prod

import numpy as np

from verify.effort import Effort
from verify.evaluation.batch import Batch, Sizes
from verify.findings import Instance
from verify.problem import Problem
from verify.search.choices import Choices, Enough, Explorer
from verify.search.climbing import Elite, children, stretched
from verify.search.evidence import Spot
from verify.search.referee import Referee
from verify.search.sizes import Ladders

_BATCH_WORK, _GENERATION_WORK = 1_000_000, 2_000_000
_LARGEST_BATCH, _SMALLEST_BATCH, _SMALLEST_DRAWN_BATCH = 3072, 24, 4
_FEW_GENERATIONS, _CHOICES_TO_SHRINK = 3, 4
# X_3 has no value until n is 3, so small sizes alone do not show that a claim never has one.
_SURELY_UNDEFINED, _AMPLE_SIZE = 700, 8
# Where most instances miss the assumptions, the search ends after this many times the number it wanted.
_TRIES_FOR_EACH_INSTANCE = 4


class Hunt:
    def __init__(self, problems: list[Problem], effort: Effort, seed: int, explorer: Explorer) -> None:
        self._ladders = ladders = Ladders.within_reach(problems)
        self._effort, self._seed, self._explorer = effort, seed, explorer
        self._rng, for_tests = np.random.default_rng(seed).spawn(2)
        self.referee = Referee(ladders, self._rng, for_tests)
        self._builders, self.evidence = self.referee.builders, self.referee.evidence
        self._tried: dict[Choices, bool] = {}
        self._elites: dict[tuple[int, ...], Elite] = {}
        self._largest_size = 0
        # A problem with no free parameter has one instance of each size.
        self._constants: set[tuple[object, ...]] = set()
        shapes = (prod(len(set(each.affordable(name, {}))) for name in each.rungs) for each in ladders)
        self._constant_count = -1 if any(builder.free for builder in self._builders) else sum(shapes)

    def run(self) -> Instance | None:
        """A certified and shrunk counterexample, or None. Either way `evidence` says what was tried."""
        for stage in self._stages() if self._ladders else ():
            if self.referee.refutation or self._is_pointless():
                break
            stage()
        self.referee.bear_out()
        return self.referee.counterexample()

    def _stages(self) -> list[Callable[[], None]]:
        small, large = (partial(self._try_corners, x) for x in (Ladders.small_corners, Ladders.large_corners))
        if not self._effort.generations:
            return [small]
        if self._effort.is_brief:
            return [small, partial(self._explore, 1), partial(self._climb_far, 1), self._try_landmarks]
        if self._effort.has_proof:
            return [small, partial(self._explore, 0.1), partial(self._climb_far, 1), self._top_up]
        climb = partial(self._climb_far, 2)
        # Climbing finds more for its cost than drawing does, so drawing gets the smaller share.
        return [
            small,
            self._try_landmarks,
            partial(self._explore, 0.3),
            large,
            climb,
            self._grow,
            self._top_up,
        ]

    def _try_corners(self, corners: Callable[[Ladders], list[dict[str, int]]]) -> None:
        for number, ladders in enumerate(self._ladders):
            for sizes in corners(ladders):
                if self._fails(Choices(number, tuple(sizes.items()), 0)):
                    return

    def _try_landmarks(self) -> None:
        referee = self.referee
        for number, (ladders, builder) in enumerate(zip(self._ladders, self._builders, strict=True)):
            for landmark in builder.problem.experiment.landmarks():
                if any(size not in ladders.rungs.get(name, (size,)) for name, size in landmark.sizes.items()):
                    continue
                drawn = builder.draw(self._rng, ladders.completed(landmark.sizes), landmark.count)
                given = {v: x for v, x in landmark.values.items() if v in drawn.values}
                spot = Spot(number, builder.repair(drawn.updated(given)))
                # They are few and fixed, so the random search keeps its whole budget.
                spent, scores = referee.work, referee.record(spot).score
                referee.work = spent
                if scores.max() > 0 and referee.confirms(spot.row(int(scores.argmax()))):
                    return

    def _explore(self, share: float) -> None:
        """Draw batches of any size, until this share of the budget is spent."""
        shrinks = 0

        def fails(choices: Choices) -> bool:
            nonlocal shrinks
            shrinks += bool(self.referee.refutation and choices not in self._tried)
            if shrinks > _CHOICES_TO_SHRINK or (self._is_spent(share) and not self.referee.refutation):
                raise Enough
            return self._fails(choices)

        while not (self.referee.refutation or self._is_spent(share)):
            self._tried.clear()
            self._seed += 2**32
            with suppress(Enough):
                self._explorer(self._ladders, fails, self._seed)

    def _top_up(self) -> None:
        """Small instances are cheap, and make up the number that was asked for."""
        # Without parameters there was nothing to climb on, and only the sizes are left to try.
        if self._constant_count < 0:
            self._ladders = [each.lower_rungs() for each in self._ladders]
        self._explore(1)

    def _is_pointless(self) -> bool:
        """The claim never has a value, or it has only a few instances and each has been tried."""
        never_defined = self.evidence.undefined > _SURELY_UNDEFINED and not self.evidence.kinds
        has_looked_far = self._effort.is_brief or self._largest_size >= _AMPLE_SIZE
        return (never_defined and has_looked_far) or len(self._constants) == self._constant_count

    def _is_spent(self, share: float) -> bool:
        judged = self.evidence.kinds.total() + self.evidence.undefined
        instances = max(judged, self.evidence.tries // _TRIES_FOR_EACH_INSTANCE) / self._effort.instances
        return self._is_pointless() or instances >= share or self.referee.work >= share * self._effort.work

    def _fails(self, choices: Choices) -> bool:
        if choices not in self._tried:
            builder, sizes = self._builders[choices.problem], dict(choices.sizes)
            self._largest_size = max(self._largest_size, min(sizes.values(), default=_AMPLE_SIZE))
            if not builder.free:
                self._tried[choices] = self._fails_outright(choices)
                return self._tried[choices]
            rng = np.random.default_rng(
                [self._seed, choices.seed, choices.problem, *map(abs, sizes.values())]
            )
            batch = builder.draw(rng, sizes, self._batch_size(builder.problem, sizes))
            best = self._best_of(Spot(choices.problem, batch))
            can_climb = self.referee.work < self._effort.work and not self._effort.is_brief
            self._tried[choices] = not best or self._climb(best, int(can_climb))
        return self._tried[choices]

    def _fails_outright(self, choices: Choices) -> bool:
        """With nothing to choose but sizes, there is no search: exact numbers decide at once."""
        builder, referee = self._builders[choices.problem], self.referee
        referee.work += builder.problem.overhead(dict(choices.sizes))
        if (choices.problem, choices.sizes) in self._constants:
            return False
        self._constants.add((choices.problem, choices.sizes))
        spot = Spot(choices.problem, builder.draw(self._rng, dict(choices.sizes), 1))
        reading = referee.record(spot)
        return referee.confirms(spot) if referee.is_small(spot) else referee.refutes(spot, reading)

    def _best_of_each_shape(self) -> list[Elite]:
        """The best first. One lucky shape must not take every place."""
        return sorted(self._elites.values(), key=lambda elite: -elite.promise)

    def _climb_far(self, climbs: int) -> None:
        best = self._best_of_each_shape()
        # The smallest shapes are often tight for a dull reason, so a middling one gets a turn too.
        middling = [elite for elite in best[1:] if max(elite.spot.batch.sizes.values(), default=0) > 2]
        for elite in [*best[:1], *(middling or best[1:])][:climbs]:
            if self._climb(elite, self._affordable(elite, self._effort.generations)):
                return

    def _grow(self) -> None:
        """Carry the best instances to where one size is large, and climb there."""
        generations = self._effort.generations - _FEW_GENERATIONS
        best = self._best_of_each_shape()
        if generations <= 0 or not best:
            return
        number = best[0].spot.problem
        builder, seeds = self._builders[number], [e.spot.batch for e in best if e.spot.problem == number]
        for sizes in self._ladders[number].long_shapes() if builder.free else ():
            if builder.problem.is_drawn(sizes):
                continue
            count = self._batch_size(builder.problem, sizes)
            grown = builder.repair(Batch.join([stretched(each, sizes) for each in seeds[: count // 24 + 1]]))
            elite = self._best_of(Spot(number, Batch.join([grown, builder.draw(self._rng, sizes, count)])))
            if not elite or self._climb(elite, self._affordable(elite, generations)):
                return

    def _affordable(self, elite: Elite, generations: int) -> int:
        """A dear claim gets fewer generations, and not more time."""
        problem, sizes = self._builders[elite.spot.problem].problem, elite.spot.batch.sizes
        generation = problem.overhead(sizes) + self._batch_size(problem, sizes) * problem.cost(sizes)
        return min(generations, -(-generations * _GENERATION_WORK // generation))

    def _batch_size(self, problem: Problem, sizes: Sizes) -> int:
        least = _SMALLEST_DRAWN_BATCH if problem.is_drawn(sizes) else _SMALLEST_BATCH
        most = min(_LARGEST_BATCH, max(384, self._effort.instances // 24))
        return max(least, min(most, _BATCH_WORK // (problem.cost(sizes) + 1)))

    def _best_of(self, spot: Spot) -> Elite | None:
        """The instances that came nearest to failing, or None if one of them did fail."""
        reading = self.referee.record(spot)
        if self.referee.refutes(spot, reading):
            return None
        # What failed only in floats must have no children: they would climb on rounding errors.
        return Elite.among(spot, np.where(reading.score > 0, -np.inf, reading.score), reading.niches)

    def _climb(self, elite: Elite, generations: int) -> bool:
        number, sizes = elite.spot.problem, elite.spot.batch.sizes
        builder = self._builders[number]
        if builder.problem.is_drawn(sizes):
            return False
        for _ in range(generations):
            brood = children(builder, elite.spot.batch, self._batch_size(builder.problem, sizes), self._rng)
            if not (best := self._best_of(Spot(number, brood))):
                return True
            elite = best.with_those_of(elite)
        earlier = self._elites.get(elite.shape)
        self._elites[elite.shape] = elite.with_those_of(earlier) if earlier else elite
        return False
