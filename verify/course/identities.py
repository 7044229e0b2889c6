"""Any true equation has equal sides, so only its make-up tells the intended one from a tautology."""

from collections import Counter
from collections.abc import Iterator

from theorems.language import Number, Term, Variable
from theorems.language.binders import Reduce
from theorems.language.operators import Op
from theorems.language.symbols import Call
from theorems.vocabulary import norms


def is_named(term: Term) -> bool:
    """It has a letter of its own, as V^π has, and a norm or the product P V has not."""
    if not isinstance(term, Call) or term.label.__module__ == norms.__name__:
        return False
    letters = Counter(filter(str.isalpha, str(term)))
    return bool(letters) and letters != Counter(c for x in term.args for c in str(x) if c.isalpha())


def _is_a_limit(term: Term) -> bool:
    return term.label is Op.INVERSE or (isinstance(term, Reduce) and term.is_infinite)


def ingredients(term: Term) -> Counter[object]:
    """What it is made of, however that is arranged or indexed."""
    return Counter(_ingredients(term, frozenset()))


def _ingredients(term: Term, bound: frozenset[Variable]) -> Iterator[object]:
    if is_named(term):
        yield str(term)
    elif isinstance(term, Variable):
        yield from [term] * (term not in bound and not term.type.within)
    elif not isinstance(term, Number):
        yield from [term.label] * _is_a_limit(term)
        inner = bound.union(term.bound) if isinstance(term, Reduce) else bound
        for each in term.inside if isinstance(term, Reduce) and term.whole_set else term.args:
            yield from _ingredients(each, inner)


def defined_parts(term: Term) -> Iterator[Term]:
    """The outermost quantities that have a definition, and no index or chance in their value."""
    is_plain = not term.type.random and not any(v.type.within and not v.type.random for v in term.variables)
    if is_plain and (is_named(term) or _is_a_limit(term)):
        yield term
    else:
        for each in term.args:
            yield from defined_parts(each)
