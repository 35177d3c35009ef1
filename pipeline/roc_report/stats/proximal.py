"""Proximal Newton steps for a batch of ridge or lasso logistic fits that differ in their rows' weights."""

from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats

MOST_STEPS = 200
BLOCK = 1 << 11
"""Rows at a time: ten fits' margins then stay in the cache."""
CERTAIN = 40.0
"""A margin past which a case's loss is below rounding."""
DAMPING = 1e-10
"""Keeps a step defined where columns repeat. It moves no optimum."""


class Point(NamedTuple):
    beta: Floats
    loss: Floats
    score: Floats
    """Minus the loss's gradient."""


class Batch:
    """Each fit minimizes its weighted log-loss plus λ Σ|sβ| or λ/2 Σ(sβ)², where s is its row of `scale`.

    `x` holds one design for all fits, or one for each, with the negatives' entries negated: βx is then a case's
    margin, the log-odds of its own class. Each row of `weight` adds up to 1.
    """

    def __init__(self, x: Floats, weight: Floats, scale: Floats, lasso: bool, start: Floats) -> None:
        self.x, self.weight, self.scale, self.lasso = x, weight, scale, lasso
        self.blocks = [slice(first, first + BLOCK) for first in range(0, x.shape[2], BLOCK)]
        self.at = self._point(start)
        self.information = self._information()

    def minimize(self, strength: float, tolerance: float) -> Floats:
        """Carries on from the last call, and keeps its information matrices while they give quick progress."""
        last_gain = np.inf
        for _ in range(MOST_STEPS):
            step = self._step(strength)
            penalty = self._penalty(self.at.beta, strength)
            gains = np.vecdot(self.at.score, step) + penalty - self._penalty(self.at.beta + step, strength)
            if (gain := (gains / (self.at.loss + penalty)).max()) < tolerance:
                break
            self.at = self._descend(step, self.at.loss + penalty, strength)
            if gain > last_gain / 30:
                self.information = self._information()
            last_gain = gain
        else:
            return self.at.beta
        return self.at.beta + step

    def margins(self, beta: Floats, rows: slice = slice(None)) -> Floats:
        # With one design this is one matrix product, several times quicker than a product for each fit.
        return (beta.reshape(len(self.x), -1, beta.shape[1]) @ self.x[:, :, rows]).reshape(len(beta), -1)

    def _point(self, beta: Floats) -> Point:
        loss, score = np.zeros(len(beta)), np.zeros(beta.shape)
        for rows in self.blocks:
            weight, margins = self.weight[:, rows], self.margins(beta, rows)
            np.minimum(margins, CERTAIN, out=margins)
            inverse = np.exp(margins)
            inverse += 1
            loss -= np.vecdot(weight, margins)
            loss += np.vecdot(weight, np.log(inverse, out=margins))
            residuals = np.divide(weight, inverse, out=inverse).reshape(len(self.x), -1, weight.shape[1])
            score += (residuals @ self.x[:, :, rows].mT).reshape(beta.shape)
        return Point(beta, loss, score)

    def _information(self) -> Floats:
        fits, size = self.scale.shape
        information = np.tile(DAMPING * np.eye(size), (fits, 1, 1))
        for rows in self.blocks:
            wrong = wrong_class(self.margins(self.at.beta, rows))
            roots = np.sqrt(self.weight[:, rows] * wrong * (1 - wrong))
            for fit, root in enumerate(roots):
                scaled = self.x[fit % len(self.x), :, rows] * root
                information[fit] += scaled @ scaled.T
        return information

    def _penalty(self, beta: Floats, strength: float) -> Floats:
        scaled = self.scale * beta
        return np.asarray(strength * (np.abs(scaled).sum(axis=1) if self.lasso else np.vecdot(scaled, scaled) / 2))

    def _step(self, strength: float) -> Floats:
        beta, _, score = self.at
        if self.lasso:
            return quadratic_lasso(self.information, score, beta, strength * self.scale) - beta
        ridge = strength * self.scale**2
        curvature = self.information.copy()
        np.einsum("fii->fi", curvature)[:] += ridge
        return _solve(curvature, score - ridge * beta)

    def _descend(self, step: Floats, objective: Floats, strength: float) -> Point:
        for _ in range(60):
            trial = self._point(self.at.beta + step)
            worse = trial.loss + self._penalty(trial.beta, strength) > objective + 1e-13
            if not worse.any():
                break
            step[worse] /= 2
        return trial


def wrong_class(margins: Floats) -> Floats:
    """The probability of the class that a case is not in."""
    odds: Floats = np.exp(np.minimum(margins, CERTAIN))
    return 1 / (1 + odds)


def quadratic_lasso(information: Floats, score: Floats, start: Floats, threshold: Floats) -> Floats:
    """The exact minimum of each fit's quadratic model about `start` plus Σ threshold |β|, by an active-set method.

    With the signs held, the minimum is one linear solve. A move stops where a coefficient reaches zero, which then
    leaves. After a whole move, those whose slope passes their threshold enter.
    """
    beta, slope, sign = start.copy(), score.copy(), np.sign(start)
    arrived, free = np.ones(len(beta), dtype=bool), threshold == 0
    for moves in range(20 * beta.shape[1]):
        entering = arrived[:, None] & (sign == 0) & ~free & (np.abs(slope) > threshold * (1 + 1e-9))
        fits = np.flatnonzero(~arrived | entering.any(axis=1) | (moves == 0))
        if not len(fits):
            break
        sign[entering] = np.sign(slope[entering])
        active, curvature = (sign[fits] != 0) | free[fits], information[fits]
        reduced = curvature * (active[:, :, None] & active[:, None, :])
        np.einsum("fii->fi", reduced)[:] += ~active
        move = _solve(reduced, (slope - threshold * sign)[fits] * active)
        crossing = (sign[fits] * (beta[fits] + move) < 0) & ~free[fits]
        reach = np.divide(-beta[fits], move, out=np.ones(move.shape), where=crossing)
        share = reach.min(axis=1, keepdims=True)
        move *= share
        staying = ~(crossing & (reach == share))
        beta[fits] = (beta[fits] + move) * staying
        sign[fits] *= staying
        slope[fits] -= (curvature @ move[:, :, None])[:, :, 0]
        arrived[fits] = ~crossing.any(axis=1)
    return np.asarray(beta)


def _solve(matrices: Floats, right: Floats) -> Floats:
    return np.asarray(np.linalg.solve(matrices, right[:, :, None])[:, :, 0], dtype=np.float64)
