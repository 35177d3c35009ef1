"""Mid-ranks as shares of the total weight."""

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases

MOST_EXACT = 1 << 15
SAMPLED = 1 << 10


def percentiles(scores: Floats, cases: Cases, rows: Ints) -> Floats:
    """Of some rows, among all. In large data they are interpolated, strictly rising, through a fixed sample of rows."""
    is_large = len(scores) > MOST_EXACT
    among = np.random.default_rng(0).integers(len(scores), size=SAMPLED) if is_large else slice(None)
    order = scores[among].argsort()
    ordered, below = scores[among][order], np.arange(len(order) + 1.0)
    if cases.weight is not None:
        cases.weight[among][order].cumsum(out=below[1:])

    def mid_ranks(values: Floats) -> Floats:
        return (below[ordered.searchsorted(values)] + below[ordered.searchsorted(values, "right")]) / (2 * below[-1])  # type: ignore[no-any-return]

    if not is_large:
        return mid_ranks(scores[rows])
    knots = np.unique(np.r_[scores.min(), ordered, scores.max()])
    # Rounded, since fits that rank alike must give a tied score the same percentile.
    return np.rint(np.interp(scores[rows], knots, mid_ranks(knots)) * 2.0**36) / 2.0**36
