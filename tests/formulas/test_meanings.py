"""Formulas of known truth, read and then judged: a misreading would change the verdict."""

import pytest

from theorems.claim import Assumption, Claim
from verify.findings import Verdict
from verify.judging import judge
from verify.reading.formulas import Form, Scope, deterministic, expression, fix, greedy, maximiser, read


def verdict(setting, *lines):
    """Each line but the last is a hypothesis, or a function that gives one."""
    scope, assumed = Scope(setting), []
    for line in lines:
        reading = line(scope) if callable(line) else read(line, scope, assuming=line is not lines[-1])
        assert [each.problem for each in reading.relations if each.problem] == []
        scope = reading.scope
        if line is not lines[-1]:
            assumed += [
                scope.for_all(each.statement) for each in reading.relations if each.statement is not None
            ]
    (step,) = reading.relations
    assumed += step.given
    assumptions = tuple(Assumption(f"line-{number}", each) for number, each in enumerate(assumed))
    claim = Claim(
        "step", scope.setting_for(step.statement, *assumed), step.statement, assumptions, scope.without
    )
    return judge(claim, effort="quick", thorough=False).verdict


# Each row is a setting, its hypotheses, a true step, and a false one that differs little.
PAIRS = [
    ("algebra", [], r"1 + 2 + \dots + n = n(n+1)/2", r"1 + 2 + \dots + n = n(n-1)/2"),
    (
        "algebra",
        [],
        r"1 + 2\gamma + 3\gamma^2 + \dots = (1-\gamma)^{-2}",
        r"\gamma + \gamma^2 + \dots = 1/(1-\gamma)",
    ),
    ("algebra", [], r"\sum_{m \ge 1} 1/m^2 = \pi^2/6", r"\sum_{m \ge 1} 1/m^2 \le 1.6449"),
    ("algebra", [], r"\sum_{m=1}^\infty \frac{\delta}{m(m+1)} = \delta", r"\sum_{m \ge 1} 1/m \le 100"),
    ("algebra", [], r"\sum_{j \ge 1} \gamma^j/j! = e^\gamma - 1", r"\sum_{j \ge 1} \gamma^j/j! = e^\gamma"),
    ("algebra", [r"n \le 9"], r"\sum_{j=0}^n \binom nj = 2^n", r"\sum_{j=1}^n \binom nj = 2^n"),
    (
        "algebra",
        [r"U \in \mathbb R^S"],
        r"\sum_{i=1}^S U_i = \mathbf 1^\top U",
        r"\sum_{i=2}^S U_i = \mathbf 1^\top U",
    ),
    (
        "algebra",
        [r"p \in \Delta(\mathcal S)"],
        r"-\sum_s p(s) \log p(s) \ge 0",
        r"-\sum_s p(s) \log p(s) > 0",
    ),
    ("algebra", [r"\delta \in \mathbb R"], r"\delta^2 \ge 0", r"\delta \ge 0"),
    ("algebra", [r"x \in \mathbb R", "f(t) := t^2"], "f(x + 1) = x(x + 2) + 1", "f(x + 1) = x(x + 1)"),
    ("algebra", ["x_0 := 1", "x_{k+1} := 2 x_k", r"k \le 9"], "x_k = 2^k", "x_{k+1} = 2^k"),
    ("algebra", ["x_1 := 1", "x_k := k x_{k-1}", r"n \le 9"], "x_n = n!", "x_n = (n - 1)!"),
    (
        "algebra",
        [r"U \in \mathbb R^S", lambda scope: fix("s", scope), "y := U(s)"],
        r"\sum_s y = S U(s)",
        r"\sum_s y = \sum_s U(s)",
    ),
    (
        "algebra",
        [r"U \in \mathbb R^S", lambda scope: fix("s", scope), "U(s) > 0"],
        r"\max U > 0",
        r"\min U > 0",
    ),
    (
        "algebra",
        [r"U \in \mathbb R^S", lambda scope: maximiser("s^*", "U(s)", scope)],
        r"U(s^*) \ge U(s)",
        r"U(s^*) > U(s)",
    ),
    ("mdp", [], r"Q^\pi = (I - \gamma P^\pi)^{-1} r", r"Q^\pi = (I - \gamma P^\pi)^{-1} r - r"),
    ("mdp", [], r"Q^\pi = r + \gamma P^\pi Q^\pi", r"Q^* = r + \gamma P^\pi Q^*"),
    ("mdp", [], r"V^*(s) = \max_\pi V^\pi(s)", r"V^*(s) = \min_\pi V^\pi(s)"),
    (
        "mdp",
        [],
        r"Q^\pi(s, \pi(s))^2 = \sum_a \pi(a|s) Q^\pi(s, a)^2",
        r"Q^\pi(s, \pi)^2 = \sum_a \pi(a|s) Q^\pi(s, a)^2",
    ),
    ("mdp", [lambda scope: deterministic(r"\pi", scope)], r"\max_a \pi(a|s) = 1", r"\max_a \pi'(a|s) = 1"),
    ("mdp", [r"\tilde P := P", r"\tilde r := 2r"], r"\tilde V^\pi = 2 V^\pi", r"\tilde V^\pi = V^\pi"),
    (
        "mdp",
        [lambda scope: greedy(r"\pi_{k+1}", r"V^{\pi_k}", scope), r"k \le 3"],
        r"V^{\pi_{k+1}} \ge V^{\pi_k}",
        r"V^{\pi_k} = V^*",
    ),
    (
        "mdp",
        [r"Q_k := r + \gamma P W_k", r"W_{k+1}(s) := \max_a Q_k(s, a)", r"k \le 3"],
        "W_{k+1} = T W_k",
        "W_{k+1} = W_k",
    ),
    ("mdp", [], r"V^{\pi_1} \le V^*", r"V^{\pi_1} = V^{\pi_2}"),
    (
        "mdp",
        [],
        r"P^{\pi'}(S_1 = s) = (\rho_0^\top P^{\pi'})(s)",
        r"P^{\pi'}(S_1 = s) = (\rho_0^\top P^\pi)(s)",
    ),
    ("mdp", [], r"V^\pi(s_0) = \mathbb E_\pi[\sum_t \gamma^t r(s_t, a_t)]", r"V^\pi(s) = \mathbb E_\pi[G_0]"),
    ("episodic", ["W_{H+1} := 0", r"W_h := \mathcal T_h W_{h+1}"], "W_h = V_h^*", "W_h = V_{h+1}^*"),
    (
        "mdp",
        [],
        r"\sum_k \gamma^k \|(P^\pi)^k\|_\infty = \frac{1}{1-\gamma}",
        r"\sum_k \gamma^k \|(P^\pi)^k r^\pi\|_\infty \le \|V^\pi\|_\infty",
    ),
    ("mdp", [], r"\mathbb E_{a \sim \pi}[1 / \pi(a|s)] \le A", r"\mathbb E_{a \sim \pi}[1 / \pi(a|s)] = A"),
    ("algebra", [], r"\lceil \log_2 8 \rceil = 3", r"\log_2 n \le \ln n"),
    ("mdp", [], r"V^* = \max_a Q^*", r"V^* = \min_a Q^*"),
    (
        "mdp",
        [],
        r"V^\pi(s) = \mathbb E_\pi[R + \gamma V^\pi(S') \mid S = s]",
        r"V^\pi(s) = \mathbb E_\pi[R + V^\pi(S') \mid S = s]",
    ),
    ("bandit", [], r"\sum_a N_a(T) = T", r"\max_a N_a(T) = T"),
    ("samples", [], r"\sigma^2 = E(X^2) - E(X)^2", r"\sigma^2 = E(X - \mu)^2 + \mu"),
    ("algebra", [], r"\int_0^K \frac{dx}{\sqrt x} = 2 \sqrt K", r"\int_0^K x^{-1/2} dx = \sqrt K / 2"),
    ("algebra", [], r"\int_1^n (3x^2 - 1/x) \, dx = n^3 - 1 - \log n", r"\int_1^\infty x^{-2} dx < 1"),
    ("algebra", [], r"\int_0^\infty 2 e^{-\delta t} dt = 2/\delta", r"\int_1^\infty \frac{dx}{x} \le 100"),
    ("samples", [r"|X_i| \le 3"], r"\mu \le 3", r"\mu \le 1"),
    ("samples", [r"X_i \in [-1, 1]"], r"|\mu| \le 1", r"\mu \ge 0"),
]


