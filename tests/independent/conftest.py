import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def json_of():
    """What a command prints. The engine stays in another process, so no test here can lean on it."""

    def run(*arguments):
        command = [sys.executable, "-m", "verify", *map(str, arguments), "--json", "--jobs", "1"]
        done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=False)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run
