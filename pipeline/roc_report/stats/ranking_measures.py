"""Every measure of a ranking besides the AUC, as one entry in RANKING_MEASURES."""

import math
from collections.abc import Callable

from roc_report.stats.arrays import Ints, blocks
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import tally
from roc_report.stats.curves import average_precision
from roc_report.stats.estimate import Estimate
from roc_report.stats.measures import measure
from roc_report.stats.table import ScoreTable


def gini(auc: Estimate) -> Estimate:
    return Estimate(*(None if at is None else 2 * at - 1 for at in (auc.value, auc.low, auc.high)))


def _kolmogorov_smirnov(table: ScoreTable, level: Ints, cases: Cases, confidence: float) -> Estimate:
    """The limits are those of Youden's index at the widest gap, the lower less the bias of taking a maximum."""
    gaps = table.tn / table.negatives
    for cuts in blocks(len(gaps), 4):
        gaps[cuts] -= table.fn[cuts] / table.positives
    position = int(max(gaps.argmax(), gaps.argmin(), key=lambda at: (abs(gaps[at]), -at)))
    value = abs(float(gaps[position]))
    called = level >= position if gaps[position] >= 0 else level < position
    youden = measure(tally(called, cases), confidence, ["youden"])["youden"]
    if youden.value is None or youden.low is None or youden.high is None:
        return Estimate(value)
    noise = math.sqrt(sum(1 / max(units, 1) for units in cases.effective_units))
    # Brownian noise about a parabola peaks too high by the 4/3 power of its size.
    bias = 0.45 * noise * (noise * max(1 - value, noise) / max(value, noise)) ** (1 / 3)
    return Estimate(
        value, max(value - (youden.value - youden.low) - bias, 0), min(value + youden.high - youden.value, 1)
    )


RANKING_MEASURES: dict[str, Callable[[ScoreTable, Ints, Cases, Estimate, float], Estimate]] = {
    "average_precision": lambda table, *_: Estimate(average_precision(table)),
    "gini": lambda table, level, cases, auc, confidence: gini(auc),
    "ks": lambda table, level, cases, auc, confidence: _kolmogorov_smirnov(table, level, cases, confidence),
}
"""Each takes a table with both classes, its rows' levels and cases, their AUC, and the confidence."""
