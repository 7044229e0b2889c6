"""How long each command keeps its user waiting, process start included. Needs a Unix.

python -m benchmarks.waiting [WORD]... [--repeats N]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import click

CORE = "hoeffding-radius union-bound regret-identity reward-perturbation neumann-series contraction"
COMMANDS = ("--help", "list", "show simulation-lemma", f"all {CORE}", "all --effort quick", "all")


def _timed(command: str, folder: str) -> tuple[float, float]:
    """Seconds, and the most megabytes that any one of its processes held."""
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent.parent)}
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "verify", *command.split()]
    process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"'{command}' exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


@click.command()
@click.argument("words", nargs=-1)
@click.option("--repeats", default=3)
def main(words: tuple[str, ...], repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for command in COMMANDS:
            if all(word in command for word in words):
                seconds, megabytes = zip(*(_timed(command, folder) for _ in range(repeats)), strict=True)
                click.echo(f"{median(seconds):6.2f} s {max(megabytes):5.0f} MB  {command}")


if __name__ == "__main__":
    main()
