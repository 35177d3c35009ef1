"""Whether predicted probabilities mean what they say, and what acting on them is worth."""

from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import tally
from roc_report.stats.distributions import normal_limit
from roc_report.stats.estimate import Estimate, Measured, Undefined, finite
from roc_report.stats.logistic import Regression, maximum_likelihood, spread
from roc_report.stats.measures import measure
from roc_report.stats.metrics import METRICS
from roc_report.stats.table import ScoreTable

REACH, BINS = 16.0, 3200
"""Drawings count cases in this many bins of log-odds, within ±REACH."""


def probability(log_odds: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))  # type: ignore[no-any-return]


def logit(risk: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(risk) - np.log1p(-risk)


def brier(log_odds: Floats, cases: Cases, confidence: float) -> Estimate:
    errors = np.square(probability(log_odds) - cases.positive)
    value = cases.total(errors) / cases.weight_sum
    errors -= value
    se = np.sqrt(cases.variance_of_total(errors)) / cases.weight_sum
    if not se > 1e-12 * value:
        return Estimate(value)
    margin = normal_limit(confidence) * float(se)
    return Estimate(value, max(value - margin, 0), min(value + margin, 1))


def intercept_and_slope(log_odds: Floats, cases: Cases, confidence: float) -> tuple[Estimate, Estimate]:
    """The intercept holds the slope at 1. Probabilities of exactly 0 or 1 have no log-odds and take no part."""
    usable = np.isfinite(log_odds) if cases.weight is None else np.isfinite(log_odds) & (cases.weight > 0)
    if not usable.all():
        log_odds, cases = log_odds[usable], cases[usable]
    if not cases.has_both:
        undefined = Undefined(reason="a class has no probability strictly between 0 and 1")
        return undefined, undefined
    everyone = [slice(0, len(cases))]
    reach = float(np.abs(log_odds).max()) or 1.0
    x = np.ones((2, len(cases)))
    np.divide(log_odds, reach, out=x[1])
    intercept = _last_coefficient(Regression(x[:1], cases, everyone, log_odds), np.zeros(1), 1, confidence)
    if np.ptp(log_odds) < 1e-9:
        return intercept, Undefined(reason="every case has the same probability")
    return intercept, _last_coefficient(Regression(x, cases, everyone), np.array([0, reach]), reach, confidence)


def _last_coefficient(problem: Regression, start: Floats, unit: float, confidence: float) -> Estimate:
    solution = maximum_likelihood(problem, start)
    if solution.separated:
        return Undefined(reason="the probabilities separate the classes")
    variance = spread(problem, solution.beta, problem.sums(solution.beta).information).covariance[-1, -1]
    value, se = float(solution.beta[-1]) / unit, np.sqrt(variance) / unit if variance > 1e-24 else np.nan
    margin = normal_limit(confidence) * se
    return Measured(value, finite(value - margin), finite(value + margin), finite(se))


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
        scaled = np.clip((log_odds + REACH) * (BINS / (2 * REACH)), 1, BINS)
        bins = np.ceil(scaled, out=scaled).astype(np.int16) - 1
        edges = probability(np.linspace(-REACH, REACH, BINS + 1))
        risks = np.bincount(bins, cases.weighted(probability(log_odds)), BINS)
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
        group = ends.searchsorted(np.arange(BINS), "right").astype(np.int8)[self.bins]
        shares = [measure(tally(group == i, self.cases), confidence, ["ppv"])["ppv"] for i in range(len(ends))]
        return risk, observed, np.array([share.low for share in shares]), np.array([share.high for share in shares])

    def smooth(self) -> tuple[Floats, Floats]:
        """A local linear fit of the outcome on the probability, with Gaussian weights."""
        _, sizes, risk, observed = self._merged(400)
        x = np.linspace(risk[0], risk[-1], 50)
        width = max(risk[-1] - risk[0], 1e-12) * max(0.4 * max(self.cases.effective_sizes[1], 1) ** -0.2, 0.06)
        distance = (risk - x[:, None]) / width
        weights = sizes * np.exp(-(distance**2 - (distance**2).min(axis=1, keepdims=True)) / 2)
        weights /= weights.sum(axis=1, keepdims=True)
        center = (weights * distance).sum(axis=1)
        around = distance - center[:, None]
        slope = (weights * around) @ observed / ((weights * around**2).sum(axis=1) + 1e-3)
        return x, np.clip(weights @ observed - slope * center, 0, 1)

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
