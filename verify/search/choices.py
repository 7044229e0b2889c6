"""The structure of a batch, and a schedule of such choices that depends on the seed alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from verify.search.sizes import Ladders


@dataclass(frozen=True)
class Choices:
    """All that decides a batch, given the search's own seed."""

    problem: int
    sizes: tuple[tuple[str, int], ...]
    seed: int


class Enough(BaseException):
    """The budget is spent. Hypothesis lets a `BaseException` through, as it does Ctrl-C."""


# Calls its second argument on new choices, until that is true or raises `Enough`.
Explorer = Callable[[Sequence[Ladders], Callable[[Choices], bool], int], None]
CHOICES_A_ROUND = 60


def chosen_by(pick: Callable[[Sequence[int]], int], ladders: Sequence[Ladders]) -> Choices:
    seed, problem = pick(range(100)), pick(range(len(ladders)))
    chosen: dict[str, int] = {}
    for name in ladders[problem].rungs:
        chosen[name] = pick(ladders[problem].affordable(name, chosen))
    return Choices(problem, tuple(ladders[problem].completed(chosen).items()), seed)


def on_schedule(ladders: Sequence[Ladders], fails: Callable[[Choices], bool], seed: int) -> None:
    # Of Python's generator, only `random()` is promised to stay the same in every version.
    uniform = Random(seed).random
    for _ in range(CHOICES_A_ROUND):
        if fails(chosen_by(lambda options: options[int(uniform() * len(options))], ladders)):
            return
