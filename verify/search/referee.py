"""From what floats suggest to what exact numbers confirm."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from verify.certify import Certifier, Unmet
from verify.evaluation.batch import Batch
from verify.evaluation.numbers import Array, Untestable
from verify.findings import Instance
from verify.search.builder import Builder
from verify.search.evidence import Evidence, Spot
from verify.search.shrinking import COARSE_ROUNDINGS, Shrinker, roundings
from verify.search.sizes import Ladders
from verify.search.violation import Reading, measure

# An exact number costs hundreds of floats. Past this much work on false alarms, large ones are let go.
_FALSE_ALARM_WORK, _SMALL_INSTANCE, _MOST_FALSE_ALARMS = 30_000, 1_500, 40
_LARGEST_WITNESS, _SHRINKING_WORK = 20_000, 60_000_000


class Referee:
    """Serves one search, and keeps its evidence, its count of work and its smallest refutation."""

    def __init__(self, ladders: Sequence[Ladders], rng: Generator, for_tests: Generator) -> None:
        self.builders = [Builder(each.problem) for each in ladders]
        self.evidence, self.work = Evidence(), 0
        self.refutation: tuple[Spot, Instance] | None = None
        self._ladders, self._rng, self._certifier = ladders, rng, Certifier(for_tests)
        self._false_alarms, self._false_alarm_work = 0, 0

    def read(self, spot: Spot) -> Reading:
        problem, batch = self.builders[spot.problem].problem, spot.batch
        self.work += batch.count * problem.cost(batch.sizes) + problem.overhead(batch.sizes)
        return measure(problem, problem.experiment.respond(batch), self._rng)

    def record(self, spot: Spot) -> Reading:
        """Read instances that count as evidence."""
        reading = self.read(spot)
        self.evidence.record(self.builders[spot.problem].problem, spot, reading)
        return reading

    def is_small(self, spot: Spot) -> bool:
        return self.builders[spot.problem].problem.exact_cost(spot.batch.sizes) <= _SMALL_INSTANCE

    def refutes(self, spot: Spot, reading: Reading) -> bool:
        """Whether one of the instances that fail in floats fails exactly, once it is rounded."""
        builder, failing = self.builders[spot.problem], np.flatnonzero(reading.score > 0)
        # The largest margin may be an artefact of rounding, so another candidate gets its turn too.
        rows = [int(reading.score.argmax()), int(failing[0])] if len(failing) else []
        for row in dict.fromkeys(rows):
            rounded = Spot(spot.problem, builder.repair(roundings(spot.batch.take([row]))))
            still_failing = np.flatnonzero(self.read(rounded).score > 0).tolist()
            # Rounding errors seldom survive a rounding of the instance, and true failures mostly do.
            is_robust = bool(still_failing) and still_failing[0] < COARSE_ROUNDINGS
            for coarsest in dict.fromkeys([*still_failing[:1], *still_failing[-1:]]):
                is_dear = not self.is_small(spot) and self._false_alarm_work > _FALSE_ALARM_WORK
                if (is_dear or self._false_alarms > _MOST_FALSE_ALARMS) and not is_robust:
                    return False
                if self.confirms(rounded.row(coarsest)):
                    return True
                builder.back_off()
                self._false_alarms += 1
                self._false_alarm_work += builder.problem.exact_cost(spot.batch.sizes)
                is_robust = False
        return False

    def confirms(self, candidate: Spot) -> bool:
        instance = self.work_out(candidate)
        if instance and instance.is_too_close:
            self.evidence.unsettled = instance
        if not instance or instance.holds is not False:
            return False
        if not self.refutation or candidate.size < self.refutation[0].size:
            self.refutation = candidate, instance
        return True

    def work_out(self, spot: Spot) -> Instance | None:
        """One instance in exact numbers, unless it then breaks an assumption."""
        builder = self.builders[spot.problem]
        with suppress(Unmet):
            exact = builder.exactly(builder.problem.experiment.respond(spot.batch))
            return self._certifier.work_out(builder.problem, exact)
        return None

    def bear_out(self) -> None:
        """Floats underflow, overflow and round, so they alone do not show that anything was tested."""
        evidence = self.evidence
        for position, spot in enumerate((*evidence.suspects, *evidence.witnesses)):
            if self.refutation or (evidence.is_witnessed and position > len(evidence.suspects)):
                return
            problem, sizes = self.builders[spot.problem].problem, spot.batch.sizes
            if problem.is_drawn(sizes):
                evidence.is_witnessed |= not any(map(problem.is_random, problem.conditions))
            elif problem.exact_cost(sizes) > _LARGEST_WITNESS:
                evidence.is_witnessed = True
            elif instance := self.work_out(spot):
                evidence.is_witnessed |= not (instance.is_undefined or instance.is_too_close)
                if instance.holds is False:
                    self.refutation = spot, instance

    def counterexample(self) -> Instance | None:
        """The refutation, as simple as it can be made."""
        if self.refutation:
            spot, certified = self.refutation
            return self.simplest(spot, lambda read: read.score > 0, lambda x: x.holds is False) or certified
        if not self._certifier.tests_left:
            raise Untestable("simulation suggests that it fails, but no fresh test could confirm that")
        return None

    def simplest(
        self, spot: Spot, keeps: Callable[[Reading], Array], accepts: Callable[[Instance], bool]
    ) -> Instance | None:
        """Shrink in floats while `keeps` is true, and return the last instance that exact numbers accept."""

        def kept(batch: Batch) -> Array:
            return keeps(self.read(Spot(spot.problem, batch)))

        # Zeros make a poor example of a tight bound, or of a series that diverges.
        shuns_zero = spot is self.evidence.undefined_at or spot is self.evidence.tightest
        work = _SHRINKING_WORK // 3 if shuns_zero else _SHRINKING_WORK
        builder, ladders = self.builders[spot.problem], self._ladders[spot.problem]
        for batch in reversed(Shrinker(builder, ladders, kept, work, shuns_zero).shrink(spot.batch)):
            instance = self.work_out(Spot(spot.problem, batch))
            if instance and accepts(instance):
                return instance
        return None
