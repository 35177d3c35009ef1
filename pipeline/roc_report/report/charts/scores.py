"""Charts along a score: its spread by class, the measures at each cutoff, and where a chosen cutoff fell."""

from collections.abc import Callable

import numpy as np

from roc_report.report.charts.curves import short_call
from roc_report.report.charts.forests import labelled_rows
from roc_report.report.drawing.lettering import legible, width
from roc_report.report.drawing.palette import GUIDE, INK, MARKER, MUTED, NEGATIVE, POSITIVE, Pen
from roc_report.report.drawing.plot import SQUARE, Plot
from roc_report.report.drawing.scale import Scale
from roc_report.report.outline import Outline, main_cutoff
from roc_report.report.wording import counted
from roc_report.stages.analysis import Analysis, Axis, Distribution
from roc_report.stages.results import Model
from roc_report.stats.metrics import METRICS

MOST_BARS = 30
SWEPT = {
    "sensitivity": POSITIVE,
    "specificity": NEGATIVE,
    "false_positive_rate": Pen(MUTED, (1.5, 2), width=1.3),
    "accuracy": Pen(INK, (8, 3, 2, 3), width=1.3),
}

Segment = tuple[float, float, float, float]
Divider = Callable[[float], Segment | None]
"""From the middle of a bar, or a value of the score, to a line across the chart in its units."""


def _scale(axis: Axis, title: str, outside: int = 0) -> Scale:
    remarks = ["log scale"] * axis.log + [f"{counted(outside, 'case')} beyond the axis"] * (outside > 0)
    return Scale(axis.low, axis.high, f"{title} ({'; '.join(remarks)})" if remarks else title, axis.log)


def _upright(plot: Plot) -> Divider:
    return lambda x: (x, plot.y.low, x, plot.y.high) if plot.x.holds(x) else None


def _densities(found: Distribution, name: str, title: str, height: int) -> tuple[Plot, Divider]:
    tallest = float(np.nanmax([found.positive, found.negative], initial=0)) or 1
    plot = Plot(
        _scale(found.axis, name, found.outside), Scale(0, tallest * 1.1, "Density", named=[]), title, height, 26
    )
    for density, pen in ((found.negative, NEGATIVE), (found.positive, POSITIVE)):
        plot.area(found.x, np.zeros(len(density)), density, pen, 0.16)
        plot.line(found.x, density, pen)
    return plot, _upright(plot)


def _bars(found: Distribution, name: str, title: str, height: int) -> tuple[Plot, Divider]:
    """Upright where the values' names fit side by side, and otherwise one under another."""
    names = [legible(text) for text in found.bars or []][:MOST_BARS]
    tallest = min(float(np.nanmax([found.positive, found.negative], initial=0)) * 1.08, 1) or 1
    shares = Scale(0, tallest, "Share of the class", percent=True)
    upright = (max(map(width, names), default=0) + 3) * len(names) <= SQUARE
    if upright:
        plot = Plot(Scale(-0.5, len(names) - 0.5, name, named=list(enumerate(names))), shares, title, height)
    else:
        cut = f" (first {MOST_BARS} of {len(found.x)} values)" if len(found.x) > MOST_BARS else ""
        plot = labelled_rows(names, shares, (title or name) + cut)
    for values, pen, start, opacity in ((found.positive, POSITIVE, -0.38, 0.7), (found.negative, NEGATIVE, 0.03, 0.15)):
        for position, share in enumerate(np.nan_to_num(values[:MOST_BARS])):
            near, far = position + start, position + start + 0.35
            if share:
                x, y, x2, y2 = (near, 0, far, share) if upright else (0, -far, share, -near)
                plot.bar(x, y, x2, y2, pen, opacity)
    return plot, _upright(plot) if upright else lambda row: (0, -row, tallest, -row)


def by_class(outline: Outline, found: Distribution, name: str, title: str, height: int = 150) -> tuple[Plot, Divider]:
    plot, divider = (_densities if found.bars is None else _bars)(found, name, title, height)
    for text, pen in ((outline.positive, POSITIVE), (outline.negative, NEGATIVE)):
        plot.key(text, pen, "line" if found.bars is None else "area")
    return plot, divider


def dividing_value(model: Model, found: Distribution, threshold: float) -> float:
    """Among bars, a cutoff stands in the gap between those called positive and the rest."""
    if found.bars is None:
        return threshold
    equal_goes_below = (model.direction == "higher") != model.inclusive
    return float(np.searchsorted(found.x, threshold, "right" if equal_goes_below else "left")) - 0.5


def predictor(outline: Outline, analysis: Analysis, name: str) -> Plot:
    return by_class(outline, analysis.predictors[name], name, "")[0]


def scores(outline: Outline, analysis: Analysis, model: Model) -> Plot:
    found, cutoff = analysis.models[model.name].distribution, main_cutoff(model)
    plot, divider = by_class(outline, found, model.score, f"{model.name}: scores by class")
    if cutoff.threshold is not None and (line := divider(dividing_value(model, found, cutoff.threshold))):
        plot.rule(*line, MARKER)
        plot.label(line[2], line[3], short_call(model, cutoff.call))
    return plot


def _score_scale(model: Model, axis: Axis) -> Scale:
    levels = " (levels counted from 1)" if model.levels else ""
    return _scale(axis, f"Cutoff on {model.score}{levels}")


def sweep(outline: Outline, analysis: Analysis, model: Model) -> Plot:
    found, cutoff = analysis.models[model.name].sweep, main_cutoff(model, model.apparent)
    plot = Plot(_score_scale(model, found.axis), Scale(0, 1, percent=True), model.name, 190, 44)
    for name, pen in SWEPT.items():
        plot.line(found.threshold, found.metrics[name], pen)
        plot.key(METRICS[name].label, pen)
    if cutoff.threshold is not None and plot.x.holds(cutoff.threshold):
        plot.upright(cutoff.threshold, MARKER)
        for name in ("sensitivity", "specificity"):
            plot.point(cutoff.threshold, cutoff.metrics[name].value or 0, SWEPT[name])
        plot.key(short_call(model, cutoff.call), MARKER)
    return plot


def resampled(outline: Outline, analysis: Analysis, model: Model, position: int) -> Plot | None:
    found = analysis.models[model.name].resampled.get(position)
    if found is None or not found.share.any():
        return None
    cutoff, pen = model.apparent.cutoffs[position], outline.pen(model)
    extent = Scale.around([found.edges[0], found.edges[-1], cutoff.threshold], "")
    shares = Scale(0, min(float(found.share.max()) * 1.15, 1), "Share of resamples", percent=True)
    plot = Plot(_score_scale(model, Axis(extent.low, extent.high)), shares, f"{model.name}: {cutoff.label}", 130)
    for left, right, share in zip(found.edges, found.edges[1:], found.share, strict=False):
        if share:
            plot.bar(left, 0, right, share, pen, 0.35)
    limits = [limit for limit in (cutoff.threshold_low, cutoff.threshold_high) if limit is not None]
    for limit in filter(plot.x.holds, limits):
        plot.upright(limit, GUIDE._replace(color=INK))
    if cutoff.threshold is not None:
        plot.upright(cutoff.threshold, Pen(INK, width=1.6))
        plot.key(f"Chosen: {short_call(model, cutoff.call)}", Pen(INK, width=1.6))
    plot.key(outline.ci, GUIDE._replace(color=INK))
    return plot
