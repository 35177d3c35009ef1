"""One small logistic model fitted to many training sets or resamples at once."""

import numpy as np

from roc_report.stats.arrays import Flags, Floats

MOST_STEPS = 14
BATCH_CELLS = 1 << 16
MOST_PRODUCTS = 1 << 22


def refit_many(x: Floats, positive: Flags, weights: Floats, start: Floats) -> tuple[Floats, Flags]:
    """The coefficients for each row of `weights`, and which of those fits converged.

    `x` is as a Regression's. A fit that separates, is singular or lies far from `start` does not converge.
    """
    newton = _Newton(x * (2.0 * positive - 1))
    betas, converged = np.array(np.broadcast_to(start, (len(weights), len(x)))), np.zeros(len(weights), dtype=bool)
    size = max(BATCH_CELLS // max(len(positive), len(x) ** 2), 1)
    for first in range(0, len(weights), size):
        active = np.arange(first, min(first + size, len(weights)))
        batch = weights[active]
        for _ in range(MOST_STEPS):
            steps, regular = newton.steps(betas[active], batch)
            betas[active[regular]] += steps[regular]
            # So short a step proves that the optimum is finite, and leaves an error of about its square.
            converged[active] = regular & (np.abs(steps).sum(axis=1) < 1e-6)
            if not (going := regular & ~converged[active]).all():
                active, batch = active[going], batch[going]
            if not len(active):
                break
    return betas, converged


class _Newton:
    def __init__(self, signed: Floats) -> None:
        self.x, self.upper = signed, np.triu_indices(len(signed))
        # With each case's products at hand, one matrix product gives the information of every fit.
        fits = len(self.upper[0]) * signed.shape[1] <= MOST_PRODUCTS
        self.products = (signed[self.upper[0]] * signed[self.upper[1]]).T if fits else None

    def steps(self, betas: Floats, weights: Floats) -> tuple[Floats, Flags]:
        """And which fits have information enough to take theirs."""
        wrong = 1 / (1 + np.exp(np.minimum(betas @ self.x, 300)))
        residuals = weights * wrong
        information = self._information(residuals * (1 - wrong))
        scale = np.maximum(information.diagonal(0, 1, 2), 1e-100) ** -0.5
        inverse = np.linalg.inv(information * scale[:, :, None] * scale[:, None] + 1e-12 * np.eye(len(self.x)))
        steps = scale * np.vecdot(inverse, (scale * (residuals @ self.x.T))[:, None])
        return steps, (np.abs(inverse.diagonal(0, 1, 2)).max(axis=1) < 1e8) & (np.abs(steps).max(axis=1) < 1e6)

    def _information(self, variances: Floats) -> Floats:
        if self.products is None:
            return np.array([(scaled := self.x * root) @ scaled.T for root in np.sqrt(variances)])
        information, (rows, columns) = np.empty((len(variances), len(self.x), len(self.x))), self.upper
        information[:, rows, columns] = information[:, columns, rows] = variances @ self.products
        return information
