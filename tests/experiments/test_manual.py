"""The example in docs/randomness.md runs as printed."""

import re
from pathlib import Path


def test_the_example_tells_when_sampling_stops(capsys):
    page = Path(__file__).parents[2] / "docs" / "randomness.md"

    exec(re.search(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[1], {})

    assert "Sampling stops" in capsys.readouterr().out
