"""Figures from run to run."""

from collections.abc import Callable, Mapping

from roc_report.report.drawing.palette import INK, Pen
from roc_report.report.drawing.plot import Plot
from roc_report.report.drawing.scale import Scale
from roc_report.report.outline import Outline
from roc_report.stages.analysis import Analysis
from roc_report.stages.results import Model, PastModel, PastRun

MOST_MODELS = 6
MOST_DOTTED_RUNS = 30
FIGURES: dict[str, Callable[[PastModel], float | None]] = {
    "AUC": lambda model: model.auc.value,
    "Sensitivity": lambda model: model.sensitivity,
    "Specificity": lambda model: model.specificity,
    "Cutoff": lambda model: model.threshold,
}


def _runs(outline: Outline) -> list[PastRun]:
    return outline.results.history.runs if outline.results.history else []


def _series(outline: Outline, model: Model, figure: str) -> dict[int, float]:
    return {
        position: value
        for position, run in enumerate(_runs(outline))
        for past in run.models
        if past.name == model.name and (value := FIGURES[figure](past)) is not None
    }


def _over_runs(
    outline: Outline, lines: Mapping[str, tuple[Pen, dict[int, float]]], title: str, share: bool
) -> Plot | None:
    runs = _runs(outline)
    values = [value for _, series in lines.values() for value in series.values()]
    if len(runs) < 2 or not values:
        return None
    last = len(runs) - 1
    dates = [
        (float(position), runs[position].date[:10]) for position in sorted({0, last if last % 2 else last // 2, last})
    ]
    plot = Plot(
        Scale(-0.12 * last, 1.12 * last, "Run", named=dates), Scale.around(values, "", percent=share), title, 130
    )
    for name, (pen, series) in lines.items():
        plot.line(list(series), list(series.values()), pen)
        for position in list(series)[-1 if len(runs) > MOST_DOTTED_RUNS else 0 :]:
            plot.point(position, series[position], pen, 50)
        if name:
            plot.key(name, pen, "both")
    return plot


def trend(outline: Outline, analysis: Analysis, figure: str) -> Plot | None:
    lines = {
        model.name: (outline.pen(model), _series(outline, model, figure)) for model in outline.ranked[:MOST_MODELS]
    }
    return _over_runs(outline, lines, figure, share=figure != "AUC")


def cutoff_trend(outline: Outline, analysis: Analysis, model: Model) -> Plot | None:
    line = outline.pen(model), _series(outline, model, "Cutoff")
    return _over_runs(outline, {"": line}, f"Cutoff of {model.name}", share=False)


def prevalence_trend(outline: Outline, analysis: Analysis) -> Plot | None:
    line = Pen(INK), {position: run.prevalence for position, run in enumerate(_runs(outline))}
    return _over_runs(outline, {"": line}, "Prevalence", share=True)
