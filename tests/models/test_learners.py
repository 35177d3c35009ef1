"""Ridge, lasso, imputation, optimism and scikit-learn's classifiers, through whole studies."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import ExtraTreeClassifier

import roc_report
from roc_report.models import classifiers
from roc_report.stats.cases import Cases
from roc_report.stats.optimism import performance
from studies import ROOT, assert_alike, codes, run, table

ONCE = {"validation": {"folds": 5, "repeats": 1}}
NEVER = {"validation": "none"}


def pima():
    data = pd.read_csv(ROOT / "data/pima.csv")
    return data.assign(y=(data.diabetes == "pos").astype(int)).drop(columns=["diabetes", "split"])


def noise(rows, columns, seed=0, missing=0.0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.lognormal(sigma=0.5, size=(rows, columns))).add_prefix("x")
    return data.mask(rng.random(data.shape) < missing).assign(y=rng.permutation(np.arange(rows) % 3 == 0) * 1)


def values(model):
    return {each.name: each.value for each in model.fit.coefficients}


def test_a_stated_lambda_gives_glmnets_coefficients_and_no_tests():
    ridge, lasso = run(
        pima(),
        {"name": "ridge", "logistic": "all", "penalty": "ridge", "lambda": 0.05},
        {"name": "lasso", "logistic": "all", "penalty": "lasso", "lambda": 0.02},
        **ONCE,
    ).models
    for model, glmnet in ((ridge, (-6.39299, 0.0242492, 0.680347)), (lasso, (-6.85884, 0.0286105, 0.497756))):
        assert [values(model)[name] for name in ("intercept", "glucose", "pedigree")] == pytest.approx(glmnet, rel=1e-3)
        assert {(each.p, each.se, each.low) for each in model.fit.coefficients} == {(None, None, None)}
        at = model.fit.path.lambdas.index(model.fit.lambda_)
        per_sd = values(model)["glucose"] * pima().glucose.std(ddof=0)
        assert model.fit.path.coefficients["glucose"][at] == pytest.approx(per_sd, rel=1e-3)
    kept = {each.name: each.kept for each in lasso.fit.coefficients}
    assert (values(lasso)["triceps"], kept["triceps"], kept["glucose"]) == (0, 0, 1)


@pytest.mark.parametrize(
    ("model", "columns", "missing"),
    [
        ({"logistic": "all", "penalty": "lasso"}, 600, 0),
        ({"logistic": "all", "penalty": "lasso", "lambda": 0.02}, 600, 0),
        ({"logistic": "all", "penalty": "ridge"}, 600, 0),
        ({"logistic": "all", "impute": "median"}, 20, 0.3),
        ({"logistic": "all", "impute": "regression"}, 20, 0.3),
        ({"logistic": "all", "impute": "regression", "penalty": "lasso"}, 20, 0.3),
        ({"forest": "all", "impute": "median"}, 10, 0.1),
        ({"boosting": "all", "cutoffs": [0.5]}, 10, 0),
        ({"estimator": KNeighborsClassifier(1), "columns": "all"}, 10, 0),
    ],
)
def test_noise_is_validated_as_noise(model, columns, missing):
    """One study's AUC has a standard deviation of up to 0.05."""
    found = [run(noise(300, columns, seed, missing), model, validation={"folds": 3, "repeats": 1}) for seed in range(4)]
    assert {each.models[0].validated.n for each in found} == {300}
    assert np.mean([each.models[0].validated.auc.value for each in found]) == pytest.approx(0.5, abs=0.05)


def test_a_wide_lasso_finds_its_few_columns():
    data = noise(100, 1000)
    data[["x3", "x700"]] += 1.2 * data[["y"]].to_numpy()
    [model] = run(data, {"logistic": "all", "penalty": "lasso"}, **ONCE).models
    assert model.validated.auc.value > 0.9
    assert set(list(model.fit.path.coefficients)[:2]) == {"x3", "x700"}
    assert len(model.fit.coefficients) < 200


def test_inner_folds_keep_a_cluster_together():
    data = noise(60, 40).rename_axis("group").reset_index().loc[np.arange(60).repeat(5)]
    model = {"logistic": "all", "exclude": ["group"], "penalty": "ridge"}
    apart, together = (run(data, model, cluster=each, **NEVER).models[0].fit.lambda_ for each in ("none", "group"))
    assert together > 100 * apart


