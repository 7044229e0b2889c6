"""MDPs in lists of fractions, with mpmath for what is irrational. Nothing here knows the engine."""

from fractions import Fraction
from itertools import product
from types import SimpleNamespace

from mpmath import MPContext

mp = MPContext()
mp.dps = 60
INFINITY = float("inf")


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x)


def read(stored):
    """A counterexample's values as attributes, with each number as a fraction."""

    def numbers(x):
        if isinstance(x, list):
            return [numbers(each) for each in x]
        if isinstance(x, dict):
            return {name: numbers(each) for name, each in x.items()}
        return Fraction(x) if isinstance(x, str) and x.lstrip("-")[:1].isdigit() else x

    return SimpleNamespace(**numbers(stored))


def agrees(written, value):
    """Whether a certificate's side, as it is written in a report, is this value."""
    if written in ("true", "false"):
        return value is (written == "true")
    if written.startswith("["):
        low, high = map(mp.mpf, written.strip("[]").split(", "))
        return low - 1e-8 <= real(value) <= high + 1e-8
    if written.startswith("~"):
        return mp.almosteq(mp.mpf(written[1:]), real(value), 1e-11)
    return value == (INFINITY if written == "inf" else Fraction(written))


def rows(table):
    return [row for part in table for row in rows(part)] if isinstance(table[0], list) else [table]


def entries(table):
    return [entry for row in rows(table) for entry in row]


def is_law(row):
    return min(row) >= 0 and sum(row) == 1


def dot(x, y):
    return sum(u * v for u, v in zip(x, y, strict=True))


def minus(x, y):
    return [minus(u, v) for u, v in zip(x, y, strict=True)] if isinstance(x, list) else x - y


def scaled(factor, x):
    return [scaled(factor, each) for each in x] if isinstance(x, list) else factor * x


def sup(x):
    return max(map(abs, entries(x)))


def one_norm(vector):
    return sum(map(abs, vector))


def identity(size):
    return [[Fraction(i == j) for j in range(size)] for i in range(size)]


def times(left, right):
    return [[dot(row, column) for column in zip(*right, strict=True)] for row in left]


def eliminated(matrix):
    """The rank and, if that is full, the inverse, by Gauss and Jordan."""
    size, rank = len(matrix), 0
    both = [row + unit for row, unit in zip(matrix, identity(size), strict=True)]
    for column in range(size):
        if pivots := [i for i in range(rank, size) if both[i][column]]:
            pivot = both.pop(pivots[0])
            pivot = scaled(1 / pivot[column], pivot)
            both = [minus(row, scaled(row[column], pivot)) for row in both]
            both.insert(rank, pivot)
            rank += 1
    return rank, [row[size:] for row in both] if rank == size else None


def spectral_radius(matrix):
    return max(map(abs, mp.eig(mp.matrix([list(map(real, row)) for row in matrix]))[0]))


def chain(P, pi):
    return [times([chances], moves)[0] for chances, moves in zip(pi, P, strict=True)]


def resolvent(P, pi, gamma):
    return eliminated(minus(identity(len(P)), scaled(gamma, chain(P, pi))))[1]


def averaged(pi, Q):
    return [dot(chances, row) for chances, row in zip(pi, Q, strict=True)]


def lookahead(P, r, gamma, V):
    return [[r[s][a] + gamma * dot(row, V) for a, row in enumerate(P[s])] for s in range(len(P))]


def value(P, r, pi, gamma):
    assert spectral_radius(scaled(gamma, chain(P, pi))) < 1, "the discounted return does not converge"
    return [dot(row, averaged(pi, r)) for row in resolvent(P, pi, gamma)]


def optimal_value(P, r, gamma):
    """The best of all deterministic policies, state by state."""
    policies = product(identity(len(r[0])), repeat=len(r))
    return list(map(max, zip(*(value(P, r, pi, gamma) for pi in policies), strict=True)))


def standing_of_an_mdp(x):
    """Whether the instance meets each standing assumption that bears on it."""

    def tables(*prefixes):
        return [table for name, table in vars(x).items() if name.partition("_")[0] in prefixes]

    met = {}
    if hasattr(x, "gamma"):
        met |= {"discount-nonnegative": x.gamma >= 0, "discount-below-one": x.gamma < 1}
    if tables("r"):
        met["bounded"] = x.R_max > 0 and sup(tables("r")) <= x.R_max
    for name, laws in (("stochastic", tables("P")), ("policy", tables("pi")), ("start", tables("rho"))):
        if laws:
            met[f"{name}-nonnegative"] = min(entries(laws)) >= 0
            met[f"{name}-sums-to-one"] = all(sum(row) == 1 for row in rows(laws))
    return met
