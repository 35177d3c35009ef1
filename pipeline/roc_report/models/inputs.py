"""What each kind of model needs of its columns, checked on the rows that it will use."""

from collections.abc import Callable

import numpy as np

from roc_report import limits
from roc_report.dataset.labels import among, label_codes
from roc_report.dataset.rows import Classes, UsedRows
from roc_report.dataset.suitability import why_no_category
from roc_report.errors import Problems, listed, quoted, refuse
from roc_report.models.sample import Sample
from roc_report.models.specs import ModelSpec
from roc_report.stats.arrays import Flags, Floats


def categories(spec: ModelSpec, sample: Sample) -> set[str]:
    """The columns that are read as labels."""
    if spec.kind != "logistic":
        return set(spec.columns) if spec.entry.levels or spec.kind == "predicted_class" else set()
    declared = {term.columns[0] for term in spec.terms if term.kind == "category"}
    plain = {column for term in spec.terms if term.kind in ("column", "interaction") for column in term.columns}
    return declared | set(filter(sample.data.is_text, plain))


def present_rows(spec: ModelSpec, sample: Sample) -> Flags | None:
    """The rows that have all of the model's columns. None where all do."""
    data, as_labels, missing, problems = sample.data, categories(spec, sample), None, Problems()
    for column in spec.columns:
        with problems.gathering():
            if spec.kind == "predictor" and not as_labels and data.is_text(column) and not data.is_coded(column):
                raise refuse(
                    data.place("models", spec.index),
                    f"column {quoted(column)} holds text ({listed(data.labels(column).names)}). "
                    "Put its labels in order with `levels`, or use it in a logistic model.",
                )
            gaps = data.labels(column).codes < 0 if column in as_labels else np.isnan(data.numbers(column))
            if gaps.any():
                missing = gaps if missing is None else missing | gaps
    problems.raise_any()
    present = None if missing is None else ~missing[sample.row]
    return None if present is None or present.all() else present


def check_values(spec: ModelSpec, sample: Sample, used: UsedRows) -> None:
    data, problems = sample.data, Problems()
    place = data.place("models", spec.index)
    if spec.kind != "logistic":
        if spec.kind == "probability":
            _refuse_any(spec.columns[0], sample, lambda v: (v < 0) | (v > 1), "which is no probability. Give shares "
                        "from 0 to 1, not percentages, or use the column as a predictor.")  # fmt: skip
        elif categories(spec, sample):
            marker_values(spec, sample, used.classes)
        return
    as_labels = categories(spec, sample)
    for column in spec.columns:
        if column in as_labels and (finding := why_no_category(used, column)):
            problems.add(place, finding)
    for term in spec.terms:
        with problems.gathering():
            if term.kind == "log":
                _refuse_any(term.columns[0], sample, lambda v: v <= 0, "which has no logarithm. Use the column as "
                            "it is, or list the value under `missing` if it marks a gap.")  # fmt: skip
            elif term.kind == "spline":
                data.numbers(term.columns[0])
    problems.raise_any()


def _refuse_any(column: str, sample: Sample, is_bad: Callable[[Floats], Flags], finding: str) -> None:
    if (bad := is_bad(sample.numbers(column))).any():
        row = int(sample.row[bad].min())
        raise sample.data.bad_cell(row, column, float(sample.data.numbers(column)[row]), finding)


def marker_values(spec: ModelSpec, sample: Sample, classes: Classes) -> Floats:
    """A single column as numbers: its own, its levels' from 1 up, or 1 and 0 for predicted classes."""
    [column] = spec.columns
    if not categories(spec, sample):
        return sample.numbers(column)
    labels, codes = sample.data.labels(column), sample.codes(column)
    value_of = np.full(len(labels.names), np.nan)
    if spec.entry.levels:
        remedy = "which is not among the model's levels. Add it there, or list it under `missing`."
        for number, level in enumerate(spec.entry.levels, 1):
            if (code := labels.find(level)) is not None:
                value_of[code] = number
    elif spec.entry.positive:
        remedy = "a second label that is not positive. Add it to `positive`, or list it under `missing`."
        place = sample.data.place("models", spec.index, "positive")
        positive = label_codes(labels, spec.entry.positive, column, place)
        others = np.bincount(codes[~among(labels, positive)[sample.row]], minlength=len(value_of))
        negative = [
            code
            for code in np.flatnonzero(others)
            if classes.labels.find(labels.names[code]) in (classes.negative or ())
        ]
        value_of[negative or others.argmax()] = 0
        value_of[positive] = 1
    else:
        remedy = (
            "which is in neither class of the outcome. Name the labels that mean positive with `positive`, "
            "or list it under `missing` if it means that there is no prediction."
        )
        for code, name in enumerate(labels.names[: limits.CATEGORY_LEVELS]):
            if (meant := classes.labels.find(name)) in (*classes.positive, *(classes.negative or ())):
                value_of[code] = meant in classes.positive
    values = value_of[codes]
    if (unknown := np.isnan(values)).any():
        row = int(sample.row[unknown].min())
        raise sample.data.bad_cell(row, column, labels.names[labels.codes[row]], remedy)
    return values
