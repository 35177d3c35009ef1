"""Figures by period, and drift: how far the mix of scores, or of a predictor, has moved from the reference rows'."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from roc_report import limits
from roc_report.config.schema import Time
from roc_report.errors import quoted, refuse
from roc_report.models.sample import Sample
from roc_report.results.study import StudyPeriod, Timeline
from roc_report.stages.division import Division
from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.bands import TENTHS, band_numbers, psi, quantile_edges
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import tally
from roc_report.stats.estimate import Estimate, Undefined
from roc_report.stats.measures import measure
from roc_report.stats.table import ScoreTable, tabulate
from roc_report.validation.predictions import Grouping

NO_OUTCOMES = Undefined(reason="its outcomes are not known yet")
PERIOD_NAMES: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year:04}-Q{(day.month + 2) // 3}",
    "year": lambda day: f"{day.year:04}",
}


@dataclass(frozen=True)
class Periods:
    grouping: Grouping
    by: str
    scored: Sample
    """Every case, also those whose outcome is not known."""
    reference: Flags
    reference_name: str

    @classmethod
    def of(cls, time: Time, division: Division) -> "Periods":
        scored = division.scored
        names, codes = _calendar(time, scored)
        grouping = division.grouping(time.column, names, codes)
        if division.test is None:
            return cls(grouping, time.by, scored, scored.of(codes) == 0, grouping.names[0])
        return cls(grouping, time.by, scored, np.arange(len(scored)) < division.scored_training, "the training rows")

    @cached_property
    def codes(self) -> Ints:
        return self.scored.of(self.grouping.codes)

    @cached_property
    def _places(self) -> Ints:
        """Counted from 1, so that a row with no date has a place too."""
        return self.codes.astype(np.intp) + 1

    @cached_property
    def _reference_rows(self) -> Ints:
        return np.flatnonzero(self.reference)

    def sizes(self, rows: Flags | None = None) -> list[int]:
        """Of each period, among the scored cases."""
        frequency = self.scored.cases.frequency
        weights = frequency if rows is None or rows.all() else rows if frequency is None else frequency * rows
        return [round(size) for size in np.bincount(self._places, weights, len(self.grouping.names) + 1)[1:].tolist()]

    def reference_table(self, values: Floats) -> ScoreTable | None:
        rows = self._reference_rows[np.isfinite(values[self._reference_rows])]
        return tabulate(values[rows], self.scored.cases[rows])[0] if len(rows) else None

    def drift(self, band: Ints, counted: Flags | None = None) -> list[float | None]:
        """Each period's population stability index, from each scored row's band."""
        cases, count, rows = self.scored.cases, int(band.max()) + 1, self._reference_rows
        weight = cases.weight if counted is None or counted.all() else cases.weighted(counted.astype(np.float64))
        cells = self._places * count
        cells += band
        actual = np.bincount(cells, weight, (len(self.grouping.names) + 1) * count).reshape(-1, count)[1:]
        expected = np.bincount(band[rows], None if weight is None else weight[rows], count)
        return [psi(expected, each) if each.any() and expected.any() else None for each in actual]

    def predictor_drift(self, column: str, is_category: bool) -> list[float | None]:
        """Missing values are a band of their own."""
        if is_category:
            return self.drift(self.scored.codes(column).astype(np.intp) + 1)
        table = self.reference_table(values := self.scored.numbers(column))
        edges = np.zeros(0) if table is None else quantile_edges(table, TENTHS)
        return self.drift(band_numbers(values, np.append(edges, np.inf)))

    def timeline(self, everyone: Sample, drifts: dict[str, list[float | None]], confidence: float) -> Timeline:
        groups, sizes, outside, periods = self.grouping.groups(everyone), self.sizes(), self.sizes(~self.reference), []
        # The weights account for the censored, so they leave no period incomplete.
        unknown = (
            None if self.grouping.sampling is None else self.sizes(np.isnan(self.scored.of(self.grouping.sampling)))
        )
        for code, name in enumerate(self.grouping.names):
            cases = groups[code].sample.cases if code in groups else everyone.cases[:0]
            periods.append(
                StudyPeriod(
                    name,
                    sizes[code],
                    cases.n,
                    cases.positives,
                    _event_rate(cases, confidence),
                    incomplete=unknown[code] > 0 if unknown else sizes[code] > cases.n,
                    reference=not outside[code],
                    psi={column: drift[code] for column, drift in drifts.items()},
                )
            )
        return Timeline(self.grouping.column, self.by, self.reference_name, periods)


def _event_rate(cases: Cases, confidence: float) -> Estimate:
    return (
        measure(tally(cases.positive, cases), confidence, ["prevalence"])["prevalence"] if len(cases) else NO_OUTCOMES
    )


def _calendar(time: Time, scored: Sample) -> tuple[list[str], Ints]:
    """The periods that these rows fall in, and for each row of the dataset its place among them, or -1."""
    data = scored.data
    dates = data.dates(time.column, time.format)
    dated = scored.row[~np.isnat(scored.of(dates))]
    if not len(dated):
        raise refuse(data.place("time"), f"column {quoted(time.column)} has no date in the rows that are used.")
    days = (dates[dated] - (first := dates[dated].min())).astype(np.int64)
    occurring = np.flatnonzero(np.bincount(days))
    names, of_day = np.unique(list(map(PERIOD_NAMES[time.by], (first + occurring).tolist())), return_inverse=True)
    if len(names) > limits.PERIODS:
        finding = f"the dates fall in {len(names):,} {time.by}s, past the limit of {limits.PERIODS:,}."
        raise refuse(data.place("time", "by"), f"{finding} Choose a longer period with `by`.")
    by_day, codes = np.zeros(occurring[-1] + 1, np.int16), np.full(data.size, -1, np.int16)
    by_day[occurring] = of_day
    codes[dated] = by_day[days]
    return names.tolist(), codes
