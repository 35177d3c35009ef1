"""Charts along a score: its spread by class, the measures at each cutoff, and where a chosen cutoff fell."""

import altair as alt
import numpy as np

from roc_report.report.charts.curves import short_call
from roc_report.report.charts.layers import Chart, Key, across, down, frame, guide, rows, size_of_rows, titled, up
from roc_report.report.labels import labels
from roc_report.report.outline import Outline, auc_basis, main_cutoff
from roc_report.report.palette import DOTTED, INK, NEGATIVE, POSITIVE, Pen
from roc_report.report.wording import counted
from roc_report.results.figures import Figures
from roc_report.results.models import Model
from roc_report.stages.analysis import Analysis, Axis, Distribution

MOST_BARS = 30
HEIGHT = 150


def _along(field: str, title: str, axis: Axis) -> alt.X:
    return across(field, title + " (log scale)" * axis.log, axis.low, axis.high, log=axis.log)


def _densities(classes: tuple[str, str], found: Distribution, name: str) -> list[alt.Chart]:
    key = Key("class", zip(classes, (POSITIVE, NEGATIVE), strict=True))
    parts = zip(key.labels, (found.positive, found.negative), strict=True)
    data = frame(*(rows(value=found.x, density=density, **{"class": label}) for label, density in parts))
    y = up("density", "Density", 0, 1.08 * (np.nanmax([found.positive, found.negative], initial=0) or 1))
    y["axis"] = {"labels": False, "ticks": False, "grid": False}
    x = _along("value", name, found.axis)
    return [data.mark_area(opacity=0.15).encode(x, y, key.fill()), data.mark_line().encode(x, y, *key.lines())]


def _bars(classes: tuple[str, str], found: Distribution, names: list[str]) -> list[alt.Chart]:
    # One dark and one light, so that they differ in gray too.
    key = Key("class", zip(classes, (POSITIVE, Pen("#9ccbe6")), strict=True), "symbols")
    parts = zip(key.labels, (found.positive, found.negative), strict=True)
    data = frame(*(rows(value=names, share=share[:MOST_BARS], **{"class": label}) for label, share in parts))
    longest = np.nanmax([found.positive, found.negative], initial=0) or 1
    x = across("share", "Share of the class", 0, min(1.05 * longest, 1), percent=True)
    beside = alt.YOffset("class:N", scale={"domain": key.labels, "paddingOuter": 0.3})
    return [data.mark_bar().encode(x, down("value", names), beside, key.fill())]


def _by_class(outline: Outline, found: Distribution, name: str, title: str, *remarks: str) -> Chart:
    classes = outline.positive, outline.negative
    if found.bars is None:
        outside = f"{counted(found.outside, 'case')} beyond the axis" * (found.outside > 0)
        return titled(title, _densities(classes, found, name), *remarks, outside, height=HEIGHT, width=285)
    names = labels(found.bars[:MOST_BARS], 21)
    cut = f"The first {MOST_BARS} of {len(found.bars)} values" * (len(found.bars) > MOST_BARS)
    return titled(title, _bars(classes, found, names), *remarks, cut, **size_of_rows(names, 24))


def bars_below(model: Model, found: Distribution, threshold: float) -> int:
    """Among bars, a cutoff stands in the gap between those called positive and the rest."""
    equal_goes_below = (model.direction == "higher") != model.inclusive
    return int(np.searchsorted(found.x, threshold, "right" if equal_goes_below else "left"))


def _cases(model: Model, figures: Figures) -> str:
    """To open a subtitle. In place of the scores that a model has learnt by heart, held-out ones are drawn."""
    basis = "held-out" if model.traits.flexible and figures is model.apparent else figures.basis
    return f"{basis.capitalize()} figures. " * bool(auc_basis(model))


def predictor(outline: Outline, analysis: Analysis, predictor: str) -> Chart:
    return _by_class(outline, analysis.predictors[predictor], predictor, f"{predictor} by class")


