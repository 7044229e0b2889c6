"""Finding formulas, with their places, in each format."""

import json

import pytest

from verify.reading.documents.files import read_file
from verify.reading.documents.flow import Maths
from verify.reading.documents.outline import document_of
from verify.reading.errors import Refusal


def formulas(content, name="hw.md", path=None):
    document = document_of(content, name, path)
    lifted = (each for section in document.root.walk() for each in document.lifted_in(section))
    return [each for each in lifted if isinstance(each, Maths)], document.marks.sources


def sources(content, name="hw.md"):
    return ["".join(each.text.chars.split()) for each in formulas(content, name)[0]]


def place_of(sign, content, name="hw.md", path=None):
    found, places = formulas(content, name, path)
    text = next(each.text for each in found if sign in each.text.chars)
    return places.spot(text.origin(text.chars.index(sign)))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Then\n$$\nx\n=\n- y\n$$\n", ["x=-y"]),
        (r"Both \(a_1 * b_2\) and \[c * d\]", ["a_1*b_2", "c*d"]),
        ("```python\ncost = '$x = 1$'\n```\n<!-- $y = 2$ -->\n~~$z = 3$~~ $w$", ["w"]),
        ("```math\nx = 1\n```", ["x=1"]),
        (r"It pays $5 or $10, or \$3, so $r \le 10$.", [r"r\le10"]),
        ("> $$\n> x = y\n> $$", ["x=y"]),
        (r"$x \text{ if $y$} = 1$", [r"x\text{if$y$}=1"]),
    ],
)
def test_markdown_gives_its_maths_and_nothing_else(content, expected):
    assert sources(content) == expected


def test_plain_text_has_indented_displays_and_bare_inline_maths():
    content = "Let U in R^S and assume n >= 2 eps, as a rule. Then\n\n    x <= y\n      <= z\n"
    assert sources(content, "hw.txt") == ["UinR^S", "n>=2eps", r"x<=y\\<=z"]


@pytest.mark.parametrize(
    ("definition", "use", "expected"),
    [
        (r"\newcommand{\n}[1]{\|#1\|}", r"\n{\n x}", r"\|\|x\|\|"),
        (r"\newcommand\n[2][1]{#2_#1}", r"\n{x} \n[2]{y}", "x_1y_2"),
        (r"\def\pair#1#2{(#1,#2)}\def\half{\pair a}", r"\half b", "(a,b)"),
        (r"\DeclareMathOperator*{\am}{arg\,max}", r"\am", r"\operatorname{argmax}"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\abs*{x}", r"\left\lvertx\right\rvert"),
        (r"\newcommand{\x}{a}\providecommand{\x}{b}", r"\x", "a"),
        (r"\let\old\epsilon\renewcommand{\epsilon}{2\old}", r"\epsilon", r"2\epsilon"),
    ],
)
def test_macros_expand_as_in_tex(definition, use, expected):
    assert sources(f"{definition}\n${use}$", "hw.tex") == [expected]


def test_a_sign_keeps_its_place_through_a_macro_and_windows_line_ends():
    spot = place_of("<", "\\newcommand{\\p}[1]{\\Pr(#1)}\r\n% $a < b$\r\nSo $\\p{x < 1}$", "hw.tex")
    assert (spot.line.number, spot.column) == (3, 10)


def test_a_notebook_gives_the_line_in_the_file_and_in_the_cell():
    cells = [
        {"cell_type": "code", "source": ["x = '$a<b$'"]},
        {"cell_type": "markdown", "source": ["# A\n", "$x<y$"]},
    ]
    content = json.dumps({"cells": cells}, indent=1)
    line = place_of("<", content, "hw.ipynb").line
    assert line.cell == (2, 2)
    assert "x<y" in content.split("\n")[line.number - 1]


def test_an_included_file_is_read_in_place(tmp_path):
    (tmp_path / "part.tex").write_text("\n$x < y$")
    line = place_of("<", r"\input{part}", "main.tex", tmp_path / "main.tex").line
    assert (line.path, line.number) == ("part.tex", 2)


def test_only_files_in_the_same_folder_are_included(tmp_path):
    (tmp_path / "other.tex").write_text("$x < y$")
    (tmp_path / "paper").mkdir()
    with pytest.raises(Refusal, match="own folder"):
        document_of(r"\input{../other}", "main.tex", tmp_path / "paper" / "main.tex")


def test_a_proof_joins_its_lemma_even_from_an_appendix():
    content = r"""\begin{lemma}\label{a}$1$\end{lemma} \begin{lemma}$2$\end{lemma}
    \section{Proofs} \begin{proof}[Proof of Lemma~\ref{a}] $3$ \end{proof}"""
    document = document_of(content, "paper.tex")
    assert [each.text.chars for each in document.lifted_in(document.root.children[0])] == ["1", "3"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", b" \n", "is empty"),
        ("a.md", b"\x89PNG\0", "is binary"),
        ("a.md", "x\ncaf\xe9".encode("latin-1"), "line 2 is not in the UTF-8"),
        ("a.ipynb", b'{"cells": [', "JSON is broken"),
        ("a.tex", rb"\begin{document} $x = 1$", "cut short"),
        ("a.tex", rb"\def\a{\a\a} $\a$", "without end"),
        ("a.tex", rb"\input{a}", "includes itself"),
        ("a.tex", b"{" * 3000, "nested deeper"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(tmp_path, name, content, cause):
    path = tmp_path / name
    path.write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        document_of(read_file(path), name, path)
