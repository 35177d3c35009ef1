"""The study's data: its columns by the names that the config gives them, and the rows that it uses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from roc_report import limits
from roc_report.config.loading import ConfigFile
from roc_report.config.schema import ValidationPlan
from roc_report.config.source import Bounds, Source
from roc_report.dataset.reading import open_table
from roc_report.dataset.table import Labels, Table
from roc_report.errors import InputError, Problems, listed, quoted, refuse, suggestion
from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.cases import Cases

if TYPE_CHECKING:
    import pandas

KeyPath = tuple[str | int, ...]


class Dataset:
    """The main table's rows, followed by those of an external test set if there is one."""

    def __init__(self, file: ConfigFile, named: Sequence[str], frame: "pandas.DataFrame | None") -> None:
        self.file = file
        self.sources: list[tuple[Source, KeyPath]] = [(file.config.dataset, ("dataset",))]
        plan = file.config.validation
        if isinstance(plan, ValidationPlan) and plan.external:
            self.sources.append((plan.external, ("validation", "external")))
        self.tables: list[Table] = []
        for source, path in self.sources:
            given = None if self.tables else frame
            if given is None and not (source.path or source.sql):
                raise refuse(file.place(*path), f"{path[-1]} names no data. Give it a path, or sql.")
            self.tables.append(open_table(source, file.folder, file.place(*path), [*named, *source.keep], given))
        self.main = self.tables[0]
        self._names: dict[str, list[str]] = {}
        self._joined: dict[tuple[str, str], Any] = {}

    def require(self, column: str, place: str) -> str:
        """Marks a column for loading, and gives its name in the main table's header."""
        if column not in self._names:
            self._names[column] = [table.find(column, place) for table in self.tables]
        return self._names[column][0]

    def load(self, only: Iterable[str] | None = None) -> None:
        for index, (table, (source, _)) in enumerate(zip(self.tables, self.sources, strict=True)):
            columns = [self._names[column][index] for column in only or self._names]
            kept = [table.find(column, "") for column in source.keep if only is None]
            subjects = self._names.get(self.file.config.cluster or "")
            table.load(list(dict.fromkeys(columns + kept)), subjects[index] if subjects else None)

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables)

    def header_name(self, column: str) -> str:
        return self._names[column][0]

    def is_text(self, column: str) -> bool:
        return self.main.is_text(self.header_name(column))

    def is_coded(self, column: str) -> bool:
        return self.main.is_coded(self.header_name(column))

    def numbers(self, column: str) -> Floats:
        return self._join(column, Table.numbers, np.concatenate)  # type: ignore[no-any-return]

    def labels(self, column: str) -> Labels:
        return self._join(column, Table.labels, _joined_labels)  # type: ignore[no-any-return]

    def _join(self, column: str, read: Callable[[Table, str], Any], join: Callable[[list[Any]], Any]) -> Any:
        key = (self.header_name(column), read.__name__)
        if key not in self._joined:
            parts = [read(table, name) for table, name in zip(self.tables, self._names[column], strict=True)]
            self._joined[key] = parts[0] if len(parts) == 1 else join(parts)
        return self._joined[key]

    def bad_cell(self, row: int, column: str, value: object, finding: str) -> InputError:
        place = self.main.locate(row) if row < self.main.size else self.tables[1].locate(row - self.main.size)
        shown = f"{value:.15g}" if isinstance(value, float) else value
        return refuse(place, f"column {quoted(column)} holds {quoted(shown)}, {finding}")


def _joined_labels(parts: list[Labels]) -> Labels:
    first, second = parts
    names, recoded = list(first.names), []
    for name in second.names:
        if (code := first.find(name)) is None:
            code = len(names)
            names.append(name)
        recoded.append(code)
    return Labels(np.r_[first.codes, np.array([*recoded, -1], dtype=np.int32)[second.codes]], names, first.aliases)


def label_codes(labels: Labels, typed: Sequence[str], column: str, place: str) -> list[int]:
    problems, codes = Problems(), []
    for label in typed:
        if (code := labels.find(label)) is not None:
            codes.append(code)
        elif labels.names:
            problems.add(
                place, f"no label {quoted(label)} in column {quoted(column)}. {suggestion(label, labels.names)}"
            )
        else:
            problems.add(
                place, f"column {quoted(column)} is empty, so it has no label {quoted(label)}. Check the data."
            )
    problems.raise_any()
    return list(dict.fromkeys(codes))


def among(labels: Labels, codes: Sequence[int]) -> Flags:
    wanted = np.zeros(len(labels.names) + 1, dtype=bool)
    wanted[list(codes)] = True
    return wanted[labels.codes]


