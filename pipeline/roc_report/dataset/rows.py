"""The rows that a study uses, and why it leaves out the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from roc_report import limits
from roc_report.config.source import Bounds
from roc_report.dataset.data import INDEPENDENT, Dataset
from roc_report.dataset.doubled import refuse_a_copy, refuse_subtotals
from roc_report.dataset.doubts import refuse_doubts
from roc_report.dataset.labels import Labels, among, distinct, label_codes, tally
from roc_report.dataset.subjects import Subjects, find_people
from roc_report.errors import Problems, listed, quoted, refuse
from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.cases import Cases


class Outcome(NamedTuple):
    """As typed."""

    column: str
    positive: Sequence[str]
    negative: Sequence[str] | None = None
    names: Mapping[str, str] = {}
    censored: bool = False
    """The other labels say only that follow-up ended, so there may be several, or none."""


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
        data.require(outcome.column, data.place("outcome"), [*outcome.positive, *(outcome.negative or ())])
        labels, problems = data.labels(outcome.column), Problems()

        def codes(typed: Sequence[str], *path: str) -> list[int]:
            with problems.gathering():
                return label_codes(labels, typed, outcome.column, data.place(*path))
            return []

        positive = codes(outcome.positive, "positive_class")
        negative = codes(outcome.negative, "negative_class") if outcome.negative else None
        names = {code: name for key, name in outcome.names.items() for code in codes([key], "class_names", key)}
        if both := set(positive) & set(negative or ()):
            shared = listed(labels.names[code] for code in sorted(both))
            problems.add(data.place("negative_class"), f"{shared} is in positive_class too. Keep it in one class.")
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
    cluster: str | None
    people: Subjects | None
    """Known even where the cases are taken to be independent, or are clustered by hospital."""
    awaiting: Ints
    """The rows that pass `keep`, but have no outcome yet."""
    counts: Floats | None
    """For every row of the dataset."""

    def holders(self, labels: Labels) -> Ints:
        """How many subjects have each label."""
        codes, size = labels.codes[self.row] + np.int64(1), len(labels.names) + 1
        if self.people:
            return np.bincount(distinct(self.people.codes * np.int64(size) + codes) % size, minlength=size)[1:]
        return np.bincount(codes, None if self.counts is None else self.counts[self.row], size)[1:].astype(np.int64)

    def remarks(self) -> list[Remark]:
        """What a reader must know of how the data were taken. Complete once every column has been read."""
        found = [Remark("hidden_rows", text) for table in self.data.tables for text in table.reader.hidden_rows]
        if self.cluster and not self.data.cluster:
            text = (
                f"Values of {quoted(self.cluster)} repeat, so the rows that share one are taken as one subject's: they "
                "stay together in folds, and intervals allow for it. If the rows are independent, set `cluster: none`."
            )
            found.append(Remark("clustered", text))
        read = {column: x.labels for column, x in sorted(self.data.variables.items()) if "labels" in vars(x)}
        if concealed := [column for column in read if self.data[column].is_concealed]:
            text = (
                f"In {listed(concealed)}, a label that only one subject has is shown as (rare 1), (rare 2) and so on. "
                "To show it, name the column in a model or under `subgroups`."
            )
            found.append(Remark("rare_labels", text))
        for column, labels in read.items():
            if labels.merged:
                holders, private = self.holders(labels), self.data.main.is_identifier(column) or column == self.cluster
                told = [its for code, its in labels.merged.items() if holders[code] > 1 and not private]
                merges = [" = ".join(map(quoted, sorted(its))) for its in told[: limits.CATEGORY_LEVELS]]
                if untold := len(labels.merged) - len(merges):
                    merges.append(f"{untold:,} not shown, as they could name a subject")
                text = (
                    f"In {quoted(column)}, spellings were taken as one label: {'; '.join(merges)}. "
                    "To keep them apart, list the column under `exact`."
                )
                found.append(Remark("merged_labels", text))
        return found


def used_rows(
    data: Dataset, outcome: Outcome, count: str | None = None, required: Mapping[str, Flags] | None = None
) -> UsedRows:
    """`required` gives the gaps of the columns, such as folds or weights, without which a row cannot be used."""
    filters = _keep_filters(data)
    classes = Classes.of(data, outcome)
    labels, counts = classes.labels, _counts(data, count) if count else None
    positive = among(labels, classes.positive)
    used = np.ones(data.size, dtype=bool) if counts is None else counts > 0
    kept = np.logical_and.reduce([used, *(~outside for _, outside in filters)])
    if classes.negative is None:
        others = kept & ~positive & (labels.codes >= 0)
        classes = classes._replace(negative=_other_labels(data, outcome, others))
    negative = among(labels, classes.negative or [])
    _check_derived_labels(data)
    if data.cluster and data.cluster != INDEPENDENT:
        required = {data.cluster: data.gaps(data.cluster), **(required or {})}
    reasons = [
        *((f"{column} is outside keep", outside, False) for column, outside in filters),
        (f"{outcome.column} is missing", labels.codes < 0, True),
        (f"{outcome.column} is in neither class", ~positive & ~negative, False),
        *((f"{column} is missing", gaps, True) for column, gaps in (required or {}).items()),
    ]
    everyone, excluded = Cases(positive, counts), []
    files = {" in the training data": slice(data.main.size), " in the external data": slice(data.main.size, None)}
    for reason, rows, lost in reasons:
        for which, own in files.items() if len(data.tables) > 1 else [("", slice(None))]:
            if (out := rows[own] & used[own]).any():
                total, p, n = (everyone[own].count(part) for part in (out, out & positive[own], out & negative[own]))
                excluded.append(Excluded(reason + which, p, n, total - p - n, lost))
        used &= ~rows
    row = np.arange(data.size, dtype=np.int32)
    row = row if used.all() else row[used]
    people = cluster = find_people(data, row)
    if data.cluster and not (people and people.column == data.cluster):
        cluster = None if data.cluster == INDEPENDENT else Subjects.of(data, data.cluster, row)
    cases = Cases(positive[used], None if counts is None else counts[used], cluster.codes if cluster else None)
    if not (len(row) if outcome.censored else cases.has_both):
        why = "; ".join(f"{each.reason}: {each.positive + each.negative + each.other:,}" for each in excluded)
        raise refuse(
            data.place("outcome"),
            f"the rows in use hold {cases.positives:,} positive and {cases.negatives:,} negative cases of "
            f"{quoted(outcome.column)}, where {listed(outcome.positive)} is positive. Both classes are needed."
            + f" Left out because {why}."
            * bool(why),
        )
    if len(data.tables) > 1:
        refuse_a_copy(data, used)
    awaiting = np.flatnonzero(kept & (labels.codes < 0))
    column = cluster.column if cluster else None
    found = UsedRows(data, row, cases, everyone.n, excluded, classes, column, people, awaiting, counts)
    if counts is not None:
        refuse_subtotals(found)
    return found


def _other_labels(data: Dataset, outcome: Outcome, others: Flags) -> list[int]:
    labels = data.labels(column := outcome.column)
    sizes = tally(labels.codes[others], len(labels.names))
    codes: list[int] = np.flatnonzero(sizes).tolist()
    if len(codes) > 1 and not outcome.censored:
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


def _check_derived_labels(data: Dataset) -> None:
    """New cases may lack a label that an expression names. In a study's own data, it is a slip."""
    for expression in data.derived.values():
        for column, label in expression.labels if expression.inputs.keys() <= data.required.keys() else ():
            label_codes(data.labels(column), [label], column, expression.place)


def _counts(data: Dataset, column: str) -> Floats:
    refuse_doubts(data[column], "cells")
    counts = data[column].values
    if (bad := ~(counts >= 0) | (counts != np.floor(counts))).any():
        value = counts[row := int(bad.argmax())]
        remedy = "Give a whole number, 0 or more." + " For sampling weights, use `weight` instead." * bool(value > 0)
        raise data.bad_cell(row, column, "" if np.isnan(value) else value, f"which is no count of cases. {remedy}")
    if counts.sum() > limits.CASES:
        raise refuse(data.place("count"), f"the counts add up past the limit of {limits.CASES:,} cases.")
    return counts


def _keep_filters(data: Dataset) -> list[tuple[str, Flags]]:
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
        return among(data.labels(column), label_codes(data.labels(column), allowed, column, place))
    dated = isinstance(allowed.min or allowed.max, date)
    values: Any = data.dates(column, allowed.format) if dated else data.numbers(column)
    low, high = (values if end is None else np.array(end, values.dtype) for end in (allowed.min, allowed.max))
    return np.asarray((values >= low) & (values <= high))
