"""Some rows of a dataset: all that a fitted model needs to score them and, with their classes, to learn from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from roc_report.dataset.data import Dataset
from roc_report.stats.arrays import Flags, Floats, Ints, Selection
from roc_report.stats.cases import Cases
from roc_report.stats.splits import Partition

Values = TypeVar("Values", bound=np.ndarray[Any, Any])


@dataclass(frozen=True, eq=False)
class Columns:
    data: Dataset
    row: Ints
    """Of the dataset. A row may come more than once."""

    def __len__(self) -> int:
        return len(self.row)

    def of(self, values: Values) -> Values:
        """These rows' part of an array that covers the whole dataset."""
        return values if self._is_every_row else cast(Values, values[self.row])

    def numbers(self, column: str) -> Floats:
        return self.of(self.data.numbers(column))

    def codes(self, column: str) -> Ints:
        return self.of(self.data.labels(column).codes)

    def refuse_any(self, column: str, bad: Flags, finding: str, as_label: bool = False) -> None:
        if bad.any():
            row, data = int(self.row[bad].min()), self.data
            value = data.labels(column).names[data.labels(column).codes[row]] if as_label else data.numbers(column)[row]
            raise data.bad_cell(row, column, value, finding)

    @cached_property
    def _is_every_row(self) -> bool:
        return len(self) == self.data.size and bool((self.row[1:] > self.row[:-1]).all())


@dataclass(frozen=True, eq=False)
class Sample(Columns):
    cases: Cases

    def __getitem__(self, rows: Selection) -> "Sample":
        return Sample(self.data, self.row[rows], self.cases[rows])

    def where(self, rows: Flags | None) -> "Sample":
        return self if rows is None or rows.all() else self[rows]

    @property
    def counts(self) -> Ints:
        """The whole cases that each row stands for."""
        frequency = self.cases.frequency
        return np.ones(len(self), np.intp) if frequency is None else np.rint(frequency).astype(np.intp)

    def single_cases(self) -> "Sample":
        """A row for each of the cases that a row's count stands for."""
        if self.cases.frequency is None:
            return self
        each = self[np.arange(len(self)).repeat(self.counts)]
        return replace(each, cases=replace(each.cases, weight=None))

    def entries(self, partition: Partition) -> "Sample":
        """A row for each of the partition's entries."""
        if partition.follows_rows:
            return self
        return Sample(self.data, self.row[partition.row], partition.entries(self.cases))

    def weighted(self, weight: Floats) -> "Sample":
        """With these total weights in place of its own, less the rows that get none."""
        return Sample(self.data, self.row, replace(self.cases, weight=weight)).where(weight > 0)