def scores(outline: Outline, analysis: Analysis, model: Model) -> Chart:
    found, cutoff, line = analysis.models[model.name].distribution, main_cutoff(model), None
    if cutoff.threshold is not None and found.bars:
        names, below = labels(found.bars[:MOST_BARS], 21), bars_below(model, found, cutoff.threshold)
        if below < len(names):
            line = frame(rows(value=names[below])).mark_rule(color=INK).encode(down("value", names, bandPosition=0))
    elif cutoff.threshold is not None and found.axis.holds(cutoff.threshold):
        line = guide(Pen(INK), x=cutoff.threshold)
    remark = _cases(model, model.counted) + f"Cutoff: {short_call(model, cutoff.call)}" * (line is not None)
    chart = _by_class(outline, found, model.score, f"{model.name}: scores by class", remark)
    chart.layer += [] if line is None else [line]
    return chart


def _cutoff_title(model: Model) -> str:
    return f"Cutoff on {model.score}{' (levels counted from 1)' * bool(model.levels)}"


def sweep(outline: Outline, analysis: Analysis, model: Model) -> Chart:
    found, cutoff = analysis.models[model.name].sweep, main_cutoff(model, model.apparent)
    measures = [
        ("Sensitivity", POSITIVE, found.metrics["sensitivity"]),
        ("Specificity", NEGATIVE, found.metrics["specificity"]),
        ("False negative rate", Pen(POSITIVE.color, DOTTED.dash), found.metrics["false_negative_rate"]),
        ("False positive rate", Pen(NEGATIVE.color, (9, 3, 2, 3)), found.metrics["false_positive_rate"]),
        ("Accuracy", Pen("#b4bbc2"), found.metrics["accuracy"]),
    ]
    key = Key("measure", [measure[:2] for measure in measures])
    data = frame(*(rows(measure=name, cutoff=found.threshold, rate=rate) for name, _, rate in reversed(measures)))
    axes = _along("cutoff", _cutoff_title(model), found.axis), up("rate", None, 0, 1, percent=True)
    layers = [data.mark_line(strokeWidth=1.7).encode(*axes, *key.lines())]
    remark = _cases(model, model.apparent)
    if cutoff.threshold is not None and found.axis.holds(cutoff.threshold):
        layers.append(guide(Pen(INK), x=cutoff.threshold))
        remark += f"Cutoff: {short_call(model, cutoff.call)}"
    return titled(f"{model.name}: rates at each cutoff", layers, remark, height=180, width=275)


def resampled(outline: Outline, analysis: Analysis, model: Model, position: int | None = None) -> Chart | None:
    """Of the cutoff at this position in the model, or else of the first that was chosen."""
    histograms = analysis.models[model.name].resampled
    position = next(iter(histograms), 0) if position is None else position
    if (found := histograms.get(position)) is None or not found.share.any():
        return None
    cutoff = model.apparent.cutoffs[position]
    key = Key("line", [(f"Chosen: {short_call(model, cutoff.call)}", Pen(INK)), (outline.ci, Pen(INK, (3, 3)))])
    lines = rows(
        line=[*key.labels, key.labels[1]], cutoff=[cutoff.threshold, cutoff.threshold_low, cutoff.threshold_high]
    )
    bars = frame(bar for bar in rows(cutoff=found.edges[:-1], end=found.edges[1:], share=found.share) if bar["share"])
    x = across("cutoff", _cutoff_title(model))
    y = up("share", "Share of resamples", 0, min(found.share.max() * 1.1, 1), percent=True)
    layers = [
        bars.mark_rect(color=outline.pen(model).color, opacity=0.4).encode(x, y, x2=alt.X2("end"), y2=alt.Y2Datum(0)),
        frame(line for line in lines if line["cutoff"] is not None).mark_rule(strokeWidth=1.4).encode(x, *key.lines()),
    ]
    return titled(f"{model.name}: the cutoff in resamples", layers, f"Rule: {cutoff.label}", height=130)
