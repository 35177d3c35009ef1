"""Logistic regression by Newton's method, summed in cache-sized blocks, with an exact test for separation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.cases import Cases

BLOCK = 1 << 14
MOST_STEPS = 200


def blocks(size: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, size, BLOCK))


class Sums(NamedTuple):
    deviance: float
    gradient: Floats
    information: Floats


class Residuals(NamedTuple):
    """For one case of each row."""

    response: Floats
    variance: Floats
    against: Floats
    """The log-odds of the class that the case is not in."""
    likelier: Floats
    """The probability of the likelier class."""

    def deviance(self, cases: Cases) -> float:
        excess = cases.total(np.maximum(self.against, 0))
        if cases.weight is not None or len(cases) % 32:
            return 2 * (excess - cases.total(np.log(self.likelier)))
        # One logarithm serves many cases: no factor is below a half, so the product cannot underflow.
        return 2 * (excess - float(np.log(self.likelier.reshape(32, -1).prod(axis=0)).sum()))


@dataclass(frozen=True)
class Regression:
    x: Floats
    """One row for each coefficient, the intercept's first, and no entry beyond ±1."""
    cases: Cases
    offset: Floats | None = None

    @property
    def size(self) -> int:
        return len(self.cases)

    def residuals(self, beta: Floats, rows: slice = slice(None)) -> Residuals:
        log_odds = beta @ self.x[:, rows]
        if self.offset is not None:
            log_odds += self.offset[rows]
        sign = 2.0 * self.cases.positive[rows] - 1
        against = -sign * log_odds
        odds = np.exp(-np.abs(log_odds))
        likelier = 1 / (1 + odds)
        rarer = odds * likelier
        return Residuals(sign * np.maximum(rarer, likelier * (against > 0)), rarer * likelier, against, likelier)

    def longest_move(self, step: Floats) -> float:
        """Of any case's log-odds."""
        weight = self.cases.weight
        return max(
            float(np.abs(step @ self.x[:, rows]).max(where=True if weight is None else weight[rows] > 0, initial=0))
            for rows in blocks(self.size)
        )

    def gradient(self, beta: Floats) -> Floats:
        total = np.zeros(len(beta))
        for rows in blocks(self.size):
            x, cases = self.x[:, rows], self.cases[rows]
            total += x @ cases.weighted(cases.positive - 1 / (1 + np.exp(np.minimum(-beta @ x, 700))))
        return total

    def sums(self, beta: Floats) -> Sums:
        deviance, gradient, information = 0.0, np.zeros(len(beta)), np.zeros((len(beta), len(beta)))
        for rows in blocks(self.size):
            x, cases, residuals = self.x[:, rows], self.cases[rows], self.residuals(beta, rows)
            deviance += residuals.deviance(cases)
            gradient += x @ cases.weighted(residuals.response)
            # A matrix times its own transpose is half the work of any other product.
            scaled = x * np.sqrt(cases.weighted(residuals.variance))
            information += scaled @ scaled.T
        return Sums(deviance, gradient, information)


class Solution(NamedTuple):
    beta: Floats
    deviance: float
    """Under separation, the limit that it tends to."""
    iterations: int
    separated: bool
    information: Floats | None = None
    """At the start of the last step, where that was short."""


def solve(information: Floats, right: Floats) -> Floats:
    """Raises LinAlgError unless the information is positive definite."""
    if not (information.diagonal() > 1e-290).all():
        raise np.linalg.LinAlgError
    scale = information.diagonal() ** -0.5
    scaled = information * scale[:, None] * scale
    np.linalg.cholesky(scaled)
    return (np.linalg.solve(scaled, (right.T * scale).T).T * scale).T


def maximum_likelihood(problem: Regression, start: Floats | None = None, sums: Sums | None = None) -> Solution:
    """`start` is a guess, and `sums` its sums if known. Separation is believed only from a start at zero."""
    if start is None and problem.size > 8 * BLOCK:
        start = _subsample_fit(problem)
    if start is not None and not (solution := _newton(problem, start, sums or problem.sums(start), 12)).separated:
        return solution
    zero = np.zeros(len(problem.x))
    return _newton(problem, zero, problem.sums(zero), MOST_STEPS)


def from_nearby(problem: Regression, start: Floats, sums: Sums) -> Floats | None:
    """The coefficients, where `start` is so near that its information serves for every step. Otherwise None.

    A step's gain is its squared length in standard errors, and each is the same share of the one before.
    """
    beta = start + (step := solve(sums.information, sums.gradient))
    before = step @ sums.gradient
    for _ in range(3):
        beta += (step := solve(sums.information, gradient := problem.gradient(beta)))
        if (gain := step @ gradient) > before / 100:
            return None
        if gain**2 <= 1e-7 * before:
            return beta
        before = gain
    return None


