"""Hypothesis draws the structure of each batch, and shrinks it once one fails. numpy fills the batch."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from random import Random

from hypothesis import HealthCheck, Phase, Verbosity, configuration, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from verify.search.choices import CHOICES_A_ROUND, Choices, chosen_by
from verify.search.sizes import Ladders

_BITS = 6


@st.composite
def _choices(draw: st.DrawFn, ladders: Sequence[Ladders]) -> Choices:
    def pick(options: Sequence[int]) -> int:
        # Before it draws an integer, Hypothesis spends a second on every loaded module's literals, and
        # mixes them in. Bits are spared that, so a checkout and an installed copy choose alike.
        share = sum(draw(st.booleans()) / 2**place for place in range(1, _BITS + 1))
        return options[int(share * len(options))] if len(options) > 1 else options[0]

    return chosen_by(pick, ladders)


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


def with_hypothesis(ladders: Sequence[Ladders], fails: Callable[[Choices], bool], seed: int) -> None:
    """Once a choice fails, this goes on to simpler ones."""
    # Every setting is given, since a CI variable would otherwise change them.
    fixed = settings(
        max_examples=CHOICES_A_ROUND,
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        backend="hypothesis",
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with _no_files_left(), suppress(NoSuchExample):
        find(_choices(ladders), fails, settings=fixed, random=Random(seed))
