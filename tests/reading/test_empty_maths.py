import pytest

import verify


@pytest.mark.parametrize("suffix", ["md", "tex", "txt"])
@pytest.mark.parametrize("empty", [r"\[\]", "$$ $$", r"\(\)", r"\begin{align}\end{align}"])
def test_an_empty_formula_does_not_hide_the_wrong_step_after_it(tmp_path, suffix, empty):
    path = tmp_path / f"answer.{suffix}"
    path.write_text(f"{empty}\n\n$$1 + 1 = 3$$\n", encoding="utf-8")

    checked = verify.check(path)

    assert [claim.verdict for claim in checked.claims] == ["refuted"]
