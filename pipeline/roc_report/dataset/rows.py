"""The rows that a study uses, and why it leaves out the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roc_report import limits
from roc_report.dataset.data import INDEPENDENT, Dataset
from roc_report.dataset.double_counting import refuse_a_copy, refuse_subtotals
from roc_report.dataset.doubts import refuse_doubts
from roc_report.dataset.keep import keep_filters
from roc_report.dataset.labels import Labels, count_codes, distinct, label_codes
from roc_report.dataset.subjects import Subjects, find_people
from roc_report.errors import Problems, listed, quoted, refuse
from roc_report.results.study import LeftOut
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


@dataclass(frozen=True)
class UsedRows:
    data: Dataset
    row: Ints
    cases: Cases
    read: int
    left_out: list[LeftOut]
    lost: list[LeftOut]
    """Those left out for want of a value, rather than by the config's choice."""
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


def used_rows(
    data: Dataset, outcome: Outcome, count: str | None = None, required: Mapping[str, Flags] | None = None
) -> UsedRows:
    """`required` gives the gaps of the columns, such as folds or weights, without which a row cannot be used."""
    filters = keep_filters(data)
    classes = Classes.of(data, outcome)
    labels, counts = classes.labels, _counts(data, count) if count else None
    positive = labels.among(classes.positive)
    used = np.ones(data.size, dtype=bool) if counts is None else counts > 0
    kept = np.logical_and.reduce([used, *(~outside for _, outside in filters)])
    if classes.negative is None:
        others = kept & ~positive & (labels.codes >= 0)
        classes = classes._replace(negative=_other_labels(data, outcome, others))
    negative = labels.among(classes.negative or [])
    _check_derived_labels(data)
    if data.cluster and data.cluster != INDEPENDENT:
        required = {data.cluster: data[data.cluster].gaps, **(required or {})}
    reasons = [
        *((f"{column} is outside keep", outside, False) for column, outside in filters),
        (f"{outcome.column} is missing", labels.codes < 0, True),
        (f"{outcome.column} is in neither class", ~positive & ~negative, False),
        *((f"{column} is missing", gaps, True) for column, gaps in (required or {}).items()),
    ]
    everyone, left_out, lost = Cases(positive, counts), [], []
    files = {" in the training data": slice(data.main.size), " in the external data": slice(data.main.size, None)}
    for reason, rows, is_lost in reasons:
        for which, own in files.items() if len(data.tables) > 1 else [("", slice(None))]:
            if (out := rows[own] & used[own]).any():
                total, p, n = (everyone[own].count(part) for part in (out, out & positive[own], out & negative[own]))
                left_out.append(LeftOut(reason + which, None, p, n, total - p - n))
                if is_lost:
                    lost.append(left_out[-1])
        used &= ~rows
    row = np.arange(data.size, dtype=np.int32)
    row = row if used.all() else row[used]
    people = cluster = find_people(data, row)
    if data.cluster and not (people and people.column == data.cluster):
        cluster = None if data.cluster == INDEPENDENT else Subjects.of(data, data.cluster, row)
    cases = Cases(positive[used], None if counts is None else counts[used], cluster.codes if cluster else None)
    if not (len(row) if outcome.censored else cases.has_both):
        why = "; ".join(f"{each.reason}: {each.total:,}" for each in left_out)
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
    found = UsedRows(data, row, cases, everyone.n, left_out, lost, classes, column, people, awaiting, counts)
    if counts is not None:
        refuse_subtotals(found)
    return found


def _other_labels(data: Dataset, outcome: Outcome, others: Flags) -> list[int]:
    labels = data.labels(column := outcome.column)
    sizes = count_codes(labels.codes[others], len(labels.names))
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
