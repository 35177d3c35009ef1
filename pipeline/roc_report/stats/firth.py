"""Firth's penalized logistic fit, which stays finite where the classes separate."""

from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.logistic import Regression, Solution, Sums, blocks

MOST_STEPS = 500
MEMORY = 12


class _Point(NamedTuple):
    beta: Floats
    sums: Sums
    penalized: float


def firth(problem: Regression, start: Floats | None = None) -> Solution:
    """Quasi-Newton (L-BFGS) steps that start from the information, with each case's leverage added to its weight."""
    here = _point(problem, np.zeros(len(problem.x)))
    if start is not None:
        here = min(here, _point(problem, start), key=lambda point: point.penalized)
    gradient, inverse = _derivatives(problem, here)
    past: list[tuple[Floats, Floats]] = []
    steps = 0
    while steps < MOST_STEPS:
        steps += 1
        step = _direction(gradient, inverse, past)
        if step @ gradient < max(1e-16, 1e-24 * problem.cases.weight_sum):
            break
        for _ in range(50):
            there = _point(problem, here.beta + step)
            if there.penalized <= here.penalized + 1e-12 * (1 + abs(here.penalized)):
                break
            step /= 2
        else:
            break
        before = gradient
        here, (gradient, inverse) = there, _derivatives(problem, there)
        past = [*past[1 - MEMORY :], (step, before - gradient)] if step @ (before - gradient) > 0 else []
    return Solution(here.beta, here.sums.deviance, steps, False)


def _point(problem: Regression, beta: Floats) -> _Point:
    sums = problem.sums(beta)
    try:
        root = np.linalg.cholesky(sums.information)
    except np.linalg.LinAlgError:
        return _Point(beta, sums, np.inf)
    return _Point(beta, sums, sums.deviance - 2 * float(np.log(root.diagonal()).sum()))


def _derivatives(problem: Regression, at: _Point) -> tuple[Floats, Floats]:
    """The gradient and the inverse curvature. Once whitened, the curvature can never be singular."""
    whitening = np.linalg.inv(np.linalg.cholesky(at.sums.information))
    gradient, curvature = at.sums.gradient.copy(), np.eye(len(whitening))
    for rows in blocks(problem.spans):
        x, cases, residuals = problem.x[:, rows], problem.cases[rows], problem.residuals(at.beta, rows)
        whitened = whitening @ x
        leverage = cases.weighted(residuals.variance) * np.einsum("ij,ij->j", whitened, whitened)
        gradient += x @ (leverage * (0.5 - cases.positive + residuals.response))
        curvature += (whitened * (leverage * residuals.variance)) @ whitened.T
    return gradient, whitening.T @ np.linalg.solve(curvature, whitening)


def _direction(gradient: Floats, inverse: Floats, past: list[tuple[Floats, Floats]]) -> Floats:
    shares = []
    for step, change in reversed(past):
        shares.append(step @ gradient / (step @ change))
        gradient = gradient - shares[-1] * change
    direction = inverse @ gradient
    for (step, change), share in zip(past, reversed(shares), strict=True):
        direction += step * (share - change @ direction / (step @ change))
    return direction
