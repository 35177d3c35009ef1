import numpy as np
import pytest
from scipy import optimize, stats

import oracles
from roc_report.stats.basis import spline_knots
from roc_report.stats.cases import Cases
from roc_report.stats.firth import firth, profile_interval
from roc_report.stats.fit_tests import hosmer_lemeshow, jackknife_covariance, joint_test, pseudo_r2
from roc_report.stats.logistic import Regression, maximum_likelihood
from roc_report.stats.refits import refit_many
from roc_report.stats.table import tabulate

NUMBER, X, Z, POSITIVE = oracles.invented_cohort()
DESIGN = np.array([np.ones(80), X / 4, Z])


def regression(x, cases):
    return Regression(x, cases)


@pytest.mark.parametrize("most_products", [0, 10**6])
def test_many_refits_at_once_equal_each_alone(most_products, monkeypatch):
    monkeypatch.setattr("roc_report.stats.refits.MOST_PRODUCTS", most_products)
    x = np.r_[DESIGN, [NUMBER <= 5]]
    weights = np.random.default_rng(1).poisson(1, (60, 80)) / 3
    weights[0, :5] = 0
    betas, converged = refit_many(x, POSITIVE, weights, np.zeros(4))
    alone = [maximum_likelihood(regression(x, Cases(POSITIVE, each))) for each in weights]
    assert converged.tolist() == [not each.separated for each in alone]
    assert 5 < converged.sum() < 55
    assert betas[converged] == pytest.approx(np.array([each.beta for each in alone])[converged], abs=1e-9)


@pytest.mark.parametrize("positive", [POSITIVE, X > 0.5, POSITIVE | (Z > 0.8)], ids=["mixed", "separated", "partly"])
@pytest.mark.parametrize("contrast", [[0, 0.25, 0], [0, 0, 1], [1, -0.5, 0]])
def test_profile_limits_are_where_the_penalized_deviance_has_risen_enough(positive, contrast):
    x, contrast = np.r_[DESIGN[:2], [Z > 0.8]], np.array(contrast)
    problem = regression(x, Cases(positive))
    beta = firth(problem).beta
    low, high, p = profile_interval(problem, beta, contrast, 0.9)
    free = np.linalg.svd(contrast[None])[2][1:]

    def rise(value):
        base, start = contrast * value / (contrast @ contrast), free @ beta
        # The penalized likelihood can have several peaks.
        fits = [
            optimize.minimize(lambda rest: oracles.firth_deviance(base + rest @ free, x, positive), by * start).fun
            for by in (1, value / (contrast @ beta))
        ]
        return min(fits) - oracles.firth_deviance(beta, x, positive)

    assert low < contrast @ beta < high
    assert [rise(low), rise(high), rise(0)] == pytest.approx(stats.chi2.isf([0.1, 0.1, p], 1), rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("cluster", [None, (NUMBER - 1) // 2])
def test_the_jackknife_takes_one_newton_step_without_each_unit(cluster):
    cases, unit = Cases(POSITIVE, None, cluster, 0.5 + NUMBER % 3 / 2), NUMBER if cluster is None else cluster
    problem = regression(DESIGN, cases)
    beta = maximum_likelihood(problem).beta
    without = [regression(DESIGN, cases.times(unit != one)).sums(beta) for one in set(unit)]
    shifts = np.array([np.linalg.solve(sums.information, sums.gradient) for sums in without])
    found = jackknife_covariance(problem, beta, problem.sums(beta).information)
    assert found == pytest.approx(shifts.T @ shifts * (1 - 1 / len(shifts)), rel=1e-4)


def test_the_joint_test_of_one_value_is_students_and_needs_enough_units():
    assert joint_test(np.array([3.0]), np.array([[4.0]]), 12).p == pytest.approx(2 * stats.t.sf(1.5, 11))
    assert joint_test(np.array([1, 2e9]), np.diag([1, 1e18]), None).p == pytest.approx(stats.chi2.sf(5, 2))
    assert joint_test(np.ones(2), np.eye(2), 2) is None
    assert joint_test(np.ones(2), np.ones((2, 2)), None) is None


def test_summaries_of_a_fit_equal_r():
    solution = maximum_likelihood(regression(DESIGN, Cases(POSITIVE)))
    table = tabulate(solution.beta @ DESIGN, Cases(POSITIVE))[0]
    assert pseudo_r2(solution.deviance, table)[0] == pytest.approx(0.406862627)
    assert (hosmer_lemeshow(table).statistic, hosmer_lemeshow(table).df) == pytest.approx((8.5086884451, 8))


@pytest.mark.parametrize(
    ("values", "knots"),
    [
        (X, [-2.4, -0.835, 0.8, 2.5]),
        (np.maximum(NUMBER**2 / 10, 40), [44.1, 62.01, 260.1, 577.6]),
        (np.r_[np.zeros(60), NUMBER**2], [1, 34.9, 1681, 5776]),
        (np.arange(1.0, 201).clip(30, 180), [31, 105, 170.7, 179]),
        (NUMBER % 6.0, [1, 2, 3, 4]),
    ],
    ids=["under 100", "a floor", "many zeros", "both ends", "few values"],
)
def test_knots_are_those_of_rms(values, knots):
    distinct, counts = np.unique(values, return_counts=True)
    assert spline_knots(values, None, 4) == pytest.approx(knots)
    assert spline_knots(np.r_[distinct, -99], np.r_[counts, 0.0], 4) == pytest.approx(knots)


def test_a_wide_fit_takes_short_cuts_to_the_same_optimum(monkeypatch):
    problem = regression(DESIGN, Cases(X > 0.5))
    expected = firth(problem).beta
    monkeypatch.setattr("roc_report.stats.firth.WIDE", 0)
    assert firth(problem).beta == pytest.approx(expected)
    assert firth(problem, rough=True).beta == pytest.approx(expected, rel=0.01, abs=0.01)