class Classes(NamedTuple):
    labels: Labels
    positive: list[int]
    negative: list[int] | None
    names: dict[int, str]
    """Words for the page, by code."""

    @classmethod
    def of(cls, data: Dataset) -> "Classes":
        config, place, problems = data.file.config, data.file.place, Problems()
        labels = data.labels(config.outcome)

        def codes(typed: Sequence[str], *path: str) -> list[int]:
            with problems.gathering():
                return label_codes(labels, typed, config.outcome, place(*path))
            return []

        positive = codes(config.positive_class, "positive_class")
        negative = codes(config.negative_class, "negative_class") if config.negative_class else None
        names = {code: name for key, name in config.class_names.items() for code in codes([key], "class_names", key)}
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
    row: Ints
    cases: Cases
    read: int
    excluded: list[Excluded]
    classes: Classes


def used_rows(data: Dataset, required: Sequence[str]) -> UsedRows:
    """`required` are the columns of folds, splits and clusters: a row without them has no place in the study."""
    config, classes = data.file.config, Classes.of(data)
    labels, weight = classes.labels, _counts(data)
    positive = among(labels, classes.positive)
    used = np.ones(data.size, dtype=bool) if weight is None else weight > 0
    filters = _keep_filters(data)
    if classes.negative is None:
        kept = np.logical_and.reduce([used, *(~outside for _, outside in filters)])
        classes = classes._replace(negative=_only_other_label(data, labels, kept & ~positive & (labels.codes >= 0)))
    negative = among(labels, classes.negative or [])
    everyone, excluded = Cases(positive, weight), []

    def exclude(reason: str, rows: Flags, lost: bool = False) -> None:
        if (rows := rows & used).any():
            total, positives, negatives = (everyone.count(part) for part in (rows, rows & positive, rows & negative))
            excluded.append(Excluded(reason, positives, negatives, total - positives - negatives, lost))
            used[rows] = False

    for column, outside in filters:
        exclude(f"{column} is outside keep", outside)
    exclude(f"{config.outcome} is missing", labels.codes < 0, lost=True)
    exclude(f"{config.outcome} is in neither class", ~positive & ~negative)
    for column in required:
        exclude(f"{column} is missing", data.labels(column).codes < 0, lost=True)
    row = np.flatnonzero(used).astype(np.int32)
    cluster = None
    if config.cluster:
        codes = data.labels(config.cluster).codes[row]
        cluster = (np.bincount(codes) > 0).cumsum(dtype=np.int32)[codes] - 1
    cases = Cases(positive[row], None if weight is None else weight[row], cluster)
    if not cases.has_both:
        reasons = "; ".join(f"{each.reason}: {each.positive + each.negative + each.other:,}" for each in excluded)
        raise refuse(
            data.file.place("outcome"),
            f"the rows in use hold {cases.positives:,} positive and {cases.negatives:,} negative cases of "
            f"{quoted(config.outcome)}, where {listed(config.positive_class)} is positive. Both classes are needed."
            + (f" Left out because {reasons}." if reasons else ""),
        )
    return UsedRows(row, cases, everyone.n, excluded, classes)


def _only_other_label(data: Dataset, labels: Labels, others: Flags) -> list[int]:
    sizes = np.bincount(labels.codes[others])
    codes: list[int] = np.flatnonzero(sizes).tolist()
    if len(codes) > 1:
        rarest = min(codes, key=sizes.__getitem__)
        raise data.bad_cell(
            int(np.argmax(others & (labels.codes == rarest))),
            data.file.config.outcome,
            labels.names[rarest],
            f"one of several labels that are not positive ({listed(labels.names[code] for code in codes)}). "
            f"Correct it, or name the negative ones in negative_class ({data.file.place('positive_class')}); "
            "rows with any other label are then left out.",
        )
    return codes


def _counts(data: Dataset) -> Floats | None:
    if not (column := data.file.config.count):
        return None
    counts = data.numbers(column)
    if (bad := ~(counts >= 0) | (counts != np.floor(counts))).any():
        row = int(bad.argmax())
        value = "" if np.isnan(counts[row]) else float(counts[row])
        raise data.bad_cell(row, column, value, "which is no count of cases. Give a whole number, 0 or more.")
    if counts.sum() > limits.CASES:
        raise refuse(data.file.place("count"), f"the counts add up past the limit of {limits.CASES:,} cases.")
    return counts


def _keep_filters(data: Dataset) -> list[tuple[str, Flags]]:
    """Each table has its own `keep`."""
    filters, start, problems = [], 0, Problems()
    for table, (source, path) in zip(data.tables, data.sources, strict=True):
        for column, allowed in source.keep.items():
            place = data.file.place(*path, "keep", column)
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
