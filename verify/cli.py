"""The command line. A command imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from verify import commands


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            # click would exit with 1, which here means that something was refuted.
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f": {click.format_filename(error.filename)}" if error.filename else ""
            click.echo(f"Error: {error.strerror or error}{place}", err=True)
            ctx.exit(2)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rl-verify")
def main() -> None:
    """Check reinforcement-learning theory, and find out which assumptions it needs."""
    # The matrices are tiny and the workers are many: BLAS threads would only fight over the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing sympy makes many objects and no garbage. Searching them for it doubles a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Formulas are Unicode. A Windows pipe, or the C locale, would otherwise fail on the first γ.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


# Every click command that a module of `verify.commands` defines is a command of the program.
for module in iter_modules(commands.__path__):
    for value in vars(import_module(f"verify.commands.{module.name}")).values():
        if isinstance(value, click.Command):
            main.add_command(value)
