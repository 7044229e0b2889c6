"""A joint law, a stopping rule and an algorithm: from a student's rows to a stored instance, and back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from verify.course.errors import Unread
from verify.course.statements import excerpt
from verify.course.typed import NUMBER, numbers_in, written

MOST_ROWS = 5_000
_IN_A_ROW = re.compile(rf"{NUMBER}|start|arm|paid|sees|[-=]>|[\s,:|()\[\]→]", re.IGNORECASE)


def _rows(name: str, rows: Sequence[str]) -> list[str]:
    """The head of a Markdown table is no row."""
    rule = next((at for at, row in enumerate(rows) if re.fullmatch(r"[|:\s]*-[-|:\s]*", row)), -1)
    for row in rows[rule + 1 :]:
        if _IN_A_ROW.sub("", row) or not numbers_in(row):
            raise Unread(f"“{excerpt(row)}” is not a row of the table `{name}`")
    return list(rows[rule + 1 :])


def _require_few(count: int, name: str) -> None:
    if count > MOST_ROWS:
        raise Unread(f"in full, the table `{name}` would be past the limit of {MOST_ROWS:,} rows")


def joint_law(rows: Sequence[str]) -> dict[str, Any]:
    """Each row has the samples, and then their chance."""
    listed = [numbers_in(row) for row in _rows("joint", rows)]
    if len({len(row) for row in listed}) != 1 or len(listed[0]) < 2:
        raise Unread("each row of `joint` needs the same number of samples, and then their chance")
    chance = {tuple(row[:-1]): row[-1] for row in listed}
    if len(chance) < len(listed):
        raise Unread("`joint` lists a sequence twice")
    values, n = sorted({x for path in chance for x in path}), len(listed[0]) - 1
    _require_few(len(values) ** n, "joint")
    joint = [chance.get(path, Fraction(0)) for path in product(values, repeat=n)]
    return {"n": Fraction(n), "values": values, "joint": joint}


def marginals(law: Mapping[str, Any]) -> list[list[Fraction]]:
    """The law of each sample."""
    n, values = int(law["n"]), law["values"]
    weighted = list(zip(product(values, repeat=n), law["joint"], strict=True))
    return [[sum((p for path, p in weighted if path[i] == x), Fraction(0)) for x in values] for i in range(n)]


def joint_rows(stored: Mapping[str, Any]) -> Iterator[str]:
    n, values = stored["n"], stored["values"]
    if "joint" in stored:
        weighted = zip(product(values, repeat=n), stored["joint"], strict=True)
    else:
        weighted = zip([(x,) * n for x in values], stored["chances"], strict=True)
    merged: dict[tuple[str, ...], Fraction] = {}
    for path, chance in weighted:
        merged[path] = merged.get(path, Fraction(0)) + Fraction(chance)
    return (f"{', '.join(path)} : {chance}" for path, chance in merged.items() if chance)


def stopping_rule(rows: Sequence[str]) -> list[list[int]]:
    """Each row has a number of draws, and the counts of the second value at which to stop there."""
    stops = []
    for row in _rows("stop", rows):
        draws, *counts = numbers_in(row)
        if not counts or any(x.denominator > 1 or not 0 <= x <= draws for x in (draws, *counts)):
            raise Unread(f"“{excerpt(row)}” needs a number of draws, and how many gave the second value")
        stops += [[int(draws), int(count)] for count in counts]
    return stops


def algorithm(rows: Sequence[str], paid: list[list[Fraction]], rounds: int, foresees: bool) -> list[Any]:
    """The stored `rule`. After a history that no row lists, it pulls arm 1."""
    arms, atoms = len(paid), len(paid[0])
    sights = list(product(range(atoms), repeat=arms * foresees)) if atoms**arms <= MOST_ROWS else [()]
    _require_few((arms * atoms) ** min(rounds - 1, 64) * atoms ** (arms * foresees), "rule")
    _require_few(rounds, "rule")
    listed = [_choice(row, paid) for row in _rows("rule", rows)]
    choices = dict(listed)
    if any(choices[situation] != choice for situation, choice in listed):
        raise Unread("`rule` makes two different choices after one history")
    moves, rule = list(product(range(arms), range(atoms))), []
    for history in (each for length in range(rounds) for each in product(moves, repeat=length)):
        past = tuple(x for arm, j in history for x in (Fraction(arm + 1), paid[arm][j]))
        for sight in sights:
            seen = tuple(paid[arm][j] for arm, j in enumerate(sight))
            law = choices.get((past, seen)) or choices.get((past, ())) or _pulling(Fraction(1), arms)
            rule.append({"history": [[a + 1, j] for a, j in history], "sees": list(sight), "chances": law})
    return rule


def _pulling(arm: Fraction, arms: int) -> list[Fraction]:
    return [Fraction(arm == each + 1) for each in range(arms)]


def _choice(row: str, paid: list[list[Fraction]]) -> tuple[tuple[Any, Any], list[Fraction]]:
    situation, _, choice = re.sub(r"[-=]>|→|\|", ":", row.strip("| ")).rpartition(":")
    history, _, sight = situation.lower().partition("sees")
    past, seen, chosen = numbers_in(history), numbers_in(sight), numbers_in(choice)
    arms = range(1, len(paid) + 1)
    moves: list[tuple[Any, Fraction]] = [
        *zip(past[::2], past[1::2], strict=False),
        *zip(arms, seen, strict=False),
    ]
    is_possible = all(arm in arms and reward in paid[int(arm) - 1] for arm, reward in moves)
    is_a_choice = chosen[0] in arms if len(chosen) == 1 else len(chosen) == len(paid)
    if not (situation and is_possible and is_a_choice) or len(past) % 2 or len(seen) not in (0, len(paid)):
        raise Unread(f"“{excerpt(row)}” needs arms with rewards that they can pay, a colon, and an arm")
    return (tuple(past), tuple(seen)), _pulling(chosen[0], len(paid)) if len(chosen) == 1 else chosen


def algorithm_rows(stored: Mapping[str, Any]) -> Iterator[str]:
    paid = stored["values"]
    for row in stored["rule"]:
        law = row["chances"]
        if law[0] != "1" or not row["history"]:
            past = ", ".join(f"{arm} paid {paid[arm - 1][j]}" for arm, j in row["history"]) or "start"
            seen = ", ".join(paid[arm][j] for arm, j in enumerate(row["sees"]))
            choice = law.index("1") + 1 if "1" in law else written(law)
            yield f"{past}{f' sees {seen}' * bool(seen)} : {choice}"
