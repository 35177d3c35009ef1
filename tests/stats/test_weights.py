"""Fractional, zero and sampling weights, against the rows that they stand for and against R's survey package."""

import numpy as np
import pytest
from scipy import stats

import oracles
from roc_report.stats import auc, calibration, curves, search, training_tables
from roc_report.stats.bootstrap import resampled_neighbors
from roc_report.stats.cases import Cases
from roc_report.stats.comparisons import auc_difference, mcnemar
from roc_report.stats.confusion import tally
from roc_report.stats.firth import firth
from roc_report.stats.logistic import Regression, covariance, maximum_likelihood
from roc_report.stats.measures import measure
from roc_report.stats.rules import Rule
from roc_report.stats.table import stack, tabulate

RULES = [Rule("youden"), Rule("accuracy"), Rule("min_sensitivity", (0.8,)), Rule("top", (0.25,)), Rule("mcc")]


def sample(seed, size=60):
    rng = np.random.default_rng(seed)
    positive = np.arange(size) % 3 == 0
    return rng.normal(positive).round(1), positive, rng


def regression(scores, cases):
    return Regression(np.array([np.ones(len(scores)), scores / 8]), cases)


def figures(scores, cases):
    """Whatever must not depend on how the same cases are written down."""
    table, level = tabulate(scores, cases)
    areas, problem = auc.score_areas(table, level, cases), regression(scores, cases)
    paired, beta = auc.paired_areas([auc.row_wins(table, level, cases)], cases), maximum_likelihood(problem).beta
    estimates = [
        *measure(tally(scores > 0.5, cases, 0.3), 0.95).values(),
        calibration.brier(scores, cases, 0.95),
        *calibration.intercept_and_slope(scores, cases, 0.95),
    ]
    return np.r_[
        cases.n,
        cases.units,
        areas.values,
        areas.covariance[0],
        paired.covariance[0],
        auc.chance_p(table, level, cases),
        curves.average_precision(table),
        curves.partial_area(table, "sensitivity", 0.8, 1),
        curves.precision_recall_curve(table)[1],
        *(table.neighbors(position) for rule in RULES for position in search.best_positions(rule, table)),
        cases.count(scores > 1),
        cases.count(scores < -1),
        mcnemar(scores > 1, scores < -1, cases),
        beta,
        covariance(problem, beta, problem.sums(beta).information).ravel(),
        [limit or 0 for each in estimates for limit in (each.value, each.low, each.high)],
    ]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("sampled", [False, True])
def test_seven_sevenths_and_weightless_rows_are_the_plain_cases(seed, clustered, sampled):
    scores, positive, rng = sample(seed)
    cluster, sampling = np.arange(60) // 4 if clustered else None, rng.uniform(0.2, 2, 60) if sampled else None
    plain, rows = Cases(positive, None, cluster, sampling), np.tile(np.arange(60), 8)
    stacked = plain[rows].times(np.repeat([1 / 7] * 7 + [0], 60))
    padded = np.r_[scores[rows[:420]], rng.uniform(-8, 8, 60)]
    assert figures(padded, stacked) == pytest.approx(figures(scores, plain))
    assert firth(regression(padded, stacked)).beta == pytest.approx(firth(regression(scores, plain)).beta)
    assert auc.area(stack(padded[None], stacked)) == pytest.approx(auc.area(tabulate(scores, plain)[0]))
    one, other = (tabulate(*each)[0] for each in ((padded, stacked), (scores, plain)))
    assert one.quantiles(one.fn, [0, 0.3, 0.5, 1]) == pytest.approx(other.quantiles(other.fn, [0, 0.3, 0.5, 1]))


@pytest.mark.parametrize("scale", [1 / 7, 0.013, 41.3])
@pytest.mark.parametrize("clustered", [False, True])
def test_the_scale_of_sampling_weights_changes_nothing(scale, clustered):
    scores, positive, rng = sample(5)
    cluster, sampling = np.arange(60) // 4 if clustered else None, rng.integers(1, 4, 60).astype(float)
    scaled, plain = (figures(scores, Cases(positive, None, cluster, by * sampling)) for by in (scale, 1))
    assert scaled == pytest.approx(plain)


