"""Random formulas, worked out by the engine and by plain loops over fractions."""

import operator
from fractions import Fraction
from math import prod
from random import Random

import pytest

from tests.engine.claims import claim
from theorems.language import (
    INTEGER,
    REAL,
    E,
    Exists,
    ForAll,
    If,
    Indicator,
    Iterate,
    Max,
    Min,
    Pr,
    Product,
    Sum,
    Table,
    Type,
    Variable,
    floor,
    transpose,
)
from theorems.vocabulary.common import States, k, s, s_next
from verify import replay

S = 3
x, j = Variable("x"), Variable("j", INTEGER)
U, W = Variable("U", REAL.over(States)), Variable("W", REAL.over(States, States))
Y = Variable("Y", Type(axes=(States,), random=True))
CHANCES = (Fraction(1, 2), Fraction(1, 3), Fraction(1, 6))
FOLDS = {Sum: sum, Product: prod, Max: max, Min: min}


class Formulas:
    """Each method gives a term, and a function from the values of names to its value.

    The few names are bound again and again, inside one another and over their free uses.
    """

    def __init__(self, seed):
        self.rng = Random(seed)

    def number(self, depth, random=False):
        leaves = [self.entry, self.name, *[self.draw] * 2 * random]
        others = [self.arithmetic, self.over_states, self.over_a_range, self.cases, self.table, self.mean]
        return self.rng.choice([*others, self.recursion] if depth else leaves)(depth - 1, random)

    def name(self, depth, random):
        name = self.rng.choice([x, j, k, s])
        return name + 0, lambda at: at[name]

    def entry(self, depth, random):
        u, v = self.rng.choices([s, s_next], k=2)
        return self.rng.choice(
            [
                (U[u], lambda at: at[U][at[u]]),
                (W[u, v], lambda at: at[W][at[u]][at[v]]),
                (transpose(W)[u, 2 - v], lambda at: at[W][2 - at[v]][at[u]]),
                ((W @ U)[u], lambda at: sum(map(operator.mul, at[W][at[u]], at[U]))),
            ]
        )

    def draw(self, depth, random):
        u = self.rng.choice([s, s_next])
        return Y[u], lambda at: at[Y][at["outcome"]][at[u]]

    def arithmetic(self, depth, random):
        combine = self.rng.choice([operator.add, operator.sub, operator.mul])
        (left, f), (right, g) = self.number(depth, random), self.number(depth, random)
        return combine(left, right), lambda at: combine(f(at), g(at))

    def statement(self, depth, random):
        compare = self.rng.choice([operator.le, operator.lt, operator.ge, operator.gt])
        (left, f), (right, g) = self.number(depth, random), self.number(0, random)
        if self.rng.random() < 0.6:
            return compare(left, right), lambda at: compare(f(at), g(at))
        (quantifier, join), u = self.rng.choice([(ForAll, all), (Exists, any)]), self.rng.choice([s, s_next])
        return (
            quantifier(u, compare(left, right)),
            lambda at: join(compare(f(at | {u: each}), g(at | {u: each})) for each in range(S)),
        )

    def cases(self, depth, random):
        (condition, c), (then, f) = self.statement(depth, random), self.number(depth, random)
        return If(condition, then, floor(x)) - Indicator(
            ~condition
        ), lambda at: f(at) if c(at) else at[x] // 1 - 1

    def over_states(self, depth, random):
        fold, u, (body, f) = (
            self.rng.choice([*FOLDS]),
            self.rng.choice([s, s_next]),
            self.number(depth, random),
        )
        return fold(u, body), lambda at: FOLDS[fold](f(at | {u: each}) for each in range(S))

    def over_a_range(self, depth, random):
        fold, i, end = self.rng.choice([Sum, Product]), self.rng.choice([j, k]), self.rng.choice([j, k, s])
        (body, f), (condition, c) = self.number(depth, random), self.statement(0, random)
        return (
            fold(i, body, over=(end - 1, 1), where=condition),
            lambda at: FOLDS[fold](f(at | {i: each}) for each in range(at[end] - 1, 2) if c(at | {i: each})),
        )

    def table(self, depth, random):
        (u, v), (body, f) = self.rng.choices([s, s_next], k=2), self.number(depth, random)
        return Table(u, body)[v], lambda at: f(at | {u: at[v]})

    def mean(self, depth, random):
        average = self.rng.choice([E, Pr])
        body, f = (self.number if average is E else self.statement)(depth, True)
        return average(body), lambda at: sum(p * f(at | {"outcome": each}) for each, p in enumerate(CHANCES))

    def recursion(self, depth, random):
        (start, f), (step, g) = self.number(0), self.number(depth)

        def value(at):
            state = f(at)
            for done in range(at[s]):
                state = g(at | {x: state, k: done})
            return state

        return Iterate(x, k, start, s, step), value

    def values(self):
        def row():
            return [Fraction(self.rng.randint(-4, 4), 2) for _ in range(S)]

        whole = {name: self.rng.randrange(S) for name in (j, k, s, s_next)}
        return whole | {x: row()[0], U: row(), W: [row() for _ in range(S)], Y: [row() for _ in CHANCES]}


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_engine_agrees_with_plain_loops(depth):
    for seed in range(150):
        formulas = Formulas(seed)
        (term, value), at = formulas.number(depth), formulas.values()
        stored = {"S": S, **{name.name: each for name, each in at.items()}}
        given = [Y <= 2] if Y in term.variables else []
        if given:
            stored |= {"experiment": "finite-space", "outcomes": len(CHANCES), "chances": CHANCES}

        assert Fraction(replay(claim(term <= 0, *given), stored).left.value) == value(at), term
