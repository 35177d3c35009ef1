"""Sampling weights, follow-up, a stated prevalence and score bands, through a whole study."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import roc_report
from roc_report import InputError
from studies import ROOT, assert_alike, cells, codes, run, table

MARKER, FIT = {"predictor": "a"}, {"name": "fit", "logistic": ["a", {"spline": "b"}]}
CELLS = ("tp", "fp", "fn", "tn", "positive_between", "negative_between")


def surveyed(rows=240):
    return table(rows).assign(
        w=np.random.default_rng(1).lognormal(size=rows), site=np.arange(rows) % 2, unit=np.arange(rows) // 3
    )


@pytest.mark.parametrize("scale", [1e-9, 7, 1e18])
@pytest.mark.parametrize("settings", [{}, {"validation": {"holdout": 0.3, "folds": 4}, "cluster": "unit"}], ids=str)
def test_the_scale_of_the_weights_changes_only_the_cells(scale, settings):
    data = surveyed()
    settings = {**settings, "weight": "w", "subgroups": "site", "bands": 4, "prevalence": 0.1, "resamples": 30}
    plain, scaled = (run(data.assign(w=data.w * factor), MARKER, FIT, **settings) for factor in (1, scale))
    assert_alike((plain.models, plain.comparisons), (scaled.models, scaled.comparisons), but=CELLS)
    assert scaled.models[0].lead.cutoffs[0].tp == pytest.approx(scale * plain.models[0].lead.cutoffs[0].tp)


def test_weights_give_the_estimates_of_counts_without_their_certainty():
    data = table().assign(w=50 * (1 + np.arange(120) % 3))
    weighted, counted = (run(data, MARKER, validation="none", **{key: "w"}).models[0] for key in ("weight", "count"))
    assert (weighted.apparent.n, counted.apparent.n) == (120, data.w.sum())
    assert weighted.apparent.auc.value == pytest.approx(roc_auc_score(data.y, data.a, sample_weight=data.w))
    assert cells(weighted.apparent.cutoffs[0]) == pytest.approx(cells(counted.apparent.cutoffs[0]))
    assert [cells(point) for point in weighted.grid if point.named] == [
        pytest.approx(cells(counted.apparent.cutoffs[0]))
    ]
    assert weighted.apparent.auc.se > 9 * counted.apparent.auc.se


def test_counted_rows_with_weights_are_their_cases_with_those_weights():
    data = surveyed(80).assign(k=np.arange(80) % 3 + 1)
    settings = {"weight": "w", "validation": "none", "cluster": "none"}
    grouped, single = (
        run(data, MARKER, FIT, count="k", **settings),
        run(data.loc[data.index.repeat(data.k)], MARKER, FIT, **settings),
    )
    assert_alike([model.apparent for model in grouped.models], [model.apparent for model in single.models])


def test_rows_without_weight_are_counted_out_and_a_negative_one_is_refused():
    data = surveyed()
    data.loc[:4, "w"], data.loc[5:7, "w"] = 0, np.nan
    rows = run(data, MARKER, weight="w").rows
    assert (rows.used, [each.reason for each in rows.left_out]) == (232, ["w is missing", "w is 0"])
    with pytest.raises(InputError, match="no sampling weight"):
        run(data.assign(w=data.w - 0.5), MARKER, weight="w")


def followed(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=rows)
    event, lost = np.ceil(rng.exponential(8 * np.exp(-a))), np.ceil(rng.exponential(12, rows))
    status = np.where(event <= lost, "relapse", rng.choice(["well", "moved"], rows))
    return pd.DataFrame({"y": status, "t": np.minimum(event, lost), "a": a, "b": rng.normal(size=rows)})


def inverse_weights(data, horizon):
    event = data.y == "relapse"

    def uncensored(until):
        times = np.unique(data.t[~event & (data.t <= until)])
        lost = [((data.t == at) & ~event).sum() for at in times]
        return np.prod([1 - count / (count + (data.t > at).sum()) for at, count in zip(times, lost, strict=True)])

    early = [1 / uncensored(at - 0.5) if has_event else 0 for at, has_event in zip(data.t, event, strict=True)]
    return np.where(data.t > horizon, 1 / uncensored(horizon), early)


def test_training_and_test_rows_are_each_weighted_for_their_own_censoring():
    data = followed().assign(part=np.arange(400) // 250)
    results = run(
        data, MARKER, {"logistic": "all"}, positive_class="relapse", follow_up={"time": "t", "horizon": 6},
        validation={"split_column": "part", "test": 1},
    )  # fmt: skip
    for figures, (_, part) in zip(
        (results.models[0].apparent, results.models[0].validated), data.groupby("part"), strict=True
    ):
        weights = inverse_weights(part, 6)
        assert figures.auc.value == pytest.approx(roc_auc_score(part.t <= 6, part.a, sample_weight=weights))
        assert (figures.n, sum(cells(figures.cutoffs[0]))) == (np.count_nonzero(weights), pytest.approx(len(part)))
    assert results.study.follow_up.censored == ((data.y != "relapse") & (data.t <= 6)).sum() == 400 - results.rows.used
    assert results.models[1].columns == ["a", "b"]
    assert "few_followed" not in codes(results)


def test_a_late_horizon_gets_a_caution_and_one_past_the_data_a_refusal():
    settings = {"positive_class": "relapse", "validation": "none"}
    assert "few_followed" in codes(run(followed(), MARKER, follow_up={"time": "t", "horizon": 22}, **settings))
    with pytest.raises(InputError, match="none of the cases is followed beyond 1826"):
        run(followed(), MARKER, follow_up={"time": "t", "horizon": 1826}, **settings)
    with pytest.raises(InputError, match="cannot be a predictor"):
        run(followed(), {"predictor": "t"}, follow_up={"time": "t", "horizon": 6}, **settings)


def test_a_stated_prevalence_reaches_cost_rules_and_precision():
    data = pd.read_csv(ROOT / "data/pima.csv")
    config = {"outcome": "diabetes", "positive_class": "pos", "prevalence": 0.04, "resamples": 0}
    model = {"predictor": "glucose", "cutoffs": [{"cost": {"false_negative": 10, "false_positive": 1}}]}
    figures = roc_report.analyze({**config, "models": [model]}, data).results.models[0].apparent
    ill = data.diabetes == "pos"
    weights = np.where(ill, 0.04 / ill.sum(), 0.96 / (~ill).sum())
    assert figures.cutoffs[0].threshold == 154.5
    assert figures.at_prevalence.average_precision.value == pytest.approx(
        average_precision_score(ill, data.glucose, sample_weight=weights)
    )
    assert figures.average_precision.value == pytest.approx(average_precision_score(ill, data.glucose))


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("bands", [[-0.5, 0.3, 1], 4], ids=str)
def test_a_band_holds_its_upper_edge_and_gain_runs_from_the_riskiest(direction, bands):
    data = table(200, digits=1, a=1 if direction == "higher" else -1)
    found = run(data, {**MARKER, "direction": direction, "bands": bands}).models[0].validated.bands
    edges = np.quantile(data.a, [0.25, 0.5, 0.75]) if bands == 4 else bands
    expected = data.groupby(pd.cut(data.a, [-np.inf, *edges, np.inf]), observed=False).y.agg(["size", "sum"])
    assert [each.high for each in found[:-1]] == pytest.approx(edges)
    assert [[each.n, each.positive] for each in found] == expected.to_numpy().tolist()
    assert found[-1 if direction == "lower" else 0].gain.value == 1


def test_each_subgroup_is_told_what_the_rule_would_pick_there():
    data = table(300).assign(site=np.arange(300) % 2)
    groups = run(data, MARKER, subgroups="site").models[0].validated.subgroups
    alone = [run(part, MARKER).models[0].apparent.cutoffs[0].threshold for _, part in data.groupby("site")]
    assert [group.cutoffs[0].hindsight_threshold for group in groups] == alone
