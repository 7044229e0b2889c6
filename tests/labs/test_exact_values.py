"""The deterministic numbers of the chapters, and the exercises' answers."""

from fractions import Fraction
from math import comb, log, sqrt

import numpy as np
import pytest
from numpy.testing import assert_allclose

from verify.labs.binomial import chance_outside


def rounded(table, heading, digits):
    return [round(cell, digits) for cell in table.column(heading)]


def test_wait_move_iterates_and_both_bounds_are_tight(run):
    result = run("wait-move", iterations=3)
    (table,) = result.tables

    assert_allclose(table.column("V(0)"), [0, 1, 1.9, 3.42])
    assert_allclose(table.column("V(1)"), [0, 2, 3.8, 5.42])
    assert table.column("greedy in state 0") == ("wait", "wait", "move", "move")
    for heading in ("error", "rate bound", "residual bound"):
        assert_allclose(table.column(heading), [20, 18, 16.2, 14.58])
    assert_allclose([curve.y[0] for curve in result.panels[0].series[2:]], [17.2, 18])
    assert "V* = (18, 20), while waiting for ever in state 0 earns 10." in result.notes[0]
    assert "from k = 2 on" in result.notes[0]


def test_a_short_horizon_makes_waiting_best(run):
    # Waiting earns 1 / (1 - 1/3), and moving earns (1/3) · 3.
    result = run("wait-move", gamma=1 / 3)

    assert_allclose([curve.y[0] for curve in result.panels[0].series[2:]], [1.5, 1])
    assert "is to wait" in result.notes[0]


def test_hoeffding_radius_and_coverage_at_80_samples(run):
    table = run("hoeffding", samples=(80,)).tables[0]
    # 80 · (0.35 ± 0.1518) leaves 16 to 40 heads.
    coverage = sum(comb(80, k) * 0.35**k * 0.65 ** (80 - k) for k in range(16, 41))

    assert rounded(table, "radius", 4) == [0.1518]
    assert_allclose(table.column("exact coverage"), coverage)
    assert round(coverage, 6) == 0.996825


def test_1060_samples_give_a_radius_of_one_twentieth_with_99_percent(run):
    table = run("hoeffding").tables[1]

    assert dict(zip(table.column("δ"), table.column("ε = 0.05"), strict=True))[0.01] == 1060
    assert 1059 < 200 * log(200) < 1060


@pytest.mark.parametrize("p", [0, 0.25, 0.5, 1])
@pytest.mark.parametrize("radius", [0, 0.125, 0.3, 2])
def test_binomial_tails_match_their_sums_and_leave_out_the_ends(p, radius):
    outside = (k for k in range(9) if abs(k / 8 - p) > radius)
    expected = sum(comb(8, k) * p**k * (1 - p) ** (8 - k) for k in outside)

    assert_allclose(chance_outside(8, p, p - radius, p + radius), expected, atol=1e-15)


def test_transition_radii_for_one_row_and_for_all(run):
    by_entry, by_row = run("visit-counts").tables

    assert rounded(by_entry, "radius, one row", 3) == [0.356, 0.159, 0.071, 0.036]
    assert rounded(by_entry, "radius, all rows", 3)[0] == 0.423
    assert_allclose(by_row.column("L1 radius, all rows")[0], sqrt(2 * log(16 * 8 / 0.05) / 20))


def test_the_radius_for_one_row_fails_for_fourteen(run):
    # At n = 9 a fair row misses only if all its draws agree, with chance 1/256.
    result = run("visit-counts", samples=(9,))
    one_row, all_rows, _ = result.panels[2].series

    assert_allclose(one_row.y[one_row.x.index(7)], 1 - (255 / 256) ** 14)
    assert max(all_rows.y) <= 0.05
    assert "fails for A = 7: some row misses with chance 0.0533" in result.notes[2]


def test_model_error_of_the_mixing_chain(run):
    (table,) = run("model-error").tables

    assert_allclose(table.column("mixing error"), [176 / 4485, 16 / 99, 17632 / 27537, 231280 / 154017])
    assert rounded(table, "mixing V(0)", 3) == [0.646, 2.455, 13.075, 34.968]
    assert rounded(table, "mixing V(1)", 3) == [1.877, 4.273, 15.463, 37.516]


