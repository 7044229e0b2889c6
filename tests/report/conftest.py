import pytest
from click.testing import CliRunner

import verify
from verify.cli import main


@pytest.fixture(scope="session")
def findings():
    """A bound on MDPs, a bound in probability, and a pitfall."""
    entries = ("reward-perturbation", "union-bound", "adaptive-count-radius")
    return verify.run(*entries, effort="quick")


@pytest.fixture(scope="session")
def result(findings):
    return {each.result.id: each for each in findings.results}


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)
