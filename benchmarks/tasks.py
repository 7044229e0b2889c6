"""Where `all` spends its time: the CPU seconds of every claim and every dropped assumption.

python -m benchmarks.tasks [ID or TOPIC]... [--seed N] [--verbose]
"""

import time

import click

from theorems.catalogue import select
from theorems.entry import Result
from verify.findings import AssumptionFinding, Finding
from verify.running import run


def _line(found: Finding | AssumptionFinding, verbose: bool) -> str:
    if isinstance(found, Finding):
        name, word, instance = found.claim.name, found.verdict.value, found.counterexample or found.tightest
        reason = found.reason or ("" if found.tightness is None else f"tightness {found.tightness:.4g}")
        if found.instances and found.at_risk < found.instances:
            reason += f" ({found.at_risk} at risk)"
    else:
        name, word, instance = f"without {found.assumption.name}", found.status.value, found.instance
        reason = "" if found.instances or instance else found.reason
    shown = (
        f" {instance.values}: {instance.left.value} vs {instance.right.value}" if instance and verbose else ""
    )
    return f"{name:32} {word:9} {found.instances:7} {reason}{shown[:400]}"


@click.command()
@click.argument("names", nargs=-1)
@click.option("--seed", default=0)
@click.option("--verbose", is_flag=True, help="Print each counterexample too.")
def main(names: tuple[str, ...], seed: int, verbose: bool) -> None:
    total = 0.0
    for entry in select(*names):
        clock = [time.process_time()]
        findings = run(entry, seed=seed, progress=lambda *_, clock=clock: clock.append(time.process_time()))
        found: list[Finding | AssumptionFinding] = [each.finding for each in findings.pitfalls]
        for result in findings.results:
            found += [*result.parts, *result.assumptions, *result.near_misses]
        total += clock[-1] - clock[0]
        click.echo(
            f"{clock[-1] - clock[0]:5.2f} {entry.id}{'' if isinstance(entry, Result) else ' (pitfall)'}"
        )
        for each, before, after in zip(found, clock, clock[1:], strict=False):
            click.echo(f"  {after - before:5.2f} {_line(each, verbose)}")
    click.echo(f"{total:5.2f} CPU seconds in all")


if __name__ == "__main__":
    main()
