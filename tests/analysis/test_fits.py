import math
import re

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import interpolate, optimize, special

import oracles
import roc_report
from studies import ROOT, cells, codes, run, table


def fitted(data, terms, **settings):
    return run(data, {"name": "fit", "logistic": terms}, **{"validation": "none", **settings}).models[0]


def column(fit, name):
    return [getattr(coefficient, name) for coefficient in fit.coefficients]


def glm(y, x, **options):
    return sm.GLM(np.asarray(y), sm.add_constant(np.asarray(x, dtype=float)), sm.families.Binomial()).fit(
        tol=1e-13, **options
    )


@pytest.mark.parametrize("rows", [150, 300_000])
def test_the_summary_equals_statsmodels(rows):
    data = table(rows)
    fit, expected = fitted(data, ["a", "b"]).fit, glm(data.y, data[["a", "b"]])
    assert column(fit, "value") == pytest.approx(expected.params, rel=1e-7)
    assert column(fit, "se") == pytest.approx(expected.bse, rel=1e-6)
    assert (fit.deviance, fit.aic, fit.df_residual) == pytest.approx((expected.deviance, expected.aic, rows - 3))
    quartiles = np.quantile(expected.resid_deviance, [0, 0.25, 0.5, 0.75, 1])
    assert list(fit.deviance_residuals.values()) == pytest.approx(quartiles, rel=1e-6)
    ratio = fit.coefficients[1].odds_ratio
    assert (ratio.low, ratio.high) == pytest.approx(np.exp(expected.conf_int()[1]))


def test_clusters_give_sandwich_errors():
    data = table().assign(subject=np.arange(120) // 4)
    expected = glm(data.y, data[["a", "b"]], cov_type="cluster", cov_kwds={"groups": data.subject.to_numpy()})
    # statsmodels also multiplies the variance by (n - 1) / (n - k).
    errors = expected.bse * math.sqrt(117 / 119)
    assert column(fitted(data, ["a", "b"], cluster="subject").fit, "se") == pytest.approx(errors)


def test_a_spline_spans_the_natural_cubic_splines_on_its_knots():
    data = table(300)
    knots = np.quantile(data.a, [0.05, 0.35, 0.65, 0.95])
    curves = interpolate.CubicSpline(knots, np.eye(4), bc_type="natural")
    inside = data.a.clip(knots[0], knots[-1]).to_numpy()
    basis = curves(inside) + curves(inside, 1) * (data.a.to_numpy() - inside)[:, None]
    assert fitted(data, [{"spline": "a"}]).fit.deviance == pytest.approx(glm(data.y, basis[:, 1:]).deviance)


def test_the_equation_scores_a_case():
    data = table(200).assign(c=np.arange(200) % 7 + 1, site=np.resize(["north", "east", "west"], 200))
    model = fitted(data, [{"spline": "a"}, {"log": "c"}, "site", {"interaction": ["b", "c"]}])
    lines = dict(line.split(" = ") for line in model.fit.equation if " = " in line)

    def value(name):
        code = re.sub(r"spline\(a\)\d", lambda term: f"value({term[0]!r})", lines[name])
        code = re.sub(r"site=(\w+)", r"(site == '\1')", code).replace("b:c", "b * c")
        code = code.translate(str.maketrans({"−": "-", "×": "*", "³": "**3", "²": "**2"}))
        return eval(code, {**data, "log": np.log, "max": np.maximum, "value": value})

    risk = special.expit(value("log-odds"))
    assert -2 * np.log(np.where(data.y, risk, 1 - risk)).sum() == pytest.approx(model.fit.deviance)
    chosen = model.apparent.cutoffs[1]
    assert oracles.matrix(risk > float(chosen.call.split()[-1]), data.y) == cells(chosen)


def test_the_later_of_collinear_terms_is_dropped_and_named():
    data = table().assign(total=lambda frame: frame.a + frame.b + 1e6, flat=3)
    fit = fitted(data, ["a", "flat", "b", "total"]).fit
    assert fit.dropped == ["flat", "total"]
    assert column(fit, "value") == pytest.approx(column(fitted(data, ["a", "b"]).fit, "value"))


def test_all_passes_over_identifiers_and_the_studys_own_columns():
    data = table().assign(patient_id=range(120), fold=np.arange(120) % 3, spare=1.0)
    results = run(data, {"logistic": "all", "exclude": ["spare"]}, validation={"folds_column": "fold"})
    assert results.models[0].columns == ["a", "b"]
    assert any("patient_id" in notice.text for notice in results.notices)


def separable(x, y):
    """By linear programming: some direction puts no case on the wrong side, and one on the right."""
    signed = np.column_stack([np.ones(len(y)), x]) * (2 * np.asarray(y) - 1)[:, None]
    return optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1)).fun < -1e-7


def test_firths_fit_is_used_just_where_the_classes_separate():
    verdicts = []
    for seed in range(80):
        data = table(20, seed, digits=seed % 2, a=2, b=1.5)
        verdicts.append(separable(data[["a", "b"]], data.y))
        assert (fitted(data, ["a", "b"]).fit.method == "firth") == verdicts[-1], seed
    assert 15 < sum(verdicts) < 65


def test_firths_fit_maximizes_the_penalized_likelihood():
    data = table(30, a=6, b=1)
    x = sm.add_constant(data[["a", "b"]].to_numpy())

    def loss(beta):
        risk = special.expit(x @ beta)
        penalty = np.linalg.slogdet(x.T * risk * (1 - risk) @ x)[1] / 2
        return -np.log(np.where(data.y, risk, 1 - risk)).sum() - penalty

    expected = optimize.minimize(loss, np.zeros(3), method="Nelder-Mead", tol=1e-10).x
    assert column(fitted(data, ["a", "b"]).fit, "value") == pytest.approx(expected, abs=1e-5)


def test_firths_fit_adds_a_half_to_each_cell_of_a_square_table():
    results = run({"y": [0, 0, 0, 1, 1, 1, 1, 1], "x": [0] * 4 + [1] * 4}, {"logistic": ["x"]})
    assert column(results.models[0].fit, "value") == pytest.approx([math.log(1.5 / 3.5), math.log(21)])
    assert "separation" in codes(results)


def test_large_coefficients_are_not_separation():
    assert roc_report.analyze(ROOT / "configs/iris.yaml").results.model("combined").fit.method == "maximum_likelihood"


def test_separation_in_one_fold_gets_firths_fit_there():
    data = table(40, a=9)
    data.loc[0, "a"] = -8.5
    results = run(data, {"logistic": ["a"]}, validation={"folds": 10, "repeats": 3})
    assert (results.models[0].fit.method, results.models[0].fit.firth_folds) == ("maximum_likelihood", 3)
    assert "separation" in codes(results)


def test_nested_fits_are_tested_on_their_shared_rows():
    data = table().assign(b=lambda frame: frame.b.where(frame.index > 20))
    [pair] = run(data, {"predictor": "a"}, {"logistic": ["a", "b"]}, validation="none").comparisons
    shared = data.dropna()
    gain = glm(shared.y, shared[["a"]]).deviance - glm(shared.y, shared[["a", "b"]]).deviance
    assert (pair.likelihood_ratio.statistic, pair.likelihood_ratio.df, pair.p) == (pytest.approx(gain), 1, None)
