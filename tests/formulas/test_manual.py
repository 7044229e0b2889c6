"""docs/notation.md says what is read, so every formula in its tables is read here."""

import importlib
import pkgutil
import re

import pytest

import theorems.vocabulary
from benchmarks.formulas import MANUAL, examples_in
from theorems.language import Symbol, latex
from verify.reading.formulas import Form, Scope, expression, read

DECLARED = r"x, y \in \mathbb R, \quad U, W \in \mathbb R^S"


def scope_of(setting):
    text = DECLARED + (
        r", \quad p, q \in \Delta(\mathcal S), \quad M \in \mathbb R^{n \times n}"
        if setting == "algebra"
        else ""
    )
    return read(text, Scope(setting), assuming=True).scope


def rows(heading):
    """Each table row under a heading that matches, with the match."""
    found = None
    for line in MANUAL.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            found = re.search(heading, line)
        elif found and line.startswith("|") and examples_in(line):
            yield found, line.split(" | ")[0].strip("| "), examples_in(line)


SPELLED = [(found[1], meaning, spellings) for found, meaning, spellings in rows(r"\(`(\w+)`\)")]
# These serve other symbols' definitions, or one result's statement, and have no notation of their own.
UNWRITTEN = {"invertible", "mean_reward"}
# These describe a learning algorithm's own run, which none of the six settings has.
OF_ONE_ALGORITHM = {"learners", "interaction"}


@pytest.mark.parametrize(("setting", "meaning", "spellings"), SPELLED, ids=[row[1] for row in SPELLED])
def test_the_spellings_in_a_row_mean_the_same(setting, meaning, spellings):
    first, *others = (expression(text, scope_of(setting)) for text in spellings)

    assert [latex(term) for term in others] == [latex(first)] * len(others)
    assert others == [first] * len(others)


def test_different_rows_mean_different_things():
    terms = [(setting, expression(spellings[0], scope_of(setting))) for setting, _, spellings in SPELLED]

    assert len(set(terms)) == len(terms)


def test_every_symbol_of_the_vocabulary_can_be_written():
    modules = [
        importlib.import_module(f"theorems.vocabulary.{each.name}")
        for each in pkgutil.iter_modules(theorems.vocabulary.__path__)
        if each.name not in OF_ONE_ALGORITHM
    ]
    symbols = {each.name for module in modules for each in vars(module).values() if isinstance(each, Symbol)}
    terms = [expression(spellings[0], scope_of(setting)) for setting, _, spellings in SPELLED]
    written = {part.label.name for term in terms for part in term.walk() if isinstance(part.label, Symbol)}

    assert symbols - written == UNWRITTEN


@pytest.mark.parametrize("text", [text for *_, spellings in rows("Declarations") for text in spellings])
def test_each_declaration_gives_a_name(text):
    relations = read(text, Scope("mdp"), assuming=True).relations

    assert relations[0].form in (Form.DECLARATION, Form.DEFINITION)
    assert relations[0].names
    assert not any(each.problem for each in relations)


@pytest.mark.parametrize("spellings", [spellings for *_, spellings in rows("ambiguous")], ids=str)
def test_an_ambiguous_formula_keeps_both_readings_in_order(spellings):
    written, *meant = spellings
    (relation,) = read(f"{written} = 0", scope_of("mdp")).relations
    found = [statement.args[0] for statement in (relation.statement, *relation.alternatives)]

    assert len(found) == 2
    assert found[: len(meant)] == [expression(text, scope_of("mdp")) for text in meant]
