import re
from pathlib import Path


def test_the_example_on_the_page_prints_what_it_says(capsys):
    page = (Path(__file__).parents[2] / "docs" / "trajectories.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)

    exec(code, {})

    assert (
        capsys.readouterr().out.split() == re.findall(r"# (\w+)$", code, re.MULTILINE) == ["held", "refuted"]
    )
