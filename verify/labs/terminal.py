"""Labs and their results, as text."""

import math
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from verify.labs.lab import Lab
from verify.labs.results import Cell, Estimate, Result, Table


def print_labs(labs: Iterable[Lab]) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    grid.add_column("lab", style="bold", no_wrap=True)
    grid.add_column("section or exercise", overflow="fold")
    grid.add_column("shows", overflow="fold")
    for lab in labs:
        grid.add_row(lab.name, "\n".join(lab.sections), lab.title)
    console = _console()
    console.print(grid)
    console.print("\nRun one with `python -m verify lab NAME`. Add --help to see its options.")


def print_result(lab: Lab, result: Result) -> None:
    console = _console()
    console.print(Text.assemble((lab.title, "bold"), f" ({', '.join(lab.sections)})\n{lab.setup}"))
    for table in result.tables:
        console.print(Text(f"\n{table.title}", "bold"), _grid(table))
    if any(isinstance(cell, Estimate) for table in result.tables for cell in table.rows[0]):
        console.print("± is one standard error of a mean over the runs.", style="dim")
    console.print()
    for note in result.notes:
        console.print(note)
    if lab.correction:
        console.print(Text.assemble(("\nUnlike the chapter. ", "bold"), lab.correction))


def format_cell(cell: Cell) -> str:
    """Show five digits of an exact number, and of an estimate those that its error leaves standing."""
    if isinstance(cell, str):
        return cell
    if not isinstance(cell, Estimate):
        return f"{cell:,.0f}" if 10_000 <= abs(cell) < 1e10 else f"{cell:.5g}"
    if cell.error <= 1e-12 * max(1, abs(cell.mean)):  # Every run agreed, up to rounding.
        return f"{cell.mean:.5g}"
    decimals = max(0, 1 - math.floor(math.log10(cell.error)))
    return f"{cell.mean:.{decimals}f} ± {cell.error:.{decimals}f}"


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
    for heading in table.headings:
        # Headings wrap to the width of their numbers, so that the numbers need not.
        width = max(len(word) for word in (*map(format_cell, table.column(heading)), *heading.split()))
        grid.add_column(heading, justify="right", max_width=max(width, 11), overflow="fold")
    for row in table.rows:
        grid.add_row(*map(format_cell, row))
    return grid


def _console() -> Console:
    # Markup would swallow the brackets of [0, 1].
    return Console(markup=False, highlight=False)
