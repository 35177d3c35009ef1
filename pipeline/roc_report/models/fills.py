"""`impute`: values for the gaps in a fit's columns, learnt from its training rows and never from their classes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from roc_report.dataset.data import Dataset
from roc_report.dataset.labels import Labels
from roc_report.models.learner import Learner, StoredFloats
from roc_report.models.sample import Columns, Sample
from roc_report.stats.arrays import Floats
from roc_report.stats.imputation import NormalModel, medians, normal_model

Rows = TypeVar("Rows", bound=Columns)


@dataclass(frozen=True, eq=False)
class Regressions:
    """Of each column of numbers on all the others, and on the categories' levels."""

    levels: list[tuple[str, str]]
    """Each is a column and one of its labels. They follow the numbers in `mean`, `deviation` and `precision`."""
    mean: StoredFloats
    deviation: StoredFloats
    precision: StoredFloats
    lowest: StoredFloats
    highest: StoredFloats
    """A filled value stays within the training rows' rounded range, so that it has a logarithm where they do."""

    def filled(self, numbers: Floats, data: Dataset) -> Floats:
        model = NormalModel(self.mean, self.deviation, self.precision)
        found = model.filled(np.vstack([numbers, *_indicators(self.levels, data)]))[: len(numbers)]
        return np.where(np.isnan(numbers), found.clip(self.lowest[:, None], self.highest[:, None]), numbers)


@dataclass(frozen=True, eq=False)
class Fills:
    medians: dict[str, float]
    commonest: dict[str, str]
    regressions: Regressions | None = None
    """They take the medians' place."""

    @classmethod
    def learn(cls, learner: Learner, sample: Sample) -> Self:
        counts = {column: _counts(sample, column) for column in learner.spec.columns if column in learner.categories}
        commonest = {column: max(each, key=each.__getitem__) for column, each in counts.items() if each}
        # A category's column may be in a logarithm or a spline too.
        transformed = {term.columns[0] for term in learner.spec.terms if term.form in ("log", "spline")}
        columns = [column for column in learner.spec.columns if column not in counts or column in transformed]
        numbers, weight = _numbers(sample, columns), sample.cases.weight
        middles = medians(numbers, weight)
        # A column with no value at all becomes a constant, which a fit drops.
        numbers[np.isnan(middles)] = 1
        fills = cls(dict(zip(columns, np.nan_to_num(middles, nan=1).tolist(), strict=True)), commonest)
        if learner.spec.entry.impute != "regression" or not columns:
            return fills
        levels = [(column, level) for column, each in counts.items() for level in each if level != commonest[column]]
        x = np.vstack([numbers, *_indicators(levels, Filled(fills, sample))])
        ranges = _rounded_outward(np.nanmin(numbers, axis=1), np.nanmax(numbers, axis=1))
        return replace(fills, regressions=Regressions(levels, *normal_model(x, weight, sample.cases.n), *ranges))

    def only(self, columns: Collection[str]) -> "Fills":
        medians = {column: value for column, value in self.medians.items() if column in columns}
        return Fills(medians, {column: label for column, label in self.commonest.items() if column in columns})

    def applied(self, rows: Rows) -> Rows:
        if isinstance(rows.data, Filled):
            return rows
        return replace(rows, data=Filled(self, rows), row=np.arange(len(rows), dtype=np.int32))


class Filled(Dataset):
    """Some rows of a dataset, with no gap in a fit's columns."""

    def __init__(self, fills: Fills, rows: Columns) -> None:
        self.fills, self.rows = fills, rows

    @property
    def size(self) -> int:
        return len(self.rows)

    def numbers(self, column: str) -> Floats:
        values = self.rows.numbers(column)
        if column not in self.fills.medians or not (gaps := np.isnan(values)).any():
            return values
        return self._regressed[column] if self.fills.regressions else np.where(gaps, self.fills.medians[column], values)

    def labels(self, column: str) -> Labels:
        labels, codes = self.rows.data.labels(column), self.rows.codes(column)
        if (level := self.fills.commonest.get(column)) is None:
            return replace(labels, codes=codes)
        code = labels.find(level)
        codes = np.where(codes < 0, np.int32(len(labels.names) if code is None else code), codes)
        return replace(labels, codes=codes, names=labels.names + [level] * (code is None))

    @cached_property
    def _regressed(self) -> dict[str, Floats]:
        assert self.fills.regressions
        columns = list(self.fills.medians)
        return dict(zip(columns, self.fills.regressions.filled(_numbers(self.rows, columns), self), strict=True))


def _rounded_outward(lowest: Floats, highest: Floats) -> tuple[Floats, Floats]:
    """They are stored in the results, where an extreme would be one case's value. What was positive stays so."""

    def leading_place(values: Floats) -> Floats:
        return 10.0 ** np.floor(np.log10(values, out=np.full(len(values), 300.0), where=values > 0))

    varies, step = lowest < highest, leading_place((highest - lowest) / 2)
    low_step = np.minimum(step, leading_place(lowest))
    low, high = np.floor(lowest / low_step) * low_step, np.ceil(highest / step) * step
    return np.where(varies, low, lowest), np.where(varies, high, highest)


def _numbers(rows: Columns, columns: Sequence[str]) -> Floats:
    return np.array([rows.numbers(column) for column in columns]).reshape(len(columns), len(rows))


def _indicators(levels: Sequence[tuple[str, str]], data: Dataset) -> list[Floats]:
    labels = {column: data.labels(column) for column in dict(levels)}
    return [1.0 * (labels[column].codes == labels[column].find(level)) for column, level in levels]


def _counts(sample: Sample, column: str) -> dict[str, float]:
    """The weight of each label that occurs."""
    names = sample.data.labels(column).names
    weights = np.bincount(sample.codes(column) + 1, sample.cases.weight, len(names) + 1)[1:]
    return {name: round(weight / weights.sum(), 12) for name, weight in zip(names, weights, strict=True) if weight}
