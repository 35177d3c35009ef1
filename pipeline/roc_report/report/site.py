"""Several reports at a glance: the site's index page, and a Markdown summary for CI job pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from roc_report.report import templating
from roc_report.report.digits import DASH, estimate_text
from roc_report.report.drawing.lettering import legible
from roc_report.report.exhibits.cells import Cell, Row, Table, auc, number
from roc_report.report.outline import auc_name
from roc_report.report.wording import counted, headline
from roc_report.stages.results import Model, Results

NOT_BUILT = "could not be built"
# Also what GitHub would turn into a link, a mention, an emoji or a formula.
MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~#$@:!]|(?<=www)\.", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    name: str
    """The config's stem. Its page is this name with .html added."""
    results: Results | None
    """None where the config could not be built."""


def _status(results: Results) -> str:
    failed = sum(not check.passed for check in results.checks)
    if failed:
        return f"{failed} of {len(results.checks)} failed"
    return f"{len(results.checks)} passed" if results.checks else "none set"


def _overview(entries: Sequence[Entry]) -> str:
    broken = sum(entry.results is None for entry in entries)
    failing = sum(entry.results is not None and not entry.results.passed for entry in entries)
    parts = [f"{counted(len(entries) - broken, 'report')} built."]
    if failing:
        parts.append(f"{failing:,} failed a check.")
    if broken:
        parts.append(f"{counted(broken, 'config')} {NOT_BUILT}; the build’s log says why.")
    return " ".join(parts)


def _basis(model: Model) -> str:
    return auc_name(model).removesuffix("AUC").strip() if model.lead.auc.value is not None else ""


def _row(entry: Entry) -> Row:
    if (results := entry.results) is None:
        return {"Report": entry.name, "Checks": Cell(NOT_BUILT, alarming=True)}
    leader = results.model(results.ranking[0])
    return {
        "Report": Cell(results.title, entry.name, link=f"{quote(entry.name, safe='', errors='surrogateescape')}.html"),
        "Cases": number(results.rows.used),
        "Leading model": Cell(leader.name, f"of {len(results.models):,}" if len(results.models) > 1 else ""),
        "AUC": auc(leader.lead),
        "Basis": _basis(leader) or "all cases",
        "Cautions": number(sum(notice.serious for notice in results.notices)),
        "Checks": Cell(_status(results), alarming=not results.passed),
    }


def render_index(entries: Sequence[Entry]) -> str:
    columns = dict.fromkeys(("Report", "Cases", "Leading model", "AUC", "Basis", "Cautions", "Checks"))
    dates = [entry.results.provenance.date[:10] for entry in entries if entry.results]
    table = Table({**columns, **_row(entry)} for entry in entries)  # type: ignore[dict-item]
    return templating.render("index", {"table": table, "overview": _overview(entries), "date": max(dates, default="")})


def _plain(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", legible(text))


def render_summary(entries: Sequence[Entry]) -> str:
    table = ["| Report | Cases | Leading model | AUC | Checks |", "|---|--:|---|---|---|"]
    details = []
    for entry in entries:
        if (results := entry.results) is None:
            table.append(f"| {_plain(entry.name)} | {DASH} | {DASH} | {DASH} | **{NOT_BUILT}** |")
            continue
        leader, title = results.model(results.ranking[0]), _plain(f"{results.title} ({entry.name})")
        figure = estimate_text(leader.lead.auc) + ", approximate" * leader.lead.auc_approximate
        status = _status(results) if results.passed else f"**{_status(results)}**"
        cells = (title, f"{results.rows.used:,}", _plain(leader.name), f"{figure} {_basis(leader)}".strip(), status)
        table.append(f"| {' | '.join(cells)} |")
        details += ["", f"### {title}", "", f"**Finding.** {_plain(headline(results))}"]
        remarks = [f"- **Failed.** {_plain(check.text)}" for check in results.checks if not check.passed]
        remarks += [f"- **Notice.** {_plain(notice.text)}" for notice in results.notices if notice.serious][:10]
        details += ["", *remarks] if remarks else []
    return "\n".join(["## Classification reports", "", _overview(entries), "", *table, *details, ""])
