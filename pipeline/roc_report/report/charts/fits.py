"""What a fit learnt: a spline's effect, and the path of a penalty."""

from roc_report.report.charts.layers import Chart, Key, Series, across, band, frame, guide, placed, titled, up
from roc_report.report.digits import number_text
from roc_report.report.outline import ModelView, Outline
from roc_report.report.palette import BACKDROP, COLORS, INK, Pen, nth_pen
from roc_report.stages.analysis import Analysis


def splines(model: ModelView) -> list[str]:
    return [term.name for term in (model.fit.terms if model.fit else []) if term.curve]


def effect(outline: Outline, analysis: Analysis, model: ModelView, term: str | None = None) -> Chart | None:
    """Of the named spline, or else of the first."""
    terms = (each for each in (model.fit.terms if model.fit else []) if each.curve and term in (None, each.name))
    if (found := next(terms, None)) is None or (curve := found.curve) is None:
        return None
    column, color = found.name.removeprefix("spline(").removesuffix(")"), model.pen.color
    axes = across("value", column, curve.x[0], curve.x[-1]), up("log_odds", "Log odds ratio")
    line = frame(placed(axes, curve.x, curve.log_odds)).mark_line(color=color).encode(*axes)
    layers = [band(axes, curve.x, curve.low, curve.high, color), guide(y=0), line]
    remark = f"Against {number_text(curve.reference)}, the median; the band is a {outline.ci}"
    return titled(f"{model.name}: effect of {column}", layers, remark, height=180)


def path(outline: Outline, analysis: Analysis, model: ModelView) -> Chart | None:
    if model.fit is None or (found := model.fit.path) is None or not found.coefficients:
        return None
    terms = sorted(found.coefficients.items(), key=lambda term: -max(map(abs, term[1])))
    series = [Series(name, nth_pen(rank), found.lambdas, values) for rank, (name, values) in enumerate(terms)]
    if len(series) > len(COLORS) + 1:
        series[len(COLORS) :] = [each._replace(name="Other terms", pen=BACKDROP) for each in series[len(COLORS) :]]
    axes = across("penalty", "Lambda (log scale)", log=True), up("coefficient", "Coefficient per SD")
    lines = Key("term", series).lines(axes, strokeWidth=1.6)
    used = guide(Pen(INK), x=model.fit.lambda_) if model.fit.lambda_ else None
    remark = f"Line: the lambda {'chosen' if model.fit.tuned else 'stated'}, {number_text(model.fit.lambda_)}"
    return titled(f"{model.name}: coefficient path", [lines, used], remark, height=220)
