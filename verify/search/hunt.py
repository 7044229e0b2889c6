"""The search for a counterexample to one claim."""

from collections.abc import Callable
from contextlib import suppress
from math import prod

import numpy as np

from verify.certify import Certifier, Unmet
from verify.effort import Effort
from verify.evaluation.batch import Batch, Sizes
from verify.evaluation.numbers import Array, Untestable
from verify.findings import Instance
from verify.problem import Problem
from verify.search.builder import Builder
from verify.search.choices import Choices, Enough, Explorer
from verify.search.climbing import Elite, children, stretched
from verify.search.evidence import Evidence, Spot
from verify.search.shrinking import COARSE_ROUNDINGS, Shrinker, roundings
from verify.search.sizes import Ladders
from verify.search.violation import Reading, measure

_BATCH_WORK, _GENERATION_WORK = 1_000_000, 2_000_000
_LARGEST_BATCH, _SMALLEST_BATCH, _SMALLEST_DRAWN_BATCH = 3072, 24, 4
_GENERATIONS_OF_A_BRIEF_SEARCH = 3
_CHOICES_TO_SHRINK, _SHRINKING_WORK = 4, 60_000_000
# An exact number costs hundreds of floats. Past this much work on false alarms, large ones are let go.
_FALSE_ALARM_WORK, _SMALL_INSTANCE, _MOST_FALSE_ALARMS = 30_000, 1_500, 40
_SURELY_UNDEFINED, _LARGEST_WITNESS = 1_000, 20_000
# Where most instances miss the assumptions, the search ends after this many times the number it wanted.
_TRIES_FOR_EACH_INSTANCE = 4


