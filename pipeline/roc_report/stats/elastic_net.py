"""Ridge and lasso logistic regression on glmnet's scale: mean log-loss, standardized columns, a free intercept."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.proximal import Batch, wrong_class

EXACT, ROUGH = 1e-14, 3e-5
"""The share of its objective that a last step may still gain: in a fit that is reported, and on the way."""
LASSO_FALL, RIDGE_FALL = 0.57, 0.33
"""From one lambda to the next that inner folds try."""
FEW_COLUMNS = 40
"""Up to here, a lasso gains nothing by setting columns aside."""
CANDIDATES = 12
MANY_ROWS = 1000
"""From here on, folds mostly keep the same columns, so they share one working set."""


class Tuning(NamedTuple):
    best: float
    lambdas: Floats
    """Those tried, falling."""
    deviance: Floats
    """Mean held-out deviance at each."""


class PenalizedRegression:
    """`x` has one row for each coefficient, the intercept's first. Coefficients come back on its scale."""

    def __init__(self, x: Floats, cases: Cases, lasso: bool) -> None:
        self.lasso = lasso
        self.rows = slice(None) if cases.weight is None or cases.weight.all() else cases.weight > 0
        x, cases = x[:, self.rows], cases[self.rows]
        self.weight = cases.weighted(np.ones(len(cases)))
        self.weight /= self.weight.sum()
        self.positive = cases.positive
        self.x, self.center, self.spread = _standardized(x, self.weight)
        self.x *= np.where(cases.positive, 1.0, -1.0)
        prevalence = self.weight @ cases.positive
        slopes = self.x[1:] @ (self.weight * np.abs(cases.positive - prevalence))
        # As in glmnet: where the lasso keeps nothing, and a thousand times that for ridge.
        self.largest = max(float(np.abs(slopes).max(initial=0)), 1e-10) * (1 if lasso else 1000)
        self.ratio = (0.01 if len(cases) < len(x) - 1 else 0.0001) ** (1 / 99)

    def lambdas(self, positions: Ints | None = None) -> Floats:
        """glmnet's hundred values, or those at some positions of the same sequence."""
        return np.asarray(self.largest * self.ratio ** (np.arange(100) if positions is None else positions))

    def fit(self, strength: float) -> Floats:
        return np.asarray(self.path([strength])[0])

    def path(self, lambdas: Sequence[float], tolerance: float = EXACT) -> Floats:
        """One row of coefficients for each of some falling lambdas."""
        fits, found, above = self._fits(self.weight[None]), [], self.largest
        for strength in lambdas:
            # A wide lasso is quickest when it gains a few columns at a time.
            while isinstance(fits, _WorkingSets) and (above := above / 3) > strength:
                fits.minimize(above, 10 * ROUGH)
            fits.minimize(above := strength, tolerance)
            found.append(fits.coefficients()[0])
        beta: Floats = np.array(found) / self.spread
        beta[:, 0] -= beta @ self.center
        return beta

    def tune(self, fold: Ints) -> Tuning:
        """The lambda of least held-out deviance. Each training set needs both classes, and is standardized alone."""
        fold = np.unique(fold[self.rows], return_inverse=True)[1]
        training = self.weight * (fold != np.arange(fold.max() + 1)[:, None])
        training /= training.sum(axis=1, keepdims=True)
        fits, own = self._fits(training), fold * len(fold) + np.arange(len(fold))
        positions: list[int] = []
        deviance: list[float] = []
        for position in self._positions():
            fits.minimize(self.largest * self.ratio**position, ROUGH)
            positions.append(position)
            deviance.append(2 * float(self.weight @ np.logaddexp(0, -fits.margins().take(own))))
            if _settled(deviance, len(fold)):
                break
        best = self.largest * self.ratio ** _lowest(positions, deviance)
        return Tuning(best, self.lambdas(np.array(positions)), np.array(deviance))

    def _positions(self) -> range:
        """A coarser part of the sequence. Ridge goes on past its end, where glmnet often stops short of the best."""
        stride = round(math.log(LASSO_FALL if self.lasso else RIDGE_FALL, self.ratio))
        last = 99 if self.lasso else round(math.log(1e-7, self.ratio))
        return range(0, last + stride, stride)

    def _fits(self, weight: Floats) -> "_Fits":
        start = np.zeros((len(weight), len(self.x)))
        start[:, 0] = np.log(weight @ self.positive) - np.log(weight @ ~self.positive)
        scale = np.ones(start.shape) if len(weight) == 1 else _deviations(self.x, weight)
        scale[:, 0] = 0
        if self.lasso and len(self.x) > FEW_COLUMNS:
            return _WorkingSets(self.x, weight, scale, start)
        if not self.lasso and len(self.x) > weight.shape[1] + 1:
            return _Kernels(self.x, weight, scale, start)
        return _Fits(Batch(self.x[None], weight, scale, self.lasso, start))


