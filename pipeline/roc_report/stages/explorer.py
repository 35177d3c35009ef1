"""The cutoffs that the page's explorer can show."""

import math
from collections.abc import Sequence

import numpy as np

from roc_report.models.scales import Cut, Scale
from roc_report.stages.analysis import (
    EXPLORED,
    Distribution,
)
from roc_report.stages.cutoffs import Choice
from roc_report.stages.drawings import metric_values
from roc_report.stages.results import GridPoint
from roc_report.stats.density import round_numbers
from roc_report.stats.estimate import finite
from roc_report.stats.table import ScoreTable


def grid(table: ScoreTable, scale: Scale, spread: Distribution, choices: Sequence[Choice]) -> list[GridPoint]:
    """Round numbers and the named cutoffs. A list of all midpoints would give away every case's value."""
    axis = spread.axis
    rounded = spread.x.tolist() if spread.bars else round_numbers(axis.low, axis.high, axis.log)
    stops: dict[str, tuple[Cut, str, str | None]] = {}
    for threshold in rounded:
        call = scale.call(cut := scale.at(threshold))
        stops[call] = cut, call, None
    for choice in reversed(choices):
        if math.isfinite(choice.cut.threshold):
            label = choice.spec.rule.label if choice.spec.rule else "stated in advance"
            stops[choice.call] = choice.cut, choice.call, label
    ordered = sorted(stops.values(), key=lambda stop: stop[0].threshold)
    confusion = table.confusion([cut.position(table) for cut, _, _ in ordered])
    metrics, cells = metric_values(confusion, EXPLORED), confusion.cells.astype(np.int64).T.tolist()
    return [
        GridPoint(
            cut.threshold, call, named, tp, fp, fn, tn, {name: finite(values[i]) for name, values in metrics.items()}
        )
        for i, ((cut, call, named), (tp, fp, fn, tn)) in enumerate(zip(ordered, cells, strict=True))
    ]
