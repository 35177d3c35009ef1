"""Square charts of one share against another: ROC, precision-recall and calibration; and the decision curve."""

import math
from collections.abc import Callable

import numpy as np

from roc_report.report.digits import estimate_text, index_text
from roc_report.report.drawing.lettering import shortened
from roc_report.report.drawing.palette import BACKDROP, GUIDE, INK, MUTED, Pen
from roc_report.report.drawing.plot import SQUARE, Plot
from roc_report.report.drawing.scale import Scale
from roc_report.report.outline import Outline, auc_name, main_cutoff, on_leading_curve, refitted
from roc_report.stages.analysis import Analysis, Curve, Curves
from roc_report.stages.results import Cutoff, GridPoint, Model

MOST_COLORED = 6
MILESTONES = 5
OTHER = Pen(MUTED, (1.5, 2), width=1.3)


def _square(x: str, y: str, title: str, top: float = 1) -> Plot:
    return Plot(Scale(0, top, x, percent=True), Scale(0, top, y, percent=True), title, SQUARE)


def _roc_square(title: str) -> Plot:
    plot = _square("False positive rate (1 − specificity)", "Sensitivity", title)
    plot.rule(0, 0, 1, 1, GUIDE)
    return plot


def roc_point(counts: Cutoff | GridPoint) -> tuple[float, float]:
    return counts.fp / max(counts.fp + counts.tn, 1), counts.tp / max(counts.tp + counts.fn, 1)


def short_call(model: Model, call: str) -> str:
    """ "> 14.15", where the chart already names the score."""
    return call.removeprefix(model.score).strip()


def _counted_curves(analysis: Analysis, model: Model) -> Curves:
    drawings = analysis.models[model.name]
    return (drawings.validated if model.on_test_set else None) or drawings.apparent


def _leading_curves(analysis: Analysis, model: Model) -> Curves:
    drawings = analysis.models[model.name]
    return drawings.validated or drawings.apparent


def _overlay(
    plot: Plot,
    outline: Outline,
    analysis: Analysis,
    most: int,
    curve: Callable[[Curves], Curve],
    figure: Callable[[Model], str],
) -> list[Model]:
    """Draws every model's leading curve, the best on top. Returns those that got a colour."""
    drawn = [model for model in outline.ranked if model.name in analysis.models]
    colored = drawn if len(drawn) <= most + 1 else drawn[:most]
    for position, model in reversed(list(enumerate(drawn))):
        line = curve(_leading_curves(analysis, model))
        plot.line(line.x, line.y, outline.pen(model) if position < len(colored) else BACKDROP)
    for model in colored:
        plot.key(f"{shortened(model.name, 380)} ({figure(model)})", outline.pen(model), "both")
    if len(drawn) > len(colored):
        plot.key(f"{len(drawn) - len(colored)} other models", BACKDROP)
    return colored


def overlay(outline: Outline, analysis: Analysis, most: int = MOST_COLORED) -> Plot:
    plot = _roc_square("ROC curves")
    colored = _overlay(
        plot, outline, analysis, most, lambda curves: curves.roc, lambda m: f"AUC {index_text(m.lead.auc.value)}"
    )
    classifiers = [model for model in outline.ranked if model.kind == "predicted_class"][:most]
    for model in classifiers:
        plot.key(model.name, outline.pen(model), "point")
    for model in reversed(colored + classifiers):
        plot.point(*roc_point(on_leading_curve(model)), outline.pen(model), 100)
    return plot


def roc(outline: Outline, analysis: Analysis, model: Model) -> Plot:
    plot, pen = _roc_square(model.name), outline.solid(model)
    drawings, curves = analysis.models[model.name], _counted_curves(analysis, model)
    plot.area(curves.band.x, curves.band.low, curves.band.high, pen)
    name = "Apparent AUC" if refitted(model) else auc_name(model)
    plot.key(f"{name[0].upper()}{name[1:]} {estimate_text(model.counted.auc)}", pen)
    if model.on_test_set or (refitted(model) and drawings.validated):
        other = drawings.apparent if model.on_test_set else _leading_curves(analysis, model)
        label, figures = ("Training", model.apparent) if model.on_test_set else ("Cross-validated", model.lead)
        plot.line(other.roc.x, other.roc.y, OTHER)
        plot.key(f"{label} AUC {index_text(figures.auc.value)}", OTHER)
    plot.line(curves.roc.x, curves.roc.y, pen)
    best = main_cutoff(model)
    for cutoff in {cutoff.call: cutoff for cutoff in [best, *model.counted.cutoffs]}.values():
        main = roc_point(cutoff) == roc_point(best)
        plot.point(*roc_point(cutoff), pen, 110 if main else 55, hollow=not main)
        plot.label(*roc_point(cutoff), short_call(model, cutoff.call))
    plot.key(best.label[:1].upper() + best.label[1:], pen, "point")
    for point in _milestones(model):
        plot.label(*roc_point(point), short_call(model, point.call), needed=False)
    return plot


