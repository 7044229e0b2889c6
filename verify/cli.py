"""The command line. A command imports what it needs when it runs, so `--help` is quick."""

import os

import click

from verify.commands import catalogue


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rl-verify")
def main() -> None:
    """Check reinforcement-learning theory, and find out which assumptions it needs."""
    # The matrices are tiny and the workers are many: BLAS threads would only fight over the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


for command in (catalogue.all_entries,):
    main.add_command(command)
