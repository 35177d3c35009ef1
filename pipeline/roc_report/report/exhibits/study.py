"""Tables on the data and on the run."""

from collections.abc import Iterator
from functools import partial

from roc_report.report.charts.flow import steps
from roc_report.report.digits import Show, count_text, index_text, number_text, plain_text, share_text, signed
from roc_report.report.exhibits.cells import Cell, Row, estimate, number
from roc_report.report.outline import Outline, with_limits
from roc_report.report.wording import RATES, joined
from roc_report.results.monitoring import EarlierCutoff
from roc_report.results.study import ClassSummary, Predictor

TOO_FEW = "with so few cases, a summary would give their values away"
FIGURES: dict[str, tuple[str, Show]] = {
    "auc": ("AUC", index_text),
    "sensitivity": ("Sensitivity", share_text),
    "specificity": ("Specificity", share_text),
    "threshold": ("Cutoff", partial(number_text, significant=4)),
    "prevalence": ("Prevalence", share_text),
}


def left_out(outline: Outline) -> Iterator[Row]:
    parts = outline.results.rows.left_out
    for part in parts:
        yield {
            "Why": part.reason,
            "Left out of": part.model or "every model",
            (outline.positive, "positive"): number(part.positive),
            (outline.negative, "negative"): number(part.negative),
            "Other or unknown class": number(part.other) if any(part.other for part in parts) else None,
        }


def flow(outline: Outline) -> Iterator[Row]:
    for step in steps(outline):
        yield {"Step": Cell(step.what[0].upper() + step.what[1:], "; ".join(step.details)), "Cases": number(step.cases)}


def _center(summary: ClassSummary, narrowest: float) -> Cell:
    if summary.median is None:
        return number(None, why=TOO_FEW)
    # All groups get the same digits, unless an outlier has stretched one of them.
    show = partial(number_text, spread=max(narrowest, (summary.sd or 0) / 10))
    quartiles = f"{show(summary.median)} ({show(summary.q1)} to {show(summary.q3)})"
    return Cell(quartiles, f"mean {show(summary.mean)}, SD {number_text(summary.sd)}", True, summary.median)


def _part_of(count: int, whole: int) -> Cell:
    return Cell(count_text(count) + (f" ({share_text(count / whole)})" if whole else ""), "", True, count)


def _characteristic(outline: Outline, predictor: Predictor) -> Iterator[Row]:
    """A column's rows of Table 1: over all cases, by class, and by training and test rows."""
    wholes = {"All cases": predictor, **{part.name: part for part in predictor.parts}}
    found = [(name, whole.overall) for name, whole in wholes.items() if whole.overall]
    found[1:1] = (outline.positive, predictor.positive), (outline.negative, predictor.negative)
    groups = {(name, f"n = {each.n + each.missing:,}"): each for name, each in found}
    if predictor.levels is None:
        narrowest = min(each.sd or float("inf") for each in groups.values())
        yield {"Predictor": predictor.name, **{top: _center(each, narrowest) for top, each in groups.items()}}
    totals = [{each.name: each.positive + each.negative for each in whole.levels or []} for whole in wholes.values()]
    for level in predictor.levels or []:
        counts = [total.get(level.name, 0) for total in totals] * bool(predictor.overall)
        counts[1:1] = level.positive, level.negative
        cells = {top: _part_of(count, each.n) for (top, each), count in zip(groups.items(), counts, strict=True)}
        yield {"Predictor": f"{predictor.name} = {level.name}", **cells}
    if any(each.missing for each in groups.values()):
        cells = {top: _part_of(each.missing, each.n + each.missing) for top, each in groups.items()}
        yield {"Predictor": f"{predictor.name} is missing", **cells}


def characteristics(outline: Outline, categories: bool | None = None) -> Iterator[Row]:
    """Of all predictors, or only of those that are, or are not, categories."""
    chosen = (each for each in outline.results.predictors if categories in (None, bool(each.levels)))
    return (row for each in chosen for row in _characteristic(outline, each))


def derived(outline: Outline) -> Iterator[Row]:
    return ({"Column": each.name, "Computed as": each.expression} for each in outline.study.derived)


def filled(outline: Outline) -> Iterator[Row]:
    imputed = {model.name: model.imputation.filled for model in outline.models if model.imputation}
    for predictor in outline.results.predictors if imputed else []:
        classes = (outline.positive, predictor.positive), (outline.negative, predictor.negative)
        counts = {name: count for name, columns in imputed.items() if (count := columns.get(predictor.name))}
        if any(each.missing for _, each in classes):
            yield {
                "Predictor": predictor.name,
                **{("Missing", name): _part_of(each.missing, each.n + each.missing) for name, each in classes},
                "Values filled": number(max(counts.values(), default=0)),
                "For": joined(counts),
            }


def checks(outline: Outline) -> Iterator[Row]:
    for check in outline.results.checks:
        result = {True: "passed", False: "failed", None: "no verdict"}[check.passed]
        yield {"Check": check.text, "Result": Cell(result, alarming=check.passed is False)}


def changes(outline: Outline) -> Iterator[Row]:
    for change in outline.results.history.changes if outline.results.history else []:
        label, show = FIGURES[change.figure]
        why = "not known for both runs"
        difference = number(change.difference, signed(show), why)
        yield {
            "Model": change.model or "All cases",
            "Figure": label,
            "Last run": number(change.before, show, why),
            "This run": number(change.after, show, why),
            "Change": difference._replace(text=difference.text.replace("%", " points")),
        }


def _both_rates(found: EarlierCutoff | None) -> Cell | None:
    if found is None:
        return None
    return Cell(f"{share_text(found.sensitivity)} / {share_text(found.specificity)}", "", True, found.sensitivity)


def runs(outline: Outline) -> Iterator[Row]:
    for run in reversed(outline.runs):
        flags = {"config": run.config_changed, "data": run.data_changed, "method": run.method_changed}
        changed = joined(name for name, flag in flags.items() if flag)
        for model in run.models:
            yield {
                "Date": Cell(run.date[:10], f"{changed} changed" if changed else ""),
                "Cases": number(run.used)._replace(below=f"{share_text(run.prevalence)} positive"),
                "Model": model.name,
                "AUC": estimate(model.auc),
                "Positive if": Cell(model.call, order=model.threshold),
                **{name.capitalize(): estimate(with_limits(model, name), share_text) for name in RATES},
                ("At the earlier cutoff", "sens. / spec."): _both_rates(model.at_earlier_cutoff),
                "PSI": None if model.psi is None else number(model.psi, plain_text),
            }
