"""Hypothesis draws the structure of each batch, and shrinks it once one fails. numpy fills the batch."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from random import Random

from hypothesis import HealthCheck, Phase, Verbosity, configuration, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from verify.search.sizes import Ladders


@dataclass(frozen=True)
class Choices:
    """All that decides a batch, given the search's own seed."""

    problem: int
    sizes: tuple[tuple[str, int], ...]
    seed: int


class Enough(BaseException):
    """The budget is spent. Hypothesis lets a `BaseException` through, as it does Ctrl-C."""


@st.composite
def _choices(draw: st.DrawFn, ladders: Sequence[Ladders]) -> Choices:
    # Hypothesis mixes in literals of 100 and up from whatever code is loaded. Smaller draws never meet
    # them, so a checkout and an installed copy make the same choices.
    seed, problem = draw(st.integers(0, 99)), draw(st.integers(0, len(ladders) - 1))
    chosen: dict[str, int] = {}
    for name in ladders[problem].rungs:
        chosen[name] = draw(st.sampled_from(ladders[problem].affordable(name, chosen)))
    return Choices(problem, tuple(ladders[problem].completed(chosen).items()), seed)


@contextmanager
def _no_files_left() -> Iterator[None]:
    """Hypothesis keeps a cache in the working directory even when it has no database."""
    before = vars(configuration).get("__hypothesis_home_directory")
    with tempfile.TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(before)


def explore(ladders: Sequence[Ladders], fails: Callable[[Choices], bool], seed: int) -> None:
    """Call `fails` on new choices, and then on simpler ones if it is true, until it raises `Enough`."""
    # Every setting is given, since a CI variable would otherwise change them.
    fixed = settings(
        max_examples=60,
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        backend="hypothesis",
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with _no_files_left(), suppress(Enough, NoSuchExample):
        find(_choices(ladders), fails, settings=fixed, random=Random(seed))
