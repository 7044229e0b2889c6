"""All that the prover takes on trust: first-course facts, and what the vocabulary's words mean.

Each is a claim like any other, so the search attacks it too. The kernel applies those in `BUILT_IN` as
rules, over any index set and any range; it can cite the others, and nothing else.
"""

from theorems.claim import Assumption, Claim, Setting
from theorems.language import (
    INTEGER,
    REAL,
    E,
    Equal,
    Exists,
    ForAll,
    Iff,
    Implies,
    Indicator,
    Max,
    Pr,
    Sum,
    Term,
    Type,
    Variable,
    exp,
    floor,
    index,
    inverse,
    log,
    oo,
)
from theorems.settings import ALGEBRA, BANDIT, GENERATIVE, MDP, SAMPLES
from theorems.vocabulary import bandits
from theorems.vocabulary.common import A, S, Samples, States, a, gamma, k, n, s, s_next
from theorems.vocabulary.mdp import PER_PAIR, PER_STATE, P, pi, q_value, r, value
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import identity, invertible, rows_sum_to_one
from theorems.vocabulary.optimal import greedy, largest_number, numbered_policy
from theorems.vocabulary.samples import N, P_hat, X, i, mu, r_hat, sigma2

x, y, z, c = (Variable(name) for name in "xyzc")
low, high, rate = (
    Variable("low", latex="l"),
    Variable("high", latex="u"),
    Variable("lambda", latex=r"\lambda"),
)
f, g, Q = Variable("f", PER_STATE), Variable("g", PER_STATE), Variable("Q", PER_PAIR)
terms = Variable("terms", REAL.over(Samples), "x")
G, B = (Variable(name, REAL.over(States, States)) for name in "GB")
Y, Z = (Variable(name, Type(random=True)) for name in "YZ")
m, j = Variable("count", INTEGER, "m"), index("j", Samples)
I = identity()  # noqa: E741 (the textbook's name)


def fact(
    name: str, words: str, conclusion: Term, *given: Term, setting: Setting = ALGEBRA, **more: object
) -> Claim:
    premises = (Assumption("premises", *given),) if given else ()
    return Claim(name, setting, conclusion, premises, words=words, **more)  # type: ignore[arg-type]


def series(ratio: Term) -> Term:
    return Sum(k, ratio**k, over=(0, oo))


def is_small(matrix: Term) -> Term:
    return ForAll(s, Sum(s_next, abs(matrix[s, s_next])) < 1)


BUILT_IN = {
    "add_up": fact(
        "sums",
        "sums are linear and keep order",
        Sum(s, c * c * f[s] + x) <= c * c * Sum(s, g[s]) + Sum(s, x),
        f <= g,
    ),
    "split": fact(
        "split-range",
        "a sum splits where its range does",
        Equal(Sum(i, terms[i]), Sum(i, terms[i], over=(1, m)) + Sum(i, terms[i], over=(m + 1, n))),
        m >= 0,
        m <= n,
    ),
    "average": fact(
        "expectations", "expectations are linear and keep order", E(c * c * Y + x) <= c * c * E(Z) + x, Y <= Z
    ),
    "largest": fact("largest", "a maximum is at least each term", ForAll(s, f[s] <= Max(s_next, f[s_next]))),
    "attained": fact(
        "attained", "a maximum is one of its terms", Exists(s, Equal(f[s], Max(s_next, f[s_next])))
    ),
}

# Exponentials, logarithms and powers

EXP_INCREASES = fact(
    "exp-increases", "exp is increasing", Iff(x <= y, exp(x) <= exp(y)) & Iff(x < y, exp(x) < exp(y))
)
EXP_OF_SUM = fact("exp-of-sum", "exp of a sum is a product", Equal(exp(x + y), exp(x) * exp(y)))
EXP_CONVEX = fact("exp-convex", "1 + x ≤ exp(x)", Equal(x, 0) | (exp(x) > 1 + x))
EXP_OF_LOG = fact("exp-of-log", "log is the inverse of exp", Equal(exp(log(x)), x), x > 0)
REAL_POWER = fact("real-power", "a power is an exponential", Equal(x**y, exp(y * log(x))), x > 0)
NEXT_POWER = fact(
    "next-power", "rules of powers", Equal(x ** (k + 1), x * x**k) & Implies(Equal(k, 0), Equal(x**k, 1))
)

# Matrices

SERIES = fact(
    "geometric-series",
    "a convergent series is its first term plus the rest",
    Equal(series(G), I + G @ series(G)) & Equal(series(G), I + series(G) @ G),
    is_small(G),
)
INVERSE = fact("inverse", "definition of the inverse", Equal(inverse(G), B), Equal(G @ B, I))
INVERTIBLE = fact("invertible", "a matrix with a right inverse is invertible", invertible(G), Equal(G @ B, I))

# The words that the kernel leaves folded

_V, _Q = value(P, r, pi, gamma), q_value(P, r, pi, gamma)
_ANY_REWARDS = ("bounded",)
VALUE = fact("value", "definition of V^π", Equal(_V, _V.unfolded), setting=MDP, without=_ANY_REWARDS)
Q_VALUE = fact("action-value", "definition of Q^π", Equal(_Q, _Q.unfolded), setting=MDP, without=_ANY_REWARDS)
GREEDY = fact(
    "greedy",
    "a greedy policy puts all its weight on a best action",
    (greedy(Q) >= 0)
    & rows_sum_to_one(greedy(Q))
    & ForAll(s, Equal(Sum(a, greedy(Q)[s, a] * Q[s, a]), Max(a, Q[s, a]))),
)
OPTIMAL_IS_A_POLICY = fact(
    "optimal-is-a-policy",
    "π* is a policy",
    (M.pi_star >= 0) & rows_sum_to_one(M.pi_star),
    setting=MDP,
    without=_ANY_REWARDS,
)
OPTIMAL_POLICY = fact(
    "optimal-policy",
    "definition of π*, which no greedy step changes",
    Equal(M.pi_star, greedy(M.Q_star)),
    setting=MDP,
    without=_ANY_REWARDS,
)

