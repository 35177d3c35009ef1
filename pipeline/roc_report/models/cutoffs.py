"""Choosing cutoffs: in one table with all that a report says of them, or in many training sets at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roc_report.config.cutoffs import CutoffSpec
from roc_report.models.scales import Cut, Scale
from roc_report.stats.arrays import Floats
from roc_report.stats.estimate import finite
from roc_report.stats.search import best_neighbors, best_positions
from roc_report.stats.table import ScoreTable

MOST_TIES = 20


class Choice(NamedTuple):
    spec: CutoffSpec
    cut: Cut
    ties: list[float | None]
    call: str = ""
    low: float | None = None
    high: float | None = None
    refits: int = 0


def choose(spec: CutoffSpec, table: ScoreTable | None, scale: Scale) -> Choice:
    if spec.rule is None:
        return Choice(spec, scale.at(spec.threshold), [])
    assert table is not None
    optima = best_positions(spec.rule, table)[: MOST_TIES + 1]
    best, *others = (scale.between(*table.neighbors(position)) for position in optima)
    return Choice(spec, best, [finite(other.threshold) for other in others])


def worded(choice: Choice, scale: Scale, tables: Sequence[ScoreTable]) -> Choice:
    """With digits enough for the scores of all these tables. A stated cutoff is printed as it was typed."""
    lower, upper = zip(*(table.neighbors(choice.cut.position(table)) for table in tables), strict=True)
    return choice._replace(call=scale.call(choice.cut, (max(lower), min(upper)) if choice.spec.rule else None))


def choose_in_stack(spec: CutoffSpec, tables: ScoreTable, scales: Sequence[Scale]) -> Floats:
    """What `choose` gives for each table, as a score. The scales differ at most in their direction."""
    if spec.rule is None:
        signs: Floats = np.array([scale.sign for scale in scales], dtype=np.float64)
        return scales[0].at(spec.threshold).boundary * scales[0].sign * signs
    return np.asarray(scales[0].midway(*best_neighbors(spec.rule, tables)))
