"""New cases, scored by the models that a results file holds."""

from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roc_report.config.source import Source
from roc_report.dataset.arrow import Cells, from_numpy, simplified
from roc_report.dataset.data import Dataset, Origin
from roc_report.dataset.formats.reader import Reader, reading
from roc_report.errors import InputError, Problems, listed, quoted, refuse
from roc_report.models.learner import Fitted
from roc_report.models.sample import Columns
from roc_report.models.stored import Stored, restored
from roc_report.results.run import Results
from roc_report.stats.arrays import Flags, Floats

MEANINGS = ("missing", "exact", "detection_limit")
"""The settings that say what a cell means. The others say how one file was laid out."""


def score_cases(results: Results, data: Path | Any) -> tuple[pa.Table, list[str]]:
    """The table with each model's NAME_score and NAME_call, and sentences on whatever was not scored."""
    models, remarks = _restore(results)
    settings = results.study.settings
    meanings = {name: value for name, value in settings.items() if name in MEANINGS}
    derive = {each.name: each.expression for each in results.study.derived}
    try:
        table, unscored = _scored_table(models, _open(data, meanings, derive, models))
    except InputError as error:
        if settings == meanings:
            raise
        # There is no config for the new file. One that cannot be read alone may be laid out as the study's was.
        try:
            table, unscored = _scored_table(models, _open(data, settings, derive, models))
        except InputError:
            raise error from None
    return table, remarks + unscored


def _restore(results: Results) -> tuple[dict[str, Stored], list[str]]:
    try:
        models = {model.name: restored(model.learnt) for model in results.models if model.learnt}
    except (KeyError, TypeError, ValueError):
        raise refuse("results", "what its models learnt is damaged. Build the report again.") from None
    remarks = []
    if flexible := [model.name for model in results.models if model.traits.flexible]:
        remarks.append(
            f"{listed(flexible)} cannot score new cases: trees and estimators cannot be stored as plain data. "
            "Use a logistic model, or fit it in scikit-learn. "
            "To judge it on a file, set `validation: {external: FILE}`."
        )
    if not models:
        written = f"it was written by roc-report {results.provenance.versions.get('roc-report', '0.1.0')}"
        finding = f"{written}, and lacks what its models learnt. Build the report again from its config."
        raise refuse("results", remarks[0] if remarks else finding)
    if brief := len(results.models) - len(models) - len(flexible):
        remarks.append(f"{brief:,} screened columns outside the best are not scored. Give one as a `predictor`.")
    return models, remarks


def _open(data: Any, settings: dict[str, Any], derive: dict[str, str], models: dict[str, Stored]) -> Dataset:
    def place(*keys: object) -> str:
        return "derive" if keys[:1] == ("derive",) else "new cases"

    is_file = isinstance(data, Path)
    source = Source(path=str(data) if is_file else None).inheriting(Source.model_validate(settings))
    inputs = [(name, *each) for name, model in models.items() for each in model.fitted.inputs.items()]
    origin = Origin(source, Path(), place, None if is_file else data)
    dataset, problems = Dataset([origin], place, [column for _, column, _ in inputs], derive), Problems()
    for name, column, labels in inputs:
        with problems.gathering():
            dataset.require(column, f"model {quoted(name)}", labels)
    problems.raise_any()
    # A model that kept no term needs no column, but the rows must still be counted.
    dataset.main.load(filter(None, [names[0] for names in dataset.required.values()] or dataset.header[:1]))
    return dataset


def _scored_table(models: dict[str, Stored], data: Dataset) -> tuple[pa.Table, list[str]]:
    rows, reader = Columns(data, np.arange(data.size)), data.main.reader
    added, remarks = {}, []
    for name, (fitted, cut) in models.items():
        scores, own = _scores(fitted, rows)
        empty = np.isnan(scores)
        added[f"{name}_score"] = _with_nulls(fitted.scale.shown(scores), empty)
        added[f"{name}_call"] = _with_nulls(cut.calls(scores).astype(np.int8), empty)
        remarks += [f"{name} {remark}" for remark in own]
    given = _as_read(reader)
    if reader.kept is not None:
        places = np.full(len(given), -1)
        places[reader.kept] = np.arange(data.size)
        added = {name: cells.take(_with_nulls(places, places < 0)) for name, cells in added.items()}
    others = [at for at, name in enumerate(given.column_names) if name not in added]
    table = pa.table([*given.select(others).columns, *added.values()], [*given.select(others).column_names, *added])
    # A file's last lines are often blank. A frame keeps them all, so that its index still fits.
    table = table if reader.kept is None or not reader.path else table[: reader.kept[-1] + 1]
    if blank := len(table) - data.size:
        remarks.append(f"Rows that are wholly empty, and so have no score: {blank:,}.")
    return table, remarks


def _scores(fitted: Fitted, rows: Columns) -> tuple[Floats, list[str]]:
    """NaN for a row that cannot be scored, and sentences that count such rows by their cause."""
    with np.errstate(all="ignore"):
        scores = fitted.score(rows)
    shown = fitted.scale.shown(scores)
    unsound = ~np.isfinite(scores) | (fitted.scale.is_probability & ((shown < 0) | (shown > 1)))
    gaps = {column: rows.data[column].gaps for column in fitted.inputs}
    unseen = {column: rows.data.labels(column).other_than(known) for column, known in fitted.inputs.items() if known}
    lacking, unknown = (reduce(np.logical_or, each.values(), np.zeros(len(rows), bool)) for each in (gaps, unseen))
    empty = unsound | unknown | (lacking & (not fitted.fills_gaps))
    missing = lacking & ~unknown & (not fitted.fills_gaps)
    findings = (
        (missing, f"gives no score to {{}} with a missing value in {_having_any(gaps)}."),
        (unknown, f"gives no score to {{}} with a level of {_having_any(unseen)} that it has not seen."),
        (empty & ~missing & ~unknown, "gives no score to {} with a value that has no logarithm, or is no probability."),
        (lacking & ~empty, f"scores {{}} by filling in {_having_any(gaps)}."),
    )
    counted = [
        text.replace("{}", f"{these.sum():,} of {len(rows):,} rows", 1) for these, text in findings if these.any()
    ]
    return np.where(empty, np.nan, scores), counted


def _having_any(flags: dict[str, Flags]) -> str:
    return listed([column for column, rows in flags.items() if rows.any()])


def _with_nulls(values: np.ndarray, empty: Flags) -> Cells:
    cells = from_numpy(values)
    return pc.if_else(from_numpy(empty), pa.nulls(len(cells), cells.type), cells)


def _as_read(reader: Reader) -> pa.Table:
    """Every cell as it stands, so that an identifier keeps its leading zeros."""
    names = {at: heading for at, heading in enumerate(reader.headings) if heading is not None}
    with reading(reader.place, reader.name):
        columns = {at: cells for batch in reader.read(list(names)) for at, cells in batch.items()}
    return pa.table([simplified(columns[at]) for at in names], list(names.values()))
