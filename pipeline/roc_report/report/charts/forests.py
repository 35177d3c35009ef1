"""Estimates with their intervals, one under another."""

from typing import NamedTuple

import altair as alt

from roc_report.report.charts.curves import whose
from roc_report.report.charts.layers import Chart, across, down, frame, guide, size_of_rows, titled
from roc_report.report.labels import labels, wrapped
from roc_report.report.outline import ModelView, Outline
from roc_report.report.palette import INK, Pen
from roc_report.results.comparisons import Comparison
from roc_report.stages.analysis import Analysis
from roc_report.stats.estimate import Estimate

MOST_ROWS = 30
MOST_PAIRS = 15
WIDEST_RATIO = 10_000


class Entry(NamedTuple):
    name: str
    estimate: Estimate
    pen: Pen = Pen(INK)
    open: bool = False


def _ends(entries: list[Entry]) -> list[float]:
    spans = (entry.estimate for entry in entries[:MOST_ROWS])
    return [end for span in spans for end in (span.low, span.value, span.high) if end is not None]


def _forest(title: str, entries: list[Entry], x: alt.X, reference: float | None, *remarks: str) -> Chart | None:
    """Where `x` has a domain, an estimate beyond it is an arrow at the edge."""
    if not _ends(entries):
        return None
    names, values = labels((entry.name for entry in entries[:MOST_ROWS]), 21), []
    x["scale"]["clamp"] = True
    least, most = x["scale"].get("domain", (-float("inf"), float("inf")))
    for name, (_, found, pen, is_open) in zip(names, entries, strict=False):
        if found.value is not None:
            shape = "triangle-left" if found.value < least else "triangle-right" if found.value > most else pen.shape
            look = {"color": pen.color, "fill": "white" if is_open else pen.color, "shape": shape}
            values.append({"name": name, "estimate": found.value, "low": found.low, "high": found.high, **look})
    data, y, color = frame(values), down("name", names, bandPosition=0.5), alt.Stroke("color:N", scale=None)
    spans = [row for row in values if None not in (row["low"], row["high"])]
    looks = alt.Fill("fill:N", scale=None), alt.Shape("shape:N", scale=None)
    layers = [
        None if reference is None else guide(x=reference),
        frame(spans).mark_rule(strokeWidth=1.6).encode(y, color, x=alt.X("low:Q"), x2=alt.X2("high")),
        data.mark_point(size=70, opacity=1, strokeWidth=1.4).encode(x, y, color, *looks),
    ]
    cut = f"The first {MOST_ROWS} of {len(entries)}" if len(entries) > MOST_ROWS else ""
    return titled(title, layers, *remarks, cut, **size_of_rows(names))


def aucs(outline: Outline, analysis: Analysis) -> Chart | None:
    entries = [Entry(model.name, model.lead.auc, model.pen) for model in outline.with_auc]
    x, near_chance = across("estimate", f"AUC ({outline.ci})"), min(_ends(entries), default=1) < 0.55
    return _forest("Areas under the ROC curves", entries, x, 0.5 if near_chance else None, whose(outline.with_auc))


def _excludes(found: Estimate, value: float) -> bool:
    return (found.low is not None and found.low > value) or (found.high is not None and found.high < value)


def differences(outline: Outline, analysis: Analysis) -> Chart | None:
    def entry(name: str, pair: Comparison, sign: int = 1) -> Entry:
        found = pair.difference
        value, *limits = (end and sign * end for end in (found.value, found.low, found.high))
        tested = not pair.approximate and pair.p_holm is not None and pair.p_holm < outline.alpha
        return Entry(name, Estimate(value, *limits[::sign]), open=not (tested and _excludes(found, 0)))

    pairs = [pair for pair in outline.results.comparisons if pair.difference.value is not None]
    anchor = outline.results.reference or (outline.ranked[0].name if len(pairs) > MOST_PAIRS else None)
    if anchor is None:
        title = "Differences between pairs"
        entries = [entry(f"{wrapped(pair.a, 19, 1)[0]} − {wrapped(pair.b, 19, 1)[0]}", pair) for pair in pairs]
    else:
        against = {pair.b: (pair, -1) for pair in pairs if pair.a == anchor}
        against |= {pair.a: (pair, 1) for pair in pairs if pair.b == anchor}
        title = f"Differences from {anchor}"
        entries = [entry(name, *against[name]) for name in outline.results.ranking if name in against]
    x = across("estimate", f"Difference in AUC ({outline.ci})")
    return _forest(title, entries, x, 0, "Filled: the test supports a difference in AUC")


def odds_ratios(outline: Outline, analysis: Analysis, model: ModelView) -> Chart | None:
    ratios = [
        (f"{term.name}, per SD", term.odds_ratio_per_sd) if term.odds_ratio_per_sd else (term.name, term.odds_ratio)
        for term in (model.fit.coefficients[1:] if model.fit else [])
    ]
    if model.fit and model.fit.lambda_ is not None:
        ratios = [(name, ratio) for name, ratio in ratios if ratio.value != 1]
    pen, limited = model.pen, any(ratio.low is not None for _, ratio in ratios)
    entries = [Entry(name, ratio, pen, not _excludes(ratio, 1)) for name, ratio in ratios if ratio.value is not None]
    # One term in tiny units must not squeeze the others onto the line of no effect.
    usual = [end for end in _ends(entries) if 1 / WIDEST_RATIO <= end <= WIDEST_RATIO]
    extent = [1, *(min(max(end, 1e-100), 1e100) for end in usual or _ends(entries))]
    title = f"Odds ratio ({f'{outline.ci}, ' if limited else ''}log scale)"
    x = across("estimate", title, min(extent) / 1.25, max(extent) * 1.25, log=True)
    cut = "Cut off where it passes the axis" if 0 < len(usual) < len(_ends(entries)) else ""
    filled = "Filled: the interval excludes 1" if limited else "Shrunken estimates, which have no interval"
    return _forest(f"{model.name}: odds ratios", entries, x, 1, filled, cut)


def subgroups(outline: Outline, analysis: Analysis, model: ModelView) -> Chart | None:
    groups = [Entry(f"{each.column} = {each.level}", each.auc, model.pen) for each in model.lead.subgroups]
    entries = [Entry("All cases", model.lead.auc, Pen(INK, shape="diamond")), *groups] if groups else []
    x = across("estimate", f"AUC ({outline.ci})")
    return _forest(f"{model.name}: AUC by subgroup", entries, x, model.lead.auc.value, whose([model]))
