"""Figures by period and drift, against pandas."""

import numpy as np
import pandas as pd
import pytest

import oracles
from roc_report import InputError
from studies import run, table

MARKER, TIME = {"predictor": "a"}, {"column": "day", "by": "month"}


def months():
    """The last month's scores have risen, and half its outcomes are not in."""
    data = table(720).assign(day=pd.Timestamp("2024-11-01") + pd.to_timedelta(np.arange(720) // 6, "D"))
    last = data.day >= "2025-02-01"
    return data.assign(a=data.a + last, y=data.y.mask(last & (data.index % 2 == 0)))


def stability_index(reference, values):
    edges = [-np.inf, *np.quantile(reference, np.arange(1, 10) / 10), np.inf]
    expected, actual = (
        pd.cut(each, edges).value_counts(normalize=True, sort=False).clip(1e-4) for each in (reference, values)
    )
    return ((actual - expected) * np.log(actual / expected)).sum()


@pytest.mark.parametrize("validation", [{"test_from": "2025-01-01"}, {"folds": 5}], ids=str)
def test_every_period_has_its_figures_and_rows_without_an_outcome_count_for_drift(validation):
    data = months()
    results = run(data, MARKER, time=TIME, validation=validation)
    reference = data.a[data.day < ("2025-01-01" if "test_from" in validation else "2024-12-01")]
    groups = data.groupby(data.day.dt.strftime("%Y-%m"))
    for period, whole, (name, rows) in zip(
        results.models[0].validated.periods, results.timeline.periods, groups, strict=True
    ):
        known = rows.dropna()
        assert (period.name, period.scored, period.n) == (name, len(rows), len(known))
        assert period.auc.value == pytest.approx(oracles.auc(known.a, known.y == 1))
        assert period.psi == whole.psi["a"] == pytest.approx(stability_index(reference, rows.a))
        assert (whole.rate.value, whole.incomplete) == (pytest.approx(known.y.mean()), name == "2025-02")


def test_training_periods_are_labelled_apparent_and_one_with_no_outcomes_still_drifts():
    data = months().assign(y=lambda frame: frame.y.mask(frame.day >= "2025-02-01"))
    model = run(data, {"logistic": "all"}, time=TIME, validation={"test_from": "2025-01-01"}).models[0]
    assert model.columns == ["a", "b"]
    assert [period.basis for period in model.validated.periods[:3]] == ["apparent", "apparent", "test-set"]
    last = model.validated.periods[-1]
    assert (last.n, last.auc.value, last.psi > 0.25) == (0, None, True)


@pytest.mark.parametrize(
    ("by", "first", "count"),
    [("day", "2024-11-01", 120), ("week", "2024-W44", 18), ("quarter", "2024-Q4", 2), ("year", "2024", 2)],
)
def test_periods_are_named_by_the_calendar(by, first, count):
    periods = run(months(), MARKER, time={**TIME, "by": by}, validation="none").timeline.periods
    assert (periods[0].name, len(periods)) == (first, count)


def test_counted_rows_drift_as_their_cases_do():
    data = months().assign(k=np.arange(720) % 3 + 1)
    grouped = run(data, MARKER, time=TIME, count="k", validation="none")
    single = run(data.loc[data.index.repeat(data.k)], MARKER, time=TIME, validation="none")
    assert grouped.timeline == single.timeline


def test_a_date_for_the_test_set_needs_dates_and_cases_on_both_sides():
    with pytest.raises(InputError, match="test_from needs dates"):
        run(months(), MARKER, validation={"test_from": "2025-01-01"})
    with pytest.raises(InputError, match="the test set has 0 positive"):
        run(months(), MARKER, time=TIME, validation={"test_from": "2026-01-01"})
