"""An analysis as one HTML page."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from roc_report.errors import quoted, suggestion
from roc_report.report import digits, templating, wording
from roc_report.report.contents import NoticeBoard, contents
from roc_report.report.exhibits import cutoffs, models, study
from roc_report.report.exhibits.cells import Row, Table, swatch
from roc_report.report.gallery import Gallery
from roc_report.report.notes import note_html
from roc_report.report.outline import Outline
from roc_report.report.prose import discussion, findings, methods
from roc_report.report.renderer import ChartRenderer
from roc_report.stages.analysis import Analysis


def _by_name(*functions: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    return {function.__name__: function for function in functions}


def _entry(table: dict[str, Callable[..., Any]], name: str) -> Callable[..., Any]:
    if name not in table:
        raise LookupError(f"nothing here is called {quoted(name)}. {suggestion(name, table)}")
    return table[name]


# fmt: off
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


def render_page(
    analysis: Analysis, renderer: ChartRenderer, sections: Sequence[str] | None = None, templates: Path | None = None
) -> str:
    """`sections` chooses among those that apply. `templates` is a folder that replaces templates and adds CSS."""
    results = analysis.results
    outline, numbers = Outline(results), Counter[str]()
    gallery = Gallery(outline, analysis, renderer)
    shown = contents(outline, analysis, sections)
    columns = [*(column for model in outline.models for column in model.columns), *analysis.predictors]
    notes = {name: text for name, text in results.notes.items() if name in shown}

    def numbered(kind: str) -> str:
        numbers[kind] += 1
        return f"{kind} {numbers[kind]}"

    # Templates get functions, never the analysis itself: its arrays have methods that write files.
    values = {
        "results": results,
        "outline": outline,
        "contents": shown,
        "board": NoticeBoard(outline, shown),
        "drawn_predictors": [name for name in dict.fromkeys(columns) if name in analysis.predictors],
        "rows": lambda name, *arguments: Table(_entry(TABLES, name)(outline, *arguments)),
        "say": lambda name, *arguments: _typeset(_entry(SENTENCES, name)(outline, *arguments)),
        "note": lambda name: note_html(notes.pop(name)) if name in notes else "",
        "swatch": lambda model: swatch(outline.pen(model)),
        **gallery.for_templates(),
        "numbered": numbered,
        "count": digits.count_text,
        "share": digits.share_text,
        "estimate": digits.estimate_text,
    }
    return gallery.filled(templating.render("page", values, templates))