def _subsample_fit(problem: Regression) -> Floats | None:
    picked, weights = [], []
    for wanted in (False, True):
        rows = np.flatnonzero(problem.cases.positive == wanted)
        stride = len(rows) // (2 * BLOCK) + 1
        picked.append(rows[::stride])
        weights.append(problem.cases[picked[-1]].weighted(np.full(len(picked[-1]), float(stride))))
    rows = np.concatenate(picked)
    cases = Cases(problem.cases.positive[rows], np.concatenate(weights))
    offset = None if problem.offset is None else problem.offset[rows]
    solution = maximum_likelihood(Regression(problem.x.take(rows, axis=1), cases, offset))
    if solution.separated or solution.information is None:
        return None if solution.separated else solution.beta
    # Its information is near enough the whole's for steps that need only the gradient, which is far quicker to sum.
    beta, before = solution.beta, math.inf
    for _ in range(4):
        step = solve(solution.information, gradient := problem.gradient(beta))
        if (gain := float(step @ gradient)) > before / 4:
            return solution.beta
        beta, before = beta + step, gain
        if gain < 1:
            break
    return beta


def _newton(problem: Regression, beta: Floats, sums: Sums, most_steps: int) -> Solution:
    """A step that moves no case's log-odds by 1 proves that a finite optimum exists (see docs/methods.md).

    Under separation the steps never shrink, though they gain less and less.
    """
    # The error left after a step is about its square.
    settled = 1e-7 if problem.size <= BLOCK else 1e-4
    weight = problem.cases.weight
    lightest = 1.0 if weight is None else float(weight.min(where=weight > 0, initial=1))
    no_gain = max(1e-10 * lightest, 1e-15 * problem.cases.weight_sum)
    counted = 0
    for steps in range(1, most_steps + 1):
        try:
            step = solve(sums.information, sums.gradient)
        except np.linalg.LinAlgError:
            break
        gain = float(step @ sums.gradient)
        # R stops, and counts its iterations, by this rule.
        counted = counted or (steps if gain < 1e-8 * (sums.deviance + 0.1) else 0)
        # In large data, a skewed column's step can be long in its own scale and still next to nothing in its error.
        if np.abs(step).sum() < (0.02 if problem.size > BLOCK and gain < 1e-3 else settled):
            return Solution(beta + step, sums.deviance - gain, counted or steps, False, sums.information)
        if gain < no_gain:
            return Solution(beta + step, sums.deviance - gain, counted or steps, problem.longest_move(step) > 0.5)
        if not beta.any() and problem.offset is None:
            # This lands where R's first iteration does.
            step *= (math.log(3) + 4 / 3) / 2
        for _ in range(60):
            trial = problem.sums(beta + step)
            if trial.deviance <= sums.deviance * (1 + 1e-12):
                break
            step /= 2
        beta, sums = beta + step, trial
        if sums.deviance < 2 * math.log(2) * lightest and problem.offset is None:
            # No case can be on the wrong side of a probability of one half.
            return Solution(beta, 0.0, steps, True)
    return Solution(beta, sums.deviance, most_steps, True)


def covariance(problem: Regression, beta: Floats, information: Floats) -> Floats:
    """The inverse information or, with clusters or sampling weights, the sandwich. NaN with no information left."""
    try:
        inverse = solve(information, np.eye(len(beta)))
    except np.linalg.LinAlgError:
        return np.full_like(information, np.nan)
    return inverse if problem.cases.is_simple else inverse @ _score_covariance(problem, beta) @ inverse


def _score_covariance(problem: Regression, beta: Floats) -> Floats:
    cases = problem.cases
    response = np.concatenate([problem.residuals(beta, at).response for at in blocks(problem.size)])
    columns = (cases.centered(column * response) for column in problem.x)
    parts: Any
    if cases.cluster is not None:
        parts = [np.array([np.bincount(cases.cluster, cases.weighted(column)) for column in columns])]
    else:
        assert cases.squares is not None
        x, factor = (np.array(list(columns)), 1) if cases.fixed_mix else (problem.x, response)
        factor = factor * np.sqrt(cases.squares)
        parts = (x[:, rows] * factor[rows] for rows in blocks(problem.size))
    units = cases.unit_count
    return np.asarray(sum(scores @ scores.T for scores in parts) * (units / (units - 1) if units > 1 else np.nan))
