"""The command `assign`."""

import json
from pathlib import Path

import click
from click.core import ParameterSource

from verify.commands.options import judging

_A_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_WITH_ADD = ("roster_path", "out", "adding", "gradescope", "as_json", "jobs")


@click.command("assign")
@click.argument("roster_path", metavar="ROSTER", type=_A_FILE)
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="A new folder.")
@click.option(
    "--topic",
    "--result",
    "names",
    multiple=True,
    metavar="NAME",
    help="A topic or a result's id, as `list` shows them. Repeat it, or use commas (default: all).",
)
@click.option("--claims", multiple=True, type=_A_FILE, help="A claim file with true theorems of your own.")
@click.option("--problems", type=click.IntRange(1, 50), default=5, help="Problems on a sheet (default 5).")
@click.option("--true", type=click.IntRange(0), help="How many of them are true (default: about a quarter).")
@click.option(
    "--points", type=click.FloatRange(0.01, 10_000), help="For a whole sheet (default: the roster's, or 10)."
)
@click.option(
    "--free-text",
    type=click.FloatRange(0),
    default=0,
    help="Points, of those, for answers in words (default 0).",
)
@click.option(
    "--factor",
    type=click.FloatRange(1, 10**6),
    default=4,
    help="How many times as weak a repair's bound may be, for full marks (default 4).",
)
@click.option("--title", default="Theorem audit", help="The heading of each sheet.")
@click.option("--column", default="", help="The roster's column that takes the marks.")
@click.option("--add", "adding", is_flag=True, help="Give sheets to the students who are new in ROSTER.")
@click.option("--gradescope", is_flag=True, help="Also write DIR/autograder.zip.")
@judging
def assign(
    roster_path: Path,
    out: Path,
    names: tuple[str, ...],
    claims: tuple[Path, ...],
    problems: int,
    true: int | None,
    points: float | None,
    free_text: float,
    factor: float,
    title: str,
    column: str,
    adding: bool,
    gradescope: bool,
    as_json: bool,
    seed: int | None,
    jobs: int,
    effort: str,
) -> None:
    """Make a theorem-audit assignment, with a different sheet for each student.

    ROSTER is a CSV file: a Canvas gradebook export, a Moodle grading worksheet, or a list under `id,name`.
    Hand out DIR/handouts, and keep the rest of DIR to yourself.
    """
    from verify.course import making
    from verify.course.assignment import Rules
    from verify.course.errors import CourseError
    from verify.course.roster import Roster
    from verify.course.spreadsheets import text_at
    from verify.effort import EFFORTS
    from verify.report.wording import counted

    context = click.get_current_context()
    changed = (x for x in context.params if context.get_parameter_source(x) is not ParameterSource.DEFAULT)
    if adding and any(name not in _WITH_ADD for name in changed):
        raise click.UsageError("--add keeps the assignment's own rules and problems: leave out the others.")
    try:
        roster = Roster.of(text_at(roster_path), str(roster_path))
        if adding:
            assignment, new = making.add(out, roster, gradescope)
        else:
            making.require_new(out)
            column = roster.column_for(column, title)
            most = roster.most_points(column)
            true = max(problems // 4, int(problems > 1)) if true is None else true
            rules = Rules(title, problems, true, points or most or 10, free_text, factor, column)
            if not (true <= problems and free_text < rules.points and factor >= 1):
                raise CourseError(
                    "--true cannot be above --problems, and --free-text must be below --points."
                )
            if most and most != rules.points:
                click.echo(f"Note: the roster has this assignment out of {most:g} points.", err=True)
            listed = [each.strip() for name in names for each in name.split(",") if each.strip()]
            bank = making.bank_of(listed, claims, EFFORTS[effort], jobs)
            assignment = making.create(out, roster, rules, bank, seed, gradescope)
            new = len(assignment.sheets)
    except CourseError as error:
        raise click.UsageError(str(error)) from None
    if as_json:
        students = [
            {"id": x.id, "name": x.name, "problems": assignment.sheets[x.id]} for x in assignment.students
        ]
        click.echo(json.dumps({"schema": 1, "max_score": assignment.rules.points, "students": students}))
        return
    rules, different = assignment.rules, len(set(map(frozenset, assignment.sheets.values())))
    click.echo(
        f"Wrote {counted(new, 'sheet')} of {counted(rules.problems, 'problem')}, "
        f"for {rules.points:g} points. "
        f"The class of {len(assignment.sheets):,} has {counted(different, 'different set')}.\n"
        f"Hand out:          {out / 'handouts'}\n"
        f"Keep to yourself:  the rest of {out}, with the answers in {out / 'key'}\n"
        + f"For Gradescope:    {out / 'autograder.zip'}\n" * (out / "autograder.zip").exists()
        + f"Then mark with:    rl-verify grade {out} SUBMISSIONS"
    )


# The usual default of 0 would let any student make the key.
for option in assign.params:
    if option.name == "seed" and isinstance(option, click.Option):
        option.default, option.help = None, "Deal the same sheets again (default: a random secret)."
