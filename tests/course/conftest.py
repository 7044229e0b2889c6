import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from verify.cli import main
from verify.course.assignment import load
from verify.course.grading import Grader
from verify.course.marking import paper_of
from verify.course.submissions import files_at
from verify.effort import EFFORTS

STORED = Path(__file__).parent / "format-1"


@pytest.fixture(autouse=True)
def _no_font(monkeypatch):
    """Cutting it takes longer than all the marking."""
    monkeypatch.setattr("verify.report.html.font_face", lambda text: "")


@pytest.fixture
def run():
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


@pytest.fixture(scope="session")
def memory(tmp_path_factory):
    """The keys' marks, worked out once for all tests."""
    folder, assignment = tmp_path_factory.mktemp("memory"), load(STORED)
    with files_at(STORED / "key") as files:
        papers = [paper_of(assignment, x, [file]) for x, file in zip(assignment.students, files, strict=True)]
    Grader(assignment, 0, EFFORTS["normal"], 0, folder).marked(papers)
    return folder


@pytest.fixture
def hw(tmp_path, memory):
    """A stored assignment for the students 1001 to 1003, with what one of them handed in."""
    folder = Path(shutil.copytree(STORED, tmp_path / "hw"))
    shutil.copytree(memory, folder / "marks/.memory")
    return folder


@pytest.fixture
def handed_in(hw, tmp_path):
    """The keys, for a test to spoil."""
    return Path(shutil.copytree(hw / "key", tmp_path / "in"))


@pytest.fixture
def grade(run, hw):
    def graded(submissions, *more, folder=hw):
        result = run("grade", folder, submissions, "--json", "--jobs", 1, *more)
        assert result.exit_code == 0, result.output
        return {each["id"]: each for each in json.loads(result.stdout)["students"]}

    return graded
