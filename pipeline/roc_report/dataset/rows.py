"""The rows that a study uses, and why it leaves out the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roc_report import limits
from roc_report.config.source import Bounds
from roc_report.dataset.data import INDEPENDENT, Dataset
from roc_report.dataset.labels import Labels, among, label_codes
from roc_report.dataset.subjects import Subjects, find_subjects
from roc_report.errors import Problems, listed, quoted, refuse
from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.cases import Cases


class Outcome(NamedTuple):
    """As typed."""

    column: str
    positive: Sequence[str]
    negative: Sequence[str] | None = None
    names: Mapping[str, str] = {}


class Remark(NamedTuple):
    code: str
    text: str
    serious: bool = False


class Classes(NamedTuple):
    labels: Labels
    positive: list[int]
    negative: list[int] | None
    names: dict[int, str]
    """Words for the page, by code."""

    @classmethod
    def of(cls, data: Dataset, outcome: Outcome) -> "Classes":
        place, problems = data.place, Problems()
        labels = data.labels(outcome.column)

        def codes(typed: Sequence[str], *path: str) -> list[int]:
            with problems.gathering():
                return label_codes(labels, typed, outcome.column, place(*path))
            return []

        positive = codes(outcome.positive, "positive_class")
        negative = codes(outcome.negative, "negative_class") if outcome.negative else None
        names = {code: name for key, name in outcome.names.items() for code in codes([key], "class_names", key)}
        if both := set(positive) & set(negative or ()):
            shared = listed(labels.names[code] for code in sorted(both))
            problems.add(place("negative_class"), f"{shared} is in positive_class too. Keep it in one class.")
        problems.raise_any()
        return cls(labels, positive, negative, names)


class Excluded(NamedTuple):
    reason: str
    positive: int
    negative: int
    other: int
    lost: bool
    """For want of a value, rather than by the config's choice."""


@dataclass(frozen=True)
class UsedRows:
    data: Dataset
    row: Ints
    cases: Cases
    read: int
    excluded: list[Excluded]
    classes: Classes
    subjects: Subjects | None
    """Known even where the cases are taken to be independent."""
    awaiting: Ints
    """The rows that pass `keep`, but have no outcome yet."""
    counts: Floats | None
    """For every row of the dataset."""

    @property
    def cluster(self) -> str | None:
        return self.subjects.column if self.subjects and self.cases.cluster is not None else None

    def remarks(self) -> list[Remark]:
        """What a reader must know of how the data were taken. Complete once every column has been read."""
        found = []
        if self.cluster and not self.data.cluster:
            text = (
                f"Values of {quoted(self.cluster)} repeat, so the rows that share one are taken as one subject's: they "
                "stay together in folds, and intervals allow for it. If the rows are independent, set `cluster: none`."
            )
            found.append(Remark("clustered", text))
        return found


