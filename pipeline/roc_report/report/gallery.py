"""The charts of one page. They are drawn while the templates go on, and take their places at the end."""

import re
from collections import Counter
from concurrent.futures import Future
from typing import Any

from altair.utils.schemapi import SchemaBase, debug_mode
from markupsafe import Markup, escape

from roc_report.report import charts
from roc_report.report.charts import explorer, fits
from roc_report.report.labels import distinct, file_stem
from roc_report.report.outline import MOST_DRAWN, Outline, main_cutoff
from roc_report.report.renderer import ChartRenderer
from roc_report.results.models import Model
from roc_report.stages.analysis import Analysis

PLACEHOLDER = re.compile(r"<!--chart (\d+)-->")
NO_MORE = Markup(
    f'<p class="footnote">A page draws {MOST_DRAWN} charts of a kind. The tables have the other figures, and '
    "<code>Analysis.chart</code> in Python draws them.</p>"
)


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
            "stage": lambda model: self._stage(model),
        }

    def chart(self, name: str, *arguments: Any) -> Markup:
        """A chart that stands in two sections is drawn once. One that does not apply is empty."""
        subjects = [getattr(argument, "name", argument) for argument in arguments]
        if (key := (name, *subjects)) not in self._placed:
            self._placed[key] = self._place(name, subjects) if self._kinds[name] <= MOST_DRAWN else Markup()
        return self._placed[key]

    def _place(self, name: str, subjects: list[Any]) -> Markup:
        # The tests validate every chart. Here that would take longer than all the rest of a report.
        with debug_mode(False):
            if (chart := charts.build(self._outline, self._analysis, name, *subjects)) is None:
                return Markup()
            self._kinds[name] += 1
            if self._kinds[name] > MOST_DRAWN:
                return NO_MORE
            # The chart's own to_dict would copy every layer, and bring in whatever theme a notebook has set.
            datasets: dict[str, Any] = {}
            spec = SchemaBase.to_dict(chart, validate=False, context={"top_level": False, "datasets": datasets})
        # Other arguments may give the same chart. A frame's name is a hash of its rows.
        if (key := (repr(spec),)) in self._placed:
            return self._placed[key]
        self._placed[key] = Markup(f"<!--chart {len(self._drawn)}-->")
        title = spec["title"]
        label = ". ".join(filter(None, (" ".join(title.get(part, ())) for part in ("text", "subtitle"))))
        stem = file_stem(
            name,
            *("at prevalence" if each is True else each for each in subjects if each is True or isinstance(each, str)),
        )
        attributes = Markup('role="img" aria-label="{}" data-plot="{} {}"').format(label, spec["width"], spec["height"])
        self._drawn.append((self._renderer.draw({**spec, "datasets": datasets}), stem, attributes))
        return self._placed[key]

    def _stage(self, model: Model) -> dict[str, object]:
        found, (column, *_) = self._analysis.models[model.name].distribution, [*model.columns, ""]
        same = self._analysis.predictors.get(column) if model.score == column and not model.on_test_set else None
        # A marker's scores are its column, whose chart the page has already.
        reused = same is not None and same.bars is None and found.bars is None
        spread = self.chart("predictor", column) if reused else NO_MORE
        if same is not None and PLACEHOLDER.fullmatch(spread):
            found = same
        else:
            spread = self.chart("scores", model)
        calls, main = [point.call for point in model.grid], main_cutoff(model).call
        start = calls.index(main) if main in calls else len(calls) // 2
        return {"charts": [spread, self.chart("roc", model)], "places": explorer.places(model, found), "start": start}

    def filled(self, page: str) -> str:
        names = distinct((stem for _, stem, _ in self._drawn), "{}-{}")
        svgs = {
            str(number): svg.result().replace("<svg ", f'<svg {attributes} data-name="{escape(name)}" ', 1)
            for number, ((svg, _, attributes), name) in enumerate(zip(self._drawn, names, strict=True))
        }
        return PLACEHOLDER.sub(lambda found: svgs.get(found[1], ""), page)
