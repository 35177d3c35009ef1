"""The charts, by name. Each is an altair chart of tidy frames, or None where it does not apply."""

import inspect
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from roc_report.report.charts import curves, fits, flow, forests, history, risks, scores
from roc_report.report.charts.layers import Chart
from roc_report.report.lookup import among
from roc_report.report.outline import Outline
from roc_report.stages.analysis import Analysis

# fmt: off
_FUNCTIONS: list[Callable[..., Chart | None]] = [
    flow.flow, scores.predictor, curves.overlay, curves.roc, curves.precision_recall, curves.gains,
    scores.scores, scores.sweep, scores.resampled, risks.calibration, risks.decision, risks.decisions,
    forests.aucs, forests.differences, forests.subgroups, forests.odds_ratios, fits.effect, fits.path,
    history.period_trend, history.trend, history.cutoff_trend, history.prevalence_trend,
]
# fmt: on
CHARTS = {function.__name__: function for function in _FUNCTIONS} | {"lift": partial(curves.gains, as_lift=True)}


def build(outline: Outline, analysis: Analysis, name: str, *arguments: Any) -> Chart | None:
    """A model is given as its record or its name, and may be left out where there is only one."""
    function = CHARTS[among(name, CHARTS, "chart")]
    subject = [*inspect.signature(function).parameters, ""][2]
    subjects: dict[str, Collection[str]] = {
        "model": outline.results.ranking if name in ("subgroups", "cutoff_trend") else analysis.models,
        "predictor": analysis.predictors,
        "figure": history.OF_RUN if name == "trend" else [*history.OF_STUDY, *history.OF_PERIOD],
    }
    if (known := subjects.get(subject)) is not None:
        given, *rest = arguments or (list(known) if len(known) == 1 else [None])
        chosen = among(getattr(given, "name", given), known, f"{subject} with a {name} chart")
        arguments = (outline.by_name[chosen] if subject == "model" else chosen, *rest)
    return function(outline, analysis, *arguments)


def named_chart(analysis: Analysis, name: str, *arguments: Any) -> Chart:
    if (chart := build(Outline(analysis.results), analysis, name, *arguments)) is None:
        raise LookupError(f"this analysis has nothing for a {name} chart to show.")
    return chart
