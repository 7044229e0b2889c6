"""The experiments of docs/randomness.md, as lists of (chance, outcome)."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import factorial, prod

from tests.independent.plain import dot, is_law, mp, real, rows


def mean(outcomes, of=lambda outcome: outcome):
    assert sum(chance for chance, _ in outcomes) == 1
    return sum(chance * of(outcome) for chance, outcome in outcomes if chance)


def average(sample):
    return sum(sample) / len(sample)


def samples(x, values, chances, count):
    """One stream's samples. Where their order plays no part in the experiment, they come sorted."""
    assert is_law(chances)
    atoms, name = range(len(values)), x.experiment.partition("/")[0]
    if name == "counts":
        drawn = [(_in_any_order(path, chances), path) for path in combinations_with_replacement(atoms, count)]
    elif name == "copies":
        drawn = [(chances[j], (j,) * count) for j in atoms]
    elif name == "joint":
        drawn = list(zip(x.joint, product(atoms, repeat=count), strict=True))
        assert all(
            mean(drawn, lambda path, i=i, j=j: path[i] == j) == chances[j]
            for i in range(count)
            for j in atoms
        )
    elif name in ("sequences", "crossing"):
        drawn = [(prod(chances[j] for j in path), path) for path in product(atoms, repeat=count)]
    else:
        assert name in ("stopped-high", "stopped-low"), name
        drawn = list(_until_stopped(chances, count, x.stop))
    return [(chance, [values[j] for j in path]) for chance, path in drawn if chance]


def _in_any_order(path, chances):
    return factorial(len(path)) * prod(chances[j] ** n / factorial(n) for j, n in Counter(path).items())


def _until_stopped(chances, horizon, stops):
    going = {0: Fraction(1)}
    for t in range(1, horizon + 1):
        going = {k: going.get(k, 0) * chances[0] + going.get(k - 1, 0) * chances[1] for k in range(t + 1)}
        for k in [k for k in going if t == horizon or [t, k] in stops]:
            yield going.pop(k), (0,) * (t - k) + (1,) * k


def standing_of_samples(x):
    """Whether the instance meets each standing assumption of `samples` and `generative`."""
    name = x.experiment.partition("/")[0]
    means = x.mu if hasattr(x, "mu") else x.r
    if isinstance(means, list):
        assert [list(map(dot, *laws)) for laws in zip(x.values, x.chances, strict=True)] == means
    else:
        assert dot(x.values, x.chances) == means
    return {
        "independence": name not in ("copies", "joint"),
        "fixed-n": not name.startswith("stopped"),
        "unit-range": _in_unit_range(x),
    }


def _in_unit_range(x):
    laws = zip(rows(x.values), rows(x.chances), strict=True)
    return all(0 <= value <= 1 for law in laws for value, chance in zip(*law, strict=True) if chance)


def standing_of_a_bandit(x):
    assert all(map(is_law, [*x.chances, *getattr(x, "later_chances", [])]))
    assert list(map(dot, x.values, x.chances)) == x.mu
    rewards = x.experiment.partition("/")[2]
    return {
        "nonanticipation": rewards != "foreseen",
        "independence": rewards != "copies",
        "fixed-means": rewards != "drifting",
        "unit-range": _in_unit_range(x),
    }


def plays(x):
    """Each run of the bandit, as the arm (from 0) and the reward of each round."""
    rewards = x.experiment.partition("/")[2]
    assert rewards in ("", "foreseen", "copies", "drifting", "by-round"), rewards
    runs = [(Fraction(1), [], None)]
    for t in range(x.T):
        laws = x.later_chances if t and rewards == "drifting" else x.chances
        fresh = [
            (prod(law[j] for law, j in zip(laws, offer, strict=True)), list(offer))
            for offer in product(range(x.atoms), repeat=x.K)
        ]
        runs = [
            (chance * luck * choice, [*history, [arm + 1, offer[arm]]], offer)
            for chance, history, before in runs
            for luck, offer in ([(1, before)] if t and rewards == "copies" else fresh)
            for arm, choice in enumerate(_choice(x, history, offer if rewards == "foreseen" else []))
            if luck and choice
        ]
    return [(chance, [(arm - 1, x.values[arm - 1][j]) for arm, j in history]) for chance, history, _ in runs]


def _choice(x, history, sees):
    algorithm = x.experiment.partition("/")[0]
    if algorithm == "table":
        (law,) = (row["chances"] for row in x.rule if (row["history"], row["sees"]) == (history, sees))
        assert is_law(law)
        return law
    assert algorithm in ("ucb", "greedy"), algorithm
    paid = [[x.values[a][j] for arm, j in history if arm == a + 1] for a in range(x.K)]
    exploring = 2 * mp.log(len(history) + 1) * (algorithm == "ucb")
    indices = [real(average(each)) + mp.sqrt(exploring / len(each)) if each else mp.inf for each in paid]
    return [a == indices.index(max(indices)) for a in range(x.K)]
