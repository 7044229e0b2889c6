"""The counterexamples that `check` finds in homework.md, worked out again from its JSON alone."""

from itertools import product
from math import prod
from pathlib import Path

import pytest

from tests.independent import plain
from tests.independent.chance import average, mean, plays, samples, standing_of_a_bandit, standing_of_samples
from tests.independent.confirming import at_most, at_most_everywhere, confirm, equal, equal_everywhere
from tests.independent.plain import dot, minus, mp, one_norm, real, standing_of_an_mdp, sup


def square_root(x):
    u, v = real(x.x), real(x.y)
    return at_most({"positive": min(u, v) > 0}, mp.sqrt(u) + mp.sqrt(v), mp.sqrt(u + v + mp.sqrt(u * v)))


def partial_sum(x):
    total = sum(x.gamma**t for t in range(x.H + 1))
    return equal(standing_of_an_mdp(x) | {"horizon": x.H >= 1}, total, (1 - x.gamma**x.H) / (1 - x.gamma))


def solving_for_the_accuracy(x):
    epsilon = mp.sqrt(mp.log(real(1 / x.delta)) / (2 * x.n))
    return at_most({"delta": 0 < x.delta < 1}, 2 * mp.exp(-2 * x.n * epsilon**2), x.delta)


def pinsker(x):
    divergence = sum(real(p) * mp.log(real(p / q)) for p, q in zip(x.p, x.q, strict=True) if p)
    return at_most(
        {"laws": plain.is_law(x.p) and plain.is_law(x.q)}, one_norm(minus(x.p, x.q)) ** 2, divergence
    )


def greedy_loss(x):
    best, lookahead = plain.optimal_value(x.P, x.r, x.gamma), plain.lookahead(x.P, x.r, x.gamma, x.U)
    greedy = [plain.identity(x.A)[row.index(max(row))] for row in lookahead]
    return at_most(
        standing_of_an_mdp(x) | {"greedy": x.pi == greedy},
        sup(minus(best, plain.value(x.P, x.r, x.pi, x.gamma))),
        x.gamma / (1 - x.gamma) * sup(minus(x.U, best)),
    )


def simulation(x):
    close = max(map(one_norm, plain.rows(minus(x.P, x.P_tilde)))) <= x.eps_P
    return at_most(
        standing_of_an_mdp(x) | {"same-rewards": x.r == x.r_tilde, "close-rows": close and x.eps_P > 0},
        sup(minus(plain.value(x.P, x.r, x.pi, x.gamma), plain.value(x.P_tilde, x.r_tilde, x.pi, x.gamma))),
        x.gamma * x.R_max * x.eps_P / (1 - x.gamma),
    )


def second_reward(x):
    first = plain.averaged(x.pi, x.r)
    second = [dot(row, first) for row in plain.chain(x.P, x.pi)]
    return equal_everywhere(standing_of_an_mdp(x), zip(second, first, strict=True))


def steps_to_go(x):
    V, sides = [0] * x.S, []
    for h in range(x.H, 0, -1):
        V = plain.averaged(x.pi[h - 1], plain.lookahead(x.P[h - 1], x.r[h - 1], 1, V))
        sides += [(value, x.H - h) for value in V]
    laws = all(map(plain.is_law, [*plain.rows(x.P), *plain.rows(x.pi)]))
    return at_most_everywhere(
        {"laws": laws, "unit-range": all(0 <= r <= 1 for r in plain.entries(x.r))}, sides
    )


def sample_variance(x):
    spread = mean(samples(x, x.values, x.chances, x.n), lambda X: average([(v - average(X)) ** 2 for v in X]))
    return equal(standing_of_samples(x), spread, dot(x.chances, [(v - x.mu) ** 2 for v in x.values]))


def running_mean(x):
    def crosses(X):
        return any(average(X[:m]) - x.mu >= x.epsilon for m in range(1, x.n + 1))

    chance = mean(samples(x, x.values, x.chances, x.n), crosses)
    met = standing_of_samples(x) | {"epsilon": x.epsilon > 0}
    return at_most(met, chance, mp.exp(-2 * x.n * real(x.epsilon) ** 2))


def peeking(x):
    return equal(standing_of_samples(x), mean(samples(x, x.values, x.chances, x.n), average), x.mu)


def largest_estimate(x):
    def at(s):
        streams = [samples(x, *law, x.n) for law in zip(x.values[s], x.chances[s], strict=True)]
        joint = [(prod(p for p, _ in each), max(average(X) for _, X in each)) for each in product(*streams)]
        return mean(joint), max(x.r[s])

    return at_most_everywhere(standing_of_samples(x), map(at, range(x.S)))


def total(run):
    return sum(reward for _, reward in run)


def hindsight(x):
    return at_most_everywhere(standing_of_a_bandit(x), [(total(run), x.T * max(x.mu)) for _, run in plays(x)])


def ucb(x):
    met = standing_of_a_bandit(x) | {"algorithm": x.experiment.startswith("ucb")}
    return at_most(met, x.T * max(x.mu) - mean(plays(x), total), sum(max(x.mu) - mu for mu in x.mu))


STATEMENTS = (
    *(square_root, partial_sum, solving_for_the_accuracy, pinsker),
    *(greedy_loss, simulation, second_reward, steps_to_go),
    *(sample_variance, running_mean, peeking, largest_estimate, hindsight, ucb),
)


@pytest.fixture(scope="module")
def steps(json_of):
    (file,) = json_of("check", Path(__file__).with_name("homework.md"), "--effort", "quick")["files"]
    return {claim["title"].lower().replace(" ", "_"): claim["steps"] for claim in file["claims"]}


@pytest.mark.parametrize("statement", STATEMENTS)
def test_the_slip_has_a_counterexample_that_plain_arithmetic_confirms(steps, statement):
    *earlier, last = steps[statement.__name__]

    assert all(step["verdict"] in ("held", "proved") for step in earlier)
    confirm(statement, last, without="fixed-n" if statement is peeking else None)
