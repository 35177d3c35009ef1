"""Whose each row is."""

from typing import NamedTuple

import numpy as np

from roc_report.dataset.data import Dataset
from roc_report.dataset.headings import names_a_subject
from roc_report.stats.arrays import Ints


class Subjects(NamedTuple):
    column: str
    codes: Ints
    """For each row in use, from 0 up."""


def find_subjects(data: Dataset, row: Ints) -> Subjects | None:
    """By the cluster column, or else by the identifier that repeats most within a file."""
    columns = data.subject_columns
    if columns != [data.cluster]:
        sizes = {column: _rows_of_each(data, column, row) for column in columns}
        if named := [column for column in columns if names_a_subject(column) and len(sizes[column]) >= 4]:
            columns = [column for column in named if sizes[column].max() > 1]
        else:
            # A name such as `id` says less, so the values must be many, with a few rows each.
            columns = [
                c for c in columns if len(sizes[c]) >= 10 and 1.05 <= sizes[c].mean() <= max(20, len(sizes[c]) / 2)
            ]
    found = []
    for column in columns:
        codes = data.stored_labels(column).codes[row].astype(np.int32)
        nameless = codes < 0
        codes[nameless] = codes.max(initial=0) + 1 + np.arange(np.count_nonzero(nameless))
        found.append(Subjects(column, (np.bincount(codes) > 0).cumsum(dtype=np.int32)[codes] - 1))
    return min(found, key=lambda subjects: subjects.codes.max(initial=0), default=None)


def _rows_of_each(data: Dataset, column: str, row: Ints) -> Ints:
    """Two files may each number their subjects from 1, so each is counted alone."""
    sizes: list[Ints] = []
    for part, own in zip(data.parts(column), np.split(row, [row.searchsorted(data.main.size)]), strict=False):
        own = own - data.main.size * bool(sizes)
        if not part.repeats:
            sizes.append(np.ones(len(own), np.int64))
        else:
            sizes.append(np.bincount(part.labels.codes[own] + np.int64(1))[1:])
    return np.concatenate([counts[counts > 0] for counts in sizes])
