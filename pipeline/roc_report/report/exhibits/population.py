"""Tables of parts of the cases: subgroups, score bands and periods."""

from collections.abc import Iterator
from functools import partial

from roc_report.report.digits import exact_text, index_text, number_text, plain_text, share_text
from roc_report.report.exhibits.cells import Cell, Heading, Row, estimate, metric, named, number
from roc_report.report.exhibits.cutoffs import threshold_text
from roc_report.report.outline import Outline, auc_bases, cutoff_bases
from roc_report.report.wording import RATES
from roc_report.results.figures import Band
from roc_report.results.models import Model

INCOMPLETE = "Some of this period’s outcomes are not known yet, so its figures may change, and may be biased."
MOST_DRIFTING = 7


def subgroups(outline: Outline, model: Model) -> Iterator[Row]:
    area_basis, rate_basis = auc_bases(model)[0].basis, cutoff_bases(model)[0].basis
    for group in model.lead.subgroups:
        cutoff = group.cutoffs[model.main_cutoff]
        area, own = estimate(group.auc, index_text, area_basis, group.auc_approximate), cutoff.hindsight_threshold
        yield {
            "Subgroup": f"{group.column} = {group.level}",
            "Cases": number(group.n),
            "Positive": number(group.positive),
            ("AUC", outline.ci): area if model.traits.ranks else None,
            **{(name.capitalize(), outline.ci): metric(cutoff, name, rate_basis) for name in RATES},
            ("Its own cutoff", "in hindsight"): None
            if own is None
            else number(own, partial(threshold_text, cutoff=cutoff)),
        }


def separation(outline: Outline) -> Iterator[Row]:
    for model in outline.with_auc:
        basis, figures = auc_bases(model)[0]
        if figures.gini and figures.ks:
            yield {
                "Model": named(outline, model),
                ("Gini", outline.ci): estimate(figures.gini, basis=basis),
                ("KS", outline.ci): estimate(figures.ks, basis=basis),
            }


def _span(band: Band) -> Cell:
    low, high = (end if end is None else exact_text(float(f"{end:.6g}")) for end in (band.low, band.high))
    text = ", ".join([f"over {low}"] * bool(low) + [f"up to {high}"] * bool(high)) or "all scores"
    return Cell(text, order=-1e300 if band.low is None else band.low)


def bands(outline: Outline, model: Model) -> Iterator[Row]:
    for band in model.lead.bands[:: -1 if model.direction == "higher" else 1]:
        yield {
            "Score": _span(band),
            "Cases": number(band.n),
            "Positive": number(band.positive),
            ("Rate", outline.ci): estimate(band.rate, share_text),
            ("Lift", outline.ci): estimate(band.lift, number_text),
            ("Cumulative gain", outline.ci): estimate(band.gain, share_text),
            ("Likelihood ratio", outline.ci): estimate(band.likelihood_ratio, number_text),
        }


def _psi(value: float | None) -> Cell:
    return number(value, plain_text, "too few scores to compare")


def _period(outline: Outline, name: str) -> Cell:
    timeline = outline.results.timeline
    period = next(each for each in (timeline.periods if timeline else []) if each.name == name)
    return Cell(name, "reference" * period.reference, footnote=INCOMPLETE * period.incomplete)


def volumes(outline: Outline) -> Iterator[Row]:
    periods = outline.results.timeline.periods if outline.results.timeline else []
    for period in periods:
        yield {
            "Period": _period(outline, period.name),
            "Cases": number(period.scored),
            "With an outcome": number(period.n) if any(each.n < each.scored for each in periods) else None,
            "Positive": number(period.positive),
            ("Event rate", outline.ci): estimate(period.rate, share_text),
        }


def drift(outline: Outline) -> Iterator[Row]:
    """The predictors that have moved most come first."""
    periods = outline.results.timeline.periods if outline.results.timeline else []
    names = sorted(periods[0].psi if periods else [], key=lambda name: -max(each.psi[name] or 0 for each in periods))
    for period in periods if names else []:
        cells: dict[Heading, Cell] = {(name, "PSI"): _psi(period.psi[name]) for name in names[:MOST_DRIFTING]}
        if rest := names[MOST_DRIFTING:]:
            worst = max(rest, key=lambda name: period.psi[name] or 0)
            cells[f"The other {len(rest):,}", "highest PSI"] = _psi(period.psi[worst])._replace(below=worst)
        yield {"Period": _period(outline, period.name), **cells}


def periods(outline: Outline, model: Model) -> Iterator[Row]:
    labeled = bool(cutoff_bases(model)[0].basis)
    for period in model.lead.periods:
        area = estimate(period.auc, approximate=period.auc_approximate)
        cutoffs = period.cutoffs[model.main_cutoff :][:1]
        yield {
            "Period": _period(outline, period.name),
            "Figures": period.basis if labeled else None,
            "Cases": number(period.n),
            ("AUC", outline.ci): area if model.traits.ranks else None,
            **{(name.capitalize(), outline.ci): metric(cutoff, name) for cutoff in cutoffs for name in RATES},
            "PSI of the score": _psi(period.psi) if model.traits.ranks else None,
        }
