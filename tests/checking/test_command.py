"""`check` and `audit FILE`, as a user calls them."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from verify.checking.auditing import theorems_in
from verify.checking.running import Source, bench_for, checked_files
from verify.checking.watching import saves
from verify.cli import main
from verify.reading.errors import Refusal

EXAMPLES = Path(__file__).parents[2] / "examples"
OPENING = "Setting: algebra\n\nLet $x > 0$.\n\n"


def check(*arguments, text=None):
    return CliRunner().invoke(
        main, ["check", "--effort", "quick", "--jobs", "1", *map(str, arguments)], input=text
    )


@pytest.mark.parametrize(
    ("steps", "status"),
    [(r"$$x + 1 > x$$", 0), (r"$$x^2 \ge x$$ $$y > 0$$", 1), (r"$$y > 0$$", 2), ("", 2)],
)
def test_the_exit_status_follows_the_worst_verdict(steps, status):
    assert check("-", "--no-hints", text=OPENING + steps).exit_code == status


def test_the_students_example_is_refuted_and_repaired():
    (file,) = json.loads(check(EXAMPLES / "homework.md", "--json").stdout)["files"]
    steps = file["claims"][0]["steps"]
    assert [(each["line"], each["verdict"] == "refuted") for each in steps] == [
        (8, False),
        (9, False),
        (16, True),
    ]
    assert "gamma" in steps[-1]["counterexample"]
    assert steps[-1]["repair"]["change"] == "a factor of 1/(1 - γ) is missing"


def test_a_caret_points_at_what_was_not_read():
    lines = check("-", text=OPENING + r"$$x + zeta_9 \ge x$$").stdout.split("\n")
    position = next(at for at, line in enumerate(lines) if "^ column 7" in line)
    assert lines[position - 1][lines[position].index("^") :].startswith("zeta_9")


def test_one_bad_file_in_a_folder_does_not_hide_the_others(tmp_path):
    (tmp_path / "a.md").write_bytes(b"\0")
    (tmp_path / "b.MD").write_text("$$1 + 1 = 2$$")
    result = check(tmp_path, "--json")
    assert [each["verdict"] for each in json.loads(result.stdout)["files"]] == ["unreadable", "held"]
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)


def test_a_report_keeps_the_users_text_as_text(tmp_path):
    check("-", "--out", tmp_path / "out.html", text="# <script>x</script>\n$$1 + \\text{<script>} = 3$$")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page


def test_after_a_save_only_the_changed_step_is_judged(tmp_path):
    path = tmp_path / "hw.md"
    path.write_text(OPENING + "$$x + 1 > x$$")
    source, watching = Source("hw.md", path.read_text), saves([path])
    with bench_for(0, "quick", 0) as bench:
        next(watching)
        list(checked_files([source], bench, "", hints=False))
        path.write_text(OPENING + "A new line.\n\n$$x + 1 > x$$ $$2x > x$$")
        next(watching)
        (file,) = checked_files([source], bench, "", hints=False)
    assert len(file.claims[0].steps) == len([key for key in bench.asked if key[0] != "proofs"]) == 2


def test_a_lemma_is_audited_by_its_statement_with_the_assumptions_that_it_cites():
    (lemma,) = theorems_in(EXAMPLES / "lemma.tex", "lem:sim")
    (statement,) = lemma.parts
    assert [each.words for each in statement.assumptions] == ["Stated at line 10.", "Stated at line 14."]
    with pytest.raises(Refusal, match="it has lem:sim"):
        theorems_in(EXAMPLES / "lemma.tex", "lem:other")


def test_an_audit_tells_a_needed_assumption_from_an_idle_one(tmp_path):
    (tmp_path / "a.md").write_text(
        "Let $x, y \\in \\mathbb R$. Assume $x > 1$ and $y > x$. Then $$x^2 > x.$$"
    )
    result = CliRunner().invoke(main, ["audit", str(tmp_path / "a.md"), "--json", "--effort", "quick"])
    (theorem,) = json.loads(result.stdout)["results"]
    assert {each["name"]: each["status"] for each in theorem["assumptions"]} == {
        "x > 1": "needed",
        "y > x": "unneeded",
    }
