"""One small MDP in fractions, and its trajectories listed one by one with none of the product's code."""

from dataclasses import dataclass
from fractions import Fraction as F
from functools import cache
from itertools import product

import numpy as np
from flint import fmpq

from theorems.trajectories import Process
from theorems.vocabulary import episodic, mdp
from verify.evaluation.batch import Batch
from verify.evaluation.evaluator import Evaluator
from verify.evaluation.exact import EXACT

STEPS = 3
GAMMA = F(2, 3)
VALUES = np.array([F(1), F(1, 4), F(0)])
U = np.array([F(3), F(-1, 2), F(2)])
run, episode = Process(mdp.P, mdp.r, mdp.pi), Process(episodic.P, episodic.r, episodic.pi)


def laws(weights):
    return np.vectorize(lambda x: F(int(x)))(weights) / weights.sum(axis=-1, keepdims=True).astype(object)


@dataclass(frozen=True, eq=False)
class World:
    """Each table has the time as its first axis."""

    P: np.ndarray
    pi: np.ndarray
    q: np.ndarray
    rho: np.ndarray

    @property
    def r(self):
        return (self.P * (self.q @ VALUES)).sum(axis=-1)


def world(seed, times, ends=False):
    """`times` says which of three sets of tables each step uses. With `ends`, step 3 on pays nothing."""
    rng = np.random.default_rng(seed)
    P, pi = rng.integers(1, 5, (3, 3, 2, 3)), rng.integers(1, 4, (3, 3, 2))
    q = rng.integers(1, 4, (3, 3, 2, 3, 3)) * [1, 1, 0]
    if ends:
        # Every step leads to a higher state, and the last state stays put and pays 0.
        P *= np.array([[0, 1, 1], [0, 0, 1], [0, 0, 1]])[:, None]
        q[:, 2] = [0, 0, 1]
    return World(laws(P[times]), laws(pi[times]), laws(q[times]), laws(np.array([1, 2, 3])))


@dataclass(frozen=True)
class Path:
    S: tuple
    A: tuple = ()
    R: tuple = (None,)

    def G(self, t, gamma=GAMMA):
        return sum(gamma**k * x for k, x in enumerate(self.R[t + 1 :]))


@cache
def paths(w):
    found = [(w.rho[s], Path((s,))) for s in range(3)]
    for t in range(STEPS):
        found = [
            (chance * step, Path((*x.S, s), (*x.A, a), (*x.R, VALUES[j])))
            for chance, x in found
            for a, s, j in product(range(2), range(3), range(3))
            if (step := w.pi[t, x.S[t], a] * w.P[t, x.S[t], a, s] * w.q[t, x.S[t], a, s, j])
        ]
    return found


def mean(w, f, given=lambda _: True):
    kept = [(chance, x) for chance, x in paths(w) if given(x)]
    return sum(chance * f(x) for chance, x in kept) / sum(chance for chance, _ in kept)


def computed(term, w, **numbers):
    """What the product makes of a term in this world: a Fraction, or None if it has no value."""
    tables = {"P": w.P, "r": w.r, "pi": w.pi, "reward_chances": w.q}
    if "H" not in numbers:
        tables = {name + tag: x[t] for name, x in tables.items() for t, tag in enumerate(["", "_later"])}
    known = {**tables, "rho_0": w.rho, "reward_values": VALUES, "gamma": GAMMA, "U": U, **numbers}
    exact = np.frompyfunc(lambda x: fmpq(F(x).numerator, F(x).denominator), 1, 1)
    values = {v: exact(np.array([known[v.name]], dtype=object)) for v in term.variables if v.name in known}
    sizes = {"S": 3, "A": 2, "rewards": 3, "H": STEPS}
    x = Evaluator(EXACT, Batch(1, sizes, values)).value(term).item()
    return F(int(x.p), int(x.q)) if isinstance(x, fmpq) else None
