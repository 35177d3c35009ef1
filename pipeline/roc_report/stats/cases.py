"""Who the cases are: their class, how many each row stands for, and which rows share a subject."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roc_report.stats.arrays import Flags, Floats, Ints, Selection


@dataclass(frozen=True)
class Cases:
    positive: Flags
    weight: Floats | None = None
    cluster: Ints | None = None

    def __len__(self) -> int:
        return len(self.positive)

    def __getitem__(self, rows: Selection) -> "Cases":
        if isinstance(rows, slice) and rows.indices(len(self)) == (0, len(self), 1):
            return self
        return Cases(
            self.positive[rows],
            None if self.weight is None else self.weight[rows],
            None if self.cluster is None else self.cluster[rows],
        )

    def without(self, rows: slice) -> "Cases":
        columns = (self.positive, self.weight, self.cluster)
        return Cases(*(None if column is None else np.delete(column, rows) for column in columns))  # type: ignore[arg-type]

    def count(self, rows: Flags) -> int:
        return int(np.count_nonzero(rows) if self.weight is None else self.weight @ rows)

    def total(self, values: Floats) -> float:
        return float(values.sum() if self.weight is None else self.weight @ values)

    def weighted(self, values: Floats) -> Floats:
        return values if self.weight is None else values * self.weight

    @cached_property
    def n(self) -> int:
        return len(self) if self.weight is None else int(self.weight.sum())

    @cached_property
    def positives(self) -> int:
        return self.count(self.positive)

    @property
    def negatives(self) -> int:
        return self.n - self.positives

    @property
    def has_both(self) -> bool:
        return 0 < self.positives < self.n

    def by_class(self, bins: Ints, size: int, values: Floats | None = None) -> Floats:
        """Rows (negatives, positives): the cases in each bin, or the sum of their `values`."""
        weights = self.weight if values is None else self.weighted(values)
        cells = np.multiply(self.positive, size, dtype=np.intp)
        cells += bins
        counts = np.bincount(cells, weights, minlength=2 * size)
        return counts.astype(np.float64, copy=False).reshape(2, size)

    @cached_property
    def cluster_sizes(self) -> Floats:
        """Rows (negatives, positives): the cases of each cluster."""
        assert self.cluster is not None
        return self.by_class(self.cluster, int(self.cluster.max(initial=0)) + 1)

    @cached_property
    def units(self) -> tuple[int, int]:
        """How many independent things hold a negative, and a positive: clusters, or else cases."""
        if self.cluster is None:
            return self.negatives, self.positives
        with_negative, with_positive = np.count_nonzero(self.cluster_sizes, axis=1)
        return int(with_negative), int(with_positive)
