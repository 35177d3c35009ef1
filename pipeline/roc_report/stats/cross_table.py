"""Two models' calls against each other, within each class."""

from typing import Any

import numpy as np

from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.cases import Cases


def cross_table(a: Flags, b: Flags, cases: Cases) -> tuple[Floats, Cases]:
    """The cases by class, a's call and b's; and those eight cells as rows with the same weights and squared weights."""
    cell = 2 * a.view(np.uint8) + b.view(np.uint8) + 4 * cases.positive.view(np.uint8)
    counts: Any
    if cases.weight is None:
        counts = np.array([np.count_nonzero(cell == at) for at in range(8)], dtype=np.float64)
    else:
        cell = cell.astype(np.intp)
        counts = np.bincount(cell, cases.frequency, 8)
    weight, sampling = counts, None
    if cases.sampling is not None:
        weight = np.bincount(cell, cases.weight, 8)
        sampling = np.divide(np.bincount(cell, cases.squares, 8), weight, out=np.ones(8), where=weight > 0)
    return counts.reshape(2, 2, 2), Cases(np.arange(8) >= 4, weight, None, sampling)
