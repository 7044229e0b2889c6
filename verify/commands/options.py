"""The options that every judging command shares."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from verify.effort import EFFORTS

Command = TypeVar("Command", bound=Callable[..., Any])
# Each worker takes about 150 MB, and past this many the longest claim decides the wait.
_MOST_DEFAULT_JOBS = 8
_SUFFIXES = (".html", ".htm", ".md", ".markdown", ".json")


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


def writable(path: Path) -> Path:
    """Refuse now what could only fail after the whole run."""
    if path.suffix.lower() not in _SUFFIXES:
        raise click.BadParameter(f"'{path}' must end in .html, .md or .json, which picks the format.")
    if path.is_dir():
        raise click.BadParameter(f"'{path}' is a directory.")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise click.BadParameter(f"the folder '{path.parent}' does not exist.")
    if not os.access(folder, os.W_OK):
        raise click.BadParameter(
            f"'{path}' is in a folder that cannot be written to. Name another with --out."
        )
    return path


def out_option(command: Command) -> Command:
    """Adds the parameter `out`: a path for `verify.report.saving.save`, or None."""
    return click.option(
        "--out",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        callback=lambda context, parameter, path: path and writable(path),
        help="Write the report here, as .html, .md or .json.",
    )(command)


def claim_options(command: Command) -> Command:
    """Adds the parameters `setting` and `label`, for commands that read a user's file."""
    names = click.Choice(
        ["algebra", "mdp", "episodic", "samples", "generative", "bandit"], case_sensitive=False
    )
    setting = click.option(
        "--setting",
        type=names,
        callback=lambda context, parameter, name: name or "",
        help="For claims with no `Setting:` line.",
    )
    label = click.option(
        "--claim", "label", default="", metavar="LABEL", help="Only the claim with this \\label or title."
    )
    return setting(label(command))
