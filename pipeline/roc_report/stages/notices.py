"""What a careful colleague would point out about a model, in plain words."""

import numpy as np

from roc_report.errors import listed
from roc_report.models.logistic import Logistic
from roc_report.models.sample import Sample
from roc_report.stages.preparation import Prepared
from roc_report.stages.ranking import FEWEST_FOR_CLAIM
from roc_report.stages.results import Fit, Model, Notice
from roc_report.stats.arrays import Floats

EVENTS_PER_COEFFICIENT = 10
SERIOUS_LOSS = 0.1


def of_model(model: Model, sample: Sample, prepared: Prepared, lead_scores: Floats) -> list[Notice]:
    name, found = model.name, []

    def add(code: str, text: str, about: str, serious: bool = False) -> None:
        found.append(Notice(code, name, text, about, serious))

    everyone, cases = prepared.sample.cases, sample.cases
    if lost := everyone.n - cases.n:
        text = (
            f"{name} leaves out {lost:,} of {everyone.n:,} cases for missing values "
            f"({everyone.positives - cases.positives:,} positive, {everyone.negatives - cases.negatives:,} negative)."
        )
        add("missing_rows", text, "data", lost > SERIOUS_LOSS * everyone.n)
    auc, main = model.apparent.auc.value, model.apparent.cutoffs[model.main_cutoff]
    if auc is not None and auc < 0.5 and model.kind != "logistic":
        other, clear = "higher" if model.direction == "lower" else "lower", (model.apparent.auc.high or 0) < 0.5
        finding = "runs the other way" if clear else "leans the other way, though perhaps by chance"
        remedy = f"If that is expected, set `direction: {other}`." if model.kind == "predictor" else (
            "They may be the probabilities of the other class.")  # fmt: skip
        add("reversed", f"{name} {finding}: {other} values go with the positive class. {remedy}", "roc", clear)
    elif model.on_test_set and (model.lead.auc.high or 1) < 0.5:
        text = f"{name} runs the other way in the test set. Check that its columns and labels mean the same there."
        add("reversed", text, "roc", True)
    if model.kind == "predicted_class" and main.tp * main.tn < main.fp * main.fn:
        add("reversed", f"{name} does worse than chance: its labels may be the other way round.", "errors", True)
    if (auc in (0, 1) and model.lead.auc.value in (0, 1)) or (auc is None and main.fp + main.fn == 0):
        text = (
            f"{name} separates the classes perfectly. Unless the sample is tiny, that often means a leak: "
            "check that it was not derived from the outcome, or recorded after it."
        )
        add("perfect", text, "roc", True)
    if model.validated is None and prepared.validation.kind != "none":
        text = f"{name} has too few cases left to be validated, so its figures are apparent ones and may flatter it."
        add("not_validated", text, "comparison", True)
    elif model.validated is None and model.learns_scores:
        add(
            "not_validated",
            f"{name} is judged on the cases that it learnt from, which flatters it.",
            "comparison",
            True,
        )
    if (fewest := min(model.lead.positive, model.lead.negative)) < FEWEST_FOR_CLAIM <= _fewest_judged(prepared):
        add(
            "few_events",
            f"{name} is judged on only {fewest} cases of one class. Read it as a rough guide.",
            "roc",
            True,
        )
    unranked = sum(cases[fold].n for fold in sample.folds if not cases[fold].has_both)
    if unranked and model.validated and model.learns_scores:
        text = (
            f"{name} has a cross-validated AUC from only {cases.n - unranked:,} of its {cases.n:,} cases: "
            "the others are in folds that hold one class, and so have no AUC."
        )
        add("one_class_folds", text, "comparison", unranked > SERIOUS_LOSS * cases.n)
    for cutoff in model.apparent.cutoffs:
        if cutoff.ties:
            others = listed(("an end of the range" if tie is None else f"{tie:.6g}" for tie in cutoff.ties), str)
            text = f"For {name}, other cutoffs do just as well ({cutoff.label}): {others}. The most sensitive is used."
            add("tied_cutoffs", text, "errors")
    if model.kind == "probability" and (certain := np.count_nonzero((lead_scores == 0) | (lead_scores == 1))):
        text = (
            f"{name} is exactly 0 or 1 in {certain:,} of the rows. Such a value counts in the Brier score and every "
            "other figure, but has no log-odds for the calibration intercept and slope."
        )
        add("certain_probabilities", text, "calibration")
    return found


def _fewest_judged(prepared: Prepared) -> int:
    return min(prepared.sample.cases[prepared.sample.judged].units)


def of_study(prepared: Prepared) -> list[Notice]:
    found = []
    for reason, positive, negative, other, lost in prepared.used.excluded:
        if lost:
            total = positive + negative + other
            text = f"{total:,} of {prepared.used.read:,} cases are left out because {reason}."
            found.append(Notice("missing_rows", None, text, "data", total > SERIOUS_LOSS * prepared.used.read))
    sample = prepared.sample
    for column in prepared.file.config.subgroups:
        if ungrouped := sample.cases.count(sample.codes(column) < 0):
            text = f"{column} is missing for {ungrouped:,} of {sample.cases.n:,} cases, which are in no subgroup of it."
            found.append(Notice("missing_rows", None, text, "subgroups"))
    if (fewest := _fewest_judged(prepared)) < FEWEST_FOR_CLAIM:
        unit = "case" if prepared.sample.cases.cluster is None else "cluster"
        text = (
            f"The smaller class has only {fewest} {unit}{'s' * (fewest != 1)}"
            f"{' in the test set' * prepared.sample.has_test_set}. "
            "Intervals are approximate, and no difference between models is claimed."
        )
        found.append(Notice("few_events", None, text, "comparison", True))
    return found


def of_fit(model: Logistic, fit: Fit) -> list[Notice]:
    name, found = model.spec.name, []
    if model.ordinary.separated:
        text = f"In {name} the classes separate, wholly or in part, so no ordinary fit exists. Firth's fit is used."
        found.append(Notice("separation", name, text, "fit", True))
    elif fit.firth_folds and not model.penalized:
        text = (
            f"In {fit.firth_folds} of the {len(model.sample.folds)} folds, the training rows of {name} separate "
            "the classes, so Firth's fit is used there."
        )
        found.append(Notice("separation", name, text, "fit"))
    if fit.dropped:
        text = f"{name} drops {listed(fit.dropped)}: constant, or already fixed by the terms before."
        found.append(Notice("collinear", name, text, "fit"))
    if model.unseen:
        text = (
            f"Some held-out cases have a level of {listed(sorted(model.unseen))} that their training rows lack. "
            f"{name} scores them as the reference level."
        )
        found.append(Notice("unseen_level", name, text, "fit"))
    cases = model.sample.cases[model.sample.training]
    events = min(cases.positives, cases.negatives)
    if events < EVENTS_PER_COEFFICIENT * model.learnt:
        text = (
            f"{name} fits {model.learnt} coefficient{'s' * (model.learnt > 1)} to {events:,} cases of the smaller "
            f"class. With fewer than {EVENTS_PER_COEFFICIENT} for each, coefficients are unstable."
        )
        found.append(Notice("few_events", name, text, "fit"))
    return found
