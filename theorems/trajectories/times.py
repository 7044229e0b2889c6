"""Times such as t + k + 1, and which of two comes first."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from itertools import combinations

from theorems.language import If, Number, Term, Variable
from theorems.language.binders import Reduce, ends
from theorems.language.operators import Op
from theorems.trajectories.words import Intractable, is_word, mentions_path

_MOST_OPEN_QUESTIONS = 7


@dataclass(frozen=True)
class Time:
    """`offset`, plus a whole multiple of each of some integer terms. Variables are never negative."""

    offset: int = 0
    multiples: frozenset[tuple[Term, int]] = frozenset()

    @staticmethod
    def of(term: Term) -> "Time":
        match term.label, term.args:
            case _ if isinstance(term, Number):
                return Time(int(term.label))
            case Op.ADD, (x, y):
                return Time.of(x) + Time.of(y)
            case Op.SUBTRACT, (x, y):
                return Time.of(x) - Time.of(y)
            case Op.NEGATE, (x,):
                return Time.of(x).scaled(-1)
            case Op.MULTIPLY, (Number() as factor, x) | (x, Number() as factor):
                return Time.of(x).scaled(int(factor.label))
        if mentions_path(term):
            raise Intractable(f"the time {term} is itself random")
        return Time(0, frozenset({(term, 1)}))

    def scaled(self, factor: int) -> "Time":
        return Time(factor * self.offset, frozenset((x, factor * n) for x, n in self.multiples if factor))

    def __add__(self, other: "Time | int") -> "Time":
        other = Time(other) if isinstance(other, int) else other
        total = Counter(dict(self.multiples))
        total.update(dict(other.multiples))
        return Time(self.offset + other.offset, frozenset((x, n) for x, n in total.items() if n))

    def __sub__(self, other: "Time | int") -> "Time":
        return self + (-other if isinstance(other, int) else other.scaled(-1))

    def slope(self, variable: Variable) -> int | None:
        """How much later it is when the variable grows by 1; None if that varies."""
        if any(x != variable and variable in x.variables for x, _ in self.multiples):
            return None
        return dict(self.multiples).get(variable, 0)

    @property
    def term(self) -> Term:
        ordered = sorted(self.multiples, key=lambda each: (each[1] < 0, str(each[0])))
        parts = [x if n == 1 else n * x for x, n in ordered]
        return reduce(Term.__add__, [*parts, Number(self.offset)] if self.offset or not parts else parts)

    @property
    def is_plainly_nonnegative(self) -> bool:
        return self.offset >= 0 and all(n > 0 and isinstance(x, Variable) for x, n in self.multiples)


def counters_in(*terms: Term) -> list[Variable]:
    """The free variables that `Time` takes not to be negative.

    A name in angle brackets is an index that the engine made, and those count from 0.
    """
    parts = [part for term in terms for part in term.walk()]
    times = [part.args[0] for part in parts if is_word(part)]
    times += [end for part in parts if isinstance(part, Reduce) for end in part.outside if not part.whole_set]
    in_times = {v for time in times for v in time.variables if not (v.type.axes or v.type.within)}
    free = dict.fromkeys(v for term in terms for v in term.variables)
    return [v for v in free if v in in_times and not v.name.startswith("<")]


class _Open(Exception):
    def __init__(self, lead: Time) -> None:
        self.lead = lead


@dataclass(frozen=True)
class Order:
    """What is known about times: none of `facts` is negative."""

    facts: tuple[Time, ...] = ()
    questions: int = 0

    def knowing(self, *facts: Time) -> "Order":
        return Order((*self.facts, *facts), self.questions)

    def knows(self, lead: Time) -> bool:
        """Whether `lead` is surely not negative."""
        facts = list(self.facts)
        for x, _ in lead.multiples:
            if x.type.within:
                first, last = map(Time.of, ends(x.type.within))
                facts += [Time.of(x) - first, last - Time.of(x)]
        sums = [Time(), *facts, *(x + y for x, y in combinations(facts, 2))]
        return any((lead - each).is_plainly_nonnegative for each in sums)

    def at_most(self, early: Time, late: Time) -> bool:
        """To be asked inside `by_cases`, which tries both answers if neither is sure."""
        if self.knows(late - early):
            return True
        if self.knows(early - late - 1):
            return False
        raise _Open(late - early)

    def compare(self, x: Time, y: Time) -> int:
        return -1 if not self.at_most(y, x) else 0 if self.at_most(x, y) else 1

    def sorted(self, times: list[Time]) -> list[Time]:
        return sorted(dict.fromkeys(times), key=cmp_to_key(self.compare))

    def latest(self, times: list[Time]) -> Time:
        return reduce(lambda x, y: x if self.knows(x - y) or not self.at_most(x, y) else y, times)

    def by_cases(self, formula: Callable[["Order"], Term]) -> Term:
        """The formula, with an `If` for each question about times that it asks and that has no answer."""
        try:
            return formula(self)
        except _Open as question:
            lead = question.lead
        if self.questions == _MOST_OPEN_QUESTIONS:
            raise Intractable("its times can come in too many orders")
        yes, no = (Order((*self.facts, each), self.questions + 1) for each in (lead, lead.scaled(-1) - 1))
        return If(lead.term >= 0, yes.by_cases(formula), no.by_cases(formula))
