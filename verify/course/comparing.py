"""What it takes for one bound to be within a constant factor of another."""

from collections.abc import Iterator

from theorems.language import Equal, Max, Term, Variable, size, sqrt
from theorems.language.binders import Reduce
from theorems.language.operators import Op
from theorems.vocabulary import norms

_MIRRORED = {Op.LE: Op.GE, Op.LT: Op.GT, Op.GE: Op.LE, Op.GT: Op.LT, Op.EQ: Op.EQ}
_OPPOSITE = {Op.LE: Op.GT, Op.LT: Op.GE, Op.GE: Op.LT, Op.GT: Op.LE}


def demands(own: Term, theirs: Term, shown: Term, factor: Term) -> Iterator[tuple[Term, bool]]:
    """What must hold for `own` to be as good as `theirs`, each with whether failing it surely says no.

    `shown` is the flawed relation. Nothing is given if the two cannot be compared.
    """
    own = _as_failure(_facing(own, theirs), theirs)
    own, theirs = _by_entry(own, theirs), _by_entry(theirs, own)
    if theirs.label is Op.EQ and own.label is not Op.EQ and is_a_size(theirs.args[0]):
        # The exact size of an error is there to bound it.
        theirs = theirs.args[0] <= theirs.args[1]
    (subject, bound), (their_subject, their_bound) = own.args, theirs.args
    if _is_upper(own) and their_subject.label is norms.vector_sup_norm and subject.label is Op.ABS:
        # A bound on each entry is a bound on the largest.
        indices = tuple(v for v in subject.variables if v.type.within and v not in bound.variables)
        subject = Max(indices, subject) if indices else subject
    if subject.type.axes != their_subject.type.axes:
        return
    if theirs.label is Op.EQ:
        yield from [(Equal(subject, their_subject), False)] * (own.label is Op.EQ)
        return
    if own.label is not Op.EQ and _is_upper(own) != _is_upper(theirs):
        return
    if subject.label is Op.PROBABILITY and their_subject.label is Op.PROBABILITY:
        (frame, event), (their_frame, their_event) = _framed(subject), _framed(their_subject)
        if frame != their_frame or event.args[1:] != event.args[-1:] or event.args[-1].type.random:
            if subject != their_subject:
                return
        elif _is_upper(event) == _is_upper(their_event) and same(event.args[0], their_event.args[0]):
            # A radius is the weaker the further out it lies, like a bound on what it is compared with.
            is_outer = _is_upper(event) != _is_upper(theirs)
            yield _within(event.args[1], their_event.args[1], is_outer, factor), True
        else:
            return
    elif not same(subject, their_subject):
        is_shown = same(subject, shown.args[0])
        if _is_upper(theirs) and not subject.type.axes and is_shown:
            yield their_subject <= subject, False
            # In the flawed claim's own norm, a bound cannot help losing the ratio of the two norms.
            yield _within(bound, _converted(their_bound, their_subject, subject), True, factor), False
            return
        elif _is_upper(theirs) and not subject.type.axes:
            # As when both sides were multiplied by 1 - γ.
            yield their_subject * bound <= factor * their_bound * subject, False
            return
        else:
            yield Equal(subject, their_subject), False
    yield _within(bound, their_bound, _is_upper(theirs), factor), True


def is_a_size(term: Term) -> bool:
    return term.label is Op.ABS or getattr(term.label, "__module__", "") == norms.__name__


def _by_entry(relation: Term, other: Term) -> Term:
    """A relation between tables, at the entry that `other` speaks of."""
    table, axes = other.args[0], relation.args[0].type.axes
    at: tuple[Term, ...] = ()
    while table.label is Op.ENTRY and isinstance(table.args[1], Variable):
        table, at = table.args[0], (table.args[1], *at)
    if not at or len(at) != len(axes) or table.type.axes != axes:
        return relation
    return relation.func(*(x[at] if x.type.axes == axes else x for x in relation.args))


def _converted(bound: Term, norm: Term, other: Term) -> Term:
    """The bound on `other` that this bound on `norm` gives."""
    rising = [norms.vector_sup_norm, norms.l2_norm, norms.l1_norm]
    if norm.label not in rising or other.label not in rising:
        return bound
    steps = rising.index(other.label) - rising.index(norm.label)
    for axis in other.args[0].type.axes if steps > 0 else ():
        bound = bound * (size(axis) if steps == 2 else sqrt(size(axis)))
    return bound


def _within(own: Term, theirs: Term, is_upper: bool, factor: Term) -> Term:
    if own == theirs:
        return Equal(own, theirs)
    if is_upper:
        return own <= theirs + (factor - 1) * abs(theirs)
    return own >= theirs - (1 - 1 / factor) * abs(theirs)


def flipped(relation: Term) -> Term:
    return relation.build(_MIRRORED[relation.label], *relation.args[::-1])


def _is_upper(relation: Term) -> bool:
    return relation.label in (Op.LE, Op.LT)


def _facing(own: Term, theirs: Term) -> Term:
    """With the quantity on the left, as the intact theorem has it."""
    parts = set(theirs.args[0].walk())
    left, right = own.args
    if len(parts.intersection(right.walk())) <= len(parts.intersection(left.walk())):
        return own
    return flipped(own)


def _framed(chance: Term) -> tuple[list[Term], Term]:
    """The quantifiers of an event, and what they govern."""
    frame, event = list[Term](), chance.args[0]
    while isinstance(event, Reduce):
        frame, event = [*frame, event.func(*event.args[:-1], Equal(0, 0))], event.body
    return frame, event


def _as_failure(own: Term, theirs: Term) -> Term:
    """Pr(x ≤ c) ≥ 1 - δ as Pr(x > c) ≤ δ, if the intact theorem is written that way."""
    chance, level = own.args
    if chance.label is not Op.PROBABILITY or _is_upper(own) or not _is_upper(theirs):
        return own
    event = chance.args[0]
    if event.label not in _OPPOSITE:
        return own
    return chance.func(event.build(_OPPOSITE[event.label], *event.args)) <= 1 - level


def same(one: Term, other: Term) -> bool:
    """The same quantity, though a distance may be written from either end."""
    if (
        is_a_size(one)
        and one.label == other.label
        and len(one.args) == 1
        and one.args[0].label is Op.SUBTRACT
    ):
        return other.args[0] in (one.args[0], one.args[0].args[1] - one.args[0].args[0])
    return one == other
