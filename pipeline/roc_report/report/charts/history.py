"""Figures over time: from run to run, and from period to period within one run."""

from collections.abc import Sequence
from itertools import pairwise

import altair as alt

from roc_report.report.charts.curves import MOST_COLORED, whose
from roc_report.report.charts.layers import Chart, Key, Series, frame, titled, up
from roc_report.report.labels import distinct
from roc_report.report.outline import ModelView, Outline, with_limits
from roc_report.report.palette import GUIDE, INK, Pen
from roc_report.results.figures import Period
from roc_report.results.monitoring import PastModel
from roc_report.stages.analysis import Analysis
from roc_report.stats.estimate import Estimate

MOST_BANDS = 3
MOST_SYMBOLS = 40
MOST_TIMES = 400
EARLIER = ("cross", "triangle-right", "triangle-left")
SHARES = ("Sensitivity", "Specificity", "Prevalence", "Event rate")
OF_RUN = ("AUC", "Sensitivity", "Specificity", "Cutoff", "PSI")
OF_PERIOD = ("AUC", "Sensitivity", "Specificity", "PSI")
OF_STUDY = ("Cases", "Event rate")


def _over_time(
    title: str,
    figure: str,
    level: str,
    times: Sequence[str],
    series: Sequence[Series],
    remarks: Sequence[str] = (),
    open_at: Sequence[int] = (),
    breaks: Sequence[int] = (),
) -> Chart | None:
    """Each series has positions in `times` for x, and estimates for y."""
    if len(times) < 2 or all(found.value is None for each in series for found in each.y[-MOST_TIMES:]):
        return None
    times, first = distinct(times), max(len(times) - MOST_TIMES, 0)
    few = len(times) <= MOST_SYMBOLS
    key = Key("series", series, "symbols" if series[0].name else None)
    values = [
        {"series": name, "time": times[at], "value": found.value, "low": found.low, "high": found.high}
        | {"open": at in open_at}
        for name, each in zip(key.labels, series, strict=True)
        for at, found in zip(each.x, each.y, strict=True)
        # Too many for symbols, a lone value would not show unless the line bridged the gaps beside it.
        if at >= first and (found.value is not None or few)
    ]
    shown = times[first:]
    ticks = shown[:: -((len(shown) + 2) // 3)][::-1]
    axis = {"values": ticks, "labelAngle": 0, "labelOverlap": True, "labelFlush": True, "labelLimit": 0}
    x = alt.X("time:O", title=None, axis=axis, scale={"type": "point", "domain": shown, "padding": 0.4})
    y = up("value", figure, percent=figure in SHARES)
    y["scale"] |= {"zero": True, "padding": 0, "nice": True} if figure in ("Cases", "PSI") else {}
    if figure not in SHARES and len({row["value"] for row in values} - {None}) == 1:
        # A figure that never changes would get six decimals.
        y["axis"]["format"] = ",.4~r"
    banded = [row for row in values if row["series"] in key.labels[: 1 if series[MOST_BANDS:] else MOST_BANDS]]
    known = [row for row in values if row["value"] is not None]
    dotted = [
        row for row in known if few or row["time"] == shown[-1] or (row["open"] and row["series"] == key.labels[0])
    ]
    has_band = any(None not in (row["low"], row["high"]) for row in banded)
    band = f"Band: the {level} of {series[0].name}" if series[MOST_BANDS:] else f"Shaded: {level}"
    bands = frame(banded).mark_area(opacity=0.12, order=False)
    rules = frame({"time": times[at]} for at in breaks if at >= first)
    layers = [
        bands.encode(x, key.fill(), y=alt.Y("low:Q", stack=None), y2=alt.Y2("high")) if has_band else None,
        rules.mark_rule(color=INK, strokeDash=list(GUIDE.dash)).encode(x),
        frame(values).mark_line(strokeWidth=1.6, order=False).encode(x, y, *key.strokes()),
        key.symbols((x, y), dotted, size=36),
    ]
    cut = f"The latest {MOST_TIMES} of {len(times):,}" if first > 0 else ""
    return titled(title, layers, band if has_band else "", *remarks, cut, height=140)


def _figure(record: PastModel | Period, figure: str, main: int = 0) -> Estimate:
    if figure in ("AUC", "PSI"):
        return record.auc if figure == "AUC" else Estimate(record.psi)
    if isinstance(record, PastModel):
        return with_limits(record, "threshold" if figure == "Cutoff" else figure.lower())
    return record.cutoffs[main].metrics[figure.lower()] if record.cutoffs else Estimate(None)


def _over_runs(outline: Outline, title: str, figure: str, series: Sequence[Series]) -> Chart | None:
    dates = [run.date[:10] for run in outline.runs]
    breaks = [at for at, run in enumerate(outline.runs) if run.method_changed]
    remarks = ["Upright dashes: the method changed" if breaks else ""]
    return _over_time(f"{title} from run to run", figure, outline.ci, dates, series, remarks, (), breaks)


def _pasts(outline: Outline, model: ModelView) -> dict[int, PastModel]:
    return {at: past for at, run in enumerate(outline.runs) for past in run.models if past.name == model.name}


def trend(outline: Outline, analysis: Analysis, figure: str) -> Chart | None:
    series, earlier = [], list[Series]()
    for model in outline.ranked[:MOST_COLORED]:
        pasts = _pasts(outline, model)
        series.append(Series(model.name, model.pen, list(pasts), [_figure(past, figure) for past in pasts.values()]))
        held = {at: past.at_earlier_cutoff for at, past in pasts.items() if past.at_earlier_cutoff}
        if figure in SHARES and held and len(earlier) < len(EARLIER):
            values = [Estimate(getattr(found, figure.lower())) for found in held.values()]
            dotted = Pen(model.pen.color, (1, 2), EARLIER[len(earlier)])
            earlier.append(Series(f"{model.name}, at the previous run’s cutoff", dotted, list(held), values))
    return _over_runs(outline, figure, figure, series + earlier)


def cutoff_trend(outline: Outline, analysis: Analysis, model: ModelView) -> Chart | None:
    pasts = _pasts(outline, model)
    series = Series("", model.pen.solid, list(pasts), [_figure(past, "Cutoff") for past in pasts.values()])
    return _over_runs(outline, f"Cutoff of {model.name}", "Cutoff", [series])


def prevalence_trend(outline: Outline, analysis: Analysis) -> Chart | None:
    values = [Estimate(run.prevalence) for run in outline.runs]
    return _over_runs(outline, "Prevalence", "Prevalence", [Series("", Pen(INK), range(len(values)), values)])


def period_trend(outline: Outline, analysis: Analysis, figure: str) -> Chart | None:
    if (timeline := outline.results.timeline) is None:
        return None
    models = [] if figure in OF_STUDY else outline.ranked[:MOST_COLORED]
    place, series = {period.name: at for at, period in enumerate(timeline.periods)}, []
    if not models:
        own = [Estimate(period.scored) if figure == "Cases" else period.rate for period in timeline.periods]
        series.append(Series("", Pen(INK), range(len(own)), own))
    for model in models:
        values = [_figure(period, figure, model.main_cutoff) for period in model.lead.periods]
        series.append(Series(model.name, model.pen, [place[period.name] for period in model.lead.periods], values))
    # The dashes stand at the first period of another basis.
    changes = ((a, b) for model in models for a, b in pairwise(model.lead.periods) if a.basis != b.basis)
    before, after = next(changes, (None, None))
    basis = f"{before.basis.capitalize()} before the dashes, then {after.basis}" if before and after else whose(models)
    pending = [at for at, period in enumerate(timeline.periods) if period.incomplete and figure not in ("Cases", "PSI")]
    remarks = [
        f"Of the score, against {timeline.reference}" if figure == "PSI" else basis,
        "Open symbols: some outcomes are not in yet" if pending else "",
    ]
    title, breaks = f"{figure} by {timeline.by}", [place[after.name]] if after and figure != "PSI" else []
    return _over_time(title, figure, outline.ci, list(place), series, remarks, pending, breaks)
