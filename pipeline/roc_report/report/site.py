"""Reports at a glance: a site's index page, a Markdown summary for CI job pages, and what a terminal shows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from roc_report.report import templating
from roc_report.report.exhibits.cells import Cell, Table, auc, estimate, number, rates
from roc_report.report.labels import legible
from roc_report.report.outline import ModelView
from roc_report.report.wording import counted, headline
from roc_report.results.run import Results

MOST_LISTED = 10
COLUMNS = ("Report", "Cases", "Leading model", "AUC", "Basis", "Cautions", "Checks")
NOT_BUILT = "could not be built"
# Also what GitHub would turn into a link, a mention, an emoji or a formula.
MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~#$@:!]|(?<=www)\.", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    name: str
    """The config's stem. Its page is this name with .html added."""
    results: Results | None
    """None where the config could not be built."""
    stale: Results | None = None
    """Then, those of an earlier build whose page is still there."""

    @property
    def link(self) -> str:
        return f"{quote(self.name, safe='', errors='surrogateescape')}.html"

    @property
    def failure(self) -> str:
        return NOT_BUILT + (f"; its page is stale, from {self.stale.provenance.date}" if self.stale else "")


def check_tally(results: Results) -> str:
    verdicts = [check.passed for check in results.checks]
    parts = [f"{verdicts.count(False)} of {len(verdicts)} failed"] if False in verdicts else []
    if not parts and True in verdicts:
        parts.append(f"{verdicts.count(True)} of {len(verdicts)} passed")
    if None in verdicts:
        parts.append(f"{verdicts.count(None)} with no verdict")
    return ", ".join(parts) or "none set"


def _overview(entries: Sequence[Entry]) -> str:
    broken = sum(entry.results is None for entry in entries)
    failing = sum(entry.results is not None and not entry.results.passed for entry in entries)
    parts = [f"{counted(len(entries) - broken, 'report')} built."]
    if failing:
        parts.append(f"{failing:,} failed a check.")
    if broken:
        parts.append(f"{counted(broken, 'config')} {NOT_BUILT}; the build’s log says why.")
    return " ".join(parts)


def leaderboard(results: Results, most: int | None = None) -> list[list[str]]:
    """A row of headings, then each model's leading figures with their intervals and bases."""
    rows = [["Model", "AUC", "Positive if", "Sensitivity", "Specificity", "Basis"]]
    for model in (ModelView(results.model(name)) for name in results.ranking[:most]):
        cells = model.name, auc(model.lead, model.auc_basis), model.cutoff.call, *rates(model.cutoff).values()
        rows.append([*map(str, cells), model.cutoff_basis or "all cases"])
    return rows


def _row(entry: Entry) -> dict[str, Cell | str]:
    if (results := entry.results) is None:
        name = Cell(f"{entry.stale.title} (stale)", entry.name, link=entry.link) if entry.stale else entry.name
        return dict.fromkeys(COLUMNS, "") | {"Report": name, "Checks": Cell(entry.failure, alarming=True)}
    leader = ModelView(results.model(results.ranking[0]))
    area, basis = auc(leader.lead), leader.auc_basis if leader.traits.ranks else ""
    # The winner of a screen stands for the whole screen, whose AUC allows for the picking.
    if screen := next((each for each in results.screens if each.best == leader.name), None):
        area, basis = estimate(screen.auc), f"{screen.basis}, as the best of {screen.columns:,}"
    return {
        "Report": Cell(results.title, entry.name, link=entry.link),
        "Cases": number(results.rows.used),
        "Leading model": Cell(leader.name, f"of {len(results.models):,}" if len(results.models) > 1 else ""),
        "AUC": area,
        "Basis": basis or "all cases",
        "Cautions": number(sum(notice.serious for notice in results.notices)),
        "Checks": Cell(check_tally(results), alarming=not results.passed),
    }


def render_index(entries: Sequence[Entry]) -> str:
    dates = [entry.results.provenance.date[:10] for entry in entries if entry.results]
    table = Table(map(_row, entries))
    return templating.render("index", {"table": table, "overview": _overview(entries), "date": max(dates, default="")})


def _markdown(cell: Cell | str) -> str:
    text = MARKDOWN.sub(r"\\\g<0>", legible(str(cell)))
    return f"**{text}**" if isinstance(cell, Cell) and cell.alarming else text


def _markdown_table(heading: Sequence[str], *rows: Iterable[Cell | str]) -> str:
    return "\n".join(f"| {' | '.join(map(_markdown, cells))} |" for cells in (heading, ["---"] * len(heading), *rows))


def _details(name: str, results: Results) -> Iterator[str]:
    remarks = [("Failed", check.text) for check in results.checks if check.passed is False]
    remarks += [("No verdict", check.text) for check in results.checks if check.passed is None]
    remarks += [("Caution", notice.text) for notice in results.notices if notice.serious][:MOST_LISTED]
    yield f"### {_markdown(f'{results.title} ({name})')}"
    yield f"**Finding.** {_markdown(headline(results))}"
    yield _markdown_table(*leaderboard(results, MOST_LISTED))
    yield "\n".join(f"- **{kind}.** {_markdown(text)}" for kind, text in remarks)


def render_summary(entries: Sequence[Entry]) -> str:
    table = _markdown_table(COLUMNS, *(_row(entry).values() for entry in entries))
    details = [block for entry in entries if entry.results for block in _details(entry.name, entry.results)]
    return "\n\n".join(filter(None, ["## Classification reports", _overview(entries), table, *details])) + "\n"
