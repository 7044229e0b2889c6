"""The command line. A command imports what it needs when it runs, so `--help` is quick."""

import os
from importlib import import_module
from pkgutil import iter_modules

import click

from verify import commands


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rl-verify")
def main() -> None:
    """Check reinforcement-learning theory, and find out which assumptions it needs."""
    # The matrices are tiny and the workers are many: BLAS threads would only fight over the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


# Every click command that a module of `verify.commands` defines is a command of the program.
for module in iter_modules(commands.__path__):
    for value in vars(import_module(f"verify.commands.{module.name}")).values():
        if isinstance(value, click.Command):
            main.add_command(value)
