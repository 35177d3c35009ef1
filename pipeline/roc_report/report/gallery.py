"""The charts of one page."""

import re
from concurrent.futures import Future
from typing import Any

from markupsafe import Markup, escape

from roc_report.report.charts import curves, explorer, forests, history, scores
from roc_report.report.drawing.plot import Plot
from roc_report.report.outline import Outline
from roc_report.report.renderer import ChartRenderer
from roc_report.stages.analysis import Analysis

PLACEHOLDER = re.compile(r"<!--chart (\d+)-->")
CHARTS = {
    f.__name__: f
    for f in (
        curves.overlay,
        curves.roc,
        curves.precision_recall,
        curves.calibration,
        curves.decision,
        scores.predictor,
        scores.scores,
        scores.sweep,
        scores.resampled,
        forests.aucs,
        forests.differences,
        forests.odds_ratios,
        forests.subgroups,
        history.trend,
        history.cutoff_trend,
        history.prevalence_trend,
    )
}


class Gallery:
    """Charts are drawn elsewhere while the templates go on, and take their places at the end."""

    def __init__(self, outline: Outline, analysis: Analysis, renderer: ChartRenderer) -> None:
        self._outline, self._analysis = outline, analysis
        self._renderer = renderer
        self._pending: list[tuple[Future[str], str]] = []
        self._placeholders: dict[str, Markup] = {}

    def place(self, plot: Plot | None) -> Markup:
        if plot is None:
            return Markup()
        chart = plot.finished()
        # A chart that stands in two sections is drawn once.
        if (key := repr(chart)) not in self._placeholders:
            self._placeholders[key] = Markup(f"<!--chart {len(self._pending)}-->")
            self._pending.append((self._renderer.draw(chart), plot.description))
        return self._placeholders[key]

    def filled(self, page: str) -> str:
        charts = {
            str(number): drawn.result().replace("<svg ", f'<svg role="img" aria-label="{escape(description)}" ', 1)
            for number, (drawn, description) in enumerate(self._pending)
        }
        return PLACEHOLDER.sub(lambda found: charts.get(found[1], ""), page)

    def for_templates(self) -> dict[str, Any]:
        outline, analysis = self._outline, self._analysis

        def chart(name, *arguments):
            return self.place(CHARTS[name](outline, analysis, *arguments))

        def resampled_charts():
            places = (
                (model, position) for model in outline.scored for position in analysis.models[model.name].resampled
            )
            return list(filter(None, (chart("resampled", *place) for place in places)))

        def stage(model):
            spread, roc, places, start = explorer.stage(outline, analysis, model)
            return {"charts": [self.place(spread), self.place(roc)], "places": places, "start": start}

        return {
            "chart": chart,
            "charts": lambda name, subjects: [chart(name, subject) for subject in subjects],
            "resampled_charts": resampled_charts,
            "stage": stage,
        }
