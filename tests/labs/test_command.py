import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from verify.cli import main
from verify.labs.catalogue import LABS
from verify.labs.parameters import LabError
from verify.labs.results import Estimate
from verify.labs.terminal import format_cell

MANUAL = (Path(__file__).parents[2] / "docs" / "labs.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lab(arguments=""):
    return CliRunner().invoke(main, ["lab", *shlex.split(arguments)], catch_exceptions=False)


def test_lab_alone_lists_the_labs():
    assert set(LABS) <= set(lab().stdout.split())


def test_the_json_list_has_what_a_slider_needs():
    listed = json.loads(lab("--json").stdout)
    gamma, iterations = listed["labs"][0]["parameters"]

    assert listed["schema"] == 1
    assert [found["name"] for found in listed["labs"]] == list(LABS)
    assert [gamma[key] for key in ("default", "low", "high", "whole")] == [0.9, 0, 0.999, False]
    assert iterations["whole"]


def test_a_lab_prints_its_table_and_writes_its_plot():
    printed = lab("wait-move").stdout

    assert re.search(r"3 +3.42 +5.42 +move +14.58", printed)
    assert printed.endswith("Wrote lab-wait-move.png\n")
    assert Path("lab-wait-move.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("file", "start"), [("plot.SVG", b"<?xml"), ("plot.pdf", b"%PDF")])
def test_the_suffix_picks_the_format_and_the_bytes_repeat(file, start):
    assert json.loads(lab(f"ucb-index --json --out {file}").stdout)["plot"] == file
    first = Path(file).read_bytes()
    lab(f"ucb-index --out {file}")

    assert first.startswith(start)
    assert Path(file).read_bytes() == first


def test_json_holds_the_values_used_and_no_plot_writes_nothing():
    data = json.loads(lab("hoeffding --samples '1e2, 20,20' --mean 1/4 --seed 3 --json --no-plot").stdout)
    same = LABS["hoeffding"].run(3, samples=[20, 100], mean=0.25)

    assert (data["seed"], data["values"]["samples"], data["values"]["mean"]) == (3, [20, 100], 0.25)
    assert data["tables"][0]["rows"][0][2] == vars(same.tables[0].rows[0][2])
    assert data["plot"] is None
    assert not list(Path().iterdir())


def test_help_states_ranges_and_limits():
    printed = " ".join(lab("regret-curves --help").stdout.split())

    assert "a whole number from 50 to 50,000" in printed
    assert "rounds × runs at most 2,000,000" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("wait-move --gamma 1", "--gamma must be a number from 0 to 0.999, but is 1."),
        ("wait-move --gamma nan", "but is nan"),
        ("wait-move --gamma 0,9", "but is '0,9'"),
        ("wait-move --gamma 1/0", "but is '1/0'"),
        ("wait-move --iterations 2.5", "--iterations must be a whole number from 1 to 1,000, but is 2.5."),
        ("wait-move --iterations 1e999", "but is inf"),
        ("hoeffding --samples 10,,20", "separated by commas"),
        ("hoeffding --samples 10,0", "but contains 0"),
        ("hoeffding --seed -1", "--seed"),
        ("arm-count --arms 2,3,4,5,6,7,8", "but has 7 entries"),
        ("arm-count --gap 0.8", "--gap must be at most the best arm's mean"),
        ("visit-counts --row 0.5,0.6", "--row must sum to 1, but sums to 1.1."),
        ("exploration --means 0.5,0.5", "two different entries"),
        ("exploration --rounds 50000 --runs 100", "--runs must keep rounds × runs at most 2,000,000"),
        ("ucb-index --wins 1,1 --pulls 1,0", "arm 2 has 1 wins in 0"),
        ("ucb-index --wins 1", "as many entries as pulls"),
        ("ucb-index --wins 0 --pulls 0", "--pulls must have an entry above 0"),
        ("approximation --samples 14", "--samples must exceed the largest degree, 14"),
        ("wait-move --out plot.txt", "--out must end in one of .png, .svg, .pdf"),
        ("ucb-index --out missing/plot.png", "Cannot write missing/plot.png"),
        ("hoefding", "The nearest is 'hoeffding'"),
        ("29.6.1", "The nearest is 'model-error'"),
        ("--json hoeffding", "Put --json after the lab's name"),
    ],
)
def test_bad_input_gets_its_cause(arguments, message):
    result = lab(arguments)

    assert result.exit_code != 0
    assert message in result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("values", "parameter"),
    [({"mean": "0.5"}, "mean"), ({"mean": True}, "mean"), ({"samples": 5}, "samples"), ({"n": 1}, "n")],
)
def test_a_program_learns_which_parameter_is_wrong(values, parameter):
    with pytest.raises(LabError) as raised:
        LABS["hoeffding"].run(**values)

    assert raised.value.parameter == parameter


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Estimate(46.7312, 0.432), "46.73 ± 0.43"),
        (Estimate(0.8, 1e-17), "0.8"),
        (2 / 3, "0.66667"),
        (171_271.0, "171,271"),
    ],
)
def test_cells_show_the_digits_that_mean_something(cell, text):
    assert format_cell(cell) == text


def test_the_manual_lists_every_lab_with_its_sections():
    for name, found in LABS.items():
        assert f"| `{name}` | {', '.join(found.sections)} |" in MANUAL


@pytest.mark.parametrize("arguments", sorted(set(re.findall(r"`lab ([a-z-]+ --[^`]+)`", MANUAL))))
def test_the_manuals_commands_run(arguments):
    assert lab(f"{arguments} --no-plot").exit_code == 0


def test_the_manuals_program_prints_what_it_says(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)

    exec(code, {})

    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", code)
