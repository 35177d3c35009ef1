"""Rows to HTML. Done here and not in a template, since a screen has tens of thousands of cells."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from html import escape
from itertools import islice
from typing import Any, NamedTuple

from markupsafe import Markup

from roc_report.report.digits import STYLES, Show, count_text, index_text, interval_text, threshold_text
from roc_report.report.outline import ModelView
from roc_report.report.palette import Pen
from roc_report.report.wording import RATES, sentence
from roc_report.results.figures import Cutoff, Figures, Period, Subgroup
from roc_report.stats.estimate import Estimate, Undefined
from roc_report.stats.metrics import METRICS

APPROXIMATE = (
    "Approximate: with data like these the interval or test may not keep its level, so nothing is concluded from it."
)
MOST_COLUMNS_ON_PHONE = 3
MOST_CARDS = 60
MOST_ROWS = 1000
WHERE_THE_REST_IS = "The results file has them all, and --csv writes the main tables whole."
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
    basis: str = ""
    """Whose figure it is, such as "cross-validated". Where a whole column agrees, its heading says so instead."""
    interval: bool = False
    """Whether `below` is a confidence interval, whose level then stands under a heading of one line."""

    def __str__(self) -> str:
        figure = f"{self.text} ({self.below})" if self.below else self.text
        return ", ".join(filter(None, [figure, self.basis, "approximate" if self.footnote == APPROXIMATE else ""]))


Heading = str | tuple[str, str]
Row = Mapping[Any, Cell | str | None]
"""By `Heading`. A column in which every row has None is left out."""


def number(value: float | None, show: Show = count_text, why: str | None = None) -> Cell:
    return Cell(show(value), "", True, value, sentence(why) if why and value is None else "")


def estimate(figure: Estimate, show: Show = index_text, basis: str = "", approximate: bool = False) -> Cell:
    if figure.value is None:
        reason = figure.reason if isinstance(figure, Undefined) else ""
        return number(None, why=f"undefined, because {reason}" if reason else "undefined for these data")
    limits, footnote = interval_text(figure, show), APPROXIMATE if approximate else ""
    return Cell(show(figure.value), limits, True, figure.value, footnote, basis=basis, interval=bool(limits))


def auc(figures: Figures | Subgroup | Period, basis: str = "") -> Cell:
    return estimate(figures.auc, index_text, basis, figures.auc_approximate)


def metric(cutoff: Cutoff, name: str, basis: str = "") -> Cell:
    return estimate(cutoff.metrics[name], STYLES[METRICS[name].style], basis)


def rates(cutoff: Cutoff, basis: str = "") -> dict[str, Cell]:
    return {name.capitalize(): metric(cutoff, name, basis) for name in RATES}


def named(model: ModelView, below: str = "") -> Cell:
    return Cell(model.name, below, pen=model.pen if model.detailed else None)


def unbroken(call: str) -> str:
    """In a narrow column the sign stays with its number."""
    return re.sub(r"(?<= [<>≤≥]) ", "\N{NO-BREAK SPACE}", call)


def rule(cutoff: Cutoff, below: str = "") -> Cell:
    return Cell(unbroken(cutoff.call), below, order=cutoff.threshold)


def in_hindsight(cutoff: Cutoff) -> Cell | None:
    value = cutoff.hindsight_threshold
    return None if value is None else number(value, partial(threshold_text, cutoff.call))


def swatch(pen: Pen) -> Markup:
    """A model's line and symbol, as in the charts."""
    dashes = ",".join(map(str, pen.dash)) or "none"
    return Markup(
        f'<svg class="swatch" viewBox="0 0 26 10" aria-hidden="true"><path d="M0 5h26" stroke="{pen.color}" '
        f'stroke-width="2" stroke-dasharray="{dashes}"/><path d="{SYMBOLS[pen.shape]}" fill="{pen.color}"/></svg>'
    )


class Column:
    """What all its cells have in common, their basis and the level of their intervals, stands under its title."""

    def __init__(self, heading: Heading, rows: list[Row], ci: str) -> None:
        cells = [cell for row in rows if isinstance(cell := row.get(heading), Cell)]
        bases = {cell.basis for cell in cells if cell.order is not None}
        title, below = (heading, "") if isinstance(heading, str) else heading
        self.heading, self.label = heading, f"{title}, {below}" if below else title
        self.numeric, self.basis = any(cell.numeric for cell in cells), bases.pop() if len(bases) == 1 else ""
        lines = _below(self.basis, below or (ci if any(cell.interval for cell in cells) else ""))
        self.html = f'<th scope="col"{" data-n" if self.numeric else ""}>{escape(title)}{lines}</th>'


class Table:
    """`head` and `body` are HTML. The first column names each row. Rows past `most` are left to the results file.

    On a phone a `stacked` table shows each row as a card, so its cells carry their column's heading.
    """

    def __init__(self, rows: Iterable[Row], most: int = MOST_ROWS, ci: str = "") -> None:
        rest = iter(rows)
        every = list(islice(rest, most))
        self.length = len(every)
        self.footnotes: dict[str, str] = {}
        """Each text with its mark."""
        headings = dict.fromkeys(heading for row in every for heading in row)
        columns = [Column(heading, every, ci) for heading in headings if any(row.get(heading) for row in every)]
        self.width = len(columns)
        self.stacked = self.width > MOST_COLUMNS_ON_PHONE and self.length <= MOST_CARDS
        self.head = Markup("".join(column.html for column in columns))
        self.body = Markup("\n".join(self._row(row, columns) for row in every))
        if next(rest, None):
            self.footnotes[f"Only the first {most:,} rows are shown. {WHERE_THE_REST_IS}"] = ""

    def _row(self, row: Row, columns: list[Column]) -> str:
        cells = (self._cell("td" if at else "th", row.get(each.heading), each) for at, each in enumerate(columns))
        return f"<tr>{''.join(cells)}</tr>"

    def _cell(self, tag: str, given: Cell | str | None, column: Column) -> str:
        cell = given if isinstance(given, Cell) else Cell(given or "", numeric=column.numeric)
        attributes = ' scope="row"' if tag == "th" else ""
        if self.stacked and tag == "td":
            attributes += f' data-label="{escape(column.label)}"'
            attributes += f' data-basis="{escape(column.basis)}"' if column.basis else ""
        order = "" if cell.order is None else format(cell.order, ".12g")
        if cell.numeric or order:
            attributes += f' data-{"n" if cell.numeric else "order"}="{order}"'
        if not cell.numeric and (LONG_WORD.search(cell.text) or LONG_WORD.search(cell.below)):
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
        return f"<{tag}{attributes}>{content}{_below(cell.below, '' if column.basis else cell.basis)}</{tag}>"


def _below(*lines: str) -> str:
    return "".join(f" <small>{escape(line)}</small>" for line in lines if line)
