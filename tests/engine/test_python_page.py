import re
from importlib import import_module
from pathlib import Path

from verify import strategies

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_examples_print_what_their_comments_say(capsys):
    code = "".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))

    exec(code, {})

    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", code)


def test_each_listed_name_can_be_imported_from_where_the_table_says():
    rows = re.findall(r"^\| `(theorems[\w.]+)` \| (.*) \|$", PAGE, re.MULTILINE)

    assert rows
    for module, listed in rows:
        assert set(re.findall(r"`(\w+)`", listed)) <= set(vars(import_module(module)))


def test_every_strategy_is_listed():
    assert set(strategies.__all__) <= set(re.findall(r"`(\w+)", PAGE))