def test_rounding_makes_no_variance_and_no_difference():
    scores, positive, rng = sample(6, 3000)
    cases = Cases(positive, sampling=rng.choice([1 / 7, 1 / 3, 1.1], 3000))
    perfect = auc.score_areas(*tabulate(scores + 100 * positive, cases), cases)
    assert perfect.values[0] == 1
    assert perfect.covariance[0, 0] < auc.NO_VARIANCE
    wins = [auc.row_wins(*tabulate(each, cases), cases) for each in (scores, np.exp(scores))]
    assert auc_difference(auc.paired_areas(wins, cases), [0, 0], 0.95).p == 1
    table, level = tabulate(scores, cases)
    rest = next(training_tables.of_marker(RULES, table, level, np.arange(3000) // 2990, cases))
    assert np.count_nonzero(np.diff(rest.fn + rest.tn)) == len(set(scores[2990:]))


def test_separation_is_judged_on_the_rows_that_weigh_something():
    scores, positive = np.array([-2, -1, 1, 2, -3.0]), np.array([0, 0, 1, 1, 1], dtype=bool)
    assert maximum_likelihood(regression(scores, Cases(positive, np.array([1, 1, 1, 1, 0.0])))).separated
    assert not maximum_likelihood(regression(scores, Cases(positive, np.array([1, 1, 1, 1, 0.01])))).separated


def test_cells_of_repeats_are_whole_and_add_up():
    called, positive = np.array([1, 0, 1, 0, 1, 0, 0, 0], dtype=bool), np.arange(8) < 2
    assert tally(called, Cases(positive, np.full(8, 0.5))).confusion[:4] == (1, 1, 0, 2)


@pytest.mark.parametrize("rule", RULES[::2], ids=str)
def test_the_weighted_bootstrap_falls_where_resampling_cases_does(rule):
    scores, positive, rng = sample(7, 240)
    cases = Cases(positive, sampling=np.where(scores > 0.3, 0.4, 2) * rng.uniform(0.5, 1.5, 240))
    quick = np.mean(resampled_neighbors(rule, *tabulate(scores, cases), cases, 3000, 1), axis=0)
    plain = []
    for _ in range(600):
        rows = np.concatenate([rng.choice(np.flatnonzero(side), side.sum()) for side in (positive, ~positive)])
        table = tabulate(scores[rows], cases[rows])[0]
        plain.append(np.mean(table.neighbors(search.best_positions(rule, table)[0])))
    assert stats.ks_2samp(quick, plain).pvalue > 0.01


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize("scale", [1, 1 / 7])
def test_a_stack_with_weights_of_its_own_finds_each_members_best_cut(rule, scale):
    scores, positive, rng = sample(8)
    columns, times = (scores + rng.normal(size=(30, 60))).round(), rng.poisson(1, (30, 60))
    found = search.best_neighbors(rule, stack(columns, Cases(positive), times * scale))
    for column, each, sides in zip(columns, times, zip(*found, strict=True), strict=True):
        table = tabulate(column.repeat(each), Cases(positive.repeat(each)))[0]
        assert sides == table.neighbors(search.best_positions(rule, table)[0])


@pytest.mark.parametrize(
    ("clustered", "errors", "brier_se", "ratio_variance", "sensitivity"),
    [
        (False, [0.273180169, 0.222480590, 0.389412092], 0.0297401141, 0.00888243674, (0.575280, 0.891538)),
        (True, [0.216104548, 0.232896668, 0.459205413], 0.0306660765, 0.00496480862, (0.559069, 0.899778)),
    ],
)
def test_sampling_weights_give_the_figures_of_survey(clustered, errors, brier_se, ratio_variance, sensitivity):
    """From svyglm, svymean, svyratio and svyciprop's beta method, which also shrinks n for its degrees of freedom."""
    i, x, z, positive = oracles.invented_cohort()
    cases = Cases(positive, None, (i - 1) // 4 if clustered else None, (1 + i * 7 % 5 + 2 * (x > 0)) / 4)
    problem = Regression(np.array([np.ones(80), x / 4, z]), cases)
    beta = maximum_likelihood(problem).beta
    found = covariance(problem, beta, problem.sums(beta).information)
    assert beta / [1, 4, 1] == pytest.approx([-0.555425017, 0.912766392, 0.567298196])
    assert np.sqrt(found.diagonal()) / [1, 4, 1] == pytest.approx(errors, rel=1e-5)
    brier, ratio = calibration.brier(x, cases, 0.95), calibration.observed_over_expected(x, cases, 0.95)
    assert (brier.high - brier.value) / 1.959964 == pytest.approx(brier_se)
    assert ratio.value == pytest.approx(0.813812731)
    assert (ratio.value * np.log(ratio.high / ratio.value) / 1.959964) ** 2 == pytest.approx(ratio_variance)
    found = measure(tally(x > 0.5, cases), 0.95)["sensitivity"]
    assert (found.low, found.high) == pytest.approx(sensitivity, abs=0.02)
