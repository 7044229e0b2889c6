import inspect
import re
from pathlib import Path

import numerics as nm

MANUAL = (Path(__file__).parents[2] / "docs" / "numerics.md").read_text(encoding="utf-8")


def test_the_examples_print_what_their_comments_say(capsys):
    code = "".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL))

    exec(code, {})

    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", code)


def test_every_public_name_is_listed():
    assert set(nm.__all__) - set(re.findall(r"`(\w+)", MANUAL)) == {"Array", "IntArray"}


def test_the_listed_arguments_are_the_real_ones():
    for name, listed in re.findall(r"`(\w+)\(([\w, ]+)\)`", MANUAL):
        if name in nm.__all__:
            arguments = listed.split(", ")
            assert list(inspect.signature(getattr(nm, name)).parameters)[: len(arguments)] == arguments
