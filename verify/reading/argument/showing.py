"""A term as its author would recognise it. Reading has inlined its definitions and decimals."""

import re
from fractions import Fraction

from theorems.language import IllTyped, Number, Term, Variable
from verify.reading.formulas import Scope
from verify.reading.formulas.meaning.values import Known

Names = tuple[tuple[Term, Term], ...]
_DECIMAL = re.compile(r"(?<![\d.])\d{1,20}\.\d{1,20}(?!\d)")


def names_in(scope: Scope, source: str) -> Names:
    """Each defined quantity and each decimal that `source` uses, with a variable to print in its place."""
    defined = [
        (value, Variable(name, value.type, name))
        for name, meaning in scope.names.items()
        if isinstance(meaning, Known)
        and isinstance(value := meaning.readings[0], Term)
        and value.args
        and _bare(name) in _bare(source)
    ]
    decimals = [(Number(Fraction(each)), each) for each in _DECIMAL.findall(source)]
    return (*defined, *((number, Variable(text, number.type)) for number, text in decimals))


def _bare(latex: str) -> str:
    return re.sub(r"[\s{}]|var|wide", "", latex)


def in_own_names(term: Term, names: Names) -> Term:
    """For display only."""
    own = dict(names)

    def shown(part: Term) -> Term:
        return own[part] if part in own else part.func(*map(shown, part.args)) if part.args else part

    try:
        return shown(term) if own else term
    except IllTyped:
        return term
