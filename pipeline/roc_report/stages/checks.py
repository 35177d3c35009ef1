"""Declared checks: figures that a build must reach. Each passes, fails, or has no verdict and says why."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from roc_report.config.checks import LATEST, LATEST_COMPLETE, SETTLED_BY_FITTING, CheckEntry
from roc_report.results.figures import Figures, Period, Subgroup
from roc_report.results.models import Model
from roc_report.results.monitoring import Check
from roc_report.results.run import Results
from roc_report.stats.estimate import Estimate
from roc_report.stats.ranking_measures import gini
from roc_report.version import method_of

BOUNDS = {"value": "", "low": "lower confidence limit of the ", "high": "upper confidence limit of the "}
Part = Figures | Period | Subgroup


class Baseline(NamedTuple):
    """What a drop or a rise is measured from. Without a value, `words` say why."""

    value: float | None
    words: str


def with_checks(results: Results, entries: Sequence[CheckEntry], earlier: Sequence[Results] = ()) -> Results:
    """`earlier` holds the latest stored runs, oldest first."""
    return replace(results, checks=[_judge(entry, results, earlier) for entry in entries])


def _judge(entry: CheckEntry, results: Results, earlier: Sequence[Results]) -> Check:
    model = results.model(entry.model)
    rule = entry.rule(model.levels) or model.lead.cutoffs[0].rule if entry.figure.source == "cutoff" else None
    part, value = _part(entry, results, model.lead), _value(entry, rule, results)
    basis = (isinstance(part, Period) and part.basis) or model.lead.basis
    apparent = model.validated is None or basis == "apparent"
    baseline = _baseline(entry, rule, results, earlier) if entry.limits_change else Baseline(None, "")
    floor, ceiling, required = _limits(entry, baseline)
    passed: bool | None = value is not None and floor <= value <= ceiling
    shown = _shown(value, floor, ceiling)
    doubt = _doubt(entry, results, part, apparent) or (baseline.words if passed and baseline.value is None else "")
    subject = _subject(entry, rule, part, _basis(entry, rule, model, basis))
    text = f"The {subject} is {shown}; required: {required}."
    return Check(
        model.name,
        entry.metric,
        rule,
        entry.bound,
        "apparent" if apparent else "validated",
        entry.at_least,
        entry.at_most,
        entry.max_drop,
        value,
        baseline.value,
        None if doubt else passed,
        f"{text} There is no verdict, as {doubt}." if doubt else text,
        entry.max_rise,
        part.name if isinstance(part, Period) else entry.period,
        entry.subgroup,
        entry.min_positives,
        entry.over,
    )


def _part(entry: CheckEntry, results: Results, figures: Figures) -> Part | None:
    """The figures of the cases that the check is about."""
    if entry.subgroup:
        return next((group for group in figures.subgroups if group.name == entry.subgroup), None)
    if not entry.period:
        return figures
    periods = results.timeline.periods if results.timeline else []
    names = [period.name for period in periods if entry.period == LATEST or not period.incomplete]
    name = names[-1] if entry.period in (LATEST, LATEST_COMPLETE) and names else entry.period
    return next((period for period in figures.periods if period.name == name), None)


def _value(entry: CheckEntry, rule: str | None, results: Results, counted: bool = False) -> float | None:
    model = _model(results, entry.model)
    if model is None or (part := _part(entry, results, model.counted if counted else model.lead)) is None:
        return None
    if entry.metric == "psi" and not entry.period:
        now = results.history.runs[-1].models if results.history else []
        return next((each.psi for each in now if each.name == model.name), None)
    found = _estimate(entry, rule, part)
    return found if isinstance(found, int | float) else getattr(found, "value" if counted else entry.bound, None)


def _model(results: Results, name: str) -> Model | None:
    return next((model for model in results.models if model.name == name), None)


def _estimate(entry: CheckEntry, rule: str | None, part: Part) -> object:
    """A bare number, something with a `value`, or None."""
    if entry.metric == "gini":
        return gini(part.auc)
    if entry.figure.source != "cutoff":
        holder = getattr(part, "calibration", None) if entry.figure.source == "calibration" else part
        return getattr(holder, entry.metric, None)
    if (cutoff := next((each for each in part.cutoffs if each.rule == rule), None)) is None:
        return None
    threshold = Estimate(cutoff.threshold, cutoff.threshold_low, cutoff.threshold_high)
    return threshold if entry.metric == "threshold" else cutoff.metrics.get(entry.metric)


def _baseline(entry: CheckEntry, rule: str | None, results: Results, earlier: Sequence[Results]) -> Baseline:
    runs = [run for run in earlier[-entry.over :] if _value(entry, rule, run) is not None and _has_enough(entry, run)]
    if not runs:
        return Baseline(None, "there is no earlier figure to compare with")
    method, origin = method_of(results.provenance.versions), results.provenance
    if alike := [run for run in runs if method_of(run.provenance.versions) == method]:
        before = median(_value(entry, rule, run) or 0 for run in alike)
        one = "the last run’s" if alike[0] is earlier[-1] else "an earlier run’s"
        whose = f"the median of {len(alike)} earlier runs," if alike[1:] else one
        return Baseline(before, f"{whose} {before:.4g}")
    # Apparent and test-set figures are plain arithmetic in every release, so their change is the data's doing.
    now, plain_now = _value(entry, rule, results), _value(entry, rule, results, counted=True)
    plain = [value for run in runs if (value := _value(entry, rule, run, counted=True)) is not None]
    if runs[-1].provenance.data_sha256 == origin.data_sha256 or now is None or plain_now is None or not plain:
        return Baseline(None, "the method has changed since the earlier runs")
    before = now + median(plain) - plain_now
    return Baseline(before, f"{before:.4g}, the earlier figure carried over to today’s method")


def _has_enough(entry: CheckEntry, results: Results) -> bool:
    part = _part(entry, results, results.model(entry.model).lead)
    return part is not None and part.positive >= (entry.min_positives or 0)


def _limits(entry: CheckEntry, baseline: Baseline) -> tuple[float, float, str]:
    floors, ceilings, required = [-math.inf], [math.inf], []
    for limits, sign, fixed, step, (extreme, change) in (
        (floors, -1, entry.at_least, entry.max_drop, ("least", "drop")),
        (ceilings, 1, entry.at_most, entry.max_rise, ("most", "rise")),
    ):
        if fixed is not None:
            limits.append(fixed)
            required.append(f"at {extreme} {fixed:g}")
        if step is not None:
            required.append(f"a {change} of at most {step:g}")
            if baseline.value is not None:
                limits.append(baseline.value + sign * (step + 1e-12))
                required[-1] += f" from {baseline.words}"
    return max(floors), min(ceilings), " and ".join(required)


def _doubt(entry: CheckEntry, results: Results, part: Part | None, apparent: bool) -> str:
    """Why the figure can neither pass nor fail, or nothing."""
    model = results.model(entry.model)
    if part is None:
        return "none of the judged cases belong there"
    if not _has_enough(entry, results):
        return f"it rests on {part.positive:,} positive cases, and min_positives is {entry.min_positives}"
    if entry.metric == "psi" and isinstance(part, Period):
        references = (
            [period.name for period in results.timeline.periods if period.reference] if results.timeline else []
        )
        return "PSI is measured against that same period" if references == [part.name] else ""
    if entry.metric == "psi":
        lacking = _value(entry, None, results) is None
        return "no earlier run holds enough scores to compare with" if lacking else ""
    if entry.metric != "n" and not part.n:
        return "no outcome is known yet"
    settled = model.traits.fitted and entry.metric in SETTLED_BY_FITTING
    if apparent and entry.metric != "n" and (settled or model.traits.flexible):
        return "the model was fitted to these same cases"
    return ""


def _shown(value: float | None, floor: float, ceiling: float) -> str:
    """With enough digits that a near miss does not read as a pass."""
    if value is None or isinstance(value, int):
        return "undefined" if value is None else f"{value:,}"
    texts = (f"{value:.{digits}g}" for digits in range(4, 18))
    return next(text for text in texts if (floor <= float(text) <= ceiling) == (floor <= value <= ceiling))


def _basis(entry: CheckEntry, rule: str | None, model: Model, basis: str) -> str:
    """Folds validate only what was learnt here: a fit, a direction or a cutoff."""
    learnt = model.learns_scores or any(each.chosen and each.rule == rule for each in model.lead.cutoffs)
    if entry.metric in ("threshold", "psi", "n") or not (learnt or (model.on_test_set and basis == model.lead.basis)):
        return ""
    return f"{basis} "


def _subject(entry: CheckEntry, rule: str | None, part: Part | None, basis: str) -> str:
    figure = entry.figure.label + (f" at the cutoff {rule}" if rule else "")
    where = getattr(part, "name", entry.subgroup or (entry.period and f"the {entry.period.replace('_', ' ')} period"))
    scope = f" in {where}" if where else " against the last run" * (entry.metric == "psi")
    return f"{BOUNDS[entry.bound]}{basis}{figure} of {entry.model}{scope}"