@pytest.mark.parametrize("count", [None, "n"])
def test_inner_folds_keep_a_resamples_copies_together(count):
    """Split among the folds, they would talk a tuned fit into learning noise by heart."""
    data, settings = noise(90, 150).assign(n=1 + (np.arange(90) == 0)), {"count": count} if count else {}
    model = {"logistic": "all", "exclude": ["n"], "penalty": "ridge", "optimism": 20}
    [found] = run(data, model, **NEVER, **settings).models
    assert found.fit.optimism.brier.value - found.apparent.calibration.brier.value < 0.07


def test_optimism_is_that_of_rms():
    births = pd.read_csv(ROOT / "tests/data/birthwt.csv").rename(columns={"low": "y"})
    corrected = run(births, {"logistic": ["lwt", "age", "smoke"], "optimism": 1000}, **NEVER).models[0].fit.optimism
    assert corrected.auc.value == pytest.approx(0.6299, abs=0.008)
    assert corrected.slope.value == pytest.approx(0.875, abs=0.04)
    assert corrected.brier.value == pytest.approx(0.2113, abs=0.004)


def test_optimism_draws_clusters_whole():
    single = noise(80, 6).rename_axis("group").reset_index()
    model = {"logistic": "all", "exclude": ["group"], "optimism": 200}
    once, repeated = (
        run(data, model, cluster="group", **NEVER).models[0].fit.optimism.auc.value
        for data in (single, single.loc[single.index.repeat(6)])
    )
    assert repeated == pytest.approx(once, abs=0.015)


def test_a_resamples_measures_are_scikit_learns():
    rng = np.random.default_rng(1)
    positive, weights = rng.random(70) < 0.3, rng.exponential(size=(4, 70)) * (rng.random((4, 70)) < 0.7)
    log_odds = rng.normal(positive, size=(4, 70)).round(1) * [[1], [0.01], [30], [-2]]
    for found, own, weight in zip(performance(log_odds, Cases(positive), weights).T, log_odds, weights, strict=True):
        slope = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(own[:, None], positive, weight)
        brier = brier_score_loss(positive, 1 / (1 + np.exp(-own)), sample_weight=weight)
        assert found == pytest.approx(
            [roc_auc_score(positive, own, sample_weight=weight), slope.coef_[0, 0], brier], 1e-4
        )


def with_gaps():
    data = table(200, a=1.2, b=0.6).assign(site=list("xyyyz") * 39 + [None] * 5, part=["train"] * 150 + ["test"] * 50)
    return data.assign(site=data.site.sample(frac=1, random_state=0).to_numpy(), a=data.a.mask(data.index % 7 == 0))


def test_gaps_get_the_training_rows_median_and_commonest_level():
    data, split = with_gaps(), {"validation": {"split_column": "part", "test": "test"}}
    model = {"name": "fit", "logistic": [{"spline": "a"}, "b", "site"]}
    results = run(data, model | {"impute": "median"}, **split)
    [by_hand] = run(data.fillna({"a": data.a[:150].median(), "site": "y"}), model, **split).models
    assert_alike(results.models[0], by_hand, but=["imputation", "learnt"])
    assert results.models[0].imputation.filled == {"a": 29, "site": 5}
    assert "imputed" in codes(results) and "missing_rows" not in codes(results)


def test_fill_values_owe_nothing_to_the_outcome():
    data, model = with_gaps(), {"logistic": ["a", "b", "site"], "impute": "regression"}
    one, other = (run(each, model, **NEVER).models[0] for each in (data, data.assign(y=data.y.to_numpy()[::-1])))
    assert one.learnt["design"] == other.learnt["design"]
    assert values(one) != values(other)


def test_a_filled_value_has_a_logarithm():
    b = np.linspace(-3, 3, 120)
    data = table().assign(a=np.where(b < -1, np.nan, b + 1.01), b=b)
    [model] = run(data, {"logistic": [{"log": "a"}, "b"], "impute": "regression"}, **ONCE).models
    assert model.validated.n == 120 and np.isfinite(model.validated.calibration.brier.value)


@pytest.mark.parametrize("kind", ["forest", "boosting"])
def test_trees_find_what_a_line_misses_and_are_seeded(kind):
    data = table(200, a=0, b=0)
    data["y"] = (data.a.abs() > 0.7) * 1
    first, again = (run(data, {kind: ["a", "b"]}, validation={"holdout": 0.4}).models[0] for _ in range(2))
    assert first.validated.auc.value > 0.95
    assert first == again and first.learnt is None