class Hunt:
    def __init__(self, problems: list[Problem], effort: Effort, seed: int, explorer: Explorer) -> None:
        ladders = Ladders.within_reach(problems)
        self._ladders, self._builders = ladders, [Builder(each.problem) for each in ladders]
        self._effort, self._seed, self._explorer = effort, seed, explorer
        self._rng, for_tests = np.random.default_rng(seed).spawn(2)
        self._certifier = Certifier(for_tests)
        self._work, self._tried = 0, dict[Choices, bool]()
        self._false_alarms, self._false_alarm_work = 0, 0
        self._elites: dict[tuple[int, ...], Elite] = {}
        # A problem with no free parameter has one instance of each size.
        self._constants: set[tuple[object, ...]] = set()
        shapes = sum(prod(len(set(each.affordable(name, {}))) for name in each.rungs) for each in ladders)
        self._constant_count = -1 if any(builder.free for builder in self._builders) else shapes
        self._refutation: tuple[Spot, Instance] | None = None
        self.evidence = Evidence()

    def run(self) -> Instance | None:
        """A certified and shrunk counterexample, or None. Either way `evidence` says what was tried."""
        stages = (
            self._try_small,
            self._try_landmarks,
            self._explore,
            self._try_large,
            self._climb_far,
            self._grow,
        )
        for stage in stages if self._effort.generations else stages[:1]:
            if self._ladders and not self._is_pointless():
                stage()
            if self._refutation:
                break
        else:
            self._bear_out()
        if not self._refutation:
            if not self._certifier.tests_left:
                raise Untestable("simulation suggests that it fails, but no fresh test could confirm that")
            return None
        spot, certified = self._refutation
        return self.simplest(spot, lambda read: read.score > 0, lambda x: x.holds is False) or certified

    def simplest(
        self, spot: Spot, keeps: Callable[[Reading], Array], accepts: Callable[[Instance], bool]
    ) -> Instance | None:
        """Shrink in floats while `keeps` is true, and return the last instance that exact numbers accept."""
        is_for_undefined = spot is self.evidence.undefined_at
        builder = self._builders[spot.problem]
        shrinker = Shrinker(
            builder,
            self._ladders[spot.problem],
            lambda batch: keeps(self._read(builder, batch)),
            0 if is_for_undefined and not self._effort.generations else _SHRINKING_WORK,
            # Zeros make a poor example of a tight bound, or of a series that diverges.
            shuns_zero=is_for_undefined or spot is self.evidence.tightest,
        )
        for batch in reversed(shrinker.shrink(spot.batch)):
            instance = self._work_out(builder, batch)
            if instance and accepts(instance):
                return instance
        return None

    def _bear_out(self) -> None:
        """Floats underflow, overflow and round, so they alone do not show that anything was tested."""
        evidence = self.evidence
        for position, spot in enumerate((*evidence.suspects, *evidence.witnesses)):
            if self._refutation or (evidence.is_witnessed and position > len(evidence.suspects)):
                return
            builder, sizes = self._builders[spot.problem], spot.batch.sizes
            problem = builder.problem
            if problem.is_drawn(sizes):
                evidence.is_witnessed |= not any(map(problem.is_random, problem.conditions))
            elif problem.exact_cost(sizes) > _LARGEST_WITNESS:
                evidence.is_witnessed = True
            elif instance := self._work_out(builder, spot.batch):
                evidence.is_witnessed |= not (instance.is_undefined or instance.is_too_close)
                if instance.holds is False:
                    self._refutation = spot, instance

    def _try_small(self) -> None:
        self._try_corners(Ladders.small_corners)

    def _try_landmarks(self) -> None:
        for number, (ladders, builder) in enumerate(zip(self._ladders, self._builders, strict=True)):
            for landmark in builder.problem.experiment.landmarks():
                if any(size not in ladders.rungs.get(name, (size,)) for name, size in landmark.sizes.items()):
                    continue
                drawn = builder.draw(self._rng, ladders.completed(landmark.sizes), landmark.count)
                given = {v: x for v, x in landmark.values.items() if v in drawn.values}
                spot = Spot(number, builder.repair(drawn.updated(given)))
                # They are few and fixed, so the random search keeps its whole budget.
                spent, reading = self._work, self._read(builder, spot.batch)
                self._work = spent
                self.evidence.record(builder.problem, spot, reading)
                best = Spot(number, spot.batch.take([int(reading.score.argmax())]))
                if reading.score.max() > 0 and self._confirms(best):
                    return

    def _try_large(self) -> None:
        self._try_corners(Ladders.large_corners)

    def _try_corners(self, corners: Callable[[Ladders], list[dict[str, int]]]) -> None:
        for number, ladders in enumerate(self._ladders):
            for sizes in corners(ladders):
                if self._fails(Choices(number, tuple(sizes.items()), 0)):
                    return

    def _explore(self) -> None:
        shrinks = 0

        def fails(choices: Choices) -> bool:
            nonlocal shrinks
            shrinks += bool(self._refutation and choices not in self._tried)
            if shrinks > _CHOICES_TO_SHRINK or (self._is_spent() and not self._refutation):
                raise Enough
            return self._fails(choices)

        while not (self._refutation or self._is_spent()):
            self._tried.clear()
            self._seed += 2**32
            with suppress(Enough):
                self._explorer(self._ladders, fails, self._seed)

    def _is_pointless(self) -> bool:
        """The claim never has a value, or it has only a few instances and each has been tried."""
        never_defined = self.evidence.undefined > _SURELY_UNDEFINED and not self.evidence.kinds
        return never_defined or len(self._constants) == self._constant_count

    def _is_spent(self) -> bool:
        if self._is_pointless():
            return True
        judged = self.evidence.kinds.total() + self.evidence.undefined
        progress = max(judged, self.evidence.tries // _TRIES_FOR_EACH_INSTANCE)
        return progress >= self._effort.instances or self._work >= self._effort.work

    def _fails(self, choices: Choices) -> bool:
        if choices not in self._tried:
            builder, sizes = self._builders[choices.problem], dict(choices.sizes)
            if not builder.free:
                self._tried[choices] = self._fails_outright(choices)
                return self._tried[choices]
            rng = np.random.default_rng(
                [self._seed, choices.seed, choices.problem, *map(abs, sizes.values())]
            )
            batch = builder.draw(rng, sizes, self._batch_size(builder.problem, sizes))
            best = self._best_of(Spot(choices.problem, batch))
            self._tried[choices] = not best or self._climb(best, int(self._work < self._effort.work))
        return self._tried[choices]

    def _fails_outright(self, choices: Choices) -> bool:
        """With nothing to choose but sizes, there is no search: exact numbers decide at once."""
        builder = self._builders[choices.problem]
        self._work += builder.problem.overhead(dict(choices.sizes))
        if (choices.problem, choices.sizes) in self._constants:
            return False
        self._constants.add((choices.problem, choices.sizes))
        spot = Spot(choices.problem, builder.draw(self._rng, dict(choices.sizes), 1))
        reading = self._read(builder, spot.batch)
        self.evidence.record(builder.problem, spot, reading)
        if builder.problem.exact_cost(spot.batch.sizes) > _SMALL_INSTANCE:
            return self._refutes(spot, reading)
        return self._confirms(spot)

    def _best_of_each_shape(self) -> list[Elite]:
        """The best first. One lucky shape must not take every place."""
        return sorted(self._elites.values(), key=lambda elite: -elite.promise)

    def _climb_far(self) -> None:
        best = self._best_of_each_shape()
        # The smallest shapes are often tight for a dull reason, so a middling one gets a turn too.
        middling = [elite for elite in best[1:] if max(elite.spot.batch.sizes.values(), default=0) > 2]
        for elite in (*best[:1], *(middling or best[1:])[:1]):
            if self._climb(elite, self._affordable(elite, self._effort.generations)):
                return

    def _grow(self) -> None:
        """Carry the best instances to where one size is large, and climb there."""
        generations = self._effort.generations - _GENERATIONS_OF_A_BRIEF_SEARCH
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
        builder = self._builders[spot.problem]
        reading = self._read(builder, spot.batch)
        self.evidence.record(builder.problem, spot, reading)
        if self._refutes(spot, reading):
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

    def _read(self, builder: Builder, batch: Batch) -> Reading:
        problem = builder.problem
        self._work += batch.count * problem.cost(batch.sizes) + problem.overhead(batch.sizes)
        return measure(problem, problem.experiment.respond(batch), self._rng)

    def _refutes(self, spot: Spot, reading: Reading) -> bool:
        builder = self._builders[spot.problem]
        failing, cost = np.flatnonzero(reading.score > 0), builder.problem.exact_cost(spot.batch.sizes)
        # The largest margin may be an artefact of rounding, so another candidate gets its turn too.
        rows = [int(reading.score.argmax()), int(failing[0])] if len(failing) else []
        for row in dict.fromkeys(rows):
            rounded = builder.repair(roundings(spot.batch.take([row])))
            still_failing = np.flatnonzero(self._read(builder, rounded).score > 0).tolist()
            # Rounding errors seldom survive a rounding of the instance, and true failures mostly do.
            is_robust = bool(still_failing) and still_failing[0] < COARSE_ROUNDINGS
            for coarsest in dict.fromkeys([*still_failing[:1], *still_failing[-1:]]):
                is_dear = cost > _SMALL_INSTANCE and self._false_alarm_work > _FALSE_ALARM_WORK
                if (is_dear or self._false_alarms > _MOST_FALSE_ALARMS) and not is_robust:
                    return False
                if self._confirms(Spot(spot.problem, rounded.take([coarsest]))):
                    return True
                builder.back_off()
                self._false_alarms += 1
                self._false_alarm_work += cost
                is_robust = False
        return False

    def _confirms(self, candidate: Spot) -> bool:
        instance = self._work_out(self._builders[candidate.problem], candidate.batch)
        if instance and instance.is_too_close:
            self.evidence.unsettled = instance
        if not instance or instance.holds is not False:
            return False
        if not self._refutation or candidate.size < self._refutation[0].size:
            self._refutation = candidate, instance
        return True

    def _work_out(self, builder: Builder, batch: Batch) -> Instance | None:
        with suppress(Unmet):
            return self._certifier.work_out(
                builder.problem, builder.exactly(builder.problem.experiment.respond(batch))
            )
        return None
