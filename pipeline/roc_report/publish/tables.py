"""The results as tables. A table of one name always has the same columns, and new ones go at its end."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import pyarrow as pa

from roc_report.publish.csv_text import csv_bytes
from roc_report.results.figures import Figures, Period, Subgroup
from roc_report.results.fits import Fit
from roc_report.results.models import Model
from roc_report.results.run import Results
from roc_report.stages.analysis import THRESHOLD_COLUMNS, Analysis
from roc_report.stages.drawings import threshold_table
from roc_report.stages.measures import BRIEF_METRICS
from roc_report.stats.metrics import METRICS

Row = dict[str, Any]
FIRST_WIDTHS = {"models": 14, "cutoffs": 80, "comparisons": 11, "coefficients": 11, "subgroups": 15}
"""How many columns release 0.1.0 wrote."""


class Summary:
    """A table of records. Each column is a dotted path into a row, and is titled by its last step or by `title=`.

    A path that ends in ± leads to an estimate, and gives three columns: its value, `_low` and `_high`.
    """

    def __init__(self, rows: Callable[[Results], Iterable[Row]], columns: str) -> None:
        self.rows, self.paths = rows, dict[str, str]()
        for column in columns.split():
            title, _, path = column.removesuffix("±").rpartition("=")
            ends = {"": ".value", "_low": ".low", "_high": ".high"} if column.endswith("±") else {"": ""}
            self.paths |= {(title or path.split(".")[-1]) + end: path + step for end, step in ends.items()}

    def table(self, results: Results) -> pa.Table:
        rows = list(self.rows(results))

        @cache
        def cells(path: str) -> list[Any]:
            """Undefined where a record on the way is missing."""
            way, _, name = path.rpartition(".")
            records = cells(way) if way else rows
            return [each.get(name) if isinstance(each, dict) else each and getattr(each, name) for each in records]

        return pa.table({title: cells(path) for title, path in self.paths.items()})


def _row(record: object, model: Model, **more: object) -> Row:
    return {**vars(record), "model": model.name, **more}


def _bases(results: Results) -> Iterator[tuple[Model, str, Figures]]:
    for model in results.models:
        for basis in ("apparent", "validated", "cross_validated"):
            if figures := getattr(model, basis):
                yield model, basis, figures


def _models(results: Results) -> Iterator[Row]:
    for model, basis, figures in _bases(results):
        yield _row(figures, model, kind=model.kind, basis=basis, screen=model.screen if figures is model.lead else None)


def _part(part: Period | Subgroup, model: Model, basis: str) -> Row:
    return _row(part, model, basis=basis, main=part.cutoffs[model.main_cutoff] if part.cutoffs else None)


def _periods(results: Results) -> Iterator[Row]:
    for model in results.models:
        for period in model.lead.periods:
            yield _part(period, model, "apparent" if period.basis == "apparent" else "validated")


def _fits(results: Results) -> list[tuple[Model, Fit]]:
    return [(model, model.fit) for model in results.models if model.fit]


def _comparisons(results: Results) -> Iterator[Row]:
    for pair in results.comparisons:
        yield vars(pair) | dict(zip(("auc_a", "auc_b"), pair.aucs or (), strict=False))


def _drift(results: Results) -> Iterator[Row]:
    for period in results.timeline.periods if results.timeline else []:
        for predictor, psi in period.psi.items():
            yield {"period": period.name, "predictor": predictor, "psi": psi}


_AT_MAIN_CUTOFF = " ".join(f"main.metrics.{name}±" for name in BRIEF_METRICS)
_PAIRED_RATES = " ".join(
    f"{rate}_difference=mcnemar.{rate}.difference {rate}_difference_low=mcnemar.{rate}.low "
    f"{rate}_difference_high=mcnemar.{rate}.high {rate}_p=mcnemar.{rate}.p"
    for rate in ("sensitivity", "specificity")
)
SUMMARIES = {
    "models": Summary(
        _models,
        "model kind basis n positive negative auc± auc_se=auc.se average_precision=average_precision.value "
        "brier=calibration.brier.value screen_p=screen.p screen_p_adjusted=screen.p_adjusted auc_p=auc.p gini± ks± "
        "calibration.intercept± calibration.slope± calibration.observed_expected± calibration.ici±",
    ),
    "cutoffs": Summary(
        lambda results: (
            _row(cutoff, model, basis=basis) for model, basis, figures in _bases(results) for cutoff in figures.cutoffs
        ),
        "model basis rule positive_if=call threshold threshold_low threshold_high tp fp fn tn "
        + " ".join(f"metrics.{name}±" for name in METRICS),
    ),
    "comparisons": Summary(
        _comparisons,
        "a b n difference± p p_holm likelihood_ratio_p=likelihood_ratio.p approximate better auc_a auc_b "
        + _PAIRED_RATES,
    ),
    "coefficients": Summary(
        lambda results: (_row(term, model) for model, fit in _fits(results) for term in fit.coefficients),
        "model term=name estimate=value estimate_low=low estimate_high=high se z p odds_ratio± odds_ratio_per_sd± kept",
    ),
    "terms": Summary(
        lambda results: (_row(term, model) for model, fit in _fits(results) for term in fit.terms),
        "model term=name statistic df p",
    ),
    "fits": Summary(
        lambda results: (_row(fit, model) for model, fit in _fits(results)),
        "model method lambda=lambda_ deviance aic r2_nagelkerke r2_mcfadden hosmer_lemeshow=hosmer_lemeshow.statistic "
        "hosmer_lemeshow_df=hosmer_lemeshow.df hosmer_lemeshow_p=hosmer_lemeshow.p corrected_auc=optimism.auc.value "
        "corrected_slope=optimism.slope.value corrected_brier=optimism.brier.value",
    ),
    "screens": Summary(
        lambda results: (vars(screen) | {"basis": "validated"} for screen in results.screens),
        "screen=name columns best basis n auc±",
    ),
    "subgroups": Summary(
        lambda results: (
            _part(group, model, basis) for model, basis, figures in _bases(results) for group in figures.subgroups
        ),
        f"model basis column level n positive auc± {_AT_MAIN_CUTOFF} main.hindsight_threshold",
    ),
    "bands": Summary(
        lambda results: (
            _row(band, model, basis=basis) for model, basis, figures in _bases(results) for band in figures.bands
        ),
        "model basis above=low up_to=high n positive rate± lift± gain± likelihood_ratio±",
    ),
    "periods": Summary(_periods, f"model period=name basis scored n positive auc± psi {_AT_MAIN_CUTOFF}"),
    "drift": Summary(_drift, "period predictor psi"),
    "checks": Summary(
        lambda results: map(vars, results.checks),
        "model metric cutoff period subgroup bound basis value previous passed text",
    ),
}
TABLE_NAMES = (*SUMMARIES, "thresholds")


def named_table(analysis: Analysis, name: str) -> pa.Table:
    if name in SUMMARIES:
        return SUMMARIES[name].table(analysis.results)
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
    written = line.decode(errors="replace").rstrip("\r\n").split(",")
    columns = [*SUMMARIES[name].paths] if name in SUMMARIES else ["model", *THRESHOLD_COLUMNS]
    return name in TABLE_NAMES and written in (columns, columns[: FIRST_WIDTHS.get(name)])
