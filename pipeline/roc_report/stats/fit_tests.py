"""Tests and summaries of a logistic fit as a whole, or of several of its coefficients."""

import math
from itertools import pairwise

import numpy as np

from roc_report.stats.arrays import Floats, blocks
from roc_report.stats.bands import quantile_edges
from roc_report.stats.distributions import chi_square_p, special
from roc_report.stats.estimate import ChiSquare
from roc_report.stats.logistic import Regression, probability
from roc_report.stats.table import ScoreTable

MOST_DELETED = 300
"""Among more clusters than this, one weighs so little that its rows' own leverages will do."""


def null_deviance(table: ScoreTable) -> float:
    n = table.positives + table.negatives
    return -2 * math.fsum(size * math.log(size / n) for size in (table.positives, table.negatives))


def pseudo_r2(deviance: float, table: ScoreTable) -> tuple[float, float]:
    """Nagelkerke's and McFadden's."""
    null, n = null_deviance(table), table.positives + table.negatives
    return math.expm1((deviance - null) / n) / math.expm1(-null / n), 1 - deviance / null


def hosmer_lemeshow(table: ScoreTable) -> ChiSquare | None:
    """From a fit's log-odds on its own rows, in a simple random sample. None where ties leave under three groups."""
    ends = np.r_[0, table.position(quantile_edges(table, 10)), len(table)]
    if (df := len(ends) - 3) < 1:
        return None
    ill, well = ([_expected(table.between(*group), sign) for group in pairwise(ends.tolist())] for sign in (1, -1))
    observed, expected = np.r_[np.diff(table.fn[ends]), np.diff(table.tn[ends])], np.r_[ill, well]
    statistic = float(np.sum((observed - expected) ** 2 / np.maximum(expected, 1e-200)))
    return ChiSquare(statistic, df, chi_square_p(statistic, df))


def _expected(group: ScoreTable, sign: int) -> float:
    return float(np.diff(group.fn + group.tn) @ probability(sign * group.scores))


def joint_test(values: Floats, covariance: Floats, units: int | None) -> ChiSquare | None:
    """Wald's test that all values are zero, with Hotelling's F tail where the covariance comes from `units` things.

    None where the covariance is singular, as it is with too few clusters for so many values.
    """
    df = len(values)
    if not df or (units is not None and units <= df) or not (covariance.diagonal() > 0).all():
        return None
    scale = covariance.diagonal() ** -0.5
    variances, directions = np.linalg.eigh(covariance * scale[:, None] * scale)
    if not variances[0] > 1e-13:
        return None
    statistic = float((values * scale @ directions) ** 2 @ (1 / variances))
    if units is None:
        return ChiSquare(statistic, df, chi_square_p(statistic, df))
    ratio = statistic * (units - df) / (df * (units - 1))
    return ChiSquare(statistic, df, float(special().fdtrc(df, units - df, ratio)))


def jackknife_covariance(problem: Regression, beta: Floats, information: Floats) -> Floats:
    """Of the coefficients, from leaving out each cluster, or else each case. NaN with no information left."""
    try:
        whitening = np.linalg.inv(np.linalg.cholesky(information))
    except np.linalg.LinAlgError:
        return np.full_like(information, np.nan)
    shifts, units = _deletions(problem, beta, whitening), problem.cases.unit_count
    return whitening.T @ (shifts @ shifts.T) @ whitening * (1 - 1 / units if units > 1 else np.nan)


def _deletions(problem: Regression, beta: Floats, whitening: Floats) -> Floats:
    """How far the whitened coefficients move, by one Newton step, when each cluster or case is left out."""
    cases, x = problem.cases, np.empty((len(beta), problem.size))
    response, variance = np.empty((2, problem.size))
    for rows in blocks(problem.size):
        part = problem[rows]
        x[:, rows] = whitening @ part.x[:, :]
        response[rows], variance[rows], *_ = part.residuals(beta)
    if cases.cluster is not None and cases.unit_count <= MOST_DELETED:
        scores, scaled = x * cases.weighted(response), x * np.sqrt(cases.weighted(variance))
        order = cases.cluster.argsort()
        clusters = np.split(order, np.flatnonzero(np.diff(cases.cluster[order])) + 1)
        # The ridge settles directions that only the deleted cluster informs, along which its score is zero.
        whole = np.eye(len(x)) * (1 + 1e-6)
        return np.transpose(
            [
                np.linalg.solve(whole - scaled[:, rows] @ scaled[:, rows].T, scores[:, rows].sum(axis=1))
                for rows in clusters
            ]
        )
    leverage = np.einsum("ij,ij->j", x, x) * variance * (1 if cases.sampling is None else cases.sampling)
    response /= np.maximum(1 - leverage, 1e-6)
    if cases.cluster is None:
        return np.multiply(x, response if cases.squares is None else response * np.sqrt(cases.squares), out=x)
    return np.array([np.bincount(cases.cluster, cases.weighted(column * response)) for column in x])
