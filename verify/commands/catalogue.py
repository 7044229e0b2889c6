"""The commands on the catalogue: `all`, `audit`, `list` and `show`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.commands.options import claim_options, judging, out_option, writable

if TYPE_CHECKING:
    from theorems.entry import Pitfall, Result
    from verify.findings import Findings
    from verify.report.blocks import Block

_REPORT = Path("verify-report.html")


class _Refused(click.ClickException):
    """One line, without the usage: the call was well formed."""

    exit_code = 2


@click.command("all")
@click.argument("names", nargs=-1, metavar="[TOPIC_OR_ID]...")
@out_option
@click.option("--no-report", is_flag=True, help=f"Do not write {_REPORT}.")
@judging
def all_entries(
    names: tuple[str, ...], out: Path | None, no_report: bool, as_json: bool, **search: Any
) -> None:
    """Judge and audit the catalogue, and write a report.

    The report is verify-report.html, unless --out names another. Give topics or ids to run fewer
    entries: `list` shows them. Exits 0 if every result held and every pitfall was refuted, and 1 if not.
    """
    from verify.report.summary import summary_blocks

    if out and no_report:
        raise click.UsageError("--out names a report, and --no-report asks for none.")
    report = None if no_report else out or writable(_REPORT)
    findings = _run(_selected(names), search)
    _present(findings, summary_blocks(findings), as_json, report)
    raise SystemExit(0 if findings.as_expected else 1)


@click.command("show")
@click.argument("names", nargs=-1, required=True, metavar="ID...")
@out_option
@judging
def show(names: tuple[str, ...], out: Path | None, as_json: bool, **search: Any) -> None:
    """Show a result, its evidence and its counterexamples."""
    from verify.report.entries import pitfall_section, result_section

    findings = _run(_selected(names), search)
    sections = [result_section(each, with_checklist=False) for each in findings.results]
    _present(findings, [*sections, *map(pitfall_section, findings.pitfalls)], as_json, out)
    raise SystemExit(0 if findings.as_expected else 1)


@click.command("audit")
@click.argument("names", nargs=-1, required=True, metavar="ID_OR_FILE...")
@claim_options
@out_option
@judging
def audit(
    names: tuple[str, ...], label: str, setting: str, out: Path | None, as_json: bool, **search: Any
) -> None:
    """Find out which assumptions a theorem needs: one of the catalogue's, or your own in a file.

    Each assumption is dropped in turn, the silent ones too, and the theorem checklist is answered.
    """
    from verify.report.entries import audit_section, pitfall_section

    paths = [each for each in names if Path(each).suffix[1:].isalpha() or Path(each).is_file()]
    ids = [each for each in names if each not in paths]
    own = [theorem for each in paths for theorem in _own_theorems(Path(each), label, setting)]
    findings = _run([*(_selected(ids) if ids else ()), *own], search)
    sections = [*map(audit_section, findings.results), *map(pitfall_section, findings.pitfalls)]
    _present(findings, sections, as_json, out, f"Audit of {', '.join(names)}")
    is_refuted = any(each.verdict == "refuted" for each in findings.results)
    raise SystemExit(0 if findings.as_expected else 2 if paths and not is_refuted else 1)


def _own_theorems(path: Path, label: str, setting: str) -> list[Result]:
    from verify.checking.auditing import theorems_in
    from verify.reading.errors import Refusal

    try:
        return theorems_in(path, label, setting)
    except Refusal as refusal:
        raise _Refused(refusal.of(str(path))) from None


@click.command("list")
@click.argument("words", nargs=-1, metavar="[TOPIC_SECTION_OR_WORD]...")
@click.option("--assumptions", is_flag=True, help="List what each entry assumes.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
def list_entries(words: tuple[str, ...], assumptions: bool, as_json: bool) -> None:
    """List the catalogue, or the entries that match.

    \b
    Examples:
      list bandits         a topic
      list 29.6            a section of the course
      list hoeffding       a word of an id, a title, a summary or an assumption's name
      list pitfalls
    """
    import json

    from theorems.catalogue import TOPICS
    from verify.report import terminal
    from verify.report.listing import list_blocks, list_data, matching

    entries = matching(*words)
    if as_json:
        click.echo(json.dumps({"schema": 1, "entries": list_data(entries)}))
    elif entries:
        terminal.show(*list_blocks(entries, assumptions))
    if not entries:
        raise click.ClickException(
            f"nothing matches '{' '.join(words)}'. The topics are {', '.join(TOPICS)}."
        )


def _selected(names: Iterable[str]) -> list[Result | Pitfall]:
    from theorems.catalogue import UnknownEntry, select

    try:
        return select(*names)
    except UnknownEntry as unknown:
        raise _Refused(f"{unknown} The command `list` shows them all.") from None


def _run(entries: Iterable[Result | Pitfall], search: dict[str, Any]) -> Findings:
    from verify.files import scratch_folder
    from verify.report.summary import progress_bar
    from verify.running import run

    with scratch_folder(), progress_bar() as progress:
        return run(*entries, progress=progress, **search)


def _present(
    findings: Findings, blocks: Iterable[Block], as_json: bool, out: Path | None, title: str = ""
) -> None:
    from verify.report import saving, terminal
    from verify.report.data import findings_data
    from verify.report.overview import TITLE, report_blocks

    if as_json:
        click.echo(saving.as_json(findings_data(findings)))
    else:
        terminal.show(*blocks)
    if out:
        saving.save(out, title or TITLE, lambda: report_blocks(findings), lambda: findings_data(findings))
        if not as_json:
            click.echo(f"Report: {click.format_filename(out)}")
