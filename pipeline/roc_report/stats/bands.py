"""Score bands: who falls in each, what that says of their class, and how far their mix has shifted."""

from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import tally_bins
from roc_report.stats.estimate import Estimate, Undefined
from roc_report.stats.measures import measure
from roc_report.stats.metrics import NO_POSITIVES
from roc_report.stats.table import ScoreTable

TENTHS = 10
"""The bands of a population stability index, where a model states none."""
EMPTY_SHARE = 1e-4
"""What an empty band counts as in the population stability index, which would otherwise be infinite."""


class BandFigures(NamedTuple):
    n: int
    positive: int
    rate: Estimate
    lift: Estimate
    gain: Estimate
    likelihood_ratio: Estimate


def quantile_edges(table: ScoreTable, count: int) -> Floats:
    """The edges between `count` bands of about equal weight. Ties make fewer, so that none is empty."""
    below = table.fn + table.tn
    edges = table.quantiles(below, np.arange(1, count) / count)
    held, first = np.unique(below[table.position(edges)], return_index=True)
    return edges[first[held < below[-1]]]  # type: ignore[no-any-return]


def band_numbers(scores: Floats, edges: Floats, ties_below: bool = True) -> Ints:
    """Band i holds edges[i − 1] < score ≤ edges[i], and NaN is past the last. For so few edges a search is slower."""
    band = np.full(len(scores), len(edges), np.int8)
    for edge in edges:
        band -= scores <= edge if ties_below else scores < edge
    return band


def band_figures(band: Ints, count: int, cases: Cases, confidence: float) -> list[BandFigures]:
    """Bands are numbered from 0, the least risky."""
    alone, from_top = np.eye(count, dtype=bool), np.tri(count, dtype=bool).T
    tallies = tally_bins(band, np.r_[alone, from_top], cases)
    negatives, positives = cases.counts_by_class(band, count).astype(np.int64).tolist()
    prevalence = measure(tallies[0], confidence, ["prevalence"])["prevalence"].value
    found = []
    for i in range(count):
        rate, ratio = measure(tallies[i], confidence, ["ppv", "lr_positive"]).values()
        [gain] = measure(tallies[count + i], confidence, ["sensitivity"]).values()
        if rate.value is None:
            rate = ratio = Undefined(reason="the band is empty")
        elif ratio.value is None and cases.has_both:
            ratio = Undefined(reason="the band has no negative cases")
        found.append(BandFigures(negatives[i] + positives[i], positives[i], rate, _lift(rate, prevalence), gain, ratio))
    return found


def _lift(rate: Estimate, prevalence: float | None) -> Estimate:
    if rate.value is None:
        return rate
    if not prevalence:
        return Undefined(reason=NO_POSITIVES)
    return Estimate(*(None if at is None else at / prevalence for at in (rate.value, rate.low, rate.high)))


def psi(expected: Floats | Ints, actual: Floats | Ints) -> float:
    """The population stability index, from each band's count, weight or share. Neither side may be all empty."""
    before, after = (np.where(np.asarray(each) > 0, each / np.sum(each), EMPTY_SHARE) for each in (expected, actual))
    return float((after - before) @ np.log(after / before))
