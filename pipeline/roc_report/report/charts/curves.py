"""One share against another, over all cutoffs: ROC, precision-recall, gains and lift."""

from collections.abc import Callable, Sequence

import altair as alt

from roc_report.report.charts.layers import Chart, Key, Row, across, frame, guide, rows, titled, up
from roc_report.report.digits import estimate_text, index_text
from roc_report.report.labels import wrapped
from roc_report.report.outline import SELECTED, Outline, auc_basis, auc_name, main_cutoff
from roc_report.report.palette import BACKDROP, DOTTED, MUTED, SHAPES, Pen
from roc_report.results.figures import Cutoff, Figures
from roc_report.results.models import GridPoint, Model
from roc_report.stages.analysis import Analysis, Curve, Curves

MOST_COLORED = 6
MOST_GRAY = 40
MOST_NUMBERS = 5
Point = tuple[float | None, float | None]


def roc_point(counts: Cutoff | GridPoint) -> tuple[float, float]:
    return counts.fp / (counts.fp + counts.tn or 1), counts.tp / (counts.tp + counts.fn or 1)


def short_call(model: Model, call: str) -> str:
    """ "> 14.15", where the chart already names the score."""
    return call.removeprefix(model.score).strip()


def leading_curves(analysis: Analysis, model: Model) -> Curves:
    drawings = analysis.models[model.name]
    return drawings.validated or drawings.apparent


def on_leading_curve(model: Model) -> Figures:
    """Folds leave the curve of a score that is not learnt as it is, and the printed rule lies exactly on it."""
    return model.lead if model.learns_scores else model.counted


def whose(models: Sequence[Model]) -> str:
    """On which cases the leading curves of some models were counted."""
    bases = dict.fromkeys(map(auc_basis, models))
    named = " or ".join(filter(None, bases)).capitalize()
    if SELECTED in bases:
        return "Screened columns are flattered by selection"
    return f"{named} where fitted" if named and "" in bases else named and f"{named} figures"


def _roc_axes() -> tuple[alt.X, alt.Y]:
    x = across("false_positive_rate", "False positive rate (1 − specificity)", 0, 1, percent=True)
    return x, up("sensitivity", "Sensitivity (true positive rate)", 0, 1, percent=True)


def _overlay(
    outline: Outline,
    models: Sequence[Model],
    axes: tuple[alt.X, alt.Y],
    curve: Callable[[Model], Curve | None],
    point: Callable[[Cutoff], Point],
    label: Callable[[Model], str] = lambda model: model.name,
    most: int = MOST_COLORED,
) -> list[alt.Chart]:
    """Each model's curve, the best on top, with a symbol at its main cutoff. Past `most`, the curves are gray."""
    colored = models if len(models) <= most + 1 else models[:most]
    gray = len(models) - len(colored)
    others = [(f"{f'The next {MOST_GRAY} of ' * (gray > MOST_GRAY)}{gray} other models", BACKDROP)] * (gray > 0)
    key = Key("model", [*((label(model), outline.pen(model)) for model in colored), *others], "symbols")
    x, y = (str(axis["field"]) for axis in axes)
    lines: list[Row] = []
    points: list[Row] = []
    for rank, model in reversed(list(enumerate(models[: len(colored) + MOST_GRAY]))):
        name = key.labels[min(rank, len(colored))]
        if line := curve(model):
            # Of a gray curve only the course matters.
            kept = slice(None) if rank < len(colored) else [*range(0, len(line.x), 4), -1]
            lines += rows(model=name, rank=rank, **{x: line.x[kept], y: line.y[kept]})
        if rank < len(colored):
            at = point(main_cutoff(model, on_leading_curve(model)))
            points += rows(model=name, **dict(zip((x, y), at, strict=True)))
    drawn = (
        frame(lines).mark_line(order=False, strokeJoin="round").encode(*axes, *key.lines(), detail=alt.Detail("rank:N"))
    )
    return [drawn, key.symbols(frame(points), *axes, size=90)]


def overlay(outline: Outline, analysis: Analysis, most: int = MOST_COLORED) -> Chart:
    def label(model: Model) -> str:
        return f"{model.name} (AUC {index_text(model.lead.auc.value)})" if model.name in analysis.models else model.name

    def curve(model: Model) -> Curve | None:
        return leading_curves(analysis, model).roc if model.name in analysis.models else None

    layers = _overlay(outline, outline.ranked, _roc_axes(), curve, roc_point, label, most)
    return titled("ROC curves", [guide(x=0, y=0, x2=1, y2=1), *layers], whose(outline.ranked))


