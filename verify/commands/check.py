"""The command `check`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.commands.options import claim_options, judging, out_option

if TYPE_CHECKING:
    from verify.checking.results import CheckedFile
    from verify.checking.running import Source


@click.command("check")
@click.argument(
    "paths", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False, path_type=Path)
)
@claim_options
@click.option("--no-hints", is_flag=True, help="Do not look for repairs.")
@click.option("--watch", is_flag=True, help="Check again on each save, until Ctrl-C.")
@out_option
@judging
def check(
    paths: tuple[Path, ...],
    setting: str,
    label: str,
    no_hints: bool,
    watch: bool,
    out: Path | None,
    as_json: bool,
    seed: int,
    jobs: int,
    effort: str,
) -> None:
    """Find the first wrong step in a derivation.

    FILE is Markdown, LaTeX, a notebook or plain text; a folder of them; or - for standard input.

    The exit status is 1 if a step is wrong, 2 if something could not be read or decided, and otherwise 0.
    """
    from verify.checking.results import exit_status
    from verify.checking.running import bench_for, checked_files
    from verify.checking.watching import saves

    if watch and Path("-") in paths:
        raise click.UsageError("--watch needs a file or a folder, not standard input.")
    if out and out.resolve() in (each.resolve() for each in paths):
        raise click.UsageError(f"--out would write over '{out}', which is being checked.")
    with bench_for(seed, effort, jobs) as bench:
        for _ in saves(paths) if watch else [None]:
            if watch and not as_json:
                click.clear()
            found = checked_files(_sources(paths, out), bench, setting, not no_hints, label)
            files = _presented(found, as_json, out)
            if watch:
                click.echo("Watching for changes. Ctrl-C stops.", err=True)
    raise SystemExit(exit_status(files))


def _sources(paths: Sequence[Path], out: Path | None) -> "Iterator[Source]":
    from verify.checking.running import Source, sources_at
    from verify.reading.documents.files import read_stream

    piped = Source("-", cache(lambda: read_stream(sys.stdin.buffer)))
    for path in paths:
        found = [piped] if path == Path("-") else sources_at(path)
        # An earlier report in the folder is not homework.
        yield from (
            each for each in found if not (out and each.path and each.path.resolve() == out.resolve())
        )


def _presented(found: "Iterable[CheckedFile]", as_json: bool, out: Path | None) -> "list[CheckedFile]":
    import json

    from verify.checking import page
    from verify.checking.data import files_data

    files = []
    for file in found:
        files.append(file)
        if file.error:
            click.echo(file.error, err=True)
        elif not as_json:
            from verify.report import terminal

            click.echo("\n" * (len(files) > 1), nl=False)
            terminal.show(*page.file_blocks(file))
    if as_json:
        click.echo(json.dumps(files_data(files)))
    elif len(files) > 1:
        click.echo(f"\n{page.tally(files)}")
    if out:
        from verify.report.saving import save

        blocks = [block for file in files for block in page.file_blocks(file)]
        save(out, "Checked derivations", lambda: blocks, lambda: files_data(files))
    return files
