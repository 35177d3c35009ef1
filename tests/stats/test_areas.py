import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

import oracles
from roc_report.stats import auc, curves, distributions
from roc_report.stats.cases import Cases
from roc_report.stats.comparisons import paired_equality
from roc_report.stats.table import stack, tabulate

scores_of_a_class = st.lists(st.integers(-4, 4) | st.floats(-1e9, 1e9), min_size=2, max_size=25)


def joined(ill, well):
    return np.array(ill + well, dtype=float), Cases(np.arange(len(ill + well)) < len(ill))


@given(scores_of_a_class, scores_of_a_class)
def test_auc_and_its_variance_equal_pair_counting(ill, well):
    scores, cases = joined(ill, well)
    expected = oracles.auc(scores, cases.positive), oracles.delong_covariance([scores], cases.positive)[0, 0]
    assert auc.delong(tabulate(scores, cases)[0]) == pytest.approx(expected)
    assert np.ravel(auc.delong(stack(scores[None], cases))) == pytest.approx(expected)


@given(scores_of_a_class, scores_of_a_class)
def test_summaries_of_the_curve_equal_scikit_learn(ill, well):
    scores, cases = joined(ill, well)
    table = tabulate(scores, cases)[0]
    assert curves.average_precision(table) == pytest.approx(metrics.average_precision_score(cases.positive, scores))
    by_specificity = curves.standardized_area(curves.partial_area(table, "specificity", 0.75, 1), 0.75, 1)
    assert by_specificity == pytest.approx(metrics.roc_auc_score(cases.positive, scores, max_fpr=0.25))
    by_sensitivity = curves.standardized_area(curves.partial_area(table, "sensitivity", 0.5, 1), 0.5, 1)
    assert by_sensitivity == pytest.approx(metrics.roc_auc_score(~cases.positive, -scores, max_fpr=0.5))


@given(scores_of_a_class, scores_of_a_class)
def test_an_interval_holds_its_auc_and_is_never_a_point(ill, well):
    scores, cases = joined(ill, well)
    found = auc.auc_estimate(*auc.delong(tabulate(scores, cases)[0]), cases.units, 0.95)
    assert 0 <= found.low <= found.value <= found.high <= 1
    assert found.low < found.high


def test_covariance_and_the_test_across_curves():
    rng = np.random.default_rng(1)
    cases = Cases(rng.random(90) < 0.4)
    columns = (rng.normal(size=(3, 90)) + rng.normal(size=90) + cases.positive).round(1)
    areas = auc.paired_areas([auc.row_wins(*tabulate(scores, cases), cases) for scores in columns], cases)
    covariance = oracles.delong_covariance(columns, cases.positive)
    assert areas.covariance == pytest.approx(covariance)
    contrasts = np.array([[1, -1, 0], [0, 1, -1]])
    gaps = contrasts @ [oracles.auc(scores, cases.positive) for scores in columns]
    statistic = gaps @ np.linalg.solve(contrasts @ covariance @ contrasts.T, gaps)
    assert paired_equality(areas, [0, 0, 0]).p == pytest.approx(stats.chi2.sf(statistic, 2))


def test_the_test_against_chance_is_mann_and_whitneys():
    scores, cases = joined([3, 4, 4, 6, 9, 9], [1, 2, 4, 4, 5, 9, 0])
    expected = stats.mannwhitneyu(scores[:6], scores[6:], use_continuity=False, method="asymptotic").pvalue
    assert distributions.normal_p(auc.chance_z(tabulate(scores, cases)[0])) == pytest.approx(expected)


@pytest.mark.parametrize(
    "shape",
    [
        lambda noise: noise,
        lambda noise: noise.round(1),
        lambda noise: 1e9 + noise * 1e-5,
        lambda noise: np.where(noise > 0, 0.0, -0.0) + (noise > 1),
        lambda noise: np.where(np.arange(len(noise)) % 1000 == 1, noise, noise.round()),
        lambda noise: noise * 10.0 ** (60 * noise).clip(-300, 90),
    ],
    ids=["distinct", "rounded", "last bits", "signed zeros", "rare values", "all magnitudes"],
)
@pytest.mark.parametrize("counted", [False, True])
def test_a_long_column_is_tabulated_as_a_plain_sort_would(shape, counted):
    rng = np.random.default_rng(2)
    scores, weight = shape(rng.normal(size=150_000)), rng.integers(1, 9, 150_000).astype(float)
    cases = Cases(rng.random(len(scores)) < 0.3, weight if counted else None)
    table, level = tabulate(scores, cases)
    distinct, expected = np.unique(scores, return_inverse=True)
    assert np.array_equal(table.scores, distinct)
    assert np.array_equal(level, expected)
    for counts, members in zip(table.counts, (~cases.positive, cases.positive), strict=True):
        assert np.array_equal(counts, np.bincount(expected, members * (weight if counted else 1)))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_corrections_equal_statsmodels_and_skip_untested_pairs(p_values):
    for correct, method in ((distributions.holm, "holm"), (distributions.benjamini_hochberg, "fdr_bh")):
        assert correct([None, *p_values]) == pytest.approx([None, *multipletests(p_values, method=method)[1]])
