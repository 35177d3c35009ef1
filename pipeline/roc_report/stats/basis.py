"""A design matrix made safe to fit, whatever the scale and offset of its columns, less those that add nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.cases import ROUNDING
from roc_report.stats.design_matrix import DesignMatrix, ScaledColumns, products
from roc_report.stats.logistic import solve
from roc_report.stats.table import quantiles

LOG_ODDS_GRID = 2.0**40
"""Log-odds are rounded to its reciprocal, so that scores equal in theory are equal in floats."""

MOST_CELLS_WHOLE = 1 << 21
SPLINE_QUANTILES = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
"""Harrell's outer quantile for each number of knots. The others are evenly spaced between."""


class Basis(NamedTuple):
    x: DesignMatrix
    centers: Floats
    """Of the raw columns, the intercept's zero first."""
    kept: list[int]
    to_raw: Floats
    """Turns coefficients of `x` into coefficients of the kept raw columns, less their centers."""


def condition(columns: Sequence[Floats], size: int) -> Basis:
    """Of an intercept and these raw columns."""
    scaled = ScaledColumns.of(columns, size)
    x = scaled if len(scaled) * size > MOST_CELLS_WHOLE else scaled[:, :]
    basis = Basis(x, np.r_[0, scaled.centers], list(range(len(x))), np.diag(np.r_[1, 1 / scaled.reaches]))
    sums = products(x, size)
    return _orthogonalized(basis, sums) if dependent(sums, 1e-6) else basis


def _orthogonalized(basis: Basis, sums: Floats) -> Basis:
    """Products lose half the digits, so a nearly dependent column is judged by, and replaced with, its remainder."""
    x, (_, centers, kept, to_raw) = basis.x[:, :], basis
    noise = 1e-14 * np.abs(centers) * to_raw.diagonal()
    while weak := dependent(sums[np.ix_(kept, kept)], 1e-6):
        j, earlier = kept[weak[0]], kept[: weak[0]]
        floor = 1e-9 * np.sqrt(sums[j, j] / sums[0, 0]) + noise[j]
        for _ in range(2):
            shares = solve(sums[np.ix_(earlier, earlier)], (x @ x[j])[earlier])
            for i, share in zip(earlier, shares, strict=True):
                x[j] -= share * x[i]
            to_raw[:, j] -= to_raw[:, earlier] @ shares
            floor += np.abs(shares) @ noise[earlier]
        if np.sqrt(x[j] @ x[j] / sums[0, 0]) <= floor:
            kept.remove(j)
        else:
            reach = np.abs(x[j]).max()
            x[j], to_raw[:, j], noise[j] = x[j] / reach, to_raw[:, j] / reach, noise[j] / reach
            sums = x @ x.T
    return Basis(x if len(kept) == len(x) else x[kept], centers, kept, to_raw[np.ix_(kept, kept)])


def dependent(sums: Floats, tolerance: float) -> list[int]:
    """The columns that earlier ones explain to within a share of their sum of squares."""
    rest, found = sums.copy(), []
    for j in range(len(rest)):
        if rest[j, j] <= tolerance * sums[j, j]:
            found.append(j)
        else:
            rest[j:, j:] -= np.outer(rest[j:, j], rest[j, j:] / rest[j, j])
    return found


def loses_rank(information: Floats, whole: Floats) -> bool:
    """Whether a part of the cases leaves a coefficient undetermined that all of them determine."""
    return bool((information.diagonal() < 1e-9 * whole.diagonal()).any() or dependent(information, 1e-8))


def log_odds(x: Floats, beta: Floats) -> Floats:
    """Column by column: a matrix product may round two equal rows differently. `beta` may have a column for each."""
    total = np.zeros(x.shape[1]) + beta[0]
    for column, coefficient in zip(x[1:], beta[1:], strict=True):
        total += coefficient * column
    return on_grid(total, out=total)


def on_grid(values: Floats, out: Floats | None = None) -> Floats:
    return np.multiply(np.rint(np.multiply(values, LOG_ODDS_GRID, out=out), out=out), 1 / LOG_ODDS_GRID, out=out)


def spline_knots(values: Floats, weight: Floats | None, count: int) -> Floats:
    """Where rms puts them. Ties may leave fewer than `count`, and with under three there is no curve."""
    if weight is None:
        distinct, mass = np.unique(values, return_counts=True)
    else:
        distinct, index = np.unique(values[weight > 0], return_inverse=True)
        mass = np.bincount(index, weight[weight > 0])
    if len(distinct) <= count + 2:
        return distinct[1:-1]
    # A pile at an end, such as zeros, gets a knot just inside it, unless there are piles throughout.
    piled = mass / mass.sum() >= 0.05 - ROUNDING
    first, last = (bool(piled[end] and not piled[1:-1].any()) for end in (0, -1))
    inner = slice(2 * first, len(distinct) - 2 * last)
    ordered, running = distinct[inner], mass[inner].cumsum().astype(np.float64)
    free, outer = count - first - last, SPLINE_QUANTILES[count]
    knots = quantiles(ordered, running, np.linspace(0.5 if free < 3 else outer, 1 - outer, free))
    if len(set(knots)) < min(free, 3):
        knots = quantiles(ordered, running, np.linspace(outer, 1 - outer, 2 * free))
        if first and len(set(knots)) < 3:
            middle, top = quantiles(ordered, running, [0.5, 1 - outer])
            knots = np.array(
                [distinct[1], (distinct[1] + distinct[-2]) / 2, distinct[-2]] if last else [distinct[1], middle, top]
            )
    if free > 1 and 5 <= running[-1] < 99.5:
        fifth, fifth_last = ordered[running.searchsorted([4.5, running[-1] - 4.5])]
        knots = np.r_[
            knots[0] if first else fifth,
            knots[1 : free - 1],
            knots[free - 1 : free] if last else fifth_last,
            knots[free:],
        ]
    return np.unique(np.r_[distinct[1 : 1 + first], knots, distinct[-1 - last : -1]])


def spline_weights(knots: Floats) -> Floats:
    """For each curved column of a natural cubic spline, the weight of (x − knot)₊³ at every knot, as in rms."""
    weights = np.eye(len(knots) - 2, len(knots))
    weights[:, -2] = -(knots[-1] - knots[:-2]) / (knots[-1] - knots[-2])
    weights[:, -1] = (knots[-2] - knots[:-2]) / (knots[-1] - knots[-2])
    return weights


def spline_columns(values: Floats, knots: Floats) -> list[Floats]:
    width = knots[-1] - knots[0]
    # Past the last knot the cubes cancel to a line, which is continued directly to keep its digits.
    beyond = np.maximum(values - knots[-1], 0)
    cubes = []
    for knot in knots[:-1]:
        reach = np.maximum(np.minimum(values, knots[-1]) - knot, 0) / width
        cubes.append(reach * reach * (reach * width + 3 * beyond))
    return [cubes[j] + weights[-2] * cubes[-1] for j, weights in enumerate(spline_weights(knots))]
