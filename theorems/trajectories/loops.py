"""Almost-sure statements, on paths that list a few steps and then repeat the last of them for ever."""

from dataclasses import dataclass

from theorems.language import (
    INTEGER,
    Equal,
    ForAll,
    If,
    Implies,
    Indicator,
    Kind,
    Sum,
    Table,
    Term,
    Type,
    Variable,
    floor,
    index,
    oo,
    size,
)
from theorems.language.binders import Fold, Reduce
from theorems.language.operators import Op
from theorems.trajectories.chain import Chain, Step
from theorems.trajectories.sums import Tail, as_sum, as_tail, product
from theorems.trajectories.times import Order, Time
from theorems.trajectories.words import (
    Intractable,
    action,
    fresh,
    is_word,
    mentions_path,
    return_from,
    reward,
    state,
    step_of,
    words_in,
    written_as,
)
from theorems.vocabulary.common import Actions, H, States, k
from theorems.vocabulary.rewards import Rewards, Steps, listed_rewards, reward_values

length = size(Steps)
loop = index("repeats_from", Steps, r"\mathrm{repeats\ from}")
LISTED = {
    word: Variable(f"path_{among.name}", Type(Kind.INTEGER, (Steps,), within=among), rf"\mathrm{{{name}}}")
    for word, among, name in (
        (state, States, r"path\ states"),
        (action, Actions, r"path\ actions"),
        (reward, Rewards, r"path\ rewards"),
    )
}
_CONTINUOUS = (
    *(Op.LE, Op.GE, Op.EQ, Op.AND, Op.ADD, Op.SUBTRACT, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER),
    *(Op.ABS, Op.LARGER, Op.SMALLER, Op.EXP, Op.LOG, Op.SQRT, Fold.ALL, Fold.SUM, Fold.MAX, Fold.MIN),
)


def on_every_path(statement: Term, chain: Chain) -> Term:
    """If the listed path can happen, the statement is true on it.

    Where that fails, the statement fails with positive probability. A loop may have probability 0, so it
    must be certain, unless a failure would also show on every path that follows it for long enough.
    """
    is_paid = any(word.label in (reward, return_from) for word in words_in(statement))
    step = index("i", Steps)
    paths = _Paths(chain, Table(step, reward_values[LISTED[reward][step]]) if is_paid else None)
    i = fresh(Variable("i", INTEGER), chain.terms)
    last = H if chain.is_episodic else length
    possible = chain.rho[LISTED[state][0]] > 0
    chance = Order().by_cases(lambda order: paths.chance(i, chain.at(Time.of(i), order)))
    possible &= ForAll(i, chance > 0, over=(chain.begins.term, last))
    if not _fails_openly(statement, chain):
        possible &= ForAll(i, Equal(paths.chance(i, chain.later), 1), over=(loop, length - 1))
    return Implies(possible, paths.meaning(statement))


def on_every_sequence(statement: Term, chain: Chain) -> Term:
    """A statement about rewards alone. Any sequence is the only trajectory of some MDP, so none is needed."""
    if any(word.label in (state, action) for word in words_in(statement)):
        raise Intractable("a sequence of rewards has no states and no actions")
    return _Paths(chain, listed_rewards).meaning(statement)


def _is_endless(term: Term) -> bool:
    is_series = isinstance(term, Reduce) and term.is_infinite
    return mentions_path(term) and (
        term.label is return_from or is_series or any(map(_is_endless, term.args))
    )


def _fails_openly(term: Term, chain: Chain) -> bool:
    if chain.is_episodic or not _is_endless(term):
        return True
    if found := as_tail(term, chain):
        return found[1].ratio == chain.gamma
    if term.label is Op.POWER and _is_endless(term.args[1]):
        return False
    is_finite = not (isinstance(term, Reduce) and (term.is_infinite or _is_endless(term.where)))
    return is_finite and term.label in _CONTINUOUS and all(_fails_openly(arg, chain) for arg in term.args)


@dataclass(frozen=True)
class _Paths:
    chain: Chain
    rewards: Term | None

    def _position(self, time: Term) -> Term:
        """Where in the lists this time falls."""
        count, period = time - 1 if self.chain.is_episodic else time, length - loop
        return If(count < length, count, count - period * floor((count - loop) / period))

    def chance(self, time: Term, step: Step) -> Term:
        here, chosen, paid = (listed[self._position(time)] for listed in LISTED.values())
        reached = LISTED[state][self._position(time + 1)]
        moved = step.pi[here, chosen] * step.P[here, chosen, reached]
        return moved if self.rewards is None else moved * step.chances[here, chosen, reached, paid]

    def meaning(self, term: Term) -> Term:
        if not mentions_path(term):
            return term
        if found := as_tail(term, self.chain):
            return written_as(term, product([found[0], self._total(found[1])]))
        if isinstance(term, Reduce) and term.is_infinite:
            if term.label is Fold.SUM and term.body.label in (Op.ADD, Op.SUBTRACT):
                parts = (self.meaning(term.func(*term.args[:-1], part)) for part in term.body.args)
                return written_as(term, term.body.func(*parts))
            raise Intractable(f"{term} is not a geometric series of like terms")
        if term.label is return_from:
            return written_as(term, self.meaning(as_sum(term, self.chain)))
        if not is_word(term):
            return term.func(*map(self.meaning, term.args))
        time = self.meaning(step_of(term))
        listed = self.rewards if term.label is reward and self.rewards is not None else LISTED[term.label]
        return written_as(term, listed[self._position(self._within_episode(time, term))])

    def _within_episode(self, time: Term, word: Term) -> Term:
        last = H + 1 if word.label is state else H
        return If(time <= last, time, -1) if self.chain.is_episodic else time

    def _total(self, tail: Tail) -> Term:
        taken = (tail.each, tail.ratio)
        i, j, count = fresh(index("i", Steps), taken), fresh(index("j", Steps), taken), fresh(k, taken)
        follows = Table((i, j), Indicator(Equal(j, self._position(i + 1))))
        weights = Sum(count, tail.ratio**count * follows**count, over=(0, oo))
        return (weights @ Table(i, self.meaning(tail.at(Time.of(i)))))[self._position(tail.start.term)]
