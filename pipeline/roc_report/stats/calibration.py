"""Whether predicted probabilities mean what they say, and what acting on them is worth."""

from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats, Ints, blocks
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import tally_bins
from roc_report.stats.design_matrix import ScaledColumns
from roc_report.stats.distributions import normal_limit, wilson
from roc_report.stats.estimate import Estimate, Measured, Undefined, finite
from roc_report.stats.logistic import Regression, covariance, maximum_likelihood, probability
from roc_report.stats.measures import measure
from roc_report.stats.metrics import METRICS
from roc_report.stats.table import ScoreTable

REACH, BINS = 16.0, 3200
"""Drawings count cases in this many bins of log-odds, within ±REACH."""


def brier(log_odds: Floats, cases: Cases, confidence: float) -> Estimate:
    errors = probability(log_odds)
    errors -= cases.positive
    errors *= errors
    value = cases.total(errors) / cases.weight_sum
    errors -= value
    se = np.sqrt(cases.variance_of_total(errors)) / cases.weight_sum
    if not se > 1e-12 * value:
        return Estimate(value)
    margin = normal_limit(confidence) * float(se)
    return Estimate(value, max(value - margin, 0), min(value + margin, 1))


def observed_over_expected(log_odds: Floats, cases: Cases, confidence: float) -> Estimate:
    """The interval is on the log scale."""
    risk = probability(log_odds)
    observed, expected = cases.weight_sums[1], cases.total(risk)
    if not expected > 1e-200:
        return Undefined(reason="every probability is 0")
    ratio = observed / expected
    risk *= ratio
    risk -= cases.positive
    se = np.sqrt(cases.variance_of_total(risk)) / observed if observed else np.nan
    if not se > 1e-12:
        return Estimate(ratio)
    stretch = float(np.exp(normal_limit(confidence) * se))
    return Estimate(ratio, ratio / stretch, ratio * stretch)


def intercept_and_slope(log_odds: Floats, cases: Cases, confidence: float) -> tuple[Estimate, Estimate]:
    """The intercept holds the slope at 1. Probabilities of exactly 0 or 1 have no log-odds and take no part."""
    usable = np.isfinite(log_odds) if cases.weight is None else np.isfinite(log_odds) & (cases.weight > 0)
    if not usable.all():
        log_odds, cases = log_odds[usable], cases[usable]
    if not cases.has_both:
        undefined = Undefined(reason="a class has no probability strictly between 0 and 1")
        return undefined, undefined
    reach = float(max(log_odds.max(), -log_odds.min())) or 1.0
    ones = ScaledColumns.of([], len(cases))
    intercept = _last_coefficient(Regression(ones, cases, log_odds), np.zeros(1), 1, confidence)
    if np.ptp(log_odds) < 1e-9:
        return intercept, Undefined(reason="every case has the same probability")
    x = ScaledColumns([log_odds], np.zeros(1), np.array([reach]), len(cases))
    return intercept, _last_coefficient(Regression(x, cases), np.array([0, reach]), reach, confidence)


def _last_coefficient(problem: Regression, start: Floats, unit: float, confidence: float) -> Estimate:
    solution = maximum_likelihood(problem, start)
    if solution.separated:
        return Undefined(reason="the probabilities separate the classes")
    information = problem.sums(solution.beta).information if solution.information is None else solution.information
    variance = covariance(problem, solution.beta, information)[-1, -1]
    value, se = float(solution.beta[-1]) / unit, np.sqrt(variance) / unit if variance > 1e-24 else np.nan
    margin = normal_limit(confidence) * se
    return Measured(value, finite(value - margin), finite(value + margin), finite(se))


class Smooth(NamedTuple):
    """The observed share of positives as a smooth function of the probability."""

    x: Floats
    y: Floats
    trials: Floats
    """At each x, as many independent cases as would be equally informative."""
    errors: Floats
    """Each column is an independent part of the error in y."""
    risk: Floats
    """The cases' probabilities, in groups."""
    shares: Floats

    def band(self, confidence: float) -> tuple[Floats, Floats, Floats]:
        """Pointwise limits, by Wilson's method."""
        low, high = np.clip(wilson(self.y, self.trials, confidence), 0, 1)
        return self.x, low, high

    def ici(self, confidence: float) -> Estimate:
        """The mean distance from the diagonal. It errs by at most the curve's own mean error, which is simulated."""
        value = float(np.abs(np.interp(self.risk, self.x, self.y) - self.risk) @ self.shares)
        variances, directions = np.linalg.eigh(self.errors @ self.errors.T)
        if not variances[-1] > 1e-24:
            return Estimate(value)
        root = directions * np.sqrt(np.maximum(variances, 0)) @ directions.T
        draws = np.random.default_rng(0).normal(size=(500, len(root))) @ root
        nearest = np.rint(np.interp(self.risk, self.x, np.arange(len(self.x)))).astype(np.intp)
        margin = float(np.quantile(np.abs(draws) @ np.bincount(nearest, self.shares, len(self.x)), confidence))
        return Estimate(value, max(value - margin, 0), min(value + margin, 1))


