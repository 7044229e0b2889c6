"""The catalogue under many seeds: no false alarm, and the same audit on each.

python -m benchmarks.seeds [ID or TOPIC]... [--seeds N] [--first N] [--jobs N]
"""

from collections import defaultdict

import click

from verify.findings import Findings
from verify.running import run


def _outcomes(findings: Findings) -> dict[str, str]:
    outcomes = {each.pitfall.id: each.finding.verdict.value for each in findings.pitfalls}
    for found in findings.results:
        name = found.result.id
        outcomes |= {f"{name}/{x.claim.name}": x.verdict.value for x in (*found.parts, *found.near_misses)}
        outcomes |= {f"{name} without {x.assumption.name}": x.status.value for x in found.assumptions}
    return outcomes


@click.command()
@click.argument("names", nargs=-1)
@click.option("--seeds", default=20)
@click.option("--first", default=0, help="The first seed.")
@click.option("--jobs", default=2)
def main(names: tuple[str, ...], seeds: int, first: int, jobs: int) -> None:
    seen: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    failures = 0
    for seed in range(first, first + seeds):
        findings = run(*names, seed=seed, jobs=jobs)
        failures += not findings.as_expected
        click.echo(f"seed {seed}: {'as expected' if findings.as_expected else 'NOT AS EXPECTED'}")
        for name, outcome in _outcomes(findings).items():
            seen[name][outcome].append(seed)
    varying = {name: outcomes for name, outcomes in seen.items() if len(outcomes) > 1}
    for name, outcomes in varying.items():
        click.echo(f"{name}: " + "; ".join(f"{word} on {which}" for word, which in outcomes.items()))
    click.echo(
        f"{seeds - failures} of {seeds} seeds as expected. {len(varying)} of {len(seen)} findings vary."
    )
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
