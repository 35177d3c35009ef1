"""Rows to HTML. Done here and not in a template, since a screen has tens of thousands of cells."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from roc_report.report.digits import STYLES, Show, count_text, index_text, interval_text
from roc_report.report.outline import Outline
from roc_report.report.palette import Pen
from roc_report.report.wording import sentence
from roc_report.stages.results import Cutoff, Figures, Model
from roc_report.stats.estimate import Estimate, Undefined
from roc_report.stats.metrics import METRICS

APPROXIMATE = (
    "Approximate: with data like these the interval or test may not keep its level, so nothing is concluded from it."
)
MOST_COLUMNS_ON_PHONE = 3
MOST_CARDS = 30
LONG_WORD = re.compile(r"\S{22}")
SYMBOLS = {
    "circle": "M9 5a4 4 0 0 0 8 0a4 4 0 0 0-8 0",
    "square": "M9.5 1.5h7v7h-7z",
    "triangle-up": "M13 .5l4.8 8.5h-9.6z",
    "diamond": "M13 0l5 5l-5 5l-5-5z",
    "triangle-down": "M13 9.5l4.8-8.5h-9.6z",
}


class Cell(NamedTuple):
    text: str
    below: str = ""
    """A second, quieter line."""
    numeric: bool = False
    order: float | None = None
    """What it sorts by."""
    footnote: str = ""
    pen: Pen | None = None
    link: str = ""
    alarming: bool = False


Heading = str | tuple[str, str]
Row = Mapping[Heading, Cell | str | None]
"""A column in which every row has None is left out."""


def number(value: float | None, show: Show = count_text, why: str | None = None) -> Cell:
    return Cell(show(value), "", True, value, sentence(why) if why and value is None else "")


def estimate(figure: Estimate, show: Show = index_text, *, approximate: bool = False) -> Cell:
    if figure.value is None:
        reason = figure.reason if isinstance(figure, Undefined) else ""
        return number(None, why=f"undefined, because {reason}" if reason else "undefined for these data")
    return Cell(show(figure.value), interval_text(figure, show), True, figure.value, APPROXIMATE * approximate)


def auc(figures: Figures) -> Cell:
    return estimate(figures.auc, approximate=figures.auc_approximate)


def metric(cutoff: Cutoff, name: str, *, interval: bool = True) -> Cell:
    figure, show = cutoff.metrics[name], STYLES[METRICS[name].style]
    return estimate(figure, show) if interval or figure.value is None else number(figure.value, show)


def named(outline: Outline, model: Model) -> Cell:
    return Cell(model.name, pen=outline.pen(model) if model.detailed else None)


def rule(cutoff: Cutoff) -> Cell:
    return Cell(cutoff.call, cutoff.label)


def swatch(pen: Pen) -> Markup:
    """A model's line and symbol, as in the charts."""
    dashes = ",".join(map(str, pen.dash)) or "none"
    return Markup(
        f'<svg class="swatch" viewBox="0 0 26 10" aria-hidden="true"><path d="M0 5h26" stroke="{pen.color}" '
        f'stroke-width="2" stroke-dasharray="{dashes}"/><path d="{SYMBOLS[pen.shape]}" fill="{pen.color}"/></svg>'
    )


class Table:
    """`head` and `body` are HTML. The first column names each row.

    On a phone a `stacked` table shows each row as a card, so its cells carry their column's heading.
    """

    def __init__(self, rows: Iterable[Row]) -> None:
        every = list(rows)
        self.length = len(every)
        self.footnotes: dict[str, str] = {}
        """Each text with its mark."""
        headings = dict.fromkeys(heading for row in every for heading in row)
        columns = {
            heading: any(isinstance(cell, Cell) and cell.numeric for cell in cells)
            for heading in headings
            if any(cells := [row.get(heading) for row in every])
        }
        self.width = len(columns)
        self.stacked = self.width > MOST_COLUMNS_ON_PHONE and self.length <= MOST_CARDS
        self.head = Markup("".join(_heading(heading, numeric) for heading, numeric in columns.items()))
        self.body = Markup("\n".join(self._row(row, columns) for row in every))

    def _row(self, row: Row, columns: dict[Heading, bool]) -> str:
        cells: list[str] = []
        for heading, numeric in columns.items():
            given = row.get(heading)
            cell = given if isinstance(given, Cell) else Cell(given or "", numeric=numeric)
            cells.append(self._cell("td" if cells else "th", cell, heading))
        return f"<tr>{''.join(cells)}</tr>"

    def _cell(self, tag: str, cell: Cell, heading: Heading) -> str:
        attributes = ' scope="row"' if tag == "th" else ""
        if self.stacked and tag == "td":
            label = (
                heading
                if isinstance(heading, str)
                else ", ".join(part for part in heading if not part.endswith("% CI"))
            )
            attributes += f' data-label="{escape(label)}"'
        if cell.numeric:
            attributes += f' data-n="{"" if cell.order is None else format(cell.order, ".12g")}"'
        elif LONG_WORD.search(cell.text) or LONG_WORD.search(cell.below):
            attributes += ' class="long-word"'
        content = escape(cell.text)
        if cell.pen:
            content = f'<span class="model">{swatch(cell.pen)!s}<span>{content}</span></span>'
        if cell.link:
            content = f'<a href="{escape(cell.link)}">{content}</a>'
        if cell.alarming:
            content = f'<strong class="alarm">{content}</strong>'
        if cell.footnote:
            marks = len(self.footnotes)
            mark = self.footnotes.setdefault(cell.footnote, chr(ord("a") + marks % 26) * (marks // 26 + 1))
            content += f"<sup>{mark}</sup>"
        return f"<{tag}{attributes}>{content}{_below(cell.below)}</{tag}>"


def _below(text: str) -> str:
    return f" <small>{escape(text)}</small>" if text else ""


def _heading(heading: Heading, numeric: bool) -> str:
    title, below = (heading, "") if isinstance(heading, str) else heading
    return f'<th scope="col"{" data-n" * numeric}>{escape(title)}{_below(below)}</th>'
