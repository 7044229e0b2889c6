import re
from xml.etree import ElementTree

import pytest

import verify
from theorems.catalogue import ENTRIES
from theorems.language import Equal, Variable, latex
from verify.findings import Instance, Method, Side
from verify.report import html, terminal, wording
from verify.report.blocks import Paragraph, Prose
from verify.report.drawing import drawings
from verify.report.instances import instance_blocks
from verify.report.listing import claims_of
from verify.report.mathml import typeset
from verify.report.notation import notation
from verify.report.plots import Scale, scatter

x, y = Variable("x"), Variable("y")


def parsed(markup):
    return ElementTree.fromstring(f"<all>{markup.replace('<wbr>', '')}</all>")


def signs(source):
    return "".join(parsed(typeset(source)).itertext())


def test_every_formula_of_the_catalogue_is_typeset_with_no_macro_left_over():
    claims = [
        x for entry in ENTRIES.values() for x in (*claims_of(entry), *getattr(entry, "near_misses", ()))
    ]
    sources = {latex(term) for claim in claims for term in (claim.conclusion, *claim.conditions)}

    assert len(sources) > 100
    assert not [each for each in sources if "\\" in signs(each) or "<code>" in typeset(each)]


def test_alphabets_become_unicode_letters():
    assert signs(r"\mathbf{1} \mathbb R \mathcal S \mathbb{E}") == "𝟏ℝ𝒮𝔼"


def test_a_line_may_break_before_a_relation_or_a_plus_but_not_inside_brackets():
    pieces = parsed(typeset(r"\lVert a - b \rVert \le -c + f(d - e)"))

    assert ["".join(each.itertext()) for each in pieces] == ["‖a−b‖", "≤−c", "+f(d−e)"]


def test_brackets_grow_only_around_something_tall():
    assert 'stretchy="true"' in typeset(r"\lvert \frac{a}{b} \rvert")
    assert 'stretchy="true"' not in typeset(r"\left(P^{\pi}\right)")


def test_a_formula_that_cannot_be_converted_is_shown_as_its_source():
    assert typeset(r"\left( <b> x^") == r"<code>\left( &lt;b&gt; x^</code>"


def test_scripts_in_prose_spare_snake_case():
    page = html.page("", [Paragraph(Prose("V_{k+1}, R_max/(1 - γ)^2, d^π_b, K^(1/(4m)) and policy_value."))])

    expected = (
        "V<sub>k+1</sub>, R<sub>max</sub>/(1 − γ)<sup>2</sup>, d<sup>π<sub>b</sub></sup>, "
        "K<sup>1/(4m)</sup> and policy_value."
    )
    assert expected in page


def test_a_hat_in_prose_is_typeset():
    assert '<mover accent="true"><mi>P</mi>' in html.page("", [Paragraph(Prose("Each row of P̂."))])


def failing(relation, left, right):
    sides = Side(x, *left), Side(y, *right)
    return Instance({}, (), (), False, relation, *sides, (), Method.EXACT)


@pytest.mark.parametrize(
    ("relation", "left", "right", "expected"),
    [
        (x <= y, ("3/4", 0.75), ("-1/2", -0.5), "3/4 > −1/2"),
        (x > y, ("1", 1.0), ("1", 1.0), "1 ≤ 1"),
        (Equal(x, y), ("-1", -1.0), ("inf", None), "−1 ≠ ∞"),
        (x <= y, ("~0.0500000123457", 0.0500000123457), ("1/20", 0.05), "0.0500000123… > 1/20"),
        (x <= y, ("8704096789/17179869184", 0.50664511), ("1/2", 0.5), "0.5066… > 1/2"),
        (x <= y, (f"{10**20 + 1}/{10**20}", 1.0), ("1", 1.0), f"{10**20 + 1}/{10**20} > 1"),
        (x <= y, ("[0.500012, 0.9]", 0.700006), ("1/2", 0.5), "[0.500012, 0.9] > 1/2"),
    ],
)
def test_a_comparison_is_never_rounded_into_a_falsehood(relation, left, right, expected):
    assert wording.comparison(failing(relation, left, right)) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [(1.0, "1"), (1 - 1e-13, "0.999"), (0.9996, "0.999"), (0.29, "0.29"), (0.0, "0"), (2e-5, "<0.001")],
)
def test_only_an_attained_bound_has_tightness_one(value, expected):
    assert wording.ratio(value) == expected


@pytest.fixture(scope="module")
def leaking():
    """State 0 leaks into state 1 in the second model only, which breaks `same-transitions`."""
    values = {"S": 2, "A": 1, "gamma": "1/2", "eps_r": "1/100", "R_max": "1", "pi": [["1"], ["1"]]}
    values |= {"P": [[["1", "0"]], [["0", "1"]]], "P_tilde": [[["3/4", "1/4"]], [["0", "1"]]]}
    values |= {"r": [["1"], ["0"]], "r_tilde": [["1"], ["0"]]}
    return verify.replay("reward-perturbation", values, without="same-transitions")


def test_an_instance_shows_a_row_for_each_pair_and_both_sides(leaking, capsys):
    terminal.show(instance_blocks(leaking))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    assert "0 0 (1, 0) 1 1 (3/4, 1/4) 1" in lines
    # V(0) = 2, and Ṽ(0) = 1/(1 - 3/8) = 8/5.
    assert lines[-1].startswith("It fails: 2/5 > 1/50.")


def test_each_model_is_drawn_with_an_arrow_for_each_move(leaking):
    first, second = (parsed(each.svg) for each in drawings(leaking))

    def labels(drawing):
        return sorted(each.text for each in drawing.iter("text") if not each.get("class"))

    assert labels(first) == ["r=0", "r=1"]
    assert labels(second) == ["p=1/4, r=1", "p=3/4, r=1", "r=0"]
    assert [each.get("class") for each in second.iter("path")].count("head") == 3


@pytest.mark.parametrize("size", [1, 1e-6, 1e9, -50])
def test_a_dot_is_above_the_diagonal_only_if_it_breaks_the_bound(size):
    kept, broken = sorted([size / 10, size]), sorted([size / 20, size / 2], reverse=True)
    plot = parsed(scatter([kept, broken], None, ("quantity", "bound"), is_bound=True))

    def points(role):
        (path,) = (each.get("d") for each in plot.iter("path") if each.get("class") == role)
        return [tuple(map(int, each)) for each in re.findall(r"[ML](\d+) (\d+)", path)]

    (left, bottom), (right, top) = points("diagonal")
    above = [(bottom - y) / (bottom - top) > (x - left) / (right - left) for x, y in points("dots")]
    assert above == [False, True]


@pytest.mark.parametrize("values", [[0.0], [1e-320, 1.7e308], [-1.7e308, 1.0], [3.0, 3.0]])
def test_a_scale_exists_for_any_finite_numbers(values):
    scale = Scale.covering(values, values[:1])

    assert all(0 <= scale.share(each) <= 1 for each in values)
    assert 2 <= len(scale.ticks()) <= 5


def test_notation_defines_each_symbol_entry_by_entry():
    (table,) = notation(ENTRIES["advantage-mean-zero"].parts)
    rows = {str(terminal.text_of(name)): str(terminal.text_of(meaning)) for name, meaning in table.rows}

    assert rows["A^π(s, a)"] == "= Q^π(s, a) - V^π(s)"
    assert rows["S"] == "the number of states"
