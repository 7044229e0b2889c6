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
        ("norm", "", r"$\|V^\pi - \tilde V^\pi\|_1 \le S \epsilon_r/(1 - \gamma)$"),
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


GAP = r"\|T^\pi U - T^\pi W\|"
CONTRACTION = Statement(
    "mdp",
    GAP + r"_\infty \le \gamma \|U - W\|_\infty",
    declarations=(r"U \in \mathbb{R}^{S}", r"W \in \mathbb{R}^{S}"),
)
RETURN = Statement("mdp", r"J(\pi) = \frac{1}{1 - \gamma} \sum_{s, a} d^\pi(s, a) r(s, a)")
INVERSE = r"(I - \gamma P^\pi)^{-1}"
SERIES = Statement("mdp", INVERSE + r" = \sum_{k=0}^\infty \gamma^k (P^\pi)^k")
TAIL = r"\|" + INVERSE + r" - \sum_{k=0}^{n-1} \gamma^k (P^\pi)^k\|_\infty"
REMAINDER = Statement("mdp", TAIL + r" = \gamma^n/(1 - \gamma)")
Q = Statement("mdp", r"\forall s, a: Q^\pi(s, a) = r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) V^\pi(s')")
ADVANTAGE = Statement("mdp", r"\forall s: \sum_a \pi(a \mid s) A^\pi(s, a) = 0")
for name, intact, right, wrong in [
    ("sum", CONTRACTION, r"W\|_\infty \le", r"W\|_1 \le"),
    ("squares", CONTRACTION, r"W\|_\infty \le", r"W\|_2 \le"),
    ("sums", CONTRACTION, r"\infty", "1"),
    ("return", RETURN, r"\frac{1}{1 - \gamma}", ""),
    ("series", SERIES, r"\gamma^k", ""),
    ("remainder", REMAINDER, r"/(1 - \gamma)", ""),
    ("q", Q, r"\gamma", ""),
    ("advantage", ADVANTAGE, r"\pi(a", r"\pi'(a"),
]:
    FLAWED[name] = replace(intact, conclusion=intact.conclusion.replace(right, wrong)), intact


@pytest.mark.parametrize(
    ("flaw", "bound"),
    [
        ("sums", r"_1 \le 4 \gamma \|U - W\|_1"),
        ("sums", r"_1 \le 16 \gamma \|U - W\|_1"),
        ("sum", r"_1 \le 16 \gamma \|U - W\|_\infty"),
        ("squares", r"_2 \le 4 \gamma \|U - W\|_\infty"),
        ("squares", r"_2 \le 8 \gamma \|U - W\|_\infty"),
        ("sum", r"_\infty \le 10 \gamma \|U - W\|_\infty / \sqrt{S}"),
    ],
)
def test_a_repair_that_fails_only_with_many_states_earns_nothing(flaw, bound):
    assert marked(flaw, "", f"${GAP}{bound}$")[0] == 0


def test_a_loss_that_grows_with_the_states_is_no_constant_factor():
    assert marked("sum", "", rf"${GAP}_\infty \le \sqrt{{S}} \gamma \|U - W\|_\infty$") == (0.5, False)


@pytest.mark.parametrize(
    ("flaw", "conclusion"),
    [
        ("series", rf"{INVERSE} = {INVERSE} (I - \gamma P^\pi) {INVERSE}"),
        ("return", r"J(\pi) = \langle \rho_0, V^\pi \rangle"),
        ("return", r"J(\pi) = 2 J(\pi) - \langle \rho_0, V^\pi \rangle"),
        ("advantage", r"0 \cdot \sum_a \pi(a \mid s) A^\pi(s, a) = 0"),
    ],
)
def test_a_tautology_or_a_definition_goes_to_review(flaw, conclusion):
    assert marked(flaw, "", f"${conclusion}$") == (0, True)


@pytest.mark.parametrize(
    ("flaw", "conclusion"),
    [
        ("sum", GAP + r"_1 \le S \gamma \|U - W\|_\infty"),
        ("squares", GAP + r"_2 \le \sqrt{S} \gamma \|U - W\|_\infty"),
        ("remainder", TAIL + r" \le \gamma^n/(1 - \gamma)"),
        ("series", INVERSE + r" = \sum_{t \ge 0} (\gamma P^\pi)^t"),
        ("q", r"Q^\pi = r + \gamma P V^\pi"),
    ],
)
def test_a_sharp_repair_in_another_form_earns_all(flaw, conclusion):
    assert marked(flaw, "", f"${conclusion}$") == (1, False)
