"""The results as tables. A table of one name always has the same columns, and new ones go at its end."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from roc_report.publish.csv_text import csv_bytes
from roc_report.results.figures import Figures, Period, Subgroup
from roc_report.results.models import Model
from roc_report.results.run import Results
from roc_report.stages.analysis import THRESHOLD_COLUMNS, Analysis
from roc_report.stages.drawings import threshold_table
from roc_report.stats.estimate import Estimate
from roc_report.stats.metrics import METRICS

Rows = Iterator[Sequence[object]]
AT_CUTOFF = ("sensitivity", "specificity", "ppv", "npv")
CALIBRATION = ("intercept", "slope", "observed_expected", "ici")
FIRST_WIDTHS = {"models": 14, "cutoffs": 80, "comparisons": 11, "coefficients": 11, "subgroups": 15}
"""How many columns release 0.1.0 wrote."""


class Summary(NamedTuple):
    columns: tuple[str, ...]
    rows: Callable[[Results], Rows]


SUMMARIES: dict[str, Summary] = {}


def _summary(*columns: str) -> Callable[[Callable[[Results], Rows]], None]:
    """Enters the function in SUMMARIES, under its name."""
    return lambda rows: SUMMARIES.update({rows.__name__: Summary(columns, rows)})


def _spanned(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


def _span(*estimates: Estimate | None) -> list[object]:
    return [cell for estimate in estimates for cell in _fields(estimate, "value", "low", "high")]


def _fields(record: object, *names: str) -> list[object]:
    """Undefined where there is no such record."""
    return [None if record is None else getattr(record, name) for name in names]


def _bases(results: Results) -> Iterator[tuple[Model, str, Figures]]:
    for model in results.models:
        for basis in ("apparent", "validated", "cross_validated"):
            if figures := getattr(model, basis):
                yield model, basis, figures


def _at_main_cutoff(model: Model, part: Period | Subgroup) -> list[object]:
    metrics = part.cutoffs[model.main_cutoff].metrics if part.cutoffs else {}
    return _span(*map(metrics.get, AT_CUTOFF))


# fmt: off
@_summary("model", "kind", "basis", "n", "positive", "negative", *_spanned("auc"), "auc_se", "average_precision",
          "brier", "screen_p", "screen_p_adjusted", "auc_p", *_spanned("gini", "ks", *CALIBRATION))
def models(results: Results) -> Rows:
    for model, basis, found in _bases(results):
        yield (
            model.name, model.kind, basis, found.n, found.positive, found.negative, *_span(found.auc), found.auc.se,
            found.average_precision and found.average_precision.value,
            found.calibration and found.calibration.brier.value,
            *_fields(model.screen if found is model.lead else None, "p", "p_adjusted"), found.auc.p,
            *_span(found.gini, found.ks, *(getattr(found.calibration, name, None) for name in CALIBRATION)),
        )


@_summary("model", "basis", "rule", "positive_if", *_spanned("threshold"), "tp", "fp", "fn", "tn", *_spanned(*METRICS))
def cutoffs(results: Results) -> Rows:
    for model, basis, found in _bases(results):
        for cutoff in found.cutoffs:
            yield (
                model.name, basis, *_fields(cutoff, "rule", "call", *_spanned("threshold"), "tp", "fp", "fn", "tn"),
                *_span(*map(cutoff.metrics.get, METRICS)),
            )


@_summary("a", "b", "n", *_spanned("difference"), "p", "p_holm", "likelihood_ratio_p", "approximate", "better",
          "auc_a", "auc_b", *_spanned("sensitivity_difference"), "sensitivity_p",
          *_spanned("specificity_difference"), "specificity_p")
def comparisons(results: Results) -> Rows:
    for pair in results.comparisons:
        calls = (_fields(pair.mcnemar.get(name), "difference", "low", "high", "p") for name in AT_CUTOFF[:2])
        yield (
            pair.a, pair.b, pair.n, *_span(pair.difference), pair.p, pair.p_holm, *_fields(pair.likelihood_ratio, "p"),
            pair.approximate, pair.better, *(pair.aucs or (None, None)), *next(calls), *next(calls),
        )


@_summary("model", "term", *_spanned("estimate"), "se", "z", "p", *_spanned("odds_ratio", "odds_ratio_per_sd"), "kept")
def coefficients(results: Results) -> Rows:
    for model in results.models:
        for term in model.fit.coefficients if model.fit else []:
            yield (
                model.name, *_fields(term, "name", "value", "low", "high", "se", "z", "p"),
                *_span(term.odds_ratio, term.odds_ratio_per_sd), term.kept,
            )


@_summary("model", "term", "statistic", "df", "p")
def terms(results: Results) -> Rows:
    for model in results.models:
        for term in model.fit.terms if model.fit else []:
            yield model.name, term.name, term.statistic, term.df, term.p


@_summary("model", "method", "lambda", "deviance", "aic", "r2_nagelkerke", "r2_mcfadden", "hosmer_lemeshow",
          "hosmer_lemeshow_df", "hosmer_lemeshow_p", "corrected_auc", "corrected_slope", "corrected_brier")
def fits(results: Results) -> Rows:
    for model in results.models:
        if fit := model.fit:
            yield (
                model.name, *_fields(fit, "method", "lambda_", "deviance", "aic", "r2_nagelkerke", "r2_mcfadden"),
                *_fields(fit.hosmer_lemeshow, "statistic", "df", "p"),
                *(getattr(each, "value", None) for each in _fields(fit.optimism, "auc", "slope", "brier")),
            )


@_summary("screen", "columns", "best", "basis", "n", *_spanned("auc"))
def screens(results: Results) -> Rows:
    for screen in results.screens:
        yield screen.name, screen.columns, screen.best, "validated", screen.n, *_span(screen.auc)


@_summary("model", "basis", "column", "level", "n", "positive", *_spanned("auc", *AT_CUTOFF), "hindsight_threshold")
def subgroups(results: Results) -> Rows:
    for model, basis, found in _bases(results):
        for group in found.subgroups:
            yield (
                model.name, basis, group.column, group.level, group.n, group.positive, *_span(group.auc),
                *_at_main_cutoff(model, group), group.cutoffs[model.main_cutoff].hindsight_threshold,
            )


@_summary("model", "basis", "above", "up_to", "n", "positive", *_spanned("rate", "lift", "gain", "likelihood_ratio"))
def bands(results: Results) -> Rows:
    for model, basis, found in _bases(results):
        for band in found.bands:
            estimates = _span(band.rate, band.lift, band.gain, band.likelihood_ratio)
            yield model.name, basis, band.low, band.high, band.n, band.positive, *estimates


@_summary("model", "period", "basis", "scored", "n", "positive", *_spanned("auc"), "psi", *_spanned(*AT_CUTOFF))
def periods(results: Results) -> Rows:
    for model in results.models:
        for period in model.lead.periods:
            yield (
                model.name, period.name, "apparent" if period.basis == "apparent" else "validated", period.scored,
                period.n, period.positive, *_span(period.auc), period.psi, *_at_main_cutoff(model, period),
            )


@_summary("period", "predictor", "psi")
def drift(results: Results) -> Rows:
    for period in results.timeline.periods if results.timeline else []:
        for predictor, psi in period.psi.items():
            yield period.name, predictor, psi


@_summary("model", "metric", "cutoff", "period", "subgroup", "bound", "basis", "value", "previous", "passed", "text")
def checks(results: Results) -> Rows:
    for check in results.checks:
        yield _fields(check, *SUMMARIES["checks"].columns)
# fmt: on


TABLE_NAMES = (*SUMMARIES, "thresholds")


def _columns(name: str) -> tuple[str, ...]:
    return SUMMARIES[name].columns if name in SUMMARIES else ("model", *THRESHOLD_COLUMNS)


def named_table(analysis: Analysis, name: str) -> pa.Table:
    columns = _columns(name)
    if name in SUMMARIES:
        rows = list(SUMMARIES[name].rows(analysis.results))
        return pa.table({title: [row[at] for row in rows] for at, title in enumerate(columns)})
    schema = pa.schema({"model": pa.string(), **dict.fromkeys(THRESHOLD_COLUMNS, pa.float64())})
    parts = [schema.empty_table()]
    for model, scores in analysis.scores.items():
        numbers = [pa.array(each, from_pandas=True) for each in threshold_table(scores.table, scores.scale).values()]
        parts.append(pa.table([pa.repeat(model, len(numbers[0])), *numbers], schema=schema))
    return pa.concat_tables(parts)


def csv_tables(analysis: Analysis) -> dict[str, bytes]:
    """Each file by its name. A table with no rows is written too, so that a program can count on it."""
    return {f"{name}.csv": csv_bytes(named_table(analysis, name)) for name in TABLE_NAMES}


def is_header(name: str, line: bytes) -> bool:
    """Whether this release or 0.1.0 begins the table with this line."""
    written = tuple(line.decode(errors="replace").rstrip("\r\n").split(","))
    return name in TABLE_NAMES and written in (_columns(name), _columns(name)[: FIRST_WIDTHS.get(name)])
