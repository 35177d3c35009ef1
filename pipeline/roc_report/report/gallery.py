"""The charts of one page. They are drawn while the templates go on, and take their places at the end."""

import re
from collections import Counter
from concurrent.futures import Future
from functools import partial
from typing import Any

from altair.utils.schemapi import SchemaBase, debug_mode
from markupsafe import Markup, escape
from pydantic_core import to_json

from roc_report.report import charts
from roc_report.report.charts import explorer, fits
from roc_report.report.charts.layers import Chart
from roc_report.report.labels import distinct, file_stem
from roc_report.report.outline import MOST_DRAWN, ModelView, Outline
from roc_report.report.renderer import ChartRenderer
from roc_report.stages.analysis import Analysis

PLACEHOLDER = re.compile(r"<!--chart (\d+)-->")
NO_MORE = Markup(
    '<p class="footnote">To keep the page small, further charts of this kind are left out. '
    "In Python, <code>Analysis.chart</code> draws any of them.</p>"
)


def _specification(chart: Chart) -> dict[str, Any]:
    """A chart's own to_dict would copy every layer, hash its rows, and bring in whatever theme a notebook has set."""
    plain = partial(SchemaBase.to_dict, validate=False, ignore=["layer", "data"])
    layers: list[Any] = chart.layer
    return plain(chart) | {"layer": [plain(layer) | {"data": {"values": layer.data.values}} for layer in layers]}


class Gallery:
    def __init__(self, outline: Outline, analysis: Analysis, renderer: ChartRenderer) -> None:
        self._outline, self._analysis, self._renderer = outline, analysis, renderer
        self._drawn: list[tuple[Future[str], str, Markup]] = []
        self._placed: dict[tuple[object, ...], Markup] = {}
        self._kinds = Counter[str]()

    def for_templates(self) -> dict[str, Any]:
        """Functions only: a template must not reach the analysis, whose arrays have methods that write files."""
        scored, drawings = self._outline.drawn, self._analysis.models
        chosen = [(model, position) for model in scored for position in drawings[model.name].resampled]
        return {
            "chart": lambda name, *arguments: self.chart(name, *arguments),
            "charts": lambda name, subjects, *rest: [self.chart(name, subject, *rest) for subject in subjects],
            "resampled_charts": lambda: list(filter(None, (self.chart("resampled", *each) for each in chosen))),
            "effect_charts": lambda model: [self.chart("effect", model, term) for term in fits.splines(model)],
            "stage": lambda model: self._explorer(model),
        }

    def chart(self, name: str, *arguments: Any) -> Markup:
        """A chart that stands in two sections is drawn once. One that does not apply is empty."""
        subjects = [getattr(argument, "name", argument) for argument in arguments]
        kind = f"{name} at prevalence" if any(each is True for each in subjects) else name
        if (key := (name, *subjects)) not in self._placed and self._kinds[kind] <= MOST_DRAWN:
            # The tests validate every chart. Here that would take longer than all the rest of a report.
            with debug_mode(False):
                chart = charts.build(self._outline, self._analysis, name, *subjects)
                self._kinds[kind] += chart is not None
                if self._kinds[kind] > MOST_DRAWN:
                    return NO_MORE
                stem = file_stem(kind, *(each for each in subjects if isinstance(each, str)))
                self._placed[key] = Markup() if chart is None else self._draw(chart, stem)
        return self._placed.get(key, Markup())

    def _draw(self, chart: Chart, stem: str) -> Markup:
        spec = _specification(chart)
        # Other arguments may give the same chart.
        if (key := (to_json(spec),)) not in self._placed:
            self._placed[key] = Markup(f"<!--chart {len(self._drawn)}-->")
            label = ". ".join(" ".join(spec["title"][part]) for part in ("text", "subtitle") if part in spec["title"])
            tag = Markup('role="img" aria-label="{}" data-plot="{} {}"').format(label, spec["width"], spec["height"])
            self._drawn.append((self._renderer.draw(spec), stem, tag))
        return self._placed[key]

    def _explorer(self, model: ModelView) -> dict[str, object]:
        found, column = self._analysis.models[model.name].distribution, self._analysis.predictors.get(model.score)
        # A marker's scores are its column, whose chart the page may have already.
        spread = self._placed.get(("predictor", model.score))
        is_marker = model.columns == [model.score] and model.counted is model.apparent
        if spread and column and is_marker and not (column.bars or found.bars):
            found = column
        else:
            spread = self.chart("scores", model)
        calls, main = [point.call for point in model.grid], model.cutoff.call
        start = calls.index(main) if main in calls else len(calls) // 2
        return {"charts": [spread, self.chart("roc", model)], "places": explorer.places(model, found), "start": start}

    def filled(self, page: str) -> str:
        names = distinct((stem for _, stem, _ in self._drawn), "{}-{}")
        svgs = {
            str(number): svg.result().replace("<svg ", f'<svg {attributes} data-name="{escape(name)}" ', 1)
            for number, ((svg, _, attributes), name) in enumerate(zip(self._drawn, names, strict=True))
        }
        return PLACEHOLDER.sub(lambda found: svgs.get(found[1], ""), page)
