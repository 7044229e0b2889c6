"""`verify lab`: one subcommand for each lab, built from its parameters when it is asked for."""

from __future__ import annotations

import json
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from verify.labs.lab import Lab
    from verify.labs.parameters import Parameter
    from verify.labs.results import Result

SUFFIXES = (".png", ".svg", ".pdf")


class _LabGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_labs())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(_labs()[cmd_name]) if cmd_name in _labs() else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _labs() and not ctx.resilient_parsing:
            # A section's number, or a part of a name, leads to its lab too.
            typed = args[0].lower()
            related = [name for name, found in _labs().items() if typed in name or typed in found.sections]
            nearest = (related or get_close_matches(typed, _labs(), n=1, cutoff=0))[0]
            ctx.fail(f"There is no lab {args[0]!r}. The nearest is {nearest!r}; `lab` alone lists them all.")
        return super().resolve_command(ctx, args)


@click.group(cls=_LabGroup, invoke_without_command=True, subcommand_metavar="[NAME [OPTIONS]]")
@click.option("--json", "as_json", is_flag=True, help="List the labs and their parameters as JSON.")
@click.pass_context
def lab(ctx: click.Context, as_json: bool) -> None:
    """Run the chapters' experiments, with tables and plots.

    Without a NAME, list the labs. `lab NAME --help` shows a lab's options.
    """
    if ctx.invoked_subcommand:
        if as_json:
            ctx.fail(f"Put --json after the lab's name: lab {ctx.invoked_subcommand} --json")
    elif as_json:
        from verify.labs.data import labs_data

        _print_json(labs_data(_labs().values()))
    else:
        from verify.labs.terminal import print_labs

        print_labs(_labs().values())


def _labs() -> dict[str, Lab]:
    from verify.labs.catalogue import LABS

    return LABS


def _command(chosen: Lab) -> click.Command:
    from verify.labs.parameters import LabError

    seed_help = "Fixes the random draws." if chosen.random else "Has no effect: nothing here is random."

    @click.command(
        chosen.name,
        params=[_option(parameter) for parameter in chosen.parameters],
        short_help=chosen.title,
        help=f"{chosen.title} ({', '.join(chosen.sections)}).\n\n{chosen.setup}",
        epilog=f"Limit: {chosen.limit}." if chosen.limit else None,
    )
    @click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help=seed_help)
    @click.option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        default=f"lab-{chosen.name}.png",
        show_default=True,
        help=f"Where the plot goes. The suffix picks the format: {', '.join(SUFFIXES)}.",
    )
    @click.option("--no-plot", is_flag=True, help="Write no file.")
    @click.option("--json", "as_json", is_flag=True, help="Print the tables, curves and notes as JSON.")
    def run(seed: int, out: Path, no_plot: bool, as_json: bool, **typed: str) -> None:
        if not no_plot:
            _check_destination(out)
        try:
            values = {p.name: p.parse(typed[p.name]) for p in chosen.parameters}
            result = chosen.run(seed, **values)
        except LabError as error:
            raise click.UsageError(f"{_flag(error.parameter)} {error.reason}.") from None
        if not as_json:
            from verify.labs.terminal import print_result

            print_result(chosen, result)
        if not no_plot:
            _write_plot(chosen, result, out)
        if as_json:
            from verify.labs.data import run_data

            _print_json({**run_data(chosen, seed, values, result), "plot": None if no_plot else str(out)})
        elif not no_plot:
            click.echo(f"\nWrote {click.format_filename(out)}")

    return run


def _option(parameter: Parameter) -> click.Option:
    entries = parameter.default if isinstance(parameter.default, tuple) else (parameter.default,)
    letter = "N" if parameter.is_whole else "X"
    return click.Option(
        [_flag(parameter.name)],
        default=",".join(map(str, entries)),
        show_default=True,
        metavar=f"{letter},{letter},..." if parameter.is_list else letter,
        help=f"{parameter.help} Takes {parameter.allowed}.",
    )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _check_destination(out: Path) -> None:
    if out.suffix.lower() not in SUFFIXES:
        raise click.UsageError(f"--out must end in one of {', '.join(SUFFIXES)}, but is {str(out)!r}.")


def _write_plot(chosen: Lab, result: Result, out: Path) -> None:
    from verify.files import write_whole
    from verify.labs.plot import render

    image = render(chosen.title, result.panels, out.suffix.lower().removeprefix("."))
    try:
        write_whole(out, image)
    except OSError as error:
        raise click.ClickException(f"Cannot write {click.format_filename(out)}: {error.strerror}.") from None


def _print_json(data: object) -> None:
    click.echo(json.dumps(data, allow_nan=False))
