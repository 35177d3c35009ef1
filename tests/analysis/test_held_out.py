"""Pooled percentiles, repeats and a screen's procedure, against plain loops and what must hold by definition."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

import oracles
from roc_report.stats import splits
from roc_report.stats.cases import Cases
from roc_report.stats.column_areas import ColumnAreas
from roc_report.stats.percentiles import ReferenceSample
from studies import ROOT, assert_alike, cells, codes, run, table

FIT = {"name": "fit", "logistic": ["a", "b"]}


def skewed(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.25).astype(int)
    a, b = np.exp(rng.normal(y)).round(1), rng.poisson(2 + y)
    return pd.DataFrame({"y": y, "a": a, "b": b, "site": rng.choice(["x", "z"], rows, p=[0.8, 0.2])})


def test_repeats_pool_percentiles_probabilities_and_calls():
    data, entries = skewed(), []
    x, y = data[["a", "b"]].to_numpy(), data.y.to_numpy()
    for split in splits.folds(Cases(y == 1), 5, 1, 3).splits:
        rest = np.delete(np.arange(len(y)), split.test)
        risk = (
            LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13)
            .fit(x[rest], y[rest])
            .predict_proba(x)[:, 1]
        )
        entries.append(data.assign(risk=risk, percentile=stats.rankdata(risk.round(12))).iloc[split.test])
    pooled = pd.concat(entries)
    found = run(data, FIT, validation={"folds": 5, "repeats": 3}, subgroups="site").models[0].validated
    assert found.n == len(data)
    assert found.auc.value == pytest.approx(roc_auc_score(pooled.y, pooled.percentile))
    assert found.average_precision.value == pytest.approx(average_precision_score(pooled.y, pooled.percentile))
    assert found.calibration.brier.value == pytest.approx(np.mean((pooled.risk - pooled.y) ** 2))
    assert cells(found.cutoffs[0]) == tuple(round(cell / 3) for cell in oracles.matrix(pooled.risk > 0.5, pooled.y))
    small = pooled[pooled.site == "z"]
    assert found.subgroups[1].auc.value == pytest.approx(roc_auc_score(small.y, small.percentile))


@pytest.mark.parametrize(
    ("rows", "settings"),
    [(150, {}), (150, {"count": "k"}), (150, {"weight": "k"}), (150, {"cluster": "unit"}), (40_000, {})],
)
def test_a_fit_that_ranks_like_a_marker_gets_the_markers_figures(rows, settings):
    data = skewed(rows).assign(k=np.arange(rows) % 3 + 1, unit=np.arange(rows) // 2)
    results = run(
        data, {"predictor": "a"}, {"name": "fit", "logistic": ["a"]}, subgroups="site", bands=4,
        partial_auc={"specificity": [0.7, 1]}, **settings,
    )  # fmt: skip

    def ranks(figures):
        groups, bands = (
            [each.auc.value for each in figures.subgroups],
            [(each.n, each.positive) for each in figures.bands],
        )
        return (
            figures.n,
            figures.auc.value,
            figures.average_precision,
            figures.partial_auc,
            figures.ks.value,
            groups,
            bands,
        )

    assert_alike(*(ranks(model.validated) for model in results.models))
    assert (results.comparisons[0].difference.value, results.comparisons[0].p) == (0, 1)


def test_repeats_add_no_certainty():
    once, often = (
        run(skewed(), FIT, validation={"folds": 10, "repeats": count}).models[0].validated for count in (1, 30)
    )
    assert often.auc.se == pytest.approx(once.auc.se, rel=0.1)
    assert often.calibration.slope.se == pytest.approx(once.calibration.slope.se, rel=0.1)
    assert sum(cells(often.cutoffs[1])) == 150


def test_default_repeats_steady_a_small_study_and_fall_with_its_size():
    data = table(a=0.8, b=0.4, c=0, d=0)
    assert np.std([run(data, {"logistic": "all"}, seed=seed).models[0].lead.auc.value for seed in range(12)]) < 0.008
    assert [run(table(rows), {"predictor": "a"}).study.validation.repeats for rows in (120, 600, 2000)] == [10, 4, 1]


def test_percentiles_of_large_data_rise_strictly_and_stay_near_the_ranks():
    scores = np.random.default_rng(0).lognormal(size=100_000)
    reference = ReferenceSample.of(scores, Cases(scores > 1))
    found = reference.percentiles(scores[:5000], scores[reference.rows])
    assert np.array_equal(stats.rankdata(found), stats.rankdata(scores[:5000]))
    assert found == pytest.approx(stats.rankdata(scores)[:5000] / len(scores), abs=0.03)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("weighted", [False, True])
def test_the_best_column_of_a_training_set(weighted, seed):
    rng = np.random.default_rng(seed)
    y, weight = rng.random(60) < 0.3, rng.integers(1, 4, 60) * 1.0 if weighted else np.ones(60)
    columns = np.where(rng.random((40, 60)) < 0.15, np.nan, rng.normal(size=(40, 60)).round(1))
    kept = np.maximum(weight - 2 * (np.arange(60) % 4 == 0), 0)
    areas = np.array(
        [roc_auc_score(y[at], each[at], sample_weight=kept[at]) for each in columns for at in [~np.isnan(each)]]
    )
    found = ColumnAreas(list(columns), Cases(y, weight if weighted else None))
    for either_way, best in ((False, areas.argmax()), (True, np.abs(areas - 0.5).argmax())):
        assert found.best(kept, either_way) == (best, pytest.approx(areas[best]))


def test_a_screen_picks_its_best_column_again_in_each_training_set():
    names = [f"g{number}" for number in range(30)]
    data = table(80, seed=3, **dict.fromkeys(names, 0))
    y, entries = data.y.to_numpy(), []
    for split in splits.folds(Cases(y == 1), 5, 1, 2).splits:
        rest = data.drop(split.test)
        gaps = {name: round(oracles.auc(rest[name], rest.y) - 0.5, 12) for name in names}
        best = max(gaps, key=lambda name: abs(gaps[name]))
        entries.append(data.assign(percentile=stats.rankdata(np.sign(gaps[best]) * data[best])).iloc[split.test])
    pooled, results = pd.concat(entries), run(data, {"each": "all"}, validation={"folds": 5, "repeats": 2})
    [screen] = results.screens
    assert screen.auc.value == pytest.approx(roc_auc_score(pooled.y, pooled.percentile))
    assert screen.auc.se > 1.3 * results.model(screen.best).apparent.auc.se
    assert sum(screen.picked.values()) == pytest.approx(1)


def test_without_validation_a_screen_has_no_auc_of_its_own():
    [screen] = run(table(), {"each": "all"}, validation="none").screens
    assert (screen.best, screen.auc.value) == ("a", None)


def test_a_level_that_is_left_out_of_a_test_is_named():
    data = table(200).assign(site=["x"] * 90 + ["z"] * 100 + ["tiny"] * 10)
    [test] = run(data, FIT, subgroups="site").models[0].validated.subgroup_tests
    assert (test.left_out, test.test.df) == (["tiny"], 1)


def test_with_a_test_set_its_own_test_decides():
    terms = ["glucose", "pedigree", "pregnant"]
    [pair] = run(
        pd.read_csv(ROOT / "data/pima.csv"), {"logistic": terms}, {"logistic": [*terms, "mass"]}, outcome="diabetes",
        positive_class="pos", validation={"split_column": "split", "test": "test"},
    ).comparisons  # fmt: skip
    assert pair.likelihood_ratio.p < 0.05 < pair.p
    assert (pair.better, pair.decided_by) == (None, "auc")


def test_under_folds_a_larger_fit_with_a_lower_auc_is_not_better():
    noise, contradicted = dict.fromkeys("cdefghijklmn", 0), 0
    for seed in range(40):
        data = table(90, seed, a=1, **noise)
        [pair] = run(
            data, {"predictor": "a"}, {"name": "fit", "logistic": "all"}, validation={"folds": 5, "repeats": 1}
        ).comparisons
        supported = pair.likelihood_ratio.p < 0.05
        contradicted += supported and pair.difference.value > 0
        assert (pair.better == "fit") == (supported and pair.difference.value <= 0)
    assert contradicted


def test_the_first_listed_cutoff_is_the_main_one_and_a_default_was_stated_by_no_one():
    listed, default = run(table(), {"predictor": "a", "cutoffs": [0.5, "youden"]}, FIT).models
    assert (listed.main_cutoff, default.main_cutoff) == (0, 1)
    assert [model.apparent.cutoffs[0].stated for model in (listed, default)] == [True, False]
    assert "stated in advance" not in [point.named for point in default.grid]


def test_models_with_different_rows_are_ranked_on_the_cases_they_share():
    data = table(400, a=1.2, b=0.9)
    easy = (data.a - 0.6) * (2 * data.y - 1) > -0.1
    results = run(data.assign(b=(data.b + data.a).where(easy)), {"predictor": "b"}, {"predictor": "a"})
    [pair] = results.comparisons
    assert results.model("b").lead.auc.value > results.model("a").lead.auc.value
    assert (results.ranking, pair.n) == (["a", "b"], easy.sum())
    assert pair.aucs[1] == pytest.approx(oracles.auc(data.a[easy], data.y[easy]))
    assert f"{easy.sum()} cases" in results.ranked_on
    assert pair.mcnemar["sensitivity"].n == data.y[easy].sum()


def test_a_reference_applies_to_few_models_too():
    results = run(table(a=1, b=1, c=1), *({"predictor": name} for name in "abc"), reference="b")
    assert [(pair.a, pair.b) for pair in results.comparisons] == [("a", "b"), ("b", "c")]


@pytest.mark.parametrize("penalty", [{}, {"penalty": "firth"}])
def test_a_fits_cutoff_interval_is_as_wide_as_its_spread_over_studies(penalty):
    """A yes-or-no marker is always cut in the same place, so only refitting can move the threshold."""

    def cutoff(seed, resamples):
        data = table(200, seed, a=1.5).assign(a=lambda frame: 1 * (frame.a > 0.75))
        model = {"logistic": ["a"], "cutoffs": ["youden"], **penalty}
        return run(data, model, validation="none", resamples=resamples).models[0].apparent.cutoffs[0]

    spread = np.std([cutoff(seed, 0).threshold for seed in range(60)])
    width = np.mean([(found := cutoff(seed, 500)).threshold_high - found.threshold_low for seed in range(8)])
    assert width == pytest.approx(3.92 * spread, rel=0.35)


def test_a_category_and_a_spline_each_get_one_test():
    data = table(300).assign(site=np.resize(["x", "y", "z"], 300))
    fit = (
        run(data, {"logistic": [{"spline": "a"}, {"category": "site", "reference": "y"}, "b"]}, validation="none")
        .models[0]
        .fit
    )
    assert [(term.name, term.df) for term in fit.terms] == [("spline(a)", 3), ("site", 2)]
    by_name = {each.name: each for each in fit.coefficients}
    assert {"site=x", "site=z"} < by_name.keys()
    assert by_name["spline(a)1"].odds_ratio.value is None
    assert by_name["b"].odds_ratio_per_sd.value == pytest.approx(np.exp(by_name["b"].value * data.b.std()))


def test_folds_and_a_test_set_stand_side_by_side():
    data = table(300).assign(part=np.arange(300) // 200)
    test_set = {"split_column": "part", "test": 1}
    both = run(data, FIT, validation={**test_set, "folds": 10}).models[0]
    assert both.validated == run(data, FIT, validation=test_set).models[0].validated
    assert both.cross_validated == run(data[data.part == 0], FIT).models[0].validated


def test_separation_names_its_term_and_level():
    data = table().assign(site=lambda frame: np.where((frame.y == 1) & (frame.index < 30), "ward", "clinic"))
    results = run(data, {"logistic": ["a", "site"]}, validation="none")
    assert "separation" in codes(results)
    assert any('"site" is "ward" is positive' in notice.text for notice in results.notices)
