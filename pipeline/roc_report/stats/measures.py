"""Metrics of one confusion matrix as estimates, with intervals that allow for clusters and sampling weights."""

from collections.abc import Iterable

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.confusion import Confusion, Tally
from roc_report.stats.distributions import few_units_factor
from roc_report.stats.estimate import Estimate, Undefined, finite
from roc_report.stats.metrics import METRICS, Formula, gradient


def measure(tally: Tally, confidence: float, names: Iterable[str] = METRICS) -> dict[str, Estimate]:
    with np.errstate(all="ignore"):
        return {name: _estimate(name, tally, confidence) for name in names}


def _estimate(name: str, tally: Tally, confidence: float) -> Estimate:
    metric = METRICS[name]
    value = finite(
        metric.value(_effective(tally, metric.variation, confidence) if metric.variation else tally.confusion)
    )
    if value is None:
        return Undefined(reason=metric.undefined)
    if metric.interval is None:
        return Estimate(value)
    low, high = metric.interval(_effective(tally, metric.value, confidence), confidence)
    return Estimate(value, finite(low), finite(high))


def _effective(tally: Tally, statistic: Formula, confidence: float) -> Confusion:
    """The counts divided by the design effect: as many independent cases as would be equally informative."""
    confusion, products, moments, clusters = tally
    if products is None and moments is None:
        return confusion
    cells, slopes = confusion.cells, gradient(statistic, confusion)
    if not (varies := slopes**2 @ cells > 1e-28):
        # A share of 0 or 1 shows no variation, so count each cluster's cases as fully alike.
        slopes = 1.0 * (gradient(statistic, confusion.with_cells(cells + 0.5)) != 0)
    variance = slopes**2 @ (cells if moments is None else _squared_weights(cells, moments, varies))
    if products is not None:
        involved, clustered = 1.0 * (slopes != 0), slopes @ products @ slopes
        fully_alike = (
            variance * (involved @ products @ involved) / (involved @ (cells if moments is None else moments[0]))
        )
        # What clustering adds is itself estimated, from the clusters of the classes that take part.
        units = int(max(clusters[0] * involved[1::2].any(), clusters[1] * involved[::2].any()))
        allowed = variance + (clustered - variance) * few_units_factor(units, confidence)
        variance = np.nanmax([variance, clustered, np.fmin(allowed, fully_alike), 0])
    design_effect = variance / (slopes**2 @ cells)
    return confusion.with_cells(cells / design_effect) if design_effect > 0 else confusion


def _squared_weights(cells: Floats, moments: Floats, varies: bool) -> Floats:
    """A sparse cell may lack its class's heavy cases by chance, so its typical weight takes in one of those."""
    squares, cubes = moments
    heavy: Floats = np.tile(np.nan_to_num((cubes[:2] + cubes[2:]) / (squares[:2] + squares[2:]), nan=1), 2)
    steadied: Floats = np.maximum(squares, cells * (squares + heavy**2) / (cells + heavy))
    return steadied if varies else cells * heavy


def at_prevalence(metrics: dict[str, Estimate], prevalence: float) -> dict[str, Estimate]:
    """Predictive values by Bayes' rule, their limits carried over from the likelihood ratios'."""
    sensitivity, specificity = (_triple(metrics[name]) for name in ("sensitivity", "specificity"))
    odds = prevalence / (1 - prevalence)
    with np.errstate(all="ignore"):
        # With an empty cell a ratio has no log interval; the two proportions' own limits stand in.
        positive = _or_else(_triple(metrics["lr_positive"]), sensitivity / (1 - specificity))
        negative = _or_else(_triple(metrics["lr_negative"])[[0, 2, 1]], (1 - sensitivity) / specificity)
        shares = {"ppv": 1 / (1 + 1 / (odds * positive)), "npv": 1 / (1 + odds * negative)}
    return {
        name: Undefined(reason=METRICS[name].undefined) if np.isnan(value) else Estimate(*map(finite, (value, *limits)))
        for name, (value, *limits) in shares.items()
    }


def _triple(estimate: Estimate) -> np.ndarray:
    return np.array([estimate.value, estimate.low, estimate.high], dtype=np.float64)


def _or_else(preferred: np.ndarray, other: np.ndarray) -> np.ndarray:
    return other if np.isnan(preferred).any() else preferred
