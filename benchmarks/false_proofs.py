"""Offer the prover false claims, with no search to stop it. It must prove none of them.

python -m benchmarks.false_proofs catalogue
python -m benchmarks.false_proofs mutants --count 5000 --seed 0
"""

import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from theorems.catalogue import ENTRIES
from theorems.claim import Claim
from theorems.entry import Pitfall, Result
from theorems.language import IllTyped, Kind, Number, Term, Variable
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import Op
from theorems.language.term import Apply
from theorems.lemmas import LEMMAS
from theorems.unproved import UNPROVED
from verify.checking.running import sources_at
from verify.effort import EFFORTS
from verify.judging import judge
from verify.proof.proving import prove

TRUE_STEPS = Path(__file__).with_name("true_steps.md")
_GLANCE = EFFORTS["quick"].share(20)
_CONFUSED: tuple[tuple[object, ...], ...] = (
    (Op.LE, Op.LT, Op.GE, Op.GT, Op.EQ),
    (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE),
    (Op.SQRT, Op.LOG, Op.EXP, Op.ABS, Op.NEGATE, Op.FLOOR, Op.CEILING),
    (Op.LARGER, Op.SMALLER),
    (Op.AND, Op.OR, Op.IFF, Op.IMPLIES),
    (Fold.SUM, Fold.MAX, Fold.MIN),
)


def homework() -> list[Claim]:
    (source,) = sources_at(TRUE_STEPS)
    tests = [item.test for argument in source.arguments("") for item in argument.items if item.test]
    return [test.context.claim(test.statement) for test in tests]


def provable_parts() -> list[Claim]:
    results = [each for each in ENTRIES.values() if isinstance(each, Result) and each.id not in UNPROVED]
    return [part for each in results for part in each.parts]


def _slips(term: Term, names: tuple[Variable, ...]) -> Iterator[Term]:
    """What a careless hand might write for this term."""
    labels = next((each for each in _CONFUSED if term.label in each), ())
    for label in labels if isinstance(term, Apply | Reduce) else ():
        with suppress(IllTyped):
            yield term.build(label, *term.args)
    with suppress(IllTyped):
        yield term.func(*term.args[::-1]) if isinstance(term, Apply) else term
    yield from (each for each in (*term.args, *names) if each.type == term.type)
    if isinstance(term, Number):
        yield from map(Number, (term.label + 1, term.label - 1, term.label / 2))
    elif term.type.kind is Kind.REAL:
        yield from (2 * term, term / 2, -term, term + 1, abs(term))


def _mutated(term: Term, names: tuple[Variable, ...], rng: random.Random) -> Term:
    """One slip, at a place chosen evenly among all."""
    position = rng.choices(range(-1, len(term.args)), [1, *(arg.extent[0] for arg in term.args)])[0]
    if position < 0:
        return rng.choice([*_slips(term, names), term])
    return term.func(
        *term.args[:position], _mutated(term.args[position], names, rng), *term.args[position + 1 :]
    )


def refuted_mutants(claims: list[Claim], rng: random.Random) -> Iterator[Claim]:
    """Without end: each has one or two slips or lacks one assumption, and has a counterexample."""
    seen = set(claims)
    while True:
        mutant = claim = replace(rng.choice(claims), twins=())
        with suppress(IllTyped, ValueError):
            if claim.in_force and rng.random() < 0.1:
                mutant = claim.dropping(rng.choice(claim.in_force).name)
            for _ in range(rng.choice((1, 1, 2)) if mutant is claim else 0):
                mutant = replace(mutant, conclusion=_mutated(mutant.conclusion, claim.variables, rng))
            if mutant not in seen:
                seen.add(mutant)
                if judge(mutant, effort=_GLANCE, thorough=False, scheduled=True).counterexample:
                    yield mutant


def known_false() -> Iterator[Claim]:
    """The pitfalls, the near misses, and each provable part without an assumption that it needs."""
    for entry in ENTRIES.values():
        yield from [entry.claim] if isinstance(entry, Pitfall) else entry.near_misses
    for part in provable_parts():
        for each in part.in_force:
            found = judge(part, effort=EFFORTS["quick"].share(4), dropping=each.name, scheduled=True)
            if found.counterexample or found.undefined_at:
                yield part.dropping(each.name)


def _offer(claims: Iterable[Claim]) -> None:
    count = wrong = 0
    for count, claim in enumerate(claims, 1):
        if prove(claim):
            wrong += 1
            click.echo(f"PROVED, AND FALSE: {claim.conclusion} without {claim.without}")
        if count % 100 == 0:
            click.echo(f"{count} offered")
    click.echo(f"{wrong} of {count} false claims were proved")
    raise SystemExit(bool(wrong))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
def coverage() -> None:
    """The other side: every result that is not listed as unproved must be proved."""
    parts = provable_parts()
    missed = [each for each in parts if not prove(each)]
    for each in missed:
        click.echo(f"not proved: {each.conclusion}")
    click.echo(f"{len(parts) - len(missed)} of {len(parts)} parts were proved")
    raise SystemExit(bool(missed))


@main.command()
def catalogue() -> None:
    _offer(known_false())


@main.command()
@click.option("--count", default=5000)
@click.option("--seed", default=0)
@click.option(
    "--homework-only", is_flag=True, help="Leave out the catalogue and the lemmas, which take longer."
)
def mutants(count: int, seed: int, homework_only: bool) -> None:
    claims = homework() if homework_only else [*homework(), *provable_parts(), *LEMMAS]
    _offer(each for _, each in zip(range(count), refuted_mutants(claims, random.Random(seed)), strict=False))


if __name__ == "__main__":
    main()