def test_only_the_rare_exit_shows_the_squared_horizon(run):
    (table,) = run("model-error", gammas=(0.95, 0.98, 0.999), exit_chance=1e-6).tables
    gap = 1 - np.array(table.column("γ"))

    assert_allclose(gap * table.column("mixing error"), [0.0320, 0.0300, 0.0282], atol=5e-5)
    assert_allclose(gap**2 * table.column("rare exit error"), (1 - gap) * 1e-6, rtol=2e-3)
    assert_allclose(gap**2 * table.column("rare exit bound"), (1 - gap) * 1e-6)


def test_ucb_indices_of_the_exercise(run):
    result = run("ucb-index")

    assert rounded(result.tables[0], "index", 6) == [1.067351, 1.734703]
    assert result.notes[0].startswith("UCB pulls arm 2")
    assert "t = 26, with the indices 1.0708, 1.7416" in result.notes[1]


def test_ucb_pulls_an_untried_arm_before_any_index(run):
    result = run("ucb-index", wins=(1, 0), pulls=(1, 0), round=2)

    assert result.tables[0].column("index") == (pytest.approx(1 + sqrt(2 * log(2))), "undefined")
    assert result.notes[0].startswith("UCB pulls arm 2, which it has not tried")


def test_ucb_may_prefer_the_lower_mean(run):
    result = run("ucb-index", wins=(0, 80), pulls=(1, 100), round=102)

    assert result.notes[0].startswith("UCB pulls arm 1, although arm 2 has a higher mean")


def test_sample_sizes_follow_their_formulas(run):
    (table,) = run("sample-complexity").tables
    horizon, term = np.array([2, 5, 10, 20, 100]), log(2 * 6 / 0.05) / 0.1**2

    assert_allclose(table.column("enough for Q*"), np.ceil(term * horizon**4 / 2))
    assert_allclose(table.column("enough for a policy"), np.ceil(2 * term * horizon**6))
    # By the normal approximation: V(0) has slope γH² / (1 + γ)² in the exit's chance, at γ = 0.99.
    deviation = 0.99 * 100**2 / 1.99**2 * sqrt(0.01 * 0.99)
    assert_allclose(table.column("the hard chain needs")[-1], (1.96 * deviation / 0.1) ** 2, rtol=0.04)


def test_the_hard_chain_fails_just_below_its_need_and_not_well_above(run):
    (needed,) = run("sample-complexity", gammas=(0.5,)).tables[0].column("the hard chain needs")

    def miss(n):
        # At γ = 1/2, k exits in n samples give V(0) = 2k / (n + k), against a true 2/3.
        wrong = (k for k in range(n + 1) if abs(Fraction(2 * k, n + k) - Fraction(2, 3)) > Fraction(1, 10))
        return sum(comb(n, k) for k in wrong) / 2**n

    assert miss(needed - 1) > 0.05 > miss(2 * needed)


def test_the_tuned_bonus_changes_the_plan(run):
    bonuses, plans = run("optimism").tables

    assert rounded(bonuses, "tuned bonus", 3) == [0.085, 0.6, 0.11, 0.31, 0.06, 0.06]
    assert plans.column("action in each state")[:2] == ("0 1 0", "1 1 0")
    values = np.array([row[2:] for row in plans.rows[:2]])
    assert values.round(3).tolist() == [[11.018, 10.918, 12.5], [12.419, 12.063, 13.25]]
    assert_allclose(bonuses.column("guaranteed bonus")[1], sqrt(log(6 * 1139 / 0.05) / 8) / 0.08)


def test_the_three_state_optimum(run):
    assert "V* = (8.8034, 9.375, 10)" in run("plug-in").tables[0].title


def test_importance_sampling_deviation_is_the_root_of_the_odds_over_n(run):
    (table,) = run("coverage").tables

    assert_allclose(table.column("exact s.d."), np.sqrt([9.99, 0.99, 0.09, 0.01]))
    assert_allclose(table.column("C"), [1000, 100, 10, 2])


def test_a_large_ratio_need_not_make_a_large_variance(run):
    (table,) = run("coverage", target=0.01, behaviour=(1e-4,)).tables

    assert_allclose(table.column("C"), 100)
    assert_allclose(np.divide(table.column("exact s.d."), table.column("√(C/n)")) ** 2, 0.01 * 0.9999)
