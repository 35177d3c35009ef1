"""Validated figures against the same work done by a plain loop."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from statsmodels.stats.contingency_tables import mcnemar

import oracles
from roc_report.report.wording import headline
from studies import assert_alike, cells, codes, run, table

BY_COLUMN = {"folds_column": "fold"}
FIT = {"name": "fit", "logistic": ["a", "b"], "cutoffs": ["closest_topleft"]}


def with_folds(data, count=4):
    return data.assign(fold=np.arange(len(data)) // 5 % count)


@pytest.mark.parametrize("rows", [160, 300_000])
def test_each_fold_learns_its_own_fit_and_cutoff(rows):
    data = with_folds(table(rows, digits=9))
    areas, called, risk = [], np.zeros(rows, dtype=bool), np.zeros(rows)
    for fold in range(4):
        held, x = (data.fold == fold).to_numpy(), data[["a", "b"]].to_numpy()
        fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13).fit(x[~held], data.y[~held])
        scores = fit.predict_proba(x)[:, 1]
        alarms, hits, thresholds = roc_curve(data.y[~held], scores[~held], drop_intermediate=False)
        best = np.argmin(alarms**2 + (1 - hits) ** 2)
        called[held], risk[held] = scores[held] > thresholds[best : best + 2].mean(), scores[held]
        areas.append(roc_auc_score(data.y[held], scores[held]))
    validated = run(data, FIT, validation=BY_COLUMN).models[0].validated
    assert validated.auc.value == pytest.approx(np.mean(areas))
    assert cells(validated.cutoffs[0]) == oracles.matrix(called, data.y)
    assert validated.calibration.brier.value == pytest.approx(np.mean((risk - data.y) ** 2))


def test_an_auto_direction_is_decided_again_in_each_fold():
    data = with_folds(table(80, seed=7, a=0))
    areas, signs = [], set()
    for _, held in data.groupby("fold"):
        rest = data.drop(held.index)
        signs.add(sign := 1 if oracles.auc(rest.a, rest.y) >= 0.5 else -1)
        areas.append(oracles.auc(sign * held.a, held.y))
    model = run(data, {"predictor": "a", "direction": "auto"}, validation=BY_COLUMN).models[0]
    assert signs == {1, -1}
    assert model.validated.auc.value == pytest.approx(np.mean(areas))


def test_a_fold_is_judged_as_a_test_set_would_be_with_its_own_knots_and_levels():
    data = with_folds(table(200)).assign(site=["rare"] + ["north", "south"] * 99 + ["north"])
    model = {"logistic": [{"spline": "a"}, "site"], "penalty": "firth"}
    folded = run(data, model, validation=BY_COLUMN)
    tests = [run(data, model, validation={"split_column": "fold", "test": fold}).models[0].lead for fold in range(4)]
    assert folded.models[0].lead.auc.value == pytest.approx(np.mean([test.auc.value for test in tests]))
    assert cells(folded.models[0].lead.cutoffs[1]) == tuple(np.sum([cells(test.cutoffs[1]) for test in tests], axis=0))
    assert "unseen_level" in codes(folded)


def test_a_marker_does_not_differ_from_a_fit_of_itself():
    [pair] = run(table(), {"predictor": "a"}, {"name": "fit", "logistic": ["a"]}).comparisons
    assert (pair.difference.value, pair.p) == (0, 1)


def test_noise_gains_nothing_and_its_interval_allows_for_refitting():
    models = [
        run(table(100, seed, **dict.fromkeys("abcdefghij", 0)), {"logistic": "all"}).models[0] for seed in range(25)
    ]
    assert np.mean([model.apparent.auc.value for model in models]) > 0.65
    assert np.mean([model.validated.auc.value for model in models]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([model.validated.auc.se for model in models]) > 1.25 * np.sqrt(101 / (12 * 40 * 60))


def test_test_rows_take_no_part_in_learning(tmp_path):
    training, test = table(seed=1), table(60, seed=2)
    test.to_csv(tmp_path / "elsewhere.csv", index=False)
    both = pd.concat([training.assign(part="train"), test.assign(part="test")])
    external = run(training, FIT, validation={"external": tmp_path / "elsewhere.csv"}).models[0]
    alone = run(training, FIT, validation="none").models[0]
    assert_alike(external, run(both, FIT, validation={"split_column": "part", "test": "test"}).models[0])
    assert_alike((external.apparent, external.fit), (alone.apparent, alone.fit))
    slopes = [coefficient.value for coefficient in alone.fit.coefficients[1:]]
    assert external.validated.auc.value == pytest.approx(oracles.auc(test[["a", "b"]] @ slopes, test.y))


def test_a_test_set_that_shows_harm_overrules_the_likelihood_ratio():
    data = pd.concat([table(a=1, b=2).assign(part=0), table(seed=1, a=1, b=-2).assign(part=1)])
    results = run(data, {"predictor": "a"}, FIT, validation={"split_column": "part", "test": 1})
    [pair] = results.comparisons
    assert (pair.likelihood_ratio.p < 0.001, pair.better) == (True, "a")
    assert "The data support a difference (paired DeLong test" in headline(results)
    assert {"worse_when_held_out", "reversed"} <= codes(results)


def test_a_model_that_the_test_set_cannot_judge_does_not_lead():
    data = table(a=3, b=1).assign(part=np.arange(120) // 60, a=lambda frame: frame.a.where(frame.index < 60))
    results = run(data, {"predictor": "a"}, {"predictor": "b"}, validation={"split_column": "part", "test": 1})
    assert (results.ranking, results.model("a").validated) == (["b", "a"], None)
    assert headline(results).startswith("b has a test-set AUC")


def test_folds_with_one_class_are_owned_up_to():
    data = with_folds(table(), 2)
    data.loc[(data.index < 60) & (data.y == 0), "fold"] = 2
    [notice] = [each for each in run(data, FIT, validation=BY_COLUMN).notices if each.code == "one_class_folds"]
    assert ("only 84 of its 120 cases" in notice.text, notice.serious) == (True, True)


def test_a_holdout_is_stratified_and_follows_the_seed():
    first, again, other = (run(table(), FIT, validation={"holdout": 0.25}, seed=seed).models[0] for seed in (5, 5, 6))
    assert (first.validated.positive, first.validated.negative) == (12, 18)
    assert first == again != other


def test_copies_of_a_subject_add_no_certainty():
    data = table().assign(subject=range(120), site=np.arange(120) // 60)
    models = [{"predictor": "a"}, {"predictor": "b"}]
    once = run(data, *models, subgroups=["site"], validation="none")
    thrice = run(pd.concat([data] * 3), *models, subgroups=["site"], validation="none", cluster="subject")
    counts = ("n", "positive", "negative", "tp", "fp", "fn", "tn", "only_a", "only_b", "auc_method")
    # Mann and Whitney's own variance gives way to one between clusters, which is close to it but not the same.
    assert_alike(once.models[0].apparent, thrice.models[0].apparent, but=(*counts, "auc/p"))
    assert stats.norm.isf(thrice.models[0].apparent.auc.p) == pytest.approx(
        stats.norm.isf(once.models[0].apparent.auc.p), rel=0.02
    )
    assert_alike(once.comparisons, thrice.comparisons, but=counts)


def test_mcnemar_compares_calls_within_each_class():
    data = table(300)
    [pair] = run(data, {"predictor": "a"}, {"predictor": "b"}, cutoffs=[0.6]).comparisons
    for name, (_, members) in zip(("specificity", "sensitivity"), data.groupby("y"), strict=True):
        expected = mcnemar(pd.crosstab(members.a > 0.6, members.b > 0.6), exact=False).pvalue
        assert pair.mcnemar[name].p == pytest.approx(expected)


def test_subgroups_use_the_overall_cutoff_and_are_tested_as_independent():
    data = table(200).assign(site=["x"] * 80 + ["z"] * 120)
    figures = run(data, {"predictor": "a"}, subgroups="site").models[0].apparent
    parts = [part for _, part in data.groupby("site")]
    for found, part in zip(figures.subgroups, parts, strict=True):
        assert cells(found.cutoffs[0]) == oracles.matrix(part.a > figures.cutoffs[0].threshold, part.y)
    gap = oracles.auc(parts[0].a, parts[0].y) - oracles.auc(parts[1].a, parts[1].y)
    variance = sum(oracles.delong_covariance([part.a], part.y)[0, 0] for part in parts)
    assert figures.subgroup_tests[0].test.p == pytest.approx(stats.chi2.sf(gap**2 / variance, 1))
