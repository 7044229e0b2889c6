"""One instance, as a student would check it on paper: its values, both sides, and how to run it again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from theorems.language import IndexSet, Term, Variable, index
from theorems.vocabulary.common import indices_of
from verify.findings import Instance, Method
from verify.report import wording
from verify.report.blocks import (
    Block,
    Equation,
    Fold,
    Group,
    Items,
    Line,
    Listing,
    Paragraph,
    Prose,
    Quiet,
    Strong,
    Table,
    joined,
)
from verify.report.drawing import drawings

_UNUSUAL = {
    "_later": "A table marked “later” takes over after the first step.",
    "reward_chances": "A step pays one of the rewards in ℛ, with the chances q. r is only their mean.",
    "repeats_from": "After its last listed step, the path goes on from the step “repeats from”, for ever.",
}
_MOST_ROWS, _MOST_ENTRIES, _MOST_SENTENCES = 24, 12, 12
_FEW_ROWS = 4
_CODE_WIDTH = 96
_CERTIFIED = {
    Method.EXACT: "Worked out in exact fractions.",
    Method.INTERVAL: "Worked out in fractions and rigorous intervals.",
    Method.STATISTICAL: "Confirmed by a statistical test on fresh draws; an interval holds the true value.",
}


def instance_blocks(instance: Instance, python: str = "", more: Sequence[tuple[Term, str]] = ()) -> Group:
    """The values, a drawing if it is a small MDP, and both sides.

    Args:
        python: Code that reproduces it, from `reproduction`.
        more: Other terms with their values, to list below the sides.
    """
    given = [*_values(instance), *_story([*_changes(instance), *instance.story])]
    drawn = Group(list(drawings(instance)), "drawings")
    shown: list[Block] = [Group([Group(given, "case"), drawn], "given")] if given else []
    shown += _sides(instance, more)
    code = [Fold("Reproduce it in Python", [Listing(python)])] if python else []
    return Group([Group(shown, "counterexample"), *code], "case")


def reproduction(name: str, instance: Instance, without: str = "") -> str:
    """A script that works out the catalogue's claim `name` on the instance again."""
    lines = ["values = {"]
    for key, value in instance.values.items():
        item = f"{key!r}: {value!r},".replace("'", '"') if "'" not in key else f"{key!r}: {value!r},"
        if len(lines) == 1 or len(lines[-1]) + len(item) >= _CODE_WIDTH:
            lines.append("   ")
        lines[-1] += f" {item}"
    dropped = f', without="{without}"' if without else ""
    printed = f"{instance.left.value} {instance.right.value} {instance.holds}"
    is_foreseen = instance.method is not Method.STATISTICAL and len(printed) < 48
    return "\n".join(
        [
            "import verify",
            "",
            *lines,
            "}",
            f'found = verify.replay("{name}", values{dropped})',
            "print(found.left.value, found.right.value, found.holds)" + f"  # {printed}" * is_foreseen,
        ]
    )


def short_values(instance: Instance) -> dict[Variable, Line]:
    """`γ = 1/2` for each variable that is one number, or one row of them."""
    return {
        variable: Equation(variable, _cell(x)) for variable, x in _arrays(instance).items() if _fits_a_line(x)
    }


def _arrays(instance: Instance) -> dict[Variable, Any]:
    known = [variable for variable in instance.shown if variable.name in instance.values]
    return {variable: np.array(instance.values[variable.name], dtype=object) for variable in known}


def _fits_a_line(x: Any) -> bool:
    return bool(x.ndim < 2 or x.size == 1)


def _cell(x: Any) -> str:
    entries = [wording.number(entry) for entry in np.ravel(x)]
    if len(entries) > _MOST_ENTRIES:
        entries[_MOST_ENTRIES:] = [f"… {len(entries) - _MOST_ENTRIES} more"]
    return entries[0] if np.size(x) == 1 else f"({', '.join(entries)})"


