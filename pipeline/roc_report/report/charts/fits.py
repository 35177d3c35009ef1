"""What a fit learnt: a spline's effect, and the path of a penalty."""

import altair as alt

from roc_report.report.charts.layers import Chart, Key, Row, across, frame, guide, rows, titled, up
from roc_report.report.digits import number_text
from roc_report.report.outline import Outline
from roc_report.report.palette import BACKDROP, COLORS, INK, Pen, nth_pen
from roc_report.results.models import Model
from roc_report.stages.analysis import Analysis


def splines(model: Model) -> list[str]:
    return [term.name for term in (model.fit.terms if model.fit else []) if term.curve]


def effect(outline: Outline, analysis: Analysis, model: Model, term: str | None = None) -> Chart | None:
    """Of the named spline, or else of the first."""
    terms = (each for each in (model.fit.terms if model.fit else []) if each.curve and term in (None, each.name))
    if (found := next(terms, None)) is None or (curve := found.curve) is None:
        return None
    data = frame(rows(value=curve.x, log_odds=curve.log_odds, low=curve.low, high=curve.high))
    column = found.name.removeprefix("spline(").removesuffix(")")
    x, color = across("value", column, curve.x[0], curve.x[-1]), outline.pen(model).color
    layers = [
        data.mark_area(color=color, opacity=0.14).encode(x, y=alt.Y("low:Q"), y2=alt.Y2("high")),
        guide(y=0),
        data.mark_line(color=color).encode(x, up("log_odds", "Log odds ratio")),
    ]
    remark = f"Against {number_text(curve.reference)}, the median; the band is a {outline.ci}"
    return titled(f"{model.name}: effect of {column}", layers, remark, height=180)


def path(outline: Outline, analysis: Analysis, model: Model) -> Chart | None:
    if model.fit is None or (found := model.fit.path) is None or not found.coefficients:
        return None
    names = sorted(found.coefficients, key=lambda name: -max(map(abs, found.coefficients[name])))
    named = [(name, nth_pen(rank)) for rank, name in enumerate(names[: len(COLORS)])]
    key = Key("term", named + [("Other terms", BACKDROP)] * (len(named) < len(names)))
    lines: list[Row] = []
    for rank, name in reversed(list(enumerate(names))):
        term = key.labels[min(rank, len(named))]
        lines += rows(term=term, rank=rank, penalty=found.lambdas, coefficient=found.coefficients[name])
    axes = across("penalty", "Lambda (log scale)", log=True), up("coefficient", "Coefficient per SD")
    used = guide(Pen(INK), x=model.fit.lambda_) if model.fit.lambda_ else None
    layers = [frame(lines).mark_line(strokeWidth=1.6).encode(*axes, *key.lines(), detail=alt.Detail("rank:N")), used]
    remark = f"Line: the lambda {'chosen' if model.fit.tuned else 'stated'}, {number_text(model.fit.lambda_)}"
    return titled(f"{model.name}: coefficient path", layers, remark, height=220)
