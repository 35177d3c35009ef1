"""The quicker ways that large data take, against the plain ones."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from roc_report.models import logistic
from roc_report.stats import firth
from roc_report.stats.cases import Cases
from roc_report.stats.percentiles import ReferenceSample
from roc_report.stats.table import in_order, tabulate
from studies import cells, run

ROWS = 70_000
RULES = ["youden", {"min_specificity": 0.999}, {"top": 0.02}]


def cohort():
    rng = np.random.default_rng(4)
    y = rng.random(ROWS) < 0.04
    columns = {
        "skewed": np.exp(1.5 * rng.normal(0.7 * y)),
        "offset": (1e6 + rng.normal(0.5 * y)).round(1),
        "points": rng.poisson(1 + y),
        "site": rng.choice(list("abc"), ROWS, p=[0.7, 0.25, 0.05]),
        "gappy": np.where(rng.random(ROWS) < 0.03, np.nan, rng.normal(0.3 * y)),
        "noise": rng.normal(size=ROWS),
        "w": rng.lognormal(size=ROWS),
        "k": rng.integers(1, 4, ROWS),
        "unit": np.arange(ROWS) // 3,
        "block": np.arange(ROWS) * 5 // ROWS,
    }
    return pd.DataFrame({"y": y.astype(int), **columns})


def numbers(record):
    if isinstance(record, dict):
        return numbers(list(record.values()))
    if isinstance(record, list | tuple):
        return [number for each in record for number in numbers(each)]
    return [record] if isinstance(record, int | float) else []


@pytest.fixture
def fitted_together(monkeypatch):
    """For each attempt to fit all folds at once, whether it gave the fits."""
    attempts, fit_folds = [], logistic.fit_folds

    def watched(*arguments):
        attempts.append((found := fit_folds(*arguments)) is not None)
        return found

    monkeypatch.setattr(logistic, "fit_folds", watched)
    monkeypatch.setattr("roc_report.stats.basis.MOST_CELLS_WHOLE", 0)
    return attempts


@pytest.mark.parametrize(
    ("terms", "options"),
    [
        (["skewed", "offset", "site", "gappy"], {}),
        (["points", "site"], {"validation": {"folds_column": "block"}}),
        (["skewed", "points"], {"weight": "w"}),
        (["offset", "points"], {"cluster": "unit"}),
        (["noise"], {}),
    ],
)
def test_folds_fitted_together_give_what_each_alone_does(terms, options, fitted_together, monkeypatch):
    def figures():
        models = {"name": "fit", "logistic": terms}, {"predictor": terms[0]}
        results = run(cohort(), *models, cutoffs=[*RULES, 0.05], resamples=0, **options)
        fit = results.models[0]
        return numbers([asdict(each) for each in (fit.validated, *fit.fit.coefficients, *results.comparisons)])

    quick = figures()
    assert fitted_together == [True]
    monkeypatch.setattr(logistic, "LARGE", ROWS)
    monkeypatch.setattr("roc_report.stats.basis.MOST_CELLS_WHOLE", 10 * ROWS)
    assert quick == pytest.approx(figures(), rel=2e-4, abs=2e-6)
    assert fitted_together == [True]


@pytest.mark.parametrize("site_of_one_fold", [False, True])
def test_named_folds_of_large_data_agree_with_scikit_learn(site_of_one_fold, fitted_together):
    data = cohort()
    data.loc[(data.index < 3000) & site_of_one_fold, "site"] = "d"
    x, areas = data[["skewed", "points"]].join(pd.get_dummies(data.site, drop_first=True)), []
    for _, held in data.groupby("block"):
        rest = x.drop(held.index)
        rest = rest.loc[:, rest.any()]
        fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(rest, data.y[rest.index])
        areas.append(roc_auc_score(held.y, fit.decision_function(x.loc[held.index, rest.columns])))
    found = run(data, {"logistic": ["skewed", "points", "site"]}, validation={"folds_column": "block"}, resamples=0)
    assert found.models[0].validated.auc.value == pytest.approx(np.mean(areas), abs=1e-6)
    assert fitted_together == [not site_of_one_fold]


@pytest.mark.parametrize("options", [{}, {"count": "k"}, {"weight": "w"}, {"validation": {"folds": 3, "repeats": 2}}])
def test_a_markers_cutoffs_in_folds_are_those_of_whole_tables(options, monkeypatch):
    def matrices():
        models = [{"predictor": name} for name in ("skewed", "points", "gappy", "noise")]
        results = run(cohort(), *models, cutoffs=[*RULES, 1], resamples=0, **options)
        return [cell for model in results.models for cutoff in model.validated.cutoffs for cell in cells(cutoff)]

    quick = matrices()
    monkeypatch.setattr("roc_report.validation.training.BATCH_CELLS", 3 * ROWS)
    assert quick == pytest.approx(matrices(), rel=1e-9)


@pytest.mark.parametrize("options", [{"validation": {"folds": 3, "repeats": 2}}, {"count": "k"}])
@pytest.mark.parametrize("metric", ["npv", "f1"])
def test_a_held_out_case_leaves_no_trace_of_its_weight_in_the_training_table(metric, options, monkeypatch):
    def matrices():
        models = [{"predictor": name} for name in ("skewed", "noise")]
        data = cohort().eval("y = 1 - y")
        results = run(data, *models, cutoffs=[{"maximize": metric}, {"top": 0.0001}], weight="w", **options)
        return [cell for model in results.models for cutoff in model.validated.cutoffs for cell in cells(cutoff)]

    quick = matrices()
    monkeypatch.setattr("roc_report.validation.training.BATCH_CELLS", 3 * ROWS)
    assert quick == pytest.approx(matrices(), rel=1e-9, abs=1e-6)


def test_percentiles_of_large_data_allow_for_a_few_heavy_rows():
    rng = np.random.default_rng(0)
    scores, weight = rng.normal(size=ROWS), np.where(np.arange(ROWS) < 3, 20_000.0, 1)
    reference = ReferenceSample.of(scores, Cases(scores > 0, weight))
    exact = [weight @ (np.sign(score - scores) + 1) / (2 * weight.sum()) for score in scores[:50]]
    assert reference.percentiles(scores[:50], scores[reference.rows]) == pytest.approx(exact, abs=0.04)


@pytest.mark.parametrize("rows", [40_000, ROWS])
@pytest.mark.parametrize("outlier", [81234.5, 812345678.5])
def test_an_outlier_leaves_a_fit_of_a_rare_outcome_with_its_markers_figures(rows, outlier):
    y = np.arange(rows) % 1000 == 0
    marker = np.random.default_rng(1).normal(4.0 * y)
    marker[0] = outlier
    fit, plain = run({"y": 1 * y, "a": marker}, {"name": "fit", "logistic": ["a"]}, {"predictor": "a"}).models
    assert fit.validated.auc.value == pytest.approx(plain.apparent.auc.value, abs=1e-7)
    assert fit.validated.average_precision.value == pytest.approx(plain.apparent.average_precision.value, abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "outlier"), [(300, 812345678.5), (3000, 81234567.5), (40_000, 812345.5), (ROWS, 812345.5)]
)
def test_an_outlier_on_its_own_side_is_no_separation(rows, outlier):
    y = np.arange(rows) % (10 if rows < 5000 else 1000) == 0
    marker = np.random.default_rng(1).normal((1.5 if rows < 5000 else 4.0) * y)
    marker[0] = outlier
    fit = run({"y": 1 * y, "a": marker}, {"logistic": ["a"]}).models[0].fit
    rest = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(marker[1:, None], y[1:])
    assert (fit.method, fit.firth_folds) == ("maximum_likelihood", 0)
    assert fit.coefficients[1].value == pytest.approx(rest.coef_[0, 0])


def test_a_profile_stops_once_its_p_value_is_zero(monkeypatch):
    rng, points, point = np.random.default_rng(0), [], firth._point
    y = rng.random(30_000) < 0.02
    data = {
        "y": 1 * y,
        "a": rng.normal(1.0 * y),
        "rare": np.where(~y & (rng.random(len(y)) < 0.001), rng.lognormal(0 * y), 0),
    }
    monkeypatch.setattr(firth, "_point", lambda *given: points.append(given) or point(*given))
    fit = run(data, {"logistic": ["a", "rare"]}, validation="none").models[0].fit
    assert (fit.method, fit.coefficients[0].p) == ("firth", 0)
    assert len(points) < 500


def test_skewed_terms_get_the_average_precision_of_exact_percentiles(monkeypatch):
    rng = np.random.default_rng(1)
    y = rng.random(100_000) < 0.001
    data = {"y": 1 * y, "a": rng.normal(4.0 * y), "b": rng.lognormal(0.75 * y, 2.5), "c": rng.lognormal(0 * y, 2.5)}

    def precision():
        return run(data, {"logistic": ["a", "b", "c"]}).models[0].validated.average_precision.value

    quick = precision()
    monkeypatch.setattr("roc_report.stats.percentiles.MOST_EXACT", len(y))
    assert quick == pytest.approx(precision(), abs=0.01)


@pytest.mark.parametrize("options", [{"count": "k"}, {"validation": {"folds": 3, "repeats": 2}}])
def test_refits_from_the_whole_fits_information_are_newtons(options, monkeypatch):
    def figures():
        return numbers(asdict(run(cohort(), {"logistic": ["offset", "points"]}, **options).models[0].validated))

    quick = figures()
    monkeypatch.setattr(logistic, "LARGE", ROWS)
    assert quick == pytest.approx(figures(), rel=2e-4, abs=2e-6)


@pytest.mark.parametrize("rows", [300, ROWS])
def test_a_column_that_differs_from_others_by_its_offsets_rounding_is_dropped(rows):
    data = cohort()[:rows].eval("far = noise + 1e9").eval("total = 2 * noise - skewed + 3e9")
    fit = run(data, {"logistic": ["far", "skewed", "total"]}, validation="none").models[0].fit
    assert fit.dropped == ["total"]


@settings(max_examples=40, deadline=None)
@given(st.sampled_from([0.0, 1.0, -1e9, 1e-310]), st.integers(1, 2**40), st.integers(0, 99))
def test_long_columns_are_sorted_exactly_however_close_their_values(center, steps, seed):
    rng = np.random.default_rng(seed)
    scores = center + rng.integers(-steps, steps, ROWS) * np.spacing(center)
    scores[:6] = np.inf, -np.inf, 0.0, -0.0, 3.5, -3.5
    order, ordered = in_order(scores)
    assert np.array_equal(ordered, np.sort(scores)) and np.array_equal(scores[order], ordered)
    assert np.array_equal(np.sort(order), np.arange(ROWS))
    cases = Cases(rng.random(ROWS) < 0.3, rng.integers(0, 3, ROWS) / 2 if seed % 2 else None)
    (table, level), (distinct, expected) = tabulate(scores, cases), np.unique(scores, return_inverse=True)
    assert np.array_equal(table.scores, distinct) and np.array_equal(level, expected)
    assert np.array_equal(table.counts[1], np.bincount(expected, cases.weighted(cases.positive * 1.0)))
