"""An analysis as one HTML page."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from roc_report.errors import quoted, suggestion
from roc_report.report import digits, templating, wording
from roc_report.report.charts import curves, explorer, forests, history, scores
from roc_report.report.contents import NoticeBoard, contents
from roc_report.report.drawing.plot import Plot
from roc_report.report.exhibits import cutoffs, models, study
from roc_report.report.exhibits.cells import Row, Table, swatch
from roc_report.report.notes import note_html
from roc_report.report.outline import Outline
from roc_report.report.prose import discussion, findings, methods
from roc_report.report.renderer import ChartRenderer
from roc_report.stages.analysis import Analysis
from roc_report.stages.results import Model

PLACEHOLDER = re.compile(r"<!--chart (\d+)-->")


def _by_name(*functions: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    return {function.__name__: function for function in functions}


def _entry(table: dict[str, Callable[..., Any]], name: str) -> Callable[..., Any]:
    if name not in table:
        raise LookupError(f"nothing here is called {quoted(name)}. {suggestion(name, table)}")
    return table[name]


# fmt: off
CHARTS: dict[str, Callable[..., Plot | None]] = _by_name(
    curves.overlay, curves.roc, curves.precision_recall, curves.calibration, curves.decision,
    scores.predictor, scores.scores, scores.sweep, scores.resampled,
    forests.aucs, forests.differences, forests.odds_ratios, forests.subgroups,
    history.trend, history.cutoff_trend, history.prevalence_trend,
)
TABLES: dict[str, Callable[..., Iterable[Row]]] = _by_name(
    study.left_out, study.flow, study.predictors, study.levels, study.checks, study.changes, study.runs,
    models.summary, models.ranking, models.partial_aucs, models.pairs, models.nested, models.mcnemar, models.screen,
    models.coefficients, models.calibration, models.average_precision, models.subgroups,
    cutoffs.worked, cutoffs.origins, cutoffs.gray_zones, cutoffs.measures, cutoffs.at_prevalence, cutoffs.positions,
)
SENTENCES = _by_name(
    wording.answer, findings.data_line, findings.classes, findings.trade, findings.comparison, findings.screen,
    findings.subgroups, findings.fit, findings.history, methods.methods,
    discussion.best_predictor, discussion.worse_error, discussion.best_model,
    discussion.more_information, discussion.more_cases, discussion.new_data,
)
# fmt: on


def _typeset(text: str) -> Markup:
    return Markup(wording.NAME.sub(r"<bdi>\1</bdi>", str(escape(text))))


class _Gallery:
    """Charts are drawn elsewhere while the templates go on, and take their places at the end."""

    def __init__(self, renderer: ChartRenderer) -> None:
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


def render_page(
    analysis: Analysis, renderer: ChartRenderer, sections: Sequence[str] | None = None, templates: Path | None = None
) -> str:
    """`sections` chooses among those that apply. `templates` is a folder that replaces templates and adds CSS."""
    results = analysis.results
    outline, gallery, numbers = Outline(results), _Gallery(renderer), Counter[str]()
    shown = contents(outline, analysis, sections)
    columns = [*(column for model in outline.models for column in model.columns), *analysis.predictors]
    notes = {name: text for name, text in results.notes.items() if name in shown}

    def numbered(kind: str) -> str:
        numbers[kind] += 1
        return f"{kind} {numbers[kind]}"

    def chart(name: str, *arguments: object) -> Markup:
        return gallery.place(_entry(CHARTS, name)(outline, analysis, *arguments))

    def resampled_charts() -> list[Markup]:
        places = ((model, position) for model in outline.scored for position in analysis.models[model.name].resampled)
        return list(filter(None, (chart("resampled", *place) for place in places)))

    def stage(model: Model) -> dict[str, object]:
        spread, roc, places, start = explorer.stage(outline, analysis, model)
        return {"charts": [gallery.place(spread), gallery.place(roc)], "places": places, "start": start}

    # Templates get functions, never the analysis itself: its arrays have methods that write files.
    values = {
        "results": results,
        "outline": outline,
        "contents": shown,
        "board": NoticeBoard(outline, shown),
        "drawn_predictors": [name for name in dict.fromkeys(columns) if name in analysis.predictors],
        "chart": chart,
        "charts": lambda name, subjects: [chart(name, subject) for subject in subjects],
        "resampled_charts": resampled_charts,
        "rows": lambda name, *arguments: Table(_entry(TABLES, name)(outline, *arguments)),
        "say": lambda name, *arguments: _typeset(_entry(SENTENCES, name)(outline, *arguments)),
        "note": lambda name: note_html(notes.pop(name)) if name in notes else "",
        "swatch": lambda model: swatch(outline.pen(model)),
        "stage": stage,
        "numbered": numbered,
        "count": digits.count_text,
        "share": digits.share_text,
        "estimate": digits.estimate_text,
    }
    return gallery.filled(templating.render("page", values, templates))
