import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import verify
from theorems import catalogue
from theorems.entry import Pitfall

QUICK = ("--effort", "quick", "--jobs", "1")
ROOT = str(Path(verify.__file__).parents[1])


def program(*words, folder, **environment):
    return subprocess.Popen(
        [sys.executable, *words],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": ROOT, "PYTHONDONTWRITEBYTECODE": "1", **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def test_all_prints_a_line_an_entry_and_leaves_only_its_report(tmp_path):
    scratch, folder = tmp_path / "scratch", tmp_path / "work"
    scratch.mkdir()
    folder.mkdir()
    words = ("-m", "verify", "all", "max-inequality", "adaptive-count-radius", *QUICK)
    run = program(*words, folder=folder, TMPDIR=str(scratch), PYTHONIOENCODING="ascii")
    out, errors = (each.decode() for each in run.communicate())

    assert (run.returncode, errors) == (0, "")
    lines = {line.split()[0]: line for line in out.splitlines() if line}
    assert "✓ proved" in lines["max-inequality"]
    assert "× refuted" in lines["adaptive-count-radius"]
    assert lines["Report:"] == "Report: verify-report.html"
    assert [each.name for each in folder.iterdir()] == ["verify-report.html"]
    assert not list(scratch.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal to a process group")
def test_ctrl_c_stops_the_workers_and_keeps_the_old_report(tmp_path):
    scratch, report = tmp_path / "scratch", tmp_path / "verify-report.html"
    scratch.mkdir()
    report.write_text("the old report")
    announcing = (
        "import signal, verify.running as running, verify.cli as cli; real = running.run;"
        "wait = lambda *_: print('busy', flush=True) or signal.pause();"
        "running.run = lambda *a, **k: real(*a, **k | {'progress': wait});"
        "cli.main(['all', 'optimality', '--effort', 'quick', '--jobs', '2'])"
    )
    run = program("-c", announcing, folder=tmp_path, TMPDIR=str(scratch))
    assert run.stdout.readline() == b"busy\n"
    os.killpg(run.pid, signal.SIGINT)
    _, errors = run.communicate(timeout=60)

    assert (run.returncode, errors.strip()) == (130, b"Interrupted.")
    assert report.read_text() == "the old report"
    assert set(tmp_path.rglob("*")) == {scratch, report}
    with pytest.raises(ProcessLookupError):
        os.killpg(run.pid, 0)


def test_help_imports_nothing_heavy(tmp_path):
    run = program("-X", "importtime", "-m", "verify", "--help", folder=tmp_path)
    out, imports = (each.decode() for each in run.communicate())

    assert all(f"  {name} " in out for name in ("all", "audit", "list", "show"))
    assert not [name for name in ("numpy", "sympy", "rich", "hypothesis") if f" {name}\n" in imports]


def test_json_is_one_object_and_the_same_as_the_file(command):
    ran = command("all", "max-inequality", "--json", "--out", "REPORT.JSON", *QUICK)

    data = json.loads(ran.stdout)
    assert data == json.loads(Path("REPORT.JSON").read_text())
    assert (data["schema"], data["pitfalls"]) == (1, [])
    assert [(each["id"], each["verdict"]) for each in data["results"]] == [("max-inequality", "proved")]


def test_a_false_result_exits_1_and_is_named_with_its_counterexample(command, monkeypatch):
    true = catalogue.ENTRIES["max-inequality"]
    monkeypatch.setitem(catalogue.ENTRIES, true.id, replace(true, parts=true.near_misses[:1], near_misses=()))

    ran = command("all", true.id, "--out", "report.md", *QUICK)

    assert ran.exit_code == 1
    assert "max-inequality: it is refuted: " in ran.stdout
    assert "**Needs attention**" in Path("report.md").read_text("utf-8")


def test_a_pitfall_that_stands_exits_1_and_gets_no_tick(command, monkeypatch):
    claim = catalogue.ENTRIES["max-inequality"].parts[0]
    pitfall = Pitfall("true-after-all", "True after all", "optimality", "", "", claim, "None.", "contraction")
    monkeypatch.setitem(catalogue.ENTRIES, pitfall.id, pitfall)

    ran = command("all", pitfall.id, "--no-report", *QUICK)

    assert ran.exit_code == 1
    assert "! not refuted" in ran.stdout
    assert "✓" not in ran.stdout
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("all", "contracton"), "Did you mean contraction"),
        (("show", "no-such-thing"), "no result or topic 'no-such-thing'"),
        (("all", "--out", "report.pdf"), "must end in .html, .md or .json"),
        (("all", "--out", "missing/report.html"), "the folder 'missing' does not exist"),
        (("all", "--out", "."), "is a directory"),
        (("all", "--out", "report.html", "--no-report"), "asks for none"),
        (("all", "--jobs", "0"), "--jobs"),
        (("audit",), "Missing argument"),
    ],
)
def test_a_wrong_call_exits_2_and_names_the_cause(command, words, cause):
    ran = command(*words)

    assert (ran.exit_code, ran.stdout) == (2, "")
    assert cause in ran.stderr


