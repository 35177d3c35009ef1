"""The four counts. They may be numbers, fractions or arrays, so a metric is written once for all three."""

import math
from typing import Any, NamedTuple

import numpy as np

from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.cases import Cases, nearest_count


class Confusion(NamedTuple):
    tp: Any
    fp: Any
    fn: Any
    tn: Any
    risk: Any = math.nan
    """The threshold as a probability, where it is one. Only net benefit needs it."""

    @property
    def positives(self) -> Any:
        return self.tp + self.fn

    @property
    def negatives(self) -> Any:
        return self.fp + self.tn

    @property
    def n(self) -> Any:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def cells(self) -> Floats:
        return np.array(self[:4], dtype=np.float64)

    def with_cells(self, cells: Any) -> "Confusion":
        return Confusion(cells[0], cells[1], cells[2], cells[3], self.risk)

    def at_prevalence(self, prevalence: Any) -> "Confusion":
        """The same sensitivity and specificity, as shares of a population with this prevalence, if one is given."""
        if prevalence is None:
            return self
        ill, well = prevalence / self.positives, (1 - prevalence) / self.negatives
        return Confusion(self.tp * ill, self.fp * well, self.fn * ill, self.tn * well, self.risk)


class Tally(NamedTuple):
    confusion: Confusion
    cluster_products: Floats | None = None
    """With clusters: the sum over clusters of the outer product of their four counts."""
    squares: Floats | None = None
    """With sampling weights: the sum of their squares in each cell."""


def tally(called: Flags, cases: Cases, risk: float = math.nan) -> Tally:
    """The cells are whole numbers that add up to the classes' sizes or, with sampling weights, sums of weights."""
    tp = cases.total(called & cases.positive)
    fp, (negatives, positives), squares = cases.total(called) - tp, cases.weight_sums, None
    if cases.sampling is None:
        tp, fp, negatives, positives = nearest_count(tp), nearest_count(fp), cases.negatives, cases.positives
    else:
        squares = cases.by_class(called.view(np.int8), 2, cases.sampling)[::-1, ::-1].T.ravel()
    confusion = Confusion(*np.array([tp, fp, positives - tp, negatives - fp, risk], dtype=np.float64))
    if cases.cluster is None:
        return Tally(confusion, None, squares)
    sizes = cases.cluster_sizes
    hits = cases.by_class(cases.cluster, sizes.shape[1], called.astype(np.float64))
    by_cluster = np.concatenate([hits[::-1], (sizes - hits)[::-1]])
    return Tally(confusion, by_cluster @ by_cluster.T, squares)


def tally_bins(bins: Ints, calls: Flags, cases: Cases) -> list[Tally]:
    """For each row of `calls`, the tally of calling those bins positive. Without clusters, one pass serves all."""
    if cases.cluster is not None:
        return [tally(called[bins], cases) for called in calls]

    def cells(counts: Floats) -> Any:
        return np.c_[calls @ counts[::-1].T, ~calls @ counts[::-1].T]

    size = calls.shape[1]
    if cases.sampling is None:
        return [Tally(Confusion(*each)) for each in cells(cases.counts_by_class(bins, size))]
    sums, squares = cells(cases.by_class(bins, size)), cells(cases.by_class(bins, size, cases.sampling))
    return [Tally(Confusion(*each), None, squared) for each, squared in zip(sums, squares, strict=True)]
