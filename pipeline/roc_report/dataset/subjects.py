"""Whose each row is."""

from typing import NamedTuple

import numpy as np

from roc_report.dataset.data import Dataset
from roc_report.dataset.headings import may_name_a_measurement, may_number_subjects, names_a_subject
from roc_report.dataset.variables import Variable
from roc_report.stats.arrays import Ints


class Subjects(NamedTuple):
    column: str
    codes: Ints
    """For each row in use, from 0 up."""

    @classmethod
    def of(cls, data: Dataset, column: str, row: Ints) -> "Subjects":
        codes = data[column].stored_labels.codes[row].astype(np.int32)
        nameless = codes < 0
        codes[nameless] = codes.max(initial=0) + 1 + np.arange(np.count_nonzero(nameless))
        return cls(column, (np.bincount(codes) > 0).cumsum(dtype=np.int32)[codes] - 1)


def find_people(data: Dataset, row: Ints) -> Subjects | None:
    """By the cluster column, unless it names hospitals or the like. Else by the identifier that repeats most."""
    columns = data.subject_columns
    if columns != [data.cluster]:
        sizes = {column: _rows_of_each(data[column], row) for column in columns}
        if named := [
            column for column in columns if names_a_subject(column) and _are_no_kinds(data[column], sizes[column])
        ]:
            columns = [column for column in named if sizes[column].max() > 1]
        else:
            columns = [column for column in columns if _are_subjects(data[column], sizes[column])]
    found = (Subjects.of(data, column, row) for column in columns)
    return min(found, key=lambda subjects: subjects.codes.max(initial=0), default=None)


def _are_no_kinds(x: Variable, sizes: Ints) -> bool:
    """A few words under `donor` or `customer` are kinds of them."""
    return len(sizes) >= 10 or (
        len(sizes) >= 4 and not any(name.isalpha() and name[2:] for name in x.stored_labels.names)
    )


def _are_subjects(x: Variable, sizes: Ints) -> bool:
    """A name such as `record_id` says less, so the values must be many, with a few rows each."""
    name = x.main.rules.name
    if len(sizes) < 10 or not 1.05 <= sizes.mean() <= (np.inf if name.lower() == "id" else max(20, len(sizes) / 2)):
        return False
    if may_number_subjects(name):
        # Numbers that were dealt out rise down the file.
        codes = x.main.labels.codes
        return bool((np.diff(np.unique(codes[codes >= 0], return_index=True)[1]) > 0).all())
    return not (may_name_a_measurement(name) and x.main.has_fractions)


def _rows_of_each(x: Variable, row: Ints) -> Ints:
    """Two files may each number their subjects from 1, so each is counted alone."""
    size = len(x.main.cells)
    sizes = [
        np.bincount(part.labels.codes[own] + np.int64(1))[1:] if part.repeats else np.ones(len(own), np.int64)
        for part, own in zip(x.parts, (row[row < size], row[row >= size] - size), strict=False)
    ]
    return np.concatenate([counts[counts > 0] for counts in sizes])
