"""A run in a terminal: progress while it lasts, and then a line for each entry."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from theorems.catalogue import TOPICS
from verify.findings import Findings, PitfallFinding
from verify.report import wording
from verify.report.blocks import Badge, Block, Items, Line, Paragraph, Quiet, Strong, Table, joined
from verify.report.evidence import fall_badge
from verify.report.overview import Found, by_topic, is_through_finite, needs, surprises, totals

_LEGEND = """\
proved: a machine-checked proof covers every size and value
held: no counterexample was found, which is no proof
tight: the largest ratio of the quantity to its bound
needs: the assumptions without which it is false"""
_FINITE = "\nfinite form: a limit or a rate, checked through a finite statement"


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int, str], None]]:
    """On standard error, if that is a terminal. It is gone afterwards."""
    columns = (
        BarColumn(30),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    # No thread redraws it: workers are forked, and a child must not inherit a lock that a thread holds.
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda done, total, name: bar.update(
            task, completed=done, total=total, description=name, refresh=True
        )


def summary_blocks(findings: Findings) -> Iterator[Block]:
    rows: list[list[Line]] = []
    for topic, entries in by_topic(findings).items():
        rows += [[TOPICS.get(topic, "Theorems")], *map(_row, entries)]
    yield Table(("", "verdict", "instances", "tight", "needs", ""), rows, "summary")
    if findings.results:
        yield Paragraph(Quiet(_LEGEND + _FINITE * any(map(is_through_finite, findings.results))))
    if unexpected := [(Strong(name), f": {what}.") for name, what in surprises(findings)]:
        yield Items(unexpected)
    yield Paragraph((joined((Strong(figure), f" {what}") for figure, what in totals(findings)), "."))


def _row(found: Found) -> list[Line]:
    if isinstance(found, PitfallFinding):
        return [f"  {found.pitfall.id}", fall_badge(found.finding), "", "", "", Quiet("pitfall")]
    tightness = "" if found.tightness is None else wording.ratio(found.tightness)
    caveat = Strong(found.evidence) if found.evidence else Quiet("finite form" * is_through_finite(found))
    return [
        f"  {found.result.id}",
        Badge(found.verdict),
        f"{found.instances:>9,}",
        tightness,
        needs(found),
        caveat,
    ]
