"""Declared checks: figures that a build must reach."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from roc_report.config.checks import CALIBRATION, MODEL_FIGURES, CheckEntry
from roc_report.stages.results import Check, Model, Results
from roc_report.stats.estimate import Estimate

BOUNDS = {"value": "", "low": "lower confidence limit of the ", "high": "upper confidence limit of the "}


def with_checks(results: Results, entries: Sequence[CheckEntry], previous: Results | None) -> Results:
    return replace(results, checks=[_judge(entry, results.model(entry.model), previous) for entry in entries])


def _figure(entry: CheckEntry, model: Model, rule: str | None) -> float | None:
    figures = model.lead
    estimate: Estimate | None
    if entry.metric in CALIBRATION:
        estimate = getattr(figures.calibration, entry.metric, None)
    elif entry.metric == "partial_auc":
        estimate = Estimate(figures.partial_auc.value if figures.partial_auc else None)
    elif entry.metric == "n":
        estimate = Estimate(figures.n)
    elif entry.metric in MODEL_FIGURES:
        estimate = getattr(figures, entry.metric)
    elif (cutoff := next((each for each in figures.cutoffs if each.rule == rule), None)) is None:
        estimate = None
    else:
        threshold = Estimate(cutoff.threshold, cutoff.threshold_low, cutoff.threshold_high)
        estimate = threshold if entry.metric == "threshold" else cutoff.metrics.get(entry.metric)
    return getattr(estimate, entry.bound, None)


def _judge(entry: CheckEntry, model: Model, previous: Results | None) -> Check:
    rule = None if entry.metric in MODEL_FIGURES else entry.rule(model.levels) or model.lead.cutoffs[0].rule
    value = _figure(entry, model, rule)
    earlier = next((each for each in previous.models if each.name == model.name), None) if previous else None
    before = _figure(entry, earlier, rule) if earlier else None
    floors, ceilings, required = [-math.inf], [math.inf], []
    for limits, sign, fixed, step, words in (
        (floors, -1, entry.at_least, entry.max_drop, ("least", "drop")),
        (ceilings, 1, entry.at_most, entry.max_rise, ("most", "rise")),
    ):
        if fixed is not None:
            limits.append(fixed)
            required.append(f"at {words[0]} {fixed:g}")
        if step is not None and before is None:
            required.append(f"a {words[1]} of at most {step:g} (no earlier figure to compare with)")
        elif step is not None and before is not None:
            limits.append(before + sign * (step + 1e-12))
            required.append(f"a {words[1]} of at most {step:g} from the last run's {before:.4g}")

    def meets(figure: float) -> bool:
        return max(floors) <= figure <= min(ceilings)

    passed = value is not None and meets(value)
    # Enough digits that a near miss does not read as a pass.
    digits = (f"{value:.{count}g}" for count in range(4, 18)) if value is not None else ()
    shown = next((text for text in digits if meets(float(text)) == passed), "undefined")
    basis: Literal["validated", "apparent"] = "validated" if model.validated else "apparent"
    figure = entry.metric.replace("_", " ").replace("auc", "AUC") + (f" at the cutoff {rule}" if rule else "")
    # A threshold is the same on either basis.
    subject = BOUNDS[entry.bound] + f"{basis} " * (entry.metric != "threshold") + figure
    text = f"The {subject} of {model.name} is {shown}; required: {' and '.join(required)}."
    asked = entry.at_least, entry.at_most, entry.max_drop
    return Check(
        model.name, entry.metric, rule, entry.bound, basis, *asked, value, before, passed, text, entry.max_rise
    )
