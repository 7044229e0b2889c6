"""Claims about trajectories, through the judge."""

import pytest

from theorems.claim import Assumption, Claim
from theorems.language import Equal, Iff, Implies, Indicator, Number, Sum, Table, oo
from theorems.settings import EPISODIC, MDP
from theorems.trajectories import Process, action, return_from, reward, state, t
from theorems.vocabulary import episodic
from theorems.vocabulary.common import H, a, gamma, h, k, n, s
from theorems.vocabulary.mdp import P, R_max, pi, pi_b, r
from theorems.vocabulary.model import M, M_tilde
from verify import judge, replay
from verify.effort import Effort

S, A, R, G = state, action, reward, return_from
run, data, episode = Process(P, r, pi), Process(P, r, pi_b), Process(episodic.P, episodic.r, episodic.pi)
V, at_s = M.V(pi), Equal(S(0), s)
BRIEF = Effort(instances=2_000, work=4_000_000, generations=2, guard_seconds=60)

weighted = Equal(data.E(pi[S(0), A(0)] / pi_b[S(0), A(0)] * R(1)), run.E(R(1)))
time_in_s = Sum(k, gamma**k * Indicator(Equal(S(k), s)), over=(0, oo))
leaves_s = (M.P_(pi)[s, s] < 1, gamma > 0)
squared_errors = Sum(t, gamma ** (2 * t) * (R(t + 1) + gamma * V[S(t + 1)] - V[S(t)]) ** 2, over=(0, oo))
telescoping = Sum(t, gamma ** (t + 1) * V[S(t + 1)] - gamma**t * V[S(t)], over=(0, oo))
from_occupancy = Equal(M.J(pi), Sum((s, a), M.d(pi)[s, a] * r[s, a]) / (1 - gamma))


def claim(conclusion, *conditions, setting=MDP, without=()):
    return Claim("claim", setting, conclusion, (Assumption("given", *conditions),), without)


TRUE = {
    "total variance": claim(Equal(run.Var(G(0), at_s), run.E(squared_errors, at_s))),
    "series outside": claim(Equal(Sum(t, gamma ** (t - 1) * run.E(R(t), at_s), over=(1, oo)), V[s])),
    "covered weights": claim(weighted, pi_b > 0),
    "recursion": claim(run.surely(Equal(G(t), R(t + 1) + gamma * G(t + 1)))),
    "telescope": claim(run.surely(Equal(telescoping, -V[S(0)]))),
    "assumed of every reward": claim(run.surely(G(t) >= 0), run.always(R(t) >= 0)),
    "only a null path stays": claim(run.surely(time_in_s < 1 / (1 - gamma)), *leaves_s),
    "a jump on a null path": claim(run.surely(Number(0) ** (1 / (1 - gamma) - time_in_s) <= 0), *leaves_s),
    "episode": claim(episode.surely(G(h) <= H - h + 1), setting=EPISODIC),
    "occupancy of a changing policy": claim(from_occupancy, without=("stationary",)),
    "optimum of a changing model": claim(M.V(pi) <= M.V_star, without=("markov", "stationary")),
    "a range for every step": claim(V >= 0, r >= 0, without=("markov",)),
}
FALSE = {
    "reward one step late": claim(Equal(run.E(R(2) + gamma * V[S(1)], at_s), V[s])),
    "reward apart from next state": claim(
        Equal(run.E(R(1) * V[S(1)], at_s & Equal(A(0), a)), r[s, a] * (P @ V)[s, a])
    ),
    "variance": claim(run.Var(G(0), at_s) <= R_max**2 / (1 - gamma)),
    "uncovered weights": claim(weighted),
    "return is its mean": claim(run.surely(Equal(G(0), V[S(0)]))),
    "a mean bounds no reward": claim(run.surely(G(t) >= 0), r >= 0),
    "episode": claim(episode.surely(G(h) <= H - h), setting=EPISODIC),
    "changing model": claim(Equal(V, M.T(pi, V)), without=("markov",)),
    "changing policy": claim(Equal(M.Q(pi), r + gamma * (P @ V)), without=("stationary",)),
}
UNDECIDED = {
    "is not made of sums": claim(run.Pr(G(0) > 0) <= 1),
    "is itself random": claim(run.E(R(S(1) + 1)) <= R_max),
    "is only its mean": claim(Process(M_tilde.P, M_tilde.r, pi).E(R(1) ** 2) >= 0),
    "cannot be tested without": claim(
        run.E(R(2), Equal(S(n - 1), s) & Equal(A(k + 1), a) & Equal(S(t + 2), s)) <= R_max,
        without=("markov",),
    ),
    "but not assumed": claim(Implies(run.surely(R(1) <= 0), run.E(R(1)) <= 0)),
    "not assumed": claim(run.E(R(1)) <= 0, run.surely(R(1) <= 0)),
    "or denied": claim(Iff(run.surely(at_s), Equal(run.Pr(at_s), 1))),
    "takes one discounted MDP": claim(M_tilde.V(pi) <= Table(s, R_max / (1 - gamma)), without=("markov",)),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_holds(name):
    finding = judge(TRUE[name], effort=BRIEF, thorough=False, scheduled=True)

    assert finding.verdict == "held"
    assert finding.at_risk > 100


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_refuted_by_values_that_replay(name):
    finding = judge(FALSE[name], effort="quick", thorough=False, scheduled=True)

    assert finding.verdict == "refuted"
    assert replay(FALSE[name], finding.counterexample.values).holds is False


@pytest.mark.parametrize("reason", UNDECIDED)
def test_what_cannot_be_computed_is_undecided_with_its_reason(reason):
    finding = judge(UNDECIDED[reason], effort=BRIEF, thorough=False, scheduled=True)

    assert finding.verdict == "undecided"
    assert reason in finding.reason


def test_a_return_on_a_loop_is_its_geometric_series():
    # The rewards 1, 2, 4, 2, 4, ... at γ = 1/2 give G_1 = (2 + 4/2) / (1 - 1/4) and G_0 = 1 + G_1/2.
    values = {
        "steps": 3,
        "listed_rewards": ["1", "2", "4"],
        "repeats_from": 1,
        "gamma": "1/2",
        "R_max": "4",
    }

    instance = replay(claim(run.for_any_rewards(G(0) <= G(7))), values)

    assert (instance.left.value, instance.right.value) == ("11/3", "16/3")
