"""The command `grade`."""

import json
from pathlib import Path

import click

from verify.commands.options import judging

_MOST_NAMED = 10


@click.command("grade")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--drop", multiple=True, metavar="PROBLEM", help="Leave this problem out, from now on.")
@judging
def grade(
    folder: Path, submissions: Path, drop: tuple[str, ...], as_json: bool, seed: int, jobs: int, effort: str
) -> None:
    """Mark an assignment, and write DIR/marks.

    SUBMISSIONS is a folder or a zip of the whole class, named as Canvas or Moodle name them, or as ID.md.
    Fill in the column `mark` of DIR/marks/review.csv, and run it again: your marks are kept.
    """
    from verify.course import pages, results
    from verify.course.errors import CourseError
    from verify.effort import EFFORTS

    try:
        found = results.grade(folder, submissions, drop, seed, EFFORTS[effort], jobs)
    except CourseError as error:
        raise click.UsageError(str(error)) from None
    if as_json:
        click.echo(json.dumps(found.as_data()))
        return
    out = folder / results.FOLDER
    unusual = [f"  {each.student.id}: {', '.join(each.status)}" for each in found.papers if each.status]
    unusual += [f"  {name!r} is named for nobody on the roster" for name in found.nobodys]
    if len(unusual) > _MOST_NAMED:
        unusual[_MOST_NAMED:] = [f"  and {len(unusual) - _MOST_NAMED} more, which the summary lists"]
    is_open = any(each.needs_review for each in found.papers)
    lines = [
        pages.headline(found.papers),
        *unusual,
        *pages.what_was_dropped(found.papers),
        f"Review:    {out / results.REVIEW}" + "  (fill in `mark`, and run this again)" * is_open,
        f"Upload:    {out / results.UPLOAD}" + "  (no grade yet for those who wait)" * is_open,
        f"Feedback:  {out / 'feedback'}",
        f"Summary:   {out / results.SUMMARY}",
    ]
    click.echo("\n".join(lines))
