"""Cases whose answers can be worked out on paper."""

import math

import numpy as np
import pytest

from roc_report import InputError
from studies import cells, codes, run, table

X = {"predictor": "x", "cutoffs": ["youden"]}


def classes(positives, negatives):
    return {"y": [1] * len(positives) + [0] * len(negatives), "x": [*positives, *negatives]}


def test_the_direction_is_not_guessed():
    results = run(classes([1, 3], [2, 4]), X)
    assert results.models[0].apparent.auc.value == 0.25
    assert "reversed" in codes(results)


def test_ties_count_half_and_inclusive_moves_them():
    at_two = {"predictor": "x", "cutoffs": [2]}
    results = run(classes([2, 3], [1, 2]), at_two, {**at_two, "name": "from", "inclusive": True})
    assert [cells(model.apparent.cutoffs[0]) for model in results.models] == [(1, 0, 1, 2), (2, 1, 0, 1)]
    assert (results.models[0].apparent.auc.value, results.comparisons[0].p) == (0.875, 1)
    assert "same_ranking" in codes(results)


def test_equal_optima_are_listed_and_the_most_sensitive_is_used():
    results = run(classes([2, 4, 6], [1, 3, 5]), X)
    [cutoff] = results.models[0].apparent.cutoffs
    assert (cutoff.threshold, cutoff.ties) == (1.5, [3.5, 5.5])
    assert "tied_cutoffs" in codes(results)


@pytest.mark.parametrize("inclusive", [False, True])
def test_neighboring_floats_stay_apart(inclusive):
    low = math.nextafter(1, 2)
    results = run(classes([math.nextafter(low, 2)] * 2, [low] * 2), {**X, "inclusive": inclusive})
    assert cells(results.models[0].apparent.cutoffs[0]) == (2, 0, 0, 2)


def test_a_model_keeps_its_rows_and_a_comparison_takes_the_shared_ones():
    results = run({**classes([4, 5, 0], [1, 2, 3]), "b": [4, 5, None, 1, 2, 3]}, X, {"predictor": "b"})
    assert [(model.apparent.n, model.apparent.auc.value) for model in results.models] == [(6, 2 / 3), (5, 1)]
    assert (results.comparisons[0].n, results.comparisons[0].difference.value) == (5, 0)
    assert [(each.model, each.positive, each.negative) for each in results.rows.left_out] == [("b", 1, 0)]


def test_a_perfect_marker_against_a_constant_proves_nothing():
    results = run({**classes([3, 4], [1, 2]), "flat": 7}, X, {"predictor": "flat"})
    [pair] = results.comparisons
    assert 0 < results.models[0].apparent.auc.low < 0.8
    assert (pair.difference.value, pair.p, pair.better, results.models[0].validated) == (0.5, None, None, None)
    assert {"perfect", "not_testable", "not_validated", "few_events"} <= codes(results)


def test_what_is_undefined_is_none_with_a_reason():
    [cutoff] = run(classes([3, 5], [1, 4]), {"predictor": "x", "cutoffs": [100]}).models[0].apparent.cutoffs
    assert (cutoff.metrics["ppv"].value, cutoff.metrics["ppv"].reason) == (None, "nobody is called positive")


def test_rows_left_out_are_counted_by_reason_and_class():
    data = {"y": [*"aabbccd", None, "a", "c"], "x": range(10), "age": [30] * 8 + [12, 12]}
    rows = run(data, X, positive_class=["a", "b"], negative_class="c", dataset={"keep": {"age": {"min": 18}}}).rows
    assert (rows.read, rows.used, rows.positive, rows.negative) == (10, 6, 4, 2)
    assert [(each.reason, each.positive, each.negative, each.other) for each in rows.left_out] == [
        ("age is outside keep", 1, 1, 0),
        ("y is missing", 0, 0, 1),
        ("y is in neither class", 0, 0, 1),
    ]


def test_levels_order_a_text_column():
    model = {"predictor": "x", "levels": ["low", "mid", "high"], "cutoffs": ["youden", "mid"]}
    figures = run(classes(["high", "Mid", "mid"], ["low", "low", "mid"]), model).models[0].apparent
    assert figures.auc.value == pytest.approx(8 / 9)
    assert [(each.call, cells(each)) for each in figures.cutoffs] == [
        ("x ≥ mid", (3, 1, 0, 2)),
        ("x ≥ high", (1, 0, 2, 3)),
    ]


