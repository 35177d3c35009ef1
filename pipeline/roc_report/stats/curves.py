"""Summaries of the ROC and precision-recall curves, and thinned points to draw them by."""

from typing import Literal

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.cases import ROUNDING
from roc_report.stats.distributions import wilson
from roc_report.stats.table import ScoreTable

MOST_POINTS = 160
GRID = np.linspace(0, 1, 81) ** 1.5
"""False positive rates, closer together where a good curve is steep."""


def average_precision(table: ScoreTable) -> float:
    total = 0.0
    for part in table.blocks():
        levels = np.flatnonzero(part.fn[1:] > part.fn[:-1])
        tp, fp = table.positives - part.fn[levels], table.negatives - part.tn[levels]
        total += (part.fn[levels + 1] - part.fn[levels]) @ (tp / (tp + fp))
    return float(total / table.positives)


def partial_area(table: ScoreTable, focus: Literal["specificity", "sensitivity"], low: float, high: float) -> float:
    specificity, sensitivity = table.tn / table.negatives, 1 - table.fn / table.positives
    x, y = (specificity, sensitivity) if focus == "specificity" else (sensitivity[::-1], specificity[::-1])
    inside = slice(x.searchsorted(low, "right"), x.searchsorted(high, "left"))
    before, after = slice(inside.start - 1, inside.start + 1), slice(inside.stop - 1, inside.stop + 1)
    heights = np.r_[np.interp(low, x[before], y[before]), y[inside], np.interp(high, x[after], y[after])]
    return float(np.trapezoid(heights, np.r_[low, x[inside], high]))


def standardized_area(value: float, low: float, high: float) -> float:
    """McClish's scale: 0.5 for the diagonal, 1 for a perfect curve."""
    diagonal = (high - low) * (1 - (low + high) / 2)
    return (1 + (value - diagonal) / (high - low - diagonal)) / 2


def _thinned(table: ScoreTable, most: int) -> np.ndarray:
    """Positions from the highest cut down, evenly spread along both axes."""
    steps = np.linspace(0, 1, most // 2)
    picks = [below.searchsorted(steps * below[-1]) for below in (table.fn, table.tn)]
    # The ends of the stretches that run along the square's edges.
    corners = [below.searchsorted(0, "right") - 1 for below in (table.fn, table.tn)]
    positions = np.arange(len(table) + 1) if len(table) < most else np.unique(np.r_[*picks, corners, len(table)])
    return positions[::-1]


def roc_curve(table: ScoreTable) -> tuple[Floats, Floats]:
    at = table.confusion(_thinned(table, MOST_POINTS))
    return at.fp / table.negatives, at.tp / table.positives


def roc_band(x: Floats, y: Floats, sizes: tuple[float, float], confidence: float) -> tuple[Floats, Floats, Floats]:
    """Pointwise limits. The sensitivity's own error and the error of where the cut falls add in squares."""
    rates = GRID[::2]
    height = np.interp(rates, x, y)
    own = np.array(wilson(height, sizes[1], confidence)) - height
    shifted = np.interp(np.clip(wilson(rates, sizes[0], confidence), 0, 1), x, y) - height
    below, above = np.hypot(own, shifted)
    return rates, np.maximum.accumulate(np.maximum(height - below, 0)), np.minimum(height + above, 1)


def precision_recall_curve(table: ScoreTable) -> tuple[Floats, Floats]:
    """At each recall, the precision of the highest cut that reaches it: the steps that average precision sums."""
    recall = np.linspace(0, 1, 101)
    missed = (1 - recall + (1e-14 if table.is_whole else ROUNDING)) * table.positives
    at = table.confusion(np.minimum(table.fn.searchsorted(missed, "right"), table.fn.searchsorted(table.positives)) - 1)
    return recall, at.tp / (at.tp + at.fp)
