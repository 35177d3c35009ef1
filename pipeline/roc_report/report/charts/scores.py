"""Charts along a score: its spread by class, the measures at each cutoff, and where a chosen cutoff fell."""

import altair as alt
import numpy as np

from roc_report.report.charts.curves import short_call
from roc_report.report.charts.layers import (
    Chart,
    Key,
    Series,
    across,
    down,
    frame,
    guide,
    histogram,
    rows,
    size_of_rows,
    titled,
    up,
)
from roc_report.report.labels import labels
from roc_report.report.outline import ModelView, Outline
from roc_report.report.palette import DOTTED, FAINT, INK, NEGATIVE, POSITIVE, Pen
from roc_report.report.wording import counted
from roc_report.results.figures import Figures
from roc_report.stages.analysis import Analysis, Axis, Distribution
from roc_report.stats.metrics import METRICS

MOST_BARS = 30
HEIGHT = 150
SWEPT = {
    "sensitivity": POSITIVE,
    "specificity": NEGATIVE,
    "false_negative_rate": Pen(POSITIVE.color, DOTTED.dash),
    "false_positive_rate": Pen(NEGATIVE.color, (9, 3, 2, 3)),
    "accuracy": Pen(FAINT),
}


def _along(field: str, title: str, axis: Axis) -> alt.X:
    return across(field, title + (" (log scale)" if axis.log else ""), axis.low, axis.high, log=axis.log)


def _densities(outline: Outline, found: Distribution, name: str) -> list[alt.Chart]:
    positive = Series(outline.positive, POSITIVE, found.x, found.positive)
    key = Key("class", [positive, Series(outline.negative, NEGATIVE, found.x, found.negative)])
    y = up("density", "Density", 0, 1.08 * (np.nanmax([found.positive, found.negative], initial=0) or 1))
    y["axis"] = {"labels": False, "ticks": False, "grid": False}
    axes = _along("value", name, found.axis), y
    return [frame(key.rows(axes)).mark_area(opacity=0.15).encode(*axes, key.fill()), key.lines(axes)]


def _bars(outline: Outline, found: Distribution, names: list[str]) -> list[alt.Chart]:
    positive = Series(outline.positive, POSITIVE, found.positive[:MOST_BARS], names)
    # One dark and one light, so that they differ in gray too.
    negative = Series(outline.negative, Pen("#9ccbe6"), found.negative[:MOST_BARS], names)
    key = Key("class", [positive, negative], "symbols")
    longest = np.nanmax([found.positive, found.negative], initial=0) or 1
    axes = across("share", "Share of the class", 0, min(1.05 * longest, 1), percent=True), down("value", names)
    beside = alt.YOffset("class:N", scale={"domain": key.labels, "paddingOuter": 0.3})
    return [frame(key.rows(axes)).mark_bar().encode(*axes, beside, key.fill())]


def _by_class(outline: Outline, found: Distribution, name: str, title: str, *remarks: str) -> Chart:
    if found.bars is None:
        outside = f"{counted(found.outside, 'case')} beyond the axis" if found.outside else ""
        return titled(title, _densities(outline, found, name), *remarks, outside, height=HEIGHT, width=285)
    names = labels(found.bars[:MOST_BARS], 21)
    cut = f"The first {MOST_BARS} of {len(found.bars)} values" if found.bars[MOST_BARS:] else ""
    return titled(title, _bars(outline, found, names), *remarks, cut, **size_of_rows(names, 24))


def bars_below(model: ModelView, found: Distribution, threshold: float) -> int:
    """Among bars, a cutoff stands in the gap between those called positive and the rest."""
    equal_goes_below = (model.direction == "higher") != model.inclusive
    return int(np.searchsorted(found.x, threshold, "right" if equal_goes_below else "left"))


def _cases(model: ModelView, figures: Figures) -> str:
    """To open a subtitle. In place of the scores that a model has learnt by heart, held-out ones are drawn."""
    basis = "held-out" if model.traits.flexible and figures is model.apparent else figures.basis
    return f"{basis.capitalize()} figures. " if model.auc_basis else ""


def predictor(outline: Outline, analysis: Analysis, predictor: str) -> Chart:
    return _by_class(outline, analysis.predictors[predictor], predictor, f"{predictor} by class")


def scores(outline: Outline, analysis: Analysis, model: ModelView) -> Chart:
    found, cutoff, line = analysis.models[model.name].distribution, model.cutoff, None
    if cutoff.threshold is not None and found.bars:
        names, below = labels(found.bars[:MOST_BARS], 21), bars_below(model, found, cutoff.threshold)
        if below < len(names):
            line = frame(rows(value=names[below])).mark_rule(color=INK).encode(down("value", names, bandPosition=0))
    elif cutoff.threshold is not None and found.axis.holds(cutoff.threshold):
        line = guide(Pen(INK), x=cutoff.threshold)
    remark = _cases(model, model.counted) + (f"Cutoff: {short_call(model, cutoff.call)}" if line is not None else "")
    chart = _by_class(outline, found, model.score, f"{model.name}: scores by class", remark)
    chart.layer += [] if line is None else [line]
    return chart


def _cutoff_title(model: ModelView) -> str:
    return f"Cutoff on {model.score}{' (levels counted from 1)' if model.levels else ''}"


def sweep(outline: Outline, analysis: Analysis, model: ModelView) -> Chart:
    found, cutoff = analysis.models[model.name].sweep, model.main(model.apparent)
    series = [Series(METRICS[name].label, pen, found.threshold, found.metrics[name]) for name, pen in SWEPT.items()]
    axes = _along("cutoff", _cutoff_title(model), found.axis), up("rate", None, 0, 1, percent=True)
    layers = [Key("measure", series).lines(axes, strokeWidth=1.7)]
    remark = _cases(model, model.apparent)
    if cutoff.threshold is not None and found.axis.holds(cutoff.threshold):
        layers.append(guide(Pen(INK), x=cutoff.threshold))
        remark += f"Cutoff: {short_call(model, cutoff.call)}"
    return titled(f"{model.name}: rates at each cutoff", layers, remark, height=180, width=275)


def resampled(outline: Outline, analysis: Analysis, model: ModelView, position: int | None = None) -> Chart | None:
    """Of the cutoff at this position in the model, or else of the first that was chosen."""
    histograms = analysis.models[model.name].resampled
    position = next(iter(histograms), 0) if position is None else position
    if (found := histograms.get(position)) is None or not found.share.any():
        return None
    cutoff = model.apparent.cutoffs[position]
    x = across("cutoff", _cutoff_title(model))
    axes = x, up("share", "Share of resamples", 0, min(found.share.max() * 1.1, 1), percent=True)
    chosen = Series(f"Chosen: {short_call(model, cutoff.call)}", Pen(INK), cutoff.threshold, 0)
    key = Key("line", [chosen, Series(outline.ci, Pen(INK, (3, 3)), [cutoff.threshold_low, cutoff.threshold_high], 0)])
    lines = frame(row for row in key.rows(axes) if row["cutoff"] is not None)
    layers = [
        histogram(axes, found.edges, found.share, color=model.pen.color, opacity=0.4),
        lines.mark_rule(strokeWidth=1.4).encode(x, *key.strokes()),
    ]
    return titled(f"{model.name}: the cutoff in resamples", layers, f"Rule: {cutoff.label}", height=130)
