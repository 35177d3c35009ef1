"""Tests of whether AUCs, or two models' calls, differ."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.auc import NO_VARIANCE, Areas, padded, refit_variances
from roc_report.stats.cases import Cases
from roc_report.stats.distributions import chi_square_p, normal_limit, normal_p
from roc_report.stats.estimate import ChiSquare, Measured
from roc_report.stats.metrics import mcnemar_p


def auc_difference(pair: Areas, learnt: Sequence[int], confidence: float) -> Measured:
    """Paired DeLong. With no variance, p is 1 for no difference and otherwise unknown."""
    difference, apart = float(pair.values[0] - pair.values[1]), pair.covariance.trace()
    variance = apart - 2 * pair.covariance[0, 1]
    if not variance > max(1e-13 * apart, NO_VARIANCE):
        return Measured(0.0, p=1.0) if abs(difference) < 1e-13 else Measured(difference)
    # The folds' correlation can at most double a variance, which matters where two fits share most of their terms.
    correlated, shortfall = _refits(pair, learnt).sum(axis=0)
    variance += min(correlated, variance) + shortfall
    se = math.sqrt(variance)
    margin = normal_limit(confidence) * se
    return Measured(
        difference, max(difference - margin, -1), min(difference + margin, 1), se, normal_p(difference / se)
    )


def _refits(areas: Areas, learnt: Sequence[int]) -> Floats:
    """A shortfall counts twice in a test, since one weak fit's collapse would otherwise crown its equal."""
    each = map(refit_variances, areas.values, areas.covariance.diagonal(), learnt)
    return np.array([(correlated, 2 * shortfall) for correlated, shortfall in each])


def paired_equality(areas: Areas, learnt: Sequence[int]) -> ChiSquare | None:
    """DeLong's test across all the curves."""
    return _equality(areas.values, areas.covariance + np.diag(_refits(areas, learnt).sum(axis=1)))


def group_equality(groups: Sequence[Areas]) -> ChiSquare | None:
    """One score in separate sets of cases, which are correlated only through clusters that they share."""
    values = np.array([group.values[0] for group in groups])
    variances = np.array([group.covariance[0, 0] for group in groups])
    correlation = np.eye(len(groups))
    if influences := [group.influence for group in groups if group.influence is not None]:
        shares = padded(influences)[:, 0]
        shares /= np.maximum(np.linalg.norm(shares, axis=1, keepdims=True), NO_VARIANCE)
        correlation = shares @ shares.T
    return _equality(values, correlation * np.sqrt(np.outer(variances, variances)))


def _equality(values: Floats, covariance: Floats) -> ChiSquare | None:
    """Wald's test that all values are one. Scores that rank alike add no degree of freedom."""
    if np.isnan(covariance).any():
        return None
    contrasts = np.eye(len(values))[1:] - np.eye(len(values))[0]
    variances, directions = np.linalg.eigh(contrasts @ covariance @ contrasts.T)
    varying = variances > max(1e-12 * covariance.max(), NO_VARIANCE)
    differences = directions.T @ contrasts @ values
    if not varying.any() or np.abs(differences[~varying]).max(initial=0) > 1e-7:
        return None
    statistic, df = float(differences[varying] ** 2 @ (1 / variances[varying])), int(varying.sum())
    return ChiSquare(statistic, df, chi_square_p(statistic, df))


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


def mcnemar(only_a: Flags, only_b: Flags, cases: Cases) -> float:
    """The p-value, from the cases that only one model gets right."""
    for_a, for_b = cases.total(only_a), cases.total(only_b)
    if not for_a + for_b:
        return 1.0
    design_effect = 1.0 if cases.is_simple else cases.design_effect(np.subtract(only_a, only_b, dtype=np.float64))
    return mcnemar_p(for_a / design_effect, for_b / design_effect)


def paired_difference(
    only_a: Flags, only_b: Flags, members: Flags, cases: Cases, confidence: float
) -> tuple[float, float]:
    """Bonett and Price's limits for a's share of right calls less b's, among `members`, of whom there must be some."""
    only_a, only_b = only_a & members, only_b & members
    counts = np.array([cases.total(each) for each in (only_a, only_b, members)])
    difference = (counts[0] - counts[1]) / counts[2]
    if not cases.is_simple:
        deviations = (only_a - 1.0 * only_b - difference) * members
        # With no variation to judge by, each cluster's cases count as fully alike.
        counts /= cases.design_effect(deviations if cases.total(deviations**2) else members.astype(np.float64))
    n = counts[2] + 2
    for_a, for_b = (counts[:2] + 1) / n
    margin = normal_limit(confidence) * math.sqrt((for_a + for_b - (for_a - for_b) ** 2) / n)
    return float(max(min(for_a - for_b - margin, difference), -1)), float(
        min(max(for_a - for_b + margin, difference), 1)
    )