@pytest.mark.parametrize(("yes", "no", "settings"), [(1, 0, {}), ("flag", "pass", {"positive": "flag"})])
def test_predicted_classes_give_one_matrix_and_no_auc(yes, no, settings):
    figures = run(classes([yes, yes, no], [yes, no]), {"predicted_class": "x", **settings}).models[0].apparent
    assert ([cells(each) for each in figures.cutoffs], figures.auc.value) == ([(2, 1, 1, 1)], None)


def test_certain_probabilities_count_in_the_brier_score():
    figures = run(classes([0, 0.5, 1], [0.5]), {"probability": "x"}).models[0].apparent
    assert (figures.n, figures.calibration.brier.value) == (4, 0.375)


def test_the_gray_zone_lies_between_ruling_out_and_ruling_in():
    results = run(classes([3, 6, 7, 8], [1, 2, 4, 5]), X, gray_zone={"sensitivity": 1, "specificity": 1})
    zone = results.models[0].apparent.gray_zone
    assert (zone.rule_out.threshold, zone.rule_in.threshold) == (2.5, 5.5)
    assert (zone.positive_between, zone.negative_between, zone.share_between.value) == (1, 2, 3 / 8)


@pytest.mark.parametrize("scale", [10**4, 10**9])
def test_huge_counts_overflow_nothing(scale):
    data = {**classes([4, 3, 2, 1], [4, 3, 2, 1]), "k": np.array([30, 50, 15, 5, 2, 18, 30, 50]) * scale}
    marker, fit = run(data, {"predictor": "x"}, {"name": "fit", "logistic": ["x"]}, count="k", resamples=100).models
    [cutoff] = marker.apparent.cutoffs
    assert (cutoff.threshold_low, cutoff.threshold, cutoff.threshold_high, cutoff.tp) == (2.5, 2.5, 2.5, 80 * scale)
    assert cells(marker.validated.cutoffs[0]) == cells(cutoff)
    assert fit.validated.auc.value == pytest.approx(marker.apparent.auc.value, abs=1e-4)


def test_under_ten_in_a_class_no_difference_is_claimed():
    [pair] = run(table(20, a=3, b=-1), {"predictor": "a"}, {"predictor": "b"}).comparisons
    assert pair.p < 0.001
    assert (pair.better, pair.approximate) == (None, True)


@pytest.mark.parametrize(("few", "many", "approximate"), [(4, 4, True), (4, 900, True), (5, 5, False), (10, 90, False)])
def test_an_interval_on_few_cases_is_called_approximate(few, many, approximate):
    assert run(classes(range(few), range(many)), X).models[0].lead.auc_approximate == approximate


def test_only_a_clear_reversal_is_a_caution():
    results = run(table(a=-2, b=-0.2), {"predictor": "a"}, {"predictor": "b"})
    assert [(each.model, each.serious) for each in results.notices if each.code == "reversed"] == [
        ("a", True),
        ("b", False),
    ]


def test_a_tiny_class_is_not_summarized():
    [summary] = run(classes([3.25, 7.5], range(6)), X).predictors
    assert (summary.positive.n, summary.positive.mean, summary.positive.median) == (2, None, None)
    assert summary.negative.median == 2.5


@pytest.mark.parametrize(("levels", "cutoff", "call"), [([0, 10, 20], "10.0", "x ≥ 20"), ("abc", 1.5, "x ≥ b")])
def test_a_number_among_levels_is_a_level_or_a_position(levels, cutoff, call):
    data, model = classes(levels, levels), {"predictor": "x", "levels": list(levels)}
    assert run(data, {**model, "cutoffs": [cutoff]}).models[0].apparent.cutoffs[0].call == call
    with pytest.raises(InputError, match="is no level or rule"):
        run(data, {**model, "cutoffs": [5]})


def test_subjects_numbered_with_a_point_stay_apart():
    data = {**classes([3, 4, 5], [1, 2, 3]), "subject": ["1.1", "1.10", "1.1", "p2", "P2", "1.20"]}
    assert run(data, X, cluster="subject").rows.clusters == 4


def test_cases_in_no_subgroup_are_counted():
    results = run({**classes([3, 4], [1, 2]), "site": ["a", None, "a", "a"]}, X, subgroups="site")
    assert any("site is missing for 1 of 4" in notice.text for notice in results.notices)


def test_past_twelve_models_each_meets_the_reference():
    shifts = {f"m{number}": 1 for number in range(13)}
    results = run(table(**shifts), *({"predictor": name} for name in shifts), reference="m4")
    assert len(results.comparisons) == 12
    assert all("m4" in (pair.a, pair.b) for pair in results.comparisons)
