"""The shape of a score, read off its table at a cost that does not follow the rows."""

import math

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.table import ScoreTable

BINS = 480


def drawn_range(table: ScoreTable) -> tuple[float, float, bool]:
    """The stretch that holds the bulk of both classes, and whether it is skewed enough for a log scale."""
    marks = np.array([table.quantiles(below, [0.002, 0.25, 0.5, 0.75, 0.998]) for below in (table.tn, table.fn)])
    lowest, highest, middle = marks[:, 0].min(), marks[:, 4].max(), marks[:, 2].mean()
    log = bool(table.scores[0] > 0 and highest > 30 * lowest and highest - middle > 6 * (middle - lowest))
    marks = np.log(marks) if log else marks
    q1, q3 = marks[:, 1].min(), marks[:, 3].max()
    low, high = marks[:, 0].min(), marks[:, 4].max()
    if q3 > q1:
        low, high = max(low, q1 - 4 * (q3 - q1)), min(high, q3 + 4 * (q3 - q1))
    margin = max((high - low) / 16, 1e-9 * abs(high)) if high > low else max(abs(high), 1) / 2
    low, high = low - margin, high + margin
    if log:
        return math.exp(low), math.exp(high), True
    return float(max(low, 0) if table.scores[0] >= 0 else low), float(high), False


def densities(table: ScoreTable, low: float, high: float, log: bool) -> tuple[Floats, Floats, Floats]:
    """Gaussian kernel estimates, of binned scores, for the negatives and the positives."""
    scaled = np.linspace(math.log(low), math.log(high), BINS + 1) if log else np.linspace(low, high, BINS + 1)
    step, edges = (scaled[-1] - scaled[0]) / BINS, np.exp(scaled) if log else scaled
    positions = np.r_[table.position(edges[0], inclusive=True), table.position(edges[1:])]
    shown = np.r_[0:BINS:4, BINS - 1]
    curves = []
    for below in (table.tn, table.fn):
        shares = np.diff(below[positions]) / below[-1]
        q1, q3 = (np.log if log else np.asarray)(table.quantiles(below, [0.25, 0.75]))
        # Silverman's rule, but never so narrow that rounded values show as teeth.
        width = np.clip(0.9 * (q3 - q1) / 1.34 * below[-1] ** -0.2 / step, _coarseness(shares), BINS / 8)
        kernel = np.exp(-0.5 * (np.arange(-int(4 * width), int(4 * width) + 1) / width) ** 2)
        mirrored = np.pad(shares, reach := len(kernel) // 2, mode="symmetric")
        # Only a natural bound, or an edge with cases beyond it, reflects. At any other the curve dies away.
        mirrored[:reach] *= low == 0 or below[positions[0]] > 0
        mirrored[-reach:] *= high == 1 or below[positions[-1]] < below[-1]
        curves.append(np.convolve(mirrored, kernel / kernel.sum(), "valid")[shown] / step)
    return np.r_[edges[0], (edges[shown] + edges[shown + 1])[1:-1] / 2, edges[-1]], curves[0], curves[1]


def _coarseness(shares: Floats) -> float:
    """From the typical case's distance to the nearest other value, so that a sparse tail does not count."""
    occupied = np.flatnonzero(shares)
    if len(occupied) < 2:
        return 5.0
    gaps = np.diff(occupied, prepend=-BINS, append=2 * BINS)
    nearest = np.quantile(np.minimum(gaps[:-1], gaps[1:]), 0.5, weights=shares[occupied], method="inverted_cdf")
    return float(np.clip(0.6 * nearest, 5, BINS / 16))


def round_numbers(low: float, high: float, log: bool, fine: bool = False) -> list[float]:
    """Some twenty to fifty, or about ten times as many. Which they are tells nothing of any one case."""
    if log:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        span = math.log10(high / low)
        leads = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80) if span <= 5 else (10, 20, 50) if span <= 16 else (10,)
        every = range(10, 100) if fine and span <= 16 else leads
        numbers = [float(f"{lead}e{decade - 1}") for decade in decades for lead in every]
        return [number for number in numbers if low <= number <= high][:: int(span // 50) + 1]
    wanted = (high - low) / (500 if fine else 50)
    decade = math.floor(math.log10(wanted))
    lead = next(lead for lead in (1, 2, 5, 10) if lead * 10.0**decade >= wanted * (1 - 1e-9))
    step = lead * 10.0**decade
    return [float(f"{i * lead}e{decade}") for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
