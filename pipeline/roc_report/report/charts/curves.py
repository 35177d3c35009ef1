"""One share against another, over all cutoffs: ROC, precision-recall, gains and lift."""

from collections.abc import Sequence

import altair as alt

from roc_report.report.charts.layers import (
    Axes,
    Chart,
    Key,
    Row,
    Series,
    across,
    band,
    frame,
    guide,
    placed,
    titled,
    up,
)
from roc_report.report.digits import estimate_text, index_text
from roc_report.report.labels import wrapped
from roc_report.report.outline import SELECTED, ModelView, Outline
from roc_report.report.palette import BACKDROP, DOTTED, MUTED, SHAPES, Pen
from roc_report.results.figures import Cutoff, Figures
from roc_report.results.models import GridPoint
from roc_report.stages.analysis import Analysis, Curves

MOST_COLORED = 6
MOST_GRAY = 40
MOST_NUMBERS = 5
Point = tuple[float | None, float | None]


def _roc_point(counts: Cutoff | GridPoint) -> tuple[float, float]:
    return counts.fp / (counts.fp + counts.tn or 1), counts.tp / (counts.tp + counts.fn or 1)


def short_call(model: ModelView, call: str) -> str:
    """ "> 14.15", where the chart already names the score."""
    return call.removeprefix(model.score).strip()


def _leading_curves(analysis: Analysis, model: ModelView) -> Curves:
    drawings = analysis.models[model.name]
    return drawings.validated or drawings.apparent


def _on_leading_curve(model: ModelView) -> Figures:
    """Folds leave the curve of a score that is not learnt as it is, and the printed rule lies exactly on it."""
    return model.lead if model.learns_scores else model.counted


def whose(models: Sequence[ModelView]) -> str:
    """On which cases the leading curves of some models were counted."""
    bases = dict.fromkeys(model.auc_basis for model in models)
    named = " or ".join(filter(None, bases)).capitalize()
    if SELECTED in bases:
        return "Screened columns are flattered by selection"
    return f"{named} {'where fitted' if '' in bases else 'figures'}" if named else ""


def _roc_axes() -> Axes:
    x = across("false_positive_rate", "False positive rate (1 − specificity)", 0, 1, percent=True)
    return x, up("sensitivity", "Sensitivity (true positive rate)", 0, 1, percent=True)


def _cutoffs(models: Sequence[ModelView]) -> list[Cutoff]:
    return [model.main(_on_leading_curve(model)) for model in models]


def _overlay(axes: Axes, curves: list[Series], points: Sequence[Point], most: int = MOST_COLORED) -> list[alt.Chart]:
    """Each model's curve, with a symbol at its main cutoff. Past `most`, the curves are gray, and thinned."""
    colored, rest = (curves[:most], curves[most:]) if len(curves) > most + 1 else (curves, [])
    name = f"{f'The next {MOST_GRAY} of ' if rest[MOST_GRAY:] else ''}{len(rest)} other models"
    gray = [Series(name, BACKDROP, [*x[::4], *x[-1:]], [*y[::4], *y[-1:]]) for _, _, x, y in rest[:MOST_GRAY]]
    key = Key("model", colored + gray, "symbols")
    marks = placed(axes, *zip(*points[: len(colored)], strict=True), model=key.labels[: len(colored)])
    return [key.lines(axes), key.symbols(axes, marks[::-1], size=90)]


def overlay(outline: Outline, analysis: Analysis, most: int = MOST_COLORED) -> Chart:
    curves = []
    for model in outline.ranked:
        if model.traits.ranks:
            name, curve = f"{model.name} (AUC {index_text(model.lead.auc.value)})", _leading_curves(analysis, model).roc
            curves.append(Series(name, model.pen, curve.x, curve.y))
        else:
            curves.append(Series(model.name, model.pen))
    layers = _overlay(_roc_axes(), curves, list(map(_roc_point, _cutoffs(outline.ranked))), most)
    return titled("ROC curves", [guide(x=0, y=0, x2=1, y2=1), *layers], whose(outline.ranked))


