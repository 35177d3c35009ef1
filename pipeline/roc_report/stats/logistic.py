"""Logistic regression by Newton's method, summed in cache-sized blocks, with an exact test for separation."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from roc_report.stats.arrays import BLOCK, Floats, Ints, blocks
from roc_report.stats.cases import Cases
from roc_report.stats.design_matrix import DesignMatrix, weighted_products

MOST_STEPS = 200
MOST_AGAINST = 700
"""Greater log-odds would overflow as odds."""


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
    likelihood: Floats
    """The probability of the class that it is in, up to odds of e^MOST_AGAINST against."""

    def deviance(self, cases: Cases) -> float:
        beyond = cases.total(np.maximum(self.against - MOST_AGAINST, 0)) if self.against.max() > MOST_AGAINST else 0
        return 2 * (beyond - cases.total(np.log(self.likelihood)))


@dataclass(frozen=True)
class Regression:
    x: DesignMatrix
    cases: Cases
    offset: Floats | None = None

    @property
    def size(self) -> int:
        return len(self.cases)

    def __getitem__(self, rows: slice | Ints) -> "Regression":
        return Regression(self.x[:, rows], self.cases[rows], None if self.offset is None else self.offset[rows])

    def blocks(self) -> Iterator[tuple[Floats, "Regression"]]:
        """Each with its matrix."""
        for rows in blocks(self.size, max(8 // len(self.x), 1)):
            yield (part := self[rows]).x[:, :], part

    def log_odds(self, beta: Floats) -> Floats:
        """`beta` may be a row of coefficients for each of several fits."""
        log_odds = beta @ self.x[:, :]
        return log_odds if self.offset is None else np.add(log_odds, self.offset, out=log_odds)

    def residuals(self, beta: Floats) -> Residuals:
        sign = (2 * self.cases.positive.view(np.int8) - 1).astype(np.float64)
        against = self.log_odds(beta)
        against *= -sign
        odds = np.exp(np.minimum(against, MOST_AGAINST))
        likelihood = 1 / (1 + odds)
        odds *= likelihood
        return Residuals(np.multiply(sign, odds, out=sign), odds * likelihood, against, likelihood)

    def responses(self, beta: Floats) -> Floats:
        """Outcome less probability, times the weight. Quicker than `residuals`, but with fewer digits near zero."""
        risk = probability(self.log_odds(beta))
        return self.cases.weighted(np.subtract(self.cases.positive.astype(np.float64), risk, out=risk))

    def longest_move(self, beta: Floats, step: Floats) -> float:
        """Of any case's log-odds. An outlier whose probability is 0 or 1 in floats has no part in the step."""
        moves = []
        for x, part in self.blocks():
            counts = part.cases.weighted(MOST_AGAINST - np.abs(part.log_odds(beta))) > 0
            moves.append(float(np.abs(step @ x).max(where=counts, initial=0)))
        return max(moves)

    def gradient(self, beta: Floats) -> Floats:
        return np.sum([part.responses(beta) @ x.T for x, part in self.blocks()], axis=0)  # type: ignore[no-any-return]

    def sums(self, beta: Floats) -> Sums:
        deviance, gradient, information = 0.0, np.zeros(len(beta)), np.zeros((len(beta), len(beta)))
        for x, part in self.blocks():
            cases, residuals = part.cases, part.residuals(beta)
            deviance += residuals.deviance(cases)
            gradient += x @ cases.weighted(residuals.response)
            information += weighted_products(x, cases.weighted(residuals.variance))
        return Sums(deviance, gradient, information)


def probability(log_odds: Floats) -> Floats:
    with np.errstate(over="ignore"):
        odds = np.negative(log_odds, out=np.empty(np.shape(log_odds)))
        np.exp(odds, out=odds)
        odds += 1
        return np.divide(1, odds, out=odds)[()]


def logit(risk: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(risk) - np.log1p(-risk)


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


def from_nearby(
    start: Floats, gradients: Floats, information: Floats, gradients_at: Callable[[Floats], Floats]
) -> Floats | None:
    """The coefficients of several fits, where `start` is so near that its information serves for every step.

    Otherwise None. A step's gain is its squared length in standard errors, and each is a like share of the one before.
    """
    betas: Floats = start + (steps := np.array(list(map(solve, information, gradients))))
    before = np.vecdot(steps, gradients)
    for _ in range(3):
        betas += (steps := np.array(list(map(solve, information, gradients := gradients_at(betas)))))
        gains = np.vecdot(steps, gradients)
        if (gains > np.maximum(before / 100, 1e-12)).any():
            return None
        if (gains**2 <= 1e-7 * np.maximum(before, 1e-12)).all():
            return betas
        before = gains
    return None


def _subsample_fit(problem: Regression) -> Floats | None:
    picked, weights = [], []
    for members in (~problem.cases.positive, problem.cases.positive):
        rows = np.flatnonzero(members)
        stride = len(rows) // BLOCK + 1
        picked.append(rows[::stride].copy())
        weights.append(np.full(len(picked[-1]), float(stride)))
    part = problem[np.concatenate(picked)]
    solution = maximum_likelihood(replace(part, cases=part.cases.times(np.concatenate(weights))))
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
            return Solution(beta + step, sums.deviance - gain, counted or steps, problem.longest_move(beta, step) > 0.5)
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
    response = np.concatenate([part.residuals(beta).response for _, part in problem.blocks()])
    parts: Any
    if cases.cluster is None and not cases.fixed_mix:
        assert cases.squares is not None
        response *= np.sqrt(cases.squares)
        parts = (problem.x[:, rows] * response[rows] for rows in blocks(problem.size))
    else:
        columns = (cases.centered(column * response) for column in problem.x)
        if cases.cluster is None:
            assert cases.squares is not None
            parts = [np.array(list(columns)) * np.sqrt(cases.squares)]
        else:
            parts = [np.array([np.bincount(cases.cluster, cases.weighted(column)) for column in columns])]
    units = cases.unit_count
    return np.asarray(sum(scores @ scores.T for scores in parts) * (units / (units - 1) if units > 1 else np.nan))
