"""A lab's panels, as an image."""

from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Ruler
from matplotlib.axis import YAxis
from matplotlib.figure import Figure

from verify.labs.results import Axis, Panel, Series

# Okabe and Ito's colours, which stay apart under colour blindness. Each has its own marker too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00")
MARKERS = "os^DvP"
LINES = {"measured": "-", "bound": "--", "exact": ":"}
# A curve with more points than this is marked only here and there.
FEW_POINTS = 12


def render(title: str, panels: tuple[Panel, ...], format: str) -> bytes:
    """Return the panels as a png, svg or pdf file. The same panels give the same bytes."""
    file = BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    with matplotlib.rc_context({"svg.hashsalt": "lab"}):
        draw(title, panels).savefig(file, format=format, dpi=130, metadata=undated.get(format))
    return file.getvalue()


def draw(title: str, panels: tuple[Panel, ...]) -> Figure:
    """Set the panels side by side, each above its legend, where no curve can run into it."""
    legend_height = 0.22 * max(len(panel.series) for panel in panels)
    figure = Figure(figsize=(5.4 * len(panels), 4.3 + legend_height), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        _draw_panel(axes, panel)
    return figure


def _draw_panel(axes: Axes, panel: Panel) -> None:
    x = np.concatenate([series.x for series in panel.series])
    y = np.concatenate([series.y for series in panel.series])
    axes.set(title=panel.title, xlabel=panel.x.label, ylabel=panel.y.label)
    axes.set_xscale("log" if panel.x.log and x.min() > 0 else "linear")
    axes.set_yscale("log" if panel.y.log and y.min() > 0 else "linear")
    if axes.get_xscale() == "log" and x.max() < 1.001 * x.min():
        # Left to itself, a log axis around a single x can have no width.
        axes.set_xlim(x.min() / 2, x.max() * 2)
    elif not any(series.joined for series in panel.series):
        axes.set_xlim(x.min() - 0.5, x.max() + 0.5)
    for series in panel.series:
        _draw_series(axes, series)
    axes.set_xlim(panel.x.limits)
    axes.set_ylim(panel.y.limits)
    _mark(axes.xaxis, panel.x)
    _mark(axes.yaxis, panel.y)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", bbox_to_anchor=(0, -0.17), frameon=False, handlelength=3, borderpad=0)


def _draw_series(axes: Axes, series: Series) -> None:
    colour = "black" if series.group is None else COLOURS[series.group]
    style: dict[str, Any] = {"color": colour, "linestyle": LINES[series.role], "markersize": 5}
    alone = not series.joined or len(series.x) == 1
    if series.role != "measured":
        style |= {"zorder": 3, "marker": "_" if series.role == "bound" else "x"} if alone else {"zorder": 3}
        style["markersize"] = 14 if series.role == "bound" and len(series.x) <= 20 else 6
        style["markeredgewidth"] = 2
    elif series.group is not None:
        style["marker"] = MARKERS[series.group]
    elif alone:
        style |= {"marker": "*", "markersize": 12}
    else:
        style["linewidth"] = 0.8
    if alone:
        style["linestyle"] = "none"
    elif len(series.x) > FEW_POINTS:
        style["markevery"] = 0.12  # A share of the diagonal, so even on a log scale too.

    band = series.band
    axes.plot(series.x, series.y, label=f"{series.label} ({band.meaning})" if band else series.label, **style)
    if band and alone:
        axes.vlines(series.x, band.low, band.high, color=colour)
    elif band:
        axes.fill_between(series.x, band.low, band.high, color=colour, alpha=0.2, linewidth=0)


def _mark(ruler: Ruler, axis: Axis) -> None:
    """Choose the ticks, and label them in plain digits."""
    if ruler.get_scale() == "log":
        low, high = ruler.get_view_interval()
        if high < 4 * low:
            ruler.set_major_locator(ticker.MaxNLocator(5))
        elif high < (1000 if isinstance(ruler, YAxis) else 200) * low:  # Labels are wider than tall.
            ruler.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        ruler.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        ruler.set_minor_locator(ticker.NullLocator())
    elif axis.whole:
        ruler.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
