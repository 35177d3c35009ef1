"""What the explorer's script looks up at each position, so that it computes no figure itself."""

import math
from typing import Any

from roc_report.report.charts.scores import MOST_BARS, bars_below
from roc_report.report.digits import count_text, share_text
from roc_report.report.outline import ModelView
from roc_report.stages.analysis import EXPLORED, Distribution


def _line(model: ModelView, found: Distribution, threshold: float) -> list[float]:
    """Its ends on the chart of scores, as shares of the plot from its top left. Empty beyond the axis."""
    if found.bars:
        down = round(bars_below(model, found, threshold) / min(len(found.bars), MOST_BARS), 4)
        return [0, down, 1, down] if down <= 1 else []
    if not found.axis.holds(threshold):
        return []
    low, at, high = map(math.log if found.axis.log else float, (found.axis.low, threshold, found.axis.high))
    return [share := round((at - low) / (high - low), 4), 0, share, 1]


def places(model: ModelView, found: Distribution) -> list[list[Any]]:
    """Rows of: threshold, sensitivity, specificity, line, rule, its label, and the figures as printed."""
    return [
        [
            point.threshold,
            *(float(f"{point.metrics[name] or 0:.9g}") for name in ("sensitivity", "specificity")),
            _line(model, found, point.threshold),
            point.call,
            point.named or "",
            *map(count_text, (point.tp, point.fn, point.fp, point.tn)),
            *(share_text(point.metrics[name]) for name in EXPLORED),
        ]
        for point in model.grid
    ]
