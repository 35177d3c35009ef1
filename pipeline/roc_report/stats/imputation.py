"""Values for the gaps in predictors, learnt from training rows. Arrays have one row for each predictor."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Flags, Floats, Ints

MOST_STEPS = 50
SETTLED = 1e-4
"""EM stops when no mean or covariance of the standardized columns moves by more."""


def medians(x: Floats, weight: Floats | None) -> Floats:
    """Of each predictor's known values, as if a row were repeated by its weight. NaN where none is known."""
    if weight is None:
        ordered, known = np.sort(x, axis=1), np.count_nonzero(~np.isnan(x), axis=1)
        lower, upper = (known - 1) // 2, known // 2
    else:
        x = np.where(weight > 0, x, np.nan)
        order = x.argsort(axis=1)
        ordered = np.take_along_axis(x, order, axis=1)
        running = (weight[order] * ~np.isnan(ordered)).cumsum(axis=1)
        lower, upper = ((running < running[:, -1:] * half).sum(axis=1) for half in (0.5 - 1e-13, 0.5 + 1e-13))
    each = np.arange(len(x))
    return np.asarray((ordered[each, lower] + ordered[each, upper]) / 2)


class NormalModel(NamedTuple):
    """A joint normal model of the predictors. It holds the linear regression of any of them on any others."""

    mean: Floats
    deviation: Floats
    precision: Floats
    """The inverse covariance of the columns, each divided by its deviation."""

    def filled(self, x: Floats) -> Floats:
        """Each gap gets its regression on the row's known values."""
        x, rows = x.copy(), np.isnan(x).any(axis=0)
        gaps = np.isnan(x[:, rows])
        z = np.where(gaps, 0, (x[:, rows] - self.mean[:, None]) / self.deviation[:, None])
        _expect(z, list(_patterns(gaps)), self.precision, np.ones(z.shape[1]))
        x[:, rows] = np.where(gaps, self.mean[:, None] + self.deviation[:, None] * z, x[:, rows])
        return x


def normal_model(x: Floats, weight: Floats | None, cases: float) -> NormalModel:
    """By maximum likelihood (EM), with (predictors / cases)² added to each variance to steady it in short tables.

    Every predictor needs a known value.
    """
    weight = np.full(x.shape[1], 1 / x.shape[1]) if weight is None else weight / weight.sum()
    gaps = np.isnan(x)
    known = ~gaps @ weight
    center = np.where(gaps, 0, x) @ weight / known
    z = np.where(gaps, 0, x - center[:, None])
    deviation = np.sqrt(np.square(z) @ weight / known)
    deviation[deviation <= 1e-14 * np.abs(center)] = 1
    z /= deviation[:, None]

    partial = gaps.any(axis=0)
    whole_sum, whole_products = _moments(z[:, ~partial], weight[~partial])
    z, gaps, weight = z[:, partial], gaps[:, partial], weight[partial]
    patterns, ridge = list(_patterns(gaps)), max((len(x) / cases) ** 2, 1e-8) * np.eye(len(x))
    mean, covariance = np.zeros(len(x)), np.eye(len(x))
    for _ in range(MOST_STEPS):
        expected = np.where(gaps, 0, z - mean[:, None])
        uncertainty = _expect(expected, patterns, _inverse(covariance), weight)
        total, products = _moments(expected + mean[:, None], weight)
        before, mean = (mean, covariance), total + whole_sum
        covariance = products + whole_products + uncertainty - np.outer(mean, mean) + ridge
        if max(np.abs(mean - before[0]).max(), np.abs(covariance - before[1]).max()) < SETTLED:
            break
    return NormalModel(center + deviation * mean, deviation, _inverse(covariance))


def _inverse(covariance: Floats) -> Floats:
    return np.asarray(np.linalg.inv(covariance), dtype=np.float64)


def _moments(z: Floats, weight: Floats) -> tuple[Floats, Floats]:
    return z @ weight, (z * weight) @ z.T


class _Patterns(NamedTuple):
    """Rows with equally many gaps, which can be solved as one batch."""

    rows: Ints
    pattern: Ints
    """Of each row."""
    missing: Ints
    """Each pattern's predictors."""


def _patterns(gaps: Flags) -> Iterator[_Patterns]:
    counts = gaps.sum(axis=0)
    for count in np.unique(counts):
        alike = np.flatnonzero(counts == count)
        for rows in np.array_split(alike, min(len(alike) * count**2 // 2**22 + 1, len(alike))):
            packed = np.ascontiguousarray(np.packbits(gaps[:, rows].T, axis=1))
            _, first, pattern = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
            yield _Patterns(rows, pattern, gaps[:, rows[first]].T.nonzero()[1].reshape(-1, count))


def _expect(z: Floats, patterns: list[_Patterns], precision: Floats, weight: Floats) -> Floats:
    """Fills centered columns, whose gaps hold zero, in place. Returns the weighted sum of the gaps' covariances."""
    pull, uncertainty = precision @ z, np.zeros(precision.size)
    for rows, pattern, missing in patterns:
        cells = missing[:, :, None] * len(z) + missing[:, None, :]
        covariances = np.linalg.inv(precision.take(cells))
        gaps = missing[pattern], rows[:, None]
        z[gaps] = -np.einsum("rij,rj->ri", covariances[pattern], pull[gaps])
        shares = np.bincount(pattern, weight[rows])[:, None, None]
        uncertainty += np.bincount(cells.ravel(), (covariances * shares).ravel(), precision.size)
    return uncertainty.reshape(precision.shape)
