from dataclasses import replace

import pytest

from verify.course.repairs import Examiner
from verify.course.statements import Statement
from verify.effort import EFFORTS

ERROR = r"\|V^\pi - \tilde V^\pi\|_\infty"
BOUND = Statement(
    "mdp",
    ERROR + r" \le \frac{\varepsilon_r}{1 - \gamma}",
    (r"\tilde P = P", r"\|r - \tilde r\|_\infty \le \varepsilon_r"),
)
RADIUS = Statement("samples", r"\Pr(|\hat\mu_n - \mu| > \sqrt{\log(2/\delta)/(2n)}) \le \delta")
BELLMAN = Statement("mdp", r"V^\pi = r^\pi + \gamma P^\pi V^\pi")
ALGEBRA = Statement("algebra", r"\gamma^H \le \varepsilon", (r"H \ge \log(1/\varepsilon)/(1 - \gamma)",))
FLAWED = {
    "horizon": (replace(BOUND, conclusion=ERROR + r" \le \varepsilon_r"), BOUND),
    "model": (replace(BOUND, assumptions=BOUND.assumptions[1:]), BOUND),
    "policy": (replace(BOUND, conclusion=BOUND.conclusion.replace(r"e V^\pi", r"e V^{\pi'}")), BOUND),
    "norm": (replace(BOUND, conclusion=BOUND.conclusion.replace(r"\infty", "1")), BOUND),
    "dependent": (replace(RADIUS, without=("independence",)), RADIUS),
    "unbounded": (replace(RADIUS, without=("unit-range",)), RADIUS),
    "discount": (replace(BELLMAN, conclusion=r"V^\pi = r^\pi + P^\pi V^\pi"), BELLMAN),
    "short": (replace(ALGEBRA, assumptions=(r"H \ge \log(1/\varepsilon)",)), ALGEBRA),
}


def marked(flaw, assumptions, conclusion, factor=4):
    examiner = Examiner(*FLAWED[flaw], factor, 0, EFFORTS["quick"])
    mark = examiner.mark(assumptions, conclusion.replace("ERROR", ERROR))
    return mark.share, mark.in_doubt


@pytest.mark.parametrize(
    ("flaw", "assumptions", "conclusion"),
    [
        ("horizon", "", "||V_tilde^pi - V^pi||_inf <= 4 eps_r/(1 - gamma)"),
        ("horizon", "", r"$(1 - \gamma) ERROR \le \epsilon_r$"),
        ("horizon", "", r"$|V^\pi(s) - \tilde V^\pi(s)| \le \epsilon_r/(1 - \gamma)$ for all $s$"),
        ("model", "P = P_tilde", ""),
        ("policy", r"Assume that $\pi' = \pi$.", ""),
        ("dependent", "the samples are i.i.d.", ""),
        ("dependent", "independence", r"$\Pr(|\hat\mu_n - \mu| \le \sqrt{2\log(2/\delta)/n}) \ge 1-\delta$"),
        ("unbounded", r"$X_i \in [0, 1]$", ""),
        ("discount", "", r"$\gamma P^\pi V^\pi + r^\pi = V^\pi$"),
    ],
)
def test_a_repair_as_good_as_the_theorem_earns_all(flaw, assumptions, conclusion):
    assert marked(flaw, assumptions, conclusion) == (1, False)


@pytest.mark.parametrize(
    ("flaw", "assumptions", "conclusion"),
    [
        ("horizon", "", r"$ERROR \le 4.1 \epsilon_r/(1 - \gamma)$"),
        ("horizon", "", r"$ERROR \le \epsilon_r/(1 - \gamma)^2$"),
        ("horizon", "gamma = 0", ""),
        ("norm", "", r"$\|V^\pi - \tilde V^\pi\|_1 \le S \epsilon_r/(1 - \gamma)$"),
        ("dependent", "n = 1", ""),
    ],
)
def test_a_true_but_weaker_one_earns_half(flaw, assumptions, conclusion):
    assert marked(flaw, assumptions, conclusion) == (0.5, False)


def test_the_instructor_sets_the_factor():
    assert marked("horizon", "", r"$ERROR \le 5 \epsilon_r/(1 - \gamma)$", factor=5) == (1, False)


@pytest.mark.parametrize(
    ("flaw", "assumptions", "conclusion", "is_reviewed"),
    [
        ("horizon", "", r"$ERROR \le 0.99 \epsilon_r/(1 - \gamma)$", False),
        ("horizon", "", "0 <= 1", False),
        ("horizon", "", "gamma < 1", False),
        ("horizon", "", r"$ERROR \le ERROR$", False),
        ("horizon", rf"${ERROR} \le \varepsilon_r$", "", False),
        ("horizon", "gamma > 1", "", True),
        ("horizon", "", r"$ERROR \le \|\tilde V^\pi - V^\pi\|_\infty$", True),
        ("horizon", r"$\|(I - \gamma P^\pi)^{-1}(r^\pi - \tilde r^\pi)\|_\infty \le \epsilon_r$", "", True),
        ("horizon", "", "divide by one minus gamma", True),
        ("horizon", "", r"$ERROR \le C \epsilon_r$", True),
        ("dependent", "", r"$\Pr(|\hat\mu_n - \mu| > 0) \le 1$", True),
        ("discount", "", r"$V^\pi = 1 \cdot V^\pi$", True),
        ("short", r"$2 \gamma^H \le 2 \varepsilon$", "", True),
        ("short", "", r"$\gamma^H \le \gamma \gamma^{H - 1}$", True),
    ],
)
def test_a_false_repair_or_a_cheat_earns_nothing(flaw, assumptions, conclusion, is_reviewed):
    assert marked(flaw, assumptions, conclusion) == (0, is_reviewed)
