"""What must not change a figure. Each runs over every rule, and compares every metric."""

import operator

import numpy as np
import pytest

import oracles
from studies import EVERY_RULE, assert_alike, cells, run, table, written

CUTOFFS = [written(rule) for rule in EVERY_RULE]
MARKER, FIT = {"name": "marker", "predictor": "a"}, {"name": "fit", "logistic": ["a", "b"]}
UNITS = ("threshold", "call", "ties")


@pytest.fixture(params=range(4))
def data(request):
    return table(60, seed=request.param, digits=request.param % 2)


def apparent(data, *models, **settings):
    results = run(data, *models, **{"cutoffs": CUTOFFS, "validation": "none", **settings})
    return [(model.apparent, model.fit) for model in results.models]


def test_row_order(data):
    shuffled = data.sample(frac=1, random_state=1)
    assert_alike(apparent(data, MARKER, FIT, resamples=50), apparent(shuffled, MARKER, FIT, resamples=50))


def test_label_names(data):
    renamed = data.assign(y=data.y.map({1: "absent", 0: "present"}))
    assert_alike(apparent(data, MARKER, FIT), apparent(renamed, MARKER, FIT, positive_class="absent"))


def test_an_increasing_transform(data):
    assert_alike(apparent(data, MARKER), apparent(data.assign(a=np.exp(3 * data.a)), MARKER), but=UNITS)


def test_a_negated_score_with_the_direction_reversed(data):
    negated = apparent(data.assign(a=-data.a), {**MARKER, "direction": "lower"})
    assert_alike(apparent(data, MARKER), negated, but=UNITS)


def test_a_predictors_scale_and_offset_in_a_fit(data):
    moved = data.assign(a=data.a * 2.0**-70, b=data.b * 1024 + 2.0**30)
    assert_alike(apparent(data, FIT)[0][0], apparent(moved, FIT)[0][0])


def test_grouping_equal_rows(data):
    data = data.assign(site=data.index % 2)
    grouped = data.value_counts().reset_index()
    models = [MARKER, FIT, {"logistic": [{"spline": "a"}], "penalty": "firth"}]
    settings = {"subgroups": ["site"], "partial_auc": {"specificity": [0.6, 1]}, "prevalence": 0.1}
    counted = apparent(grouped, *models, count="count", **settings)
    assert_alike(apparent(data, *models, **settings), counted, but=["iterations"])


@pytest.mark.parametrize("inclusive", [False, True])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_printed_rule_gives_the_printed_matrix(data, direction, inclusive):
    values = data.a * 1e-7 + data.b * 1e-12 + 1234.5
    [(figures, _)] = apparent(data.assign(a=values), {**MARKER, "direction": direction, "inclusive": inclusive})
    signs = {">": operator.gt, "≥": operator.ge, "<": operator.lt, "≤": operator.le}
    for cutoff in figures.cutoffs:
        if cutoff.threshold is None:
            called = np.full(len(data), {"everyone": True, "no one": False}[cutoff.call])
        else:
            _, sign, number = cutoff.call.split()
            called = signs[sign](values, float(number))
        assert oracles.matrix(called, data.y) == cells(cutoff)


@pytest.mark.parametrize("validation", [{"folds": 5}, {"holdout": 0.3}])
def test_adding_or_reordering_models(data, validation):
    data = data.assign(gaps=data.b.where(data.index % 4 > 0))
    alone = run(data, MARKER, FIT, resamples=50, validation=validation)
    among = run(data, {"logistic": ["gaps"]}, FIT, {"each": ["b"]}, MARKER, resamples=50, validation=validation)
    assert alone.models == [among.model("marker"), among.model("fit")]
    assert alone.comparisons[0].p == pytest.approx(among.comparison("marker", "fit").p)
