"""The charts, by name. Each is an altair chart of tidy frames, or None where it does not apply."""

import inspect
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any

from roc_report.errors import quoted
from roc_report.report.charts import curves, fits, flow, forests, history, risks, scores
from roc_report.report.charts.layers import Chart
from roc_report.report.outline import Outline
from roc_report.stages.analysis import Analysis

# fmt: off
CHARTS: dict[str, Callable[..., Chart | None]] = {function.__name__: function for function in (
    flow.flow, scores.predictor, curves.overlay, curves.roc, curves.precision_recall, curves.gains, curves.lift,
    scores.scores, scores.sweep, scores.resampled, risks.calibration, risks.decision, risks.decisions,
    forests.aucs, forests.differences, forests.subgroups, forests.odds_ratios, fits.effect, fits.path,
    history.period_trend, history.trend, history.cutoff_trend, history.prevalence_trend,
)}
# fmt: on


def _among(name: object, known: Collection[str], what: str) -> str:
    if not isinstance(name, str) or name not in known:
        wrong = f"name a {what}." if name is None else f"there is no {what} called {quoted(name)}."
        nearest = "".join(
            f" Did you mean {quoted(each)}?" for each in get_close_matches(str(name), list(known), 1, 0.7)
        )
        raise LookupError(f"{wrong}{nearest} Choose from: {', '.join(known) or 'none in this report'}.")
    return name


def build(outline: Outline, analysis: Analysis, name: str, *arguments: Any) -> Chart | None:
    """A model is given as its record or its name, and may be left out where there is only one."""
    function = CHARTS[_among(name, CHARTS, "chart")]
    subject = [*inspect.signature(function).parameters, ""][2]
    subjects: dict[str, Collection[str]] = {
        "model": outline.results.ranking if name in ("subgroups", "cutoff_trend") else analysis.models,
        "predictor": analysis.predictors,
        "figure": history.OF_RUN if name == "trend" else [*history.OF_STUDY, *history.OF_PERIOD],
    }
    if (known := subjects.get(subject)) is not None:
        given, *rest = arguments or (list(known) if len(known) == 1 else [None])
        chosen = _among(getattr(given, "name", given), known, f"{subject} with a {name} chart")
        arguments = (outline.by_name[chosen] if subject == "model" else chosen, *rest)
    return function(outline, analysis, *arguments)


def named_chart(analysis: Analysis, name: str, *arguments: Any) -> Chart:
    if (chart := build(Outline(analysis.results), analysis, name, *arguments)) is None:
        raise LookupError(f"this analysis has nothing for a {name} chart to show.")
    return chart