@pytest.mark.parametrize("model", [{"forest": "all"}, {"boosting": "all"}, {"estimator": KNeighborsClassifier(3)}])
def test_a_flexible_models_cutoff_keeps_its_aim_on_new_cases(model):
    data = table(900, a=0.7, b=0.5, c=0, d=0, e=0)
    [found] = run(data, model, cutoffs=[{"min_sensitivity": 0.9}], validation={"holdout": 0.7}).models
    assert found.validated.cutoffs[0].metrics["sensitivity"].value > 0.82


def test_trees_take_a_count_as_so_many_cases():
    data = {"y": [0, 1, 0, 1], "dose": [1, 1, 2, 2], "n": [90, 10, 20, 80]}
    [model] = run(data, {"boosting": ["dose"]}, count="n", **ONCE).models
    assert model.validated.auc.value == pytest.approx(0.85, abs=0.03)


def test_an_estimator_is_cloned_and_gets_the_same_folds():
    given = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf, tol=1e-9))
    own, other = run(
        table(), {"logistic": ["a", "b"]}, {"name": "other", "estimator": given, "columns": ["a", "b"]}, **ONCE
    ).models
    assert other.validated.auc.value == pytest.approx(own.validated.auc.value, abs=1e-4)
    assert not hasattr(given[-1], "coef_")


def test_an_estimator_is_seeded():
    model = {"estimator": make_pipeline(ExtraTreeClassifier(max_depth=3))}
    assert run(table(), model, **ONCE).models == run(table(), model, **ONCE).models


def test_weights_reach_a_pipelines_last_step():
    data = table().assign(w=lambda rows: 1 + 4 * rows.y + rows.index % 3)
    other = {"name": "other", "estimator": make_pipeline(StandardScaler(), LogisticRegression(C=np.inf, tol=1e-9))}
    own, other = (model.apparent for model in run(data, {"logistic": "all"}, other, weight="w", **ONCE).models)
    assert other.calibration.brier.value == pytest.approx(own.calibration.brier.value, rel=1e-5)


class Failing(ClassifierMixin, BaseEstimator):
    def fit(self, x, y):
        raise ValueError("too shy")

    predict_proba = fit


@pytest.mark.parametrize(
    ("model", "settings", "words"),
    [
        ({"logistic": "all", "lambda": 0.1}, {}, "lambda needs `penalty"),
        ({"logistic": "all", "penalty": "lasso", "lambda": 0}, {}, "lambda"),
        ({"logistic": "all", "penalty": "lasso"}, {"dataset": {"keep": {"w": {"max": 10}}}}, "State `lambda`"),
        ({"forest": "all", "optimism": 100}, {}, '"optimism" does not apply'),
        ({"forest": "all"}, NEVER, "Remove `validation: none`"),
        ({"logistic": ["a", "c"], "impute": "median"}, {}, 'one class has no value of "c"'),
        ({"estimator": "RandomForestClassifier"}, {}, "given from Python"),
        ({"estimator": LinearSVC()}, {}, "LinearSVC has no predict_proba"),
        ({"estimator": KNeighborsClassifier()}, {"weight": "w"}, "KNeighborsClassifier takes no sample_weight"),
        ({"estimator": Failing()}, {}, "Failing failed .* too shy"),
        ({"estimator": KNeighborsClassifier(115)}, {}, "KNeighborsClassifier failed .* n_neighbors"),
    ],
)
def test_mistakes_are_named(model, settings, words):
    data = table().assign(w=np.arange(1, 121))
    data = data.assign(c=data.b.where(data.y == 1)) if "impute" in model else data
    with pytest.raises(roc_report.InputError, match=words):
        run(data, model, **settings)


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setattr(classifiers, "find_spec", lambda name: None)
    with pytest.raises(roc_report.InputError, match=r'pip install "\.\[ml\]"'):
        run(table(), {"forest": "all"})


def test_what_fills_a_gap_holds_no_cases_extreme_value():
    data = noise(80, 3, missing=0.2).assign(x1=lambda rows: rows.x1 - 3, x2=lambda rows: rows.x2 + 140)
    [model] = run(data, {"logistic": "all", "impute": "regression"}, **NEVER).models
    stored, columns = model.learnt["design"]["fills"]["regressions"], data[["x0", "x1", "x2"]]
    assert (columns.min() > stored["lowest"]).all() and (columns.max() < stored["highest"]).all()
    assert stored["lowest"][0] > 0 and stored["lowest"][2] == 140
