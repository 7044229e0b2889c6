"""The commands on the catalogue: `all`, `audit`, `list` and `show`."""

import json

import click

from verify.commands.options import judging


@click.command("all")
@click.argument("names", nargs=-1)
@judging
def all_entries(names: tuple[str, ...], as_json: bool, seed: int, jobs: int, effort: str) -> None:
    """Judge and audit the catalogue, and write a report."""
    from verify.report.data import findings_data
    from verify.running import run

    findings = run(*names, seed=seed, effort=effort, jobs=jobs)
    click.echo(json.dumps(findings_data(findings)))
    raise SystemExit(0 if findings.as_expected else 1)
