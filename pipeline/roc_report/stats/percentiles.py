"""Mid-ranks as shares of the total weight."""

from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.table import in_order

MOST_EXACT = 1 << 15
SAMPLED = 1 << 10
TAIL, IN_TAIL = 0.01, 128
"""The share at each end where a rare outcome's cases lie, and outliers too; and the most rows that stand for it."""


class ReferenceSample(NamedTuple):
    """The rows that scores are ranked among: all of them or, in large data, some that stand for the rest."""

    rows: slice | Ints
    weight: Floats | None

    @classmethod
    def of(cls, scores: Floats, cases: Cases) -> "ReferenceSample":
        """Random cases for the bulk. In the tails of these scores, rows ever closer in rank toward the ends."""
        if len(scores) <= MOST_EXACT:
            return cls(slice(None), cases.weight)
        places = np.random.default_rng(0).random(SAMPLED) * cases.weight_sum
        drawn = places.astype(np.intp) if cases.weight is None else cases.weight.cumsum().searchsorted(places)
        low, high = np.quantile(scores[drawn], [TAIL, 1 - TAIL])
        rows = [bulk := drawn[(low <= scores[drawn]) & (scores[drawn] <= high)]]
        weights = [np.full(len(bulk), cases.weight_sum / SAMPLED)]
        for sign, tail in ((1, np.flatnonzero(scores < low)), (-1, np.flatnonzero(scores > high))):
            if len(tail):
                inward = tail[(sign * scores[tail]).argsort()]
                ranks = np.unique(np.geomspace(1, len(tail), IN_TAIL).astype(np.intp)) - 1
                rows.append(inward[ranks])
                weights.append(np.add.reduceat(cases[inward].weighted(np.ones(len(tail))), ranks))
        return cls(np.concatenate(rows), np.concatenate(weights))

    def percentiles(self, values: Floats, scores: Floats) -> Floats:
        """Among the same fit's `scores` of the reference rows. Between those they are interpolated, strictly rising."""
        if isinstance(self.rows, slice):
            return self._mid_ranks(values, scores)
        # In order, each value's knots are found beside those of the one before.
        order, ordered = in_order(values)
        knots = np.unique(np.r_[min(ordered[0], scores.min()), scores, max(ordered[-1], scores.max())])
        # Rounded, since fits that rank alike must give a tied score the same percentile.
        ordered[order] = np.rint(np.interp(ordered, knots, self._mid_ranks(knots, scores)) * 2.0**36) / 2.0**36
        return ordered

    def _mid_ranks(self, values: Floats, scores: Floats) -> Floats:
        order = scores.argsort()
        ordered, below = scores[order], np.arange(len(order) + 1.0)
        if self.weight is not None:
            self.weight[order].cumsum(out=below[1:])
        return (below[ordered.searchsorted(values)] + below[ordered.searchsorted(values, "right")]) / (2 * below[-1])  # type: ignore[no-any-return]
