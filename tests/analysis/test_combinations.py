"""Features that are each right alone, and must stay so together."""

import numpy as np
import pandas as pd
import pytest

from studies import assert_alike, codes, run, table

FOLLOW_UP, QUARTERS = {"time": "t", "horizon": 200}, {"column": "day", "by": "quarter"}
TRUE_RISK = {"probability": "risk", "cutoffs": [0.4]}


def staggered(rows=3000):
    """Entry runs for two years and follow-up ends on one day, so the last two quarters cannot reach the horizon."""
    rng = np.random.default_rng(0)
    hazard, entry = np.exp(rng.normal(size=rows)) / 400, rng.integers(0, 720, rows)
    event, end = rng.exponential(1 / hazard), np.minimum(730 - entry, rng.exponential(3000, rows))
    return pd.DataFrame(
        {
            "y": 1 * (event <= end),
            "t": np.minimum(event, end),
            "risk": 1 - np.exp(-200 * hazard),
            "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(entry, "D"),
            "cohort": np.where(entry > 400, "late", "early"),
            "w": rng.choice([1.0, 2.5], rows),
            "k": rng.integers(1, 4, rows),
        }
    )


@pytest.mark.parametrize("settings", [{}, {"weight": "w", "count": "k"}], ids=str)
def test_a_subgroup_under_censoring_has_the_figures_of_a_study_of_it_alone(settings):
    data, settings = staggered(), {"follow_up": FOLLOW_UP, "validation": "none", **settings}
    for group in run(data, TRUE_RISK, subgroups=["cohort"], **settings).models[0].apparent.subgroups:
        alone = run(data[data.cohort == group.level], TRUE_RISK, **settings).models[0].apparent
        assert_alike([group.auc, group.cutoffs], [alone.auc, alone.cutoffs], but=["p"])
        assert_alike(group.calibration, alone.calibration, but=["ici"])


@pytest.mark.parametrize("validation", [{"folds": 3, "repeats": 2}, {"holdout": 0.5}], ids=str)
def test_a_period_that_nobody_is_followed_through_has_no_event_rate(validation):
    results = run(staggered(), TRUE_RISK, follow_up=FOLLOW_UP, time=QUARTERS, validation=validation)
    periods = results.timeline.periods
    assert [period.incomplete for period in periods] == [False] * 6 + [True] * 2
    assert [period.rate.value for period in periods] == [pytest.approx(0.44, abs=0.06)] * 6 + [None] * 2
    last = results.models[0].validated.periods[-1]
    assert (last.n, last.cutoffs, last.scored > 0, last.psi < 0.1) == (0, [], True, True)
    assert any("2024-Q3, 2024-Q4, no case is followed" in notice.text for notice in results.notices)


def test_filled_values_are_counted_among_the_cases_that_are_used():
    data = table().assign(w=np.arange(120) % 2, a=lambda rows: rows.a.mask(rows.index < 10))
    results = run(data, {"logistic": ["a", "b"], "impute": "median"}, weight="w", validation="none")
    assert results.models[0].imputation.filled == {"a": 5}
    assert any("5 missing values among 60 cases" in notice.text for notice in results.notices)


def test_supplied_probabilities_are_judged_at_the_stated_prevalence():
    data = table(1000, digits=6, a=1)
    data["risk"] = 1 / (1 + np.exp(0.5 - data.a) * 0.98 / 0.02)
    assert "miscalibrated" in codes(run(data, TRUE_RISK))
    assert "miscalibrated" not in codes(run(data, TRUE_RISK, prevalence=0.02))
    assert any("at the stated prevalence" in each.text for each in run(data, TRUE_RISK, prevalence=0.2).notices)


def steady():
    data = table(900, digits=6, a=0.5, b=0, c=0, d=0)
    return data.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(900) // 5, "D"))


def test_what_a_forest_learnt_by_heart_is_no_drift_and_no_periods_figure():
    forest = {"forest": "all", "cutoffs": [0.5]}
    [model] = run(steady(), forest, time=QUARTERS, validation={"test_from": "2024-04-01"}).models
    training, test = model.validated.periods
    assert (training.n, training.auc.value, training.cutoffs) == (455, None, [])
    assert test.psi < 0.1


