"""How a display falls into steps, and what stands beside them."""

import pytest

from theorems.language import Equal, ForAll, Implies
from theorems.vocabulary.common import delta, gamma, k, s
from verify.reading.formulas import Form, Scope, continues, expression, has_relation, likely_setting, read

SCOPE = read(r"x, y, z \in \mathbb R, \quad U, W \in \mathbb R^S", Scope("mdp"), assuming=True).scope
x, y, U, W = (expression(name, SCOPE) for name in "xyUW")


def steps(text, scope=SCOPE):
    return [str(each.problem or each.statement) for each in read(text, scope).relations]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"x &= y \\ &\le z", ["x = y", "y ≤ z"]),
        (r"x &= y \\ y &\le z", ["x = y", "y ≤ z"]),
        (r"x &=& y \\ &<& z", ["x = y", "y < z"]),
        (r"x &= y \\ &\quad + z \le 1", ["x = y + z", "y + z ≤ 1"]),
        (r"x &\le y \\ -2y &\le z", ["x ≤ y", "-2 y ≤ z"]),
        (r"x &\le y \\ & - 2y \le z", ["x ≤ y - 2 y", "y - 2 y ≤ z"]),
        (r"x &= \left| y \right. \\ &\left. {} + z \right|", ["x = |y + z|"]),
        (r"x &= (y \\ & + z)", ["x = y + z"]),
        (r"x = 1, \qquad y = 2 \text{ and } z = 3", ["x = 1", "y = 2", "z = 3"]),
        (r"x &= 1 & y &= 2", ["x = 1", "y = 2"]),
        (r"U(s), \qquad x = y", ["x = y"]),
        (r"x \le y && \text{since } y \ge x \\ \le z \quad (\text{Jensen}) \tag{3}", ["x ≤ y", "y ≤ z"]),
        (r"x <= y   (by the triangle inequality)", ["x ≤ y"]),
        (r"x \le y \qquad (2)", ["x ≤ y"]),
        (r"(2) \quad x ＜ y", ["x < y"]),
        (r"x^2 < 1 \text{ and so } x < 1", ["x^2 < 1", "x < 1"]),
        (r"x = y \overset{\text{def}}{=} y + 0", ["x = y", "y = y + 0"]),
        (r"x<1,y>0", ["x < 1", "y > 0"]),
        (r"x \le y (2)", ["x ≤ y·2"]),
        (r"x {\color{red} + y} \le z", ["x + y ≤ z"]),
        (r"x - \underbrace{y - z}_{0} \le 1", ["x - y - z ≤ 1"]),
        (r"\boxed{x \le y}", ["x ≤ y"]),
        (r"x \le 0 \text{ or } x \ge 0", ["x ≤ 0 or x ≥ 0"]),
        (r"x < y \iff 2x < 2y \iff y > x", ["x < y ⇔ 2 x < 2 y", "2 x < 2 y ⇔ y > x"]),
        (r"||x| - |y|| \le ||U||_1", ["||x| - |y|| ≤ ‖U‖_1"]),
        (r"\frac12x = \frac x2", ["(1/2) x = x/2"]),
        (r"x \ge 1,060", ["x ≥ 1060"]),
        (r"\max\{1,100\} = 100", ["max{1, 100} = 100"]),
    ],
)
def test_a_display_falls_into_its_steps(text, expected):
    assert steps(text) == expected


def test_each_step_knows_where_its_sign_is():
    text = r"x &= y \\ &\overset{(i)}{\le} z < 1"

    assert [text[each.at :][:3] for each in read(text, SCOPE).relations] == ["= y", r"\le", "< 1"]


def test_a_side_that_cannot_be_read_spoils_only_its_own_steps():
    relations = read(r"x \le \foo \le y \le z", SCOPE).relations

    assert [each.form for each in relations] == [Form.UNREADABLE, Form.UNREADABLE, Form.STATEMENT]


def test_an_open_bracket_makes_no_step_of_what_is_inside_it():
    assert [each.form for each in read(r"1 \ge \Pr(x \ge y \le z", SCOPE).relations] == [Form.UNREADABLE]


def test_each_side_of_an_arrow_holds_for_all_its_entries():
    (relation,) = read(r"U(s) \le W(s) \implies U(s) < W(s)", SCOPE).relations

    assert relation.statement == Implies(ForAll(s, U[s] <= W[s]), ForAll(s, U[s] < W[s]))


@pytest.mark.parametrize(
    "tail",
    [
        r"\quad \forall k \ge 1",
        r"\text{ for all $k \ge 1$}",
        r", \; k \ge 1",
        r"\quad (k \ge 1)",
        r"\quad \text{(if $k \ge 1$)}",
        r"\quad \text{since } k \ge 1",
    ],
)
def test_a_trailing_range_is_a_condition_and_no_step(tail):
    (relation,) = read(rf"\gamma^k \le \gamma {tail}", SCOPE).relations

    assert (relation.statement, relation.given) == (gamma**k <= gamma, (k >= 1,))


def test_a_level_and_words_that_matter_are_kept():
    (likely,) = read(r"x \le y \quad \text{with probability at least } 1 - \delta", SCOPE).relations
    (hedged,) = read(r"x \le y \quad \text{on the good event}", SCOPE).relations

    assert likely.level == 1 - delta
    assert "on the good event" in hedged.remark
    assert read(r"x \le y && \text{triangle inequality}", SCOPE).relations[0].remark == ""


def test_what_follows_where_is_defined_first():
    step, definition = read(r"x = c \text{ where } c = 2y", SCOPE).relations

    assert (step.statement, definition.form) == (Equal(x, 2 * y), Form.DEFINITION)


@pytest.mark.parametrize(
    "text",
    [
        r"x \lesssim y",
        r"x = O(y)",
        r"x \le \tilde O(\sqrt{\text{the size}})",
        r"x \to 0",
        r"x \le y \text{ w.h.p.}",
        r"\max_{0 \le p \le 1} p (1 - p) = 1/4",
        r"\lim_{k} x = 0",
    ],
)
def test_a_step_that_no_instance_can_refute_is_qualitative(text):
    assert [each.form for each in read(text, SCOPE).relations] == [Form.QUALITATIVE]


def test_quantifiers_are_never_swapped():
    (relation,) = read(r"\exists s: \forall a: r(s,a) \le 1", Scope("mdp")).relations

    assert relation.form is Form.QUALITATIVE


def test_a_rounded_decimal_keeps_its_places():
    (relation,) = read(r"\log 25 \approx 3.219", SCOPE).relations

    assert (relation.form, relation.decimals) == (Form.APPROXIMATION, 3)


def test_displays_and_their_continuations():
    assert continues("x = y", r"\le z")
    assert continues("x = (y", "z)")
    assert not continues("x = y", r"y \le z")
    assert not has_relation(r"\Pr(x \le y)")


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        (r"\|p - q\|_1 \le \sum_s p(s)", "algebra"),
        (r"\|\hat V^\pi - V^\pi\|_\infty \le \varepsilon", "mdp"),
        (r"V_h^\pi(s) \le H", "episodic"),
        (r"\Pr(|\bar X_n - \mu| > \varepsilon) \le \delta", "samples"),
        (r"|\hat r(s,a) - r(s,a)| \le \sqrt{\log(2/\delta)/(2n)}", "generative"),
        (r"\sum_a \Delta_a E[N_T(a)] \le T", "bandit"),
    ],
)
def test_the_symbols_point_to_a_setting(text, setting):
    assert likely_setting([text]) == setting
