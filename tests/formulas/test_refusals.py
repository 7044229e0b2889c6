"""What cannot be read is refused at its place, with its cause."""

import pytest

from verify.reading.formulas import Form, Scope, read

SCOPE = read(r"x, y \in \mathbb R, \quad U \in \mathbb R^S", Scope("mdp"), assuming=True).scope


def refusal(text, scope=SCOPE):
    (relation,) = read(text, scope).relations
    assert relation.form is Form.UNREADABLE
    return relation.problem


@pytest.mark.parametrize(
    ("text", "at", "cause", "hint"),
    [
        (r"x \le c", "c", "c is not declared", r"Let $c \in \mathbb R$"),
        (r"x \le \gama", r"\gama", "is not known", r"\gamma"),
        (r"x \leqs y", r"\leqs", "is not known", r"\leq"),
        (r"x \le (y + 1", "(", "never closed", ")"),
        (r"x \le (y]", "]", "closes a (", ")"),
        (r"x \le \frac{y}{2", "{", "never closed", "}"),
        (r"x \le |y", "|", "do not pair up", r"\lvert"),
        (r"x \le y +", "+", "missing", "complete"),
        (r"x \le y^2^3", "^3", "two superscripts", "braces"),
        (r"x \le 2 3", "3", "side by side", r"\cdot"),
        (r"x = 0,5", "0,5", "a list", "point"),
        (r"\|U\| \le 1", r"\|U\|", "no subscript", r"_\infty"),
        (r"U = P^\pi", "=", "the left side is a vector over states, the right side a matrix", ""),
        (r"U(s) = V^\pi", "=", "one number, the right side a vector over states", "indices"),
        (r"x \le U + Q^*", "Q^*", "cannot be added to a vector over states", ""),
        (r"x \le \varepsilon(s)", r"\varepsilon", "takes no arguments", r"\cdot"),
        (r"x \le y^{(k)}", "y^{(k)}", "not declared", ":="),
        (r"x \le U(a)", "a", "cannot be indexed by one of the actions", ""),
        (r"x \le Q^*(s)", "(s)", "also needs one of the actions", r"\cdot"),
        (r"x \le \mathbb E[U(s)]", "U(s)", "nothing in this average is random", r"\sim"),
        (r"x \le \sum_j j", "j", "does not say what j runs over", "range"),
        (r"x \le \sum_{j=1}^n \varepsilon_j", r"\varepsilon_j", "its subscript varies", "vector"),
        (r"x \le \frac12 + \frac14 + \dots", r"\dots", "one pattern", r"\sum"),
        (r"x \le \nabla y", r"\nabla", "is not known", "outside the notation"),
    ],
)
def test_a_refusal_names_its_place_its_cause_and_what_to_write(text, at, cause, hint):
    problem = refusal(text)

    assert text[problem.start : problem.end] == at
    assert cause in problem.cause
    assert hint in problem.hint


NESTS = ["(#)", r"\sqrt{#}", r"\frac{1}{1 + #}", r"x^{#}", r"\left| 1 + # \right|", r"\log(#)"]


def nested(layer, depth):
    text = "x"
    for _ in range(depth):
        text = layer.replace("#", text)
    return f"{text} \\le 1"


@pytest.mark.parametrize("layer", NESTS)
def test_a_hundred_levels_are_read_and_more_are_refused(layer):
    assert read(nested(layer, 100), SCOPE).relations[0].form is Form.STATEMENT
    assert "limit of 100 levels" in refusal(nested(layer, 300)).cause


def test_a_long_sum_stays_shallow():
    (relation,) = read(" + ".join(["x"] * 1500) + " = y", SCOPE).relations

    assert relation.statement.extent[1] < 100


@pytest.mark.parametrize(
    ("text", "limit"),
    [("x = " + "9" * 1001, "1,000 digits"), ("x = y" + " " * 200_000, "200,000 characters")],
)
def test_a_size_past_its_limit_is_named(text, limit):
    assert limit in refusal(text).cause


def test_definitions_that_double_without_end_are_refused():
    scope = read("f(u) := u + u", SCOPE).scope

    assert "20,000 symbols" in refusal("f(" * 40 + "x" + ")" * 40 + " = 0", scope).cause


def test_many_bars_that_cannot_pair_are_refused():
    assert "pair up" in refusal("x = " + "|x||y" * 101).cause
