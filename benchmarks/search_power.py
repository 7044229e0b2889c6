"""The share of false claims that the search refutes.

python -m benchmarks.search_power [ID or TOPIC]... [--seeds N] [--effort NAME]

A mutant counts as false once any run has certified a counterexample to it.
"""

import time

import click

from benchmarks.mutants import growing_bounds, mutants
from theorems.catalogue import select
from theorems.claim import Claim
from theorems.entry import Result
from verify.effort import EFFORTS
from verify.judging import judge


@click.command()
@click.argument("names", nargs=-1)
@click.option("--seeds", default=10)
@click.option("--effort", default="normal", type=click.Choice(list(EFFORTS)))
@click.option("--deep", is_flag=True, help="Try each mutant that survives once more, at deep effort.")
def main(names: tuple[str, ...], seeds: int, effort: str, deep: bool) -> None:
    results = [entry for entry in select(*names) if isinstance(entry, Result)]
    claims = [(f"{result.id}/", part) for result in results for part in result.parts]
    refuted, runs, seconds = 0, 0, 0.0
    for prefix, claim in [*(("", each) for each in growing_bounds()), *claims]:
        for mutant in mutants(claim):
            start = time.process_time()
            found = sum(_is_refuted(mutant, seed, effort) for seed in range(seeds))
            spent = time.process_time() - start
            if found or (deep and _is_refuted(mutant, seeds, "deep")):
                refuted, runs, seconds = refuted + found, runs + seeds, seconds + spent
                if found < seeds:
                    click.echo(f"{found} of {seeds}: {prefix}{mutant.name}")
            else:
                click.echo(f"perhaps true: {prefix}{mutant.name}")
    click.echo(
        f"Refuted in {refuted} of {runs} runs on false mutants, in {seconds / runs:.2f} CPU seconds each."
    )


def _is_refuted(claim: Claim, seed: int, effort: str) -> bool:
    return bool(judge(claim, seed=seed, effort=effort, thorough=False, scheduled=True).counterexample)


if __name__ == "__main__":
    main()
