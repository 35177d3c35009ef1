"""Whose each row is."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from roc_report.dataset.data import Dataset
from roc_report.dataset.labels import Labels
from roc_report.stats.arrays import Ints

FEWEST_SUBJECTS = 5


class Subjects(NamedTuple):
    column: str
    codes: Ints
    """For each row in use, from 0 up."""


def find_subjects(data: Dataset, row: Ints) -> Subjects | None:
    """By the cluster column, or else by the identifier that repeats most within a file."""
    found = []
    for column in data.subject_columns:
        parts = [
            table.labels(table.find(column, "")) if table.has(column) else Labels(np.full(table.size, -1), [])
            for table in data.tables
        ]
        codes = reduce(Labels.followed_by, parts).codes[row].astype(np.int32)
        if column == data.cluster or any(map(_repeats, np.split(codes, [row.searchsorted(data.main.size)]))):
            nameless = codes < 0
            codes[nameless] = codes.max() + 1 + np.arange(np.count_nonzero(nameless))
            found.append(Subjects(column, (np.bincount(codes) > 0).cumsum(dtype=np.int32)[codes] - 1))
    return min(found, key=lambda subjects: subjects.codes.max(initial=0), default=None)


def _repeats(codes: Ints) -> bool:
    sizes = np.bincount(codes[codes >= 0])
    return bool(FEWEST_SUBJECTS <= np.count_nonzero(sizes) < sizes.sum())
