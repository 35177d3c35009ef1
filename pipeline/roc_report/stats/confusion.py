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
    moments: Floats | None = None
    """With sampling weights: the sums of their squares, and of their cubes, in each cell."""
    clusters: tuple[int, int] = (0, 0)
    """How many hold a negative, and a positive."""


def tally(called: Flags, cases: Cases, risk: float = math.nan) -> Tally:
    """The cells are whole numbers that add up to the classes' sizes or, with sampling weights, sums of weights."""
    tp = cases.total(called & cases.positive)
    fp, (negatives, positives), moments = cases.total(called) - tp, cases.weight_sums, None
    if cases.sampling is None:
        tp, fp, negatives, positives = nearest_count(tp), nearest_count(fp), cases.negatives, cases.positives
    else:
        moments = _moments(called.view(np.int8), np.array([[False, True]]), cases)[0]
    confusion = Confusion(*np.array([tp, fp, positives - tp, negatives - fp, risk], dtype=np.float64))
    if cases.cluster is None:
        return Tally(confusion, None, moments)
    sizes = cases.cluster_sizes
    hits = cases.by_class(cases.cluster, sizes.shape[1], called.astype(np.float64))
    by_cluster = np.concatenate([hits[::-1], (sizes - hits)[::-1]])
    return Tally(confusion, by_cluster @ by_cluster.T, moments, cases.units)


def tally_bins(bins: Ints, calls: Flags, cases: Cases) -> list[Tally]:
    """For each row of `calls`, the tally of calling those bins positive. Without clusters, one pass serves all."""
    if cases.cluster is not None:
        return [tally(called[bins], cases) for called in calls]
    if cases.sampling is None:
        return [Tally(Confusion(*each)) for each in _cells(calls, cases.counts_by_class(bins, calls.shape[1]))]
    sums, moments = _cells(calls, cases.by_class(bins, calls.shape[1])), _moments(bins, calls, cases)
    return [Tally(Confusion(*each), None, own) for each, own in zip(sums, moments, strict=True)]


def _cells(calls: Flags, by_class: Floats) -> Any:
    return np.c_[calls @ by_class[::-1].T, ~calls @ by_class[::-1].T]


def _moments(bins: Ints, calls: Flags, cases: Cases) -> Any:
    assert cases.sampling is not None
    powers = cases.sampling, np.square(cases.sampling)
    return np.stack([_cells(calls, cases.by_class(bins, calls.shape[1], power)) for power in powers], axis=1)