def _values(instance: Instance) -> Iterator[Block]:
    short = list(short_values(instance).values())
    tables: dict[tuple[IndexSet, ...], dict[Variable, Any]] = {}
    for variable, x in _arrays(instance).items():
        if not _fits_a_line(x):
            *leading, last = variable.type.axes
            # A kernel or a matrix has a row in each cell, and so shares the table of the rewards.
            axes = tuple(leading) if last in leading else variable.type.axes
            cells = [_cell(x[place]) for place in np.ndindex(x.shape[: len(axes)])]
            if len(cells) > _FEW_ROWS and len(set(cells)) == 1 and "…" not in cells[0]:
                short.append((Equation(_entry(variable, axes), cells[0]), " everywhere"))
            else:
                tables.setdefault(axes, {})[variable] = x
    if short:
        yield Paragraph(joined(short, ",  "), "values")
    for axes, columns in tables.items():
        yield from _table(axes, columns)


def _entry(variable: Variable, axes: tuple[IndexSet, ...]) -> Term:
    """As in r(s, a) or P(s, a, ·)."""
    return variable[(*indices_of(*axes), *(index("·", x, r"\cdot") for x in variable.type.axes[len(axes) :]))]


def _table(axes: tuple[IndexSet, ...], columns: Mapping[Variable, Any]) -> Iterator[Block]:
    indices = indices_of(*axes)
    places = list(np.ndindex(next(iter(columns.values())).shape[: len(axes)]))
    rows: list[list[Line]] = [
        [
            *(Quiet(str(position + axis.first)) for position, axis in zip(place, axes, strict=True)),
            *(_cell(x[place]) for x in columns.values()),
        ]
        for place in places[:_MOST_ROWS]
    ]
    yield Table([*indices, *(_entry(each, axes) for each in columns)], rows, "values")
    if len(places) > _MOST_ROWS:
        yield Paragraph(Quiet(f"{len(places) - _MOST_ROWS:,} more rows are in the JSON report."))


def _changes(instance: Instance) -> list[str]:
    return [words for end, words in _UNUSUAL.items() if any(x.name.endswith(end) for x in instance.shown)]


def _story(story: Sequence[str]) -> Iterator[Block]:
    lines: list[Line] = [Prose(line) for line in dict.fromkeys(story)]
    if len(lines) > _MOST_SENTENCES:
        # The last sentences say what is special: the stopping rule, or the dependence.
        lines[_MOST_SENTENCES - 3 : -2] = [
            Quiet(f"… {len(lines) - _MOST_SENTENCES + 1} more in the JSON report")
        ]
    if lines:
        yield Items(lines)


def _sides(instance: Instance, more: Sequence[tuple[Term, str]]) -> Iterator[Block]:
    if instance.at:
        places = [
            f"entry {value if ',' in value else value.strip('()')}"
            if name == "entry"
            else f"{name} = {value}"
            for name, value in instance.at
        ]
        yield Paragraph(Prose(f"At {wording.listed(places)}:"), "at")
    left, right = wording.sides(instance, in_full=True)
    rows = [_side("left", instance.left.formula, left), _side("right", instance.right.formula, right)]
    if instance.left.formula == instance.right.formula:
        rows = [_side("", instance.left.formula, left)]
    yield Table([], [*rows, *(_side("", term, wording.number(value)) for term, value in more)], "sides")
    certified = Quiet(_CERTIFIED.get(instance.method, ""))
    if instance.holds is False and len(rows) > 1 and instance.left.value not in ("true", "false"):
        yield Paragraph(
            (Strong(wording.sentence(f"it fails: {wording.comparison(instance)}")), " ", certified), "outcome"
        )
    elif instance.holds is not None:
        yield Paragraph(certified, "outcome")


def _side(label: str, formula: Term, value: str) -> list[Line]:
    sign = "is" if value.isalpha() else "in" if value[0] == "[" else "≈" if value[0] == "≈" else "="
    return [Quiet(label), formula, (f"{sign} ", Strong(value.removeprefix("≈")))]
