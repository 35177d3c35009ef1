"""Who the cases are: their class, what each row weighs, and which rows share a subject."""

import math
from dataclasses import InitVar, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from roc_report.stats.arrays import Flags, Floats, Ints, Selection, blocks

ROUNDING = 1e-9
"""Shares of fractional weights that are closer than this count as equal."""
HALF = 0.5 + 1e-6
"""Half a case rounds up, on whichever side of it a sum has fallen."""


def summable(weights: Floats, total: float | Floats) -> Floats:
    """Rounded to 2⁻⁵¹ of their total, so that sums and differences of them are exact in any order."""
    step = np.minimum(np.ldexp(1.0, np.frexp(total)[1] - 51), 1)
    return np.rint(weights / step) * step  # type: ignore[no-any-return]


def nearest_count(frequency: Any) -> int:
    return math.floor(float(frequency) + HALF)


@dataclass(frozen=True)
class Cases:
    positive: Flags
    weight: Floats | None = None
    """Each row's total weight. It may be a fraction, or zero."""
    cluster: Ints | None = None
    sampling: Floats | None = None
    """The sampling weight of each single case, so that a row stands for weight / sampling cases."""
    fixed_mix: bool = False
    """The classes' shares of the weight were stated, and so have no sampling error."""
    is_summable: InitVar[bool] = False

    def __post_init__(self, is_summable: bool) -> None:
        weight = self.sampling if self.weight is None else self.weight
        if weight is not None and not is_summable:
            object.__setattr__(self, "weight", summable(weight, float(weight.sum())))

    def __len__(self) -> int:
        return len(self.positive)

    def __getitem__(self, rows: Selection) -> "Cases":
        if isinstance(rows, slice) and rows.indices(len(self)) == (0, len(self), 1):
            return self
        whole = self.positive, self.weight, self.cluster, self.sampling
        columns: Any = [None if column is None else column[rows] for column in whole]
        # Row numbers may repeat, and so raise the total.
        is_part = isinstance(rows, slice) or len(columns[0]) < len(self)
        return Cases(*columns, fixed_mix=self.fixed_mix, is_summable=is_part)  # type: ignore[misc]

    def keeping(self, weight: Floats | None) -> "Cases":
        """With only this much of each row's weight, as in a training set."""
        return Cases(self.positive, weight, self.cluster, self.sampling, self.fixed_mix, is_summable=True)

    def times(self, multiplicity: Floats | Ints | Flags) -> "Cases":
        """Each row taken so many times: a resample, a training set, or one of several repeats."""
        weight = self.weighted(np.asarray(multiplicity, dtype=np.float64))
        return Cases(self.positive, weight, self.cluster, self.sampling, self.fixed_mix)

    def at_prevalence(self, prevalence: float) -> "Cases":
        """With sampling weights that give the positives this share of the same total."""
        factors = np.array([1 - prevalence, prevalence]) * self.weight_sum / self.weight_sums
        factor = factors.take(self.positive)
        sampling = factor if self.sampling is None else factor * self.sampling
        return Cases(self.positive, self.weighted(factor), self.cluster, sampling, fixed_mix=True)

    @property
    def is_simple(self) -> bool:
        """A simple random sample, whose variances can be read off a score table."""
        return self.cluster is None and self.sampling is None

    @cached_property
    def is_whole(self) -> bool:
        weight = self.weight
        return weight is None or all((weight[rows] == np.rint(weight[rows])).all() for rows in blocks(len(self)))

    @cached_property
    def frequency(self) -> Floats | None:
        """The cases that each row stands for."""
        if self.weight is None or self.sampling is None:
            return self.weight
        return np.divide(self.weight, self.sampling, out=np.zeros(len(self)), where=self.sampling > 0)

    @cached_property
    def squares(self) -> Floats | None:
        """For each row, the sum of its cases' squared weights."""
        return self.weight if self.weight is None or self.sampling is None else self.weight * self.sampling

    def count(self, rows: Flags) -> int:
        return int(np.count_nonzero(rows)) if self.frequency is None else nearest_count(self.frequency @ rows)

    def total(self, values: Floats | Flags) -> float:
        if self.weight is None:
            return float(np.count_nonzero(values) if values.dtype == bool else values.sum())
        return float(self.weight @ values)

    def weighted(self, values: Floats) -> Floats:
        return values if self.weight is None else values * self.weight

    @cached_property
    def weight_sums(self) -> tuple[float, float]:
        """Of the negatives, and of the positives."""
        positive = self.total(self.positive)
        return float(len(self) if self.weight is None else self.weight.sum()) - positive, positive

    @property
    def weight_sum(self) -> float:
        return sum(self.weight_sums)

    @cached_property
    def n(self) -> int:
        return len(self) if self.frequency is None else self.positives + self.count(~self.positive)

    @cached_property
    def positives(self) -> int:
        return self.count(self.positive)

    @property
    def negatives(self) -> int:
        return self.n - self.positives

    @property
    def has_both(self) -> bool:
        return min(self.weight_sums) > 0

    def by_class(self, bins: Ints, size: int, values: Floats | None = None) -> Floats:
        """Rows (negatives, positives): the weight in each bin, or the weighted sum of its `values`."""
        weights, step = self.weight if values is None else self.weighted(values), max(1 << 17, 16 * size)
        counts = np.zeros(2 * size)
        # In blocks, since bincount wants its bins as 64-bit integers.
        for start in range(0, len(self), step):
            cells = np.multiply(self.positive[rows := slice(start, start + step)], size, dtype=np.intp)
            cells += bins[rows]
            counts += np.bincount(cells, None if weights is None else weights[rows], 2 * size)
        return counts.reshape(2, size)

    def counts_by_class(self, bins: Ints, size: int) -> Floats:
        """As `by_class`, in whole cases that add up to the classes' sizes."""
        counts = Cases(self.positive, self.frequency, is_summable=True).by_class(bins, size)
        running: Floats = np.floor(counts.cumsum(axis=1) + HALF)
        return np.diff(running, prepend=0)

    @cached_property
    def cluster_sizes(self) -> Floats:
        """Rows (negatives, positives): the weight of each cluster."""
        assert self.cluster is not None
        return self.by_class(self.cluster, int(self.cluster.max(initial=0)) + 1)

    @cached_property
    def units(self) -> tuple[int, int]:
        """How many independent things hold a negative, and a positive: clusters, or else cases."""
        if self.cluster is None:
            return self.negatives, self.positives
        with_negative, with_positive = np.count_nonzero(self.cluster_sizes, axis=1)
        return int(with_negative), int(with_positive)

    @property
    def unit_count(self) -> int:
        return self.n if self.cluster is None else int(np.count_nonzero(self.cluster_sizes.any(axis=0)))

    @cached_property
    def effective_sizes(self) -> tuple[int, int]:
        """Kish's numbers of negatives and of positives: as many equal cases would be as informative."""
        if self.sampling is None or self.squares is None:
            return self.negatives, self.positives
        negative, positive = (
            nearest_count(total**2 / (self.squares @ members)) if total else 0
            for total, members in zip(self.weight_sums, (~self.positive, self.positive), strict=True)
        )
        return negative, positive

    @property
    def effective_units(self) -> tuple[int, int]:
        """`units`, or the effective sizes where unequal sampling weights make those smaller."""
        return min(self.units[0], self.effective_sizes[0]), min(self.units[1], self.effective_sizes[1])

    def scatter(self, values: Floats) -> float:
        """The sum over cases, or clusters, of the square of their weighted `values`."""
        if self.cluster is None:
            return self._scatter_of_cases(values)
        totals = np.bincount(self.cluster, self.weighted(values))
        return float(totals @ totals)

    def variance_of_total(self, deviations: Floats) -> float:
        """Design-based, for values whose weighted sum is zero. NaN with a single unit."""
        units = self.unit_count
        return self.scatter(self.centered(deviations)) * units / (units - 1) if units > 1 else math.nan

    def centered(self, values: Floats) -> Floats:
        """With a fixed mix of classes, only the variation within each is error."""
        if not self.fixed_mix:
            return values
        positive = self.total(values * self.positive)
        means = np.array([self.total(values) - positive, positive]) / self.weight_sums
        return values - means.take(self.positive)  # type: ignore[no-any-return]

    def design_effect(self, values: Floats) -> float:
        """Their scatter over a simple sample's. Clusters are never credited with more precision than cases have."""
        if self.is_simple:
            return 1.0
        return max(self.scatter(values), self._scatter_of_cases(values)) / self.total(values * values)

    def _scatter_of_cases(self, values: Floats) -> float:
        return float(values @ (values if self.squares is None else values * self.squares))
