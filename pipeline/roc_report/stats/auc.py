"""The area under the ROC curve, its variance and its interval."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats, Ints, blocks
from roc_report.stats.cases import Cases
from roc_report.stats.distributions import normal_limit, normal_p
from roc_report.stats.estimate import Measured, finite
from roc_report.stats.table import ScoreTable

NO_VARIANCE = 1e-28
STRAY = 1 / 3
"""The part of a case, in each class, that an interval allows to have fallen at random."""
FEWEST_FOR_INTERVAL = 5


class Areas(NamedTuple):
    """Several scores' AUCs on the same cases."""

    values: Floats
    covariance: Floats
    """NaN where a class has a single case, or a single cluster."""
    influence: Floats | None = None
    """With clusters: each one's share in the error of each AUC."""


def doubled_wins(table: ScoreTable) -> Any:
    """Twice the pairs in which the positive case has the higher score, a tie counting half."""
    return sum(np.vecdot(np.diff(part.fn), table.wins(True, part)) for part in table.blocks())


def area(table: ScoreTable) -> Any:
    value = doubled_wins(table) / (2 * table.positives * table.negatives)
    return value if table.is_whole else _snapped(value)


def _snapped(values: Any) -> Any:
    """Products of fractional weights are rounded, which must not move an AUC off 0, 0.5 or 1."""
    halves = np.rint(2 * values) / 2
    return np.where(np.abs(values - halves) < 1e-13, halves, values)[()]


def delong(table: ScoreTable) -> tuple[Any, Any]:
    """The AUC and its variance for a simple random sample, read off a table or a stack of them."""
    value, variance = area(table), 0.0
    for positive, own, other in ((False, table.negatives, table.positives), (True, table.positives, table.negatives)):
        pairs_within = np.where(own > 1.5, own * (own - 1), np.nan)
        for part in table.blocks():
            deviations = table.wins(positive, part) - (2 * other * value)[..., None]
            counts = np.diff(part.fn if positive else part.tn)
            variance += np.vecdot(counts, deviations**2) / (4 * other**2 * pairs_within)
    return value, variance


def row_wins(table: ScoreTable, level: Ints, cases: Cases) -> Ints | Floats:
    """DeLong's placements times twice the other class's weight, in the narrowest type that holds them."""
    dtype = np.min_scalar_type(int(2 * cases.weight_sum)) if table.is_whole else np.float64
    by_level, wins = np.empty((len(table), 2), dtype=dtype), np.empty(len(level), dtype=dtype)
    for levels, part in zip(blocks(len(table), 4), table.blocks(), strict=True):
        by_level[levels, 0], by_level[levels, 1] = table.wins(False, part), table.wins(True, part)
    for rows in blocks(len(level), 4):
        by_level.take(2 * level[rows] + cases.positive[rows], out=wins[rows], mode="clip")
    return wins


def paired_areas(wins: Sequence[Ints | Floats], cases: Cases) -> Areas:
    """DeLong's covariance of scores on the same cases; Obuchowski's with clusters. Either takes sampling weights."""
    negatives, positives = cases.weight_sums
    pairs = 2 * positives * negatives

    def block(rows: slice) -> Floats:
        return np.array([each[rows] for each in wins], dtype=np.float64)

    won = [block(rows) @ cases[rows].weighted(cases.positive[rows].astype(np.float64)) for rows in blocks(len(cases))]
    values = np.sum(won, axis=0) / pairs
    values = values if cases.is_whole else _snapped(values)
    expected = 2.0 * np.outer(values, [positives, negatives])
    correction = np.array([units / (units - 1) if units > 1 else np.nan for units in cases.units])
    if cases.cluster is not None:
        sizes = cases.cluster_sizes
        totals = np.array([cases.by_class(cases.cluster, sizes.shape[1], each.astype(np.float64)) for each in wins])
        negative, positive = ((totals - expected[:, :, None] * sizes) / pairs).transpose(1, 0, 2)
        clusters = cases.unit_count
        across = negative @ positive.T * clusters / max(clusters - 1, 1)
        covariance = correction[0] * negative @ negative.T + correction[1] * positive @ positive.T + across + across.T
        return Areas(values, covariance, negative + positive)
    covariance = np.zeros((len(wins), len(wins)))
    for rows in blocks(len(cases)):
        side = cases.positive[rows].astype(np.intp)
        deviation = block(rows) - expected.take(side, axis=1)
        factor = correction[side] if cases.squares is None else correction[side] * cases.squares[rows]
        covariance += (deviation * factor) @ deviation.T
    return Areas(values, covariance / pairs**2)


def score_areas(table: ScoreTable, level: Ints, cases: Cases) -> Areas:
    if not cases.is_simple:
        return paired_areas([row_wins(table, level, cases)], cases)
    value, variance = delong(table)
    return Areas(np.array([value]), np.array([[variance]]))


def mean_of_folds(folds: Sequence[Areas]) -> Areas:
    """A fold too small for a variance of its own gives its squared distance from the mean instead."""
    if len(folds) == 1:
        return folds[0]
    count, values = len(folds), np.mean([fold.values for fold in folds], axis=0)
    covariance = np.zeros((len(values), len(values)))
    for fold in folds:
        scatter = np.outer(fold.values - values, fold.values - values) * count / (count - 1)
        covariance += scatter if np.isnan(fold.covariance).any() else fold.covariance
    influences = [fold.influence for fold in folds if fold.influence is not None]
    return Areas(values, covariance / count**2, padded(influences).sum(axis=0) / count if influences else None)