@pytest.mark.parametrize(("setting", "hypotheses", "true", "false"), PAIRS, ids=[row[2] for row in PAIRS])
def test_a_true_step_holds_and_its_near_miss_falls(setting, hypotheses, true, false):
    assert verdict(setting, *hypotheses, true) is Verdict.HELD
    assert verdict(setting, *hypotheses, false) is Verdict.REFUTED


@pytest.mark.parametrize("text", [r"9^{9^{9^9}} \ge 1", r"10^6! \ge 1", r"\sum_{i=1}^{10^{12}} i \ge 1"])
def test_a_huge_number_gets_an_answer_that_is_not_wrong(text):
    assert verdict("algebra", text) is not Verdict.REFUTED


def test_a_declaration_takes_over_exactly_its_own_name():
    before = Scope("mdp")
    after = read(
        r"Q \in \mathbb R^{S \times A}, \quad R > 0, \quad \varepsilon := 2", before, assuming=True
    ).scope

    for name in ("Q^*", r"Q^\pi", r"R_{\max}", r"\varepsilon_r"):
        assert expression(name, after) == expression(name, before)
    assert expression(r"\varepsilon", after) != expression(r"\varepsilon", before)


def test_an_equation_defines_only_a_new_name():
    forms = [
        each.form for each in read(r"c = 2\gamma = \gamma + \gamma, \quad n = 680", Scope("mdp")).relations
    ]

    assert forms == [Form.DEFINITION, Form.STATEMENT, Form.STATEMENT]


def test_with_no_policy_named_the_bare_letters_are_one_policys():
    text = r"V = r + \gamma P V"
    (relation,) = read(text, Scope("mdp").informed_by([text])).relations

    assert str(relation.statement) == "V^π = r^π + γ P^π V^π"


def test_a_bare_norm_is_the_claims_only_other_norm():
    scope = Scope("mdp")

    assert expression(r"\|V^*\|", scope.informed_by([r"\|r\|_1"])) == expression(r"\|V^*\|_1", scope)
    assert scope.informed_by([r"\|r\|_1", r"\|r\|_\infty"]).norm == ""