def roc(outline: Outline, analysis: Analysis, model: ModelView) -> Chart:
    leading, figures, axes = _leading_curves(analysis, model), _on_leading_curve(model), _roc_axes()
    curves = [Series(figures.basis.capitalize(), model.pen.solid, leading.roc.x, leading.roc.y)]
    if figures is not model.apparent:
        own = analysis.models[model.name].apparent.roc
        curves.append(Series(f"Apparent (AUC {index_text(model.apparent.auc.value)})", DOTTED, own.x, own.y))
    # Cutoffs that give the same point share the first one's symbol.
    at_points: dict[Point, Cutoff] = {}
    for cutoff in [model.main(figures), *figures.cutoffs]:
        at_points.setdefault(_roc_point(cutoff), cutoff)
    cutoffs = list(at_points.values())[: len(SHAPES)]
    marks = [
        Series(f"{short_call(model, each.call)}: {each.label}", Pen(model.pen.color, shape=shape), *_roc_point(each))
        for each, shape in zip(cutoffs, SHAPES, strict=False)
    ]
    key = Key("cutoff", marks, "symbols")
    layers = [
        band(axes, leading.band.x, leading.band.low, leading.band.high, model.pen.color),
        guide(x=0, y=0, x2=1, y2=1),
        Key("curve", curves, "lines" if curves[1:] else None).lines(axes, first_on_top=False),
        _numbers(axes, model, [*cutoffs, *(model.grid if figures is model.counted else [])]),
        key.symbols(axes, key.rows(axes), size=80),
    ]
    area = f"{model.auc_name[0].upper()}{model.auc_name[1:]} {estimate_text(model.lead.auc)}"
    level = f"Interval and band: {'approximate ' if model.lead.auc_approximate else ''}{outline.ci}"
    return titled(f"{model.name}: ROC curve", layers, area, level)


def _numbers(axes: Axes, model: ModelView, stops: Sequence[Cutoff | GridPoint]) -> alt.Chart:
    """Cutoffs printed along the curve: the model's own, then the roundest. Each has a height to itself."""
    found: list[Row] = []
    for stop in sorted(stops, key=lambda stop: isinstance(stop, GridPoint) and len(stop.call.rstrip("0"))):
        (x, y), room = _roc_point(stop), 0.16 if isinstance(stop, GridPoint) else 0.06
        if x < 0.65 and y > 0.08 and all(abs(y - other["sensitivity"]) > room for other in found):
            found += placed(axes, x, y, cutoff=wrapped(short_call(model, stop.call), 16, 1)[0])
    texts: alt.Chart = frame(found[:MOST_NUMBERS]).mark_text(align="left", baseline="top", dx=6, dy=4, color=MUTED)
    return texts.encode(*axes, text=alt.Text("cutoff:N"))


def precision_recall(outline: Outline, analysis: Analysis) -> Chart | None:
    if not (models := [model for model in outline.ranked if model.traits.ranks]):
        return None
    curves = []
    for model in models:
        curve, average = _leading_curves(analysis, model).precision_recall, model.lead.average_precision
        name = f"{model.name} (AP {index_text(average.value if average else None)})"
        curves.append(Series(name, model.pen, curve.x, curve.y))
    points = [(each.metrics["sensitivity"].value, each.metrics["ppv"].value) for each in _cutoffs(models)]
    axes = (
        across("recall", "Recall (sensitivity)", 0, 1, percent=True),
        up("precision", "Precision", 0, 1, percent=True),
    )
    layers = [guide(y=_shares(models[0].cutoff)[0]), *_overlay(axes, curves, points)]
    return titled("Precision-recall curves", layers, whose(models), "Gray dashes: guessing (the prevalence)")


def _shares(counts: Cutoff) -> tuple[float, float]:
    """Of all cases, those that are positive and those that are flagged."""
    total = counts.tp + counts.fn + counts.fp + counts.tn
    return (counts.tp + counts.fn) / total, (counts.tp + counts.fp) / total


def gains(outline: Outline, analysis: Analysis, as_lift: bool = False) -> Chart | None:
    models, curves = [], []
    for model in outline.ranked:
        if model.traits.ranks and (curve := _leading_curves(analysis, model).gains):
            models.append(model)
            curves.append(Series(model.name, model.pen, curve.x, curve.y))
    if not models:
        return None
    points = [(_shares(each)[1], _roc_point(each)[1]) for each in _cutoffs(models)]
    flagged = across("flagged", "Share of cases flagged, riskiest first", 0, 1, percent=True)
    if not as_lift:
        layers = _overlay((flagged, up("gain", "Share of positives found", 0, 1, percent=True)), curves, points)
        return titled("Cumulative gains", [guide(x=0, y=0, x2=1, y2=1), *layers], whose(models))
    # The first few cases alone would set the scale of lift.
    curves = [Series(name, pen, x[x >= 0.01], y[x >= 0.01] / x[x >= 0.01]) for name, pen, x, y in curves]
    layers = _overlay((flagged, up("lift", "Lift")), curves, [(x, y / x if x else None) for x, y in points])
    return titled("Cumulative lift", [guide(y=1), *layers], whose(models))