NUMBERED = fact(
    "numbered-policies",
    "each number stands for a deterministic policy",
    (numbered_policy(m) >= 0) & rows_sum_to_one(numbered_policy(m)),
)
optimal_number = floor(Sum((s, a), A**s * a * M.pi_star[s, a]))
NUMBERING = fact(
    "numbering",
    "the actions of π* are the digits of a number below A^S",
    Equal(numbered_policy(optimal_number), M.pi_star)
    & (optimal_number >= 0)
    & (optimal_number <= largest_number(A, S)),
    setting=MDP,
    without=_ANY_REWARDS,
)

# Probability

HOEFFDING_LEMMA = fact(
    "hoeffding-lemma",
    "Hoeffding's lemma",
    E(exp(rate * (Y - E(Y)))) <= exp(rate**2 * (high - low) ** 2 / 8),
    low <= Y,
    high >= Y,
)
SAMPLE_LAW = fact(
    "sample-law",
    "each sample has mean μ and variance σ²",
    ForAll(i, Equal(E(X[i]), mu) & Equal(E(X[i] ** 2), sigma2 + mu**2)),
    setting=SAMPLES,
    without=("independence", "unit-range"),
)
UNCORRELATED = fact(
    "uncorrelated",
    "independent samples are uncorrelated",
    ForAll((i, j), Equal(E(X[i] * X[j]), mu**2 + sigma2 * Indicator(Equal(i, j)))),
    setting=SAMPLES,
    without=("unit-range",),
)
INDEPENDENT_FACTORS = fact(
    "independent-factors",
    "the mean of a product of independent factors is the product of their means",
    Equal(E(exp(rate * Sum(i, X[i] - mu, over=(1, m)))), E(exp(rate * (X[1] - mu))) ** m),
    m >= 1,
    m <= n,
    setting=SAMPLES,
)

# The simulator's samples have no names, so what is true of their averages is stated here.
_ALONE = ("independent-pairs", "equal-counts")
MEAN_REWARDS = fact(
    "mean-rewards",
    "r̂ is an average of rewards in [0, 1], whose mean is r",
    (r_hat >= 0) & (r_hat <= 1) & (r >= 0) & (r <= 1) & Equal(E(r_hat), r),
    setting=GENERATIVE,
    without=(*_ALONE, "independence"),
)
FREQUENCIES = fact(
    "frequencies",
    "each row of P̂ holds frequencies, whose means are P",
    (P_hat >= 0) & rows_sum_to_one(P_hat) & Equal(E(P_hat), P),
    setting=GENERATIVE,
    without=(*_ALONE, "independence", "unit-range"),
)
REWARD_AVERAGES = fact(
    "reward-averages",
    "Hoeffding's lemma for each of a pair's independent rewards",
    ForAll((s, a), E(exp(rate * (r_hat - r)[s, a])) <= exp(rate**2 / (8 * N[s, a]))),
    setting=GENERATIVE,
    without=_ALONE,
)
NEXT_STATE_AVERAGES = fact(
    "next-state-averages",
    "Hoeffding's lemma for each of a pair's independent next states",
    ForAll(
        (s, a), E(exp(rate * ((P_hat - P) @ f)[s, a])) <= exp(rate**2 * (high - low) ** 2 / (8 * N[s, a]))
    ),
    f >= low,
    f <= high,
    setting=GENERATIVE,
    without=_ALONE,
)

STEP_AVERAGES = fact(
    "step-averages",
    "Hoeffding's lemma for each of a pair's independent steps",
    ForAll(
        (s, a),
        E(exp(rate * (r_hat - r + (P_hat - P) @ f)[s, a]))
        <= exp(rate**2 * (1 + high - low) ** 2 / (8 * N[s, a])),
    ),
    f >= low,
    f <= high,
    setting=GENERATIVE,
    without=_ALONE,
)

_t, _arm = bandits.t, bandits.arm
_is_pulled = Equal(bandits.chosen[_t], _arm)
TOWER = fact(
    "tower",
    "the tower rule: given the arm, a reward has that arm's mean",
    ForAll(
        (_t, _arm),
        Equal(E(bandits.received[_t] * Indicator(_is_pulled)), bandits.means[_arm] * Pr(_is_pulled)),
    )
    & ForAll(_t, Equal(E(bandits.received[_t]), E(bandits.means[bandits.chosen[_t]]))),
    setting=BANDIT,
    without=("unit-range", "independent-arms"),
)
REWARD_RANGE = fact(
    "reward-range",
    "rewards and their means lie in [0, 1]",
    (bandits.received >= 0) & (bandits.received <= 1) & (bandits.means >= 0) & (bandits.means <= 1),
    setting=BANDIT,
    without=("nonanticipation", "independence", "fixed-means", "independent-arms"),
)

AXIOMS = {each.name: each for each in (*BUILT_IN.values(), *vars().values()) if isinstance(each, Claim)}
