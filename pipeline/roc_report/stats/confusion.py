"""The four counts. They may be numbers, fractions or arrays, so a metric is written once for all three."""

import math
from typing import Any, NamedTuple

import numpy as np

from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.cases import Cases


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


class Tally(NamedTuple):
    confusion: Confusion
    cluster_products: Floats | None = None
    """With clusters: the sum over clusters of the outer product of their four counts."""


def tally(called: Flags, cases: Cases, risk: float = math.nan) -> Tally:
    tp = cases.count(called & cases.positive)
    fp = cases.count(called) - tp
    cells = np.array([tp, fp, cases.positives - tp, cases.negatives - fp], dtype=np.float64)
    confusion = Confusion(cells[0], cells[1], cells[2], cells[3], risk)
    if cases.cluster is None:
        return Tally(confusion)
    sizes = cases.cluster_sizes
    hits = cases.by_class(cases.cluster, sizes.shape[1], called.astype(np.float64))
    by_cluster = np.concatenate([hits[::-1], (sizes - hits)[::-1]])
    return Tally(confusion, by_cluster @ by_cluster.T)
