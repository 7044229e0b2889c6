import json
import shutil
from pathlib import Path

import pytest

from verify.course.chains import Referee
from verify.course.statements import Statement
from verify.effort import EFFORTS

ROSTER = Path(__file__).parents[2] / "examples/course/roster.csv"
GAP = r"\|\mathcal T^\pi U - V^\pi\|_\infty"
GOAL = Statement(
    "mdp",
    GAP + r" \le \gamma \varepsilon",
    (r"\|U - V^\pi\|_\infty \le \varepsilon",),
    (r"U \in \mathbb R^S",),
)
MIDDLE = r"\gamma \|U - V^\pi\|_\infty"


@pytest.mark.parametrize(
    ("text", "share", "is_reviewed", "said"),
    [
        (rf"By contraction, $${GAP} \le {MIDDLE}$$ $$\le \epsilon \gamma$$", 1, False, "reach the goal"),
        (rf"${GAP} \le \gamma \epsilon$, by the lemma.", 0, False, "only restates"),
        (rf"${GAP} = {GAP} \le \gamma \epsilon$", 0, False, "only restates"),
        (rf"${GAP} = \|V^\pi - \mathcal T^\pi U\|_\infty \le \gamma \epsilon$", 0, True, "whole result"),
        (rf"Assume $U = V^\pi$. Then ${GAP} = 0 \le \gamma \epsilon$.", 0, False, "Nothing may be assumed"),
        (rf"${GAP} \le \gamma {MIDDLE} \le \gamma \epsilon$", 0, False, "step 1"),
        (rf"${GAP} \le {MIDDLE}$", 0, True, "do not link"),
        (rf"${GAP} \le {MIDDLE}$ and $\epsilon \ge \gamma \epsilon$", 0, True, "do not link"),
        ("It is a contraction.", 0, True, "not read"),
    ],
)
def test_a_derivation(text, share, is_reviewed, said):
    mark = Referee(GOAL, 0, EFFORTS["quick"]).mark(text)

    assert (mark.share, mark.in_doubt, said in mark.reason) == (share, is_reviewed, True), mark.reason


def test_a_true_step_that_is_not_proved_goes_to_review(monkeypatch):
    monkeypatch.setattr("verify.proof.accounting.account_of", lambda claim: None)

    mark = Referee(GOAL, 0, EFFORTS["quick"]).mark(rf"${GAP} \le {MIDDLE} \le \gamma \epsilon$")

    assert (mark.share, mark.in_doubt, "could not be proved" in mark.reason) == (0, True, True)


@pytest.mark.parametrize(("middle", "status"), [(MIDDLE, 0), (r"\gamma " + MIDDLE, 2)])
def test_an_instructors_chain_must_earn_its_own_marks(run, tmp_path, middle, status):
    (tmp_path / "own.md").write_text(
        f"# Update\nSetting: mdp\n\nLet ${GOAL.declarations[0]}$. Assume ${GOAL.assumptions[0]}$.\n\n"
        rf"$${GAP} \le {middle} \le \gamma \varepsilon$$"
    )
    options = ("--problems", 1, "--derivations", 1, "--derive-from", tmp_path / "own.md", "--jobs", 1)

    assert run("assign", ROSTER, "--out", tmp_path / "own", *options).exit_code == status


def test_a_stored_assignment_of_format_2_is_still_marked(run, grade, tmp_path):
    folder = Path(shutil.copytree(Path(__file__).parent / "format-2", tmp_path / "stored"))

    assert json.loads((folder / "assignment.json").read_bytes())["format"] == 2
    assert grade(folder / "key", folder=folder)["1001"]["score"] == 10
    assert grade(folder / "handouts", folder=folder)["1001"]["score"] == 0
    assert "derivation: read as" in run("sheet", folder / "key/1001.md").output
