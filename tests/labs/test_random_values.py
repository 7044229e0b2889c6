"""Simulated numbers, against exact values and the chapter's own runs, within four standard errors."""

from math import comb, hypot, sqrt

import numpy as np
import pytest
from numpy.testing import assert_allclose

from verify.labs.results import Estimate
from verify.labs.summaries import estimates, share_curve


def assert_agree(cells, targets, target_error=0.0):
    for cell, target in zip(cells, targets, strict=True):
        assert cell.mean == pytest.approx(target, abs=4 * hypot(cell.error, target_error) + 1e-12)


def assert_in_band(curve, x, y, margin=0.0):
    i = curve.x.index(x)
    assert curve.band.low[i] - margin <= y <= curve.band.high[i] + margin


def test_standard_errors_and_wilson_intervals():
    assert estimates([[1, 3]]) == [Estimate(2, 1)]
    band = share_curve("never", [1], [[False] * 10], 0).band
    assert_allclose([*band.low, *band.high], [0, 1.96**2 / (10 + 1.96**2)], atol=1e-15)


def test_simulated_coverage_matches_the_exact_one(run):
    table = run("hoeffding").tables[0]
    exact = np.array(table.column("exact coverage"))

    assert np.all(abs(table.column("simulated coverage") - exact) < 4 * np.sqrt(exact * (1 - exact) / 20_000))


def test_the_mean_l1_error_is_a_sum_of_binomial_deviations(run):
    result = run("visit-counts")
    deviations = (
        comb(20, k) * p**k * (1 - p) ** (20 - k) * abs(k / 20 - p)
        for p in (0.1, 0.2, 0.3, 0.4)
        for k in range(21)
    )

    assert_agree(result.tables[1].column("L1 error")[:1], [sum(deviations)])
    for n, printed in {20: 0.2, 100: 0.1, 500: 0.024, 2000: 0.03}.items():
        assert_in_band(result.panels[1].series[0], n, printed)


def expected_ucb_regret(means, rounds):
    """Follow every history of UCB, merging those with the same pulls and wins."""
    K = len(means)
    histories, regret = {((0, 0),) * K: 1.0}, [0.0]
    for t in range(1, rounds + 1):
        following, loss = {}, 0.0
        for record, chance in histories.items():
            a = int(np.argmax([w / n + sqrt(2 * np.log(t) / n) if n else np.inf for n, w in record]))
            loss += chance * (max(means) - means[a])
            for won, p in ((1, means[a]), (0, 1 - means[a])):
                after = (*record[:a], (record[a][0] + 1, record[a][1] + won), *record[a + 1 :])
                following[after] = following.get(after, 0) + chance * p
        histories = following
        regret.append(regret[-1] + loss)
    return regret[1:]


def test_the_first_rounds_of_ucb_have_their_exact_regret(run):
    exact = expected_ucb_regret((0.1, 0.2, 0.9, 0.4), 10)
    (table,) = run("regret-curves", rounds=50, runs=4000).tables

    assert_allclose(exact, [0.8, 1.5, 1.5, 2, 2.255, 2.4965, 2.6717, 3.1230, 3.6512, 4.1392], atol=5e-5)
    assert_agree(table.column("UCB")[:10], exact)


def test_regret_after_1000_rounds_matches_the_chapters_run(run):
    (table,) = run("regret-curves").tables

    # The chapter averages 200 realised regrets, whose standard error is about 1.
    assert_agree([table.column("UCB")[-1], table.column("ε-greedy")[-1]], [46.47, 56.12], 1)


@pytest.mark.parametrize(
    ("algorithm", "regrets", "error"),
    [("Thompson", [8.7, 9.5], 0.1), ("UCB", [46.3, 55.5], 0.2), ("ε-greedy", [55.6, 105.5], 0.5)],
)
def test_regret_after_1000_and_2000_rounds(run, algorithm, regrets, error):
    assert_agree(run("regret-curves", rounds=2000).tables[0].column(algorithm)[-2:], regrets, error)


def test_realised_regret_has_the_same_mean_and_more_noise(run):
    result = run("exploration")
    pulls, totals = result.tables
    realised, from_pulls = totals.column("realised, mean"), totals.column("regret from pulls")

    assert sum(cell.mean for cell in pulls.column("UCB")) == pytest.approx(2000)
    assert_agree(realised, [cell.mean for cell in from_pulls])
    assert realised[0].error > 1.5 * from_pulls[0].error
    # The chapter prints one run, whose error is √runs times that of a mean.
    assert_agree(realised, [63, 94], 10 * realised[0].error)
    assert_in_band(result.panels[1].series[0], 2000, 63)


