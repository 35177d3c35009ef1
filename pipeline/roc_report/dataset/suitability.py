"""Columns that must not become a predictor unasked, or a category at all."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from roc_report import limits
from roc_report.dataset.dates import looks_like_a_date
from roc_report.dataset.labels import Labels, distinct
from roc_report.dataset.rows import UsedRows
from roc_report.errors import InputError, quoted, refuse
from roc_report.stats.arrays import Floats, Ints

_CONTACT = re.compile(r"\S+@\S+\.\w+|https?://.*")


class _Candidate:
    """A column in the rows in use. It is read no further than the questions about it need."""

    def __init__(self, used: UsedRows, column: str, as_score: bool = False) -> None:
        self.used, self.column, self.as_score = used, column, as_score

    @cached_property
    def is_text(self) -> bool:
        return self.used.data.is_text(self.column) and not (self.as_score and self.used.data.is_coded(self.column))

    @property
    def has_an_identifiers_name(self) -> bool:
        """Two values identify nobody: `student` and `telephone` may be yes or no."""
        data = self.used.data
        if not data.main.is_identifier(data.header_name(self.column)):
            return False
        return len(data.parts(self.column)[0].cells[:200].unique()) > 3 or len(self.holders) != 2

    @cached_property
    def labels(self) -> Labels:
        return self.used.data.stored_labels(self.column)

    @cached_property
    def holders(self) -> Ints:
        """How many subjects have each label that is in use."""
        holders = self.used.holders(self.labels)
        return holders[holders > 0]

    @cached_property
    def whole_numbers(self) -> Floats:
        """The main table's values, one for each subject if they are the subject's. Empty unless all are whole."""
        used, values = self.used, self.used.data.parts(self.column)[0].values
        if any((part > np.floor(part)).any() for part in (values[:100], values)):
            return values[:0]
        if used.subjects:
            own = used.row < len(values)
            codes, held = used.subjects.codes[own], values[used.row[own]]
            first = np.sort(np.unique(codes, return_index=True)[1])
            values = held[first] if len(distinct(held)) <= len(first) else values
        return values[np.isfinite(values)]

    def mostly(self, is_such: Callable[[str], object]) -> bool:
        names = self.labels.names[:: len(self.labels.names) // 50 + 1]
        return 2 * sum(map(bool, map(is_such, names))) > len(names)


def is_serial(values: Floats) -> bool:
    """Whether whole numbers were dealt out, not measured."""
    if len(values) < 8:
        return False
    # 1, 1, 1, 2, 2, 2, … numbers subjects who each have as many rows.
    run = int(np.argmax(values[:20] != values[0]))
    if run > 1 and len(values) >= 20 * run and np.array_equal(values, values[0] + np.arange(len(values)) // run):
        return True
    if len(set(values[:200].tolist())) < 0.9 * len(values[:200]):
        return False
    unique, steps = distinct(values), np.diff(values)
    ties, low, high = len(values) - len(unique), unique[0], unique[-1]
    # Measurements that lie this close together would have met.
    if len(unique) / (3 * np.median(np.diff(unique))) >= 8 + 5 * ties:
        return True
    # Telephone and account numbers are long, and all of one length.
    if low >= 1e8 and len(f"{low:.0f}") == len(f"{high:.0f}"):
        return True
    # A file sorted by a measurement has wide steps at its ends, and seldom starts far from zero.
    is_sorted = (steps > 0).all() or (steps < 0).all()
    is_even = np.ptp(steps) == 0 or (len(values) >= 30 and np.corrcoef(values, range(len(values)))[0, 1] ** 2 > 0.985)
    return bool(is_sorted and (is_even or low > 10 * (high - low)))


def _are_dates(values: Floats) -> bool:
    return len(values) > 0 and all(value > 1e7 and looks_like_a_date(f"{value:.0f}") for value in values[:50])


_PASSED_OVER: list[tuple[str, Callable[[_Candidate], bool]]] = [
    ("as empty", lambda x: bool(x.used.data.gaps(x.column).all())),
    ("as dates", lambda x: x.mostly(looks_like_a_date) if x.is_text else _are_dates(x.whole_numbers)),
    ("as identifiers", lambda x: x.mostly(_CONTACT.fullmatch) if x.is_text else is_serial(x.whole_numbers)),
    ("as text with many values", lambda x: x.is_text and _has_many_values(x)),
    ("since a label belongs to a single subject", lambda x: x.is_text and bool((x.holders == 1).any())),
]


def _has_many_values(x: _Candidate) -> bool:
    return len(x.holders) > limits.CATEGORY_LEVELS or len(x.holders) > max(12, x.used.cases.n / 10)


def why_passed_over(used: UsedRows, column: str, numbers_only: bool = False) -> str | None:
    """Why `all` and patterns leave a column out, to follow "Left out". A screen takes `numbers_only`.

    A column that is only damaged is refused, as it would be if it were named.
    """
    candidate = _Candidate(used, column, numbers_only)
    if candidate.has_an_identifiers_name:
        return "as identifiers"
    if candidate.is_text and numbers_only:
        return "as text"
    if why := next((why for why, applies in _PASSED_OVER if applies(candidate)), None):
        return why
    try:
        used.data.labels(column) if candidate.is_text else used.data.numbers(column)
    except InputError as error:
        place, finding = error.problems[0]
        raise refuse(place, f"{finding} To do without the column, list it under the model's `exclude`.") from None
    return None


def why_no_category(used: UsedRows, column: str) -> str | None:
    """Why a column that users named cannot be a category or give subgroups, as a finding with its remedy."""
    holders = _Candidate(used, column).holders
    levels, unit = len(holders), "subjects" if used.people else "cases"
    if levels > limits.CATEGORY_LEVELS or (
        levels > holders.sum() / 2 and (levels >= 10 or levels == holders.sum() > 4)
    ):
        return (
            f"column {quoted(column)} has {levels:,} different labels: too many for a category or for subgroups "
            f"(the limit is {limits.CATEGORY_LEVELS}, and half the {unit}). "
            "If it is an identifier, leave it out; otherwise group its labels."
        )
    return None
