"""Fuzz the formula reader: `python -m benchmarks.formulas --seconds 600`.

Each random formula must read back as itself. Damaged copies of it, and of the examples in the manual, must be
read or refused: with no traceback, with a place inside the text, and quickly.
"""

import re
import sys
import time
import traceback
from collections import Counter
from itertools import count
from pathlib import Path
from random import Random

import click

from benchmarks.random_formulas import DECLARATIONS, Writer, shape
from verify.reading.formulas import Scope, continues, has_relation, likely_setting, read
from verify.reading.formulas.scope import LEXICONS

MANUAL = Path(__file__).parent.parent / "docs" / "notation.md"
_PIECE = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z]+|.", re.DOTALL)
_SLOWEST_SECONDS = 2
SCOPES = {name: read(DECLARATIONS, Scope(name), assuming=True).scope for name in LEXICONS}


def examples_in(text: str) -> list[str]:
    """The code spans of some Markdown. In a table, a bar is written with a backslash before it."""
    lines = (line.replace(r"\|", "|") if line.startswith("|") else line for line in text.splitlines())
    return [example for line in lines for example in re.findall(r"`([^`]+)`", line)]


EXAMPLES = examples_in(MANUAL.read_text(encoding="utf-8"))


def misreading(seed: int) -> str:
    """What goes wrong when this seed's formula is read back, if anything does."""
    written = Writer(seed).relation()
    relations = read(written.text, SCOPES["mdp"]).relations
    if len(relations) == 1 and (found := relations[0].statement) is not None:
        is_same = shape(found) == shape(written.term)
        return "" if is_same else f"misread: {written.text}\n  as {found}\n  for {written.term}"
    return f"refused: {written.text}\n  {[each.problem for each in relations]}"


def damaged(seed: int) -> str:
    random = Random(seed)
    sources = [
        random.choice(EXAMPLES) if random.random() < 0.8 else Writer(seed).relation(2).text for _ in range(4)
    ]
    pieces = _PIECE.findall(
        random.choice((" = ", " ", r" \le ", " := ", r" \in ")).join(sources[: random.randint(1, 2)])
    )
    spare = _PIECE.findall(" ".join(sources))
    for _ in range(random.randint(0, 3)):
        at = random.randrange(len(pieces) + 1)
        pieces[at : at + random.randint(0, 2)] = random.choices(spare, k=random.randint(0, 2))
    return "".join(pieces)


def fault(seed: int) -> str:
    """What goes wrong when this seed's damaged formulas are read one after another, if anything does."""
    random = Random(seed)
    scope = SCOPES[random.choice([*SCOPES, "mdp", "mdp"])]
    for text in (damaged(3 * seed + step) for step in range(3)):
        try:
            likely_setting([text]), has_relation(text), continues(text, text)
            reading = read(
                text,
                scope.informed_by([text]),
                assuming=random.random() < 0.5,
                defining=random.random() < 0.2,
            )
            scope = reading.scope
            for each in reading.relations:
                if each.problem and not 0 <= each.problem.start <= each.problem.end <= len(text) + 1:
                    return f"misplaced: {text}\n  {each.problem}"
                if each.statement is not None:
                    str(scope.for_all(each.statement)), scope.setting_for(each.statement)
        except Exception:
            return f"crashed in {scope.setting}: {text}\n" + "".join(
                traceback.format_exc().splitlines(True)[-4:]
            )
    return ""


@click.command()
@click.option("--seconds", default=60.0, help="CPU time to spend.")
@click.option("--seed", default=0, help="The first seed.")
def main(seconds: float, seed: int) -> None:
    faults: Counter[str] = Counter()
    start = time.process_time()
    for each in count(seed):
        before = time.process_time()
        found = [misreading(each), fault(each)]
        found.append("slow" if time.process_time() - before > _SLOWEST_SECONDS else "")
        for message in filter(None, found):
            kind = message.split("\n", 1)[1][-150:] if message.startswith("crashed") else message[:7]
            faults[kind] += 1
            if faults[kind] <= (1 if message.startswith("crashed") else 6):
                click.echo(f"seed {each}: {message}")
        if time.process_time() - start > seconds:
            break
    click.echo(f"{each - seed + 1} seeds, {faults.total()} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
