"""The cases that models work on, arranged so that each fold, or the test set, is one run of rows."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from roc_report.dataset.data import Dataset
from roc_report.dataset.rows import UsedRows
from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.splits import Split


@dataclass(frozen=True)
class Sample:
    data: Dataset
    row: Ints
    """Of the dataset."""
    cases: Cases
    parts: list[slice]
    """The folds; or the training part and the test set; or, with no validation, everything."""
    has_test_set: bool

    @classmethod
    def arranged(cls, data: Dataset, used: UsedRows, split: Split | None, has_test_set: bool) -> "Sample":
        if split is None:
            return cls(data, used.row, used.cases, [slice(0, len(used.row))], False)
        ends = [0, *split.part.searchsorted(np.arange(split.part[-1] + 1, dtype=split.part.dtype), "right").tolist()]
        cases = replace(used.cases[split.row], weight=split.weight)
        return cls(data, used.row[split.row], cases, [slice(*pair) for pair in pairwise(ends)], has_test_set)

    @property
    def training(self) -> slice:
        """Where apparent figures come from."""
        return self.parts[0] if self.has_test_set else slice(0, len(self.row))

    @property
    def judged(self) -> slice:
        """Where validated figures come from."""
        return self.parts[1] if self.has_test_set else slice(0, len(self.row))

    @property
    def folds(self) -> list[slice]:
        return [] if self.has_test_set or len(self.parts) < 2 else self.parts

    def numbers(self, column: str) -> Floats:
        return self.data.numbers(column)[self.row]

    def codes(self, column: str) -> Ints:
        return self.data.labels(column).codes[self.row]

    def where(self, rows: Flags | None) -> "Sample":
        if rows is None:
            return self
        return replace(self, row=self.row[rows], cases=self.cases[rows], parts=narrowed(self.parts, rows))


def narrowed(parts: list[slice], rows: Flags) -> list[slice]:
    """Where the parts lie once only these rows are left."""
    ends = np.cumsum([0, *(np.count_nonzero(rows[part]) for part in parts)]).tolist()
    return [slice(*pair) for pair in pairwise(ends)]
