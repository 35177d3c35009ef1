"""Tables on the data and on the run."""

from collections.abc import Iterator
from functools import partial

from roc_report.report.digits import DASH, Show, index_text, number_text, points_text, share_text, signed
from roc_report.report.exhibits.cells import Cell, Row, estimate, number
from roc_report.report.outline import Outline
from roc_report.stages.results import ClassSummary

MOST_PREDICTORS = 100
MOST_LEFT_OUT = 100
FIGURES: dict[str, tuple[str, Show]] = {
    "auc": ("AUC", index_text),
    "sensitivity": ("Sensitivity", share_text),
    "specificity": ("Specificity", share_text),
    "threshold": ("Cutoff", lambda value: DASH if value is None else f"{value:.6g}".replace("-", "−")),
    "prevalence": ("Prevalence", share_text),
}


def left_out(outline: Outline) -> Iterator[Row]:
    parts = outline.results.rows.left_out
    for part in parts[:MOST_LEFT_OUT]:
        yield {
            "Why": part.reason,
            "Left out of": part.model or "every model",
            (outline.positive, "positive"): number(part.positive),
            (outline.negative, "negative"): number(part.negative),
            "Neither class": number(part.other) if any(part.other for part in parts) else None,
        }
    if len(parts) > MOST_LEFT_OUT:
        yield {"Why": f"{len(parts) - MOST_LEFT_OUT:,} more are in the results file"}


def flow(outline: Outline) -> Iterator[Row]:
    rows, plan = outline.results.rows, outline.study.validation
    steps = [
        (f"Read from {outline.results.provenance.data}", rows.read),
        *((f"Left out: {p.reason}", p.positive + p.negative + p.other) for p in rows.left_out if p.model is None),
        ("Analysed", rows.used),
        ("For training", plan.training if plan.has_test_set else None),
        ("For testing", plan.test),
    ]
    for model in outline.models:
        if (cases := model.apparent.n + (model.lead.n if model.on_test_set else 0)) < rows.used:
            steps.append((f"With the values that {model.name} needs", cases))
    return ({"Step": step, "Cases": number(cases)} for step, cases in steps if cases is not None)


def predictors(outline: Outline) -> Iterator[Row]:
    numeric = [predictor for predictor in outline.results.predictors if predictor.levels is None]
    any_missing = any(predictor.positive.missing or predictor.negative.missing for predictor in numeric)
    for predictor in numeric[:MOST_PREDICTORS]:
        narrowest = min(map(_spread, (predictor.positive, predictor.negative)))
        for name, summary in ((outline.positive, predictor.positive), (outline.negative, predictor.negative)):
            # Both classes get the same digits, unless an outlier has stretched one of them.
            show = partial(number_text, spread=max(narrowest, _spread(summary) / 10))
            why = "with so few cases, a summary would give their values away"
            yield {
                "Predictor": predictor.name,
                "Class": name,
                "Cases": number(summary.n),
                "Missing": number(summary.missing) if any_missing else None,
                "Mean": number(summary.mean, show, why),
                "SD": number(summary.sd, number_text, why),
                "Lower quartile": number(summary.q1, show, why),
                "Median": number(summary.median, show, why),
                "Upper quartile": number(summary.q3, show, why),
            }
    if len(numeric) > MOST_PREDICTORS:
        yield {"Predictor": f"{len(numeric) - MOST_PREDICTORS:,} more are in the results file"}


def _spread(summary: ClassSummary) -> float:
    return summary.sd or float("inf")


def levels(outline: Outline) -> Iterator[Row]:
    for predictor in outline.results.predictors:
        for level in predictor.levels or []:
            yield {
                "Predictor": predictor.name,
                "Level": level.name,
                (outline.positive, "cases"): number(level.positive),
                (outline.negative, "cases"): number(level.negative),
            }


def checks(outline: Outline) -> Iterator[Row]:
    for check in outline.results.checks:
        yield {"Check": check.text, "Result": "passed" if check.passed else Cell("failed", alarming=True)}


def changes(outline: Outline) -> Iterator[Row]:
    for change in outline.results.history.changes if outline.results.history else []:
        label, show = FIGURES[change.figure]
        why = "not known for both runs"
        difference = number(change.difference, signed(points_text if show is share_text else show), why)
        if show is share_text and change.difference is not None:
            difference = difference._replace(text=f"{difference.text} points")
        yield {
            "Model": change.model or "All cases",
            "Figure": label,
            "Last run": number(change.before, show, why),
            "This run": number(change.after, show, why),
            "Change": difference,
        }


def runs(outline: Outline) -> Iterator[Row]:
    for run in reversed(outline.results.history.runs if outline.results.history else []):
        changed = [name for name, flag in (("config", run.config_changed), ("data", run.data_changed)) if flag]
        for model in run.models:
            yield {
                "Date": Cell(run.date[:10], f"{' and '.join(changed)} changed" if changed else ""),
                "Cases": number(run.used),
                "Prevalence": number(run.prevalence, share_text),
                "Model": model.name,
                ("AUC", outline.ci): estimate(model.auc),
                "Positive if": model.call,
                "Sensitivity": number(model.sensitivity, share_text, "undefined in that run"),
                "Specificity": number(model.specificity, share_text, "undefined in that run"),
            }
