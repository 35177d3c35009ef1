"""Tables of parts of the cases: subgroups, score bands and periods."""

from collections.abc import Iterator

from roc_report.report.digits import exact_text, number_text, plain_text, share_text
from roc_report.report.exhibits.cells import Cell, Row, auc, estimate, in_hindsight, named, number, rates
from roc_report.report.outline import ModelView, Outline
from roc_report.results.figures import Band
from roc_report.results.study import StudyPeriod

INCOMPLETE = "Some of this period’s outcomes are not known yet, so its figures may change, and may be biased."
MOST_DRIFTING = 7


def subgroups(outline: Outline, model: ModelView) -> Iterator[Row]:
    for group in model.lead.subgroups:
        cutoff = model.main(group)
        yield {
            "Subgroup": f"{group.column} = {group.level}",
            "Cases": number(group.n),
            "Positive": number(group.positive),
            "AUC": auc(group, model.auc_basis) if model.traits.ranks else None,
            **rates(cutoff, model.cutoff_basis),
            ("Its own cutoff", "in hindsight"): in_hindsight(cutoff),
        }


def separation(outline: Outline) -> Iterator[Row]:
    for model in outline.with_auc:
        if (gini := model.lead.gini) and (ks := model.lead.ks):
            basis = model.auc_basis
            yield {"Model": named(model), "Gini": estimate(gini, basis=basis), "KS": estimate(ks, basis=basis)}


def _span(band: Band) -> Cell:
    low, high = (end if end is None else exact_text(float(f"{end:.6g}")) for end in (band.low, band.high))
    text = ", ".join([f"over {low}"] * bool(low) + [f"up to {high}"] * bool(high)) or "all scores"
    return Cell(text, order=-1e300 if band.low is None else band.low)


def bands(outline: Outline, model: ModelView) -> Iterator[Row]:
    for band in model.lead.bands[:: -1 if model.direction == "higher" else 1]:
        yield {
            "Score": _span(band),
            "Cases": number(band.n),
            "Positive": number(band.positive),
            "Rate": estimate(band.rate, share_text),
            "Lift": estimate(band.lift, number_text),
            "Cumulative gain": estimate(band.gain, share_text),
            "Likelihood ratio": estimate(band.likelihood_ratio, number_text),
        }


def _psi(value: float | None) -> Cell:
    return number(value, plain_text, "too few scores to compare")


def _period(period: StudyPeriod) -> Cell:
    return Cell(period.name, "reference" if period.reference else "", footnote=INCOMPLETE if period.incomplete else "")


def volumes(outline: Outline) -> Iterator[Row]:
    for period in (periods := outline.periods):
        yield {
            "Period": _period(period),
            "Cases": number(period.scored),
            "With an outcome": number(period.n) if any(each.n < each.scored for each in periods) else None,
            "Positive": number(period.positive),
            "Event rate": estimate(period.rate, share_text),
        }


def drift(outline: Outline) -> Iterator[Row]:
    """The predictors that have moved most come first."""
    periods = outline.periods
    names = sorted(periods[0].psi if periods else [], key=lambda name: -max(each.psi[name] or 0 for each in periods))
    for period in periods if names else []:
        cells = {(name, "PSI"): _psi(period.psi[name]) for name in names[:MOST_DRIFTING]}
        if rest := names[MOST_DRIFTING:]:
            worst = max(rest, key=lambda name: period.psi[name] or 0)
            cells[f"The other {len(rest):,}", "highest PSI"] = _psi(period.psi[worst])._replace(below=worst)
        yield {"Period": _period(period), **cells}


def periods(outline: Outline, model: ModelView) -> Iterator[Row]:
    names = {period.name: _period(period) for period in outline.periods}
    for period in model.lead.periods:
        yield {
            "Period": names[period.name],
            "Figures": period.basis if model.cutoff_basis else None,
            ("Cases", "with an outcome"): number(period.n),
            "AUC": auc(period) if model.traits.ranks else None,
            **(rates(model.main(period)) if period.cutoffs else {}),
            "PSI of the score": _psi(period.psi) if model.traits.ranks else None,
        }