def padded(influences: Sequence[Floats]) -> Floats:
    """Influences of different sets of cases, over all the clusters of any."""
    width = max(each.shape[1] for each in influences)
    return np.array([np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in influences])


def refit_variances(value: float, variance: float, learnt: int, share: float = 1.0) -> tuple[float, float]:
    """The two things that refitting adds to the variance of a cross-validated AUC (see docs/methods.md).

    Each fold helps to fit the others' models, so their errors are correlated: enough to double the variance where
    the fit is all noise, and less as the signal outgrows the coefficients learnt. And a mean below 0.5 comes from
    folds that pull against each other, not from a fit worse than chance, so half that shortfall counts as error.
    A subgroup bears both by its `share` of the cases, since the others did the rest of the fitting.
    """
    if not learnt:
        return 0.0, 0.0
    shortfall = (share * max(0.5 - value, 0) / 2) ** 2
    if not variance > NO_VARIANCE:
        return 0.0, shortfall
    signal = max(value - 0.5, 0) ** 2 / (share * variance)
    return share * variance * 2 * learnt / (2 * learnt + signal), shortfall


def selection_variance(value: float, variance: float, candidates: int) -> float:
    """What picking the best of so many columns in each training set adds to a validated AUC's variance.

    The folds mostly agree on a winner, whose luck they then share. That fades once its lead outgrows the best that
    chance would give, which is a z of about √(2 ln candidates).
    """
    shortfall = (max(0.5 - value, 0) / 2) ** 2
    if not variance > NO_VARIANCE:
        return shortfall
    breadth, signal = math.log(candidates), max(value - 0.5, 0) ** 2 / variance
    return variance * (1 + breadth / 2) / (1 + (signal / (4 + 4 * breadth)) ** 2) + shortfall


def auc_estimate(value: float, variance: float, units: tuple[int, int], confidence: float) -> Measured:
    """The interval is on the logit scale or, where the variance is zero or unknown, Newcombe's."""
    units = max(units[0], 1), max(units[1], 1)
    low, high = (
        _lower_limit(value, variance, units, confidence),
        1 - _lower_limit(1 - value, variance, units, confidence),
    )
    if has_variance(value, variance):
        return Measured(value, low, high, math.sqrt(variance))
    return Measured(value, low, high, None if math.isnan(variance) else 0.0)


def too_few_for_interval(units: tuple[int, int]) -> bool:
    """Below the sizes at which benchmarks/simulation.py vouches for the interval."""
    return min(units) < FEWEST_FOR_INTERVAL


def _lower_limit(value: float, variance: float, units: tuple[int, int], confidence: float) -> float:
    """A small sample often lacks the rare cases that lie deep in the other class, and then overrates AUC and precision.

    So the limit is no higher than it would be with a stray part of a case added to each class.
    """
    plain = (
        _logit_limit(value, variance, confidence)
        if has_variance(value, variance)
        else _score_limit(value, units, confidence)
    )
    if math.isnan(variance):
        return plain
    m, n = units[0] + STRAY, units[1] + STRAY
    kept = units[0] * units[1] / (m * n)
    shrunk = 0.5 + (value - 0.5) * kept
    # A stray case's placement is uniform: its mean is 1/2 and its variance 1/12.
    added = STRAY * ((shrunk - 0.5) ** 2 + 1 / 12) * (1 / m**2 + 1 / n**2)
    return min(plain, _logit_limit(shrunk, max(variance, 0) * kept**2 + added, confidence))


def _logit_limit(value: float, variance: float, confidence: float) -> float:
    stretch = math.exp(min(normal_limit(confidence) * math.sqrt(variance) / (value * (1 - value)), 700))
    return value / (value + (1 - value) * stretch)


def has_variance(value: float, variance: float) -> bool:
    return variance > NO_VARIANCE and 0 < value < 1


def _score_limit(value: float, units: tuple[int, int], confidence: float) -> float:
    """The lowest true AUC from which `value` is no surprise (Newcombe 2006, method 5)."""
    m, n = units
    low, high = 0.0, value
    for _ in range(60):
        auc = (low + high) / 2
        variance = auc * (1 - auc) * (1 + ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / (m * n)
        low, high = (auc, high) if (value - auc) ** 2 > normal_limit(confidence) ** 2 * variance else (low, auc)
    return low


def chance_z(table: ScoreTable) -> Any:
    """How far the AUC is from 0.5, in a simple random sample. Mann and Whitney's variance holds in the far tail."""
    n = table.positives + table.negatives
    shares = ((np.diff(part.fn + part.tn).T / n).T for part in table.blocks())
    tie_correction = 1 - sum(np.vecdot(each, each**2) for each in shares)
    variance = tie_correction * n**2 / (12 * (n - 1) * table.positives * table.negatives)
    return (area(table) - 0.5) / np.sqrt(np.where(variance > 0, variance, np.nan))


def _design_chance_z(table: ScoreTable, level: Ints, cases: Cases) -> float:
    """The same rank statistic over its spread between clusters, or weighted cases. About zero, it is safe with few."""
    below = table.fn + table.tn
    shares = (below[:-1] + below[1:] - below[-1])[level] * (cases.positive - table.positives / below[-1])
    scatter = cases.scatter(shares)
    return cases.total(shares) / math.sqrt(scatter) if scatter else math.nan


def chance_p(table: ScoreTable, level: Ints, cases: Cases) -> float | None:
    """Mann and Whitney's two-sided test of an AUC of 0.5, without continuity correction."""
    with np.errstate(all="ignore"):
        return finite(normal_p(chance_z(table) if cases.is_simple else _design_chance_z(table, level, cases)))
