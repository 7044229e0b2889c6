"""What the prover knows by heart. Each is proved from the axioms and from the lemmas above it."""

from theorems import axioms
from theorems.axioms import G, I, Y, c, fact, high, is_small, low, m, rate, series, x, y, z
from theorems.claim import Claim, by
from theorems.language import (
    INTEGER,
    E,
    Equal,
    Finite,
    ForAll,
    Iff,
    Implies,
    Max,
    Pr,
    Sum,
    Term,
    Variable,
    exp,
    inverse,
    log,
)
from theorems.settings import EPISODIC, MDP, SAMPLES
from theorems.vocabulary import episodic
from theorems.vocabulary.common import H, a, gamma, k, n, s, s_next
from theorems.vocabulary.mdp import P, P_tilde, pi, r, r_tilde, rho
from theorems.vocabulary.model import M, M_tilde
from theorems.vocabulary.norms import invertible, rows_sum_to_one
from theorems.vocabulary.samples import X, i, mu, sigma2

# Logarithms and powers

LOG_INCREASES = fact(
    "log-increases",
    "log is increasing",
    Implies((x > 0) & (y > 0), Iff(x <= y, log(x) <= log(y)) & Iff(x < y, log(x) < log(y))),
    steps=(
        by(axioms.EXP_INCREASES, {x: log(x), y: log(y)}),
        by(axioms.EXP_OF_LOG),
        by(axioms.EXP_OF_LOG, {x: y}),
    ),
)
LOG_CONCAVE = fact(
    "log-concave",
    "log x ≤ x - 1",
    Implies(x > 0, (Equal(x, 1) & Equal(log(x), 0)) | ((log(x) < x - 1) & (x * log(x) > x - 1))),
    steps=(
        by(axioms.EXP_OF_LOG),
        by(LOG_INCREASES, {y: 1}),
        by(axioms.EXP_CONVEX, {x: log(x)}),
        by(axioms.EXP_CONVEX, {x: -log(x)}),
        by(axioms.EXP_OF_SUM, {x: log(x), y: -log(x)}),
    ),
)
LOG_OF_PRODUCT = fact(
    "log-of-product",
    "rules of logarithms",
    Implies((x > 0) & (y > 0), Implies(Equal(z, x**c * y) & (z > 0), Equal(log(z), c * log(x) + log(y)))),
    steps=(
        by(axioms.REAL_POWER, {y: c}),
        by(axioms.EXP_OF_LOG, {x: y}),
        by(axioms.EXP_OF_LOG, {x: z}),
        by(axioms.EXP_OF_SUM, {x: c * log(x), y: log(y)}),
        by(axioms.EXP_INCREASES, {x: log(z), y: c * log(x) + log(y)}),
    ),
)
POWER_RANGE = fact(
    "power-range",
    "a power of a number in [0, 1] lies in [0, 1]",
    Implies(x >= 0, x**k >= 0) & Implies((x >= 0) & (x <= 1), x**k <= 1),
)

_j = Variable("j", INTEGER)
GAUSS = fact(
    "gauss",
    "the sums of the first integers and of their squares",
    Equal(Sum(_j, _j, over=(1, k)), k * (k + 1) / 2)
    & Equal(Sum(_j, _j**2, over=(1, k)), k * (k + 1) * (2 * k + 1) / 6),
)

# Matrices

_SCALED_LAW = (G >= 0, ForAll(s, Equal(Sum(s_next, G[s, s_next]), gamma)))
INVERTIBLE = fact(
    "series-inverts",
    "Neumann series",
    invertible(I - G),
    is_small(G),
    steps=(by(axioms.SERIES), by(axioms.INVERTIBLE, {G: I - G, axioms.B: series(G)})),
)
INVERSE_IS_SERIES = fact(
    "inverse-is-series",
    "Neumann series",
    Equal(inverse(I - G), series(G)),
    is_small(G),
    steps=(by(axioms.SERIES), by(axioms.INVERSE, {G: I - G, axioms.B: series(G)})),
)
SERIES_NONNEGATIVE = fact(
    "series-nonnegative", "the Neumann series has no negative term", series(G) >= 0, *_SCALED_LAW
)
SERIES_ROWS = fact(
    "series-rows",
    "geometric series",
    ForAll(s, Equal(Sum(s_next, series(G)[s, s_next]), 1 / (1 - gamma))),
    *_SCALED_LAW,
)
POWERS_ARE_STOCHASTIC = fact(
    "stochastic-powers",
    "a power of a stochastic matrix is stochastic",
    Implies(m >= 0, (G**m >= 0) & rows_sum_to_one(G**m)),
    G >= 0,
    rows_sum_to_one(G),
)

# Discounted values


def _in_any_mdp(name: str, words: str, conclusion: Term, *given: Term, **more: object) -> Claim:
    return fact(name, words, conclusion, *given, setting=MDP, without=("bounded",), **more)


