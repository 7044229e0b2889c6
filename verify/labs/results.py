"""What a lab returns: tables, plots and notes, as frozen plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Estimate:
    """A mean over runs, with its standard error."""

    mean: float
    error: float


Cell = str | float | Estimate
# Measured values are drawn solid, bounds dashed, and other exact values dotted.
Role = Literal["measured", "bound", "exact"]


@dataclass(frozen=True)
class Table:
    title: str
    headings: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def column(self, heading: str) -> tuple[Cell, ...]:
        return tuple(row[self.headings.index(heading)] for row in self.rows)


@dataclass(frozen=True)
class Band:
    """The range drawn around a random curve. `meaning` says which range it is."""

    meaning: str
    low: tuple[float, ...]
    high: tuple[float, ...]


@dataclass(frozen=True)
class Series:
    """One curve or, unless `joined`, a set of points. Those of one `group` share a colour; None is black."""

    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    role: Role
    group: int | None
    band: Band | None
    joined: bool


@dataclass(frozen=True)
class Axis:
    """`log` asks for a logarithmic scale, which is used if every value is positive."""

    label: str
    log: bool = False
    whole: bool = False
    limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]


@dataclass(frozen=True)
class Result:
    """`notes` say what to notice. Whatever they say of a run is computed from that run."""

    tables: tuple[Table, ...]
    panels: tuple[Panel, ...]
    notes: tuple[str, ...]


def table(title: str, columns: Mapping[str, Any]) -> Table:
    """Build a table from its columns, each a sequence or an array."""
    cells = ([c.item() if isinstance(c, np.generic) else c for c in column] for column in columns.values())
    return Table(title, tuple(columns), tuple(zip(*cells, strict=True)))


def series(
    label: str,
    x: ArrayLike,
    y: ArrayLike,
    role: Role = "measured",
    group: int | None = None,
    band: Band | None = None,
    joined: bool = True,
) -> Series:
    """Build a series from arrays. A single y gives a level line."""
    return Series(label, plain(x), plain(np.broadcast_to(y, np.shape(x))), role, group, band, joined)


def plain(values: ArrayLike) -> tuple[float, ...]:
    return tuple(np.asarray(values, dtype=np.float64).tolist())
