"""An analysis as one HTML page."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from markupsafe import Markup, escape

from roc_report.report import digits, templating, wording
from roc_report.report.contents import NoticeBoard, contents
from roc_report.report.exhibits import cutoffs, fits, models, population, study
from roc_report.report.exhibits.cells import MOST_ROWS, Table, swatch
from roc_report.report.gallery import Gallery
from roc_report.report.lookup import among, functions_of
from roc_report.report.notes import note_html
from roc_report.report.outline import Outline
from roc_report.report.prose import discussion, findings, methods
from roc_report.report.renderer import ChartRenderer
from roc_report.stages.analysis import Analysis

MOST_BYTES = 3_000_000
UNBREAKABLE = re.compile(r"\bp (?:=|&lt;|&gt;) \d\.\d+\)?[.,]?|(?:&lt;|&gt;|≤|≥) [-−\d.,e+]+”")
"""A p-value, or the end of a quoted rule."""
THINNINGS = (1, 2, 4, 6)
TABLES = functions_of(study, models, cutoffs, fits, population) | {
    "predictors": partial(study.characteristics, categories=False),
    "levels": partial(study.characteristics, categories=True),
}
SENTENCES = functions_of(findings, discussion, methods) | {"answer": wording.answer, "elsewhere": wording.elsewhere}


def _typeset(text: str) -> Markup:
    whole = UNBREAKABLE.sub(r'<span class="whole">\g<0></span>', str(escape(text)))
    return Markup(wording.NAME.sub(r"<bdi>\1</bdi>", whole))


def _values(outline: Outline, analysis: Analysis, sections: Sequence[str] | None) -> dict[str, object]:
    """Templates get functions, never the analysis itself: its arrays have methods that write files."""
    results, placed, numbers = outline.results, set[str](), Counter[str]()
    shown, appendix = contents(outline, analysis, sections)
    outline.shown = shown
    columns = [*(column for model in outline.models for column in model.columns), *analysis.predictors]
    notes = {name: text for name, text in results.notes.items() if name in shown}

    def rows(name: str, *arguments: object) -> Table:
        placed.add(name)
        found = TABLES[among(name, TABLES, "table")](outline, *arguments)
        return Table(found, MOST_ROWS // outline.thinning, outline.ci)

    def numbered(kind: str) -> str:
        numbers[kind] += 1
        return f"{kind} {numbers[kind]}"

    return {
        "results": results,
        "outline": outline,
        "contents": shown,
        "appendix": appendix,
        "board": NoticeBoard(outline, shown),
        "drawn_predictors": [name for name in dict.fromkeys(columns) if name in analysis.predictors],
        "rows": rows,
        "placed": placed,
        "say": lambda name, *arguments: _typeset(SENTENCES[among(name, SENTENCES, "sentence")](outline, *arguments)),
        "note": lambda name: note_html(notes.pop(name)) if name in notes else "",
        "swatch": lambda model: swatch(model.pen),
        "numbered": numbered,
        "count": digits.count_text,
        "share": digits.share_text,
        "estimate": digits.estimate_text,
        "number": digits.number_text,
    }


def render_page(
    analysis: Analysis,
    renderer: ChartRenderer,
    sections: Sequence[str] | None = None,
    templates: Path | None = None,
    index: bool = False,
    frame: str = "page",
    meanwhile: Callable[[], object] = lambda: None,
) -> str:
    """`sections` chooses among those that apply. `templates` is the user's folder. `index` links to a site's.

    `meanwhile` is called while the last charts are being drawn.
    """
    for thinning in THINNINGS:
        outline = Outline(analysis.results, thinning)
        gallery = Gallery(outline, analysis, renderer)
        values = {**_values(outline, analysis, sections), **gallery.for_templates(), "index": index}
        text = templating.render(frame, values, templates)
        meanwhile()
        page = gallery.filled(text)
        if len(page.encode()) < MOST_BYTES:
            break
    return page


def first_screen(analysis: Analysis, renderer: ChartRenderer) -> str:
    """The first screen, to stand inside another page such as a notebook: no script, and styles for itself alone."""
    return render_page(analysis, renderer, ["summary"], frame="fragment")
