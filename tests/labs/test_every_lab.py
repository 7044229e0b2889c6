"""What holds for all labs, whatever their parameters."""

import json

import numpy as np
import pytest

from verify.labs.catalogue import LABS
from verify.labs.data import run_data
from verify.labs.parameters import LabError
from verify.labs.plot import draw
from verify.labs.results import Estimate
from verify.labs.terminal import format_cell, print_result

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("name", LABS)]
# These set a run's time, so the tests keep them low.
COSTLY = ("runs", "rounds", "steps", "episodes", "returns")


def cheap(lab):
    return {p.name: p.low for p in lab.parameters if p.name in COSTLY}


def test_a_bound_is_drawn_and_chance_has_a_band(run, name):
    result = run(name)
    curves = [curve for panel in result.panels for curve in panel.series]

    assert {"measured", "bound"} <= {curve.role for curve in curves}
    assert any(curve.band for curve in curves) == LABS[name].random
    for axes, panel in zip(draw(name, result.panels).axes, result.panels, strict=True):
        assert [tuple(line.get_ydata()) for line in axes.lines] == [curve.y for curve in panel.series]


def test_every_cell_stays_on_one_line_of_80_columns(run, name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    print_result(LABS[name], run(name))
    printed = capsys.readouterr().out

    cells = [cell for table in run(name).tables for row in table.rows for cell in row]
    assert [cell for cell in cells if format_cell(cell) not in printed] == []
    assert ("standard error" in printed) == any(isinstance(cell, Estimate) for cell in cells)


def test_the_seed_decides_the_result(name):
    lab = LABS[name]
    first, again, other = (lab.run(seed, **cheap(lab)) for seed in (1, 1, 2))

    assert first == again
    assert (first != other) == lab.random


def test_the_ends_of_every_slider_give_finite_numbers_or_a_refusal(name):
    lab, rng, finished = LABS[name], np.random.default_rng(0), 0
    for _ in range(12):
        values = cheap(lab)
        for p in lab.parameters:
            ends = [(p.low,), (p.high,), (p.low, p.high)] if p.is_list else [p.low, p.high]
            if p.name not in COSTLY and rng.random() < 0.6:
                values[p.name] = ends[rng.integers(len(ends))]
        try:
            result = lab.run(**values)
        except LabError:
            continue
        json.dumps(run_data(lab, 0, values, result), allow_nan=False)
        assert not {"nan", "inf"} & set(" ".join(result.notes).replace(",", " ").replace(".", " ").split())
        finished += 1
    assert finished
