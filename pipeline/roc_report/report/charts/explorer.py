"""What the explorer's script looks up at each position, so that it computes no figure itself."""

import math
from collections.abc import Iterator
from typing import Any

from roc_report.report.charts.scores import MOST_BARS, bars_below
from roc_report.report.digits import count_text, share_text
from roc_report.report.exhibits.cells import Cell, Heading, Row, number
from roc_report.report.outline import Outline
from roc_report.results.models import Model
from roc_report.stages.analysis import EXPLORED, Distribution
from roc_report.stats.metrics import METRICS

TABLED = 20


def _line(model: Model, found: Distribution, threshold: float) -> list[float]:
    """Its ends on the chart of scores, as shares of the plot from its top left. Empty beyond the axis."""
    if found.bars:
        down = round(bars_below(model, found, threshold) / min(len(found.bars), MOST_BARS), 4)
        return [0, down, 1, down] if down <= 1 else []
    if not found.axis.holds(threshold):
        return []
    low, at, high = map(math.log if found.axis.log else float, (found.axis.low, threshold, found.axis.high))
    return [share := round((at - low) / (high - low), 4), 0, share, 1]


def places(model: Model, found: Distribution) -> list[list[Any]]:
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


def positions(outline: Outline, model: Model) -> Iterator[Row]:
    """For readers without scripts: the model's own cutoffs, and the roundest of each stretch."""
    size = len(model.grid) // TABLED + 1
    stretches = (model.grid[start : start + size] for start in range(0, len(model.grid), size))
    roundest = {min((point.call for point in each), key=lambda call: len(call.rstrip("0"))) for each in stretches}
    for point in (point for point in model.grid if point.named or point.call in roundest):
        row: dict[Heading, Cell] = {"Positive if": Cell(point.call, point.named or "", order=point.threshold)}
        row |= {name.upper(): number(getattr(point, name)) for name in ("tp", "fn", "fp", "tn")}
        for name in EXPLORED:
            heading = name.upper() if name in ("ppv", "npv") else METRICS[name].label
            row[heading] = number(point.metrics[name], share_text, f"undefined, because {METRICS[name].undefined}")
        yield row
