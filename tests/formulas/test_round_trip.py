"""Nothing is misread in silence, and nothing crashes the reader."""

import pytest

from benchmarks.formulas import SCOPES, fault, misreading
from benchmarks.random_formulas import Writer, shape
from theorems.language import latex
from verify.reading.formulas import read


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_a_random_expression_in_random_spellings_reads_back(first):
    assert [message for seed in range(first, first + 100) if (message := misreading(seed))] == []


def test_a_step_as_it_is_shown_reads_back():
    for seed in range(200):
        term = Writer(seed).relation(2).term
        (relation,) = read(latex(term), SCOPES["mdp"]).relations

        assert relation.problem is None, latex(term)
        assert shape(relation.statement) == shape(term), latex(term)


def test_a_damaged_formula_is_read_or_refused_at_a_place_in_it():
    assert [message for seed in range(100) if (message := fault(seed))] == []