def _standardized(x: Floats, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """The columns, their means and their deviations. A constant column becomes zero."""
    highest, lowest = x.max(axis=1), x.min(axis=1)
    reach = np.where(highest - lowest > 1e-14 * np.abs(highest), highest - lowest, np.inf)
    center = x @ weight
    x = x - center[:, None]
    x /= reach[:, None]
    deviation = np.sqrt(np.einsum("ij,ij,j->i", x, x, weight))
    deviation[deviation == 0] = 1
    x /= deviation[:, None]
    x[0], center[0], reach[0] = 1, 0, 1
    return x, center, reach * deviation


def _deviations(x: Floats, weight: Floats) -> Floats:
    """Of each column in each training set. Where it is constant, any penalty keeps its coefficient at zero."""
    variance = weight @ np.square(x).T - np.square((weight * x[0]) @ x.T)
    return np.sqrt(np.where(variance > 1e-13, variance, 1))


def _settled(deviance: Sequence[float], rows: int) -> bool:
    """Whether the held-out deviance has clearly turned, or has stopped moving."""
    best, recent = min(deviance), deviance[-3:]
    turned = len(deviance) > 2 and (min(recent[1:]) - best) * rows > 4
    return turned or (len(deviance) > 3 and max(recent) - min(recent) < 2e-4 * (deviance[0] - best))


def _lowest(positions: Sequence[int], deviance: Sequence[float]) -> int:
    """The position nearest the foot of a parabola through the lowest deviance and its neighbors."""
    best = int(np.argmin(deviance))
    if best in (0, len(deviance) - 1):
        return positions[best]
    before, at, after = deviance[best - 1 : best + 2]
    return positions[best] + round(positions[1] * (before - after) / (2 * (before - 2 * at + after)))


class _Fits:
    """A batch of fits that moves down the path."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.beta = batch, batch.at.beta

    def minimize(self, strength: float, tolerance: float) -> None:
        self.beta = self.batch.minimize(strength, tolerance)

    def margins(self) -> Floats:
        return self.batch.margins(self.beta)

    def coefficients(self) -> Floats:
        return self.beta


class _Kernels(_Fits):
    """Wide ridge depends on the columns only through the rows' inner products, so a root of those stands for them."""

    def __init__(self, x: Floats, weight: Floats, scale: Floats, start: Floats) -> None:
        self.x, self.scale, rows = x, scale, x.shape[1]
        roots = np.empty((len(weight), rows + 1, rows))
        roots[:, 0] = x[0]
        for root, deviations in zip(roots, scale, strict=True):
            scaled = x[1:] / deviations[1:, None]
            kernel = scaled.T @ scaled
            root[1:] = np.linalg.cholesky(kernel + 1e-12 * (kernel.trace() + 1) * np.eye(rows)).T
        penalized = np.tile(np.arange(rows + 1) > 0, (len(weight), 1)).astype(np.float64)
        super().__init__(Batch(roots, weight, penalized, False, start[:, : rows + 1]))

    def coefficients(self) -> Floats:
        dual = np.linalg.solve(self.batch.x[:, 1:], self.beta[:, 1:, None])[:, :, 0]
        return np.hstack([self.beta[:, :1], dual @ self.x[1:].T / self.scale[:, 1:] ** 2])


class _WorkingSets(_Fits):
    """A wide lasso is solved on its kept columns and the likeliest others, until no column outside would enter."""

    def __init__(self, x: Floats, weight: Floats, scale: Floats, start: Floats) -> None:
        self.x, self.weight, self.scale = x, weight, scale
        self.inverse_scale = 1 / np.where(scale > 0, scale, 1)
        self.columns, self.beta = np.zeros((len(weight), 1), dtype=np.intp), start[:, :1]
        self.slopes = self._slopes(self.beta * x[0])

    def minimize(self, strength: float, tolerance: float) -> None:
        while True:
            self._choose_columns(strength)
            super().minimize(strength, tolerance)
            self.slopes = self._slopes(self.margins())
            outside = self.slopes > strength * (1 + math.sqrt(tolerance))
            np.put_along_axis(outside, self.columns, False, axis=1)
            if not outside.any():
                return

    def coefficients(self) -> Floats:
        beta = np.zeros(self.scale.shape)
        np.put_along_axis(beta, self.columns, self.beta, axis=1)
        return beta

    def _slopes(self, margins: Floats) -> Floats:
        slopes = (self.weight * wrong_class(margins)) @ self.x.T
        slopes *= self.inverse_scale
        return np.abs(slopes, out=slopes)

    def _choose_columns(self, strength: float) -> None:
        beta, priority = self.coefficients(), self.slopes
        priority[beta != 0] = priority[:, 0] = np.inf
        if self.x.shape[1] > MANY_ROWS:
            priority = priority.max(axis=0, keepdims=True)
        kept, wanted = (int(np.count_nonzero(priority > limit, axis=1).max()) for limit in (1e300, strength))
        size = min(wanted + CANDIDATES // 2, kept + max(2 * CANDIDATES, kept // 2), len(self.x))
        columns = np.sort(priority.argpartition(-size, axis=1)[:, -size:], axis=1)
        self.columns = np.broadcast_to(columns, (len(beta), size))
        scale, start = (np.take_along_axis(each, self.columns, axis=1) for each in (self.scale, beta))
        self.batch = Batch(self.x[columns], self.weight, scale, True, start)