V, Q = M.V(pi), M.Q(pi)
CONVERGES = _in_any_mdp("converges", "the discounted series converges", Finite(V))
Q_FROM_V = _in_any_mdp(
    "q-from-v",
    "Bellman equation for Q",
    Equal(Q, r + gamma * (P @ V)),
    steps=(by(axioms.VALUE), by(axioms.Q_VALUE)),
)
BELLMAN = _in_any_mdp(
    "bellman",
    "Bellman equation for V^π",
    Equal(V, M.T(pi, V)),
    steps=(by(axioms.VALUE), by(axioms.SERIES, {G: gamma * M.P_(pi)})),
)
VALUE_BELOW = _in_any_mdp(
    "value-below", "bounded rewards give bounded values", high / (1 - gamma) >= V, r <= high
)
VALUE_ABOVE = _in_any_mdp(
    "value-above", "bounded rewards give bounded values", low / (1 - gamma) <= V, r >= low
)
OPTIMAL_VALUE = _in_any_mdp(
    "optimal-value",
    "Bellman optimality equation",
    Equal(M.V_star, M.T_star(M.V_star)) & ForAll((s, a), (r + gamma * (P @ M.V_star))[s, a] <= M.V_star[s]),
    steps=(
        by(axioms.OPTIMAL_POLICY),
        ForAll(s, Equal(Sum(a, M.pi_star[s, a] * M.Q_star[s, a]), Max(a, M.Q_star[s, a]))),
        Equal(M.V_star, M.T_star(M.V_star)),
    ),
)
OPTIMAL_IS_BEST = _in_any_mdp("optimal-is-best", "no policy beats V*", M.V_star >= V)

_one_step_error = Max((s, a), abs((r - r_tilde + gamma * ((P - P_tilde) @ V))[s, a]))
_optimal_error = _one_step_error.substitute({V: M.V_star})
SIMULATION = _in_any_mdp(
    "simulation", "simulation lemma", abs(V - M_tilde.V(pi)) <= _one_step_error / (1 - gamma)
)
OPTIMAL_SIMULATION = _in_any_mdp(
    "optimal-simulation", "simulation lemma", abs(M.V_star - M_tilde.V_star) <= _optimal_error / (1 - gamma)
)

# Finite horizons

_stages = (episodic.P, episodic.r)
_V_h, _best_h = episodic.stage_value(*_stages, episodic.pi, m), episodic.optimal_stage_value(*_stages, m)


def _at_every_stage(name: str, words: str, statement: Term, **more: object) -> Claim:
    return fact(name, words, ForAll(m, statement, over=(1, H + 1)), setting=EPISODIC, **more)


_IN_RANGE = "each stage left pays between 0 and 1"
STAGE_RANGE = _at_every_stage("stage-range", _IN_RANGE, (_V_h >= 0) & (_V_h <= H + 1 - m))
BEST_STAGE_RANGE = _at_every_stage("best-stage-range", _IN_RANGE, (_best_h >= 0) & (_best_h <= H + 1 - m))
BEST_AT_EVERY_STAGE = _at_every_stage(
    "best-at-every-stage", "no policy beats V*", _V_h <= _best_h, without=("unit-range",)
)

_law = episodic.stage_state_occupancy(episodic.P, episodic.pi, rho, m)
STAGE_LAW = _at_every_stage("stage-law", "d_h is a distribution", (_law >= 0) & rows_sum_to_one(_law))

# Tails

CHERNOFF = fact(
    "chernoff",
    "Chernoff's method",
    Pr(x <= Y) <= exp(-(x**2) / (2 * c)),
    x >= 0,
    c > 0,
    E(exp(x / c * Y)) <= exp(x**2 / (2 * c)),
    steps=(
        by(axioms.EXP_INCREASES, {x: x**2 / c, y: x / c * Y}),
        exp(x**2 / c) * Pr(x <= Y) <= E(exp(x / c * Y)),
        by(axioms.EXP_OF_SUM, {x: x**2 / c, y: -(x**2) / (2 * c)}),
    ),
)
SAMPLE_MOMENTS = fact(
    "sample-moments",
    "a variable in [0, 1] has its mean there, and variance at most 1/4",
    (mu >= 0) & (mu <= 1) & (sigma2 >= 0) & (sigma2 <= mu * (1 - mu)) & (4 * sigma2 <= 1),
    setting=SAMPLES,
    without=("independence",),
    steps=(
        Equal(E(X[1]), mu) & Equal(E(X[1] ** 2), sigma2 + mu**2),
        (X[1] >= 0) & (X[1] <= 1),
        (E(X[1] * (1 - X[1])) >= 0) & (E((X[1] - mu) ** 2) >= 0),
        (mu >= 0) & (mu <= 1) & (sigma2 >= 0) & (sigma2 <= mu * (1 - mu)),
    ),
)

_one_factor = E(exp(rate * (X[1] - mu)))
SAMPLE_GROWTH = fact(
    "sample-growth",
    "Hoeffding's lemma for each independent sample",
    E(exp(rate * Sum(i, X[i] - mu, over=(1, m)))) <= exp(m * rate**2 / 8),
    m >= 1,
    m <= n,
    setting=SAMPLES,
    steps=(
        by(axioms.HOEFFDING_LEMMA, {Y: X[1], low: 0, high: 1}),
        Equal(E(X[1]), mu),
        Equal(exp(rate * (X[1] - mu)), exp(rate * (X[1] - E(X[1])))),
        (_one_factor <= exp(rate**2 / 8)) & (_one_factor > 0),
        by(axioms.INDEPENDENT_FACTORS),
        _one_factor**m <= exp(m * rate**2 / 8),
    ),
)

LEMMAS = tuple(each for each in vars().values() if isinstance(each, Claim))
