"""The measures that Harrell's bootstrap corrects, for many fits' log-odds at once."""

from dataclasses import replace

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.auc import area
from roc_report.stats.calibration import intercept_and_slope
from roc_report.stats.cases import Cases
from roc_report.stats.logistic import probability
from roc_report.stats.table import stack

MOST_STEPS = 8


def performance(log_odds: Floats, cases: Cases, weights: Floats) -> Floats:
    """Rows (AUC, calibration slope, Brier score), for each row of `log_odds` and of `weights`. NaN where undefined."""
    risks = probability(log_odds)
    brier = np.vecdot(weights, np.square(risks - cases.positive)) / weights.sum(axis=1)
    return np.array([area(stack(log_odds, cases, weights)), _slopes(log_odds, risks, cases, weights), brier])


def _slopes(log_odds: Floats, risks: Floats, cases: Cases, weights: Floats) -> Floats:
    """Newton's method from a slope of 1. The few that do not settle get the careful fit."""
    intercept, slope = np.zeros(len(log_odds)), np.ones(len(log_odds))
    with np.errstate(all="ignore"):
        for _ in range(MOST_STEPS):
            residuals, variances = weights * (cases.positive - risks), weights * risks * (1 - risks)
            total = variances.sum(axis=1)
            center = np.vecdot(variances, log_odds) / total
            centered = log_odds - center[:, None]
            spread = np.vecdot(variances * centered, centered)
            step, shift = np.vecdot(residuals, centered) / spread, residuals.sum(axis=1) / total
            intercept, slope = intercept + shift - step * center, slope + step
            # The error left after a step is about its square.
            if (settled := (np.abs(step) + np.abs(shift) < 1e-3) & (spread > 1e-12 * total)).all():
                break
            risks = probability(intercept[:, None] + slope[:, None] * log_odds)
    for at in np.flatnonzero(~settled):
        found = intercept_and_slope(log_odds[at], replace(cases, weight=weights[at], cluster=None), 0.95)[1].value
        slope[at] = np.nan if found is None else found
    return slope
