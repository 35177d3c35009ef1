"""Probabilities taken at face value: calibration and decision curves, in the sample or at a stated prevalence."""

import altair as alt
import numpy as np

from roc_report.report.charts.curves import MOST_COLORED, whose
from roc_report.report.charts.layers import (
    Chart,
    Key,
    Series,
    across,
    band,
    frame,
    guide,
    histogram,
    placed,
    titled,
    up,
)
from roc_report.report.digits import share_text
from roc_report.report.outline import ModelView, Outline
from roc_report.report.palette import FAINT, INK, Pen
from roc_report.stages.analysis import Analysis, RiskDrawings


def _risk(analysis: Analysis, model: ModelView, at_prevalence: bool) -> RiskDrawings | None:
    if (drawings := analysis.models.get(model.name)) is None:
        return None
    return drawings.risk_at_prevalence if at_prevalence else drawings.risk


def _population(outline: Outline, models: list[ModelView], at_prevalence: bool) -> str:
    stated = f"At a prevalence of {share_text(outline.study.prevalence)}" if at_prevalence else ""
    return ". ".join(filter(None, [whose(models), stated]))


def calibration(outline: Outline, analysis: Analysis, model: ModelView, at_prevalence: bool = False) -> Chart | None:
    if (risk := _risk(analysis, model, at_prevalence)) is None:
        return None
    color, limits, shade, spread = model.pen.color, risk.group_intervals, risk.smooth_band, risk.spread
    # Where every risk is small, the corner that holds them is enlarged.
    reach = np.nanmax(np.concatenate([[0], risk.smooth.x, risk.smooth.y, risk.groups.x, limits.high]))
    top = next((limit for limit in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if reach <= limit), 1)
    x = across("predicted", "Predicted probability", 0, top, percent=True)
    axes = x, up("observed", "Observed share positive", 0, top, percent=True)
    smooth = Series("Smoothed, with its band" if shade else "Smoothed", Pen(color, shape="stroke"))
    parts = [smooth, Series("Groups", Pen(color)), Series("Spread of predictions", Pen(FAINT, shape="square"))]
    heights = spread.share / (spread.share.max(initial=0) or 1) * top / 8 * (spread.edges[:-1] < top)
    groups = placed(axes, risk.groups.x, risk.groups.y, part="Groups", low=limits.low, high=limits.high)
    layers = [
        histogram(axes, np.minimum(spread.edges, top), heights, color=FAINT),
        band(axes, shade.x, shade.low, np.minimum(shade.high, top), color) if shade else None,
        guide(x=0, y=0, x2=top, y2=top),
        frame(placed(axes, risk.smooth.x, risk.smooth.y)).mark_line(color=color).encode(*axes),
        frame(groups).mark_rule(color=color).encode(x, y=alt.Y("low:Q"), y2=alt.Y2("high")),
        Key("part", parts, "symbols").symbols(axes, groups, size=36),
    ]
    return titled(f"{model.name}: calibration", layers, _population(outline, [model], at_prevalence))


def _benefits(outline: Outline, analysis: Analysis, title: str, among: list[ModelView], stated: bool) -> Chart | None:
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
    policies = [(model.name, model.pen if shown[1:] else model.pen.solid) for model, _ in shown]
    series = []
    for (name, pen), curve in zip([*policies, ("Treat all", Pen(FAINT))], curves, strict=True):
        # A curve is broken off where it leaves the chart, so that it does not seem to run along the bottom.
        at = np.union1d(curve.x[curve.x <= reach], np.linspace(curve.x[0], min(curve.x[-1], reach), 60))
        benefit = np.interp(at, curve.x, curve.y)
        series.append(Series(name, pen, at, np.where(benefit >= floor, benefit, np.nan)))
    key = Key("policy", [*series, Series("Treat none", Pen(INK, (1, 4)), [0, reach], 0)])
    x = across("threshold", "Probability at which one would act", 0, reach, percent=True)
    layer = key.lines((x, up("net_benefit", "Net benefit", floor, top)))
    cut = f"The best {len(shown)} of {len(found)} models" if len(shown) < len(found) else ""
    return titled(title, [layer], _population(outline, [model for model, _ in shown], stated), cut)


def decision(outline: Outline, analysis: Analysis, model: ModelView, at_prevalence: bool = False) -> Chart | None:
    return _benefits(outline, analysis, f"{model.name}: decision curve", [model], at_prevalence)


def decisions(outline: Outline, analysis: Analysis, at_prevalence: bool = False) -> Chart | None:
    return _benefits(outline, analysis, "Decision curves", outline.ranked, at_prevalence)
