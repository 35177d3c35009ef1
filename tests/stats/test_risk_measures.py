"""Bands, measures of a ranking, censoring, a stated prevalence and the calibration curve."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics

import oracles
from roc_report.stats import bands, calibration, curves
from roc_report.stats.cases import Cases
from roc_report.stats.censoring import censoring_weights
from roc_report.stats.comparisons import paired_difference
from roc_report.stats.estimate import Estimate
from roc_report.stats.ranking_measures import RANKING_MEASURES
from roc_report.stats.table import tabulate

NUMBER, X, Z, POSITIVE = oracles.invented_cohort()
DESIGNS = {
    "plain": Cases(POSITIVE),
    "sampled": Cases(POSITIVE, sampling=0.3 + NUMBER % 3),
    "clustered": Cases(POSITIVE, cluster=NUMBER // 4),
}
each_design = pytest.mark.parametrize("cases", DESIGNS.values(), ids=DESIGNS)


@each_design
def test_bands_follow_their_definitions(cases):
    band, weight = bands.band_numbers(X, np.array([-1, 0.5, 9])), cases.weighted(np.ones(80))
    *found, empty = bands.band_figures(band, 4, cases, 0.95)
    assert (empty.n, empty.rate.value, empty.lift.reason) == (0, None, "the band is empty")
    for figures, low, high in zip(found, [-9, -1, 0.5], [-1, 0.5, 9], strict=True):
        inside = (low < X) & (high >= X)
        rate = np.average(POSITIVE, weights=weight * inside)
        ill, well = (np.average(inside, weights=weight * side) for side in (POSITIVE, ~POSITIVE))
        gain = np.average(low < X, weights=weight * POSITIVE)
        assert figures[:2] == (inside.sum(), (inside & POSITIVE).sum())
        expected = [rate, rate / np.average(POSITIVE, weights=weight), gain, ill / well]
        assert [each.value for each in figures[2:]] == pytest.approx(expected)
        assert all(each.low < each.value <= each.high for each in figures[2:])


def test_tied_scores_make_fewer_bands_and_none_empty():
    scores = X.clip(0, 1.5)
    edges = bands.quantile_edges(tabulate(scores, Cases(POSITIVE))[0], 10)
    assert 1 < len(edges) < 9
    assert np.bincount(bands.band_numbers(scores, edges), minlength=len(edges) + 1).all()


def test_psi_is_a_symmetric_divergence_and_finite_with_empty_bands():
    before, after = np.array([10, 30, 60]), np.array([0.3, 0.3, 0.4])
    assert bands.psi(before, after) == pytest.approx(stats.entropy(before, after) + stats.entropy(after, before))
    assert bands.psi(np.r_[before, 0], np.r_[after, 0]) == pytest.approx(bands.psi(before, after))
    assert 1 < bands.psi(before, np.array([0, 0, 5])) < 10


@pytest.mark.parametrize("scores", [X, -X, Z, 0 * X, 1.0 * POSITIVE])
def test_ks_is_the_two_sample_statistic_within_its_interval(scores):
    cases = Cases(POSITIVE)
    given = *tabulate(scores, cases), cases, Estimate(0.8, 0.7, 0.85), 0.95
    found = {name: each(*given) for name, each in RANKING_MEASURES.items()}
    assert found["ks"].value == pytest.approx(stats.ks_2samp(scores[POSITIVE], scores[~POSITIVE]).statistic)
    assert 0 <= found["ks"].low <= found["ks"].value <= found["ks"].high <= 1
    assert (found["gini"].value, found["gini"].low) == pytest.approx((0.6, 0.4))


def test_censoring_weights_are_those_of_prodlim_and_keep_the_total():
    time, event = NUMBER * 11 % 13 + 1.0, NUMBER % 3 == 0
    weights = censoring_weights(time, event, 8)
    found = [weights[rows][0] for rows in (event & (time == 3), event & (time == 6), time > 8)]
    assert found == pytest.approx([1.11605723370, 1.37475621460, 1.86480089397])
    assert not weights[~event & (time <= 8)].any()
    assert weights.sum() == pytest.approx(80)
    counts = NUMBER % 4
    repeated = censoring_weights(time.repeat(counts), event.repeat(counts), 8)
    assert censoring_weights(time, event, 8, counts * 0.1).repeat(counts) == pytest.approx(repeated)
    assert censoring_weights(time, event, 0.5).tolist() == [1] * 80


def test_a_stated_prevalence_weighs_the_classes_and_adds_no_error_of_its_own():
    cases, weight = Cases(POSITIVE), np.where(POSITIVE, 0.04 / POSITIVE.sum(), 0.96 / (~POSITIVE).sum())
    moved, expected = cases.at_prevalence(0.04), metrics.average_precision_score(POSITIVE, X, sample_weight=weight)
    assert curves.average_precision(tabulate(X, cases)[0].at_prevalence(0.04)) == pytest.approx(expected)
    assert curves.average_precision(tabulate(X, moved)[0]) == pytest.approx(expected)
    assert moved.units == cases.units
    constant = calibration.observed_over_expected(np.zeros(80), moved, 0.95)
    assert (constant.value, constant.low) == (pytest.approx(0.08), None)


@pytest.mark.parametrize("shift", [0, 1])
def test_the_calibration_curve_and_its_ici_find_a_known_error(shift):
    rng = np.random.default_rng(1)
    log_odds = rng.normal(-1, 1.2, 4000)
    cases = Cases(rng.random(4000) < expit(log_odds + shift))
    smooth = calibration.RiskBins.of(log_odds, cases).smoothed()
    truth = np.mean(expit(log_odds + shift) - expit(log_odds))
    ici, (x, low, high) = smooth.ici(0.95), smooth.band(0.95)
    assert ici.low <= truth <= ici.high < ici.low + 0.06
    curve = expit(logit(x) + shift)
    assert np.mean((low <= curve) & (curve <= high)) > 0.8


def test_copies_within_a_cluster_narrow_no_interval():
    rows, plain = np.arange(80).repeat(5), Cases(POSITIVE)
    copies, only_a, only_b = Cases(POSITIVE[rows], cluster=rows), (X > 1) & (Z < 0), (X < 1) & (Z > 0.5)
    expected = paired_difference(only_a, only_b, POSITIVE, plain, 0.95)
    assert paired_difference(only_a[rows], only_b[rows], POSITIVE[rows], copies, 0.95) == pytest.approx(expected)
    assert expected[0] < (only_a[POSITIVE].mean() - only_b[POSITIVE].mean()) < expected[1]
    separate, clustered = (calibration.RiskBins.of(X[rows], each) for each in (Cases(POSITIVE[rows]), copies))
    assert np.median(separate.smoothed().trials / clustered.smoothed().trials) == pytest.approx(5, rel=0.1)
