"""The rows that `keep` lets through."""

from datetime import date
from typing import Any

import numpy as np

from roc_report.config.source import Bounds
from roc_report.dataset.data import Dataset
from roc_report.dataset.labels import label_codes
from roc_report.errors import Problems
from roc_report.stats.arrays import Flags


def keep_filters(data: Dataset) -> list[tuple[str, Flags]]:
    """The rows outside each condition. Each table has its own `keep`."""
    if not any(origin.source.keep for origin in data.origins):
        return []
    filters, problems = [], Problems()
    data.judge_only(np.zeros(data.size, bool))
    in_main = np.arange(data.size) < data.main.size
    for origin, own in zip(data.origins, (in_main, ~in_main), strict=False):
        for column, allowed in origin.source.keep.items():
            with problems.gathering():
                filters.append((column, own & ~_inside(data, column, allowed, origin.place("keep", column))))
    problems.raise_any()
    data.judge_only(~np.any([outside for _, outside in filters], axis=0))
    # Once more, for the doubts: an age of 999 passes {min: 18}.
    for origin in data.origins:
        for column, allowed in origin.source.keep.items():
            _inside(data, column, allowed, "")
    return filters


def _inside(data: Dataset, column: str, allowed: list[str] | Bounds, place: str) -> Flags:
    if not isinstance(allowed, Bounds):
        return data.labels(column).among(label_codes(data.labels(column), allowed, column, place))
    dated = isinstance(allowed.min or allowed.max, date)
    values: Any = data.dates(column, allowed.format) if dated else data.numbers(column)
    low, high = (values if end is None else np.array(end, values.dtype) for end in (allowed.min, allowed.max))
    return np.asarray((values >= low) & (values <= high))
