"""Mid-ranks as shares of the total weight."""

from functools import cache

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.table import in_order

MOST_EXACT = 1 << 15
SAMPLED = 1 << 10


def percentiles(scores: Floats, cases: Cases, rows: Ints) -> Floats:
    """Of some rows, among all."""
    if len(scores) <= MOST_EXACT:
        return _mid_ranks(scores[rows], scores, cases)
    among = sampled_rows(len(scores))
    return interpolated(scores.take(rows), scores[among], cases[among], np.array([scores.min(), scores.max()]))


@cache
def sampled_rows(size: int) -> Ints:
    return np.random.default_rng(0).integers(size, size=SAMPLED)


def interpolated(values: Floats, sampled: Floats, cases: Cases, extremes: Floats) -> Floats:
    """For large data: strictly rising, through the scores and cases of the `sampled_rows` and the extreme scores."""
    # In order, each value's knots are found beside those of the one before.
    order, ordered = in_order(values)
    knots = np.unique(np.r_[min(ordered[0], extremes.min()), sampled, max(ordered[-1], extremes.max())])
    # Rounded, since fits that rank alike must give a tied score the same percentile.
    ordered[order] = np.rint(np.interp(ordered, knots, _mid_ranks(knots, sampled, cases)) * 2.0**36) / 2.0**36
    return ordered


def _mid_ranks(values: Floats, scores: Floats, cases: Cases) -> Floats:
    order = scores.argsort()
    ordered, below = scores[order], np.arange(len(order) + 1.0)
    if cases.weight is not None:
        cases.weight[order].cumsum(out=below[1:])
    return (below[ordered.searchsorted(values)] + below[ordered.searchsorted(values, "right")]) / (2 * below[-1])  # type: ignore[no-any-return]
