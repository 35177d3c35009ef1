import numpy as np
import pytest

from studies import assert_alike, codes, run, table

SHIFTS = {f"gene{number}": (number - 8) / 6 for number in range(16)}


def brief(figures):
    cutoffs = [
        (each.call, each.threshold, each.tp, each.fp, each.ties, each.metrics["sensitivity"])
        for each in figures.cutoffs
    ]
    return figures.n, figures.auc, figures.n_thresholds, cutoffs


@pytest.mark.parametrize("inclusive", [False, True])
@pytest.mark.parametrize(
    "settings", [{}, {"validation": {"holdout": 0.3}}, {"cluster": "subject"}, {"count": "k"}], ids=str
)
def test_a_screened_column_has_the_figures_of_a_predictor(settings, inclusive):
    data = table(digits=1, **SHIFTS).assign(subject=np.arange(120) // 2, k=np.arange(120) % 3)
    data.loc[::7, ["gene7", "gene8"]] = np.nan
    shared = {"cutoffs": ["youden", 0.3, {"min_specificity": 1}], "inclusive": inclusive}
    screened = run(data, {"each": "gene*", **shared}, **settings)
    singly = run(data, *({"predictor": name, "direction": "auto", **shared} for name in SHIFTS), **settings)
    for one, other in zip(screened.models, singly.models, strict=True):
        assert_alike((brief(one.apparent), brief(one.counted)), (brief(other.apparent), brief(other.counted)))


def test_the_ten_best_are_detailed_and_the_picking_is_owned_up_to():
    results = run(table(**SHIFTS).assign(note="text", sample_id=range(120)), {"each": "all"}, resamples=20)
    ranked = sorted(results.models, key=lambda model: model.screen.rank)
    areas = [model.apparent.auc.value for model in ranked]
    assert areas == sorted(areas, reverse=True)
    assert [model.detailed for model in ranked] == [True] * 10 + [False] * 6
    assert ranked[0].apparent.cutoffs[0].threshold_low is not None
    assert ranked[0].screen.p < ranked[0].screen.p_adjusted < 0.001 < ranked[-1].screen.p_adjusted
    assert {"selected", "columns_left_out"} <= codes(results)


@pytest.mark.parametrize("clusters", [10, 20])
def test_a_screen_of_noise_in_few_clusters_finds_nothing(clusters):
    rng, subject = np.random.default_rng(0), np.arange(10 * clusters) // 10
    noise = {f"g{number}": rng.normal(size=clusters)[subject] + rng.normal(size=len(subject)) for number in range(400)}
    results = run({"y": subject % 2, "subject": subject, **noise}, {"each": "all"}, cluster="subject")
    assert min(model.screen.p_adjusted for model in results.models) > 0.05
    assert np.mean([model.screen.p < 0.05 for model in results.models]) == pytest.approx(0.05, abs=0.03)
