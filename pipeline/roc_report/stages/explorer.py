"""The cutoffs that the page's explorer can show."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from roc_report.models.cutoffs import Choice
from roc_report.models.scales import Cut, Scale
from roc_report.results.models import GridPoint
from roc_report.stages.analysis import (
    EXPLORED,
    Axis,
    Distribution,
)
from roc_report.stages.drawings import metric_values
from roc_report.stats.density import round_numbers
from roc_report.stats.estimate import finite
from roc_report.stats.table import ScoreTable

FEWEST_BETWEEN = 3
"""Counts at two close positions tell how many cases lie between them. So few could be told apart."""


def _hides_values(table: ScoreTable, scale: Scale, axis: Axis, stops: list[float]) -> bool:
    """Whether the scores have more digits than the stops, so that a case between two is only roughly placed."""
    values = scale.shown(table.scores[:: len(table) // 1000 + 1])
    gaps, steps = (abs(np.diff(np.log(np.maximum(each, axis.low)) if axis.log else each)) for each in (values, stops))
    return bool(
        gaps[gaps > 0].min(initial=np.inf) * FEWEST_BETWEEN < steps.min(initial=0 if len(stops) < 2 else np.inf)
    )


def _round_cutoffs(table: ScoreTable, scale: Scale, axis: Axis) -> list[float]:
    """Round numbers, closer together where a rate is near 100%. All midpoints would give away every case's value."""
    coarse = round_numbers(axis.low, axis.high, axis.log)
    numbers = np.union1d(coarse, round_numbers(axis.low, axis.high, axis.log, fine=True))[:: scale.sign]
    positions = np.r_[table.position(scale.score(numbers), scale.inclusive), len(table)]
    at = table.confusion(positions)
    errors = list(zip((at.fn / table.positives).tolist(), (at.fp / table.negatives).tolist(), strict=True))
    # Fractional weights say nothing of how many cases there are, but distinct scores do.
    cases = (at.fn + at.tn if table.is_whole else positions).tolist()
    is_coarse = np.isin(numbers, coarse)
    sure = [*np.flatnonzero(is_coarse & _hides_values(table, scale, axis, coarse)).tolist(), len(numbers)]
    kept, below, last = [], 0, errors[0]
    for i, number in enumerate(numbers.tolist()):
        following = sure[bisect_left(sure, i)]
        moves = any(
            abs(rate - was) > min(max(was / 10, 0.004), 0.04) for rate, was in zip(errors[i + 1], last, strict=True)
        )
        crowded = min(cases[i] - below, cases[following] - cases[i]) >= FEWEST_BETWEEN
        if following == i or (crowded and (moves or is_coarse[i])):
            kept.append(number)
            below, last = cases[i], errors[i]
    return kept


def grid(
    table: ScoreTable, scale: Scale, spread: Distribution, named: Sequence[tuple[Choice, str]], unit: float | None
) -> list[GridPoint]:
    """`named` holds the model's cutoffs with their labels."""
    rounded = spread.x.tolist() if spread.bars else _round_cutoffs(table, scale, spread.axis)
    stops: dict[str, tuple[Cut, str, str | None]] = {}
    for threshold in rounded:
        call = scale.call(cut := scale.at(threshold))
        stops[call] = cut, call, None
    for choice, label in reversed(named):
        if math.isfinite(choice.cut.threshold):
            stops[choice.call] = choice.cut, choice.call, label
    ordered = sorted(stops.values(), key=lambda stop: stop[0].threshold)
    confusion = table.confusion([cut.position(table) for cut, _, _ in ordered])
    metrics, cells = (
        metric_values(confusion, EXPLORED),
        (np.rint(confusion.cells).astype(np.int64) if unit is None else confusion.cells * unit).T.tolist(),
    )
    return [
        GridPoint(
            cut.threshold, call, label, tp, fp, fn, tn, {name: finite(values[i]) for name, values in metrics.items()}
        )
        for i, ((cut, call, label), (tp, fp, fn, tn)) in enumerate(zip(ordered, cells, strict=True))
    ]