def used_rows(data: Dataset, outcome: Outcome, count: str | None = None, required: Sequence[str] = ()) -> UsedRows:
    """`required` are columns, such as those of folds and splits, without which a row has no place in the study."""
    classes = Classes.of(data, outcome)
    labels, weight = classes.labels, _counts(data, count) if count else None
    if data.cluster not in (None, INDEPENDENT):
        required = [str(data.cluster), *required]
    positive = among(labels, classes.positive)
    used = np.ones(data.size, dtype=bool) if weight is None else weight > 0
    filters = _keep_filters(data)
    if classes.negative is None:
        kept = np.logical_and.reduce([used, *(~outside for _, outside in filters)])
        classes = classes._replace(
            negative=_only_other_label(data, outcome.column, kept & ~positive & (labels.codes >= 0))
        )
    negative = among(labels, classes.negative or [])
    everyone, excluded = Cases(positive, weight), []
    files: dict[str, Flags | bool] = {"": True}
    if len(data.tables) > 1:
        in_main = np.arange(data.size) < data.main.size
        files = {" in the training data": in_main, " in the external data": ~in_main}

    def exclude(reason: str, rows: Flags, lost: bool = False) -> None:
        for suffix, in_file in files.items():
            if (out := rows & used & in_file).any():
                total, positives, negatives = (everyone.count(part) for part in (out, out & positive, out & negative))
                excluded.append(Excluded(reason + suffix, positives, negatives, total - positives - negatives, lost))
                used[out] = False

    for column, outside in filters:
        exclude(f"{column} is outside keep", outside)
    awaiting = np.flatnonzero(used & (labels.codes < 0))
    exclude(f"{outcome.column} is missing", labels.codes < 0, lost=True)
    exclude(f"{outcome.column} is in neither class", ~positive & ~negative)
    for column in required:
        exclude(f"{column} is missing", data.labels(column).codes < 0, lost=True)
    row = np.flatnonzero(used).astype(np.int32)
    subjects = find_subjects(data, row)
    cluster = subjects.codes if subjects and data.cluster != INDEPENDENT else None
    cases = Cases(positive[row], None if weight is None else weight[row], cluster)
    if not cases.has_both:
        reasons = "; ".join(f"{each.reason}: {each.positive + each.negative + each.other:,}" for each in excluded)
        raise refuse(
            data.place("outcome"),
            f"the rows in use hold {cases.positives:,} positive and {cases.negatives:,} negative cases of "
            f"{quoted(outcome.column)}, where {listed(outcome.positive)} is positive. Both classes are needed."
            + (f" Left out because {reasons}." if reasons else ""),
        )
    if len(data.tables) > 1:
        _refuse_a_copy(data, row)
    return UsedRows(data, row, cases, everyone.n, excluded, classes, subjects, awaiting, weight)


def _refuse_a_copy(data: Dataset, row: Ints) -> None:
    training, test = np.split(row, [row.searchsorted(data.main.size)])
    columns = (data.labels(column).codes for column in data.loaded)
    if len(training) == len(test) and all((codes[training] == codes[test]).all() for codes in columns):
        raise refuse(
            data.origins[1].place(),
            f"the external data are the training data ({data.tables[1].name}). Name another dataset.",
        )


def _only_other_label(data: Dataset, column: str, others: Flags) -> list[int]:
    labels = data.labels(column)
    sizes = np.bincount(labels.codes[others])
    codes: list[int] = np.flatnonzero(sizes).tolist()
    if len(codes) > 1:
        rarest = min(codes, key=sizes.__getitem__)
        raise data.bad_cell(
            int(np.argmax(others & (labels.codes == rarest))),
            column,
            labels.names[rarest],
            f"one of several labels that are not positive ({listed(labels.names[code] for code in codes)}). "
            f"Correct it, or name the negative ones in negative_class ({data.place('positive_class')}); "
            "rows with any other label are then left out.",
        )
    return codes


def _counts(data: Dataset, column: str) -> Floats:
    counts = data.numbers(column)
    if (bad := ~(counts >= 0) | (counts != np.floor(counts))).any():
        row = int(bad.argmax())
        value = "" if np.isnan(counts[row]) else float(counts[row])
        raise data.bad_cell(
            row,
            column,
            value,
            "which is no count of cases. Give a whole number, 0 or more. "
            "For sampling weights, use `weight` in place of `count`.",
        )
    if counts.sum() > limits.CASES:
        raise refuse(data.place("count"), f"the counts add up past the limit of {limits.CASES:,} cases.")
    return counts


def _keep_filters(data: Dataset) -> list[tuple[str, Flags]]:
    """Each table has its own `keep`."""
    filters, start, problems = [], 0, Problems()
    for table, origin in zip(data.tables, data.origins, strict=True):
        for column, allowed in origin.source.keep.items():
            place = origin.place("keep", column)
            with problems.gathering():
                name = table.find(column, place)
                if isinstance(allowed, Bounds):
                    low, high = (-np.inf if allowed.min is None else allowed.min), allowed.max
                    inside = (table.numbers(name) >= low) & (table.numbers(name) <= (np.inf if high is None else high))
                else:
                    inside = among(table.labels(name), label_codes(table.labels(name), allowed, column, place))
                filters.append((column, np.pad(~inside, (start, data.size - start - table.size))))
        start += table.size
    problems.raise_any()
    return filters