def test_a_forests_cross_validated_bands_hold_their_shares():
    [model] = run(steady(), {"forest": ["a", "b", "c", "d"]}, bands=5, validation={"folds": 3, "repeats": 1}).models
    assert [band.n for band in model.validated.bands] == pytest.approx([180] * 5, abs=3)
    assert model.validated.cutoffs[1].hindsight_threshold == model.validated.cutoffs[1].threshold
    assert model.grid == []


def test_folds_beside_a_test_set_give_the_training_periods_figures():
    validation = {"test_from": "2024-04-01", "folds": 3}
    [model] = run(steady(), {"logistic": "all"}, time=QUARTERS, validation=validation).models
    assert [period.basis for period in model.validated.periods] == ["cross-validated", "test-set"]
    assert model.validated.periods[0] == model.cross_validated.periods[0]


def test_firths_penalty_does_not_swamp_an_oversampled_class():
    data = table(400).assign(w=lambda rows: np.where(rows.y, 1, 50))
    fits = {"logistic": "all"}, {"name": "firth", "logistic": "all", "penalty": "firth"}
    plain, firth = run(data, *fits, weight="w", validation={"folds": 3}).models
    for basis in ("apparent", "validated"):
        expected, found = (getattr(each, basis).calibration.observed_expected.value for each in (plain, firth))
        assert found == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("method", ["median", "regression"])
def test_a_column_that_is_a_category_and_a_number_is_filled_as_both(method):
    data = table().assign(grade=lambda rows: (1.0 + rows.index % 3).where(rows.index % 7 > 0))
    results = run(data, {"logistic": [{"log": "grade"}, {"category": "grade"}, "a"], "impute": method})
    assert (results.models[0].validated.n, results.models[0].validated.auc.value > 0.7) == (120, True)
    assert any("with the commonest level" in notice.text for notice in results.notices)


def test_a_small_test_set_of_a_skewed_column_has_not_shifted():
    def is_shifted(seed, factor):
        data = table(80).assign(a=np.random.default_rng(seed).lognormal(sigma=2, size=80), part=np.arange(80) >= 65)
        data.loc[data.part, "a"] *= factor
        return "shifted" in codes(run(data, {"predictor": "a"}, validation={"split_column": "part", "test": True}))

    assert sum(is_shifted(seed, 1) for seed in range(40)) == 0
    assert sum(is_shifted(seed, 1000) for seed in range(10)) >= 8


def test_only_equal_weights_leave_a_fit_its_aic():
    def aic(data, **settings):
        return run(data, {"logistic": ["a", "b"]}, validation="none", **settings).models[0].fit.aic

    assert aic(table().assign(w=3), weight="w") == pytest.approx(aic(table()))
    assert aic(table().assign(w=np.arange(120) % 2 + 1), weight="w") is None


def test_a_check_on_a_training_period_names_its_folds():
    check = {"model": "fit", "metric": "auc", "period": "2024-Q1", "at_least": 0.55}
    settings = {"time": QUARTERS, "validation": {"test_from": "2024-04-01", "folds": 3}, "checks": [check]}
    assert "cross-validated AUC" in run(steady(), {"name": "fit", "logistic": "all"}, **settings).checks[0].text


def test_a_columns_weak_levels_share_one_caution():
    data = table(1200, a=2).assign(site=np.resize(["x", "y", "z"], 1200))
    results = run(
        data.assign(a=data.a + data.site.map({"x": 1.5, "y": 0, "z": -1.5})), {"predictor": "a"}, subgroups="site"
    )
    [text] = [notice.text for notice in results.notices if notice.code == "weak_subgroup"]
    x, _, z = (group.cutoffs[0].metrics for group in results.models[0].validated.subgroups)
    assert f"sensitivity of {z['sensitivity'].value:.1%} where site is z" in text
    assert f"specificity of {x['specificity'].value:.1%} where site is x" in text