class RiskBins(NamedTuple):
    edges: Floats
    """Probabilities. A bin holds its upper edge."""
    table: ScoreTable
    risk_below: Floats
    """At each edge, the sum of the probabilities below it."""
    cases: Cases
    bins: Ints

    @classmethod
    def of(cls, log_odds: Floats, cases: Cases) -> "RiskBins":
        bins, risks = np.empty(len(cases), dtype=np.int16), np.zeros(BINS)
        for rows in blocks(len(cases), 4):
            bins[rows] = np.ceil(((log_odds[rows] + REACH) * (BINS / (2 * REACH))).clip(1, BINS)) - 1
            risks += np.bincount(bins[rows], cases[rows].weighted(probability(log_odds[rows])), BINS)
        edges = probability(np.linspace(-REACH, REACH, BINS + 1))
        return cls(
            edges, ScoreTable.of_counts(edges[1:], cases.by_class(bins, BINS)), np.r_[0, risks.cumsum()], cases, bins
        )

    def _merged(self, groups: int) -> tuple[Ints, Floats, Floats, Floats]:
        """Runs of bins with about equal numbers of cases: their ends, size, mean probability and observed share."""
        below = self.table.fn + self.table.tn
        ends = np.unique(below.searchsorted(np.linspace(0, below[-1], groups + 1)))
        sizes, risks, events = (np.diff(running[ends]) for running in (below, self.risk_below, self.table.fn))
        return ends[1:], sizes, risks / sizes, events / sizes

    def groups(self, confidence: float) -> tuple[Floats, Floats, Floats, Floats]:
        """Mean probability, and the observed share with its limits."""
        ends, _, risk, observed = self._merged(int(np.clip(self.cases.n // 20, 2, 10)))
        calls = ends.searchsorted(np.arange(BINS), "right") == np.arange(len(ends))[:, None]
        shares = [measure(each, confidence, ["ppv"])["ppv"] for each in tally_bins(self.bins, calls, self.cases)]
        return (
            risk,
            observed,
            np.array([share.low or 0.0 for share in shares]),
            np.array([share.high or 1.0 for share in shares]),
        )

    def smoothed(self) -> Smooth:
        """A local quadratic fit of the outcome on the probability, with Gaussian weights."""
        ends, sizes, risk, observed = self._merged(400)
        x = np.linspace(risk[0], risk[-1], 50)
        width = max(risk[-1] - risk[0], 1e-12) * max(0.7 * max(min(self.cases.effective_sizes), 1) ** -0.2, 0.06)
        distance = (risk - x[:, None]) / width
        weights = sizes * np.exp(-(distance**2 - (distance**2).min(axis=1, keepdims=True)) / 2)
        weights /= weights.sum(axis=1, keepdims=True)
        around = distance - (center := (weights * distance).sum(axis=1, keepdims=True))
        terms, at_x = (np.stack([np.ones_like(at), at, at * at], axis=-1) for at in (around, -center))
        # The ridge flattens the fit where too few different probabilities lie near.
        moments = terms.mT @ (terms * weights[:, :, None]) + np.diag([0, 1e-3, 1e-2])
        weights *= (terms @ np.linalg.solve(moments, at_x.mT))[:, :, 0]
        y = np.clip(x + weights @ (observed - risk), 0, 1)
        # A floor on the residuals keeps the design effect defined where one class is absent.
        fitted = np.clip(np.interp(risk, x, y), 1e-6, 1 - 1e-6)
        per_case, residuals = weights / sizes, np.array([-fitted, 1 - fitted])
        simple = per_case * np.sqrt((sizes * np.array([1 - observed, observed]) * residuals**2).sum(axis=0))
        errors = simple if self.cases.is_simple else self._design_errors(ends, per_case, residuals)
        design, plain = (np.square(each).sum(axis=1) for each in (errors, simple))
        design_effect = np.divide(design, plain, out=np.ones(len(x)), where=(design > 0) & (plain > 0))
        if self.cases.sampling is None:
            design_effect = np.maximum(design_effect, 1)
        return Smooth(x, y, 1 / (design_effect * np.vecdot(weights, per_case)), errors, risk, sizes / sizes.sum())

    def _design_errors(self, ends: Ints, per_case: Floats, residuals: Floats) -> Floats:
        cases, size = self.cases, len(ends)
        group = ends.searchsorted(np.arange(BINS), "right").clip(max=size - 1)[self.bins]
        if cases.cluster is None:
            return per_case * np.sqrt((cases.by_class(group, size, cases.sampling) * residuals**2).sum(axis=0))  # type: ignore[no-any-return]
        # Sets of clusters are as independent as the clusters are.
        sets = min(cases.cluster_sizes.shape[1], 499)
        counts = cases.by_class(cases.cluster.astype(np.intp) % sets * size + group, sets * size).reshape(2, sets, size)
        return per_case @ (counts * residuals[:, None]).sum(axis=0).T  # type: ignore[no-any-return]

    def histogram(self, top: float) -> tuple[Floats, Floats]:
        edges = np.linspace(0, top, 41)
        below = self.table.fn + self.table.tn
        at_edges = np.interp(edges, np.r_[0, self.edges[1:-1], 1], below)
        return edges, np.diff(at_edges) / below[-1]

    def decision_curve(self, top: float) -> tuple[Floats, Floats, Floats]:
        """Threshold probabilities, the net benefit of the model, and that of treating everyone."""
        wanted = np.linspace(0.01, 0.98, 60) * top
        # Treating everyone stops paying at the prevalence, which may lie below all of those.
        if (prevalence := self.table.positives / self.cases.weight_sum) < wanted[3]:
            wanted = np.r_[np.linspace(0.05, 3, 20) * prevalence, wanted]
        positions = np.unique(np.clip(self.edges.searchsorted(wanted), 1, BINS - 1))
        thresholds, benefit = self.edges[positions], METRICS["net_benefit"].value
        model, everyone = (self.table.confusion(at)._replace(risk=thresholds) for at in (positions, 0))
        return thresholds, benefit(model), benefit(everyone)
