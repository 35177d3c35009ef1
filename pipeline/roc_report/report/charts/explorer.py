"""The explorer's two charts, and where its line and its point stand on them at each position."""

from typing import NamedTuple

from roc_report.report.charts.curves import roc, roc_point
from roc_report.report.charts.scores import by_class, dividing_value
from roc_report.report.drawing.plot import SQUARE, Plot
from roc_report.report.outline import Outline, main_cutoff
from roc_report.stages.analysis import Analysis
from roc_report.stages.results import Model


class Stage(NamedTuple):
    spread: Plot
    curve: Plot
    places: list[list[float]]
    """For each position, in the SVGs' own pixels: the point, then the line's ends unless it is beyond the axis."""
    start: int


def stage(outline: Outline, analysis: Analysis, model: Model) -> Stage:
    found, curve = analysis.models[model.name].distribution, roc(outline, analysis, model)
    spread, divider = by_class(outline, found, model.score, "Scores by class", SQUARE)
    places = []
    for point in model.grid:
        line = divider(dividing_value(model, found, point.threshold))
        ends = [*spread.in_svg(*line[:2]), *spread.in_svg(*line[2:])] if line else []
        places.append([*curve.in_svg(*roc_point(point)), *ends])
    calls, main = [point.call for point in model.grid], main_cutoff(model).call
    return Stage(spread, curve, places, calls.index(main) if main in calls else len(calls) // 2)
