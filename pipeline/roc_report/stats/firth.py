"""Firth's penalized logistic fit, which stays finite where the classes separate."""

import math
from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.distributions import chi_square_p, normal_limit
from roc_report.stats.logistic import Regression, Solution, Sums, solve

MOST_STEPS = 500
MEMORY = 12
MOST_RISE = 1500
"""Of a profile's penalized deviance. Its p-value is then 0 in floats, so it need go no further."""
WIDE = 60
"""With more coefficients, the curvature costs most of a step, and is renewed only now and then."""


class _Point(NamedTuple):
    beta: Floats
    sums: Sums
    penalized: float
    root: Floats
    """Cholesky's factor of the information."""


def firth(problem: Regression, start: Floats | None = None, rough: bool = False) -> Solution:
    """A `rough` fit stops within a hundredth of a standard error, which is enough for a wide fit's folds."""
    here = _point(problem, np.zeros(len(problem.x)))
    if start is not None:
        here = min(here, _point(problem, start), key=lambda point: point.penalized)
    least_gain = 1e-4 if rough and len(problem.x) > WIDE else max(1e-16, 1e-24 * problem.cases.weight_sum)
    here, _, steps = _descend(problem, here, least_gain)
    return Solution(here.beta, here.sums.deviance, steps, False)


def can_profile(problem: Regression) -> bool:
    """Whether profiles of all the coefficients take a few seconds at most."""
    return len(problem.x) <= 40 and problem.size * len(problem.x) ** 2 <= 2_000_000


def profile_interval(
    problem: Regression, beta: Floats, contrast: Floats, confidence: float
) -> tuple[float, float, float]:
    """The limits of contrast · beta from the penalized likelihood's profile, and the p-value of its being zero."""
    best, unit = _point(problem, beta), float(np.abs(contrast).max())
    contrast = contrast / unit
    path = solve(best.sums.information, contrast)
    se, value = math.sqrt(contrast @ path), float(contrast @ beta)
    low, high = (_Profile(problem, best, sign * contrast / se, sign * path / se).limit(confidence) for sign in (-1, 1))
    toward_zero = -math.copysign(1 / se, value)
    root = _Profile(problem, best, toward_zero * contrast, toward_zero * path).move_to(abs(value) / se)[0]
    return unit * (value - se * low), unit * (value + se * high), chi_square_p(root**2, 1)


class _Profile:
    """The best fits at given distances from the optimum along a contrast, in standard errors."""

    def __init__(self, problem: Regression, best: _Point, contrast: Floats, path: Floats) -> None:
        self.problem, self.best, self.contrast = problem, best, contrast
        self.here, self.distance, self.path = best, 0.0, path

    def move_to(self, distance: float) -> tuple[float, float]:
        """The root of the rise in penalized deviance there, and that root's slope."""
        for _ in range(MOST_STEPS):
            move = distance - self.distance
            # A start so far off that its information is lost is approached in stages.
            while (
                start := _point(self.problem, self.here.beta + move * self.path)
            ).penalized > self.here.penalized + 50 + 4 * (abs(move) + self.distance) * abs(move):
                move /= 2
            there, gradient, _ = _descend(self.problem, start, 1e-10, self.contrast)
            if abs(move) > 0.01:
                self.path = (there.beta - self.here.beta) / move
            arrived = move == distance - self.distance
            self.here, self.distance = there, self.distance + move
            if arrived or there.penalized - self.best.penalized > MOST_RISE:
                break
        root = math.sqrt(max(self.here.penalized - self.best.penalized, 1e-300))
        return root, -float(gradient @ self.path) / root

    def limit(self, confidence: float) -> float:
        """Newton's method, kept inside a bracket."""
        distance = wanted = normal_limit(confidence)
        inside, outside = 0.0, math.inf
        for _ in range(40):
            root, slope = self.move_to(distance)
            inside, outside = (distance, outside) if root < wanted else (inside, distance)
            distance += (wanted - root) / max(slope, 1e-9)
            if abs(root - wanted) < 1e-4:
                break
            if not inside < distance < min(outside, 3 * self.distance):
                distance = min((inside + outside) / 2, 3 * self.distance)
        return distance


def _descend(
    problem: Regression, here: _Point, least_gain: float, fixed: Floats | None = None
) -> tuple[_Point, Floats, int]:
    """Quasi-Newton (L-BFGS) steps that start from the information, with each case's leverage added to its weight.

    They leave the contrast `fixed` as it is. Returns the optimum, its gradient and the steps taken.
    """
    gradient, inverse = _derivatives(problem, here)
    past: list[tuple[Floats, Floats]] = []
    steps = 0
    while steps < MOST_STEPS:
        steps += 1
        step = _direction(gradient, inverse if fixed is None else _holding(fixed, inverse), past)
        if step @ gradient < least_gain:
            break
        for _ in range(50):
            there = _point(problem, here.beta + step)
            if there.penalized <= here.penalized + 1e-12 * (1 + abs(here.penalized)):
                break
            step /= 2
        else:
            break
        here, before = there, gradient
        gradient, inverse = _derivatives(problem, here, inverse if len(step) > WIDE and steps % 6 else None)
        past = [*past[1 - MEMORY :], (step, before - gradient)] if step @ (before - gradient) > 0 else []
    return here, gradient, steps


def _holding(contrast: Floats, inverse: Floats) -> Floats:
    along = inverse @ contrast
    return inverse - np.outer(along, along / (contrast @ along))


def _point(problem: Regression, beta: Floats) -> _Point:
    sums = problem.sums(beta)
    try:
        root = np.asarray(np.linalg.cholesky(sums.information), dtype=np.float64)
    except np.linalg.LinAlgError:
        return _Point(beta, sums, np.inf, np.eye(len(beta)))
    return _Point(beta, sums, sums.deviance - 2 * float(np.log(root.diagonal()).sum()), root)


def _derivatives(problem: Regression, at: _Point, inverse: Floats | None = None) -> tuple[Floats, Floats]:
    """The gradient, and the inverse curvature unless one is given. Once whitened, the curvature is never singular."""
    gradient, curvature = at.sums.gradient.copy(), np.eye(len(at.root))
    for x, part in problem.blocks():
        cases, residuals = part.cases, part.residuals(at.beta)
        whitened = _whitened(at.root, x)
        leverage = cases.weighted(residuals.variance) * np.einsum("ij,ij->j", whitened, whitened)
        gradient += x @ (leverage * (0.5 - cases.positive + residuals.response))
        if inverse is None:
            whitened *= np.sqrt(leverage * residuals.variance)
            curvature += whitened @ whitened.T
    if inverse is None:
        half = _whitened(at.root @ np.linalg.cholesky(curvature), np.eye(len(curvature)))
        inverse = half.T @ half
    return gradient, inverse


def _whitened(root: Floats, x: Floats) -> Floats:
    if len(root) <= WIDE:
        return np.linalg.inv(root) @ x
    from scipy.linalg import solve_triangular

    return solve_triangular(root, x, lower=True, check_finite=False)  # type: ignore[no-any-return]


def _direction(gradient: Floats, inverse: Floats, past: list[tuple[Floats, Floats]]) -> Floats:
    shares = []
    for step, change in reversed(past):
        shares.append(step @ gradient / (step @ change))
        gradient = gradient - shares[-1] * change
    direction = inverse @ gradient
    for (step, change), share in zip(past, reversed(shares), strict=True):
        direction += step * (share - change @ direction / (step @ change))
    return direction
