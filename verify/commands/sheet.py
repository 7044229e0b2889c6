"""The command `sheet`."""

from pathlib import Path

import click


@click.command("sheet")
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def sheet(path: Path) -> None:
    """Check that your answers to an assignment can be read, before you hand them in.

    It does not say whether they are right. The exit status is 2 if one is blank or unreadable.
    """
    from verify.course.answers import sheet_in
    from verify.course.readability import notes_on
    from verify.course.submissions import File, on_disk
    from verify.reading.errors import Refusal

    try:
        notes = notes_on(sheet_in(File(path.name, lambda: on_disk(path.resolve())).text()))
    except Refusal as refusal:
        raise click.UsageError(refusal.of(str(path))) from None
    if not notes:
        raise click.UsageError(f"{path} is not a handout: it has no heading “Problem 1”.")
    troubles = sum(each.is_trouble for each in notes)
    click.echo("\n".join(map(str, notes)))
    verdict = f"See to the {troubles} marked with !." if troubles else "Every answer can be read."
    click.echo(f"\n{verdict} This does not say whether any is right.")
    raise SystemExit(2 if troubles else 0)
