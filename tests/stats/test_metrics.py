import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import Table2x2, mcnemar
from statsmodels.stats.inter_rater import cohens_kappa

from roc_report.stats.cases import Cases
from roc_report.stats.confusion import Confusion, Tally, tally
from roc_report.stats.measures import at_prevalence, measure
from roc_report.stats.metrics import METRICS


def measured(*counts):
    return measure(Tally(Confusion(*np.array(counts, dtype=float), risk=0.2)), 0.9)


def limits(estimate):
    return estimate.low, estimate.high


@given(st.tuples(*[st.integers(0, 3) | st.integers(0, 10**11)] * 4))
def test_every_metric_is_a_number_within_its_interval_or_says_why_not(counts):
    assume(sum(counts))
    for name, found in measured(*counts).items():
        if found.value is None:
            assert found.reason, name
        else:
            assert math.isfinite(found.value), name
            assert found.low is None or found.low - 1e-9 <= found.value <= found.high + 1e-9, name


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.maximizable])
@given(st.tuples(*[st.integers(1, 40)] * 4))
def test_a_metric_to_maximize_never_falls_when_an_error_is_mended(name, counts):
    (tp, fp, fn, tn), value = np.array(counts, dtype=float) + 1, METRICS[name].value
    before = value(Confusion(tp, fp, fn, tn)) - 1e-12
    assert value(Confusion(tp + 1, fp, fn - 1, tn)) >= before
    assert value(Confusion(tp, fp - 1, fn, tn + 1)) >= before


def test_metrics_equal_other_libraries():
    counts = tp, fp, fn, tn = 31, 9, 22, 70
    found, truth, called = measured(*counts), np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts)
    for name, score in {
        "f1": metrics.f1_score,
        "mcc": metrics.matthews_corrcoef,
        "kappa": metrics.cohen_kappa_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
    }.items():
        assert found[name].value == pytest.approx(score(truth, called))
    square = [[tp, fn], [fp, tn]]
    assert limits(found["ppv"]) == pytest.approx(stats.binomtest(tp, tp + fp).proportion_ci(0.9))
    assert limits(found["odds_ratio"]) == pytest.approx(Table2x2(square).oddsratio_confint(0.1))
    assert limits(found["lr_positive"]) == pytest.approx(Table2x2(square).riskratio_confint(0.1))
    assert found["kappa"].high - found["kappa"].value == pytest.approx(1.644854 * cohens_kappa(square).std_kappa)
    assert found["mcnemar_p"].value == pytest.approx(mcnemar(square, exact=False).pvalue)
    assert found["net_benefit"].value == pytest.approx((tp - fp / 4) / sum(counts))


def test_predictive_values_at_the_samples_own_prevalence_are_its_own():
    found = measured(30, 10, 20, 140)
    for name, moved in at_prevalence(found, 0.25).items():
        assert moved.value == pytest.approx(found[name].value)
        assert moved.low < moved.value < moved.high


def test_a_perfect_weighted_matrix_has_no_interval_for_its_correlation():
    rng, positive = np.random.default_rng(0), np.arange(6) < 3
    for _ in range(300):
        sampling = rng.lognormal(size=6)
        counted = tally(positive, Cases(positive, sampling * rng.integers(1, 4, 6), None, sampling))
        assert measure(counted, 0.95, ["mcc"])["mcc"].low is None
