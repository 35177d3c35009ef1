"""Declared checks: figures that a build must reach."""

from collections.abc import Sequence
from dataclasses import replace

from roc_report.config.schema import CALIBRATION, MODEL_FIGURES, CheckEntry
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
    lowest, required = entry.at_least, []
    if entry.at_least is not None:
        required.append(f"at least {entry.at_least:g}")
    if entry.at_most is not None:
        required.append(f"at most {entry.at_most:g}")
    if entry.max_drop is not None and before is None:
        required.append(f"a drop of at most {entry.max_drop:g} (no earlier figure to compare with)")
    elif entry.max_drop is not None and before is not None:
        required.append(f"a drop of at most {entry.max_drop:g} from the last run's {before:.4g}")
        floor = before - entry.max_drop - 1e-12
        lowest = floor if lowest is None else max(lowest, floor)

    def meets(figure: float) -> bool:
        return (lowest is None or figure >= lowest) and (entry.at_most is None or figure <= entry.at_most)

    passed = value is not None and meets(value)
    # Enough digits that a near miss does not read as a pass.
    digits = (f"{value:.{count}g}" for count in range(4, 18)) if value is not None else ()
    shown = next((text for text in digits if meets(float(text)) == passed), "undefined")
    basis = "validated" if model.validated else "apparent"
    figure = entry.metric.replace("_", " ").replace("auc", "AUC") + (f" at the cutoff {rule}" if rule else "")
    text = f"The {BOUNDS[entry.bound]}{basis} {figure} of {model.name} is {shown}; required: {' and '.join(required)}."
    limits = entry.at_least, entry.at_most, entry.max_drop
    return Check(model.name, entry.metric, rule, entry.bound, basis, *limits, value, before, passed, text)  # type: ignore[arg-type]
