"""The typed expression tree in which every claim is written."""

from theorems.language.binders import Derivative, Function, Iterate, Lambda, Table
from theorems.language.functions import (
    E,
    Equal,
    Exists,
    Finite,
    ForAll,
    If,
    Iff,
    Implies,
    Indicator,
    Max,
    Min,
    Pr,
    Product,
    Sum,
    ceiling,
    exp,
    floor,
    inverse,
    larger,
    log,
    rank,
    smaller,
    sqrt,
    transpose,
)
from theorems.language.lowering import Lowered, lower, side_conditions
from theorems.language.printing import latex, text
from theorems.language.symbols import Symbol, symbol
from theorems.language.term import PI, Number, Place, Term, Variable, index, oo, size
from theorems.language.types import INTEGER, REAL, TRUTH, IllTyped, IndexSet, Kind, Type

__all__ = [
    "INTEGER", "PI", "REAL", "TRUTH", "Derivative", "E", "Equal", "Exists", "Finite", "ForAll", "Function",
    "If", "Iff",
    "IllTyped", "Implies", "IndexSet", "Indicator", "Iterate", "Kind", "Lambda", "Lowered", "Max", "Min",
    "Number", "Place", "Pr", "Product", "Sum", "Symbol", "Table", "Term", "Type", "Variable", "ceiling",
    "exp", "floor", "index", "inverse", "larger", "latex", "log", "lower", "oo", "rank", "side_conditions",
    "size", "smaller", "sqrt", "symbol", "text", "transpose",
]  # fmt: skip