def test_regret_against_the_number_of_arms(run):
    (table,) = run("arm-count").tables

    assert_agree(table.column("regret"), [35.7, 130.5, 335.8], 0.8)
    assert np.round(table.column("UCB's bound")).tolist() == [305, 1220, 5793]


def test_plug_in_error_falls_as_the_root_of_n(run):
    result = run("plug-in")
    errors = dict(zip(result.tables[0].column("n"), result.tables[0].column("value error"), strict=True))

    for n, expected in {10: 0.186, 100: 0.053, 1000: 0.017, 10_000: 0.0052}.items():
        assert_agree([errors[n]], [expected], expected / 70)
    for n, printed in {30: 0.119, 100: 0.048, 300: 0.044, 1000: 0.015}.items():
        assert_in_band(result.panels[0].series[0], n, printed)


def test_error_against_the_discount(run):
    gammas = (0.5, 0.9, 0.99)
    (table,) = run("discount", gammas=gammas).tables

    def rare_exit_error(gamma):
        V = [gamma * p / ((1 - gamma) * (1 - gamma + gamma * p)) for p in np.arange(101) / 100]
        return sum(comb(100, k) * 0.01**k * 0.99 ** (100 - k) * abs(V[k] - V[1]) for k in range(101))

    assert_agree(table.column("three-state error"), [0.019, 0.054, 0.066], 0.0005)
    assert_agree(table.column("rare-exit error"), map(rare_exit_error, gammas))


def test_only_the_guaranteed_bonus_is_optimistic_with_a_rare_exit(run):
    three_states, rare_exit = run("optimistic-planning", samples=(100,)).tables

    assert_agree(three_states.column("no bonus"), [0.34], 0.008)
    # The chapter's bonus falls short exactly when the exit is never seen.
    assert_agree(rare_exit.column("the chapter's bonus"), [1 - 0.99**100])
    for table in (three_states, rare_exit):
        assert table.column("the guaranteed bonus")[0].mean == 1


def test_importance_sampling_is_unbiased_but_mostly_zero_under_poor_coverage(run):
    (table,) = run("coverage").tables

    assert_agree(table.column("estimate"), [1, 1, 1, 1])
    assert table.column("share at 0")[0] == pytest.approx(0.999**100, abs=4 * sqrt(0.9 * 0.1 / 4000))


def test_testing_never_beats_training_once_both_have_noise(run):
    result = run("approximation")
    table = result.tables[0]
    training, test = table.column("training"), table.column("test")

    assert all(fitted.mean < fresh.mean for fitted, fresh in zip(training, test, strict=True))
    assert_agree(test, table.column("theory for the test"))
    # From degree 9 the bias is negligible, which leaves σ² (1 ∓ d/n) for d coefficients.
    assert_agree(training[-2:], [0.04 * 50 / 60, 0.04 * 45 / 60])
    assert_agree(test[-2:], [0.04 * 70 / 60, 0.04 * 75 / 60])
    for cell, printed in zip(training, [0.1427, 0.125, 0.0335, 0.0326, 0.0317, 0.0299], strict=True):
        assert_agree([cell], [printed], sqrt(200) * cell.error)
    # The margin is for the chapter's test set, which has only 1000 points.
    for degree, printed in {1: 0.1761, 3: 0.0036, 5: 0.0044, 9: 0.0047}.items():
        assert_in_band(result.panels[0].series[0], degree, printed + 0.04, margin=printed / 10)


def test_each_learner_nears_its_own_target(run):
    result = run("sampled-updates")
    _, td, sarsa, q_learning, sarsa_from_optimum = result.tables[0].rows[-1]
    gap = result.panels[0].series[-1].y[0]

    assert max(td.mean, sarsa.mean, q_learning.mean) < gap / 4
    assert sarsa_from_optimum.mean == pytest.approx(gap, rel=0.1)


def test_a_step_size_of_one_does_not_converge(run):
    result = run("sampled-updates", decay=0, steps=1000, returns=1)

    assert result.tables[0].column("TD(0) from V^π")[-1].mean > 0.5
    assert "theorem is silent" in result.notes[1]


def test_sampled_gradients_are_unbiased_and_the_actor_climbs(run):
    result = run("policy-gradient")
    gradients, climb = result.tables

    for heading in ("no baseline", "baseline V^π"):
        assert_agree(gradients.column(heading), gradients.column("exact"))
    assert 0 < result.panels[1].series[1].y[0] - climb.rows[-1][1].mean < 0.05
