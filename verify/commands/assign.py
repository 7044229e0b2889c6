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
@click.option(
    "--derivations", type=click.IntRange(0), default=0, help="How many of them are goals to derive."
)
@click.option(
    "--derive-from", type=_A_FILE, help="A claim file of worked chains, in place of the built-in ones."
)
@click.option(
    "--true", type=click.IntRange(0), help="How many claims to audit are true (default: a quarter)."
)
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
    derivations: int,
    derive_from: Path | None,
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
    from verify.course.derivations import BUILT_IN, derivations_in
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
            audits = problems - derivations
            true = max(audits // 4, int(audits > 1)) if true is None else true
            rules = Rules(title, problems, true, points or most or 10, free_text, factor, column, derivations)
            if rules.flawed < 0 or (derive_from and not derivations):
                raise CourseError(
                    "--true and --derivations are parts of --problems, and --derive-from needs some."
                )
            if not (
                factor >= 1
                and rules.points > 0
                and (not free_text or free_text < rules.points * audits / problems)
            ):
                raise CourseError("--free-text must be below the points of the problems to audit.")
            if roster.is_moodle and not (points or most):
                raise CourseError("the worksheet's maximum grade is no number: give --points.")
            if most and most != rules.points:
                click.echo(f"Note: the roster has this assignment out of {most:g} points.", err=True)
            listed = [each.strip() for name in names for each in name.split(",") if each.strip()]
            bank = making.bank_of(listed, claims, EFFORTS[effort], jobs) if audits else []
            bank += derivations_in(derive_from or BUILT_IN, EFFORTS[effort], jobs) if derivations else []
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