def test_a_folder_in_the_place_of_the_report_is_refused_before_the_run(command):
    Path("verify-report.html").mkdir()

    ran = command("all")

    assert ran.exit_code == 2
    assert "is a directory" in ran.stderr


def test_show_gives_the_statement_the_proof_and_the_counterexamples(command):
    ran = command("show", "MAX-INEQUALITY", *QUICK)

    assert ran.exit_code == 0
    result = catalogue.ENTRIES["max-inequality"]
    assert str(result.parts[0].conclusion) in ran.stdout
    assert result.proof[:40] in ran.stdout
    assert "It fails: " in ran.stdout


def test_audit_gives_the_table_and_the_checklist(command):
    ran = command("audit", "max-inequality", *QUICK)

    assert ran.exit_code == 0
    assert "◆ defines" in ran.stdout
    assert "7. Where it does not apply" in ran.stdout


def listed(command, *words):
    return {each["id"] for each in json.loads(command("list", *words, "--json").stdout)["entries"]}


def test_list_has_every_entry_on_a_line_of_its_own(command):
    first_words = [line.split()[0] for line in command("list").stdout.splitlines() if line.startswith("  ")]

    assert sorted(first_words) == sorted(catalogue.ENTRIES)


def test_list_selects_by_topic_section_and_word(command):
    assert listed(command, "Coverage") == {x.id for x in catalogue.ENTRIES.values() if x.topic == "coverage"}
    assert "hoeffding-radius" in listed(command, "29.4") - listed(command, "29.5")
    assert "change-of-measure" in listed(command, "29.13") - listed(command, "29.1")
    assert "adaptive-count-radius" in listed(command, "pitfalls", "radius")
    assert "hoeffding-radius" not in listed(command, "pitfalls", "radius")


def test_list_gives_the_silent_assumptions_too(command):
    shown = command("list", "reward-perturbation", "--assumptions").stdout

    assert "same-transitions" in shown
    assert "The discount is below 1." in shown


def test_list_says_when_nothing_matches(command):
    ran = command("list", "zebra")

    assert ran.exit_code == 1
    assert "nothing matches 'zebra'" in ran.stderr


def test_a_theorem_from_a_file_is_audited_under_its_own_formulas(command):
    Path("mine.md").write_text("Assume $x \\ge 1$. Then\n\n$$x^2 \\ge x$$\n")

    ran = command("audit", "mine.md", "--out", "audit.md", *QUICK)

    assert ran.exit_code == 0
    assert "Where x ≥ 1 fails." in ran.stdout
    report = Path("audit.md").read_text("utf-8")
    assert report.startswith("# Audit of mine.md")
    assert r"| **needed** | $x \ge 1$ |" in report