def roc(outline: Outline, analysis: Analysis, model: Model) -> Chart:
    drawings, leading, figures = analysis.models[model.name], leading_curves(analysis, model), on_leading_curve(model)
    pen, (x, y) = outline.solid(model), _roc_axes()
    shown = [(figures.basis.capitalize(), pen, leading.roc)]
    if figures is not model.apparent:
        shown.append((f"Apparent (AUC {index_text(model.apparent.auc.value)})", DOTTED, drawings.apparent.roc))
    # Cutoffs that give the same point share the first one's symbol.
    cutoffs = list({roc_point(each): each for each in [*figures.cutoffs[::-1], main_cutoff(model, figures)]}.values())
    cutoffs = sorted(cutoffs, key=lambda each: each is not main_cutoff(model, figures))[: len(SHAPES)]
    marks = [
        (f"{short_call(model, each.call)}: {each.label}", Pen(pen.color, shape=shape))
        for each, shape in zip(cutoffs, SHAPES, strict=False)
    ]
    curves = Key("curve", [each[:2] for each in shown], "lines" * (len(shown) > 1))
    symbols = Key("cutoff", marks, "symbols")
    lines = (
        rows(curve=name, false_positive_rate=line.x, sensitivity=line.y)
        for name, (*_, line) in zip(curves.labels, shown, strict=True)
    )
    at = dict(zip(("false_positive_rate", "sensitivity"), zip(*map(roc_point, cutoffs), strict=True), strict=True))
    band = rows(false_positive_rate=leading.band.x, sensitivity=leading.band.low, high=leading.band.high)
    numbers = _numbers(model, [*cutoffs, *(model.grid if figures is model.counted else [])])
    layers = [
        frame(band).mark_area(color=pen.color, opacity=0.14).encode(x, y, y2=alt.Y2("high")),
        guide(x=0, y=0, x2=1, y2=1),
        frame(*lines).mark_line(order=False, strokeJoin="round").encode(x, y, *curves.lines()),
        frame(numbers)
        .mark_text(align="left", baseline="top", dx=6, dy=4, color=MUTED)
        .encode(x, y, text=alt.Text("cutoff:N")),
        symbols.symbols(frame(rows(cutoff=symbols.labels, **at)), x, y, size=80),
    ]
    name = auc_name(model)
    level = f"Interval and band: {'approximate ' * model.lead.auc_approximate}{outline.ci}"
    area = f"{name[0].upper()}{name[1:]} {estimate_text(model.lead.auc)}"
    return titled(f"{model.name}: ROC curve", layers, area, level)


def _numbers(model: Model, stops: Sequence[Cutoff | GridPoint]) -> list[Row]:
    """Cutoffs to print along the curve: the model's own, then the roundest. Each has a height to itself."""
    found: list[Row] = []
    for stop in sorted(stops, key=lambda stop: isinstance(stop, GridPoint) and len(stop.call.rstrip("0"))):
        (x, y), room = roc_point(stop), 0.16 if isinstance(stop, GridPoint) else 0.06
        if x < 0.65 and y > 0.08 and all(abs(y - other["sensitivity"]) > room for other in found):
            text = wrapped(short_call(model, stop.call), 16, 1)[0]
            found.append({"cutoff": text, "false_positive_rate": x, "sensitivity": y})
    return found[:MOST_NUMBERS]


def _ranking(outline: Outline, analysis: Analysis) -> list[Model]:
    return [model for model in outline.ranked if model.name in analysis.models]


def precision_recall(outline: Outline, analysis: Analysis) -> Chart | None:
    def label(model: Model) -> str:
        average = model.lead.average_precision
        return f"{model.name} (AP {index_text(average.value if average else None)})"

    def point(cutoff: Cutoff) -> Point:
        return cutoff.metrics["sensitivity"].value, cutoff.metrics["ppv"].value

    if not (models := _ranking(outline, analysis)):
        return None
    axes = (
        across("recall", "Recall (sensitivity)", 0, 1, percent=True),
        up("precision", "Precision", 0, 1, percent=True),
    )
    layers = _overlay(
        outline, models, axes, lambda model: leading_curves(analysis, model).precision_recall, point, label
    )
    guessing = guide(y=_shares(main_cutoff(models[0], models[0].lead))[0])
    return titled(
        "Precision-recall curves", [guessing, *layers], whose(models), "Gray dashes: guessing (the prevalence)"
    )


def _shares(counts: Cutoff) -> tuple[float, float]:
    """Of all cases, those that are positive and those that are flagged."""
    total = counts.tp + counts.fn + counts.fp + counts.tn
    return (counts.tp + counts.fn) / total, (counts.tp + counts.fp) / total


def gains(outline: Outline, analysis: Analysis, *, as_lift: bool = False) -> Chart | None:
    """Lift is the gain over the share of cases that are flagged."""
    found = {
        model.name: line for model in _ranking(outline, analysis) if (line := leading_curves(analysis, model).gains)
    }
    if not (models := [outline.by_name[name] for name in found]):
        return None

    def curve(model: Model) -> Curve:
        line = found[model.name]
        # The first few cases alone would set the scale of lift.
        return Curve(line.x[kept := line.x >= 0.01], line.y[kept] / line.x[kept]) if as_lift else line

    def point(cutoff: Cutoff) -> Point:
        flagged, gain = _shares(cutoff)[1], roc_point(cutoff)[1]
        return flagged, (gain / flagged if flagged else None) if as_lift else gain

    x = across("flagged", "Share of cases flagged, riskiest first", 0, 1, percent=True)
    y = up("lift", "Lift") if as_lift else up("gain", "Share of positives found", 0, 1, percent=True)
    title, guessing = ("lift", guide(y=1)) if as_lift else ("gains", guide(x=0, y=0, x2=1, y2=1))
    return titled(f"Cumulative {title}", [guessing, *_overlay(outline, models, (x, y), curve, point)], whose(models))
