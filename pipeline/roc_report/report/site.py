"""Several reports at a glance: the site's index page, and a Markdown summary for CI job pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from roc_report.report import templating
from roc_report.report.digits import DASH, estimate_text
from roc_report.report.exhibits.cells import Cell, Row, Table, estimate, number
from roc_report.report.labels import legible
from roc_report.report.outline import auc_basis
from roc_report.report.wording import counted, headline, leaderboard
from roc_report.results.run import Results
from roc_report.stats.estimate import Estimate

MOST_LISTED = 10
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


class Leader(NamedTuple):
    name: str
    auc: Estimate
    approximate: bool
    basis: str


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


def _leader(results: Results) -> Leader:
    """The winner of a screen stands for the whole screen, whose AUC allows for the picking."""
    model = results.model(results.ranking[0])
    if screen := next((each for each in results.screens if each.best == model.name), None):
        return Leader(model.name, screen.auc, False, f"{screen.basis}, as the best of {screen.columns:,}")
    basis = auc_basis(model) if model.lead.auc.value is not None else ""
    return Leader(model.name, model.lead.auc, model.lead.auc_approximate, basis)


def _row(entry: Entry) -> Row:
    if (results := entry.results) is None:
        name = Cell(f"{entry.stale.title} (stale)", entry.name, link=entry.link) if entry.stale else entry.name
        return {"Report": name, "Checks": Cell(entry.failure, alarming=True)}
    leader = _leader(results)
    return {
        "Report": Cell(results.title, entry.name, link=entry.link),
        "Cases": number(results.rows.used),
        "Leading model": Cell(leader.name, f"of {len(results.models):,}" if len(results.models) > 1 else ""),
        "AUC": estimate(leader.auc, approximate=leader.approximate),
        "Basis": leader.basis or "all cases",
        "Cautions": number(sum(notice.serious for notice in results.notices)),
        "Checks": Cell(check_tally(results), alarming=not results.passed),
    }


def render_index(entries: Sequence[Entry]) -> str:
    columns = dict.fromkeys(("Report", "Cases", "Leading model", "AUC", "Basis", "Cautions", "Checks"))
    dates = [entry.results.provenance.date[:10] for entry in entries if entry.results]
    table = Table({**columns, **_row(entry)} for entry in entries)
    return templating.render("index", {"table": table, "overview": _overview(entries), "date": max(dates, default="")})


def _plain(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", legible(text))


def _markdown_table(heading: Sequence[str], *rows: Sequence[str]) -> list[str]:
    return [f"| {' | '.join(cells)} |" for cells in (heading, ["---"] * len(heading), *rows)]


def _summary_row(entry: Entry) -> list[str]:
    if (results := entry.results) is None:
        return [_plain(entry.name), DASH, DASH, DASH, f"**{entry.failure}**"]
    leader, tally = _leader(results), check_tally(results)
    figure = ", ".join(filter(None, [estimate_text(leader.auc), leader.basis, "approximate" * leader.approximate]))
    title, checks = _plain(f"{results.title} ({entry.name})"), tally if results.passed else f"**{tally}**"
    return [title, f"{results.rows.used:,}", _plain(leader.name), _plain(figure), checks]


def _summary_details(name: str, results: Results) -> list[str]:
    models = [list(map(_plain, row)) for row in leaderboard(results, MOST_LISTED)]
    remarks = [f"- **Failed.** {_plain(check.text)}" for check in results.checks if check.passed is False]
    remarks += [f"- **No verdict.** {_plain(check.text)}" for check in results.checks if check.passed is None]
    remarks += [f"- **Caution.** {_plain(notice.text)}" for notice in results.notices if notice.serious][:MOST_LISTED]
    finding = f"**Finding.** {_plain(headline(results))}"
    return [
        f"### {_plain(f'{results.title} ({name})')}",
        finding,
        "\n".join(_markdown_table(*models)),
        "\n".join(remarks),
    ]


def render_summary(entries: Sequence[Entry]) -> str:
    table = _markdown_table(("Report", "Cases", "Leading model", "AUC", "Checks"), *map(_summary_row, entries))
    details = [block for entry in entries if entry.results for block in _summary_details(entry.name, entry.results)]
    return (
        "\n\n".join(filter(None, ["## Classification reports", _overview(entries), "\n".join(table), *details])) + "\n"
    )
