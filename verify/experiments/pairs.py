"""Pairs are sampled independently, so Pr(every pair passes a test of its own) is a product."""

from functools import lru_cache

from theorems.language import Pr, Product, Term, Variable, index
from theorems.language.binders import ALWAYS, Binder, Fold, Reduce
from theorems.language.operators import AVERAGES, RELATIONS, Op
from theorems.language.symbols import Call
from theorems.vocabulary.common import Actions, States

_PAIR = index("<s>", States), index("<a>", Actions)
_AXES = (States, Actions)
_PAIRWISE = (Op.ADD, Op.SUBTRACT, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.ABS)
_Pair = tuple[Term, Term]


def by_pairs(term: Term) -> Term:
    """A probability about all pairs as a product of probabilities about one, where it is such a product."""
    if term.label is not Op.PROBABILITY or not term.args[0].type.random:
        return term
    product = _as_product(term.args[0])
    return term if product is None else product


@lru_cache(maxsize=256)
def _as_product(event: Term) -> Term | None:
    for negated in () if set(_PAIR) & set(event.variables) else (False, True):
        test = _at_each_pair(event, negated)
        if test is not None and _pairs_read(test) == {_PAIR}:
            return 1 - Product(_PAIR, Pr(test)) if negated else Product(_PAIR, Pr(test))
    return None


def is_about_single_pairs(term: Term) -> bool:
    """Whether, once restated, it needs the law of each pair's samples, but not their joint law."""
    term = by_pairs(term)
    if term.label in AVERAGES:
        pairs = _pairs_read(term.args[0])
        if pairs is None or len(pairs) > 1:
            return False
    if isinstance(term, Call):
        return is_about_single_pairs(term.unfolded)
    return all(map(is_about_single_pairs, term.args))


def _at_each_pair(event: Term, negated: bool) -> Term | None:
    """A test that `_PAIR` passes for every pair just when the event happens, or if `negated` does not."""
    if not event.type.random:
        return ~event if negated else event
    if event.label is Op.NOT:
        return _at_each_pair(event.args[0], not negated)
    if event.label is (Op.OR if negated else Op.AND):
        first, second = (_at_each_pair(each, negated) for each in event.args)
        return None if first is None or second is None else first & second
    test = _inside(event, Fold.ANY if negated else Fold.ALL)
    if event.label in RELATIONS:
        test = _compared(event, negated)
    return ~test if negated and test is not None else test


def _compared(relation: Term, negated: bool) -> Term | None:
    if _AXES in (side.type.axes for side in relation.args) and not negated:
        return relation.func(*(side[_PAIR] if side.type.axes else side for side in relation.args))
    # A maximum is small just when every entry is.
    position = int((relation.label in (Op.GE, Op.GT)) != negated)
    largest, limit = relation.args[position], relation.args[1 - position]
    entry = _inside(largest.unfolded if isinstance(largest, Call) else largest, Fold.MAX)
    if entry is None or relation.label is Op.EQ or entry.type.axes or limit.type.axes:
        return None
    return relation.func(*((limit, entry) if position else (entry, limit)))


def _inside(term: Term, fold: Fold) -> Term | None:
    """The body at `_PAIR`, if the term folds it over all states and all actions."""
    waiting = dict(zip(_AXES, _PAIR, strict=True))
    while waiting:
        if not (isinstance(term, Reduce) and term.label is fold and term.where == ALWAYS):
            return None
        if term.whole_set is None or term.whole_set not in waiting:
            return None
        term = term.body.substitute({term.bound[0]: waiting.pop(term.whole_set)})
    return term


def _pairs_read(term: Term) -> set[_Pair] | None:
    """The pairs whose samples its value depends on, or None if it may be any."""
    if not term.type.random:
        return set()
    if term.label is Op.ENTRY and term.args[0].label is Op.ENTRY:
        (table, state), action = term.args[0].args, term.args[1]
        if table.type.axes[:2] == _AXES and _is_pairwise(table):
            return None if state.type.random or action.type.random else {(state, action)}
    if isinstance(term, Variable):
        return None
    found: set[_Pair] = set()
    for pairs in map(_pairs_read, (term.unfolded,) if isinstance(term, Call) else term.args):
        if pairs is None:
            return None
        found |= pairs
    used = {variable for pair in found for each in pair for variable in each.variables}
    return None if isinstance(term, Binder) and used.intersection(term.bound) else found


def _is_pairwise(table: Term) -> bool:
    """Whether its entry at a pair depends on the samples of that pair alone."""
    if not table.type.random:
        return True
    if table.type.axes[:2] != _AXES:
        return False
    if table.label is Op.MATMUL:
        rows, weights = table.args
        return rows.type.rank == 3 and _is_pairwise(rows) and not weights.type.random
    return isinstance(table, Variable) or (table.label in _PAIRWISE and all(map(_is_pairwise, table.args)))
