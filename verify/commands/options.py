"""The options that every judging command shares."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from verify.effort import EFFORTS

Command = TypeVar("Command", bound=Callable[..., Any])
# Each worker takes about 150 MB, and past this many the longest claim decides the wait.
_MOST_DEFAULT_JOBS = 8


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MOST_DEFAULT_JOBS)


def judging(command: Command) -> Command:
    """Adds the parameters `as_json`, `seed`, `jobs` and `effort`."""
    options = [
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."),
        click.option("--seed", type=click.IntRange(min=0), default=0, help="Seed of the search (default 0)."),
        click.option(
            "--jobs",
            type=click.IntRange(1, 64),
            default=_cores,
            help="Worker processes (default: one a core). The findings do not depend on it.",
        ),
        click.option(
            "--effort",
            type=click.Choice(list(EFFORTS), case_sensitive=False),
            default="normal",
            help="How hard to search: each is ten times the one before (default normal).",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
