"""The results as CSV files. A file of one name always has the same header, and an empty cell is undefined."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.csv

from roc_report.stages.analysis import THRESHOLD_COLUMNS, Analysis
from roc_report.stages.results import Figures, Model, Results
from roc_report.stats.estimate import Estimate
from roc_report.stats.metrics import METRICS

# Where a spreadsheet could see a cell begin: some split at semicolons and tabs, whatever the quotes.
FORMULA_START = re.compile('(?:^|(?<=[;\t\r\n]))(?=[\\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])')

Rows = Iterator[Sequence[object]]


def _inert(value: object) -> object:
    return FORMULA_START.sub("'", value) if isinstance(value, str) else value


def _spanned(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


def _span(estimate: Estimate | None) -> tuple[float | None, ...]:
    return (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)


def _bases(results: Results) -> Iterator[tuple[Model, str, Figures]]:
    for model in results.models:
        yield model, "apparent", model.apparent
        if model.validated:
            yield model, "validated", model.validated


def _models(results: Results) -> Rows:
    yield (
        *("model", "kind", "basis", "n", "positive", "negative", *_spanned("auc")),
        *("auc_se", "average_precision", "brier", "screen_p", "screen_p_adjusted"),
    )
    for model, basis, found in _bases(results):
        screen = model.screen if found is model.lead else None
        yield (
            *(model.name, model.kind, basis, found.n, found.positive, found.negative, *_span(found.auc), found.auc.se),
            found.average_precision and found.average_precision.value,
            found.calibration and found.calibration.brier.value,
            *((screen.p, screen.p_adjusted) if screen else (None, None)),
        )


def _cutoffs(results: Results) -> Rows:
    yield "model", "basis", "rule", "positive_if", *_spanned("threshold"), "tp", "fp", "fn", "tn", *_spanned(*METRICS)
    for model, basis, found in _bases(results):
        for cutoff in found.cutoffs:
            yield (
                *(model.name, basis, cutoff.rule, cutoff.call),
                *(cutoff.threshold, cutoff.threshold_low, cutoff.threshold_high),
                *(cutoff.tp, cutoff.fp, cutoff.fn, cutoff.tn),
                *(end for name in METRICS for end in _span(cutoff.metrics.get(name))),
            )


def _comparisons(results: Results) -> Rows:
    yield "a", "b", "n", *_spanned("difference"), "p", "p_holm", "likelihood_ratio_p", "approximate", "better"
    for pair in results.comparisons:
        nested_p = pair.likelihood_ratio and pair.likelihood_ratio.p
        yield (
            pair.a,
            pair.b,
            pair.n,
            *_span(pair.difference),
            pair.p,
            pair.p_holm,
            nested_p,
            pair.approximate,
            pair.better,
        )


def _coefficients(results: Results) -> Rows:
    yield "model", "term", *_spanned("estimate"), "se", "z", "p", *_spanned("odds_ratio")
    for model in results.models:
        for term in model.fit.coefficients if model.fit else []:
            yield (
                model.name,
                term.name,
                term.value,
                term.low,
                term.high,
                term.se,
                term.z,
                term.p,
                *_span(term.odds_ratio),
            )


def _subgroups(results: Results) -> Rows:
    yield "model", "basis", "column", "level", "n", "positive", *_spanned("auc", "sensitivity", "specificity")
    for model, basis, found in _bases(results):
        for group in found.subgroups:
            metrics = group.cutoffs[model.main_cutoff].metrics
            yield (
                *(model.name, basis, group.column, group.level, group.n, group.positive, *_span(group.auc)),
                *(*_span(metrics["sensitivity"]), *_span(metrics["specificity"])),
            )


SUMMARIES = {
    "models.csv": _models,
    "cutoffs.csv": _cutoffs,
    "comparisons.csv": _comparisons,
    "coefficients.csv": _coefficients,
    "subgroups.csv": _subgroups,
}


def _csv(columns: Mapping[str, Any], *, header: bool = True) -> str:
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns), sink, pyarrow.csv.WriteOptions(include_header=False))
    return f"{','.join(columns)}\n" * header + str(sink.getvalue(), "utf-8")


def csv_tables(analysis: Analysis) -> dict[str, str]:
    """Each file's text by its name. A table with no rows is written too, so that none of an earlier run remains."""
    texts = {}
    for name, rows in SUMMARIES.items():
        columns = zip(*rows(analysis.results), strict=True)
        texts[name] = _csv({str(title): list(map(_inert, cells)) for title, *cells in columns})
    parts = [_csv({title: [] for title in ("model", *THRESHOLD_COLUMNS)})]
    for model, table in analysis.thresholds.items():
        numbers = {title: pa.array(values, from_pandas=True) for title, values in table.items()}
        names = pa.repeat(_inert(model), len(next(iter(table.values()))))
        parts.append(_csv({"model": names, **numbers}, header=False))
    return {**texts, "thresholds.csv": "".join(parts)}