def _milestones(model: Model) -> list[GridPoint]:
    """The roundest cutoffs that lie well apart along the curve."""
    taken = [(0.0, 0.0), (1.0, 1.0), *map(roc_point, model.counted.cutoffs)]
    found = []
    for point in sorted(model.grid, key=lambda point: len(point.call.rstrip("0"))):
        if all(math.dist(roc_point(point), other) > 0.17 for other in taken):
            taken.append(roc_point(point))
            found.append(point)
    return found[:MILESTONES]


def precision_recall(outline: Outline, analysis: Analysis) -> Plot:
    def average(model: Model) -> str:
        return f"AP {index_text(model.lead.average_precision.value if model.lead.average_precision else None)}"

    plot = _square("Recall (sensitivity)", "Precision", "")
    figures = outline.with_auc[0].lead
    plot.rule(0, figures.positive / figures.n, 1, figures.positive / figures.n, GUIDE)
    for model in _overlay(plot, outline, analysis, MOST_COLORED, lambda curves: curves.precision_recall, average):
        recall, precision = (on_leading_curve(model).metrics[name].value for name in ("sensitivity", "ppv"))
        if recall is not None and precision is not None:
            plot.point(recall, precision, outline.pen(model), 100)
    plot.key("Guessing (the prevalence)", GUIDE)
    return plot


def calibration(outline: Outline, analysis: Analysis, model: Model) -> Plot | None:
    if (risk := analysis.models[model.name].risk) is None:
        return None
    pen, intervals = outline.solid(model), risk.group_intervals
    # Where every risk is small, the corner that holds them is enlarged.
    reach = np.nanmax(np.concatenate([[0], risk.smooth.x, risk.smooth.y, risk.groups.x, intervals.high]))
    top = next((limit for limit in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if reach <= limit), 1)
    plot = _square("Predicted probability", "Observed share positive", f"{model.name}: calibration", top)
    tallest = risk.spread.share.max(initial=0)
    for left, right, share in zip(risk.spread.edges, risk.spread.edges[1:], risk.spread.share, strict=False):
        if share and left < top:
            plot.bar(left, 0, right, share / tallest * top * 0.14, BACKDROP)
    plot.rule(0, 0, top, top, GUIDE)
    plot.line(risk.smooth.x, risk.smooth.y, pen)
    for x, low, high in zip(intervals.x, intervals.low, intervals.high, strict=True):
        if np.isfinite([x, low, high]).all():
            plot.rule(x, low, x, high, Pen(pen.color, width=1))
    for x, y in zip(risk.groups.x, risk.groups.y, strict=True):
        plot.point(x, y, pen, 50)
    plot.key("Smoothed", pen)
    plot.key("Groups", pen, "point")
    plot.key("Spread", BACKDROP, "area")
    return plot


def decision(outline: Outline, analysis: Analysis, model: Model) -> Plot | None:
    if (risk := analysis.models[model.name].risk) is None:
        return None
    top = float(np.nanmax(np.concatenate([[1e-6], risk.net_benefit.y, risk.treat_all.y]))) * 1.08
    # Past the last probability at which acting is worth anything, there is little to see.
    worthwhile = risk.net_benefit.x[np.fmax(risk.net_benefit.y, risk.treat_all.y) > top / 100]
    reach = float(min(risk.net_benefit.x[-1], 2.5 * worthwhile[-1] if len(worthwhile) else 1))
    x = Scale(0, 1 if reach > 0.9 else reach, "Probability at which one would act", percent=True)
    plot = Plot(x, Scale(-top / 6, top, "Net benefit"), f"{model.name}: decision curve", SQUARE)
    nobody = Pen(INK, width=1)
    plot.rule(0, 0, x.high, 0, nobody)
    for curve, pen in ((risk.treat_all, GUIDE._replace(width=1.5)), (risk.net_benefit, outline.solid(model))):
        _line_above_floor(plot, curve, pen)
    plot.key("Model", outline.solid(model))
    plot.key("Treat all", GUIDE._replace(width=1.5))
    plot.key("Treat none", nobody)
    return plot


def _line_above_floor(plot: Plot, curve: Curve, pen: Pen) -> None:
    """Where the curve leaves the chart it is broken off, so that it does not seem to run along the bottom."""
    x = np.linspace(curve.x[0], min(curve.x[-1], plot.x.high), 2 * plot.width)
    y = np.interp(x, curve.x, curve.y)
    shown = np.flatnonzero(y >= plot.y.low)
    for run in np.split(shown, np.flatnonzero(np.diff(shown) > 1) + 1):
        if len(run):
            corners = np.union1d(x[run[[0, -1]]], curve.x[(curve.x > x[run[0]]) & (curve.x < x[run[-1]])])
            plot.line(corners, np.interp(corners, curve.x, curve.y), pen)
