"""The primitive operators: what each accepts, what it gives, and how it is written."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, IntEnum

from theorems.language.types import INTEGER, REAL, TRUTH, IllTyped, Kind, Type


def _numbers(*types: Type) -> None:
    if any(given.kind is Kind.TRUTH for given in types):
        raise IllTyped("a statement stands where a number is needed")


def _entrywise(*types: Type) -> Type:
    _numbers(*types)
    if len({given.axes for given in types if given.axes}) > 1:
        raise IllTyped(f"the left side is {types[0]}, the right side {types[1]}")
    whole = all(given.kind is Kind.INTEGER for given in types)
    return Type(Kind.INTEGER if whole else Kind.REAL, max((given.axes for given in types), key=len))


def _real(*types: Type) -> Type:
    return replace(_entrywise(*types), kind=Kind.REAL)


def _rounded(given: Type) -> Type:
    return replace(_entrywise(given), kind=Kind.INTEGER)


def _product(left: Type, right: Type) -> Type:
    if left.axes and right.axes:
        raise IllTyped(f"{left} times {right} is ambiguous: use @ for the matrix product")
    return _entrywise(left, right)


def _by_a_number(left: Type, right: Type) -> Type:
    if right.axes:
        raise IllTyped(f"a divisor or an exponent must be a number, not {right}")
    return _real(left, right)


def _comparison(left: Type, right: Type) -> Type:
    _entrywise(left, right)
    return TRUTH


def _logic(*types: Type) -> Type:
    for given in types:
        if given.kind is not Kind.TRUTH or given.axes:
            raise IllTyped(f"{given} stands where a statement is needed")
    return TRUTH


def _of_statement(result: Type) -> Callable[[Type], Type]:
    def rule(statement: Type) -> Type:
        _logic(statement)
        return result

    return rule


def _cases(condition: Type, then: Type, otherwise: Type) -> Type:
    _logic(condition)
    return _entrywise(then, otherwise)


def _contracted(left: Type, right: Type) -> Type:
    _numbers(left, right)
    if not left.axes or left.axes[-1:] != right.axes[:1]:
        raise IllTyped(f"{left} cannot multiply {right}")
    return REAL.over(*left.axes[:-1], *right.axes[1:])


def _square(matrix: Type, exponent: Type = INTEGER) -> Type:
    if not matrix.is_square:
        raise IllTyped(f"only a square matrix has powers, an inverse and a rank here, not {matrix}")
    if not INTEGER.accepts(exponent):
        raise IllTyped(f"the power of a matrix must be an integer, not {exponent}")
    return REAL.over(*matrix.axes)


def _rank(matrix: Type) -> Type:
    _square(matrix)
    return INTEGER


def _transposed(matrix: Type) -> Type:
    if matrix.rank not in (1, 2):
        raise IllTyped(f"{matrix} has no transpose")
    return matrix.over(*reversed(matrix.axes))


def _finite(given: Type) -> Type:
    _numbers(given)
    return TRUTH


def _entry(table: Type, index: Type) -> Type:
    if not table.axes:
        raise IllTyped(f"{table} has no entries")
    if not INTEGER.accepts(index) or index.within not in (None, table.axes[0]):
        raise IllTyped(f"{table} cannot be indexed by {index}")
    return table.over(*table.axes[1:])


class Binding(IntEnum):
    """How tightly a printed term holds together; a looser one is bracketed inside a tighter one."""

    QUANTIFIER = 0
    IMPLICATION = 1
    CONNECTIVE = 2
    RELATION = 3
    SUM = 4
    BIG = 5
    PRODUCT = 6
    POWER = 7
    ATOM = 8


class Op(Enum):
    """In a template, `#1` is the first argument and `@1` the same, bracketed if it binds loosely."""

    ADD = (_entrywise, Binding.SUM, "@1 + @2")
    SUBTRACT = (_entrywise, Binding.SUM, "@1 - @2")
    NEGATE = (_entrywise, Binding.SUM, "-@1")
    MULTIPLY = (_product, Binding.PRODUCT, r"@1 \, @2", "@1 @2")
    DIVIDE = (_by_a_number, Binding.PRODUCT, r"\frac{#1}{#2}", "@1/@2")
    POWER = (_by_a_number, Binding.POWER, "{@1}^{#2}", "@1^@2")
    ABS = (_entrywise, Binding.ATOM, r"\lvert #1 \rvert", "|#1|")
    SQRT = (_real, Binding.ATOM, r"\sqrt{#1}", "√(#1)")
    LOG = (_real, Binding.ATOM, r"\log\left(#1\right)", "log(#1)")
    EXP = (_real, Binding.ATOM, r"\exp\left(#1\right)", "exp(#1)")
    FLOOR = (_rounded, Binding.ATOM, r"\left\lfloor #1 \right\rfloor", "⌊#1⌋")
    CEILING = (_rounded, Binding.ATOM, r"\left\lceil #1 \right\rceil", "⌈#1⌉")
    LARGER = (_entrywise, Binding.ATOM, r"\max\left\{#1, #2\right\}", "max{#1, #2}")
    SMALLER = (_entrywise, Binding.ATOM, r"\min\left\{#1, #2\right\}", "min{#1, #2}")

    ENTRY = (_entry, Binding.ATOM, "@1(#2)")
    MATMUL = (_contracted, Binding.PRODUCT, r"@1\,@2", "@1 @2")
    TRANSPOSE = (_transposed, Binding.POWER, r"{@1}^{\top}", "@1ᵀ")
    INVERSE = (_square, Binding.POWER, "{@1}^{-1}", "@1⁻¹")
    MATRIX_POWER = (_square, Binding.POWER, "{@1}^{#2}", "@1^@2")
    RANK = (_rank, Binding.ATOM, r"\operatorname{rank}\left(#1\right)", "rank(#1)")

    LE = (_comparison, Binding.RELATION, r"#1 \le #2", "#1 ≤ #2")
    LT = (_comparison, Binding.RELATION, "#1 < #2")
    GE = (_comparison, Binding.RELATION, r"#1 \ge #2", "#1 ≥ #2")
    GT = (_comparison, Binding.RELATION, "#1 > #2")
    EQ = (_comparison, Binding.RELATION, "#1 = #2")
    FINITE = (_finite, Binding.RELATION, r"#1 \text{ is finite}", "#1 is finite")

    NOT = (_logic, Binding.POWER, r"\neg @1", "not @1")
    AND = (_logic, Binding.CONNECTIVE, r"@1 \;\text{and}\; @2", "@1 and @2")
    OR = (_logic, Binding.CONNECTIVE, r"@1 \;\text{or}\; @2", "@1 or @2")
    IMPLIES = (_logic, Binding.IMPLICATION, r"@1 \;\Rightarrow\; @2", "@1 ⇒ @2")
    IFF = (_logic, Binding.IMPLICATION, r"@1 \;\Leftrightarrow\; @2", "@1 ⇔ @2")
    IF = (
        _cases,
        Binding.ATOM,
        r"\left(#2 \text{ if } #1 \text{, else } #3\right)",
        "(#2 if #1, else #3)",
    )
    INDICATOR = (_of_statement(INTEGER), Binding.ATOM, r"\mathbf{1}\left\{#1\right\}", "1{#1}")

    EXPECTATION = (_real, Binding.ATOM, r"\mathbb{E}\left[#1\right]", "E[#1]")
    PROBABILITY = (_of_statement(REAL), Binding.ATOM, r"\Pr\left(#1\right)", "Pr(#1)")

    def __init__(self, rule: Callable[..., Type], binding: Binding, latex: str, text: str = "") -> None:
        self.rule = rule
        self.binding = binding
        self.latex = latex
        self.text = text or latex

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        return getattr, (Op, self.name)

    def result(self, *types: Type) -> Type:
        random = self not in AVERAGES and any(given.random for given in types)
        return replace(self.rule(*types), random=random)


RELATIONS = frozenset({Op.LE, Op.LT, Op.GE, Op.GT, Op.EQ})
AVERAGES = frozenset({Op.EXPECTATION, Op.PROBABILITY})
