"""Probabilities taken at face value: calibration and decision curves, in the sample or at a stated prevalence."""

from collections.abc import Sequence

import altair as alt
import numpy as np

from roc_report.report.charts.curves import MOST_COLORED, whose
from roc_report.report.charts.layers import Chart, Key, across, frame, guide, rows, titled, up
from roc_report.report.digits import share_text
from roc_report.report.outline import Outline
from roc_report.report.palette import FAINT, INK, Pen
from roc_report.results.models import Model
from roc_report.stages.analysis import Analysis, RiskDrawings


def _risk(analysis: Analysis, model: Model, at_prevalence: bool) -> RiskDrawings | None:
    if (drawings := analysis.models.get(model.name)) is None:
        return None
    return drawings.risk_at_prevalence if at_prevalence else drawings.risk


def _population(outline: Outline, models: Sequence[Model], at_prevalence: bool) -> str:
    stated = f"At a prevalence of {share_text(outline.study.prevalence)}" * at_prevalence
    return ". ".join(filter(None, [whose(models), stated]))


def calibration(outline: Outline, analysis: Analysis, model: Model, at_prevalence: bool = False) -> Chart | None:
    if (risk := _risk(analysis, model, at_prevalence)) is None:
        return None
    color, limits, band, spread = outline.pen(model).color, risk.group_intervals, risk.smooth_band, risk.spread
    # Where every risk is small, the corner that holds them is enlarged.
    reach = np.nanmax(np.concatenate([[0], risk.smooth.x, risk.smooth.y, risk.groups.x, limits.high]))
    top = next((limit for limit in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if reach <= limit), 1)
    x = across("predicted", "Predicted probability", 0, top, percent=True)
    y = up("observed", "Observed share positive", 0, top, percent=True)
    pens = Pen(color, shape="stroke"), Pen(color), Pen(FAINT, shape="square")
    names = f"Smoothed{', with its band' * bool(band)}", "Groups", "Spread of predictions"
    key = Key("part", zip(names, pens, strict=True), "symbols")
    height = spread.share / (spread.share.max(initial=0) or 1) * top / 8
    bars = rows(predicted=spread.edges[:-1], end=np.minimum(spread.edges[1:], top), observed=height)
    groups = frame(
        rows(part="Groups", predicted=risk.groups.x, observed=risk.groups.y, low=limits.low, high=limits.high)
    )
    shade = rows(predicted=band.x, observed=band.low, high=np.minimum(band.high, top)) if band else []
    layers = [
        frame(bar for bar in bars if bar["observed"] and bar["predicted"] < top)
        .mark_rect(color=FAINT)
        .encode(x, y, x2=alt.X2("end"), y2=alt.Y2Datum(0)),
        frame(shade).mark_area(color=color, opacity=0.14).encode(x, y, y2=alt.Y2("high")) if shade else None,
        guide(x=0, y=0, x2=top, y2=top),
        frame(rows(predicted=risk.smooth.x, observed=risk.smooth.y)).mark_line(color=color).encode(x, y),
        groups.mark_rule(color=color).encode(x, y=alt.Y("low:Q"), y2=alt.Y2("high")),
        key.symbols(groups, x, y, size=36),
    ]
    return titled(f"{model.name}: calibration", layers, _population(outline, [model], at_prevalence))


def _benefits(outline: Outline, analysis: Analysis, title: str, among: Sequence[Model], stated: bool) -> Chart | None:
    found = [(model, risk) for model in among if (risk := _risk(analysis, model, stated))]
    if not (shown := found[: MOST_COLORED + 1]):
        return None
    everyone = max((risk.treat_all for _, risk in shown), key=lambda curve: curve.x[-1])
    curves = [*(risk.net_benefit for _, risk in shown), everyone]
    top = float(np.nanmax(np.concatenate([[1e-6], *(curve.y for curve in curves)]))) * 1.08
    # Past the last probability at which acting is worth anything, there is little to see.
    worthwhile = max(curve.x[curve.y > top / 100].max(initial=0) for curve in curves)
    reach = float(min(everyone.x[-1], 2.5 * worthwhile or 1))
    reach, floor = 1 if reach > 0.9 else reach, -top / 6
    pen = outline.pen if shown[1:] else outline.solid
    plain = ("Treat all", Pen(FAINT)), ("Treat none", Pen(INK, (1, 4)))
    key = Key("policy", [*((model.name, pen(model)) for model, _ in shown), *plain])
    lines = rows(policy=key.labels[-1], threshold=[0, reach], net_benefit=0)
    for name, curve in zip(key.labels, curves, strict=False):
        # A curve is broken off where it leaves the chart, so that it does not seem to run along the bottom.
        at = np.union1d(curve.x[curve.x <= reach], np.linspace(curve.x[0], min(curve.x[-1], reach), 60))
        benefit = np.interp(at, curve.x, curve.y)
        lines += rows(policy=name, threshold=at, net_benefit=np.where(benefit >= floor, benefit, np.nan))
    x = across("threshold", "Probability at which one would act", 0, reach, percent=True)
    layer = (
        frame(lines).mark_line(strokeJoin="round").encode(x, up("net_benefit", "Net benefit", floor, top), *key.lines())
    )
    cut = f"The best {len(shown)} of {len(found)} models" * (len(shown) < len(found))
    return titled(title, [layer], _population(outline, [model for model, _ in shown], stated), cut)


def decision(outline: Outline, analysis: Analysis, model: Model, at_prevalence: bool = False) -> Chart | None:
    return _benefits(outline, analysis, f"{model.name}: decision curve", [model], at_prevalence)


def decisions(outline: Outline, analysis: Analysis, at_prevalence: bool = False) -> Chart | None:
    return _benefits(outline, analysis, "Decision curves", outline.ranked, at_prevalence)
