"""A lab: an experiment, its place in the chapters, and its parameters."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.labs.parameters import LabError, Parameter, Value
from verify.labs.results import Result


@dataclass(frozen=True)
class Limit:
    """A ceiling on the product of some parameters, which sets a run's time and memory."""

    factors: tuple[str, ...]
    most: int

    def __str__(self) -> str:
        return f"{' × '.join(self.factors)} at most {self.most:,}"

    def check(self, values: Mapping[str, Any]) -> None:
        size = math.prod(values[name] for name in self.factors)
        if size > self.most:
            raise LabError(self.factors[-1], f"must keep {self}, but makes it {size:,}")


@dataclass(frozen=True)
class Lab:
    """One experiment.

    Attributes:
        sections: Where the chapters describe it, or set it as an exercise.
        setup: What is simulated or computed.
        experiment: Takes each parameter by name and, if the lab is `random`, a generator `rng`.
        correction: Where the chapter misleads, and what the lab does instead.
    """

    name: str
    title: str
    sections: tuple[str, ...]
    setup: str
    parameters: tuple[Parameter, ...]
    experiment: Callable[..., Result]
    random: bool = True
    limit: Limit | None = None
    correction: str | None = None

    def settle(self, given: Mapping[str, object]) -> dict[str, Value]:
        """Check the given values, and fill in the defaults."""
        values = {p.name: p.check(given.get(p.name, p.default)) for p in self.parameters}
        for name in given:
            if name not in values:
                raise LabError(name, f"is not a parameter of {self.name}, which has {', '.join(values)}")
        if self.limit:
            self.limit.check(values)
        return values

    def run(self, seed: int = 0, **given: object) -> Result:
        """Run the experiment. The same seed and values give the same result, and nothing else happens."""
        randomness = {"rng": np.random.default_rng(seed)} if self.random else {}
        return self.experiment(**self.settle(given), **randomness)
